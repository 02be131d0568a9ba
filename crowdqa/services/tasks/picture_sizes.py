"""The sizes of linked pictures. The site fetches none, so a requester's browser measures them."""

from collections.abc import Mapping

from django.db.models import QuerySet

from ...formats import TaskRecord
from ...formats.column_types import typed
from ...formats.media import SIZE_COLUMNS
from ...models import Project, Task
from . import tasks


def unmeasured(project: Project) -> QuerySet[Task]:
    """Return the tasks on whose linked picture boxes are drawn, and whose size is not known."""
    linked = project.tasks.filter(file="", image__istartswith="http")
    has_boxes = any(question.drawn_on == "picture" for question in project.form)
    return (
        linked.exclude(extra__has_keys=SIZE_COLUMNS).order_by("pk") if has_boxes else linked.none()
    )


def store(*, project: Project, sizes: Mapping[str, tuple[int, int]]) -> None:
    """Give the size of each of these URLs to the tasks that have it as their picture."""
    records = [
        TaskRecord(key, extra=dict(zip(SIZE_COLUMNS, map(typed, sizes[url]), strict=True)))
        for key, url in unmeasured(project)
        .filter(image__in=list(sizes))
        .values_list("key", "image")
    ]
    tasks.add(project=project, records=records)
