"""Bringing a file's tasks, gold and labels into a project."""

from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from ..formats import Study, TaskRecord, match_choice
from ..models import Project
from . import labels, tasks
from .batches import batched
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
def store(*, project: Project, study: Study, dry_run: bool = False) -> Summary:
    """All or nothing. The same file a second time adds nothing."""
    records = list(study.tasks.values())
    own = _own_choices(project, records)
    records = [
        replace(r, gold=_spelled(r.gold, own[r.key])) if r.key in own else r for r in records
    ]
    if dry_run:
        records = [replace(record, media=None) for record in records]
    given = study.labels
    if own:
        spelled = [
            _spelled(label, own.get(task, ()))
            for task, label in zip(given.task, given.label, strict=True)
        ]
        given = replace(given, label=spelled)
    try:
        added = tasks.add(project=project, records=records)
    except InvalidError as error:
        raise _at_row(error, [record.row for record in records]) from None
    try:
        stored = labels.add(project=project, labels=given) if given else labels.Imported(0, 0)
    except InvalidError as error:
        raise _at_row(error, given.row) from None
    transaction.set_rollback(dry_run)
    return Summary(added.created, added.updated, *stored)


def _own_choices(project: Project, records: list[TaskRecord]) -> dict[str, tuple[str, ...]]:
    own = {record.key: record.choices for record in records if record.choices}
    for keys in batched(record.key for record in records):
        stored = project.tasks.filter(key__in=keys).values_list("key", "choices")
        own.update((key, tuple(choices)) for key, choices in stored if choices)
    return own


def _spelled(value: str, choices: tuple[str, ...]) -> str:
    return (value and choices and match_choice(value, choices)) or value


def _at_row(error: InvalidError, rows: list[int]) -> InvalidError:
    row = 0 if error.index is None else rows[error.index]
    return InvalidError(f"Row {row}, {error.field}", error.message) if row else error
