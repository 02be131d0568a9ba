"""What routing needs to know about tasks and workers, as arrays with a row for each."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy.special import ndtr

from ..arrays import Bools, Floats, Ints
from ..engine import kernels
from ..engine.crowd import Crowd
from ..engine.ep import Engine


@dataclass
class _Rows:
    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass
class TaskBeliefs(_Rows):
    posterior: Floats  # It is uncalibrated, and padded with zeros.
    choices: Ints
    shared: Ints
    difficulty: Floats
    noise: Floats  # The variance of a worker's performance around ability minus difficulty.
    labels: Ints
    pending: Ints  # The number of labels that are leased, or that the model has not seen yet.
    fidelity: Floats  # See Crowd.fidelity.
    aided: Bools  # Whether the posterior includes what models predict.

    @classmethod
    def of(cls, engine: Engine, tasks: Ints) -> Self:
        rows = engine.store.tasks[tasks]
        return cls(
            posterior=engine.posterior(tasks, raw=True),
            choices=rows["choices"].astype(np.int64),
            shared=rows["shared"].astype(np.int64),
            difficulty=rows["difficulty"].copy(),
            noise=1 / rows["discrimination"] + rows["difficulty_var"],
            labels=rows["count"].astype(np.int64),
            pending=np.zeros(len(rows), np.int64),
            fidelity=np.where(rows["shared"], engine.crowd.fidelity, 1.0),
            aided=np.zeros(len(rows), np.bool_),
        )

    def aided_by(self, posterior: Floats, aided: Bools) -> Self:
        """Return the same tasks, with this posterior for those that are `aided`."""
        own = self.posterior
        blended = np.where(aided[:, None], posterior[:, : own.shape[1]], own)
        return replace(self, posterior=blended, aided=aided)


@dataclass
class WorkerBeliefs(_Rows):
    ability: Floats
    ability_var: Floats
    # The distribution over the shared classes of the answer that a worker gives when guessing.
    guess: Floats
    merit: Floats
    labels: Ints

    @classmethod
    def of(cls, engine: Engine, workers: Ints) -> Self:
        model, rows = engine.model, engine.store.workers[workers]
        habits, classes = engine.store.habits[workers], max(engine.store.classes, 1)
        guesses = rows["guessed"] + rows["lured"]
        lure = (model.lure + rows["lured"] / model.lure_strength) / (
            1 + guesses / model.lure_strength
        )
        habit = 1 / classes + habits[:, :-1] / model.habit_strength
        habit /= 1 + habits[:, -1:] / model.habit_strength
        guess = lure[:, None] * engine.crowd.class_prior + (1 - lure[:, None]) * habit
        return cls(*engine.abilities(workers), guess, rows["merit"].copy(), rows["labels"].copy())

    @classmethod
    def newcomers(cls, crowd: Crowd, count: int = 1, *, hopeful: bool = False) -> Self:
        """Return beliefs about unknown workers.

        With `hopeful`, they are taken to be at least middling even if the crowd so far is poor.
        """
        classes = len(crowd.class_prior)
        return cls(
            ability=np.full(count, max(crowd.ability_mean, 0.0) if hopeful else crowd.ability_mean),
            ability_var=np.full(count, crowd.ability_variance),
            guess=np.ones((count, classes)) / max(classes, 1),
            merit=np.zeros(count),
            labels=np.zeros(count, np.int64),
        )


def chance_of_knowing(workers: WorkerBeliefs, tasks: TaskBeliefs) -> Floats:
    """Return the probability that each worker knows the answer to each task."""
    spread = np.sqrt(workers.ability_var[:, None] + tasks.noise)
    chance: Floats = ndtr((workers.ability[:, None] - tasks.difficulty) / spread)
    return chance * tasks.fidelity


def expected_accuracy(engine: Engine, numbers: Ints | None = None) -> Floats:
    """Return the chance that these workers, or all, are right on a task drawn at random."""
    store = engine.store
    workers = WorkerBeliefs.of(
        engine, np.arange(len(store.workers)) if numbers is None else numbers
    )
    knows = ndtr(workers.ability / np.sqrt(1 + workers.ability_var + engine.model.difficulty_sd**2))
    knows *= engine.crowd.fidelity
    if store.classes:
        lucky = workers.guess @ engine.crowd.class_prior
    else:
        lucky = (1 / store.tasks["choices"]).sum() / max(len(store.tasks), 1)
    accuracy: Floats = knows + (1 - knows) * lucky
    return accuracy


def predict_responses(workers: WorkerBeliefs, tasks: TaskBeliefs) -> Floats:
    """Return the probability of each response, by worker, task and choice."""
    width = tasks.posterior.shape[1]
    habit = np.zeros((len(workers.ability), 1, width))
    habit[:, 0, : workers.guess.shape[1]] = workers.guess
    uniform = (np.arange(width) < tasks.choices[:, None]) / tasks.choices[:, None]
    guess = np.where(tasks.shared[:, None] == 1, habit, uniform)
    knows = chance_of_knowing(workers, tasks)[:, :, None]
    return knows * tasks.posterior + (1 - knows) * guess


def gains(workers: WorkerBeliefs, tasks: TaskBeliefs) -> tuple[Floats, Floats]:
    """Return the expected fall in the entropy of the answer, and in that of the ability.

    Both arrays are indexed by worker and task.
    """
    return kernels.pair_gains(
        workers.ability,
        workers.ability_var,
        workers.guess,
        tasks.posterior,
        tasks.choices,
        tasks.shared,
        tasks.difficulty,
        tasks.noise,
        tasks.fidelity,
    )
