"""Which answers go to the review queue, and why."""

from collections.abc import Sequence

import numpy as np

from inference.analysis import evidence
from inference.aptitude import Item
from inference.arrays import NONE, Ints
from inference.engine.ep import Engine

from ...kinds import Question
from ...models import Consensus, Gold, Project
from ..tasks.gold import Known
from .parts import Doubt, Finding, TaskRow

Closed, ReviewReason = Consensus.Closed, Consensus.ReviewReason
# A task that was not worth more labels is still worth a look if it is less sure than this.
_SURE_ENOUGH = 0.75


def from_engine(
    project: Project,
    engine: Engine,
    tasks: Ints,
    held: Sequence[tuple[list[str], TaskRow]],
    closed: list[str],
    stuck: Sequence[bool],
    items: list[Item],
) -> list[Doubt]:
    """`held` has each task's choices and row. In a test, `items` has their analysis."""
    by_crowd = ~np.isin(closed, ["", Closed.GOLD.value])
    answer, confidence = engine.consensus(tasks)
    training = getattr(project, "training", None)
    split = evidence.disagreed(engine, tasks)
    dissent = np.full(len(tasks), NONE)
    dissent[by_crowd] = evidence.dissents(engine, tasks[by_crowd])
    against_gold = (
        np.array([item.suggested for item in items])
        if items
        else evidence.against_gold(engine, tasks)
    )

    def doubt(row: int, choices: list[str], stored: TaskRow) -> Doubt:
        if against_gold[row] != NONE and stored.gold_source in Gold.CHECKING:
            return Doubt(ReviewReason.GOLD.value, choices[against_gold[row]])
        if stored.hint__oddities and not stored.gold:
            return Doubt(ReviewReason.GAMED.value)
        grade, gap = stored.hint__grade or "", training and training.gap
        apart = abs(choices.index(grade) - answer[row]) if grade in choices else 0
        if by_crowd[row] and gap and apart >= gap:
            return Doubt(ReviewReason.MARKER.value, grade)
        if dissent[row] != NONE:
            return Doubt(ReviewReason.DISSENT.value, choices[dissent[row]])
        return _unsettled(project, closed[row], confidence[row], split[row], stuck[row])

    return [doubt(row, *task) for row, task in enumerate(held)]


def from_answers(
    project: Project,
    question: Question,
    cells: list[str],
    gold: Known,
    unaided: tuple[str, float],
    *,
    closed: str,
    stuck: bool,
) -> Doubt:
    """For one task. `unaided` is the label and confidence that its answers give, gold aside."""
    label, confidence = unaided
    if not gold.cell:
        return _unsettled(project, closed, confidence, question.disputed(cells), stuck)
    sure = confidence >= evidence.SURE_AGAINST_GOLD and gold.source in Gold.CHECKING
    wrong = sure and not question.agrees(label, gold.cell)
    return Doubt(ReviewReason.GOLD.value, label) if wrong else Doubt()


def with_models(project: Project, doubt: Doubt, finding: Finding) -> Doubt:
    """A doubt that comes from the labels alone is dropped where models have settled it."""
    if not finding.basis or doubt.reason in (ReviewReason.GAMED, ReviewReason.MARKER):
        return doubt
    sure = (finding.confidence or 0.0) >= project.confidence
    return Doubt() if sure or doubt.suggested == finding.label else doubt


def _unsettled(project: Project, closed: str, confidence: float, split: bool, stuck: bool) -> Doubt:
    """Where stopping short of the target is the plan, only disagreements need a reviewer."""
    if stuck and split:
        return Doubt(ReviewReason.DISPUTED.value)
    unsure = closed not in ("", Closed.GOLD) and confidence < project.confidence
    if project.stopping != Project.Stopping.CONFIDENCE:
        unsure = unsure and split and not (closed == Closed.STABLE and confidence >= _SURE_ENOUGH)
    return Doubt(ReviewReason.UNSURE.value if unsure else "")
