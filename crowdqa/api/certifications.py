from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from ninja import Field, Query, Router, Schema, Status
from pydantic import BaseModel

from inference.certification.run import Verdict

from ..models import Certification, Project
from ..services.errors import InvalidError, checking
from ..services.review import certificates, certifications, staleness
from ..services.samples import drawing
from ..web import downloads
from .access import project_of, requester, row_of, task_of
from .assignments import WorkersTask, as_shown
from .questions import Value
from .schemas import Input, Page, Paging, page_of

router = Router(tags=["certifications"])
_OFFERED = 20
_STATES = {Verdict.CHECKING: "checking", Verdict.CERTIFIED: "ready", Verdict.FAILED: "failed"}


class NewCertification(Input):
    accuracy: float = Field(0.95, description="The share of labels that must be right.")
    risk: float = Field(0.05, description="The chance of ending with a false claim.")
    question: str | None = Field(None, description="The question to certify, if not the main one.")
    without_mine: bool = Field(
        False, description="Leave out the tasks that you labelled or decided, and so can't check."
    )


class ForecastQuery(NewCertification, Schema):
    pass


class CertificationForecast(BaseModel):
    accuracy: float
    checks: int
    seconds: float


class CertificationOutlook(BaseModel):
    tasks: int = Field(description="Those with an answer, which a certificate would cover.")
    gold: int
    left_out: int
    set_aside: int = Field(description="Those that `without_mine` leaves out.")
    forecasts: list[CertificationForecast]


class CertificationAnswer(Input):
    task: str
    label: Value = Field(description="It becomes gold. Null says that you can't tell.")


class ChangesSince(BaseModel):
    answers: int
    edited: int
    deleted: int
    added: int


class CertificationRecord(BaseModel):
    id: int
    question: str | None = Field(description="Null if it has been removed.")
    accuracy: float
    risk: float
    created_at: datetime
    tasks: int
    state: Literal["checking", "ready", "failed", "issued", "abandoned"]
    checked: int = 0
    expected_left: int = Field(0, description="An estimate that leaves out the latest answers.")
    next: list[WorkersTask] = Field([], description="Tasks for you to answer, in any order.")
    for_others: list[str] = Field(
        [],
        description="When `next` is empty, the drawn tasks that you labelled or decided. Someone "
        "else must answer them, unless you send null to count them as wrong.",
    )
    changes: ChangesSince | None = Field(None, description="Since it was issued. Not in lists.")


class CertificationPage(Page):
    results: list[CertificationRecord]


def _shown(request: HttpRequest, one: Certification, *, changes: bool = True) -> dict[str, Any]:
    question = one.project.form.by_id.get(one.sample.question)
    record = {
        **{name: getattr(one, name) for name in ("id", "accuracy", "risk", "state")},
        "question": question and question.name,
        "created_at": one.sample.created_at,
        "tasks": one.sample.population,
        "checked": one.checked or 0,
    }
    if one.issued:
        record["checked"] = certificates.of(one).counts.checked
        record["changes"] = staleness.changes_since(one)._asdict() if changes else None
    elif one.state == Certification.State.UNDER_WAY:
        state = certifications.progress(one)
        own, for_others = certifications.wanted(one, state, requester(request))
        tasks = [item.task for item in own[: min(state.ahead, _OFFERED)] if item.task]
        record |= {
            "state": _STATES[state.verdict],
            "checked": state.checked,
            "expected_left": state.expected_left,
            "next": [as_shown(task, downloads.file_url(request, task)) for task in tasks],
            "for_others": [item.task.key for item in for_others if item.task and not own],
        }
    return record


def _claim(request: HttpRequest, project: Project, given: NewCertification) -> dict[str, Any]:
    with checking("question"):
        named = project.form.named(given.question) if given.question else None
    return {
        "question": drawing.question_of(project, named),
        "accuracy": given.accuracy,
        "risk": given.risk,
        "checker": requester(request) if given.without_mine else None,
    }


def _all(request: HttpRequest, slug: str) -> QuerySet[Certification]:
    return project_of(request, slug).certifications.select_related("sample")


def _found(request: HttpRequest, slug: str, id: int) -> Certification:
    return row_of(_all(request, slug), id, "certification")


@router.get("/projects/{slug}/certifications/forecast", response=CertificationOutlook)
def forecast_certification(
    request: HttpRequest, slug: str, claim: Query[ForecastQuery]
) -> dict[str, Any]:
    """Forecast the checks and the time needed for this accuracy, and for 90, 95 and 99%."""
    project = project_of(request, slug)
    found = certifications.outlook(project, **_claim(request, project, claim))
    return {**found._asdict(), "forecasts": [one._asdict() for one in found.forecasts]}


@router.post("/projects/{slug}/certifications", response={201: CertificationRecord})
def start_certification(request: HttpRequest, slug: str, body: NewCertification) -> Status:
    """Freeze the results, and start certifying them. Only one can be under way in a project."""
    project = project_of(request, slug)
    one = certifications.start(project=project, **_claim(request, project, body))
    return Status(201, _shown(request, one))


@router.get("/projects/{slug}/certifications", response=CertificationPage)
def list_certifications(request: HttpRequest, slug: str, paging: Query[Paging]) -> dict[str, Any]:
    rows = _all(request, slug)
    return page_of(request, paging, rows, lambda row: _shown(request, row, changes=False))


@router.get("/projects/{slug}/certifications/{id}", response=CertificationRecord)
def get_certification(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    return _shown(request, _found(request, slug, id))


@router.post("/projects/{slug}/certifications/{id}/answers", response=CertificationRecord)
def answer_certification(
    request: HttpRequest, slug: str, id: int, body: CertificationAnswer
) -> dict[str, Any]:
    """Answer one of the certification's `next` tasks, or change an earlier answer."""
    one = _found(request, slug, id)
    task = task_of(one.project, body.task, "task")
    if not (item := one.sample.items.filter(task=task).first()):
        raise InvalidError("task", "This task is not among the frozen results.")
    choice = "" if body.label is None else body.label
    certifications.answer(item=item, choice=choice, user=requester(request))
    return _shown(request, one)


@router.post("/projects/{slug}/certifications/{id}/issue", response=CertificationRecord)
def issue_certificate(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    """Issue the certificate, once the state is `ready`. Sending this again changes nothing."""
    if not (one := _found(request, slug, id)).issued:
        certificates.issue(certification=one)
    return _shown(request, one)


@router.post("/projects/{slug}/certifications/{id}/abandon", response=CertificationRecord)
def abandon_certification(request: HttpRequest, slug: str, id: int) -> dict[str, Any]:
    """Abandon a certification. Its answers stay as gold, and the next one is tested harder."""
    if (one := _found(request, slug, id)).state != Certification.State.ABANDONED:
        certifications.abandon(certification=one)
    return _shown(request, one)


@router.get("/projects/{slug}/certifications/{id}/files/{name}")
def get_certified_file(
    request: HttpRequest,
    slug: str,
    id: int,
    name: Literal["certificate.json", "certified.csv", "card.md"],
) -> StreamingHttpResponse:
    return downloads.certified(_found(request, slug, id), name)
