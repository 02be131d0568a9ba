"""Finding one page of the tasks that a filter takes.

A page begins after a *place*, which holds the values that the task before it was sorted by. So a
late page costs no more than the first, and deciding tasks never makes the next page skip any.
"""

import json
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from ....db.lookups import OneOf, is_storable
from ....db.planning import searching
from ....models import Project
from ...errors import InvalidError
from ..filters.terms import CONSENSUS, TASK
from ..task_filter import TaskFilter
from .orders import Order, Part

SIZE = 50
# In a project larger than this, a page is first looked for among the next so many tasks.
NEARBY = 4000
# The number of a part of the order, a task's values of that part's keys, and the task's id.
_Place = tuple[Any, ...]


class Page(NamedTuple):
    task_ids: list[int]
    # These are the places for the pages on either side, as text. They are empty at the ends.
    before: str
    after: str


def page(
    project: Project, tasks: TaskFilter, order: Order, *, after: str = "", before: str = ""
) -> Page:
    """Return the first page, or the one after or before a place that an earlier page gave."""
    start = _read(order, before or after) if before or after else None
    with searching():
        found = _places(project, tasks, order, start, backwards=bool(before))
        if before and len(found) <= SIZE:  # The first page is always a whole one.
            found, start, before = _places(project, tasks, order, None, backwards=False), None, ""
    places = found[:SIZE][:: -1 if before else 1]
    has_next = bool(before) or len(found) > SIZE
    return Page(
        [place[-1] for place in places],
        before=_written(places[0] if places else start) if start else "",
        after=_written(places[-1]) if has_next else "",
    )


def count(project: Project, tasks: TaskFilter) -> int:
    if not tasks:
        return project.ledger.tasks
    part = _with_rows(project, tasks, Part(None))
    with searching():
        return _rows(part).filter(tasks.condition(part.path)).count()


def _written(place: _Place) -> str:
    return json.dumps(place, ensure_ascii=False, separators=(",", ":"))[1:-1]


def _read(order: Order, text: str) -> _Place:
    try:
        number, *values, pk = json.loads(f"[{text}]", parse_constant=int)
        part = order.parts[number]
        keyed = _keyed(part).query.annotations if part.keys else {}
        for key, value in zip(keyed.values(), values, strict=True):
            is_text = key.output_field.get_internal_type() in ("CharField", "TextField")
            if not (is_storable(value) if is_text else abs(value) < 1e301):
                raise ValueError
        if type(pk) is not int or not 0 <= pk < 2**63 or number < 0:
            raise ValueError
    except (ValueError, TypeError, IndexError, RecursionError):
        raise InvalidError("after", "This address names no page of this list.") from None
    return (number, *values, pk)


def _places(
    project: Project, tasks: TaskFilter, order: Order, start: _Place | None, *, backwards: bool
) -> list[_Place]:
    """Return the places of the next tasks. There is one more than a page has, if it has a next."""
    found: list[_Place] = []
    first = start[0] if start else 0
    for number in range(first, -1, -1) if backwards else range(first, len(order.parts)):
        if len(found) > SIZE:
            break
        part = _with_rows(project, tasks, order.parts[number])
        since = start[1:] if start and number == first else None
        walk = _Walk(part, since, order.is_descending != backwards)
        found += [(number, *row) for row in _next(project, tasks, walk, SIZE + 1 - len(found))]
    return found


def _with_rows(project: Project, tasks: TaskFilter, part: Part) -> Part:
    """Let a part that has no table of its own use the one that saves the filter a join."""
    if part.rows is not None:
        return part
    if any(term.subject.reads_task for term in tasks.terms):
        return Part(project.tasks.all(), TASK)
    return Part(project.consensuses.all(), CONSENSUS)


def _rows(part: Part) -> QuerySet:
    assert part.rows is not None
    return part.rows


def _keyed(part: Part) -> QuerySet:
    keyed: QuerySet = _rows(part).annotate(**{f"key_{n}": key for n, key in enumerate(part.keys)})
    return keyed


class _Walk(NamedTuple):
    """The tasks of one part of an order that lie beyond a place, in one direction."""

    part: Part
    since: _Place | None
    is_descending: bool

    @property
    def _names(self) -> list[str]:
        return [*(f"key_{n}" for n in range(len(self.part.keys))), self.part.path.id]

    def up_to(self, last: int | None) -> Q:
        """Return the condition that a row is not beyond this id, in the order of adding."""
        side = "gte" if self.is_descending else "lte"
        return Q() if last is None else Q(**{f"{self.part.path.id}__{side}": last})

    def rows(self, condition: Q, *, by_index: bool = True) -> QuerySet:
        beyond, names = Q(), self._names
        for name, value in zip(names[::-1], (self.since or ())[::-1], strict=False):
            further = Q(**{f"{name}__{'lt' if self.is_descending else 'gt'}": value})
            beyond = further | (Q(**{name: value}) & beyond) if beyond else further
        if self.since and self.part.keys:  # It follows from the rest, but an index can start at it.
            beyond &= Q(**{f"key_0__{'lte' if self.is_descending else 'gte'}": self.since[0]})
        # An expression has no index.
        keys = [F(name) if by_index else Coalesce(name, name) for name in names]
        ordering = (key.desc() if self.is_descending else key.asc() for key in keys)
        return _keyed(self.part).filter(condition, beyond).order_by(*ordering).values_list(*names)


def _next(project: Project, tasks: TaskFilter, walk: _Walk, size: int) -> list[_Place]:
    """Return the next rows that the filter takes.

    PostgreSQL would either walk the tasks in order, trying the filter on each, or find all that
    pass and sort them. Of a million tasks, the first is quick only if many pass, and the second
    only if few do, and it can seldom foresee which. So it first tries just the nearby tasks.
    """
    condition = tasks.condition(walk.part.path)
    if connection.vendor != "postgresql" or project.ledger.tasks <= NEARBY:
        return list(walk.rows(condition)[:size])
    if not walk.part.keys:
        return _next_as_added(project, tasks, walk, size)
    if not tasks:
        return list(walk.rows(condition)[:size])
    unsorted = _Walk(_with_rows(project, tasks, Part(None)), None, is_descending=False)
    first = unsorted.up_to(_nearby_end(project, unsorted))
    if len(unsorted.rows(tasks.condition(unsorted.part.path) & first)[:size]) == size:
        for tried in (NEARBY // 8, NEARBY):
            among = Q(OneOf(F(walk.part.path.id), [row[-1] for row in walk.rows(Q())[:tried]]))
            if len(found := list(walk.rows(condition & among, by_index=False)[:size])) == size:
                return found
    return list(walk.rows(condition, by_index=False)[:size])


def _next_as_added(project: Project, tasks: TaskFilter, walk: _Walk, size: int) -> list[_Place]:
    condition = tasks.condition(walk.part.path)
    last = _nearby_end(project, walk)
    found = list(walk.rows(condition & walk.up_to(last))[:size])
    if len(found) == size or last is None:
        return found
    walk = walk._replace(since=(last,))
    if found:
        # If tasks go on passing at this rate, half of this further stretch will fill the page.
        stretch = 2 * NEARBY * (size - len(found)) // len(found)
        last += -stretch if walk.is_descending else stretch
        found += walk.rows(condition & walk.up_to(last))[: size - len(found)]
        walk = walk._replace(since=(last,))
    return [*found, *walk.rows(condition, by_index=False)[: size - len(found)]]


def _nearby_end(project: Project, walk: _Walk) -> int | None:
    """Return the id of the last nearby task, or None if all that are left are nearby.

    The walk must be in the order that the tasks were added.
    """
    every = walk._replace(part=Part(project.consensuses.all(), CONSENSUS))
    return next((row[0] for row in every.rows(Q())[NEARBY - 1 : NEARBY]), None)
