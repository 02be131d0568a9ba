"""A rating on ordered choices. Where their names are rising numbers, those are their scores."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import Field

from inference.analysis.agreement import ordinal_alpha
from inference.analysis.shares import Amounts, Measure
from inference.arrays import Ints
from inference.kinds.protocol import Estimator

from ..learning import LearningOrMarking
from ..listed import Listed
from ..spelling import as_number
from .cells import RatingCells, scores_of

_MOST_LEVELS = 30


class Rating(Listed):
    kind, caption = "rating", "Rating on ordered choices"
    cell_format = RatingCells()
    columns = ("score", "low", "high", "posterior")

    choices: list[str] = Field(
        ["1", "2", "3", "4", "5"], max_length=_MOST_LEVELS, description="The lowest first."
    )
    text_model: LearningOrMarking = "off"

    def read(self, text: str) -> str:
        """Return the level that a text names. A number matches in any spelling, such as 1,50."""
        cell, number = super().read(text), as_number(text)
        if cell in self.choices or number is None:
            return cell
        levels = dict(zip(scores_of(self.choices), self.choices, strict=False))
        return levels.get(float(number), cell)

    @property
    def right_means(self) -> str:
        return "A label is right if it is the very level that a reviewer would give."

    def similarity(self, cell: str, other: str) -> float:
        """Return 1 for the same level, falling evenly to 0 for opposite ends of the scale."""
        steps = abs(self.choices.index(cell) - self.choices.index(other))
        return 1 - steps / (len(self.choices) - 1)

    def disputed(self, cells: Sequence[str]) -> bool:
        """Return whether the answers are two levels apart, or one if the scale has only two."""
        return bool(cells) and bool(np.ptp(self._positions(cells)) >= min(2, len(self.choices) - 1))

    @property
    def measures(self) -> list[Measure]:
        scores = list(self._scores().values())
        return [Measure("mean", "mean", scores[0], scores[-1]), *super().measures]

    def amounts(self, cell: str, extra: Mapping[str, str]) -> Amounts:
        if cell not in self.choices:
            return {}
        return {self.measures[0]: self._scores()[cell], **super().amounts(cell, extra)}

    def _scores(self) -> dict[str, float]:
        """Return each level's number. Levels that are not named by numbers are counted from 1."""
        scores = scores_of(self.choices) or range(1, len(self.choices) + 1)
        return dict(zip(self.choices, scores, strict=True))

    def estimator(self) -> Estimator:
        from inference.kinds import rating  # It is slow to import, and most commands don't need it.

        return rating.Rating(self.choices, scores_of(self.choices) or None)

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        return ordinal_alpha(task, self._positions(cells))
