"""How often the intervals of precision and recall hold the truth, while their checks come in.

The peer is the same interval as accuracy gets, with each region taken for an independent draw.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from inference.analysis.precision_recall import Check, precision_and_recall
from inference.analysis.sampling import Tally, running_interval
from inference.arrays import Floats, Ints

from .report import table

_RUNS, _TASKS, _USUAL_CHECKS = 400, 2000, 50
_LOOKS = range(10, 301, 10)


def _tasks(rng: Generator, sizes: Ints, found: Floats | float, invented: Floats | float) -> Ints:
    """Return a row for each task, as a `Check` has it."""
    matched = rng.binomial(sizes, found)
    return np.column_stack([matched + rng.poisson(invented * (sizes + 1)), matched, sizes])


def _few(rng: Generator) -> Ints:
    return rng.poisson(2, _TASKS)


def _uneven(rng: Generator) -> Ints:
    return rng.lognormal(2, 1.2, _TASKS).astype(np.int64)


def _sometimes(rng: Generator, share: float) -> Floats:
    return (rng.random(_TASKS) < share).astype(float)


def _all_or_nothing(rng: Generator) -> Ints:
    failed = _sometimes(rng, 0.1)
    return _tasks(rng, rng.poisson(20, _TASKS), 1 - failed, failed)


def _crowded_fail(rng: Generator) -> Ints:
    sizes = _uneven(rng)
    return _tasks(rng, sizes, 1 / (1 + sizes / 150), sizes / (sizes + 300))


CASES: dict[str, Callable[[Generator], Ints]] = {
    "2 regions a task, with independent errors": lambda r: _tasks(r, _few(r), 0.8, 0.1),
    "the same, 99% right": lambda r: _tasks(r, _few(r), 0.99, 0.007),
    "nine tasks in ten are empty": lambda r: _tasks(r, r.poisson(0.1, _TASKS), 0.8, 0.01),
    "20 regions a task, and one task in ten is all wrong": _all_or_nothing,
    "0 to 500 regions a task, and tasks differ in difficulty": lambda r: _tasks(
        r, _uneven(r), r.beta(2, 0.6, _TASKS), r.beta(0.4, 3, _TASKS)
    ),
    "0 to 500 regions a task, and crowded tasks are worst": _crowded_fail,
    "one task in fifty hides 40 regions that all were missed": lambda r: (
        _tasks(r, _few(r), 0.9, 0.05) + np.outer(_sometimes(r, 0.02), [0, 0, 40]).astype(np.int64)
    ),
}


def watch(tasks: Ints) -> list[list[float]]:
    """Return what `run` prints, for each figure. The tasks are in the order of their draw."""
    said, matched, true = tasks.sum(axis=0)
    checks, found = [Check(*row) for row in tasks[: _LOOKS[-1]].tolist()], []
    looks = {n: precision_and_recall([(len(tasks), checks[:n])]) for n in _LOOKS}
    for at, (column, total) in enumerate(((0, said), (2, true))):
        truth, first = matched / total, tasks[:_USUAL_CHECKS].sum(axis=0)
        bounds = {n: share[1:] if (share := both[at]) else (0, 1) for n, both in looks.items()}
        held = {n: low <= truth <= high for n, (low, high) in bounds.items()}
        peer = running_interval([Tally(total, first[column], first[1])]) if first[column] else None
        low, high = bounds[_USUAL_CHECKS]
        peer_held = not peer or peer[1] <= truth <= peer[2]
        found.append([held[_USUAL_CHECKS], all(held.values()), high - low, peer_held])
    return found


def run(data: Path) -> None:
    rng, rows = np.random.default_rng(0), []
    for name, make in CASES.items():
        means = np.mean([watch(make(rng)) for _ in range(_RUNS)], axis=0)
        rows.append([name, *(f"{100 * one:.1f} / {100 * other:.1f}" for one, other in means.T)])
    headers = ["holds at 50 checks", "at every look up to 300", "width at 50", "the peer at 50"]
    table(["precision / recall, in %", *headers], rows)
