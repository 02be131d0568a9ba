"""Simulated crowds for each kind of question. They follow rules that differ from our models'."""

import numpy as np

from inference.arrays import Bools, Floats

WORKERS = 40
_CARELESS = 0.15  # This share of the workers answers at random.


def ratings(seed: int, tasks: int, labels: int) -> tuple[Floats, list[tuple[int, int, float]]]:
    """Return true scores from 0 to 1, and rows of task, worker and rating.

    Each worker has a bias and a noise of their own.
    """
    rng = np.random.default_rng(seed)
    truth = rng.beta(2, 2, tasks)
    bias, noise = rng.normal(0, 0.05, WORKERS), rng.uniform(0.06, 0.2, WORKERS)
    task = np.arange(tasks).repeat(labels)
    worker = rng.random((tasks, WORKERS)).argsort(axis=1)[:, :labels].ravel()
    seen = (truth[task] + rng.normal(bias[worker], noise[worker])).clip(0, 1)
    said = np.where(worker < _CARELESS * WORKERS, rng.random(len(task)), seen)
    return truth, list(zip(task.tolist(), worker.tolist(), said.tolist(), strict=True))


def picks(
    seed: int, tasks: int, labels: int, workers: int
) -> tuple[Bools, list[tuple[int, int, list[int]]]]:
    """Return which two of five options apply to each task, and rows of task, worker and picks.

    The first eighth of the workers are able, and the rest know about a third of the answers. Those
    who don't know are drawn to the same options, and each has their own readiness to tick.
    """
    rng, shape = np.random.default_rng(seed), (tasks, 5)
    truth = rng.random(shape).argsort(axis=1) < 2
    able = np.arange(workers) < workers / 8
    ability = np.where(able, rng.normal(2.5, 0.5, workers), rng.normal(-0.7, 0.7, workers))
    difficulty, appeal = rng.normal(0, 0.8, shape), rng.normal(0, 1.1, shape)
    readiness = rng.normal(-0.5, 0.5, workers)
    task = np.arange(tasks).repeat(labels)
    worker = rng.random((tasks, workers)).argsort(axis=1)[:, :labels].ravel()
    knows = rng.normal(ability[worker, None] - difficulty[task]) > 0
    ticks = np.where(knows, truth[task], rng.normal(readiness[worker, None] + appeal[task]) > 0)
    picked = [np.flatnonzero(row).tolist() for row in ticks]
    return truth, list(zip(task.tolist(), worker.tolist(), picked, strict=True))


def comparisons(
    seed: int, items: int, count: int
) -> tuple[Floats, list[tuple[int, int, int, str]]]:
    """Return true scores, and rows of worker, left item, right item and answer.

    Each worker has a keenness of eye and a liking for one side, and calls close contests a tie.
    """
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 1, items)
    keenness, liking = rng.uniform(0.7, 1.5, WORKERS), rng.normal(0, 0.3, WORKERS)
    keenness[: int(_CARELESS * WORKERS)] = 0.0
    worker, left = rng.integers(WORKERS, size=count), rng.integers(items, size=count)
    right = (left + rng.integers(1, items, size=count)) % items
    lead = keenness[worker] * (truth[left] - truth[right]) + liking[worker]
    lead += rng.logistic(size=count)
    answer = np.where(np.abs(lead) < 0.3, "tie", np.where(lead > 0, "left", "right"))
    columns = (column.tolist() for column in (worker, left, right, answer))
    return truth, list(zip(*columns, strict=True))
