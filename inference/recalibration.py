"""Correcting stated confidence by random checks. It is the last step for every kind of question.

Agreement can't show an error that all the workers, or all the models, share. A random sample of an
expert's answers can. Each check pairs the confidence that a result claimed with whether it was
right, and a curve through those pairs then moves every confidence up or down. No label changes.

The curve is Platt's ("Probabilistic Outputs for Support Vector Machines", 1999), on the part of a
confidence that lies above luck. It is averaged over its posterior, so a few checks move it little.
A score's interval is widened as in Romano, Patterson and Candès, "Conformalized Quantile
Regression", NeurIPS 2019.
"""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from .arrays import Bools, Floats

# With fewer checks than this, confidence is left as it is and doesn't count as checked. It takes
# about this many to place the end of a 90% interval.
LEAST_CHECKS = 10
_COVERAGE = 0.9
# The curve is stored at these log odds. A claim beyond them counts as the nearest.
_KNOTS = np.linspace(-7, 7, 29)
_SHIFTS, _SLOPES = np.linspace(-10, 8, 241), np.linspace(0, 2.4, 17)
# Most crowds need a small shift, and a few need a very large one, so its prior is Student's t.
_SHIFT_SCALE, _SHIFT_FREEDOM, _SLOPE_SD = 0.8, 4, 0.3
# A random sample's confidences rank this far above the rest about once in a thousand draws.
_PICKED_SDS = 3.1
_TINY = 1e-9


class Recalibration(NamedTuple):
    """What the random checks of one population of tasks have shown. Its fields are JSON values."""

    checks: int
    curve: list[float]  # The corrected log odds at each of the knots.
    # Confidence stays above luck, so that a label stays the likeliest answer, unless the checks
    # found the results to be worse than guesses.
    beats_luck: bool
    widening: float  # This is added to both ends of a score's interval.
    # Whether the checks are a random sample of the very tasks that it is applied to. If they are
    # not, it may lower a confidence, but never raises one.
    is_fair: bool = True
    # If each part of a label has a confidence of its own, as a region does, this is their curve.
    parts_curve: Sequence[float] = ()

    @classmethod
    def learn(
        cls,
        claimed: Floats,
        luck: Floats,
        right: Bools,
        misses: Sequence[float] = (),
        prior: "Recalibration | None" = None,
        parts: Sequence[tuple[float, bool]] = (),
    ) -> "Recalibration | None":
        """Learn from checks that were drawn at random, or return None if there are too few.

        For each check, `claimed` is the confidence of the result as it stood without the check,
        and `luck` is the chance that a guess is right. If results have intervals, `misses` has how
        far outside its interval each true score lay, which is below 0 for one that lay inside.
        `prior` is what other checks showed of similar tasks. These checks can overrule it.
        `parts` has the confidence of each part of the results, and whether it was right.
        """
        if len(claimed) < LEAST_CHECKS:
            return None
        beats_luck = bool(right.mean() >= luck.mean())
        start = np.array(prior.curve) if prior and prior.beats_luck == beats_luck else _KNOTS
        curve = _curve(claimed, luck * beats_luck, right, start)
        found = cls(len(claimed), curve.tolist(), beats_luck, _widening(misses))
        if not parts:
            return found
        claimed, right = np.array(parts).T
        start = np.array(prior.parts_curve) if prior and prior.parts_curve else _KNOTS
        return found._replace(parts_curve=_curve(claimed, 0 * claimed, right, start).tolist())

    def confidence(self, claimed: Floats, luck: Floats) -> Floats:
        """Return the corrected confidence of each result."""
        floor = luck * self.beats_luck
        odds = np.interp(_log_odds(claimed, floor), _KNOTS, self.curve)
        corrected = floor + (1 - floor) * expit(odds)
        return np.asarray(corrected if self.is_fair else np.minimum(corrected, claimed))

    def of_parts(self, claimed: Floats) -> Floats:
        """Return the corrected confidence of each of these parts of results."""
        return self._replace(curve=list(self.parts_curve)).confidence(claimed, 0 * claimed)


def looks_random(checked: Floats, others: Floats) -> bool:
    """Return False if the checked tasks claim so much more than the others that they were picked.

    Gold for testing workers is often picked for being easy. This is a one-sided rank test.
    """
    if not len(others):
        return True
    ordered = np.sort(others)
    below = np.searchsorted(ordered, checked, "left") + np.searchsorted(ordered, checked, "right")
    lead = below.mean() / (2 * len(others)) - 0.5
    return bool(lead < _PICKED_SDS * np.sqrt((1 / len(checked) + 1 / len(others)) / 12))


def others_after(old: Floats, new: Floats, rival: Floats, luck: Floats) -> tuple[Floats, Floats]:
    """Return a factor and a term that turn the other choices' probabilities into corrected ones.

    The label's confidence has gone from `old` to `new`, and `rival` is the highest probability
    among the others. They share the doubt in their old proportions, unless that would lift the
    rival above the label. Then they are evened out just enough.
    """
    factor, even = (1 - new) / (1 - old).clip(_TINY), (1 - new) / (1 / luck - 1).clip(1)
    # The label keeps a slight lead, so that rounding never puts the rival ahead of it.
    highest = even + 0.99 * (new - even)
    is_overtaken = (rival <= old) & (even < highest) & (highest < factor * rival)
    kept = np.where(is_overtaken, (highest - even) / (factor * rival - even).clip(_TINY), 1.0)
    kept = np.where(1 - old > _TINY, kept, 0.0)
    return kept * factor, (1 - kept) * even


def _log_odds(confidence: Floats, floor: Floats) -> Floats:
    """Return the log odds of the part of each confidence that lies above its floor."""
    above = (confidence - floor) / (1 - floor).clip(_TINY)
    return np.asarray(logit(above.clip(*expit(_KNOTS[[0, -1]]))))


def _curve(claimed: Floats, floor: Floats, right: Bools, start: Floats) -> Floats:
    """Return the posterior mean of the curve at the knots, as log odds. The prior's is `start`."""
    odds = np.interp(_log_odds(claimed, floor), _KNOTS, start)
    # The slope turns about the claims that tell most, so that it hardly moves their mean.
    centre = np.average(odds, weights=(claimed * (1 - claimed)).clip(_TINY))

    def above_floor(at: Floats) -> Floats:
        """Return each candidate curve at these log odds, by shift and slope."""
        shifted = centre + _SHIFTS[:, None, None] + _SLOPES[:, None] * (at - centre)
        return np.asarray(expit(shifted).clip(_TINY, 1 - _TINY))

    # Checks that are nearly alike are taken together, so the cost doesn't grow with their number.
    alike = np.column_stack([odds.round(1), floor.round(1)])
    group = np.unique(alike, axis=0, return_inverse=True)[1].ravel()
    count, hits = np.bincount(group), np.bincount(group, right)
    odds, floor = (np.bincount(group, column) / count for column in (odds, floor))
    chance = floor + (1 - floor) * above_floor(odds)
    score = np.log(chance) @ hits + np.log((1 - chance).clip(_TINY)) @ (count - hits)
    tails = np.log1p((_SHIFTS[:, None] / _SHIFT_SCALE) ** 2 / _SHIFT_FREEDOM)
    score -= (_SHIFT_FREEDOM + 1) / 2 * tails + ((_SLOPES - 1) / _SLOPE_SD) ** 2 / 2
    return np.asarray(logit(np.tensordot(softmax(score), above_floor(start))))


def _widening(misses: Sequence[float]) -> float:
    """Return how far intervals must grow to hold the next task's true score often enough."""
    if not misses:
        return 0.0
    rank = min(ceil(_COVERAGE * (len(misses) + 1)), len(misses))
    return max(float(sorted(misses)[rank - 1]), 0.0)
