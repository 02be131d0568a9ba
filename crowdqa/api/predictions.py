from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Body, Field, Router, Status
from ninja.errors import HttpError
from pydantic import BaseModel

from ..db.lookups import matching
from ..formats import PredictionRecord
from ..models import Project, Source
from ..services.predictions import sources
from ..services.reports import sources as reports
from ..services.transfer import imports
from .access import project_of
from .questions import Value
from .schemas import Input
from .validation import BatchOf

Support = Literal["none", "waiting", "supported", "refuted"]
router = Router(tags=["models"])


class PredictionSpec(Input):
    task: str
    model: str = Field(description="A new name is a new model. Give each version its own.")
    label: Value = None
    confidence: float | None = Field(None, description="The model's own, from 0 to 1.")
    probabilities: dict[str, float] | None = Field(
        None, description="By choice. Without a `label`, the likeliest is taken."
    )
    question: str = Field("", description="Its name. The first question, unless given.")


class PredictionsAdded(BaseModel):
    created: int
    changed: int


class Performance(BaseModel):
    accuracy: float | None = Field(description="Null until random checks have measured it.")
    low: float | None = Field(description="With `high`, its 90% interval.")
    high: float | None
    confusions: list[tuple[str, str, float]] = Field(
        description="The commonest: the truth, what was said, and its share of all answers."
    )
    checks: int = Field(description="How many random tasks the figures rest on.")
    population: int = Field(description="How many tasks those were drawn from.")


class BatchRecord(BaseModel):
    models: list[str]
    drawn_at: datetime
    tasks: int
    answered: int = Field(description="How many of its random checks have an answer.")
    agreed: int | None = Field(description="How many bear the models out, once all are in.")
    support: Support
    reopened: int = Field(description="How many tasks opened again when it lost its support.")


class ModelPerformance(Performance):
    weight: float = Field(description="Its share of what the models say together.")


class PeoplePerformance(Performance):
    disagree: bool = Field(description="With the models, in a way that only gold can decide.")
    support: Support = Field(description="Whether tasks may close on the newest predictions alone.")
    batches: list[BatchRecord] = Field(description="The latest, and those that failed lately.")


class ModelRecord(BaseModel):
    model: str
    retired: bool
    simulated: bool
    cost: float
    predictions: int
    questions: dict[str, ModelPerformance] = Field(description="By name, as of the last full fit.")


class ModelList(BaseModel):
    results: list[ModelRecord]
    people: dict[str, PeoplePerformance] = Field(description="Of one label, by question.")


class ModelChange(Input):
    retired: bool | None = Field(None, description="Its predictions stay, and count for nothing.")
    simulated: bool | None = Field(None, description="It is marked so wherever it is shown.")
    cost: Decimal | None = Field(None, description="In all, with up to eight decimals.")


@router.post("/projects/{slug}/predictions", response={201: PredictionsAdded})
def add_predictions(request: HttpRequest, slug: str, body: Body[BatchOf[PredictionSpec]]) -> Status:
    """Add all of these predictions, or none.

    A model's earlier prediction for the same task and question is replaced.
    """
    records = [PredictionRecord(**row.model_dump()) for row in body]
    added = imports.add(project=project_of(request, slug), predicted=records)
    counts = PredictionsAdded(created=added.predictions_created, changed=added.predictions_changed)
    return Status(201, counts)


@router.get("/projects/{slug}/models", response=ModelList)
def list_models(request: HttpRequest, slug: str) -> dict[str, Any]:
    project = project_of(request, slug)
    found, spent = reports.comparisons(project), reports.spending(project)
    return {
        "results": [
            _record(s, own.answers, found) for s, own in spent.items() if not s.is_text_model
        ],
        "people": {
            one.question.name: vars(one.people) | {"batches": _batches(project, one)}
            for one in found
        },
    }


def _batches(project: Project, comparison: reports.Comparison) -> list[dict[str, Any]]:
    return [
        {
            **vars(row.batch),
            "answered": row.answered,
            "agreed": row.agreed,
            "models": [source.name for source in row.sources],
            "drawn_at": row.batch.sample.created_at,
            "tasks": row.batch.sample.population,
        }
        for row in reports.batches(project, comparison)
    ]


@router.patch("/projects/{slug}/models/{path:name}", response=ModelRecord)
def change_model(request: HttpRequest, slug: str, name: str, body: ModelChange) -> dict[str, Any]:
    """Retire a model or bring it back, or say what it has cost."""
    given = project_of(request, slug).sources.filter(is_text_model=False)
    if not (source := matching(given, name=name).first()):
        raise HttpError(404, f"name: the project has no model {name[:100]!r}.")
    sources.update(source=source, **body.model_dump())
    return _record(source, source.predictions.count(), reports.comparisons(source.project))


def _record(source: Source, count: int, found: list[reports.Comparison]) -> dict[str, Any]:
    skills = {
        one.question.name: vars(row.skill)
        for one in found
        for row in one.models
        if row.source == source
    }
    return {**vars(source), "model": source.name, "predictions": count, "questions": skills}
