"""Build a question bank and people's sittings from a fitted engine.

The engine's tasks are the questions, and its gold is the key that was given.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import NONE, Floats, Ints
from ..engine.ep import Engine
from ..engine.model import QUIZ
from ..recalibration import Recalibration
from .bank import Bank, Question
from .scoring import Sitting

# Choosing questions depends on how sharply each one separates people. So discrimination may vary
# more here than it needs to for finding the answers.
APTITUDE = replace(QUIZ, discrimination_shape=8.0)

# The prior that guesses fall evenly on the choices counts as this many guesses.
_PRIOR_GUESSES = 20.0


def questions_of(engine: Engine, among: Ints | None = None) -> list[Question]:
    among = np.arange(len(engine.store.tasks)) if among is None else among
    tasks, (key, confidence) = engine.store.tasks[among], engine.consensus(among)
    columns = (
        tasks["choices"],
        key,
        _checked(engine, among, confidence),
        tasks["count"],
        tasks["difficulty"],
        np.sqrt(tasks["difficulty_var"]),
        tasks["discrimination"],
        np.array([_luck(engine, *pair) for pair in zip(among.tolist(), key.tolist(), strict=True)]),
    )
    return list(map(Question, *(column.tolist() for column in columns)))


def bank_of(engine: Engine) -> Bank:
    crowd = engine.crowd
    return Bank.of(questions_of(engine), crowd.ability_mean, crowd.ability_variance**0.5)


def sittings_of(engine: Engine) -> Iterator[Sitting]:
    """Yield a sitting for each of the engine's workers, in order."""
    bank = bank_of(engine)
    question, person, answer = engine.store.unload()
    order = np.argsort(person, kind="stable")
    ends = np.cumsum(engine.store.workers["labels"])
    for own in np.split(order, ends)[:-1]:
        yield Sitting(bank, question[own], answer[own])


def _checked(engine: Engine, among: Ints, confidence: Floats) -> Floats:
    """Lower the confidence in inferred keys, if people are often wrong where the key was given."""
    tasks = engine.store.tasks
    answered, given = tasks["count"] > 0, tasks["gold"] != NONE
    inferred, checks = (answered & ~given)[among], answered & given
    if not inferred.any():
        return confidence
    top, claimed = engine.consensus(np.flatnonzero(checks), blind=True)
    found = Recalibration.learn(claimed, 1 / tasks["choices"][checks], top == tasks["gold"][checks])
    if not found:
        return confidence
    lowered = found._replace(is_fair=False).confidence(confidence, 1 / tasks["choices"][among])
    return np.where(inferred, lowered, confidence)


def _luck(engine: Engine, task: int, key: int) -> float:
    """Estimate the share of guesses on a question that land on its key.

    Guesses that followed the lure count too, because the lure may be the key itself, and the
    difficulty was fitted with that in mind.
    """
    labels, choices = engine.store.labels_of(task), engine.store.tasks["choices"][task]
    guessed = labels["guessed"] + labels["lured"]
    lucky = guessed[labels["choice"] == key].sum()
    return float((lucky + _PRIOR_GUESSES / choices) / (guessed.sum() + _PRIOR_GUESSES))
