"""Reporting how accurate each source is, how accurate people are, and whether they disagree."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ..arrays import NONE, Floats, Ints
from ..kinds.protocol import INTERVAL
from .blend import Blend, sample
from .table import Table

# However many labels there are, they can't show the errors that people and models share. So all
# of them together narrow an interval no more than this many gold tasks would.
_LABELS_WORTH = 60
_MOST_CONFUSIONS = 5
# People lean to a level if its share of their labels exceeds its share of the results by
# `_LEANING`. They are often overruled if that happens on `_OVERRULED` of the tasks that they agree
# on.
_LEANING, _OVERRULED = 0.05, 0.05
_STANDARD_ERRORS = 3
# With this many gold tasks that people have labelled too, it is known who is right.
ENOUGH_GOLD = 30


class Performance(NamedTuple):
    accuracy: float | None = None
    low: float | None = None
    high: float | None = None
    # Each entry has the true level, the level that was given, and how often that happens.
    confusions: list[tuple[str, str, float]] = []


class SourceReport(NamedTuple):
    performance: Performance
    weight: float  # Its share of the total weight of the sources.
    useful: bool
    copies: float
    checked: int


class Report(NamedTuple):
    sources: dict[int, SourceReport]
    people: Performance  # The performance of a single label.
    disagree: bool
    leaning: str


def report(blend: Blend, table: Table) -> Report:
    """Assess the sources and the people. On a multi-select, accuracies are per option."""
    drawn, known = (table.take(rows) for rows in sample(table))
    panel, truth = blend.joint.panel, _truth(blend, drawn)
    say = blend.joint.parameters.weight[: len(table.sources)] * panel.useful / panel.copies
    sources = {}
    for column, source in enumerate(table.sources):
        units = np.flatnonzero(drawn.picks[:, column] != NONE)
        checked = known.picks[:: table.scale.units, column] != NONE
        gold = int(np.count_nonzero(checked & known.has_gold))
        picks = drawn.picks[units, column]
        sources[source] = SourceReport(
            _performance(drawn, truth, units, picks, int(checked.sum()) - gold, gold),
            float(say[column] / max(say.sum(), 1e-9)),
            bool(panel.useful[column]),
            float(panel.copies[column]),
            int(checked.sum()),
        )
    truth, labels = _truth(blend, known), known.labels
    gold = int(np.count_nonzero(known.has_gold & (known.counts > 0)))
    labelled = int(np.count_nonzero(known.counts))
    people = _performance(known, truth, labels.unit, labels.level, labelled - gold, gold)
    disagree, leaning = _disagreement(known, truth) if panel.useful.any() else (False, "")
    return Report(sources, people, *((disagree, leaning) if gold < ENOUGH_GOLD else (False, "")))


def _truth(blend: Blend, table: Table) -> Floats:
    prior, likelihood = blend.joint.read(table)
    truth = np.where(table.gold[:, None] == NONE, prior * likelihood, table.one_hot(table.gold))
    return np.asarray(truth / truth.sum(axis=1, keepdims=True))


def _performance(
    table: Table, truth: Floats, units: Ints, answers: Ints, labelled: int, gold: int
) -> Performance:
    """Estimate the accuracy of some answers, with an interval and the commonest confusions.

    `labelled` and `gold` count the tasks on which the answers can be checked.
    """
    if not (labelled + gold and len(units)):
        return Performance()
    accuracy = float(table.scale.agreement(truth)[units, answers].mean().clip(0, 1))
    worth = gold + labelled * _LABELS_WORTH / (labelled + 2 * _LABELS_WORTH)
    low, high = betaincinv(accuracy * worth + 0.5, (1 - accuracy) * worth + 0.5, INTERVAL).tolist()
    confusions = _confusions(table, truth, units, answers)
    return Performance(accuracy, min(low, accuracy), max(high, accuracy), confusions)


def _confusions(
    table: Table, truth: Floats, units: Ints, answers: Ints
) -> list[tuple[str, str, float]]:
    scale, shared = table.scale, table.is_shared[units]
    # The counts are indexed by group, answer and truth.
    counts = np.zeros((scale.units, table.width, table.width))
    np.add.at(counts, (table.group[units[shared]], answers[shared]), truth[units[shared]])
    counts *= (1 - scale.agreement(np.eye(table.width))) * scale.units / len(units)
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
    against &= table.counts.repeat(scale.units) > 1
    overruled = (
        scale.agreement(truth)[against, scale.agreement(votes)[against].argmax(axis=1)] < 0.5
    )
    often = overruled.sum() >= max(_OVERRULED * len(overruled), _STANDARD_ERRORS**2)
    for group in range(scale.units):
        excess = (votes - truth)[labelled & (table.group == group)]
        if len(excess) < ENOUGH_GOLD or scale.near is not None:
            continue
        mean, error = excess.mean(axis=0), excess.std(axis=0) / len(excess) ** 0.5
        level = int(mean.argmax())
        if mean[level] >= max(_LEANING, _STANDARD_ERRORS * error[level]):
            return True, scale.name(group, level)
    return bool(often), ""
