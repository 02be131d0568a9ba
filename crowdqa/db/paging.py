"""Reading many rows in short queries, so that memory stays flat and no cursor stays open."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

_Row = TypeVar("_Row", bound=Model)
PAGE = 2000


def pages(rows: QuerySet[_Row], size: int = PAGE) -> Iterator[list[_Row]]:
    after = 0
    while page := list(rows.filter(pk__gt=after).order_by("pk")[:size]):
        after = page[-1].pk
        yield page


def paged(rows: QuerySet, fields: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
    """Yield each row's values of these fields, reading a page at a time."""
    after = 0
    while page := list(rows.filter(pk__gt=after).order_by("pk").values_list("pk", *fields)[:PAGE]):
        after = page[-1][0]
        yield from (row[1:] for row in page)
