"""Handing the models the random checks that recalibrate their confidence."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from django.db.models import Exists, F, OuterRef

from inference.fitting import QuestionModel
from inference.kinds.recalibrated import ELSEWHERE
from inference.recalibration import LEAST_CHECKS, Recalibration

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import FormerLabel, Gold, Label, Project, Sample, SampleItem
from ..samples import strata


def learn(
    project: Project, question: Question, model: QuestionModel, is_right: Callable[[int, Any], bool]
) -> None:
    """Recalibrate a model that has just been fitted.

    Every check of a uniform sample can lower confidence. Only those that count for a stratum can
    raise it, and only in that stratum, for as long as its labels stay much as they were.
    Until there are checks, the gold that the requester gave may lower it.
    """
    if sum(task.gold is not None for task in model.tasks.values()) < LEAST_CHECKS:
        return
    if checks := _checks(project, question):
        model.recalibrate(checks, is_right)
    else:
        given = project.gold.filter(question=question.id, source=Gold.Source.GIVEN)
        tested = dict.fromkeys(given.values_list("task", flat=True), ELSEWHERE)
        model.recalibrate(tested, is_right)
    model.strata = partial(_strata_of, model.recalibrations.keys())


def _checks(project: Project, question: Question) -> dict[int, int]:
    """Return the stratum that each checked task speaks for, or nothing if there are too few."""
    samples = project.samples.filter(question=question.id, purpose__in=Sample.UNIFORM)
    answered = SampleItem.objects.filter(sample__in=samples, answered=True).exclude(answer="")
    checks = dict.fromkeys(answered.exclude(task=None).values_list("task", flat=True), ELSEWHERE)
    if len(checks) < LEAST_CHECKS:
        return {}
    for stratum in strata.of(project, question):
        own = [member.task for member in stratum.checks if member.answer and member.task]
        if len(own) >= LEAST_CHECKS and not _was_labelled_since(stratum):
            checks |= dict.fromkeys(own, stratum.sample.pk)
    return checks


def _was_labelled_since(stratum: strata.Stratum) -> bool:
    """Return whether many of the tasks have gained or lost labels, which checked tasks don't.

    It does not matter if results have changed for another reason, such as what the checks taught
    the model, because each check is compared with the result that its task would have now.
    """
    since, task = stratum.sample.created_at, OuterRef("task")
    gained = Exists(Label.objects.filter(task=task, updated_at__gt=since))
    lost = Exists(FormerLabel.objects.filter(task=task, set_aside_at__gt=since))
    return stratum.rows.filter(gained | lost).count() > strata.MOST_CHANGED * stratum.size


def pack(model: QuestionModel) -> list[list[Any]]:
    """Return what was learned as JSON values, for `restore`."""
    return [[stratum, *found] for stratum, found in model.recalibrations.items()]


def restore(model: QuestionModel, packed: list[list[Any]]) -> None:
    model.recalibrations = {stratum: Recalibration(*fields) for stratum, *fields in packed}
    model.strata = partial(_strata_of, model.recalibrations.keys())


def _strata_of(samples: Collection[int], task_ids: Sequence[int]) -> dict[int, int]:
    """Return the sample that holds each task, among these. An edited task counts as a new one."""
    rows = SampleItem.objects.filter(OneOf(F("task"), list(task_ids)), edited=False)
    found = rows.values_list("task", "sample") if len(samples) > 1 else ()
    return {task: sample for task, sample in found if sample in samples}
