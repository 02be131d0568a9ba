from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

_Item = TypeVar("_Item")

# Old SQLite builds take 999 parameters in a statement.
BATCH = 900


def batched(items: Iterable[_Item], size: int = BATCH) -> Iterator[list[_Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


@contextmanager
def fresh_plans() -> Iterator[None]:
    """For work in batches, which must not use prepared statements.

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


def upsert(
    model: type[Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    key: Sequence[str],
    update: Sequence[str],
) -> None:
    """Insert rows of database-ready values, or update those whose key exists.

    `bulk_create` does the same, but spends ten times as long building instances and SQL.
    """
    columns = {
        f.name: connection.ops.quote_name(f.column or "") for f in model._meta.concrete_fields
    }
    changes = ", ".join(f"{columns[name]} = EXCLUDED.{columns[name]}" for name in update)
    table = connection.ops.quote_name(model._meta.db_table)
    slots = f"({', '.join(['%s'] * len(names))})"
    with connection.cursor() as cursor:
        for batch in batched(rows, BATCH // len(names)):
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(columns[name] for name in names)}) "
                f"VALUES {', '.join([slots] * len(batch))} "
                f"ON CONFLICT ({', '.join(columns[name] for name in key)}) DO UPDATE SET {changes}",
                [value for row in batch for value in row],
            )
