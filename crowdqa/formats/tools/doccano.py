"""doccano's zip, which has a file for each worker. Every file has a row for every task."""

from ..mapping import Column
from ..table import FILE_NAME, Table
from ..vocabulary import role_of

_CONTENTS, _LABELS = ("text", "data", "filename"), ("label", "labels", "cats")


def matches(table: Table) -> bool:
    headers, count = table.columns.keys(), len(table.rows)
    contents = [table.columns[name] for name in _CONTENTS if name in headers]
    if not (contents and "id" in headers) or headers.isdisjoint(_LABELS):
        return False
    is_shared = any(len(set(cells)) <= 0.75 * count for cells in (table.columns["id"], contents[0]))
    return (is_shared or "Comments" in headers) and "worker" not in map(role_of, headers)


def describe(table: Table) -> None:
    table.tool, table.separator = "doccano export", "#"
    label = next(name for name in _LABELS if name in table.columns)
    roles = {"id": "task", FILE_NAME: "worker", label: "label", "Comments": "ignore"}
    table.stated = {name: Column(roles.get(name, "extra")) for name in table.columns}
    # An empty list is a row that the worker never reached. It doesn't mean "none apply".
    table.columns[label] = ["" if cell == "[]" else cell for cell in table.columns[label]]
