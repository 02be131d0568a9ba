"""Read rows that hold several labels in numbered columns, such as item1, label1, item2, label2."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from ..errors import Notes, listed
from ..options import Options
from ..table import NONE_TICKED, Table, known_roles
from ..vocabulary import role_of

# This maps each header, without its number, to the column that has each number.
Groups = dict[str, dict[int, int]]

_NUMBERED = re.compile(r"(.*?)[ _#-]?([0-9]{1,6})([^0-9]*)")
_ITEM_ROLES = {"task", "text", "image", "audio", "video"}


def numbered_groups(headers: Sequence[str]) -> Groups:
    groups: Groups = defaultdict(dict)
    for at, header in enumerate(headers):
        if len(header) < 200 and (match := _NUMBERED.fullmatch(header)):
            groups[match[1] + match[3]][int(match[2])] = at
    return {stem: group for stem, group in groups.items() if len(group) > 1}


def split_numbered_rows(table: Table, options: Options, notes: Notes) -> None:
    """Split a table's rows if each numbered label has its own worker or item beside it."""
    groups = numbered_groups(table.headers)
    named = set(options.named_columns().values())
    labels = [g for s, g in groups.items() if role_of(s) == "label" or s == options.label_column]
    if not labels or options.layout not in (None, "long"):
        return
    groups = {stem: group for stem, group in groups.items() if group.keys() == labels[0].keys()}
    if any(table.headers[at] in named for group in groups.values() for at in group.values()):
        return
    roles = known_roles(list(groups), options)
    if "worker" in roles:
        split_rows(table, groups, None, notes)
    elif roles & _ITEM_ROLES and "worker" in known_roles(table.headers, options):
        # An id for the whole row is dropped, since it would merge the row's items into one task.
        ids = [at for at, header in enumerate(table.headers) if role_of(header) == "task"]
        split_rows(table, groups, None, notes, without=ids)


def split_rows(
    table: Table, groups: Groups, key_at: int | None, notes: Notes, without: Collection[int] = ()
) -> None:
    """Split each row into one for each number, and append the number to the cell at `key_at`."""
    gone = {at for group in groups.values() for at in group.values()}.union(without)
    kept = [at for at in range(len(table.headers)) if at not in gone]
    numbers = sorted(next(iter(groups.values())))
    rows = []
    for row, cells in table.rows:
        for number in numbers:
            own = [cells[group[number]] for group in groups.values()]
            if any(cell and cell != NONE_TICKED for cell in own):
                shared = [f"{cells[at]}-{number}" if at == key_at else cells[at] for at in kept]
                rows.append((row, shared + own))
    for stem, group in groups.items():
        table.kinds[stem] = table.kinds.get(table.headers[group[numbers[0]]], "")
    table.headers, table.rows = [*(table.headers[at] for at in kept), *groups], rows
    notes.add(
        "columns", f"Each row was read as {len(numbers)}, one for each numbered {listed(groups)}."
    )
