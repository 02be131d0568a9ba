"""Reporting how each source and the people do on the random checks, and whether they disagree."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import NONE, Floats, Ints
from ..kinds.protocol import INTERVAL
from .agreement import ACCURACIES, Agreement
from .batching import Batching, Drawn
from .blend import Blend, sample
from .checks import ENOUGH_ANSWERED, first_draw
from .table import Table

_MOST_CONFUSIONS = 5
# Nothing is said of a batch until this many of its checks are answered, or most of them.
_FEWEST_CHECKS = 10
# People lean to a level if its share of their labels exceeds its share of the results by
# `_LEANING`. They are often overruled if that happens on `_OVERRULED` of the tasks that they agree
# on.
_LEANING, _OVERRULED = 0.05, 0.05
_STANDARD_ERRORS = 3
# With this many gold tasks that people have labelled too, it is known who is right.
ENOUGH_GOLD = 30


class Performance(NamedTuple):
    """How often some answers are right, as random checks judge them."""

    accuracy: float | None = None
    low: float | None = None
    high: float | None = None
    # Each entry has the true level, the level that was given, and how often that happens.
    confusions: list[tuple[str, str, float]] = []
    checks: int = 0  # The number of random tasks that the figures rest on.
    population: int = 0  # The number of tasks that those were drawn from.
    # Whether the requester answered them blind. Otherwise people's labels and any gold judge them.
    by_requester: bool = False


class SourceReport(NamedTuple):
    """One source as it is now, which is its latest version."""

    performance: Performance
    weight: float  # Its share of the total weight of the sources.
    useful: bool
    copies: float
    checked: int  # The number of its tasks that have labels or gold, among those that a fit reads.
    predicted: int  # The number of its predictions, leaving out those of its other versions.
    changed: bool  # Whether it did differently on some batches, which the figures leave out.

    @property
    def is_measured(self) -> bool:
        """Whether its checks stand for enough of its tasks to give its accuracy as a whole."""
        return 2 * self.performance.population >= max(self.predicted, 1)


class Report(NamedTuple):
    sources: dict[int, SourceReport]
    people: Performance  # The performance of a single label.
    disagree: bool
    leaning: str


def report(blend: Blend, table: Table, batching: Batching) -> Report:
    """Assess the sources and the people. On a multi-select, accuracies are per option."""
    table, panel = blend.versions.lay_out(table), blend.joint.panel
    known, latest = table.take(sample(table)[1]), blend.versions.columns[-1]
    say = blend.joint.parameters.weight[: len(table.sources)] * panel.useful / panel.copies
    sources, people = {}, Performance()
    for place, (source, column) in enumerate(zip(blend.sources, latest.tolist(), strict=True)):
        own, persons = _performances(blend, table, column, batching.drawn)
        numbers, counts = np.array(list(batching.counts[source].items())).T
        is_latest = blend.versions.columns[blend.versions.places(numbers), place] == column
        people = max(people, persons, key=lambda one: (one.by_requester, one.checks))
        sources[source] = SourceReport(
            own,
            float(say[column] / max(say[latest].sum(), 1e-9)),
            bool(panel.useful[column]),
            float(panel.copies[column]),
            int((known.batches[:, np.equal(table.sources, source)] != NONE).sum()),
            int(counts[is_latest].sum()),
            table.sources.count(source) > 1,
        )
    gold = int(np.count_nonzero(known.has_gold & (known.counts > 0)))
    if gold >= ENOUGH_GOLD or not panel.useful.any():
        return Report(sources, people, False, "")
    return Report(sources, people, *_disagreement(known, _truth(blend, known)))


def _truth(blend: Blend, table: Table) -> Floats:
    prior, likelihood = blend.joint.read(table)
    truth = np.where(table.gold[:, None] == NONE, prior * likelihood, table.one_hot(table.gold))
    return np.asarray(truth / truth.sum(axis=1, keepdims=True))


def _performances(
    blend: Blend, table: Table, column: int, drawn: Sequence[Drawn]
) -> tuple[Performance, Performance]:
    """Return the performance of one column, and that of a person on the same random tasks."""
    weights = _weights(table, column, [(one, one.blind) for one in drawn])
    by_requester = np.count_nonzero(weights) >= ENOUGH_GOLD
    if not by_requester:
        weights = _weights(table, column, [(one, {*one.random, *one.blind}) for one in drawn])
    if not len(rows := np.flatnonzero(weights)):
        return Performance(), Performance()
    table, weights = table.take(rows), weights[rows]
    by_requester |= set[int]().union(*(one.audited for one in drawn)) >= set(table.ids.tolist())
    counted = Performance(
        checks=len(rows), population=round(weights.sum()), by_requester=bool(by_requester)
    )
    # Unequal weights make a sample worth fewer tasks than it has (Kish's effective sample size).
    weights = table.per_unit(weights * weights.sum() / (weights @ weights))
    posterior, truth = Agreement(table, column).posterior(weights), _truth(blend, table)
    units, labels = np.arange(len(weights)), table.blind_labels
    own = _summed_up(counted, posterior.sum(axis=1))
    own = own._replace(confusions=_confusions(table, truth, units, table.picks[:, column]))
    if not len(labels.unit):
        return own, Performance()
    persons = _summed_up(counted, posterior.sum(axis=0))
    return own, persons._replace(confusions=_confusions(table, truth, labels.unit, labels.level))


def _weights(table: Table, column: int, samples: list[tuple[Drawn, Collection[int]]]) -> Floats:
    """Return how many of a column's predictions each task stands for, given each batch's sample."""
    weights = np.zeros(len(table))
    for drawn, ids in samples:
        rows = table.rows(ids)
        rows = rows[table.is_answered[rows]]
        if len(rows) >= min(_FEWEST_CHECKS, ENOUGH_ANSWERED * first_draw(drawn.size)):
            own = rows[table.batches[rows, column] == drawn.batch.number]
            weights[own] = drawn.size / len(rows)
    return weights


def _summed_up(counted: Performance, posterior: Floats) -> Performance:
    """Add the median and the interval of a posterior over ACCURACIES."""
    low, accuracy, high = ACCURACIES[
        np.searchsorted(posterior.cumsum(), (INTERVAL[0], 0.5, INTERVAL[1]))
    ].tolist()
    step = float(ACCURACIES[0])  # Each point of the grid stands for this much on either side.
    return counted._replace(accuracy=accuracy, low=low - step, high=high + step)


def _confusions(
    table: Table, truth: Floats, units: Ints, answers: Ints
) -> list[tuple[str, str, float]]:
    scale, shared = table.scale, table.is_shared[units]
    # The counts are indexed by group, answer and truth.
    counts = np.zeros((scale.units, table.width, table.width))
    np.add.at(counts, (table.group[units[shared]], answers[shared]), truth[units[shared]])
    # A mistake is counted for each task, unless it can be made any number of times in one.
    per_task = table.unit_counts.mean() if scale.proposed is None else 1.0
    counts *= (1 - scale.agreement(np.eye(table.width))) * per_task / len(units)
    worst = np.argsort(-counts, axis=None, kind="stable")[:_MOST_CONFUSIONS]
    return [
        (scale.name(group, true), scale.name(group, given), round(share, 4))
        for group, given, true in zip(*np.unravel_index(worst, counts.shape), strict=True)
        if (share := float(counts[group, given, true])) >= 0.001
    ]


def _disagreement(table: Table, truth: Floats) -> tuple[bool, str]:
    """Return whether the results go against people, and any level that people lean to.

    A difference that could be noise is ignored.
    """
    votes, scale = table.votes(table.labels), table.scale
    labelled = votes.any(axis=1)
    against = scale.agreement(votes).max(axis=1) > 0.7
    against &= table.per_unit(table.counts) > 1
    overruled = (
        scale.agreement(truth)[against, scale.agreement(votes)[against].argmax(axis=1)] < 0.5
    )
    often = overruled.sum() >= max(_OVERRULED * len(overruled), _STANDARD_ERRORS**2)
    # People always miss more regions than they invent, so that leaning is no sign of anything.
    for group in range(scale.units if scale.proposed is None else 0):
        excess = (votes - truth)[labelled & (table.group == group)]
        if len(excess) < ENOUGH_GOLD or scale.near is not None:
            continue
        mean, error = excess.mean(axis=0), excess.std(axis=0) / len(excess) ** 0.5
        level = int(mean.argmax())
        if mean[level] >= max(_LEANING, _STANDARD_ERRORS * error[level]):
            return True, scale.name(group, level)
    return bool(often), ""
