"""The settings of a language model, to add one or to change it."""

from typing import Any

from django import forms
from pydantic import SecretStr

from ..models import LanguageModel
from ..services.errors import InvalidError
from ..services.language_models import prompts
from ..templatetags.crowdqa import plain_amount

_MONEY = ("input_price", "output_price", "limit")
_MORE = (
    *("gives_reason", "every_task", "goes_first"),
    *("max_tokens", "concurrency", "timeout_seconds"),
)


class _Lines(forms.CharField):
    """A text field that normalises line endings, so that a browser's don't count as an edit."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LanguageModelForm(forms.Form):
    """A language model's settings, which the service checks. It never holds a stored key."""

    key = forms.CharField(
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is never shown again. Leave it empty for a server that takes none.",
    )

    def __init__(self, data: Any, model: LanguageModel) -> None:
        super().__init__(data)
        names = [
            name for name in LanguageModel.SETTINGS if name != ("name" if model.pk else "prompt")
        ]
        self.fields |= forms.fields_for_model(
            LanguageModel, names, field_classes={"prompt": _Lines}
        )
        self.initial = {name: getattr(model, name) for name in names}
        if not model.pk:
            self.fields["name"].required = False
            self.fields["name"].help_text += " By default, the model's."
            return
        self.initial |= {name: plain_amount(self.initial[name]) for name in _MONEY}
        self.initial["prompt"] = model.prompt or prompts.made_from(model.project)
        for name in names:  # This lets an old page save only what was edited on it.
            self.fields[name].show_hidden_initial = True
        if model.sealed_key:
            self.fields["key"].help_text = "One is stored. A new endpoint needs it again."
            self.fields["no_key"] = forms.BooleanField(label="Remove the key", required=False)

    @property
    def essentials(self) -> list[forms.BoundField]:
        names = ("endpoint", "model", "key", *_MONEY)
        return [self[name] for name in names]

    @property
    def more(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", *_MORE, "no_key") if name in self.fields]

    @property
    def more_has_errors(self) -> bool:
        return any(field.errors for field in self.more)

    def settings(self) -> dict[str, Any]:
        """Return all the settings of a new model, or the edited settings of a stored one."""
        given, is_new = self.cleaned_data, "name" in self.fields
        names = [name for name in LanguageModel.SETTINGS if name in given]
        found = {name: given[name] for name in names if is_new or name in self.changed_data}
        if is_new or given["key"] or given.get("no_key"):
            found["key"] = SecretStr(given["key"])
        return found

    def refuse(self, error: InvalidError) -> None:
        self.add_error(error.field if error.field in self.fields else None, error.message)
