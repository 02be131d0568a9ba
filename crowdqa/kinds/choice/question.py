"""One of several choices, in no order."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from inference.analysis.agreement import krippendorff_alpha
from inference.arrays import Ints
from inference.kinds.choice import Choice as Estimator

from ..base import TaskContent
from ..classes import Classes
from ..learning import LearningOrMarking
from .cells import ChoiceCells


class Choice(Classes):
    kind, caption = "choice", "One choice"
    cell_format = ChoiceCells()
    takes_own_choices = True

    text_model: LearningOrMarking = "off"

    def for_task(self, task: TaskContent) -> Self:
        if not (own := task.choices.get(str(self.id))):
            return self
        return self.model_copy(
            update={"choices": list(own), "retired_choices": [], "descriptions": {}, "examples": {}}
        )

    def _from_parts(
        self, renamed: str, listed: Mapping[str, list[float]], members: Mapping[str, int]
    ) -> tuple[str, float | None, dict[str, float]]:
        # A long posterior lists only its likelier choices. The others share what is left equally.
        left = max(1 - sum(map(sum, listed.values())), 0.0)
        each = left / max(len(self.choices) - sum(map(len, listed.values())), 1)
        shares = {name: each * count for name, count in members.items()}
        for name, own in listed.items():
            shares[name] = min(shares[name] + sum(own) - each * len(own), 1.0)
        best = max(renamed, *shares, key=lambda name: round(shares[name], 9))
        return best, shares[best], shares

    def estimator(self) -> Estimator:
        return Estimator(self.choices)

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        numbers = {cell: number for number, cell in enumerate(set(cells))}
        return krippendorff_alpha(task, np.array([numbers[cell] for cell in cells], np.int64))
