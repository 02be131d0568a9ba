"""Accuracy against cost, by replay of recorded crowds."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from inference.replay.buyer import spending

from .data import DataSet, score
from .report import save, table

SETS, SEEDS = ("bird", "rte", "temp", "senti_1k", "cf_amt", "face"), range(5)
_BUDGETS = (2, 3, 5, 7)
_POLICIES: dict[str, dict[str, Any]] = {
    "routed, turning workers away": {},
    "routed, turning nobody away": {"selectivity": 0.0},
    "fixed overlap, crowd model": {"fixed": True},
}
_MAJORITY = "fixed overlap, majority vote"


def replayed(
    folder: Path, budget: int, seed: int, policy: str = next(iter(_POLICIES))
) -> tuple[float, float, float]:
    """Return a replay's accuracy, a majority vote's on the same labels, and the labels a task."""
    one = DataSet.load(folder)
    buyer = one.replay(*spending(one.recorded, budget, **_POLICIES[policy]), seed=seed)
    given = [list(task.answers.values()) for task in buyer.tasks]
    votes = np.array([[own.count(name) for name in one.encoded.classes] for own in given], float)
    majority = score(votes[one.scored] / max(votes.max(), 1), one.answers[one.scored]).accuracy
    return one.percent_right(buyer), majority, buyer.spent / len(one.answers)


def run(data: Path) -> None:
    cases = [
        (policy, budget)
        for policy, budget in product(_POLICIES, _BUDGETS)
        if budget < 5 or "fixed" in policy
    ]
    results = {}
    with ProcessPoolExecutor() as pool:
        for policy, budget in cases:
            jobs = [
                [
                    pool.submit(replayed, data / "crowd" / name, budget, seed, policy)
                    for seed in SEEDS
                ]
                for name in SETS
            ]
            results[policy, budget] = np.array([[job.result() for job in row] for row in jobs])
    curves = {
        policy: {b: r[:, :, 0].mean() for (p, b), r in results.items() if p == policy}
        for policy in _POLICIES
    }
    curves[_MAJORITY] = {b: r[:, :, 1].mean() for (p, b), r in results.items() if "fixed" in p}
    table(
        ["labels a task", *_BUDGETS],
        (
            [name, *(f"{curve[b]:.1f}" if b in curve else "" for b in _BUDGETS)]
            for name, curve in curves.items()
        ),
    )
    first = next(iter(_POLICIES))
    table(
        [first, *SETS, "sd of the mean by seed", "labels bought"],
        (
            [
                f"{b} labels a task",
                *r[:, :, 0].mean(axis=1).round(1),
                f"{r[:, :, 0].mean(axis=0).std(ddof=1):.2f}",
                f"{r[:, :, 2].mean():.2f}",
            ]
            for (p, b), r in results.items()
            if p == first
        ),
    )
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), "o-", label=name)
    axes.set(xlabel="Labels a task", ylabel="Mean accuracy on six sets (%)", xticks=_BUDGETS)
    axes.legend()
    save(figure, "routing")
