"""Read a zip or a folder, which may hold media, tables, or tables that describe the media."""

from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from .. import limits
from ..errors import FormatError, Notes, listed, prefixed_errors, quoted
from ..mapping import Column
from ..media import SIGNATURE_BYTES, Media, media_kind
from ..options import Options
from ..table import FILE_NAME, Table, check_size
from ..tools import doccano
from ..vocabulary import role_of
from . import conll, yolo
from .files import ARROW_SUFFIXES, JSON_SUFFIXES, check_bytes, file_table
from .hugging_face import is_bookkeeping_file, split_of
from .zips import Entry

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES, *ARROW_SUFFIXES, *conll.SUFFIXES)


def bundle_table(entries: list[Entry], what: str, options: Options, notes: Notes) -> Table:
    """Return the rows of all the tables as one table, with the media that are beside them."""
    if any(map(_is_arrow, entries)):
        entries = [entry for entry in entries if not is_bookkeeping_file(entry.name)]
    files = [entry for entry in entries if entry.name.lower().endswith(_TABLE_SUFFIXES)]
    boxes = yolo.own_files(entries) if all(e.name.endswith("notes.json") for e in files) else []
    files = boxes or files
    if len(entries) == 1 and entries[0].name.lower().endswith(".txt"):
        files = entries
    names = {entry.name for entry in files}
    loose, unusable = _media([entry for entry in entries if entry.name not in names], notes)
    if not files and not loose:
        found = listed(entry.name for entry in entries)
        raise FormatError(f"No table, image or audio was found, nor any video. Files: {found}.")
    check_bytes(sum(entry.size for entry in files))
    tables = [yolo.yolo_table(boxes, loose, notes)] if boxes else _tables(files, options, notes)
    table = _joined(tables) if tables else Table("")
    splits = ["" if one.tool else split_of(one.name) for one in tables]
    if len(set(splits) - {""}) > 1 and "split" not in table.columns:
        table.columns["split"] = _for_each_row(splits, tables)
    if tables and not (loose or table.tool or any(splits)):
        _name_files(table, tables)
    kinds = " and ".join(sorted({str(item.kind) for item in loose}, reverse=True))
    parts = filter(None, [kinds and f"{kinds} files", table.description])
    return replace(table, description=f"{what}: {', '.join(parts)}", loose=loose, unusable=unusable)


def _is_arrow(entry: Entry) -> bool:
    return entry.name.lower().endswith(ARROW_SUFFIXES)


def _tables(files: list[Entry], options: Options, notes: Notes) -> list[Table]:
    """Read the tables. The shards of one split form one, which takes the name of the first."""
    shards = defaultdict(list)
    for entry in files:
        split = _is_arrow(entry) and split_of(entry.name)
        shards[PurePosixPath(entry.name).parent, split or entry.name].append(entry)
    tables = []
    for parts in shards.values():
        with prefixed_errors(f"In {quoted(parts[0].name)}: "):
            tables.append(file_table([e.read() for e in parts], parts[0].name, options, notes))
    return tables


def _joined(tables: list[Table]) -> Table:
    """Put the tables' rows one after another. They must name their tasks and workers alike."""
    signatures = {
        (table.tool, *sorted(h for h in table.columns if role_of(h) in ("task", "worker")))
        for table in tables
    }
    if len(signatures) > 1:
        names = listed(table.name for table in tables)
        raise FormatError(
            f"The files {names} hold different kinds of table. Read them one at a time."
        )
    whole = replace(tables[0], rows=[row for table in tables for row in table.rows])
    headers = dict.fromkeys(name for table in tables for name in table.columns)
    check_size(len(whole.rows), len(headers))
    whole.columns = {
        name: [cell for t in tables for cell in t.columns.get(name) or [""] * len(t.rows)]
        for name in headers
    }
    for table in tables[1:]:
        for field in ("renamed", "media", "classes", "stated", "wordings"):
            getattr(whole, field).update(getattr(table, field))
    return whole


def _for_each_row(values: list[str], tables: list[Table]) -> list[str]:
    return [value for value, table in zip(values, tables, strict=True) for _ in table.rows]


def _name_files(whole: Table, tables: list[Table]) -> None:
    """Add a column of the files' names, since each file may be one worker's or one model's."""
    if FILE_NAME in whole.columns or (len(tables) == 1 and "Comments" not in whole.columns):
        return
    paths = [PurePosixPath(table.name) for table in tables]
    distinct = len({path.stem for path in paths}) == len(paths)
    names = [path.stem if distinct else str(path.with_suffix("")) for path in paths]
    whole.columns[FILE_NAME] = _for_each_row(names, tables)
    whole.stated[FILE_NAME] = Column("ignore")
    if doccano.matches(whole):
        doccano.describe(whole)


def _media(entries: list[Entry], notes: Notes) -> tuple[list[Media], list[str]]:
    """Return the media among these files, and the names of the others."""
    loose, unusable = [], []
    for entry in entries:
        if not (kind := media_kind(entry.read(SIGNATURE_BYTES))):
            what = "no table, raster image, audio or video" if entry.size else "empty"
            notes.add("skipped files", f"{quoted(entry.name)} is {what}, and was left out.")
            unusable.append(entry.name)
        elif entry.size > limits.MAX_MEDIA_BYTES:
            raise FormatError(f"{quoted(entry.name)} is over {limits.MAX_MEDIA_BYTES:,} bytes.")
        else:
            loose.append(Media(entry.name, kind, entry.opener))
    return loose, unusable
