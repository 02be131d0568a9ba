"""Reshape a table of any layout into rows that each hold one task, label or prediction."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress

from ...kinds.multi.cells import NONE_APPLY, SEPARATOR
from ...kinds.spelling import trim
from ..cells import (
    WRAPPED_PICKS,
    content_key,
    parse_list,
    rewritten,
    split_list,
    split_picks,
    ticked_choices,
    trimmed,
)
from ..errors import FormatError, Notes, quoted
from ..mapping import Column, Mapping
from ..records import Context
from ..table import Table, check_size
from ..values import as_json
from ..vocabulary import names_the_key, role_of

# A slot is a role, with the question, extra or choice that it is for, or else "".
Slot = tuple[str, str]
_TASK, _WORKER, _LABEL, _GOLD = ("task", ""), ("worker", ""), ("label", ""), ("gold", "")

# This matches a line of an answer key, such as "1. B".
NUMBERED_LINE = re.compile(r"(\w*[0-9]+)(?:[.):=-]\s+|[.):=-](?=[^\W\d])|\s+)(?:[-=:]\s+)?(\S.*)")


@dataclass
class Rows:
    numbers: list[int]  # Each row's number in the file.
    slots: dict[Slot, list[str]]

    def get(self, role: str) -> list[str]:
        return self.slots.get((role, ""), [])

    def having(self, role: str) -> dict[str, list[str]]:
        return {which: cells for (own, which), cells in self.slots.items() if own == role}

    def taking(self, places: Sequence[int]) -> "Rows":
        """Return the rows at these places. A place may come several times."""
        check_size(len(places), len(self.slots))
        slots = {slot: [cells[at] for at in places] for slot, cells in self.slots.items()}
        return Rows([self.numbers[at] for at in places], slots)


def as_rows(table: Table, mapping: Mapping, context: Context, notes: Notes) -> Rows:
    if mapping.layout == "in-order":
        return _in_order(table, mapping, context.questions, notes)
    if mapping.layout in ("tasks-in-rows", "workers-in-rows"):
        rows = _from_wide(table, mapping)
    elif any(column.number is not None for column in mapping.columns.values()):
        rows = _from_numbered(table, mapping)
    else:
        rows = _rows(table, mapping, mapping.columns)
    if mapping.layout == "lists":
        rows = _from_lists(rows, table, mapping)
    for slot, column in {(c.role, c.question): c for c in mapping.columns.values()}.items():
        if (column.separator or column.missing) and slot in rows.slots:
            rows.slots[slot] = rewritten(rows.slots[slot], partial(_answer, column))
    _take_key(rows, mapping)
    return rows


def _rows(table: Table, mapping: Mapping, columns: dict[str, Column]) -> Rows:
    """Put these columns into their slots, and give every row the key of its task."""
    found: dict[Slot, dict[str, list[str]]] = defaultdict(dict)
    for name, column in columns.items():
        title = column.name or name
        which = title if column.role in ("extra", "probability") else column.question
        found[column.role, which][title] = table.columns[name]
        if column.role == "priority":
            found["extra", title][title] = table.columns[name]
    slots = {}
    for (role, which), parts in found.items():
        if role == "tick":
            slots["gold" if mapping.holds == "gold" else "label", which] = ticked_choices(parts)
        elif role == "worker" and len(parts) > 1:  # These are a first name and a last name.
            slots[_WORKER] = [" ".join(map(trim, p)) for p in zip(*parts.values(), strict=True)]
        elif role != "ignore":
            [slots[role, which], *_] = parts.values()
    if _TASK in slots:
        slots[_TASK] = trimmed(slots[_TASK])
    elif key := [table.columns[name] for name in mapping.key if name in columns]:
        slots[_TASK] = list(map(cache(content_key), zip(*key, strict=True)))
    else:
        slots[_TASK] = [f"row {number}" for number in table.rows]
    if mapping.source_worker:
        slots[_WORKER] = [mapping.source_worker] * len(table.rows)
    return Rows(table.rows, slots)


def _answer(column: Column, cell: str) -> str:
    """Return an answer without the column's marks for no value, and with its picks as a list."""
    if trim(cell) in column.missing:
        return ""
    if column.separator == "," and WRAPPED_PICKS.fullmatch(cell):
        return as_json([pick for pick in split_list(cell, ",") if pick])
    is_joined = column.separator and (column.separator in cell or SEPARATOR in cell)
    if is_joined and parse_list(cell) is None and not cell.lstrip().startswith("{"):
        return as_json(split_picks(cell, column.separator))
    return cell


def _from_wide(table: Table, mapping: Mapping) -> Rows:
    """Give each answer a row, where there is a column for each worker or for each task."""
    answers = {mapping.columns[n].name or n: table.columns[n] for n in mapping.having("label")}
    rows = _rows(table, mapping, {n: c for n, c in mapping.columns.items() if c.role != "label"})
    by_task = mapping.layout == "tasks-in-rows"
    if not by_task:
        rows = Rows(rows.numbers, {_WORKER: _people(rows, table, mapping)})
    places, names, given = [], [], []
    for at, cells in enumerate(zip(*answers.values(), strict=True)):
        # A task that nobody answered keeps its row.
        for name, cell in list(compress(zip(answers, cells, strict=True), cells)) or [("", "")]:
            places.append(at)
            names.append(name)
            given.append(cell)
    rows = rows.taking(places)
    rows.slots[_LABEL] = given
    if by_task:
        rows.slots[_WORKER] = names
        return rows
    # The tasks come first, in the order of their columns, whoever answered them.
    keys = {name: content_key([name]) for name in answers} | {"": ""}
    nobody, is_key = [""] * len(answers), mapping.holds == "gold"
    texts = [table.wordings.get(name) or ("" if is_key else name) for name in answers]
    workers = rows.slots[_WORKER]
    return Rows(
        [0] * len(answers) + rows.numbers,
        {
            _TASK: [keys[name] for name in (*answers, *names)],
            ("text", ""): texts + [""] * len(names),
            _WORKER: nobody + workers,
            _LABEL: nobody + given,
        },
    )


def _people(rows: Rows, table: Table, mapping: Mapping) -> list[str]:
    """Return the worker of each row of a sheet. The key's row may be marked in an unused column."""
    people = list(map(trim, rows.get("worker"))) or [f"row {number}" for number in table.rows]
    marks = {*mapping.key_rows, *mapping.skip_rows}
    for name in mapping.having("ignore") if marks else ():
        cells = map(trim, table.columns[name])
        people = [cell if cell in marks else own for cell, own in zip(cells, people, strict=True)]
    return people


def _take_key(rows: Rows, mapping: Mapping) -> None:
    """Move the answers in the key's rows to the gold, and drop those in the rows to be skipped."""
    is_all_key = mapping.holds == "gold" and not mapping.key_rows
    if not (mapping.key_rows or mapping.skip_rows or is_all_key):
        return
    people = trimmed(rows.get("worker")) or [""] * len(rows.numbers)
    marks = {*mapping.key_rows, *mapping.skip_rows}
    for name, cells in rows.having("label").items():
        gold = rows.slots.get(("gold", name)) or [""] * len(cells)
        rows.slots["gold", name] = [
            cell if is_all_key or who in mapping.key_rows else known
            for who, cell, known in zip(people, cells, gold, strict=True)
        ]
        pairs = zip(people, cells, strict=True)
        rows.slots["label", name] = ["" if who in marks else cell for who, cell in pairs]


def _from_numbered(table: Table, mapping: Mapping) -> Rows:
    """Split each row into one for each number, where columns such as label1 and label2 repeat."""
    columns = mapping.columns
    numbers = sorted({column.number for column in columns.values() if column.number is not None})
    # If one worker labelled several items in a row, the row's id alone would make them one task.
    is_shared = all(columns[n].number is None for n in mapping.having("task", "worker"))
    parts, filled = [], []
    for number in numbers:
        part = _rows(
            table, mapping, {n: c for n, c in columns.items() if c.number in (None, number)}
        )
        if is_shared and mapping.having("task"):
            part.slots[_TASK] = [key and f"{key}-{number}" for key in part.slots[_TASK]]
        own = [
            table.columns[n] for n, c in columns.items() if c.number == number and c.role != "tick"
        ]
        cells = zip(*own, *part.having("label").values(), strict=True)
        filled.append([bool(set(row) - {"", NONE_APPLY}) for row in cells])
        parts.append(part)
    empty = [""] * len(table.rows)
    kept = [(at, n) for at in range(len(empty)) for n in range(len(parts)) if filled[n][at]]
    slots = dict.fromkeys(slot for part in parts for slot in part.slots)
    return Rows(
        [table.rows[at] for at, _ in kept],
        {slot: [parts[n].slots.get(slot, empty)[at] for at, n in kept] for slot in slots},
    )


def _from_lists(rows: Rows, table: Table, mapping: Mapping) -> Rows:
    """Give each item of the lists of labels a row. With no list of workers, they go by position."""
    lists = {
        (c.role, c.question): [split_list(cell, c.list_separator) for cell in table.columns[name]]
        for name, c in mapping.columns.items()
        if c.role in ("worker", "label")
    }
    labels = next(items for slot, items in lists.items() if slot != _WORKER)
    workers = lists.setdefault(
        _WORKER, [[f"annotator {n}" for n in range(1, len(items) + 1)] for items in labels]
    )
    for items in lists.values():
        for number, people, own in zip(table.rows, workers, items, strict=True):
            if len(people) != len(own):
                raise table.refusal(
                    f"Row {number} lists {len(people)} workers but {len(own)} labels, so they "
                    "can't be paired. Correct the row."
                )
    rows = rows.taking([at for at, people in enumerate(workers) for _ in people or [""]])
    rows.slots |= {slot: [i for own in items for i in own or [""]] for slot, items in lists.items()}
    return rows


def _in_order(table: Table, mapping: Mapping, keys: Sequence[str], notes: Notes) -> Rows:
    """Read a key that lists its answers in the order of the questions, or as lines like "1. B"."""
    columns = [table.columns[name] for name in mapping.having("gold")]
    found = [
        (row, trim(c)) for row, *cells in zip(table.rows, *columns, strict=True) for c in cells
    ]
    if found and (names_the_key(found[0][1]) or role_of(found[0][1])):
        del found[0]  # This is a title, such as "Key".
    numbers, answers = [row for row, _ in found], [cell for _, cell in found]
    lines = list(filter(None, map(NUMBERED_LINE.fullmatch, answers)))
    if len({line[1] for line in lines}) == len(answers):
        return Rows(numbers, {_TASK: [m[1] for m in lines], _GOLD: [m[2] for m in lines]})
    if len(answers) == 1 and len(keys) > 1:  # They are all in one cell, as "BDA" or "B D A".
        [line] = answers
        answers = list(line) if re.fullmatch("[A-Z]+|[0-9]+", line) else re.split(r"[\s,;]+", line)
        numbers *= len(answers)
    if len(answers) != len(keys):
        count = f", but there are {len(keys)} questions" if keys else ""
        raise FormatError(
            f"The file has {len(answers)} answers with no task beside them{count}. "
            "Add a column headed 'task' that says which each is for."
        )
    pairs = zip(keys[:3], answers, strict=False)
    examples = ", ".join(f"{quoted(key)} is {quoted(answer)}" for key, answer in pairs)
    notes.add("columns", f"The answers were taken in the order of the questions: {examples}.")
    return Rows(numbers, {_TASK: list(keys), _GOLD: answers})
