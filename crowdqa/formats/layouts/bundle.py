"""Read a zip or a folder, which may hold media, tables, or tables that describe the media."""

from collections import defaultdict
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import PurePosixPath

from .. import limits
from ..errors import FormatError, listed, prefixed_errors, quoted
from ..media import SIGNATURE_BYTES, Media, media_kind
from ..options import Expect, Options
from ..sources.files import ARROW_SUFFIXES, JSON_SUFFIXES, check_bytes, file_table, shards_table
from ..sources.hugging_face import is_bookkeeping_file, split_of
from ..sources.zips import Entry
from ..table import Table, known_roles
from .detect import read_table
from .draft import Draft

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES, *ARROW_SUFFIXES)


def read_bundle(
    entries: list[Entry], expect: Expect | None, options: Options, draft: Draft
) -> None:
    if any(map(_is_arrow, entries)):
        entries = [entry for entry in entries if not is_bookkeeping_file(entry.name)]
    files = [entry for entry in entries if entry.name.lower().endswith(_TABLE_SUFFIXES)]
    if len(entries) == 1 and entries[0].name.lower().endswith(".txt"):
        files = entries
    names = {entry.name for entry in files}
    _find_media([entry for entry in entries if entry.name not in names], draft)
    if not files and not draft.loose:
        found = listed(entry.name for entry in entries)
        raise FormatError(f"No table, image or audio was found, nor any video. Files: {found}.")
    check_bytes(sum(entry.size for entry in files))
    tables = _tables(files, options, draft)
    splits = {name: split for name in tables if (split := split_of(name))}
    may_be_workers = expect in ("labels", None) and not (
        draft.loose or splits or options.source_worker
    )
    by_name = may_be_workers and _name_workers(tables, options, draft)
    for name, table in tables.items():
        earlier, draft.file_name = len(draft.tasks), name
        with _inside(name):
            read_table(table, expect, options, draft)
        if name in splits and len(set(splits.values())) > 1:
            for task in islice(draft.tasks.values(), earlier, None):
                task.extra.setdefault("split", splits[name])
    if by_name:
        draft.mapping["worker"] = "file name"
    if draft.loose:
        kinds = " and ".join(sorted({str(item.kind) for item in draft.loose}, reverse=True))
        draft.description = ", ".join(filter(None, [f"{kinds} files", draft.description]))


def _is_arrow(entry: Entry) -> bool:
    return entry.name.lower().endswith(ARROW_SUFFIXES)


def _tables(files: list[Entry], options: Options, draft: Draft) -> dict[str, Table]:
    """Read the tables, and return them by file name.

    The shards of one split form a single table, which takes the name of the first.
    """
    parts = defaultdict(list)
    for entry in files:
        split = _is_arrow(entry) and split_of(entry.name)
        parts[PurePosixPath(entry.name).parent, split or entry.name].append(entry)
    tables = {}
    for first, *rest in parts.values():
        with _inside(first.name):
            if rest:
                table = shards_table([e.read() for e in (first, *rest)], options, draft.notes)
            else:
                table = file_table(first.read(), first.name, options, draft.notes)
        table.has_media = bool(draft.loose)
        tables[first.name] = table
    return tables


def _inside(name: str) -> AbstractContextManager[None]:
    return prefixed_errors(f"In {quoted(name)}: ")


def _find_media(entries: list[Entry], draft: Draft) -> None:
    for entry in entries:
        if not (kind := media_kind(entry.read(SIGNATURE_BYTES))):
            what = "no table, raster image, audio or video" if entry.size else "empty"
            draft.notes.add("skipped files", f"{quoted(entry.name)} is {what}, and was left out.")
            draft.unusable.append(entry.name)
        elif entry.size > limits.MAX_MEDIA_BYTES:
            raise FormatError(f"{quoted(entry.name)} is over {limits.MAX_MEDIA_BYTES:,} bytes.")
        else:
            draft.loose.append(Media(entry.name, kind, entry.opener))


def _name_workers(tables: dict[str, Table], options: Options, draft: Draft) -> bool:
    """Treat each file as one worker's labels if none names a worker, and return whether it did.

    doccano exports its labels in this way.
    """
    roles = [known_roles(table.headers, options) for table in tables.values()]
    anonymous = ["label" in found and "worker" not in found for found in roles]
    doccano = all("Comments" in table.headers for table in tables.values())
    if not any(anonymous) or (len(tables) == 1 and not doccano):
        return False
    if not all(anonymous):
        raise FormatError(
            f"The files {listed(tables)} hold different kinds of table. Read them one at a time."
        )
    paths = [PurePosixPath(name) for name in tables]
    distinct = len({path.stem for path in paths}) == len(paths)
    for path, table in zip(paths, tables.values(), strict=True):
        table.worker = path.stem if distinct else str(path.with_suffix(""))
        table.description = f"a file for each worker, {table.description}"
        if doccano and (draft.is_raw or options.answer_columns):
            # In doccano, an empty list is a row that the worker never reached. It doesn't mean
            # "none apply".
            for _, cells in table.load():
                cells[:] = ["" if cell == "[]" else cell for cell in cells]
    workers = listed(table.worker for table in tables.values())
    draft.notes.add("columns", f"Each file was read as one worker's labels: {workers}.")
    return True
