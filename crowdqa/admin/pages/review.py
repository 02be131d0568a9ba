"""The review queue. Its place is in the query string, so that every page can be reloaded."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...models import Project, Task
from ...services.errors import AnswersError, ConflictError, InvalidError
from ...services.review import decisions, queue
from ...web import answer_form
from . import deciding, frame


class PlaceForm(forms.Form):
    reason = forms.ChoiceField(choices=list(queue.REASONS.items()), required=False)
    skipped = forms.IntegerField(min_value=0, max_value=2**31, required=False)
    # The task just skipped.
    last = forms.IntegerField(min_value=1, max_value=2**62, required=False)
    # The task that Undo concerns. By default it is that of the reviewer's latest decision.
    decided = forms.IntegerField(min_value=1, max_value=2**62, required=False)


def _place(request: HttpRequest) -> dict[str, Any]:
    form = PlaceForm(request.GET)
    form.full_clean()
    return {name: value for name, value in form.cleaned_data.items() if value}


@require_safe
def review(request: HttpRequest, project: Project) -> HttpResponse:
    place, counts = _place(request), queue.counts(project)
    skipped = place.get("skipped", 0)
    task = queue.take_next(project, request.user, place.get("reason", ""), skipped=skipped)
    onward = {**place, "skipped": skipped + 1, "last": task and task.pk}
    return _page(request, project, task, counts, place, onward)


@require_http_methods(["GET", "HEAD", "POST"])
def decide(request: HttpRequest, project: Project, task_id: int) -> HttpResponse:
    task, place = get_object_or_404(project.tasks, pk=task_id), _place(request)
    place.pop("last", None)
    place.pop("decided", None)
    if request.method != "POST":
        return _page(request, project, task, queue.counts(project), place, place)
    try:
        made = deciding.record(request, task)
    except AnswersError as error:
        if answer_form.of(task):  # A row of buttons has no inputs to keep or to mark.
            refused = answer_form.posted(task.form, request.POST), error
            return _page(request, project, task, queue.counts(project), place, place, refused)
        messages.error(request, error.message)
        return redirect(_task_url(project, task.pk, place))
    except (ConflictError, InvalidError) as error:
        messages.error(request, getattr(error, "message", str(error)))
        return redirect(_task_url(project, task.pk, place))
    return redirect(_queue_url(project, place if made else {**place, "decided": task.pk}))


@require_POST
def undo(request: HttpRequest, project: Project, decision_id: int) -> HttpResponse:
    place = _place(request)
    task_id = place.pop("decided", None)
    decision = decisions.undoable(project, request.user).filter(pk=decision_id).first()
    if decision is None:  # It was undone by a double click, or in another tab.
        if not project.tasks.filter(pk=task_id).exists():
            return redirect(_queue_url(project, place))
        messages.info(request, "Undo was used on that decision already. This is its task.")
        return redirect(_task_url(project, task_id, place))
    if not decisions.undo(decision=decision):
        messages.error(request, "This task's gold has been changed since, so it stays as it is.")
    elif decision.task.decisions.exclude(choice="").exists():
        messages.success(request, "Your decision on this task is undone. Another still stands.")
    else:
        messages.success(request, "Your decision on this task is undone.")
    return redirect(_task_url(project, decision.task_id, place))


def _page(
    request: HttpRequest,
    project: Project,
    task: Task | None,
    counts: dict[str, int],
    place: dict[str, Any],
    onward: dict[str, Any],
    refused: deciding.Refused | None = None,
) -> HttpResponse:
    context = {
        "place": place,
        "queues": [(name, title, counts[name]) for name, title in queue.REASONS.items()],
        "waiting": sum(counts.values()),
        "back": "last" in place and _task_url(project, place["last"], place),
    }
    own = decisions.undoable(project, request.user)
    if last := (own.filter(task=place["decided"]) if "decided" in place else own).first():
        path = reverse("admin:crowdqa_project_undo", args=[project.pk, last.pk])
        context["undo"] = f"{path}?{urlencode({**place, 'decided': last.task_id})}"
        context["undo_task"] = last.task.key
        if project.traits.closes_tasks:
            path = reverse("admin:crowdqa_project_comments", args=[project.pk, last.task_id])
            context["comment_url"] = f"{path}?{urlencode({'back': request.get_full_path()})}"
    if task:
        found = deciding.context(task, refused, everything="all" in request.GET)
        action = _task_url(project, task.pk, {**place, **found["shown"]})
        context.update(found, action=action, onward=_queue_url(project, onward))
    return frame.project_page(request, project, "review", "Review", context)


def _queue_url(project: Project, place: dict[str, Any]) -> str:
    return f"{frame.url('review', project)}?{urlencode(place)}"


def _task_url(project: Project, task_id: int, place: dict[str, Any]) -> str:
    return (
        f"{reverse('admin:crowdqa_project_decide', args=[project.pk, task_id])}?{urlencode(place)}"
    )
