"""Where the predictions for one question are read from."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..kinds.protocol import Estimator
from ..kinds.scales import Prediction
from .table import Table

# Predictions by the id of their task, and then by the number of their source.
ByTask: TypeAlias = Mapping[int, Mapping[int, Prediction]]


class Predictions(ABC):
    """A site reads these from its database as they are needed. A command holds them in memory."""

    seed = 0  # It decides which tasks are drawn as random checks.

    @abstractmethod
    def sources(self) -> list[int]:
        """Return the numbers of the sources that have predicted anything, in rising order."""

    @abstractmethod
    def tasks(self) -> Collection[int]:
        """Return the ids of the tasks that have any prediction."""

    @abstractmethod
    def read(self, ids: Sequence[int]) -> ByTask:
        """Return the predictions for these tasks, leaving out the tasks that have none."""

    def table(self, ids: Sequence[int], sources: Sequence[int], estimator: Estimator) -> Table:
        """Lay out what these sources predict, with a row for each task that has a prediction."""
        if estimator.scale is None:
            raise TypeError("This kind of question has no scale.")
        found = dict(sorted(self.read(ids).items()))
        own = {key: scale for key in found if (scale := estimator.own_scale(key))}
        return Table.of(estimator.scale, sources, found, own_scales=own, seed=self.seed)


class HeldPredictions(Predictions):
    """Predictions in memory. They are laid out only once, since a replay reads them very often."""

    def __init__(self, by_task: ByTask, *, seed: int = 0) -> None:
        self.seed, self._by_task = seed, {key: given for key, given in by_task.items() if given}
        self._table: Table | None = None

    @classmethod
    def by_key(
        cls, keys: Sequence[Any], by_key: Mapping[Any, Mapping[int, Prediction]], *, seed: int = 0
    ) -> "HeldPredictions":
        """Hold predictions that are given by their tasks' keys. A task's id is its key's place."""
        return cls({place: by_key.get(key, {}) for place, key in enumerate(keys)}, seed=seed)

    def replace(self, source: int, by_task: Mapping[int, Prediction]) -> None:
        """Make these the only predictions of one source."""
        merged = {
            key: {other: one for other, one in given.items() if other != source}
            for key, given in self._by_task.items()
        }
        for key, prediction in by_task.items():
            merged.setdefault(key, {})[source] = prediction
        self._by_task, self._table = {key: given for key, given in merged.items() if given}, None

    def sources(self) -> list[int]:
        return sorted({source for given in self._by_task.values() for source in given})

    def tasks(self) -> Collection[int]:
        return self._by_task.keys()

    def read(self, ids: Sequence[int]) -> ByTask:
        return {key: self._by_task[key] for key in ids if key in self._by_task}

    def table(self, ids: Sequence[int], sources: Sequence[int], estimator: Estimator) -> Table:
        if self._table is None or self._table.sources != sources:
            self._table = super().table(list(self._by_task), sources, estimator)
        wanted = sorted(key for key in ids if key in self._by_task)
        return self._table.take(np.searchsorted(self._table.ids, wanted))
