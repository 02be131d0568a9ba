"""A whole simulated project with no gold: how soon spammers are paused, and who else is."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from inference.kinds.choice import Choice
from inference.kinds.protocol import Task
from inference.replay.buyer import Buyer
from inference.replay.simulation import SimulatedCrowd
from inference.routing.policy import Policy

from .report import table

_TASKS, _WORKERS, _SPAMMERS, _SEEDS = 50_000, 30, 6, range(5)


def _project(seed: int) -> tuple[list[float], int, float, float]:
    crowd, budget = (
        SimulatedCrowd.draw(tasks=_TASKS, workers=_WORKERS, spammers=_SPAMMERS, seed=seed),
        3 * _TASKS,
    )
    buyer = Buyer(
        Choice(range(2)),
        Policy(2, 7, 0.95),
        [Task({})] * _TASKS,
        budget=budget,
        seed=seed,
    )
    buyer.run(crowd, crowd.rng.integers(_WORKERS, size=2 * budget).tolist())
    after = [buyer.paused_after.get(worker, np.inf) for worker in range(_SPAMMERS)]
    honest = sum(worker >= _SPAMMERS for worker in buyer.paused_after)
    return (
        after,
        honest,
        crowd.share_right(buyer.estimates()),
        buyer.spent / _TASKS,
    )


def run(data: Path) -> None:
    with ProcessPoolExecutor() as pool:
        after, honest, accuracy, cost = map(np.array, zip(*pool.map(_project, _SEEDS), strict=True))
    everyone = len(_SEEDS) * (_WORKERS - _SPAMMERS)
    table(
        ["", "median labels until paused", "most"],
        (
            [name, f"{np.median(labels):.0f}", f"{labels.max():.0f}"]
            for name, labels in (
                ("all spammers", after),
                ("random", after[:, 0::2]),
                ("one answer", after[:, 1::2]),
            )
        ),
    )
    print(f"\nHonest ever paused: {honest.sum()} of {everyone} ({honest.sum() / everyone:.1%}).")
    print(f"The consensus was {accuracy.mean():.1%} right at {cost.mean():.2f} labels a task.")
