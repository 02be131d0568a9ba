"""What crowdqa needs of Django that has no documented way. Look here first after an upgrade."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from django.contrib.admin import helpers
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models.base import Model, ModelState

_Row = TypeVar("_Row", bound=Model)

# The name under which the admin's lists post the rows that are ticked.
SELECTED_ROWS = helpers.ACTION_CHECKBOX_NAME


@cache
def latest_migrations() -> set[tuple[str, str]]:
    """Return the installed release's last migrations, as pairs of app and name."""
    return set(MigrationLoader(None).graph.leaf_nodes("crowdqa"))


def applied_migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


def has_table(name: str) -> bool:
    return name in connection.introspection.table_names()


def second_connection(alias: str) -> Any:
    """Make a connection that the ORM does not use. The caller closes it."""
    return connections.create_connection(alias)


@contextmanager
def deferred_transactions() -> Iterator[None]:
    """Let SQLite's transactions begin without taking the write lock, whatever the settings say."""
    connection.ensure_connection()  # Connecting sets the mode, so it must come first.
    state = vars(connections[connection.alias])
    usual, state["transaction_mode"] = state["transaction_mode"], "DEFERRED"
    try:
        yield
    finally:
        state["transaction_mode"] = usual


def is_in_memory() -> bool:
    """Return whether the database is SQLite's in memory, as it is in a host's tests."""
    database: Any = connection
    return bool(database.vendor == "sqlite" and database.is_in_memory_db())


def skip_health_check() -> None:
    """Trust the database connection for the rest of this request."""
    vars(connections[connection.alias])["health_check_done"] = True


def copies_of(unsaved: _Row) -> Callable[..., _Row]:
    """Return a function that copies an unsaved row, with any values that it is passed.

    That takes a fraction of the time that a model's own constructor does.
    """
    model, values, related = type(unsaved), vars(unsaved), unsaved._state.fields_cache
    mutable = [name for name, value in values.items() if isinstance(value, dict | list)]

    def make(**given: Any) -> _Row:
        row, state = model.__new__(model), ModelState()
        state.db, state.fields_cache = unsaved._state.db, related.copy()
        own = {name: values[name].copy() for name in mutable}
        vars(row).update(values, _state=state, **own, **given)
        return row

    return make
