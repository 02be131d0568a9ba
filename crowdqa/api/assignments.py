"""Routes by which a requester's own front end, or a model, works as a named worker."""

from datetime import datetime
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from ninja import Field, Router, Status
from pydantic import BaseModel

from ..kinds import Cells, Form
from ..models import Assignment, Flag, Task, Worker
from ..models.validation import validate_storable
from ..services.errors import InvalidError, checking
from ..services.forms import questions, shorthand
from ..services.review import flags
from ..services.work import answers, assignments, history, leases, submissions, suggestions
from ..services.work.eligibility import NoWork
from ..web import downloads, task_display
from .access import assignment_of, worker_of
from .questions import Answers, AskedQuestion, Value
from .schemas import Input

router = Router(tags=["assignments"])
MOST_IN_A_BATCH = 200
_NOT_FOR_WORKERS = ("id", "main", "retired", "retired_choices", "text_model")


class Ask(Input):
    worker: str = Field(description="Created on first use.")
    among: list[str] | None = Field(
        None, max_length=10_000, description="Ids of the only tasks that this worker can do."
    )


class WorkersTask(BaseModel):
    """A task as a worker may see it, without its gold or anyone's labels."""

    id: str
    text: str
    fields: dict[str, str] = Field(description="Its extra columns among `shown_columns`.")
    image: str | None
    audio: str | None
    video: str | None
    choices: list[str]
    descriptions: dict[str, str] = Field(description="Of the choices that have one.")
    questions: list[AskedQuestion] = Field(
        description="Those asked, as a project has them, with the choices on offer."
    )


class Lease(BaseModel):
    id: int
    task: WorkersTask
    expires_at: datetime
    guidelines: int = Field(description="The present version, which the label will record.")
    swapped: bool = Field(description="Whether to show a pair's sides the other way round.")
    answers: Answers = Field(description="What the worker gave before a question was added.")
    suggestions: Answers = Field(description="What models suggest, if the project shows that.")


class Answer(Input):
    label: Value = None
    answers: Answers = {}
    swapped: bool = Field(
        False, description="A pair's sides were shown the other way. Answer in the task's order."
    )
    seconds: float | None = Field(None, ge=0, le=1e9, description="The time on it, if you know it.")
    assisted: bool | None = Field(
        None, description="A suggestion was in view. By default, whether one was sent."
    )


class BatchAnswer(Answer):
    id: int = Field(description="The assignment's.")


class Batch(Ask):
    count: int = Field(
        1, ge=0, le=MOST_IN_A_BATCH, description="How many tasks to hold afterwards."
    )
    answers: list[BatchAnswer] = Field([], max_length=MOST_IN_A_BATCH)


class NewFlag(Input):
    reason: Flag.Reason
    note: str = ""


class Answered(BaseModel):
    id: int
    label: Value
    answers: Answers


class BatchResult(Answered):
    status: int = Field(description="200 if it is stored, or else 404, 409 or 422.")
    detail: str | None = Field(description="Why it is not.")


class BatchDone(BaseModel):
    results: list[BatchResult]
    assignments: list[Lease]
    reason: str | None = Field(description="Why there is no work, if there is none.")


@router.post("/projects/{slug}/assignments", response={200: Lease, 204: None})
def assign(request: HttpRequest, response: HttpResponse, slug: str, body: Ask) -> Status:
    """Give a worker a task. They get the same one until they answer or skip it.

    With no work the status is 204, and the header `Crowdqa-Reason` says why: waiting, finished,
    paused, stopped, budget_spent, worker_cap, invitation_ended or consent_needed.
    """
    with checking("among"):
        validate_storable("".join(body.among or []))
    worker = worker_of(request, slug, body.worker)
    lease = assignments.assign(worker=worker, among=body.among)
    if isinstance(lease, NoWork):
        response["Crowdqa-Reason"] = lease.value
        return Status(204, None)
    return Status(200, _leases(request, [lease])[0])


@router.post("/projects/{slug}/assignments/batch", response=BatchDone)
def assign_batch(request: HttpRequest, slug: str, body: Batch) -> HttpResponse:
    """Store a worker's answers, and give them tasks until they hold `count`.

    Each answer has its own result, and sending a batch again is harmless.
    """
    with checking("among"):
        validate_storable("".join(body.among or []))
    worker = worker_of(request, slug, body.worker)
    results = _store(worker, body.answers)
    found = (
        assignments.assign_many(worker=worker, count=body.count, among=body.among)
        if body.count
        else []
    )
    held, reason = ([], found.value) if isinstance(found, NoWork) else (found, None)
    # The schema is for the docs. Checking every task against it would double the request's time.
    return JsonResponse(
        {"results": results, "assignments": _leases(request, held), "reason": reason}
    )


def _store(worker: Worker, given: list[BatchAnswer]) -> list[dict[str, Any]]:
    own, results, valid = leases.own(worker, (one.id for one in given)), {}, {}
    for place, one in enumerate(given):
        try:
            if one.id in own:
                valid[place] = _submission(own[one.id], one)
            else:
                results[place] = _refusal(404, f"id: this worker has no assignment {one.id}.")
        except InvalidError as error:
            results[place] = _refusal(422, str(error))
    for (place, sent), outcome in zip(
        valid.items(), answers.store_all(list(valid.values())), strict=True
    ):
        if isinstance(outcome, Exception):
            results[place] = _refusal(
                422 if isinstance(outcome, InvalidError) else 409, str(outcome)
            )
        else:
            results[place] = {"status": 200, **_stored(sent.assignment, outcome), "detail": None}
    return [{"id": one.id, **results[place]} for place, one in enumerate(given)]


def _submission(assignment: Assignment, body: Answer) -> answers.Submission:
    given = shorthand.answers(assignment.task.project.form, body.label, body.answers)
    return answers.Submission(assignment, given, body.swapped, body.seconds, assisted=body.assisted)


def _refusal(status: int, detail: str) -> dict[str, Any]:
    return {"status": status, "label": None, "answers": {}, "detail": detail}


def _stored(assignment: Assignment, cells: Cells) -> dict[str, Any]:
    form = assignment.task.project.form
    given = form.values(cells)
    return {"label": given.get(form.main.name), "answers": given}


def _leases(request: HttpRequest, held: list[Assignment]) -> list[dict[str, Any]]:
    before = history.given_before([one for one in held if len(one.task.project.form) > 1])
    asked, suggested = cache(_asked), suggestions.send(held)

    def shown(lease: Assignment) -> dict[str, Any]:
        task = lease.task
        path = reverse("crowdqa-api:get_file", args=[lease.pk]) if task.file else ""
        return {
            "id": lease.pk,
            "task": as_shown(task, path and request.build_absolute_uri(path), asked(task.form)),
            "expires_at": lease.expires_at,
            "guidelines": task.project.guidelines_version,
            "swapped": submissions.is_swapped(lease.worker_id, task),
            "answers": task.form.values(before.get(task.pk, {})),
            "suggestions": task.form.values(suggested.get(task.pk, {})),
        }

    return list(map(shown, held))


def as_shown(
    task: Task, file_url: str, asked: list[dict[str, Any]] | None = None
) -> dict[str, Any]:
    """Return the fields of a WorkersTask."""
    subject, form = task_display.for_program(task, file_url), task.form
    return {
        "id": task.key,
        "text": subject.text,
        "fields": subject.fields,
        "choices": form.main.offered,
        "descriptions": getattr(form.main, "descriptions", {}),
        **{name: getattr(subject, name) or None for name in Task.URLS},
        "questions": asked or _asked(form),
    }


def _asked(form: Form) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in spec.items() if name not in _NOT_FOR_WORKERS}
        | ({"choices": question.offered} if "choices" in spec else {})
        for question, spec in zip(form, questions.specs_of(form), strict=True)
        if not question.retired
    ]


@router.put("/assignments/{id}/label", response=Answered)
def answer(request: HttpRequest, id: int, body: Answer) -> Answered:
    """Store an answer. Sending it again is harmless, and a different one replaces it at no cost.

    The status is 409 if it comes too late, or if the worker may not work now.
    """
    assignment = assignment_of(request, id)
    stored = answers.store(**_submission(assignment, body)._asdict())
    return Answered(id=id, **_stored(assignment, stored))


@router.post("/assignments/{id}/skip", response={204: None})
def skip(request: HttpRequest, id: int) -> Status:
    assignments.skip(assignment=assignment_of(request, id))
    return Status(204, None)


@router.delete("/assignments/{id}/skip", response={204: None})
def undo_skip(request: HttpRequest, id: int) -> Status:
    """Let the worker be offered a skipped task again. They can also simply answer it."""
    skipped = assignment_of(request, id)
    assignments.undo_skips(project=skipped.task.project, skips=Assignment.objects.filter(pk=id))
    return Status(204, None)


@router.post("/assignments/{id}/flag", response={204: None})
def flag(request: HttpRequest, id: int, body: NewFlag) -> Status:
    """Send the task to the review queue. Unless it is answered, it is skipped too."""
    flags.add(assignment=assignment_of(request, id), reason=body.reason, note=body.note)
    return Status(204, None)


@router.get("/assignments/{id}/file")
def get_file(request: HttpRequest, id: int) -> HttpResponseBase:
    """Download the task's uploaded image, audio or video."""
    return downloads.task_file(request, assignment_of(request, id).task)
