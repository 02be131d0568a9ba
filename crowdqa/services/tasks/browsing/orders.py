"""The orders in which tasks can be listed. Each has the name of the filter on the same thing."""

from typing import Any, NamedTuple

from django.db.models import (
    BigIntegerField,
    Case,
    F,
    FloatField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Least, Left
from django.db.models.lookups import Exact, IsNull

from ....db.lookups import INDEXED_START, AsNumber
from ....kinds import Question
from ....models import Estimate, NearDuplicate, Project
from ...errors import InvalidError
from ...predictions import similar
from .. import extra_columns
from ..filters.answers import is_ordered
from ..filters.progress import DIFFICULTY, SCORE
from ..filters.terms import CONSENSUS, ROWS, TASK, Path, Scope
from ..task_filter import TaskFilter, blank_term

_ID = BigIntegerField()
_AFTER_NUMBERS = Value(1e300, FloatField())


class Part(NamedTuple):
    """Some of a project's tasks, sorted by these keys, and then in the order they were added."""

    rows: QuerySet | None  # If it is None, they are tasks that any table can stand for.
    path: Path = TASK
    keys: tuple[Any, ...] = ()  # None of them is ever NULL.


class Order(NamedTuple):
    # The tasks that have a value come first, whichever way they are sorted. Any others follow.
    parts: tuple[Part, ...] = (Part(None),)
    is_descending: bool = False


def named(project: Project, sort: str) -> Order:
    """Return the order for a name such as `confidence`, or `-confidence` for the highest first."""
    name = sort.removeprefix("-")
    try:
        parts = _parts(project, name)
    except InvalidError:
        parts = ()
    if not parts:
        raise InvalidError("sort", f"Tasks can't be sorted by {name[:100]!r}.")
    return Order(parts, sort.startswith("-"))


def usual(project: Project, tasks: TaskFilter) -> Order:
    """Return the order when none is named: that of adding, unless likeness is asked for.

    The most similar task then comes first, and near duplicates come together.
    """
    for term in tasks.terms:
        if term.name == "similar" and (ids := similar.to(project, term.values[0])):
            ranks = (When(pk=pk, then=rank) for rank, pk in enumerate(ids))
            return Order((Part(project.tasks.all(), TASK, (Case(*ranks, default=len(ids)),)),))
        if term.name == "duplicates":
            others = NearDuplicate.objects.filter(task=OuterRef("pk")).order_by("other")
            first = Coalesce(Subquery(others.values("other")[:1]), "pk", output_field=_ID)
            key = Least(first, "pk", output_field=_ID)
            return Order((Part(project.tasks.all(), TASK, (key,)),))
    return Order()


def _parts(project: Project, name: str) -> tuple[Part, ...]:
    of_task = {"id": F("key"), "text": _start("text"), "import": F("imported_from")}
    of_consensus = {"labels": "labels", "priority": "priority", "state": "closed"}
    if name in ("", "added"):
        return Order().parts
    if name in of_task:
        return (Part(project.tasks.all(), TASK, (of_task[name],)),)
    if name in of_consensus:
        return (Part(project.consensuses.all(), CONSENSUS, (F(of_consensus[name]),)),)
    if name == "confidence":
        rows = project.consensuses
        having = Part(rows.filter(confidence__isnull=False), CONSENSUS, (F("confidence"),))
        return having, Part(rows.filter(confidence=None), CONSENSUS)
    term = blank_term(project, name)
    if term.test:
        return ()
    if term.subject.name == "extra":
        return _by_column(project, term.about)
    question = term.question or project.form.main
    keys = {
        "result": _result(question),
        "confidence": F("confidence"),
        "agreement": F("agreement"),
        "difficulty": DIFFICULTY,
        "score": SCORE,
    }
    key = keys.get(term.subject.name)
    return () if key is None else _by_estimate(project, question, key)


def _start(text: Any) -> Any:
    """Return a text's beginning, which is short enough for a page's address to carry."""
    return Cast(Left(text, INDEXED_START), TextField())


def _by_column(project: Project, column: str) -> tuple[Part, ...]:
    """Put a column's numbers in their order, and then its texts."""
    text = extra_columns.value_of(column)
    keys = Coalesce(AsNumber(text), _AFTER_NUMBERS), _start(text)
    is_empty = Q(Exact(text, ""))
    return Part(project.tasks.filter(~is_empty), TASK, keys), Part(project.tasks.filter(is_empty))


def _result(question: Question) -> Any:
    if not is_ordered(question):
        return _start("label")
    if not question.allowed:
        return AsNumber(F("label"))
    return Case(*(When(label=level, then=at) for at, level in enumerate(question.allowed)))


def _by_estimate(project: Project, question: Question, key: Any) -> tuple[Part, ...]:
    valued = Estimate.objects.filter(IsNull(key, False), question=question.id, applies=True)
    valued = valued.filter(confidence__isnull=False)
    lacking = project.consensuses.filter(~Scope(project, CONSENSUS, ()).has(valued))
    return Part(valued.filter(project=project), ROWS, (key,)), Part(lacking, CONSENSUS)
