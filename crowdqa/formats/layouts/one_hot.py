"""Read answers that have a column for each choice."""

from collections.abc import Sequence

from ..errors import Notes, listed, quoted
from ..table import LISTED, NONE_TICKED, Table
from ..values import as_json
from ..vocabulary import names_a_worker
from .cells import TICKED, UNTICKED
from .columns import Columns

_ENOUGH_ROWS = 3


def most_ticks(table: Table, positions: Sequence[int]) -> int | None:
    """Return the most of these columns that any row ticks, or None if they aren't check boxes."""
    most, filled = 0, False
    for _, cells in table.load():
        marks = [mark for at in positions if (mark := cells[at].strip().lower())]
        if not all(mark in TICKED or mark in UNTICKED for mark in marks):
            return None
        most, filled = max(most, sum(mark in TICKED for mark in marks)), filled or bool(marks)
    return most if filled else None


def _ticked(choices: dict[str, int], cells: list[str]) -> str:
    if names := [name for name, at in choices.items() if cells[at].strip().lower() in TICKED]:
        return as_json(names)
    return NONE_TICKED if any(cells[at].strip() for at in choices.values()) else ""


def combine_check_boxes(
    table: Table, choices: dict[str, int], header: str, notes: Notes, *, keep: bool = False
) -> None:
    """Add a column that lists the ticked choices, and drop their columns unless `keep` is set."""
    ticked = [{header: _ticked(choices, cells)} for _, cells in table.load()]
    table.replace_columns(() if keep else choices.values(), ticked)
    table.nested, table.kinds[header] = True, LISTED
    notes.add(
        "columns",
        f"The columns for {listed(choices, 10)} were read as the choices of {quoted(header)}.",
    )


def combine_one_hot(columns: Columns, notes: Notes) -> bool:
    """Combine a long table's check-box columns into its label, and return whether that was done.

    It is done only if nearly every row ticks one box, and no row ticks two.
    """
    table = columns.table
    boxes = {n: at for n, at in columns.unexplained().items() if most_ticks(table, [at])}
    if len(boxes) < 2:
        return False
    ticks = [
        sum(cells[at].strip().lower() in TICKED for at in boxes.values())
        for _, cells in table.load()
    ]
    # If these were separate yes/no questions, a row would sometimes have two ticks, and often none.
    if max(ticks) > 1 or sum(ticks) < 0.9 * len(ticks):
        return False
    combine_check_boxes(table, boxes, "label", notes)
    return True


def refuse_tallies(columns: Columns) -> None:
    """Refuse a table that has a column of counts or shares for each choice.

    Those columns would otherwise be read as workers who answer in numbers.
    """
    candidates, rows = columns.unexplained(), columns.table.load()
    numbers = {}
    for name, at in candidates.items():
        try:
            numbers[name] = [float(cells[at]) for _, cells in rows]
        except ValueError:
            continue
    if len(numbers) < 2 or len(rows) < _ENOUGH_ROWS or any(map(names_a_worker, numbers)):
        return
    by_row = set(zip(*numbers.values(), strict=True))
    totals = {round(sum(row), 1) for row in by_row}
    if len(by_row) > 1 and len(totals) == 1:
        raise columns.table.refusal(
            f"In every row {listed(numbers, 10)} add up to {totals.pop():g}, so they seem to be "
            "tallies of choices, which don't say who gave each label. If each is a worker, give "
            "--layout tasks-in-rows.",
            {"Each column is a worker": {"layout": "tasks-in-rows"}},
        )
