"""Flag texts that would fool a bag of n-grams, or that are too unlike its examples to score."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from .heartbeat import Heartbeat
from .screen_statistics import TABLE_SHAPE, Table, TextStatistics, familiar_table
from .tokens import Batch, batches

# The limits come from the 10th, 50th and 90th centiles, which a few cheating examples can't move.
_CENTILES = (0.1, 0.5, 0.9)
_LEAST_REPEATED = 0.3
_SHORTEST = 0.25  # A text is nearly empty at this share of the 10th centile's length.
# A shortfall must be this many standard errors, so that short texts get the benefit of the doubt.
_ERRORS = 2.5


class Oddity(IntFlag):
    REPEATED = 1
    SHUFFLED = 2
    NEARLY_EMPTY = 4
    UNFAMILIAR = 8


def oddity_names(oddities: int) -> list[str]:
    return [str(oddity.name).lower() for oddity in Oddity(oddities)]


@dataclass(frozen=True)
class Screen:
    table: Table
    usual: Floats  # There is a row for each statistic, and a column for each centile.

    def __post_init__(self) -> None:
        if self.table.shape != TABLE_SHAPE or self.usual.shape != (len(TextStatistics._fields), 3):
            raise ValueError("The screen has the wrong shape.")

    @classmethod
    def learn(cls, texts: Sequence[str], heartbeat: Heartbeat) -> Self:
        table = familiar_table(texts, heartbeat)
        stats = np.hstack([TextStatistics.of(batch, table) for batch in batches(texts, heartbeat)])
        return cls(table, np.quantile(stats, _CENTILES, axis=1).T)

    def oddities(self, batch: Batch) -> Ints:
        stats = TextStatistics.of(batch, self.table)
        low, middle, high = (TextStatistics(*centile) for centile in self.usual.T)
        words = np.maximum(stats.words, 1)
        empty = stats.words <= _SHORTEST * low.words
        repeated = stats.repeated > np.maximum(_LEAST_REPEATED, 2 * high.repeated - middle.repeated)

        floor = np.clip(low.known - 2 * (middle.known - low.known), 0.0, 0.9)
        unfamiliar = stats.known < floor - _ERRORS * np.sqrt(floor * (1 - floor) / words)

        # In a shuffled text, adjacent words make familiar pairs no more often than distant ones do.
        lift = stats.adjacent_pairs - stats.distant_pairs
        usual = middle.adjacent_pairs - middle.distant_pairs
        error = np.sqrt(middle.adjacent_pairs * (1 - middle.adjacent_pairs) / words)
        shuffled = (lift < usual / 4) & (lift < usual - _ERRORS * error)
        # Unfamiliar words make no familiar pairs in any order, so such a text only seems shuffled.
        unfamiliar |= shuffled & (stats.known < floor)
        oddities: Ints = (
            Oddity.REPEATED.value * repeated
            + Oddity.SHUFFLED.value * (shuffled & ~unfamiliar & ~empty)
            + Oddity.NEARLY_EMPTY.value * empty
            + Oddity.UNFAMILIAR.value * (unfamiliar & ~empty)
        )
        return oddities
