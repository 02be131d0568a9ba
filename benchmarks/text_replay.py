"""Part of the benchmark `text`: what the text model does to a project's accuracy and cost."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inference.kinds.choice import Choice
from inference.kinds.protocol import Task
from inference.replay.buyer import Buyer, spending
from inference.replay.simulation import SimulatedCrowd
from inference.routing.policy import Policy
from inference.text.simulation import simulated_texts

from .data import DataSet, rows
from .report import table

SEEDS = range(3)
_BUDGETS = {"rte": (1, 2, 3), "product": (1,)}
_TASKS, _WORKERS = 1500, 30


def run(data: Path) -> None:
    table(["simulated project", "labels a task", "accuracy"], _simulated())
    table(["labels a task", "without", "with text", "change", "by seed"], _recorded(data))


def _recorded(data: Path) -> Iterator[list[str]]:
    for name, budgets in _BUDGETS.items():
        one = DataSet.load(data / "crowd" / name)
        known = {row["task"]: row["text"] for row in rows(one.folder / "tasks.csv")}
        texts = [known[key] for key in one.encoded.tasks]
        for budget in budgets:
            without, aided = (
                np.array([_accuracy(one, given, budget, seed) for seed in SEEDS])
                for given in (None, texts)
            )
            change = aided - without
            means = f"{without.mean():.2f}", f"{aided.mean():.2f}", f"{change.mean():+.2f}"
            yield [f"{name}, {budget}", *means, " ".join(f"{each:+.2f}" for each in change)]


def _accuracy(one: DataSet, texts: list[str] | None, budget: int, seed: int) -> float:
    return one.percent_right(one.replay(*spending(one.recorded, budget), seed=seed, texts=texts))


def _simulated() -> Iterator[list[str]]:
    for name, signal in (("no text model", None), ("useless text", 0.0), ("learnable text", 0.3)):
        labels, accuracy = np.mean([_project(signal, seed) for seed in SEEDS], axis=0)
        yield [name, f"{labels:.2f}", f"{accuracy:.2f}"]


def _project(signal: float | None, seed: int) -> tuple[float, float]:
    """Buy until every task is 95% sure or has 7 labels."""
    crowd = SimulatedCrowd.draw(tasks=_TASKS, workers=_WORKERS, classes=3, seed=seed)
    buyer = Buyer(
        Choice(range(3)),
        Policy(min_labels=1, max_labels=7, confidence=0.95),
        [Task({})] * _TASKS,
        budget=7 * _TASKS,
        seed=seed,
        texts=None if signal is None else simulated_texts(crowd.truth, signal=signal, seed=seed),
    )
    buyer.run(crowd, crowd.rng.integers(_WORKERS, size=14 * _TASKS).tolist())
    return buyer.spent / _TASKS, 100 * crowd.share_right(buyer.estimates())
