"""Spans and boxes as plain values, and how far two of them overlap."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints

# Below this many pairs of boxes, it is quicker to try them all than to build a tree.
_FEW_PAIRS = 4000


class Span(NamedTuple):
    """A stretch of a text, counted in code points, without its `end`."""

    start: int
    end: int
    label: str

    def trimmed(self, text: str) -> "Span":
        """Return the span without the white space at its ends, unless it holds nothing else."""
        marked = text[self.start : self.end]
        if not (kept := marked.strip()) or len(kept) == len(marked):
            return self
        start = self.start + len(marked) - len(marked.lstrip())
        return Span(start, start + len(kept), self.label)


class Box(NamedTuple):
    """An upright rectangle, in pixels from the top left of the picture as it is shown."""

    x: float
    y: float
    width: float
    height: float
    label: str


def first_overlap(spans: Sequence[Span]) -> tuple[Span, Span] | None:
    """Return two of these spans that share a character, or None if no two do."""
    return next(((a, b) for a, b in pairwise(sorted(spans)) if b.start < a.end), None)


def corners_of(boxes: Sequence[Box]) -> Floats:
    """Return a row for each box, with its left, top, right and bottom."""
    corners = np.array([box[:4] for box in boxes], float).reshape(-1, 4)
    corners[:, 2:] += corners[:, :2]
    return corners


def iou(one: Floats, other: Floats) -> Floats:
    """Return the intersection over the union of boxes, which are given by their corners."""
    sides = np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])
    shared = np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0)
    return np.asarray(shared / (_area(one) + _area(other) - shared))


def overlapping(one: Floats, other: Floats, least: float) -> tuple[Ints, Ints, Floats]:
    """Return the pairs of boxes whose IoU is at least `least`, from the greatest IoU down.

    The three arrays have each pair's row in `one`, its row in `other`, and its IoU. The cost grows
    with the number of boxes that lie near each other, and not with the number of all pairs.
    """
    if len(one) * len(other) <= _FEW_PAIRS:
        rows, columns = np.indices((len(one), len(other))).reshape(2, -1)
    else:
        from scipy.spatial import KDTree  # It is slow to import.

        # Each axis is measured in typical boxes, or lines of print would all be near each other.
        unit = np.median(sides := one[:, 2:] - one[:, :2], axis=0)
        # No box whose centre is further away than this, along either axis, can overlap enough.
        reach = (sides / unit).max(axis=1) * max((1 / least - 1) / 2, 1 - least)
        tree = KDTree(_centres(other) / unit)
        near = tree.query_ball_point(_centres(one) / unit, reach * 1.001, p=np.inf)
        rows = np.repeat(np.arange(len(one)), list(map(len, near)))
        columns = np.fromiter(chain.from_iterable(near), np.int64, len(rows))
    overlap = iou(one[rows], other[columns])
    kept = np.flatnonzero(overlap >= least - 1e-9)
    kept = kept[np.lexsort((columns[kept], rows[kept], -overlap[kept]))]
    return rows[kept], columns[kept], overlap[kept]


def matched_boxes(one: Sequence[Box], other: Sequence[Box], least: float) -> dict[int, int]:
    """Pair boxes that have the same label and overlap enough, taking the closest pairs first.

    Returns the position in `other` of the partner of each box of `one` that has a partner.
    """
    labels = [[box.label for box in side] for side in (one, other)]
    return matched(corners_of(one), labels[0], corners_of(other), labels[1], least)


def matched(
    one: Floats, labels: Sequence[object], other: Floats, others: Sequence[object], least: float
) -> dict[int, int]:
    """Return the same as `matched_boxes`, from each side's corners and labels."""
    rows, columns, _ = overlapping(one, other, least)
    partners, taken = dict[int, int](), set()
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if row not in partners and column not in taken and labels[row] == others[column]:
            partners[row] = column
            taken.add(column)
    return partners


def _area(corners: Floats) -> Floats:
    return np.asarray((corners[..., 2] - corners[..., 0]) * (corners[..., 3] - corners[..., 1]))


def _centres(corners: Floats) -> Floats:
    return (corners[:, :2] + corners[:, 2:]) / 2
