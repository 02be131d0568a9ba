"""A file writes a set of picks as their names joined by |, or as a list."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from ..base import Question
from ..cell_format import AnswerColumn, CellFormat

SEPARATOR = "|"
# This cell says that none of the choices apply. An empty cell would be no answer.
NONE_APPLY = "[]"


def picks_of(cell: str) -> list[str]:
    return [] if cell == NONE_APPLY else [pick for pick in cell.split(SEPARATOR) if pick]


def joined(picks: Iterable[str]) -> str:
    """Return the cell for some picks. They are sorted, so that equal answers have equal cells."""
    return SEPARATOR.join(sorted(set(picks))) or NONE_APPLY


class MultiCells(CellFormat):
    is_verbatim = False
    has_picks = takes_answers_as_choices = True
    options: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "least": {"type": int, "metavar": "N", "help": "the fewest picks that can apply"},
        "most": {"type": int, "metavar": "N", "help": "the most picks that can apply"},
    }

    def clean(self, column: AnswerColumn, choices: Sequence[str]) -> None:
        column.join_picks(choices)
        column.rewrite(self.standardise)

    def standardise(self, text: str) -> str:
        return joined(picks_of(text))

    def settings(self, cells: Collection[str], options: Mapping[str, Any]) -> dict[str, Any]:
        limits = {name: options[name] for name in ("least", "most") if name in options}
        return {"choices": sorted({pick for cell in cells for pick in picks_of(cell)}), **limits}

    def naming_pattern(self, choices: Sequence[str]) -> str:
        return rf"(^|\|)({'|'.join(map(re.escape, choices))})(\||$)"

    def written(self, question: Question, value: Any) -> str:
        return SEPARATOR.join(value)
