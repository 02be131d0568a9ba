"""Filtering by what a task itself holds: its id, its text, its columns and its import."""

import re
from collections import Counter
from typing import Any

from django.db.models import F, Q
from django.db.models.functions import Left
from django.db.models.lookups import GreaterThan, In

from ....db.lookups import AnyHolds, AsNumber, Holds, IsAmong, JsonText
from ....models import Project
from .. import extra_columns, origins
from .terms import (
    BOUNDS,
    EQUALITY,
    LOOKUPS,
    About,
    Scope,
    Subject,
    Term,
    Test,
    as_number,
    either,
    time_is,
)

# A column's commonest values are counted among this many of the latest tasks.
_SAMPLED, _SUGGESTED, _LONGEST_SUGGESTED = 5000, 50, 100
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def _search(scope: Scope, term: Term) -> Q:
    task = scope.path.task

    def containing(text: str) -> Q:
        in_columns = AnyHolds(F(f"{task}extra"), text)
        own = [Holds(F(task + name), text) for name in ("key", "text")]
        return either(*own, in_columns) if scope.project.ledger.extra_columns else either(*own)

    return either(*map(containing, term.values))


def _text_is(value: Any, term: Term) -> Q:
    if term.test is Test.CONTAINS:
        return either(*(Holds(value, text) for text in term.values))
    return Q(In(value, term.values))


def _column(scope: Scope, term: Term) -> Q:
    """Compare a column as numbers if the bound is one, and otherwise as texts."""
    text = extra_columns.value_of(term.about, scope.path.task)
    if term.test is Test.IS and all(term.values):
        return Q(IsAmong(JsonText(f"{scope.path.task}extra", term.about), term.values))
    if term.test not in BOUNDS:
        return _text_is(text, term)

    def bounded(value: str) -> Q:
        if (number := as_number(value)) is not None:
            return Q(LOOKUPS[term.test](AsNumber(text), number))
        # A day includes all of its times.
        compared = Left(text, len(value)) if _DAY.fullmatch(value) else text
        return Q(LOOKUPS[term.test](compared, value), GreaterThan(text, ""))

    return either(*map(bounded, term.values))


def _common_values(project: Project, term: Term) -> list[str]:
    latest = project.tasks.annotate(value=extra_columns.value_of(term.about)).order_by("-pk")
    values = Counter(latest.values_list(Left("value", _LONGEST_SUGGESTED), flat=True)[:_SAMPLED])
    return [
        text for text, _ in values.most_common(_SUGGESTED) if 0 < len(text) < _LONGEST_SUGGESTED
    ]


def _numbers(project: Project, term: Term, value: str) -> str:
    if not re.fullmatch(r"[0-9]{1,18}(,[0-9]{1,18})*", value):
        raise ValueError("Give the numbers that the data browser has for tasks, joined by commas.")
    return value


def _selected(scope: Scope, term: Term) -> Q:
    numbers = [int(number) for value in term.values for number in value.split(",")]
    return Q(**{f"{scope.path.id}__in": numbers})


SELECTION = Subject(
    "selection",
    "Selection",
    (Test.IS,),
    _selected,
    _numbers,
    input="rows",
    is_of_content=True,
    is_offered=lambda project: False,
)
SUBJECTS = (
    Subject(
        "extra",
        "Column",
        (*EQUALITY, Test.CONTAINS, *BOUNDS),
        _column,
        about=About.COLUMN,
        suggest=_common_values,
        is_of_content=True,
        reads_task=True,
    ),
    Subject(
        "search",
        "Id, text or a column",
        EQUALITY,
        _search,
        verbs={Test.IS: "contains", Test.NOT: "doesn't contain"},
        is_of_content=True,
        reads_task=True,
    ),
    Subject(
        "id",
        "Id",
        (*EQUALITY, Test.CONTAINS),
        lambda scope, term: _text_is(F(f"{scope.path.task}key"), term),
        is_of_content=True,
        reads_task=True,
    ),
    Subject(
        "import",
        "Import",
        EQUALITY,
        lambda scope, term: _text_is(F(f"{scope.path.task}imported_from"), term),
        suggest=lambda project, term: [name for name, _ in origins.names(project)],
        is_of_content=True,
        reads_task=True,
    ),
    Subject(
        "added",
        "Added",
        (Test.IS, *BOUNDS),
        lambda scope, term: time_is(F(f"{scope.path.task}added_at"), term),
        input="date",
        is_of_content=True,
        reads_task=True,
    ),
    SELECTION,
)
