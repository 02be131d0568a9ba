"""Bringing a file's tasks, gold and labels into a project."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from django.db import transaction
from django.db.models import F

from ...db.bulk import WIDE_BATCH, batched, unprepared
from ...db.lookups import OneOf, is_storable
from ...formats import (
    Dataset,
    Inspection,
    Labels,
    Options,
    PredictionRecord,
    TaskRecord,
    inspect,
    read,
)
from ...formats.errors import FormatError
from ...formats.mapping import COMPARISONS
from ...models import Project, Upload
from ..errors import ConflictError, InvalidError
from ..predictions import predictions
from ..tasks import task_checks, task_diffs
from ..tasks.task_diffs import SENT, Rules
from . import class_labels, file_questions, label_import, staging
from .plans import Plan


class StalePreviewError(ConflictError):
    def __init__(self) -> None:
        super().__init__(
            "The project has changed since the preview, so the import would not do what that said."
        )


def read_for(
    project: Project | None, source: Path | BinaryIO, options: Mapping[str, Any], name: str = ""
) -> Dataset:
    """Read a file as it is meant for this project. `options` are those of `import_options`."""
    return read(source, name=name, **_reading(project, options))


def inspect_for(
    project: Project | None, source: Path | BinaryIO, options: Mapping[str, Any], name: str = ""
) -> Inspection:
    """Do as `read_for` does, but also return the table and its mapping, even if it is refused."""
    return inspect(source, name=name, **_reading(project, options))


def _reading(project: Project | None, options: Mapping[str, Any]) -> dict[str, Any]:
    how: dict[str, Any] = {
        "expect": options.get("expect") or None,
        "options": Options.among(dict(options)),
    }
    if getattr(how["options"].mapping, "holds", None) == COMPARISONS:
        raise FormatError("The mapping is for a file of comparisons, which a project can't import.")
    if not project:
        return how | {"asked": ()}
    how |= {"shown": project.seen_columns, "stored_texts": partial(_stored_texts, project)}
    how["objection"] = partial(_objection, project)
    if not project.traits.scores_people:
        return how | {"asked": file_questions.asked(project)}
    keys = list(project.tasks.order_by("pk").values_list("key", flat=True))
    return how | {"choices": project.form.main.allowed, "questions": keys}


def _stored_texts(project: Project, keys: Collection[str]) -> dict[str, str]:
    with unprepared():
        found = (project.tasks.filter(OneOf(F("key"), some)) for some in batched(keys, WIDE_BATCH))
        return {key: text for tasks in found for key, text in tasks.values_list("key", "text")}


def _objection(project: Project, dataset: Dataset) -> str:
    """Return why the project would refuse all that a dataset brings, or "" if it takes some."""
    try:
        with unprepared():
            plan = Plan(project, dataset, Rules(overwrite=True, on_edit="keep"))
    except (ConflictError, InvalidError) as error:
        return str(error)
    rows = plan.accepted()
    is_taken = rows.labels if dataset.labels else rows.predictions or rows.records
    return "" if is_taken else str(next(plan.problems(), ""))


def store(
    *,
    project: Project,
    dataset: Dataset,
    rules: Rules = Rules(),  # noqa: B008 (it is a tuple)
    fingerprint: str | None = None,
    upload: Upload | None = None,
    on_progress: staging.Progress = lambda _: None,
) -> staging.Summary:
    """Import the whole dataset, or nothing. Importing the same file again adds nothing.

    With a preview's `fingerprint`, it does what that preview said, or nothing.
    """
    with unprepared():
        plan = Plan(project, dataset, rules)
        if fingerprint and fingerprint != plan.fingerprint:
            raise StalePreviewError
        if not rules.skip_refused and (problem := next(plan.problems(), None)):
            raise problem
    rows = plan.accepted()
    class_labels.remember(project=project, classes=dataset.classes)
    if not rows.is_small:
        return staging.store(project=project, rows=rows, upload=upload, on_progress=on_progress)
    with transaction.atomic():
        if rows.questions:
            staging.add_questions(project, rows)
        if upload and not staging.own(upload).update(committed=True):
            raise ConflictError("The import was cancelled.")
        summary = staging.add_at_once(project, rows)
        if upload:
            staging.finish(upload, summary)
    return summary


def add(
    *,
    project: Project,
    records: Sequence[TaskRecord] = (),
    labels: Labels | None = None,
    predicted: Sequence[PredictionRecord] = (),
) -> staging.Summary:
    """Store all of the tasks, labels or predictions that a program sent, or none of them."""
    # A label that a program sends is a correction, so it replaces the worker's stored one.
    rules = SENT._replace(overwrite=bool(labels))
    rows = staging.Rows(records, labels or Labels(), rules, predictions=predicted)
    if rows.is_small:
        return staging.add_at_once(project, rows)
    task_checks.check_keys(records)
    label_import.check_keys(rows.labels)
    with unprepared():
        contents = label_import.find_tasks(project, set(rows.labels.task))[1]
        diffs = task_diffs.compare(project=project, records=records, rules=rules)
        problems = chain(
            (diff.error for diff in diffs if diff.error),
            label_import.problems(project, rows.labels, contents),
            (d.error for d in predictions.compare(project=project, records=predicted) if d.error),
        )
        if problem := next(problems, None):
            raise problem
    return staging.store(project=project, rows=rows)


def add_gold(*, project: Project, records: Sequence[TaskRecord]) -> staging.Summary:
    """Store the gold that a program sent for tasks that exist, or none of it."""
    stored = label_import.find_tasks(project, [r.key for r in records if is_storable(r.key)])[0]
    for index, record in enumerate(records):
        if record.key not in stored:
            raise InvalidError("task", f"The project has no task {record.key[:100]!r}.", index)
        if not (record.gold or record.gold_answers):
            raise InvalidError("label", "Give the task's known answer.", index)
    try:
        return add(project=project, records=records)
    except InvalidError as error:
        # Such a program knows a task's fields by the names that a label has for them.
        name, dot, question = error.field.partition(".")
        name = {"id": "task", "gold": "label", "gold_answers": "answers"}.get(name, name)
        raise InvalidError(name + dot + question, error.message, error.index) from None
