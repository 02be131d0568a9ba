"""The counters behind every cap: the budget, a task's maximum and a worker's cap.

Each is taken by a conditional UPDATE, so racing requests can't pass a cap on any database.
"""

from collections.abc import Iterable

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from ..models import Assignment, Label, Ledger, Project, Task, Worker
from .batches import batched


class FullError(Exception):
    """A cap is reached. The transaction must roll back."""

    def __init__(self, cap: str) -> None:
        super().__init__(cap)
        self.cap = cap


def lock(*, project_id: int) -> None:
    # An UPDATE, since SQLite ignores FOR UPDATE.
    Ledger.objects.filter(pk=project_id).update(spent=F("spent"))


def take(*, project: Project, task_id: int, worker_id: int, **worker_fields: object) -> None:
    """Take one place under each cap."""
    budget = Q() if project.budget is None else Q(spent__lt=project.budget)
    if not Ledger.objects.filter(budget, pk=project.pk).update(spent=F("spent") + 1):
        raise FullError("budget")
    room = Q(taken__lt=project.max_labels) | ~Q(gold="")
    if not Task.objects.filter(room, pk=task_id).update(taken=F("taken") + 1):
        raise FullError("task")
    cap = Q() if project.worker_cap is None else Q(spent__lt=project.worker_cap)
    worker = Worker.objects.filter(cap, pk=worker_id, paused="")
    if not worker.update(spent=F("spent") + 1, **worker_fields):
        raise FullError("worker")


def release(*, project_id: int, leases: QuerySet[Assignment], state: Assignment.State) -> int:
    """End those of the assignments that are still leased, and give their places back."""
    lock(project_id=project_id)
    released = 0
    leased = leases.filter(state=Assignment.State.LEASED)
    for pk, task_id, worker_id in list(leased.values_list("pk", "task_id", "worker_id")):
        # An answer takes no lock on the ledger, so it may have got in first.
        if Assignment.objects.filter(pk=pk, state=Assignment.State.LEASED).update(state=state):
            Task.objects.filter(pk=task_id).update(taken=F("taken") - 1)
            Worker.objects.filter(pk=worker_id).update(spent=F("spent") - 1)
            released += 1
    Ledger.objects.filter(pk=project_id).update(spent=F("spent") - released)
    return released


def recount(*, task_ids: Iterable[int]) -> None:
    """Set the tasks' `taken` from their rows. The ledger must be locked."""
    labels = Label.objects.filter(task=OuterRef("pk"), worker__excluded=False)
    leases = Assignment.objects.filter(task=OuterRef("pk"), state=Assignment.State.LEASED)
    for batch in batched(task_ids):
        Task.objects.filter(pk__in=batch).update(taken=_count(labels) + _count(leases))


def _count(rows: QuerySet) -> Coalesce:
    return Coalesce(Subquery(rows.values("task").annotate(count=Count("*")).values("count")), 0)
