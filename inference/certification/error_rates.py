"""Predict where the errors are, from the claimed confidence corrected by the checks so far."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from ..arrays import Floats, Ints

_LEVELS = 48  # The number of confidence levels, each with about as many tasks.
# Up to this many labels get error rates of their own, if each has this share of the tasks.
_COMMON_LABELS, _COMMON_SHARE = 6, 0.03
_KNOTS = 7
_LEAST_DOUBT = 0.006  # No confidence is taken to be closer to 0 or 1 than this.
# These are the prior standard deviations of the corrections to a confidence's log odds. In order,
# they apply to all tasks, by confidence, by its rank, by label, and by both label and confidence.
_SHIFT, _SLOPE, _BEND, _LABEL, _LABEL_SLOPE = 0.7, 0.5, 0.7, 1.3, 0.3
_NEWTON_STEPS = 4


class ErrorRates:
    """A Bayesian logistic regression over strata, which group tasks by confidence and label."""

    def __init__(self, labels: Sequence[Hashable], confidence: Floats) -> None:
        _, level, tied = np.unique(confidence, return_inverse=True, return_counts=True)
        # Doubling keeps the rank whole, so that no machine rounds it differently.
        twice_rank = (2 * np.cumsum(tied) - tied)[level]
        groups = _COMMON_LABELS + 1
        keys = twice_rank * _LEVELS // (2 * len(labels)) * groups + _label_groups(labels)
        keys, stratum = np.unique(keys, return_inverse=True)
        self.stratum: Ints = stratum  # The stratum of each task.
        self.sizes: Ints = np.bincount(stratum)
        self._checked, self._wrong = np.zeros((2, len(keys)))

        doubt = np.bincount(stratum, 1 - confidence.clip(0, 1)) / self.sizes
        doubt = doubt.clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)
        self._claimed = np.log(doubt / (1 - doubt))
        centred = self._claimed - np.average(self._claimed, weights=self.sizes)
        place = (keys // groups + 0.5) / _LEVELS * (_KNOTS - 1)
        has_label = np.eye(groups)[keys % groups, 1:]
        self._features = np.column_stack(
            [
                np.full(len(keys), _SHIFT),
                _SLOPE * centred,
                _BEND * np.exp(-((place[:, None] - np.arange(_KNOTS)) ** 2)),
                _LABEL * has_label,
                _LABEL_SLOPE * has_label * centred[:, None],
            ]
        )
        self._weights = np.zeros(self._features.shape[1])

    def count(self, stratum: int, *, wrong: bool) -> None:
        self._checked[stratum] += 1
        self._wrong[stratum] += wrong

    def refit(self) -> Floats:
        """Refit the regression, and return each stratum's expected share of errors."""
        features = self._features
        for _ in range(_NEWTON_STEPS):
            rate = self._rates()
            curvature = (features.T * (self._checked * rate * (1 - rate))) @ features
            gradient = features.T @ (self._wrong - self._checked * rate) - self._weights
            step = np.linalg.solve(curvature + np.eye(len(gradient)), gradient)
            self._weights += step / max(1, np.abs(features @ step).max())
        return self._rates()

    def _rates(self) -> Floats:
        log_odds = self._claimed + self._features @ self._weights
        return np.asarray(1 / (1 + np.exp(-log_odds.clip(-12, 12))), np.float64)


def _label_groups(labels: Sequence[Hashable]) -> Ints:
    """Number the common labels from 1, and return each task's number, or 0 for any other label."""
    common = Counter(labels).most_common(_COMMON_LABELS)
    least = _COMMON_SHARE * len(labels)
    groups = {label: number for number, (label, count) in enumerate(common, 1) if count >= least}
    return np.array([groups.get(label, 0) for label in labels], np.int64)
