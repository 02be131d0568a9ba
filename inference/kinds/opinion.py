"""The form of a rating in which a task has a mean opinion, which may lie between the choices.

It is the slider's model, with each choice standing for its value.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr

from ..arrays import Floats
from .messages import Beliefs, stamp
from .names import Names
from .slider import Slider


class Opinion(Slider):
    """An answer is one of the `choices`. A worker's bias is in levels.

    Each choice stands for the stretch of the scale that rounds to it. The methods below take and
    return scores on the slider's inner scale, which runs from 0 to 1.
    """

    def __init__(self, choices: Sequence[Any], values: Floats) -> None:
        self._names = Names(choices)
        self.points: Floats = (values - values[0]) / np.ptp(values)
        self._edges = np.array([-np.inf, *(self.points[1:] + self.points[:-1]) / 2, np.inf])
        super().__init__(0, len(choices) - 1)
        self._stamp = stamp((list(choices), values.tolist()))
        self._near_enough = 0.5 / (len(choices) - 1)

    def _encode(self, answer: Any) -> float:
        return float(self.points[self._names.position(answer)])

    def _take_as_given(self, posterior: Floats) -> Floats:
        mean = posterior[:, 0] @ self.points
        variance = (posterior[:, 0] * (self.points - mean[:, None]) ** 2).sum(axis=1)
        # A score is spread evenly over its choice's stretch, which adds a variance of its own.
        return np.column_stack([mean, variance + self._near_enough**2 / 3])

    def normals(self, tasks: Beliefs) -> tuple[Floats, Floats]:
        """Return the mean and standard deviation of each task's score, ignoring its gold."""
        return tasks.belief[:, 0], np.sqrt(tasks.belief[:, 1])

    def chances(self, mean: Floats, sd: Floats) -> Floats:
        """Return the probability that each of these normals gives to each choice's stretch."""
        return np.asarray(np.diff(ndtr((self._edges - mean[:, None]) / sd[:, None]), axis=1))

    def means_by_choice(self, mean: Floats, sd: Floats) -> Floats:
        """Return the mean of each of these normals within each choice's stretch."""
        ends = (self._edges - mean[:, None]) / sd[:, None]
        # A stretch above the mean is mirrored, since a far tail is accurate only below it.
        sign = np.where(ends[:, :-1] > 0, -1.0, 1.0)
        low, high = np.sort([sign * ends[:, :-1], sign * ends[:, 1:]], axis=0)
        log_mass = log_ndtr(high) + np.log(-np.expm1(log_ndtr(low) - log_ndtr(high)))
        at_low, at_high = np.exp(-np.square([low, high]) / 2 - log_mass) / np.sqrt(2 * np.pi)
        return np.asarray(mean[:, None] + sd[:, None] * sign * (at_low - at_high))
