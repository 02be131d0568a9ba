"""How often the accuracy on a project's overview holds the truth, while its checks come in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inference.analysis.sampling import Tally, running_interval
from inference.kinds.choice import Choice

from .data import DataSet, load_all
from .report import table

_RUNS, _STEP, _MOST_CHECKS = 1000, 10, 300
_REAL_RUNS, _REAL_TASKS, _REAL_LABELS, _USUAL_CHECKS = 10, 1000, 3, 50


class Batch(NamedTuple):
    size: int
    accuracy: float
    unclear: float = 0.0  # The reviewer can't tell on this share of the wrong results.


_CASES = {
    "one batch, 90% right": [Batch(2000, 0.9)],
    "one batch, 99% right": [Batch(2000, 0.99)],
    "a crowd that is 66% right": [Batch(2000, 0.66)],
    "98% right, and then 858 tasks at 78%": [Batch(2000, 0.98), Batch(858, 0.78)],
    "300 right, and then 300 wrong": [Batch(300, 1.0), Batch(300, 0.0)],
    "twenty batches of 50, from 99% down to 60%": [
        Batch(50, share) for share in np.linspace(0.99, 0.6, 20)
    ],
    "half the wrong results are unclear": [Batch(2000, 0.85, unclear=0.5)],
}


def _allocation(sizes: Sequence[int]) -> NDArray[np.int64]:
    """Return each batch's number of checks at every look, as the site shares them out."""
    counts, looks = np.zeros(len(sizes), np.int64), []
    for number in range(1, _MOST_CHECKS + 1):
        counts[np.argmin(counts / sizes)] += 1
        if number % _STEP == 0 and counts.all():
            looks.append(counts.copy())
    return np.array(looks)


def _watch(batches: Sequence[Batch], looks: NDArray[np.int64], rng: Generator) -> list[float]:
    """Return whether the interval held at 50 checks and at every look, and its width at 50."""
    right = [rng.permutation(one.size) < round(one.accuracy * one.size) for one in batches]
    truth = np.concatenate(right).mean()
    hits = [own.cumsum() for own in right]
    unknown = [
        (~own & (rng.random(one.size) < one.unclear)).cumsum()
        for one, own in zip(batches, right, strict=True)
    ]
    found = {
        counts.sum(): running_interval(
            [
                Tally(one.size, n, hit[n - 1], unclear[n - 1])
                for one, n, hit, unclear in zip(batches, counts, hits, unknown, strict=True)
            ]
        )[1:]
        for counts in looks
    }
    held = {n: low - 1e-9 <= truth <= high + 1e-9 for n, (low, high) in found.items()}
    low, high = found[_USUAL_CHECKS]
    return [held[_USUAL_CHECKS], all(held.values()), high - low]


def _simulated(batches: Sequence[Batch]) -> list[str]:
    rng, looks = np.random.default_rng(0), _allocation([one.size for one in batches])
    once, always, width = np.mean([_watch(batches, looks, rng) for _ in range(_RUNS)], axis=0)
    return [f"{once:.1%}", f"{always:.1%}", f"{100 * width:.0f}"]


def _checked(one: DataSet, rng: Generator) -> list[float]:
    """Check a real crowd's results, and fit it again with the checks' answers as gold."""
    ids = rng.permutation(one.scored)[:_REAL_TASKS].tolist()
    tasks = {}
    for key in ids:
        answers = list(one.recorded[key].answers.items())
        kept = rng.permutation(len(answers))[:_REAL_LABELS]
        tasks[key] = one.recorded[key]._replace(answers=dict(answers[at] for at in kept))
    estimator = Choice.for_data(one.encoded)
    estimator.fit(tasks)
    before, confidence = one.consensus(estimator.results(ids))
    right, classes = before == one.answers[ids], one.encoded.classes
    for key in ids[:_USUAL_CHECKS]:
        if one.answers[key] < len(classes):
            tasks[key] = tasks[key]._replace(gold=classes[one.answers[key]])
    estimator.fit(tasks)
    changed = (one.consensus(estimator.results(ids))[0] != before)[_USUAL_CHECKS:].sum() / len(ids)
    share, low, high = running_interval(
        [Tally(len(ids), _USUAL_CHECKS, right[:_USUAL_CHECKS].sum())]
    )
    truth = right.mean()
    return [low <= truth <= high, abs(share - truth), abs(confidence.mean() - truth), changed]


def run(data: Path) -> None:
    table(
        ["case", "holds at 50 checks", "holds at every look up to 300", "width at 50, in points"],
        ([name, *_simulated(batches)] for name, batches in _CASES.items()),
    )
    rng, sets = np.random.default_rng(0), load_all(data, "crowd")
    found = np.array([[_checked(one, rng) for _ in range(_REAL_RUNS)] for one in sets])
    rows = [*zip((one.name for one in sets), found, strict=True), ("all", np.concatenate(found))]
    table(
        [
            *("set", "holds at 50 checks", "error of the checks", "error of mean confidence"),
            *("results that the checks change", "at most"),
        ],
        (
            [name, *(f"{x:.1%}" for x in (*runs.mean(axis=0), runs[:, -1].max()))]
            for name, runs in rows
        ),
    )
