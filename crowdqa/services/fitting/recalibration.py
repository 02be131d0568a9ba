"""Handing the models the random checks that recalibrate their confidence."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from inference.fitting import QuestionModel
from inference.kinds.recalibrated import ELSEWHERE
from inference.recalibration import LEAST_CHECKS, Recalibration

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import FormerLabel, Gold, Label, Prediction, Project, Sample, SampleItem
from ..samples import strata


@dataclass(frozen=True)
class _Strata:
    """The samples that have enough checks of their own to recalibrate their tasks."""

    question: int
    checked_at: Mapping[int, float]  # The median time of each sample's checks, in seconds.

    def __call__(self, task_ids: Sequence[int]) -> dict[int, int]:
        """Return the sample that speaks for each task.

        None does if the task was edited, or has a prediction that is newer than most of the checks.
        """
        if not self.checked_at:
            return {}
        among = OneOf(F("task"), list(task_ids))
        items = SampleItem.objects.filter(among, edited=False).values_list("task", "sample")
        found = {task: sample for task, sample in items if sample in self.checked_at}
        made = _predictions(self.question).filter(among).values_list("task", "updated_at")
        for task, moment in made:
            if task in found and moment.timestamp() > self.checked_at[found[task]]:
                del found[task]
        return found


def learn(
    project: Project, question: Question, model: QuestionModel, is_right: Callable[[int, Any], bool]
) -> None:
    """Recalibrate a model that has just been fitted.

    Every check of a uniform sample can lower confidence. Only those that count for a stratum can
    raise it, and only in that stratum, while its labels and predictions stay much as they were.
    Until there are checks, the gold that the requester gave may lower it.
    """
    if sum(task.gold is not None for task in model.tasks.values()) < LEAST_CHECKS:
        return
    samples = project.samples.filter(question=question.id, purpose__in=Sample.UNIFORM)
    answered = SampleItem.objects.filter(sample__in=samples, answered=True).exclude(answer="")
    checks = dict.fromkeys(answered.exclude(task=None).values_list("task", flat=True), ELSEWHERE)
    checked_at = {}
    if len(checks) < LEAST_CHECKS:
        given = project.gold.filter(question=question.id, source=Gold.Source.GIVEN)
        checks = dict.fromkeys(given.values_list("task", flat=True), ELSEWHERE)
    else:
        for stratum in strata.of(project, question):
            if len(own := _current_checks(stratum)) >= LEAST_CHECKS:
                checks |= {task: stratum.sample.pk for _, task in own}
                checked_at[stratum.sample.pk] = own[len(own) // 2][0].timestamp()
    model.recalibrate(checks, is_right)
    model.strata = _Strata(question.id, checked_at)


def _current_checks(stratum: strata.Stratum) -> list[tuple[datetime, int]]:
    """Return the time and task of each check that was made since the stratum last changed much."""
    own = sorted(
        (member.answered_at or stratum.sample.created_at, member.task)
        for member in stratum.checks
        if member.answer and member.task
    )
    if len(own) < LEAST_CHECKS or _is_unchanged_since(stratum, own[0][0]):
        return own
    return own[bisect_left(own, True, key=lambda check: _is_unchanged_since(stratum, check[0])) :]


def _is_unchanged_since(stratum: strata.Stratum, moment: datetime) -> bool:
    """Return whether few of the tasks have gained or lost a label, or have a new prediction.

    A checked task needs no more labels, and a new model may have been trained on its gold, so it
    would no longer be like the others. It does not matter if results have changed for another
    reason, because each check is compared with the result that its task would have now.
    """
    task = OuterRef("task")
    # Renaming a choice updates its labels, so new labels are told from old ones by their ids.
    older = stratum.sample.project.labels.filter(updated_at__lte=moment)
    newest = older.order_by("-pk").values_list("pk", flat=True).first() or 0
    gained = Exists(Label.objects.filter(task=task, pk__gt=newest))
    lost = Exists(FormerLabel.objects.filter(task=task, set_aside_at__gt=moment))
    predicted = Exists(_predictions(stratum.question.id).filter(task=task, updated_at__gt=moment))
    changed = stratum.rows.filter(gained | lost | predicted).count()
    return changed <= strata.MOST_CHANGED * stratum.size


def _predictions(question_id: int) -> QuerySet[Prediction]:
    """Return the predictions that count, but not the text model's, which follow the labels."""
    rows = Prediction.objects.given().filter(question=question_id, source__retired=False)
    return rows.exclude(cell="")


def pack(model: QuestionModel) -> list[list[Any]]:
    """Return what was learned as JSON values, for `restore`."""
    checked_at = model.strata.checked_at if isinstance(model.strata, _Strata) else {}
    return [[key, checked_at.get(key), *found] for key, found in model.recalibrations.items()]


def restore(model: QuestionModel, question_id: int, packed: list[list[Any]]) -> None:
    model.recalibrations = {stratum: Recalibration(*fields) for stratum, _, *fields in packed}
    model.strata = _Strata(question_id, {key: at for key, at, *_ in packed if at is not None})
