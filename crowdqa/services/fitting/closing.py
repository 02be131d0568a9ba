"""Which tasks are closed, and why. A task closes once every question that it needs is settled."""

from collections.abc import Mapping
from typing import NamedTuple

from inference.routing.policy import Closure

from ...kinds import Form, Question
from ...models import Consensus, Project
from ..ledger import ending
from .workspace import TaskFacts

Closed = Consensus.Closed
_REASONS: dict[int, str] = {
    why: "" if why is Closure.OPEN else Closed(why.name.lower()).value for why in Closure
}
# A task closes for the weakest reason that any of its questions has.
_WEAKEST_FIRST = [
    why.value
    for why in (
        Closed.MAX_LABELS,
        Closed.EXHAUSTED,
        Closed.STABLE,
        Closed.MODELS,
        Closed.CONFIDENT,
        Closed.GOLD,
    )
]


class QuestionStatus(NamedTuple):
    """The part of one question's result that decides whether its task closes."""

    label: str  # The result, as a cell.
    labels: int
    closed: str  # Why the question is settled, if it is.


class TaskStatus(NamedTuple):
    closed: str
    applying: set[int]  # The questions that the results of earlier ones don't rule out.
    needed: list[Question]  # Those that must be settled for the task to close.
    stuck: bool = False  # Whether it needs a label that nobody is left to give.


def reason(project: Project, closure: Closure, *, has_gold: bool) -> str:
    """Return why one question is settled, or an empty string if it is not."""
    if has_gold:
        return Closed.GOLD.value
    return _REASONS[closure] if project.traits.closes_tasks else ""


def statuses(
    project: Project,
    tasks: Mapping[int, TaskFacts],
    outcomes: Mapping[int, Mapping[int, QuestionStatus]],
) -> dict[int, TaskStatus]:
    """Decide where each task stands. `outcomes` are by task and then by question."""
    found, waiting = {}, []
    for pk, own in outcomes.items():
        applying, needed = _wanted(project.form, own)
        # Workers are told a practice task's answer, so it is never given as work.
        closed = Closed.GOLD.value
        if not tasks[pk].practice:
            closed = _closed(project, tasks[pk].complete_labels, needed, own)
        found[pk] = TaskStatus(closed, applying, needed)
        if not closed and any(one.labels or one.label for one in own.values()):
            waiting.append(pk)
    if not project.traits.closes_tasks:
        return found
    stuck = ending.stuck_among(project, waiting)
    for pk in waiting:
        closed = Closed.FINISHED.value if project.finished_at else ""
        if project.model_state.team_complete and pk in stuck:
            closed = Closed.EXHAUSTED.value
        found[pk] = found[pk]._replace(closed=closed, stuck=pk in stuck)
    return found


def _wanted(form: Form, outcomes: Mapping[int, QuestionStatus]) -> tuple[set[int], list[Question]]:
    """Return the ids of the questions that apply to a task, and the questions that it needs."""
    labels = {pk: outcome.label for pk, outcome in outcomes.items() if outcome.label}
    ruled_out: set[int] = set()
    for question in form:
        parent = question.shown_if and question.shown_if.question
        if parent in ruled_out or (parent in labels and not form.is_met(question.shown_if, labels)):
            ruled_out.add(question.id)
    needed = [question for question in form.shown(labels) if question.required]
    return outcomes.keys() - ruled_out, needed


def _closed(
    project: Project, labels: int, needed: list[Question], outcomes: Mapping[int, QuestionStatus]
) -> str:
    if not project.traits.closes_tasks:  # A test's question is closed only by having a key.
        return next(iter(outcomes.values())).closed
    if all(outcomes[question.id].closed for question in needed):
        if reasons := [outcomes[question.id].closed for question in needed if question.inferred]:
            return min(reasons, key=_WEAKEST_FIRST.index)
        if project.routing != Project.Routing.FIXED and project.min_labels <= labels:
            return Closed.STABLE.value
    return Closed.MAX_LABELS.value if labels >= project.max_labels else ""
