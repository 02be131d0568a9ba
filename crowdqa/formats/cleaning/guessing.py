"""Guess the kind of a new question, from what the file says about it or from its answers."""

import re
from collections import Counter
from collections.abc import Collection

from ...kinds import KINDS
from ...kinds.rating.cells import levels_for
from ...kinds.spelling import as_number, normalise
from ..errors import FormatError, listed, quoted
from ..layouts.cells import parse_list
from ..picks import other_separator
from ..records import QuestionRecord
from ..table import LISTED, PICKED
from ..vocabulary import MISSING_MARKS, REASONS, REMARKS
from .shapes import parse_answer

# This counts how many times each cell was given.
Cells = Counter[str]

_LARGEST_RATING = 10
_FEW_VALUES = 10
_LONG_CHARS = 60
_JOINED = re.compile(r"[|\n]")


def is_ranking(cells: Cells) -> bool:
    """Return whether every answer lists the same things, and only their order differs."""
    lists = [value for cell in cells if isinstance(value := parse_answer(cell), list)]
    if len(lists) < max(len(cells), 2) or len(set(map(frozenset, lists))) > 1:
        return False
    return len(set(map(tuple, lists))) > 1 and max(len(lists[0]), cells.total()) > 2


def guess_kind(name: str, hint: str, cells: Cells) -> str:
    """Guess a question's kind, as one of those that --answer-columns takes.

    `hint` is what the file says about the column.
    """
    values: Cells = Counter()
    sizes = []  # The length of each answer that is a list.
    for cell, count in cells.items():
        value = parse_answer(cell)
        # The list may be written as Python prints one.
        if isinstance(value, str) and value.startswith(("['", '["')):
            value = parse_list(value) or value
        if isinstance(value, list):
            sizes.append(len(value))
        for part in value if isinstance(value, list) else [value or ""]:
            values[part] += count
    # Some tools put even a lone choice in a list.
    if any(size != 1 for size in sizes) or (sizes and hint not in (LISTED, PICKED)):
        return "multi"
    if hint == PICKED:
        return "choice"
    values = Counter({v: count for v, count in values.items() if v and v not in MISSING_MARKS})
    if numbers := _numbers(values):
        return _kind_of_numbers(numbers, values.total())
    return "choice" if hint == LISTED else _kind_of_words(name, values)


def _numbers(values: Collection[str]) -> set[float]:
    """Return the values as numbers, or an empty set if any of them is not a number."""
    spelled = [as_number(value) for value in values]
    return {float(number) for number in spelled if number} if all(spelled) else set()


def _kind_of_numbers(numbers: set[float], count: int) -> str:
    if len(numbers) < 2 or numbers == {0, 1}:
        return "choice"
    are_codes = len(numbers) <= min(_FEW_VALUES, count / 2) and all(map(float.is_integer, numbers))
    if are_codes and max(map(abs, numbers)) > _LARGEST_RATING:
        return "choice"
    return "rating" if levels_for(numbers) else "slider"


def _kind_of_words(name: str, values: Cells) -> str:
    if not values or normalise(name) in REMARKS:
        return "text" if values else "choice"
    separator = other_separator(values, ())
    picks: Cells = Counter()
    for value, count in values.items():
        for pick in value.split(separator) if separator else _JOINED.split(value):
            picks[pick.strip()] += count
    variety = len(picks) / picks.total()
    words = sum(len(pick.split()) for pick in picks) / len(picks)
    is_long = sum(map(len, picks)) / len(picks) > _LONG_CHARS
    if variety > 0.5 and (is_long or normalise(name) in REASONS):
        return "text"
    if variety > 0.75 and (words > 2 or len(picks) > _FEW_VALUES):
        return "text"
    if picks.total() > values.total():
        return "text" if variety > 0.5 and words > 3 else "multi"
    return "text" if variety > 0.5 and len(picks) > 2 * _FEW_VALUES else "choice"


def new_question(name: str, kind: str, cells: Cells) -> QuestionRecord:
    """Describe a new question of the given kind, taking a rating's scale from its answers.

    Other kinds get their choices later, once the spellings have been merged.
    """
    cell_format = KINDS[kind].cell_format
    if not cell_format.has_scale:
        return described(name, kind, () if cell_format.takes_answers_as_choices else cells)
    found = [parse_answer(cell) or "" for cell in cells]
    values = {part for value in found for part in (value if isinstance(value, list) else [value])}
    values -= {"", *MISSING_MARKS}
    if not (numbers := _numbers(values)):
        words = sorted(value for value in values if not as_number(value))
        raise FormatError(
            f"{quoted(name)} is to be a {kind}, but holds {listed(words, 5) or 'no numbers'}, "
            "whose order is not known. Add the question to the project first, or give it another "
            "kind with --answer-columns."
        )
    if len(numbers) == 1:
        # Workers will need more than the one level that was used, and most scales start at 1.
        values.add("1" if (only := min(numbers)) >= 2 else f"{only + 1:g}")
    return described(name, kind, values)


def described(name: str, kind: str, cells: Collection[str]) -> QuestionRecord:
    """Return a question with the settings that its kind works out from these answers."""
    settings = KINDS[kind].cell_format.settings(cells, {})
    return QuestionRecord(name, KINDS[kind].kind, tuple(settings.pop("choices", ())), settings)
