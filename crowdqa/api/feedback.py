"""What a worker got wrong, whom they agree with, and what they have been told."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Status
from pydantic import BaseModel

from ..models import Comment, Project
from ..services.people import comments
from ..services.reports import worker_record
from .access import known_worker, project_of, requester, row_of, task_of
from .questions import Value
from .schemas import Input, Page, Paging, page, page_of, refuse_other_parameters

router = Router(tags=["workers"])


class WrongAnswer(BaseModel):
    question: str
    label: Value
    truth: Value
    against: Literal["gold", "reviewer"]


class WrongLabel(BaseModel):
    task: str
    mistakes: list[WrongAnswer]


class MistakePage(Page):
    results: list[WrongLabel]


class Agreement(BaseModel):
    worker: str
    tasks: int = Field(description="How many both answered, of the worker's latest 1,000.")
    agreement: float


class NewComment(Input):
    task: str
    text: str
    workers: list[str] | None = Field(
        None,
        max_length=1000,
        description="By default, those whose flag has no reply or whose answer differs from gold.",
    )


class CommentChange(Input):
    read: Literal[True]


class CommentRecord(BaseModel):
    id: int
    task: str
    worker: str
    about: Literal["flag", "answer"]
    author: str
    text: str
    created_at: datetime
    read_at: datetime | None


class CommentPage(Page):
    results: list[CommentRecord]


@router.get("/projects/{slug}/worker-mistakes", response=MistakePage)
def list_mistakes(
    request: HttpRequest, slug: str, worker: str, paging: Query[Paging]
) -> dict[str, Any]:
    """List a worker's labels that differ from gold or from a reviewer, the latest first."""
    own = known_worker(project_of(request, slug), worker, "worker")
    refuse_other_parameters(request, *Paging.model_fields, "worker")
    found = worker_record.mistakes(own, before=paging.cursor, most=paging.limit + 1)
    rows = [
        (wrong[0].label_id, WrongLabel(task=wrong[0].task.key, mistakes=list(map(_wrong, wrong))))
        for wrong in found
    ]
    return page(request, paging, rows)


@router.get("/projects/{slug}/worker-agreement", response=list[Agreement])
def list_agreement(request: HttpRequest, slug: str, worker: str) -> list[Agreement]:
    """Say how far a worker agrees with each colleague who answered the same tasks."""
    own = known_worker(project_of(request, slug), worker, "worker")
    refuse_other_parameters(request, "worker")
    return [
        Agreement(worker=one.worker.name, tasks=one.tasks, agreement=round(one.agreement, 6))
        for one in worker_record.colleagues(own)
    ]


@router.post("/projects/{slug}/comments", response={201: list[CommentRecord]})
def send_comment(request: HttpRequest, slug: str, body: NewComment) -> Status:
    """Answer workers' flags on a task, or comment on their answers. Each gets a comment."""
    project = project_of(request, slug)
    task = task_of(project, body.task, "task")
    workers = (
        comments.most_concerned(task)
        if body.workers is None
        else [known_worker(project, name, "workers") for name in body.workers]
    )
    sent = comments.send(task=task, user=requester(request), workers=workers, text=body.text)
    return Status(201, list(map(_record, sent)))


@router.get("/projects/{slug}/comments", response=CommentPage)
def list_comments(
    request: HttpRequest,
    slug: str,
    paging: Query[Paging],
    worker: str | None = None,
    read: bool | None = None,
) -> dict[str, Any]:
    """List the comments. A front end of your own can show a worker those that they haven't read."""
    project = project_of(request, slug)
    refuse_other_parameters(request, *Paging.model_fields, "worker", "read")
    rows = _comments(project)
    if worker is not None:
        rows = rows.filter(worker=known_worker(project, worker, "worker"))
    if read is not None:
        rows = rows.filter(read_at__isnull=not read)
    return page_of(request, paging, rows, _record)


@router.patch("/projects/{slug}/comments/{id}", response=CommentRecord)
def read_comment(request: HttpRequest, slug: str, id: int, body: CommentChange) -> CommentRecord:
    """Note that the worker has read a comment."""
    rows = _comments(project_of(request, slug))
    comments.mark_read(worker=row_of(rows, id, "comment").worker, ids=[id])
    return _record(row_of(rows, id, "comment"))


@router.delete("/projects/{slug}/comments/{id}", response={204: None})
def withdraw_comment(request: HttpRequest, slug: str, id: int) -> Status:
    comments.withdraw(comment=row_of(project_of(request, slug).comments.all(), id, "comment"))
    return Status(204, None)


def _comments(project: Project) -> Any:
    return project.comments.select_related("task", "worker").defer("task__text")


def _wrong(mistake: worker_record.Mistake) -> WrongAnswer:
    question = mistake.question
    return WrongAnswer(
        question=question.name,
        label=question.value(mistake.cell),
        truth=question.value(mistake.truth),
        against="reviewer" if mistake.by_reviewer else "gold",
    )


def _record(comment: Comment) -> CommentRecord:
    names = ("about", "author", "text", "created_at", "read_at")
    own = {name: getattr(comment, name) for name in names}
    return CommentRecord(id=comment.pk, task=comment.task.key, worker=comment.worker.name, **own)
