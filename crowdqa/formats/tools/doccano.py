"""doccano's zip, which has a file for each worker. Every file has a row for every task."""

from ..mapping import Column
from ..table import FILE_NAME, Table
from ..vocabulary import role_of


def matches(table: Table) -> bool:
    headers = table.columns.keys()
    if not {"id", "label"} <= headers or headers.isdisjoint(("text", "data", "filename")):
        return False
    is_shared = len(set(table.columns["id"])) < len(table.rows)
    return (is_shared or "Comments" in headers) and "worker" not in map(role_of, headers)


def describe(table: Table) -> None:
    table.tool, table.separator = "doccano export", "#"
    roles = {"id": "task", FILE_NAME: "worker", "label": "label", "Comments": "ignore"}
    table.stated = {name: Column(roles.get(name, "extra")) for name in table.columns}
    # An empty list is a row that the worker never reached. It doesn't mean "none apply".
    table.columns["label"] = ["" if cell == "[]" else cell for cell in table.columns["label"]]
