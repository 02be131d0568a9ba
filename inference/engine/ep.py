"""Fit DARE by expectation propagation, either in a batch or one change at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..arrays import NONE, Floats, Ints, Records
from . import kernels
from .collapse import has_collapsed
from .crowd import Crowd
from .model import CROWD, Model
from .store import Store

DAMPING = 0.9
TOLERANCE = 1e-3
MAX_SWEEPS = 300
# Once a worker's ability has moved this far, callers revisit this many of their recent tasks.
REVISIT_AFTER, RECENT_TASKS = 0.15, 32
# Without calibration, this is the highest confidence that anything but gold can have.
_CERTAIN = 1 - 1e-6
# Calibrating a posterior takes several times its own memory, so a large one is done in parts.
_SHARES_AT_ONCE = 50_000


class Fit(NamedTuple):
    converged: bool
    sweeps: int


class Engine:
    """A DARE model with its labels.

    Edit the labels, call `absorb` (or `fit`, which runs to convergence), then read the posteriors.
    """

    def __init__(self, model: Model, classes: int = 0) -> None:
        self.model = model
        self.store = Store(model, classes)
        self.crowd = Crowd.unknown(model, classes)
        self._changed_tasks: set[int] = set()
        self._changed_workers: set[int] = set()

    @classmethod
    def from_labels(
        cls, model: Model, task: Ints, worker: Ints, choice: Ints, *, classes: int
    ) -> "Engine":
        """Return an unfitted engine for labels whose tasks all share the same classes."""
        engine = cls(model, classes)
        engine.store.add_tasks(int(task.max(initial=-1)) + 1)
        engine.store.add_workers(int(worker.max(initial=-1)) + 1)
        engine.store.load(task, worker, choice)
        return engine

    def set_label(self, task: int, worker: int, choice: int) -> None:
        self.store.put(task, worker, choice)
        self._changed_tasks.add(task)
        self._changed_workers.add(worker)

    def remove_label(self, task: int, worker: int) -> None:
        self.store.drop(task, worker)
        self._changed_tasks.add(task)
        self._changed_workers.add(worker)

    def replace_labels(self, task: int, wanted: dict[int, int]) -> None:
        """Set a task's labels to these choices, by worker. Unchanged labels keep their messages."""
        held = self.store.labels_of(task)
        present = dict(zip(held["worker"].tolist(), held["choice"].tolist(), strict=True))
        for worker in present.keys() - wanted.keys():
            self.remove_label(task, worker)
        for worker, choice in wanted.items() - present.items():
            self.set_label(task, worker, choice)

    def set_gold(self, task: int, choice: int) -> None:
        """Set the task's known answer, or remove it if `choice` is NONE."""
        if not NONE <= choice < self.store.tasks["choices"][task]:
            raise ValueError("Gold is not one of its task's choices.")
        self.store.tasks["gold"][task] = choice
        self._changed_tasks.add(task)
        self._changed_workers.update(self.store.labels_of(task)["worker"].tolist())

    def fit(
        self,
        *,
        tol: float = TOLERANCE,
        max_sweeps: int = MAX_SWEEPS,
        on_sweep: Callable[[float], None] | None = None,
    ) -> Fit:
        """Sweep over all tasks until the fit converges, or `max_sweeps` is reached.

        It has converged when beliefs move by less than `tol` (root mean square), and abilities by
        less than ten times that.
        """
        with self._gold_in_use():
            fit = self._converge(tol, max_sweeps, on_sweep)
        if self.crowd.ignores_gold or not has_collapsed(self.store, self.crowd):
            return fit
        self.store.forget_messages()
        self.crowd = replace(Crowd.unknown(self.model, self.store.classes), ignores_gold=True)
        return self.fit(tol=tol, max_sweeps=max_sweeps, on_sweep=on_sweep)

    def _converge(
        self, tol: float, max_sweeps: int, on_sweep: Callable[[float], None] | None
    ) -> Fit:
        store = self.store
        every, labels = np.arange(len(store.tasks)), max(store.label_count, 1)
        sweeps, change = 0, np.inf
        ability, _ = self.abilities()
        while change >= tol and sweeps < max_sweeps:
            tally = self.crowd.new_tally()
            squares = self._visit(every, tally)
            self.crowd.learn(self.model, store, tally)
            before, (ability, _) = ability, self.abilities()
            moved = float(np.abs(ability - before) @ store.workers["labels"])
            change = max((squares / labels) ** 0.5, moved / labels / 10)
            sweeps += 1
            if on_sweep:
                on_sweep(change)
        self.crowd.adapt_calibration(self.model, store)
        store.workers["revisited_at"] = ability
        self._changed_tasks.clear()
        self._changed_workers.clear()
        return Fit(converged=bool(change < tol), sweeps=sweeps)

    def absorb(self) -> Ints:
        """Revisit only the changed tasks, and return the workers whose ability moved far."""
        changed = np.array(sorted(self._changed_tasks), np.int64)
        with self._gold_in_use():
            self._visit(np.tile(changed, 2))
        workers = np.array(sorted(self._changed_workers), np.int64)
        self._changed_tasks.clear()
        self._changed_workers.clear()
        ability, _ = self.abilities(workers)
        moved = np.abs(ability - self.store.workers["revisited_at"][workers]) > REVISIT_AFTER
        self.store.workers["revisited_at"][workers[moved]] = ability[moved]
        far: Ints = workers[moved]
        return far

    def abilities(self, workers: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """Return the posterior mean and variance of each worker's ability."""
        return self.crowd.abilities(self.store.workers[workers])

    def consensus(
        self, tasks: Ints | slice = slice(None), *, blind: bool = False
    ) -> tuple[Ints, Floats]:
        """Return each task's answer and confidence, which are NONE and 0 if there is no evidence.

        With `blind`, a gold task gets the result that it would have without its gold.
        """
        rows = self.store.tasks[tasks]
        confidence = self.confidence(rows["margin"], rows["count"])
        answer = rows["top"].astype(np.int64)
        confidence = np.where(answer == NONE, 0.0, confidence)
        if blind:
            return answer, confidence
        gold = rows["gold"] != NONE
        return np.where(gold, rows["gold"], answer), np.where(gold, 1.0, confidence)

    def confidence(self, margin: Floats, labels: Ints) -> Floats:
        """Return the probability that an answer is right, from its raw log odds and label count."""
        if self.crowd.calibration:
            return self.crowd.calibration.confidence(margin, labels)
        return np.asarray(np.minimum(expit(margin), _CERTAIN))

    def posterior(
        self, tasks: Ints | None = None, *, raw: bool = False, blind: bool = False
    ) -> Floats:
        """Return the distribution of each task's answer, padded with zeros.

        An unlabelled task gets the prior. With `raw`, the distributions are not calibrated.
        With `blind`, a gold task gets the distribution that it would have without its gold.
        """
        store = self.store
        tasks = np.arange(len(store.tasks)) if tasks is None else tasks
        width = int(store.tasks["choices"][tasks].max(initial=max(store.classes, 2)))
        with self._gold_in_use():
            result = kernels.raw_posteriors(
                tasks, store.tasks, store.labels, self.crowd.class_prior, width
            )
        size = max(_SHARES_AT_ONCE // width, 1)
        for start in range(0, len(tasks), size):
            part = slice(start, start + size)
            self._finish_posterior(result[part], store.tasks[tasks[part]], raw=raw, blind=blind)
        return result

    def _finish_posterior(self, shares: Floats, rows: Records, *, raw: bool, blind: bool) -> None:
        """Normalise, calibrate and apply gold, in place."""
        shares /= shares.sum(axis=1, keepdims=True)
        if self.crowd.calibration and not raw:
            seen = rows["count"] > 0
            shares[seen] = self.crowd.calibration.posterior(
                shares[seen], rows["margin"][seen], rows["count"][seen]
            )
        gold = (rows["gold"] != NONE) & (not blind)
        shares[gold] = np.arange(shares.shape[1]) == rows["gold"][gold, None]

    @contextmanager
    def _gold_in_use(self) -> Iterator[None]:
        """Hide the gold from the kernels for the block, if this crowd is fitted without it."""
        if not self.crowd.ignores_gold:
            yield
            return
        gold = self.store.tasks["gold"].copy()
        self.store.tasks["gold"] = NONE
        try:
            yield
        finally:
            self.store.tasks["gold"] = gold

    def _visit(self, order: Ints, tally: kernels.Tally | None = None) -> float:
        store, model, crowd = self.store, self.model, self.crowd
        priors = kernels.Priors(
            crowd.ability_mean,
            crowd.ability_variance,
            model.difficulty_sd,
            model.discrimination_shape,
            model.lure,
            model.lure_strength,
            model.habit_strength,
        )
        return kernels.visit(
            order,
            store.tasks,
            store.labels,
            store.workers,
            store.habits,
            kernels.Classes(crowd.class_prior, crowd.class_difficulty, crowd.confusion),
            model.grid,
            priors,
            DAMPING,
            tally or crowd.new_tally(),
        )


@cache
def warm_up() -> None:
    """Compile the kernels now, before anything with a deadline needs them."""
    one = np.zeros(1, np.int64)
    engine = Engine.from_labels(CROWD, one, one, one, classes=2)
    engine.fit(max_sweeps=1)
    engine.posterior()
    kernels.pair_gains(
        *engine.abilities(),
        engine.posterior(),
        engine.posterior(),
        one + 2,
        one,
        np.zeros(1),
        np.ones(1),
        np.ones(1),
    )
