"""The worth of asking a model about tasks, from stored results. Nothing here fits a model."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

import numpy as np
from django.db.models import F

from inference.arrays import Floats
from inference.kinds.scales import Scale
from inference.routing.snapshot import CorruptError
from inference.sources import storage
from inference.sources.gains import expected_gain

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Consensus, Estimate, Prediction, Project, Source, SourceSummary

# What is hoped of a model, and assumed of a person, before anything is known.
_HOPED_ACCURACY = 0.85
# Until it has been checked on this many tasks, a model gets the benefit of the doubt.
_FEW_CHECKS = 30
# The share of a model's answer that is taken to be new, until it is known how alike it is to those
# that have answered.
_UNKNOWN_NOVELTY = 0.5


def gains(project: Project, source: Source | None, task_ids: Sequence[int]) -> Floats:
    """For each task, the nats that the source's answers are expected to teach, over all questions.

    With no source, it is those of a typical person. A settled question has nothing to gain.
    """
    total = np.zeros(len(task_ids))
    summaries = {row.question: row for row in SourceSummary.objects.filter(project=project)}
    asked = [question for question in project.form.asked if question.inferred]
    for question in [question for question in asked if question.required] or asked:
        summary, doubts = summaries.get(question.id), _doubts(project, question, task_ids)
        accuracy = _accuracy(source, question, summary)
        gain = [expected_gain(*doubts[pk], accuracy) if pk in doubts else 0.0 for pk in task_ids]
        total += gain * (_novelty(source, question, summary, task_ids) if source else np.ones(1))
    return total


def scale_of(question: Question) -> Scale:
    return cast(Scale, question.estimator().scale)


def _accuracy(source: Source | None, question: Question, summary: SourceSummary | None) -> float:
    if source is None:
        return summary.accuracy if summary and summary.accuracy else _HOPED_ACCURACY
    skill = source.skills.filter(question=question.id).first()
    if skill is None or skill.accuracy is None or skill.checked < _FEW_CHECKS:
        return _HOPED_ACCURACY
    return skill.accuracy if skill.useful else 0.0


def _doubts(
    project: Project, question: Question, task_ids: Sequence[int]
) -> dict[int, tuple[Scale, Floats]]:
    """The scale and the posterior of each task on which the question is open."""
    shared, among = scale_of(question), OneOf(F("task"), list(task_ids))
    rows = Consensus.objects.filter(among, closed="")
    scales, details = {}, dict[int, dict[str, Any]]()
    for pk, choices, posterior in rows.values_list("task", "task__choices", "posterior"):
        scales[pk] = Scale(choices) if choices and question.main else shared
        details[pk] = {"posterior": posterior} if isinstance(posterior, dict) else {}
    if not project.form.is_plain:
        estimates, details = Estimate.objects.filter(among, question=question.id), {}
        for pk, own, closed, applies in estimates.values_list(
            "task", "details", "closed", "applies"
        ):
            details[pk] = own
            if closed or not applies:
                scales.pop(pk, None)
    return {pk: (scale, scale.posterior(details.get(pk, {}))) for pk, scale in scales.items()}


def _novelty(
    source: Source, question: Question, summary: SourceSummary | None, task_ids: Sequence[int]
) -> Floats:
    """For each task, the share of the source's answer that others have not given already."""
    novelty: dict[int, float] = defaultdict(lambda: _UNKNOWN_NOVELTY)
    with suppress(CorruptError):
        blend = storage.restore(summary.state if summary else b"", scale_of(question))
        if source.pk in blend.sources:
            novelty.update(blend.novelty(source.pk))
    novelty[source.pk] = 0.0
    least = dict.fromkeys(task_ids, 1.0)
    rows = Prediction.objects.counted().filter(
        OneOf(F("task"), list(task_ids)), question=question.id
    )
    for task, other in rows.values_list("task", "source"):
        least[task] = min(least[task], novelty[other])
    return np.array([least[pk] for pk in task_ids])
