"""A whole project as one zip, to keep or move to another site. docs/formats.md has the format."""

import json
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, transaction

from ..formats import FormatError, Media, TaskRecord, jsonl_chunks
from ..formats.archive import open_zip
from ..formats.streamed_zip import zip_chunks
from ..models import Assignment, Label, Ledger, Project, Worker
from . import changes, exports, ledger, media, projects, tasks
from .batches import batched
from .errors import InvalidError, not_a_choice

VERSION = 1
_SETTINGS = (
    *(
        "slug",
        "name",
        "instructions",
        "choices",
        "min_labels",
        "max_labels",
        "confidence",
        "budget",
        "price",
    ),
    *(
        "worker_cap",
        "routing",
        "selectivity",
        "gold_share",
        "auto_pause",
        "lease_seconds",
        "running",
    ),
)
# Each entry's keys, with the fields that they come from.
_LABELS = {
    "task": "task__key",
    "worker": "worker__name",
    "label": "choice",
    "price": "price",
    "seconds": "seconds",
    "updated_at": "updated_at",
}
_SKIPS = {"task": "task__key", "worker": "worker__name", "at": "leased_at"}
_WORKERS = {
    name: name for name in ("name", "paused", "trusted", "excluded", "carried", "joined_at")
}
_TASKS = {
    "id": "key",
    **{name: name for name in ("text", "image", "audio", "file", "choices", "gold", "extra")},
}


def chunks(project: Project) -> Iterator[bytes]:
    return zip_chunks(_entries(project), huge=True)


def _entries(project: Project) -> Iterator[tuple[str, Iterable[bytes]]]:
    assignments = Assignment.objects.filter(worker__project=project)
    head = {
        "format": VERSION,
        "settings": {name: _plain(getattr(project, name)) for name in _SETTINGS},
        "spent": project.ledger.spent - assignments.filter(state=Assignment.State.LEASED).count(),
    }
    yield "project.json", [json.dumps(head, indent=1).encode()]
    # Labels first: while work goes on, the tasks and workers they name are sure to follow.
    for name, rows, keys in (
        ("labels", project.labels.all(), _LABELS),
        ("skips", assignments.filter(state=Assignment.State.SKIPPED), _SKIPS),
        ("workers", project.workers.all(), _WORKERS),
        ("tasks", project.tasks.all(), _TASKS),
    ):
        values = (tuple(map(_plain, row)) for row in exports.paged(rows, tuple(keys.values())))
        yield f"{name}.jsonl", jsonl_chunks(list(keys), values)
    for (name,) in exports.paged(project.tasks.exclude(file=""), ("file",)):
        with default_storage.open(name) as file:
            yield f"media/{PurePath(name).name}", file.chunks()


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value) if isinstance(value, Decimal) else value


def restore(*, path: Path, slug: str | None = None, requester: Any = None) -> Project:
    """As a new project, all or nothing. The model is then rebuilt from the labels."""
    with open_zip(path) as archive:
        try:
            with transaction.atomic():
                return _restore(archive, slug, requester)
        except (FormatError, InvalidError):
            raise
        except (
            ArithmeticError,
            DataError,
            IntegrityError,
            KeyError,
            TypeError,
            ValueError,
            BadZipFile,
            zlib.error,
        ) as error:
            raise FormatError(f"{path.name} is not a whole crowdqa archive: {error!r}") from error


def _restore(archive: ZipFile, slug: str | None, requester: Any) -> Project:
    head = json.loads(archive.read("project.json"))
    if head["format"] > VERSION:
        raise FormatError(f"The archive has format {head['format']}, which needs a newer crowdqa.")
    settings = {name: head["settings"][name] for name in _SETTINGS if name in head["settings"]}
    project = projects.create(requester=requester, **{**settings, "slug": slug or settings["slug"]})
    records = [_task(archive, row) for row in _rows(archive, "tasks")]
    with tasks.adding(project=project, records=records) as added:
        _restore_work(archive, project, records, added.ids, head["spent"])
    return project


def _restore_work(
    archive: ZipFile,
    project: Project,
    records: list[TaskRecord],
    task_ids: dict[str, int],
    spent: int,
) -> None:
    choices = {record.key: record.choices or project.choices for record in records}
    rows = list(_rows(archive, "workers"))
    workers = Worker.objects.bulk_create(
        Worker(project=project, **{name: row[name] for name in _WORKERS}) for row in rows
    )
    by_name = {worker.name: worker for worker in workers}

    def label(row: dict[str, Any]) -> Label:
        if row["label"] not in choices[row["task"]]:
            raise InvalidError("label", not_a_choice(row["label"], choices[row["task"]]))
        by_name[row["worker"]].spent += row["price"] is not None
        price = None if row["price"] is None else Decimal(row["price"])
        return Label(
            project=project,
            **pair(row),
            choice=row["label"],
            price=price,
            seconds=row["seconds"],
            updated_at=datetime.fromisoformat(row["updated_at"]),
        )

    def skip(row: dict[str, Any]) -> Assignment:
        at = datetime.fromisoformat(row["at"])
        return Assignment(**pair(row), state=Assignment.State.SKIPPED, leased_at=at, expires_at=at)

    def pair(row: dict[str, Any]) -> dict[str, int]:
        return {"task_id": task_ids[row["task"]], "worker_id": by_name[row["worker"]].pk}

    for batch in batched(_rows(archive, "labels")):
        Label.objects.bulk_create(map(label, batch))
    Assignment.objects.bulk_create(map(skip, _rows(archive, "skips")))
    for worker, row in zip(workers, rows, strict=True):
        Worker.objects.filter(pk=worker.pk).update(
            spent=worker.spent, joined_at=datetime.fromisoformat(row["joined_at"])
        )
    Ledger.objects.filter(pk=project.pk).update(
        spent=max(spent, sum(worker.spent for worker in workers))
    )
    ledger.recount(task_ids=task_ids.values())
    changes.everything_changed(project_id=project.pk)


def _rows(archive: ZipFile, name: str) -> Iterator[dict[str, Any]]:
    with archive.open(f"{name}.jsonl") as lines:
        yield from map(json.loads, lines)


def _task(archive: ZipFile, row: dict[str, Any]) -> TaskRecord:
    record = TaskRecord(
        row["id"],
        row["text"],
        row["image"],
        row["audio"],
        tuple(row["choices"]),
        row["gold"],
        row["extra"],
    )
    if name := PurePath(row["file"]).name:
        record.media = Media(name, media.kind(name), partial(archive.open, f"media/{name}"))
    return record
