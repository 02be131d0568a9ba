from datetime import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Body, Field, Query, Router, Status
from pydantic import BaseModel

from ..formats import TaskRecord
from ..formats.column_types import typed, value_of, values_of, with_type
from ..kinds import Form
from ..models import Decision, FormerLabel, Label, Task
from ..services.errors import checking
from ..services.forms import values
from ..services.ledger import ending
from ..services.review import explanations
from ..services.tasks import marked_content, selections, tasks
from ..services.tasks.task_diffs import OnEdit
from ..services.transfer import imports
from ..web import downloads
from .access import project_of, task_of
from .filters import Filtered, filter_of
from .questions import Answers, QuestionResult, Value
from .review import FlagRecord, flag_record
from .schemas import (
    Content,
    DescribedAs,
    Extra,
    ExtraTypes,
    Input,
    Page,
    Paging,
    extra_types,
    page_of,
)
from .validation import BatchOf

router = Router(tags=["tasks"])
_Result = Annotated[dict[str, Any], DescribedAs(lambda: QuestionResult)]


class TaskSpec(Input):
    id: str = Field(description="Your own name for the task.")
    text: Content | None = None
    image: str | None = Field(None, description="An http or https URL.")
    audio: str | None = Field(None, description="An http or https URL.")
    video: str | None = Field(None, description="An http or https URL.")
    choices: list[str] | None = Field(None, description="Its own, in place of the project's.")
    question_choices: dict[str, list[str]] = Field(
        {}, description="Its own choices for any question that takes one choice, by name."
    )
    gold: Value = None
    gold_answers: Answers = {}
    extra: dict[str, Extra] = Field(
        {}, description="Any JSON values, which come back as sent. Workers see `shown_columns`."
    )
    extra_types: ExtraTypes = {}
    priority: int | None = Field(None, description="Higher is labelled first. It starts at 0.")


class TaskPage(Page):
    results: list[TaskSpec]


class TasksAdded(BaseModel):
    created: int
    updated: int
    kept: int = Field(description="Tasks where a reviewer's decision stays in place of your gold.")
    warnings: list[str] = Field(default=[], description="Present if the project is finished.")


class Search(Filtered):
    search: str = Field(
        "", max_length=500, description="A part of its id, text or any extra column."
    )
    extra: list[str] = Field(
        [], max_length=20, description="COLUMN=VALUE. It can be given several times."
    )


class TaskChange(Input):
    """An edit of a task. Only the fields that are given change."""

    gold: Value = Field(None, description="Null leaves the task to the crowd again.")
    gold_answers: Answers = {}
    text: Content | None = None
    image: str | None = None
    audio: str | None = None
    video: str | None = None
    extra: dict[str, Extra] = Field({}, description="The columns that change.")
    priority: int = 0
    practice: bool = False
    explanation: str | None = None
    on_edit: OnEdit | None = Field(
        None, description="Needed to edit what workers saw of a labelled task."
    )


class Vote(BaseModel):
    worker: str
    label: Value
    answers: Answers
    guidelines: int | None
    share: float | None = Field(
        None, description="Of the evidence on the main question. Null if it doesn't count."
    )


class FormerVote(Vote):
    text: str | None = Field(
        description="The task's text at the time, if its spans refer to another than today's."
    )


class Decided(BaseModel):
    reviewer: str
    question: str | None
    label: Value = Field(description="Null if it only dismissed flags.")
    created_at: datetime


class TaskDetails(TaskSpec):
    file: str | None = Field(description="The URL of its uploaded image, audio or video.")
    practice: bool
    explanation: str
    label: Value
    answers: dict[str, _Result] = Field(description="As in the consensus.")
    confidence: float | None
    closed: str | None
    review_reason: str | None
    labels: list[Vote] = Field(description="These lists hold the first 100.")
    former_labels: list[FormerVote]
    flags: list[FlagRecord]
    decisions: list[Decided]


@router.post("/projects/{slug}/tasks", response={201: TasksAdded}, exclude_defaults=True)
def add_tasks(request: HttpRequest, slug: str, body: Body[BatchOf[TaskSpec]]) -> Status:
    """Add all of these tasks, or none. A task that is sent again is not added again.

    It takes any new gold, except where a reviewer has decided the answer. PATCH overrules that.
    """
    project = project_of(request, slug)
    records = [
        TaskRecord(
            key=task.id,
            text=task.text or "",
            image=task.image or "",
            audio=task.audio or "",
            video=task.video or "",
            priority=task.priority,
            choices=tuple(task.choices or ()),
            question_choices={name: tuple(own) for name, own in task.question_choices.items()},
            gold=values.main_cell(project.form, task.gold, "gold", index),
            gold_answers=values.cells(project.form, task.gold_answers, "gold_answers", index),
            extra=_extra_cells(task, index),
        )
        for index, task in enumerate(body)
    ]
    added = imports.add(project=project, records=records)
    counts = TasksAdded(created=added.tasks_created, updated=added.tasks_updated, kept=added.kept)
    counts.warnings = ending.warnings(project)
    return Status(201, counts)


def _extra_cells(task: TaskSpec, index: int) -> dict[str, str]:
    cells = {name: typed(value) for name, value in task.extra.items()}
    for name, kind in task.extra_types.items():
        with checking(f"extra.{name[:100]}", index):
            if not isinstance(text := task.extra.get(name), str):
                raise ValueError(f"`extra_types` says that this is a {kind}, so it must be text.")
            cells[name] = typed(value_of(with_type(text, kind)))
    return cells


@router.get("/projects/{slug}/tasks", response=TaskPage)
def list_tasks(
    request: HttpRequest, slug: str, paging: Query[Paging], wanted: Query[Search]
) -> dict[str, Any]:
    project = project_of(request, slug)
    rows = project.tasks.filter(filter_of(request, project, *Paging.model_fields).condition())
    return page_of(request, paging, rows.prefetch_related("gold"), _shown)


@router.get("/projects/{slug}/tasks/{path:id}", response=TaskDetails)
def get_task(request: HttpRequest, slug: str, id: str) -> TaskDetails:
    """Get everything that is known about one task."""
    task = task_of(project_of(request, slug), id)
    known = explanations.of(task)
    form = task.form
    main, votes = next((q.result, q.votes) for q in known.questions if q.result.question.main)
    shares = {vote.label: vote.share for vote in votes}
    weightiest = sorted(known.labels, key=lambda label: -(shares.get(label) or 0))
    return TaskDetails(
        **dict(_shown(task)),
        file=downloads.file_url(request, task) or None,
        practice=task.practice,
        explanation=task.explanation,
        label=main.value,
        answers={one.result.question.name: one.result.record() for one in known.questions},
        confidence=main.confidence,
        closed=known.consensus.closed or None,
        review_reason=known.consensus.review_reason or None,
        labels=[_vote(form, label, shares.get(label)) for label in weightiest],
        former_labels=[_former_vote(task, label) for label in known.former],
        flags=list(map(flag_record, known.flags)),
        decisions=[_decided(form, row) for row in known.decisions],
    )


def _decided(form: Form, row: Decision) -> Decided:
    question = form.by_id[row.question] if row.choice else None
    return Decided(
        reviewer=row.reviewer,
        question=question.name if question else None,
        label=question.value(row.choice) if question else None,
        created_at=row.created_at,
    )


def _former_vote(task: Task, label: FormerLabel) -> FormerVote:
    text = marked_content.text_at(task, label.updated_at)
    return FormerVote(
        **dict(_vote(task.form, label, None)), text=None if text == task.text else text
    )


def _vote(form: Form, label: Label | FormerLabel, share: float | None) -> Vote:
    given = form.values(label.cells)
    return Vote(
        worker=label.worker.name,
        label=given.get(form.main.name),
        answers=given,
        guidelines=label.guidelines,
        share=share,
    )


@router.patch("/projects/{slug}/tasks/{path:id}", response=TaskSpec, summary="Change Task")
def set_gold(request: HttpRequest, slug: str, id: str, body: TaskChange) -> TaskSpec:
    """Edit a task, or set or clear its gold."""
    task = task_of(project_of(request, slug), id)
    form = task.project.form
    given = body.model_dump(exclude_unset=True, exclude={"on_edit", "gold", "gold_answers"})
    fields = {name: "" if value is None else value for name, value in given.items()}
    fields["extra"] = {name: typed(value) for name, value in body.extra.items()}
    cells = values.cells(form, body.gold_answers, "gold_answers")
    new_gold = {form.named(name).id: cells.get(name, "") for name in body.gold_answers}
    if "gold" in body.model_fields_set and not new_gold.get(form.main.id):
        new_gold[form.main.id] = values.main_cell(form, body.gold, "gold")
    return _shown(tasks.update(task=task, on_edit=body.on_edit, new_gold=new_gold, **fields))


@router.delete("/projects/{slug}/tasks/{path:id}", response={204: None})
def delete_task(request: HttpRequest, slug: str, id: str) -> Status:
    """Delete a task with its labels. What they cost stays spent."""
    task = task_of(project_of(request, slug), id)
    selections.delete(tasks=Task.objects.filter(pk=task.pk))
    return Status(204, None)


def _shown(task: Task) -> TaskSpec:
    form = task.project.form
    known = form.values({row.question: row.cell for row in task.gold.all()})
    own = {q.name: task.choices[str(q.id)] for q in form if str(q.id) in task.choices}
    extra = values_of(task.extra, task.extra_types)
    return TaskSpec(
        id=task.key,
        text=task.text,
        image=task.image or None,
        audio=task.audio or None,
        video=task.video or None,
        priority=task.priority,
        choices=own.pop(form.main.name, None),
        question_choices=own,
        gold=known.get(form.main.name),
        gold_answers={name: value for name, value in known.items() if name != form.main.name},
        extra=extra,
        extra_types=extra_types(extra),
    )
