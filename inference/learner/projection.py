"""Turn vectors from any encoder, on any scale, into features that suit a linear model.

Tasks that lie close together mostly have the same answer. So each vector is averaged with those of
its nearest neighbours, which takes out much of what is peculiar to one text, and lets a few labels
speak for many tasks. This is a simple graph convolution (Wu et al., ICML 2019) with the restarts of
personalised PageRank (Gasteiger, Bojchevski and Günnemann, ICLR 2019). It needs no labels.

Neighbours are sought among a bounded sample of *anchors*, so the cost is linear in the tasks, and
a new text is treated just as the project's own were.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ..arrays import Records, Singles
from ..text.heartbeat import Heartbeat, no_heartbeat

_MOST_ANCHORS, _MOST_DIRECTIONS = 10_000, 384
# A vector has this many neighbours, but never more than one in `_FEWEST_GROUPS` of the anchors.
_NEIGHBOURS, _FEWEST_GROUPS = 10, 30
# The neighbours' share of each average, and the number of times that it is taken.
_SHARE, _ROUNDS = 0.7, 3
_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Projection:
    centre: Singles
    directions: Singles  # The principal directions that are kept, in columns.
    anchors: Records  # Their coordinates along those directions, in half precision.

    def __post_init__(self) -> None:
        if (len(self.centre), self.anchors.shape[1]) != self.directions.shape:
            raise ValueError("The directions don't fit the vectors.")

    @classmethod
    def learn(cls, vectors: Records) -> Self:
        """Learn from a sample of the vectors. One of zeros stands for a task that has none."""
        given = np.flatnonzero(vectors.any(axis=1))
        rows = np.random.default_rng(0).permutation(given if len(given) else len(vectors))
        sample = vectors[np.sort(rows[:_MOST_ANCHORS])].astype(np.float32)
        centre = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample -= centre
        sample = _unit(sample)
        directions = _principal(sample)
        # Copies of one text would be each other's only neighbours.
        anchors = (sample @ directions).astype(np.float16)
        first = {row.tobytes(): at for at, row in enumerate(anchors)}
        return cls(centre, directions, anchors[list(first.values())])

    @property
    def width(self) -> int:
        return int(self.directions.shape[1])

    def of(self, vectors: Records, heartbeat: Heartbeat = no_heartbeat) -> Singles:
        if vectors.shape[1] != len(self.centre):
            raise ValueError(
                f"The model learned from vectors of {len(self.centre):,} numbers, and these have "
                f"{vectors.shape[1]:,}."
            )
        features = np.empty((len(vectors), self.width), np.float32)
        for start in range(0, len(vectors), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            own = _unit(vectors[rows].astype(np.float32) - self.centre) @ self.directions
            features[rows] = _unit((1 - _SHARE) * own + _SHARE * self._near(own) @ self._smoothed)
            heartbeat()
        return features

    @cached_property
    def _points(self) -> Singles:
        return _unit(self.anchors.astype(np.float32))

    @cached_property
    def _smoothed(self) -> Singles:
        """The anchors after all the rounds of averaging but the last."""
        own = smoothed = self._points
        parts = [self._near(own[at : at + _AT_ONCE]) for at in range(0, len(own), _AT_ONCE)]
        near = sparse.vstack(parts, format="csr")
        for _ in range(_ROUNDS - 1):
            smoothed = (1 - _SHARE) * own + _SHARE * near @ smoothed
        return smoothed

    def _near(self, points: Singles) -> sparse.csr_array:
        """Return a matrix that averages the anchors nearest to each of these points."""
        count = 1 + min(_NEIGHBOURS, len(self.anchors) // _FEWEST_GROUPS)
        nearest = np.argpartition(points @ self._points.T, -count, axis=1)[:, -count:]
        shares = np.full(nearest.size, 1 / count, np.float32)
        starts = np.arange(len(points) + 1) * count
        return sparse.csr_array((shares, nearest.ravel(), starts), (len(points), len(self.anchors)))


def _principal(sample: Singles) -> Singles:
    """Return the directions that hold most of the variance, by subspace iteration."""
    if (width := sample.shape[1]) <= _MOST_DIRECTIONS:
        return np.eye(width, dtype=np.float32)
    directions = np.random.default_rng(0).standard_normal((width, _MOST_DIRECTIONS), np.float32)
    for _ in range(3):
        directions = np.linalg.qr(sample.T @ (sample @ directions))[0].astype(np.float32)
    return directions


def _unit(rows: Singles) -> Singles:
    """Scale the rows to length 1, in place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64)).clip(1e-30)
    rows /= lengths[:, None].astype(np.float32)
    return rows
