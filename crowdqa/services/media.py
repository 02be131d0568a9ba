"""Tasks' uploaded pictures and sounds."""

from functools import partial
from pathlib import PurePath

from django.core.files.storage import default_storage
from django.db import transaction

from .errors import InvalidError

# No SVG or HTML, which could run scripts as this site.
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
}


def content_type(name: str) -> str:
    try:
        return TYPES[PurePath(name).suffix.lower()]
    except KeyError:
        raise InvalidError("file", f"{name!r} is none of {', '.join(TYPES)}.") from None


def discard(*, names: list[str]) -> None:
    """Delete files once the transaction that stops using them has committed."""
    for name in names:
        transaction.on_commit(partial(default_storage.delete, name), robust=True)
