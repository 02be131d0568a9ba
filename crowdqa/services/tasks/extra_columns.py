"""Finding tasks by their extra columns."""

from collections.abc import Iterable

from django.db.models import Q, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact, IContains

from ...db.lookups import JsonText, is_storable
from ...kinds import not_a_choice
from ...models import Project
from ..errors import InvalidError


def value_of(column: str, prefix: str = "") -> Coalesce:
    """Return an expression for an extra column, which is empty where a task lacks it.

    `prefix` leads from the query's table to the task.
    """
    text = JsonText(f"{prefix}extra", column)
    return Coalesce(text, Value(""), output_field=text.output_field)


def having(project: Project, conditions: Iterable[str], prefix: str = "") -> Q:
    """Return the condition that a task meets all these conditions, each a COLUMN=VALUE."""
    found = Q()
    for condition in conditions:
        columns = project.ledger.extra_columns
        # A column's name may itself hold "=".
        named = [name for name in columns if condition.startswith(f"{name}=")]
        if not (named and is_storable(condition)):
            cause = (
                not_a_choice(condition.partition("=")[0], columns) if columns else "There is none."
            )
            raise InvalidError("extra", f"Give an extra column as COLUMN=VALUE. {cause}")
        column = max(named, key=len)
        found &= Q(Exact(value_of(column, prefix), condition[len(column) + 1 :]))
    return found


def containing(text: str, prefix: str = "") -> Q:
    """Return the condition that a task's id, text or extra columns contain this, in any case."""
    if not is_storable(text):
        return Q(pk=None)
    own = (Q(**{f"{prefix}{name}__icontains": text}) for name in ("key", "text"))
    return Q(*own, IContains(JsonText(f"{prefix}extra"), text), _connector=Q.OR)
