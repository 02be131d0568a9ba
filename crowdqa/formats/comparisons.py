"""Read tables in which each row says which of two items is better."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..kinds.pair.cells import SIDES, TIES
from ..kinds.spelling import folded, match_choice, normalise, plain, spelling_groups, trim
from .errors import FormatError, Notes, listed, quoted
from .layouts.columns import Columns, named_columns
from .options import Options
from .outcomes import numeric_sides, side_in_words, side_of_scores
from .reader import read_one_table
from .table import Table
from .vocabulary import role_of

_OUTCOMES = {"winner", "better", "preferred", "preference", "overallpreference", "outcome"}
_HEADERS = SIDES | {"label": _OUTCOMES}
_WINS = re.compile("win|won|better|prefer", re.IGNORECASE)
_SCORES = ("winner", "score", "rating", "reward")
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
    notes: list[str]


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
    table = read_one_table(source, options, notes)
    _add_outcomes_of_scores(table, options)
    columns = named_columns(table, options)
    _find_columns(columns, {"left": left_column, "right": right_column}, options, notes)
    gaps = {"", *map(trim, (options.missing or "").split(","))}
    sides = {normalise(table.headers[columns.roles[side]]): side for side in SIDES}
    sides |= {"left": "left", "right": "right"}
    label = columns.roles["label"]
    written = {trim(cells[label]) for _, cells in table.load()} - gaps
    named = {plain(cells[columns.roles[side]]) for _, cells in table.load() for side in SIDES}
    scale = numeric_sides(written - named, table.headers[label], outcomes, notes)
    rows = []
    for number, cells in table.rows:
        found = {role: trim(cells[at]) for role, at in columns.roles.items()}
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
    return Comparisons(_merge_case(rows, options.case), notes.as_list())


def _add_outcomes_of_scores(table: Table, options: Options) -> None:
    """Add a column of outcomes to a table that instead gives each side a score, or a winner's 1."""
    names = list(map(normalise, table.headers))
    if options.label_column or any(n in _HEADERS["label"] or role_of(n) == "label" for n in names):
        return
    for word in _SCORES:
        found = [
            [at for at, n in enumerate(names) if word in n and n.replace(word, "") in SIDES[side]]
            for side in SIDES
        ]
        if all(len(places) == 1 for places in found):
            [[left], [right]] = found
            sides = (side_of_scores(trim(c[left]), trim(c[right]), n) for n, c in table.load())
            table.replace_columns([], [{"winner": side} for side in sides])
            return


def _find_columns(
    columns: Columns, sides: dict[str, str | None], options: Options, notes: Notes
) -> None:
    for side, wanted in sides.items():
        if wanted:
            columns.assign(side, columns.position(side, wanted))
    for role, headers in _HEADERS.items():
        matches = [at for name, at in columns.others.items() if normalise(name) in headers]
        if role in sides and role not in columns.roles and len(matches) != 1:
            raise columns.table.refusal(
                f"No one column has the {role} item. Name it with --{role}-column."
            )
        columns.choose(role, matches)
    columns.recognise("worker", "label")
    # A header such as "a_wins" names a side and what it did.
    wins = [at for n, at in columns.others.items() if _WINS.search(n) and side_in_words(n)]
    columns.choose("label", wins)
    tasks = [at for name, at in columns.others.items() if normalise(name) in _TASKS]
    columns.choose("task", tasks[:1])
    columns.require("label", notes)
    if len(set(columns.roles.values())) < len(columns.roles):
        raise columns.table.refusal("One column was named for two things.")
    if "worker" not in columns.roles and not options.source_worker:
        notes.add(
            "columns",
            "No worker column was found, so all rows count alike. "
            "If there is one, name it with --worker-column.",
        )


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
        "as 'A is slightly better'."
    )


def items_by_case(items: Iterable[str], case: str | None) -> dict[str, str]:
    """Map the items that differ only in letter case to one spelling each.

    Such items may be the same model or two different ids. So FormatError is raised if there are
    any, unless `case` says whether to merge or keep them.
    """
    twins = [group for group in spelling_groups(sorted(set(items)), folded) if len(group) > 1]
    if twins and not case:
        raise FormatError(
            f"The items {listed(twins[0])} differ only in letter case. "
            "Give --case merge if they are the same, or --case keep if they are not."
        )
    return {} if case == "keep" else {name: group[0] for group in twins for name in group}


def _merge_case(rows: list[ComparisonRow], case: str | None) -> list[ComparisonRow]:
    if case == "keep":
        return rows
    same = items_by_case((item for row in rows for item in (row.left, row.right)), case)
    return [
        ComparisonRow(folded(worker), same.get(left, left), same.get(right, right), answer, task)
        for worker, left, right, answer, task in rows
    ]
