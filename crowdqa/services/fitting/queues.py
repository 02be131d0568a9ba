"""Filling the active workers' queues, so that a request need only take the head of one."""

import json
from functools import partial

from django.db.models import F, OuterRef
from django.db.models.lookups import LessThanOrEqual
from django.utils import timezone

from inference.routing.policy import match_tasks

from ...db.bulk import upsert
from ...db.lookups import OneOf, adapted, count_of
from ...models import Assignment, Project, Queue
from ..ledger import seen
from ..routing import label_values, stored_model
from ..work import routing
from ..work.routing import DEPTH
from .job_lock import JobLock

# A queue is refilled with this many tasks still in it, since others may take some of those.
_RESERVE = 4
_MOST_ACTIVE, _MOST_FILLED = 500, 60


def fill_queues(lock: JobLock, project: Project) -> None:
    now = timezone.now()
    columns = ("pk", "spent", "queue__spent", "queue__filled_at", "queue__entries")
    needy: list[tuple[int, int]] = []
    reserved: list[int] = []
    # A batch is chosen afresh, so a worker who takes batches needs no queue.
    held = count_of(Assignment.objects.filter(worker=OuterRef("pk"), state=Assignment.State.LEASED))
    one_at_a_time = routing.active_workers(project).filter(LessThanOrEqual(held, 1))
    active = one_at_a_time.values_list(*columns)[:_MOST_ACTIVE]
    for pk, spent, spent_then, filled_at, entries in active:
        fresh = entries and filled_at > now - routing.ACTIVE / 2
        if fresh and spent - spent_then < len(entries) - _RESERVE:
            reserved.extend(entry[0] for entry in entries)
        elif len(needy) < _MOST_FILLED:
            needy.append((pk, spent))
    if not needy:
        return
    free = routing.free_tasks(project.pk, project.max_labels).exclude(OneOf(F("task"), reserved))
    read = partial(stored_model.shortlist_rows, free)
    tasks = routing.shortlist(read, routing.top_priority(project, read), 2 * DEPTH * len(needy))
    queues: list[list[tuple[int, int, float]]] = [[] for _ in needy]
    if tasks:
        values = label_values.of(project, [pk for pk, _ in needy], tasks)
        rows = {pk: row for row, (pk, _) in enumerate(needy)}
        places = {task.task_id: column for column, task in enumerate(tasks)}
        for task_id, worker_id in seen.pairs(places, rows):
            values[rows[worker_id], places[task_id]] = 0
        queues = [
            [
                (tasks[column].task_id, tasks[column].taken, float(values[row, column]))
                for column in queue
            ]
            for row, queue in enumerate(match_tasks(values, DEPTH))
        ]
    names = ("worker", "spent", "entries", "filled_at")
    filled = [
        (pk, spent, json.dumps(queue), adapted(now))
        for (pk, spent), queue in zip(needy, queues, strict=True)
    ]
    with lock.writing():
        upsert(Queue, names, filled, unique=names[:1], update=names[1:])
