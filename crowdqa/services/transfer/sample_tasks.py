"""The made-up tasks with which a project can be tried out."""

from collections.abc import Sequence

from ...formats import Labels, PredictionRecord, TaskRecord
from ...models import Project
from ..predictions import sources
from ..tasks.task_diffs import Rules
from . import staging

# Sample tasks are told from real ones by this name of their import.
ORIGIN = "Sample tasks"


def add(
    *,
    project: Project,
    tasks: Sequence[TaskRecord],
    predictions: Sequence[PredictionRecord] = (),
    labels: Labels | None = None,
) -> None:
    for name in dict.fromkeys(record.model for record in predictions):
        sources.named(project=project, name=name, simulated=True)
    rows = staging.Rows(tasks, labels or Labels(), Rules(origin=ORIGIN), predictions=predictions)
    staging.add_at_once(project, rows)


def are_in(project: Project) -> bool:
    """Return whether the project still has its sample tasks, which are always its first."""
    return project.tasks.order_by("pk").values_list("imported_from", flat=True).first() == ORIGIN
