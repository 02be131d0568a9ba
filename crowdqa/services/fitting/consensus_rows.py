"""Turning the models' findings into rows that say what became of each task and its questions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from inference.aptitude import Item
from inference.fitting import Finding
from inference.routing.policy import HELD, Closure

from ...formats.write.tables import rounded
from ...kinds import Question
from ...models import Consensus, Gold
from ..routing import beliefs
from . import agreement, closing, item_analysis, review_reasons
from .closing import QuestionStatus, TaskStatus
from .review_reasons import Referral, ReviewCase
from .workspace import Workspace

Closed, Basis = Consensus.Closed, Consensus.Basis
_URGENT_FIRST = [*Consensus.ReviewReason.values, ""]
# These reasons are a model's judgement, so a new fit could take them back.
_JUDGED = (Closed.CONFIDENT, Closed.STABLE, Closed.EXHAUSTED, Closed.MODELS)


class ConsensusRow(NamedTuple):
    """The fields of a Consensus that the job writes."""

    task: int
    labels: int
    incomplete_labels: int
    closed: str
    review_reason: str
    gold_count: int
    keep_closed: bool
    is_check: bool
    confidence: float | None
    need: float
    beliefs: bytes


class EstimateRow(NamedTuple):
    """The fields of an Estimate that the job writes."""

    task: int
    question: int
    label: str
    labels: int
    closed: str
    review_reason: str
    suggested: str
    applies: bool
    basis: str
    confidence_checked: bool
    confidence: float | None
    agreement: float | None
    models_differ: bool
    details: dict[str, Any]
    state: bytes


class TaskRows(NamedTuple):
    """One task's rows. When they are read from the database, some estimates may be missing."""

    consensus: ConsensusRow
    estimates: dict[int, EstimateRow]  # The keys are the questions' ids.
    awaits_verdict: bool = False  # See Finding.awaits_verdict.
    reopened_by: int | None = None  # The batch whose checks have just opened the task again.


def build(
    workspace: Workspace,
    task_ids: list[int],
    stored: Mapping[int, TaskRows],
    items: Mapping[int, Item],
) -> dict[int, TaskRows]:
    """Return these tasks' new rows. In a test, `items` has the analysis of its questions."""
    form = workspace.project.form
    # The next three are by task and then by question.
    findings: dict[int, dict[int, Finding]] = {pk: {} for pk in task_ids}
    outcomes: dict[int, dict[int, QuestionStatus]] = {pk: {} for pk in task_ids}
    referrals: dict[int, dict[int, Referral]] = {pk: {} for pk in task_ids}
    for question in form:
        for pk, finding in zip(
            task_ids, workspace.models[question.id].findings(task_ids), strict=True
        ):
            findings[pk][question.id] = finding
            outcomes[pk][question.id] = _outcome(workspace, question, pk, finding, stored.get(pk))

    statuses = closing.statuses(workspace.project, workspace.tasks, outcomes)
    kept = {
        pk
        for pk, old in stored.items()
        if statuses[pk].closed != Closed.GOLD
        and _stays_closed(workspace, old, outcomes[pk], findings[pk])
    }
    for pk in kept:
        statuses[pk] = statuses[pk]._replace(closed=stored[pk].consensus.closed, stuck=False)

    for question in form:
        cases = {
            pk: _case(findings[pk][question.id], outcomes[pk][question.id], statuses[pk])
            for pk in task_ids
        }
        found = (
            item_analysis.referrals(workspace, items)
            if workspace.project.traits.scores_people
            else review_reasons.of(workspace, question, cases)
        )
        for pk, referral in found.items():
            # An optional question holds nothing up, so only wrong gold takes it to a reviewer.
            is_wrong_gold = referral.reason == Consensus.ReviewReason.GOLD and not question.retired
            if is_wrong_gold or any(question is needed for needed in statuses[pk].needed):
                referrals[pk][question.id] = referral

    has_sources = any(model.predictions for model in workspace.models.values())
    rows, predicted = {}, agreement.predicted(task_ids) if has_sources else {}
    for pk in task_ids:
        estimates = {
            key: _estimate(
                workspace,
                pk,
                key,
                finding,
                outcomes[pk][key],
                statuses[pk],
                referrals[pk],
                predicted.get((pk, key), ()),
            )
            for key, finding in findings[pk].items()
        }
        consensus = _consensus(workspace, pk, statuses[pk], findings[pk], estimates)
        rows[pk] = TaskRows(
            consensus._replace(keep_closed=True) if pk in kept else consensus,
            estimates,
            awaits_verdict=any(finding.awaits_verdict for finding in findings[pk].values()),
            reopened_by=None if consensus.closed else _reopened_by(stored.get(pk), findings[pk]),
        )
    return rows


def is_same_answer(question: Question, old: str, new: str) -> bool:
    """Return whether two cells are the same answer, allowing a score to move slightly."""
    return old == new or bool(old and new and question.agrees(old, new))


def _outcome(
    workspace: Workspace, question: Question, pk: int, finding: Finding, old: TaskRows | None
) -> QuestionStatus:
    label, labels, closure = finding.estimate.label, finding.estimate.labels, finding.closure
    cell = "" if label is None else workspace.asked(question, pk).cell(label)
    was = old.estimates.get(question.id) if old and finding.may_stay else None
    if was and was.closed in _JUDGED and is_same_answer(question, was.label, cell):
        closure = finding.closure_after(Closure[was.closed.upper()])
    has_gold = workspace.models[question.id].tasks[pk].gold is not None
    return QuestionStatus(
        cell, labels, closing.reason(workspace.project, closure, has_gold=has_gold)
    )


def _reopened_by(old: TaskRows | None, findings: Mapping[int, Finding]) -> int | None:
    """Return the batch whose loss of trust explains why a task that was closed is open now."""
    if not (old and old.consensus.closed):
        return None
    for question, finding in findings.items():
        was = old.estimates.get(question)
        rested_on_models = was and was.closed and was.basis in (Basis.MODELS, Basis.BOTH)
        if rested_on_models and finding.is_distrusted and finding.closure is Closure.OPEN:
            return finding.batch
    return None


def _stays_closed(
    workspace: Workspace,
    old: TaskRows,
    outcomes: Mapping[int, QuestionStatus],
    findings: Mapping[int, Finding],
) -> bool:
    """Return whether a task is kept closed. That ends if it loses a label or an answer changes."""
    was = old.consensus
    if not (was.keep_closed and was.closed in _JUDGED):
        return False
    if workspace.tasks[was.task].complete_labels < was.labels - was.incomplete_labels:
        return False
    if was.closed == Closed.MODELS:
        predicted = [finding for finding in findings.values() if finding.batch is not None]
        if not predicted or any(one.is_refuted or one.is_check for one in predicted):
            return False
    # Without beliefs, the stored answers are not this model's, so they show no change of mind.
    return not was.beliefs or all(
        is_same_answer(question, estimate.label, outcomes[question.id].label)
        for question in workspace.project.form
        if (estimate := old.estimates.get(question.id))
    )


def _case(finding: Finding, outcome: QuestionStatus, task: TaskStatus) -> ReviewCase:
    has_ended = task.closed or outcome.closed == Closed.GOLD
    ended = (outcome.closed or task.closed) if has_ended else ""
    return ReviewCase(finding, ended, stuck=task.stuck and not outcome.closed)


def _estimate(
    workspace: Workspace,
    pk: int,
    question: int,
    finding: Finding,
    outcome: QuestionStatus,
    status: TaskStatus,
    referrals: Mapping[int, Referral],
    predicted: Sequence[str],
) -> EstimateRow:
    asked = workspace.asked(workspace.project.form.by_id[question], pk)
    answers = workspace.models[question].tasks[pk].answers
    basis = Basis.PEOPLE
    if outcome.closed == Closed.GOLD:
        basis = Basis.GOLD
    elif finding.aided:
        basis = Basis.BOTH if outcome.labels else Basis.MODELS
    referral = referrals.get(question, Referral())
    known = workspace.tasks[pk].gold.get(question)
    was_checked = bool(known and known.source in (Gold.Source.AUDIT, Gold.Source.CERTIFY))
    return EstimateRow(
        task=pk,
        question=question,
        label=outcome.label,
        labels=outcome.labels,
        closed=outcome.closed,
        review_reason=referral.reason,
        suggested=referral.suggested,
        applies=question in status.applying,
        basis=basis.value if outcome.label else "",
        confidence_checked=was_checked or finding.is_recalibrated,
        confidence=finding.estimate.confidence,
        agreement=agreement.among(asked, answers.values()),
        models_differ=agreement.models_differ(asked, predicted, outcome.label),
        details=_rounded(finding.estimate.details),
        state=finding.state,
    )


def _consensus(
    workspace: Workspace,
    pk: int,
    status: TaskStatus,
    findings: Mapping[int, Finding],
    estimates: Mapping[int, EstimateRow],
) -> ConsensusRow:
    facts, asked = workspace.tasks[pk], workspace.project.form.asked
    shown = (estimates[question.id] for question in asked if question.id in status.applying)
    believed = {
        key: beliefs.Belief(
            one.routed.labels,
            one.routed.confidence,
            applies=estimates[key].applies,
            settled=bool(estimates[key].closed),
            blob=bytes(one.routed.belief),
        )
        for key, one in findings.items()
    }
    return ConsensusRow(
        task=pk,
        labels=facts.labels,
        incomplete_labels=facts.labels - facts.complete_labels,
        closed=status.closed,
        review_reason=min(
            (row.review_reason for row in estimates.values()), key=_URGENT_FIRST.index
        ),
        gold_count=len(facts.gold),
        keep_closed=bool(status.closed) and any(one.closed_by_checks for one in findings.values()),
        is_check=any(finding.is_check for finding in findings.values()),
        confidence=min(
            (row.confidence for row in shown if row.confidence is not None), default=None
        ),
        need=_need([findings[one.id] for one in status.needed], facts.complete_labels),
        beliefs=beliefs.pack(believed),
    )


def _need(needed: list[Finding], labels: int) -> float:
    """Return a task's need. It is held only if people could help with none of its questions."""
    if not needed:
        return 1 / (1 + labels)
    needs = [finding.need for finding in needed]
    if HELD not in needs:
        return sum(needs) / len(needs)
    if all(one.need == HELD or one.closure is not Closure.OPEN for one in needed):
        return HELD
    return sum(max(need, 0.0) for need in needs) / len(needs)


def _rounded(detail: Any) -> Any:
    if isinstance(detail, dict):
        return {name: _rounded(value) for name, value in detail.items()}
    return rounded(detail) if isinstance(detail, float) else detail
