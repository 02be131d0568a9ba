"""Writing many rows quickly, in batches."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Field, FloatField, Model

from .lookups import array_type

_Item = TypeVar("_Item")

# Old SQLite builds take 999 parameters in a statement.
BATCH = 900
# The batch size for lists that `OneOf` sends. During an import PostgreSQL may have no statistics on
# the new rows, and may read a whole project for each query, so there must be few queries.
WIDE_BATCH = 20_000
_ARRAY_ROWS = 5000


def batched(items: Iterable[_Item], size: int = BATCH) -> Iterator[list[_Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


@contextmanager
def unprepared() -> Iterator[None]:
    """Turn off prepared statements, for work that is done in batches.

    PostgreSQL keeps one plan for each, perhaps from when the table was small, and then compares
    every row with each of a batch's ids in turn. Its `plan_cache_mode` is no cure: that would also
    plan every check of a foreign key afresh.
    """
    connection.ensure_connection()
    driver = connection.connection
    if (threshold := getattr(driver, "prepare_threshold", None)) is None:
        yield
        return
    driver.prepare_threshold = None
    try:
        yield
    finally:
        driver.prepare_threshold = threshold


def insert(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows of database-ready values.

    `bulk_create` does the same, but spends ten times as long building instances and SQL.
    """
    _insert(model, names, rows, "")


def upsert(
    model: type[Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    unique: Sequence[str],
    update: Sequence[str],
) -> None:
    """Insert rows as `insert` does, but update those that match in the `unique` fields."""
    changes = ", ".join(f"{column} = EXCLUDED.{column}" for column in _columns(model, update))
    conflict = ", ".join(_columns(model, unique))
    _insert(model, names, rows, f"ON CONFLICT ({conflict}) DO UPDATE SET {changes}")


def copy(model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert very many rows, using COPY where the driver has it."""
    with connection.cursor() as cursor:
        if not hasattr(cursor, "copy"):
            insert(model, names, rows)
            return
        with (
            connection.wrap_database_errors,
            cursor.copy(f"COPY {_target(model, names)} FROM STDIN") as stream,
        ):
            for row in rows:
                stream.write_row(row)


def check_foreign_keys() -> None:
    """Check deferred foreign keys now.

    At the commit, the transaction may hold a lock that others are waiting for.
    """
    if connection.vendor == "postgresql":
        connection.check_constraints()


def _insert(
    model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]], end: str
) -> None:
    sources = _by_column if connection.vendor == "postgresql" else _by_row
    with connection.cursor() as cursor:
        for source, values in sources(_fields(model, tuple(names)), rows):
            cursor.execute(f"INSERT INTO {_target(model, names)} {source} {end}", values)


@cache
def _fields(model: type[Model], names: tuple[str, ...]) -> list[Field]:
    fields = {field.name: field for field in model._meta.concrete_fields}
    return [fields[name] for name in names]


def _columns(model: type[Model], names: Sequence[str]) -> list[str]:
    return [f'"{field.column}"' for field in _fields(model, tuple(names))]


def _target(model: type[Model], names: Sequence[str]) -> str:
    return f'"{model._meta.db_table}" ({", ".join(_columns(model, names))})'


def _by_row(fields: list[Field], rows: Iterable[Sequence[Any]]) -> Iterator[tuple[str, list[Any]]]:
    slots = f"({', '.join(['%s'] * len(fields))})"
    for batch in batched(rows, BATCH // len(fields)):
        yield f"VALUES {', '.join([slots] * len(batch))}", [v for row in batch for v in row]


def _by_column(
    fields: list[Field], rows: Iterable[Sequence[Any]]
) -> Iterator[tuple[str, list[Any]]]:
    """Yield batches of rows as SQL that takes one array for each column.

    PostgreSQL would spend longer parsing a parameter for each value than storing it.
    """
    for batch in batched(rows, _ARRAY_ROWS):
        if len(batch) == 1:  # Arrays would cost more for a single row, such as one label.
            yield from _by_row(fields, batch)
            continue
        arrays = ", ".join(f"%s::{array_type(field)}" for field in fields)
        yield f"SELECT * FROM unnest({arrays})", list(map(_array, fields, zip(*batch, strict=True)))


def _array(field: Field, values: Sequence[Any]) -> list[Any]:
    if isinstance(field, FloatField):  # The driver refuses a list that mixes integers and floats.
        return [None if value is None else float(value) for value in values]
    return list(values)
