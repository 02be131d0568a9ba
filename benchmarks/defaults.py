"""What a new project buys and gets, by replay of recorded crowds."""

import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from inference.routing.policy import DEFAULT_STOPPING, DEFAULTS
from inference.routing.stopping import PRICES

from .data import DataSet, score
from .peers import run_peer
from .report import table
from .routing import SEEDS, SETS

# A set with more tasks than this takes minutes, and varies little by seed, so it gets one.
_LARGE = 5000
_CROWD_KIT = "crowd-kit==1.4.2"
_Label = tuple[str, str, str]  # A task, a worker and their answer.


def bought(folder: Path, seed: int, stopping: str = DEFAULT_STOPPING) -> tuple[float, float]:
    """Return the labels bought for each task, and the percentage of right results."""
    one = DataSet.load(folder)
    buyer = one.replay(replace(DEFAULTS, price=PRICES[stopping]), seed=seed)
    return buyer.spent / len(one.answers), one.percent_right(buyer)


def baselines(folder: Path) -> list[float]:
    """Return the cost and accuracy of a majority, and of Dawid-Skene, on five labels a task."""
    one = DataSet.load(folder)
    draws = [_five_each(one, seed) for seed in _seeds(folder)]
    found = json.loads(run_peer("peer_dawid_skene.py", [_CROWD_KIT], given=json.dumps(draws)))
    keys = [one.encoded.tasks[task] for task in one.scored]
    right = [results[key] == one.truth[key] for results in found for key in keys]
    majority = float(np.mean([_majority_right(one, labels) for labels in draws]))
    cost = len(draws[0]) / len(one.answers)
    return [cost, majority, cost, 100 * float(np.mean(right))]


def _five_each(one: DataSet, seed: int) -> list[_Label]:
    """Draw five of each task's labels at random, or all that it has."""
    random = Random(seed)
    return [
        (one.encoded.tasks[number], str(worker), label)
        for number, task in one.recorded.items()
        for worker, label in random.sample(list(task.answers.items()), min(5, len(task.answers)))
    ]


def _majority_right(one: DataSet, labels: list[_Label]) -> float:
    counts = Counter((task, label) for task, _, label in labels)
    votes = np.array([[counts[t, name] for name in one.encoded.classes] for t in one.encoded.tasks])
    return score(votes[one.scored] / votes.max(), one.answers[one.scored]).accuracy


def _row(folder: Path, seed: int) -> list[float]:
    return [x for name in PRICES for x in bought(folder, seed, name)]


def run(data: Path) -> None:
    others = [path.name for path in sorted((data / "crowd").iterdir()) if path.name not in SETS]
    with ProcessPoolExecutor() as pool:
        for title, names in (("tuned on", SETS), ("not tuned on", others)):
            folders = [data / "crowd" / name for name in names]
            jobs = [[pool.submit(_row, one, seed) for seed in _seeds(one)] for one in folders]
            peers = [baselines(one) for one in folders]
            ours = [np.mean([job.result() for job in row], axis=0) for row in jobs]
            means = np.hstack([ours, peers])
            table(
                [title, *PRICES, "majority of five", "Dawid-Skene on five"],
                (
                    [name, *(f"{labels:.2f}, {right:.1f}" for labels, right in row.reshape(-1, 2))]
                    for name, row in zip([*names, "**mean**"], [*means, means.mean(0)], strict=True)
                ),
            )


def _seeds(folder: Path) -> range:
    return SEEDS[:1] if len(DataSet.load(folder).answers) > _LARGE else SEEDS
