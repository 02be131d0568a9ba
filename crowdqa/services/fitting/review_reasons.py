"""Which answers go to the review queue, and why."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from inference.analysis.evidence import SURE_AGAINST_GOLD
from inference.fitting import Finding

from ...kinds import Question
from ...models import Consensus, Gold, Project
from .. import results
from .workspace import Workspace

Closed, Reason = Consensus.Closed, Consensus.ReviewReason
# A task that was not worth more labels is still worth a look if it is less sure than this.
_SURE_ENOUGH = 0.75


class Referral(NamedTuple):
    """Why a question needs a review, if it does, and any answer that this points to."""

    reason: str = ""
    suggested: str = ""


class ReviewCase(NamedTuple):
    """What is needed to decide whether one question of one task goes to review."""

    finding: Finding
    ended: str  # Why it gets no more answers. Until its task closes, it may get more.
    stuck: bool  # Whether it needs an answer that nobody is left to give.


def of(
    workspace: Workspace, question: Question, cases: Mapping[int, ReviewCase]
) -> dict[int, Referral]:
    """Return the referrals of one question, for those of these tasks that need any."""
    if not question.inferred:
        return {}
    project, model = workspace.project, workspace.models[question.id]
    found = _from_text_model(workspace, question, cases) if question.has_text_model else {}
    # A question that is still being answered needs no reviewer yet.
    ids = [
        pk
        for pk, case in cases.items()
        if case.finding.estimate.labels and (case.ended or case.stuck) and pk not in found
    ]
    unaided, dissents = model.estimator.unaided(ids), model.estimator.dissents(ids)
    for pk, own, dissent in zip(ids, unaided, dissents, strict=True):
        asked, case = workspace.asked(question, pk), cases[pk]
        label, confidence = own.label, own.confidence or 0.0
        if known := workspace.tasks[pk].gold.get(question.id):
            is_sure = confidence >= SURE_AGAINST_GOLD and known.source in Gold.CHECKING
            is_wrong = is_sure and not asked.agrees(asked.cell(label), known.cell)
            referral = Referral(Reason.GOLD.value, asked.cell(label)) if is_wrong else Referral()
        elif case.ended not in ("", Closed.GOLD) and dissent is not None:
            referral = Referral(Reason.DISSENT.value, asked.cell(dissent))
        else:
            cells = [asked.cell(answer) for answer in model.tasks[pk].answers.values()]
            # Checks may lift a doubt. They raise none, or they could refer a whole project.
            if case.finding.is_recalibrated:
                confidence = max(confidence, case.finding.estimate.confidence or 0.0)
            referral = _unsettled(project, case, confidence, asked, cells)
        if referral.reason and not _settled_by_models(project, asked, referral, case.finding):
            found[pk] = referral
    return found


def _from_text_model(
    workspace: Workspace, question: Question, cases: Mapping[int, ReviewCase]
) -> dict[int, Referral]:
    """Refer the texts that look gamed, and those that a second marker grades far from people."""
    training, found = getattr(workspace.project, "training", None), {}
    gap = training and training.questions.get(str(question.id), {}).get("gap")
    notes = {
        pk: own
        for (pk, about), own in results.text_notes(list(cases)).items()
        if about == question.id and question.id not in workspace.tasks[pk].gold
    }
    peoples = workspace.models[question.id].estimator.unaided(list(notes))
    for (pk, own), (label, *_) in zip(notes.items(), peoples, strict=True):
        if own.oddities:
            found[pk] = Referral(Reason.GAMED.value)
        elif gap and cases[pk].ended and {own.grade, label} <= set(question.allowed):
            steps = abs(question.allowed.index(own.grade) - question.allowed.index(label))
            found |= {pk: Referral(Reason.MARKER.value, own.grade)} if steps >= gap else {}
    return found


def _unsettled(
    project: Project, case: ReviewCase, confidence: float, asked: Question, cells: Sequence[str]
) -> Referral:
    """Refer an answer that is disputed or unsure.

    If the project means to stop short of its target confidence, only disagreements are referred.
    """
    if case.stuck and asked.disputed(cells):
        return Referral(Reason.DISPUTED.value)
    unsure = case.ended not in ("", Closed.GOLD) and confidence < project.confidence
    if unsure and project.stopping != Project.Stopping.CONFIDENCE:
        good_enough = case.ended == Closed.STABLE and confidence >= _SURE_ENOUGH
        unsure = not good_enough and asked.disputed(cells)
    return Referral(Reason.UNSURE.value if unsure else "")


def _settled_by_models(
    project: Project, asked: Question, referral: Referral, finding: Finding
) -> bool:
    """Return whether models have removed a doubt that came from the labels alone."""
    if not finding.aided:
        return False
    is_sure = (finding.estimate.confidence or 0.0) >= project.confidence
    return is_sure or referral.suggested == asked.cell(finding.estimate.label)
