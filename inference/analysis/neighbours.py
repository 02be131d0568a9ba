"""Finding near duplicates among vectors, in time that grows linearly with their number.

Two vectors are near duplicates if their cosine is at least `NEAR`, once the mean of all the vectors
has been taken from both. That step matters because some encoders put every text in a narrow cone.

Many vectors are compared only within blocks. Each round sorts them by which side of some random
hyperplanes they lie on, so that near ones tend to share a block (Charikar, "Similarity estimation
techniques from rounding algorithms", STOC 2002). A few pairs can be missed.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Ints, Records

NEAR = 0.9
# Each vector names at most this many others, so that a thousand copies don't make a million pairs.
_MOST_EACH = 3
_BLOCK, _ROUNDS, _PLANES = 512, 12, 24
# The mean is shrunk as if this many vectors of zeros were among the others. Otherwise a few similar
# vectors, with nothing else, would point away from one another.
_SHRINKAGE = 10


def near_duplicates(vectors: Records, heartbeat: Callable[[], None] = lambda: None) -> Ints:
    """Return pairs of rows that are near duplicates, each pair once and its lower row first."""
    mean = vectors.sum(axis=0, dtype=np.float32) / (len(vectors) + _SHRINKAGE)
    named = np.zeros(len(vectors), np.int64)
    pairs: set[tuple[int, int]] = set()
    for rows, columns in _blocks(vectors, mean):
        left = _unit(vectors[rows], mean)
        cosines = left @ (left if columns is rows else _unit(vectors[columns], mean)).T
        cosines[rows[:, None] == columns] = -1
        for at in np.flatnonzero((cosines.max(axis=1) >= NEAR) & (named[rows] < _MOST_EACH)):
            row, near = int(rows[at]), np.flatnonzero(cosines[at] >= NEAR)
            for other in columns[near[np.argsort(-cosines[at, near])[:_MOST_EACH]]].tolist():
                pair = min(row, other), max(row, other)
                if named[row] < _MOST_EACH and pair not in pairs:
                    pairs.add(pair)
                    named[row] += 1
        heartbeat()
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)


def _blocks(vectors: Records, mean: Records) -> Iterator[tuple[Ints, Ints]]:
    """Yield sets of rows, each with the rows that it is to be compared with."""
    everything, starts = np.arange(len(vectors)), range(0, len(vectors), _BLOCK)
    if len(vectors) <= _BLOCK * _ROUNDS:
        yield from ((everything[start : start + _BLOCK], everything) for start in starts)
        return
    shape = vectors.shape[1], _ROUNDS * _PLANES
    planes = np.random.default_rng(0).standard_normal(shape, np.float32)
    sides = [(vectors[start : start + _BLOCK] - mean) @ planes > 0 for start in starts]
    codes = np.packbits(np.concatenate(sides), axis=1).reshape(len(vectors), _ROUNDS, -1)
    for number in range(_ROUNDS):
        order = np.lexsort(codes[:, number].T[::-1])
        # The edges move from round to round, so that no two neighbours are always kept apart.
        for rows in np.split(order, range(1 + number * _BLOCK // _ROUNDS, len(order), _BLOCK)):
            yield rows, rows


def _unit(vectors: Records, mean: Records) -> Records:
    centred = vectors - mean
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-20))
