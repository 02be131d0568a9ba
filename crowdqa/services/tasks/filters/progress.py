"""Filtering by where a task stands: how sure, how disputed, whether closed, and so on."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, F, FloatField, OuterRef, Q, QuerySet
from django.db.models.functions import Cast

from ....db.lookups import JsonText
from ....kinds import Question
from ....models import Consensus, Estimate, Project
from .. import referrals
from . import answers
from .terms import BOUNDS, EQUALITY, About, Scope, Subject, Term, Test, either, number_is, time_is

DIFFICULTY = Cast(JsonText("details", "difficulty"), FloatField())
SCORE = Cast(JsonText("details", "score"), FloatField())
STATES = {"open": "Open", "closed": "Closed", **dict(Consensus.Closed.choices)}
STATES["practice"] = "Practice"
_DOWNWARDS = (Test.BELOW, Test.MAX, Test.MIN)


def judged(project: Project) -> list[Question]:
    """Return the questions that a term without one is about. Retired ones are left out."""
    return [question for question in project.form.asked if question.inferred]


def _estimates(scope: Scope, term: Term) -> QuerySet[Estimate]:
    questions = [term.question] if term.question else judged(scope.project)
    return Estimate.objects.filter(question__in=[one.id for one in questions], applies=True)


def _has_results(project: Project, term: Term, value: str) -> str:
    if not (term.question or judged(project)):
        raise ValueError(f"None of this project's questions has a {term.subject.name}.")
    return value


def _if_inferred(*tests: Test) -> Any:
    def suited(question: Question) -> Sequence[Test]:
        return tests if question.inferred else ()

    return suited


def _confidence(scope: Scope, term: Term) -> Q:
    if term.test is Test.MIN and not term.question:
        return either(*(_all_at_least(scope, float(value)) for value in term.values))
    found = scope.has(_estimates(scope, term).filter(number_is(F("confidence"), term)))
    if term.test is Test.MIN or (term.question and term.question.retired):
        return found
    # A task's own confidence is the lowest of its questions', and it has an index.
    lowest = number_is(F(f"{scope.path.consensus}confidence"), term)
    return lowest & found if term.question else lowest


def _all_at_least(scope: Scope, confidence: float) -> Q:
    """Return the condition that a task is at least this sure of every question.

    The task must have some result, and one for each required question that applies to it.
    """

    def has(question: Question, **conditions: object) -> Q:
        return scope.has(Estimate.objects.filter(question=question.id, **conditions))

    def is_answered(question: Question, least: float = 0) -> Q:
        return has(question, applies=True, confidence__gte=least)

    form, questions = scope.project.form, judged(scope.project)
    is_implied = any(one.required and not one.shown_if for one in questions)
    found = Q() if is_implied else either(*map(is_answered, questions))
    for question in questions:
        if not question.required:
            excused = ~is_answered(question)
        elif question.shown_if:
            parent = form.by_id[question.shown_if.question]
            excused = ~is_answered(parent) | has(question, applies=False)
        else:
            excused = Q()
        found &= is_answered(question, confidence) | excused
    return found


def _agreement(scope: Scope, term: Term) -> Q:
    """Test the lowest agreement among the questions."""
    rows = _estimates(scope, term)
    found = scope.has(rows.filter(number_is(F("agreement"), term)))
    if term.test is Test.MIN and not term.question and len(judged(scope.project)) > 1:
        found &= ~scope.has(rows.filter(agreement__lt=min(map(float, term.values))))
    return found


def _disagreement(scope: Scope, term: Term) -> Q:
    of_models = Q(models_differ=True)
    if scope.find("model", Test.IS):
        own = answers.predictions(scope).filter(
            task=OuterRef("task"), question=OuterRef("question")
        )
        of_models &= Q(Exists(own.exclude(cell=OuterRef("label"))))
    conditions = {"workers": Q(agreement__lt=1), "models": of_models}
    return scope.has(_estimates(scope, term).filter(either(*map(conditions.get, term.values))))


def _state(scope: Scope, term: Term) -> Q:
    def closed(*reasons: str) -> Q:
        if term.question:
            return scope.has(_estimates(scope, term).filter(closed__in=reasons))
        return Q(**{f"{scope.path.consensus}closed__in": reasons})

    special = {
        # A question has no Estimate until there is something to say.
        "open": ~closed(*Consensus.Closed.values) if term.question else closed(""),
        "closed": closed(*Consensus.Closed.values),
        "practice": Q(**{f"{scope.path.task}practice": True}),
    }
    return either(*(special.get(value, closed(value)) for value in term.values))


def _review(scope: Scope, term: Term) -> Q:
    reasons = list(referrals.REASONS) if "any" in term.values else term.values
    if term.question:
        return scope.has(
            referrals.in_doubt().filter(question=term.question.id, review_reason__in=reasons)
        )
    return referrals.waiting(scope.project, reasons, scope.path.id, scope.path.consensus)


def _reason(project: Project, term: Term, value: str) -> str:
    if term.question and value in (referrals.FLAGGED, referrals.REQUESTED):
        raise ValueError(f"That is a reason for a whole task, so use review={value}.")
    return value


def _of_consensus(name: str, compare: Any = number_is) -> Any:
    return lambda scope, term: compare(F(scope.path.consensus + name), term)


def _closes_tasks(project: Project) -> bool:
    return project.traits.closes_tasks


SUBJECTS = (
    Subject(
        "confidence",
        "Confidence",
        _DOWNWARDS,
        _confidence,
        _has_results,
        About.QUESTION_OR_ALL,
        input="share",
        tests_for=_if_inferred(*_DOWNWARDS),
    ),
    Subject(
        "disagreement",
        "Disagreement",
        EQUALITY,
        _disagreement,
        _has_results,
        About.QUESTION_OR_ALL,
        captions={"workers": "Among workers", "models": "Between a model and the result"},
        tests_for=_if_inferred(*EQUALITY),
    ),
    Subject(
        "agreement",
        "Agreement",
        _DOWNWARDS,
        _agreement,
        _has_results,
        About.QUESTION_OR_ALL,
        input="share",
        tests_for=_if_inferred(*_DOWNWARDS),
    ),
    Subject(
        "difficulty",
        "Difficulty",
        BOUNDS,
        lambda scope, term: scope.has(_estimates(scope, term).filter(number_is(DIFFICULTY, term))),
        about=About.QUESTION,
        input="number",
        tests_for=_if_inferred(*BOUNDS),
    ),
    Subject(
        "score",
        "Score",
        BOUNDS,
        lambda scope, term: scope.has(_estimates(scope, term).filter(number_is(SCORE, term))),
        about=About.QUESTION,
        input="number",
        tests_for=lambda question: BOUNDS if answers.is_ordered(question) else (),
    ),
    Subject(
        "rests_on",
        "Source of the result",
        EQUALITY,
        lambda scope, term: scope.has(_estimates(scope, term).filter(basis__in=term.values)),
        _has_results,
        About.QUESTION_OR_ALL,
        captions=dict(Consensus.Basis.choices),
        tests_for=_if_inferred(*EQUALITY),
        is_offered=answers.has_models,
    ),
    Subject(
        "state",
        "State",
        EQUALITY,
        _state,
        about=About.TASK_OR_QUESTION,
        captions=STATES,
        tests_for=_if_inferred(*EQUALITY),
        is_offered=_closes_tasks,
    ),
    Subject(
        "review",
        "Reason to review",
        EQUALITY,
        _review,
        _reason,
        About.TASK_OR_QUESTION,
        tests_for=_if_inferred(*EQUALITY),
        captions={"any": "Any", **referrals.REASONS},
    ),
    Subject(
        "labels", "Number of labels", (*EQUALITY, *BOUNDS), _of_consensus("labels"), input="number"
    ),
    Subject(
        "priority", "Priority", (*EQUALITY, *BOUNDS), _of_consensus("priority"), input="number"
    ),
    Subject(
        "changed", "Changed", (Test.IS, *BOUNDS), _of_consensus("updated_at", time_is), input="date"
    ),
)
