"""Reading models' predictions for a job, and storing what it learns about their sources.

Predictions are read for each batch of results, and never held. What is learned goes in each
question's SourceSummary and each source's SourceSkill.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from django.db.models import F

from inference.fitting import QuestionModel
from inference.kinds import scales
from inference.sources import storage
from inference.sources.predictions import ByTask, Predictions

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Prediction, Project, SourceSkill, SourceSummary

# The number by which `inference` knows each source, by the source's id.
Numbers = Mapping[int, int]


def in_use(project: Project) -> Numbers:
    """Return the sources whose predictions count. Only the text model's number is not its id."""
    if not project.traits.closes_tasks:
        return {}
    rows = project.sources.filter(retired=False).values_list("pk", "is_text_model")
    return {pk: scales.TEXT_MODEL if is_text_model else pk for pk, is_text_model in rows}


class StoredPredictions(Predictions):
    def __init__(
        self,
        project: Project,
        question: Question,
        numbers: Numbers,
        value_of: Callable[[Question, int, str], Any],
    ) -> None:
        self.numbers, self._question, self._value_of = numbers, question, value_of
        self._rows = Prediction.objects.filter(question=question.id, source__in=list(numbers))
        self._rows = self._rows.exclude(cell="")
        self._all = self._rows.filter(project=project)

    def sources(self) -> list[int]:
        return sorted(
            self.numbers[pk] for pk in self._all.values_list("source", flat=True).distinct()
        )

    def tasks(self) -> Collection[int]:
        return set(self._all.values_list("task", flat=True).distinct())

    def read(self, ids: Sequence[int]) -> ByTask:
        found: dict[int, dict[int, scales.Prediction]] = defaultdict(dict)
        rows = self._rows.filter(OneOf(F("task"), list(ids)))
        fields = ("task", "source", "cell", "confidence", "probabilities")
        for task, source, cell, confidence, shares in rows.values_list(*fields):
            if (value := self._value_of(self._question, task, cell)) is not None:
                found[task][self.numbers[source]] = scales.Prediction(value, confidence, shares)
        return dict(found)

    def has_other_sources(self, task_ids: list[int], known: Collection[int]) -> bool:
        """Return whether a source that is not among the `known` has predicted one of the tasks."""
        others = [pk for pk, number in self.numbers.items() if number not in known]
        rows = self._rows.filter(OneOf(F("task"), task_ids), source__in=others)
        return bool(others) and rows.exists()


def restore(project: Project, models: Mapping[int, QuestionModel], *, with_blends: bool) -> None:
    """Tell each model what the last fit concluded about its sources. Raises CorruptError."""
    if not any(model.predictions for model in models.values()):
        return
    for summary in SourceSummary.objects.filter(project=project, question__in=list(models)):
        model = models[summary.question]
        model.supported = summary.support == SourceSummary.Support.SUPPORTED
        if with_blends and model.predictions and model.estimator.scale:
            model.blend = storage.restore(summary.state, model.estimator.scale)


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
        found.append(
            SourceSummary(
                **where,
                **learned.people._asdict(),
                support=blend.checks.support.value,
                checks=blend.checks.answered,
                check_accuracy=blend.checks.accuracy,
                disagree=learned.disagree,
                leaning=learned.leaning,
                state=storage.pack(blend),
            )
        )
        found += [
            SourceSkill(
                **where,
                **one.performance._asdict(),
                source_id=pk,
                weight=one.weight,
                useful=one.useful,
                copies=one.copies,
                checked=one.checked,
            )
            for pk, number in predictions.numbers.items()
            if (one := learned.sources.get(number))
        ]
    return found


def replace(project: Project, new: list[SourceSummary | SourceSkill]) -> None:
    for table in (SourceSummary, SourceSkill):
        table.objects.filter(project=project).delete()
    for row in new:
        row.save()
