"""Having tasks labelled again. Their old labels stay on record, and stay owed."""

from collections.abc import Collection

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from ...db.bulk import batched
from ...models import Assignment, Consensus, Estimate, FormerLabel, Gold, Label, Project
from ..ledger import caps, changes, ending, money
from . import gold

_COPIED = (
    "project_id",
    "task_id",
    "worker_id",
    "answers",
    "swapped",
    "assisted",
    "price",
    "seconds",
    "guidelines",
    "updated_at",
)


def older_than(version: int) -> Q:
    """Return the condition that a label was given under guidelines older than this version.

    Imported labels never match, since their version is not known.
    """
    # These were bought before there were versions.
    unrecorded = Q(guidelines=None, price__isnull=False)
    return Q(guidelines__lt=version) | unrecorded if version > 1 else Q(pk=None)


def set_aside(*, labels: QuerySet[Label], reason: FormerLabel.Reason) -> int:
    """Turn labels into former labels, and return how many.

    The caller holds the ledger's lock, and recounts the tasks afterwards.
    """
    money.keep_owed(labels=labels)
    for batch in batched(list(labels.values(*_COPIED))):
        FormerLabel.objects.bulk_create(FormerLabel(reason=reason, **row) for row in batch)
    return labels.delete()[0]


def withdraw(*, project: Project, task_ids: Collection[int]) -> None:
    """End the leases of these tasks, and forget all skips. Call `tasks.lock` first."""
    assignments = Assignment.objects.filter(task__in=task_ids)
    # This waits for answers that are being stored, so it must come before their labels are read.
    caps.release(project_id=project.pk, leases=assignments, state=Assignment.State.EXPIRED)
    assignments.delete()


def start_over(*, project: Project, task_ids: Collection[int], before: int | None = None) -> int:
    """Set the tasks' labels aside, and return how many there were.

    With `before`, only labels from before that version of the guidelines are set aside. Whoever
    gave one may be given the task again. Call `tasks.lock` first.
    """
    labels = Label.objects.filter(task__in=task_ids)
    if before is None:
        withdraw(project=project, task_ids=task_ids)
    else:
        labels = labels.filter(older_than(before))
        theirs = labels.filter(task=OuterRef("task"), worker=OuterRef("worker"))
        Assignment.objects.filter(Exists(theirs), task__in=task_ids).delete()
    count = set_aside(labels=labels, reason=FormerLabel.Reason.RELABELLED)
    derived = Gold.objects.filter(task__in=task_ids).exclude(source=Gold.Source.GIVEN)
    if gold.remove(derived) + count:
        caps.recount(task_ids=task_ids)
        changes.rebuild(project_id=project.pk)
        ending.wait_again(project=project)
        _reopen(task_ids)
    return count


def _reopen(task_ids: Collection[int]) -> None:
    """Forget the results at once, so that no export has an old one while the model is rebuilt."""
    still_gold = Gold.objects.filter(task=OuterRef("task"), question=OuterRef("question"))
    Estimate.objects.filter(~Exists(still_gold), task__in=task_ids).delete()
    results = Consensus.objects.filter(pk__in=task_ids)
    results.update(keep_closed=False, updated_at=timezone.now())
    results.exclude(closed=Consensus.Closed.GOLD, task__gold_count__gte=F("gold_count")).update(
        closed="",
        review_reason="",
        confidence=None,
        labels=0,
        incomplete_labels=0,
        need=1.0,
        beliefs=b"",
    )
