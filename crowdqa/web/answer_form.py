"""Describing a task's questions as inputs, and reading the answers that a browser sends back.

Workers' and reviewers' pages both use this. A form of a single one-choice question is instead drawn
as a row of buttons, which send their answer as `label`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.http import QueryDict

from ..kinds import Cells, Form, Question
from ..models import Task
from . import picker
from .picker import SHORTCUTS, Option


class Layer(NamedTuple):
    """The spans or boxes of one worker or model, which are drawn under a reviewer's own."""

    name: str
    regions: list[dict[str, Any]]
    # Whether these are instead the result's candidates, which lend the list their confidences.
    is_estimate: bool = False


class Field(NamedTuple):
    question: Question
    name: str
    options: list[Option]
    value: Any
    required: bool
    problem: str
    # For a follow-up, this has the earlier question's input name, the answers that show the
    # follow-up as JSON, and the earlier question's title.
    condition: tuple[str, str, str] | None
    suggestion: str  # A model's suggested answer, as it is shown on the page.
    layers: Sequence[Layer] = ()

    @property
    def has_picker(self) -> bool:
        return self.question.may_be_tree and picker.is_needed(self.question.offered)

    @property
    def none_key(self) -> str:
        """The keyboard shortcut for "None apply", which is a key that no option has."""
        keys = [option.key for option in self.options]
        if not any(keys):
            return ""
        return next((key for key in "0" + SHORTCUTS if key not in keys), "")

    @property
    def none_checked(self) -> bool:
        return bool(self.value == [])


class AnswerForm(NamedTuple):
    fields: list[Field]
    swapped: bool
    suggested: Mapping[int, str]


def of(
    task: Task,
    values: Mapping[int, Any] | None = None,
    problems: Mapping[str, str] | None = None,
    *,
    swapped: bool = False,
    only: Sequence[Question] | None = None,
    suggested: Mapping[int, str] | None = None,
    layers: Mapping[int, Sequence[Layer]] | None = None,
) -> AnswerForm | None:
    """Return the inputs for a task's questions, or None if a row of buttons is enough.

    If `only` is given, just those questions are shown, whatever their conditions, and none of them
    is required.
    """
    form, values, problems = task.form, values or {}, problems or {}
    if form.is_plain:
        return None
    suggested = suggested or {}

    def field(question: Question) -> Field:
        value, shown_if, condition = values.get(question.id), question.shown_if, None
        if shown_if and only is None:
            parent = form.by_id[shown_if.question]
            condition = _name(parent), json.dumps(shown_if.answers), parent.title
        return field_of(question, value, swapped=swapped)._replace(
            required=question.required and only is None,
            problem=problems.get(question.name, ""),
            condition=condition,
            suggestion=suggested.get(question.id, ""),
            layers=(layers or {}).get(question.id, ()),
        )

    return AnswerForm(list(map(field, form.asked if only is None else only)), swapped, suggested)


def field_of(question: Question, value: Any, *, swapped: bool = False) -> Field:
    """Return the inputs for one question by itself, filled in with this value."""
    described = getattr(question, "descriptions", {})
    given = (
        list(map(str, value if isinstance(value, list) else [value])) if value is not None else []
    )
    buttons = question.options(swapped=swapped)
    is_searched = question.may_be_tree and not picker.has_keys(buttons)
    keys = [""] * len(buttons) if is_searched else _keys(buttons)
    options = [
        Option(choice, caption, key, described.get(choice, ""), choice in given)
        for (choice, caption), key in zip(buttons, keys, strict=True)
    ]
    return Field(question, _name(question), options, value, False, "", None, "")


def values_of(form: Form, cells: Cells) -> dict[int, Any]:
    return {pk: form.by_id[pk].value(cell) for pk, cell in cells.items() if cell}


def posted(form: Form, data: QueryDict) -> dict[int, Any]:
    """Return the values that a browser sent, by their questions' ids.

    A row of buttons sends `label`. That is accepted even if questions have been added since the
    page was opened.
    """
    if "label" in data:
        return {form.main.id: data["label"]}
    found = {question.id: question.posted(data.getlist(_name(question))) for question in form}
    return {pk: value for pk, value in found.items() if value is not None}


def _name(question: Question) -> str:
    return f"q{question.id}"


def _keys(buttons: list[tuple[str, str]]) -> list[str]:
    """Return each button's keyboard shortcut. A button whose caption is a digit gets that key."""
    digits = {caption for _, caption in buttons if caption in tuple("0123456789")}
    spare = (key for key in SHORTCUTS if not (digits and key.isdigit()))
    return [caption if caption in digits else next(spare, "") for _, caption in buttons]
