"""Tasks' uploaded pictures, sounds and videos."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import PurePath

from django.core.files.base import ContentFile, File
from django.db import transaction

from ...db.lookups import matching
from ...formats import Media
from ...formats.limits import MAX_MEDIA_BYTES
from ...formats.media import damage
from ...models import Project, Task
from ..errors import InvalidError
from . import storage

# SVG and HTML are left out, because they could run scripts as this site.
TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".mp3": "audio/mpeg",
    ".wav": "audio/wav",
    ".ogg": "audio/ogg",
    ".oga": "audio/ogg",
    ".opus": "audio/ogg",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".aac": "audio/aac",
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".webm": "video/webm",
}


def content_type(name: str, index: int | None = None) -> str:
    try:
        return TYPES[PurePath(name).suffix.lower()]
    except KeyError:
        raise InvalidError("file", f"{name!r} is none of {', '.join(TYPES)}.", index) from None


def check(*, file: File) -> None:
    """Refuse an uploaded file that is of the wrong type, too large or damaged."""
    content_type(file.name or "")
    if file.size > MAX_MEDIA_BYTES:
        raise InvalidError(
            "file", f"It has {file.size:,} bytes, and the limit is {MAX_MEDIA_BYTES:,}."
        )
    if fault := damage(b"".join(file.chunks())):
        raise InvalidError("file", f"This file {fault}.")


def kind(name: str) -> str:
    """Return "image", "audio" or "video", going by the file's name."""
    return content_type(name).partition("/")[0]


def task_with(project: Project, name: str) -> Task | None:
    """Find a task by the last part of its file's stored name."""
    rows = project.tasks.exclude(file="").only("file", "project")
    return matching(rows, file=f"crowdqa/{project.pk}/{name}").first()


def read(name: str) -> bytes:
    """Return a stored file's content, which is empty if the file has been lost."""
    with suppress(FileNotFoundError), storage.opened(name) as file:
        return bytes(file.read())
    return b""


def describe_lost(lost: Mapping[str, str]) -> str:
    """Return the message about files that are not in the storage. Each name has its task's id."""
    name, key = next(iter(lost.items()))
    more = f" Nor are those of {len(lost) - 1:,} more." if len(lost) > 1 else ""
    return (
        f"The file of task {key!r} is not in the storage, where it should be {name}.{more} "
        "Give every process the same folder or bucket, or replace the task's file."
    )


def is_same(name: str, file: Media) -> bool:
    return read(name) == content_of(file)


def content_of(file: Media) -> bytes:
    return read(file.stored_as) if file.stored_as else file.read()


def store(*, project: Project, file: Media) -> str:
    """Put a file in the site's storage, and return its name there."""
    stored = Task(project=project).file
    storage.save(field=stored, name=file.name, content=ContentFile(file.read()))
    return stored.name or ""


def discard(*, names: list[str]) -> None:
    """Delete files once the transaction that stops using them has committed."""
    if names:
        transaction.on_commit(partial(storage.delete, names=names))


@contextmanager
def undone_on_failure() -> Iterator[list[str]]:
    """Yield a list for the names of new files, and delete those files if the block fails.

    A rollback of the database would not delete them.
    """
    names: list[str] = []
    try:
        yield names
    except BaseException:
        storage.delete(names=names)
        raise
