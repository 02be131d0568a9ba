"""The names in requests and files that stand for something of the main question.

`choices`, `gold` and `label` let a project of one question be used without naming that question.
They are expanded here, on the way in, so that the services need know of no special question.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ...formats import TaskRecord
from ...kinds import Form, Question
from ...models import Project
from ...models.setting_groups import SHORTHAND
from ..errors import InvalidError, QuestionError, checking

_FIELDS = {setting: name for name, setting in SHORTHAND.items()}
_FIELDS["rename_choices"] = "rename_choices"
_UNSET: dict[str, Any] = {
    "choices": [],
    "retired_choices": [],
    "descriptions": {},
    "examples": {},
    "text_model": "off",
}


def settings_of(form: Form) -> dict[str, Any]:
    """Return the project's settings that are shorthand, by their public names."""
    return {name: getattr(form.main, own, _UNSET[own]) for name, own in SHORTHAND.items()}


def apply_settings(*, project: Project, given: Mapping[str, Any]) -> None:
    """Give the main question those of the settings that are shorthand. Nothing is saved."""
    main, update = project.form.main, {}
    for name in SHORTHAND.keys() & given.keys():
        setting, value = SHORTHAND[name], given[name]
        if setting in type(main).model_fields:
            update[setting] = list(value) if isinstance(value, tuple) else value
        elif value and value != _UNSET[setting]:
            raise InvalidError(name, f"The {main.kind} question {main.name!r} has no such setting.")
    project.form = project.form.replacing(main.model_copy(update=update))


def name_the_field(error: QuestionError, form: Form) -> None:
    """Make an error about the main question name the project's setting, if that is shorthand."""
    if error.name == form.main.name and error.setting in _FIELDS:
        error.field, error.message = _FIELDS[error.setting], error.cause
        error.args = (f"{error.field}: {error.cause}",)


def answers(form: Form, label: Any, named: Mapping[str, Any]) -> dict[int, Any]:
    """Return the values that a program gave as `label` and `answers`, by their questions' ids."""
    with checking("answers"):
        given = {form.named(name).id: value for name, value in named.items()}
    return given if label is None else {form.main.id: label, **given}


def question(form: Form, name: str | None) -> Question:
    """Return the question that a request names, or else the main one. Raises ValueError."""
    return form.named(name) if name else form.main


def inferred_question(form: Form) -> Question:
    """Return the question that is audited or certified if a request names none.

    If the main question has no result, the oldest one that has stands in for it, so that
    reordering the questions does not change the meaning of the request.
    """
    return min(form, key=lambda asked: (not asked.inferred, not asked.main, asked.id))


def gold_of(form: Form, record: TaskRecord) -> dict[str, str]:
    """Return all of a record's gold, by the names of its questions."""
    return (
        {**record.gold_answers, form.main.name: record.gold} if record.gold else record.gold_answers
    )


def choices_of(form: Form, record: TaskRecord) -> Mapping[str, Sequence[str]]:
    """Return all of a record's own choices, by the names of its questions."""
    if not record.choices:
        return record.question_choices
    return {**record.question_choices, form.main.name: record.choices}


def gold_field(asked: Question) -> str:
    """Return the name that a request gives to a task's gold for this question."""
    return "gold" if asked.main else f"gold_answers.{asked.name}"


def choices_field(asked: Question) -> str:
    """Return the name that a request gives to a task's own choices for this question."""
    return "choices" if asked.main else f"question_choices.{asked.name}"
