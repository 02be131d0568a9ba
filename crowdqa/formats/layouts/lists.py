"""Read rows that list a task's workers in one cell, and their labels in another."""

import re
from collections.abc import Callable, Iterable, Iterator

from ...kinds.spelling import normalise
from ..errors import Notes, quoted
from ..table import Row
from ..vocabulary import LABEL_LISTS, WORKER_LISTS
from .cells import parse_list
from .columns import Columns

Splitter = Callable[[str], list[str]]

_SEPARATORS = "\n|;,/"
# This matches a tuple, a set, a PostgreSQL array or an R vector.
_WRAPPED = re.compile(r"\s*(?:c?\((.*)\)|\{([^:]*)\})\s*", re.DOTALL)
# These characters are common within a single name or answer, as in "Lee, Kim".
_EVERYDAY = re.compile(r"[ /]")


def split_lists(columns: Columns, notes: Notes) -> None:
    """Split each row into one row for each worker and label, if the table has such lists."""
    table = columns.table
    plural = [at for name, at in columns.others.items() if normalise(name) in WORKER_LISTS]
    for workers in [columns.roles["worker"]] if "worker" in columns.roles else plural:
        if (labels := _parallel_column(columns, workers)) is not None:
            if columns.roles.get("label") != labels:
                columns.release("label")
            columns.release("seconds")
            columns.assign("worker", workers)
            columns.assign("label", labels)
            table.rows, table.nested, columns.paired = _paired(columns), True, True
            names = f"{quoted(table.headers[workers])} and {quoted(table.headers[labels])}"
            notes.add("columns", f"{names} were read as lists, with a label for each worker.")
            return


def refuse_worker_lists(columns: Columns) -> None:
    """Refuse a table in which several questions' lists run parallel to a list of workers.

    Such a table can only be read one question at a time.
    """
    table, workers = columns.table, columns.roles.get("worker")
    if workers is None or max(lengths := _lengths(columns, workers), default=0) < 2:
        return
    parallel = [at for at in columns.answers.values() if _lengths(columns, at) == lengths]
    names = table.sample(workers)
    bracketed = any(parse_list(cell) is not None for cell in names)
    if parallel and (bracketed or not any(map(_EVERYDAY.search, names))):
        raise table.refusal(
            f"{quoted(table.headers[workers])} lists several workers in a row. Such a file is "
            "read one question at a time: choose it with --label-column.",
            columns.ways("label", parallel),
        )


def refuse_unnamed_lists(columns: Columns) -> None:
    """Refuse lists of several workers' labels when no column says who the workers are.

    A list with a repeated item must be one of those, since one worker's picks never repeat.
    """
    table = columns.table
    for at in _label_columns(columns):
        split = _splitter(table.sample(at))
        for number, cells in table.peek():
            if len(set(items := split(cells[at]))) < len(items) and all(items):
                raise table.refusal(
                    f"Row {number} lists several labels, {quoted(cells[at])}, but no column lists "
                    "who gave them. If one does, name it with --worker-column."
                )


def _label_columns(columns: Columns) -> list[int]:
    named = [columns.roles["label"]] if "label" in columns.roles else []
    if "label" in columns.given:
        return named
    plural = [at for name, at in columns.others.items() if normalise(name) in LABEL_LISTS]
    return named + [at for at in plural if not columns.holds_chats(at)]


def _splitter(sample: list[str], *, plural: bool = False) -> Splitter:
    """Return a function that splits a column's cells into items, judging from a sample of them."""
    separator = next((mark for mark in _SEPARATORS if any(mark in cell for cell in sample)), None)
    # Spaces also separate the words of a name, so they split a cell only where lists are likely.
    spaced = plural or (bool(sample) and all(len(cell.split()) > 2 for cell in sample))
    wrapped = all(map(_WRAPPED.fullmatch, sample)) and separator is not None

    def split(cell: str) -> list[str]:
        if wrapped and (inside := _WRAPPED.fullmatch(cell)):
            cell = f"[{inside[1] or inside[2] or ''}]"
        if (items := parse_list(cell)) is not None:
            return items
        if not cell.strip():
            return []
        return [part.strip() for part in cell.split(separator)] if separator or spaced else [cell]

    return split


def _splitter_of(columns: Columns, at: int) -> Splitter:
    plural = normalise(columns.table.headers[at]) in WORKER_LISTS | LABEL_LISTS
    return _splitter(columns.table.sample(at), plural=plural)


def _items(columns: Columns, at: int) -> list[list[str]]:
    split = _splitter_of(columns, at)
    return [split(cells[at]) for _, cells in columns.table.peek()]


def _lengths(columns: Columns, at: int) -> list[int]:
    return list(map(len, _items(columns, at)))


def _parallel_column(columns: Columns, workers: int) -> int | None:
    """Return the column whose lists run parallel to the workers' lists, or None."""
    table, lengths = columns.table, _lengths(columns, workers)
    names = table.sample(workers)
    bracketed = any(parse_list(cell) is not None or _WRAPPED.fullmatch(cell) for cell in names)
    if max(lengths, default=0) < 2 and not any(parse_list(cell) is not None for cell in names):
        return None
    named = _label_columns(columns)
    # One worker doesn't give the same answer twice in a cell.
    repeats = any(len(set(row)) < len(row) for at in named for row in _items(columns, at))
    stated = bracketed or normalise(table.headers[workers]) in WORKER_LISTS
    if not (stated or repeats) and any(map(_EVERYDAY.search, names)):
        return None
    may_be_elsewhere = "label" not in columns.given and (stated or not named)
    others = [at for at in columns.others.values() if may_be_elsewhere and at != workers]
    for candidates in (named, [at for at in others if _could_be_labels(columns, at)]):
        if matching := [at for at in candidates if _lengths(columns, at) == lengths]:
            return matching[0] if len(matching) == 1 else _ask(columns, matching)
    # These lists differ in length from the workers'. They are returned so that pairing them refuses
    # the file.
    listing = [at for at in named if max(_lengths(columns, at)) > 1]
    return listing[0] if listing and (stated or repeats) else None


def _could_be_labels(columns: Columns, at: int) -> bool:
    """Return whether a column's items are a few values that recur, unlike file names, say."""
    if columns.holds_chats(at):
        return False
    items = [item for row in _items(columns, at) for item in row]
    return "worker" in columns.given or 3 * len(set(items)) <= 2 * len(items)


def _ask(columns: Columns, candidates: list[int]) -> int:
    columns.release("label")
    columns.choose("label", candidates)
    return columns.roles["label"]


def _paired(columns: Columns) -> Iterator[Row]:
    table, worker_at, label_at = columns.table, columns.roles["worker"], columns.roles["label"]
    split_workers, split_labels = (_splitter_of(columns, at) for at in (worker_at, label_at))

    def paired(rows: Iterable[Row]) -> Iterator[Row]:
        for number, cells in rows:
            workers, labels = split_workers(cells[worker_at]), split_labels(cells[label_at])
            if len(workers) != len(labels):
                raise table.refusal(
                    f"Row {number} lists {len(workers)} workers but {len(labels)} labels, so they "
                    "can't be paired. Correct the row."
                )
            for worker, label in list(zip(workers, labels, strict=True)) or [("", "")]:
                own = cells.copy()
                own[worker_at], own[label_at] = worker, label
                yield number, own

    return paired(table.rows)
