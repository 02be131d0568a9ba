"""The base of the kinds whose choices are classes, which have no order and may form a tree."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

from pydantic import Field

from inference.analysis.branches import Habits, Level

from . import tree
from .listed import Listed


class Grounds(NamedTuple):
    """What a task's result is rolled up from."""

    cell: str
    posterior: Mapping[str, float]
    answers: Mapping[int, Any] = {}  # Each worker's answer, as a value.
    habits: Habits | None = None
    has_models: bool = False  # Whether the posterior rests on predictions too.


class Classes(Listed):
    may_be_tree = True

    choices: list[str] = Field(
        [], description="What can be answered. Names such as “Billing / Refund” form a tree."
    )

    def rolled_up(self, depth: int) -> Self:
        choices = list(self.level(depth).sizes)
        offered = {tree.ancestor(choice, depth) for choice in self.offered}
        retired = [choice for choice in choices if choice not in offered]
        return self.model_copy(update={"choices": choices, "retired_choices": retired})

    def level(self, depth: int) -> Level:
        return _level(tuple(self.choices), depth)

    def roll_up(self, depth: int, grounds: Grounds) -> tuple[str, float | None, dict[str, float]]:
        """Return a result's cell, confidence and posterior as answers to `rolled_up`."""
        cell = self.renamed(grounds.cell, lambda name: tree.ancestor(name, depth))
        if not grounds.posterior:
            return cell, None, {}
        shares = self._branch_shares(self.level(depth), grounds)
        # As at any depth, a task with a single answer keeps that answer.
        if len(grounds.answers) != 1 or grounds.has_models:
            cell = self._likeliest_branches(shares, cell)
        return cell, self.probability_of(cell, shares), shares

    @abstractmethod
    def learn_habits(
        self, depth: int, tasks: Iterable[tuple[Mapping[int, Any], str]]
    ) -> Habits | None:
        """Learn what `roll_up` needs to know of workers, from tasks' answers and result cells."""

    @abstractmethod
    def _branch_shares(self, level: Level, grounds: Grounds) -> dict[str, float]: ...

    @abstractmethod
    def _likeliest_branches(self, shares: Mapping[str, float], renamed: str) -> str:
        """Return the best cell. `renamed` is the one that the result itself falls under."""


@lru_cache(maxsize=64)
def _level(choices: tuple[str, ...], depth: int) -> Level:
    branch_of = {choice: tree.ancestor(choice, depth) for choice in choices}
    return Level(branch_of, Counter(branch_of.values()))
