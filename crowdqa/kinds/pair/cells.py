"""A file writes the better of two as `left`, `right` or `tie`, or with words such as `model_a`."""

from collections.abc import Sequence

from inference.kinds.pair import LEFT, RIGHT, TIE

from ..cell_format import AnswerColumn, SingleValues
from ..spelling import normalise

# These are the names for each side and for a tie, as `normalise` writes them.
_NOUNS = ("", "item", "model", "system", "player", "option", "candidate")
_ENDINGS = {LEFT: ("left", "a", "1", "first"), RIGHT: ("right", "b", "2", "second")}
SIDES = {
    side: {name for noun in _NOUNS for end in ends for name in (noun + end, end + noun)}
    for side, ends in _ENDINGS.items()
}
TIES = frozenset(("tie", "tied", "draw", "equal", "same", "both", "neither", "tiebothbad"))

# A bare 1 or 2 is left alone, since the sides may have been counted from 0.
_WORDS = dict.fromkeys(TIES, TIE) | {
    name: side for side, names in SIDES.items() for name in names if not name.isdigit()
}


class PairCells(SingleValues):
    has_sides = True

    def clean(self, column: AnswerColumn, choices: Sequence[str]) -> None:
        super().clean(column, (LEFT, TIE, RIGHT))
        column.rewrite(self.standardise)

    def standardise(self, text: str) -> str:
        return _WORDS.get(normalise(text), text)
