"""What sources, people and gold say of some tasks, as arrays with a row for each unit."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..arrays import NONE, Bools, Floats, Ints
from ..kinds.protocol import Task
from ..kinds.scales import Prediction, Scale
from . import checks

# A stated probability is raised to at least `_LEAST_CHANCE` times the uniform one. A full list of
# probabilities is trusted further, down to `_LEAST_LISTED` times, unless it is too long to hold.
_LEAST_CHANCE, _LEAST_LISTED, _LONGEST_LIST = 0.02, 1e-5, 50

# Without gold, every result keeps this much uncertainty, as some tasks have no clear answer.
_AMBIGUITY = 0.01
_BLOCKS_AT_ONCE = 1000


class Labels(NamedTuple):
    unit: Ints
    worker: Ints
    level: Ints
    assisted: Bools

    def where(self, kept: Bools) -> "Labels":
        return Labels(self.unit[kept], self.worker[kept], self.level[kept], self.assisted[kept])


@dataclass(frozen=True)
class Table:
    """The predictions, labels and gold of some tasks. A task's units are in adjacent rows."""

    scale: Scale
    sources: list[int]  # The source of each column.
    ids: Ints  # This and the next five have an entry for each task.
    unit_counts: Ints
    lots: Floats
    scales: NDArray[np.object_]
    is_check: Bools
    batches: Ints  # The batch of each column's prediction, or NONE if there is no prediction.
    sizes: Ints  # This and the next two have an entry for each unit.
    group: Ints  # See `Scale.groups`.
    gold: Ints
    picks: Ints  # The predicted level by unit and source, or NONE.
    # The log of each stated probability over the source's lowest. There is a row for each unit, and
    # a column for each source and level.
    stated: csr_array
    labels: Labels

    @classmethod
    def of(
        cls,
        scale: Scale,
        sources: Sequence[int],
        predictions: Mapping[int, Mapping[int, Prediction]],
        *,
        own_scales: Mapping[int, Scale] = {},
        seed: int = 0,
    ) -> "Table":
        """Lay out these sources' predictions, which are given by task and then by source.

        `own_scales` has the tasks with scales of their own. `seed` draws the tasks' lots.
        """
        own = [own_scales.get(key, scale) for key in predictions]
        units = np.array([one.units for one in own], np.int64)
        starts, width = np.cumsum(units) - units, max(one.size for one in [scale, *own])
        column = {source: number for number, source in enumerate(sources)}
        picks = np.full((units.sum(), len(sources)), NONE)
        stated = _Stated()
        for row, given, its in zip(starts.tolist(), predictions.values(), own, strict=True):
            for source in given.keys() & column.keys():
                picks[row : row + its.units, column[source]] = its.levels(given[source].label)
                if (chances := its.chances(given[source])) is not None:
                    listed = given[source].probabilities and its.size <= _LONGEST_LIST
                    least = (_LEAST_LISTED if listed else _LEAST_CHANCE) / its.size
                    stated.add(row, column[source] * width, chances, least)
        shared = scale.groups(scale)
        groups = [shared if one is scale else one.groups(scale) for one in own]
        ids, rows, nobody = np.fromiter(predictions, np.int64), len(picks), np.zeros(0, int)
        return cls(
            scale,
            list(sources),
            ids=ids,
            unit_counts=units,
            lots=checks.lots(ids, seed),
            scales=np.array(own, object),
            is_check=np.zeros(len(own), np.bool_),
            batches=np.where(picks[starts] == NONE, NONE, checks.NEW),
            sizes=np.array([one.size for one in own], np.int64).repeat(units),
            group=np.concatenate([nobody, *groups]),
            gold=np.full(rows, NONE),
            picks=picks,
            stated=stated.matrix((rows, len(sources) * width)),
            labels=Labels(nobody, nobody, nobody, nobody.astype(np.bool_)),
        )

    def with_answers(self, tasks: Sequence[Task]) -> "Table":
        """Return the table with the answers and gold of these tasks, which are in its order."""
        labels, gold = list[tuple[int, int, int, bool]](), np.full(len(self.sizes), NONE)
        for row, task, scale in zip(self._starts.tolist(), tasks, self.scales, strict=True):
            if task.gold is not None:
                gold[row : row + scale.units] = scale.levels(task.gold)
            labels += [
                (unit, worker, level, worker in task.assisted)
                for worker in sorted(task.answers)
                for unit, level in enumerate(scale.levels(task.answers[worker]), row)
            ]
        unit, worker, level, assisted = np.array(labels, np.int64).reshape(-1, 4).T
        return replace(
            self, gold=gold, labels=Labels(unit, worker, level, assisted.astype(np.bool_))
        )

    def with_batches(
        self, batches: Mapping[tuple[int, int], int], drawn: Collection[int]
    ) -> "Table":
        """Return the table with its predictions' batches, by task and source, and their checks."""
        ids = self.ids.tolist()
        found = [batches.get((key, source), checks.NEW) for key in ids for source in self.sources]
        numbers = np.array(found, np.int64).reshape(self.batches.shape)
        return replace(
            self,
            batches=np.where(self.batches == NONE, NONE, numbers),
            is_check=np.array([key in drawn for key in ids], np.bool_),
        )

    def moved(self, columns: Ints, sources: Sequence[int]) -> "Table":
        """Return a table with a column for each of `sources`, and its predictions moved there.

        `columns` has each prediction's new column, by task and old column. NONE leaves it out.
        """
        batches = np.full((len(self), len(sources)), NONE)
        task, old = (columns != NONE).nonzero()
        batches[task, columns[task, old]] = self.batches[task, old]
        columns = self.per_unit(columns)
        picks = np.full((len(columns), len(sources)), NONE)
        unit, old = (columns != NONE).nonzero()
        picks[unit, columns[unit, old]] = self.picks[unit, old]
        stated = self.stated.tocoo()
        old, level = np.divmod(stated.col, self.width)
        kept = (new := columns[stated.row, old]) != NONE
        at = stated.row[kept], (new * self.width + level)[kept]
        logs = csr_array((stated.data[kept], at), (len(columns), len(sources) * self.width))
        return replace(self, sources=list(sources), batches=batches, picks=picks, stated=logs)

    def rows(self, ids: Collection[int]) -> Ints:
        """Return the positions of any of these tasks in the table, whose ids must be sorted."""
        wanted = np.unique(np.fromiter(ids, np.int64, len(ids)))
        rows = np.searchsorted(self.ids, wanted).clip(max=len(self) - 1)
        return np.asarray(rows[self.ids[rows] == wanted])

    def units(self, tasks: Ints) -> Ints:
        """Return the units of the tasks at these positions."""
        counts = self.unit_counts[tasks]
        shifts = self._starts[tasks] - (np.cumsum(counts) - counts)
        return np.asarray(np.arange(counts.sum()) + shifts.repeat(counts))

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, tasks: Ints) -> "Table":
        """Return a table of the tasks at these positions, which must all differ."""
        units, place = self.units(tasks), np.full(len(self.sizes), NONE)
        place[units] = np.arange(len(units))
        labels = self.labels.where(place[self.labels.unit] != NONE)
        return replace(
            self,
            ids=self.ids[tasks],
            unit_counts=self.unit_counts[tasks],
            lots=self.lots[tasks],
            scales=self.scales[tasks],
            is_check=self.is_check[tasks],
            batches=self.batches[tasks],
            sizes=self.sizes[units],
            group=self.group[units],
            gold=self.gold[units],
            picks=self.picks[units],
            stated=self.stated[units],
            labels=labels._replace(unit=place[labels.unit]),
        )

    @property
    def width(self) -> int:
        return int(self.stated.shape[1] // max(len(self.sources), 1)) or self.scale.size

    @cached_property
    def allowed(self) -> Bools:
        """A mask of the levels that each unit can take."""
        return np.arange(self.width) < self.sizes[:, None]

    @property
    def even(self) -> Floats:
        return np.asarray(self.allowed / self.sizes[:, None])

    @property
    def is_shared(self) -> Bools:
        """A mask of the units whose levels are the question's, and not their task's own."""
        return np.asarray(self.group < self.scale.units)

    @cached_property
    def counts(self) -> Ints:
        """The number of labels on each task."""
        return np.bincount(self.labels.unit, minlength=len(self.sizes))[self._starts]

    @property
    def has_gold(self) -> Bools:
        return np.asarray(self.gold[self._starts] != NONE)

    @cached_property
    def blind_labels(self) -> Labels:
        """The labels that were given without a suggestion."""
        return self.labels.where(~self.labels.assisted)

    @cached_property
    def is_answered(self) -> Bools:
        """A mask of the tasks that have gold, or a label that was given without a suggestion."""
        given = np.bincount(self.blind_labels.unit, minlength=len(self.sizes))
        return np.asarray((given[self._starts] > 0) | self.has_gold)

    @cached_property
    def echoes(self) -> Bools:
        """A mask of the labels that may merely repeat a suggestion."""
        labels = self.labels
        return np.asarray(labels.assisted & (labels.level == self.picks[labels.unit].T).any(axis=0))

    @cached_property
    def _starts(self) -> Ints:
        """The first unit of each task."""
        return np.asarray(np.cumsum(self.unit_counts) - self.unit_counts)

    def by_task(self, combine: np.ufunc, of_units: NDArray[Any]) -> NDArray[Any]:
        """Combine the values of each task's units, as with `np.minimum` or `np.logical_or`."""
        return np.asarray(combine.reduceat(of_units, self._starts))

    def per_unit(self, of_tasks: NDArray[Any]) -> NDArray[Any]:
        """Repeat each task's row for each of its units."""
        return of_tasks.repeat(self.unit_counts, axis=0)

    def claims(self, column: int) -> Bools:
        """Return a mask of the units by which one column is judged.

        Where sources propose the units, those are its own, so its accuracy is its precision.
        """
        if self.scale.proposed is None:
            return np.asarray(self.picks[:, column] != NONE)
        return np.asarray((self.group == self.scale.proposed) & (self.picks[:, column] == 1))

    def votes(self, labels: Labels) -> Floats:
        """Return the share of these labels that each level has, for each unit."""
        cells = np.bincount(labels.unit * self.width + labels.level, minlength=self.allowed.size)
        votes = cells.reshape(self.allowed.shape)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True).clip(1))

    def group_means(self, rows: Floats) -> Floats:
        """Return, for each unit, the mean of its group's rows of shares, ignoring rows of zeros."""
        sums = np.zeros((self.scale.units + 1, self.width))
        np.add.at(sums, self.group, rows)
        means = (sums[self.group] + 1e-9) * self.allowed
        return np.asarray(means / means.sum(axis=1, keepdims=True))

    def smoothed(self, posterior: Floats) -> Floats:
        """Spread a little of each unit's probability evenly over its levels."""
        share = _AMBIGUITY / self.per_unit(self.unit_counts)[:, None]
        return np.asarray((1 - share) * posterior + share * self.even)

    def one_hot(self, levels: Ints) -> Floats:
        return np.asarray(1.0 * (levels[:, None] == np.arange(self.width)))


class _Stated:
    """Builds `Table.stated` from blocks of probabilities, each with its first row and column."""

    def __init__(self) -> None:
        # Blocks of one shape are worked on together.
        self._waiting: dict[int, list[tuple[int, int, Floats, float]]] = defaultdict(list)
        self._cells = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]

    def add(self, row: int, column: int, chances: Floats, least: float) -> None:
        """Add a block, whose probabilities are raised to at least `least`."""
        alike = self._waiting[chances.size]
        alike.append((row, column, chances, least))
        if len(alike) >= _BLOCKS_AT_ONCE:
            self._take_in(self._waiting.pop(chances.size))

    def matrix(self, shape: tuple[int, int]) -> csr_array:
        for alike in self._waiting.values():
            self._take_in(alike)
        rows, columns, values = map(np.concatenate, zip(*self._cells, strict=True))
        return csr_array((values, (rows, columns)), shape=shape)

    def _take_in(self, blocks: list[tuple[int, int, Floats, float]]) -> None:
        rows, columns, chances, least = map(np.array, zip(*blocks, strict=True))
        chances = np.maximum(chances, least[:, None, None])
        logs = np.log(chances / chances.min(axis=2, keepdims=True))
        # A pick at even odds is stated too, and so must not be left out as a zero.
        logs += 1e-6 * (np.arange(logs.shape[2]) == chances.argmax(axis=2)[:, :, None])
        block, unit, level = logs.nonzero()
        self._cells.append((rows[block] + unit, columns[block] + level, logs[block, unit, level]))
