"""The forms of a project's settings."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import copy
from typing import Any

from django import forms
from django.contrib.auth import get_user_model
from django.core.exceptions import ObjectDoesNotExist

from ..conf import config
from ..embeddings import what_is_fetched
from ..kinds import tree
from ..models import Project
from ..models.setting_groups import SETTINGS, SHORTHAND
from ..services import projects
from ..services.errors import InvalidError
from ..services.events import webhooks
from ..services.forms import shorthand
from ..services.forms.questions import Renames
from ..services.reports import budget_forecast
from .merging import MergingForm

# These inputs of the settings belong to a question, and not to the project.
QUESTION_INPUTS = (*SHORTHAND, "rename_choices")


class LinesField(forms.CharField):
    """A list of texts, typed one to a line."""

    widget = forms.Textarea({"rows": 5, "cols": 40})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        lines = (super().to_python(value) or "").split("\n")
        return [line.strip() for line in lines if line.strip()]


class StaffField(LinesField):
    """A list of staff users, typed by login name. A list to pick from would reveal everyone's."""

    widget = forms.Textarea({"rows": 3, "cols": 40})
    listed: Collection[Any] = ()  # These users may stay, even if they are no longer staff.

    def prepare_value(self, value: Any) -> Any:
        names = [user.get_username() for user in value] if isinstance(value, list) else value
        return super().prepare_value(names)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return set(self.to_python(self.prepare_value(initial))) != set(self.to_python(data))

    def clean(self, value: Any) -> list[Any]:
        return [self._find(name) for name in super().clean(value)]

    def _find(self, name: str) -> Any:
        with suppress(ObjectDoesNotExist):
            user = get_user_model()._default_manager.get_by_natural_key(name)
            if user.is_staff or user in self.listed:
                return user
        raise forms.ValidationError(f"No staff user logs in as {name!r}.")


class ByChoiceField(LinesField):
    """Texts for choices, typed one to a line after the choice's name and a colon."""

    widget = forms.Textarea({"rows": 5, "cols": 70})

    def prepare_value(self, value: Any) -> Any:
        return super().prepare_value(by_choice_lines(value) if isinstance(value, dict) else value)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(self.to_python(self.prepare_value(initial)) != self.to_python(data))


def by_choice_lines(by_choice: Mapping[str, str | list[str]]) -> list[str]:
    """Return descriptions or examples as lines that `parse_by_choice` reads."""
    lists = {key: [texts] if isinstance(texts, str) else texts for key, texts in by_choice.items()}
    return [f"{choice}: {text}" for choice in sorted(lists) for text in lists[choice]]


def parse_by_choice(lines: list[str], choices: Collection[str]) -> dict[str, list[str]]:
    """Read lines that each have a choice, a colon and a text. Raises ValueError."""
    found, choices = defaultdict(list), tree.with_branches(choices)
    for line in lines:
        # A name may itself hold a colon, so it is found among the choices.
        choice = max((c for c in choices if line.startswith(f"{c}:")), key=len, default="")
        if not (choice and (text := line[len(choice) + 1 :].strip())):
            raise ValueError(f"“{line}” is not: a choice, a colon, and a text.")
        found[choice].append(text)
    return dict(found)


def has_shorthand(project: Project | None, posted: Mapping[str, Any]) -> bool:
    """Return whether the settings include those of the project's only question.

    Several questions are edited in the builder. A page that was opened while there was only one
    still has those inputs, and what was typed in them counts.
    """
    return project is None or len(project.form) == 1 or "choices" in posted


def parse_renames(lines: list[str], choices: list[str]) -> dict[str, str]:
    """Read lines of the form "old name -> new name". Raises ValueError."""
    renames, choices = {}, tree.with_branches(choices)
    for line in lines:
        # A name may itself hold an arrow, so the old one is found among the choices.
        starts = (re.match(rf"{re.escape(old)}\s*(?:->|→)\s*(.+)", line) and old for old in choices)
        if not (old := max(filter(None, starts), key=len, default="")):
            raise ValueError(f"“{line}” is not: a choice -> its new name.")
        renames[old] = re.sub(r"^\s*(?:->|→)\s*", "", line.removeprefix(old))
    return renames


def _help(name: str) -> str:
    field: Any = Project._meta.get_field(name)
    return f"{field.help_text} One to a line."


# On the page, these settings need more words than their fields give them in the API's schema.
_PLAINER_HELP = {
    "gold_share": "Gold tasks are those whose answer you have given, and they test workers unseen. "
    "This is their share of a proven worker's tasks. New workers get four times as many.",
    "lease_seconds": "How long a task is held for one worker before it may go to another.",
    "precision": "Stop sooner, once a person's ability is known to within this. Abilities run "
    "from about -2 to 2, so try 0.4.",
    "routing": "Adaptive routing spends labels on the tasks that are still in doubt.",
}


class ProjectForm(MergingForm):
    choices = LinesField(
        required=False,
        help_text="One to a line. Leave empty if each task brings its own. "
        "Other kinds of question are under “Questions”.",
    )
    rename_choices = LinesField(
        required=False,
        help_text="One to a line, as: old name -> new name. Labels, gold and decisions follow. "
        "To merge two choices, give one the other's name, which can't be undone.",
    )
    choice_descriptions = ByChoiceField(
        required=False,
        help_text="One to a line, as: choice: what it means. It is on the choice's button.",
    )
    choice_examples = ByChoiceField(
        required=False,
        help_text="One to a line, as: choice: an example. They follow the instructions.",
    )
    retired_choices = LinesField(
        required=False,
        help_text="Choices that are no longer offered. Labels that gave them still count. "
        "One to a line.",
    )
    text_model = forms.ChoiceField(
        choices={
            "off": "Off",
            "classifier": "Classifier: the choices are categories",
            "ranker": "Second marker: the choices are grades, the lowest first",
        },
        required=False,
        label="Learner",
    )
    shown_columns = LinesField(required=False, help_text=_help("shown_columns"))
    requesters = StaffField(required=False, help_text=_help("requesters"))
    reviewers = StaffField(required=False, help_text=_help("reviewers"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._stored = shorthand.settings_of((kwargs.get("instance") or Project()).form)
        kwargs["initial"] = {**self._stored, **(kwargs.get("initial") or {})}
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, StaffField):
                field.listed = self.initial.get(name, ())
        if learner := self.fields.get("text_model"):
            fetched = what_is_fetched(config().ENCODER)
            learner.help_text = f"It trains on the labels, so most tasks need no person. {fetched}"
        for name in self.fields.keys() & _PLAINER_HELP:
            self.fields[name].help_text = _PLAINER_HELP[name]
        for name in self.fields.keys() & {"access", "text_format"}:
            self.fields[name].required = False
        if isinstance(stopping := self.fields.get("stopping"), forms.ChoiceField):
            basis, likely = budget_forecast.likely_results(self.instance)
            stopping.choices = [
                (
                    name,
                    f"{title}: about {likely[name].labels:.1f} labels a task, "
                    f"{likely[name].accuracy:.0%} right in simulation",
                )
                for name, title in Project.Stopping.choices
            ]
            stopping.help_text = f"{stopping.help_text} The figures are simulated for {basis}."

    def clean_access(self) -> str:
        return str(self.cleaned_data["access"] or self.instance.access)

    def clean_text_format(self) -> str:
        return str(self.cleaned_data["text_format"] or self.instance.text_format)

    def clean_text_model(self) -> str:
        return str(self.cleaned_data["text_model"] or self._stored["text_model"])

    def clean_choice_descriptions(self) -> dict[str, str]:
        return {
            choice: " ".join(texts)
            for choice, texts in self._by_choice("choice_descriptions").items()
        }

    def clean_choice_examples(self) -> dict[str, list[str]]:
        return self._by_choice("choice_examples")

    def _by_choice(self, name: str) -> dict[str, list[str]]:
        known = {*self.cleaned_data.get("choices", ()), *self._stored["choices"]}
        try:
            return parse_by_choice(self.cleaned_data[name], known)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def clean_rename_choices(self) -> dict[str, str]:
        try:
            return parse_renames(self.cleaned_data["rename_choices"], self._stored["choices"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    @property
    def renames(self) -> Renames:
        names = self.cleaned_data.get("rename_choices")
        return {self.instance.form.main.id: names} if names else {}

    def clean(self) -> None:
        super().clean()
        if "confidence" in self.changed_data and "stopping" not in self.changed_data:
            self.cleaned_data["stopping"] = Project.Stopping.CONFIDENCE
        if self.errors:
            return
        edited = copy(self.instance)
        for name in self.cleaned_data.keys() & set(SETTINGS) - SHORTHAND.keys():
            setattr(edited, name, self.cleaned_data[name])
        stored = self.instance if self.instance.pk else None
        try:
            shorthand.apply_settings(project=edited, given=self.cleaned_data)
            projects.prepare(project=edited, stored=stored, renames=self.renames)
        except InvalidError as error:
            self.add_error(error.field if error.field in self.fields else None, error.message)


class WebhookForm(MergingForm):
    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        try:
            webhooks.check(url=url)
        except InvalidError as error:
            raise forms.ValidationError(error.message) from None
        return url
