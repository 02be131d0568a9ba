"""Read the column that says which tasks to label first."""

import re

from ...kinds.spelling import as_whole_number, normalise, trim
from ..errors import quoted
from ..layouts.draft import Draft

_WHOLE = re.compile("[+-]?[0-9]{1,100}")
_HIGHEST = 2**31 - 1


def fill_priorities(draft: Draft) -> None:
    """Set each task's priority from the priority column, if all its cells are whole numbers.

    The column stays among the extras either way.
    """
    names = {name for task in draft.tasks.values() for name in task.extra}
    header = min((name for name in names if normalise(name) == "priority"), default=None)
    if header is None:
        return
    tasks = [task for task in draft.tasks.values() if header in task.extra]
    cells = [as_whole_number(trim(task.extra[header])) for task in tasks]
    if not all(map(_WHOLE.fullmatch, cells)):
        return
    for task, cell in zip(tasks, cells, strict=True):
        task.priority = max(-_HIGHEST, min(int(cell), _HIGHEST))
        if task.priority != int(cell):
            message = f"Row {task.row} has the priority {quoted(cell)}, read as {task.priority}."
            draft.notes.add("priorities", message)
