"""The base of the kinds whose choices are classes, which have no order and may form a tree."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Self

from pydantic import Field

from . import tree
from .listed import Listed


class Classes(Listed):
    may_be_tree = True

    choices: list[str] = Field(
        [], description="What can be answered. Names such as “Billing / Refund” form a tree."
    )

    def rolled_up(self, depth: int) -> Self:
        choices = list(self._members(depth))
        offered = {tree.ancestor(choice, depth) for choice in self.offered}
        retired = [choice for choice in choices if choice not in offered]
        return self.model_copy(update={"choices": choices, "retired_choices": retired})

    def roll_up(
        self, cell: str, posterior: Mapping[str, float], depth: int
    ) -> tuple[str, float | None, dict[str, float]]:
        renamed = self.renamed(cell, lambda name: tree.ancestor(name, depth))
        if not posterior:
            return renamed, None, {}
        listed = defaultdict(list)
        for choice, share in posterior.items():
            listed[tree.ancestor(choice, depth)].append(share)
        return self._from_parts(renamed, listed, self._members(depth))

    @abstractmethod
    def _from_parts(
        self, renamed: str, listed: Mapping[str, list[float]], members: Mapping[str, int]
    ) -> tuple[str, float | None, dict[str, float]]:
        """Return what `roll_up` does, from the listed probabilities of each ancestor's choices.

        `members` has the number of choices under each ancestor. `renamed` is the answer that the
        old one falls under.
        """

    def _members(self, depth: int) -> Mapping[str, int]:
        return _count_members(tuple(self.choices), depth)


@lru_cache(maxsize=64)
def _count_members(choices: tuple[str, ...], depth: int) -> Mapping[str, int]:
    return Counter(tree.ancestor(choice, depth) for choice in choices)
