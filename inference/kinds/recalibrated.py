"""Learning recalibrations from any kind's estimates, and applying one to them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, compress
from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from ..recalibration import LEAST_CHECKS, Recalibration
from .protocol import Estimator, TaskEstimate

# This stands for every task that has too few checks from its own stratum, or is in none.
ELSEWHERE = -1
_NEGLIGIBLE = 0.01


def learn(
    estimator: Estimator,
    blind: Mapping[int, TaskEstimate],
    is_right: Callable[[int, Any], bool],
    strata: Mapping[int, int],
) -> dict[int, Recalibration]:
    """Return the recalibration of each stratum that has enough checks, and one for `ELSEWHERE`.

    `blind` has the checked tasks' estimates without their gold, and `strata` has their strata.
    """
    ids = [key for key, estimate in blind.items() if estimate.label is not None]
    if not ids:
        return {}
    claimed, luck = np.array([blind[key].confidence for key in ids], float), _luck(estimator, ids)
    right = np.array([is_right(key, blind[key].label) for key in ids], np.bool_)
    # The result of a task with gold has the true score.
    misses = np.array(list(map(_miss, (blind[key] for key in ids), estimator.results(ids))))
    parts = [estimator.checked_parts(key, blind[key]) for key in ids]

    def from_checks(rows: Bools, prior: Recalibration | None = None) -> Recalibration | None:
        known = misses[rows & ~np.isnan(misses)].tolist()
        own = list(chain.from_iterable(compress(parts, rows)))
        return Recalibration.learn(claimed[rows], luck[rows], right[rows], known, prior, own)

    if not (pooled := from_checks(np.ones(len(ids), np.bool_))):
        return {}
    found = {ELSEWHERE: pooled._replace(is_fair=False)}
    stratum = np.array([strata[key] for key in ids])
    for one, count in zip(*np.unique(stratum, return_counts=True), strict=True):
        if one == ELSEWHERE or count < LEAST_CHECKS:
            continue
        if own := from_checks(stratum == one, prior=from_checks(stratum != one)):
            found[int(one)] = own
    # Applying it takes time for every task, which is wasted if it can only lower and barely does.
    is_idle = (claimed - pooled.confidence(claimed, luck)).mean() < _NEGLIGIBLE
    return {} if len(found) == 1 and is_idle and not pooled.widening else found


def apply(
    recalibration: Recalibration,
    estimator: Estimator,
    ids: Sequence[int],
    estimates: Sequence[TaskEstimate],
) -> list[TaskEstimate]:
    """Return the estimates with their confidence, posterior and interval corrected.

    Each of them must have a label, and none may rest on gold.
    """
    luck, old = _luck(estimator, ids), np.array([one.confidence for one in estimates], float)
    new = recalibration.confidence(old, luck)
    details = [_widened(one.details, recalibration.widening, estimator) for one in estimates]
    if estimator.scale:
        labels = [one.label for one in estimates]
        details = estimator.scale.recalibrated(details, labels, old, new, luck)
    if recalibration.parts_curve:
        details = estimator.corrected_parts(details, recalibration.of_parts)
    return [
        estimate._replace(confidence=confidence, details=own)
        for estimate, confidence, own in zip(estimates, new.tolist(), details, strict=True)
    ]


def _miss(estimate: TaskEstimate, truth: TaskEstimate) -> float:
    """Return how far the true score lies outside the estimate's interval, or NaN without one."""
    if (score := truth.details.get("score")) is None:
        return np.nan
    return float(max(estimate.details["low"] - score, score - estimate.details["high"]))


def _luck(estimator: Estimator, ids: Sequence[int]) -> Floats:
    scales = (estimator.own_scale(key) or estimator.scale for key in ids)
    return np.array([scale.luck if scale else 0.0 for scale in scales])


def _widened(details: dict[str, Any], widening: float, estimator: Estimator) -> dict[str, Any]:
    """Return a copy of the details, with any interval widened as far as the scale allows."""
    if not widening or details.get("score") is None:
        return dict(details)
    lowest, highest = estimator.score_range
    low, high = details["low"] - widening, details["high"] + widening
    return details | {"low": max(low, lowest), "high": min(high, highest)}
