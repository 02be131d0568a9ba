"""The base of the kinds whose answers come from a list of choices."""

from collections.abc import Callable, Sequence
from math import isclose
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from inference.analysis.agreement import krippendorff_alpha
from inference.analysis.shares import Measure
from inference.arrays import Ints

from .base import Question, not_a_choice
from .spelling import match_choice

# Rounding may leave probabilities this far from a sum of 1.
_ROUNDING = 0.05


class Listed(Question):
    """A question whose answer is one of its choices. A subclass may allow several."""

    columns: ClassVar[tuple[str, ...]] = ("posterior",)
    value_type: ClassVar[Any] = str
    fewest_choices: ClassVar[int] = 2

    choices: list[str] = Field([], description="What can be answered.")
    retired_choices: list[str] = Field(
        [], description="No longer offered. Answers that gave them still count."
    )
    descriptions: dict[str, str] = Field(
        {}, description="What each choice means. Workers see it on the choice's button."
    )
    examples: dict[str, list[str]] = Field(
        {}, description="Examples of each choice. Workers see them with the instructions."
    )

    @property
    def allowed(self) -> list[str]:
        return self.choices

    @property
    def offered(self) -> list[str]:
        return [choice for choice in self.choices if choice not in self.retired_choices]

    def cell(self, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise ValueError("Give one of the choices, as a text.")
        return str(value)

    def value(self, cell: str) -> Any:
        return cell

    def read(self, text: str) -> str:
        return match_choice(text, self.choices) or text

    def check(self, cell: str) -> None:
        for name in self.names(cell):
            if name not in self.choices:
                raise ValueError(not_a_choice(name, self.choices))

    def options(self, *, swapped: bool = False) -> list[tuple[str, str]]:
        return [(choice, choice) for choice in self.offered]

    def names(self, cell: str) -> list[str]:
        return [cell]

    def renamed(self, cell: str, rename: Callable[[str], str]) -> str:
        return rename(cell)

    def completed(self, probabilities: dict[str, float]) -> dict[str, float]:
        """Check a model's probabilities, and return them as they are stored.

        Choices that are left out share the remaining probability, so if only one is left out, it is
        given all of that. Rounding errors in the total are corrected.
        """
        total = sum(probabilities.values())
        left_out = [choice for choice in self.offered if choice not in probabilities]
        if len(left_out) == 1 and total <= 1:
            return {**probabilities, left_out[0]: round(1 - total, 12)}
        if not total or total > 1 + _ROUNDING or (not left_out and total < 1 - _ROUNDING):
            raise ValueError(f"They must add up to 1, and add up to {total:.3g}.")
        if (total > 1 or not left_out) and not isclose(total, 1):
            return {choice: round(share / total, 12) for choice, share in probabilities.items()}
        return probabilities

    @property
    def measures(self) -> list[Measure]:
        return [Measure("share", choice) for choice in self.offered]

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        return krippendorff_alpha(task, self._positions(cells))

    def _positions(self, cells: Sequence[str]) -> Ints:
        position = {choice: number for number, choice in enumerate(self.choices)}
        return np.array([position[cell] for cell in cells], np.int64)
