"""doccano's JSON Lines, and its zip, in which each worker's file has a row for every task."""

from dataclasses import replace
from typing import Any

from .. import tokens
from ..cells import parse_json
from ..errors import FormatError, Notes, quoted
from ..mapping import Column
from ..table import FILE_NAME, Table
from ..values import as_json
from ..vocabulary import role_of
from .common import UNREADABLE
from .regions import SPANS, Region, are_whole, recounted, utf16_offsets

_CONTENTS, _LABELS = ("text", "data", "filename"), ("label", "labels", "cats", "entities")


def matches(table: Table) -> bool:
    headers, count = table.columns.keys(), len(table.rows)
    contents = [table.columns[name] for name in _CONTENTS if name in headers]
    if not (contents and "id" in headers) or headers.isdisjoint(_LABELS):
        return False
    is_shared = any(len(set(cells)) <= 0.75 * count for cells in (table.columns["id"], contents[0]))
    return (is_shared or "Comments" in headers) and "worker" not in map(role_of, headers)


def describe(table: Table) -> None:
    table.tool, table.separator = "doccano export", "#"
    marked = {n: c for n, c in table.stated.items() if c.kind == SPANS.kind or c == UNREADABLE}
    label = next(name for name in _LABELS if name in table.columns)
    roles = {"id": "task", FILE_NAME: "worker", label: "label", "Comments": "ignore"}
    table.stated = {name: Column(roles.get(name, "extra")) for name in table.columns}
    table.stated |= {n: replace(c, missing=("[]",)) if c.kind else c for n, c in marked.items()}
    # An empty list is a row that the worker never reached. It doesn't mean "none apply".
    if label not in marked:
        table.columns[label] = ["" if cell == "[]" else cell for cell in table.columns[label]]


def read_regions(table: Table, notes: Notes) -> None:
    """Rewrite spans such as [0, 4, "PER"], or those with a `start_offset`, in code points."""
    texts = next((table.columns[name] for name in _CONTENTS[:2] if name in table.columns), None)
    for name in [name for name in _LABELS if texts and name in table.columns]:
        cells = table.columns[name]
        if not _spans(next((cell for cell in cells if cell not in ("", "[]")), "")):
            continue
        marked = list(map(_spans, cells))
        for row, cell, spans, text in zip(table.rows, cells, marked, texts or [], strict=True):
            if spans and not text:
                raise FormatError(f"Row {row} has spans, but not the text that they are in.")
            if cell and spans is None:
                raise FormatError(
                    f"Row {row} has {quoted(cell)}. Give [start, end, label] for each span."
                )
        counted = _in_code_points([spans or [] for spans in marked], texts or [], table, notes)
        table.columns[name] = [
            c and as_json(spans) for c, spans in zip(cells, counted, strict=True)
        ]
        table.stated[name] = replace(SPANS, missing=("[]",) * ("Comments" in table.columns))
        if set(table.columns.get("relations", ())) - {"", "[]"}:
            table.stated["relations"] = UNREADABLE


def _spans(cell: str) -> list[Region] | None:
    found: Any = parse_json(cell)
    keys = ("start_offset", "end_offset", "label")
    if not isinstance(found, list):
        return None
    found = [[one.get(key) for key in keys] if isinstance(one, dict) else one for one in found]
    if all(
        isinstance(one, list) and len(one) == 3 and are_whole(one[:2]) and isinstance(one[2], str)
        for one in found
    ):
        return [
            {"start": int(start), "end": int(end), "label": label} for start, end, label in found
        ]
    return None


def _in_code_points(
    marked: list[list[Region]], texts: list[str], table: Table, notes: Notes
) -> list[list[Region]]:
    """Convert doccano's offsets, which count an emoji as two characters.

    Scripts write the same layout with Python's offsets. A file is taken for one of those if its
    spans then fit the words better.
    """
    converted = [
        recounted(spans, utf16_offsets(text))
        if spans and max(text, default="") > "\uffff"
        else spans
        for spans, text in zip(marked, texts, strict=True)
    ]
    if not (differing := [at for at, spans in enumerate(marked) if spans != converted[at]]):
        return marked
    lead = 0
    for at in differing:
        places = tokens.split(texts[at])
        starts, ends = {start for start, _ in places}, {end for _, end in places}
        for sign, spans in ((1, marked[at]), (-1, converted[at])):
            lead += sign * sum((one["start"] in starts) + (one["end"] in ends) for one in spans)
    how = (
        "one character, which fits its words best" if lead > 0 else "two characters, as in doccano"
    )
    notes.add(
        "offsets",
        f"In spans such as row {table.rows[differing[0]]}'s, an emoji was counted as {how}.",
    )
    return marked if lead > 0 else converted
