"""Who may check a task: nobody who has labelled it, or decided it with its results in view.

A check of a filter on results counts as such a decision, but only on its own question.
"""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from ...models import Decision, FormerLabel, Label, Sample, SampleItem, Task, Worker
from ..errors import ConflictError


def may_check(user: Any, question_id: int, task: str = "pk") -> Q:
    """Return the condition that the user may check a task. `task` is the field that has its id."""
    return ~Q(_labelled(user, task) | _decided(user, task) | _was_told(user, task, question_id))


def may_check_item(user: Any) -> Q:
    """Return the condition on a SampleItem that the user may check it."""
    told = _was_told(user, "task", OuterRef("sample__question"))
    return ~Q(_labelled(user, "task") | _decided(user, "task") | told)


def check(task: Task, item: SampleItem, user: Any) -> None:
    """Raise ConflictError unless the user may check this task, whose item is given as stored."""
    row = Task.objects.filter(pk=task.pk)
    if row.filter(_labelled(user, "pk")).exists():
        raise ConflictError("You labelled this task, so someone else must check it.")
    if row.filter(_decided(user, "pk")).exists():
        raise ConflictError("You decided this task in Review, so someone else must check it.")
    if not item.answered and row.filter(_was_told(user, "pk", item.sample.question)).exists():
        raise ConflictError(
            "You checked this task for a filter that may have shown its result, "
            "so someone else must check it here."
        )


def _labelled(user: Any, task: str) -> Q:
    own = {"task": OuterRef(task), "worker__in": _workers_of(user)}
    return Q(Exists(Label.objects.filter(**own)) | Exists(FormerLabel.objects.filter(**own)))


def _decided(user: Any, task: str) -> Q:
    seen = Decision.objects.filter(reviewer=user.get_username(), blind=False)
    return Q(Exists(seen.filter(task=OuterRef(task))))


def _was_told(user: Any, task: str, question: int | OuterRef) -> Q:
    own = SampleItem.objects.filter(task=OuterRef(task), reviewer=user.get_username())
    return Q(Exists(own.filter(sample__purpose=Sample.Purpose.FILTER, sample__question=question)))


def _workers_of(user: Any) -> QuerySet:
    """Return the ids of the workers who are this user.

    Labels that come from a file, the API or an archive have only a name, so that counts too.
    """
    return Worker.objects.filter(Q(user=user.pk) | Q(name=user.get_username())).values("pk")
