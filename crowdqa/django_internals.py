"""What crowdqa needs of Django that has no documented way. Look here first after an upgrade."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.contrib.admin import helpers
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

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
