"""The columns that say how a label's task was shown: `swapped` and `assisted`."""

from ...kinds.spelling import folded
from ..errors import FormatError, quoted
from ..records import Labels
from .columns import Columns
from .question_names import question_for

_MARKS = ("swapped", "assisted")
_VALUES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}
# An export of crowdqa's own labels has all of these.
_OWN_HEADERS = {"task", "worker", "label", "excluded", "guidelines"}


def recognise_marks(columns: Columns) -> None:
    """Give the marks their roles, in files where such a header can't mean anything else."""
    table, asked = columns.table, columns.table.asked or ()
    wanted = ["swapped"] if any(question.cell_format.has_sides for question in asked) else []
    for mark in _MARKS if set(table.headers) >= _OWN_HEADERS else wanted:
        if "worker" in columns.roles and not question_for(mark, asked):
            columns.choose(
                mark, [at for name, at in columns.others.items() if folded(name) == mark]
            )


def read_marks(columns: Columns) -> dict[str, dict[int, bool | None]]:
    """Return the values of each mark, by row. Call it before the rows are read."""
    marks: dict[str, dict[int, bool | None]] = {m: {} for m in _MARKS if m in columns.roles}
    for mark, values in marks.items():
        for row, cells in columns.table.load():
            cell = cells[columns.roles[mark]].strip()
            if cell.lower() not in _VALUES:
                raise FormatError(
                    f"Row {row} has {quoted(cell)} in the column {quoted(mark)}. "
                    "Give true or false, or leave it empty."
                )
            values[row] = _VALUES[cell.lower()]
    return marks


def add_marks(labels: Labels, start: int, marks: dict[str, dict[int, bool | None]]) -> None:
    """Give the marks to the labels from `start` on. Earlier ones are from another file of a zip."""
    for mark, values in marks.items():
        column = getattr(labels, mark)
        column += [None] * (start - len(column))
        column += [values[row] for row in labels.row[start:]]


def align_marks(labels: Labels) -> None:
    """Fill up each mark's list, after labels from a file without that mark were added."""
    for column in filter(None, (getattr(labels, mark) for mark in _MARKS)):
        column += [None] * (len(labels) - len(column))
