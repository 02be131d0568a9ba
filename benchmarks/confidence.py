"""How far confidence lies from accuracy, with few labels a task and with all."""

from pathlib import Path

import numpy as np

from inference.engine.ep import Engine
from inference.engine.model import CROWD

from .data import DataSet, load_all, score
from .report import table

_DRAWS = 5


def sample(one: DataSet, most: int, seed: int) -> Engine:
    """Fit an engine to at most `most` of each task's labels, drawn at random."""
    data = one.encoded
    order = np.lexsort((np.random.default_rng(seed).random(len(data.task)), data.task))
    task = data.task[order]
    kept = order[np.arange(len(task)) - np.searchsorted(task, task) < most]
    columns = data.task[kept], data.worker[kept], data.choice[kept]
    engine = Engine.from_labels(CROWD, *columns, classes=len(data.classes))
    engine.fit()
    return engine


def _errors(one: DataSet, most: int | None) -> list[float]:
    """Return the mean confidence less the accuracy, and the ECE, both in points."""
    fits = [sample(one, most, seed) for seed in range(_DRAWS)] if most else [one.fit(CROWD)]
    errors = []
    for engine in fits:
        posterior = engine.posterior(one.scored)
        scored = score(posterior, one.answers[one.scored])
        errors.append([100 * posterior.max(axis=1).mean() - scored.accuracy, 100 * scored.ece])
    return list(np.mean(errors, axis=0))


def run(data: Path) -> None:
    sets, counts = load_all(data, "crowd"), (2, 3, 5, None)
    gap, ece = np.abs([[_errors(one, most) for one in sets] for most in counts]).mean(axis=1).T
    table(
        ["labels a task", *(most or "all" for most in counts)],
        ([name, *(f"{x:.2f}" for x in row)] for name, row in (("gap", gap), ("ECE", ece))),
    )
