"""Item analysis, which shows who picks each choice and which of the given keys look wrong."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..arrays import NONE, Floats, Ints, Records
from ..engine.ep import Engine
from .bank import Question
from .fitting import questions_of

# A key is flagged when the responses alone make another answer at least this likely.
FLAG_AT = 0.9
# It is not flagged if those who chose the key are abler than those who chose that answer, by this
# many standard errors.
_CLEARLY_ABLER = 1.645


class ChoiceStats(NamedTuple):
    """Statistics on the people who picked one choice of a question.

    Their ability is estimated from their other answers, so that no choice vouches for itself.
    """

    picks: int
    share: float | None
    ability: float | None  # The mean ability of those who picked it.
    correlation: float | None  # The correlation between picking it and ability.


class Item(NamedTuple):
    question: Question
    given: bool  # Whether the key was given, rather than inferred.
    choices: list[ChoiceStats]
    suggested: int = NONE  # If the question is flagged, the answer that should replace the key.
    suggested_confidence: float | None = None


def analyse(engine: Engine, among: Ints | None = None) -> list[Item]:
    """Return the item analysis of each of a fitted engine's tasks, or of those in `among`."""
    tasks, calibration = engine.store.tasks, engine.model.calibration
    # This is not recalibrated by the key, or each wrong key would help to hide the others.
    margin = tasks["margin"]
    sure = calibration.confidence(margin, tasks["count"]) if calibration else expit(margin)
    among = np.arange(len(tasks)) if among is None else among
    items = []
    for task, question in zip(among.tolist(), questions_of(engine, among), strict=True):
        labels = engine.store.labels_of(task)
        ability = _ability_elsewhere(engine, labels)
        groups = [ability[labels["choice"] == choice] for choice in range(question.choices)]
        given, top = bool(tasks["gold"][task] != NONE), int(tasks["top"][task])
        item = Item(question, given, [_choice_stats(group, ability) for group in groups])
        disputed = given and top not in (NONE, question.key) and sure[task] >= FLAG_AT
        # A popular misconception also outvotes the key, but then the able people side with the key.
        if disputed and not _abler(groups[question.key], groups[top], float(ability.std())):
            item = item._replace(suggested=top, suggested_confidence=float(sure[task]))
        items.append(item)
    return items


def _ability_elsewhere(engine: Engine, labels: Records) -> Floats:
    people = engine.store.workers[labels["worker"]]
    people["precision"] -= labels["precision"]
    people["shift"] -= labels["shift"]
    return engine.crowd.abilities(people)[0]


def _choice_stats(group: Floats, everyone: Floats) -> ChoiceStats:
    picks, others = len(group), len(everyone) - len(group)
    if not picks:
        return ChoiceStats(0, 0.0 if others else None, None, None)
    mean, spread = float(group.mean()), float(everyone.std())
    varies = others and spread > 1e-6
    correlation = (
        (mean - float(everyone.mean())) / spread * sqrt(picks / others) if varies else None
    )
    return ChoiceStats(picks, picks / len(everyone), mean, correlation)


def _abler(these: Floats, those: Floats, spread: float) -> bool:
    if not (len(these) and len(those)):
        return False
    error = spread * sqrt(1 / len(these) + 1 / len(those))
    return bool(np.mean(these) - np.mean(those) > _CLEARLY_ABLER * error)
