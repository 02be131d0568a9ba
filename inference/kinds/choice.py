"""One of several unordered choices. This adapts the DARE engine to the estimators' protocol.

docs/explanation/model.md has the model, which extends Bachrach, Graepel, Minka and Guiver, "How To
Grade a Test Without Knowing the Answers", ICML 2012.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from ..analysis import evidence
from ..arrays import NONE, Floats, Ints
from ..engine.crowd import start_from_test
from ..engine.encoding import UNSEEN, Encoded
from ..engine.ep import MAX_SWEEPS, TOLERANCE, Engine, Fit
from ..engine.model import CROWD, QUIZ, Model
from ..routing import policy as routing
from ..routing import snapshot
from ..routing.beliefs import TaskBeliefs, WorkerBeliefs, expected_accuracy
from ..routing.policy import Closure, ExpectedGains, Policy
from ..routing.snapshot import Blob, CorruptError
from . import blobs
from .names import Names
from .protocol import (
    Estimator,
    OnSweep,
    Reader,
    Skill,
    State,
    StoredTask,
    StoredWorker,
    Task,
    TaskEstimate,
)
from .scales import Prediction, Scale

# A refit need not store a task again if none of its labels' messages has moved further than this.
_NEARLY_SAME = 0.01


class Choice(Estimator):
    """An answer is a choice's name. Details are `posterior`, `difficulty` and `difficulty_sd`.

    A task may bring its own choices. If `choices` is empty, as in a quiz, every task must.
    """

    scale: Scale

    def __init__(self, choices: Sequence[Any], model: Model | None = None) -> None:
        self._names = Names(choices, least=2 if choices else 0)
        self._model = model or (CROWD if choices else QUIZ)
        self.scale = Scale(choices or range(2))
        self._head_starts: Mapping[int, tuple[float, float]] = {}
        self._reset()

    def _reset(self) -> None:
        self.engine = Engine(self._model, len(self._names))
        # These two map the caller's ids to the engine's numbers, which count up from 0.
        self._tasks: dict[int, int] = {}
        self._workers: dict[int, int] = {}
        self._own_names: dict[int, Names] = {}
        self._read_tasks: Reader = blobs.nothing_stored
        self._read_workers: Reader = blobs.nothing_stored

    @classmethod
    def for_data(cls, data: Encoded, model: Model | None = None) -> "Choice":
        return cls(_distinct(data.classes), model)

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        self._reset()
        ids = sorted(tasks)
        given = [tasks[key] for key in ids]
        self._note_own_choices(tasks)
        self._add_tasks(ids, given)
        self._add_workers(set(self._head_starts).union(*(task.answers for task in given)))
        counts = np.fromiter((len(task.answers) for task in given), np.int64)
        workers = chain.from_iterable(task.answers for task in given)
        choices = chain.from_iterable(map(self._positions, ids, given))
        store = self.engine.store
        store.tasks["gold"] = list(map(self._gold, ids, given))
        store.load(
            np.repeat(np.arange(len(ids)), counts),
            np.fromiter(map(self._workers.__getitem__, workers), np.int64),
            np.fromiter(choices, np.int64),
        )
        return self.engine.fit(on_sweep=on_sweep).converged

    def fit_encoded(
        self,
        data: Encoded,
        *,
        tol: float = TOLERANCE,
        max_sweeps: int = MAX_SWEEPS,
        on_sweep: OnSweep = None,
    ) -> Fit:
        """Fit labels that are in arrays already, which is quicker for a large file.

        The ids of tasks and workers are their places in `data`.
        """
        self._reset()
        self.engine = data.engine(self._model)
        self._tasks = {number: number for number in range(len(data.tasks))}
        self._workers = {number: number for number in range(len(data.workers))}
        self._own_names = {key: Names(_distinct(own)) for key, own in data.own_choices.items()}
        return self.engine.fit(tol=tol, max_sweeps=max_sweeps, on_sweep=on_sweep)

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        self._reset()
        snapshot.restore_crowd(self.engine, crowd)
        self._read_tasks, self._read_workers = read_tasks, read_workers

    def start_from_tests(self, abilities: Mapping[int, tuple[float, float]]) -> None:
        self._head_starts = abilities
        self._add_workers(abilities)

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        # Every answer is checked before anything is changed.
        self._note_own_choices(tasks)
        edits = [
            (key, list(self._positions(key, task)), self._gold(key, task))
            for key, task in tasks.items()
        ]
        self._restore_tasks({key: task for key, task in tasks.items() if key not in self._tasks})
        self._add_workers({worker for task in tasks.values() for worker in task.answers})
        for key, choices, gold in edits:
            workers = map(self._workers.__getitem__, tasks[key].answers)
            self.engine.replace_labels(self._tasks[key], dict(zip(workers, choices, strict=True)))
            self.engine.set_gold(self._tasks[key], gold)
        moved = self.engine.absorb()
        return list(self._worker_ids()[moved].tolist()) if len(moved) else []

    def results(self, ids: Sequence[int]) -> list[TaskEstimate]:
        tasks = self.numbers(ids)
        return self._results(ids, *self.engine.consensus(tasks), self.engine.posterior(tasks))

    def posteriors(self, ids: Sequence[int], *, blind: bool = False) -> Floats:
        return self.engine.posterior(self.numbers(ids), blind=blind)[:, None]

    def own_scale(self, task_id: int, predictions: Sequence[Prediction] = ()) -> Scale | None:
        names = self._own_names.get(task_id)
        return Scale(names.listed) if names else None

    def restate(
        self, ids: Sequence[int], posterior: Floats
    ) -> tuple[list[TaskEstimate], list[bytes]]:
        shares = posterior[:, 0]
        known = TaskBeliefs.of(self.engine, self.numbers(ids))
        known = known.aided_by(shares, np.ones(len(ids), np.bool_))
        results = self._results(ids, shares.argmax(axis=1), shares.max(axis=1), shares)
        return results, snapshot.pack_beliefs(known)

    def unaided(self, ids: Sequence[int]) -> list[TaskEstimate]:
        engine, tasks = self.engine, self.numbers(ids)
        top, confidence = engine.consensus(tasks, blind=True)
        return self._results(ids, top, confidence, engine.posterior(tasks, blind=True))

    def dissents(self, ids: Sequence[int]) -> list[Any]:
        return self._named(ids, evidence.dissents(self.engine, self.numbers(ids)))

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        return list(map(Closure, policy.closures(self.engine, self.numbers(ids)).tolist()))

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        keys = list(self._workers if workers is None else workers)
        numbers = np.array([self._workers[key] for key in keys], np.int64)
        rows, (ability, variance) = self.engine.store.workers, self.engine.abilities(numbers)
        columns = (
            rows["labels"][numbers],
            expected_accuracy(self.engine, numbers),
            np.full(len(keys), None),
            rows["merit"][numbers],
            ability,
            np.sqrt(variance),
        )
        return dict(zip(keys, map(Skill, *(one.tolist() for one in columns)), strict=True))

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        engine, keys = self.engine, self._workers if workers is None else workers
        state = State(snapshot.pack_crowd(engine.crowd), {}, {}, {})
        state.workers.update(
            (key, snapshot.pack_worker(engine, self._workers[key])) for key in keys
        )
        if ids:
            tasks = self.numbers(ids)
            packed = snapshot.pack_tasks(engine, tasks, self._worker_ids())
            beliefs = snapshot.pack_beliefs(TaskBeliefs.of(engine, tasks))
            state.tasks.update(zip(ids, packed, strict=True))
            state.beliefs.update(zip(ids, beliefs, strict=True))
        return state

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        stored = list(map(StoredWorker, workers)), list(map(StoredTask, beliefs))
        return self.expected_gains(crowd, *stored).about_answer

    def expected_gains(
        self, crowd: Blob, workers: Sequence[StoredWorker], tasks: Sequence[StoredTask]
    ) -> ExpectedGains:
        """Return the gains, including what an answer would teach about its worker's ability."""
        return routing.expected_gains(*self._from_storage(crowd, workers, tasks))

    def weights(
        self, crowd: Blob, workers: Sequence[StoredWorker], task: StoredTask, answers: Sequence[Any]
    ) -> Floats:
        names = Names(task.choices) if task.choices else self._names
        positions = np.fromiter(map(names.position, answers), np.int64)
        return evidence.label_weights(*self._from_storage(crowd, workers, [task]), positions)

    def remaining_gains(self, tasks: Sequence[StoredTask]) -> Floats:
        blank = Engine(self._model, len(self._names))
        blank.crowd = self.engine.crowd
        known = _fresh(blank, tasks)
        # Fresh tasks differ only in their choices, so one of each sort is enough.
        sorts = 2 * known.choices + known.shared
        _, firsts, sort = np.unique(sorts, return_index=True, return_inverse=True)
        at_first = routing.typical_gain(blank.crowd, known[firsts]).clip(routing.NO_GAIN)[sort]
        now = routing.typical_gain(blank.crowd, _stored_beliefs(known, tasks))
        return np.asarray(now / at_first)

    def numbers(self, ids: Iterable[int]) -> Ints:
        """Return the numbers by which the `engine` knows these tasks."""
        return np.fromiter(map(self._tasks.__getitem__, ids), np.int64)

    def _from_storage(
        self, crowd: Blob, workers: Sequence[StoredWorker], tasks: Sequence[StoredTask]
    ) -> tuple[WorkerBeliefs, TaskBeliefs]:
        blank = Engine(self._model, len(self._names))
        with suppress(CorruptError):
            snapshot.restore_crowd(blank, crowd)
        people = snapshot.restore_workers(blank, [worker.state for worker in workers])
        return people, _stored_beliefs(_fresh(blank, tasks), tasks)

    def is_nearly_same(self, old: Blob, new: Blob) -> bool:
        return snapshot.nearly_same_task(old, new, _NEARLY_SAME)

    def _worker_ids(self) -> Ints:
        return np.fromiter(self._workers, np.int64)

    def _names_of(self, key: int) -> Names:
        return self._own_names.get(key, self._names)

    def _named(self, ids: Sequence[int], positions: Ints) -> list[Any]:
        return [
            None if position == NONE else self._names_of(key).listed[position]
            for key, position in zip(ids, positions.tolist(), strict=True)
        ]

    def _positions(self, key: int, task: Task) -> Iterable[int]:
        return map(self._names_of(key).position, task.answers.values())

    def _gold(self, key: int, task: Task) -> int:
        return NONE if task.gold is None else self._names_of(key).position(task.gold)

    def _results(
        self, ids: Sequence[int], top: Ints, confidence: Floats, posterior: Floats
    ) -> list[TaskEstimate]:
        rows = self.engine.store.tasks[self.numbers(ids)]
        columns = (confidence, rows["count"], rows["difficulty"], np.sqrt(rows["difficulty_var"]))
        # A task without a label has an even posterior, which would be long to list.
        listed = posterior[:, : len(self._names)] * (top != NONE)[:, None]
        results, shared = [], self._names.shares_of_rows(listed)
        for row, (key, label, sure, labels, difficulty, sd) in enumerate(
            zip(ids, self._named(ids, top), *(one.tolist() for one in columns), strict=True)
        ):
            if label is None:
                results.append(TaskEstimate(None, None, 0, {}))
                continue
            own = self._own_names.get(key)
            details = {
                "posterior": own.shares(posterior[row, : len(own)]) if own else shared[row],
                "difficulty": difficulty if labels else None,
                "difficulty_sd": sd if labels else None,
            }
            results.append(TaskEstimate(label, sure, labels, details))
        return results

    def _note_own_choices(self, tasks: Mapping[int, Task]) -> None:
        own = ((key, task.choices) for key, task in tasks.items() if task.choices)
        self._own_names.update((key, Names(choices)) for key, choices in own)

    def _add_tasks(self, ids: Sequence[int], tasks: Sequence[Task]) -> None:
        sizes = np.fromiter((len(task.choices) for task in tasks), np.int64)
        numbers = self.engine.store.add_tasks(len(ids), sizes)
        self._tasks.update(zip(ids, numbers.tolist(), strict=True))

    def _add_workers(self, ids: Collection[int], *, known: bool = False) -> None:
        """Add the workers who are new. With `known`, each of them must have stored state."""
        if not (new := sorted(key for key in ids if key not in self._workers)):
            return
        stored = blobs.read_workers(self._read_workers, new, ids if known else ())
        for key, number in zip(new, self.engine.store.add_workers(len(new)).tolist(), strict=True):
            self._workers[key] = number
            if key in stored:
                snapshot.restore_worker(self.engine, number, stored[key])
            elif key in self._head_starts:
                start_from_test(self.engine.store.workers, number, *self._head_starts[key])

    def _restore_tasks(self, tasks: Mapping[int, Task]) -> None:
        if not tasks:
            return
        stored = {key: snapshot.unpack_task(blob) for key, blob in self._read_tasks(tasks).items()}
        named = {worker for _, labels in stored.values() for worker in labels["worker"].tolist()}
        self._add_workers(named, known=True)
        self._add_tasks(list(tasks), list(tasks.values()))
        for key, (posterior, labels) in stored.items():
            labels["worker"] = [self._workers[worker] for worker in labels["worker"].tolist()]
            snapshot.restore_task(self.engine, self._tasks[key], posterior, labels)


def tasks_of(data: Encoded) -> dict[int, Task]:
    """Return encoded labels as tasks for `Choice.for_data`, by their places in `data`."""
    shared = _distinct(data.classes)
    own = {task: _distinct(choices) for task, choices in data.own_choices.items()}
    answers: list[dict[int, Any]] = [{} for _ in data.tasks]
    for task, worker, choice in zip(
        data.task.tolist(), data.worker.tolist(), data.choice.tolist(), strict=True
    ):
        answers[task][worker] = own.get(task, shared)[choice]
    return {
        task: Task(
            answers[task],
            gold=None if gold == NONE else own.get(task, shared)[gold],
            choices=own.get(task, ()),
        )
        for task, gold in enumerate(data.gold.tolist())
    }


def _distinct(choices: Sequence[Any]) -> list[Any]:
    """Give each choice that nobody picked a name of its own, as encoding names them all alike."""
    return [(place,) if choice is UNSEEN else choice for place, choice in enumerate(choices)]


def _fresh(blank: Engine, tasks: Sequence[StoredTask]) -> TaskBeliefs:
    """Add the tasks to an empty engine, and return what it believes of them with no labels."""
    sizes = np.fromiter((len(task.choices) for task in tasks), np.int64)
    return TaskBeliefs.of(blank, blank.store.add_tasks(len(tasks), sizes))


def _stored_beliefs(known: TaskBeliefs, tasks: Sequence[StoredTask]) -> TaskBeliefs:
    """Overwrite the beliefs about fresh tasks with those that were stored."""
    known.labels[:] = [task.labels for task in tasks]
    snapshot.restore_beliefs(known, [task.belief for task in tasks])
    return known
