"""Compute the statistics of a text that the screen uses.

The examples are split into two halves by fingerprint, and any text is compared with the half that
it would not be in. So an example is judged just as a new text is, and never looks familiar merely
because it matches itself.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from .heartbeat import Heartbeat
from .tokens import Batch, Stream, batches, fingerprint

# For each half, this has a bit for each hash bucket of words and pairs of words.
Table: TypeAlias = NDArray[np.uint8]
_BITS = 23
TABLE_SHAPE = (2, 1 << _BITS - 3)
_PHRASE = 4  # The number of words in a phrase.
_FAR = (4, 7)  # At these distances, grammar no longer ties words together.


class TextStatistics(NamedTuple):
    words: Floats
    repeated: Floats  # The share of the text's phrases that came earlier in it.
    known: Floats  # The share of its words that are familiar.
    adjacent_pairs: Floats  # The share of its pairs of adjacent words that are familiar.
    distant_pairs: Floats  # The share of its pairs of distant words that are familiar.

    @classmethod
    def of(cls, batch: Batch, table: Table) -> Self:
        words, size, other = batch.words, len(batch.texts), 1 - _halves(batch)

        def known(stream: Stream) -> Floats:
            bucket = stream.buckets(_BITS)
            return _share(stream, table[other[stream.text], bucket >> 3] >> (bucket & 7) & 1, size)

        phrases = words.grams(_PHRASE)
        again = np.ones(len(phrases.text), np.bool_)
        again[np.unique(phrases.hashes + phrases.text.view(np.uint64), return_index=True)[1]] = 0
        return cls(
            np.bincount(words.text, minlength=size).astype(np.float64),
            _share(phrases, again, size),
            known(words),
            known(words.pairs()),
            np.mean([known(words.pairs(gap)) for gap in _FAR], axis=0),
        )


def familiar_table(texts: Sequence[str], heartbeat: Heartbeat) -> Table:
    table = np.zeros(TABLE_SHAPE, np.uint8)
    for batch in batches(texts, heartbeat):
        half = _halves(batch)
        for stream in (batch.words, batch.words.pairs()):
            bucket = stream.buckets(_BITS)
            bit = (1 << (bucket & 7)).astype(np.uint8)
            np.bitwise_or.at(table, (half[stream.text], bucket >> 3), bit)
    return table


def _halves(batch: Batch) -> Ints:
    return np.array([fingerprint(text) & 1 for text in batch.texts], np.int64)


def _share(stream: Stream, hit: Bools | Ints, size: int) -> Floats:
    counts = np.bincount(stream.text, minlength=size)
    share: Floats = np.bincount(stream.text, hit, size) / counts.clip(1)
    return share
