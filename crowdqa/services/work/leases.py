"""Holding tasks for a worker, under every cap."""

import json
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any
from zlib import crc32

from django.db import IntegrityError
from django.utils import timezone

from ...db import queries
from ...db.transactions import pipelined, writing
from ...models import Assignment, Worker
from ..ledger import caps, seen
from . import routing
from .eligibility import NoWork

State = Assignment.State
CAPS = {"budget": NoWork.BUDGET_SPENT, "worker": NoWork.WORKER_CAP}


def capped(worker: Worker) -> NoWork | None:
    if caps.is_budget_spent(worker.project):
        return NoWork.BUDGET_SPENT
    return NoWork.WORKER_CAP if worker.spent >= caps.worker_limit(worker) else None


def held(worker: Worker, most: int = 1) -> list[Assignment]:
    """Renew and return the worker's leases.

    A reload, a second tab or a resent batch therefore gets the same tasks.
    """
    found = _with_tasks(worker, queries.objects("leases", worker=worker.pk))
    if not (leases := _in_order(found)[:most]):
        return []
    # Asking again shows that the worker is still there.
    expires_at = timezone.now() + timedelta(seconds=worker.project.lease_seconds)
    with writing():
        renewed = queries.rows(
            "renew_leases", ids=[one.pk for one in leases], expires_at=expires_at
        )
    for lease in leases:
        lease.expires_at = expires_at
    return [lease for lease in leases if (lease.pk,) in renewed]


def own(worker: Worker, ids: Iterable[int]) -> dict[int, Assignment]:
    """Return, by id, those of the assignments that are the worker's or their test's."""
    wanted = [pk for pk in ids if 0 < pk < 2**63]
    rows = queries.objects("own_assignments", worker=worker.pk, ids=wanted) if wanted else []
    return {assignment.pk: assignment for assignment in _with_tasks(worker, rows)}


def _with_tasks(worker: Worker, rows: list[list[Any]]) -> list[Assignment]:
    for assignment, task in rows:
        assignment.task = task
        if assignment.worker_id == worker.pk:
            assignment.worker, task.project = worker, worker.project
    return [assignment for assignment, _ in rows]


def _in_order(leases: list[Assignment]) -> list[Assignment]:
    """Sort leases by age, scrambling each batch so that the order doesn't give gold away."""
    return sorted(leases, key=lambda one: (one.leased_at, crc32(str(one.pk).encode())))


def grant(*, worker: Worker, offers: Sequence[routing.Offer], most: int = 1) -> list[Assignment]:
    """Lease the first of these tasks that have room, until the worker holds `most`.

    Raises FullError, or IntegrityError if another request got in first.
    """
    project, now = worker.project, timezone.now()
    expires_at = now + timedelta(seconds=project.lease_seconds)
    with writing():
        # A single task either gets its places or doesn't. In a batch only some tasks may, so those
        # are found first.
        task_ids = _with_room(worker, offers, most) if most > 1 else [offers[0].task_id]
        if not task_ids:
            return []
        with pipelined():
            check_caps = caps.try_to_take(
                project=project, task_ids=task_ids, worker_id=worker.pk, offer=offers[0].value
            )
            times = {"now": now, "expires_at": expires_at}
            read_leases = queries.send(
                "lease",
                worker=worker.pk,
                tasks=task_ids,
                most_held=most - len(task_ids),
                audiences=worker.open_to,
                audiences_as_json=json.dumps(worker.open_to),
                **times,
            )
            read_tasks = queries.send("tasks", ids=task_ids)
            routing.queue_runners_up(worker=worker, offer=offers[0])
        check_caps()
        if len(leased := read_leases()) < len(task_ids):
            raise IntegrityError("The worker has had this task, has another, or may not have it.")
    worker.spent, worker.upcoming = worker.spent + len(leased), None
    tasks = {task.pk: task for [task] in read_tasks()}
    made = [
        [Assignment(id=pk, worker=worker, leased_at=now, expires_at=expires_at), tasks[task_id]]
        for pk, task_id in leased
        if task_id in tasks
    ]
    return _in_order(_with_tasks(worker, made))


def send_ahead(*, worker: Worker, task_id: int) -> Assignment | None:
    """Make an assignment that holds no place. Return None if the worker has had the task."""
    now = timezone.now()
    times = {"now": now, "expires_at": now + timedelta(seconds=worker.project.lease_seconds)}
    try:
        with writing():
            made = queries.rows(
                "send_ahead", project=worker.project_id, worker=worker.pk, task=task_id, **times
            )
    except IntegrityError:
        return None  # The task or the worker has just been deleted.
    # The task is read last. If it is edited after that, the edit withdraws this assignment.
    return next(iter(own(worker, [pk for (pk,) in made]).values()), None)


def _with_room(worker: Worker, offers: Sequence[routing.Offer], most: int) -> list[int]:
    """Return the ids of the offered tasks that there is room to lease.

    This locks the ledger, so that the room is still there afterwards.
    """
    project = worker.project
    project.ledger.spent = caps.lock(project_id=project.pk)
    [(worker.spent, worker.allowance, paused, holding)] = queries.rows(
        "room_of_worker", worker=worker.pk
    ) or [(0, 0, "merged", 0)]
    room = {
        "budget": caps.limit(project.budget) - project.ledger.spent,
        "worker": 0 if paused else caps.worker_limit(worker) - worker.spent,
    }
    if full := next((cap for cap, places in room.items() if places <= 0), None):
        raise caps.FullError(full)
    now = seen.unseen_among(worker, [offer.task_id for offer in offers])
    free = [
        offer
        for offer in offers
        if (task := now.get(offer.task_id))
        and (offer.is_hidden_gold or (task.is_open and task.taken < project.max_labels))
    ]
    # A task that another worker has taken since it was chosen may not need this label too.
    overtaken = [o for o in free if not o.is_hidden_gold and now[o.task_id].taken > o.taken]
    if overtaken:
        needed = routing.needed_in_batches(project)
        free = [offer for offer in free if offer not in overtaken]
        free += [offer for offer in overtaken if now[offer.task_id].taken < needed]
    return [offer.task_id for offer in free[: max(min(most - holding, *room.values()), 0)]]


def restart_clock(*, worker_id: int) -> None:
    """Start timing the worker's leased tasks afresh.

    Time spent on guidelines, practice or a skipped task should not count towards them.
    """
    queries.rows("mark_answered", worker=worker_id, ids=[], now=timezone.now())
