"""Helpers that the modules of several tools share."""

from collections.abc import Collection

from ...kinds.spelling import normalise
from ..mapping import Column
from ..table import Table

# A tool's module may add these columns to the table.
UNCOUNTED, SUGGESTIONS, ASSISTED = "not counted", "models' suggestions", "saw a suggestion"
ADDED = {
    UNCOUNTED: Column("uncounted"),
    SUGGESTIONS: Column("suggestions"),
    ASSISTED: Column("assisted"),
}
# A column that is ignored for a reason always gets a note.
UNREADABLE = Column("ignore", reason="Such drawings, links and rankings can't be read")
REJECTED = ("rejected", "expired", "skipped")


def headed(table: Table, header: str) -> str:
    """Return the column with this header, whatever its case and punctuation, or ""."""
    wanted = normalise(header)
    return next((name for name in table.columns if normalise(name) == wanted), "")


def has_headers(table: Table, *headers: str) -> bool:
    return set(map(normalise, headers)) <= set(map(normalise, table.columns))


def prefixed(table: Table, prefix: str) -> dict[str, str]:
    """Return the columns whose headers start with the prefix, each with the rest of its header."""
    return {h: h[len(prefix) :].strip() for h in table.columns if h.lower().startswith(prefix)}


def state(table: Table, tool: str, **headers: str) -> None:
    """Name the table's tool, and state the role of each of these headers that it has."""
    table.tool = tool
    table.stated |= ADDED
    table.stated |= {headed(table, header): Column(role) for role, header in headers.items()}


def state_inputs(table: Table, prefix: str) -> None:
    """State that the columns with this prefix are the tasks' data, and that the rest are unused."""
    table.stated |= {h: Column("extra", name=rest) for h, rest in prefixed(table, prefix).items()}
    table.stated = dict.fromkeys(table.columns, Column("ignore")) | table.stated


def mark_uncounted(table: Table, header: str, statuses: Collection[str], word: str = "") -> None:
    """Mark the rows that have one of these statuses, with `word` or else with their status."""
    if name := headed(table, header):
        cells = table.columns[name]
        marks = {cell: word or cell for cell in set(cells) if normalise(cell) in statuses}
        table.columns[UNCOUNTED] = [marks.get(cell, "") for cell in cells]
