from datetime import datetime
from typing import Any

from django.db.models import F
from django.http import HttpRequest
from ninja import Field, Query, Router
from pydantic import BaseModel

from ..db.lookups import OneOf, is_storable
from ..models import Guidelines
from ..services.errors import InvalidError
from ..services.tasks import selections
from .access import project_of
from .schemas import Count, Input, Page, Paging, page_of

router = Router(tags=["guidelines"])


class Version(BaseModel):
    version: int
    instructions: str
    choice_descriptions: dict[str, str]
    choice_examples: dict[str, list[str]]
    questions: dict[str, dict[str, Any]] = Field(
        description="The name, prompt, help, descriptions and examples of each question that has "
        "more than a name, by its id."
    )
    author: str
    created_at: datetime


class VersionPage(Page):
    results: list[Version]


class Relabelling(Input):
    """Which labels to set aside. Give either field, or both."""

    tasks: list[str] | None = Field(None, max_length=100_000, description="Their ids.")
    before_version: Count | None = Field(
        None, description="Only labels given under earlier guidelines."
    )


class Relabelled(BaseModel):
    set_aside: int


@router.get("/projects/{slug}/guidelines", response=VersionPage)
def list_guidelines(request: HttpRequest, slug: str, paging: Query[Paging]) -> dict[str, Any]:
    """List the versions of the guidelines, the oldest first.

    Any change to what workers read about how to answer makes a new version.
    """
    return page_of(request, paging, project_of(request, slug).guidelines.all(), _shown)


def _shown(row: Guidelines) -> Version:
    main = row.questions.get(str(row.project.form.main.id), {})
    stored = ("version", "instructions", "questions", "author", "created_at")
    return Version(
        **{name: getattr(row, name) for name in stored},
        choice_descriptions=main.get("descriptions", {}),
        choice_examples=main.get("examples", {}),
    )


@router.post("/projects/{slug}/relabellings", response=Relabelled)
def relabel(request: HttpRequest, slug: str, body: Relabelling) -> Relabelled:
    """Have tasks labelled again. Their old labels move to the table `former_labels`."""
    project = project_of(request, slug)
    tasks = project.tasks.all()
    if (
        body.before_version is not None
        and not 1 <= body.before_version <= project.guidelines_version
    ):
        raise InvalidError("before_version", f"The versions are 1 to {project.guidelines_version}.")
    if body.tasks is not None:
        tasks = tasks.filter(OneOf(F("key"), list(filter(is_storable, body.tasks))))
        if unknown := sorted(set(body.tasks).difference(tasks.values_list("key", flat=True))):
            raise InvalidError("tasks", f"The project has no task {unknown[0][:100]!r}.")
    elif body.before_version is None:
        raise InvalidError("tasks", "Give `tasks`, `before_version` or both.")
    return Relabelled(set_aside=selections.relabel(tasks=tasks, before=body.before_version))
