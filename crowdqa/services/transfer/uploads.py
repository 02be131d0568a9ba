"""Taking an uploaded file from its preview to its import. A job imports a large one."""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.files import File
from django.db import OperationalError, transaction
from django.utils import timezone

from ...formats import Dataset, FormatError, Inspection, Mapping
from ...formats.errors import Way, plainly, quoted
from ...formats.limits import MAX_FILE_BYTES
from ...formats.mapping import SETTINGS
from ...formats.options import merged
from ...models import Project, Upload
from ..background import failures, wakeups
from ..errors import ConflictError, InvalidError, StorageError
from ..tasks import media, origins, storage
from . import import_options, imports, saved_mappings, staging

logger = logging.getLogger("crowdqa.jobs")

State = Upload.State
# A file up to this size is imported within the request.
SMALL_BYTES = 200_000
MOST_ATTEMPTS = 3
# If a file up to this size is refused, it is read again to find the mapping of each way to read it.
_TRIED_BYTES = 2_000_000
_ABANDONED = timedelta(days=1)
_NOT_STORED = (
    "The uploaded file is not in the storage. Upload it again. If that happens each time, the "
    "site's processes need to be given the same folder or bucket."
)


def receive(*, project: Project, file: File, options: dict[str, Any] | None = None) -> Upload:
    if file.size > MAX_FILE_BYTES:
        raise InvalidError(
            "file", f"The file has {file.size:,} bytes, and the limit is {MAX_FILE_BYTES:,}."
        )
    name = "".join(filter(str.isprintable, file.name or ""))[-255:]
    upload = Upload(project=project, name=name, options=options or {})
    storage.save(field=upload.file, name="upload", content=file)
    upload.save()
    return upload


class Reader:
    """Reads an uploaded file for its project, with any options of `import_options`."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload

    def inspect(self, options: dict[str, Any]) -> Inspection:
        upload = self.upload
        try:
            file: Any = storage.opened(upload.file.name or "")
            with file:
                found = imports.inspect_for(upload.project, file, options, upload.name)
        except FileNotFoundError:
            found = Inspection(error=FormatError(_NOT_STORED))
        except FormatError as error:  # The options themselves are wrong.
            found = Inspection(error=error)
        if found.table is None:  # There is no proposal, so the mapping is only what was given.
            given = Mapping.parse(options.get("mapping") or {})
            settings = {name: options[name] for name in SETTINGS if options.get(name)}
            found.mapping = given.updated(Mapping.parse({"holds": _holds(options), **settings}))
        return found

    def recall(self, options: dict[str, Any], found: Inspection) -> saved_mappings.Recalled | None:
        """Return the remembered mapping that fits the file, which these options read as `found`."""
        project, holds = self.upload.project, _holds(options)
        return saved_mappings.recall(project, found, holds, lambda m: self.inspect({"mapping": m}))

    def advice(self, options: dict[str, Any], found: Inspection) -> dict[str, Any]:
        """Return the ways to read a file that was refused, and the other options that may help."""
        if not found.error:
            return {}
        offered = dict(found.error.ways)
        if recalled := self.recall(options, found):
            way: Way = {"mapping": recalled.mapping.as_text()}
            if self.inspect(merged(options, way)).dataset:
                offered = {f"It is like {quoted(recalled.file_name)}": way, **offered}
        is_small = offered and storage.size(self.upload.file.name or "") <= _TRIED_BYTES
        ways = []
        for caption, way in offered.items():
            dataset = self.inspect(merged(options, way)).dataset if is_small else None
            mapping = dataset.mapping.as_json() if dataset else None
            ways.append({"caption": caption, "options": dict(way), "mapping": mapping})
        return {"ways": ways, "see": list(found.error.see)}


def _holds(options: dict[str, Any]) -> str | None:
    return options.get("expect") or Mapping.parse(options.get("mapping") or {}).holds


def keep(*, upload: Upload, options: dict[str, Any]) -> None:
    """Store the options of a preview, without starting its import."""
    Upload.objects.filter(pk=upload.pk, state=State.PREVIEW).update(options=options)


def start(*, upload: Upload, options: dict[str, Any]) -> None:
    """Begin the import. Only the first call for an upload does anything.

    The project remembers its mapping if the options have one, or if `is_mapped` among them says
    that a person has seen the proposed one.
    """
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
        dataset, origin = _read(upload), origins.new_name(upload.project, upload.name)
        imports.store(
            project=upload.project,
            dataset=dataset,
            rules=import_options.rules(upload.options)._replace(origin=origin),
            fingerprint=upload.options.get("fingerprint"),
            upload=upload,
        )
        if upload.options.get("mapping") or upload.options.get("is_mapped"):
            project = Project.objects.get(pk=upload.project_id)  # It may have new questions.
            saved_mappings.remember(project=project, mapping=dataset.mapping, file_name=upload.name)
        return
    except imports.StalePreviewError as error:
        again = {"attempts": 0, "locked_until": None, "progress": 0.0}
        message = f"Nothing was imported. {error}"
        staging.own(upload).update(state=State.PREVIEW, message=message, **again)
        return
    except (ConflictError, FormatError, InvalidError) as error:
        message = f"Nothing was imported. {plainly(error)}"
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


def _read(upload: Upload) -> Dataset:
    """Read the file, and store what is to be said about it, whether or not it is refused."""
    reader, row = Reader(upload), staging.own(upload)
    found = reader.inspect(upload.options)
    row.update(mapping=found.mapping.as_json(), advice=reader.advice(upload.options, found))
    if found.dataset is None:
        raise found.error or FormatError("The file can't be read.")
    row.update(notes=list(map(plainly, found.dataset.notes)), progress=staging.READ)
    return found.dataset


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
