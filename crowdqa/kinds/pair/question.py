"""A question about which of two is better. An answer names a side in the task's own order."""

from collections.abc import Mapping

from pydantic import Field, field_validator

from inference.analysis.shares import Amounts, Measure
from inference.kinds.pair import LEFT, RIGHT, TIE
from inference.kinds.pair import Pair as Estimator

from ..base import Question
from ..listed import Listed
from ..translation import gettext as _
from .cells import PairCells

# Wherever one of these is listed, it is the tie. Otherwise the third name is.
_TIES = {TIE, "tied", "draw", "same", "equal", "even", "both", "neither"}


class Pair(Listed):
    kind, caption = "pair", "The better of two"
    cell_format = PairCells()

    choices: list[str] = Field(
        [LEFT, RIGHT, TIE], description="Names for the first side, the second, and a tie."
    )
    left: str = Field("left", min_length=1, description="The column with a pair's first side.")
    right: str = Field("right", min_length=1, description="The column with its second side.")
    left_item: str = Field(
        "left_item", min_length=1, description="The column that names the first side's model."
    )
    right_item: str = Field(
        "right_item", min_length=1, description="The column that names the second side's model."
    )
    shuffle: bool = Field(True, description="Show half of the workers the sides the other way.")
    comparisons: int | None = Field(
        None, ge=1, description="The most pairs to make from a list of outputs."
    )

    @field_validator("choices")
    @classmethod
    def _sides_then_tie(cls, names: list[str]) -> list[str]:
        names = sorted(names, key=lambda name: name.casefold() in _TIES)
        if len(names) == 2 and names[1].casefold() not in _TIES:
            return [*names, TIE]
        if len(names) != 3:
            raise ValueError("Name the first side, the second, and a tie.")
        return names

    @property
    def sides(self) -> tuple[str, ...]:
        return self.left, self.right

    def reinterprets(self, old: Question, old_choices: list[str]) -> bool:
        """Return whether the names have moved, since a name's place says which side it is."""
        return isinstance(old, Pair) and self.choices != old_choices

    def may_swap(self, extra: Mapping[str, str]) -> bool:
        return self.shuffle and all(map(extra.get, self.sides))

    def options(self, *, swapped: bool = False) -> list[tuple[str, str]]:
        first, second, tie = self.choices
        in_order = [second, first, tie] if swapped else self.choices
        captions = _("A is better"), _("B is better"), _("A tie")
        return [pair for pair in zip(in_order, captions, strict=True) if pair[0] in self.offered]

    def describe(self, cell: str, *, swapped: bool = False) -> str:
        return dict(self.options(swapped=swapped)).get(cell, cell)

    def describe_bias(self, bias: float | None) -> str:
        return (
            f"Leans {abs(bias or 0):.2f} to side {'B' if (bias or 0) > 0 else 'A'} of the screen."
        )

    def estimator(self) -> Estimator:
        first, second, tie = self.choices
        return Estimator((first, tie, second))

    def outcome(self, cell: str, *, swapped: bool) -> str:
        """Return the side of the screen that an answer names, which is what a ranking takes."""
        return ((RIGHT, LEFT, TIE) if swapped else (LEFT, RIGHT, TIE))[self.choices.index(cell)]

    def items(self, extra: Mapping[str, str]) -> tuple[str, str] | None:
        """Return the two items that a task compares, if it names them."""
        left, right = extra.get(self.left_item), extra.get(self.right_item)
        return (left, right) if left and right else None

    def points(self, cell: str) -> float:
        """Return what an answer is worth to the first side: 1 for a win, and a half for a tie."""
        return (1.0, 0.0, 0.5)[self.choices.index(cell)]

    @property
    def measured_columns(self) -> tuple[str, ...]:
        return self.left_item, self.right_item

    def amounts(self, cell: str, extra: Mapping[str, str]) -> Amounts:
        """Add each item's win rate to the sides' shares. A side with no item stands for itself."""
        if cell not in self.choices:
            return {}
        first, second = self.items(extra) or self.choices[:2]
        points = {first: self.points(cell), second: 1 - self.points(cell)}
        rates = {Measure("win_rate", item): won for item, won in points.items() if first != second}
        return {**rates, **super().amounts(cell, extra)}
