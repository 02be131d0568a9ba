from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Status
from pydantic import BaseModel

from ..models import Worker
from ..services.people import merging, moderation, recruiting
from ..services.transfer import exports
from ..web import join_urls
from .access import known_worker, project_of
from .schemas import Input, Page, Paging, page_of

router = Router(tags=["workers"])


class WorkerRecord(BaseModel):
    worker: str
    labels: int
    ability: float | None
    ability_sd: float | None
    ability_low: float | None = Field(description="With `ability_high`, a 90% interval.")
    ability_high: float | None
    accuracy: float | None
    bought: int
    seconds: float | None
    owed: float
    paused: str | None = Field(description="The reason, or null.")
    excluded: bool


class WorkerPage(Page):
    results: list[WorkerRecord]


class WorkerChange(Input):
    status: Literal["active", "paused", "excluded"]


class Named(Input):
    worker: str = Field(description="Created if there is none of that name.")


class Link(BaseModel):
    url: str = Field(description="It can't be had again.")


class Merge(Input):
    worker: str
    into: str


class Merged(WorkerRecord):
    set_aside: int = Field(description="Labels on tasks that both had labelled.")


@router.post("/projects/{slug}/worker-links", response={201: Link})
def issue_link(request: HttpRequest, slug: str, body: Named) -> Status:
    """Make a personal link, which works on any device. The worker's earlier link stops working."""
    secret = recruiting.personal_link(project=project_of(request, slug), name=body.worker)[1]
    return Status(201, Link(url=join_urls.personal(request, secret)))


@router.delete("/projects/{slug}/worker-links/{path:name}", response={204: None})
def revoke_link(request: HttpRequest, slug: str, name: str) -> Status:
    """Revoke a worker's access. No browser or login opens their pages until they get a new link."""
    moderation.revoke(workers=_worker(request, slug, name).alone())
    return Status(204, None)


@router.post("/projects/{slug}/worker-merges", response=Merged)
def merge_workers(request: HttpRequest, slug: str, body: Merge) -> dict[str, Any]:
    """Merge one worker into another, so that both names mean the same worker.

    Where both labelled a task, the label of `into` counts.
    """
    worker, into = (
        _worker(request, slug, getattr(body, field), field) for field in ("worker", "into")
    )
    is_repeat = worker == into and body.worker != body.into
    set_aside = 0 if is_repeat else merging.merge(worker=worker, into=into)
    return {**_record(into), "set_aside": set_aside}


@router.get("/projects/{slug}/workers", response=WorkerPage)
def list_workers(request: HttpRequest, slug: str, paging: Query[Paging]) -> dict[str, Any]:
    rows = exports.with_totals(project_of(request, slug).workers.all())
    return page_of(request, paging, rows, exports.worker_record)


@router.patch("/projects/{slug}/workers/{path:name}", response=WorkerRecord)
def change_worker(request: HttpRequest, slug: str, name: str, body: WorkerChange) -> dict[str, Any]:
    """Resume, pause or exclude a worker. An excluded worker's labels stop counting."""
    worker = _worker(request, slug, name)
    if body.status == "active":
        moderation.check_not_erased(worker.pk)
    act: Any = {
        "active": moderation.resume,
        "paused": moderation.pause,
        "excluded": moderation.exclude,
    }
    act[body.status](workers=worker.alone())
    return _record(worker)


@router.delete("/projects/{slug}/workers/{path:name}", response=WorkerRecord)
def erase_worker(request: HttpRequest, slug: str, name: str) -> dict[str, Any]:
    """Erase who the worker was, for good. Their labels stay, under the new name returned."""
    worker = _worker(request, slug, name)
    moderation.erase(workers=worker.alone())
    return _record(worker)


def _worker(request: HttpRequest, slug: str, name: str, field: str = "name") -> Worker:
    return known_worker(project_of(request, slug), name, field)


def _record(worker: Worker) -> dict[str, Any]:
    return exports.worker_record(
        exports.with_totals(worker.project.workers.all()).get(pk=worker.pk)
    )
