"""Turn a file, a zip or a folder into one table, whatever its columns may mean."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from .. import limits
from ..errors import FormatError, Notes, quoted
from ..options import Options
from ..table import Table
from .bundle import bundle_table
from .files import ZIP_MARKS, check_bytes, file_table, is_workbook
from .zips import folder_entries, open_zip, zip_entries


class Source:
    """A file, a zip or a folder. Unlike a stream, it can be read again with other options."""

    def __init__(self, source: Path | BinaryIO, name: str = "") -> None:
        self.name = name or (source.name if isinstance(source, Path) else "")
        self._source: Path | BinaryIO | bytes = source

    def table(self, options: Options, notes: Notes) -> Table:
        try:
            table = self._table(options, notes)
        except OSError as error:
            cause = f"{quoted(self.name)} can't be read: {error.strerror or error}."
            raise FormatError(cause) from error
        table.name = table.name or self.name  # A zip or a folder may hold no file of a table.
        return table

    def _table(self, options: Options, notes: Notes) -> Table:
        source = self._source
        if isinstance(source, Path):
            if source.is_dir():
                return bundle_table(folder_entries(source, notes), "Folder", options, notes)
            check_bytes(source.stat().st_size)
            # A zip of media may be large, so it stays on disk.
            if source.suffix.lower() == ".zip" and not is_workbook(archive := open_zip(source)):
                return bundle_table(zip_entries(archive), "Zip", options, notes)
            with source.open("rb") as stream:
                data = _contents(stream)
            self._source = source if source.is_file() else data  # A pipe can be read only once.
        else:
            data = self._source = source if isinstance(source, bytes) else _contents(source)
        if data.startswith(ZIP_MARKS) and not is_workbook(archive := open_zip(BytesIO(data))):
            return bundle_table(zip_entries(archive), "Zip", options, notes)
        return file_table([data], self.name, options, notes)


def _contents(stream: BinaryIO) -> bytes:
    buffer = BytesIO()
    while buffer.tell() <= limits.MAX_FILE_BYTES and (chunk := stream.read(2**20)):
        buffer.write(chunk)
    check_bytes(buffer.tell())
    return buffer.getvalue()
