"""How boxes are sorted into sites, and how their edges are merged.

The error of an edge, as a share of the box's width or height, has Student's t distribution with a
scale of the worker's own. The merged box is then a weighted mean in which steady hands count most,
and in which an edge that is far from the others counts little. See Lange, Little and Taylor,
"Robust Statistical Modeling Using the t Distribution", JASA 1989.
"""

from collections.abc import Sequence
from math import floor, log2
from typing import Any
from zlib import crc32

import numpy as np
from scipy.special import fdtr

from ...arrays import Floats, Ints
from .contests import CORRELATION
from .geometry import Geometry, Placing
from .layout import Batch, Grouping, Mark, Place, by_overlap, total
from .shapes import iou
from .tallies import COMMON

# A worker's row counts the boxes that could be measured, and the sum of their squared errors.
_MEASURED, _SQUARES = COMMON, COMMON + 1
_UNKNOWN = np.array([2, 2 * 0.06**2])
# It takes this many boxes for a worker's own scale to outweigh the crowd's.
_STRENGTH = 4.0
_FREEDOM = 4.0  # The t distribution's degrees of freedom.
# Two workers' boxes are taken for the same thing at this IoU. It is below the IoU at which a box
# is right, since they may err in opposite directions.
_LEAST_OVERLAP = 0.25
# The log of a box's IoU with the truth is about minus the sum of its four errors, and that sum is
# about this many times their root mean square.
_SUMMED = 3.4
_LEAST_VARIANCE, _STEPS = 1e-6, 2


class BoxGeometry(Geometry):
    edges, keys = 4, 3

    def __init__(self, labels: Sequence[str], min_iou: float = 0.5) -> None:
        """Two boxes count as the same if their intersection is `min_iou` of their union."""
        if not 0 < min_iou < 1:
            raise ValueError(f"The least IoU must be between 0 and 1, and is {min_iou}.")
        super().__init__(labels)
        self.min_iou = min_iou

    def place(self, given: Any, text: str) -> Place:
        x, y, width, height = (given[key] for key in ("x", "y", "width", "height"))
        if not (x < x + width < np.inf and y < y + height < np.inf):
            raise ValueError(f"{given!r:.200} is not a box with an area.")
        return x, y, x + width, y + height

    def value(self, place: Place, label: int) -> dict[str, Any]:
        left, top, right, bottom = place
        numbers = (round(number, 4) for number in (left, top, right - left, bottom - top))
        whole = (int(number) if number == int(number) else number for number in numbers)
        box = dict(zip(("x", "y", "width", "height"), whole, strict=True))
        return box | {"label": self.labels.listed[label]}

    def group(self, marks: Sequence[Mark]) -> Grouping:
        corners = self.corners([mark.place for mark in marks])
        return Grouping(by_overlap(marks, corners, min(_LEAST_OVERLAP, self.min_iou / 2)))

    def forms(self, site: Sequence[Mark]) -> list[Place]:
        """Return one form for them all, which `placing` then moves unless it is gold."""
        return [site[-1].place] * len(site)

    def keys_of(self, place: Place, text: str) -> Sequence[int]:
        width, height = log2(place[2] - place[0]), log2(place[3] - place[1])
        size, aspect = floor(width + height), floor(2 * (width - height))
        traits = (size, aspect), size, aspect
        return [crc32(repr(trait).encode(), at) for at, trait in enumerate(traits)]

    def clashes(self, places: Sequence[Place]) -> list[tuple[int, int]]:
        return []

    def corners(self, places: Sequence[Place]) -> Floats:
        return np.array(places, float).reshape(-1, 4)

    def unknown(self) -> Floats:
        return _UNKNOWN

    def placing(self, batch: Batch, known: Floats) -> Placing:
        return _Corners(batch, known, self)


class _Corners(Placing):
    """Each site has one form, which is found by iteratively reweighted least squares."""

    def __init__(self, batch: Batch, known: Floats, geometry: BoxGeometry) -> None:
        self._batch, self._geometry = batch, geometry
        self._known = known[:, _MEASURED : _SQUARES + 1]
        self.evidence, self.chance = np.zeros(batch.sites), np.ones(batch.sites)
        self._variance = np.full((len(batch.mark_site), 1), _UNKNOWN[1] / _UNKNOWN[0])
        self._sent = np.zeros((batch.answers, 2))
        self._merge(np.ones((1, 4)) / self._variance)

    def count(self, weight: Floats) -> None:
        batch, squares = self._batch, self._squares()
        amount = (weight * batch.site_is_compared)[batch.mark_site]
        squares = (squares * self._credence(squares)).mean(axis=1)
        columns = (
            total(batch.mark_answer, one, batch.answers) for one in (amount, amount * squares)
        )
        self._sent = np.column_stack(list(columns))

    def crowd_counts(self) -> Floats:
        return np.asarray(self._sent.sum(axis=0))

    def messages(self) -> tuple[Ints, Ints, Floats]:
        answer, column = np.indices(self._sent.shape).reshape(2, -1)
        return answer, _MEASURED + column, self._sent.ravel()

    def update(self, crowd: Floats) -> None:
        worker = self._batch.answer_worker
        here = np.column_stack([total(worker, sent, len(self._known)) for sent in self._sent.T])
        measured, squares = ((self._known + here)[worker] - self._sent[self._batch.answer_twin]).T
        usual = crowd[_SQUARES] / crowd[_MEASURED]
        variance = (squares + _STRENGTH * usual) / (measured + _STRENGTH)
        self._variance = variance.clip(_LEAST_VARIANCE)[self._batch.mark_answer, None]
        for _ in range(_STEPS):
            self._merge(self._credence(self._squares()) / self._variance)

    def said(self) -> Floats:
        allowed = np.log(self._geometry.min_iou) / _SUMMED
        spread = self._doubt.mean(axis=1) * (1 + CORRELATION * (self._batch.site_marks - 1))
        return np.asarray(fdtr(4, _FREEDOM, allowed**2 / spread.clip(1e-12)))

    def of_marks(self) -> Floats:
        overlap = iou(self._batch.mark_place, self.places[self._batch.mark_site])
        return (overlap >= self._geometry.min_iou).astype(float)

    def _merge(self, weights: Floats) -> None:
        batch, site = self._batch, self._batch.mark_site
        sums = np.array([total(site, one, batch.sites) for one in (weights * batch.mark_place).T]).T
        precision = np.array([total(site, one, batch.sites) for one in weights.T]).T.clip(1e-12)
        # A lone box stays exactly as it was drawn, and so does gold.
        merged, stays = sums / precision, batch.form_is_gold | (batch.site_marks == 1)
        stays |= (merged[:, 2:] <= merged[:, :2]).any(axis=1)
        self.places = np.where(stays[:, None], batch.form_place, merged)
        self._doubt = ~batch.form_is_gold[:, None] / precision

    def _squares(self) -> Floats:
        """Return the expected squared error of each edge of each mark."""
        site = self._batch.mark_site
        size = np.tile(self.places[:, 2:] - self.places[:, :2], 2)[site]
        errors = (self._batch.mark_place - self.places[site]) / size
        return np.asarray(errors**2 + self._doubt[site])

    def _credence(self, squares: Floats) -> Floats:
        """Return the weight that the t distribution gives to each of these squared errors."""
        return np.asarray((_FREEDOM + 1) / (_FREEDOM + squares / self._variance))
