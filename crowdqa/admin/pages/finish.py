"""The Finish button, and undoing it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from ...models import Project
from ...services.errors import ConflictError
from ...services.ledger import ending
from . import frame


@require_POST
def finish(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        if "undo" in request.POST:
            ending.undo_finish(project=project)
            messages.success(request, "The project is open again.")
        else:
            closed, unlabelled = ending.finish(project=project)
            messages.success(
                request,
                f"Finished. {closed:,} task{pluralize(closed)} closed at the best answer so far, "
                f"and {unlabelled:,} had no label.",
            )
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect(frame.url("overview", project))
