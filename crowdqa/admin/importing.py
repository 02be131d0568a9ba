"""Importing in the admin: upload, preview, then progress."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from ..formats import FormatError
from ..models import Project, Upload
from ..services import previews, uploads
from ..services.errors import InvalidError
from .forms import ReadingForm, UploadForm
from .pages import project_page


def upload(request: HttpRequest, project: Project) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            received = uploads.receive(project=project, file=form.cleaned_data["file"])
        except InvalidError as error:
            form.add_error("file", error.message)
        else:
            return redirect("admin:crowdqa_project_preview", project.pk, received.pk)
    return project_page(request, project, "upload", "Import a file", {"form": form})


def preview(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    """The options are in the query string, so that what is imported is what was previewed."""
    received, form = get_object_or_404(project.uploads, pk=upload_id), ReadingForm(request.GET)
    context: dict[str, Any] = {"upload": received, "form": form}
    if received.state != Upload.State.PREVIEW:
        context["percent"] = round(100 * uploads.progress(received))
        return project_page(
            request, project, "import_progress", f"Import of {received.name}", context
        )
    if form.is_valid():
        if request.method == "POST":
            uploads.start(upload=received, options=form.cleaned_data)
            return redirect(request.path)
        try:
            with uploads.opened(received, form.cleaned_data) as study:
                context["preview"] = previews.of(project=project, study=study)
        except FormatError as error:
            context["refusal"] = error
    return project_page(request, project, "import_preview", f"Preview of {received.name}", context)
