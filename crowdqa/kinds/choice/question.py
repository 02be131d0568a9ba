"""One of several choices, in no order."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from inference.analysis import branches
from inference.analysis.agreement import krippendorff_alpha
from inference.arrays import Ints
from inference.kinds.choice import Choice as Estimator

from ..base import TaskContent
from ..classes import Classes, Grounds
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

    def learn_habits(
        self, depth: int, tasks: Iterable[tuple[Mapping[int, Any], str]]
    ) -> branches.Habits | None:
        return branches.learn_near_misses(self.level(depth), tasks)

    def _branch_shares(self, level: branches.Level, grounds: Grounds) -> dict[str, float]:
        return branches.of_one_choice(level, grounds.posterior, grounds.answers, grounds.habits)

    def _likeliest_branches(self, shares: Mapping[str, float], renamed: str) -> str:
        return max(renamed, *shares, key=lambda name: round(shares[name], 9))

    def estimator(self) -> Estimator:
        return Estimator(self.choices)

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        numbers = {cell: number for number, cell in enumerate(set(cells))}
        return krippendorff_alpha(task, np.array([numbers[cell] for cell in cells], np.int64))
