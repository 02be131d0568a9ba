"""The data browser's table, or its grid of pictures."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils.html import format_html_join

from ...services.tasks.filters.terms import Test
from . import cells, columns, rows
from .address import Address

_ID = columns.Column("id", "Id", "id", str)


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
    link, is_grid = address.url(open=""), address.layout == "grid"
    return {
        "rows": [
            (row, f"{link}{row.task.pk}", _card(row) if is_grid else _cells(row, shown))
            for row in found
        ],
        "columns": [(column, column in shown) for column in every],
        "column_names": json.dumps(["id", *(column.name for column in shown)]),
        "orders": _orders(every),
        "headings": [_heading(address, column) for column in (_ID, *shown)],
        "is_grid": is_grid,
        "has_pictures": any(row.picture for row in found),
    }


def _cells(row: rows.Row, shown: Sequence[columns.Column]) -> str:
    each = ((column.shape, column.title[:40], column.cell(row)) for column in shown)
    return format_html_join("", '<td class="cq-is-{}" data-title="{}">{}</td>', each)


def _card(row: rows.Row) -> tuple[str, str]:
    """Return what the grid shows above a task's id, and below it."""
    each = ([cells.result(one, with_confidence=True)] for one in row.results.values())
    return cells.picture(row) if row.picture else cells.task(row), format_html_join("", "{}", each)


def _orders(every: Sequence[columns.Column]) -> list[tuple[str, str]]:
    """Return each order's name and caption, for where there are no headings to select."""
    found = [("", "Oldest first"), ("-added", "Newest first")]
    for column in (_ID, *every):
        if column.is_sortable and column.name != "added":
            found += [(column.name, f"{column.title} ↑"), (f"-{column.name}", f"{column.title} ↓")]
    return found


def _heading(address: Address, column: columns.Column) -> Heading:
    name = column.name
    way = {name: "ascending", f"-{name}": "descending"}.get(address.sort, "")
    following = {"": name, "ascending": f"-{name}", "descending": ""}[way]
    url = address.changed(sort=following).url() if column.is_sortable else ""
    return Heading(column.title, column.shape, url, way)
