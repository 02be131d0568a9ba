"""Filtering by answers: a task's result, its gold, and what a worker or a model said.

Answers are compared through their question's own methods, so this works for every kind.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import F, Q, QuerySet
from django.db.models.lookups import GreaterThan, Regex

from ....db.lookups import AsNumber, Holds, IsAmong
from ....kinds import Question, not_a_choice, tree
from ....models import Estimate, Gold, Label, Prediction, Project, Task
from .terms import (
    BOUNDS,
    EQUALITY,
    NOTHING,
    About,
    Scope,
    Subject,
    Term,
    Test,
    as_number,
    either,
    number_is,
    time_is,
)

_MOST_SUGGESTED = 2000


def is_ordered(question: Question) -> bool:
    """Return whether a question's answers lie on a scale."""
    return "score" in question.columns


def choices_under(question: Question, name: str) -> list[str]:
    """Return the choices that a name stands for: itself, and any below it in a tree."""
    below = name + tree.SEPARATOR
    return [
        c for c in question.allowed if c == name or (question.may_be_tree and c.startswith(below))
    ]


def _choices(project: Project, term: Term) -> list[str]:
    question = term.asked
    names = tree.with_branches(question.allowed) if question.levels > 1 else question.allowed
    has_parts = names and question.cell_format.naming_pattern(names[:1])
    return [*names, NOTHING] if has_parts else names


def _tests_of_answers(question: Question) -> Sequence[Test]:
    if not question.inferred:
        return (Test.CONTAINS, *EQUALITY)
    return (*EQUALITY, *BOUNDS) if is_ordered(question) else EQUALITY


def _tests_of_results(question: Question) -> Sequence[Test]:
    return _tests_of_answers(question) if question.inferred else ()


def _clean(project: Project, term: Term, value: str) -> str:
    """Return a choice or an answer as the question spells it."""
    question = term.asked
    if term.test in BOUNDS and not question.allowed:
        if as_number(value) is None:
            raise ValueError(f"{value[:100]!r} is not a number.")
        return value
    if not question.inferred or (term.test in EQUALITY and not value):
        return value
    if term.test in EQUALITY and choices_under(question, value):
        return value
    try:
        question.check(cell := question.read(value))
    except ValueError:
        if project.tasks.exclude(Task.shares_choices(question)).exists():
            return value  # It may be among some task's own choices.
        if question.allowed:
            raise ValueError(not_a_choice(value, question.allowed)) from None
        raise
    return cell


def _matches(cell: Any, term: Term, values: Sequence[str]) -> Q:
    """Return the condition that a cell passes a term's test for one of these values."""
    question = term.asked
    if term.test is Test.CONTAINS:
        return either(*(Holds(cell, text) for text in values))
    if term.test in BOUNDS and not question.allowed:
        return number_is(AsNumber(cell), term)
    if term.test in BOUNDS:
        return Q(IsAmong(cell, [level for value in values for level in _levels(term, value)]))
    names = [name for value in values for name in choices_under(question, value)]
    if not (pattern := names and question.cell_format.naming_pattern(names)):
        return Q(IsAmong(cell, list(dict.fromkeys([*names, *values]))))
    whole = [value for value in values if not choices_under(question, value)]
    return either(Regex(cell, pattern), *([IsAmong(cell, whole)] if whole else []))


def _levels(term: Term, bound: str) -> list[str]:
    levels = term.asked.allowed
    at = levels.index(bound) if bound in levels else len(levels)
    return {Test.MIN: levels[at:], Test.MAX: levels[: at + 1], Test.BELOW: levels[:at]}[term.test]


def _answered(rows: Callable[[Scope, Question], tuple[QuerySet, Any]]) -> Any:
    """Make a subject's condition from a function that gives a question's rows and their cell."""

    def condition(scope: Scope, term: Term) -> Q:
        found, cell = rows(scope, term.asked)
        values = [value for value in term.values if value or term.test is not Test.IS]
        parts = [scope.has(found.filter(_matches(cell, term, values)))] if values else []
        if len(values) < len(term.values):
            parts.append(~scope.has(found.filter(GreaterThan(cell, ""))))
        return either(*parts)

    return condition


def _results(scope: Scope, question: Question) -> tuple[QuerySet, Any]:
    return Estimate.objects.filter(question=question.id, applies=True), F("label")


def _result(scope: Scope, term: Term) -> Q:
    inferred = [question.id for question in scope.project.form.asked if question.inferred]
    if term.test is Test.IS and term.values == ("",) and inferred == [term.asked.id]:
        # A task has a confidence once it has any result, so no other table need be read.
        return Q(**{f"{scope.path.consensus}confidence": None})
    found: Q = _answered(_results)(scope, term)
    return found


def _gold(scope: Scope, question: Question) -> tuple[QuerySet, Any]:
    return Gold.objects.filter(question=question.id), F("cell")


def _labels(scope: Scope) -> QuerySet[Label]:
    """Return the labels that a filter is about: those of its workers, and from its period."""
    named = scope.find("worker", Test.IS)
    rows = _labels_by(scope, named[0]) if named else Label.objects.counted()
    times = scope.find("labelled", Test.IS, *BOUNDS)
    return rows.filter(*(time_is(F("updated_at"), term) for term in times))


def _labels_by(scope: Scope, term: Term) -> QuerySet[Label]:
    ids = scope.project.workers.filter(name__in=term.values).values_list("pk", flat=True)
    return Label.objects.filter(worker__in=list(ids))


def _says_what(scope: Scope, subject: str) -> bool:
    """Return whether the filter asks for an answer, which implies that somebody gave it."""
    return any(all(term.values) for term in scope.find(subject, Test.IS, Test.CONTAINS, *BOUNDS))


def _by_worker(scope: Scope, term: Term) -> Q:
    if term.negated:
        return scope.has(_labels_by(scope, term))
    return Q() if _says_what(scope, "said") else scope.has(_labels(scope))


def _labelled(scope: Scope, term: Term) -> Q:
    is_first = term == scope.find("labelled", Test.IS, *BOUNDS)[0]
    is_implied = _says_what(scope, "said") or scope.find("worker", Test.IS)
    return scope.has(_labels(scope)) if is_first and not is_implied else Q()


def present_name(project: Project, term: Term, name: str) -> str:
    """Return a worker's name, which is another's if they have been merged."""
    if project.workers.filter(name=name).exists():
        return name
    if merged := project.aliases.filter(name=name).values_list("worker__name", flat=True).first():
        return merged
    raise ValueError(f"The project has no worker {name[:100]!r}.")


def _workers(project: Project, term: Term) -> list[str]:
    return list(project.workers.order_by("name").values_list("name", flat=True)[:_MOST_SUGGESTED])


def predictions(scope: Scope) -> QuerySet[Prediction]:
    """Return the predictions that a filter is about: its models', or else all that count."""
    named = scope.find("model", Test.IS)
    return _predictions_by(scope, named[0]) if named else Prediction.objects.counted()


def _predictions_by(scope: Scope, term: Term) -> QuerySet[Prediction]:
    ids = scope.project.sources.filter(name__in=term.values).values_list("pk", flat=True)
    return Prediction.objects.filter(source__in=list(ids)).exclude(cell="")


def _by_model(scope: Scope, term: Term) -> Q:
    is_implied = not term.negated and _says_what(scope, "predicted")
    return Q() if is_implied else scope.has(_predictions_by(scope, term))


def _model(project: Project, term: Term, name: str) -> str:
    if name not in (names := _models(project, term)):
        raise ValueError(not_a_choice(name, names, "models") if names else "There is no model.")
    return name


def _models(project: Project, term: Term) -> list[str]:
    return list(project.sources.order_by("name").values_list("name", flat=True))


def has_models(project: Project) -> bool:
    """Return whether a project has any source of predictions. A page asks several times."""
    if "_has_models" not in vars(project):
        vars(project)["_has_models"] = project.sources.exists()
    return bool(vars(project)["_has_models"])


def _of_answers(name: str, caption: str, rows: Any, **more: Any) -> Subject:
    return Subject(
        name,
        caption,
        tuple(Test),
        _answered(rows),
        _clean,
        About.QUESTION,
        suggest=_choices,
        **{"tests_for": _tests_of_results, **more},
    )


RESULT = replace(_of_answers("result", "Result", _results), condition=_result)
SAID = _of_answers(
    "said",
    "A worker's answer",
    lambda scope, question: (_labels(scope), Label.cell_of(question)),
    tests_for=_tests_of_answers,
)
PREDICTED = _of_answers(
    "predicted",
    "A model's answer",
    lambda scope, question: (predictions(scope).filter(question=question.id), F("cell")),
    is_offered=has_models,
)
GOLD = _of_answers("gold", "Gold", _gold)
# The values of these subjects name choices.
NAMING_CHOICES = (RESULT, SAID, PREDICTED, GOLD)
SUBJECTS = (
    RESULT,
    SAID,
    Subject("worker", "Worker", EQUALITY, _by_worker, present_name, suggest=_workers),
    Subject("labelled", "Labelled", (Test.IS, *BOUNDS), _labelled, input="date"),
    PREDICTED,
    Subject("model", "Model", EQUALITY, _by_model, _model, suggest=_models, is_offered=has_models),
    GOLD,
)
