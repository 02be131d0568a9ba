"""The accuracy of a question's results, as random checks have measured it."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef

from inference.analysis.precision_recall import Check, Share, precision_and_recall
from inference.analysis.sampling import Tally, running_interval

from ...kinds import Question, TaskContent
from ...models import Project, SampleItem
from ..tasks.task_filter import EVERY_TASK, TaskFilter
from . import drawing, strata
from .strata import Member, Stratum

# The figures move only after this many answers, so they don't give away whether one agreed.
STEP = 10
# Some strata, each with the members that are a uniform sample of it.
_Counted = list[tuple[Stratum, list[Member]]]


class Accuracy(NamedTuple):
    """What is known of the results that are not gold. A check's own correction is not counted."""

    question: Question
    checks: int = 0  # The number of blind answers that the figures rest on.
    right: int = 0
    unclear: int = 0  # The reviewer could not tell on these checks.
    unanswered: int = 0  # These tasks were drawn, and then deleted, decided or passed over.
    accuracy: float | None = None  # This and the next three are None until it is measured.
    low: float | None = None
    high: float | None = None
    claimed: float | None = None  # The mean confidence of the covered results at their draw.
    covered: int = 0  # The number of results that the figures speak of.
    changed: int = 0  # These of them have changed since the draw, which widens the interval.
    uncovered: int = 0  # These results are newer than the checks, or have too few of their own.
    # What the checks found of results that have since changed too much for them to count.
    outdated: "Accuracy | None" = None
    waiting: int = 0  # These tasks are drawn, and not yet answered.
    # If the results mark regions: the share of theirs that are right, and of the right ones that
    # they have.
    precision: Share | None = None
    recall: Share | None = None

    @property
    def measured(self) -> bool:
        return self.accuracy is not None

    @property
    def wrong(self) -> int:
        return self.checks - self.right - self.unclear

    @property
    def can_improve(self) -> bool:
        """Whether any result is left to check."""
        return bool(self.uncovered or self.waiting or self.covered > self.checks + self.unanswered)


def of(project: Project, question: Question, tasks: TaskFilter = EVERY_TASK) -> Accuracy:
    """Measure the accuracy of one question's results, or of those that a filter takes."""
    found = strata.of(project, question, tasks)
    waiting = drawing.waiting(project, question, tasks).filter(passed=False).count() if found else 0
    least = min(STEP, sum(stratum.size for stratum in found))
    checked = [stratum for stratum in found if stratum.checks]
    counted = _counted([one for one in checked if not one.is_stale], least, in_steps=bool(waiting))
    outdated = _counted([one for one in checked if one.is_stale], least, in_steps=bool(waiting))
    samples = [stratum.sample for stratum, _ in counted]
    is_covered = Exists(SampleItem.objects.filter(task=OuterRef("task"), sample__in=samples))
    return _as_of_now(_at_the_draw(question, counted), counted)._replace(
        uncovered=drawing.checkable(project, question, tasks).exclude(is_covered).count(),
        waiting=waiting,
        outdated=_at_the_draw(question, outdated) if outdated else None,
    )


def _at_the_draw(question: Question, counted: _Counted) -> Accuracy:
    """Measure the results as they were frozen."""
    if not counted:
        return Accuracy(question)
    tallies = [tally(stratum.size, members, question) for stratum, members in counted]
    answered = [member for _, members in counted for member in members if member.answered]
    covered = sum(one.size for one in tallies)
    _, low, high = running_interval(tallies)
    # Review picks the doubtful results, so the checks that it leaves would flatter the stratum.
    # The estimate takes its decisions as they are, and the interval allows for any outcome.
    with_decisions = [
        tally(stratum.size, [m._replace(answer=m.answer or m.known or "") for m in own], question)
        for stratum, own in counted
    ]
    precision, recall = _by_region(question, counted)
    return Accuracy(
        question,
        precision=precision,
        recall=recall,
        checks=len(answered),
        right=sum(one.hits for one in tallies),
        unclear=sum(not member.answer for member in answered),
        unanswered=sum(one.drawn for one in tallies) - len(answered),
        accuracy=running_interval(with_decisions)[0],
        low=low,
        high=high,
        claimed=sum(stratum.total_confidence() for stratum, _ in counted) / covered,
        covered=covered,
        changed=sum(stratum.changes.changed for stratum, _ in counted),
    )


def _by_region(question: Question, counted: _Counted) -> tuple[Share | None, Share | None]:
    """Return the precision and the recall, if the question's answers are regions."""

    def check(member: Member) -> Check:
        if not (truth := member.answer or member.known):
            return Check(len(question.parts(member.label)))
        found = question.for_task(TaskContent(member.text or "")).compare(member.label, truth)
        matched = len(found.matched)
        return Check(matched + len(found.extra), matched, matched + len(found.missed))

    if not question.cell_format.region_keys:
        return None, None
    return precision_and_recall([(one.size, list(map(check, own))) for one, own in counted])


def _as_of_now(then: Accuracy, counted: _Counted) -> Accuracy:
    """Allow for the unchecked results that have changed since the draw.

    One that was corrected in Review went from wrong to right. Any other may have gone either way.
    """
    if then.accuracy is None or then.low is None or then.high is None:
        return then
    gain = sum(stratum.changes.corrected for stratum, _ in counted) / then.covered
    doubt = then.changed / then.covered

    def widened(share: Share | None) -> Share | None:
        low, high = (share.low - doubt, share.high + gain + doubt) if share else (0, 0)
        return share and Share(share.value, max(low, 0.0), min(high, 1.0))

    return then._replace(
        precision=widened(then.precision),
        recall=widened(then.recall),
        accuracy=min(then.accuracy + gain, 1.0),
        low=min(max(then.low + gain - doubt, 0.0), 1.0),
        high=min(then.high + gain + doubt, 1.0),
    )


def tally(size: int, members: list[Member], question: Question) -> Tally:
    right = sum(member.is_right(question) for member in members)
    return Tally(size, len(members), right, sum(not member.answer for member in members))


def _counted(found: list[Stratum], least: int, *, in_steps: bool) -> _Counted:
    """Return the strata with their checks, or nothing if there are too few.

    With `in_steps`, the latest checks are held back until a step is complete.
    """
    answered = [member for stratum in found for member in stratum.checks if member.answered]
    answered.sort(key=lambda member: member.answered_at.timestamp() if member.answered_at else 0)
    held_back = answered[len(answered) // STEP * STEP :] if in_steps else []
    counted = [
        (stratum, strata.prefix(m._replace(settled=m not in held_back) for m in stratum.checks))
        for stratum in found
    ]
    answers = [member.answer for _, members in counted for member in members if member.answered]
    is_enough = len(answers) >= least and any(answers)
    return [(stratum, members) for stratum, members in counted if members and is_enough]
