"""Filtering by what tasks' vectors show: similar tasks, and near duplicates."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q

from ....db.lookups import matching
from ....kinds import Question
from ....kinds.learning import is_learnable
from ....models import Estimate, NearDuplicate, Project
from ...predictions import similar
from .terms import EQUALITY, About, Scope, Subject, Term, either


def _similar(scope: Scope, term: Term) -> Q:
    ids = {pk for key in term.values for pk in similar.to(scope.project, key)}
    return Q(**{f"{scope.path.id}__in": sorted(ids)})


def _known_task(project: Project, term: Term, key: str) -> str:
    if not matching(project.tasks.all(), key=key).exists():
        raise ValueError(f"The project has no task {key[:100]!r}.")
    return key


def differing(questions: Iterable[Question]) -> Q:
    """Return the condition on a NearDuplicate that its tasks' results differ in one of these."""
    # Only answers that name choices can be told apart by their cells alone.
    ids = [question.id for question in questions if question.allowed and is_learnable(question)]
    answered = Estimate.objects.filter(applies=True).exclude(label="")
    others = answered.filter(task=OuterRef(OuterRef("other")), question=OuterRef("question"))
    own = answered.filter(task=OuterRef("task"), question__in=ids)
    return Q(Exists(own.filter(Exists(others.exclude(label=OuterRef("label"))))))


def _duplicates(scope: Scope, term: Term) -> Q:
    asked = [term.question] if term.question else scope.project.form.asked
    pairs = {
        "any": NearDuplicate.objects.all(),
        "differ": NearDuplicate.objects.filter(differing(asked)),
    }
    return either(*(scope.has(pairs[value]) for value in term.values))


SUBJECTS = (
    Subject(
        "similar",
        "Content",
        EQUALITY,
        _similar,
        _known_task,
        verbs={EQUALITY[0]: "is like that of the task", EQUALITY[1]: "is unlike that of the task"},
        is_offered=similar.has_vectors,
    ),
    Subject(
        "duplicates",
        "Near duplicates",
        EQUALITY,
        _duplicates,
        about=About.QUESTION_OR_ALL,
        captions={"differ": "with another result", "any": "any"},
        verbs={EQUALITY[0]: "exist:", EQUALITY[1]: "don't exist:"},
        is_offered=similar.has_vectors,
    ),
)
