"""Reading and writing files in Django's default storage, which may be on another machine.

Each storage has errors of its own. Here a file that is not there raises `FileNotFoundError`, and
any other trouble `StorageError`.
"""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models.fields.files import FieldFile

from ..errors import StorageError

logger = logging.getLogger("crowdqa.storage")

_DELETES_AT_ONCE = 8


def save(*, field: FieldFile, name: str, content: File) -> None:
    """Store a file and put its name in the field, without saving the field's row."""
    try:
        field.save(name, content, save=False)
    except Exception as error:
        raise _failure("write", name) from error


def opened(name: str) -> File:
    """Open a stored file, which the caller must close."""
    with _reading(name), ExitStack() as on_failure:
        file: File = on_failure.enter_context(default_storage.open(name))
        # A remote storage fetches the file when it is first used. Let that fail here.
        file.read(0)
        on_failure.pop_all()
        return file


def size(name: str) -> int:
    with _reading(name):
        return default_storage.size(name)


def part(name: str, first: int, last: int) -> bytes:
    """Return a file's bytes from `first` to `last`, both included."""
    with _reading(name), default_storage.open(name) as file:
        if _is_s3() and not file.obj.content_encoding:  # type: ignore[attr-defined]
            return _part_from_s3(file, first, last)
        if file.seekable():
            file.seek(first)
        else:
            file.read(first)
        return bytes(file.read(last - first + 1))


def delete(*, names: Sequence[str]) -> None:
    """Delete stored files.

    This never raises, since a file that is left over harms nothing. The log names such files.
    """
    try:
        if _is_s3():  # On S3, each file costs a round trip.
            with ThreadPoolExecutor(_DELETES_AT_ONCE) as threads:
                list(threads.map(default_storage.delete, names))
        else:
            for name in names:
                default_storage.delete(name)
    except Exception:
        logger.exception("These files are unused, but may be left in the storage: %s", names)


def _is_s3() -> bool:
    kinds = default_storage.__class__.__mro__
    return any(kind.__module__ == "storages.backends.s3" for kind in kinds)


def _part_from_s3(file: Any, first: int, last: int) -> bytes:
    """Fetch a range of bytes from S3, where django-storages would download the whole file."""
    from boto3.s3.transfer import S3Transfer

    given = default_storage.get_object_parameters(file.name)  # type: ignore[attr-defined]
    options = {key: given[key] for key in given.keys() & S3Transfer.ALLOWED_DOWNLOAD_ARGS}
    return bytes(file.obj.get(Range=f"bytes={first}-{last}", **options)["Body"].read())


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        if _is_absent(name):
            raise FileNotFoundError(name) from error
        raise _failure("read", name) from error


def _is_absent(name: str) -> bool:
    try:
        return not default_storage.exists(name)
    except Exception:
        return False


def _failure(verb: str, name: str) -> StorageError:
    # The cause may name a bucket or a host, so only the log has it.
    logger.exception("The storage could not %s %r.", verb, name)
    return StorageError(f"The site's storage could not {verb} a file. The site's log says why.")
