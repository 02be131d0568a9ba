"""Train, save and load a text model together with the names of its grades."""

import zlib
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from math import isfinite
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from inference.text.classifier import Classifier
from inference.text.examples import FOLDS, CannotLearnError
from inference.text.ranker import Ranker
from inference.text.storage import from_arrays, to_arrays

from ..formats import TaskRecord
from ..formats.errors import listed, quoted
from .common import write_chunks

_MOST_CLASSES = 100


class Grader(NamedTuple):
    model: Classifier | Ranker
    names: list[str]  # The names of the model's classes or grades, in the model's order.


def train(tasks: Sequence[TaskRecord], order: Sequence[str], pass_mark: str | None) -> Grader:
    texts, values = [task.text for task in tasks], _values(tasks, order)
    if values is None:
        if pass_mark is not None:
            raise ValueError("--pass-mark needs grades that are numbers, or --order.")
        return _classify(texts, [task.gold for task in tasks])
    grades = np.array([values[task.gold] for task in tasks])
    if pass_mark is None:
        names = {value: name for name, value in values.items()}
        ranker = Ranker.learn(texts, grades)[0]
        return Grader(ranker, [names[grade] for grade in ranker.grades.tolist()])
    mark = values.get(pass_mark) if order else _number(pass_mark)
    if mark is None:
        raise ValueError(f"--pass-mark {quoted(pass_mark)} is not on the scale of the grades.")
    passes = grades >= mark
    if (fewer := min(passes.sum(), (~passes).sum())) < FOLDS <= len(texts) // 4:
        raise CannotLearnError(
            f"{fewer} of the {len(texts)} texts {'fail' if passes.mean() > 0.5 else 'pass'} at "
            f"{pass_mark}, and learning takes at least {FOLDS} on each side of the mark."
        )
    return Grader(Classifier.learn(texts, passes.astype(np.int64))[0], ["fail", "pass"])


def _classify(texts: list[str], grades: list[str]) -> Grader:
    counts = Counter(grades)
    if len(counts) > _MOST_CLASSES:
        raise ValueError(
            f"The grades are not numbers, and {len(counts):,} classes are more than "
            f"{_MOST_CLASSES}. Is it the right column?"
        )
    names, answers = np.unique(grades, return_inverse=True)
    return Grader(Classifier.learn(texts, answers)[0], names.tolist())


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


def save(grader: Grader, path: Path) -> None:
    arrays, buffer = to_arrays(grader.model) | {"names": np.array(grader.names)}, BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    write_chunks(path, [buffer.getvalue()])


def load(path: Path) -> Grader:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
            arrays = dict(file)
        names = [str(name) for name in arrays["names"]]
    except (ValueError, TypeError, KeyError, EOFError, BadZipFile, zlib.error):
        raise ValueError(f"{path.name} is not a model that --save wrote.") from None
    model = from_arrays(arrays)
    if len(names) != len(model.grades if isinstance(model, Ranker) else model.classes):
        raise ValueError("The model is damaged: its grades and their names differ in number.")
    return Grader(model, names)
