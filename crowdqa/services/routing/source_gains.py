"""The worth of asking a model about tasks, from stored results. Nothing here fits a model."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from django.db.models import F

from inference.arrays import Floats
from inference.kinds.scales import TEXT_MODEL, Scale
from inference.routing.snapshot import CorruptError
from inference.sources import storage
from inference.sources.gains import expected_gain

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Consensus, Estimate, Prediction, Project, Source, SourceSummary

# This accuracy is assumed of a model or a person before anything is known.
_HOPED_ACCURACY = 0.85
# Until it has been checked on this many tasks, a model gets the benefit of the doubt.
_FEW_CHECKS = 30
# This share of a model's answer is taken to be new, until it is known how much the model resembles
# those that have answered.
_UNKNOWN_NOVELTY = 0.5


def gains(project: Project, source: Source | None, task_ids: Sequence[int]) -> Floats:
    """Return the nats that a source is expected to teach on each task, over all questions.

    With no source, return those of a typical person. A settled question has nothing to gain.
    """
    total = np.zeros(len(task_ids))
    summaries = {row.question: row for row in SourceSummary.objects.filter(project=project)}
    for question in project.form.counted:
        if (scale := question.estimator().scale) is None:
            continue
        summary, open_tasks = summaries.get(question.id), _posteriors(question, scale, task_ids)
        accuracy = _accuracy(source, question, summary)
        gain = [
            expected_gain(*open_tasks[pk], accuracy) if pk in open_tasks else 0.0 for pk in task_ids
        ]
        total += gain * (
            _novelty(source, question, scale, summary, task_ids) if source else np.ones(1)
        )
    return total


def _accuracy(source: Source | None, question: Question, summary: SourceSummary | None) -> float:
    if source is None:
        return summary.accuracy if summary and summary.accuracy else _HOPED_ACCURACY
    skill = source.skills.filter(question=question.id).first()
    if skill is None or skill.checked < _FEW_CHECKS:
        return _HOPED_ACCURACY
    return (skill.accuracy or _HOPED_ACCURACY) if skill.useful else 0.0


def _posteriors(
    question: Question, shared: Scale, task_ids: Sequence[int]
) -> dict[int, tuple[Scale, Floats]]:
    """Return the scale and the posterior of each task on which the question is open."""
    among, key = OneOf(F("task"), list(task_ids)), str(question.id)
    rows = Consensus.objects.filter(among, closed="").values_list("task", "task__choices")
    scales = {pk: Scale(choices[key]) if key in choices else shared for pk, choices in rows}
    estimates, details = Estimate.objects.filter(among, question=question.id), {}
    for pk, own, closed, applies in estimates.values_list("task", "details", "closed", "applies"):
        details[pk] = own
        if closed or not applies:
            scales.pop(pk, None)
    return {pk: (scale, scale.posterior(details.get(pk, {}))) for pk, scale in scales.items()}


def _novelty(
    source: Source,
    question: Question,
    scale: Scale,
    summary: SourceSummary | None,
    task_ids: Sequence[int],
) -> Floats:
    """Return, for each task, the share of the source's evidence that others haven't given."""
    novelty: dict[int, float] = defaultdict(lambda: _UNKNOWN_NOVELTY)
    with suppress(CorruptError):
        blend = storage.restore(summary.state if summary else b"", scale)
        if source.pk in blend.sources:
            novelty.update(blend.novelty(source.pk))
    novelty[source.pk] = 0.0
    least = dict.fromkeys(task_ids, 1.0)
    rows = Prediction.objects.counted().filter(
        OneOf(F("task"), list(task_ids)), question=question.id
    )
    for task, other, is_text_model in rows.values_list("task", "source", "source__is_text_model"):
        least[task] = min(least[task], novelty[TEXT_MODEL if is_text_model else other])
    return np.array([least[pk] for pk in task_ids])
