"""The filter that the API's lists and exports take, and the routes of saved views."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import BaseModel

from ..db.lookups import matching
from ..models import Project, View
from ..services.tasks import saved_views
from ..services.tasks.task_filter import TaskFilter, pairs_of
from .access import project_of
from .schemas import Input

router = Router(tags=["views"])


class Filtered(Schema):
    filter: str = Field(
        "",
        description="Conditions on tasks, as a query string such as `result=spam&extra.lang=fr`. "
        "Each can also be given as a parameter of its own.",
    )
    view: str = Field("", description="The name of a saved view, which stands for its conditions.")


def filter_of(request: HttpRequest, project: Project, *own: str) -> TaskFilter:
    """Read every parameter that is not the route's `own` as a condition on tasks."""
    pairs = []
    for name, values in request.GET.lists():
        for value in () if name in own else values:
            pairs += pairs_of(value) if name == "filter" else [(name, value)]
    return TaskFilter.of(project, pairs)


class ViewSpec(Input):
    filter: str = Field(description="Its conditions, as a query string.")


class ViewRecord(BaseModel):
    name: str
    filter: str


class ViewList(BaseModel):
    results: list[ViewRecord]


@router.get("/projects/{slug}/views", response=ViewList)
def list_views(request: HttpRequest, slug: str) -> dict[str, Any]:
    views = project_of(request, slug).views.order_by("name")
    return {"results": list(views.values("name", "filter"))}


@router.put("/projects/{slug}/views/{path:name}", response=ViewRecord)
def save_view(request: HttpRequest, slug: str, name: str, body: ViewSpec) -> ViewRecord:
    """Save a filter under a name. A view that has the name already gets the new filter."""
    project = project_of(request, slug)
    view = saved_views.save(
        project=project, name=name, tasks=TaskFilter.parse(project, body.filter)
    )
    return ViewRecord(name=view.name, filter=view.filter)


@router.delete("/projects/{slug}/views/{path:name}", response={204: None})
def delete_view(request: HttpRequest, slug: str, name: str) -> Status:
    """Delete a view. Its tasks stay."""
    view: View | None = matching(project_of(request, slug).views.all(), name=name).first()
    if not view:
        raise HttpError(404, f"name: the project has no view {name[:100]!r}.")
    saved_views.delete(view=view)
    return Status(204, None)
