"""How often the intervals of `inference.shares` hold the truth, and how wide they are."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

import inference
from inference.analysis.shares import Share

from .data import load_all
from .report import table

_RUNS, _REAL_RUNS, _Z = 500, 200, NormalDist().inv_cdf(0.975)


class World(NamedTuple):
    """Some tasks, which are numbered from 0, with their results and their true labels."""

    labels: Sequence[Any]
    confidence: Sequence[float | None]
    truth: Sequence[Any]
    groups: Sequence[Any] = ()
    scale: tuple[float, float] | None = None

    def shares(self, checked: Sequence[int]) -> list[Share]:
        return inference.shares(
            dict(enumerate(zip(self.labels, self.confidence, strict=True))),
            {task: self.truth[task] for task in checked},
            groups=dict(enumerate(self.groups)),
            scale=self.scale,
        )

    def true_share(self, row: Share) -> float:
        truth = self.truth
        if row.group is not None:
            truth = [one for one, its in zip(truth, self.groups, strict=True) if its == row.group]
        if self.scale:
            return float(np.mean(truth))
        has = (row.label in one if isinstance(one, list) else one == row.label for one in truth)
        return sum(has) / len(truth)

    def holds(self, row: Share) -> bool:
        return row.low - 1e-9 <= self.true_share(row) <= row.high + 1e-9


def biased_judge(rng: Generator, good_in_b: int = 155) -> World:
    """A judge passes 96% of good outputs, 15% of A's bad ones and 65% of B's."""
    good = np.append(np.arange(250) < 175, np.arange(250) < good_in_b)
    passed = rng.random(500) < np.where(good, 0.96, np.repeat([0.15, 0.65], 250))
    return World(passed.tolist(), [0.95] * 500, good.tolist(), ["A"] * 250 + ["B"] * 250)


def rare_class(rng: Generator, share: float, found: float, false_alarms: float = 0.0) -> World:
    """The results find this part of a rare class, and are sure of themselves throughout."""
    rare = np.arange(2000) < share * 2000
    said = rng.random(2000) < np.where(rare, found, false_alarms)
    return World(said.tolist(), [0.99] * 2000, rare.tolist())


def small_groups(rng: Generator) -> World:
    """Groups have from 4 to 512 tasks. In every other one, the results are mostly wrong."""
    group = np.repeat(np.arange(8), 2 ** np.arange(2, 10))
    truth = rng.random(len(group)) < 0.1 + 0.1 * group
    right = rng.random(len(group)) < np.where(group % 2, 0.95, 0.3)
    confidence = rng.uniform(0.7, 1, len(group)).tolist()
    return World((truth == right).tolist(), confidence, truth.tolist(), group.tolist())


def many_classes(rng: Generator) -> World:
    """Twelve classes fall off in size, and a doubtful result tends to name the next one."""
    truth, confidence = rng.geometric(0.3, 1000).clip(max=12), rng.beta(5, 1, 1000)
    labels = np.where(rng.random(1000) < confidence, truth, truth % 12 + 1)
    return World(labels.tolist(), confidence.tolist(), truth.tolist())


def picks(rng: Generator) -> World:
    """The results of a multi-select miss three in ten of the true picks."""
    truth = rng.random((1000, 3)) < [0.5, 0.2, 0.03]
    ticks = np.where(truth, rng.random(truth.shape) < 0.7, rng.random(truth.shape) < 0.02)
    labels, true = ([np.flatnonzero(row).tolist() for row in one] for one in (ticks, truth))
    return World(labels, [None] * 1000, true)


def ratings(rng: Generator) -> World:
    """Most true ratings are near 0. The results run high, and miss a few extreme tasks."""
    truth = np.where(rng.random(1000) < 0.03, 100, rng.exponential(10, 1000).clip(max=100))
    labels = (np.where(truth < 100, truth, 0) + rng.normal(5, 5, 1000)).clip(0, 100)
    return World(labels.tolist(), [0.9] * 1000, truth.tolist(), scale=(0, 100))


_CASES: dict[str, tuple[Callable[[Generator], World], int]] = {
    "the biased judge": (biased_judge, 200),
    "the biased judge, with few checks": (biased_judge, 30),
    **{
        f"a class of {share:.1%} that the results never give": (
            partial(rare_class, share=share, found=0),
            100,
        )
        for share in (0.005, 0.01, 0.03, 0.05)
    },
    "a class of 2%, mostly found": (
        partial(rare_class, share=0.02, found=0.7, false_alarms=0.01),
        100,
    ),
    "a class of 1%, mostly false alarms": (
        partial(rare_class, share=0.01, found=0.9, false_alarms=0.04),
        100,
    ),
    "groups of 4 to 512 tasks": (small_groups, 100),
    "twelve classes": (many_classes, 100),
    "a multi-select": (picks, 100),
    "the mean of a skewed rating": (ratings, 50),
}


def _draw(rng: Generator, world: World, checks: int) -> list[int]:
    return list(rng.permutation(len(world.truth))[:checks].tolist())


def _coverage(rng: Generator, worlds: Sequence[World], checks: int) -> list[str]:
    """Return the coverage of all rows together, and that of the row that is covered least."""
    held = defaultdict(list)
    for world in worlds:
        for row in world.shares(_draw(rng, world, checks)):
            held[row.group, row.label].append(world.holds(row))
    # A label gets a row only once it is seen, so its coverage is of the runs where it has one.
    # A run without the row states no share for it, and is not counted as a miss.
    rates = [1 - (len(one) - sum(one)) / len(worlds) for one in held.values()]
    return [f"{np.mean(rates):.1%}", f"{min(rates):.1%}"]


def wilson_width(hits: int, checks: int, tasks: int) -> float:
    """Return the width of Wilson's 95% interval, with the correction for a finite population."""
    share, worth = hits / checks, checks * (tasks - 1) / (tasks - checks)
    return float(2 * _Z * np.sqrt(share * (1 - share) * worth + _Z**2 / 4) / (worth + _Z**2))


def _on_real_set(rng: Generator, world: World, checks: int) -> list[float]:
    """Return the coverage, the width against Wilson's, and the errors of estimate and count."""
    found = []
    for _ in range(_REAL_RUNS):
        checked = _draw(rng, world, checks)
        for row in world.shares(checked):
            hits, true = (
                sum(world.truth[one] == row.label for one in checked),
                world.true_share(row),
            )
            alone = wilson_width(hits, checks, len(world.truth))
            errors = abs(row.share - true), abs(row.counted - true)
            found.append([world.holds(row), row.high - row.low, alone, *errors])
    covered, width, alone, *errors = np.mean(found, axis=0)
    return [100 * covered, width / alone, *(100 * error for error in errors)]


def _real_sets(data: Path) -> Iterator[tuple[str, World]]:
    for one in load_all(data, "crowd"):
        results = inference.DARE().fit(one.columns).tasks_
        found = [(results[key], truth) for key, truth in one.truth.items() if key in results]
        columns = zip(*((a.label, a.confidence, truth) for a, truth in found), strict=True)
        yield one.name, World(*columns)


def _comparison(rng: Generator, good_in_b: int, checks: int) -> list[str]:
    """Compare A with B, and then once more after as many further checks as were advised."""
    true, runs = (175 - good_in_b) / 250, []
    for _ in range(_RUNS):
        world = biased_judge(rng, good_in_b)
        order = _draw(rng, world, 500)

        def compared(count: int, world: World = world, order: list[int] = order) -> Any:
            a, b = (row for row in world.shares(order[:count]) if row.group and row.label)
            return a.minus(b)

        first = compared(checks)
        last = compared(checks + first.more_checks) if first.more_checks else first
        wrong = [one.more_checks == 0 and one.difference * true <= 0 for one in (first, last)]
        settled = [one.more_checks == 0 for one in (first, last)]
        runs.append([first.low - 1e-9 <= true <= first.high + 1e-9, *settled, *wrong])
    return [f"{share:.1%}" for share in np.mean(runs, axis=0)]


def run(data: Path) -> None:
    rng = np.random.default_rng(0)
    real = {name: _on_real_set(rng, world, 100) for name, world in _real_sets(data)}
    real["mean"] = list(np.mean(list(real.values()), axis=0))
    table(
        ["100 checks", "% covered", "width against Wilson's", "points off", "counting is off by"],
        (
            [name, f"{a:.1f}", f"{b:.3f}", f"{c:.1f}", f"{d:.1f}"]
            for name, (a, b, c, d) in real.items()
        ),
    )
    table(
        ["simulated", "checks", "covered", "the worst row"],
        (
            [name, checks, *_coverage(rng, [make(rng) for _ in range(_RUNS)], checks)]
            for name, (make, checks) in _CASES.items()
        ),
    )
    after = "after the advised checks"
    table(
        ["A less B, under the biased judge", "covered", "settled", after, "wrongly", after],
        (
            [f"{(175 - good) / 2.5:.0f} points, {checks} checks", *_comparison(rng, good, checks)]
            for good, checks in ((155, 200), (155, 60), (125, 60), (175, 200))
        ),
    )
