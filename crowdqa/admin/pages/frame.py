"""The frame around a project's pages: its name and its navigation."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from ...models import Project, Task
from ...services.ledger import ending
from ...services.tasks.task_filter import text_of
from ...web import task_display
from .. import access
from . import navigation
from .catalogue import REQUESTER, Page

PROJECT_FILTER = "project__id__exact"
# Tasks and people are added on these pages, so they say so if the project is finished.
_ADDING_TABS = ("Tasks", "Import", "Invite")


def url(page: str, project: Project, *arguments: int) -> str:
    return reverse(f"admin:crowdqa_project_{page}", args=[project.pk, *arguments])


def list_url(model: str, project: Project) -> str:
    return f"{reverse(f'admin:crowdqa_{model}_changelist')}?{PROJECT_FILTER}={project.pk}"


def tasks_url(project: Project, conditions: Mapping[str, object]) -> str:
    """Return the data browser's address for a filter, which is given as its names and values."""
    query = text_of((name, str(value)) for name, value in conditions.items())
    return f"{url('tasks', project)}?{query}".removesuffix("?")


def subject(task: Task) -> task_display.TaskDisplay:
    return task_display.for_page(task, reverse("admin:crowdqa_task_file", args=[task.pk]))


def context_of(request: HttpRequest, project: Project, tab: str) -> dict[str, Any]:
    """Return what the frame needs. `tab` is the title of the page that is shown as current."""
    warns = bool(project.finished_at) and tab in _ADDING_TABS
    return {
        "warns_of_finish": warns,
        "stranded": ending.stranded(project) if warns else 0,
        "project": project,
        "manages": access.has_role(request, REQUESTER, project.pk),
        "tab": tab,
        "tabs": navigation.menu(request, project, tab, _page_url),
    }


def _page_url(page: Page, project: Project) -> str:
    return (url if page.route or page.name == "change" else list_url)(page.name, project)


def project_page(
    request: HttpRequest,
    project: Project,
    template: str,
    tab: str,
    context: dict[str, Any],
    status: int = 200,
) -> HttpResponse:
    context = {
        **vars(request)["admin_context"],
        "title": f"{tab} · {project.name}",
        **context_of(request, project, tab),
        **context,
    }
    return render(request, f"admin/crowdqa/{template}.html", context, status=status)


def shown_at(request: HttpRequest) -> datetime | None:
    """Return when the page that sent this form was rendered, if its address says so."""
    try:
        return datetime.fromtimestamp(float(request.GET["at"]), UTC)
    except (KeyError, ValueError, OverflowError, OSError):
        return None
