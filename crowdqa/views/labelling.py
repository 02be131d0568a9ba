"""The labelling screen. It is plain forms; label.js only saves the page loads."""

from itertools import zip_longest
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from .. import downloads
from ..models import Assignment, Worker
from ..services import answers, assignments
from ..services.errors import ConflictError, InvalidError
from . import instructions
from .page import find_worker, page

# S and U are skip and undo.
_KEYS = "1234567890abcdefghijklmnopqrtvwxyz"
CHANGEABLE = 10


@page
@require_safe
def work(request: HttpRequest, slug: str) -> HttpResponse:
    return _next(request, _worker(request, slug))


@page
@require_http_methods(["GET", "HEAD", "POST"])
def assignment(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Answer or skip a task, or show an earlier answer so that it can be changed."""
    worker = _worker(request, slug)
    held = get_object_or_404(worker.assignments.select_related("task__project"), pk=pk)
    answered = held.state == Assignment.State.ANSWERED
    if answered and pk not in _changeable(worker):
        return _next(request, worker, _("That answer is too old to change."), status=409)
    if request.method != "POST":
        return (
            _screen(request, worker, _card(worker, held))
            if answered
            else redirect("crowdqa:work", slug)
        )
    try:
        if "skip" in request.POST:
            assignments.skip(assignment=held)
        else:
            answers.store(assignment=held, choice=request.POST.get("label", ""))
    except InvalidError:
        return _next(request, worker, _("That is not one of the choices."), status=422)
    except ConflictError:
        return _next(
            request, worker, _("That task was no longer yours, so nothing was saved."), status=409
        )
    # The script takes the next task from this response, which saves it a round trip.
    return (
        _next(request, _worker(request, slug))
        if _by_script(request)
        else redirect("crowdqa:work", slug)
    )


@page
@require_safe
def file(request: HttpRequest, slug: str, pk: int) -> HttpResponseBase:
    return downloads.task_file(get_object_or_404(_worker(request, slug).assignments, pk=pk).task)


def _worker(request: HttpRequest, slug: str) -> Worker:
    if worker := find_worker(request, slug):
        return worker
    raise PermissionDenied


def _by_script(request: HttpRequest) -> bool:
    return "Crowdqa-Fragment" in request.headers


def _changeable(worker: Worker) -> list[int]:
    answered = worker.assignments.filter(state=Assignment.State.ANSWERED)
    return list(answered.order_by("-leased_at").values_list("pk", flat=True)[:CHANGEABLE])


def _next(
    request: HttpRequest, worker: Worker, problem: str = "", *, status: int = 200
) -> HttpResponse:
    held = assignments.assign(worker=worker)
    context = (
        {"no_work": held.value} if isinstance(held, assignments.NoWork) else _card(worker, held)
    )
    return _screen(request, worker, {**context, "problem": problem}, status=status)


def _card(worker: Worker, held: Assignment) -> dict[str, Any]:
    """Only these reach the template, so that no override can leak gold or votes."""
    task, address = held.task, [worker.project.slug, held.pk]
    choices = task.choices or worker.project.choices
    earlier = (
        worker.labels.filter(task=task).first() if held.state == Assignment.State.ANSWERED else None
    )
    return {
        "assignment_id": held.pk,
        "action": reverse("crowdqa:assignment", args=address),
        "text": task.text or ("" if task.image or task.audio or task.file else task.key),
        **downloads.sources(task, reverse("crowdqa:file", args=address)),
        "choices": list(zip_longest(choices, _KEYS[: len(choices)])),
        "earlier": earlier.choice if earlier else "",
    }


def _screen(
    request: HttpRequest, worker: Worker, context: dict[str, Any], *, status: int = 200
) -> HttpResponse:
    project, older = worker.project, _changeable(worker)
    if context.get("assignment_id") in older:
        older = older[older.index(context["assignment_id"]) + 1 :]
    context = {
        **context,
        "name": project.name,
        "slug": project.slug,
        "undo_id": older[0] if older else None,
        **worker.labels.aggregate(done=Count("price"), earned=Sum("price")),
    }
    if _by_script(request):
        return render(request, "crowdqa/screen.html", context, status=status)
    context["instructions"] = instructions.as_html(project.instructions)
    return render(request, "crowdqa/work.html", context, status=status)
