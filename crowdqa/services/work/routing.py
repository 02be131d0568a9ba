"""Finding the tasks worth a worker's next label, best first."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.db.models.lookups import Exact, LessThan
from django.utils import timezone

from inference.routing.policy import NEEDIEST, RIVALS, SUREST

from ...db import queries
from ...db.lookups import OneOf, unindexed
from ...models import Consensus, Project, Task, Worker
from ...models.worker import in_audiences
from ..ledger import caps, seen
from ..routing import label_values, model_order, stored_model
from ..tasks import gold

# A worker who asked for work within this time is active, and a queue this young is fresh.
ACTIVE = timedelta(seconds=90)
# A worker's queue holds this many tasks.
DEPTH = 10
# A batch is chosen from a shortlist of this many times its size.
_CHOICE = 3
# A function that reads a shortlist. It takes the last three arguments of
# `stored_model.shortlist_rows`.
Reader = Callable[..., Iterable[Any]]


class Offer(NamedTuple):
    task_id: int
    value: float
    taken: int = 0  # The task's `taken` when it was chosen.
    priority: int = 0
    # Whether it is hidden gold, which needs no room under the task's maximum.
    is_hidden_gold: bool = False
    # The next best tasks, as a Queue's entries, if they are to become the worker's queue.
    runners_up: Sequence[tuple[int, int, float]] = ()


def offers(
    *,
    worker: Worker,
    among: Sequence[str] | None = None,
    count: int = 1,
    sees_upcoming: bool = False,
) -> Iterator[Offer]:
    """Yield tasks for the worker, best first, from their queue and then a fresh shortlist.

    Later tasks are looked up only if they are asked for. `count` is about how many will be taken.
    If the worker already `sees_upcoming`, the task that was sent ahead, no more urgent task goes
    before it. A batch gets only the tasks that are sure to need its label.
    """
    project, size = worker.project, max(NEEDIEST, _CHOICE * count)
    who = (project.pk, project.max_labels, worker)

    def allowed() -> Q:
        return _is_free(needed_in_batches(project)) if count > 1 else Q()

    if among is not None:
        read: Reader = partial(_named, *who, list(among), allowed())
        yield from _scored(worker, shortlist(read, top_priority(project, read), size))
        return
    # While a language model is answering, people get only the tasks that it is done with.
    ready = model_order.ready_for_people(project)
    read = partial(_free, *who, _surely_needed(project), ready)
    priority = top_priority(project, read)
    if count == 1:
        yield from _upcoming(worker, priority, is_seen=sees_upcoming)
        yield from () if ready else _queued(worker, priority)
    scored = list(_scored(worker, shortlist(read, priority, size)))
    if scored and count == 1 and not ready and _has_fresh_queue(worker):
        # This worker uses tasks up faster than the job queues them.
        entries = [(one.task_id, one.taken, one.value) for one in scored[1 : DEPTH + 1]]
        scored[0] = scored[0]._replace(runners_up=entries)
    yield from scored
    # Tasks that have labels on their way come last, since those labels may well close them.
    tried: list[int] = []
    read = partial(_untried, *who, tried, ready & allowed())
    while busy := shortlist(read, top_priority(project, read), size):
        yield from _scored(worker, busy)
        tried += [task.task_id for task in busy]


def top_priority(project: Project, read: Reader) -> int:
    """Return the highest priority among the tasks that `read` finds."""
    if not project.ledger.prioritised:
        return 0
    first = map(
        stored_model.ShortlistedTask._make, read(0, order=stored_model.BY_PRIORITY, limit=1)
    )
    return next((task.priority for task in first), 0)


def _surely_needed(project: Project) -> int:
    """Return how many labels an urgent task gets without waiting for those on their way."""
    return stored_model.policy(project).surely_needed() if project.ledger.prioritised else 0


def needed_in_batches(project: Project) -> int:
    """Return how many labels a task gets in batches without waiting for those on their way."""
    return stored_model.policy(project).surely_needed(aided=project.sources.exists())


def has_seen_all(worker: Worker) -> bool:
    """Return whether the worker has answered or skipped every open task that they may have."""
    still_open = Consensus.objects.filter(project=worker.project_id, closed="")
    return not _unseen_rows(still_open, worker, 0, order=stored_model.BY_PRIORITY, limit=1)


def count_waiting(worker: Worker, most: int) -> int:
    """Count the open tasks that the worker could still be given, up to `most`."""
    rows = _open_tasks(worker.project_id, worker.project.max_labels)
    waiting = rows.filter(_unseen_by(worker), worker.may_have())
    return waiting.order_by(stored_model.BY_PRIORITY, "-need")[:most].count()


def free_tasks(project_id: int, max_labels: int, needed: int = 0) -> QuerySet[Consensus]:
    """Return the open tasks that have no label on its way, or fewer than `needed` in all."""
    return _open_tasks(project_id, max_labels).filter(_is_free(needed))


def _is_free(needed: int) -> Q:
    return Q(task__taken__lte=Consensus.COMPLETE_LABELS) | Q(task__taken__lt=needed)


def _open_tasks(project_id: int, max_labels: int) -> QuerySet[Consensus]:
    # A task whose need is HELD waits for the models' checks to be drawn, unless it is urgent.
    is_free = Q(need__gte=0) | Q(priority__gt=0)
    return _with_room(max_labels).filter(is_free, project=project_id, closed="")


def _with_room(max_labels: int) -> QuerySet[Consensus]:
    return Consensus.objects.filter(
        task__gold_count__lte=F("gold_count"), task__taken__lt=max_labels
    )


def _free(
    project_id: int,
    max_labels: int,
    worker: Worker,
    needed: int,
    ready: Q,
    priority: int,
    *,
    order: str,
    limit: int,
) -> Iterable[Any]:
    if ready or order == stored_model.BY_PRIORITY:
        rows = free_tasks(project_id, max_labels, needed).filter(ready)
        return _unseen_rows(rows, worker, priority, order=order, limit=limit)
    name = "neediest" if order.startswith("-") else "surest"
    found = queries.rows(
        name if worker.audiences is None else f"{name}_assigned",
        project=project_id,
        worker=worker.pk,
        audiences=[pk for pk in worker.open_to if pk] or [0],
        most_others=limit if 0 in worker.open_to else 0,
        max_labels=max_labels,
        needed=needed,
        priority=priority,
        most=limit,
    )
    return [(pk, taken, json.loads(choices), *rest) for pk, taken, choices, *rest in found]


def _untried(
    project_id: int,
    max_labels: int,
    worker: Worker,
    tried: list[int],
    ready: Q,
    priority: int,
    **ranking: Any,
) -> list[Any]:
    rows = _open_tasks(project_id, max_labels).filter(ready).exclude(OneOf(F("task"), tried))
    return _unseen_rows(rows, worker, priority, **ranking)


def _named(
    project_id: int,
    max_labels: int,
    worker: Worker,
    keys: list[str],
    allowed: Q,
    priority: int,
    **ranking: Any,
) -> list[Any]:
    # Only the tasks' side can use an index, so that each consensus is found by its id.
    # PostgreSQL would take "= 0" to hold for almost no rows, and start from those.
    named, is_open = OneOf(F("task__key"), keys), LessThan(Length("closed"), 1)
    rows = _with_room(max_labels).filter(named, is_open, allowed, task__project=project_id)
    return _unseen_rows(rows, worker, priority, **ranking)


def _unseen_rows(
    rows: QuerySet[Consensus], worker: Worker, priority: int, **ranking: Any
) -> list[Any]:
    return assigned_first(rows.filter(_unseen_by(worker)), worker.open_to, priority, **ranking)


def _unseen_by(worker: Worker) -> Q:
    # Labels are looked up by task, since an open task has few and a worker may have very many.
    return seen.never(Exact(unindexed("worker"), worker.pk), Q(task=OuterRef("task")))


def assigned_first(
    rows: QuerySet[Consensus], audiences: list[int], priority: int, *, order: str, limit: int
) -> list[Any]:
    """Read a shortlist for these audiences. Unassigned tasks fill only the room that is left."""
    parts = [[pk for pk in audiences if pk], [0] if 0 in audiences else []]
    found: list[Any] = []
    for part in filter(None, [audiences] if order == stored_model.BY_PRIORITY else parts):
        if room := limit - len(found):
            own = rows.filter(in_audiences(part))
            found += stored_model.shortlist_rows(own, priority, order=order, limit=room)
    return found


def shortlist(
    read: Reader, priority: int, size: int = NEEDIEST
) -> list[stored_model.ShortlistedTask]:
    """Return the neediest tasks of a priority, and a few of the surest for checking workers."""
    found: dict[int, stored_model.ShortlistedTask] = {}
    for order, wanted in (("-need", size), ("need", size * SUREST // NEEDIEST)):
        rows = list(
            map(stored_model.ShortlistedTask._make, read(priority, order=order, limit=wanted))
        )
        found.update((task.task_id, task) for task in rows)
        if len(rows) < wanted:
            break
    return list(found.values())


def _upcoming(worker: Worker, priority: int, *, is_seen: bool) -> Iterator[Offer]:
    """Yield the task that was sent ahead, if it is still wanted and no others now go first."""
    for pk, task in seen.unseen_among(worker, [worker.upcoming] if worker.upcoming else []).items():
        if (task.is_open and (is_seen or task.priority >= priority)) or Task.objects.filter(
            gold.hidden(worker.project), pk=pk
        ).exists():
            yield Offer(pk, worker.offer, task.taken, priority)


def is_outbid(*, worker: Worker, offer: Offer) -> bool:
    project = worker.project
    # Better workers may not be allowed the tasks that this one is assigned.
    if not project.selectivity or worker.audiences is not None:
        return False
    rivals = (
        active_workers(project).exclude(pk=worker.pk).filter(offer__gt=0, audiences__isnull=True)
    )
    others = np.array(rivals.values_list("offer", flat=True)[:RIVALS])
    return stored_model.policy(project).turns_away(offer.value, others)


def active_workers(project: Project) -> QuerySet[Worker]:
    available = caps.available_workers(project.pk, caps.limit(project.worker_cap))
    return available.filter(last_seen__gt=timezone.now() - ACTIVE).order_by("-last_seen")


def queue_runners_up(*, worker: Worker, offer: Offer) -> None:
    """Refill the worker's queue from an offer that is being leased, if it has any runners-up."""
    if offer.runners_up:
        entries, now = json.dumps(offer.runners_up), timezone.now()
        queries.send("refill_queue", worker=worker.pk, entries=entries, now=now)


def _has_fresh_queue(worker: Worker) -> bool:
    queue = getattr(worker, "queue", None)
    return bool(queue and queue.entries and queue.filled_at > timezone.now() - ACTIVE)


def _queued(worker: Worker, priority: int) -> Iterator[Offer]:
    if _has_fresh_queue(worker):
        queue = worker.queue
        # Skip the entries used since the queue was filled.
        left = queue.entries[max(worker.spent - queue.spent, 0) :]
        # The head nearly always serves, and one task is far quicker to look up than several.
        for entries in (left[:1], left[1:]):
            now = seen.unseen_among(worker, [entry[0] for entry in entries])
            for task_id, taken, value in entries:
                # A label or a lease since then has changed what the task needs.
                if now.get(task_id) == (taken, priority, True):
                    yield Offer(task_id, value, taken, priority)


def _scored(worker: Worker, tasks: list[stored_model.ShortlistedTask]) -> Iterator[Offer]:
    if tasks:
        values = label_values.of(worker.project, [worker.pk], tasks)[0]
        is_unassigned = [not task.audience for task in tasks]
        for row in np.lexsort((-values, is_unassigned)).tolist():
            task = tasks[row]
            yield Offer(task.task_id, float(values[row]), task.taken, task.priority)
