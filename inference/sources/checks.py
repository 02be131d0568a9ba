"""Deciding whether tasks may close on models alone.

A random share of the tasks still goes to people, whose answers check the models.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..arrays import Bools, Floats, Ints

# At first there are this many checks, or twice the square root of the number of tasks if that is
# more.
_LEAST_CHECKS = 40
# But they are no more than this share, or they would use up a small project's budget.
_MOST_AT_FIRST = 0.15
# While the checks are inconclusive, their share grows by these factors.
GROWTH = (1, 1.5, 2, 3, 4, 6, 8)
# The share of checks that must be answered before more are drawn.
_ANSWERED = 0.8
# Models may close tasks once it is `_TO_SUPPORT` likely that they make no more than twice the
# errors that the target allows. They go on doing so until that probability falls below `_TO_STAY`.
_TO_SUPPORT, _TO_STAY = 0.9, 0.5
_ERRORS = np.linspace(0.0005, 0.9995, 1000)


class Support(Enum):
    NONE = "none"
    WAITING = "waiting"
    SUPPORTED = "supported"
    REFUTED = "refuted"


class Checks(NamedTuple):
    share: float  # A task is a check if its random number (see `lots`) is below this.
    support: Support
    answered: int = 0
    accuracy: float | None = None  # The models' accuracy on the checks that they are sure of.


def lots(ids: Ints, seed: int = 0) -> Floats:
    """Return a pseudo-random number from 0 to 1 for each task, which never changes.

    This is the mixing function of SplitMix64.
    """
    mixed = (ids.astype(np.uint64) + np.uint64(1 + (seed << 32) % 2**63)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray((mixed ^ (mixed >> np.uint64(31))) / 2.0**64)


def first_share(tasks: int) -> float:
    return float(min(max(_LEAST_CHECKS, 2 * tasks**0.5) / max(tasks, 1), _MOST_AT_FIRST))


def judge(
    lot: Floats,
    answered: Bools,
    for_models: Floats,
    *,
    share: float,
    target: float,
    supported: bool,
) -> Checks:
    """Decide whether the checks support the models, on the tasks that the models are sure of.

    `for_models` is the probability that the models are right on each task, judged from even odds by
    its labels and gold alone. `supported` is the previous verdict.
    """
    if not len(lot):
        return Checks(share, Support.NONE)
    for growth in GROWTH:
        drawn = lot < share * growth
        right = for_models[drawn & answered, None]
        belief = softmax(np.log((1 - _ERRORS) * right + _ERRORS * (1 - right)).sum(axis=0))
        tolerable = belief[: np.searchsorted(_ERRORS, 2 * (1 - target))].sum()
        support = Support.WAITING
        if len(right) and tolerable >= (_TO_STAY if supported else _TO_SUPPORT):
            support = Support.SUPPORTED
        elif len(right) >= _LEAST_CHECKS / 2 and tolerable < 1 - _TO_SUPPORT:
            support = Support.REFUTED
        if support is not Support.WAITING or len(right) < _ANSWERED * drawn.sum():
            break
    accuracy = float(1 - belief @ _ERRORS) if len(right) else None
    return Checks(min(share * growth, 1.0), support, len(right), accuracy)
