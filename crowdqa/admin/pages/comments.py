"""Writing to the workers who flagged or labelled a task."""

from typing import NamedTuple
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from ...models import Flag, Gold, Project, Task, Worker
from ...models.team import MAX_COMMENT_LENGTH
from ...services.errors import ConflictError, InvalidError
from ...services.people import comments as service
from ...services.tasks import gold
from .. import access
from . import frame
from .catalogue import REQUESTER

_MOST_LISTED = 100


class Recipient(NamedTuple):
    worker: Worker
    said: str
    flag: Flag | None
    is_ticked: bool


@require_http_methods(["GET", "HEAD", "POST"])
def comments(request: HttpRequest, project: Project, task_id: int) -> HttpResponse:
    task, given = get_object_or_404(project.tasks, pk=task_id), request.POST
    everyone, problem = list(service.concerned(task)), ""
    named = (given if request.method == "POST" else request.GET).getlist("to")
    chosen = [worker for worker in everyone if str(worker.pk) in named]
    if "withdraw" in given:
        _withdraw(request, task, given["withdraw"])
        return redirect(request.get_full_path())
    if request.method == "POST":
        try:
            service.send(task=task, user=request.user, workers=chosen, text=given.get("text", ""))
        except (ConflictError, InvalidError) as error:
            problem = getattr(error, "message", str(error))
        else:
            who = chosen[0].name if len(chosen) == 1 else f"{len(chosen):,} workers"
            messages.success(request, f"{who} will see your comment at their next visit.")
            return redirect(_way_back(request) or request.path)
    elif not named:
        chosen = service.most_concerned(task)
    known, form = gold.of(task), task.form
    context = {
        "task": task,
        "subject": frame.subject(task),
        "known": form.describe({pk: one.cell for pk, one in known.items()}),
        "is_decided": any(one.source in Gold.DECIDED for one in known.values()),
        "recipients": _recipients(task, everyone, chosen),
        "sent": task.comments.select_related("worker").order_by("-pk")[:_MOST_LISTED],
        "text": given.get("text", ""),
        "problem": problem,
        "longest": MAX_COMMENT_LENGTH,
        "back": _way_back(request),
    }
    return frame.project_page(
        request, project, "comments", "Review", context, 422 if problem else 200
    )


def _recipients(task: Task, everyone: list[Worker], chosen: list[Worker]) -> list[Recipient]:
    said = {label.worker_id: task.form.describe(label.cells) for label in task.labels.all()}
    flags = {flag.worker_id: flag for flag in task.flags.all()}
    listed = sorted(everyone, key=lambda worker: (worker not in chosen, worker.name))
    return [
        Recipient(worker, said.get(worker.pk, ""), flags.get(worker.pk), worker in chosen)
        for worker in listed[:_MOST_LISTED]
    ]


def _withdraw(request: HttpRequest, task: Task, pk: str) -> None:
    """Withdraw a comment. A reviewer may withdraw only their own."""
    rows = task.comments.filter(pk=pk[:18]) if pk.isdecimal() else task.comments.none()
    if not access.has_role(request, REQUESTER, task.project_id):
        rows = rows.filter(author=request.user.get_username())
    for comment in rows:
        service.withdraw(comment=comment)


def _way_back(request: HttpRequest) -> str:
    """Return the page of this site that the user came from, or "" if that is not known."""
    back = request.POST.get("back") or request.GET.get("back") or request.headers.get("Referer", "")
    is_own = url_has_allowed_host_and_scheme(back, request.get_host())
    return back if is_own and urlsplit(back).path != request.path else ""
