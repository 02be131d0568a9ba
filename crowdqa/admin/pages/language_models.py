"""Setting up a language model, trying it, and watching it work."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_http_methods

from ...db.amounts import as_money
from ...models import Call, LanguageModel, Project
from ...services.errors import ConflictError, InvalidError
from ...services.language_models import answers, controls, prompts, reports
from ..language_model_form import LanguageModelForm
from . import frame

_TAB, _A_PAGE = "Models", 20
_BUTTONS = {"try": controls.try_out, "start": controls.start, "stop": controls.stop}


@sensitive_post_parameters("key")
@sensitive_variables()
@require_http_methods(["GET", "HEAD", "POST"])
def add(request: HttpRequest, project: Project) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = LanguageModelForm(posted, LanguageModel(project=project))
    if form.is_valid():
        try:
            return redirect(f"{request.path}{controls.add(project=project, **form.settings()).pk}/")
        except InvalidError as error:
            form.refuse(error)
    models = [_money(model) for model in project.language_models.order_by("pk")]
    context = {"form": form, "models": models}
    return frame.project_page(request, project, "language_models", _TAB, context)


@sensitive_post_parameters("key")
@sensitive_variables()
@require_http_methods(["GET", "HEAD", "POST"])
def watch(request: HttpRequest, project: Project, model_id: int) -> HttpResponse:
    model, action = get_object_or_404(project.language_models, pk=model_id), request.POST.get("do")
    form = LanguageModelForm(request.POST if "endpoint" in request.POST else None, model)
    try:
        if action == "remove":
            controls.remove(model=model)
            messages.success(request, f"{model} is removed. Its predictions stay.")
            return redirect(frame.url("language_models", project))
        if form.is_valid():
            controls.change(model, **form.settings())
            messages.success(request, "Saved.")
        if action in _BUTTONS and not form.errors:
            _BUTTONS[action](model=model)
    except InvalidError as error:
        form.refuse(error) if form.is_bound else messages.error(request, error.message)
    except ConflictError as error:
        messages.error(request, str(error))
    if request.method == "POST" and not form.errors:
        return redirect(request.path)
    # Read it again, since the first copy may hold settings that were refused.
    model = get_object_or_404(project.language_models, pk=model_id)
    context = {**_money(model), **_progress(model), **_calls(request, model), "form": form}
    return frame.project_page(request, project, "language_model", _TAB, context)


def _money(model: LanguageModel) -> dict[str, Any]:
    return {"model": model, "spent": as_money(model.spent)}


def _progress(model: LanguageModel) -> dict[str, Any]:
    version = controls.next_version(model)
    context: dict[str, Any] = {
        "at_work": model.state in LanguageModel.AT_WORK,
        "activity": reports.activity(model),
        "source_name": model.source_name(version),
        "is_edited": model.version not in (0, version),
        "ending": prompts.ending(model, model.project.form),
        "example": reports.example(model),
    }
    if not context["at_work"]:
        estimate = reports.estimate(model)
        context |= {
            "estimate": estimate,
            "falls_short": estimate.cost > model.limit - as_money(model.spent),
        }
    return context


def _calls(request: HttpRequest, model: LanguageModel) -> dict[str, Any]:
    counts, rows = reports.counts(model), reports.calls_of(model)
    state = request.GET.get("state", "")
    if state in counts:
        rows = rows.filter(state=state)
    elif model.source is None or model.state == LanguageModel.State.TRYING:
        rows = rows.filter(trial=True)
    rows = rows.select_related("task").prefetch_related("task__gold").order_by("-pk")
    page = Paginator(rows, _A_PAGE).get_page(request.GET.get("page"))
    return {
        "state": state,
        "counts": [(name, Call.State(name).label, n) for name, n in counts.items() if n],
        "valid": counts[Call.State.VALID],
        "faulty": sum(counts[name] for name in Call.FAULTY),
        "page": page,
        "rows": [_row(model, call) for call in page],
    }


def _row(model: LanguageModel, call: Call) -> dict[str, Any]:
    """Describe one call. Its chance is that of its least sure answer."""
    given = answers.of(model, call)
    form = model.project.form.for_task(call.task.content) if call.task else model.project.form
    known = call.task.gold.all() if call.task else ()
    gold = {row.question: row.cell for row in known if row.question in given.cells}
    return {
        "call": call,
        "answer": form.describe(given.cells),
        "chance": min((max(own.values()) for own in given.chances.values()), default=None),
        "gold": form.describe(gold),
        "right": bool(gold)
        and all(form.by_id[pk].agrees(given.cells[pk], cell) for pk, cell in gold.items()),
        "cost": as_money(call.cost),
    }
