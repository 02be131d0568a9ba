from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from django.db import Error, connection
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
    """For work in batches. In a transaction, this lasts until that ends.

    PostgreSQL keeps one plan for a prepared statement, perhaps from when the table was small, and
    then compares every row with each of a batch's ids in turn.
    """
    if connection.vendor != "postgresql":
        yield
        return
    local = connection.in_atomic_block
    with connection.cursor() as cursor:
        cursor.execute(f"SET {'LOCAL' if local else ''} plan_cache_mode = force_custom_plan")
    try:
        yield
    finally:
        # A connection that has died has no setting left to undo.
        if not local:
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute("RESET plan_cache_mode")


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
