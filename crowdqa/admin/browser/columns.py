"""The columns that the data browser can show. Those that can be sorted are named as their order."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from django.template.defaultfilters import date as formatted_date
from django.utils import timezone

from ...kinds import Question
from ...models import Project
from ...services.errors import InvalidError
from ...services.tasks.filters.answers import has_models, is_ordered
from ...services.tasks.task_filter import EXTRA, about
from ...templatetags.crowdqa import percent_down
from . import cells
from .rows import Row, plain

_USUAL_EXTRAS, _MOST_COLUMNS = 3, 60


class Column(NamedTuple):
    name: str
    title: str
    shape: str  # The stylesheet knows its cells by this.
    cell: Callable[[Row], str]
    is_usual: bool = False  # Whether it is shown until the user chooses columns.
    is_sortable: bool = True


def of(project: Project, rows: Sequence[Row] = ()) -> list[Column]:
    """Return all of a project's columns but the id, which is always shown."""
    form, closes = project.form, project.traits.closes_tasks
    has_content = not rows or any(row.task.text or row.picture or row.medium for row in rows)
    extras = project.ledger.extra_columns
    seen = [name for name in extras if name in project.seen_columns]
    others = [name for name in extras if name not in seen]
    usual = {*seen[:_USUAL_EXTRAS], *others[:_USUAL_EXTRAS]}
    sides = {
        name: f"{side}: {name}"
        for one in form.ranking
        for side, name in zip("AB", one.sides, strict=True)
    }

    def extra(name: str, shape: str) -> Column:
        return Column(EXTRA + name, sides.get(name, name), shape, _extra(name), name in usual)

    found = [
        Column("text", "Task", "task", cells.task, has_content),
        *(extra(name, "seen") for name in seen),
        *(column for question in form.inferred for column in _of_question(project, question)),
    ]
    if len(form) > 1 and form.inferred:
        found.append(Column("confidence", "Lowest confidence", "meter", _confidence))
    found += _of_answers(project, rows)
    is_assigned = any(row.assignees for row in rows)
    assigned = Column("assigned", "Assigned to", "text", _assignees, is_assigned, False)
    return [
        *found,
        *(extra(name, "text") for name in others),
        Column("labels", "Labels", "number", lambda row: f"{row.consensus.labels:,}", not closes),
        Column("state", "State", "state", cells.state, closes),
        *([assigned] if closes else []),
        Column("priority", "Priority", "number", lambda row: str(row.task.priority)),
        Column(
            "import",
            "Import",
            "text",
            lambda row: cells.excerpt(row.excerpt(row.task.imported_from)),
        ),
        Column("added", "Added", "number", _added),
    ]


def chosen(columns: Sequence[Column], names: Sequence[str], sort: str) -> list[Column]:
    """Return the named columns, or else the usual ones with any that the list is sorted by."""
    by_name = {column.name: column for column in columns}
    if unknown := [name for name in names if name not in (*by_name, "id")]:
        raise InvalidError("columns", f"There is no column {unknown[0][:100]!r}.")
    if len(names) > _MOST_COLUMNS:
        raise InvalidError("columns", f"Choose up to {_MOST_COLUMNS} columns.")
    if names:
        return [by_name[name] for name in names if name != "id"]
    return [one for one in columns if one.is_usual or one.name == sort.removeprefix("-")]


def _extra(name: str) -> Callable[[Row], str]:
    return lambda row: cells.excerpt(row.excerpt(plain(row.task.extra.get(name, ""))))


def _of_answers(project: Project, rows: Sequence[Row]) -> Iterator[Column]:
    """Yield the columns of who said what. Among several questions, free text has its own."""
    form, closes = project.form, project.traits.closes_tasks

    def answers(name: str, title: str, questions: Sequence[Question], is_usual: bool) -> Column:
        def cell(row: Row) -> str:
            return cells.voices(row.answers(questions), row.unread_labels)

        shape = "answers" if questions[0].inferred else "written"
        return Column(name, title, shape, cell, is_usual and closes, is_sortable=False)

    together = [one for one in form.asked if one.inferred] or list(form.asked[:1])
    yield answers("answers", "Who said what", together, True)
    for one in form if len(form) > 1 else ():
        if [one] != together:
            title = f"Answers to {one.name}" if one.inferred else one.name
            is_written = not one.inferred and any(row.answers([one]) for row in rows)
            yield answers(about("said", one), title, [one], is_written and not one.retired)

    def predictions(row: Row) -> str:
        return cells.voices(row.predictions(form.asked))

    if has_models(project):
        yield Column("predictions", "Models", "predictions", predictions, True, False)


def _assignees(row: Row) -> str:
    return cells.excerpt(row.excerpt(", ".join(row.assignees)))


def _confidence(row: Row) -> str:
    known = (one.confidence for one in row.results.values() if one.confidence is not None)
    return cells.meter(min(known, default=None))


def _added(row: Row) -> str:
    when = row.task.added_at
    return formatted_date(timezone.localtime(when), "j M Y, H:i") if when else ""


def _of_question(project: Project, question: Question) -> Iterator[Column]:
    """Yield a question's columns. Among several questions, a result shows its confidence too."""
    pk, is_alone, is_test = question.id, len(project.form) == 1, project.traits.scores_people

    def column(name: str, title: str, *rest: Any) -> Column:
        if is_alone:
            return Column(name, title, *rest)
        return Column(about(name, question), f"{title} of {question.name}", *rest)

    def result(row: Row) -> str:
        return cells.result(row.results[pk], with_confidence=not is_alone)

    def confidence(row: Row) -> str:
        return cells.meter(row.results[pk].confidence)

    def agreement(row: Row) -> str:
        return percent_down(row.results[pk].agreement)

    def difficulty(row: Row) -> str:
        value = row.results[pk].difficulty
        return "" if value is None else f"{value:+.2f}"

    def score(row: Row) -> str:
        value = row.results[pk].score
        return "" if value is None else f"{value:,.2f}"

    first = column("result", "Key" if is_test else "Result", "result", result, not question.retired)
    yield first if is_alone else first._replace(title=question.name)
    if is_ordered(question):
        yield column("score", "Score", "number", score, is_alone)
    yield column("confidence", "Confidence", "meter", confidence, is_alone)
    yield column("agreement", "Agreement", "number", agreement)
    yield column("difficulty", "Difficulty", "number", difficulty, is_test)
