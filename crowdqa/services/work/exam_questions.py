"""Leasing a test's questions, with its clock."""

from django.db import IntegrityError

from ...models import Assignment, Sitting, Worker
from ..aptitude import sittings
from ..ledger import caps
from . import leases, routing
from .eligibility import NoWork


def ask(*, worker: Worker, ready: bool) -> Assignment | NoWork:
    test = worker.project
    if not test.ledger.tasks:
        return NoWork.WAITING
    begun = sittings.has_begun(worker=worker, test=test)
    if not begun and (refusal := leases.capped(worker) or (None if ready else NoWork.TEST_AHEAD)):
        return refusal
    sitting = sittings.of(worker)
    step = (not sittings.is_overdue(sitting) and _held(worker)) or _lease_question(sitting)
    if isinstance(step, Assignment):
        sittings.start_clock(sitting=sitting)
    elif step in (NoWork.BUDGET_SPENT, NoWork.WORKER_CAP):
        Sitting.objects.filter(pk=sitting.pk).stop_clocks()
    return step


def _lease_question(sitting: Sitting) -> Assignment | NoWork:
    if (task_id := sittings.next_question(sitting=sitting)) is None:
        return NoWork.FINISHED
    try:
        granted = leases.grant(worker=sitting.worker, offers=[routing.Offer(task_id, 0.0)])
        return granted[0] if granted else NoWork.WAITING
    except caps.FullError as full:
        return _held(sitting.worker) or leases.CAPS[full.cap]
    except IntegrityError:
        return _held(sitting.worker) or NoWork.WAITING


def _held(worker: Worker) -> Assignment | None:
    return next(iter(leases.held(worker)), None)
