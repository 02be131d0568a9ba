"""A question that takes any number of picks. A value is a list, and a cell joins them by |."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from inference.analysis import branches
from inference.analysis.agreement import krippendorff_alpha
from inference.arrays import Ints
from inference.kinds.protocol import Estimator

from ..base import not_a_choice
from ..classes import Classes, Grounds
from ..learning import Learning
from ..listed import Listed
from ..spelling import match_choice
from ..translation import gettext as _
from .cells import NONE_APPLY, SEPARATOR, MultiCells, joined, picks_of


class Multi(Classes):
    kind, caption = "multi", "Any number of choices"
    value_type = list[str]
    cell_format = MultiCells()

    least: int = Field(0, ge=0, description="The fewest picks. With 0, “None apply” is offered.")
    most: int | None = Field(None, ge=1, description="The most picks.")
    text_model: Learning = "off"

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        for choice in self.choices:
            if SEPARATOR in choice or choice == NONE_APPLY:
                raise ValueError(f"{choice!r} can't be a choice: files join picks with |.")
        if self.least > min(self.most or self.least, len(self.offered)):
            raise ValueError(f"Nobody could pick at least {self.least}.")
        return self

    def cell(self, value: Any) -> str:
        if not isinstance(value, list | tuple):
            raise ValueError("Give a list of choices. An empty one says that none apply.")
        picks = [Listed.cell(self, pick) for pick in value]
        for pick in picks:
            if SEPARATOR in pick or pick in ("", NONE_APPLY):
                raise ValueError(not_a_choice(pick, self.offered))
        return joined(picks)

    def value(self, cell: str) -> list[str]:
        place = {choice: number for number, choice in enumerate(self.choices)}
        return sorted(self.names(cell), key=lambda pick: place.get(pick, len(place)))

    def read(self, text: str) -> str:
        picks = (pick.strip() for pick in self.names(text.strip()))
        return joined(match_choice(pick, self.choices) or pick for pick in picks if pick)

    def check(self, cell: str) -> None:
        """Check the number of picks too. Results keep to those limits, so every answer must."""
        super().check(cell)
        picks = len(self.names(cell))
        if picks < self.least:
            raise ValueError(_("Pick at least %d.") % self.least)
        if picks > (self.most or picks):
            raise ValueError(_("Pick at most %d.") % self.most)

    def posted(self, inputs: list[str]) -> list[str] | None:
        """Return the ticked choices. The box "None apply" sends an empty text, and is left out."""
        return list(filter(None, inputs)) if inputs else None

    def describe(self, cell: str, *, swapped: bool = False) -> str:
        return ", ".join(self.value(cell)) or _("None apply")

    def describe_bias(self, bias: float | None) -> str:
        return f"Ticks {abs(bias or 0):.2f} too {'many' if (bias or 0) > 0 else 'few'} on a task."

    def reply_schema(self) -> dict[str, Any]:
        limits = {"minItems": self.least, "maxItems": self.most or len(self.offered)}
        return {"type": "array", "items": super().reply_schema(), **limits}

    @property
    def right_means(self) -> str:
        return "A label is right if it has all the picks that a reviewer would make, and no other."

    def parts(self, cell: str) -> list[str]:
        return self.names(cell)

    def similarity(self, cell: str, other: str) -> float:
        """Return the share of the options that both answers pick, or both leave out."""
        return 1 - self.compare(cell, other).mistakes / len(self.choices)

    def names(self, cell: str) -> list[str]:
        return picks_of(cell)

    def renamed(self, cell: str, rename: Callable[[str], str]) -> str:
        return joined(map(rename, self.names(cell)))

    def completed(self, probabilities: dict[str, float]) -> dict[str, float]:
        """Return them unchanged. Each is the chance of one option, so they need not add up to 1."""
        return probabilities

    def likeliest(self, probabilities: Mapping[str, float]) -> str:
        ranked = sorted(probabilities, key=probabilities.__getitem__, reverse=True)
        likely = sum(share > 0.5 for share in probabilities.values())
        return joined(ranked[: max(likely, self.least)][: self.most])

    def probability_of(self, cell: str, probabilities: Mapping[str, float]) -> float | None:
        picks = set(self.names(cell))
        if not picks <= probabilities.keys():
            return None
        return prod(p if option in picks else 1 - p for option, p in probabilities.items())

    def pooled(self, probabilities: Sequence[float]) -> float:
        return max(probabilities)

    def learn_habits(
        self, depth: int, tasks: Iterable[tuple[Mapping[int, Any], str]]
    ) -> branches.Habits | None:
        return branches.learn_ticking(self.level(depth), (answers for answers, _ in tasks))

    def _branch_shares(self, level: branches.Level, grounds: Grounds) -> dict[str, float]:
        by_options = branches.of_any_option(level, grounds.posterior)
        if not (grounds.answers and grounds.habits):
            return by_options
        by_ticks = branches.of_ticks(level, grounds.answers, grounds.habits)
        if not grounds.has_models:
            return by_ticks
        # Only the options' probabilities know of the predictions.
        return {name: (share + by_options[name]) / 2 for name, share in by_ticks.items()}

    def _likeliest_branches(self, shares: Mapping[str, float], renamed: str) -> str:
        # Several picks may fall under one branch, so a minimum above one no longer holds.
        return self.model_copy(update={"least": min(self.least, 1)}).likeliest(shares)

    def estimator(self) -> Estimator:
        from inference.kinds import multi  # It is slow to import, and most commands don't need it.

        return multi.Multi(self.choices, least=self.least, most=self.most)

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        """Return Krippendorff's alpha, counting each option of each task as a yes or a no."""
        size = len(self.choices)
        ticks = {cell: np.isin(self.choices, self.names(cell)) for cell in set(cells)}
        units = (task[:, None] * size + np.arange(size)).ravel()
        return krippendorff_alpha(units, np.array([ticks[c] for c in cells], np.int64).ravel())
