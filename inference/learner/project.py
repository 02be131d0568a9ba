"""Train on a project's results so far, and predict all of its tasks.

Replay and the live site both use this.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..arrays import NONE, Floats, Ints
from ..fitting import QuestionModel
from ..kinds.scales import Options, Prediction, Scale
from ..sources.predictions import Predictions
from ..text.heartbeat import Heartbeat, no_heartbeat
from .classifier import Classifier
from .examples import LEAST_TEXTS, CannotLearnError
from .inputs import Inputs
from .predicting import chances, predictions_of
from .quality import Quality
from .ranker import Ranker, ranks_from_best
from .sample import sample
from .scorer import Reading
from .spread import first_count
from .storage import Model, Saved
from .tagger import Tagger

# A disagreement is large at `_LARGE` times the ranker's usual error. A difference of one grade is
# never large, unless there are only two grades.
_LARGE, _LEAST_STEPS = 2.5, 2.0
# The learner is trained again once the labels have grown by the first share, or the tasks by the
# second.
_GROWTH, _NEW_TASKS = 1 / 6, 1 / 3
_CHANCES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Learned:
    """What the learner makes of one question. Each array has an entry for each task."""

    oddities: Ints  # Each entry is a sum of `screen.Oddity` flags.
    # The grade and the rank come from a second marker that has proved itself. Otherwise they are
    # NONE and 0.
    grade: Ints
    rank: Ints  # The best text has the rank 1.
    gap: float | None = None  # A disagreement of this many grades or more is large.
    # The predictions by the tasks' ids. There are none until the model beats chance.
    predictions: dict[int, Prediction] = field(default_factory=dict)
    saved: Saved | None = None
    refusal: str = ""  # Why no model could be trained.
    # On how many checks it gives people's answer, and how many of the checks have one.
    on_checks: tuple[int, int] | None = None

    @property
    def quality(self) -> Quality | None:
        return self.saved.model.quality if self.saved else None


class _Answers(NamedTuple):
    """People's results, with an entry for each task that has one."""

    rows: Ints  # The tasks' positions, in rising order.
    levels: Ints  # It has a column for each unit of the scale.
    confidence: Floats


def checks_of(predictions: Predictions | None) -> set[int]:
    """Return the tasks that judge a question's sources, which the learner must not learn from."""
    if predictions is None:
        return set()
    drawn = (batch.checks for batch in predictions.batches())
    return set[int]().union(*drawn, *(one.answered for one in predictions.blind_samples()))


def learn(
    model: QuestionModel,
    ids: Sequence[int],
    inputs: Inputs,
    *,
    checks: Collection[int] = (),
    ranker: bool = False,
    is_last: bool = False,
    heartbeat: Heartbeat = no_heartbeat,
) -> Learned:
    """Learn from a fitted question's results, and predict each task by a model that never saw it.

    `inputs` are those of the tasks `ids`, which must share the question's choices. The results are
    the estimator's, in which no prediction has a part, or it would learn from its own answers.
    Those of the `checks` are left out. With `ranker`, the choices are grades from the lowest up,
    and the learner is also a second marker.

    It waits until there are as many answers as first tasks, unless this training `is_last`. Routing
    by a learner that has met few classes would keep people among those.
    """
    if (scale := model.estimator.scale) is None:
        raise TypeError("The learner needs a question with choices or a scale.")
    if len(ids) != len(inputs):
        raise ValueError(f"There are {len(ids)} tasks but {len(inputs)} texts or vectors.")
    nothing = np.zeros(len(ids), np.int64)
    learned = Learned(oddities=nothing, grade=nothing + NONE, rank=nothing)
    answers = _answers(model, scale, ids)
    is_check = np.isin(np.asarray(ids)[answers.rows], list(checks))
    usable = answers.rows[~is_check & ~inputs.is_blank[answers.rows]]
    first = first_count(len(ids), scale.size * scale.units)
    if len(answers.rows) < first > LEAST_TEXTS and not is_last:
        why = f"It starts once {first:,} tasks have an answer, and {len(answers.rows):,} have one."
        return replace(learned, refusal=why)
    is_graded = ranker or scale.near is not None
    rows = sample(inputs, usable, scores=1 if is_graded else max(scale.units, scale.size))
    at = np.searchsorted(answers.rows, rows)
    # Unsure answers count for less, but they do count. The sure ones alone would be a biased
    # sample, because no second label is bought when the learner agrees with the first.
    levels, trust = answers.levels[at], answers.confidence[at] ** (2 / scale.units)
    try:
        saved, held_out = _train(scale, inputs.take(rows), levels, trust, ranker, heartbeat)
    except CannotLearnError as error:
        return replace(learned, refusal=str(error))

    trained, found = saved.model, dict[int, Prediction]()
    oddities, marks = nothing.copy(), np.zeros(len(ids))
    singles = np.count_nonzero(np.bincount(levels[:, 0]) == 1)
    for some, (scores, flags) in _readings(trained, inputs, rows, held_out, heartbeat):
        oddities[some], marks[some] = flags, scores[:, 0]
        if trained.quality.worth:
            kept = (flags == 0) & ~inputs.is_blank[some]
            given = predictions_of(scale, chances(trained, scale, scores[kept], singles))
            found.update(zip((ids[row] for row in some[kept].tolist()), given, strict=True))
    agreed = [
        scale.agreement(np.eye(scale.size)[own])[range(scale.units), scale.levels(one.label)].all()
        for row, own in zip(answers.rows[is_check].tolist(), answers.levels[is_check], strict=True)
        if (one := found.get(ids[row]))
    ]
    on_checks = (int(sum(agreed)), len(agreed)) if agreed else None
    learned = replace(
        learned, oddities=oddities, predictions=found, saved=saved, on_checks=on_checks
    )
    if ranker and isinstance(trained, Ranker) and trained.quality.worth:
        return _with_marks(learned, trained, marks)
    return learned


def _answers(model: QuestionModel, scale: Scale, ids: Sequence[int]) -> _Answers:
    known = {key for key, task in model.tasks.items() if task.answers or task.gold is not None}
    rows = [row for row, key in enumerate(ids) if key in known]
    results = model.estimator.results([ids[row] for row in rows]) if rows else []
    found = [(row, one) for row, one in zip(rows, results, strict=True) if one.confidence]
    return _Answers(
        np.array([row for row, _ in found], np.int64),
        np.array([scale.levels(one.label) for _, one in found], np.int64).reshape(-1, scale.units),
        np.array([one.confidence for _, one in found], np.float64),
    )


def _train(
    scale: Scale, inputs: Inputs, levels: Ints, trust: Floats, ranker: bool, heartbeat: Heartbeat
) -> tuple[Saved, Floats]:
    """Return the kind of model that suits the scale, and the examples' out-of-fold scores."""
    model: Model
    if isinstance(scale, Options):
        model, held_out = Tagger.learn(inputs, levels == 1, trust, heartbeat)
        return Saved(model, list(map(str, scale.listed))), held_out
    if ranker or scale.near is not None:
        grades = levels[:, 0].astype(np.float64)
        model, held_out = Ranker.learn(inputs, grades, trust, heartbeat, pairwise=ranker)
    else:
        model, held_out = Classifier.learn(inputs, levels[:, 0], trust, heartbeat)
    return Saved(model, [scale.name(0, level) for level in np.unique(levels).tolist()]), held_out


def _readings(
    model: Model, inputs: Inputs, examples: Ints, held_out: Floats, heartbeat: Heartbeat
) -> Iterator[tuple[Ints, Reading]]:
    """Read some tasks at a time. The examples, and their copies, get their out-of-fold scores."""
    prints = inputs.fingerprints
    order = np.argsort(prints[examples])
    match = order[np.searchsorted(prints[examples], prints, sorter=order) % len(examples)]
    is_seen = prints[examples][match] == prints
    parts = -(-len(inputs) * max(held_out.shape[1], 100) // _CHANCES_AT_ONCE)
    for some in np.array_split(np.arange(len(inputs)), parts):
        reading = model.scorer.read(inputs.take(some), heartbeat)
        reading.scores[is_seen[some]] = held_out[match[some[is_seen[some]]]]
        yield some, reading


def _with_marks(learned: Learned, model: Ranker, scores: Floats) -> Learned:
    grade = model.decide(scores[:, None]).astype(np.int64)
    least = min(_LEAST_STEPS, float(np.ptp(model.grades)))
    gap = max(_LARGE * (model.quality.error or 0.0), least)
    return replace(learned, grade=grade, rank=ranks_from_best(scores), gap=gap)


def retraining_due(*, labels: int, then: int, tasks: int = 0, new_tasks: int = 0) -> bool:
    """Return whether the project has grown enough to train the learner again.

    `then` is the number of labels at the last training, and `new_tasks` is the number of tasks
    added since. Each training waits for growth by a fixed share, so all of them together cost only
    some times as much as the last.
    """
    grown = abs(labels - then) >= max(_GROWTH * then, LEAST_TEXTS)
    return grown or (labels >= LEAST_TEXTS and new_tasks > _NEW_TASKS * (tasks - new_tasks))
