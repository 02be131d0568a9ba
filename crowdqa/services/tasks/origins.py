"""The names of imports, by which the tasks that each added can be found again."""

from collections.abc import Mapping
from itertools import count, groupby

from django.db.models import Count, F, Max

from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf
from ...models import Project, Task

_LISTED = 200


def names(project: Project) -> list[tuple[str, int]]:
    """Return the latest imports that added tasks, each with how many of those there are."""
    groups = project.tasks.exclude(imported_from="").values_list("imported_from")
    latest = groups.annotate(Count("pk"), last=Max("pk")).order_by("-last")[:_LISTED]
    return [(name, tasks) for name, tasks, _ in latest]


def new_name(project: Project, file_name: str) -> str:
    """Return a name for an import of this file. A file name that is in use gets a number."""
    alike = project.tasks.filter(imported_from__startswith=file_name)
    taken = set(alike.values_list("imported_from", flat=True).distinct())
    numbered = (f"{file_name} ({number})" for number in count(2))
    return next(name for name in numbered if name not in taken) if file_name in taken else file_name


def restore(by_task: Mapping[int, tuple[str, str | None]]) -> None:
    """Give tasks the name of the import that first added them, and the time when it did."""
    for (name, when), ids in groupby(by_task, by_task.__getitem__):
        for batch in batched(ids, WIDE_BATCH):
            Task.objects.filter(OneOf(F("id"), batch)).update(imported_from=name, added_at=when)
