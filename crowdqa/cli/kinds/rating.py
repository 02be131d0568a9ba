"""`crowdqa aggregate --kind rating`: each label is a number, or one of some ordered words."""

import re
import unicodedata
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from math import isclose, isfinite
from typing import Any

import numpy as np

from inference.kinds.protocol import Estimator
from inference.kinds.rating import Rating
from inference.kinds.slider import Slider, tidy

from ...formats import Dataset, match_choice
from ...formats.errors import listed, quoted
from .. import files
from ..predictions import Predicted
from ..second_file import load_with_answers
from .consensus import gold_of, write_consensus

# Numbers that fit on so few evenly spaced points are ordered choices. Any others are a slider.
_MOST_POINTS = 7
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")

Scale = tuple[Estimator, Mapping[str, Any]]  # with the answer that each label stands for


def add_options(parser: ArgumentParser) -> list[Action]:
    group = parser.add_argument_group("--kind rating").add_mutually_exclusive_group()
    return [
        group.add_argument("--order", metavar="BAD,OK,GOOD", help="the choices, lowest first"),
        group.add_argument(
            "--scale", type=float, nargs=2, metavar=("LOW", "HIGH"), help="a slider's two ends"
        ),
    ]


def aggregate(given: Namespace) -> None:
    dataset, answers = load_with_answers(given.file, given, "gold")
    gold = gold_of(dataset, answers)
    places = _first_places(dataset, gold)
    estimator, answer_of = (
        _ordered(given.order, places) if given.order else _numeric(given.scale, places)
    )
    details = ("score", "low", "high", "posterior")
    predicted = (
        Predicted.load(given, "rating", places, dataset.tasks) if given.predictions else None
    )
    predictions = predicted.by_task(partial(_predicted, estimator, answer_of)) if predicted else {}
    write_consensus(
        given,
        estimator,
        dataset,
        gold,
        answer_of=answer_of,
        details=details,
        predicted=predicted,
        predictions=predictions,
    )


def _predicted(estimator: Estimator, answer_of: Mapping[str, Any], label: str) -> Any:
    """The answer that a model's rating stands for. A number goes to the nearest on the scale."""
    if label in answer_of:
        return answer_of[label]
    points, number = estimator.scale.listed, _number(label)
    if all(isinstance(point, str) for point in points):
        if (choice := match_choice(label, points)) is None:
            raise ValueError(f"{quoted(label)} is not in --order: {listed(points)}.")
        return choice
    if number is None:
        raise ValueError(f"{quoted(label)} is not a number.")
    if abs(number - (points[0] + points[-1]) / 2) > points[-1] - points[0]:
        raise ValueError(f"{label} is far outside the scale from {points[0]:g} to {points[-1]:g}.")
    return min(points, key=lambda point: abs(point - number))


def _first_places(dataset: Dataset, gold: Mapping[str, str]) -> dict[str, str]:
    """Where each distinct label first appears, for a message about it."""
    places: dict[str, str] = {}
    for label, row in zip(dataset.labels.label, dataset.labels.row, strict=True):
        if label not in places:
            places[label] = f"Row {row} has the rating {quoted(label)}"
    for key, answer in gold.items():
        places.setdefault(answer, f"Task {quoted(key)} has the gold {quoted(answer)}")
    return places


def _ordered(order: str, places: Mapping[str, str]) -> Scale:
    choices = [choice.strip() for choice in order.split("|" if "|" in order else ",")]
    answer_of = {label: match_choice(label, choices) for label in places}
    for label, choice in answer_of.items():
        if choice is None:
            raise ValueError(f"{places[label]}, which is not in --order: {listed(choices)}.")
    numbers = [number for choice in choices if (number := _number(choice)) is not None]
    rising = len(numbers) == len(choices) and numbers == sorted(numbers)
    return Rating(choices, numbers if rising else None), answer_of


def _numeric(ends: Sequence[float] | None, places: Mapping[str, str]) -> Scale:
    numbers = {}
    for label, place in places.items():
        if _THOUSANDS.fullmatch(label):
            raise ValueError(f"{place}, whose comma may mark thousands or decimals. Rewrite it.")
        if (number := _number(label)) is None:
            raise ValueError(
                f"{place}, which is not a number. If the ratings are words, list them lowest first "
                "with --order. If it means no answer, give it to --missing."
            )
        if ends and ends[0] < ends[1] and not ends[0] <= number <= ends[1]:
            raise ValueError(f"{place}, which is outside --scale {ends[0]:g} {ends[1]:g}.")
        numbers[label] = number
    if not ends and (points := _points(numbers.values())):
        files.note(f"The ratings were read as ordered choices: {', '.join(map(str, points))}.")
        nearest = {label: min(points, key=lambda p: abs(p - n)) for label, n in numbers.items()}
        return Rating(points, points), nearest
    low, high = ends or (min(numbers.values()), max(numbers.values()))
    if not ends:
        files.note(f"The ratings were read as a slider from {low:g} to {high:g}.")
    whole = all(number % 1 == 0 for number in (low, *numbers.values()))
    return Slider(low, high, 1 if whole else None), numbers


def _points(numbers: Collection[float]) -> list[float]:
    """A few evenly spaced points that hold all the numbers, or none."""
    used = sorted(set(numbers))
    if len(used) == 1:  # It takes choices on either side for a rating to say anything.
        return [tidy(used[0] + step) for step in (-1, 0, 1)]
    short_and_whole = used[-1] - used[0] < _MOST_POINTS and all(n % 1 == 0 for n in used)
    step = 1 if short_and_whole else float(np.diff(used).min())
    steps = [(number - used[0]) / step for number in used]
    if steps[-1] + 0.5 > _MOST_POINTS or not all(isclose(n, round(n)) for n in steps):
        return []
    return [tidy(used[0] + step * point) for point in range(round(steps[-1]) + 1)]


def _number(label: str) -> float | None:
    text = unicodedata.normalize("NFKC", label).replace("−", "-")
    if not _NUMBER.fullmatch(text) or not isfinite(number := float(text.replace(",", "."))):
        return None
    return number
