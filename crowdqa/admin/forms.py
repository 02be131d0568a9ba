from dataclasses import fields
from typing import Any

from django import forms

from ..formats import WRITERS, Options
from ..models import Project, Task
from ..services import exports, media, projects, tasks, webhooks
from ..services.errors import InvalidError


class LinesField(forms.CharField):
    """A list of texts, typed one to a line."""

    widget = forms.Textarea({"rows": 5, "cols": 40})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        lines = (super().to_python(value) or "").split("\n")
        return [line.strip() for line in lines if line.strip()]


class ProjectForm(forms.ModelForm):
    choices = LinesField(
        required=False, help_text="One to a line. Leave empty if each task brings its own."
    )

    def clean_choices(self) -> list[str]:
        choices: list[str] = self.cleaned_data["choices"]
        try:
            projects.check_choices(project=self.instance, choices=choices)
        except InvalidError as error:
            raise forms.ValidationError(error.message) from None
        return choices


class TaskForm(forms.ModelForm):
    def clean_text(self) -> str:
        """A browser changes line endings, which must not count as an edit."""
        typed: str = self.cleaned_data["text"]
        stored: str = self.instance.text
        return stored if typed.splitlines() == stored.strip().splitlines() else typed

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        given = self.cleaned_data
        project: Project = given.get("project") or self.instance.project
        own = given.get("choices", self.instance.choices)
        task = Task(
            project=project,
            choices=own,
            **{n: given[n] for n in ("key", "text", "image", "audio", "gold")},
        )
        try:
            tasks.check(task=task)
            if given.get("file"):
                media.content_type(given["file"].name)
            if project.tasks.filter(key=task.key).exclude(pk=self.instance.pk).exists():
                raise InvalidError("id", "This project already has a task with this id.")
        except InvalidError as error:
            self.add_error("key" if error.field == "id" else error.field, error.message)


class NewTaskForm(TaskForm):
    choices = LinesField(
        required=False, help_text="One to a line. Leave empty to use the project's."
    )


class WebhookForm(forms.ModelForm):
    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        try:
            webhooks.check(url=url)
        except InvalidError as error:
            raise forms.ValidationError(error.message) from None
        return url


class ReadingForm(forms.Form):
    """How to read a file: each of the reader's options, none required."""

    expect = forms.ChoiceField(
        label="The file holds",
        required=False,
        choices=[
            ("", "Work it out"),
            ("tasks", "Tasks"),
            ("gold", "Gold answers"),
            ("labels", "Labels"),
        ],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for option in fields(Options):
            help_text, allowed = option.metadata["help"], option.metadata.get("choices")
            self.fields[option.name] = (
                forms.ChoiceField(
                    choices=[("", "Work it out"), *((c, c) for c in allowed)],
                    required=False,
                    help_text=help_text,
                )
                if allowed
                else forms.CharField(required=False, max_length=200, help_text=help_text)
            )


class UploadForm(forms.Form):
    file = forms.FileField()


class ExportForm(forms.Form):
    table = forms.ChoiceField(choices=[(name, name.capitalize()) for name in exports.TABLES])
    format = forms.ChoiceField(choices=[(name, name) for name in WRITERS])
    closed_only = forms.BooleanField(label="Settled tasks only", required=False)
    min_confidence = forms.FloatField(
        label="Minimum confidence", required=False, min_value=0, max_value=1
    )
    changed_since = forms.DateTimeField(
        required=False, widget=forms.DateTimeInput({"type": "datetime-local"})
    )
