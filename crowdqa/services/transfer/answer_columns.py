"""The columns that an export gains when its project's form is not plain."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ...kinds import Form, Question


class Columns(NamedTuple):
    names: list[str]
    read: Callable[[Mapping[str, Any]], Sequence[Any]]  # from what is known, by question's name


_NONE = Columns([], lambda _: ())
_NESTED = Columns(["answers"], lambda answers: (answers,))


def flat(question: Question, value: Any) -> Any:
    """For a spreadsheet, where a list of picks is one text."""
    return question.cell(value) if isinstance(value, list) else value


def of_results(form: Form, *, nested: bool, has_models: bool) -> Columns:
    if form.is_plain or nested:
        return _NONE if form.is_plain else _NESTED
    parts = [
        (question, name)
        for question in form
        for name in (
            *(("label", "confidence") if question.inferred else ()),
            "labels",
            *(("rests_on",) if question.inferred and has_models else ()),
            *question.columns,
        )
    ]

    def read(answers: Mapping[str, Any]) -> list[Any]:
        found = ((q, name, answers[q.name][name]) for q, name in parts)
        return [flat(q, value) if name == "label" else value for q, name, value in found]

    return Columns([f"{question.name}.{name}" for question, name in parts], read)


def of_labels(form: Form, *, nested: bool) -> Columns:
    if nested:
        return _NESTED
    return Columns(
        [f"answers.{question.name}" for question in form],
        lambda values: [flat(question, values.get(question.name)) for question in form],
    )
