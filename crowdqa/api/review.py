from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from ninja import Field, Query, Router, Status
from pydantic import BaseModel

from ..kinds import not_a_choice
from ..models import Flag
from ..services import results
from ..services.errors import ConflictError, InvalidError
from ..services.forms import shorthand
from ..services.review import decisions, queue
from ..services.tasks import referrals
from ..services.tasks.task_filter import CONSENSUS
from .access import project_of, requester, row_of, task_of
from .filters import Filtered, filter_of
from .questions import Answers, Value
from .schemas import Input, Page, Paging, page, page_of

router = Router(tags=["review"])


class DoubtedAnswer(BaseModel):
    reason: str
    label: Value
    confidence: float | None
    suggested: Value


class InDoubt(BaseModel):
    task: str
    reasons: list[str]
    label: Value
    confidence: float | None
    suggested: Value = Field(description="The answer that the doubt points to, if any.")
    questions: dict[str, DoubtedAnswer] = Field(description="Only those in doubt, by name.")


class ReviewPage(Page):
    results: list[InDoubt]


class FlagRecord(BaseModel):
    task: str
    worker: str
    reason: str
    note: str
    resolved: bool
    created_at: datetime


class FlagPage(Page):
    results: list[FlagRecord]


class NewDecision(Input):
    task: str
    label: Value = Field(None, description="It becomes gold. Null only dismisses the task's flags.")
    answers: Answers = {}


class DecisionMade(BaseModel):
    id: int | None = Field(description="For undoing it. Null if it changed nothing.")


def flag_record(flag: Flag) -> FlagRecord:
    fields = {name: getattr(flag, name) for name in ("reason", "note", "resolved", "created_at")}
    return FlagRecord(task=flag.task.key, worker=flag.worker.name, **fields)


def _in_doubt(
    row: dict[str, Any], found: list[results.QuestionResult], doubted: list[results.QuestionResult]
) -> InDoubt:
    def shown(result: results.QuestionResult) -> dict[str, Any]:
        suggested = result.question.value(result.suggested) if result.suggested else None
        return {"label": result.value, "confidence": result.confidence, "suggested": suggested}

    raised = [reason for reason in (queue.REQUESTED, queue.FLAGGED) if row[reason]]
    return InDoubt(
        task=row["task__key"],
        reasons=list(filter(None, [*raised, row["review_reason"]])),
        questions={
            one.question.name: DoubtedAnswer(reason=one.review_reason, **shown(one))
            for one in doubted
        },
        **shown(next(result for result in found if result.question.main)),
    )


@router.get("/projects/{slug}/review", response=ReviewPage)
def list_review(
    request: HttpRequest, slug: str, paging: Query[Paging], tasks: Query[Filtered], reason: str = ""
) -> dict[str, Any]:
    """List the review queue in the order of the tasks, perhaps for only one `reason`."""
    project = project_of(request, slug)
    if reason and reason not in queue.REASONS:
        raise InvalidError("reason", not_a_choice(reason, list(queue.REASONS)))
    flagged = Exists(Flag.objects.filter(task=OuterRef("pk"), resolved=False))
    requested = Exists(referrals.requested(project).filter(task=OuterRef("pk")))
    wanted = filter_of(request, project, "reason", *Paging.model_fields)
    waiting = queue.waiting(project, reason).filter(
        wanted.condition(CONSENSUS), pk__gt=paging.cursor
    )
    marked = waiting.annotate(flagged=flagged, requested=requested).order_by("pk")
    columns = (*results.fields(project.form), "review_reason", "flagged", "requested", "task__key")
    rows: list[Any] = list(marked.values(*columns)[: paging.limit + 1])
    found = {row["pk"]: own for row, own in zip(rows, results.of_rows(project, rows), strict=True)}
    doubted = queue.in_doubt(found)
    listed = [(row["pk"], _in_doubt(row, found[row["pk"]], doubted[row["pk"]])) for row in rows]
    return page(request, paging, listed)


@router.get("/projects/{slug}/flags", response=FlagPage)
def list_flags(
    request: HttpRequest,
    slug: str,
    paging: Query[Paging],
    tasks: Query[Filtered],
    resolved: bool | None = None,
) -> dict[str, Any]:
    project = project_of(request, slug)
    wanted = filter_of(request, project, "resolved", *Paging.model_fields)
    rows = project.flags.filter(wanted.condition("task__"))
    rows = rows.select_related("task", "worker").defer("task__text")
    return page_of(
        request, paging, rows if resolved is None else rows.filter(resolved=resolved), flag_record
    )


@router.post("/projects/{slug}/decisions", response={201: DecisionMade})
def decide(request: HttpRequest, slug: str, body: NewDecision) -> Status:
    """Decide a task's answers as a reviewer does, under the name of the token's user."""
    task, user = task_of(project_of(request, slug), body.task, "task"), requester(request)
    given = shorthand.answers(task.project.form, body.label, body.answers)
    if not body.model_fields_set & {"label", "answers"}:
        raise InvalidError("label", "Give `label` or `answers`. A null label dismisses the flags.")
    made = (
        decisions.decide(task=task, answers=given, user=user)
        if given
        else decisions.dismiss_flags(task=task, user=user)
    )
    return Status(201, DecisionMade(id=made.pk if made else None))


@router.delete("/projects/{slug}/decisions/{id}", response={204: None})
def undo_decision(request: HttpRequest, slug: str, id: int) -> Status:
    """Undo one of your own decisions. The gold and the flags come back as they were."""
    own = decisions.undoable(project_of(request, slug), requester(request))
    if not decisions.undo(decision=row_of(own, id, "decision of yours")):
        raise ConflictError("This task's gold has been changed since, so it stays as it is.")
    return Status(204, None)
