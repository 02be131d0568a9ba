"""Selecting the tasks whose results all reach a given confidence."""

from django.db.models import Exists, OuterRef, Q

from ...kinds import Question
from ...models import Estimate, Project
from ..errors import InvalidError


def at_least(project: Project, confidence: float) -> Q:
    """Return the condition that a row's `task` is at least this sure of every question.

    The task must have some result, and one for each required question that applies to it. Retired
    questions don't count, since nothing more will be learned about them.
    """
    if not 0 <= confidence <= 1:
        raise InvalidError("min_confidence", "Give a probability from 0 to 1, such as 0.95.")
    form = project.form
    questions = [question for question in form.asked if question.inferred]
    if not questions:
        raise InvalidError("min_confidence", "None of this project's questions has a confidence.")
    found = Q(*map(_is_answered, questions), _connector=Q.OR)
    for question in questions:
        if not question.required:
            excused = ~_is_answered(question)
        elif question.shown_if:
            parent = form.by_id[question.shown_if.question]
            excused = ~_is_answered(parent) | _has_estimate(question, applies=False)
        else:
            excused = Q()
        found &= _is_answered(question, confidence) | excused
    return found


def _is_answered(question: Question, confidence: float = 0) -> Q:
    return _has_estimate(question, applies=True, confidence__gte=confidence)


def _has_estimate(question: Question, **conditions: object) -> Q:
    estimates = Estimate.objects.filter(task=OuterRef("task"), question=question.id)
    return Q(Exists(estimates.filter(**conditions)))
