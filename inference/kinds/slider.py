"""A rating anywhere between two ends.

A task's true score y is normal, with a learned mean μ and variance. A worker answers

    r = μ + b + a·(y − μ) + noise of variance s

with their own bias b, slope a and noise s, each shrunk to the crowd's. The posterior of y is then
normal too, and its mean is a weighted mean of the corrected answers. Someone who answers at random
or always alike has a slope near 0, and so no weight.

This is the congeneric model of Jöreskog, "Statistical Analysis of Sets of Congeneric Tests", 1971,
with workers as the tests. Inside, the scale runs from 0 to 1.
"""

from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Bools, Floats, Ints, Records
from ..routing.stopping import HORIZON
from .messages import HABIT_STRENGTH, Batch, Beliefs, MessageEstimator, Visit, record
from .protocol import INTERVAL
from .scales import Range

# A score counts as right within this share of the scale, or about half a step in five points.
NEAR_ENOUGH = 0.1
# It takes this many labels for a worker's own record to outweigh the crowd's.
_STRENGTH = 30.0
_SLOPE_VARIANCE = 0.05
# Before any answers, scores are taken to be spread evenly, and answers to have this variance.
_MEAN, _SPREAD, _NOISE = 1 / 2, 1 / 12, 0.15**2
# A posterior is raised to this power to find the centre of its peak.
_SHARPENING = 16


class _Sums(NamedTuple):
    """A worker's statistics. Here r and y are measured from the crowd's mean."""

    r: Floats
    y: Floats
    rr: Floats
    ry: Floats
    yy: Floats


class _Workers(NamedTuple):
    bias: Floats
    slope: Floats
    noise: Floats


class Slider(MessageEstimator):
    """An answer is a number from `low` to `high`. A belief is the score's mean and variance.

    The details give the expected `score`, with a 90% interval from `low` to `high`. The label is
    the score, rounded to any `step` and kept between the lowest and highest of the task's answers.
    Confidence and accuracy are the chances of being `NEAR_ENOUGH` to the true score.
    """

    _near_enough = NEAR_ENOUGH

    def __init__(self, low: float, high: float, step: float | None = None) -> None:
        if not (isfinite(high - low) and low < high and (step is None or step > 0)):
            raise ValueError("A slider needs a low end under its high end, and a step above 0.")
        self._low, self._high, self._step = low, high, step
        self.score_range = (low, high)
        self.scale = Range(low, high, NEAR_ENOUGH, float(np.ptp(ndtri(INTERVAL))))
        super().__init__(settings=(float(low), float(high)), statistics=len(_Sums._fields))

    def _unknown_crowd(self) -> Records:
        return record(
            mean=_MEAN,
            spread=_SPREAD,
            noise=_NOISE,
            precision=1 / _NOISE,  # This is the precision of a typical answer.
        )

    def _encode(self, answer: Any) -> float:
        number = isinstance(answer, int | float) and not isinstance(answer, bool)
        if not (number and self._low <= answer <= self._high):
            raise ValueError(f"{answer!r} is not a number from {self._low:g} to {self._high:g}.")
        return float((answer - self._low) / (self._high - self._low))

    def _prior(self) -> Floats:
        return np.array([self._crowd["mean"], self._crowd["spread"]])

    def _workers(self, statistics: Floats, labels: Floats) -> _Workers:
        """Fit a ridge regression of each worker's answers on the truth."""
        sums, noise = _Sums(*statistics.T), self._crowd["noise"]
        slope_strength, size = noise / _SLOPE_VARIANCE, labels + _STRENGTH
        covariance = sums.ry - sums.r * sums.y / size + slope_strength
        slope = covariance / (sums.yy - sums.y**2 / size + slope_strength)
        bias = (sums.r - slope * sums.y) / size
        squares = sums.rr - 2 * (slope * sums.ry + bias * sums.r) + slope**2 * sums.yy
        squares += 2 * slope * bias * sums.y + labels * bias**2
        own = (squares.clip(0) + _STRENGTH * noise) / (labels + _STRENGTH)
        return _Workers(bias, slope, own)

    def _visit(self, batch: Batch, others: Floats, labels: Floats, *, learn: bool) -> Visit:
        centre, spread = self._prior()
        workers, r, task = self._workers(others, labels), batch.value - centre, batch.task
        weight = workers.slope / workers.noise
        evidence = np.column_stack([weight * workers.slope, weight * (r - workers.bias)])
        precision, shift = batch.by_task(evidence).T
        precision += 1 / spread
        belief = np.column_stack([centre + shift / precision, 1 / precision])
        mean, variance = _with_gold(belief, batch.gold)
        y, doubt = mean[task] - centre, variance[task]
        statistics = np.column_stack(_Sums(r, y, r * r, r * y, y * y + doubt))

        def without_each() -> tuple[Floats, Floats]:
            """Return each answer's task's mean and variance, by gold or the other answers."""
            free = np.isnan(batch.gold[task])
            rest_doubt = free / (precision[task] - evidence[:, 0])
            return np.where(free, (shift[task] - evidence[:, 1]) * rest_doubt, y), rest_doubt

        def left_out() -> Floats:
            """Return the mean and standard deviation of what the worker might have answered."""
            (bias, slope, noise), (rest, rest_doubt) = workers, without_each()
            sd = np.sqrt(noise + slope**2 * rest_doubt)
            return np.column_stack([centre + bias + slope * rest, sd])

        def support() -> Floats:
            rest, rest_doubt = without_each()
            variance = rest_doubt + self._crowd["noise"]
            usual, scatter = self._habit(others, labels)
            # No habit is taken to be sharper than knowing, or unanimity would pass for guessing.
            if_guessing = _log_density(r - usual, np.maximum(scatter, variance))
            return _log_density(r - workers.bias - rest, variance) - if_guessing

        if learn:
            squares = (r - workers.bias - workers.slope * y) ** 2 + workers.slope**2 * doubt
            mean, variance = mean[batch.counts > 0], variance[batch.counts > 0]
            self._crowd["mean"] = _average(batch.value, _MEAN)
            self._crowd["spread"] = _average((mean - centre) ** 2 + variance, _SPREAD)
            self._crowd["noise"] = _average(squares, _NOISE)
            self._crowd["precision"] = _average(evidence[:, 0], 1 / _NOISE)
        return Visit(belief, statistics, support, left_out)

    def _habit(self, statistics: Floats, labels: Floats) -> tuple[Floats, Floats]:
        """Return the mean and variance of each worker's answers, whatever the task."""
        sums, size = _Sums(*statistics.T), labels + HABIT_STRENGTH
        usual = HABIT_STRENGTH * (self._crowd["spread"] + self._crowd["noise"])
        mean = sums.r / size
        return mean, (sums.rr + usual) / size - mean**2

    def _take_as_given(self, posterior: Floats) -> Floats:
        points = np.linspace(0, 1, posterior.shape[2])
        # The plain mean would be drawn to the middle by the chance of a wild miss, so use the peak.
        peak = (posterior[:, 0] / posterior[:, 0].max(axis=1, keepdims=True)) ** _SHARPENING
        centre = peak @ points / peak.sum(axis=1)
        return np.column_stack(
            [centre, (posterior[:, 0] * (points - centre[:, None]) ** 2).sum(axis=1)]
        )

    def _confidence(self, variance: Floats, offset: Floats | float = 0.0) -> Floats:
        """Return the chance that a label this far from the mean is near enough to the score."""
        sd, near = np.sqrt(variance), self._near_enough
        return np.asarray(ndtr((near - offset) / sd) - ndtr((-near - offset) / sd))

    def _answers(self, tasks: Beliefs) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        gold = tasks.has_gold
        mean, variance = _with_gold(tasks.belief, tasks.gold)
        sd = np.sqrt(variance)
        shares = (mean[:, None] + sd[:, None] * ndtri([0.5, *INTERVAL])).clip(0, 1)
        span = self._high - self._low
        rows = self._low + span * shares
        details = [dict(zip(("score", "low", "high"), row, strict=True)) for row in rows.tolist()]
        score = label = rows[:, 0]
        if self._step:
            label = self._low + np.rint((score - self._low) / self._step) * self._step
        label = label.clip(self._low + span * tasks.lowest, self._low + span * tasks.highest)
        offset = shares[:, 0].clip(tasks.lowest, tasks.highest) - shares[:, 0]
        confidence = np.where(gold, 1.0, self._confidence(tasks.belief[:, 1], offset))
        return list(map(tidy, np.where(gold, score, label).tolist())), confidence, details

    def _worth_buying(self, tasks: Beliefs, price: float, labels_left: Ints) -> Bools:
        """Try each number of further answers, which narrow the normal whatever they say."""
        variance, more = tasks.belief[:, 1:], np.arange(1, HORIZON + 1)
        after = self._confidence(1 / (1 / variance + more * self._crowd["precision"]))
        pays = after - self._confidence(variance) > price * more
        return np.asarray((pays & (more <= labels_left[:, None])).any(axis=1))

    def _accuracy_and_bias(self, statistics: Floats, labels: Floats) -> tuple[Floats, Floats]:
        bias, slope, noise = self._workers(statistics, labels)
        sd = np.sqrt(noise + (slope - 1) ** 2 * self._crowd["spread"])
        accuracy = ndtr((self._near_enough - bias) / sd) - ndtr((-self._near_enough - bias) / sd)
        return accuracy, bias * (self._high - self._low)

    def _gains(self, statistics: Floats, labels: Floats, belief: Floats) -> Floats:
        _, slope, noise = self._workers(statistics, labels)
        return np.asarray(np.log1p(np.outer(slope**2 / noise, belief[:, 1])) / 2)


def tidy(number: float) -> float:
    """Return the number without the noise of floating point, and as an integer if it is whole."""
    number = float(f"{number:.12g}")
    return int(number) if number.is_integer() else number


def _with_gold(belief: Floats, gold: Floats) -> tuple[Floats, Floats]:
    """Return the means and variances, with gold taken as certain."""
    free = np.isnan(gold)
    return np.where(free, belief[:, 0], gold), np.where(free, belief[:, 1], 0.0)


def _average(values: Floats, prior: float) -> float:
    """Return the mean of the values, with the prior counted as one more of them."""
    return float((values.sum() + prior) / (len(values) + 1))


def _log_density(error: Floats, variance: Floats) -> Floats:
    """Return the log density of a normal, less a constant."""
    return -(error**2 / variance + np.log(variance)) / 2
