"""Guess the kind of a new question, from what the file says about it or from its answers."""

import math
import re
from collections import Counter
from collections.abc import Collection

from ..errors import FormatError, listed, quoted
from ..kinds import traits_of
from ..layouts.cells import parse_list
from ..picks import other_separator
from ..records import QuestionRecord
from ..table import LISTED, PICKED
from ..vocabulary import MISSING_MARKS, REASONS, REMARKS, normalise
from .shapes import as_number, parse_answer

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


def _is_scale(numbers: set[float]) -> bool:
    return all(number.is_integer() and abs(number) <= _LARGEST_RATING for number in numbers)


def _kind_of_numbers(numbers: set[float], count: int) -> str:
    if len(numbers) < 2 or numbers == {0, 1}:
        return "choice"
    if _is_scale(numbers):
        return "rating"
    are_codes = len(numbers) <= min(_FEW_VALUES, count / 2) and all(map(float.is_integer, numbers))
    return "choice" if are_codes else "slider"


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
    if not traits_of(kind).has_scale:
        return QuestionRecord(name, kind)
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
    low, high = math.floor(min(numbers)), math.ceil(max(numbers))
    if low == high:
        low, high = (low, low + 1) if low < 2 else (1, high)
    if traits_of(kind).is_continuous or not _is_scale(numbers):
        return QuestionRecord(name, "rating", low=float(low), high=float(high))
    return QuestionRecord(name, "rating", tuple(map(str, range(low, high + 1))))
