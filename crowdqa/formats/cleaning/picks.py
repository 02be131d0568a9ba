"""Clean answers that tick several choices, whether or not the question allows several."""

import re
from collections import Counter
from collections.abc import Sequence
from sys import intern

from ...kinds.multi.cells import SEPARATOR, joined
from ...kinds.spelling import folded, match_choice, plain, spelling_groups, trim
from ..cells import parse_list
from ..errors import listed, quoted
from .draft import Draft

_MARKS = re.compile(r"\s*[|;,]\s*")


def spell_picks(draft: Draft, choices: Sequence[str]) -> None:
    """Rewrite each label and gold as its sorted picks, in their usual spellings, joined by |."""
    labels, tasks = draft.labels, [task for task in draft.tasks.values() if task.gold]
    answers = Counter(labels.label) + Counter(task.gold for task in tasks)
    picks = {answer: _picks_in(answer) for answer in answers}
    counts: Counter[str] = Counter()
    for answer, own in picks.items():
        counts.update(dict.fromkeys(own, answers[answer]))
    usual = {}
    for group in spelling_groups(counts, plain if draft.mapping.case == "keep" else folded):
        commonest = max(sorted(group), key=counts.__getitem__)
        usual.update(dict.fromkeys(group, match_choice(commonest, choices) or commonest))
        if len(group) > 1:
            message = f"The picks {listed(group)} were all read as {quoted(usual[commonest])}."
            draft.notes.add("label spellings", message)
    spelled = {answer: joined(usual[pick] for pick in own) for answer, own in picks.items()}
    labels.label = list(map(spelled.__getitem__, labels.label))
    for task in tasks:
        task.gold = spelled[task.gold]


def _picks_in(answer: str) -> list[str]:
    parts = parse_list(answer)
    if parts is None:
        parts = answer.replace("\n", SEPARATOR).split(SEPARATOR)
    return list(filter(None, map(trim, parts)))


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
    _note_lists(sorted(answer for answer in answers if _MARKS.search(answer)), draft)


def _note_lists(answers: list[str], draft: Draft) -> None:
    """Add a note about answers that look like lists, without changing them.

    A comma may be part of a label, and the order of the parts may matter.
    """
    for group in spelling_groups(answers, lambda answer: repr(sorted(_MARKS.split(answer)))):
        parts = _MARKS.split(group[0])
        if len(set(map(tuple, map(_MARKS.split, group)))) > 1:
            message = f"{listed(group, 5)} differ only in order, and count as different labels."
            draft.notes.add("lists in cells", message)
        elif len(set(parts)) < len(parts) > 2:
            message = f"{quoted(group[0])} looks like several workers' labels, but counts as one."
            draft.notes.add("lists in cells", message)
