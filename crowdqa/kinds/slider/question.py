"""A rating between two ends, whose value is a number. If it has few steps, each is a button."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import isclose
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from inference.analysis.agreement import interval_alpha
from inference.analysis.shares import Amounts, Measure
from inference.arrays import Ints
from inference.kinds.slider import NEAR_ENOUGH, tidy
from inference.kinds.slider import Slider as Estimator

from ..base import BUTTONS, Question
from ..learning import Learning
from ..translation import gettext as _
from .cells import FINEST_STEP, SliderCells

_MOST_BUTTONS = 11
_LARGEST = 1e9
# Answers further apart than this share of the scale are a dispute.
_FAR = 0.4


class Slider(Question):
    kind, caption = "rating", "Rating on a scale of numbers"
    value_type = float
    variant = "slider"
    cell_format = SliderCells()
    columns = ("score", "low", "high")

    low: float = Field(0, ge=-_LARGEST, description="The low end of a scale of numbers.")
    high: float = Field(100, le=_LARGEST, description="Its high end.")
    step: float = Field(1, ge=FINEST_STEP, description="Between one answer and the next.")
    text_model: Learning = "off"

    @classmethod
    def fits(cls, settings: Mapping[str, Any]) -> bool:
        return super().fits(settings) and bool(settings.keys() & {"low", "high", "step"})

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.low + self.step > self.high:
            raise ValueError("The high end must be at least one step above the low end.")
        return self

    @property
    def template(self) -> Path:
        return BUTTONS if self.options() else super().template

    @property
    def _span(self) -> float:
        return self.high - self.low

    def cell(self, value: Any) -> str:
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(value, bool) and self.low <= float(value) <= self.high:
                return str(tidy(float(value)))

        ends = {"low": tidy(self.low), "high": tidy(self.high)}
        raise ValueError(_("Give a number from %(low)s to %(high)s.") % ends)

    def value(self, cell: str) -> float:
        return tidy(float(cell))

    def read(self, text: str) -> str:
        with suppress(ValueError):
            return self.cell(self.cell_format.standardise(text))
        return text

    def check(self, cell: str) -> None:
        self.cell(cell)

    def check_limits(self, cell: str) -> None:
        steps = (float(cell) - self.low) / self.step
        if not isclose(steps, round(steps), abs_tol=1e-6) and float(cell) != self.high:
            raise ValueError(_("Give a number in steps of %s.") % tidy(self.step))

    def options(self, *, swapped: bool = False) -> list[tuple[str, str]]:
        steps = round(self._span / self.step)
        if steps >= _MOST_BUTTONS or not isclose(steps * self.step, self._span):
            return []
        cells = [str(tidy(self.low + number * self.step)) for number in range(steps + 1)]
        return list(zip(cells, cells, strict=True))

    def reply_schema(self) -> dict[str, Any]:
        whole = float(self.low).is_integer() and float(self.step).is_integer()
        ends = {"minimum": tidy(self.low), "maximum": tidy(self.high)}
        return {"type": "integer" if whole else "number", **ends}

    @property
    def tolerance(self) -> float:
        return NEAR_ENOUGH * self._span

    @property
    def right_means(self) -> str:
        return f"A label is right if it is within {self.tolerance:.10g} of a reviewer's answer."

    def similarity(self, cell: str, other: str) -> float:
        """Return 1 for the same number, falling evenly to 0 for opposite ends of the scale."""
        return 1 - abs(float(cell) - float(other)) / self._span

    def disputed(self, cells: Sequence[str]) -> bool:
        return bool(cells) and bool(np.ptp(list(map(float, cells))) > _FAR * self._span)

    @property
    def measures(self) -> list[Measure]:
        return [Measure("mean", "mean", self.low, self.high)]

    def amounts(self, cell: str, extra: Mapping[str, str]) -> Amounts:
        return {self.measures[0]: float(cell)}

    def estimator(self) -> Estimator:
        return Estimator(self.low, self.high, self.step)

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        return interval_alpha(task, np.array(cells, float))
