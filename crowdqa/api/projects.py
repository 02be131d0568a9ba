from dataclasses import asdict
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Status
from ninja.errors import HttpError
from pydantic import BaseModel

from ..models import Project
from ..models.setting_groups import SETTINGS, SHORTHAND
from ..services import projects
from ..services.access import rights
from ..services.forms import questions, shorthand
from ..services.ledger import ending
from ..services.people import qualification
from ..services.reports import progress
from .access import project_of, requester, token_of
from .project_settings import Changes, ProjectSpec, Settings
from .schemas import Page, Paging, page_of

router = Router(tags=["projects"])


class ProjectPage(Page):
    results: list[ProjectSpec]


class Finished(BaseModel):
    closed: int = Field(description="Tasks that were closed at their best answer so far.")
    unlabelled: int = Field(description="Tasks that have no label, and so no answer.")


def _shown(project: Project) -> ProjectSpec:
    settings = {name: getattr(project, name) for name in SETTINGS if name not in SHORTHAND}
    settings |= shorthand.settings_of(project.form)
    specs, warnings = questions.specs_of(project.form), qualification.warnings(project)
    return ProjectSpec.model_validate({**settings, "questions": specs, "warnings": warnings})


def _given(request: HttpRequest, body: Settings) -> dict[str, Any]:
    given: dict[str, Any] = body.model_dump(exclude_unset=True, exclude={"warnings"})
    if body.qualification is not None:
        given["qualification"] = project_of(request, body.qualification)
    return given


@router.post("/projects", response={201: ProjectSpec})
def create_project(request: HttpRequest, body: ProjectSpec) -> Status:
    user = requester(request)
    if not rights.may_create_projects(user):
        raise HttpError(
            403, "This token's user must be staff, with the permission crowdqa.add_project."
        )
    settings = {"name": body.slug, **_given(request, body)}
    return Status(201, _shown(projects.create(requester=user, **settings)))


@router.get("/projects", response=ProjectPage)
def list_projects(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    return page_of(request, paging, rights.token_projects(token_of(request)), _shown)


@router.get("/projects/{slug}", response=ProjectSpec)
def get_project(request: HttpRequest, slug: str) -> ProjectSpec:
    return _shown(project_of(request, slug))


@router.patch("/projects/{slug}", response=ProjectSpec)
def change_project(request: HttpRequest, slug: str, body: Changes) -> ProjectSpec:
    """Change the settings that are given. Tasks then close or reopen to suit them."""
    changed = projects.update(
        project=project_of(request, slug), author=requester(request), **_given(request, body)
    )
    return _shown(changed)


@router.get("/projects/{slug}/progress", response=progress.Progress)
def get_progress(request: HttpRequest, slug: str) -> dict[str, Any]:
    """Get the project's counts, cost and status.

    `lag_seconds` is 0 once the model has seen every change, and no refit is due.
    `closed` counts tasks by reason, and `stuck` those that every available worker has seen.
    """
    return asdict(progress.of(project_of(request, slug)))


@router.post("/projects/{slug}/finish", response=Finished)
def finish_project(request: HttpRequest, slug: str) -> dict[str, int]:
    """Hand out no more work, and close every labelled task that is open as `finished`."""
    return ending.finish(project=project_of(request, slug))._asdict()


@router.delete("/projects/{slug}/finish", response={204: None})
def undo_finish(request: HttpRequest, slug: str) -> Status:
    """Reopen the tasks that finishing the project closed, and hand out work again."""
    ending.undo_finish(project=project_of(request, slug))
    return Status(204, None)
