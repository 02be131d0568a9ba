"""The columns that an export gains when its project asks more than one simple choice."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ...kinds import Form, Question

TEXT_COLUMNS = ("text_label", "text_weight", "text_grade", "text_rank", "text_flags")


class Columns(NamedTuple):
    names: list[str]
    read: Callable[[Mapping[str, Any]], Sequence[Any]]  # It takes a mapping by questions' names.


_NONE = Columns([], lambda _: ())
_NESTED = Columns(["answers"], lambda answers: (answers,))


def flat(question: Question, value: Any) -> Any:
    """Return a value as a spreadsheet holds it, where a list or an object is one text."""
    return question.cell(value) if isinstance(value, list | dict) else value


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
            *(TEXT_COLUMNS if question.has_text_model else ()),
        )
    ]
    # These come last, so that a program that counts columns still finds the others.
    parts += [(question, "confidence_checked") for question in form.inferred]

    def read(answers: Mapping[str, Any]) -> list[Any]:
        found = ((q, name, answers[q.name][name]) for q, name in parts)
        return [flat(q, value) if name == "label" else value for q, name, value in found]

    return Columns([f"{question.name}.{name}" for question, name in parts], read)


def of_labels(form: Form, *, nested: bool) -> Columns:
    if form.is_plain or nested:
        return _NONE if form.is_plain else _NESTED
    return Columns(
        [f"answers.{question.name}" for question in form],
        lambda values: [flat(question, values.get(question.name)) for question in form],
    )
