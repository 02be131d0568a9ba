"""Importing in the admin: upload a file, map its columns with a preview, then watch the import."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from pydantic import TypeAdapter, ValidationError

from ...formats import FormatError, Inspection, Mapping
from ...formats.errors import Ways, plainly
from ...formats.mapping import HOLDS
from ...models import Project, Upload
from ...services.errors import ConflictError, InvalidError, StorageError
from ...services.tasks.task_diffs import Rules
from ...services.transfer import import_options, previews, uploads
from ..mapper import Mapper
from . import people
from .frame import project_page

_EXAMPLES = {
    "tasks": "Texts, pictures, sounds or videos to be labelled.",
    "labels": "Answers that people have already given.",
    "gold": "Answers that you are sure of. They overrule workers, and check them.",
    "predictions": "A table of them, OpenAI's batch results, or a Hugging Face pipeline's output.",
    "changes": "New texts or extra columns for tasks that the project has.",
}
_SORTS = [
    *((holds, caption, _EXAMPLES[holds]) for holds, caption in HOLDS.items()),
    (
        "",
        "Another tool's export, or work it out",
        "Such as Label Studio, Argilla, MTurk, Toloka, Appen, Zooniverse, Qualtrics or doccano. "
        "If it is not clear what a file holds, you are asked.",
    ),
]
# These buttons of the mapper show the page again. Any other post starts the import.
_UPDATES = ("update", "confirm", "way", "afresh", "first")


class UploadForm(forms.Form):
    file = forms.FileField()


class RulesForm(forms.Form):
    """What the import may do. The page asks each question only if the file raises it."""

    on_edit = forms.ChoiceField(choices={"keep": "", "relabel": ""}, required=False)
    overwrite = forms.BooleanField(required=False)
    skip_refused = forms.BooleanField(required=False)
    fingerprint = forms.CharField(max_length=64, required=False)


def upload(request: HttpRequest, project: Project) -> HttpResponse:
    # A link or a form on another page may say what the user is bringing.
    expect = request.POST.get("expect", request.GET.get("expect", ""))
    expect = expect if expect in HOLDS else ""
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        options = {"mapping": Mapping(holds=expect).as_text()} if expect else {}
        try:
            file = form.cleaned_data["file"]
            received = uploads.receive(project=project, file=file, options=options)
        except InvalidError as error:
            form.add_error("file", error.message)
        except StorageError as error:
            form.add_error("file", str(error))
        else:
            return redirect("admin:crowdqa_project_preview", project.pk, received.pk)
    recent = project.uploads.exclude(state=Upload.State.PREVIEW).exclude(name="").order_by("-pk")
    sorts = [one for one in _SORTS if one[0] != "predictions" or not project.traits.scores_people]
    context = {"form": form, "recent": recent[:5], "sorts": sorts, "expect": expect}
    return project_page(request, project, "upload", "Import", context)


def preview(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    """Show an upload's columns and preview, start its import, or show its progress."""
    received = get_object_or_404(project.uploads, pk=upload_id)
    # The page that makes a project adds `first` to the address.
    context: dict[str, Any] = {"upload": received, "is_first": "first" in request.GET}
    if "cancel" in request.POST:
        try:
            uploads.cancel(upload=received)
        except ConflictError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    if received.state != Upload.State.PREVIEW:
        context["then_label"] = "then_label" in request.GET
        context["percent"] = round(100 * uploads.progress(received))
        return project_page(request, project, "import_progress", "Import", context)
    is_post = request.method == "POST"
    chosen = RulesForm(request.POST if is_post else received.options)
    chosen.is_valid()
    shown, mapper = _mappers(request, received)
    if is_post and mapper is shown and not request.POST.keys() & _UPDATES:
        options = {**shown.options, **chosen.cleaned_data, "is_mapped": True}
        uploads.start(upload=received, options=options)
        is_done = project.uploads.filter(pk=upload_id, state=Upload.State.DONE).exists()
        if "then_label" not in request.POST or not project.traits.closes_tasks:
            return redirect(request.path)
        return people.label(request, project) if is_done else redirect(f"{request.path}?then_label")
    try:
        found = _read(uploads.Reader(received), mapper)
        if is_post:  # Reloading the page then loses no correction.
            options = mapper.confirmed().options if found.dataset else mapper.options
            uploads.keep(upload=received, options=options | chosen.cleaned_data)
        context |= mapper.context(found, project.form)
        context |= _previewed(project, found, import_options.rules(chosen.cleaned_data))
        is_stuck = found.error and not found.error.ways
        context["may_confirm"] = is_stuck and mapper.may_be_confirmed
    except StorageError as error:
        context["outage"] = error
    return project_page(request, project, "import_preview", "Import", context)


def _mappers(request: HttpRequest, received: Upload) -> tuple[Mapper, Mapper]:
    """Return the mapper that the page showed, and the one that the user has made of it."""
    posted = request.POST
    try:
        if "mapper" not in posted:
            stored = Mapper.of(received.options)
            return stored, stored
        shown = Mapper.model_validate_json(posted["mapper"])
        if "way" in posted:
            return shown, shown.following(TypeAdapter(dict[str, str]).validate_json(posted["way"]))
        if "afresh" in posted:
            return shown, shown.afresh()
        mapper = shown.corrected(posted, received.project.form)
        if "first" in posted:
            mapper.first = max(TypeAdapter(int).validate_python(posted["first"]), 0)
        return shown, mapper.confirmed() if "confirm" in posted else mapper
    except (FormatError, ValidationError) as error:
        raise BadRequest("The page's form is damaged.") from error


def _read(reader: uploads.Reader, mapper: Mapper) -> Inspection:
    """Read the file as the mapper says, and give the mapper a proposal if it has none yet."""
    found = reader.inspect(mapper.options)
    if mapper.proposal is None:
        recalled = mapper.may_recall and reader.recall(mapper.options, found)
        if recalled:
            mapper.options = {"mapping": recalled.mapping.as_text()}
            mapper.remembered = recalled.file_name
            found = reader.inspect(mapper.options)
        mapper.proposal, mapper.is_partial = found.mapping, bool(found.error)
    return found


def _previewed(project: Project, found: Inspection, rules: Rules) -> dict[str, Any]:
    about: dict[str, Any] = {"table": found.table}
    if found.dataset is None:
        cause, ways = plainly(found.error), found.error.ways if found.error else {}
        return about | {"refusal": cause, "summary": cause, "ways": _buttons(ways)}
    # Until the page's own question is answered, edited tasks are shown as changing.
    assumed = rules._replace(on_edit=rules.on_edit or "keep")
    try:
        preview = previews.of(project=project, dataset=found.dataset, rules=assumed)
    except (ConflictError, InvalidError) as error:  # The project can't take such a file at all.
        return about | {"refusal": str(error), "summary": str(error)}
    counts = {what: own for what, own in preview.counts.items() if any(own.values())}
    commonest = {"labels": preview.commonest_labels, "gold": preview.commonest_gold}
    said = (f"{n:,} {how} {what}" for what in counts for how, n in counts[what].items() if n)
    return about | {
        "preview": preview,
        "summary": f"The preview is up to date: {', '.join(said)}.",
        "rules": rules,
        "notes": [(plainly(note), _buttons(getattr(note, "ways", {}))) for note in preview.notes],
        "undecided": 0 if rules.on_edit else preview.edits_with_labels,
        "counts": [(what, list(own.values())) for what, own in counts.items()],
        "commonest": [(title, list(own.items())) for title, own in commonest.items() if own],
        "models": list(preview.models.items()),
    }


def _buttons(ways: Ways) -> list[tuple[str, str]]:
    return [(caption, json.dumps(dict(way))) for caption, way in ways.items()]
