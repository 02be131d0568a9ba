"""Explain why a consensus is what it is, and find the tasks that a person should look at again."""

import numpy as np

from ..arrays import NONE, Bools, Floats, Ints
from ..engine.ep import Engine
from ..routing.beliefs import TaskBeliefs, WorkerBeliefs, chance_of_knowing

# Gold looks wrong once the crowd's labels alone make another answer this likely.
SURE_AGAINST_GOLD = 0.9


def label_weights(workers: WorkerBeliefs, task: TaskBeliefs, choice: Ints) -> Floats:
    """Return the log odds that each worker's label adds to its choice. `task` holds one task.

    An able worker counts for more, and so does an answer that the worker seldom guesses.
    """
    knows = chance_of_knowing(workers, task)[:, 0]
    guess = workers.guess[np.arange(len(choice)), choice] if task.shared[0] else 1 / task.choices[0]
    weights: Floats = np.log1p(knows / np.maximum((1 - knows) * guess, 1e-9))
    return weights


def against_gold(engine: Engine, tasks: Ints) -> Ints:
    """Return, for each task, the answer that the crowd clearly prefers to its gold, or NONE."""
    gold = engine.store.tasks["gold"][tasks]
    answer, confidence = engine.consensus(tasks, blind=True)
    contradicted = (gold != NONE) & (answer != gold) & (confidence >= SURE_AGAINST_GOLD)
    return np.where(contradicted, answer, NONE)


def disagreed(engine: Engine, tasks: Ints) -> Bools:
    """Return, for each task, whether its labels differ."""
    choices = (engine.store.labels_of(task)["choice"].tolist() for task in tasks.tolist())
    return np.array([len(set(given)) > 1 for given in choices], np.bool_)


def dissents(engine: Engine, tasks: Ints) -> Ints:
    """Return, for each task, its ablest worker's answer if it opposes the consensus, or NONE.

    That worker's ability must be more than one standard deviation above the crowd's mean.
    """
    ability, variance = engine.abilities()
    proven = ability - variance**0.5 > engine.crowd.ability_mean
    rivals = np.full(len(tasks), NONE)
    for row, (task, answer) in enumerate(zip(tasks, engine.consensus(tasks)[0], strict=True)):
        labels = engine.store.labels_of(task)
        if len(labels):
            best = labels[ability[labels["worker"]].argmax()]
            if proven[best["worker"]] and best["choice"] != answer:
                rivals[row] = best["choice"]
    return rivals
