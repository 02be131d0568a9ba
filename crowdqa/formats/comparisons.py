"""Read tables in which each row says which of two items is better."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..kinds.pair.cells import SIDES, TIES
from ..kinds.spelling import folded, match_choice, normalise, plain, spelling_groups, trim
from .cleaning.letter_case import CASE_WAYS
from .detect import Proposal
from .errors import FormatError, Note, Notes, listed, quoted
from .mapping import COMPARISONS, Mapping
from .options import Options, marks_in
from .outcomes import numeric_sides, side_in_words, side_of_scores
from .records import Context
from .sources import Source
from .table import Table
from .vocabulary import role_of

_OUTCOMES = {"winner", "better", "preferred", "preference", "overallpreference", "outcome"}
_HEADERS = SIDES | {"label": _OUTCOMES}
_WINS = re.compile("win|won|better|prefer", re.IGNORECASE)
_SCORES = ("winner", "score", "rating", "reward", "rank")
_TASKS = {"task", "taskid", "pair", "pairid", "prompt", "promptid", "question", "questionid"}


class ComparisonRow(NamedTuple):
    worker: str
    left: str
    right: str
    answer: str  # This is "left", "tie" or "right".
    task: str  # This is empty if the file names no task.


@dataclass
class Comparisons:
    rows: list[ComparisonRow]
    notes: list[Note]
    mapping: Mapping


def read_comparisons(
    source: Path | BinaryIO,
    options: Options,
    *,
    left_column: str | None = None,
    right_column: str | None = None,
    outcomes: str | None = None,
) -> Comparisons:
    """Read a file of comparisons, or raise FormatError.

    A row's label may name the better item, the better side, or a tie, perhaps with how much better
    it is. If the labels are numbers, `outcomes` is the one that most favours the left item and the
    one that most favours the right, with a comma between.
    """
    notes = Notes()
    table = Source(source).table(options, notes)
    _add_outcomes_of_scores(table, options)
    if not (left_column or right_column):
        _add_sides_of_results(table)
    p = Proposal(table, options, Context(), COMPARISONS)
    p.notes = notes
    _find_columns(p, {"left": left_column, "right": right_column})
    names = {column.role: name for name, column in p.columns.items() if column.role != "ignore"}
    gaps = {"", *marks_in(options.missing)}
    sides = {normalise(names[side]): side for side in SIDES} | {"left": "left", "right": "right"}
    written = set(map(trim, table.columns[names["label"]])) - gaps
    named = {plain(cell) for side in SIDES for cell in set(table.columns[names[side]])}
    scale = numeric_sides(written - named, names["label"], outcomes, notes)
    rows = []
    for at, number in enumerate(table.rows):
        found = {role: trim(table.columns[name][at]) for role, name in names.items()}
        worker = options.source_worker or found.get("worker", "everyone")
        left, right = plain(found["left"]), plain(found["right"])
        if found["label"] in gaps:
            notes.add("gaps", f"Row {number} has no label, and was left out.")
            continue
        for what, cell in (("worker", worker), ("left item", left), ("right item", right)):
            if not cell:
                raise FormatError(f"Row {number} has a label but no {what}. Fill it in or drop it.")
        if left == right:
            notes.add("repeats", f"Row {number} sets {quoted(left)} against itself: no evidence.")
        answer = scale.get(found["label"]) or _answer(found["label"], left, right, sides, number)
        rows.append(ComparisonRow(plain(worker), left, right, answer, found.get("task", "")))
    if not rows:
        raise table.refusal("No comparisons were found.")
    return Comparisons(_merge_case(rows, options.case), notes.as_list(), p.mapping())


def _add_outcomes_of_scores(table: Table, options: Options) -> None:
    """Add a column of outcomes to a table that instead gives each side a score, or a winner's 1."""
    names = {name: normalise(name) for name in table.columns}
    has_outcomes = any(n in _HEADERS["label"] or role_of(n) == "label" for n in names.values())
    for word in () if options.label_column or has_outcomes else _SCORES:
        found = [
            [name for name, n in names.items() if word in n and n.replace(word, "") in SIDES[side]]
            for side in SIDES
        ]
        if all(len(own) == 1 for own in found):
            left, right = (map(trim, table.columns[name]) for [name] in found)
            if word == "rank":  # The lower rank is the better.
                left, right = right, left
            table.columns["winner"] = list(map(side_of_scores, left, right, table.rows))
            return


def _add_sides_of_results(table: Table) -> None:
    """Add the two sides to a table that only names each winner and loser."""
    names = {normalise(name): name for name in table.columns}
    if names.keys() >= {"winner", "loser"} and not any(names.keys() & s for s in SIDES.values()):
        table.columns["left"] = table.columns[names["winner"]]
        table.columns["right"] = table.columns[names["loser"]]


def _find_columns(p: Proposal, sides: dict[str, str | None]) -> None:
    p.take_given()
    for side, wanted in sides.items():
        if wanted:
            if not (name := p.find(wanted)):
                raise p.unknown(wanted, f"{side} item", f"{side}_column")
            if name in p.having("task", "worker", "label", *SIDES) and name not in p.having(side):
                raise p.refusal("One column was named for two things.")
            p.columns = {n: column for n, column in p.columns.items() if column.role != side}
            p.assign(name, side)
    for role, headers in _HEADERS.items():
        matches = [name for name in p.free if normalise(name) in headers]
        if role in sides and not p.having(role) and len(matches) != 1:
            raise p.refusal(f"No one column has the {role} item.", see=[f"{role}_column"])
        p.choose(role, matches)
    p.recognise("worker", "label")
    # A header such as "a_wins" names a side and what it did.
    p.choose("label", [name for name in p.free if _WINS.search(name) and side_in_words(name)])
    p.choose("task", [name for name in p.free if normalise(name) in _TASKS][:1])
    p.require("label")
    if not (p.having("worker") or p.options.source_worker):
        message = "No worker column was found, so all rows count alike."
        p.notes.add("columns", message, see=["worker_column"])
    for name in p.free:
        p.assign(name, "ignore")


def _answer(label: str, left: str, right: str, sides: dict[str, str], row: int) -> str:
    """Translate a label into "left", "tie" or "right".

    The items' own names are tried first, so an item may be called "tie" or "left".
    """
    if winner := match_choice(label, (left, right)):
        return "left" if winner == left else "right"
    if normalise(label) in TIES:
        return "tie"
    if side := sides.get(normalise(label)) or side_in_words(label, left, right):
        return side
    raise FormatError(
        f"Row {row} has the label {quoted(label)}, which is neither {quoted(left)} nor "
        f"{quoted(right)}. A label is the better item's name, left, right or tie, or words such "
        "as 'A is slightly better'.",
        see=["missing"],
    )


def items_by_case(items: Iterable[str], case: str | None) -> dict[str, str]:
    """Map the items that differ only in letter case to one spelling each.

    Such items may be the same model or two different ids. So FormatError is raised if there are
    any, unless `case` says whether to merge or keep them.
    """
    twins = [group for group in spelling_groups(sorted(set(items)), folded) if len(group) > 1]
    if twins and not case:
        raise FormatError(f"The items {listed(twins[0])} differ only in letter case.", CASE_WAYS)
    return {} if case == "keep" else {name: group[0] for group in twins for name in group}


def _merge_case(rows: list[ComparisonRow], case: str | None) -> list[ComparisonRow]:
    if case == "keep":
        return rows
    same = items_by_case((item for row in rows for item in (row.left, row.right)), case)
    return [
        ComparisonRow(folded(worker), same.get(left, left), same.get(right, right), answer, task)
        for worker, left, right, answer, task in rows
    ]
