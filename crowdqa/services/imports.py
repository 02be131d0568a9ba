"""Bringing a file's tasks, gold and labels into a project."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from ..formats import Labels, Study, TaskRecord, match_choice
from ..models import Project
from . import labels, tasks
from .errors import InvalidError


class Summary(NamedTuple):
    tasks_created: int
    tasks_updated: int
    labels_created: int
    labels_changed: int

    def __str__(self) -> str:
        return (
            f"{self.tasks_created:,} tasks added and {self.tasks_updated:,} updated; "
            f"{self.labels_created:,} labels added and {self.labels_changed:,} changed."
        )


def shared_choices(study: Study) -> list[str]:
    """The answers given on tasks that have no choices of their own."""
    sharing = {key: task for key, task in study.tasks.items() if not task.choices}
    given = {
        label
        for task, label in zip(study.labels.task, study.labels.label, strict=True)
        if task in sharing
    }
    return sorted(given.union(task.gold for task in sharing.values()) - {""})


@transaction.atomic
def store(
    *, project: Project, study: Study, on_progress: Callable[[float], None] | None = None
) -> Summary:
    """All or nothing. The same file a second time adds nothing."""
    records, given, choices = respelled(project, study)
    # Before any task is written, since a task's files are not rolled back with it.
    if problem := next(labels.problems(given, choices), None):
        raise at_row(problem, given.row)
    done = 0

    def on_batch(rows: int) -> None:
        nonlocal done
        done += rows
        if on_progress:
            on_progress(done / (len(records) + len(given)))

    try:
        added = tasks.add(project=project, records=records, on_batch=on_batch)
    except InvalidError as error:
        raise at_row(error, [record.row for record in records]) from None
    stored = labels.add(project=project, labels=given, on_batch=on_batch) if given else (0, 0)
    return Summary(added.created, added.updated, *stored)


def respelled(
    project: Project, study: Study
) -> tuple[list[TaskRecord], Labels, dict[str, Sequence[str]]]:
    """The study's tasks and labels, spelled as each task's choices are, and those choices."""
    stored = labels.find_tasks(project, study.tasks)[1]
    choices = {
        key: task.choices or stored.get(key, project.choices) for key, task in study.tasks.items()
    }

    def spelled(task: str, value: str) -> str:
        return (
            value
            if not value or value in choices[task]
            else match_choice(value, choices[task]) or value
        )

    records = [
        replace(task, gold=spelled(key, task.gold)) if task.gold else task
        for key, task in study.tasks.items()
    ]
    given = replace(study.labels, label=list(map(spelled, study.labels.task, study.labels.label)))
    return records, given, choices


def at_row(error: InvalidError, rows: Sequence[int]) -> InvalidError:
    """The error, placed by its row in the file."""
    row = 0 if error.index is None else rows[error.index]
    return InvalidError(f"Row {row}, {error.field}", error.message) if row else error
