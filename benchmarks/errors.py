"""Finding the wrong labels in a data set that has one for each item, beside cleanlab."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inference.arrays import Bools, Floats, Ints
from inference.engine.encoding import encode
from inference.kinds.scales import Prediction
from inference.label_errors import find_errors
from inference.sources.predictions import HeldPredictions

from .report import table
from .sources import SEEDS, SETS, ModelSet, cleanlab

# The truth, the existing labels, and a model's probabilities.
Problem = tuple[Ints, Ints, Floats]


def run(data: Path) -> None:
    problems = {name: list(_recorded(ModelSet.load(data, name))) for name in SETS}
    for name, power in (("calibrated", 1), ("overconfident", 3)):
        problems[f"simulated, {name}"] = [_simulated(seed, power) for seed in SEEDS]
    measures = ("precision", "recall", "F1", "average precision")
    table(
        ["", "wrong", *(f"{name}: ours, cleanlab" for name in measures)],
        ([name, *_compared(own)] for name, own in problems.items()),
    )


def _recorded(one: ModelSet) -> Iterator[Problem]:
    """Make a problem in which each task keeps one person's label, drawn at random."""
    data = one.people.encoded
    for seed in SEEDS:
        order = np.random.default_rng(seed).permutation(len(data.task))
        first = order[np.unique(data.task[order], return_index=True)[1]]
        yield one.people.answers, data.choice[first], one.chances()


def _simulated(seed: int, power: float) -> Problem:
    """Simulate five classes, a tenth of the labels wrong, and a model that is about 80% right."""
    rng, classes, tasks = np.random.default_rng(seed), 5, 2000
    chances = rng.dirichlet(np.full(classes, 0.1), tasks)
    truth = rng.multinomial(1, chances).argmax(axis=1)
    slips = (rng.random(tasks) < 0.1) * rng.integers(1, classes, tasks)
    stated = chances**power
    return truth, (truth + slips) % classes, stated / stated.sum(axis=1, keepdims=True)


def _compared(problems: list[Problem]) -> list[str]:
    sent = [{"labels": labels.tolist(), "chances": p.tolist()} for _, labels, p in problems]
    runs = [
        (
            _measures(labels != truth, *_ours(labels, chances)),
            _measures(labels != truth, np.array(peer["flagged"]), -np.array(peer["quality"])),
        )
        for (truth, labels, chances), peer in zip(problems, cleanlab("issues", sent), strict=True)
    ]
    wrong = np.mean([labels != truth for truth, labels, _ in problems])
    return [f"{wrong:.0%}", *(f"{a:.1f}, {b:.1f}" for a, b in 100 * np.mean(runs, axis=0).T)]


def _ours(labels: Ints, chances: Floats) -> tuple[Bools, Floats]:
    """Find wrong labels from the same input as cleanlab gets: one model, and no workers."""
    tasks, classes = list(range(len(labels))), range(chances.shape[1])
    data = encode((tasks, [""] * len(tasks), labels), possible=[(0, name) for name in classes])
    said = [Prediction(row.argmax(), None, dict(enumerate(row))) for row in chances]
    found = find_errors(data, HeldPredictions({task: {0: one} for task, one in enumerate(said)}))
    return found.flagged, found.wrong


def _measures(wrong: Bools, flagged: Bools, suspicion: Floats) -> tuple[float, ...]:
    found, ranked = (wrong & flagged).sum(), wrong[np.argsort(-suspicion, kind="stable")]
    average = (ranked.cumsum() / np.arange(1, len(ranked) + 1))[ranked].mean()
    both = 2 * found / (flagged.sum() + wrong.sum())
    return found / max(flagged.sum(), 1), found / wrong.sum(), both, average
