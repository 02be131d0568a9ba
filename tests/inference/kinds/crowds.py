"""A simulated crowd for each kind of question. Worker 0 ignores the task."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from inference.kinds.choice import Choice
from inference.kinds.multi import Multi
from inference.kinds.pair import Pair
from inference.kinds.protocol import Task
from inference.kinds.rating import Rating
from inference.kinds.regions.boxes import BoxGeometry
from inference.kinds.regions.estimator import Regions
from inference.kinds.regions.shapes import Box, matched_boxes
from inference.kinds.regions.spans import SpanGeometry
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


def _span(slot, label, off=0):
    return {"start": 10 * slot, "end": 10 * slot + 5 + round(off), "label": label}


def _box(slot, label, off=0):
    return {"x": 100 * slot + 5 + off, "y": 5, "width": 50, "height": 50, "label": label}


def _regions(geometry, region, slot_of):
    """Return a kind whose regions lie in a row of slots, one or two to a task."""

    def draw(rng):
        slots = sorted(rng.permutation(30)[: rng.integers(1, 3)].tolist())
        return [region(slot, _one_of(NAMES)(rng)) for slot in slots]

    def answer(rng, truth):
        seen = [(slot_of(one), one["label"]) for one in truth if rng.random() < 0.9]
        marks = {slot: label if rng.random() < 0.9 else "c" for slot, label in seen}
        marks |= {int(rng.integers(30)): "a"} if rng.random() < 0.08 else {}
        return [region(slot, marks[slot], rng.normal(0, 0.3)) for slot in sorted(marks)]

    unlike = [region(0, "a")], [region(3, "b")]
    return Kind(lambda: Regions(geometry(NAMES)), draw, answer, unlike, "z")


SIDES = ["left", "tie", "right"]
KINDS = {
    "choice": Kind(lambda: Choice(NAMES), _one_of(NAMES), _mostly_right(NAMES), ("a", "e"), "z"),
    "multi": Kind(lambda: Multi(NAMES), _picks, _noisy_picks, (["a", "b"], []), "a"),
    "rating": Kind(lambda: Rating(NAMES), _one_of(NAMES), _near, ("a", "e"), ["a"]),
    "slider": Kind(lambda: Slider(0, 100, 1), lambda rng: rng.uniform(0, 100), _slid, (9, 90), 101),
    "pair": Kind(Pair, _one_of(SIDES), _mostly_right(SIDES), ("left", "right"), "both"),
    "spans": _regions(SpanGeometry, _span, lambda span: span["start"] // 10),
    "boxes": _regions(BoxGeometry, _box, lambda box: int(box["x"] // 100)),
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
    if one and isinstance(one, list) and isinstance(one[0], dict) and "x" in one[0]:
        boxes = [[Box(**box) for box in side or ()] for side in (one, other)]
        return len(boxes[0]) == len(boxes[1]) == len(matched_boxes(*boxes, 0.5))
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
