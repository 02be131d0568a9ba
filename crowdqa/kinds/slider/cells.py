"""A file writes a place on a scale as a number, with a point or a decimal comma."""

import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from math import ceil, floor, log10
from typing import TYPE_CHECKING, Any, ClassVar, cast

from inference.kinds.slider import tidy

from ..base import Question
from ..cell_format import AnswerColumn, CellError, SingleValues
from ..spelling import as_number

if TYPE_CHECKING:
    from .question import Slider

FINEST_STEP = 1e-9
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def number_in(cell: str) -> float:
    """Return the number that a cell holds, or raise CellError."""
    if _THOUSANDS.fullmatch(cell):
        raise CellError(cell, "whose comma may mark thousands or decimals. Rewrite it.")
    if (number := as_number(cell)) is None:
        raise CellError(
            cell,
            "which is not a number.",
            "If the ratings are words, list them lowest first with --order. If it means no answer, "
            "give it to --missing.",
        )
    return float(number)


def check_near(number: float, low: float, high: float) -> None:
    """Refuse a number that is so far outside a scale that it must be on another one."""
    if abs(number - (low + high) / 2) > high - low:
        raise ValueError(f"{number:g} is far outside the scale from {low:g} to {high:g}.")


class SliderCells(SingleValues):
    has_scale = True
    options: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "scale": {
            "type": float,
            "nargs": 2,
            "metavar": ("LOW", "HIGH"),
            "help": "a slider's two ends",
        }
    }

    def clean(self, column: AnswerColumn, choices: Sequence[str]) -> None:
        column.unwrap()
        column.drop_missing()
        column.rewrite(self.standardise)
        # On a slider, -1 is a number like any other, even if no worker happened to give it.
        column.clear_missing_gold([cell for cell in column.gold() if as_number(cell)])

    def standardise(self, text: str) -> str:
        return as_number(text) or text

    def settings(self, cells: Collection[str], options: Mapping[str, Any]) -> dict[str, Any]:
        """Return a scale that holds the numbers, in steps as fine as their last decimal place."""
        numbers = {cell: number_in(cell) for cell in cells}
        low, high = options.get("scale") or _round_ends(numbers.values())
        for cell, number in numbers.items():
            if low < high and not low <= number <= high:
                raise CellError(cell, f"which is outside --scale {low:g} {high:g}.")
        places = max(map(_decimal_places, {low, *numbers.values()}))
        return {"low": low, "high": high, "step": max(tidy(10.0**-places), FINEST_STEP)}

    def summary(self, question: Question) -> str:
        low, high = _ends(question)
        return f"The ratings were read as a slider from {low:g} to {high:g}."

    def closest(self, question: Question, text: str) -> str:
        return str(tidy(number_in(text)))

    def predicted(self, question: Question, text: str) -> str:
        """Return a model's number, moved to the nearer end if it lies a little beyond the scale."""
        number, (low, high) = number_in(text), _ends(question)
        check_near(number, low, high)
        return question.cell(min(max(number, low), high))


def _ends(question: Question) -> tuple[float, float]:
    slider = cast("Slider", question)
    return slider.low, slider.high


def _round_ends(numbers: Collection[float]) -> tuple[float, float]:
    """Return whole ends around the numbers, or finer ones if the numbers lie close together."""
    least, greatest = min(numbers), max(numbers)
    unit = min(10.0 ** ceil(log10(greatest - least or 1)), 1)
    low, high = floor(tidy(least / unit)), ceil(tidy(greatest / unit))
    return tidy(low * unit), tidy(max(high, low + 1) * unit)


def _decimal_places(number: float) -> int:
    exponent = Decimal(str(tidy(number))).as_tuple().exponent
    return max(-exponent, 0) if isinstance(exponent, int) else 0
