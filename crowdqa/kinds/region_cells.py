"""A file writes spans or boxes as a JSON list of objects."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .cell_format import CellFormat

if TYPE_CHECKING:
    from .base import Question

# The most regions that one answer may have.
MOST_REGIONS = 50_000


def parse_regions(text: str) -> list[Any]:
    """Return the list that a text holds as JSON, or raise ValueError."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), list):
            return found
    raise ValueError("Give the regions as a JSON list, or [] if there is nothing to mark.")


def objects_in(cell: str) -> list[dict[str, Any]]:
    """Return the objects of a file's cell. It has none if it can't be read."""
    try:
        return [given for given in parse_regions(cell) if isinstance(given, dict)]
    except ValueError:
        return []


class RegionCells(CellFormat):
    takes_answers_as_choices = True

    def settings(self, cells: Collection[str], options: Mapping[str, Any]) -> dict[str, Any]:
        labels = (given.get("label") for cell in cells for given in objects_in(cell))
        return {"choices": sorted({str(one) for one in labels if one is not None}), **options}

    def closest(self, question: "Question", text: str) -> str:
        """Return a cell that lies within its task. It may have a label that no worker gave."""
        cell = question.read(text)
        widened = {"choices": question.names(cell), "overlaps": True}
        question.model_copy(update=widened).check(cell)
        return cell

    def naming_pattern(self, choices: Sequence[str]) -> str:
        labels = (re.escape(json.dumps(choice, ensure_ascii=False)) for choice in choices)
        return rf',"label":({"|".join(labels)})'

    def written(self, question: "Question", value: Any) -> str:
        return question.cell(value)
