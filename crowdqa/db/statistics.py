"""Updating PostgreSQL's statistics on new rows before anyone can query them.

Autovacuum does so only a minute or more later. If it last found a table empty, the planner takes
the table to be empty at any size. A request or a check of foreign keys may then compare every row
of one table with every row of another.
"""

from django.db import connection
from django.db.models import Model

# With fewer rows, no plan is slow.
_LEAST_ROWS = 200


def refresh(*models: type[Model]) -> None:
    """Analyse those tables that have far outgrown their statistics, which is seldom any.

    Call it in the transaction that adds the rows, and before the ledger is locked.
    """
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT oid::regclass::text FROM pg_class WHERE oid = ANY(%s::text[]::regclass[]) "
            "AND pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_mod_since_analyze(oid) "
            "> greatest(2 * reltuples, %s)",
            [[model._meta.db_table for model in models], _LEAST_ROWS],
        )
        if outgrown := [name for (name,) in cursor.fetchall()]:
            # The lock lasts until the commit. Labelling doesn't need it, but another import may.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(outgrown)}")


def prefer_indexes() -> None:
    """Make PostgreSQL look rows up by index until the transaction ends.

    For one batch it is as cheap to read the whole project, and the planner can't know that there
    will be hundreds of batches.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL enable_seqscan = off")
            cursor.execute("SET LOCAL random_page_cost = 0.1")
