"""Turning a text model's output into predictions for a project's tasks.

Replay and the live site both use this.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from ..arrays import NONE, Floats, Ints
from ..fitting import QuestionModel
from ..kinds.scales import Prediction
from .classifier import Classifier
from .examples import LEAST_TEXTS, CannotLearnError
from .heartbeat import Heartbeat, no_heartbeat
from .quality import Quality
from .ranker import Ranker, ranks_from_best
from .sample import sample
from .tokens import fingerprints

# The largest weight of a hint, in nats. It is about that of one label from a worker who is right 95
# times in 100.
MOST_WEIGHT = 3.0
# The model learns what people say, with the errors that they share, and DARE has counted those
# already. A model that explains only this much of the answers counts for half.
_SHARED_ERROR = 0.05
_MOST_GUESSED = 0.5
# A disagreement is large at `_LARGE` times the ranker's usual error. A difference of one grade is
# never large, unless there are only two grades.
_LARGE, _LEAST_STEPS = 2.5, 2.0
_GROWTH = 1 / 3


@dataclass(frozen=True)
class Hints:
    """What the text model says about some tasks. Each array has an entry for each task."""

    choice: Ints  # The choice that the model favours, or NONE. `weight` is its evidence in nats.
    weight: Floats
    oddities: Ints  # Each entry is a sum of `screen.Oddity` flags.
    # The grade and the rank come from a ranker that has proved itself. Otherwise they are NONE and
    # 0.
    grade: Ints
    rank: Ints  # The best text has the rank 1.
    quality: Quality | None = None
    refusal: str = ""  # Why no model could be trained.
    gap: float | None = None  # A disagreement of this many grades or more is large.

    @classmethod
    def empty(cls, tasks: int) -> Self:
        return cls(
            choice=np.full(tasks, NONE),
            weight=np.zeros(tasks),
            oddities=np.zeros(tasks, np.int64),
            grade=np.full(tasks, NONE),
            rank=np.zeros(tasks, np.int64),
        )


class TextModelOutput(NamedTuple):
    """What a text model has learned about one question."""

    hints: Hints  # Its arrays are in the order of the texts.
    predictions: dict[int, Prediction]  # The prediction of each task that has a hint.


def learn_from(
    model: QuestionModel,
    texts: Mapping[int, str],
    *,
    ordered: bool = False,
    heartbeat: Heartbeat = no_heartbeat,
) -> TextModelOutput:
    """Train a text model on the results of a fitted question that takes one choice.

    It learns from the estimator's results, in which no prediction has a part. Otherwise it would
    learn from its own hints.
    """
    if (scale := model.estimator.scale) is None:
        raise TypeError("A text model needs a question that has choices.")
    keys, answer, confidence = list(texts), np.full(len(texts), NONE), np.zeros(len(texts))
    rows = [row for row, key in enumerate(keys) if key in model.tasks]
    for row, result in zip(rows, model.estimator.results([keys[row] for row in rows]), strict=True):
        if result.label is not None:
            [answer[row]], confidence[row] = scale.levels(result.label), result.confidence
    hints = make_hints(
        list(texts.values()), answer, confidence, ordered=ordered, heartbeat=heartbeat
    )
    predictions = {
        keys[row]: as_prediction(scale.listed[hints.choice[row]], hints.weight[row], scale.size)
        for row in np.flatnonzero(hints.weight > 0).tolist()
    }
    return TextModelOutput(hints, predictions)


def make_hints(
    texts: Sequence[str],
    answer: Ints,
    confidence: Floats,
    *,
    ordered: bool = False,
    heartbeat: Heartbeat = no_heartbeat,
) -> Hints:
    """Learn from people's answers, and judge each task with a model that never saw its text.

    `answer` and `confidence` are people's alone, for tasks that share their choices. A task
    whose answer is NONE is judged but not learned from. With `ordered`, choice 0 is the lowest.
    """
    if not len(texts) == len(answer) == len(confidence):
        raise ValueError("Texts, answers and confidences differ in length.")
    hints, prints = Hints.empty(len(texts)), fingerprints(texts, heartbeat)
    model: Classifier | Ranker
    try:
        rows, trust = sample(texts, answer, confidence, ordered=ordered)
        chosen = [texts[row] for row in rows.tolist()]
        if ordered:
            model, held_out = Ranker.learn(
                chosen, answer[rows].astype(np.float64), trust, heartbeat
            )
        else:
            model, held_out = Classifier.learn(chosen, answer[rows], trust, heartbeat)
    except CannotLearnError as error:
        return replace(hints, refusal=str(error))

    scores, oddities = model.scorer.read(texts, heartbeat)
    # The examples, and any copies of them, get their out-of-fold scores.
    order = np.argsort(prints[rows])
    example = order[np.searchsorted(prints[rows], prints, sorter=order) % len(rows)]
    seen = prints[rows][example] == prints
    scores[seen] = held_out[example[seen]]

    hints = replace(hints, oddities=oddities, quality=model.quality)
    if not model.quality.worth:
        return hints
    sure = float(np.average(confidence[rows], weights=trust))
    hints = _with_hints(hints, model, scores, sure)
    return _with_marks(hints, model, scores) if isinstance(model, Ranker) else hints


def _with_hints(hints: Hints, model: Classifier | Ranker, scores: Floats, sure: float) -> Hints:
    """Add each task's favoured choice and its weight to the hints.

    `sure` is people's mean confidence in the answers that the model was measured against.
    """
    quality, shares = model.quality, model.odds.shares
    credit = quality.worth * quality.explained / (quality.explained + _SHARED_ERROR)
    rise = model.probabilities(scores) - shares
    best = rise.argmax(axis=1)
    # Answers that are guesses lower any model's measured accuracy, so a good model is corrected for
    # their share.
    guessed = min((1 - sure) / (1 - 1 / len(shares)), _MOST_GUESSED)
    chance = np.minimum(shares[best] + rise.max(axis=1) / (1 - credit * guessed), 1.0)
    # This is a likelihood ratio and not a posterior, because the engine already has the classes'
    # shares.
    evidence = logit(chance) - logit(shares[best])
    weight = credit * evidence.clip(0, MOST_WEIGHT) * (hints.oddities == 0)
    choices = model.bands.astype(np.int64) if isinstance(model, Ranker) else model.classes
    return replace(hints, choice=np.where(weight > 0, choices[best], NONE), weight=weight)


def _with_marks(hints: Hints, model: Ranker, scores: Floats) -> Hints:
    grade = model.decide(scores).astype(np.int64)
    least = min(_LEAST_STEPS, float(np.ptp(model.grades)))
    gap = max(_LARGE * (model.quality.error or 0.0), least)
    return replace(hints, grade=grade, rank=ranks_from_best(scores[:, 0]), gap=gap)


def as_prediction(choice: Any, weight: float, choices: int) -> Prediction:
    """Convert a hint to a prediction.

    Its confidence is the probability that results from adding its weight to a uniform prior.
    """
    return Prediction(choice, float(expit(weight + logit(1 / choices))))


def retraining_due(*, labels: int, then: int, tasks: int = 0, new_tasks: int = 0) -> bool:
    """Return whether the project has grown enough to train the text model again.

    `then` is the number of labels at the last training, and `new_tasks` is the number of tasks
    added since. Each training waits for growth by a fixed share, so all of them together cost only
    a few times as much as the last.
    """
    grown = abs(labels - then) >= max(_GROWTH * then, LEAST_TEXTS)
    return grown or (labels >= LEAST_TEXTS and new_tasks > _GROWTH * (tasks - new_tasks))
