"""Simulated crowds, for tests, benchmarks and the demo."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr

from ..arrays import NONE, Bools, Floats, Ints
from ..kinds.protocol import Task, TaskEstimate


@dataclass
class SimulatedCrowd:
    """Workers who answer as the published DARE model says, or else always give one answer."""

    truth: Ints
    difficulty: Floats
    ability: Floats  # It is minus infinity for a random guesser.
    always: Ints  # The one answer that a spammer always gives, or NONE for any other worker.
    classes: int
    rng: np.random.Generator
    _left: dict[int, Bools] = field(default_factory=dict)

    @classmethod
    def draw(
        cls,
        *,
        tasks: int,
        workers: int,
        classes: int = 2,
        ability: tuple[float, float] = (0.7, 0.7),
        difficulty_sd: float = 0.5,
        spammers: int = 0,
        seed: int = 0,
    ) -> "SimulatedCrowd":
        """Draw a random crowd and its tasks.

        `ability` is a mean and a standard deviation. The first workers are the spammers, who
        alternate between guessing at random and always giving one answer.
        """
        rng = np.random.default_rng(seed)
        abilities, always = rng.normal(*ability, workers), np.full(workers, NONE)
        abilities[:spammers] = -np.inf
        always[1:spammers:2] = rng.integers(classes, size=spammers // 2)
        truth = rng.integers(classes, size=tasks)
        return cls(truth, rng.normal(0, difficulty_sd, tasks), abilities, always, classes, rng)

    def respond(self, task: Ints, worker: Ints) -> Ints:
        knows = self.rng.random(len(task)) < ndtr(self.ability[worker] - self.difficulty[task])
        choice = np.where(knows, self.truth[task], self.rng.integers(self.classes, size=len(task)))
        return np.where(self.always[worker] == NONE, choice, self.always[worker])

    def labels(self, overlap: int) -> tuple[Ints, Ints, Ints]:
        """Return arrays of task, worker and choice, with `overlap` workers on each task."""
        tasks, workers = len(self.truth), len(self.ability)
        # To get distinct workers, seat them in a ring, turn it at random, cut it into `overlap`
        # arcs and take one worker from each arc.
        edges = np.linspace(0, workers, overlap + 1).astype(np.int64)
        seat = self.rng.integers(edges[:-1], edges[1:], (tasks, overlap))
        seat += self.rng.integers(workers, size=(tasks, 1))
        worker = self.rng.permutation(workers)[seat.ravel() % workers]
        task = np.repeat(np.arange(tasks), overlap)
        return task, worker, self.respond(task, worker)

    def recorded(self, overlap: int) -> dict[int, Task]:
        """Return the same as `labels`, as the tasks that an estimator takes."""
        task, worker, choice = (column.reshape(-1, overlap) for column in self.labels(overlap))
        rows = zip(task[:, 0].tolist(), worker.tolist(), choice.tolist(), strict=True)
        return {key: Task(dict(zip(who, given, strict=True))) for key, who, given in rows}

    def share_right(self, estimates: Sequence[TaskEstimate]) -> float:
        return float(np.mean(np.array([one.label for one in estimates]) == self.truth))

    def offered(self, worker: int) -> Ints:
        return np.flatnonzero(self._unanswered(worker))

    def answer(self, worker: int, task: int) -> int:
        self._unanswered(worker)[task] = False
        return int(self.respond(np.array([task]), np.array([worker]))[0])

    def _unanswered(self, worker: int) -> Bools:
        if worker not in self._left:
            self._left[worker] = np.ones(len(self.truth), np.bool_)
        return self._left[worker]
