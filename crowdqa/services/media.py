"""Tasks' uploaded pictures and sounds."""

from functools import partial
from pathlib import PurePath
from typing import Literal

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


def content_type(name: str, index: int | None = None) -> str:
    try:
        return TYPES[PurePath(name).suffix.lower()]
    except KeyError:
        raise InvalidError("file", f"{name!r} is none of {', '.join(TYPES)}.", index) from None


def kind(name: str) -> Literal["image", "audio"]:
    return "image" if content_type(name).startswith("image") else "audio"


def discard(*, names: list[str]) -> None:
    """Delete files once the transaction that stops using them has committed."""
    for name in names:
        transaction.on_commit(partial(default_storage.delete, name), robust=True)


class Files:
    """The files stored within a block. If it fails they are deleted, as its rows roll back."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def __enter__(self) -> "Files":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for name in self.names if failure else ():
            default_storage.delete(name)
