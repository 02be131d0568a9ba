"""Label Studio's spans, and its rectangles, which are in percent and may be rotated."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from ..cells import as_objects, parse_json
from ..errors import FormatError, Notes, listed, quoted
from ..mapping import Column
from ..media import SIZE_COLUMNS
from ..table import Table
from ..values import as_cell
from .common import SUGGESTIONS
from .regions import (
    BOXES,
    SPANS,
    Region,
    are_numbers,
    are_whole,
    box_around,
    note_rotation,
    recounted,
    turned,
    utf16_offsets,
)

SIZE = ("original_width", "original_height")
_SIDES = ("x", "y", "width", "height")
# Stretches of a sound, a time series, a dialogue or a web page have a start and an end too.
_NOT_OF_TEXT = {"channel", "instant", "original_length", "startOffset"}


def column_for(values: list[dict[str, Any]]) -> Column | None:
    """Return the column of a control whose values are all spans or all rectangles."""
    if not values or not all(isinstance(_labels(value), list) for value in values):
        return None
    if all(value.keys() >= set(_SIDES) for value in values):
        return BOXES
    is_whole = are_whole([value.get(key) for value in values for key in ("start", "end")])
    return SPANS if is_whole and all(map(_NOT_OF_TEXT.isdisjoint, values)) else None


def _labels(value: dict[str, Any]) -> Any:
    return value.get("rectanglelabels", value.get("labels"))


def read_regions(table: Table, notes: Notes) -> None:
    """Rewrite the regions of annotations and predictions, and keep each picture's size."""
    kinds = (SPANS.kind, BOXES.kind)
    names = [
        name for name in table.columns if name in table.stated and table.stated[name].kind in kinds
    ]
    found = {name: [as_objects(parse_json(c)) for c in table.columns[name]] for name in names}
    texts = _texts(table, found)
    # A region that a program made may lack its picture's size, which another of its task's has.
    sizes = {
        table.rows[at]: size
        for rows in found.values()
        for at, values in enumerate(rows)
        if (size := _size(values))
    }

    def regions(at: int, values: list[dict[str, Any]], notes: Notes) -> list[Region]:
        row = table.rows[at]
        if column_for(values) == BOXES:
            if size := _size(values) or sizes.get(row):
                sizes.setdefault(row, size)
            return list(_boxes(row, values, size, notes))
        return _spans(row, values, texts[at], notes)

    for name, rows in found.items():
        own = Notes() if table.stated[name].role == "gold" else notes  # Gold repeats a label.
        table.columns[name] = [
            cell and as_cell(regions(at, values, own), table.rows[at], notes)
            for at, (cell, values) in enumerate(zip(table.columns[name], rows, strict=True))
        ]
    for at, cell in enumerate(table.columns.get(SUGGESTIONS, ())):
        said = as_objects(parse_json(cell))
        for one in [one for one in said if column_for(as_objects(one.get("label")))]:
            try:
                one["label"] = regions(at, one["label"], notes)
            except FormatError as error:
                notes.add("predictions", f"A prediction was left out. {error.cause}")
                said.remove(one)
            table.columns[SUGGESTIONS][at] = as_cell(said, table.rows[at], notes)
    if sizes and table.columns.keys().isdisjoint(SIZE_COLUMNS):
        given = ((as_cell(side, row, notes) for side in sizes.get(row, ())) for row in table.rows)
        added = table.add_records([dict(zip(SIZE_COLUMNS, own, strict=False)) for own in given])
        table.stated |= dict.fromkeys(added, Column("extra"))


def _texts(table: Table, found: dict[str, list[list[dict[str, Any]]]]) -> list[str]:
    """Return the column that spans refer to, which may have any name, and state it as the text."""
    quotes = (
        (at, v.get("text")) for rows in found.values() for at, own in enumerate(rows) for v in own
    )
    at, quote = next(((at, q) for at, q in quotes if isinstance(q, str) and q), (0, ""))
    data = [n for n in table.columns if table.stated.get(n, Column("extra")).role == "extra"]
    word = "".join(quote.partition("\\n")[0].split()[:1])
    holding = [name for name in data if word and word in table.columns[name][at]]
    name = holding[0] if holding and "text" not in holding else "text"
    if holding:
        table.stated[name] = Column("text")
    return table.columns.get(name) or [""] * len(table.rows)


def _labelled(row: int, values: list[dict[str, Any]], notes: Notes) -> Iterator[tuple[Any, Any]]:
    for value in values:
        if not _labels(value):
            notes.add(
                "regions with no label", f"A region in row {row} has no label, and was left out."
            )
        yield from ((value, label) for label in _labels(value))


def _size(values: list[dict[str, Any]]) -> list[Any]:
    """Return the width and height of the picture, or [] if none of these regions states them."""
    return next(filter(are_numbers, (list(map(value.get, SIZE)) for value in values)), [])


def _boxes(
    row: int, values: list[dict[str, Any]], size: list[Any] | None, notes: Notes
) -> Iterator[Region]:
    for value, label in _labelled(row, values, notes):
        if not (size and are_numbers(map(value.get, _SIDES))):
            needed = listed(_SIDES if size else SIZE)
            raise FormatError(f"A box in row {row} needs a number for each of {needed}.")
        box = [value[key] * whole / 100 for key, whole in zip(_SIDES, size * 2, strict=True)]
        degrees = value["rotation"] % 360 if are_numbers([value.get("rotation")]) else 0
        if degrees % 90:
            note_rotation(row, label, degrees, notes)
        yield box_around(turned(box, degrees, (box[0], box[1])), label)


def _spans(row: int, values: list[dict[str, Any]], text: str, notes: Notes) -> list[Region]:
    """Return spans in code points. The words that they quote show how the file counts.

    If no way of counting fits, the spans keep their quotes, and are refused for that.
    """
    spans = [
        {
            "start": int(value["start"]),
            "end": int(value["end"]),
            "label": label,
            "text": value.get("text"),
        }
        for value, label in _labelled(row, values, notes)
    ]

    def fits(span: Region) -> bool:
        said, marked = span["text"], text[span["start"] : span["end"]]
        # Label Studio writes a line break in a quote as a backslash and an n.
        forms = (said, said.replace("\\n", "\n")) if isinstance(said, str) else [marked]
        return any(form.split() == marked.split() for form in forms)

    def countings() -> Iterator[tuple[str, list[Region]]]:
        yield "", spans
        yield "an emoji as two characters", recounted(spans, utf16_offsets(text))
        steps = (int(text[at : at + 2] != "\r\n") for at in range(len(text)))
        yield "a Windows line break as one", recounted(spans, list(accumulate(steps, initial=0)))

    for how, counted in countings():
        if all(map(fits, counted)):
            if how:
                notes.add(
                    "offsets", f"Row {row}, {quoted(text)}, counts {how}. Its spans were converted."
                )
            return [{key: span[key] for key in ("start", "end", "label")} for span in counted]
    return spans
