"""Filling the active workers' queues, so that a request need only take the head of one."""

import json
from collections import defaultdict
from functools import partial

from django.db.models import F, OuterRef
from django.db.models.lookups import LessThanOrEqual
from django.utils import timezone

from inference.routing.policy import match_tasks

from ...db.bulk import upsert
from ...db.lookups import OneOf, adapted, count_of
from ...models import Assignment, Project, Queue
from ..ledger import seen
from ..routing import label_values
from ..work import routing
from ..work.routing import DEPTH
from .job_lock import JobLock

# A queue is refilled with this many tasks still in it, since others may take some of those.
_RESERVE = 4
_MOST_ACTIVE, _MOST_FILLED = 500, 60
# Scaled by this, an unassigned task comes after any that is assigned to the worker.
_LATER = 1e-6
_Entries = list[tuple[int, int, float]]


def fill_queues(lock: JobLock, project: Project) -> None:
    now = timezone.now()
    columns = ("pk", "spent", "audiences", "queue__spent", "queue__filled_at", "queue__entries")
    needy: list[tuple[int, int]] = []
    alike = defaultdict[tuple[int, ...], list[int]](list)  # These may have the same tasks.
    reserved: list[int] = []
    # A batch is chosen afresh, so a worker who takes batches needs no queue.
    held = count_of(Assignment.objects.filter(worker=OuterRef("pk"), state=Assignment.State.LEASED))
    one_at_a_time = routing.active_workers(project).filter(LessThanOrEqual(held, 1))
    active = one_at_a_time.values_list(*columns)[:_MOST_ACTIVE]
    for pk, spent, audiences, spent_then, filled_at, entries in active:
        fresh = entries and filled_at > now - routing.ACTIVE / 2
        if fresh and spent - spent_then < len(entries) - _RESERVE:
            reserved.extend(entry[0] for entry in entries)
        elif len(needy) < _MOST_FILLED:
            needy.append((pk, spent))
            alike[(0,) if audiences is None else tuple(audiences)].append(pk)
    if not needy:
        return
    queues: dict[int, _Entries] = {}
    for audiences, workers in alike.items():
        queues |= _queues(project, workers, list(audiences), reserved)
        reserved.extend(entry[0] for pk in workers for entry in queues[pk])
    names = ("worker", "spent", "entries", "filled_at")
    filled = [(pk, spent, json.dumps(queues[pk]), adapted(now)) for pk, spent in needy]
    with lock.writing():
        upsert(Queue, names, filled, unique=names[:1], update=names[1:])


def _queues(
    project: Project, workers: list[int], audiences: list[int], reserved: list[int]
) -> dict[int, _Entries]:
    """Share out the tasks of these audiences among workers who may have them all."""
    free = routing.free_tasks(project.pk, project.max_labels).exclude(OneOf(F("task"), reserved))
    read = partial(routing.assigned_first, free, audiences)
    tasks = routing.shortlist(read, routing.top_priority(project, read), 2 * DEPTH * len(workers))
    if not tasks:
        return {pk: [] for pk in workers}
    values = label_values.of(project, workers, tasks)
    rows = {pk: row for row, pk in enumerate(workers)}
    places = {task.task_id: column for column, task in enumerate(tasks)}
    for task_id, worker_id in seen.pairs(places, rows):
        values[rows[worker_id], places[task_id]] = 0
    weights = [1.0 if task.audience or audiences == [0] else _LATER for task in tasks]
    return {
        pk: [(tasks[at].task_id, tasks[at].taken, float(values[rows[pk], at])) for at in queue]
        for pk, queue in zip(workers, match_tasks(values * weights, DEPTH), strict=True)
    }
