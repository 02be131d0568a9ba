"""Writing a project as an archive."""

import json
from base64 import b64encode
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Any

from django.db.models import QuerySet

from ....db.paging import paged
from ....formats import jsonl_chunks
from ....formats.write.streamed_zip import zip_chunks
from ....models import Project
from ... import snapshots
from ...errors import ConflictError
from ...ledger import money
from ...tasks import media, storage
from . import closed_tasks, layout
from .reading import LOST_FILES

_Entry = tuple[str, Iterable[bytes]]


def chunks(project: Project, lost: dict[str, str] | None = None) -> Generator[bytes, None, None]:
    """Yield the zip, which holds the project as it was at one moment.

    It names any files that are not in the storage. They go in `lost` too, with their tasks' ids.
    """
    with closing(_entries(project, {} if lost is None else lost)) as entries:
        yield from zip_chunks(entries)


def _entries(project: Project, lost: dict[str, str]) -> Generator[_Entry, None, None]:
    """Yield the tasks' files, and then the tables of a snapshot whose files have all been sent.

    The storage has no snapshots, so a file disappears as soon as its task is deleted or gets
    another. The files go first, so that a newer snapshot can still be taken when that happens.
    """
    sent: set[str] = set()
    while True:
        with closing(snapshots.stream(project, _read)) as parts:
            files = next(parts)
            if (yield from _media(project, files, sent, lost)):
                yield from _list_of_lost({name: lost[name] for name in files if name in lost}, sent)
                for name, own in groupby(parts, itemgetter(0)):
                    yield name, map(itemgetter(1), own)
                return


def _media(
    project: Project, files: list[str], sent: set[str], lost: dict[str, str]
) -> Generator[_Entry, None, bool]:
    """Yield the files that are not in `sent` yet. Return False if one has since been discarded."""
    for name in files:
        if name in sent or name in lost:
            continue
        try:
            file = storage.opened(name)
        except FileNotFoundError:
            if not (task := project.tasks.filter(file=name).first()):
                return False
            lost[name] = task.key
            continue
        with file:
            yield f"media/{PurePath(name).name}", file.chunks()
        sent.add(name)
    return True


def _list_of_lost(lost: dict[str, str], sent: set[str]) -> Iterator[_Entry]:
    """Yield the entry that names any lost files.

    If not one file was found, this process most likely has the wrong storage. Nothing has been sent
    then, so the archive is refused.
    """
    if lost and not sent:
        raise ConflictError(media.describe_lost(lost))
    if lost:
        rows = ((key, name) for name, key in lost.items())
        yield f"{LOST_FILES}.jsonl", jsonl_chunks(["task", "file"], rows)


def _read(project: Project) -> Iterator[Any]:
    """Yield a list of the stored files' names, and then each table's name with each chunk of it."""
    yield [name for (name,) in paged(project.tasks.exclude(file=""), ("file",))]
    for name, content in _tables(project):
        yield name, b""  # A table without rows has an entry too.
        yield from ((name, chunk) for chunk in content)


def _tables(project: Project) -> Iterator[_Entry]:
    head = {
        "format": layout.VERSION,
        "settings": {name: _plain(getattr(project, name)) for name in layout.SETTINGS},
        "questions": project.questions,
        "spent": money.bought(project),
    }
    yield "project.json", [json.dumps(head, indent=1).encode()]
    yield "tasks.jsonl", _lines(project.tasks.all(), layout.TASK)
    yield "workers.jsonl", _lines(money.with_earnings(project.workers.all()), layout.WORKER)
    yield "closed.jsonl", _lines(closed_tasks.of(project), closed_tasks.FIELDS)
    for name, entry in layout.ENTRIES.items():
        yield f"{name}.jsonl", _lines(entry.rows(project), entry.fields)


def _lines(rows: QuerySet, fields: tuple[str, ...]) -> Iterable[bytes]:
    keys = [layout.KEYS.get(name, name) for name in fields]
    return jsonl_chunks(keys, (tuple(map(_plain, row)) for row in paged(rows, fields)))


def _plain(value: object) -> object:
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value) if isinstance(value, Decimal) else value
