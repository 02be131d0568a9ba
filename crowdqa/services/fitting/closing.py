"""Which tasks are closed, and why. A task closes once every question that it needs is settled."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from inference.routing.policy import Closure

from ...kinds import Form, Question
from ...models import Consensus, Project
from ..ledger import ending
from .parts import Finding

Closed = Consensus.Closed
_REASONS: dict[int, str] = {
    why: "" if why is Closure.OPEN else Closed(why.name.lower()).value for why in Closure
}
CLOSURES = {reason: why for why, reason in _REASONS.items()}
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
# One task's, by their questions' ids.
Findings = Mapping[int, Finding]


class Standing(NamedTuple):
    closed: str
    applying: set[int]  # the questions that the consensus on earlier ones doesn't rule out
    needed: list[Question]
    stuck: bool = False  # it needs a label that nobody is left to give
    closed_before_upgrade: bool = False


class EarlierClosure(NamedTuple):
    """How an earlier release left a task."""

    closed: str
    label: str
    labels: int


def reason(closure: int, *, gold: bool) -> str:
    """Why one question is settled, or ""."""
    return Closed.GOLD.value if gold else _REASONS[closure]


def standings(
    project: Project,
    labels: Mapping[int, int],
    found: Sequence[Findings],
    practice: Container[int],
    earlier: Mapping[int, EarlierClosure],
) -> list[Standing]:
    """`labels` has each task's number of complete labels, by its id and in the order of `found`."""
    form, own = project.form, {}
    for (pk, count), findings in zip(labels.items(), found, strict=True):
        applying, needed = _wanted(form, findings)
        # Workers are told a practice task's answer, so it is never given as work.
        closed = Closed.GOLD.value if pk in practice else _closed(project, count, needed, findings)
        own[pk] = Standing(closed, applying, needed)
        if (
            pk in earlier
            and closed != Closed.GOLD
            and _still_holds(earlier[pk], form, count, findings)
        ):
            own[pk] = Standing(earlier[pk].closed, applying, needed, closed_before_upgrade=True)
    if not project.traits.closes_tasks:
        return list(own.values())
    wanting = [
        pk
        for pk, findings in zip(own, found, strict=True)
        if not own[pk].closed and any(one.labels or one.label for one in findings.values())
    ]
    stuck = ending.stuck_among(project, wanting)
    for pk in wanting:
        closed = Closed.FINISHED.value if project.finished_at else ""
        if project.model_state.team_complete and pk in stuck:
            closed = Closed.EXHAUSTED.value
        own[pk] = own[pk]._replace(closed=closed, stuck=pk in stuck)
    return list(own.values())


def _still_holds(earlier: EarlierClosure, form: Form, labels: int, found: Findings) -> bool:
    """Until the task gains a question, loses a label or changes its answer."""
    return form.is_plain and labels >= earlier.labels and found[form.main.id].label == earlier.label


def _wanted(form: Form, found: Findings) -> tuple[set[int], list[Question]]:
    if form.is_plain:
        return {form.main.id}, form.questions
    labels = {pk: finding.label for pk, finding in found.items() if finding.label}
    shown = form.shown(labels)
    ruled_out: set[int] = set()
    for question in form:
        parent = question.shown_if and question.shown_if.question
        if parent in ruled_out or (parent in labels and not form.is_met(question.shown_if, labels)):
            ruled_out.add(question.id)
    return found.keys() - ruled_out, [question for question in shown if question.required]


def _closed(project: Project, labels: int, needed: list[Question], found: Findings) -> str:
    reasons = [found[question.id].closed for question in needed if question.inferred]
    if not project.traits.closes_tasks:
        return reasons[0]
    if all(found[question.id].closed for question in needed):
        if reasons:
            return min(reasons, key=_WEAKEST_FIRST.index)
        if project.routing != Project.Routing.FIXED and project.min_labels <= labels:
            return Closed.STABLE.value
    return Closed.MAX_LABELS.value if labels >= project.max_labels else ""
