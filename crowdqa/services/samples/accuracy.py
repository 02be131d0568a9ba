"""The accuracy of a question's results, as random checks have measured it."""

from typing import NamedTuple

from inference.analysis.sampling import Tally, running_interval

from ...kinds import Question
from ...models import Project
from ..tasks.task_filter import EVERY_TASK, TaskFilter
from . import drawing, strata
from .strata import Member, Stratum

# The figures move only after this many answers, so they don't give away whether one agreed.
STEP = 10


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
    outdated: bool = False  # Whether some checks were dropped because their results changed.
    waiting: int = 0  # These tasks are drawn, and not yet answered.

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
    fresh = [stratum for stratum in found if stratum.checks and not stratum.is_stale]
    counted = _counted(fresh, in_steps=bool(waiting))
    answered = [member for _, members in counted for member in members if member.answered]
    covered = sum(stratum.size for stratum, _ in counted)
    is_enough = len(answered) >= min(STEP, sum(stratum.size for stratum in found))
    if not (is_enough and any(member.answer for member in answered)):
        counted, covered = [], 0
    uncovered = drawing.checkable(project, question, tasks)
    for stratum, _ in counted:
        uncovered = uncovered.exclude(task__in=stratum.rows.exclude(task=None).values("task"))
    known = Accuracy(
        question,
        uncovered=uncovered.count(),
        outdated=any(stratum.checks and stratum.is_stale for stratum in found),
        waiting=waiting,
    )
    if not counted:
        return known
    tallies = [tally(stratum.size, members, question) for stratum, members in counted]
    share, low, high = running_interval(tallies)
    # A result that was corrected in Review is known to have gone from wrong to right. Any other
    # that has changed may have gone either way.
    gain = sum(stratum.changes.corrected for stratum, _ in counted) / covered
    changed = sum(stratum.changes.changed for stratum, _ in counted)
    confidence = sum(stratum.total_confidence() for stratum, _ in counted)
    return known._replace(
        checks=len(answered),
        right=sum(one.hits for one in tallies),
        unclear=sum(not member.answer for member in answered),
        unanswered=sum(one.drawn for one in tallies) - len(answered),
        accuracy=min(share + gain, 1.0),
        low=min(max(low + gain - changed / covered, 0.0), 1.0),
        high=min(high + gain + changed / covered, 1.0),
        claimed=confidence / covered,
        covered=covered,
        changed=changed,
    )


def tally(size: int, members: list[Member], question: Question) -> Tally:
    right = sum(member.is_right(question) for member in members)
    return Tally(size, len(members), right, sum(not member.answer for member in members))


def _counted(found: list[Stratum], *, in_steps: bool) -> list[tuple[Stratum, list[Member]]]:
    """Return each stratum that has checks, with them. The latest wait until a step is complete."""
    answered = [member for stratum in found for member in stratum.checks if member.answered]
    answered.sort(key=lambda member: member.answered_at.timestamp() if member.answered_at else 0)
    held_back = answered[len(answered) // STEP * STEP :] if in_steps else []
    counted = [
        (stratum, strata.prefix(m._replace(settled=m not in held_back) for m in stratum.checks))
        for stratum in found
    ]
    return [(stratum, members) for stratum, members in counted if members]
