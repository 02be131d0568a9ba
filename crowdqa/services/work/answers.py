"""Storing workers' answers to their assignments."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import IntegrityError
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ...db import locks, queries
from ...db.bulk import insert
from ...db.lookups import adapted
from ...db.transactions import writing, writing_at_once
from ...kinds import Cells, cells_as_json
from ...models import Assignment, Comment, FormerLabel, Label
from ..aptitude import sittings
from ..errors import ConflictError, InvalidError
from ..forms import choices, guidelines
from ..ledger import caps, changes
from ..people import moderation
from ..tasks import relabelling
from . import eligibility, history, leases, submissions
from .eligibility import Act

State = Assignment.State

_TOO_LATE = {
    "task": gettext_lazy("the task has since got all its labels"),
    "budget": gettext_lazy("the budget has since been spent"),
    "worker": gettext_lazy("the worker has since been paused or reached the cap"),
}


class Submission(NamedTuple):
    """What a worker sent for one assignment."""

    assignment: Assignment
    answers: Mapping[int, Any]  # Each answer's value, by its question's id.
    swapped: bool = False
    seconds: float | None = None  # The time taken, if the worker's own front end has measured it.
    # A page without scripts shows every question, even one that is not to be asked.
    drop_hidden: bool = False
    # The version of the guidelines that the worker read, if that is known.
    version_read: int | None = None
    # Whether a model's suggestion was in view. By default, whether one was sent with the lease.
    assisted: bool | None = None
    # A token of the earlier answers that the page showed, from `submissions.seal`. Only those may
    # be replaced. With None, any may be.
    replaces: str | None = None
    # Whether the worker's other leases are ended, if this answer needs a place that they hold.
    ends_leases: bool = False

    @property
    def is_assisted(self) -> bool:
        return bool(self.assignment.assisted if self.assisted is None else self.assisted)


Outcome = Cells | InvalidError | ConflictError


def store(*, assignment: Assignment, **given: Any) -> Cells:
    """Store one submission and return its cells. `given` has the submission's other fields."""
    [outcome] = store_all([Submission(assignment, **given)])
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def store_all(given: Sequence[Submission]) -> list[Outcome]:
    """Store submissions, and return for each either its cells or the error that refused it.

    The cells have their choices' present names. Sending the same answers again changes nothing, and
    different answers replace the old ones for free. A task that was skipped can be answered too, if
    its places are still free.
    """
    outcomes: dict[int, Outcome] = {}
    by_worker: dict[int, dict[int, Submission]] = defaultdict(dict)
    for place, one in enumerate(given):
        by_worker[one.assignment.worker_id][place] = one
    for own in by_worker.values():
        outcomes |= _store_without_ledger_lock(own)
    for place, one in enumerate(given):
        try:
            outcomes[place] = outcomes.get(place) or _store_with_ledger_lock(one)
        except (InvalidError, ConflictError) as error:
            outcomes[place] = error
    return [outcomes[place] for place in range(len(given))]


def _store_without_ledger_lock(given: dict[int, Submission]) -> dict[int, Outcome]:
    """Store one worker's ordinary submissions with a few statements for them all.

    These are first answers on live leases, and answers that are sent again. Any others are left
    out, because they need the ledger's lock, which must be taken before any assignment's.
    """
    first = next(iter(given.values())).assignment
    project, outcomes = first.task.project, dict[int, Outcome]()
    # With an obstacle, each is refused by itself, unless it is stored already.
    if project.traits.final_answers or eligibility.obstacle_to(first, Act.ANSWER):
        return outcomes
    times = Counter(one.assignment.pk for one in given.values())
    # Only with several questions can a worker be given a task that they have labelled.
    resent = [
        one.assignment
        for one in given.values()
        if one.assignment.state != State.LEASED or len(project.form) > 1
    ]
    before, new = history.given_before(resent), {}
    for place, one in given.items():
        try:
            cells = _checked(one)
        except InvalidError as error:
            outcomes[place] = error
            continue
        lease, old = one.assignment, before.get(one.assignment.task_id)
        if times[lease.pk] == 1 and lease.state == State.LEASED and old is None:
            new[place] = one, cells
        elif times[lease.pk] == 1 and lease.state == State.ANSWERED and old == cells:
            outcomes[place] = cells
    if new and _stored_unless_overtaken(list(new.values())):
        outcomes |= {place: cells for place, (_, cells) in new.items()}
    return outcomes


def _stored_unless_overtaken(given: list[tuple[Submission, Cells]]) -> bool:
    """Store first answers in one round trip to the database, and return whether that worked.

    Nothing is stored if a lease has ended, or the form has changed, since they were read.
    """
    lease = given[0][0].assignment
    project, ids, now = lease.task.project, [one.assignment.pk for one, _ in given], timezone.now()
    form = {name: json.dumps(getattr(project, name)) for name in ("questions", "choice_edits")}
    try:
        with writing_at_once():
            locks.advisory(project.pk, shared=True)
            queries.send("mark_answered", worker=lease.worker_id, ids=ids, now=now)
            queries.send(
                "abort_unless_answered",
                project=project.pk,
                ids=ids,
                count=len(ids),
                now=now,
                **form,
            )
            _insert(given)
    except IntegrityError:
        return False
    changes.wake_job(project.pk)
    return True


def _store_with_ledger_lock(one: Submission) -> Cells:
    assignment, project = one.assignment, one.assignment.task.project
    with writing():
        choices.lock_and_refresh(project=project)
        cells, form = _checked(one), project.form
        caps.lock(project_id=project.pk)
        if project.traits.final_answers:
            sittings.check_answer(assignment=assignment, cells=cells)
        is_new = _mark_answered(assignment) or _answered_late(one)
        label = _label(assignment)
        old = history.given_before([assignment]).get(assignment.task_id, {})
        kept = {q.id: old[q.id] for q in form if q.retired and q.id in old} | cells
        _check_was_shown(one, old, kept)
        if is_new:
            eligibility.check(assignment, Act.ANSWER)
            if old:
                relabelling.set_aside(labels=label, reason=FormerLabel.Reason.COMPLETED)
            _insert([(one, kept)])
            changes.wake_job(project.pk)
            return cells
        moderation.check_not_erased(assignment.worker_id)
        if old != kept:
            eligibility.check(assignment, Act.CHANGE)
            _check_not_told(assignment)
            label.update(
                answers=cells_as_json(kept),
                guidelines=_version(one),
                assisted=one.is_assisted or F("assisted"),
                updated_at=timezone.now(),
            )
            changes.tasks_changed(project_id=project.pk, task_ids=[assignment.task_id])
    return cells


def _check_was_shown(one: Submission, old: Cells, new: Cells) -> None:
    """Refuse to replace an answer that the page did not show, as an old tab would."""
    if one.replaces is None:
        return
    task = one.assignment.task
    shown = submissions.unseal(task.project, one.replaces)
    if any(cell not in (new.get(pk), shown.get(pk)) for pk, cell in old.items()):
        problem = _("You have already answered this task elsewhere, with “%s”. That answer stands.")
        raise ConflictError(problem % task.form.describe(old, swapped=one.swapped))


def _check_not_told(assignment: Assignment) -> None:
    """Refuse to change an answer once a comment may have given the task's gold away."""
    told = Comment.objects.filter(task=assignment.task_id, worker=assignment.worker_id)
    if told.filter(task__gold_count__gt=0).exists():
        raise ConflictError(_("You have had a comment on this answer, so it can't be changed."))


def _shown_at(assignment: Assignment) -> datetime:
    """Return when the task was last shown, which is when its lease was last renewed."""
    return assignment.expires_at - timedelta(seconds=assignment.task.project.lease_seconds)


def _is_earlier(assignment: Assignment) -> bool:
    """Return whether the task was answered or skipped before, so its time on show is unknown."""
    return assignment.state in (State.ANSWERED, State.SKIPPED)


def _checked(one: Submission) -> Cells:
    task, given = one.assignment.task, one.answers
    offered_at = None if one.assignment.state == State.ANSWERED else _shown_at(one.assignment)
    return submissions.checked(task, given, offered_at, drop_hidden=one.drop_hidden)


def _version(one: Submission) -> int:
    lease = one.assignment
    shown_at = timezone.now() if _is_earlier(lease) else max(_shown_at(lease), lease.leased_at)
    version = guidelines.version_at(lease.task.project, shown_at)
    return min(version, one.version_read or version)


def _mark_answered(assignment: Assignment) -> bool:
    """Mark a leased assignment as answered, and return whether this call changed it."""
    if assignment.state != State.LEASED:
        return False
    worker_id, now = assignment.worker_id, timezone.now()
    rows = queries.rows("mark_answered", worker=worker_id, ids=[assignment.pk], now=now)
    return (assignment.pk, State.ANSWERED) in rows


def _insert(given: list[tuple[Submission, Cells]]) -> None:
    """Insert new labels. The caller wakes the job.

    Those that come together share the time since their worker could begin on them.
    """
    now, project, rows = timezone.now(), given[0][0].assignment.task.project, []
    stored_at, price = adapted(now), adapted(project.price)
    for one, cells in given:
        lease, seconds = one.assignment, one.seconds
        if seconds is None and not _is_earlier(lease):
            seconds = (now - (lease.started_at or lease.leased_at)).total_seconds() / len(given)
        values = (json.dumps(cells_as_json(cells)), one.swapped, one.is_assisted)
        rows.append(
            (
                project.pk,
                lease.task_id,
                lease.worker_id,
                *values,
                price,
                seconds,
                _version(one),
                stored_at,
            )
        )
    names = ("project", "task", "worker", "answers", "swapped", "assisted")
    insert(Label, (*names, "price", "seconds", "guidelines", "updated_at"), rows)
    changes.record(project.pk, [row[1] for row in rows])


def _label(assignment: Assignment) -> QuerySet[Label]:
    return Label.objects.filter(task=assignment.task_id, worker=assignment.worker_id)


def _answered_late(one: Submission) -> bool:
    """Take an ended lease's places again, or raise ConflictError if they are gone.

    Returns False if the task is already answered. The ledger must be locked.
    """
    assignment = one.assignment
    project, row = assignment.task.project, Assignment.objects.filter(pk=assignment.pk)
    if not (stored := row.select_related("worker__project__ledger").first()):
        raise ConflictError(_("The task was edited or deleted, so this answer was not stored."))
    assignment.worker = stored.worker  # The worker may have been merged into another.
    if _label(assignment).filter(complete=True).exists():
        return False
    if row.filter(state=State.LEASED).update(state=State.ANSWERED):
        return True
    eligibility.check(assignment, Act.ANSWER_LATE)
    if not row.filter(stored.worker.may_have("task__consensus__")).exists():
        raise ConflictError(_("The task is no longer assigned to you, so this was not stored."))
    if (one.ends_leases or stored.state == State.SKIPPED) and leases.capped(stored.worker):
        # The task that the worker holds may have the last place.
        caps.take_back(worker=stored.worker)
    try:
        caps.take(
            project=project,
            task_ids=[assignment.task_id],
            worker_id=assignment.worker_id,
            offer=0.0,
        )
    except caps.FullError as full:
        problem = _("%(why)s and %(cap)s, so this answer was not stored.")
        raise ConflictError(
            problem % {"why": _why_not_held(stored), "cap": _TOO_LATE[full.cap]}
        ) from None
    return bool(row.update(state=State.ANSWERED))


def _why_not_held(assignment: Assignment) -> str:
    if assignment.state == State.SKIPPED:
        return _("It was skipped")
    if assignment.expires_at <= timezone.now():
        return _("The lease ran out")
    return _("No place was being held for it")
