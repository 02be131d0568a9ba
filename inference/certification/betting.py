"""The sequential test, which bets against each possible total number of wrong labels.

Each hypothesis "at least m labels were wrong" has a stake. Each draw multiplies that stake by
`1 + bet * (gain - cost)`, where

- `gain` is `max(m - found, 0) * tick`, and `found` is the number of errors found so far;
- `cost` is the drawn task's `loss` if its label is wrong, and otherwise 0;
- each task is drawn with the probability `tick / loss`.

If m is no more than the true number, the cost is on average no less than the gain, so the stake is
a supermartingale. By Ville's inequality, the probability that it ever grows to `1 / risk` is then
at most `risk`. So when a stake does grow that far, its m is ruled out.
"""

import math
from typing import NamedTuple

import numpy as np

# Totals that are within the allowance divided by this number share one bet.
_RESOLUTION = 400
_MOST_AT_STAKE = 0.97
_BOLDNESS = 1.17
# Aim slightly past the goal, so that a bet never dwindles to nothing just short of it.
_OVERSHOOT = 0.02
# Totals above the one that should decide the run have more time to be ruled out, so they bet less.
_PATIENCE = 0.12


class Terms(NamedTuple):
    """The terms of the bets on one draw. They are fixed before the draw is made."""

    tick: float
    worst_loss: float  # The largest loss of any task that might be drawn.
    planned: float  # The evidence that the rest of the run should bring, with bets of 1.
    deciding: float  # The total that is expected to be ruled out last.


class Bets:
    def __init__(self, tasks: int, allowance: int, risk: float) -> None:
        self._allowance, self._step = allowance, 1 + allowance // _RESOLUTION
        self._unchecked, self.found, self.corrected = tasks, 0, 0
        # These are the totals that are not yet ruled out, and the log of the factor by which each
        # one's stake has yet to grow.
        self._totals = np.arange(allowance + 1, tasks + 1, self._step)
        self._needed = np.full(len(self._totals), -math.log(risk))

    @property
    def won(self) -> bool:
        """Return whether every total that would leave too many labels wrong is ruled out."""
        return not len(self._totals)

    def settle(self, terms: Terms, loss: float, *, wrong: bool, corrected: bool) -> None:
        totals = self._totals
        # This is roughly how far off the deciding total may be. Larger projects are sampled more
        # thinly.
        spread = 0.5 * (self._allowance + 1) ** 0.7
        # Stake most where much is needed and little time is left.
        bet = _BOLDNESS * np.sqrt((self._needed + _OVERSHOOT) / terms.planned)
        bet *= np.exp(-_PATIENCE * ((totals - terms.deciding) / spread).clip(-2, 2))
        bet = np.minimum(bet, _MOST_AT_STAKE / terms.worst_loss)
        gain = np.maximum(totals - self.found, 0) * terms.tick - wrong * loss
        needed = self._needed - np.log1p(bet * gain)

        self._unchecked -= 1
        self.found += wrong
        self.corrected += corrected
        most = self.found + self._unchecked
        harmless = np.minimum(totals + self._step - 1, most) - self.corrected <= self._allowance
        standing = ~((needed <= 0) | (totals > most) | harmless)
        self._totals, self._needed = totals[standing], needed[standing]

    def shortfall(self, around: float) -> tuple[float, float]:
        """Return the evidence that is still needed, and how much less for each corrected error.

        The two numbers describe a straight line through the evidence that it takes to rule out all
        the totals from `around` upwards.
        """
        totals, width = self._totals, max(1, 0.7 * math.sqrt(self._allowance))
        from_here_up = np.maximum.accumulate(self._needed[::-1])[::-1]
        middle = min(max(around, totals[0]), totals[-1])
        points = np.array([max(middle - width, totals[0]), middle, middle + width])
        below, needed, above = np.interp(points, totals, from_here_up, right=0)
        credit = (below - above) / (points[2] - points[0])
        return needed + credit * (middle - totals[0]), credit
