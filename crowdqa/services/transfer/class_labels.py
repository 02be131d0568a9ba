"""Giving back a column that came as a Hugging Face ClassLabel as one, with the same numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...kinds import Question
from ...models import Project
from .exports import Table

# These tables have the questions' answers.
_ANSWERED = ("consensus", "labels", "former_labels")


def remember(*, project: Project, classes: Mapping[str, Sequence[str]]) -> None:
    """Store the names of each column's classes. A class that is known keeps its number."""
    known = _known(project) if classes else {}
    for column, given in classes.items():
        names = list(dict.fromkeys([*known.get(column, ()), *given]))
        if not project.class_labels.filter(column=column).update(names=names):
            project.class_labels.create(column=column, names=names)


def applied(project: Project, name: str, table: Table) -> tuple[Table, dict[str, list[str]]]:
    """Return a table as Parquet takes it, and the classes of each of its ClassLabels.

    Those are the extra columns that came as one, and the answers to a question whose choices did.
    """
    known = _known(project) if name in _ANSWERED else {}
    classes: dict[str, list[str]] = {}
    questions: dict[str, Question] = {}
    for question in project.form:
        if names := next((names for names in known.values() if _fit(question, names)), None):
            own = [f"{question.name}.label", f"answers.{question.name}"]
            for column in [*own, "label"] if question.main else own:
                classes[column] = list(dict.fromkeys([*names, *question.allowed]))
                questions[column] = question
    extras = project.ledger.extra_columns if name == "consensus" else []
    for extra, column in zip(reversed(extras), reversed(table.columns), strict=False):
        if extra in known:
            classes[column] = known[extra]
    if not questions:
        return table, classes
    asked = [questions.get(column) for column in table.columns]
    return Table(table.columns, (tuple(map(_value, asked, row)) for row in table.rows)), classes


def _known(project: Project) -> dict[str, list[str]]:
    return dict(project.class_labels.order_by("pk").values_list("column", "names"))


def _fit(question: Question, names: Sequence[str]) -> bool:
    """Return whether a question's choices are these classes, give or take some that are unused."""
    choices, classes = set(question.allowed), set(names)
    return bool(choices and classes) and (choices <= classes or classes <= choices)


def _value(question: Question | None, cell: Any) -> Any:
    """Turn the picks that a flat table joins into one text back into a list."""
    return question.value(cell) if question and isinstance(cell, str) else cell
