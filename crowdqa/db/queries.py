"""Running the named statements of queries.sql."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import DEFAULT_DB_ALIAS, connection, models

from .amounts import MoneyField, trimmed
from .lookups import adapted

# These fields are long and seldom needed. Like any deferred field, each is read when it is used.
_DEFERRED = {"instructions", "consent", "extra_columns"}
# The user model belongs to the host. Only its primary key and these fields are read at once.
_USER_FLAGS = {"is_active", "is_staff", "is_superuser"}
_COLUMNS = re.compile(r"\b([A-Z]\w+)\.\*")


class _Table(NamedTuple):
    model: type[models.Model]
    fields: list[Any]


def rows(query: str, /, **values: object) -> list[tuple[Any, ...]]:
    """Run a named statement and return the driver's rows, or an empty list if it has none."""
    return _send(_statement(query, connection.vendor)[0], values)()


def objects(query: str, /, **values: object) -> list[list[Any]]:
    """Run a named statement, and return each row as a list of model instances.

    There is one for each model that it selects, or None where an outer join found no row. Any
    further columns follow as they are.
    """
    return send(query, **values)()


def send(query: str, /, **values: object) -> Callable[[], list[list[Any]]]:
    """Run a named statement, and return a function that gives what `objects` would.

    Within `transactions.pipelined` this does not wait for the database, so call that function
    after the block.
    """
    sql, tables = _statement(query, connection.vendor)
    fetch = _send(sql, values)

    def read(row: tuple[Any, ...]) -> list[Any]:
        instances = []
        for model, fields in tables:
            own, row = row[: len(fields)], row[len(fields) :]
            instances.append(_instance(model, own) if any(own) else None)
        return [*instances, *row]

    return lambda: list(map(read, fetch()))


def update_in_turn(queries: Sequence[str], /, **values: object) -> Callable[[], list[int]]:
    """Run UPDATE … WHERE statements until one changes nothing.

    Like `send`, this returns a function. That gives each statement's row count.
    """
    statements = [_statement(query, connection.vendor)[0] for query in queries]
    if connection.vendor != "postgresql":
        counts: list[int] = []
        for sql in statements:
            counts.append(len(_send(f"{sql} RETURNING 1", values)()) if all(counts) else 0)
        return lambda: counts
    # Send them as one statement, so that the first row is not kept locked across round trips.
    steps = [
        f"step{n} AS ({sql}{f' AND EXISTS (TABLE step{n - 1})' if n else ''} RETURNING 1)"
        for n, sql in enumerate(statements)
    ]
    changed = ", ".join(f"(SELECT count(*) FROM step{n})" for n in range(len(steps)))
    fetch = _send(f"WITH {', '.join(steps)} SELECT {changed}", values)
    return lambda: list(fetch()[0])


def _send(sql: str, values: dict[str, object]) -> Callable[[], list[tuple[Any, ...]]]:
    # PostgreSQL plans a statement afresh whenever it is given a list, and most lists have one item,
    # so those are sent as plain values.
    single = {
        name: one[0] for name, one in values.items() if isinstance(one, list) and len(one) == 1
    }
    sql, values = _with_lists(sql, connection.vendor, frozenset(single)), values | single
    cursor = connection.cursor()
    cursor.execute(sql, {name: adapted(value) for name, value in values.items()})

    def fetch() -> list[tuple[Any, ...]]:
        with cursor:
            # This avoids `cursor.description`, which takes psycopg longer to build than the rows.
            return cursor.fetchall() if sql.startswith("SELECT") or "RETURNING" in sql else []

    if connection.vendor == "postgresql":
        return fetch
    found = fetch()  # SQLite does not finish a statement until its rows have been read.
    return lambda: found


@cache
def _statements() -> dict[str, str]:
    text = files(__package__).joinpath("queries.sql").read_text("utf-8")
    parts = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)[1:]
    named: dict[str, str] = {}
    for name, sql in zip(parts[::2], parts[1::2], strict=True):
        whole = re.sub(r"{(\w+)}", lambda part: named[part[1]], re.sub("--.*", "", sql))
        named[name] = " ".join(whole.split())
    return named


@cache
def _statement(query: str, vendor: str) -> tuple[str, list[_Table]]:
    sql, postgres = _statements()[query].replace("%", "%%"), vendor == "postgresql"
    quoted, user, tables = connection.ops.quote_name, get_user_model(), []
    sql = sql.replace("<users>", quoted(user._meta.db_table))
    sql = sql.replace("Account.pk", f"Account.{quoted(str(user._meta.pk.column))}")
    sharing = apps.get_model("crowdqa", "Project")._meta.get_field("requesters")
    sql = sql.replace("<requester>", quoted(sharing.m2m_reverse_name()))
    for name in _COLUMNS.findall(sql):
        tables.append(_table(user if name == "Account" else apps.get_model("crowdqa", name)))
        columns = (f"{name}.{quoted(field.column)}" for field in tables[-1].fields)
        sql = sql.replace(f"{name}.*", ", ".join(columns))

    return sql if postgres else re.sub(" FOR UPDATE( SKIP LOCKED)?", "", sql), tables


@cache
def _with_lists(sql: str, vendor: str, single: frozenset[str]) -> str:
    """Rewrite a statement's parameters in the driver's syntax.

    The lists named in `single` are sent as their one item.
    """
    many = "= ANY(:{})" if vendor == "postgresql" else "IN (SELECT value FROM json_each(:{}))"
    sql = re.sub(r"IN :(\w+)", lambda of: ("= :{}" if of[1] in single else many).format(of[1]), sql)
    return re.sub(r":(\w+)", r"%(\1)s", sql)


def _table(model: type[models.Model]) -> _Table:
    fields = model._meta.concrete_fields
    if model is get_user_model():
        own = [f for f in fields if f.model is model._meta.concrete_model]
        return _Table(model, [f for f in own if f.primary_key or f.name in _USER_FLAGS])

    return _Table(model, [f for f in fields if f.name not in _DEFERRED])


def _instance(model: type[models.Model], row: Sequence[Any]) -> models.Model:
    names, readers = _readers(model)
    values = list(row)
    for place, read in readers:
        if values[place] is not None:
            values[place] = read(values[place])
    return model.from_db(DEFAULT_DB_ALIAS, names, values)


@cache
def _readers(model: type[models.Model]) -> tuple[list[str], list[tuple[int, Callable[[Any], Any]]]]:
    """Return a model's field names, and converters for the values that a driver gives raw.

    Each converter comes with its value's position in the row.
    """
    by_type: dict[type, Callable[[Any], Any]] = {
        models.JSONField: json.loads,
        models.DateTimeField: _moment,
        MoneyField: trimmed,
        models.BooleanField: bool,
    }
    fields = _table(model).fields
    readers = [(place, by_type.get(type(field))) for place, field in enumerate(fields)]
    # A host's users may have keys of any type.
    key = model._meta.pk.name if model is get_user_model() else "user"
    readers += [(at, f.to_python) for at, f in enumerate(fields) if f.name == key]
    return [field.attname for field in fields], [(at, read) for at, read in readers if read]


def _moment(value: datetime) -> datetime:
    """Add the connection's time zone to a time, since SQLite stores times without one."""
    if value.tzinfo or not settings.USE_TZ:
        return value
    return value.replace(tzinfo=connection.timezone or UTC)
