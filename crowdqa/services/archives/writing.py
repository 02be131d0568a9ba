import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import PurePath

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from ...formats import jsonl_chunks
from ...formats.streamed_zip import zip_chunks
from ...models import Assignment, Project
from .. import exports
from . import layout


def chunks(project: Project) -> Iterator[bytes]:
    return zip_chunks(_entries(project), huge=True)


def _entries(project: Project) -> Iterator[tuple[str, Iterable[bytes]]]:
    leases = Assignment.objects.filter(worker__project=project, state=Assignment.State.LEASED)
    head = {
        "format": layout.VERSION,
        "settings": {name: _plain(getattr(project, name)) for name in layout.SETTINGS},
        "spent": project.ledger.spent - leases.count(),
    }
    yield "project.json", [json.dumps(head, indent=1).encode()]
    # Backwards: while work goes on, whatever a row names is sure to follow it.
    for name, entry in reversed(layout.ENTRIES.items()):
        yield f"{name}.jsonl", _lines(entry.rows(project), entry.fields)
    yield "workers.jsonl", _lines(project.workers.all(), layout.WORKER)
    yield "tasks.jsonl", _lines(project.tasks.all(), layout.TASK)
    for (name,) in exports.paged(project.tasks.exclude(file=""), ("file",)):
        with default_storage.open(name) as file:
            yield f"media/{PurePath(name).name}", file.chunks()


def _lines(rows: QuerySet, fields: tuple[str, ...]) -> Iterable[bytes]:
    values = exports.paged(rows, tuple(layout.NAMED_BY.get(name, name) for name in fields))
    keys = [layout.KEYS.get(name, name) for name in fields]
    return jsonl_chunks(keys, (tuple(map(_plain, row)) for row in values))


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value) if isinstance(value, Decimal) else value
