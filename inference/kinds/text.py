"""Free text. Nothing is inferred from it: its answers are only counted, and one is enough."""

from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256

import numpy as np

from ..arrays import Floats
from ..routing.policy import Closure, Policy
from ..routing.snapshot import Blob
from .protocol import Estimator, OnSweep, Reader, Skill, State, StoredTask, Task, TaskEstimate


class Texts(Estimator):
    """A task's state is a checksum of its texts, so an edited text counts as a changed result."""

    def __init__(self) -> None:
        self._tasks: dict[int, Task] = {}

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        self._tasks = dict(tasks)
        return True

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        self._tasks = {}

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        self._tasks.update(tasks)
        return []

    def results(self, ids: Sequence[int]) -> list[TaskEstimate]:
        return [TaskEstimate(None, None, len(self._tasks[key].answers), {}) for key in ids]

    def unaided(self, ids: Sequence[int]) -> list[TaskEstimate]:
        return self.results(ids)

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        return [Closure.STABLE if self._tasks[key].answers else Closure.OPEN for key in ids]

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        return {}

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        checksums = {key: self._checksum(self._tasks[key]) for key in ids}
        return State(b"", {}, checksums, dict.fromkeys(ids, b""))

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        return np.zeros((len(workers), len(beliefs)))

    def remaining_gains(self, tasks: Sequence[StoredTask]) -> Floats:
        return np.array([1 / (1 + task.labels) for task in tasks])

    @staticmethod
    def _checksum(task: Task) -> bytes:
        texts = [text for _, text in sorted(task.answers.items())]
        return sha256(repr(texts).encode()).digest()[:8]
