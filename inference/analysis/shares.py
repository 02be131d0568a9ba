"""Tabulate the shares, means and win rates of some tasks, overall and for each group of them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import means

# A share is stated only while checks speak for all but this part of its tasks.
_MOST_UNCOVERED = 0.1


class Measure(NamedTuple):
    """A number that each answer has, and whose mean over tasks is wanted.

    An answer that says nothing of a share has none of it. A task whose answer says nothing of a
    win rate is left out of that rate, because the item took no part in it.
    """

    kind: Literal["share", "mean", "win_rate"]
    label: Any
    least: float = 0.0
    most: float = 1.0


Amounts = Mapping[Measure, float]


class Observation(NamedTuple):
    """One task. Its answers may be anything hashable, and None stands for no answer."""

    result: Hashable
    before: Hashable  # The result from before any check of the task's stratum.
    confidence: float | None  # The confidence of that earlier result.
    # A stratum is some tasks that were sampled together. They must be listed in the order of the
    # draw, because only those before the first unchecked one are a random sample.
    stratum: int = 0
    checked: bool = False
    truth: Hashable = None  # It is None for a checked task if the checker could not tell.
    group: Hashable = None
    # It needs no check when its turn comes, because its truth is known or can't be found out.
    settled: bool = False
    # It was deleted because of its check. Nothing is known of its group.
    deleted: bool = False


class Difference(NamedTuple):
    """One group's share less another's, with its interval."""

    difference: float
    low: float
    high: float
    # About how many more checks would show which is the greater, if the difference is as large as
    # it appears. It is 0 if that is already shown, and None if checking every task would not.
    more_checks: int | None


@dataclass(frozen=True)
class Share:
    """The share of a group's tasks that truly have a label, or else a mean or a win rate."""

    group: Any  # It is None for all tasks.
    label: Any
    share: float  # It is NaN if too few of the tasks have checks to speak for them.
    low: float
    high: float
    measure: str  # This is "share", "mean" or "win_rate".
    counted: float  # What counting the results gives. Their errors bias it.
    tasks: int
    checks: int  # The number of random checks that it rests on.
    uncovered: int  # The number of tasks that no checks speak for. They may have any answer.
    scale: tuple[float, float] = field(repr=False)  # The least and the most that it could be.
    _mean: means.Mean = field(repr=False)
    _level: float = field(repr=False)

    def minus(self, other: "Share") -> Difference:
        """Compare this with the same label's row for another group."""
        if (self.measure, self.label) != (other.measure, other.label):
            raise ValueError(f"Compare rows of one label, not {self.label!r} and {other.label!r}.")
        if self.group == other.group or self.group is None or other.group is None:
            raise ValueError("Compare two different groups, so that they have no task in common.")
        return self._minus(other.share, other._mean)

    def lead(self) -> Difference:
        """Compare this with the middle of its scale, which for a win rate is an even contest."""
        return self._minus(sum(self.scale) / 2, means.exactly(0.5))

    def _minus(self, share: float, mean: means.Mean) -> Difference:
        span = self.scale[1] - self.scale[0]
        low, high = (span * end for end in means.difference(self._mean, mean))
        more = means.checks_to_settle(self._mean, mean, self._level)
        return Difference(self.share - share, low, high, more)


def tabulate(
    tasks: Sequence[Observation],
    amounts: Callable[[Any], Amounts],
    measures: Iterable[Measure] = (),
    *,
    level: float = 0.95,
    most_measures: int | None = None,
) -> list[Share]:
    """Return a row for each measure, for all tasks and then for each group from the largest.

    `amounts` says what an answer contributes. The rows have the given `measures` and then any
    others that an answer has. Of more than `most_measures`, those of the most tasks are kept.
    """
    if not 0 < level < 1:
        raise ValueError(f"level is a probability between 0 and 1, such as 0.95, not {level}.")
    if not tasks:
        return []
    population = _Population(tasks, amounts)
    wanted = list(dict.fromkeys([*measures, *sorted(population.amounts, key=_by_name)]))
    if most_measures and len(wanted) > most_measures:
        kept = set(sorted(wanted, key=population.mentions, reverse=True)[:most_measures])
        wanted = [measure for measure in wanted if measure in kept]
    members = defaultdict(list)
    for number, task in enumerate(tasks):
        if task.group is not None:
            members[task.group].append(number)
    groups = sorted(members, key=lambda group: (-len(members[group]), str(group)))
    deleted = np.flatnonzero(population.deleted)
    parts: list[tuple[Hashable, Ints]] = [(None, np.arange(len(tasks)))]
    parts += [(group, np.union1d(members[group], deleted)) for group in groups]
    return [row for group, part in parts for row in population.rows(group, part, wanted, level)]


def sampled(tasks: Sequence[Observation]) -> list[bool]:
    """Return which tasks are in the random sample of their stratum."""
    if not any(task.checked for task in tasks):
        return [False] * len(tasks)
    return list(_Population(tasks, lambda _: {}).sample(np.arange(len(tasks)))[0].tolist())


def _by_name(measure: Measure) -> tuple[str, str]:
    return measure.kind, str(measure.label)


class _Population:
    """The tasks as arrays, in which each distinct answer is a number."""

    def __init__(self, tasks: Sequence[Observation], amounts: Callable[[Any], Amounts]) -> None:
        columns = zip(*tasks, strict=True)
        result, before, confidence, stratum, checked, truth, _, settled, deleted = columns
        numbers: dict[Hashable, int] = {None: 0}
        self.result, self.before, self.truth = (
            np.array([numbers.setdefault(answer, len(numbers)) for answer in column])
            for column in (result, before, truth)
        )
        self.answers, self.deleted = len(numbers), np.array(deleted)
        self.amounts: dict[Measure, dict[int, float]] = defaultdict(dict)
        for answer, number in list(numbers.items())[1:]:
            for measure, amount in amounts(answer).items():
                self.amounts[measure][number] = amount
        self.uses = np.bincount(np.append(self.result, self.truth), minlength=self.answers)

        stated = np.nan_to_num(np.array(confidence, np.float64), nan=1.0)
        ordered = np.sort(-stated)
        places = np.searchsorted(ordered, -stated) + np.searchsorted(ordered, -stated, "right")
        self.doubt, self.doubt_rank = 1 - stated.clip(0, 1), places / (2 * len(stated))
        self.stratum, self.checked = np.unique(stratum, return_inverse=True)[1], np.array(checked)
        self.waiting = ~self.checked & ~np.array(settled)
        self.rates = np.zeros(self.stratum.max() + 1)
        self.rates[self.stratum] = self.sample(np.arange(len(tasks)))[1]

    def mentions(self, measure: Measure) -> int:
        """Return how many results and checks have an answer that says something of a measure."""
        return int(self.uses[list(self.amounts.get(measure, ()))].sum())

    def sample(self, part: Ints) -> tuple[Bools, Floats]:
        """Return which of these tasks are a random sample of them, and each one's chance."""
        stratum, places = self.stratum[part], np.arange(len(part))
        waiting, ends = self.waiting[part], np.full(len(self.rates), len(part))
        np.minimum.at(ends, stratum[waiting], places[waiting])
        # A stratum's sample ends with a check, unless none of its tasks is waiting for one.
        lasts = np.where(ends < len(part), -1, len(part))
        in_turn = self.checked[part] & (places < ends[stratum])
        np.maximum.at(lasts, stratum[in_turn], places[in_turn])
        checked = places <= lasts[stratum]
        rates = np.bincount(stratum, checked)[stratum] / np.bincount(stratum)[stratum]
        # The checks of a stratum may have missed these tasks by luck. They still had their chance.
        return checked, np.where(rates > 0, rates, self.rates[stratum])

    def rows(self, group: Any, part: Ints, measures: list[Measure], level: float) -> list[Share]:
        """Return a group's rows. Only its own checks correct it, since errors differ by group."""
        rows, sample = [], self.sample(part)
        for measure in measures:
            amounts, span = self.amounts.get(measure, {}), measure.most - measure.least
            values = np.full(self.answers, np.nan if measure.kind == "win_rate" else 0.0)
            values[list(amounts)] = (np.array(list(amounts.values())) - measure.least) / span
            own = part[~np.isnan(values[self.result[part]]) | self.deleted[part]]
            if self.deleted[own].all():
                continue
            checked, chance = sample if len(own) == len(part) else self.sample(own)
            values = values.clip(0, 1)
            is_known = (self.truth[own] > 0) & ~(self.deleted[own] & (group is not None))
            evidence = means.Evidence(
                *(np.nan_to_num(values[self.before[own]]), self.doubt[own], self.doubt_rank[own]),
                checked=checked,
                truth=np.where(is_known, values[self.truth[own]], np.nan),
                chance=chance,
                deleted=self.deleted[own],
            )
            mean = means.estimate(evidence, level, whole=measure.kind == "share")
            counted = float(values[self.result[own]].mean(where=~evidence.deleted))
            share, low, high, counted = (measure.least + span * x for x in (*mean[:3], counted))
            checks = int((checked & is_known & self.checked[own]).sum())
            is_exact = mean.certain - mean.unclear == mean.tasks
            if not (checks or is_exact) or mean.uncovered > _MOST_UNCOVERED * mean.tasks:
                share = nan
            counts = mean.tasks, checks, mean.uncovered
            figures = share, low, high, measure.kind, counted, *counts
            rows.append(Share(group, measure.label, *figures, measure[2:], mean, level))
        return _adding_up(rows) if self._is_one_of(measures) else rows

    def _is_one_of(self, measures: list[Measure]) -> bool:
        """Return whether every answer has exactly one of the shares among these measures."""
        shares = (self.amounts.get(one, ()) for one in measures if one.kind == "share")
        return sorted(number for one in shares for number in one) == list(range(1, self.answers))


def _adding_up(rows: list[Share]) -> list[Share]:
    """Make the shares add up to 1, by moving each the same part of the way to one of its ends."""
    shares = [row for row in rows if row.measure == "share"]
    excess = sum(row.share for row in shares) - 1
    room = {row.label: row.share - (row.low if excess > 0 else row.high) for row in shares}
    part = min(excess / (sum(room.values()) or 1), 1)
    return [
        replace(row, share=row.share - part * room[row.label]) if row.measure == "share" else row
        for row in rows
    ]
