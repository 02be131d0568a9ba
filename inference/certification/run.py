"""Decide which tasks to check, and when enough have been checked.

A run depends only on the results, the seed and the outcomes, and not on the order in which the
outcomes are reported. So it can be paused, shared among reviewers, and repeated on another machine.
"""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from enum import Enum, StrEnum
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..analysis.sampling import shuffled, uniforms
from ..arrays import Floats, Ints
from . import plan
from .betting import Bets, Terms
from .error_rates import ErrorRates

# Certificates name their method. Any change to this package that alters a draw or the point of
# stopping needs a new name, and the old method must stay for the old certificates. The first method
# gave every attempt the whole risk, and the present one shares it as `attempts.py` says.
FIRST_METHOD, METHOD = "betting-1", "betting-2"

# The draws run this far ahead of the outcomes, so that reviewers need not wait for one another.
_LEAST_AHEAD, _MOST_AHEAD, _TASKS_FOR_EACH_AHEAD = 8, 64, 500
_SMALLEST_ROUND, _ROUNDS = 8, 12
# Bold bets win with only this share of the evidence that steady ones would need.
_SHARE_PLANNED = 0.8
_LEAST_PLANNED = 0.2
# While few errors are known, plan for this share fewer than expected, because sampling first keeps
# the option of checking more later. The share halves once the second number of errors is found.
_HOPE, _HOPE_HALVES_AT = 0.35, 50
# Even the likeliest errors are not all drawn first, so that the other strata are sampled too.
_LEAST_LOSS = 0.4
# An error raises the number of checks left, so an up-to-date estimate would tell a reviewer whether
# their last answer agreed. It takes in this many outcomes at a time, and never the latest few.
_OUTCOMES_FOR_EACH_ESTIMATE, _OUTCOMES_HELD_BACK = 20, 10


class Outcome(Enum):
    RIGHT = "right"
    CORRECTED = "corrected"
    UNCLEAR = "unclear"  # The task counts as wrong, and is not corrected.


class Verdict(StrEnum):
    CHECKING = "checking"
    CERTIFIED = "certified"
    FAILED = "failed"  # More tasks are unclear than are allowed to be wrong.


class _Draw(NamedTuple):
    task: int
    stratum: int
    loss: float
    terms: Terms


class _Outlook(NamedTuple):
    """What was known at one point of a run, from which its length can be estimated."""

    used: int
    left: Ints
    rates: Floats
    goal: plan.Goal


def allowance_of(accuracy: float, tasks: int) -> int:
    """Return how many labels may be wrong.

    This uses exact fractions, because in floats 1 - 0.9 is less than a tenth.
    """
    return math.floor((1 - Fraction(str(accuracy))) * tasks)


class Run:
    """One attempt to certify an accuracy.

    Tasks are numbered by their places in `labels`. Further tasks may count towards the total
    without ever being drawn: `gold` of them are known to be right, and `doubted` count as wrong.
    """

    def __init__(
        self,
        labels: Sequence[Hashable],
        confidence: Floats,
        *,
        gold: int = 0,
        doubted: int = 0,
        accuracy: float,
        risk: float,
        seed: int,
    ) -> None:
        size = len(labels)
        self.allowance = allowance_of(accuracy, size + gold + doubted)
        # These labels are known to stay wrong, whether or not their turn to be drawn has come.
        self.unresolved = doubted
        # However the outcomes fall, at least this many tasks are drawn ahead of them.
        self.ahead = min(max(size // _TASKS_FOR_EACH_AHEAD, _LEAST_AHEAD), _MOST_AHEAD)
        self.outcomes: dict[int, Outcome] = {}
        self.used: list[int] = []  # The tasks whose outcomes the test has used, in order.
        self._spare = max(self.allowance - doubted, 0)
        self._bets = Bets(size, self._spare, risk)
        self._waiting: deque[_Draw] = deque()
        if self.verdict is not Verdict.CHECKING:
            return
        self._rates = ErrorRates(labels, confidence)
        order = shuffled(seed, size)
        self._by_stratum = order[np.argsort(self._rates.stratum[order], kind="stable")]
        self._ends, self._left = np.cumsum(self._rates.sizes), self._rates.sizes.copy()
        self._chances = uniforms(f"draws {seed}", size)
        self._deciding = 0.0
        self._draw_ahead()
        self._outlooks = [self._outlook()]

    @property
    def verdict(self) -> Verdict:
        if self.unresolved > self.allowance:
            return Verdict.FAILED
        return Verdict.CERTIFIED if self._bets.won else Verdict.CHECKING

    @property
    def wanted(self) -> list[int]:
        """Return the tasks that are drawn but have no outcome. The test waits for the first."""
        return [draw.task for draw in self._waiting if draw.task not in self.outcomes]

    @property
    def first_wanted(self) -> int | None:
        return self._waiting[0].task if self._waiting else None

    @property
    def expected_left(self) -> int:
        """Estimate how many more checks the run will take, without using the latest outcomes."""
        if not self._waiting:
            return 0
        old_enough = max(len(self.used) - _OUTCOMES_HELD_BACK, 0) // _OUTCOMES_FOR_EACH_ESTIMATE
        used, left, rates, goal = self._outlooks[old_enough]
        checks = min(round(plan.cheapest(left, rates, goal).checks), left.sum() - goal.too_many + 1)
        told = len(self.used) + len(self._waiting) - len(self.wanted)
        if used + checks > told:
            return int(used + checks - told)
        # The run has outlasted its estimate, so count down to the next one.
        revised_at = used + _OUTCOMES_FOR_EACH_ESTIMATE + _OUTCOMES_HELD_BACK
        return max(int(min(revised_at, used + left.sum()) - told), 1)

    def tell(self, task: int, outcome: Outcome) -> None:
        """Record the outcome of any task, once. The test uses it when that task's turn comes."""
        self.outcomes[task] = outcome
        self.unresolved += outcome is Outcome.UNCLEAR
        while self._waiting and (known := self.outcomes.get(self._waiting[0].task)):
            self._use(self._waiting.popleft(), known)
        if self.verdict is Verdict.FAILED:
            self._waiting.clear()

    def _use(self, draw: _Draw, outcome: Outcome) -> None:
        wrong, corrected = outcome is not Outcome.RIGHT, outcome is Outcome.CORRECTED
        self.used.append(draw.task)
        self._rates.count(draw.stratum, wrong=wrong)
        self._bets.settle(draw.terms, draw.loss, wrong=wrong, corrected=corrected)
        if self.verdict is Verdict.CHECKING:
            self._draw_ahead()
            if len(self.used) % _OUTCOMES_FOR_EACH_ESTIMATE == 0:
                self._outlooks.append(self._outlook())
        else:
            self._waiting.clear()

    def _outlook(self) -> _Outlook:
        left = self._left + np.bincount([d.stratum for d in self._waiting], None, len(self._left))
        return _Outlook(len(self.used), left, self._expected, self._goal(()))

    @property
    def _too_many(self) -> int:
        """Return the fewest errors among the unchecked tasks that would make the claim false."""
        return self._spare + 1 - (self._bets.found - self._bets.corrected)

    def _goal(self, pending: Sequence[_Draw]) -> plan.Goal:
        """Return the goal that will remain once the pending draws have gone as expected."""
        needed, credit = (_SHARE_PLANNED * x for x in self._bets.shortfall(self._deciding))
        for draw in pending:
            if_wrong = credit + math.log1p(-draw.loss)
            needed -= self._too_many * draw.terms.tick + self._expected[draw.stratum] * if_wrong
        return plan.Goal(max(needed, _LEAST_PLANNED), self._too_many, credit)

    def _draw_ahead(self) -> None:
        while len(self._waiting) <= self.ahead and self._left.any():
            self._draw_round()

    def _draw_round(self) -> None:
        """Make a new plan, then draw tasks without replacement, in proportion to 1 / their loss."""
        rates = self._expected = self._rates.refit()
        left, goal = self._left, self._goal(list(self._waiting))
        hope = _HOPE / (1 + self._bets.found / _HOPE_HALVES_AT)
        best = plan.cheapest(left, (1 - hope) * rates, goal)
        to_find = best.found + sum(rates[draw.stratum] for draw in self._waiting)
        self._deciding = self._bets.found + goal.too_many + to_find

        drawn = len(self.used) + len(self._waiting)
        size = min(int(max(_SMALLEST_ROUND, min(drawn / 2, best.checks / _ROUNDS))), left.sum())
        least_loss = _LEAST_LOSS * (1 - rates) ** 2 / math.sqrt(goal.too_many)
        midway = best.horizon * size / max(best.checks, size) / 2
        loss = 1 - np.minimum(best.kept, 1 - least_loss) * math.exp(-midway)
        loss = loss.clip(1e-9, 1 - 1e-9)
        planned = max(goal.needed - goal.credit * best.found, _LEAST_PLANNED)
        worst = loss[left > 0].max()

        for chance in self._chances[drawn : drawn + size]:
            weights = np.cumsum(left / loss)
            stratum = int(weights.searchsorted(chance * weights[-1]))
            task = int(self._by_stratum[self._ends[stratum] - left[stratum]])
            left[stratum] -= 1
            terms = Terms(1 / weights[-1], worst, planned, self._deciding)
            self._waiting.append(_Draw(task, stratum, loss[stratum], terms))
