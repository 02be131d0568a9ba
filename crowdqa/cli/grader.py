"""Train the kind of model that suits some grades, which may be numbers or words."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from inference.learner.classifier import Classifier
from inference.learner.examples import FOLDS, CannotLearnError
from inference.learner.inputs import Inputs
from inference.learner.ranker import Ranker
from inference.learner.storage import Saved

from ..formats import TaskRecord
from ..formats.errors import listed, quoted

# Beyond this many classes, each must have at least the second figure of texts on average.
_MANY_CLASSES, _TEXTS_A_CLASS = 100, 3


def train(
    tasks: Sequence[TaskRecord], texts: Inputs, order: Sequence[str], pass_mark: str | None
) -> Saved:
    values = _values(tasks, order)
    if values is None:
        if pass_mark is not None:
            raise ValueError("--pass-mark needs grades that are numbers, or --order.")
        return _classify(texts, [task.gold for task in tasks])
    grades = np.array([values[task.gold] for task in tasks])
    if pass_mark is None:
        names = {value: name for name, value in values.items()}
        ranker = Ranker.learn(texts, grades)[0]
        return Saved(ranker, [names[grade] for grade in ranker.grades.tolist()])
    mark = values.get(pass_mark) if order else _number(pass_mark)
    if mark is None:
        raise ValueError(f"--pass-mark {quoted(pass_mark)} is not on the scale of the grades.")
    passes = grades >= mark
    if (fewer := min(passes.sum(), (~passes).sum())) < FOLDS <= len(texts) // 4:
        raise CannotLearnError(
            f"{fewer} of the {len(texts)} texts {'fail' if passes.mean() > 0.5 else 'pass'} at "
            f"{pass_mark}, and learning takes at least {FOLDS} on each side of the mark."
        )
    return Saved(Classifier.learn(texts, passes.astype(np.int64))[0], ["fail", "pass"])


def _classify(texts: Inputs, grades: list[str]) -> Saved:
    names, answers = np.unique(grades, return_inverse=True)
    if len(names) > max(_MANY_CLASSES, len(grades) / _TEXTS_A_CLASS):
        raise ValueError(
            f"The grades are not numbers, and {len(grades):,} texts are too few for "
            f"{len(names):,} classes. Is it the right column?"
        )
    return Saved(Classifier.learn(texts, answers)[0], names.tolist())


def _values(tasks: Sequence[TaskRecord], order: Sequence[str]) -> dict[str, float] | None:
    """Return each grade's value on the scale, or None if the grades are unordered classes."""
    if order:
        values = {name: float(place) for place, name in enumerate(order, 1)}
    else:
        numbers = {task.gold: _number(task.gold) for task in tasks}
        values = {name: value for name, value in numbers.items() if value is not None}
    strays = [task for task in tasks if task.gold not in values]
    if not order and 2 * len(strays) > len(tasks):
        return None
    if strays:
        wanted = f"one of {listed(order)}" if order else "a number, as the others are"
        raise ValueError(f"Row {strays[0].row}'s grade, {quoted(strays[0].gold)}, is not {wanted}.")
    return values


def _number(text: str) -> float | None:
    try:
        return value if isfinite(value := float(text)) else None
    except ValueError:
        return None
