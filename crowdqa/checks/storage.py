"""Check the storage that holds uploads and tasks' files."""

from uuid import uuid4

from django.apps import apps
from django.core.checks import CheckMessage, Error, Warning
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage, storages


def check_storage(**_: object) -> list[CheckMessage]:
    try:
        storage = storages["default"]
    except ImproperlyConfigured as error:
        return [Error(str(error), hint='Uploads need STORAGES["default"].', id="crowdqa.E010")]
    if not getattr(storage, "bucket_name", True):
        hint = 'Set "bucket_name" in the OPTIONS of STORAGES["default"].'
        return [Error("The default storage has no bucket.", hint=hint, id="crowdqa.E010")]
    if isinstance(storage, FileSystemStorage) and not storage.base_location:
        message = "Uploads will land in whichever folder each process was started in."
        return [Warning(message, hint="Set MEDIA_ROOT.", id="crowdqa.W009")]
    return []


def check_bucket(**_: object) -> list[CheckMessage]:
    """Check that the standalone site can use its S3 bucket.

    A host project's bucket is not tried, since its checks may run where its storage is out of
    reach.
    """
    if not apps.is_installed("crowdqa.standalone") or check_storage():
        return []
    if not hasattr(storage := storages["default"], "bucket_name"):
        return []
    try:
        _try_out(storage)
    except Exception as error:
        hint = (
            "Check CROWDQA_S3_BUCKET, CROWDQA_S3_ENDPOINT and the AWS credentials. "
            "They must allow putting, getting, deleting and listing."
        )
        return [Error(f"The bucket can't be used: {error}", hint=hint, id="crowdqa.E011")]
    return []


def _try_out(storage: Storage) -> None:
    name = storage.save(f"crowdqa/check-{uuid4().hex}", ContentFile(b"check"))
    try:
        with storage.open(name) as file:
            file.read()
    finally:
        storage.delete(name)
    # Without the permission to list, S3 reports a missing file as forbidden, and this call raises.
    storage.exists(name)
