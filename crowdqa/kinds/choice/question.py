"""One of several choices, in no order."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field

from inference.analysis.agreement import krippendorff_alpha
from inference.arrays import Ints
from inference.kinds.choice import Choice as Estimator

from ..base import TaskContent
from ..listed import Listed
from .cells import ChoiceCells


class Choice(Listed):
    kind, caption = "choice", "One choice"
    cell_format = ChoiceCells()
    takes_own_choices = True

    text_model: Literal["off", "classifier", "ranker"] = Field(
        "off",
        description="Learn from workers' answers to texts. A classifier takes the choices as "
        "categories. A ranker is a second marker, and takes them as grades, the lowest first.",
    )

    def for_task(self, task: TaskContent) -> Self:
        if not (own := task.choices.get(str(self.id))):
            return self
        return self.model_copy(
            update={"choices": list(own), "retired_choices": [], "descriptions": {}, "examples": {}}
        )

    def estimator(self) -> Estimator:
        return Estimator(self.choices)

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        numbers = {cell: number for number, cell in enumerate(set(cells))}
        return krippendorff_alpha(task, np.array([numbers[cell] for cell in cells], np.int64))
