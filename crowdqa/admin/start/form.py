"""The few things that a new project asks for, and the project that they describe."""

from copy import deepcopy
from pathlib import PurePath
from typing import Any

from django import forms

from ...models.validation import MAX_NAME_LENGTH
from ..forms import LinesField
from ..project_templates import ProjectTemplate


class NewProjectForm(forms.Form):
    """An input that is left out of a post has the template's value."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)
    prompt = forms.CharField(label="Question", required=False)
    choices = LinesField(required=False, help_text="One to a line.")
    file = forms.FileField(label="Your data", required=False)

    def __init__(self, template: ProjectTemplate, *args: Any, asks: bool = True) -> None:
        """Make the form for a template. Without `asks`, its questions stay as they are."""
        super().__init__(*args)
        self.template, self._specs = template, deepcopy(template.questions)
        listing = (spec for spec in self._specs if spec.get("choices"))
        self._edited = next(listing, None) if asks and not template.choices_from_file else None
        self.fields["name"].widget.attrs |= {"placeholder": template.title, "autofocus": True}
        self.fields["file"].help_text = template.file_help
        for name in ("prompt", "choices"):
            if self._edited is None:
                del self.fields[name]
            else:
                self.fields[name].initial = self._edited.get(name)
        self.extras = [extra for extra in template.extras if extra.is_offered()]
        for extra in self.extras:
            self.fields[extra.name] = forms.BooleanField(
                label=extra.label, help_text=extra.help, required=False, label_suffix=""
            )

    @property
    def has_example_choices(self) -> bool:
        """Whether the choices were left as the template has them."""
        field = self.fields.get("choices")
        return field is not None and self.cleaned_data["choices"] in ([], field.initial)

    def project_name(self, *, samples: bool) -> str:
        """Return the name that was typed, or else one made from the file's or the template's."""
        if name := self.cleaned_data["name"]:
            return str(name)
        if samples:
            return f"{self.template.title} (samples)"
        file_name = getattr(self.cleaned_data["file"], "name", "")
        stem = "".join(filter(str.isprintable, PurePath(file_name).stem)).strip()
        return stem[:MAX_NAME_LENGTH] or self.template.title

    def questions(self, *, samples: bool) -> list[dict[str, Any]]:
        """Return the specs of the project's questions."""
        if self.template.choices_from_file and not samples:
            return [{"name": "label"}]
        for name in {"prompt", "choices"} & self.data.keys():
            if self._edited is not None and name in self.cleaned_data:
                self._edited[name] = self.cleaned_data[name]
        return self._specs
