"""Making a project from an archive."""

import json
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, transaction
from django.db.models import Count, Min, Model

from ....db import statistics
from ....db.bulk import batched
from ....formats import FormatError, Media, PredictionRecord, TaskRecord
from ....formats.sources.zips import open_zip
from ....kinds import Form, not_a_choice
from ....models import (
    AuditItem,
    Call,
    FrozenResult,
    Gold,
    Guidelines,
    Label,
    LanguageModel,
    Ledger,
    Prediction,
    Project,
    Task,
    Worker,
)
from ... import projects
from ...errors import InvalidError
from ...forms.wordings import Wording
from ...ledger import caps, changes
from ...predictions import predictions
from ...tasks import tasks
from . import layout

_DAMAGE = (
    *(
        ArithmeticError,
        AttributeError,
        KeyError,
        StopIteration,
        TypeError,
        ValueError,
        ValidationError,
    ),
    *(DataError, IntegrityError, BadZipFile, zlib.error),
)


def restore(*, path: Path, slug: str | None = None, requester: Any = None) -> Project:
    """As a new project, all or nothing. The model is then rebuilt from the labels."""
    with open_zip(path) as archive:
        try:
            with transaction.atomic():
                return _restore(archive, slug, requester)
        except (FormatError, InvalidError):
            raise
        except _DAMAGE as error:
            raise FormatError(f"{path.name} is not a whole crowdqa archive: {error!r}") from error


def _restore(archive: ZipFile, slug: str | None, requester: Any) -> Project:
    head = json.loads(archive.read("project.json"))
    if head["format"] > layout.VERSION:
        raise FormatError(f"The archive has format {head['format']}, which needs a newer crowdqa.")
    settings = {name: value for name, value in head["settings"].items() if name in layout.SETTINGS}
    # Until there was a choice, every text was plain.
    settings = {
        "text_format": Project.TextFormat.PLAIN,
        **settings,
        "slug": slug or settings["slug"],
    }
    if "questions" in head:  # by their ids, which the answers are stored under
        lists = (settings.get(name, []) for name in ("choices", "retired_choices"))
        settings["form"] = Form.load(head["questions"], *lists)
    project = projects.create(requester=requester, restored=True, **settings)

    rows = list(_rows(archive, "tasks"))
    records = [_task(archive, row) for row in rows]
    with tasks.adding(project=project, records=records) as added:
        for source in Gold.Source.values:
            for batch in batched(
                added.ids[row["id"]] for row in rows if source and row["gold_source"] == source
            ):
                Task.objects.filter(pk__in=batch).update(gold_source=source)
        for row in rows:
            if teaching := {
                name: row[name] for name in ("practice", "explanation") if row.get(name)
            }:
                Task.objects.filter(pk=added.ids[row["id"]]).update(**teaching)
        choices = {added.ids[record.key]: project.choices_for(record.choices) for record in records}
        numbers = {row["number"]: added.ids[row["id"]] for row in rows}
        _restore_work(archive, project, numbers, choices)
        if "consent_since" not in settings:
            _keep_consents(project)
        # An edit during the download is in the versions, but not in the settings.
        project.guidelines.filter(version__gt=project.guidelines_version).delete()
        statistics.refresh(Worker, *(entry.model for entry in layout.ENTRIES.values()))
        _recount(project, head["spent"])
        _ready_language_models(project)
        caps.recount(task_ids=added.ids.values())
        changes.everything_changed(project_id=project.pk)
    return project


def _restore_work(
    archive: ZipFile, project: Project, task_ids: dict[int, int], choices: dict[int, list[str]]
) -> None:
    # From the numbers in the archive to the new ids.
    ids: dict[str, dict[Any, Any]] = {"task": {**task_ids, None: None}, "worker": {}}
    for row in _rows(archive, "workers"):
        fields = _fields(Worker, layout.WORKER[:-1], row, ids) | {"spent": row.get("bought", 0)}
        ids["worker"][row["number"]] = pk = project.workers.create(**fields).pk
        Worker.objects.filter(pk=pk).update(joined_at=fields["joined_at"])  # creating sets it
    for name, entry in layout.ENTRIES.items():
        if entry.optional and f"{name}.jsonl" not in archive.namelist():
            continue
        if entry.model is Guidelines:
            project.guidelines.all().delete()  # creating the project made one
        fixed = {**entry.only, **({"project": project} if entry.project_path == "project" else {})}
        if "id" in entry.fields:  # later rows name it, as "audit" or "source"
            numbered = ids[entry.model.__name__.lower()] = {}
        for batch in batched(_of_present_tasks(entry, _rows(archive, name), task_ids)):
            made = [
                entry.model(**fixed, **_fields(entry.model, entry.fields, row, ids))
                for row in batch
            ]
            for label in made:
                if isinstance(label, Label):
                    _check_label(project, label, choices[label.task_id])
                elif isinstance(label, Gold):
                    project.form.by_id[label.question].check(label.cell)
                elif isinstance(label, Prediction):
                    _check_prediction(project, label, choices[label.task_id])
            entry.model._default_manager.bulk_create(made)
            if "id" in entry.fields:
                numbered.update(
                    (row["number"], new.pk) for row, new in zip(batch, made, strict=True)
                )


def _check_label(project: Project, label: Label, choices: list[str]) -> None:
    form = project.form
    for pk, cell in label.cells(form).items():
        if not (form.by_id[pk].main and form.main.takes_own_choices):
            form.by_id[pk].check(cell)
        elif cell not in choices:
            _bring_back(project, cell, choices)


def _check_prediction(project: Project, prediction: Prediction, choices: list[str]) -> None:
    form = project.form.with_choices(None if choices is project.choices else choices)
    name = form.by_id[prediction.question].name
    stored = prediction.cell, prediction.confidence, prediction.probabilities
    predictions.clean(form, PredictionRecord("", "", *stored, name))


def _bring_back(project: Project, choice: str, allowed: list[str]) -> None:
    """The first release could store a label just as its choice was removed. It returns, retired."""
    if allowed is not project.choices:
        raise InvalidError("label", not_a_choice(choice, allowed))
    allowed.append(choice)
    project.retired_choices.append(choice)
    projects.save(project=project)
    project.choices = allowed  # the one list that all tasks without their own refer to


def _of_present_tasks(
    entry: layout.Entry, rows: Iterator[dict[str, Any]], task_ids: dict[int, int]
) -> Iterator[dict[str, Any]]:
    """Drop or detach the rows of tasks that the archive lacks, as deleting a task does.

    Archives from releases that did not read from a snapshot can have such rows.
    """
    for row in rows:
        if row.get("task") is None or row["task"] in task_ids:
            yield row
        elif entry.model in (AuditItem, Call, FrozenResult):
            yield {**row, "task": None}


def _fields(
    model: type[Model], names: tuple[str, ...], row: dict[str, Any], ids: dict[str, dict[Any, Any]]
) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in names:
        field: Any = model._meta.get_field(name)
        if name != "id" and (key := layout.KEYS.get(name, name)) in row:
            table = field.related_model
            fields[field.attname] = (
                ids[table.__name__.lower()][row[key]] if table else field.to_python(row[key])
            )
    return fields


def _keep_consents(project: Project) -> None:
    """Count every recorded consent as given to the present text, whose date the archive lacks."""
    first = project.workers.aggregate(at=Min("consented_at"))["at"]
    if first and project.consent_since:
        project.consent_since = first
        project.save(update_fields=["consent_since"])


def _ready_language_models(project: Project) -> None:
    for model in LanguageModel.objects.filter(project=project):
        model.clean_fields({field.name for field in model._meta.fields} - {*LanguageModel.SETTINGS})
        for wording in model.wordings:
            Form.load(*Wording.model_validate(wording).stored_form)  # so that damage shows now
        model.calls.filter(state=Call.State.PENDING).update(state=Call.State.QUEUED)


def _recount(project: Project, spent: int) -> None:
    bought = dict(project.labels.values_list("worker").annotate(count=Count("price")))
    for pk, count in bought.items():
        Worker.objects.filter(pk=pk, spent__lt=count).update(spent=count)
    # Labels of deleted tasks are gone, but stay spent.
    Ledger.objects.filter(pk=project.pk).update(spent=max(spent, sum(bought.values())))


def _rows(archive: ZipFile, name: str) -> Iterator[dict[str, Any]]:
    with archive.open(f"{name}.jsonl") as lines:
        yield from map(json.loads, lines)


def _task(archive: ZipFile, row: dict[str, Any]) -> TaskRecord:
    content = {name: row[name] for name in ("text", "image", "audio")}
    content |= {"video": row.get("video", ""), "priority": row.get("priority")}
    record = TaskRecord(
        row["id"], **content, choices=tuple(row["choices"]), gold=row["gold"], extra=row["extra"]
    )
    if name := PurePath(row["file"]).name:
        # Whatever a site has stored must come back, even a picture that is broken.
        record.media = Media(name, None, partial(archive.open, f"media/{name}"))
    return record
