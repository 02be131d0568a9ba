"""Answering a sample's tasks without seeing their results, whatever the sample is for."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ...models import Claim, Gold, Project, Sample, SampleItem, Task
from ..errors import ConflictError
from ..samples import drawing, independence
from ..tasks import gold
from . import claims, decisions

Purpose = Sample.Purpose
_ON_OFFER = 20
# A slip can be mended for this long. Later the reviewer may have seen the result or the figures.
_CHANGEABLE_FOR = timedelta(minutes=10)
# The gold of a check has one of these sources, or else that of an audit. A filter may have given
# the result away, so no certificate may take the gold of its checks as checked.
_SOURCES: dict[str, Gold.Source] = {
    Purpose.CERTIFICATION: Gold.Source.CERTIFY,
    Purpose.FILTER: Gold.Source.REVIEW,
}


def take_first(items: Iterable[SampleItem], project: Project, user: Any) -> SampleItem | None:
    """Claim and return the first item that the user may check and that no colleague has."""
    listed = [item for item in items if item.task_id]
    rows = SampleItem.objects.filter(pk__in=[item.pk for item in listed])
    free = rows.filter(independence.may_check_item(user)).exclude(task__in=claims.of_others(user))
    allowed = set(free.values_list("task", flat=True))
    for item in listed:
        if item.task_id in allowed and claims.take(project, item.task_id, user):
            return item
    return None


def next_of(items: QuerySet[SampleItem], user: Any) -> SampleItem | None:
    """Return the first of these items that waits for the user's check, without claiming it.

    A colleague's tasks come last. They are still offered, since the colleague may have left.
    """
    waiting = drawing.unanswered(items, user)
    return waiting.exclude(task__in=claims.of_others(user)).first() or waiting.first()


def take_next(items: QuerySet[SampleItem], project: Project, user: Any) -> SampleItem | None:
    """Return what `next_of` does, and keep it from colleagues for a while."""
    waiting = drawing.unanswered(items, user)
    free = waiting.exclude(task__in=claims.of_others(user))[:_ON_OFFER]
    return take_first(free, project, user) or waiting.first()


def answered_by(items: QuerySet[SampleItem], user: Any) -> QuerySet[SampleItem]:
    """Return the user's own answers among these items, in the order that they were given."""
    own = items.filter(answered=True, drawn=True, reviewer=user.get_username())
    return own.exclude(task=None).exclude(answered_at=None).order_by("answered_at", "pk")


def changeable(items: QuerySet[SampleItem], user: Any) -> QuerySet[SampleItem]:
    """Return those of the user's answers that `answer` would still let them change."""
    is_recent = Q(answered_at__gt=timezone.now() - _CHANGEABLE_FOR)
    is_audit = Q(sample__purpose=Purpose.AUDIT)
    return answered_by(items, user).filter(is_recent | is_audit, sample__finished=False)


@transaction.atomic
def answer(*, item: SampleItem, choice: Any, user: Any, shown_at: datetime | None = None) -> None:
    """Record an answer to a drawn task of any sample but a certification's.

    An empty `choice` says that the reviewer can't tell, and takes any earlier answer back.
    """
    sample = item.sample
    if sample.purpose == Purpose.AUDIT:
        _check_turn(item, user)
    elif sample.purpose == Purpose.CERTIFICATION or not item.drawn:
        raise ConflictError("This task has not been drawn, so it can't be a random check.")
    elif item.answered_at and item.answered_at < timezone.now() - _CHANGEABLE_FOR:
        raise ConflictError(
            "This task has been checked, and it is too late to change the check. "
            "You can still correct the task's gold on its page."
        )
    record(item=item, choice=choice, user=user, shown_at=shown_at)
    peers = sample.project.samples.filter(question=sample.question, purpose__in=Sample.GROWING)
    waiting = drawing.unanswered(SampleItem.objects.filter(sample__in=peers), None)
    barred = waiting.filter(~independence.may_check_item(user), passed=False)
    # A row that is locked is being answered by a colleague.
    ids = barred.select_for_update(skip_locked=True, of=["self"]).values_list("pk", flat=True)
    SampleItem.objects.filter(pk__in=list(ids)).update(passed=True)


def _check_turn(item: SampleItem, user: Any) -> None:
    """Lock an audit, and refuse an answer to a task that it has not offered to the user."""
    audit = Sample.objects.select_for_update().filter(pk=item.sample_id, finished=False).first()
    stored = audit.items.filter(pk=item.pk).first() if audit else None
    if audit is None or stored is None or stored.task is None:
        raise ConflictError("This audit has ended, or the task is gone.")
    independence.check(stored.task, stored, user)
    mine = Claim.objects.filter(task=stored.task, reviewer=user.get_username()).exists()
    if not (stored.answered or mine or stored == next_of(audit.items.all(), user)):
        raise ConflictError("Tasks are audited in order, or the sample would not be random.")


@transaction.atomic
def record(*, item: SampleItem, choice: Any, user: Any, shown_at: datetime | None = None) -> None:
    """Record a blind answer, in this sample and in every other that can use it.

    It becomes the task's gold, unless someone has given it other gold since the draw. An empty
    `choice` says that the reviewer can't tell, and takes any earlier answer back.
    """
    sample, name = item.sample, user.get_username()
    if (task := sample.project.tasks.filter(pk=item.task_id or 0).first()) is None:
        raise ConflictError("This task has been deleted.")
    known = decisions.lock(task).get(sample.question, gold.Known())
    if not (stored := sample.items.filter(pk=item.pk).first()):
        raise ConflictError("This sample has been replaced, so your answer was not saved.")
    if stored.answered and stored.reviewer not in ("", name):
        raise ConflictError(
            f"{stored.reviewer} answered this task first, so your answer was not saved."
        )
    independence.check(task, stored, user)
    if choice == "":
        item.answer = ""
        _take_back(task, sample.question, user)
    else:
        answers = {sample.question: choice}
        item.answer = decisions.checked(task, answers, shown_at)[sample.question]
        if _may_replace(known, task, sample, user):
            source = _SOURCES.get(sample.purpose, Gold.Source.AUDIT)
            decisions.decide(
                task=task, answers=answers, user=user, source=source, blind=True, shown_at=shown_at
            )
    item.answered, item.reviewer = True, name
    item.answered_at = stored.answered_at or timezone.now()
    others = task.project.samples.filter(question=sample.question, finished=False)
    if sample.purpose == Purpose.FILTER:
        # Its filter may have given the result away, so to other samples it is like a review.
        others = others.none()
    shared = Q(sample__in=others, gold=False, edited=False)
    shared &= Q(answered=False) | Q(reviewer=name)
    SampleItem.objects.filter(Q(pk=item.pk) | shared, task=task).update(
        answered=True, answer=item.answer, reviewer=name, answered_at=item.answered_at
    )
    Claim.objects.filter(task=task).delete()


def _may_replace(known: gold.Known, task: Task, sample: Sample, user: Any) -> bool:
    """Return whether a blind answer becomes gold in place of what the task has."""
    if not known.cell or known.source == Gold.Source.CONSENSUS:
        return True
    if known.source not in Gold.DECIDED:
        return False
    since = task.decisions.filter(question=sample.question, created_at__gte=sample.created_at)
    return not since.exclude(reviewer=user.get_username()).exclude(choice="").exists()


def _take_back(task: Task, question_id: int, user: Any) -> None:
    own = task.decisions.filter(question=question_id, reviewer=user.get_username(), blind=True)
    for decision in own.exclude(undoable_in="").order_by("-pk"):
        decisions.undo(decision=decision)
