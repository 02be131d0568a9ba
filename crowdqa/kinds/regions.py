"""The base of the kinds whose answer is a list of labelled regions, which are spans or boxes.

A value is a list of objects, and an empty list says that there is nothing to mark. A cell is that
list as compact JSON, sorted and without repeats, so that equal answers have equal cells.
"""

import json
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from inference.arrays import Ints
from inference.kinds.regions.shapes import Box, Span

from .listed import Listed
from .region_cells import MOST_REGIONS, parse_regions
from .spelling import match_choice
from .translation import gettext as _

Region = TypeVar("Region", Span, Box)
# Tools and our own exports write these beside a region. They are allowed, and are not stored.
_IGNORED = frozenset({"confidence", "id", "labels", "score", "text"})
# Agreement is measured on at most this many pairs of answers.
_MOST_PAIRS = 2000


class Regions(Listed, Generic[Region]):
    """A question whose answer marks any number of regions, each with one of the choices."""

    columns: ClassVar[tuple[str, ...]] = ("regions",)
    fewest_choices = 1
    shape: ClassVar[type[Span] | type[Box]]
    noun: ClassVar[str]  # What messages call one region.

    @abstractmethod
    def region(self, given: Mapping[str, Any], label: str) -> Region:
        """Return the region that an object describes, or raise ValueError if it describes none."""

    def check_places(self, regions: Sequence[Region]) -> None:
        """Raise ValueError if a region doesn't lie within the task."""

    def cell(self, value: Any) -> str:
        if not isinstance(value, list | tuple):
            raise ValueError(
                f"Give a list of objects, each with {self._keys}. "
                "An empty list says that there is nothing to mark."
            )
        if len(value) > MOST_REGIONS:
            raise ValueError(f"It has {len(value):,} regions, and the limit is {MOST_REGIONS:,}.")
        regions = []
        for number, given in enumerate(value, 1):
            try:
                regions.append(self._region(given))
            except ValueError as error:
                raise ValueError(f"{self.noun.capitalize()} {number}: {error}") from None
        return self.joined(regions)

    def joined(self, regions: Iterable[Region]) -> str:
        """Return the cell that holds these regions."""
        listed = [region._asdict() for region in sorted(set(regions))]
        return json.dumps(listed, ensure_ascii=False, separators=(",", ":"))

    def value(self, cell: str) -> list[dict[str, Any]]:
        return parse_regions(cell)

    def parts(self, cell: str) -> list[Region]:
        return [self._region(given) for given in self.value(cell)]

    def read(self, text: str) -> str:
        try:
            cell = self.cell(parse_regions(text))
        except ValueError:
            return text  # `check` says what is wrong with it.
        return self.renamed(cell, lambda name: match_choice(name, self.choices) or name)

    def check(self, cell: str) -> None:
        regions = self.parts(self.cell(parse_regions(cell)))
        self.check_places(regions)
        super().check(cell)

    def posted(self, inputs: list[str]) -> Any:
        """Return the list that the widget sent as JSON in its one input."""
        if (text := super().posted(inputs)) is None:
            return None
        try:
            return parse_regions(text)
        except ValueError:
            return text  # `cell` refuses it.

    def describe(self, cell: str, *, swapped: bool = False) -> str:
        counts = Counter(region.label for region in self.parts(cell))
        return ", ".join(f"{n} × {label}" for label, n in counts.items()) or _("Nothing to mark")

    def describe_bias(self, bias: float | None) -> str:
        which = "many" if (bias or 0) > 0 else "few"
        return f"Marks {abs(bias or 0):.2f} too {which} on a task."

    def names(self, cell: str) -> list[str]:
        try:
            return list(dict.fromkeys(region.label for region in self.parts(cell)))
        except ValueError:
            return []  # It is a file's text, which `check` will refuse.

    def renamed(self, cell: str, rename: Callable[[str], str]) -> str:
        return self.joined(one._replace(label=rename(one.label)) for one in self.parts(cell))

    def completed(self, probabilities: dict[str, float]) -> dict[str, float]:
        raise ValueError(f"A question of {self.kind} takes none. Give the regions as the label.")

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        """Return Krippendorff's alpha, with 1 − F1 as the distance between two answers.

        The distances within tasks, and between any two answers, are each averaged over a sample.
        """
        by_task, rng = defaultdict(list), np.random.default_rng(0)
        for row, key in enumerate(task.tolist()):
            by_task[key].append(row)
        pairable = [row for rows in by_task.values() if len(rows) > 1 for row in rows]
        rows = rng.permutation(pairable)[:_MOST_PAIRS].tolist()

        def distance(row: int, among: list[int]) -> float:
            other = among[rng.integers(len(among) - 1)]
            return 1 - self.similarity(cells[row], cells[among[-1] if other == row else other])

        observed = sum(distance(row, by_task[task[row]]) for row in rows)
        expected = sum(distance(row, pairable) for row in rows)
        return 1 - observed / expected if expected else None

    @property
    def _keys(self) -> str:
        *first, last = self.shape._fields
        return f"{', '.join(first)} and {last}"

    def _region(self, given: Any) -> Region:
        if not isinstance(given, Mapping):
            raise ValueError(f"Give an object with {self._keys}.")
        if missing := [key for key in self.shape._fields if key not in given]:
            raise ValueError(f"It has no {missing[0]!r}. Give {self._keys}.")
        if strays := [k for k in given if k not in self.shape._fields and k not in _IGNORED]:
            raise ValueError(f"{str(strays[0])[:100]!r} is not known. Give only {self._keys}.")
        if isinstance(label := given["label"], bool) or not isinstance(label, str | int):
            raise ValueError("Give its label as a text.")
        return self.region(given, str(label))
