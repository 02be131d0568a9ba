"""The data browser's table, or its grid of pictures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...services.tasks.filters.terms import Test
from . import columns, rows
from .address import Address


class Heading(NamedTuple):
    title: str
    shape: str
    url: str  # It sorts by the column, then the other way, and then as at first.
    sorted: str  # This is "ascending", "descending" or empty.


def context(address: Address, task_ids: Sequence[int]) -> dict[str, Any]:
    """Return what the templates need in order to show these tasks, or raise InvalidError."""
    searches = [
        value
        for term in address.tasks.terms
        if term.test is Test.CONTAINS or term.name == "search"
        for value in term.values
        if value
    ]
    found = rows.read(address.project, task_ids, searches)
    every = columns.of(address.project, found)
    shown = columns.chosen(every, address.columns, address.sort)
    link = address.url(open="")
    return {
        "rows": [
            (row, f"{link}{row.task.pk}", [(one.shape, one.value(row)) for one in shown])
            for row in found
        ],
        "columns": [(column, column in shown) for column in every],
        "headings": [
            _heading(address, column) for column in (columns.Column("id", "Id", "id", str), *shown)
        ],
        "is_grid": address.layout == "grid",
        "has_pictures": any(row.picture for row in found),
    }


def _heading(address: Address, column: columns.Column) -> Heading:
    name = column.name
    way = {name: "ascending", f"-{name}": "descending"}.get(address.sort, "")
    following = {"": name, "ascending": f"-{name}", "descending": ""}[way]
    url = address.changed(sort=following).url() if column.is_sortable else ""
    return Heading(column.title, column.shape, url, way)
