"""Estimate the precision and recall of answers with many parts, such as spans, from random checks.

A check draws a whole task, and the parts of one task tend to be right or wrong together. So each
figure is a ratio of two totals, whose variance is that between tasks (Cochran, Sampling Techniques,
chapter 9). Its bounds are the quantiles of the beta distribution with that mean and variance.

A few checks may well show no error at all, and so no variance. For each bound, the sample
therefore gets one imagined task whose parts all go against that bound. Its size is the mean of the
tasks' sizes, weighted by their shares of the variance. If every task has one part, this
gives Clopper and Pearson's interval.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ..arrays import Floats
from .sampling import RISK_OF_A_LOOK


class Check(NamedTuple):
    """How one task's result compares with its check."""

    said: int  # The number of parts in the result.
    # How many of those the check has too, and how many it has in all. These are None if the task
    # was drawn, but its right answer is not known.
    matched: int | None = None
    true: int | None = None


class Share(NamedTuple):
    value: float
    low: float
    high: float


def precision_and_recall(
    strata: Sequence[tuple[int, Sequence[Check]]], level: float = 0.95
) -> tuple[Share | None, Share | None]:
    """Return both figures, from each stratum's size and a uniform sample of its tasks.

    The bounds allow for repeated looks. A figure is None if no check has a part to measure it by.
    """
    rows = np.array([one for _, checks in strata for one in checks], float)
    said, matched, true = rows[:, 0], rows[:, 1], rows[:, 2]
    weights = np.array([size / len(checks) for size, checks in strata for _ in checks])
    known, tail = ~np.isnan(matched), (1 - level) * RISK_OF_A_LOOK / 2
    if not known.any():
        return None, None
    # A task whose answer is not known counts against each bound. It is taken to have as many true
    # parts as its result has, or as the usual task has if that is more.
    guessed = np.where(known, true, np.maximum(said, true[known].mean()))

    def share(parts: Floats, at_best: Floats) -> Share | None:
        if not (total := weights[known] @ parts[known]):
            return None
        value = float(weights[known] @ matched[known] / total)
        low = _lower(np.where(known, matched, 0), parts, weights, tail)
        high = 1 - _lower(np.where(known, parts - matched, 0), at_best, weights, tail)
        return Share(value, min(low, value), max(high, value))

    return share(said, said), share(guessed, np.where(known, true, said))


def _lower(hits: Floats, parts: Floats, weights: Floats, tail: float) -> float:
    """Return a lower bound on the share of hits, where each check stands for `weights` tasks."""
    # The imagined task stands only for tasks that were not checked.
    hits, parts = np.append(hits, 0), np.append(parts, parts @ parts**2 / (parts @ parts or 1))
    spreads = np.append(weights * (weights - 1), (weights.max() - 1) ** 2)
    weights = np.append(weights, weights.max() - 1)
    total = weights @ parts
    mean = float(weights @ hits / total)
    if not (variance := spreads @ (hits - mean * parts) ** 2 / total**2):
        return mean
    count = mean * (1 - mean) / variance
    return float(betaincinv(mean * count, (1 - mean) * count, tail))
