from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from ninja import Field, Query, Router
from ninja.errors import HttpError
from pydantic import AwareDatetime, BaseModel

from ..db.lookups import matching
from ..formats import WRITERS
from ..models import Project
from ..services.aptitude import scores
from ..services.aptitude.item_bank import StoredBank
from ..services.errors import InvalidError
from ..services.tasks import media
from ..services.transfer import exports, region_exports
from ..web import downloads
from .access import project_of
from .filters import Filtered, filter_of
from .questions import ConfidenceChecked, QuestionResult, RestsOn, Value
from .schemas import Extra, ExtraTypes, Page, Paging, extra_types, page, refuse_other_parameters

router = Router(tags=["results"])


class Filters(Filtered):
    closed_only: bool = False
    min_confidence: float | None = Field(
        None, ge=0, le=1, description="Every question that applies to a task must reach it."
    )
    changed_since: AwareDatetime | None = None
    extra: list[str] = Field(
        [], max_length=20, description="COLUMN=VALUE. It can be given several times."
    )
    content: bool = Field(
        False, description="Add each task's text and media URLs to the consensus."
    )
    depth: int | None = Field(
        None, ge=1, description="Roll a tree of choices up to this depth. The top has the depth 1."
    )


class ExportOptions(Filters):
    question: str = Field("", description="The question of spans or boxes, if there are several.")
    allow_loss: bool = Field(
        False, description="Export even if the format can't hold all the regions as they are."
    )


def _filters(request: HttpRequest, project: Project, given: Filters, *own: str) -> exports.Filters:
    files_at = request.build_absolute_uri(downloads.files_path(project)) if given.content else None
    tasks = filter_of(request, project, "closed_only", "changed_since", "content", "depth", *own)
    return exports.Filters(
        given.closed_only, given.changed_since, tasks, files_at, depth=given.depth
    )


class Result(BaseModel):
    task: str
    label: Value = Field(description="The first question's. Null until it has an answer or gold.")
    confidence: float | None
    labels: int
    difficulty: float | None
    difficulty_sd: float | None
    posterior: dict[str, float] | None
    closed: (
        Literal["confident", "stable", "max_labels", "exhausted", "finished", "gold", "models"]
        | None
    )
    rests_on: RestsOn
    confidence_checked: ConfidenceChecked
    updated_at: datetime
    extra: dict[str, Extra]
    extra_types: ExtraTypes = {}
    answers: dict[str, QuestionResult] = Field(description="Every question's result, by its name.")
    # These are present only if `content` was asked for.
    text: str | None = None
    image: str | None = None
    audio: str | None = None
    video: str | None = None
    # These are present only if the main question has a text model.
    text_label: str | None = None
    text_weight: float = Field(0, description="Log odds that the text model gave `text_label`.")
    text_grade: str | None = None
    text_rank: int | None = None
    text_flags: list[str] | None = None


class ResultPage(Page):
    results: list[Result]


@router.get("/projects/{slug}/consensus", response=ResultPage, exclude_unset=True)
def get_consensus(
    request: HttpRequest, slug: str, paging: Query[Paging], filters: Query[Filters]
) -> dict[str, Any]:
    project = project_of(request, slug)
    rows = exports.consensus_records(
        project,
        _filters(request, project, filters, *Paging.model_fields),
        after=paging.cursor,
        limit=paging.limit + 1,
    )
    found = page(request, paging, rows)
    for result in found["results"]:
        if types := extra_types(result["extra"]):
            result["extra_types"] = types
    return found


class Score(BaseModel):
    worker: str
    answered: int
    score: int | None = Field(description="How many answers match the key.")
    estimated_score: float | None = Field(description="Had they been asked every question.")
    ability: float | None
    ability_sd: float | None
    ability_low: float | None = Field(description="With `ability_high`, a 90% interval.")
    ability_high: float | None
    percentile: float | None
    started_at: datetime | None = Field(description="Null if the answers were imported.")
    ended: Literal["clear", "precision", "questions", "exhausted", "time"] | None
    passed: bool | None


class ScorePage(Page):
    results: list[Score]


@router.get("/projects/{slug}/scores", response=ScorePage)
def get_scores(
    request: HttpRequest, slug: str, paging: Query[Paging], worker: str | None = None
) -> dict[str, Any]:
    """List everyone's scores in a test, or only those of one `worker`."""
    project = project_of(request, slug)
    refuse_other_parameters(request, *Paging.model_fields, "worker")
    people = scores.people(project).filter(pk__gt=paging.cursor).order_by("pk")
    if worker is not None:
        people = matching(people, name=worker)
    found = list(people[: paging.limit + 1])
    records = scores.records(StoredBank(project), found)
    return page(
        request, paging, [(row.pk, record) for row, record in zip(found, records, strict=True)]
    )


@router.get("/projects/{slug}/archive.zip")
def export_archive(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    """Download the whole project as an archive, which `crowdqa restore` opens."""
    project = project_of(request, slug)
    refuse_other_parameters(request)
    return downloads.archive(project)


@router.get("/projects/{slug}/files/{name}")
def get_project_file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """Download an uploaded file, by the URL that an export with `content` gives for it."""
    if not (task := media.task_with(project_of(request, slug), name)):
        raise HttpError(404, f"name: the project has no file {name[:100]!r}.")
    return downloads.task_file(request, task)


@router.get("/projects/{slug}/consensus.{extension}.zip")
def export_with_files(
    request: HttpRequest,
    slug: str,
    extension: Literal["csv", "jsonl", "xlsx", "parquet"],
    filters: Query[Filters],
) -> StreamingHttpResponse:
    """Download the consensus in one zip with its tasks' uploaded files, which it names by path."""
    project = project_of(request, slug)
    return downloads.with_files(project, extension, _filters(request, project, filters))


@router.get("/projects/{slug}/{table}.{extension}")
def export(
    request: HttpRequest,
    slug: str,
    table: Literal[
        "consensus",
        "labels",
        "predictions",
        "workers",
        "flags",
        "former_labels",
        "visits",
        "skills",
        "leaderboard",
        "scores",
        "questions",
        "distractors",
    ],
    extension: Literal[
        "csv",
        "jsonl",
        "xlsx",
        "parquet",
        "conll",
        "huggingface",
        "doccano",
        "prodigy",
        "label-studio",
        "coco",
        "yolo",
    ],
    filters: Query[ExportOptions],
) -> StreamingHttpResponse:
    """Download a whole table, such as `consensus.csv`, `labels.jsonl` or `workers.xlsx`.

    Spans and boxes also come in other tools' formats, such as `consensus.conll`.
    """
    project = project_of(request, slug)
    chosen = _filters(request, project, filters, "question", "allow_loss")
    if extension not in WRITERS:
        planned = region_exports.plan(project, table, extension, chosen, filters.question)
        return downloads.regions(project, planned, allow_loss=filters.allow_loss)
    if filters.question or filters.allow_loss:
        raise InvalidError(
            "question" if filters.question else "allow_loss", region_exports.ONLY_FOR_REGIONS
        )
    return downloads.table(project, table, extension, chosen)
