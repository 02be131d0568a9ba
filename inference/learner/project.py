"""Train on a project's results so far, and predict all of its tasks.

Replay and the live site both use this.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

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
_GROWTH, _NEW_TASKS = 1 / 4, 1 / 3
# The checks show that a model beats chance if luck would do as well less often than this. Luck is
# measured by pairing its answers with those of other checks, in `_SHUFFLES` ways.
_BY_LUCK, _SHUFFLES = 1e-4, 20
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


class _Record(NamedTuple):
    """How a model did on the checks that people have answered."""

    agreed: int
    checks: int
    worth: float  # See `Quality.worth`.


def learnable(scale: Scale | None) -> Scale:
    """Return a question's scale, or raise ValueError if no learner can answer on it."""
    if scale is None or scale.proposed is not None:
        raise ValueError("The learner is for choices, multi-selects and ratings.")
    return scale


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
    scale = learnable(model.estimator.scale)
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
    singles = int(np.count_nonzero(np.bincount(levels[:, 0]) == 1))
    for some, (scores, flags) in _readings(trained, inputs, rows, held_out, heartbeat):
        oddities[some], marks[some] = flags, scores[:, 0]
        if trained.quality.worth or is_check.any():
            kept = (flags == 0) & ~inputs.is_blank[some]
            given = predictions_of(scale, chances(trained, scale, scores[kept], singles))
            found.update(zip((ids[row] for row in some[kept].tolist()), given, strict=True))
    checked = [ids[row] for row in answers.rows[is_check].tolist()]
    record = _record(scale, found, dict(zip(checked, answers.levels[is_check], strict=True)))
    # People are asked where the model is unsure, so even a good one may do little better than
    # chance on its own examples. The checks are random, and have no such bias.
    if record.worth > trained.quality.worth:
        trained = replace(trained, quality=replace(trained.quality, worth=record.worth))
    learned = replace(
        learned,
        oddities=oddities,
        predictions=found if trained.quality.worth else {},
        saved=saved._replace(model=trained),
        on_checks=(record.agreed, record.checks) if record.checks else None,
    )
    if ranker and isinstance(trained, Ranker) and trained.quality.worth:
        return _with_marks(learned, trained, marks)
    return learned


def _record(scale: Scale, found: Mapping[int, Prediction], answers: Mapping[int, Ints]) -> _Record:
    """Compare the predictions with the levels that people gave to the checks."""
    if not (keys := [key for key in answers if key in found]):
        return _Record(0, 0, 0.0)
    given = np.array([answers[key] for key in keys])
    said = np.array([scale.levels(found[key].label) for key in keys])
    is_right, rng = scale.agreement(np.eye(scale.size)) > 0, np.random.default_rng(0)
    agreed = int(is_right[given, said].all(axis=1).sum())
    shuffled = (is_right[given, rng.permutation(said)].all(axis=1) for _ in range(_SHUFFLES))
    luck = (sum(map(np.count_nonzero, shuffled)) / _SHUFFLES + 1) / (len(keys) + 1)
    chance = float(bdtrc(agreed - 1, len(keys), luck))
    return _Record(agreed, len(keys), max(1 - chance / _BY_LUCK, 0.0))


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
