"""Finding out whether a worker has seen a task, by labelling, skipping or leasing it.

A lease that ran out doesn't count, so a worker who comes back can take the task up again. Nor
does a label that lacks a required answer.
"""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import Exact

from ...db import queries
from ...db.lookups import OneOf, unindexed
from ...models import Assignment, Label, Task


def _tables(*, in_hand: bool = True) -> tuple[QuerySet, QuerySet]:
    unseen = [Assignment.State.EXPIRED, *([] if in_hand else [Assignment.State.LEASED])]
    return Assignment.objects.exclude(state__in=unseen), Label.objects.filter(complete=True)


def never(*pair: Q | Exact) -> Q:
    """Return the condition that a worker has never seen a task.

    `pair` has the conditions that identify the two, which may use outer references.
    """
    return Q(*(~Exists(rows.filter(*pair)) for rows in _tables()))


def not_by(worker_id: int, tasks: QuerySet[Task]) -> QuerySet[Task]:
    return tasks.filter(never(Q(worker=worker_id, task=OuterRef("pk"))))


def pairs(
    task_ids: Collection[int], worker_ids: Collection[int], *, in_hand: bool = True
) -> set[tuple[int, int]]:
    """Return a (task, worker) pair for each of these tasks that one of these workers has seen."""
    among = OneOf(F("task"), list(task_ids)), OneOf(unindexed("worker"), list(worker_ids))
    found = (rows.filter(*among).values_list("task", "worker") for rows in _tables(in_hand=in_hand))
    return {pair for rows in found for pair in rows}


class Unseen(NamedTuple):
    taken: int
    priority: int
    is_open: bool


def unseen_among(worker_id: int, task_ids: list[int]) -> dict[int, Unseen]:
    """Return the tasks that the worker has not seen, by id, quickly enough for every label."""
    rows = queries.rows("unseen", worker=worker_id, tasks=task_ids) if task_ids else []
    return {pk: Unseen(taken, priority, bool(is_open)) for pk, taken, priority, is_open in rows}
