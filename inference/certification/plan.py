"""Plan the fewest checks that bring the evidence still needed, if error rates are as expected.

Time is measured on a clock that, in each unit, gives one nat of evidence for each error that is
supposed to be left. Finding an error keeps the share `kept` of the stake. By the time t, the share
(e^t - 1) / (e^t - kept) of a stratum has been drawn. So `kept` trades checks against evidence.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints

# The horizons to try. Each is how long the clock may still run, as a multiple of the time that it
# would need if no error were left.
_HORIZONS = np.geomspace(0.1, 30, 20)[:, None]
_LONGEST = 30.0
_BISECTIONS = 11
_LEAST_KEPT = 0.2


class Goal(NamedTuple):
    needed: float  # The evidence that is needed, in nats.
    too_many: int  # The fewest remaining errors that would make the claim false.
    credit: float  # The evidence that correcting one error is worth.


class Plan(NamedTuple):
    kept: Floats  # This has a value for each stratum. At 1, all of its tasks are to be checked.
    horizon: float
    checks: float
    found: float  # The number of errors that the checks are expected to find.


def cheapest(left: Ints, rates: Floats, goal: Goal) -> Plan:
    """Return the plan that reaches the goal with the fewest checks.

    Each stratum has `left` tasks that are not yet drawn, of which the share `rates` is wrong. For
    each horizon, a bisection finds the price of evidence in checks, which sets each stratum's
    `kept`.
    """
    horizon = np.minimum(_HORIZONS * goal.needed / goal.too_many, _LONGEST)
    growth = np.expm1(horizon)

    def at(log_price: Floats) -> tuple[Floats, Floats, Floats]:
        # At the optimum, u = exp(horizon) / kept solves u - 1 - log u = slack. This approximates
        # that root.
        slack = np.maximum(np.exp(-log_price) / rates - goal.credit - horizon, 0)
        u = 1 + slack + np.log1p(slack + np.sqrt(2 * slack))
        kept = ((1 + growth) / u).clip(_LEAST_KEPT, 1)
        drawn = left * growth / (growth + (1 - kept))
        gained = goal.too_many * horizon[:, 0] + (drawn * (goal.credit + np.log(kept))) @ rates
        return kept, drawn, gained

    log_price, step = np.full_like(horizon, 9.0), 6.0
    for _ in range(_BISECTIONS):
        log_price += np.where(at(log_price)[2] < goal.needed, step, -step)[:, None]
        step /= 2
    kept, drawn, gained = at(log_price + 2 * step)
    # Round, so that the last digits of one machine's logarithm can't break a tie.
    checks = drawn.sum(axis=1).round(3)
    best = np.where(gained < goal.needed, np.inf, checks).argmin()
    return Plan(kept[best], horizon[best, 0], float(checks[best]), drawn[best] @ rates)
