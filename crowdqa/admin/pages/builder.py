"""The form builder. Every button but Save only redraws the page, with all that was typed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from ...kinds import Form
from ...models import Project, Task
from ...services import projects
from ...services.errors import InvalidError, QuestionError
from ...services.forms import choices, questions, stored_cells
from ...web import answer_form
from .. import question_rows
from ..project_templates import TEMPLATES, scenes
from ..question_rows import RowForm, Rows
from . import frame

# What is wrong, by a row's key and the name of its input.
Problems = Mapping[tuple[str, str], str]
_SOME_TEXT = "A task's text stands here."
READY_FORMS = {key: template for key, template in TEMPLATES.items() if template.in_builder}


@require_http_methods(["GET", "HEAD", "POST"])
def build(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method != "POST":
        rows = question_rows.rows_of(project.form)
        return _page(request, project, rows, {"shown": json.dumps(rows)})
    rows, (action, _, key) = (
        question_rows.posted(request.POST),
        request.POST.get("do", "").partition(":"),
    )
    carried = {name: request.POST.get(name, "") for name in ("shown", "ready")}
    if action == "ready" and key in READY_FORMS:
        specs = READY_FORMS[key].questions
        rows = {question_rows.new_key(): question_rows.row_of(spec) for spec in specs}
        return _page(request, project, rows, {**carried, "ready": key, "unsaved": True})
    if action != "save":
        rows, focus = _rearranged(rows, action, key)
        return _page(request, project, rows, {**carried, "unsaved": True, "focus": focus})
    with transaction.atomic():
        return _save(request, project, rows, carried)


def _rearranged(rows: Rows, action: str, key: str) -> tuple[Rows, str]:
    """Add, move or remove a row. Return the new rows, and the key of the row to focus."""
    if action == "add":
        key = question_rows.new_key()
        return {**rows, key: question_rows.row_of({})}, key
    keys = list(rows)
    if key in rows:
        place = keys.index(key)
        keys.remove(key)
        if action != "remove":
            keys.insert(max(place + (-1 if action == "up" else 1), 0), key)
    return {own: rows[own] for own in keys}, key


def _save(
    request: HttpRequest, project: Project, rows: Rows, carried: dict[str, Any]
) -> HttpResponse:
    project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    now, conflicts = question_rows.rows_of(project.form), dict[tuple[str, str], str]()
    # A request that did not come from our page has nothing to merge with.
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        rows, conflicts = question_rows.merge(rows, json.loads(carried["shown"]), now)
    again = {**carried, "shown": json.dumps(now), "unsaved": True}
    if conflicts:
        again["problem"] = conflicts.get(question_rows.ORDER, "")
        return _page(request, project, rows, again, conflicts, status=409)
    try:
        specs = question_rows.specs_of(rows, project.form)
        if "confirmed" not in request.POST and (tasks := _tasks_reopened(project, specs)):
            return _page(request, project, rows, {**again, "reopens": tasks})
        saved = projects.update(
            project=project,
            questions=specs,
            author=request.user,
            **_with_ready(project, carried["ready"]),
        )
    except InvalidError as error:
        problems = _placed(error, rows)
        return _page(
            request,
            project,
            rows,
            {**again, "problem": "" if problems else error.message},
            problems,
            400,
        )
    kept = [question.name for question in saved.form.questions[len(rows) :]]
    note = f" Retired, so that no answer is lost: {', '.join(kept)}." if kept else ""
    messages.success(request, f"The questions are saved.{note}")
    return redirect(frame.url("form", project))


def _tasks_reopened(project: Project, specs: list[dict[str, Any]]) -> int:
    """Count the labelled tasks that would need more labels for a newly required question."""
    revised = copy(project)
    renames = questions.revise(project=revised, specs=specs)
    choices.follow(project=revised, stored=project.form, renames=renames)

    def required(form: Form) -> set[tuple[int, str]]:
        return {(one.id, str(one.shown_if)) for one in form.asked if one.required}

    if required(revised.form) <= required(project.form):
        return 0
    return project.labels.values("task").distinct().count()


def _with_ready(project: Project, name: str) -> dict[str, Any]:
    """Return those of a template's settings that the project still has at their defaults."""
    settings: dict[str, Any] = {}
    if ready := READY_FORMS.get(name):
        for setting, value in ready.settings.items():
            if getattr(project, setting) == getattr(Project(), setting):
                settings[setting] = value
    return settings


def _placed(error: InvalidError, rows: Rows) -> Problems:
    if not isinstance(error, QuestionError):
        return {}
    keys = [key for key, row in rows.items() if row["name"] == error.name]
    return {
        (key, error.setting if error.setting in rows[key] else "name"): error.cause
        for key in keys[-1:]
    }


def _page(
    request: HttpRequest,
    project: Project,
    rows: Rows,
    context: dict[str, Any],
    problems: Problems | None = None,
    status: int = 200,
) -> HttpResponse:
    context = {
        **context,
        **_previewed(project, rows, context.get("ready", "")),
        "rows": [RowForm(key, rows, problems or {}) for key in rows],
        "is_refused": status != 200,
        "ready_forms": [] if stored_cells.has_any(project) else list(READY_FORMS.items()),
    }
    return frame.project_page(request, project, "builder", "Questions", context, status)


@require_POST
def preview(request: HttpRequest, project: Project) -> HttpResponse:
    context = _previewed(project, question_rows.posted(request.POST), request.POST.get("ready", ""))
    return render(request, "admin/crowdqa/builder_preview.html", context)


def _previewed(project: Project, rows: Rows, ready: str) -> dict[str, Any]:
    """Return the context of the worker's screen, with the first task or else a made-up one."""
    draft = copy(project)
    vars(draft).update(_with_ready(project, ready))
    try:
        renames = questions.revise(project=draft, specs=question_rows.specs_of(rows, project.form))
        choices.follow(project=draft, stored=project.form, renames=renames)
        questions.check(project=draft)
    except InvalidError as error:
        unnamed = isinstance(error, QuestionError) and not error.name
        return {"unready": "Give each question a name." if unnamed else error.message}
    columns = {name: f"The task's column “{name}”." for name in draft.seen_columns}
    task = project.tasks.order_by("pk").first() or Task(pk=0, text=_SOME_TEXT)
    task.project, task.extra = draft, columns | task.extra
    drawn_on = {question.drawn_on for question in draft.form.asked}
    if "text" in drawn_on and not task.text:
        task.text = _SOME_TEXT
    if "picture" in drawn_on and not (task.image or task.file):
        task.image = scenes.data_url(["House", "Tree", "Boat"])
    return {"subject": frame.subject(task), "answer_form": answer_form.of(task)}
