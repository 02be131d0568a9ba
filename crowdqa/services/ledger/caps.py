"""The counters behind every cap: the budget, a task's maximum and a worker's cap.

Each is taken by a conditional UPDATE, so racing requests can't pass a cap on any database.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from django.db.models import F, OuterRef, Q, QuerySet
from django.utils import timezone

from ...db import queries
from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf, count_of
from ...models import Assignment, Label, Ledger, Project, Task, Worker

_NO_LIMIT = 2**31 - 1


class FullError(Exception):
    """A cap is reached. The transaction must roll back."""

    def __init__(self, cap: str) -> None:
        super().__init__(cap)
        self.cap = cap


def limit(setting: int | None) -> int:
    return _NO_LIMIT if setting is None else setting


def is_budget_spent(project: Project) -> bool:
    return project.ledger.spent >= limit(project.budget)


def worker_limit(worker: Worker) -> int:
    """Return the most labels that a worker may give, under the cap and any visit's quota."""
    return min(limit(worker.project.worker_cap), limit(worker.allowance))


def available_workers(project_id: int, cap: int) -> QuerySet[Worker]:
    """Return the workers who are not paused, at their limit, or past the end of their invitation.

    `cap` is `limit(project.worker_cap)`.
    """
    invited = Q(invited_until=None) | Q(invited_until__gt=timezone.now())
    within_quota = Q(allowance=None) | Q(spent__lt=F("allowance"))
    return Worker.objects.filter(
        invited, within_quota, project=project_id, paused="", spent__lt=cap
    )


def lock(*, project_id: int) -> int:
    """Lock the project's ledger, and return the number of places taken under the budget."""
    return next((spent for (spent,) in queries.rows("lock_ledger", project=project_id)), 0)


def take(*, project: Project, task_ids: list[int], worker_id: int, offer: float) -> None:
    """Take a place under each cap for each task, or raise FullError."""
    try_to_take(project=project, task_ids=task_ids, worker_id=worker_id, offer=offer)()


def try_to_take(
    *, project: Project, task_ids: list[int], worker_id: int, offer: float
) -> Callable[[], None]:
    """Do as `take` does, within a pipeline. The function that is returned raises any FullError."""
    count = len(task_ids)
    wanted = {"budget": 1, "task": count, "worker": 1}
    changed = queries.update_in_turn(
        [f"take_{cap}" for cap in wanted],
        project=project.pk,
        tasks=task_ids,
        worker=worker_id,
        count=count,
        budget_less_count=limit(project.budget) - count,
        max_labels=project.max_labels if project.traits.closes_tasks else _NO_LIMIT,
        cap_less_count=limit(project.worker_cap) - count,
        now=timezone.now(),
        offer=offer,
    )

    def check() -> None:
        for (cap, rows), done in zip(wanted.items(), changed(), strict=True):
            if done < rows:
                raise FullError(cap)

    return check


def release(*, project_id: int, leases: QuerySet[Assignment], state: Assignment.State) -> int:
    """End those of the assignments that are still leased, and give their places back."""
    lock(project_id=project_id)
    released = 0
    # Answers lock assignments in this same order.
    leased = leases.filter(state=Assignment.State.LEASED).order_by("pk")
    for pk, task_id, worker_id in list(leased.values_list("pk", "task_id", "worker_id")):
        # An answer takes no lock on the ledger, so it may have got in first.
        if Assignment.objects.filter(pk=pk, state=Assignment.State.LEASED).update(state=state):
            Task.objects.filter(pk=task_id).update(taken=F("taken") - 1)
            Worker.objects.filter(pk=worker_id).update(spent=F("spent") - 1)
            released += 1
    Ledger.objects.filter(pk=project_id).update(spent=F("spent") - released)
    return released


def take_back(*, worker: Worker) -> None:
    """End the worker's leases."""
    release(
        project_id=worker.project_id,
        leases=worker.assignments.all(),
        state=Assignment.State.EXPIRED,
    )


def recount(*, task_ids: Iterable[int]) -> None:
    """Set the tasks' `taken` from their labels and leases. The ledger must be locked."""
    labels = Label.objects.counted().filter(task=OuterRef("pk"), complete=True)
    leases = Assignment.objects.filter(task=OuterRef("pk"), state=Assignment.State.LEASED)
    for batch in batched(task_ids, WIDE_BATCH):
        Task.objects.filter(OneOf(F("id"), batch)).update(taken=count_of(labels) + count_of(leases))


def count_in(*, labels: Mapping[int, int]) -> None:
    """Add each task's number of new labels to its `taken`. The ledger must be locked."""
    by_number = defaultdict(list)
    for task_id, number in labels.items():
        by_number[number].append(task_id)
    for number, task_ids in by_number.items():
        Task.objects.filter(OneOf(F("id"), task_ids)).update(taken=F("taken") + number)
