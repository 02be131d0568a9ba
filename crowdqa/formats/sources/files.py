"""Turn one file's bytes into a table. The content decides the format, as names are often wrong."""

import gzip
import re
import zlib
from io import BytesIO
from zipfile import ZipFile

from .. import limits, tools
from ..errors import FormatError, Notes
from ..media import media_kind
from ..options import Options
from ..table import Table
from .conll import conll_table, is_conll
from .decoding import decode
from .delimited import delimited_table, is_delimited
from .json_syntax import looks_like_json
from .json_tables import json_table
from .lines import lines_table
from .zips import open_zip

ZIP_MARKS = (b"PK\3\4", b"PK\5\6")
# These are the first bytes of a Parquet file, an Arrow file and an Arrow stream.
_ARROW_MARKS = (b"PAR1\x15", b"ARROW1\0", b"\xff\xff\xff\xff")
ARROW_SUFFIXES = (".parquet", ".arrow", ".feather")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# A Markdown code fence comes along when a table is copied out of a chat or a README.
_FENCE = re.compile(r"\s*```\w*(?=[\r\n])")
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF-": "a PDF",
    b"version https://git-lfs": "a Git LFS pointer to a file that was never downloaded",
}


def check_bytes(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise FormatError(f"The file is over {limits.MAX_FILE_BYTES:,} bytes. Split it up.")


def is_workbook(archive: ZipFile) -> bool:
    names = archive.namelist()
    if "mimetype" in names and "content.xml" in names:
        raise FormatError("This is an OpenDocument file. Save it as CSV or xlsx.")
    return "[Content_Types].xml" in names


def file_table(parts: list[bytes], name: str, options: Options, notes: Notes) -> Table:
    """Read a file, or the shards of a Parquet or Arrow file, and recognise any tool's export."""
    table = _arrow_table(parts, notes) if parts[1:] else _table(parts[0], name, options, notes)
    table.name = name
    tools.recognise(table, notes)
    return table


def _table(data: bytes, name: str, options: Options, notes: Notes) -> Table:
    if data.startswith(b"\x1f\x8b"):
        data, name = _gunzipped(data), name.removesuffix(".gz")
    if data.startswith(ZIP_MARKS):
        if not is_workbook(open_zip(BytesIO(data))):
            raise FormatError("This is a zip inside another archive. Unpack it first.")
        from .workbook import workbook_table  # Imported here because openpyxl is slow to load.

        return workbook_table(data, options, notes)
    if data.startswith(_ARROW_MARKS):
        return _arrow_table([data], notes)
    _refuse_other_formats(data)
    text, encoding = decode(data, options.encoding)
    if fence := _FENCE.match(text):
        text = text[fence.end() :].rstrip().removesuffix("```")
    if not (options.delimiter or options.no_header) and is_conll(text, name):
        return conll_table(text, encoding, notes)
    if not options.delimiter and (looks_like_json(text) or name.lower().endswith(JSON_SUFFIXES)):
        return json_table(text, encoding, name, options, notes)
    if name.lower().endswith(".txt") and not is_delimited(text, options):
        return lines_table(text, encoding, options, notes)
    return delimited_table(text, encoding, options, notes)


def _arrow_table(shards: list[bytes], notes: Notes) -> Table:
    from .arrow import arrow_table  # Imported here because pyarrow is slow to load.

    for data in shards:
        _refuse_other_formats(data)
    return arrow_table(shards, notes)


def _refuse_other_formats(data: bytes) -> None:
    found = next((what for mark, what in _UNREADABLE.items() if data.startswith(mark)), None)
    if kind := media_kind(data):
        found = f"a single {kind} file, not a zip of them"
    if found:
        raise FormatError(f"This is {found}. Tables can be CSV, TSV, xlsx, JSON, Parquet or Arrow.")


def _gunzipped(packed: bytes) -> bytes:
    allowed = max(limits.MAX_PACKING_RATIO * len(packed), limits.PACKING_RATIO_FROM_BYTES)
    allowed = min(allowed, limits.MAX_FILE_BYTES)
    try:
        data = gzip.GzipFile(fileobj=BytesIO(packed)).read(allowed + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError("The gzip file is damaged.") from error
    if len(data) > allowed:
        raise FormatError(f"The file unpacks to more than the {allowed:,} bytes allowed for it.")
    return data
