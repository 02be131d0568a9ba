"""Who may check a task: nobody who has labelled it, or decided it with its results in view."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from ...models import Decision, FormerLabel, Label, Task, Worker
from ..errors import ConflictError


def may_check(user: Any, task: str = "pk") -> Q:
    """Return the condition that the user may check a task. `task` is the field that has its id."""
    return ~Q(_labelled(user, task) | _decided(user, task))


def check(task: Task, user: Any) -> None:
    """Raise ConflictError unless the user may check this task."""
    row = Task.objects.filter(pk=task.pk)
    if row.filter(_labelled(user, "pk")).exists():
        raise ConflictError("You labelled this task, so someone else must check it.")
    if row.filter(_decided(user, "pk")).exists():
        raise ConflictError("You decided this task in Review, so someone else must check it.")


def _labelled(user: Any, task: str) -> Q:
    own = {"task": OuterRef(task), "worker__in": _workers_of(user)}
    return Q(Exists(Label.objects.filter(**own)) | Exists(FormerLabel.objects.filter(**own)))


def _decided(user: Any, task: str) -> Q:
    seen = Decision.objects.filter(reviewer=user.get_username(), blind=False)
    return Q(Exists(seen.filter(task=OuterRef(task))))


def _workers_of(user: Any) -> QuerySet:
    """Return the ids of the workers who are this user.

    Labels that come from a file, the API or an archive have only a name, so that counts too.
    """
    return Worker.objects.filter(Q(user=user.pk) | Q(name=user.get_username())).values("pk")
