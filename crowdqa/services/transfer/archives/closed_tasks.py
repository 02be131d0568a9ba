"""Recording which tasks are closed, so that a restore neither reopens nor announces them.

A restored project's model is fitted afresh, and may be a little less sure of a task than the
original was. That is no reason to pay for the task again.
"""

from collections.abc import Iterator, Mapping

from django.db.models import BooleanField, Exists, ExpressionWrapper, Q, QuerySet

from ....db.bulk import batched
from ....models import Change, Consensus, ModelState, Project
from .reading import Row

_STORED = ("closed", "labels", "incomplete_labels", "confidence", "gold_count")
FIELDS = ("task", *_STORED, "final")


def of(project: Project) -> QuerySet[Consensus]:
    """Select the closed tasks, with their `FIELDS`.

    A task is not `final` if the job has yet to see a change that could reopen it.
    """
    changes = Change.objects.filter(project=project)
    is_current = ~Q(pk__in=changes.exclude(task_id=None).values("task_id"))
    final = is_current & (Q(keep_closed=True) | ~Exists(changes.filter(task_id=None)))
    closed = project.consensuses.exclude(closed="")
    return closed.annotate(final=ExpressionWrapper(final, BooleanField()))


def restore(project: Project, rows: Iterator[Row], task_ids: Mapping[int, int]) -> None:
    """Close the tasks that these rows name. `task_ids` has each task's id by its number."""
    for batch in batched(rows):
        closed = [
            Consensus(
                task_id=task_ids[row["task"]],
                project=project,
                **{name: row[name] for name in _STORED},
                # A task that gold closed needs no mark, and must reopen if its gold is removed.
                keep_closed=row["final"] and row["closed"] != Consensus.Closed.GOLD,
            )
            for row in batch
        ]
        Consensus.objects.bulk_create(
            closed,
            update_conflicts=True,
            unique_fields=["task"],
            update_fields=[*_STORED, "keep_closed"],
        )
    count = project.consensuses.exclude(closed="").count()
    ModelState.objects.filter(pk=project.pk).update(closed_tasks=count, labelled_tasks=count)
