"""Reading tasks' extra columns in a query."""

from django.db.models import Value
from django.db.models.functions import Coalesce

from ...db.lookups import JsonText


def value_of(column: str, prefix: str = "") -> Coalesce:
    """Return an expression for an extra column, which is empty where a task lacks it.

    `prefix` leads from the query's table to the task.
    """
    text = JsonText(f"{prefix}extra", column)
    return Coalesce(text, Value(""), output_field=text.output_field)
