"""List and read the files in a zip or a folder. Nothing is ever unpacked to disk."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from .. import limits
from ..errors import FormatError, Notes, quoted
from ..media import Opener
from ..values import storable

_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError)
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    opener: Opener

    def read(self, size: int | None = None) -> bytes:
        with self.opener() as stream:
            return stream.read(self.size if size is None else size)


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise FormatError(f"{what} is damaged, or can't be opened.") from error


def open_zip(source: Path | IO[bytes]) -> ZipFile:
    """Open a zip and check the sizes that it declares. Reading an entry never goes past them."""
    with _reading("The zip file"):
        archive = ZipFile(source)
    infos = archive.infolist()
    _check_count(len(infos))
    packed = sum(info.compress_size for info in infos)
    check_unpacked(sum(info.file_size for info in infos), packed)
    for info in infos:
        # Other compression methods can use unbounded memory while they unpack.
        if info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise FormatError(
                f"{quoted(info.filename)} is encrypted or packed in an unusual way. "
                "Make an ordinary zip with no password."
            )
    return archive


def check_unpacked(size: int, packed: int) -> None:
    allowed = max(limits.MAX_PACKING_RATIO * packed, limits.PACKING_RATIO_FROM_BYTES)
    allowed = min(allowed, limits.MAX_UNPACKED_BYTES)
    if size > allowed:
        raise FormatError(f"The file unpacks to more than the {allowed:,} bytes allowed for it.")


def zip_entries(archive: ZipFile) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for info in archive.infolist():
        # A Windows path understands both kinds of slash, and drive letters.
        path = PureWindowsPath(_zip_name(info))
        if path.anchor or ".." in path.parts:
            raise FormatError(f"The zip entry {quoted(info.filename)} points outside its folder.")
        if not path.parts or info.is_dir() or _is_clutter(path.parts):
            continue
        name = path.as_posix()
        if name in entries:
            raise FormatError(f"The zip has two entries named {quoted(name)}.")
        entries[name] = Entry(name, info.file_size, partial(_open_entry, archive, info))
    return [entries[name] for name in sorted(entries)]


def _zip_name(info: ZipInfo) -> str:
    """Return an entry's name, allowing for macOS, which writes UTF-8 without the flag for it."""
    try:
        return info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


@contextmanager
def _open_entry(archive: ZipFile, info: ZipInfo) -> Iterator[IO[bytes]]:
    with _reading(quoted(info.filename)), archive.open(info) as stream:
        yield stream


@contextmanager
def _open_file(path: Path) -> Iterator[IO[bytes]]:
    with _reading(quoted(path.name)), path.open("rb") as stream:
        yield stream


def folder_entries(folder: Path, notes: Notes) -> list[Entry]:
    entries = []
    for count, path in enumerate(folder.rglob("*"), 1):
        _check_count(count)
        inner = path.relative_to(folder)
        name = storable(inner.as_posix())
        if _is_clutter(inner.parts):
            continue
        if path.is_symlink():
            notes.add("skipped files", f"{quoted(name)} is a link, and was left out.")
        elif path.is_file():
            entries.append(Entry(name, path.stat().st_size, partial(_open_file, path)))
    return sorted(entries, key=lambda entry: entry.name)


def _is_clutter(parts: tuple[str, ...]) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in parts)


def _check_count(count: int) -> None:
    if count > limits.MAX_ENTRIES:
        raise FormatError(f"There are more than {limits.MAX_ENTRIES:,} files. Split them up.")
