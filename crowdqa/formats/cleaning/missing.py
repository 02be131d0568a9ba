"""Handle marks such as NA, which may be either an answer or the lack of one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from ..errors import listed, quoted
from ..options import marks_in
from ..records import Labels
from ..vocabulary import MISSING_MARKS
from .draft import Draft

Votes = Mapping[str, Counter[str]]


def drop_missing(draft: Draft, choices: Sequence[str]) -> None:
    """Drop the marks that the mapping lists, and add a note about any others among the labels."""
    given = marks_in(draft.mapping.missing)
    labels, used = draft.labels, set(draft.labels.label)
    if dropped := sorted(given & used):
        draft.labels = labels.where([label not in given for label in labels.label])
        count = len(labels) - len(draft.labels)
        draft.notes.add("gaps", f"{listed(dropped)} was read as no answer, in {count:,} cells.")
    if given:
        for task in draft.tasks.values():
            task.gold = "" if task.gold in given else task.gold
    if marks := sorted(_marks_among(used) - given - set(choices)):
        at = min(map(labels.label.index, marks))
        draft.notes.add(
            "open questions",
            f"{quoted(labels.label[at])}, first in row {labels.row[at]}, counts as a label. Only "
            "an empty cell means no answer.",
            {f"Read {listed(marks)} as no answer": {"missing": ",".join([*sorted(given), *marks])}},
        )


def clear_missing_gold(draft: Draft, choices: Collection[str]) -> None:
    """Remove gold that is only a mark for a missing value."""
    tasks = [task for task in draft.tasks.values() if task.gold]
    gold = {task.key: task.gold for task in tasks}
    if MISSING_MARKS.isdisjoint(gold.values()):
        return
    offered = {*choices, *(choice for task in tasks for choice in task.choices)}
    if marks := gaps_in(gold, votes_on(gold, draft.labels)) - offered:
        for task in tasks:
            task.gold = "" if task.gold in marks else task.gold
        draft.notes.add("gold", f"Tasks whose gold is {listed(sorted(marks))} were given no gold.")


def votes_on(keys: Collection[str], labels: Labels) -> Votes:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for task, label in zip(labels.task, labels.label, strict=True):
        if task in keys:
            votes[task][label] += 1
    return dict(votes)


def gaps_in(gold: Mapping[str, str], votes: Votes) -> set[str]:
    """Return the marks in the gold, such as NA, that stand for a missing value.

    A mark is a real answer if workers mostly gave it to the same tasks.
    """
    gaps = set()
    for mark in _marks_among(set(gold.values()).union(*votes.values())):
        tallies = [votes.get(key, Counter()) for key, answer in gold.items() if answer == mark]
        if tallies and 2 * sum(t[mark] for t in tallies) <= sum(t.total() for t in tallies):
            gaps.add(mark)
    return gaps


def _marks_among(answers: set[str]) -> set[str]:
    """Return the answers that may mark a missing value. If "+" is an answer, "-" is a real one."""
    return (answers & MISSING_MARKS) - ({"-"} if "+" in answers else set())
