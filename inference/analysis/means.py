"""Estimate the true mean of some tasks from their results and from random checks.

Each task has a true value from 0 to 1, such as 1 if it is toxic. A small regression, fitted to
the checks, predicts that value from the task's result and confidence. The estimate adds up the
predictions, and corrects the sum by the errors that the checks reveal. This is the regression
estimator of survey sampling, also known as prediction-powered inference (Angelopoulos et al.,
Science 2023). Bad results make it less precise, but they don't bias it.

The interval comes from a Pólya urn, in which each check's error stands for the tasks that were not
checked. A normal interval would have no width when the checks show no error, so the urn also gets
one imagined check, with the largest error that is possible. If results say nothing, that gives an
interval between those of Jeffreys and of Clopper and Pearson. The urn's quantiles are those of the
gamma distribution that has the same first three moments.
"""

from bisect import bisect_left
from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats

# This much of the imagined check errs towards the end that is being found, and the rest errs the
# other way. A half would be Jeffreys's interval, which covers a rare class only 91% of the time.
_OUTWARD = 0.75
# The regression starts from what the results claim, and that start counts as this many checks.
_PRIOR_CHECKS = 4.0
# Further checks are planned to settle a comparison with this probability.
_POWER = 0.8
_ROUNDING = 1e-9


class Evidence(NamedTuple):
    """What is known of some tasks. Each array has an entry for each task."""

    said: Floats  # The value by the task's result, from before any check.
    doubt: Floats  # One less that result's confidence.
    doubt_rank: Floats  # The doubt's place among all tasks, from 0 to 1.
    checked: Bools
    truth: Floats  # The value by the task's check. It is NaN if the checker could not tell.
    chance: Floats  # The chance of being checked, which is 0 where no checks speak for a task.
    # A task that was deleted after its check is in no mean, but its error still tells of the rest.
    deleted: Bools


class Mean(NamedTuple):
    """An estimate from 0 to 1, with its interval."""

    value: float
    low: float
    high: float
    # These are what the ends would be with no sampling error. They differ from the value only
    # because of the tasks that no checks speak for, and those that the checker could not tell.
    inner_low: float
    inner_high: float
    tasks: int
    sampled: int  # The number of checked tasks that stand for others.
    certain: int  # The number of checked tasks that stand only for themselves.
    uncovered: int  # The number of tasks that no checks speak for.
    unclear: int  # The number of tasks that the checker could not tell.

    @property
    def left(self) -> int:
        """The number of tasks that could still be checked."""
        return self.tasks - self.sampled - self.certain


def estimate(evidence: Evidence, level: float, *, whole: bool) -> Mean:
    """Estimate the tasks' mean. `whole` says that each true value is either 0 or 1."""
    chance, size = evidence.chance, int((~evidence.deleted).sum())
    checked, unchecked = evidence.checked & ~evidence.deleted, ~evidence.checked & ~evidence.deleted
    sampled = evidence.checked & (chance < 1)
    stood_for = unchecked & (chance > 0) & sampled.any()
    uncovered = unchecked & ~stood_for
    truth, unclear = evidence.truth[checked], np.isnan(evidence.truth)
    predicted = _predictions(evidence, sampled & ~unclear)
    errors = (evidence.truth - predicted)[sampled]
    urn = _Urn(predicted[stood_for], chance[stood_for], chance[sampled])

    # A value that can't be known is taken to be 0 for the low end, and 1 for the high end.
    ends, inner = [], []
    for unknown, tail in ((0.0, (1 - level) / 2), (1.0, (1 + level) / 2)):
        fixed = np.nan_to_num(truth, nan=unknown).sum() + unknown * uncovered.sum()
        at_worst = np.where(unclear[sampled], unknown - predicted[sampled], errors)
        ends.append(float(fixed + urn.quantile(at_worst, tail, whole=whole)) / size)
        inner.append(float(fixed + urn.total(at_worst)) / size)
    guessed = predicted[uncovered | (checked & unclear)].sum()
    value = float(np.nansum(truth) + guessed + urn.total(np.nan_to_num(errors))) / size
    low, high = min(ends[0], value), max(ends[1], value)
    inner_low, inner_high = max(inner[0], low), min(inner[1], high)
    masks = checked & sampled, checked & ~sampled, uncovered, checked & unclear
    return Mean(value, low, high, inner_low, inner_high, size, *(int(m.sum()) for m in masks))


def _predictions(evidence: Evidence, fitted: Bools) -> Floats:
    """Predict each task's true value. A checked task is predicted without its own check."""
    said, doubt, rank = evidence.said, evidence.doubt, evidence.doubt_rank**2
    if not fitted.any():
        return said
    # If a result is wrong, the truth is expected to be like the other doubtful results.
    pull = doubt * (said @ doubt / (doubt.sum() or 1) - said)
    features = np.column_stack([said, 1 - said, said * rank, (1 - said) * rank, 2 * pull])
    weights = 1 / evidence.chance[fitted]
    known, gaps = features[fitted], (evidence.truth - said - pull)[fitted]
    weighted = known.T * (weights / weights.mean())
    solver = np.linalg.solve(weighted @ known + _PRIOR_CHECKS * np.eye(len(weighted)), weighted)
    shifts = features @ (solver @ gaps)
    leverage = (known * solver.T).sum(axis=1)
    shifts[fitted] = (shifts[fitted] - leverage * gaps) / (1 - leverage)
    return np.asarray((said + pull + shifts).clip(0, 1))


class _Urn:
    """The tasks that were not checked, and how many of them each check stands for."""

    def __init__(self, predicted: Floats, chance: Floats, chance_of_checks: Floats) -> None:
        self.predicted, self.weights = predicted, 1 / chance_of_checks - 1
        # The imagined check falls where a check stands for the most tasks.
        chances, counts = np.unique(chance, return_counts=True)
        self.imagined_weight = np.minimum(1 / chances - 1, counts).max(initial=0)

    def total(self, errors: Floats) -> float:
        """Estimate the sum of the tasks' true values, given the checks' errors."""
        if not (size := len(self.predicted)):
            return 0.0
        correction = size * (errors @ self.weights) / self.weights.sum()
        return min(max(float(self.predicted.sum() + correction), 0), size)

    def quantile(self, errors: Floats, tail: float, *, whole: bool) -> float:
        """Return the total that the true one is below with this probability."""
        # Imported here because it is slow to load, and most commands don't need it.
        from scipy.special import gammaincinv

        if not (size := len(self.predicted)):
            return 0.0
        side = 1 if tail > 0.5 else -1
        extremes = (1 - self.predicted.min(), -self.predicted.max())[::side]
        errors = np.append(errors, extremes)
        counts = np.append(np.ones(len(self.weights)), (_OUTWARD, 1 - _OUTWARD))
        weights = np.append(self.weights, [self.imagined_weight] * 2)
        weights *= size / (counts @ weights)
        correction = counts * weights @ errors
        centred = errors - correction / size
        squares = counts * weights * (1 + weights) * centred**2
        sd = np.sqrt(squares.sum())
        skew = squares @ ((1 + 2 * weights) * centred) / sd**3
        shape = 4 / max(skew**2, 1e-6)
        gamma = (gammaincinv(shape, tail if skew > 0 else 1 - tail) - shape) / np.sqrt(shape)
        total = self.predicted.sum() + correction + sd * (gamma if skew > 0 else -gamma)
        # The true total moves in steps of up to one task, for which a smooth curve must allow.
        return float(min(max(round(total) if whole else total + side / 2, 0), size))


def difference(one: Mean, other: Mean) -> tuple[float, float]:
    """Return the interval of one mean less another, where the two have no task in common.

    Sampling errors are independent, and are combined as in Newcombe, "Interval Estimation for the
    Difference between Independent Proportions", 1998. What can't be known is added in full.
    """
    below = hypot(one.inner_low - one.low, other.high - other.inner_high)
    above = hypot(one.high - one.inner_high, other.inner_low - other.low)
    return one.inner_low - other.inner_high - below, one.inner_high - other.inner_low + above


def exactly(value: float) -> Mean:
    """Return a mean that is known for certain, so that an estimate can be compared with it."""
    return Mean(
        value, value, value, value, value, tasks=1, sampled=0, certain=1, uncovered=0, unclear=0
    )


def checks_to_settle(one: Mean, other: Mean, level: float) -> int | None:
    """Return about how many more random checks of their tasks would show which mean is greater.

    It supposes that the difference is as large as it now appears. It is 0 if that is already
    shown, and None if checking every task would not show it.
    """
    low, high = difference(one, other)
    if low > _ROUNDING or high < -_ROUNDING:
        return 0
    normal = NormalDist().inv_cdf
    reach, left = normal((1 + level) / 2), one.left + other.left
    # The share of checks that can't be told is expected to stay as it is.
    unclear = sum(mean.unclear / (mean.sampled + mean.certain or 1) for mean in (one, other))
    gap = abs(one.value - other.value) - unclear / 2

    def is_enough(more: int) -> bool:
        variance = sum(_variance(mean, more * mean.left / left, reach) for mean in (one, other))
        return gap > (reach + normal(_POWER)) * sqrt(variance) + _ROUNDING

    more = bisect_left(range(left + 1), True, lo=1, key=is_enough)
    if more <= left:
        return more
    # Even two estimates that are equal may prove to differ, once every task has been checked.
    return left if left and not unclear else None


def _variance(mean: Mean, more: float, reach: float) -> float:
    """Return the variance that an estimate would have after more checks."""
    if not mean.left:
        return 0.0
    pool, done = mean.tasks - mean.certain, mean.sampled + more
    covered = pool - mean.uncovered
    spread = 0.5  # This is the standard deviation of one check, at its largest.
    if 0 < mean.sampled < covered:
        margin = (
            (mean.high - mean.inner_high + mean.inner_low - mean.low) / 2 * mean.tasks / covered
        )
        spread = min(margin / reach / sqrt(1 / mean.sampled - 1 / covered), spread)
    if mean.uncovered:  # These tasks need their own checks, and get the new ones first.
        done = min(done, more * pool / mean.uncovered)
    return (spread * pool / mean.tasks) ** 2 * max(1 / done - 1 / pool, 0)
