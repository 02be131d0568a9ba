"""Deciding whether a worker may work now, and if not, why not.

Everything that gives a worker a task or stores their answer asks here first, so a rule applies from
the moment that it is set. The budget and the caps are the exception. They hold by conditional
updates in `ledger/caps.py`, since requests race for their last places.
"""

from collections.abc import Iterator
from enum import Enum, StrEnum

from django.utils import timezone
from django.utils.translation import gettext_lazy

from ...models import Assignment, Project, Worker
from ..errors import ConflictError


class NoWork(StrEnum):
    """A reason why a worker gets no task. The API gives these values to programs."""

    STOPPED = "stopped"
    PAUSED = "paused"
    BUDGET_SPENT = "budget_spent"
    WORKER_CAP = "worker_cap"
    FINISHED = "finished"
    WAITING = "waiting"
    TEST_AHEAD = "test_ahead"
    INVITATION_ENDED = "invitation_ended"
    CONSENT_NEEDED = "consent_needed"


_BARS_EVERYTHING = frozenset({NoWork.FINISHED, NoWork.INVITATION_ENDED, NoWork.CONSENT_NEEDED})


class Act(Enum):
    """Something that a worker can do. Each value is the set of reasons that rule it out."""

    # Answer or flag a task that they hold. A pause or a hold lets them finish what they began.
    ANSWER = _BARS_EVERYTHING
    # Replace an answer that they have given, which costs nothing.
    CHANGE = _BARS_EVERYTHING | {NoWork.PAUSED}
    # Ask for a new task. Someone who has yet to pass the project's test is given its questions.
    ASK = _BARS_EVERYTHING | {NoWork.PAUSED, NoWork.STOPPED}
    # Answer a task that they skipped, or whose lease ran out. That buys a label.
    ANSWER_LATE = _BARS_EVERYTHING | {NoWork.PAUSED, NoWork.STOPPED, NoWork.TEST_AHEAD}


_REFUSALS = {
    NoWork.FINISHED: gettext_lazy("The project has been finished, so this was not stored."),
    NoWork.INVITATION_ENDED: gettext_lazy("Your invitation has ended, so this was not stored."),
    NoWork.STOPPED: gettext_lazy("The project is on hold, so this was not stored."),
    NoWork.PAUSED: gettext_lazy("Your work is paused, so this was not stored."),
    NoWork.CONSENT_NEEDED: gettext_lazy(
        "The project now asks for your consent first, so this was not stored."
    ),
    NoWork.TEST_AHEAD: gettext_lazy(
        "The project now asks you to pass a test first, so this was not stored."
    ),
}


class NotAllowedError(ConflictError):
    """A rule keeps the worker from doing this. The message is written for the worker to read."""

    def __init__(self, reason: NoWork) -> None:
        super().__init__(str(_REFUSALS[reason]))
        self.reason = reason


def obstacle(worker: Worker, act: Act = Act.ASK, *, on_pages: bool = False) -> NoWork | None:
    """Return the reason why the worker may not do this now, or None if they may.

    Only the site's own pages can ask for consent. So it binds a worker who is `on_pages` now, or
    who has worked there before, and not one whom only a requester's program speaks for.
    """
    return _first(_reasons(worker, worker.project, on_pages=on_pages), act)


def obstacle_to(assignment: Assignment, act: Act) -> NoWork | None:
    """Return the reason why the assignment's worker may not do this with it, or None.

    A question of a qualification test also comes under the rules of the project that requires it.
    """
    project = assignment.task.project
    found = _first(_reasons(assignment.worker, project, on_pages=False), act)
    if found or not project.traits.scores_people:
        return found
    applicant = Worker.objects.filter(attempts=assignment.worker_id).select_related("project")
    return next((obstacle(worker, Act.ANSWER) for worker in applicant), None)


def check(assignment: Assignment, act: Act) -> None:
    """Raise NotAllowedError unless the assignment's worker may do this with it now."""
    if reason := obstacle_to(assignment, act):
        raise NotAllowedError(reason)


def owes_test(worker: Worker, project: Project) -> bool:
    """Return whether the worker has yet to sit the qualification test that the project requires."""
    return project.qualification_id not in (None, worker.tested_by)


def _first(reasons: Iterator[NoWork], act: Act) -> NoWork | None:
    return next((reason for reason in reasons if reason in act.value), None)


def _reasons(worker: Worker, project: Project, *, on_pages: bool) -> Iterator[NoWork]:
    """Yield every rule that stands in the worker's way, the most lasting first."""
    if project.finished_at:
        yield NoWork.FINISHED
    if worker.invited_until and worker.invited_until <= timezone.now():
        yield NoWork.INVITATION_ENDED
    if not project.running:
        yield NoWork.STOPPED
    if worker.paused:
        yield NoWork.PAUSED
    if project.consent_since and (on_pages or worker.guidelines_read is not None):
        agreed = worker.consented_at and worker.consented_at >= project.consent_since
        if not agreed:
            yield NoWork.CONSENT_NEEDED
    if owes_test(worker, project):
        yield NoWork.TEST_AHEAD
