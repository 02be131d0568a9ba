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
from ...models import Assignment, Label, Task, Worker


def _tables(*, in_hand: bool = True) -> tuple[QuerySet, QuerySet]:
    unseen = [Assignment.State.EXPIRED, *([] if in_hand else [Assignment.State.LEASED])]
    return Assignment.objects.exclude(state__in=unseen), Label.objects.filter(complete=True)


def never(*pair: Q | Exact) -> Q:
    """Return the condition that a worker has never seen a task.

    `pair` has the conditions that identify the two, which may use outer references.
    """
    return Q(*(~Exists(rows.filter(*pair)) for rows in _tables()))


def not_by(worker: Worker, tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Keep the tasks that the worker may have and has not seen."""
    unseen = never(Q(worker=worker.pk, task=OuterRef("pk")))
    return tasks.filter(unseen, worker.may_have("consensus__"))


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


def unseen_among(worker: Worker, task_ids: list[int]) -> dict[int, Unseen]:
    """Return the tasks that the worker may have and has not seen, by id, in one quick query."""
    rows = queries.rows("unseen", worker=worker.pk, tasks=task_ids) if task_ids else []
    return {
        pk: Unseen(taken, priority, bool(is_open))
        for pk, taken, priority, is_open, audience in rows
        if audience in worker.open_to
    }
