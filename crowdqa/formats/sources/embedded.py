"""Extract the pictures, sounds and videos that are stored in a table's cells."""

import hashlib
from functools import partial
from io import BytesIO
from pathlib import PureWindowsPath

from .. import limits
from ..errors import FormatError, Notes, listed, quoted
from ..mapping import Column
from ..media import SUFFIXES, Kind, Media, media_kind, media_suffix
from ..table import Table
from ..values import storable


class EmbeddedFiles:
    """Collects the files in a table's cells, and gives each a name to stand in its place."""

    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}
        self._kinds: dict[str, Kind] = {}  # The kind of media under each header.

    def add(self, header: str, data: bytes | None, path: str | None) -> str | None:
        if not isinstance(data, bytes):
            return path  # The cell only points to a file that is elsewhere.
        if kind := media_kind(data):
            self._kinds.setdefault(header, kind)
        elif not path and data.isascii():
            return data.decode()  # Older programs store text as bytes.
        name = storable(PureWindowsPath(str(path or "")).name)
        if not name.lower().endswith(SUFFIXES) or self._contents.get(name, data) != data:
            name = hashlib.sha256(data).hexdigest()[:16] + media_suffix(data)
        if len(data) > limits.MAX_MEDIA_BYTES:
            raise FormatError(f"{quoted(name)} is over {limits.MAX_MEDIA_BYTES:,} bytes.")
        self._contents[name] = data
        return name

    def give_to(self, table: Table, notes: Notes) -> None:
        """Attach the files to the table.

        A task has only one file, so the first column of files becomes the tasks' content.
        """
        table.media = {
            name: Media(name, media_kind(data), partial(BytesIO, data))
            for name, data in self._contents.items()
        }
        if headers := [header for header in table.headers if header in self._kinds]:
            table.stated[headers[0]] = Column(self._kinds[headers[0]])
        if headers[1:]:
            message = f"A task has one file, so those in {listed(headers[1:])} were left out."
            notes.add("columns", message)
