"""One of several unordered choices: an adapter over the engine, whose blobs it also shares.

docs/explanation/model.md has the model, which extends Bachrach, Graepel, Minka and Guiver, "How To
Grade a Test Without Knowing the Answers", ICML 2012.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import NONE, Floats, Ints
from ..engine.ep import Engine
from ..engine.model import CROWD
from ..routing import snapshot
from ..routing.beliefs import TaskBeliefs, expected_accuracy, gains
from ..routing.policy import Closure, Policy
from ..routing.snapshot import Blob, CorruptError
from . import blobs
from .names import Names
from .protocol import Estimator, OnSweep, Reader, Result, Skill, State, Task
from .scales import Scale

_NO_DIFFICULTY = dict.fromkeys(("difficulty", "difficulty_sd"))


class Choice(Estimator):
    """An answer is a choice's name. Details are `posterior`, `difficulty` and `difficulty_sd`."""

    def __init__(self, choices: Sequence[str]) -> None:
        self._names, self.scale = Names(choices), Scale(choices)
        self._reset()

    def _reset(self) -> None:
        self.engine = Engine(CROWD, len(self._names))
        # From the caller's ids to the engine's numbers.
        self._tasks: dict[int, int] = {}
        self._workers: dict[int, int] = {}
        self._read_tasks: Reader = blobs.nothing_stored
        self._read_workers: Reader = blobs.nothing_stored

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        self._reset()
        ids, engine = sorted(tasks), self.engine
        self._add_tasks(ids)
        self._add_workers({worker for task in tasks.values() for worker in task.answers})
        labels = [
            (self._tasks[key], self._workers[worker], choice)
            for key in ids
            for worker, choice in self._choices(tasks[key]).items()
        ]
        engine.store.tasks["gold"] = [self._gold(tasks[key]) for key in ids]
        engine.store.load(*np.array(labels, np.int64).reshape(-1, 3).T)
        converged = engine.fit(on_sweep=on_sweep).converged
        fair = np.array([tasks[key].fair for key in ids], np.bool_)
        engine.crowd.recalibrate(engine.model, engine.store, fair)
        return converged

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        self._reset()
        snapshot.restore_crowd(self.engine, crowd)
        self._read_tasks, self._read_workers = read_tasks, read_workers

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        given = {key: (self._choices(task), self._gold(task)) for key, task in tasks.items()}
        self._restore_tasks([key for key in tasks if key not in self._tasks])
        self._add_workers({worker for task in tasks.values() for worker in task.answers})
        for key, (choices, gold) in given.items():
            wanted = {self._workers[worker]: choice for worker, choice in choices.items()}
            self._edit(self._tasks[key], wanted, gold)
        ids = list(self._workers)
        return [ids[worker] for worker in self.engine.absorb().tolist()]

    def results(self, ids: Sequence[int]) -> list[Result]:
        tasks = self._numbers(ids)
        rows, posterior = self.engine.store.tasks[tasks], self.engine.posterior(tasks).tolist()
        results = []
        for row, shares, top, confidence in zip(
            rows, posterior, *self.engine.consensus(tasks), strict=True
        ):
            labels = int(row["count"])
            details = {
                "posterior": self._names.shares(shares),
                "difficulty": float(row["difficulty"]) if labels else None,
                "difficulty_sd": float(row["difficulty_var"] ** 0.5) if labels else None,
            }
            result = Result(self._names.listed[top], float(confidence), labels, details)
            results.append(Result(None, None, 0, {}) if top == NONE else result)
        return results

    def restate(self, ids: Sequence[int], posterior: Floats) -> tuple[list[Result], list[bytes]]:
        shares = posterior[:, 0]
        results = [
            Result(
                self._names.listed[int(row.argmax())],
                float(row.max()),
                own.labels,
                _NO_DIFFICULTY | own.details | {"posterior": self._names.shares(row.tolist())},
            )
            for own, row in zip(self.results(ids), shares, strict=True)
        ]
        known = TaskBeliefs.of(self.engine, self._numbers(ids))
        known = known.aided_by(shares, np.ones(len(ids), np.bool_))
        return results, [snapshot.pack_belief(known, row) for row in range(len(ids))]

    def unaided(self, ids: Sequence[int]) -> list[tuple[Any, float]]:
        top, confidence = self.engine.consensus(self._numbers(ids), blind=True)
        return list(zip((self._names.listed[n] for n in top), confidence.tolist(), strict=True))

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        return list(map(Closure, policy.closures(self.engine, self._numbers(ids))))

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        rows, accuracy = self.engine.store.workers, expected_accuracy(self.engine).tolist()
        return {
            key: Skill(int(row["labels"]), right, None, float(row["merit"]))
            for key, row, right in zip(self._workers, rows, accuracy, strict=True)
            if workers is None or key in workers
        }

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        engine, worker_ids = self.engine, np.fromiter(self._workers, np.int64)
        known = TaskBeliefs.of(engine, self._numbers(ids))
        return State(
            snapshot.pack_crowd(engine.crowd),
            {
                key: snapshot.pack_worker(engine, self._workers[key])
                for key in (self._workers if workers is None else workers)
            },
            {key: snapshot.pack_task(engine, self._tasks[key], worker_ids) for key in ids},
            {key: snapshot.pack_belief(known, row) for row, key in enumerate(ids)},
        )

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        engine = Engine(CROWD, len(self._names))
        with suppress(CorruptError):
            snapshot.restore_crowd(engine, crowd)
        known = TaskBeliefs.of(engine, engine.store.add_tasks(len(beliefs)))
        for row, blob in enumerate(beliefs):
            with suppress(CorruptError):
                snapshot.restore_belief(known, row, blob)
        return gains(snapshot.restore_workers(engine, workers), known)[0]

    def _numbers(self, ids: Sequence[int]) -> Ints:
        return np.array([self._tasks[key] for key in ids], np.int64)

    def _choices(self, task: Task) -> dict[int, int]:
        return {worker: self._names.position(answer) for worker, answer in task.answers.items()}

    def _gold(self, task: Task) -> int:
        return NONE if task.gold is None else self._names.position(task.gold)

    def _edit(self, task: int, wanted: dict[int, int], gold: int) -> None:
        self.engine.replace_labels(task, wanted)
        self.engine.set_gold(task, gold)

    def _add_tasks(self, ids: Sequence[int]) -> None:
        self._tasks.update(zip(ids, self.engine.store.add_tasks(len(ids)).tolist(), strict=True))

    def _add_workers(self, ids: Collection[int], *, known: bool = False) -> None:
        new = sorted(key for key in ids if key not in self._workers)
        stored = blobs.read_workers(self._read_workers, new, ids if known else ())
        self._workers.update(
            zip(new, self.engine.store.add_workers(len(new)).tolist(), strict=True)
        )
        for key, blob in stored.items():
            snapshot.restore_worker(self.engine, self._workers[key], blob)

    def _restore_tasks(self, ids: Sequence[int]) -> None:
        stored = {key: snapshot.unpack_task(blob) for key, blob in self._read_tasks(ids).items()}
        named = {worker for _, labels in stored.values() for worker in labels["worker"].tolist()}
        self._add_workers(named, known=True)
        self._add_tasks(ids)
        for key, (posterior, labels) in stored.items():
            labels["worker"] = [self._workers[worker] for worker in labels["worker"].tolist()]
            snapshot.restore_task(self.engine, self._tasks[key], posterior, labels)
