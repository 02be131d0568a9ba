"""Making a project from an archive."""

import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, transaction
from django.db.models import Count, Model

from ....db import statistics
from ....db.bulk import batched
from ....formats import FormatError, Media, PredictionRecord, TaskRecord
from ....formats.column_types import value_of, with_types
from ....formats.sources.zips import open_zip
from ....kinds import Form, TaskContent
from ....models import (
    Call,
    Gold,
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
from ...people import comments
from ...predictions import predictions, text_model, vectors
from ...tasks import audiences, gold, origins, saved_views, task_diffs, tasks
from . import closed_tasks, layout
from .older_formats import OlderArchive
from .reading import Archive, Row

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
    """Make a new project from an archive, all or nothing. A job then fits its model afresh."""
    with open_zip(path) as file:
        try:
            with transaction.atomic():
                return _restore(_opened(file), slug, requester)
        except (FormatError, InvalidError):
            raise
        except _DAMAGE as error:
            raise FormatError(f"{path.name} is not a whole crowdqa archive: {error!r}") from error


def lost_files(path: Path) -> set[str]:
    """Return the names of the files that had been lost when an archive was made."""
    with open_zip(path) as file:
        return Archive(file).lost_files


def _opened(file: ZipFile) -> Archive:
    archive = Archive(file)
    if (version := archive.head["format"]) > layout.VERSION:
        raise FormatError(f"The archive has format {version}, which needs a newer crowdqa.")
    return archive if version == layout.VERSION else OlderArchive(file)


def _restore(archive: Archive, slug: str | None, requester: Any) -> Project:
    head = archive.head
    settings = {name: value for name, value in head["settings"].items() if name in layout.SETTINGS}
    # The questions keep their ids, which the answers are stored under.
    settings |= {"slug": slug or settings["slug"], "form": Form.load(head["questions"])}
    project = projects.create(requester=requester, restored=True, **settings)
    # Creating the project made these, and the archive has its own.
    project.guidelines.all().delete()
    project.sources.all().delete()

    rows = list(archive.rows("tasks"))
    records = [_task(archive, project, row) for row in rows]
    rules = task_diffs.SENT._replace(restored=True)
    with tasks.adding(project=project, records=records, rules=rules) as added:
        task_ids = {row["number"]: added.ids[row["id"]] for row in rows}
        for row in rows:
            if taught := {name: row[name] for name in ("practice", "explanation") if row.get(name)}:
                Task.objects.filter(pk=added.ids[row["id"]]).update(**taught)
        origins.restore({task_ids[row["number"]]: _origin(row) for row in rows})
        _restore_work(archive, project, task_ids)
        statistics.refresh(Worker, *(entry.model for entry in layout.ENTRIES.values()))
        gold.recount(set(project.gold.values_list("task", flat=True)))
        closed_tasks.restore(project, archive.rows("closed"), task_ids)
        # In an older format, an edit during the download is in the versions but not the settings.
        project.guidelines.filter(version__gt=project.guidelines_version).delete()
        _recount(project, head["spent"])
        _ready_language_models(project)
        vectors.check_restored(project=project)
        text_model.follow_form(project=project, stored=None, renames={})
        caps.recount(task_ids=added.ids.values())
        comments.recount(project.workers.filter(pk__in=project.comments.values("worker")))
        changes.everything_changed(project_id=project.pk)
    # Only now does the ledger list the columns that a filter may name.
    audiences.follow_allocations(project=project, changed=project.allocations.all())
    return project


def _origin(row: Row) -> tuple[str, str | None]:
    return row.get("imported_from", ""), row.get("added_at")


def _restore_work(archive: Archive, project: Project, task_ids: dict[int, int]) -> None:
    contents = {pk: content for _, pk, content in project.tasks.contents(project.form)}
    # For each table, this maps the numbers in the archive to the new ids.
    ids: dict[str, dict[Any, Any]] = {"task": {**task_ids, None: None}, "worker": {}}
    for row in archive.rows("workers"):
        fields = _fields(Worker, layout.WORKER[:-1], row, ids) | {"spent": row.get("bought", 0)}
        ids["worker"][row["number"]] = pk = project.workers.create(**fields).pk
        # Creating a worker sets this field to the present time.
        Worker.objects.filter(pk=pk).update(joined_at=fields["joined_at"])
    for name, entry in layout.ENTRIES.items():
        if entry.optional and f"{name}.jsonl" not in archive.file.namelist():
            continue
        fixed = {**entry.only, **({"project": project} if entry.project_path == "project" else {})}
        if "id" in entry.fields:  # Later rows refer to these, by a key such as "audit".
            numbered = ids[entry.model.__name__.lower()] = {}
        for batch in batched(archive.rows(name)):
            made = [
                entry.model(**fixed, **_fields(entry.model, entry.fields, row, ids))
                for row in batch
            ]
            for one in made:
                _check(project.form, one, contents)
            entry.model._default_manager.bulk_create(made)
            if "id" in entry.fields:
                numbered.update(
                    (row["number"], new.pk) for row, new in zip(batch, made, strict=True)
                )
    saved_views.renumber_allocations(project_id=project.pk, ids=ids.get("allocation", {}))


def _check(form: Form, row: Model, contents: Mapping[int, TaskContent]) -> None:
    """Refuse a label, gold or prediction that is no answer to its task."""
    if isinstance(row, Label | Gold):
        cells = row.cells if isinstance(row, Label) else {row.question: row.cell}
        for question, cell in cells.items():
            form.by_id[question].for_task(contents[row.task_id]).check(cell)
    elif isinstance(row, Prediction) and (row.cell or not row.notes):
        said = row.cell, row.confidence, row.probabilities, form.by_id[row.question].name
        predictions.clean(form.for_task(contents[row.task_id]), PredictionRecord("", "", *said))


def _fields(
    model: type[Model], names: tuple[str, ...], row: Row, ids: dict[str, dict[Any, Any]]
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


def _ready_language_models(project: Project) -> None:
    for model in LanguageModel.objects.filter(project=project):
        model.clean_fields({field.name for field in model._meta.fields} - {*LanguageModel.SETTINGS})
        for wording in model.wordings:
            Form.load(Wording.model_validate(wording).stored_form)  # This shows any damage now.
        model.calls.filter(state=Call.State.PENDING).update(state=Call.State.QUEUED)


def _recount(project: Project, spent: int) -> None:
    bought = dict(project.labels.values_list("worker").annotate(count=Count("price")))
    for pk, count in bought.items():
        Worker.objects.filter(pk=pk, spent__lt=count).update(spent=count)
    # Labels of deleted tasks are gone, but stay spent.
    Ledger.objects.filter(pk=project.pk).update(spent=max(spent, sum(bought.values())))


def _task(archive: Archive, project: Project, row: Row) -> TaskRecord:
    form = project.form
    content = {name: row[name] for name in ("text", "image", "audio")}
    content["extra"] = with_types(row["extra"], row.get("extra_types"))
    for cell in content["extra"].values():
        value_of(cell)  # This shows any damage now.
    content |= {"video": row.get("video", ""), "priority": row.get("priority")}
    choices = {form.by_id[int(pk)].name: tuple(own) for pk, own in row["choices"].items()}
    record = TaskRecord(row["id"], **content, question_choices=choices)
    if name := PurePath(row["file"]).name:
        # Whatever a site has stored must come back, even a picture that is broken.
        # A file that was lost stays lost, so that its task is not labelled without it.
        lost_as = f"crowdqa/{project.pk}/{name}" if row["file"] in archive.lost_files else ""
        record.media = Media(name, None, partial(archive.file.open, f"media/{name}"), lost_as)
    return record
