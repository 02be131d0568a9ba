"""Read the outcome of a comparison, written in words or as a number, as left, tie or right.

How much better an item is makes no difference, so "A is slightly better" is a win for the left.
"""

import re
from collections.abc import Collection

from inference.kinds.pair import LEFT, RIGHT, TIE

from ..kinds.pair.cells import TIES
from ..kinds.spelling import as_number
from .errors import FormatError, Notes, listed, quoted


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SIDE_OF = dict.fromkeys(("a", "left", "1", "first"), LEFT)
_SIDE_OF |= dict.fromkeys(("b", "right", "2", "second"), RIGHT)
_OTHER = {LEFT: RIGHT, RIGHT: LEFT}
_BETTER = _words("better best prefer prefers preferred win wins won winner beats chosen >")
_WORSE = _words("worse worst lose loses lost <")
_LEVEL = TIES | _words("equally similar comparable neutral bothbad tievote =")
# A phrase with any word that is in none of these lists, such as "not", is never guessed at.
_FILLERS = _words(
    """the is are was i than over to as and of about roughly vote preference good bad
    model response answer output completion option item system assistant candidate player side
    much slightly slight somewhat clearly clear significantly strongly strong weakly weak far
    marginally moderately negligibly definitely very"""
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|[<>=]")
# A form may number its scale's points, as in "1 - A is much better".
_POINT_ON_SCALE = re.compile(r"^[-+]?\d+\s*[-–:.)]\s+")
_IDIOMS = {
    r"\ba (?:little|bit|lot)\b": "much",
    r"\bno (?:preference|difference)\b": "tie",
    r"\b(left|right)vote\b": r"\1",
}
# Under such a header, a high number may just as well favour the left item.
_DIFFERENCES = re.compile("margin|diff|delta|score|advantage", re.IGNORECASE)


def side_in_words(label: str, left: str = "", right: str = "") -> str | None:
    """Return the side that a phrase such as "B is much better" or "A>B" favours, if it is clear."""
    if as_number(label):
        return None
    if left and right:
        names = {left.casefold(): " left ", right.casefold(): " right "}
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE)
        label = pattern.sub(lambda match: names.get(match[0].casefold(), "?"), label)
    phrase = " ".join(_WORD.findall(_POINT_ON_SCALE.sub("", label))).casefold()
    for idiom, meaning in _IDIOMS.items():
        phrase = re.sub(idiom, meaning, phrase)
    words = [word for word in phrase.split() if word not in _FILLERS]
    sides = [_SIDE_OF[word] for word in words if word in _SIDE_OF]
    said = set(words) - _SIDE_OF.keys()
    if said and said <= _LEVEL:
        return TIE
    if len(set(sides)) < len(sides) or not sides or (not said and len(sides) > 1):
        return None
    if not said and "bad" in phrase.split():
        return None
    return sides[0] if said <= _BETTER else _OTHER[sides[0]] if said <= _WORSE else None


def numeric_sides(
    labels: Collection[str], header: str, outcomes: str | None, notes: Notes
) -> dict[str, str]:
    """Return the side that each numeric label favours.

    `outcomes` is as `--outcomes` takes it. Without it, FormatError is raised unless the header or
    the numbers say which way the scale runs.
    """
    numbers = {label: float(text) for label in labels if (text := as_number(label))}
    if not numbers:
        return {}
    if outcomes:
        left, right, tie = _parsed(outcomes)
    else:
        left, right = _ends(set(numbers.values()), header)
        tie = (left + right) / 2
        notes.add(
            "outcomes",
            f"{quoted(header)} was read as a scale from {left:g} for the left item to {right:g} "
            f"for the right, with {tie:g} for a tie. If it is another, give --outcomes=LEFT,RIGHT.",
        )
    sides = {}
    for label, number in numbers.items():
        if number == tie or number == (left + right) / 2:
            sides[label] = TIE
        elif min(left, right) <= number <= max(left, right):
            sides[label] = LEFT if abs(number - left) < abs(number - right) else RIGHT
        else:
            raise FormatError(f"The outcome {quoted(label)} is not from {left:g} to {right:g}.")
    return sides


def _parsed(outcomes: str) -> tuple[float, float, float | None]:
    numbers = [float(number) for part in outcomes.split(",") if (number := as_number(part))]
    if len(set(numbers)) != outcomes.count(",") + 1 or len(numbers) not in (2, 3):
        raise FormatError(
            "--outcomes takes the number that most favours the left item, the one that most "
            f"favours the right, and perhaps one for a tie, as in 1,2,0. Not {quoted(outcomes)}."
        )
    return numbers[0], numbers[1], numbers[2] if numbers[2:] else None


def _ends(numbers: set[float], header: str) -> tuple[float, float]:
    """Return the numbers that most favour the left item and the right one."""
    low, high = min(numbers), max(numbers)
    if low < 0:
        low, high = -max(high, -low), max(high, -low)
    elif high <= 1 and numbers != {1}:
        low, high = 0, 1
    # The header may name the side that a high number favours, as "a_wins" does.
    if (side := side_in_words(header)) in _OTHER and (low < 0 or high <= 1):
        low = min(low, 0)
        return (high, low) if side == LEFT else (low, high)
    if not _DIFFERENCES.search(header):
        if low >= 1 and high <= 2:
            return 1, 2
        if low <= -2 or (low == 1 and high in (5, 7)):
            return low, high
    if low == high:
        high = low + 1
    ties = " If a third number means a tie, add it, as in --outcomes=1,2,0."
    raise FormatError(
        f"{quoted(header)} holds the numbers {listed((f'{n:g}' for n in sorted(numbers)), 8)}, "
        f"which don't say which item is better. Give --outcomes={low:g},{high:g} if {low:g} "
        f"favours the left item, or --outcomes={high:g},{low:g} if it favours the right."
        + (ties if len(numbers) == 3 and low >= 0 else "")
    )


def side_of_scores(left: str, right: str, row: int) -> str:
    """Return the side with the higher score, or "" if either has none."""
    if not (left and right):
        return ""
    marks = {"true": "1", "false": "0"}
    one, other = (as_number(marks.get(cell.lower(), cell)) for cell in (left, right))
    if one is None or other is None:
        raise FormatError(f"Row {row} has the scores {listed([left, right])}. Give two numbers.")
    return TIE if float(one) == float(other) else LEFT if float(one) > float(other) else RIGHT
