"""The form builder's questions, held as the texts that were typed into its inputs.

Each question is a row with a key, which for a stored question is its id. Rows are not validated, so
that a page with errors can be shown again with all that was typed. The inputs are made from each
kind's own settings.
"""

from collections.abc import Mapping, Sequence
from secrets import token_hex
from typing import Any, Literal, TypeAlias, get_args, get_origin

from django import forms
from django.http import QueryDict
from pydantic.fields import FieldInfo

from ..kinds import KINDS, Form, Question, kind_of
from ..services.errors import QuestionError
from ..services.forms import questions
from . import question_order
from .forms import by_choice_lines, parse_by_choice, parse_renames

Row: TypeAlias = dict[str, str]
Rows: TypeAlias = dict[str, Row]
_SHARED = ("name", "prompt", "help", "required", "retired")
# These inputs are always in view. The others are folded away under "More".
_FIRST = ("name", "kind", "prompt", "choices", "low", "high", "required")
ORDER = ("", "order")


def _own_settings() -> dict[str, list[str]]:
    """Return the name of each setting that only some kinds have, with the keys of those kinds."""
    found: dict[str, list[str]] = {}
    for key, kind in KINDS.items():
        for name in kind.model_fields:
            if name not in Question.model_fields:
                found.setdefault(name, []).append(key)
    return found


def _input_names() -> tuple[str, ...]:
    return ("kind", *_SHARED, "after", "shown_if", "rename_choices", *_own_settings())


def _kind_choices() -> dict[str, str]:
    return {key: kind.caption for key, kind in KINDS.items()}


def new_key() -> str:
    return f"new{token_hex(4)}"


def row_of(spec: Mapping[str, Any]) -> Row:
    kind, row = kind_of(spec), dict.fromkeys(_input_names(), "")
    # Other kinds' settings get their defaults too, in case the row is switched to one of those.
    owners = {name: KINDS[keys[0]] for name, keys in _own_settings().items()}
    for name in (*_SHARED, *owners):
        setting = (kind if name in kind.model_fields else owners[name]).model_fields[name]
        row[name] = _typed(spec.get(name, None if setting.is_required() else setting.default))
    return {**row, "kind": kind.key()}


def rows_of(form: Form) -> Rows:
    rows = {}
    for question, spec in zip(form, questions.specs_of(form), strict=True):
        row = rows[str(question.id)] = row_of(spec)
        if condition := question.shown_if:
            row.update(after=str(condition.question), shown_if=_typed(condition.answers))
    return rows


def _typed(value: object) -> str:
    if isinstance(value, dict):
        value = by_choice_lines(value)
    if isinstance(value, list):
        return "\n".join(map(_typed, value))
    if isinstance(value, float):
        return f"{value:.12g}"
    return "on" if value is True else "" if value is None or value is False else str(value)


def posted(data: QueryDict) -> Rows:
    keys = [key for key in data.getlist("row") if key.isalnum()][: questions.MOST_QUESTIONS + 1]
    names = _input_names()
    return {
        key: {name: "\n".join(data.get(f"{key}-{name}", "").strip().splitlines()) for name in names}
        for key in keys
    }


def specs_of(rows: Rows, stored: Form) -> list[dict[str, Any]]:
    return [_spec(key, rows, stored) for key in rows]


def _spec(key: str, rows: Rows, stored: Form) -> dict[str, Any]:
    row, kind = rows[key], KINDS.get(rows[key]["kind"], KINDS["choice"])
    old = next((question for question in stored if str(question.id) == key), None)
    spec: dict[str, Any] = {"kind": kind.kind, "id": old and old.id, "name": row["name"]}
    for name in (name for name in (*_SHARED, *_own_settings()) if name in kind.model_fields):
        annotation = kind.model_fields[name].annotation
        if annotation is bool:
            spec[name] = bool(row[name])
        elif row[name]:
            spec[name] = _lines(row[name]) if get_origin(annotation) is list else row[name]
        elif not kind.model_fields[name].is_required():
            spec[name] = kind.model_fields[name].default
    if row["after"]:
        if row["after"] not in rows:
            raise QuestionError(row["name"], "shown_if", "The question that it followed is gone.")
        spec["shown_if"] = {
            "question": rows[row["after"]]["name"],
            "answers": _lines(row["shown_if"]),
        }
    try:
        spec["rename_choices"] = parse_renames(
            _lines(row["rename_choices"]), old.allowed if old else []
        )
    except ValueError as error:
        raise QuestionError(row["name"], "rename_choices", str(error)) from None
    return spec | _by_choice(kind, spec, row, old)


def _by_choice(
    kind: type[Question], spec: Mapping[str, Any], row: Row, old: Question | None
) -> dict[str, Any]:
    """Read the settings that have texts for each choice, under its old name or its new one."""
    old_names = old.allowed if old else []
    choices, found = {*spec.get("choices", ()), *spec["rename_choices"].values(), *old_names}, {}
    for name, setting in kind.model_fields.items():
        if get_origin(setting.annotation) is not dict:
            continue
        try:
            lists = parse_by_choice(_lines(row[name]), choices)
        except ValueError as error:
            raise QuestionError(row["name"], name, str(error)) from None
        is_one_text = setting.annotation == dict[str, str]
        found[name] = {key: " ".join(own) if is_one_text else own for key, own in lists.items()}
    return found


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def merge(mine: Rows, shown: Rows, now: Rows) -> tuple[Rows, dict[tuple[str, str], str]]:
    """Merge this user's edits with those that others have saved, and return any conflicts too.

    `shown` has the rows as the page first showed them, and `now` has them as they are stored. A
    conflict about the order of the questions is listed under ORDER.
    """
    merged, conflicts = Rows(), {}
    for key, row in mine.items():
        if key in shown and key not in now:  # Somebody else has removed this question.
            merged |= {new_key(): row} if row != shown[key] else {}
            continue
        merged[key] = dict(row)
        for name in row if key in shown else ():
            was = shown[key].get(name, "")  # A page from an older release lacks newer settings.
            if row[name] == was:
                merged[key][name] = now[key][name]
            elif now[key][name] not in (was, row[name]):
                conflicts[key, name] = (
                    f"While this page was open, somebody changed this to "
                    f"“{now[key][name] or 'nothing'}”. Save again to keep yours."
                )
    my_order = list(merged)
    merged |= {key: row for key, row in now.items() if key not in shown}
    theirs = [key for key in now if key in merged]
    if (order := question_order.merge(my_order, list(shown), theirs)) is None:
        order = question_order.with_additions(my_order, theirs)
        names = ", ".join(row["name"] for row in now.values())
        conflicts[ORDER] = (
            f"While this page was open, somebody put the questions in this order: {names}. "
            "Yours is below. Save again to keep yours."
        )
    return {key: merged[key] for key in order}, conflicts


class RowForm(forms.Form):
    """The inputs of one question in the builder. It only draws them, and validates nothing."""

    name = forms.CharField(help_text="Short, for exports and the API.")
    kind = forms.ChoiceField(choices=_kind_choices)
    prompt = forms.CharField(label="Question", help_text="What workers are asked.")
    help = forms.CharField(widget=forms.Textarea({"rows": 2}))
    required = forms.BooleanField(help_text="A task stays open until this is settled.")
    after = forms.ChoiceField(label="Show it only after")
    shown_if = forms.CharField(
        label="with the answer", widget=forms.Textarea({"rows": 2}), help_text="One to a line."
    )
    rename_choices = forms.CharField(
        widget=forms.Textarea({"rows": 2}),
        help_text="One to a line, as: old name -> new name. Answers follow.",
    )
    retired = forms.BooleanField(help_text="No longer asked. Its answers are kept.")
    use_required_attribute = False

    def __init__(self, key: str, rows: Rows, problems: Mapping[tuple[str, str], str]) -> None:
        super().__init__(initial=rows[key], prefix=key)
        self.key, self.problems = (
            key,
            {name: text for (own, name), text in problems.items() if own == key},
        )
        after: Any = self.fields["after"]
        others = ((other, row["name"]) for other, row in rows.items() if other != key)
        after.choices = [("", "Always show it"), *others]
        own = _own_settings()
        for name, keys in own.items():
            setting = KINDS[keys[0]].model_fields[name]
            field = self.fields[name] = _field(setting)
            field.label = setting.title
            field.widget.attrs["data-kinds"] = " ".join(keys)
        self.fields["rename_choices"].widget.attrs["data-kinds"] = " ".join(own["choices"])

    def first(self) -> list[tuple[forms.BoundField, str]]:
        return self._with_problems(_FIRST)

    def more(self) -> list[tuple[forms.BoundField, str]]:
        own = [name for name in _own_settings() if name not in _FIRST]
        return self._with_problems(["help", "after", "shown_if", *own, "rename_choices", "retired"])

    def has_more_to_say(self) -> bool:
        return bool(
            self.initial["after"] or self.initial["retired"] or self.problems.keys() - set(_FIRST)
        )

    def _with_problems(self, names: Sequence[str]) -> list[tuple[forms.BoundField, str]]:
        return [(self[name], self.problems.get(name, "")) for name in names]


def _field(setting: FieldInfo) -> forms.Field:
    about = setting.description or ""
    if setting.annotation is bool:
        return forms.BooleanField(help_text=about)
    if get_origin(setting.annotation) is list:
        return forms.CharField(
            widget=forms.Textarea({"rows": 3}), help_text=f"{about} One to a line."
        )
    if get_origin(setting.annotation) is dict:
        how = "One to a line, as: choice: text."
        return forms.CharField(widget=forms.Textarea({"rows": 3}), help_text=f"{about} {how}")
    if get_origin(setting.annotation) is Literal:
        options = {option: option.capitalize() for option in get_args(setting.annotation)}
        return forms.ChoiceField(choices=options, help_text=about)
    return forms.CharField(help_text=about)
