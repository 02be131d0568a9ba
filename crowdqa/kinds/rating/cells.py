"""A file writes a rating as a number, or as one of some ordered words."""

from collections.abc import Collection, Mapping
from math import isclose
from typing import Any, ClassVar

import numpy as np

from inference.kinds.slider import tidy

from ..base import Question
from ..cell_format import CellError, SingleValues
from ..slider.cells import SliderCells, check_near, number_in
from ..spelling import as_number, match_choice

# Whole numbers are ordered choices on a scale with up to this many levels, such as 0 to 10.
_MOST_WHOLE_LEVELS = 11
# Numbers with any other spacing, such as half stars, may have this many.
_MOST_OTHER_LEVELS = 7


def levels_for(numbers: Collection[float]) -> list[float]:
    """Return a few evenly spaced levels that hold all the numbers, or none for a slider."""
    used = sorted(set(numbers))
    if len(used) == 1:  # A rating says nothing unless there are choices on either side of it.
        return [tidy(used[0] + step) for step in (-1, 0, 1)]
    if used[-1] - used[0] < _MOST_WHOLE_LEVELS and all(number % 1 == 0 for number in used):
        return list(range(int(used[0]), int(used[-1]) + 1))
    step = float(np.diff(used).min())
    steps = [(number - used[0]) / step for number in used]
    if steps[-1] + 0.5 > _MOST_OTHER_LEVELS or not all(isclose(n, round(n)) for n in steps):
        return []
    return [tidy(used[0] + step * level) for level in range(round(steps[-1]) + 1)]


def scores_of(choices: Collection[str]) -> list[float]:
    """Return the choices as numbers if they are all numbers and rise, or else an empty list."""
    scores = [float(number) for choice in choices if (number := as_number(choice))]
    return scores if len(scores) == len(choices) and scores == sorted(set(scores)) else []


class RatingCells(SingleValues):
    has_scale = True
    options: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "order": {"metavar": "BAD,OK,GOOD", "help": "the choices, lowest first"},
        **SliderCells.options,
    }

    def settings(self, cells: Collection[str], options: Mapping[str, Any]) -> dict[str, Any]:
        """Return ordered choices if the ratings fit on a few levels, and otherwise a slider."""
        if order := options.get("order"):
            if "scale" in options:
                raise ValueError("Give --order or --scale, not both.")
            return {"choices": _ordered(order, cells)}
        if "scale" not in options and (levels := levels_for(list(map(number_in, cells)))):
            return {"choices": list(map(str, levels))}
        return SliderCells().settings(cells, options)

    def summary(self, question: Question) -> str:
        return f"The ratings were read as ordered choices: {', '.join(question.allowed)}."

    def closest(self, question: Question, text: str) -> str:
        """Return the level that the text names. A number between levels goes to the nearest."""
        scores = scores_of(question.allowed)
        if not scores:
            return super().closest(question, text)
        check_near(number := number_in(text), scores[0], scores[-1])
        return question.allowed[int(np.abs(np.subtract(scores, number)).argmin())]

    def written(self, question: Question, value: Any) -> object:
        number = as_number(value)
        return tidy(float(number)) if number and str(tidy(float(number))) == value else value


def _ordered(order: str, cells: Collection[str]) -> list[str]:
    choices = [choice.strip() for choice in order.split("|" if "|" in order else ",")]
    for cell in cells:
        if match_choice(cell, choices) is None:
            raise CellError(cell, f"which is not in --order: {', '.join(map(repr, choices))}.")
    return choices
