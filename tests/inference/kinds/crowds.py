"""A simulated crowd for each kind of question. Worker 0 ignores the task."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from inference.kinds.choice import Choice
from inference.kinds.multi import Multi
from inference.kinds.pair import Pair
from inference.kinds.protocol import Task
from inference.kinds.rating import Rating
from inference.kinds.slider import Slider

NAMES = ["a", "b", "c", "d", "e"]
WORKERS = 12
# Ids that are neither small nor consecutive, as a database's are.
IDS = [10_000 + 7 * number for number in range(WORKERS)]


class Kind(NamedTuple):
    new: Callable
    draw: Callable  # a truth, or a careless answer
    answer: Callable  # a careful worker's answer, given the truth
    unlike: tuple[Any, Any]  # two answers that are far apart
    invalid: Any


def _one_of(names):
    return lambda rng: names[rng.integers(len(names))]


def _mostly_right(names):
    return lambda rng, truth: truth if rng.random() < 0.8 else _one_of(names)(rng)


def _picks(rng):
    return [name for name in NAMES if rng.random() < 0.3]


def _noisy_picks(rng, truth):
    return [name for name in NAMES if rng.random() < (0.85 if name in truth else 0.06)]


def _near(rng, truth):
    return NAMES[int(np.clip(round(NAMES.index(truth) + rng.normal(0, 0.5)), 0, 4))]


def _slid(rng, truth):
    return float(np.clip(truth + rng.normal(0, 10), 0, 100))


SIDES = ["left", "tie", "right"]
KINDS = {
    "choice": Kind(lambda: Choice(NAMES), _one_of(NAMES), _mostly_right(NAMES), ("a", "e"), "z"),
    "multi": Kind(lambda: Multi(NAMES), _picks, _noisy_picks, (["a", "b"], []), "a"),
    "rating": Kind(lambda: Rating(NAMES), _one_of(NAMES), _near, ("a", "e"), ["a"]),
    "slider": Kind(lambda: Slider(0, 100, 1), lambda rng: rng.uniform(0, 100), _slid, (9, 90), 101),
    "pair": Kind(Pair, _one_of(SIDES), _mostly_right(SIDES), ("left", "right"), "both"),
}


def simulate(kind, tasks=300, labels=5, seed=0):
    rng = np.random.default_rng(seed)
    truth = {3 * number + 1: kind.draw(rng) for number in range(tasks)}
    return truth, {
        key: Task(
            {
                IDS[worker]: kind.answer(rng, true) if worker else kind.draw(rng)
                for worker in rng.permutation(WORKERS)[:labels]
            }
        )
        for key, true in truth.items()
    }


def alike(one, other):
    return abs(one - other) <= 10 if isinstance(one, int | float) else one == other


def fitted(estimator, tasks):
    assert estimator.fit(tasks)
    return estimator


def restored(kind, state, read=None):
    """`read` collects the ids that the estimator asks for."""

    def reader(blobs):
        def fetch(ids):
            if read is not None:
                read.update(ids)
            return {key: memoryview(blobs[key]) for key in ids if key in blobs}

        return fetch

    estimator = kind.new()
    estimator.restore(state.crowd, reader(state.tasks), reader(state.workers))
    return estimator
