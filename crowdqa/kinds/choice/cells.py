"""A file writes a single choice as its name."""

from collections.abc import Collection, Mapping
from typing import Any

from ..cell_format import SingleValues


class ChoiceCells(SingleValues):
    is_class = takes_answers_as_choices = True

    def settings(self, cells: Collection[str], options: Mapping[str, Any]) -> dict[str, Any]:
        return {"choices": sorted(cells)}
