"""Importing in the admin: upload, preview, then progress."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from ...formats import FormatError
from ...formats.options import with_way
from ...models import Project, Upload
from ...services.errors import ConflictError, InvalidError, StorageError
from ...services.transfer import import_options, previews, uploads
from .frame import project_page


class OptionsForm(forms.Form):
    """The options for reading a file, and for what its import may do. None is required."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, about in (import_options.READING | import_options.RULES).items():
            common = {"required": False, "help_text": about["help"]}
            if about.get("flag"):
                self.fields[name] = forms.BooleanField(**common)
            elif allowed := about.get("choices"):
                choices = [("", "Work it out"), *((choice, choice) for choice in allowed)]
                self.fields[name] = forms.ChoiceField(choices=choices, **common)
            else:
                self.fields[name] = forms.CharField(max_length=200, **common)
        self.fields["expect"].label = "The file holds"

    def reading(self) -> list[forms.BoundField]:
        return [self[name] for name in import_options.READING]


class UploadForm(forms.Form):
    file = forms.FileField()


def upload(request: HttpRequest, project: Project) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            received = uploads.receive(project=project, file=form.cleaned_data["file"])
        except InvalidError as error:
            form.add_error("file", error.message)
        except StorageError as error:
            form.add_error("file", str(error))
        else:
            path = reverse("admin:crowdqa_project_preview", args=[project.pk, received.pk])
            # Another page's form may say what the file holds.
            return redirect(f"{path}?{request.GET.urlencode()}" if request.GET else path)
    recent = (
        project.uploads.exclude(state=Upload.State.PREVIEW).exclude(name="").order_by("-pk")[:5]
    )
    return project_page(request, project, "upload", "Import", {"form": form, "recent": recent})


def preview(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    """Preview an upload, start its import, or show its progress.

    The options are in the query string, so that what is imported is what was previewed.
    """
    received, form = get_object_or_404(project.uploads, pk=upload_id), OptionsForm(request.GET)
    context: dict[str, Any] = {"upload": received, "form": form}
    if "cancel" in request.POST:
        try:
            uploads.cancel(upload=received)
        except ConflictError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    if received.state != Upload.State.PREVIEW:
        context["percent"] = round(100 * uploads.progress(received))
        return project_page(request, project, "import_progress", "Import", context)
    if form.is_valid():
        if request.method == "POST":
            fingerprint = ascii(request.POST.get("fingerprint", "")[:64]).strip("'")
            uploads.start(
                upload=received, options={**form.cleaned_data, "fingerprint": fingerprint}
            )
            return redirect(request.get_full_path())
        context.update(_previewed(request, received, form.cleaned_data))
    return project_page(request, project, "import_preview", "Import", context)


def _previewed(request: HttpRequest, received: Upload, options: dict[str, Any]) -> dict[str, Any]:
    rules = import_options.rules(options)
    try:
        with uploads.opened(received, options) as dataset:
            # Until the page's own question is answered, edited tasks are shown as changing.
            assumed = rules._replace(on_edit=rules.on_edit or "keep")
            found = previews.of(project=received.project, dataset=dataset, rules=assumed)
    except FormatError as error:
        return {"refusal": error, "ways": _ways(request, error.ways)}
    except StorageError as error:
        return {"outage": error}
    undecided = 0 if rules.on_edit else found.edits_with_labels
    return {
        "preview": found,
        "rules": rules,
        "ways": _ways(request, dataset.ways),
        "undecided": undecided,
        "counts": [
            (what, list(counts.values()))
            for what, counts in found.counts.items()
            if any(counts.values())
        ],
        "commonest": [
            (title, list(counts.items()))
            for title, counts in (
                ("labels", found.commonest_labels),
                ("gold", found.commonest_gold),
            )
            if counts
        ],
        "models": list(found.models.items()),
        "mapping": list(found.mapping.items()),
    }


def _ways(request: HttpRequest, ways: Mapping[str, Mapping[str, str]]) -> list[tuple[str, str]]:
    """Return a link for each way to read a file that the reader found ambiguous."""
    return [
        (caption, f"?{urlencode(with_way(request.GET.dict(), way))}")
        for caption, way in ways.items()
    ]
