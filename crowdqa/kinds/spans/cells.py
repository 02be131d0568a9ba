"""A file writes spans as a JSON list. A new question allows overlaps if the file has any."""

from collections.abc import Collection, Mapping
from typing import Any

from inference.kinds.regions.shapes import Span, first_overlap

from ..region_cells import RegionCells, objects_in


class SpanCells(RegionCells):
    region_keys = frozenset(Span._fields)

    def settings(self, cells: Collection[str], options: Mapping[str, Any]) -> dict[str, Any]:
        overlaps = {"overlaps": True} if any(map(_has_overlap, cells)) else {}
        return super().settings(cells, options) | overlaps


def _has_overlap(cell: str) -> bool:
    spans = {
        Span(given["start"], given["end"], str(given.get("label")))
        for given in objects_in(cell)
        if all(isinstance(given.get(key), int | float) for key in ("start", "end"))
    }
    return first_overlap(list(spans)) is not None
