"""Handle marks such as NA, which may be either an answer or the lack of one."""

from collections.abc import Sequence

from ...kinds.spelling import trim
from ..errors import listed, quoted
from ..layouts.draft import Draft
from ..vocabulary import MISSING_MARKS


def drop_missing(draft: Draft, choices: Sequence[str], missing: str | None) -> None:
    """Drop the marks that `missing` lists, and add a note about any others among the labels."""
    given = {trim(mark) for mark in (missing or "").split(",")} - {""}
    labels, used = draft.labels, set(draft.labels.label)
    if dropped := sorted(given & used):
        draft.labels = labels.where([label not in given for label in labels.label])
        count = len(labels) - len(draft.labels)
        draft.notes.add("gaps", f"{listed(dropped)} was read as no answer, in {count:,} cells.")
    if given:
        for task in draft.tasks.values():
            task.gold = "" if task.gold in given else task.gold
    if marks := sorted(marks_among(used) - given - set(choices)):
        at = min(map(labels.label.index, marks))
        all_marks = ",".join([*sorted(given), *marks])
        draft.notes.ask(
            f"{quoted(labels.label[at])}, first in row {labels.row[at]}, counts as a label. Only "
            f"an empty cell means no answer, unless you give --missing={all_marks}.",
            {f"Read {listed(marks)} as no answer": {"missing": all_marks}},
        )


def marks_among(answers: set[str]) -> set[str]:
    """Return the answers that may mark a missing value. If "+" is an answer, "-" is a real one."""
    return (answers & MISSING_MARKS) - ({"-"} if "+" in answers else set())
