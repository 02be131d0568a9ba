"""The stopping rule, which decides when more labels are no longer worth their price.

A task's log odds walk up or down with each label. Stopping earns the chance that the answer is
right, and each further label costs a price in the same unit. Backward induction over the labels
that may still be bought gives the log odds above which it pays to stop (Wald's sequential test,
with a horizon). Looking that far ahead matters on a weak crowd, where no single label would change
an answer but several together might.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr, ndtri

from ..arrays import Bools, Floats, Ints
from ..engine.crowd import Crowd
from ..engine.model import Model

# The requester chooses one of these prices. A label is bought if it is expected to raise the chance
# of a right answer by that much. At 0.01, one wrong answer is as bad as paying for 100 labels.
PRICES = {"cheaper": 0.06, "balanced": 0.03, "surer": 0.01}

# Labels further ahead than this hardly move a threshold.
HORIZON = 12
_LOG_ODDS = np.linspace(0.0, 10.0, 201)
# This many workers, at even quantiles of ability, represent the crowd.
_WORKERS = 7


class Walk(NamedTuple):
    """The random walk of a task's log odds.

    It holds each representative worker's chance of giving the right answer, and of giving its
    closest rival.
    """

    right: tuple[float, ...]
    rival: tuple[float, ...]

    @classmethod
    def of(cls, model: Model, crowd: Crowd, choices: int) -> "Walk":
        places = ndtri((np.arange(_WORKERS) + 0.5) / _WORKERS)
        ability = crowd.ability_mean + crowd.ability_variance**0.5 * places
        knows = crowd.fidelity * ndtr(ability / np.hypot(1, model.difficulty_sd))
        # On a task in doubt, the lure is most likely one of its two leading answers.
        guess = (1 - knows) * (model.lure / 2 + (1 - model.lure) / choices)
        return cls._rounded(knows + guess, guess)

    @classmethod
    def between(cls, if_one: Floats, if_other: Floats) -> "Walk":
        """Return the symmetric walk that tells two truths apart as well as these answers do.

        A row is the distribution of one worker's answer, given a truth. The walk matches the two
        rows' total variation, right − rival, and squared Hellinger distance, (√right − √rival)².
        """
        variation = np.abs(if_one - if_other).sum(axis=1) / 2
        hellinger = np.sqrt((1 - np.sqrt(if_one * if_other).sum(axis=1)).clip(1e-12))
        total = variation / hellinger
        return cls._rounded(((total + hellinger) / 2) ** 2, ((total - hellinger) / 2) ** 2)

    @classmethod
    def _rounded(cls, right: Floats, rival: Floats) -> "Walk":
        """Round the chances, so that a crowd that has barely moved finds its thresholds cached."""
        right, rival = (np.maximum(chance, 1e-3).round(3) for chance in (right, rival))
        return cls(tuple(right.tolist()), tuple(rival.tolist()))

    @property
    def steps(self) -> Floats:
        """How far each worker's label moves the log odds."""
        return np.log(np.divide(self.right, self.rival))


def worth_buying(walk: Walk, price: float, margin: Floats, labels_left: Ints) -> Bools:
    """Return whether more labels are worth their price, given each answer's log odds."""
    threshold = _thresholds(walk, price)[np.clip(labels_left, 1, HORIZON) - 1]
    return np.asarray(margin < threshold)


@lru_cache(maxsize=256)
def _thresholds(walk: Walk, price: float) -> Floats:
    """Return the least log odds at which to stop, with 1, 2, 3… labels left to buy."""
    right, rival = (np.array(chances)[:, None] for chances in walk)
    step, sure = walk.steps[:, None], expit(_LOG_ODDS)
    up, down = sure * right + (1 - sure) * rival, sure * rival + (1 - sure) * right
    value, thresholds = sure, []
    for _ in range(HORIZON):
        after = (
            up * np.interp(_LOG_ODDS + step, _LOG_ODDS, value)
            + down * np.interp(np.abs(_LOG_ODDS - step), _LOG_ODDS, value)
            + (1 - up - down) * value
        )
        buying = after.mean(axis=0) - price
        thresholds.append(_LOG_ODDS[np.argmax(sure >= buying)])
        value = np.maximum(sure, buying)
    return np.array(thresholds)
