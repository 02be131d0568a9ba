"""The learner's page: switching it on, its vectors, what it has learned, and its classifier."""

from math import floor
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from ...conf import config
from ...embeddings import what_is_fetched
from ...formats import FormatError
from ...formats.limits import MAX_FILE_BYTES
from ...formats.vectors import read_vectors
from ...kinds.learning import is_learnable
from ...models import Project
from ...services import projects
from ...services.errors import ConflictError, InvalidError
from ...services.predictions import vectors
from ...services.reports import learner as reports
from ...web import downloads
from . import charts, frame


@require_safe
def learner(request: HttpRequest, project: Project) -> HttpResponse:
    context = progress_of(project) | {
        "learnable": list(filter(is_learnable, project.form.asked)),
        "fetched": what_is_fetched(config().ENCODER),
    }
    return frame.project_page(request, project, "learner", "Learner", context)


def progress_of(project: Project) -> dict[str, Any]:
    """Return what the templates in admin/crowdqa/learner/ need."""
    learners = reports.learners(project)
    return {
        "reading": reports.reading(project),
        "learners": [(one, _curve(one.history)) for one in learners],
        "work_left": reports.work_left(project) if any(one.quality for one in learners) else None,
        "unlearned": reports.unlearned(project),
        "tasks_url": frame.url("tasks", project),
        "several": len(project.form) > 1,
    }


def _curve(history: list[reports.Point]) -> charts.Lines | None:
    """Lay out the accuracy on the checks, and beside it the agreement on other labelled tasks."""
    if len(history) < 2:
        return None
    checked = [(one.labels, one.on_checks) for one in history if one.on_checks is not None]
    held_out = [(one.labels, one.held_out) for one in history]
    lowest = min(floor(5 * min(share for _, share in checked + held_out)) / 5, 0.8)
    # A line needs two points, so a lone one is given twice and is drawn as a dot.
    series = [checked * 2 if len(checked) == 1 else checked, held_out]
    return charts.lines(series, (lowest, 1), lambda share: f"{share:.0%}")


@require_POST
def change(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        messages.success(request, _changed(request, project))
    except InvalidError as error:
        messages.error(request, f"Nothing was changed. {error.message}")
    except (FormatError, ConflictError) as error:
        messages.error(request, f"Nothing was changed. {error}")
    return redirect(frame.url("learner", project))


def _changed(request: HttpRequest, project: Project) -> str:
    """Do what the pressed button asks, and return the sentence that says what was done."""
    for name, on in (("on", True), ("off", False)):
        if name in request.POST:
            asked = [q.id for q in project.form.asked if str(q.id) == request.POST[name]]
            if not asked:
                raise ConflictError("That question is no longer asked.")
            projects.switch_learner(project=project, on=on, question_ids=asked, author=request.user)
            return f"The learner is switched {name}."
    if "retry" in request.POST:
        vectors.try_again(project=project)
        return "The encoder is being tried again."
    if "remove" in request.POST:
        vectors.remove_own(project=project)
        return "Your vectors are deleted."
    if not (file := request.FILES.get("file")):
        raise InvalidError("file", "Choose a file of vectors.")
    if (file.size or 0) > MAX_FILE_BYTES:
        raise InvalidError("file", f"The file is over {MAX_FILE_BYTES:,} bytes. Send it in parts.")
    given = vectors.give(project=project, file=read_vectors(file))
    return f"Stored {given.stored:,} vector{'' if given.stored == 1 else 's'}."


@require_safe
def classifier(request: HttpRequest, project: Project, question_id: int) -> HttpResponse:
    try:
        if not (question := project.form.by_id.get(question_id)):
            raise ConflictError("That question is no longer asked.")
        return downloads.classifier(project, question)
    except ConflictError as error:
        messages.error(request, str(error))
        return redirect(frame.url("learner", project))
