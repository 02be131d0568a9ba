"""Find the check-box columns that together answer one of a table's questions."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ...kinds.spelling import match_choice
from ..errors import Notes
from ..table import Table
from .columns import Columns
from .one_hot import combine_check_boxes, most_ticks
from .question_names import match_name, name_at, question_for, wanted_names

# This maps each question to the column of each of its choices.
Boxes = dict[str, dict[str, int]]

_BOX = re.compile(r"(.+?)\s*(?:[.:/]\s*(.+)|\[(.+)\])")


def boxes_by_header(table: Table, pool: Sequence[int]) -> Boxes:
    """Find groups of check boxes from headers such as "topics.sport" or "topics [sport]".

    An underscore doesn't form a group, because a header like "is_spam" is a question by itself.
    """
    groups: Boxes = defaultdict(dict)
    for at in pool:
        if match := _BOX.fullmatch(name_at(table, at)):
            groups[match[1]][match[2] or match[3]] = at
    return {name: boxes for name, boxes in groups.items() if _are_ticks(table, boxes)}


def wanted_boxes(columns: Columns, pool: Sequence[int]) -> Boxes:
    """Find the check boxes of each question that is wanted by name but has no column of its own."""
    table = columns.table
    wanted = wanted_names(table, columns.answer_columns)
    names = {name_at(table, at): at for at in pool}
    free = {name: at for name, at in names.items() if not match_name(name, wanted)}
    found = {}
    for name in (name for name in wanted if not match_name(name, names)):
        question = question_for(name, table.asked or ())
        start = re.compile(rf"{re.escape(name)}\s*[._:/\[-]\s*(.+?)\]?", re.IGNORECASE)
        groups = [
            {match[1]: at for header, at in free.items() if (match := start.fullmatch(header))},
            {h: at for h, at in free.items() if question and match_choice(h, question.choices)},
        ]
        # The reader's notes use the name "label" for a group of check boxes that has no name.
        if name == "label" and columns.answer_columns:
            groups.append({h: at for h, at in free.items() if most_ticks(table, [at])})
        if boxes := next((group for group in groups if _are_ticks(table, group)), None):
            found[name] = boxes
            free = {header: at for header, at in free.items() if at not in boxes.values()}
    return found


def combine_box_groups(columns: Columns, groups: Boxes, notes: Notes) -> dict[int, int]:
    """Add one column for each group of check boxes, and map each box's column to its group's."""
    table = columns.table
    moved: dict[int, int] = {}
    for name, boxes in groups.items():
        combine_check_boxes(table, boxes, name, notes, keep=True)
        columns.set_aside(boxes.values())
        moved |= dict.fromkeys(boxes.values(), len(table.headers) - 1)
    return moved


def _are_ticks(table: Table, boxes: dict[str, int]) -> bool:
    return len(boxes) > 1 and most_ticks(table, list(boxes.values())) is not None
