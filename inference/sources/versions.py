"""Noticing that a source does better or worse on a later batch, and weighing it afresh there.

The data may have drifted, or another model may be answering under the old name. Either way the
source gets a further *version*, which has a column of its own in a table, and so its own weights.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from ..arrays import NONE, Ints
from .agreement import Agreement
from .batching import Drawn
from .checks import USUAL_CHECKS, Support
from .table import Table

# These are the prior log odds of a batch's leaving the version of the one before it.
_CHANGE = -1.5
# A batch that has not earned trust could drag down the weights of one that has, and so reopen its
# tasks. The log odds of their sharing a version fall by this much, by the first one's verdict.
_APART = {Support.SUPPORTED: 0.0, Support.WAITING: 2.0, Support.NONE: 20.0, Support.REFUTED: 20.0}
# Each version slows the fit. A source that has this many puts a batch in the one that suits best.
_MOST_VERSIONS = 5


class Versions(NamedTuple):
    sources: Ints  # The source of each version. The first versions come first.
    batches: Ints  # The numbers of the batches, in rising order.
    # The version by batch and source. A last row, for new predictions, has the latest versions.
    columns: Ints

    @classmethod
    def of(cls, table: Table, drawn: Sequence[Drawn]) -> "Versions":
        """Tell each source's versions apart by how it does on each batch's random tasks."""
        sources = list(table.sources)
        columns = np.tile(np.arange(len(sources)), (len(drawn) + 1, 1))
        rows = [table.rows([*one.random, *one.blind]) for one in drawn]
        apart = _apart(drawn)
        for column, source in enumerate(table.sources):
            units = [
                table.units(own[table.batches[own, column] == one.batch.number])
                for one, own in zip(drawn, rows, strict=True)
            ]
            if sum(len(own) > 0 for own in units) > 1:
                found = _tell_apart(Agreement(table, column), units, apart)
                columns[:, column] = np.where(found, len(sources) + found - 1, column)
                sources += [source] * int(found.max())
        numbers = [one.batch.number for one in drawn]
        return cls(np.array(sources, np.int64), np.array(numbers, np.int64), columns)

    def latest(self, source: int) -> int:
        return int(self.columns[-1, self.sources.tolist().index(source)])

    def places(self, batches: Ints) -> Ints:
        """Return the place of each of these batches. One that is not known comes after the last."""
        known = np.isin(batches, self.batches)
        return np.where(known, np.searchsorted(self.batches, batches), len(self.batches))

    def lay_out(self, table: Table) -> Table:
        """Turn a table with a column for each source into one with a column for each version."""
        if len(self.sources) == len(table.sources):
            return table
        columns = self.columns[self.places(table.batches), np.arange(len(table.sources))]
        return table.moved(np.where(table.batches == NONE, NONE, columns), self.sources.tolist())


def _apart(drawn: Sequence[Drawn]) -> Callable[[int, Sequence[int]], float]:
    """Return a function that gives the log odds against a batch's joining others, by place."""
    supported = np.array([one.batch.support is Support.SUPPORTED for one in drawn])
    doubt = np.array([_APART[one.batch.support] for one in drawn])
    # A small batch that is still being checked has too little weight to do harm.
    doubt *= [
        one.batch.support is not Support.WAITING or len(one.random) >= USUAL_CHECKS for one in drawn
    ]

    def against(place: int, others: Sequence[int]) -> float:
        if supported[place]:
            return float(doubt[others].max(initial=0))
        return float(doubt[place] * supported[others].any())

    return against


def _tell_apart(
    agreement: Agreement, batches: Sequence[Ints], apart: Callable[[int, Sequence[int]], float]
) -> Ints:
    """Return a version, counted from 0, for each of these lists of units and for what follows."""
    weights = np.zeros(len(agreement.known))
    weights[np.concatenate(batches)] = 1
    person = int(agreement.posterior(weights).sum(axis=0).argmax())
    # Each version has the log likelihood of every accuracy, from its batches so far.
    versions, found, present = np.zeros((0, 1)), [], 0
    places: list[list[int]] = [[] for _ in range(_MOST_VERSIONS + 1)]  # Each version's batches.
    for place, units in enumerate(batches):
        if agreement.known[units].any():
            own = agreement.log_likelihood(units, person)
            choices = np.vstack([*versions, 0 * own])
            odds = logsumexp(choices + own, axis=1) - logsumexp(choices, axis=1)
            odds += _CHANGE * (np.arange(len(choices)) != present)
            odds -= [apart(place, others) for others in places[: len(choices)]]
            present = int(odds[:_MOST_VERSIONS].argmax())
            places[present].append(place)
            choices[present] += own
            versions = choices[: max(len(versions), present + 1)]
        found.append(present)
    return np.array([*found, present])
