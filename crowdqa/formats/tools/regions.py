"""What the readers of spans and boxes share. Each rewrites its tool's regions as crowdqa's own."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import cos, radians, sin
from typing import Any

from ..errors import Notes
from ..mapping import Column
from ..table import Item

SPANS, BOXES = Column("label", kind="spans"), Column("label", kind="boxes")
Point = tuple[float, float]
Region = dict[str, Any]


def are_numbers(values: Iterable[Any]) -> bool:
    return all(type(value) in (int, float) and abs(value) < 1e12 for value in values)


def are_whole(values: list[Any]) -> bool:
    return are_numbers(values) and all(value == int(value) for value in values)


def box_around(points: Sequence[Point], label: Any) -> Region:
    """Return the smallest upright box that holds these points."""
    xs, ys = zip(*points, strict=True)
    sides = (round(side, 3) for side in (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)))
    return dict(zip(("x", "y", "width", "height", "label"), (*sides, label), strict=True))


def turned(box: Sequence[float], degrees: float, pivot: Point) -> list[Point]:
    """Return the corners of a box that is turned clockwise about a point."""
    (x, y, width, height), (px, py) = box, pivot
    c, s = cos(radians(degrees)), sin(radians(degrees))
    corners = [(a - px, b - py) for a in (x, x + width) for b in (y, y + height)]
    return [(px + a * c - b * s, py + a * s + b * c) for a, b in corners]


def note_rotation(row: int, label: Any, degrees: float, notes: Notes) -> None:
    box = f"Row {row} has a box of {str(label)[:60]!r} that is rotated by {degrees:g}°."
    notes.add("rotated boxes", f"{box} Boxes are upright here, so the box around it was read.")


def utf16_offsets(text: str) -> list[int]:
    """Return the offset in UTF-16 units, as JavaScript counts, of each offset in code points."""
    return list(accumulate((1 + (character > "\uffff") for character in text), initial=0))


def recounted(spans: list[Region], offsets: list[int]) -> list[Region]:
    """Return spans in code points, given what each such offset is in the unit that they have."""

    def point(offset: int) -> int:
        # An offset that is outside the text stays outside it, so that it is refused.
        return bisect_left(offsets, offset) if 0 <= offset <= offsets[-1] else offset

    return [span | {"start": point(span["start"]), "end": point(span["end"])} for span in spans]


def name_annotators(records: list[Item], what: str, notes: Notes) -> None:
    """Number the annotations of each task, if a format without workers repeats its tasks."""
    seen = Counter[str]()
    if len({record["task"] for _, record in records}) < len(records):
        for _, record in records:
            seen[record["task"]] += 1
            record["worker"] = f"annotator {seen[record['task']]}"
        notes.add(
            "columns",
            f"The file repeats a {what} for each annotation, but doesn't say who made it. The "
            "first of each is given to 'annotator 1', and so on. An export that names the "
            "workers gives a better consensus.",
        )


def without_upload_prefix(name: str) -> str:
    """Return a file's name as it was before Label Studio put eight random digits before it."""
    return re.sub("^[0-9a-f]{8}(?:-|__)", "", name)
