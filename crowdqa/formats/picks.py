"""Read labels as sets of picks, for a question where any number of choices may apply."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from sys import intern

from ..kinds.multi.cells import SEPARATOR
from ..kinds.spelling import folded, match_choice, plain, spelling_groups, trim
from .errors import FormatError, listed, quoted
from .layouts.cells import parse_list
from .layouts.draft import Draft

# This label means "none apply". It can't be empty, since an empty label means no answer.
NO_PICKS = SEPARATOR


def spell_picks(
    draft: Draft, separator: str, choices: Sequence[str], case: str | None, *, is_sure: bool = False
) -> None:
    """Rewrite each label and gold as its sorted picks, in their usual spellings, joined by |.

    Picks that seem to be joined by another character are refused, unless `is_sure` says that the
    separator is known.
    """
    labels, tasks = draft.labels, draft.tasks.values()
    # Go from the last row to the first, so that each answer ends up with its first row.
    rows = {task.gold: task.row for task in tasks if task.gold}
    rows.update(zip(reversed(labels.label), reversed(labels.row), strict=True))
    picks = {answer: _split(answer, separator, row) for answer, row in rows.items()}
    if separator == SEPARATOR and not is_sure and not any(len(own) > 1 for own in picks.values()):
        _check_separator(rows, choices)
    counts = Counter(pick for label in labels.label for pick in picks[label])
    counts.update(pick for task in tasks if task.gold for pick in picks[task.gold])
    usual = {}
    for group in spelling_groups(counts, plain if case == "keep" else folded):
        commonest = max(sorted(group), key=counts.__getitem__)
        usual.update(dict.fromkeys(group, match_choice(commonest, choices) or commonest))
        if len(group) > 1:
            message = f"The picks {listed(group)} were all read as {quoted(usual[commonest])}."
            draft.notes.add("label spellings", message)
    spelled = {
        answer: intern(SEPARATOR.join(sorted({usual[pick] for pick in own})) or NO_PICKS)
        for answer, own in picks.items()
    }
    labels.label = [spelled[label] for label in labels.label]
    for task in tasks:
        task.gold = spelled.get(task.gold, "")


def _split(answer: str, separator: str, row: int) -> list[str]:
    if answer == NO_PICKS:
        return []
    parts = parse_list(answer)
    if parts is None:
        parts = re.split(f"{re.escape(separator)}|\n", answer)
    if any(SEPARATOR in part for part in parts):
        raise FormatError(f"Row {row} has {quoted(answer)}, but a pick's name can't hold a |.")
    return [pick for part in parts if (pick := trim(part))]


def _check_separator(rows: dict[str, int], choices: Iterable[str]) -> None:
    """Refuse a file whose picks seem to be joined by something else."""
    alone = {*rows, *choices}
    for answer, row in sorted(rows.items(), key=lambda item: item[1]):
        if mark := _joining_mark(answer, alone):
            raise FormatError(
                f"Row {row} has {quoted(answer)}, which looks like several picks. "
                f"If {mark} is what joins them, give --separator '{mark}'."
            )


def other_separator(answers: Collection[str], picks: Collection[str]) -> str:
    """Return the character other than | that joins the picks in these answers, or "" if none does.

    `picks` holds names that are known to be single picks.
    """
    if any(SEPARATOR in answer for answer in answers):
        return ""
    alone = set(map(folded, [*answers, *picks]))
    mark = max((_joining_mark(folded(answer), alone) for answer in answers), default="")
    # A character that is part of a pick's name can't be the separator.
    return "" if any(mark in pick for pick in picks) else mark


def _joining_mark(answer: str, alone: Collection[str]) -> str:
    for mark in ";,":
        if mark in answer and all(trim(part) in alone for part in answer.split(mark)):
            return mark
    return ""
