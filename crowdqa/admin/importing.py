from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ..commandline import reading_options
from ..formats import FormatError, read
from ..models import Project
from ..services import imports
from ..services.errors import InvalidError
from .forms import UploadForm
from .pages import project_page


def upload(request: HttpRequest, project: Project) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        given = form.cleaned_data
        options = reading_options(given)
        try:
            study = read(
                given["file"].file,
                name=given["file"].name,
                expect=given["expect"] or None,
                options=options,
                choices=project.choices,
            )
            messages.success(request, str(imports.store(project=project, study=study)))
        except (FormatError, InvalidError) as error:
            form.add_error(None, f"Nothing was imported. {error}")
        else:
            for note in study.notes:
                messages.warning(request, note)
            return redirect("admin:crowdqa_project_overview", project.pk)
    return project_page(request, project, "upload", "Import a file", {"form": form})
