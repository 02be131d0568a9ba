"""One task beside the list, where it can be decided."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods

from ...models import Project, Sample, SampleItem, Task
from ...services.errors import AnswersError, ConflictError, InvalidError
from ...services.review import decisions
from ...services.tasks import audiences, gold, referrals
from ...web import answer_form
from .. import access
from ..pages import deciding, frame
from ..pages.catalogue import REQUESTER
from . import likeness, table
from .address import Address

# The page's script sends this header when it wants only some parts of the page.
PARTS = "Crowdqa-Parts"


class Panel(NamedTuple):
    """A further part of the pane. It is left out where its function returns None."""

    template: str  # It gets what the function returns as `panel`.
    context: Callable[[HttpRequest, Task], dict[str, Any] | None]


PANELS: tuple[Panel, ...] = (Panel("admin/crowdqa/browser/likeness.html", likeness.context),)


def context(
    request: HttpRequest, address: Address, task: Task, refused: deciding.Refused | None = None
) -> dict[str, Any]:
    """Return what browser/pane.html needs."""
    project = address.project
    path = reverse("admin:crowdqa_project_task", args=[project.pk, task.pk])
    found = deciding.context(task, refused, everything=True)
    back = {frame.PROJECT_FILTER: str(project.pk), "list": address.query(open=task.pk)}
    panels = ((panel.template, panel.context(request, task)) for panel in PANELS)
    drawn = SampleItem.objects.filter(task=task, drawn=True, answered=False, sample__finished=False)
    drawn = drawn.filter(sample__superseded=False).exclude(sample__purpose=Sample.Purpose.MODELS)
    return found | {
        "action": f"{path}?{urlencode({'list': address.query(), **found['shown']})}",
        "return_query": urlencode({"_changelist_filters": urlencode(back)}),
        "undoable": decisions.undoable(project, request.user).filter(task=task).first(),
        "extras": [
            (name, task.extra[name])
            for name in project.ledger.extra_columns
            if task.extra.get(name) and name not in project.seen_columns
        ],
        "is_requested": referrals.requested(project).filter(task=task).exists(),
        "assignees": _assignees(task),
        "awaits_check": not task.gold_count and drawn.exists(),
        "panels": [(template, own) for template, own in panels if own is not None],
    }


def _assignees(task: Task) -> Sequence[str]:
    audience = task.consensus.audience if hasattr(task, "consensus") else 0
    return audiences.people_of(task.project, {audience}).get(audience, ())


@require_http_methods(["GET", "HEAD", "POST"])
def task(request: HttpRequest, project: Project, task_id: int) -> HttpResponse:
    """Give the page's script a task's pane and its row, after any decision or undoing of one."""
    found = get_object_or_404(project.tasks, pk=task_id)
    try:
        address = Address.of(project, QueryDict(request.GET.get("list", "")))
    except InvalidError as error:
        return HttpResponseBadRequest(error.message, content_type="text/plain")
    notice, problem, refused = "", "", None
    try:
        notice = _change(request, found) if request.method == "POST" else ""
    except AnswersError as error:
        problem, refused = error.message, (answer_form.posted(found.form, request.POST), error)
    except (ConflictError, InvalidError) as error:
        problem = getattr(error, "message", str(error))
    if PARTS not in request.headers:
        if notice or problem:
            messages.add_message(
                request, messages.ERROR if problem else messages.SUCCESS, notice or problem
            )
        return redirect(address.url(open=found.pk))
    # This is read first, so that the results which follow are never older than it says.
    is_behind = project.changes.filter(task_id=found.pk).exists()
    found = get_object_or_404(project.tasks, pk=task_id)
    parts = {
        "is_behind": is_behind,
        "project": project,
        "address": address,
        "manages": access.has_role(request, REQUESTER, project.pk),
        "notice": notice,
        "problem": problem,
        "is_undone": "undo" in request.POST,
        **context(request, address, found, refused),
    }
    # The row must have the columns of the page that it goes into.
    if shown := tuple((request.POST or request.GET).getlist("columns")):
        with suppress(InvalidError):
            parts |= table.context(replace(address, columns=shown), [found.pk])
    return render(request, "admin/crowdqa/browser/parts.html", parts)


def _change(request: HttpRequest, task: Task) -> str:
    """Do what was posted, and return a sentence that says so."""
    if "undo" not in request.POST:
        deciding.record(request, task)
        if "dismiss" in request.POST:
            return f"The flags of task {task.key[:40]} are dismissed."
        cells = {pk: known.cell for pk, known in gold.of(task).items()}
        return f"Task {task.key[:40]} is decided: {task.form.describe(cells)[:100]}."
    own = decisions.undoable(task.project, request.user).filter(task=task)
    decision = next((one for one in own if str(one.pk) == request.POST["undo"]), None)
    if decision and not decisions.undo(decision=decision):
        raise ConflictError("This task's gold has been changed since, so it stays as it is.")
    return f"Your decision on task {task.key[:40]} is undone."
