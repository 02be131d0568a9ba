"""The list of projects, each with its progress and what it needs next."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import HttpRequest

from ...models import Project
from ...services.access import rights
from ...services.reports import needs
from ...services.routing import stored_model
from .. import access, next_steps
from ..project_templates import TEMPLATES


class Row(NamedTuple):
    project: Project
    closed: int
    step: next_steps.Step
    manages: bool


def context(request: HttpRequest, projects: Sequence[Project]) -> dict[str, Any]:
    needed = needs.of(projects)
    managed = set(access.managed(request).filter(pk__in=needed).values_list("pk", flat=True))

    def row(project: Project) -> Row:
        manages = project.pk in managed
        step = next_steps.of(project, needed[project.pk], manages=manages)
        return Row(project, stored_model.model_state(project).closed_tasks, step, manages)

    return {
        "title": "Projects",
        "rows": [row(project) for project in projects if project.pk in needed],
        "templates": list(TEMPLATES.values()) if rights.may_create_projects(request.user) else [],
    }
