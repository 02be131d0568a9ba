"""Identify images, sounds and videos by their first bytes, since a file's name can be wrong."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, Literal

from . import containers
from .cells import parse_share
from .errors import FormatError, quoted
from .limits import MAX_MEDIA_BYTES

Kind = Literal["image", "audio", "video"]
Opener = Callable[[], AbstractContextManager[IO[bytes]]]

SIGNATURE_BYTES = 32
# A task's extra columns of these names say how large its picture is, which a link doesn't tell.
SIZE_COLUMNS = ("image_width", "image_height")
_ON_ITS_SIDE = (5, 6, 7, 8)  # These are the EXIF orientations that swap the width and the height.
NEVER_TURNED = "WEBP"  # Chromium ignores the orientation of a picture in this format.


@dataclass(frozen=True)
class _Format:
    kind: Kind
    suffix: str
    signature: bytes  # A regular expression that matches the start of the file.
    is_whole: Callable[[bytes], bool]


def _decodes(data: bytes) -> bool:
    from PIL import Image, ImageSequence  # Imported here because Pillow is slow to load.

    try:
        with Image.open(BytesIO(data)) as picture:
            picture.draft(None, (1, 1))  # This makes a JPEG decode at an eighth of its size.
            for frame in ImageSequence.Iterator(picture):
                frame.load()
    except Exception:  # A damaged file can make Pillow's decoders raise anything.
        return False
    return True


# These are the formats that browsers can show or play, and that can't carry a script.
_FORMATS = (
    _Format("image", ".png", rb"\x89PNG\r\n\x1a\n", _decodes),
    _Format("image", ".jpg", rb"\xff\xd8\xff", _decodes),
    _Format("image", ".gif", rb"GIF8[79]a", _decodes),
    _Format("image", ".webp", rb"RIFF....WEBP", _decodes),
    _Format("image", ".bmp", rb"BM....\0\0\0\0", _decodes),
    _Format("image", ".avif", rb"....ftypavi[fs]", _decodes),
    _Format("audio", ".wav", rb"RIFF....WAVE", containers.is_whole_wav),
    _Format(
        "audio", ".mp3", rb"ID3[\2-\4]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", containers.is_whole_mpeg
    ),
    _Format("audio", ".aac", rb"\xff[\xf1\xf9]", containers.is_whole_mpeg),
    _Format("audio", ".ogg", rb"OggS\0", containers.is_whole_ogg),
    _Format("audio", ".flac", rb"fLaC", containers.is_whole_flac),
    _Format("audio", ".m4a", rb"....ftypM4A ", containers.is_whole_mp4),
    _Format(
        "video", ".mp4", rb"....ftyp(?:iso.|mp4.|avc1|M4V.|dash|MSNV)", containers.is_whole_mp4
    ),
    # Matroska files start the same way. They are told apart by the length of the type's name, which
    # is four for "webm" and eight for "matroska".
    _Format(
        "video", ".webm", rb"\x1aE\xdf\xa3.{1,24}B\x82(?:\x84|@\x04)", containers.is_whole_webm
    ),
)
_KINDS: dict[str, Kind] = {known.suffix: known.kind for known in _FORMATS}
_KINDS |= {".jpeg": "image", ".oga": "audio", ".opus": "audio", ".m4v": "video"}
SUFFIXES = tuple(_KINDS)
_LINK = re.compile(r"(?:https?|s3)://[^/]+/[^?]*(\.\w+)(?:\?.*)?", re.IGNORECASE)


def linked_kind(cells: Iterable[str]) -> Kind | None:
    """Return the kind of media that these are all URLs of, going by their suffixes."""
    links = map(_LINK.fullmatch, cells)
    kinds = {_KINDS.get(link[1].lower()) if link else None for link in links}
    return kinds.pop() if len(kinds) == 1 else None


def _format(start: bytes) -> _Format | None:
    return next((known for known in _FORMATS if re.match(known.signature, start, re.DOTALL)), None)


def media_kind(start: bytes) -> Kind | None:
    return known.kind if (known := _format(start)) else None


def media_suffix(start: bytes) -> str:
    """Return the usual suffix for a file that starts with these bytes, or "" if it isn't media."""
    return known.suffix if (known := _format(start)) else ""


def shown_size(data: bytes) -> tuple[int, int] | None:
    """Return a picture's width and height as a browser shows it, or None if it can't be read."""
    from PIL import ExifTags, Image  # Imported here because Pillow is slow to load.

    try:
        with Image.open(BytesIO(data)) as picture:
            width, height = picture.size
            orientation = picture.getexif().get(ExifTags.Base.Orientation)
            is_turned = orientation in _ON_ITS_SIDE and picture.format != NEVER_TURNED
    except Exception:  # A damaged file can make Pillow's decoders raise anything.
        return None
    return (height, width) if is_turned else (width, height)


def stated_size(extra: Mapping[str, str]) -> tuple[int, int] | None:
    """Return the size of a task's picture by its extra columns, if it has those."""
    width, height = (parse_share(extra.get(name, "")) for name in SIZE_COLUMNS)
    return (round(width), round(height)) if 1 <= width < 1e7 and 1 <= height < 1e7 else None


def damage(data: bytes) -> str:
    """Say why a browser could not show or play a file, or return "" if it could.

    The words are meant to follow the file's name in a message.
    """
    if not data:
        return "is empty"
    if not (known := _format(data)):
        return "is no image, sound or video that browsers show"
    return "" if known.is_whole(data) else "is damaged or cut short"


@dataclass(frozen=True)
class Media:
    """A media file inside a zip, a folder or a table.

    It is read on demand, so a source on disk must stay in place until then.
    """

    name: str
    kind: Kind | None  # If this is None, the content is not checked.
    opener: Opener = field(repr=False, compare=False)
    stored_as: str = ""  # The file's name in the site's storage, once it has been stored.

    def read(self) -> bytes:
        with self.opener() as stream:
            data = stream.read(MAX_MEDIA_BYTES + 1)
        if len(data) > MAX_MEDIA_BYTES:
            raise FormatError(f"{quoted(self.name)} is over {MAX_MEDIA_BYTES:,} bytes.")
        if self.kind and media_kind(data) != self.kind:
            article = "a" if self.kind == "video" else "an"
            raise FormatError(f"{quoted(self.name)} is no longer {article} {self.kind} file.")
        return data
