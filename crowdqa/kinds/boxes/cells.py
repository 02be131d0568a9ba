"""A file writes boxes as a JSON list."""

from collections.abc import Mapping
from typing import Any, ClassVar

from inference.kinds.regions.shapes import Box

from ..region_cells import RegionCells


class BoxCells(RegionCells):
    region_keys = frozenset(Box._fields)
    options: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "min_iou": {
            "type": float,
            "metavar": "SHARE",
            "help": "how much two boxes must overlap to count as the same (default 0.5)",
        }
    }
