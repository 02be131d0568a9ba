"""From a workspace's findings to the rows that say what became of each task and its questions."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...kinds import Form
from ...models import Consensus
from . import closing, review_reasons
from .parts import Doubt, Finding
from .workspace import Workspace

_URGENT_FIRST = [*Consensus.ReviewReason.values, ""]


class Row(NamedTuple):
    """Fields of a Consensus, ready for the database."""

    task: int
    label: str
    labels: int
    incomplete_labels: int
    closed: str
    review_reason: str
    suggested: str
    partly_gold: bool
    closed_before_upgrade: bool
    basis: str
    is_check: bool
    confidence: float | None
    difficulty: float | None
    difficulty_sd: float | None
    posterior: Any
    need: float
    belief: bytes
    state: bytes


class EstimateRow(NamedTuple):
    """The same for an Estimate."""

    task: int
    question: int
    label: str
    labels: int
    closed: str
    review_reason: str
    suggested: str
    applies: bool
    basis: str
    confidence: float | None
    details: Any
    belief: bytes
    state: bytes


def build(
    workspace: Workspace, task_ids: list[int], stored: Mapping[int, Row]
) -> Iterator[tuple[Row, list[EstimateRow]]]:
    form, ids = workspace.project.form, [part.question.id for part in workspace.parts]
    columns = (workspace.findings(part, task_ids) for part in workspace.parts)
    found = [dict(zip(ids, row, strict=True)) for row in zip(*columns, strict=True)]
    labels = {pk: workspace.tasks[pk] for pk in task_ids}
    earlier = {
        pk: closing.EarlierClosure(row.closed, row.label, row.labels)
        for pk, row in stored.items()
        if row.closed_before_upgrade
    }
    standings = closing.standings(workspace.project, labels, found, workspace.practice, earlier)
    doubted = [
        part.doubts(
            task_ids,
            [_ended(own[key], task) for own, task in zip(found, standings, strict=True)],
            [
                task.stuck and not own[key].closed
                for own, task in zip(found, standings, strict=True)
            ],
        )
        for key, part in zip(ids, workspace.parts, strict=True)
    ]
    for pk, findings, standing, *doubts in zip(task_ids, found, standings, *doubted, strict=True):
        # An optional question holds nothing up, so only wrong gold takes it to a reviewer.
        kept = {
            question.id: review_reasons.with_models(workspace.project, doubt, findings[question.id])
            if question in standing.needed
            or (doubt.reason == Consensus.ReviewReason.GOLD and not question.retired)
            else Doubt()
            for question, doubt in zip(form, doubts, strict=True)
        }
        estimates = [] if form.is_plain else _estimates(pk, form, findings, standing, kept)
        yield _row(pk, workspace.given[pk], labels[pk], form, findings, standing, kept), estimates


def _ended(finding: Finding, task: closing.Standing) -> str:
    """Why a question gets no more answers. Until its task closes, it may."""
    return (
        finding.closed
        if finding.closed == Consensus.Closed.GOLD
        else task.closed and (finding.closed or task.closed)
    )


def _row(
    pk: int,
    labels: int,
    complete: int,
    form: Form,
    findings: closing.Findings,
    standing: closing.Standing,
    doubts: Mapping[int, Doubt],
) -> Row:
    main = findings[form.main.id]
    shown = main if form.main.id in standing.applying else Finding()
    needs = [findings[question.id].need for question in standing.needed] or [1 / (1 + complete)]
    return Row(
        task=pk,
        label=shown.label,
        labels=labels,
        incomplete_labels=labels - complete,
        closed=standing.closed,
        review_reason=min((doubt.reason for doubt in doubts.values()), key=_URGENT_FIRST.index),
        suggested=doubts[form.main.id].suggested,
        partly_gold=main.closed == Consensus.Closed.GOLD and standing.closed != main.closed,
        closed_before_upgrade=standing.closed_before_upgrade,
        basis=shown.basis,
        is_check=any(finding.is_check for finding in findings.values()),
        confidence=shown.confidence,
        difficulty=shown.details.get("difficulty"),
        difficulty_sd=shown.details.get("difficulty_sd"),
        posterior=json.dumps(shown.details.get("posterior", {})),
        need=sum(needs) / len(needs),
        belief=main.belief if form.main.takes_own_choices else b"",
        state=main.state if form.main.takes_own_choices else b"",
    )


def _estimates(
    pk: int,
    form: Form,
    findings: closing.Findings,
    standing: closing.Standing,
    doubts: Mapping[int, Doubt],
) -> list[EstimateRow]:
    rows = []
    for question in form:
        own, in_consensus = findings[question.id], question.main and question.takes_own_choices
        rows.append(
            EstimateRow(
                *(pk, question.id, own.label, own.labels, own.closed, *doubts[question.id]),
                applies=question.id in standing.applying,
                basis=own.basis,
                confidence=own.confidence,
                details=json.dumps(own.details),
                belief=b"" if in_consensus else own.belief,
                state=b"" if in_consensus else own.state,
            )
        )
    return rows
