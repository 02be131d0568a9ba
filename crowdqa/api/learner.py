from typing import Any, Literal

import numpy as np
from django.http import HttpRequest, HttpResponse
from ninja import Body, Field, File, Router, Status, UploadedFile
from pydantic import BaseModel

from ..formats.vectors import MAX_DIMENSIONS, checked, read_vectors
from ..services.errors import InvalidError, checking
from ..services.fitting import text_training
from ..services.forms import shorthand
from ..services.predictions import vectors
from ..services.reports import learner as reports
from ..web import downloads
from .access import project_of
from .schemas import Input
from .validation import BatchOf

router = Router(tags=["learner"])


class VectorSpec(Input):
    task: str
    vector: list[float] = Field(min_length=1, max_length=MAX_DIMENSIONS)


class VectorsStored(BaseModel):
    stored: int
    missing: int = Field(description="How many of the project's tasks still have no vector.")


class VectorsState(BaseModel):
    source: Literal["own", "encoder", "n-grams"] = Field(description="What the learner reads.")
    encoder: str
    dimensions: int
    done: int = Field(description="How many tasks have a vector, of the `wanted`.")
    wanted: int
    busy: bool = Field(description="Whether vectors are still being computed or compared.")
    problem: str = Field(description="Why the site's encoder could not be loaded.")
    note: str = Field(description="How many texts were longer than the encoder reads.")


class TrainingRecord(BaseModel):
    labels: int = Field(description="How many labels the project had.")
    held_out: float = Field(description="Agreement with people on tasks left out of training.")
    agreed: int = Field(description="On how many random checks it gave people's result.")
    answered: int = Field(description="How many of its random checks had a result.")


class QuestionLearner(BaseModel):
    method: str | None = Field(description="Null until it has trained.")
    refusal: str = Field(description="Why it has not trained.")
    has_classifier: bool = Field(description="Whether there is a classifier to download.")
    trainings: list[TrainingRecord]


class OpenTasks(BaseModel):
    checks: int = Field(description="Random checks that people have yet to settle.")
    waiting: int = Field(description="These close with no label if the checks support that.")
    unsure: int = Field(description="These need people, unless the learner grows surer of them.")


class LearnerState(BaseModel):
    busy: bool = Field(description="Whether it has vectors to compute or a training to do.")
    vectors: VectorsState
    questions: dict[str, QuestionLearner] = Field(description="Those that have it on, by name.")
    open: OpenTasks


@router.get("/projects/{slug}/learner", response=LearnerState)
def get_learner(request: HttpRequest, slug: str) -> dict[str, Any]:
    project = project_of(request, slug)
    reading = reports.reading(project)
    return {
        "busy": reading.busy or text_training.is_behind(project),
        "vectors": reading._asdict(),
        "questions": {
            one.question.name: {
                **one._asdict(),
                "method": one.quality.get("method"),
                "trainings": [point._asdict() for point in one.history],
            }
            for one in reports.learners(project)
        },
        "open": reports.work_left(project)._asdict(),
    }


@router.get("/projects/{slug}/classifier")
def get_classifier(request: HttpRequest, slug: str, question: str = "") -> HttpResponse:
    """Download a question's trained classifier, for `crowdqa classify`."""
    project = project_of(request, slug)
    with checking("question"):
        asked = shorthand.question(project.form, question)
    return downloads.classifier(project, asked)


@router.post("/projects/{slug}/vectors", response={201: VectorsStored})
def add_vectors(request: HttpRequest, slug: str, body: Body[BatchOf[VectorSpec]]) -> Status:
    """Give tasks your own vectors, which the learner then reads in place of the encoder's."""
    project = project_of(request, slug)
    if not body:
        raise InvalidError("body", "Give at least one vector.")
    seen: dict[str, int] = {}
    for index, row in enumerate(body):
        if seen.setdefault(row.task, index) != index:
            raise InvalidError("task", f"{row.task[:100]!r} is given twice.", index)
        if len(row.vector) != len(body[0].vector):
            cause = f"It has {len(row.vector)} numbers, and the first has {len(body[0].vector)}."
            raise InvalidError("vector", cause, index)
    with checking("vector"):
        file = checked([row.task for row in body], np.array([row.vector for row in body]))
    return Status(201, vectors.give(project=project, file=file)._asdict())


@router.post("/projects/{slug}/vectors/file", response={201: VectorsStored})
def import_vectors(request: HttpRequest, slug: str, file: File[UploadedFile]) -> Status:
    """Give tasks your own vectors from a Parquet, .npz or .npy file."""
    project = project_of(request, slug)
    with checking("file"):
        read = read_vectors(file)
    return Status(201, vectors.give(project=project, file=read)._asdict())


@router.delete("/projects/{slug}/vectors", response={204: None})
def remove_vectors(request: HttpRequest, slug: str) -> Status:
    """Delete your own vectors. The site's encoder then takes their place."""
    vectors.remove_own(project=project_of(request, slug))
    return Status(204, None)
