from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Status
from pydantic import BaseModel

from ..models import Sample
from ..services.errors import InvalidError, checking
from ..services.review import audits
from ..services.review import checking as checks
from ..web import downloads
from .access import project_of, requester, row_of, task_of
from .assignments import WorkersTask, as_shown
from .questions import Value
from .schemas import Input, Page, Paging, page_of

router = Router(tags=["audits"])


class NewAudit(Input):
    size: int = Field(description="How many closed tasks to draw.")
    question: str | None = Field(None, description="The question to audit, if not the main one.")


class AuditAnswer(Input):
    task: str
    label: Value = Field(description="It becomes gold. Null says that you can't tell.")


class AuditRecord(BaseModel):
    id: int
    question: str
    created_at: datetime
    size: int
    answered: int
    finished: bool
    next: WorkersTask | None = Field(
        default=None, description="The task to answer, while there is one."
    )
    accuracy: float | None = Field(
        default=None, description="Of all closed tasks, once it is finished."
    )
    low: float | None = Field(default=None, description="With `high`, a 95% interval.")
    high: float | None = None
    claimed: float | None = Field(default=None, description="The accuracy that the model claimed.")


class AuditPage(Page):
    results: list[AuditRecord]


def _shown(request: HttpRequest, audit: Sample) -> AuditRecord:
    record = AuditRecord(
        id=audit.pk,
        question=audit.project.form.by_id[audit.question].name,
        created_at=audit.created_at,
        size=audit.size,
        answered=audit.items.filter(answered=True).count(),
        finished=audit.finished,
    )
    if audit.finished:
        result = audits.result_of(audit)
        return record.model_copy(
            update={name: getattr(result, name) for name in ("accuracy", "low", "high", "claimed")}
        )
    item = checks.next_of(audit.items.all(), requester(request))
    if item and item.task:
        record.next = WorkersTask(**as_shown(item.task, downloads.file_url(request, item.task)))
    return record


@router.post("/projects/{slug}/audits", response={201: AuditRecord})
def start_audit(request: HttpRequest, slug: str, body: NewAudit) -> Status:
    """Start an audit. If one is already under way, it is returned instead."""
    project = project_of(request, slug)
    with checking("question"):
        question = project.form.named(body.question) if body.question else None
    audit = audits.start(
        project=project, size=body.size, question=question, user=requester(request)
    )
    return Status(201, _shown(request, audit))


@router.get("/projects/{slug}/audits", response=AuditPage)
def list_audits(request: HttpRequest, slug: str, paging: Query[Paging]) -> dict[str, Any]:
    return page_of(
        request, paging, audits.of(project_of(request, slug)), lambda row: _shown(request, row)
    )


@router.post("/projects/{slug}/audits/{id}/answers", response=AuditRecord)
def answer_audit(request: HttpRequest, slug: str, id: int, body: AuditAnswer) -> AuditRecord:
    """Answer the audit's `next` task, or change an earlier answer.

    The sample must be answered in order.
    """
    project = project_of(request, slug)
    audit = row_of(audits.of(project), id, "audit")
    if not (item := audit.items.filter(task=task_of(project, body.task, "task")).first()):
        raise InvalidError("task", "This task is not in the audit's sample.")
    checks.answer(
        item=item, choice="" if body.label is None else body.label, user=requester(request)
    )
    return _shown(request, audit)


@router.post("/projects/{slug}/audits/{id}/finish", response={200: AuditRecord, 204: None})
def finish_audit(request: HttpRequest, slug: str, id: int) -> Status:
    """Finish an audit, and drop the tasks that were not reached.

    An audit with no answers is deleted, and the status is then 204.
    """
    rows = audits.of(project_of(request, slug))
    audits.finish(audit=row_of(rows, id, "audit"))
    finished = rows.filter(pk=id).first()
    return Status(200, _shown(request, finished)) if finished else Status(204, None)
