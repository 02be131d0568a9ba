from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest, StreamingHttpResponse
from ninja import Field, Query, Router, Schema
from pydantic import AwareDatetime, BaseModel

from .. import downloads
from ..services import exports
from .access import project_of
from .schemas import Page, Paging, page

router = Router(tags=["results"])


class Filters(Schema):
    closed_only: bool = False
    min_confidence: float | None = Field(None, ge=0, le=1)
    changed_since: AwareDatetime | None = None


class Result(BaseModel):
    task: str
    label: str | None = Field(description="Null until the task has a label or gold.")
    confidence: float | None
    labels: int
    difficulty: float | None
    difficulty_sd: float | None
    posterior: dict[str, float] | None
    closed: Literal["confident", "max_labels", "exhausted", "gold"] | None
    updated_at: datetime
    extra: dict[str, str]


class ResultPage(Page):
    results: list[Result]


@router.get("/projects/{slug}/consensus", response=ResultPage)
def get_consensus(
    request: HttpRequest, slug: str, paging: Query[Paging], filters: Query[Filters]
) -> dict[str, Any]:
    rows = exports.consensus_records(
        project_of(request, slug),
        exports.Filters(**filters.dict()),
        after=paging.cursor,
        limit=paging.limit + 1,
    )
    return page(request, paging, rows)


@router.get("/projects/{slug}/archive.zip")
def export_archive(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    """The whole project, for `crowdqa restore`."""
    return downloads.archive(project_of(request, slug))


@router.get("/projects/{slug}/{table}.{extension}")
def export(
    request: HttpRequest,
    slug: str,
    table: Literal["consensus", "labels", "workers", "visits"],
    extension: Literal["csv", "jsonl", "xlsx"],
    filters: Query[Filters],
) -> StreamingHttpResponse:
    """A whole table, streamed: `consensus.csv`, `labels.jsonl`, `workers.xlsx` and so on."""
    return downloads.table(
        project_of(request, slug), table, extension, exports.Filters(**filters.dict())
    )
