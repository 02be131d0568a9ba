"""The Export tab, and the download of a project's archive."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from ...formats import WRITERS
from ...formats.write.regions import REGION_FORMATS
from ...models import Project
from ...services.errors import ConditionError, ConflictError, InvalidError, StorageError
from ...services.tasks import picture_sizes
from ...services.tasks.task_filter import EXTRA, TaskFilter
from ...services.transfer import exports, region_exports
from ...web import downloads
from .frame import project_page, url


class ExportForm(forms.Form):
    table = forms.ChoiceField()
    format = forms.ChoiceField(choices=[(name, name) for name in WRITERS])
    question = forms.ChoiceField(required=False, help_text="For the formats of spans and boxes.")
    content = forms.BooleanField(
        label="With text and media",
        required=False,
        initial=True,
        help_text="This adds them to the results, so that it is ready to train on.",
    )
    # Django moves fields out of the class, so this does not hide a form's own `files`.
    files: Any = forms.BooleanField(
        label="With uploaded files",
        required=False,
        help_text="You get a zip of the results and the files, which then need no token.",
    )
    depth = forms.TypedChoiceField(
        label="Roll up",
        coerce=int,
        empty_value=None,
        required=False,
        help_text="Each result is then a branch, whose confidence adds up those of its choices.",
    )
    closed_only = forms.BooleanField(label="Closed tasks only", required=False)
    min_confidence = forms.FloatField(
        label="Minimum confidence",
        required=False,
        min_value=0,
        max_value=1,
        help_text="From 0 to 1. Every question that applies to a task must reach it.",
    )
    changed_since = forms.DateTimeField(
        required=False, widget=forms.DateTimeInput({"type": "datetime-local"})
    )
    column = forms.ChoiceField(label="Only tasks whose", required=False)
    value = forms.CharField(label="has the value", required=False, strip=False)

    # It is shown once a format has proved unable to hold something.
    allow_loss = forms.BooleanField(label="Export it even so", required=False)
    filter = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, project: Project) -> None:
        # An address with only a filter, such as the data browser makes, asks for the form.
        is_sent = bool(request.GET.keys() - {"filter"})
        super().__init__(request.GET if is_sent else None, initial=request.GET.dict())
        self.project = project
        self.files_at = request.build_absolute_uri(downloads.files_path(project))
        captions = {
            name: "Results" if name == "consensus" else name.replace("_", " ").capitalize()
            for name in exports.tables_of(project)
        }
        self.fields["table"] = forms.ChoiceField(choices=captions)
        self._offer_regions()
        self._offer_files_and_depths()
        column: Any = self.fields["column"]
        column.choices = [
            ("", "Any task"),
            *((name, name[:40]) for name in project.ledger.extra_columns),
        ]
        # An old page may still send a column that is gone. The fields then stay, to show the error.
        if not (project.ledger.extra_columns or self.data.get("column") or self.data.get("value")):
            del self.fields["column"], self.fields["value"]

    def _offer_regions(self) -> None:
        names = region_exports.formats_of(self.project)
        formats = {name: name for name in WRITERS} | {n: REGION_FORMATS[n].caption for n in names}
        self.fields["format"] = forms.ChoiceField(choices=formats)
        marking = [question.name for question in self.project.form if question.drawn_on]
        question: Any = self.fields["question"]
        question.choices = [("", "The one that fits"), *zip(marking, marking, strict=True)]
        if not marking[1:]:
            del self.fields["question"]
        self._allow_loss = self.fields.pop("allow_loss")

    def _offer_files_and_depths(self) -> None:
        levels = max(question.levels for question in self.project.form)
        depth: Any = self.fields["depth"]
        depth.choices = [("", "Not at all"), (1, "To the top of the tree")]
        depth.choices += [(number, f"To depth {number}") for number in range(2, levels)]
        if levels == 1 and not self.data.get("depth"):
            del self.fields["depth"]
        if not (self.data.get("files") or self.project.tasks.exclude(file="").exists()):
            del self.fields["files"]

    def download(self) -> HttpResponseBase | None:
        """Return the file, or add an error that says why it is not sent."""
        chosen, project = self.cleaned_data, self.project
        if chosen["format"] in WRITERS and chosen.get("files"):
            return downloads.with_files(project, chosen["format"], self.filters())
        if chosen["format"] in WRITERS:
            return downloads.table(project, chosen["table"], chosen["format"], self.filters())
        try:
            asked = chosen["table"], chosen["format"], self.filters(), chosen.get("question", "")
            export = region_exports.plan(project, *asked)
            return downloads.regions(project, export, allow_loss="allow_loss" in self.data)
        except region_exports.LossError as error:
            self.fields["allow_loss"] = self._allow_loss
            self.add_error(None, forms.ValidationError(error.losses))
        except InvalidError as error:
            self.add_error(error.field if error.field in self.fields else None, error.message)
        except StorageError as error:
            self.add_error(None, str(error))
        return None

    def clean(self) -> None:
        if self.errors:
            return
        if unknown := sorted(self.data.keys() - {*self.base_fields, "csrfmiddlewaretoken"}):
            raise forms.ValidationError(f"{unknown[0][:100]!r} is not an option of an export.")
        if self.cleaned_data.get("value") and not self.cleaned_data["column"]:
            self.add_error("column", "Choose the column that must have this value.")
            return
        if self.cleaned_data.get("files") and self.cleaned_data["table"] != "consensus":
            self.add_error("files", "Only the results can have the files with it.")
            return
        try:
            exports.check(self.project, self.cleaned_data["table"], self.filters())
        except ConditionError as error:
            inputs = {"min_confidence": "min_confidence", "extra": "column"}
            filled = {name: field for name, field in inputs.items() if self.data.get(field)}
            self.add_error(filled.get(error.field_among(filled)), error.message)
        except InvalidError as error:
            self.add_error(None if error.field == "filter" else error.field, error.message)

    def filters(self) -> exports.Filters:
        chosen = self.cleaned_data
        # The box is ticked from the start, and says that it concerns only the consensus.
        has_content = chosen["content"] and chosen["table"] == "consensus"
        tasks = TaskFilter.parse(self.project, chosen["filter"])
        pairs = [(EXTRA + chosen["column"], chosen["value"])] if chosen.get("column") else []
        if chosen["min_confidence"] is not None:
            pairs.append(("min_confidence", str(chosen["min_confidence"])))
        return exports.Filters(
            closed_only=chosen["closed_only"],
            changed_since=chosen["changed_since"],
            tasks=tasks & TaskFilter.of(self.project, pairs),
            files_at=self.files_at if has_content else None,
            depth=chosen.get("depth"),
        )


@require_safe
def export(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = ExportForm(request, project)
    if form.is_valid() and (response := form.download()) is not None:
        return response
    context: dict[str, Any] = {
        "form": form,
        "unmeasured": picture_sizes.unmeasured(project).count(),
    }
    try:
        context["tasks"] = TaskFilter.parse(project, request.GET.get("filter", ""))
    except InvalidError as error:
        context["fault"] = error.message
    status = 400 if form.is_bound or "fault" in context else 200
    return project_page(request, project, "export", "Export", context, status)


@require_safe
def archive(request: HttpRequest, project: Project) -> HttpResponseBase:
    try:
        return downloads.archive(project)
    except (ConflictError, StorageError) as error:
        messages.error(request, f"The archive could not be made. {error}")
        return redirect(url("export", project))
