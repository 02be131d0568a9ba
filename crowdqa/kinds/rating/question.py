"""A rating on ordered choices. Where their names are rising numbers, those are their scores."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import isfinite

import numpy as np
from pydantic import Field

from inference.analysis.agreement import ordinal_alpha
from inference.arrays import Ints
from inference.kinds.rating import Rating as Estimator

from ..listed import Listed

_MOST_LEVELS = 30


class Rating(Listed):
    kind, caption = "rating", "Rating on ordered choices"
    columns = ("score", "low", "high", "posterior")

    choices: list[str] = Field(
        ["1", "2", "3", "4", "5"], max_length=_MOST_LEVELS, description="The lowest first."
    )

    @property
    def right_means(self) -> str:
        return "A label is right if it is the very level that a reviewer would give."

    def similarity(self, cell: str, other: str) -> float:
        """Return 1 for the same level, falling evenly to 0 for opposite ends of the scale."""
        steps = abs(self.choices.index(cell) - self.choices.index(other))
        return 1 - steps / (len(self.choices) - 1)

    def disputed(self, cells: Sequence[str]) -> bool:
        """Neighbours are a near miss, unless they are the whole scale."""
        return bool(cells) and bool(np.ptp(self._positions(cells)) >= min(2, len(self.choices) - 1))

    def estimator(self) -> Estimator:
        with suppress(ValueError):
            scores = list(map(float, self.choices))
            if isfinite(sum(scores)) and all(one < other for one, other in pairwise(scores)):
                return Estimator(self.choices, scores)
        return Estimator(self.choices)

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        return ordinal_alpha(task, self._positions(cells))
