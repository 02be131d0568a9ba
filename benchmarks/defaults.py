"""What a new project buys and gets, by replay of recorded crowds."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from inference.routing.policy import DEFAULT_STOPPING, DEFAULTS
from inference.routing.stopping import PRICES

from .data import DataSet
from .report import table
from .routing import SEEDS, SETS, replayed

# A set with more tasks than this takes minutes, and varies little by seed, so it gets one.
_LARGE = 5000


def bought(folder: Path, seed: int, stopping: str = DEFAULT_STOPPING) -> tuple[float, float]:
    """Return the labels bought for each task, and the percentage of right results."""
    one = DataSet.load(folder)
    buyer = one.replay(replace(DEFAULTS, price=PRICES[stopping]), seed=seed)
    return buyer.spent / len(one.answers), one.percent_right(buyer)


def _row(folder: Path, seed: int) -> list[float]:
    _, majority, labels = replayed(folder, 5, seed, "fixed overlap, crowd model")
    return [*(x for name in PRICES for x in bought(folder, seed, name)), labels, majority]


def run(data: Path) -> None:
    others = [path.name for path in sorted((data / "crowd").iterdir()) if path.name not in SETS]
    with ProcessPoolExecutor() as pool:
        for title, names in (("tuned on", SETS), ("not tuned on", others)):
            jobs = [
                [pool.submit(_row, folder, seed) for seed in _seeds(folder)]
                for folder in (data / "crowd" / name for name in names)
            ]
            means = np.array([np.mean([job.result() for job in row], axis=0) for row in jobs])
            table(
                [title, *PRICES, "majority of five"],
                (
                    [name, *(f"{labels:.2f}, {right:.1f}" for labels, right in row.reshape(-1, 2))]
                    for name, row in zip([*names, "**mean**"], [*means, means.mean(0)], strict=True)
                ),
            )


def _seeds(folder: Path) -> range:
    return SEEDS[:1] if len(DataSet.load(folder).answers) > _LARGE else SEEDS
