"""Turn texts into features.

The features are the sublinear tf-idf of hashed word 1–2-grams and character 2–4-grams, and the
text's length.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..arrays import Floats, Ints
from .heartbeat import Heartbeat
from .tokens import Batch, Stream, batches

# There are two blocks of 2**_BITS buckets, the first for words and the second for characters.
_BITS = 20
BUCKETS = 2 << _BITS
_LEAST_TEXTS = 2  # An n-gram is a feature only if this many texts have it.
# A larger length feature would dominate the perceptron's steps, and spoil its early stopping.
LENGTH_SCALE = 0.05


@dataclass(frozen=True)
class Features:
    buckets: Ints  # The bucket of each column but the last, which is the length.
    idf: Floats
    rarest_idf: float  # The idf of any other n-gram, which still counts towards its text's norm.

    def __post_init__(self) -> None:
        if self.buckets.shape != self.idf.shape:
            raise ValueError("The features and their weights differ in number.")

    @classmethod
    def learn(cls, texts: Sequence[str], heartbeat: Heartbeat) -> tuple[Self, sparse.csr_array]:
        """Choose the features from the texts, and return them with the texts' feature matrix."""
        frequency, counted = np.zeros(BUCKETS, np.int32), []
        for batch in batches(texts, heartbeat):
            counted.append(_counts(batch))
            np.add.at(frequency, counted[-1][0].indices, np.int32(1))
        buckets = np.flatnonzero(frequency >= _LEAST_TEXTS)
        rarest = 1 + float(np.log(1 + len(texts)))
        features = cls(buckets, rarest - np.log1p(frequency[buckets]), rarest - float(np.log(2)))
        for at, (counts, words) in enumerate(counted):
            counted[at] = features._weighted(counts, words), words
            heartbeat()
        return features, sparse.vstack([rows for rows, _ in counted], format="csr")

    @property
    def width(self) -> int:
        return len(self.buckets) + 1

    def of(self, batch: Batch) -> sparse.csr_array:
        return self._weighted(*_counts(batch))

    @cached_property
    def _columns(self) -> NDArray[np.int32]:
        columns = np.full(BUCKETS, len(self.buckets), np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    @cached_property
    def _idf(self) -> Floats:
        return np.append(self.idf, self.rarest_idf)

    def _weighted(self, counts: sparse.csr_array, words: Ints) -> sparse.csr_array:
        size, last = len(words), len(self.buckets)
        column = self._columns[counts.indices]
        value = (1 + np.log(counts.data)) * self._idf[column]
        row = np.repeat(np.arange(size), np.diff(counts.indptr))
        block = 2 * row + (counts.indices >> _BITS)
        value /= np.sqrt(np.bincount(block, value**2))[block]
        known = column < last
        ends = np.cumsum(np.bincount(row[known], minlength=size))
        return sparse.csr_array(
            (
                np.insert(value[known], ends, LENGTH_SCALE * np.log1p(words)).astype(np.float32),
                np.insert(column[known], ends, last),
                np.append(0, ends + np.arange(1, size + 1)).astype(np.int32),
            ),
            shape=(size, self.width),
        )


def _counts(batch: Batch) -> tuple[sparse.csr_array, Ints]:
    """Count how often each text has each bucket, and how many words it has."""
    size = len(batch.texts)
    keys = [_keys(stream, 0) for stream in (batch.tokens, batch.tokens.pairs())]
    keys += [_keys(batch.characters.grams(length), 1) for length in (2, 3, 4)]
    cells, counts = np.unique(np.concatenate(keys), return_counts=True)
    starts = np.searchsorted(cells, np.arange(size + 1) * BUCKETS).astype(np.int32)
    matrix = sparse.csr_array(
        (counts.astype(np.float32), (cells & (BUCKETS - 1)).astype(np.int32), starts),
        shape=(size, BUCKETS),
    )
    return matrix, np.bincount(batch.words.text, minlength=size)


def _keys(stream: Stream, block: int) -> Ints:
    return stream.text * BUCKETS + (block << _BITS) + stream.buckets(_BITS)
