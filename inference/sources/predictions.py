"""Where the predictions for one question, and their batches, are kept."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..kinds.protocol import Estimator
from ..kinds.scales import TEXT_MODEL, Prediction
from .checks import NEW, Batch
from .table import Table

# Predictions by the id of their task, and then by the number of their source.
ByTask: TypeAlias = Mapping[int, Mapping[int, Prediction]]


class Membership(NamedTuple):
    """A task's place in one batch."""

    batch: int
    until: float  # See `Batch.until`.
    is_check: bool


class Placement(NamedTuple):
    """One prediction, and the batch that it is in."""

    task: int
    source: int
    made_at: float
    batch: int
    is_check: bool


class BlindSample(NamedTuple):
    """A uniform sample that the requester has answered blind. The answers are the tasks' gold."""

    population: Collection[int]
    answered: Collection[int]


class Predictions(ABC):
    """A site reads these from its database as they are needed. A command holds them in memory."""

    seed = 0  # It decides which tasks are drawn as random checks.

    @abstractmethod
    def read(self, ids: Sequence[int]) -> ByTask:
        """Return the predictions for these tasks, leaving out the tasks that have none."""

    @abstractmethod
    def times(self, ids: Sequence[int]) -> Iterable[tuple[int, int, float]]:
        """Return the task and the source of each of their predictions, and when it was made."""

    @abstractmethod
    def memberships(self, ids: Sequence[int]) -> Mapping[int, Sequence[Membership]]:
        """Return the batches that each of these tasks is in, oldest first."""

    @abstractmethod
    def batches(self) -> list[Batch]:
        """Return the batches, oldest first."""

    @abstractmethod
    def create(self, batch: Batch, tasks: Collection[int]) -> Batch:
        """Store a new batch of these tasks, and return it with its number."""

    @abstractmethod
    def update(self, batch: Batch) -> None:
        """Store a batch's support and checks."""

    @abstractmethod
    def dissolve(self, batch: Batch) -> None:
        """Forget a batch."""

    def now(self) -> float | None:
        """Return the time in seconds, or None if there is no clock, so that nothing should wait."""
        return None

    def blind_samples(self) -> list[BlindSample]:
        return []

    def closed_before(self) -> Collection[int]:
        """Return the tasks that had closed on models alone before there was a record of batches."""
        return ()

    def placements(self, ids: Sequence[int]) -> Iterator[Placement]:
        """Yield each of these tasks' predictions, with the first batch that was drawn after it.

        The text model is trained again and again, but never on the task that it predicts. So checks
        that were answered for an earlier version are as fair to its latest.
        """
        memberships = self.memberships(ids)
        for task, source, made_at in self.times(ids):
            for batch, until, is_check in memberships.get(task, ()):
                if made_at <= until or source == TEXT_MODEL:
                    yield Placement(task, source, made_at, batch, is_check)
                    break
            else:
                yield Placement(task, source, made_at, NEW, is_check=False)

    def table(self, ids: Sequence[int], sources: Sequence[int], estimator: Estimator) -> Table:
        """Lay out what these sources predict, with a row for each task that has a prediction."""
        if estimator.scale is None:
            raise TypeError("This kind of question has no scale.")
        found = dict(sorted(self.read(ids).items()))
        own = {
            key: scale
            for key, given in found.items()
            if (scale := estimator.own_scale(key, [given[source] for source in sorted(given)]))
        }
        return self._placed(
            Table.of(estimator.scale, sources, found, own_scales=own, seed=self.seed)
        )

    def _placed(self, table: Table) -> Table:
        # This is read after the predictions, so one that is replaced meanwhile counts as NEW.
        placements = list(self.placements(table.ids.tolist())) if len(table) else []
        batches = {(one.task, one.source): one.batch for one in placements}
        return table.with_batches(batches, {one.task for one in placements if one.is_check})


class HeldPredictions(Predictions):
    """Predictions in memory. They are laid out only once, since a replay reads them very often."""

    def __init__(self, by_task: ByTask, *, seed: int = 0) -> None:
        self.seed = seed
        self.clock: float | None = None  # A simulation in which time matters sets this.
        self._by_task: dict[int, dict[int, Prediction]] = defaultdict(dict)
        self._made_at: dict[tuple[int, int], float] = {}
        self._added_at, self._numbered = 0.0, 0
        self._batches: dict[int, Batch] = {}
        self._members: dict[int, Collection[int]] = {}
        self._table: Table | None = None
        self._is_placed = False
        self.add(by_task)

    @classmethod
    def by_key(
        cls, keys: Sequence[Any], by_key: Mapping[Any, Mapping[int, Prediction]], *, seed: int = 0
    ) -> "HeldPredictions":
        """Hold predictions that are given by their tasks' keys. A task's id is its key's place."""
        return cls({place: by_key.get(key, {}) for place, key in enumerate(keys)}, seed=seed)

    def add(self, by_task: ByTask) -> None:
        """Add predictions, each in the place of any other that its source gave for the task."""
        # Each addition is later than the last, even if there is no clock or it has stood still.
        self._added_at, self._table = max(self.clock or 0.0, self._added_at + 1e-3), None
        for key, given in by_task.items():
            for source, prediction in given.items():
                if self._by_task[key].get(source) != prediction:
                    self._by_task[key][source] = prediction
                    self._made_at[key, source] = self._added_at

    def replace(self, source: int, by_task: Mapping[int, Prediction]) -> None:
        """Make these the only predictions of one source."""
        for key in self._by_task.keys() - by_task.keys():
            self._by_task[key].pop(source, None)
            if not self._by_task[key]:
                del self._by_task[key]
        self.add({key: {source: prediction} for key, prediction in by_task.items()})

    def tasks(self) -> Collection[int]:
        return self._by_task.keys()

    def read(self, ids: Sequence[int]) -> ByTask:
        return {key: self._by_task[key] for key in ids if key in self._by_task}

    def times(self, ids: Sequence[int]) -> Iterator[tuple[int, int, float]]:
        for key, given in self.read(ids).items():
            yield from ((key, source, self._made_at[key, source]) for source in given)

    def memberships(self, ids: Sequence[int]) -> dict[int, list[Membership]]:
        found, wanted = defaultdict(list), set(ids)
        for number, batch in self._batches.items():
            checks = set(batch.checks)
            for key in wanted.intersection(self._members[number]):
                found[key].append(Membership(number, batch.until, key in checks))
        return found

    def batches(self) -> list[Batch]:
        return list(self._batches.values())

    def create(self, batch: Batch, tasks: Collection[int]) -> Batch:
        self._numbered += 1
        self._members[self._numbered] = set(tasks)
        self.update(numbered := batch._replace(number=self._numbered))
        return numbered

    def update(self, batch: Batch) -> None:
        self._batches[batch.number], self._is_placed = batch, False

    def dissolve(self, batch: Batch) -> None:
        del self._batches[batch.number], self._members[batch.number]
        self._is_placed = False

    def now(self) -> float | None:
        return self.clock

    def table(self, ids: Sequence[int], sources: Sequence[int], estimator: Estimator) -> Table:
        if self._table is None or self._table.sources != sources:
            self._table = super().table(list(self._by_task), sources, estimator)
        elif not self._is_placed:
            self._table = self._placed(self._table)
        self._is_placed = True
        wanted = sorted(key for key in ids if key in self._by_task)
        return self._table.take(np.searchsorted(self._table.ids, wanted))
