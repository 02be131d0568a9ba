"""What simulated models, good and bad, do to the consensus of recorded and simulated crowds."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inference.arrays import NONE, Ints
from inference.engine.encoding import Encoded, encode
from inference.fitting import QuestionModel
from inference.kinds.choice import Choice, tasks_of
from inference.kinds.scales import Prediction
from inference.replay.simulation import SimulatedCrowd
from inference.sources.predictions import HeldPredictions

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
    """Return the consensus's accuracy alone, and with each set of simulated models.

    A model errs at random, and predicts the tasks whose truth is known.
    """
    model, classes = QuestionModel(Choice.for_data(data)), len(data.classes)
    model.fit(tasks_of(data))
    every, scored = range(len(truth)), np.flatnonzero(truth != NONE)
    answers = [model.posteriors(every)[0][:, 0].argmax(axis=1)]
    for accuracy, copies in _MODELS.values():
        rng = np.random.default_rng(1)
        wrong = rng.random(len(truth)) > (accuracy or 1 / classes)
        picks = (truth + wrong * rng.integers(1, classes, len(truth))) % classes
        said = {task: Prediction(data.classes[picks[task]]) for task in scored.tolist()}
        copied = {task: dict.fromkeys(range(copies), one) for task, one in said.items()}
        model.predictions = HeldPredictions(copied)
        model.fit_sources()
        answers.append(model.posteriors(every)[0][:, 0].argmax(axis=1))
    return [100 * float((answer == truth)[scored].mean()) for answer in answers]
