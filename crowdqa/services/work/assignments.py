"""Choosing what a worker does next, and taking back what they leave."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain

from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from ...db import queries
from ...db.bulk import batched
from ...db.transactions import writing
from ...models import Assignment, Consensus, Project, Worker
from ..aptitude import sittings
from ..errors import ConflictError
from ..ledger import caps, changes, ending
from ..people import qualification
from ..routing import stored_model
from . import eligibility, exam_questions, hidden_gold, leases, routing
from .eligibility import NoWork

State = Assignment.State


def assign(
    *,
    worker: Worker,
    among: Sequence[str] | None = None,
    ready: bool = True,
    sees_upcoming: bool = False,
) -> Assignment | NoWork:
    """Return the worker's present assignment, or a new one, or the reason why there is none."""
    found = assign_many(
        worker=worker, count=1, among=among, ready=ready, sees_upcoming=sees_upcoming
    )
    return found if isinstance(found, NoWork) else found[0]


def assign_many(
    *,
    worker: Worker,
    count: int,
    among: Sequence[str] | None = None,
    ready: bool = True,
    sees_upcoming: bool = False,
) -> list[Assignment] | NoWork:
    """Return up to `count` assignments: those that the worker holds, and then new ones.

    `among` limits new ones to these task ids. A test gives one question at a time, and unless the
    worker is `ready`, no test begins. A worker who already `sees_upcoming`, the task that was sent
    ahead, gets that one even if more urgent tasks have arrived.
    """
    project = worker.project
    step: Assignment | NoWork | None = eligibility.obstacle(worker)
    if not step and project.traits.scores_people:
        step = exam_questions.ask(worker=worker, ready=ready)
    if not step and worker.last_seen is None and stored_model.model_state(project).team_complete:
        ending.wait_again(project=project)
    if not step and eligibility.owes_test(worker, project):
        step = _qualify(worker, ready)
    if step:
        return step if isinstance(step, NoWork) else [step]
    # One who asks for a single task seldom holds one. If they do, leasing another finds that out.
    if len(held := leases.held(worker, count) if count > 1 else []) == count:
        return held
    result = _lease_best(worker, among, count, held, sees_upcoming)
    # Places may be held by people who walked away, and the sweep may not be running.
    if isinstance(result, NoWork) and expire(project_id=project.pk):
        project.ledger.refresh_from_db()
        worker.refresh_from_db(fields=["spent"])
        result = _lease_best(worker, among, count, held, sees_upcoming)
    return result


def standing_obstacle(worker: Worker) -> NoWork | None:
    """Return why the worker would get no task on the site's pages, without leasing them one."""
    if reason := eligibility.obstacle(worker, on_pages=True):
        return reason
    if (reason := leases.capped(worker)) and not worker.assignments.filter(state=State.LEASED):
        return reason
    return NoWork.FINISHED if ending.is_finished(worker.project) else None


def _qualify(worker: Worker, ready: bool) -> Assignment | NoWork | None:
    """Return a question of the required test, or None once the worker may go on to work."""
    project, test = worker.project, worker.project.qualification
    if test is None:
        return None
    if not test.running or qualification.fault(test):
        return NoWork.STOPPED
    if not sittings.has_begun(worker=worker, test=test):
        # Nobody should sit a test for a project that has no work to give.
        if ending.is_finished(project):
            return NoWork.FINISHED
        if refusal := leases.capped(worker) or (None if ready else NoWork.TEST_AHEAD):
            return refusal
    step = assign(worker=sittings.candidate(applicant=worker, test=test))
    if step is not NoWork.FINISHED:
        return step
    qualification.apply_verdict(applicant=worker, test=test)
    worker.refresh_from_db()
    return NoWork.PAUSED if worker.paused else None


def choose_upcoming(*, worker: Worker) -> Assignment | None:
    """Choose the task after the one in hand, so that it can be sent ahead.

    Its assignment is stored like a lease that has run out. So it holds no place, and a worker who
    walks away keeps nothing from others, but an answer to it is stored if a place is free.
    Gold is drawn here too, or it would be the only task that is slow to appear.
    """
    if worker.upcoming is None and not leases.capped(worker):
        best = next(routing.offers(worker=worker), None)
        if best and not routing.is_outbid(worker=worker, offer=best):
            worker.upcoming = next(iter(hidden_gold.draw(worker=worker)), best.task_id)
            with writing():
                queries.rows(
                    "note_upcoming", worker=worker.pk, task=worker.upcoming, offer=best.value
                )
    return leases.send_ahead(worker=worker, task_id=worker.upcoming) if worker.upcoming else None


def skip(*, assignment: Assignment) -> None:
    """Give the task back, at no cost. Until that is undone, this worker won't get it again."""
    if assignment.task.project.traits.final_answers:
        raise ConflictError("A question in a test can't be skipped.")
    row = Assignment.objects.filter(pk=assignment.pk)
    with transaction.atomic():
        caps.release(project_id=assignment.task.project_id, leases=row, state=State.SKIPPED)
        row.filter(state=State.EXPIRED).update(state=State.SKIPPED)
        if row.filter(state=State.ANSWERED).exists():
            raise ConflictError("This task is already answered, so it can't be skipped.")
        leases.restart_clock(worker_id=assignment.worker_id)
        # This may have been the last worker who could answer it.
        changes.tasks_changed(project_id=assignment.task.project_id, task_ids=[assignment.task_id])


def skipped(worker: Worker) -> QuerySet[Assignment]:
    """Return the skips that the worker may take up again.

    Their tasks may still need a label, and the worker has no flag waiting on them.
    """
    if eligibility.obstacle(worker, on_pages=True):
        return worker.assignments.none()
    wanted = Q(task__consensus__closed__in=["", Consensus.Closed.EXHAUSTED])
    wanted &= Q(task__gold_count__lte=F("task__consensus__gold_count"))
    flagged = worker.flags.filter(resolved=False).values("task")
    wanted &= worker.may_have("task__consensus__")
    return worker.assignments.filter(wanted, state=State.SKIPPED).exclude(task__in=flagged)


@transaction.atomic
def undo_skips(*, project: Project, skips: QuerySet[Assignment]) -> None:
    """Let their workers be offered these tasks again."""
    task_ids = list(skips.filter(state=State.SKIPPED).values_list("task", flat=True))
    if task_ids:
        ending.wait_again(project=project)
        skips.filter(state=State.SKIPPED).update(state=State.EXPIRED)
        changes.tasks_changed(project_id=project.pk, task_ids=task_ids)


def expire(*, project_id: int) -> int:
    """Take back the project's overdue leases, and return their number."""
    late = overdue(timezone.now()).filter(worker__project=project_id)
    if not late.exists():
        return 0
    with transaction.atomic():
        return caps.release(project_id=project_id, leases=late, state=State.EXPIRED)


def overdue(now: datetime) -> QuerySet[Assignment]:
    return Assignment.objects.filter(state=State.LEASED, expires_at__lte=now)


def _lease_best(
    worker: Worker,
    among: Sequence[str] | None,
    count: int,
    held: list[Assignment],
    sees_upcoming: bool,
    *,
    is_second_try: bool = False,
) -> list[Assignment] | NoWork:
    """Return the worker's `held` leases, with enough new ones to make `count`."""
    if refusal := leases.capped(worker):
        return leases.held(worker, count) or refusal
    offers = routing.offers(worker=worker, among=among, count=count, sees_upcoming=sees_upcoming)
    best = next(offers, None)
    if best is None or routing.is_outbid(worker=worker, offer=best):
        with writing():
            value = best.value if best else 0.0
            queries.rows("note_visit", worker=worker.pk, now=timezone.now(), offer=value)
        return leases.held(worker, count) or _idle_reason(worker.project)
    wanted, drawn_already = count - len(held), best.task_id == worker.upcoming
    gold = [] if drawn_already else hidden_gold.draw(worker=worker, among=among, count=wanted)
    checks = (routing.Offer(pk, best.value, is_hidden_gold=True) for pk in gold)
    # A batch has tasks to spare, since others may take some first.
    for some in batched(chain(checks, [best], offers), 1 if count == 1 else 2 * wanted):
        try:
            once_each = list({offer.task_id: offer for offer in some}.values())
            held = [*held, *leases.grant(worker=worker, offers=once_each, most=count)]
        except caps.FullError as full:
            if full.cap != "task":
                return leases.held(worker, count) or leases.CAPS[full.cap]
        except IntegrityError:
            held = leases.held(worker, count)  # Another request by the same worker got in first.
            if not (held or is_second_try):
                # Or else tasks were assigned, or labels imported, since these offers were made.
                worker.audiences = worker.alone().values_list("audiences", flat=True).first()
                return _lease_best(worker, among, count, held, sees_upcoming, is_second_try=True)
        if len(held) >= count or (count > 1 and len(held := leases.held(worker, count)) >= count):
            return held
    return held or leases.held(worker, count) or NoWork.WAITING


def _idle_reason(project: Project) -> NoWork:
    return NoWork.FINISHED if ending.is_finished(project) else NoWork.WAITING
