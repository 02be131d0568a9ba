"""A rating on a few ordered choices. `ordinal` has the model, and `slider` serves fine scales."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats
from .messages import Beliefs
from .ordinal import Ordinal
from .protocol import INTERVAL

# Being sure of a choice says little about where in its stretch the score lies, so no tail is taken
# to be thinner than this.
_LEAST_TAIL = 0.02


class Rating(Ordinal):
    """An answer is one of the `choices`, which are listed from lowest to highest.

    `values` are what the choices are worth, by default 1, 2, 3 and so on. In their units, details
    have the expected `score` and a 90% interval from `low` to `high`.
    """

    def __init__(self, choices: Sequence[Any], values: Sequence[float] | None = None) -> None:
        super().__init__(choices)
        self._values = np.array(range(1, len(choices) + 1) if values is None else values, float)
        if len(self._values) != len(choices) or not (np.diff(self._values) > 0).all():
            raise ValueError("Each choice needs one value, greater than the one before.")

    def _answers(self, tasks: Beliefs) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        labels, confidence, details = super()._answers(tasks)
        posterior = self._posterior(tasks)
        score, gold = posterior @ self._values, tasks.has_gold
        low, high = (np.where(gold, score, self._quantile(posterior, share)) for share in INTERVAL)
        for own, *numbers in zip(details, score.tolist(), low.tolist(), high.tolist(), strict=True):
            own.update(zip(("score", "low", "high"), numbers, strict=True))
        return labels, confidence, details

    def _quantile(self, posterior: Floats, share: float) -> Floats:
        """Each choice stands for the stretch of the scale that rounds to it.

        Within a stretch, the distribution is interpolated on the probit scale, as suits a bell.
        """
        values, rows, wanted = self._values, np.arange(len(posterior)), ndtri(share)
        padded = np.pad(values, 1, "reflect", reflect_type="odd")
        edges = (padded[1:] + padded[:-1]) / 2
        below = np.pad(posterior.cumsum(axis=1), ((0, 0), (1, 0)))
        probits = ndtri(below.clip(_LEAST_TAIL, 1 - _LEAST_TAIL))
        level = (probits[:, 1:] < wanted).sum(axis=1)
        start, end = probits[rows, level], probits[rows, level + 1]
        quantile = edges[level] + (wanted - start) / (end - start) * np.diff(edges)[level]
        return np.asarray(quantile.clip(values[0], values[-1]))
