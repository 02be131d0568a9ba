from django.http import HttpRequest
from ninja import Body, Field, Router, Status
from pydantic import BaseModel

from ..formats import Labels, TaskRecord
from ..services.forms import values
from ..services.transfer import imports
from .access import project_of
from .questions import Answers, Value
from .schemas import Input
from .tasks import TasksAdded
from .validation import BatchOf

router = Router(tags=["labels"])


class LabelSpec(Input):
    task: str
    worker: str
    label: Value = None
    answers: Answers = {}
    seconds: float | None = Field(None, ge=0, le=1e9)
    assisted: bool = Field(False, description="It was given with a model's suggestion in view.")
    swapped: bool | None = Field(
        None,
        description="A pair's sides were shown the other way round. Answer in the task's order.",
    )


class LabelsAdded(BaseModel):
    created: int
    changed: int


@router.post("/projects/{slug}/labels", response={201: LabelsAdded})
def add_labels(request: HttpRequest, slug: str, body: Body[BatchOf[LabelSpec]]) -> Status:
    """Add labels that were bought elsewhere, all or none. They cost no budget.

    If a worker answers the same question twice, the last answer counts.
    """
    project = project_of(request, slug)
    form = project.form
    columns = Labels(
        task=[row.task for row in body],
        worker=[row.worker for row in body],
        label=[values.main_cell(form, row.label, "label", at) for at, row in enumerate(body)],
        answers=[values.cells(form, row.answers, "answers", at) for at, row in enumerate(body)],
        seconds=[row.seconds for row in body],
        assisted=[row.assisted for row in body],
        swapped=[row.swapped for row in body],
    )
    added = imports.add(project=project, labels=columns)
    return Status(201, LabelsAdded(created=added.labels_created, changed=added.labels_changed))


class GoldSpec(Input):
    task: str
    label: Value = None
    answers: Answers = {}


@router.post("/projects/{slug}/gold", response={201: TasksAdded}, exclude_defaults=True)
def add_gold(request: HttpRequest, slug: str, body: Body[BatchOf[GoldSpec]]) -> Status:
    """Give tasks their known answers, all or none. Every task must exist.

    Where a reviewer has decided the answer, that stays, and the task is counted in `kept`.
    """
    project = project_of(request, slug)
    records = [
        TaskRecord(
            key=row.task,
            gold=values.main_cell(project.form, row.label, "label", at),
            gold_answers=values.cells(project.form, row.answers, "answers", at),
        )
        for at, row in enumerate(body)
    ]
    added = imports.add_gold(project=project, records=records)
    return Status(201, TasksAdded(created=0, updated=added.tasks_updated, kept=added.kept))
