"""Leasing tasks to workers, and ending those leases."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum
from itertools import chain

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from ..models import Assignment, Consensus, Project, Task, Worker
from . import ledger, routing, sittings
from .errors import ConflictError
from .quick_sql import compiled, write

State = Assignment.State


class NoWork(StrEnum):
    STOPPED = "stopped"
    PAUSED = "paused"
    BUDGET_SPENT = "budget_spent"
    WORKER_CAP = "worker_cap"
    FINISHED = "finished"
    WAITING = "waiting"


def assign(*, worker: Worker, among: Sequence[str] | None = None) -> Assignment | NoWork:
    """The worker's present assignment, or a new one. `among` limits a new one to these task ids."""
    project = worker.project
    if not project.running:
        return NoWork.STOPPED
    if worker.paused:
        return NoWork.PAUSED
    if project.is_test:
        return _ask(worker)
    if project.qualification_id not in (None, worker.tested_by) and (step := _qualify(worker)):
        return step
    if held := _held(worker):
        return held
    result = _lease_best(worker, among)
    # Places may be held by people who walked away, and the sweep may not be running.
    if isinstance(result, NoWork) and expire(project_id=project.pk):
        project.ledger.refresh_from_db()
        worker.refresh_from_db(fields=["spent"])
        result = _lease_best(worker, among)
    return result


def _ask(worker: Worker) -> Assignment | NoWork:
    if not worker.project.ledger.tasks:
        return NoWork.WAITING
    sitting = sittings.of(worker)
    if not sittings.is_overdue(sitting) and (held := _held(worker)):
        return held
    if (task_id := sittings.next_question(sitting=sitting)) is None:
        return NoWork.FINISHED
    try:
        return _lease(worker, routing.Offer(task_id, 0.0))
    except ledger.FullError as full:
        return _held(worker) or (NoWork.BUDGET_SPENT if full.cap == "budget" else NoWork.WORKER_CAP)
    except IntegrityError:
        return _held(worker) or NoWork.WAITING


def _qualify(worker: Worker) -> Assignment | NoWork | None:
    """A question of the required test, or None once the worker may go on to the project's tasks."""
    project, test = worker.project, worker.project.qualification
    if test is None:
        return None
    if worker.allowance is not None and worker.spent >= worker.allowance:
        return NoWork.WORKER_CAP
    # Nobody should sit a test for a project that has no work to give.
    if _idle_reason(project) is NoWork.FINISHED:
        return NoWork.FINISHED
    if not test.running or not test.ledger.tasks:
        return NoWork.STOPPED
    step = assign(worker=sittings.examinee(applicant=worker, test=test))
    if step is not NoWork.FINISHED:
        return step
    worker.refresh_from_db()
    return NoWork.PAUSED if worker.paused else None


def foresee(*, worker: Worker) -> Task | None:
    """Choose the task after the one in hand, so that its media can be sent ahead.

    Gold is drawn here too, or it would be the only task that is slow to load.
    """
    worker.refresh_from_db(fields=["spent", "upcoming"])
    if worker.upcoming is None:
        best = next(routing.offers(worker=worker), None)
        worker.upcoming = best and (routing.gold_task(worker=worker, among=None) or best.task_id)
        Worker.objects.filter(pk=worker.pk).update(upcoming=worker.upcoming)
    return worker.project.tasks.filter(pk=worker.upcoming or 0).first()


def skip(*, assignment: Assignment) -> None:
    """Give the task back, at no cost. This worker won't be offered it again."""
    if assignment.task.project.is_test:
        raise ConflictError("A question in a test can't be skipped.")
    row = Assignment.objects.filter(pk=assignment.pk)
    with transaction.atomic():
        ledger.release(project_id=assignment.task.project_id, leases=row, state=State.SKIPPED)
        row.filter(state=State.EXPIRED).update(state=State.SKIPPED)
        if row.filter(state=State.ANSWERED).exists():
            raise ConflictError("This task is already answered, so it can't be skipped.")


def expire(*, project_id: int) -> int:
    """Take back the project's overdue leases, and return their number."""
    leases = overdue().filter(worker__project=project_id)
    if not leases.exists():
        return 0
    with transaction.atomic():
        return ledger.release(project_id=project_id, leases=leases, state=State.EXPIRED)


def overdue() -> QuerySet[Assignment]:
    return Assignment.objects.filter(state=State.LEASED, expires_at__lte=timezone.now())


def _held(worker: Worker) -> Assignment | None:
    """The worker's lease, so that a reload or a second tab shows the same task."""
    for lease in _leases(worker.pk):
        # Asking again shows that the worker is still there.
        lease.expires_at = timezone.now() + timedelta(seconds=worker.project.lease_seconds)
        if Assignment.objects.filter(pk=lease.pk, state=State.LEASED).update(
            expires_at=lease.expires_at
        ):
            lease.task.project = worker.project
            return lease
    return None


def _lease_best(worker: Worker, among: Sequence[str] | None) -> Assignment | NoWork:
    project = worker.project
    if project.budget is not None and project.ledger.spent >= project.budget:
        return _held(worker) or NoWork.BUDGET_SPENT
    limits = [limit for limit in (project.worker_cap, worker.allowance) if limit is not None]
    if limits and worker.spent >= min(limits):
        return _held(worker) or NoWork.WORKER_CAP
    offers = routing.offers(worker=worker, among=among)
    best = next(offers, None)
    if best is None or routing.is_outbid(worker=worker, offer=best):
        Worker.objects.filter(pk=worker.pk).update(
            last_seen=timezone.now(), offer=best.value if best else 0.0
        )
        return _held(worker) or _idle_reason(project)
    upcoming = routing.upcoming_task(worker) if among is None else None
    first = upcoming or routing.gold_task(worker=worker, among=among)
    for offer in chain([routing.Offer(first, best.value)] if first else [], [best], offers):
        try:
            return _lease(worker, offer)
        except ledger.FullError as full:
            if full.cap != "task":
                return _held(worker) or (
                    NoWork.BUDGET_SPENT if full.cap == "budget" else NoWork.WORKER_CAP
                )
        except IntegrityError:
            # Another request by the same worker got in first.
            if held := _held(worker):
                return held
    return _held(worker) or NoWork.WAITING


@transaction.atomic
def _lease(worker: Worker, offer: routing.Offer) -> Assignment:
    now = timezone.now()
    ledger.take(
        project=worker.project, task_id=offer.task_id, worker_id=worker.pk, offer=offer.value
    )
    expires_at = now + timedelta(seconds=worker.project.lease_seconds)
    pk = write(
        "INSERT INTO crowdqa_assignment (task_id, worker_id, state, leased_at, expires_at) "
        "SELECT %s, %s, 'leased', %s, %s "
        # An import may have given the worker this task's label since the offer was made.
        "WHERE NOT EXISTS (SELECT 1 FROM crowdqa_label WHERE task_id = %s AND worker_id = %s) "
        "ON CONFLICT (task_id, worker_id) DO UPDATE "
        "SET state = 'leased', leased_at = EXCLUDED.leased_at, expires_at = EXCLUDED.expires_at "
        "WHERE crowdqa_assignment.state = 'expired' RETURNING id",
        *(offer.task_id, worker.pk, now, expires_at, offer.task_id, worker.pk),
    )
    if not pk:
        raise IntegrityError("The worker has had this task.")
    task = offer.task or Task.objects.get(pk=offer.task_id)
    task.project = worker.project
    return Assignment(pk, task=task, worker=worker, leased_at=now, expires_at=expires_at)


@compiled
def _leases(worker_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(worker=worker_id, state=State.LEASED)


def _idle_reason(project: Project) -> NoWork:
    unfinished = Consensus.objects.filter(project=project, closed="").exists()
    return NoWork.WAITING if unfinished or not project.ledger.tasks else NoWork.FINISHED
