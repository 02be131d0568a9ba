"""Taking an uploaded file from its preview to its import. A job imports a large one."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.files import File
from django.db import OperationalError, transaction
from django.utils import timezone

from ...formats import Dataset, FormatError
from ...formats.limits import MAX_FILE_BYTES
from ...models import Project, Upload
from ..background import failures, wakeups
from ..errors import ConflictError, InvalidError, StorageError
from ..tasks import media, origins, storage
from . import import_options, imports, staging

logger = logging.getLogger("crowdqa.jobs")

State = Upload.State
# A file up to this size is imported within the request.
SMALL_BYTES = 200_000
MOST_ATTEMPTS = 3
_ABANDONED = timedelta(days=1)


def receive(*, project: Project, file: File) -> Upload:
    if file.size > MAX_FILE_BYTES:
        raise InvalidError(
            "file", f"The file has {file.size:,} bytes, and the limit is {MAX_FILE_BYTES:,}."
        )
    upload = Upload(project=project, name="".join(filter(str.isprintable, file.name or ""))[-255:])
    storage.save(field=upload.file, name="upload", content=file)
    upload.save()
    return upload


@contextmanager
def opened(upload: Upload, options: dict[str, Any]) -> Iterator[Dataset]:
    """Read the uploaded file into a dataset. `options` are those of `import_options`."""
    try:
        file: Any = storage.opened(upload.file.name or "")
    except FileNotFoundError:
        raise FormatError(
            "The uploaded file is not in the storage. Upload it again. If that happens each time, "
            "the site's processes need to be given the same folder or bucket."
        ) from None
    with file:
        yield imports.read_for(upload.project, file, options, upload.name)


def start(*, upload: Upload, options: dict[str, Any]) -> None:
    """Begin the import. Only the first call for an upload does anything."""
    row = Upload.objects.filter(pk=upload.pk, state=State.PREVIEW)
    if row.update(state=State.QUEUED, options=options, message=""):
        if _is_small(upload):
            run(upload_id=upload.pk)
        else:
            transaction.on_commit(partial(wakeups.wake, upload.pk, wakeups.RUN_IMPORT))


def _is_small(upload: Upload) -> bool:
    try:
        return storage.size(upload.file.name or "") <= SMALL_BYTES
    except (FileNotFoundError, StorageError):
        return False  # The job will try again, or say what is wrong.


def run(*, upload_id: int) -> None:
    """Import an upload. If the process dies, its claim runs out and the sweep starts it again."""
    if not (upload := staging.claim(upload_id)):
        return
    with staging.holding(upload):
        if upload.committed:
            staging.apply(upload)
        elif upload.attempts > MOST_ATTEMPTS or not upload.file:
            why = (
                f"The import's process died {upload.attempts - 1} times, perhaps for lack of "
                "memory. Split the file, and import the parts."
            )
            staging.abandon(rows=staging.own(upload), message=f"Nothing was imported. {why}")
            failures.note("import")
        else:
            _read_and_store(upload)


def _read_and_store(upload: Upload) -> None:
    try:
        with opened(upload, upload.options) as dataset:
            staging.own(upload).update(notes=dataset.notes, progress=staging.READ)
            origin = origins.new_name(upload.project, upload.name)
            imports.store(
                project=upload.project,
                dataset=dataset,
                rules=import_options.rules(upload.options)._replace(origin=origin),
                fingerprint=upload.options.get("fingerprint"),
                upload=upload,
            )
        return
    except imports.StalePreviewError as error:
        again = {"attempts": 0, "locked_until": None, "progress": 0.0}
        message = f"Nothing was imported. {error}"
        staging.own(upload).update(state=State.PREVIEW, message=message, **again)
        return
    except (ConflictError, FormatError, InvalidError) as error:
        message = f"Nothing was imported. {error}"
    except StorageError as error:
        failures.note("import")
        if upload.attempts < MOST_ATTEMPTS:
            return  # The claim runs out, and the storage may be back for the next attempt.
        message = f"Nothing was imported. {error}"
    except OperationalError:
        raise  # The database may be back for the next attempt.
    except Exception:
        logger.exception("The import of upload %s failed.", upload.pk)
        failures.note("import")
        message = "Nothing was imported, because of an error that is in the site's log."
    staging.abandon(rows=staging.own(upload), message=message)


def cancel(*, upload: Upload) -> None:
    """Cancel an import that is not yet committed. Cancelling twice is harmless."""
    row = Upload.objects.filter(pk=upload.pk)
    staging.abandon(
        rows=row.filter(state__in=[State.PREVIEW, State.QUEUED]),
        message="Nothing was imported. It was cancelled.",
    )
    if not row.filter(state=State.FAILED).exists():
        raise ConflictError("It is too late to cancel: the import is already going in.")


def progress(upload: Upload) -> float:
    """Return the share of the import that is done, from 0 to 1."""
    return upload.progress if upload.state in (State.PREVIEW, State.QUEUED) else 1.0


def discard(*, upload: Upload) -> None:
    with transaction.atomic():
        if Upload.objects.filter(pk=upload.pk, state=State.PREVIEW).delete()[0]:
            media.discard(names=[upload.file.name or ""])


def discard_abandoned() -> None:
    for upload in Upload.objects.filter(
        state=State.PREVIEW, created_at__lt=timezone.now() - _ABANDONED
    ):
        discard(upload=upload)
