"""Choosing tasks by their own columns, in a form that an address can carry."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from django.db.models import Q
from django.db.models.lookups import In

from ...db.lookups import is_storable
from ...kinds import not_a_choice
from ...models import Project
from ..errors import InvalidError
from . import extra_columns

EXTRA, IMPORT, SEARCH = "extra.", "import", "search"
_MOST_TERMS = 50


@dataclass(frozen=True)
class TaskFilter:
    """Conditions on a task, written as a query string such as `extra.lang=fr&import=may.csv`.

    A task must meet the condition on each name. If a name is repeated, any of its values will do.
    An empty filter takes every task.

    Samples are drawn by these filters, so no condition may depend on anything that a check
    changes, such as a task's result, its gold or whether it is closed.
    """

    terms: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, project: Project, text: str) -> "TaskFilter":
        """Read a filter, or raise InvalidError if any part of it is unknown."""
        try:
            terms = parse_qsl(
                text, keep_blank_values=True, strict_parsing=True, max_num_fields=_MOST_TERMS
            )
        except ValueError:
            raise InvalidError(
                "filter", f"Give up to {_MOST_TERMS} conditions as NAME=VALUE, joined by &."
            ) from None
        names = [IMPORT, SEARCH, *(EXTRA + column for column in project.ledger.extra_columns)]
        for name, value in terms:
            if name not in names:
                raise InvalidError("filter", not_a_choice(name, names, "names to filter by"))
            if not is_storable(value):
                raise InvalidError("filter", f"The value of {name} has a character of no text.")
        return cls(tuple(sorted(set(terms))))

    def __str__(self) -> str:
        return urlencode(self.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def condition(self, prefix: str = "") -> Q:
        """Return the condition for a query. `prefix` leads from its table to the task."""
        found = Q()
        for name, values in self._by_name().items():
            if name == IMPORT:
                found &= Q(**{f"{prefix}imported_from__in": values})
            elif name == SEARCH:
                found &= Q(*(extra_columns.containing(v, prefix) for v in values), _connector=Q.OR)
            else:
                found &= Q(In(extra_columns.value_of(name.removeprefix(EXTRA), prefix), values))
        return found

    def describe(self) -> str:
        """Return the conditions as they are shown on a page, after the words "tasks where"."""
        subjects = {IMPORT: "the import is", SEARCH: "the id, text or a column contains"}
        return " and ".join(
            f"{subjects.get(name, f'{name.removeprefix(EXTRA)} is')} "
            + " or ".join(f"“{value}”" for value in values)
            for name, values in self._by_name().items()
        )

    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, value in self.terms:
            found.setdefault(name, []).append(value)
        return found


EVERY_TASK = TaskFilter()
