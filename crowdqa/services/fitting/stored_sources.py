"""Storing what a job learns about a project's sources.

It goes in each question's SourceSummary and each source's SourceSkill.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from inference.fitting import QuestionModel
from inference.kinds import scales
from inference.sources import storage
from inference.sources.report import Performance
from inference.sources.verdicts import Verdict

from ...models import Project, SourceSkill, SourceSummary
from ...models.batch import Support
from ...models.source_skill import BatchReport
from .stored_predictions import Numbers, StoredPredictions


def in_use(project: Project) -> Numbers:
    """Return the sources whose predictions count. Only the text model's number is not its id."""
    if not project.traits.closes_tasks:
        return {}
    rows = project.sources.filter(retired=False).values_list("pk", "is_text_model")
    return {pk: scales.TEXT_MODEL if is_text_model else pk for pk, is_text_model in rows}


def restore(project: Project, models: Mapping[int, QuestionModel]) -> None:
    """Tell each model what the last fit concluded about its sources. Raises CorruptError."""
    if not any(model.predictions for model in models.values()):
        return
    for summary in SourceSummary.objects.filter(project=project, question__in=list(models)):
        model = models[summary.question]
        if model.predictions and model.estimator.scale:
            model.blend = storage.restore(summary.state, model.estimator.scale)


def batch_due_at(models: Mapping[int, QuestionModel]) -> datetime | None:
    """Return when the predictions that a full fit has left waiting will make a batch."""
    times = [model.batch_due_at for model in models.values() if model.batch_due_at is not None]
    now = timezone.now()
    return now + timedelta(seconds=min(times) - now.timestamp()) if times else None


def are_behind(models: Mapping[int, QuestionModel], task_ids: list[int]) -> bool:
    """Return whether these tasks have a source that counts for nothing until the next full fit."""
    return any(
        model.predictions.has_other_sources(task_ids, model.blend.sources if model.blend else ())
        for model in models.values()
        if isinstance(model.predictions, StoredPredictions)
    )


def rows(
    project: Project, models: Mapping[int, QuestionModel]
) -> list[SourceSummary | SourceSkill]:
    """Return what a full fit has learned about the sources, as rows for `replace`."""
    found: list[SourceSummary | SourceSkill] = []
    for question, model in models.items():
        learned, blend, predictions = model.report(), model.blend, model.predictions
        if not (learned and blend and isinstance(predictions, StoredPredictions)):
            continue
        where = {"project": project, "question": question}
        # Its record on a few tasks, such as those that were picked as gold, is not its accuracy.
        any_measured = any(one.is_measured for one in learned.sources.values())
        found.append(
            SourceSummary(
                **where,
                **(learned.people if any_measured else Performance())._asdict(),
                support=_support(model),
                batches=_batches(model.verdicts, predictions.numbers),
                disagree=learned.disagree,
                leaning=learned.leaning,
                state=storage.pack(blend),
            )
        )
        found += [
            SourceSkill(
                **where,
                **(one.performance if one.is_measured else Performance())._asdict(),
                source_id=pk,
                weight=one.weight,
                useful=one.useful,
                copies=one.copies,
                checked=one.checked,
                predicted=one.predicted,
                changed=one.changed,
            )
            for pk, number in predictions.numbers.items()
            if (one := learned.sources.get(number))
        ]
    return found


def _support(model: QuestionModel) -> str:
    """Return the support of the newest predictions, going by the largest of their batches."""
    if model.batch_due_at is not None or not model.verdicts:
        return Support.WAITING.value
    batches = (verdict.batch for verdict in model.verdicts)
    return max(batches, key=lambda one: (one.drawn_at, not one.census, one.size)).support.value


def _batches(verdicts: Sequence[Verdict], numbers: Numbers) -> list[BatchReport]:
    return [
        BatchReport(
            one.batch.number,
            [pk for pk, number in numbers.items() if number in one.sources],
            one.answered,
            one.agreed,
        )
        for one in verdicts
    ]


def replace(project: Project, new: list[SourceSummary | SourceSkill]) -> None:
    for table in (SourceSummary, SourceSkill):
        table.objects.filter(project=project).delete()
    for row in new:
        row.save()
