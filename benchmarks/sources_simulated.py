"""What simulated models, good and bad, do to the consensus of recorded and simulated crowds."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inference.arrays import NONE, Ints
from inference.engine.encoding import Encoded, encode
from inference.engine.model import CROWD
from inference.kinds.scales import Prediction
from inference.replay.simulation import SimulatedCrowd
from inference.routing.policy import DEFAULTS
from inference.sources.advice import Advice

from .data import load_all
from .report import table

_MOST_LABELS = 20_000
# Each is a model's accuracy, where None is luck's, and its number of copies.
_MODELS = {
    "useless": (None, 1),
    "reversed": (0.1, 1),
    "70% right": (0.7, 1),
    "five copies of it": (0.7, 5),
    "90% right": (0.9, 1),
}


def run(data: Path) -> None:
    results = {name: _accuracies(labels, truth) for name, labels, truth in _crowds(data)}
    results["mean"] = list(np.mean(list(results.values()), axis=0))
    rows = ([name, *(f"{one:.1f}" for one in row)] for name, row in results.items())
    table(["", "people alone", *_MODELS], rows)


def _crowds(data: Path) -> Iterator[tuple[str, Encoded, Ints]]:
    for one in load_all(data, "crowd"):
        if len(one.encoded.task) <= _MOST_LABELS:
            yield one.name, one.encoded, one.answers
    for classes, labels in ((2, 1), (2, 5), (5, 3)):
        crowd = SimulatedCrowd.draw(tasks=1000, workers=20, classes=classes, ability=(0.4, 0.6))
        name = f"simulated: {classes} classes, {labels} a task"
        yield name, encode(crowd.labels(labels)), crowd.truth


def _accuracies(data: Encoded, truth: Ints) -> list[float]:
    """A model errs at random, and predicts the tasks whose truth is known."""
    engine, classes = data.engine(CROWD), len(data.classes)
    engine.fit()
    answers, scored = [engine.consensus()[0]], np.flatnonzero(truth != NONE)
    for accuracy, copies in _MODELS.values():
        rng = np.random.default_rng(1)
        wrong = rng.random(len(truth)) > (accuracy or 1 / classes)
        picks = (truth + wrong * rng.integers(1, classes, len(truth))) % classes
        said = {data.tasks[task]: Prediction(data.classes[picks[task]]) for task in scored}
        advice = Advice.of(data, {key: dict.fromkeys(range(copies), said[key]) for key in said})
        advice.fit(engine, DEFAULTS.confidence)
        answers.append(advice.consensus(engine)[0])
    return [100 * float((answer == truth)[scored].mean()) for answer in answers]
