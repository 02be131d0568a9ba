"""Filtering by whom a task is assigned to."""

from collections.abc import Iterable

from django.db.models import Q

from ....models import Assignee, Project
from ....models.worker import in_audiences
from . import answers
from .terms import EQUALITY, Scope, Subject, Term


def covered_by(
    project: Project, allocations: Iterable[int], path: str, *, or_nobody: bool = False
) -> Q:
    """Return the condition that one of these covers a task. `path` leads to its Consensus."""
    wanted, keys = set(allocations), project.audiences.values_list("pk", "allocations")
    audiences = [pk for pk, own in keys if wanted.intersection(own)]
    return in_audiences([0, *audiences] if or_nobody else audiences, path)


def _assigned(scope: Scope, term: Term) -> Q:
    named = Assignee.objects.filter(worker__project=scope.project, worker__name__in=term.values)
    allocations = named.values_list("allocation", flat=True)
    return covered_by(scope.project, allocations, scope.path.consensus, or_nobody="" in term.values)


def _person(project: Project, term: Term, name: str) -> str:
    return name and answers.present_name(project, term, name)


def _people(project: Project, term: Term) -> list[str]:
    named = project.workers.filter(assignees__isnull=False).distinct()
    return list(named.order_by("name").values_list("name", flat=True))


def _allocation(project: Project, term: Term, value: str) -> str:
    if not (value.isdecimal() and project.allocations.filter(pk=value[:18]).exists()):
        raise ValueError(f"The project has no assignment {value[:100]!r}.")
    return str(int(value[:18]))


SUBJECTS = (
    Subject(
        "assigned",
        "Assignee",
        EQUALITY,
        _assigned,
        _person,
        suggest=_people,
        is_offered=lambda project: project.allocations.exists(),
    ),
    Subject(
        "assignment",
        "Assignment",
        EQUALITY,
        lambda scope, term: covered_by(scope.project, map(int, term.values), scope.path.consensus),
        _allocation,
        is_offered=lambda project: False,  # Only links give it, since it takes an id.
    ),
)
