"""Clean answers that tick several choices, but count as one label such as `cat|dog`."""

import re
from collections import Counter
from sys import intern

from ...kinds.spelling import spelling_groups, trim
from ..errors import listed, quoted
from ..layouts.draft import Draft

_SEPARATOR = re.compile(r"\s*[|;,]\s*")


def sort_picks(draft: Draft) -> None:
    """Rewrite picks that are on several lines as one sorted label, to ignore their order."""
    labels, tasks = draft.labels, draft.tasks.values()
    answers = {*labels.label, *(task.gold for task in tasks)}
    lines = {a: {trim(line) for line in a.split("\n")} - {""} for a in answers if "\n" in a}
    # A real pick turns up in other answers too, whereas a line of free text doesn't.
    seen = Counter(line for picks in lines.values() for line in picks)
    renames = {
        answer: intern("|".join(sorted(picks)))
        for answer, picks in lines.items()
        if all(seen[pick] > 1 or pick in answers for pick in picks)
    }
    if renames:
        labels.label = [renames.get(label, label) for label in labels.label]
        for task in tasks:
            task.gold = renames.get(task.gold, task.gold)
        joined = listed(sorted(set(renames.values())), 5)
        draft.notes.add("multiple choices", f"Picks on several lines count as one label: {joined}.")
    _note_lists(sorted(answer for answer in answers if _SEPARATOR.search(answer)), draft)


def _note_lists(answers: list[str], draft: Draft) -> None:
    """Add a note about answers that look like lists, without changing them.

    A comma may be part of a label, and the order of the parts may matter.
    """
    for group in spelling_groups(answers, lambda answer: repr(sorted(_SEPARATOR.split(answer)))):
        parts = _SEPARATOR.split(group[0])
        if len(set(map(tuple, map(_SEPARATOR.split, group)))) > 1:
            message = f"{listed(group, 5)} differ only in order, and count as different labels."
            draft.notes.add("lists in cells", message)
        elif len(set(parts)) < len(parts) > 2:
            message = f"{quoted(group[0])} looks like several workers' labels, but counts as one."
            draft.notes.add("lists in cells", message)
