"""What the data browser's address asks for: a filter, and how to show the tasks that it takes."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

from ...kinds import not_a_choice
from ...models import Project, View
from ...services.errors import InvalidError
from ...services.tasks.task_filter import TaskFilter, pairs_of
from ..pages import frame

LAYOUTS = ("table", "grid")
# Every other parameter is a condition of the filter.
_OWN = ("sort", "columns", "layout", "after", "before", "open")


def conditions(query: QueryDict, *others: str) -> list[tuple[str, str]]:
    """Return the names and values of the conditions in a query, leaving out some `others`."""
    return [
        pair
        for name, values in query.lists()
        if name not in (*_OWN, *others)
        for value in values
        for pair in (pairs_of(value) if name == "filter" else [(name, value)])
    ]


@dataclass(frozen=True)
class Address:
    project: Project
    tasks: TaskFilter
    sort: str = ""
    columns: tuple[str, ...] = ()
    layout: str = ""
    after: str = ""
    before: str = ""

    @classmethod
    def of(cls, project: Project, query: QueryDict, *others: str) -> "Address":
        """Read a query, or raise InvalidError. The caller deals with the parameters in `others`."""
        if (layout := query.get("layout", "")) not in ("", *LAYOUTS):
            raise InvalidError("layout", not_a_choice(layout, LAYOUTS, "layouts"))
        tasks = TaskFilter.of(project, conditions(query, *others))
        columns = tuple(dict.fromkeys(query.getlist("columns")))
        places = query.get("after", ""), query.get("before", "")
        return cls(project, tasks, query.get("sort", ""), columns, layout, *places)

    @property
    def look(self) -> list[tuple[str, str]]:
        """The parameters that say how the tasks are shown."""
        pairs = [("sort", self.sort), ("layout", self.layout)]
        return [pair for pair in (*pairs, *(("columns", one) for one in self.columns)) if pair[1]]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        places = [("after", self.after), ("before", self.before)]
        return [*self.tasks.pairs, *self.look, *(pair for pair in places if pair[1])]

    def query(self, **more: Any) -> str:
        return urlencode([*self.pairs, *more.items()], safe=",")

    def url(self, **more: Any) -> str:
        return f"{frame.url('tasks', self.project)}?{self.query(**more)}".removesuffix("?")

    def changed(self, **changes: Any) -> "Address":
        """Return the address with these changes, at the first page unless they say otherwise."""
        return replace(self, **{"after": "", "before": "", **changes})

    def saved_as(self, views: list[View]) -> View | None:
        """Return the view that has this filter. One that has this look too is preferred."""
        same = [view for view in views if view.filter == str(self.tasks)]
        look = self.sort, list(self.columns), self.layout
        alike = (view for view in same if (view.sort, view.columns, view.layout) == look)
        return next(alike, same[0] if same and self.tasks else None)


def view_url(project: Project, view: View) -> str:
    """Return the address of a view, which spells out its conditions so that they can be changed."""
    look = Address(project, TaskFilter(), view.sort, tuple(view.columns), view.layout)
    query = "&".join(filter(None, [view.filter, look.query()]))
    return f"{frame.url('tasks', project)}?{query}".removesuffix("?")
