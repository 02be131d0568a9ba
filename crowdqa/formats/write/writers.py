"""Write rows as a stream of bytes, using no more memory for a long table than for a short one."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from ..batches import in_lists
from ..values import as_json
from .columns import Column, column_batches
from .csv_cells import csv_cells
from .xlsx import xlsx_chunks

Writer = Callable[[Sequence[str], Iterable[Sequence[object]]], Iterator[bytes]]


def csv_chunks(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    header: list[Sequence[Column]] = [[[name] for name in columns]]
    for batch in chain(header, column_batches(rows, len(columns))):
        text = io.StringIO()
        csv.writer(text).writerows(zip(*map(csv_cells, batch), strict=True))
        yield _encode(text.getvalue())


def jsonl_chunks(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    for batch in in_lists(rows, len(columns)):
        lines = "".join(as_json(dict(zip(columns, row, strict=True))) + "\n" for row in batch)
        # JSON allows these characters unescaped, but many readers would end the line at them.
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator, f"\\u{ord(separator):04x}")
        yield _encode(lines)


def parquet_chunks(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    classes: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[bytes]:
    from . import parquet  # Imported here because pyarrow is slow to load.

    return parquet.parquet_chunks(columns, rows, classes or {})


def writer(extension: str, classes: Mapping[str, Sequence[str]]) -> Writer:
    """Return the writer of a format. `classes` has the names in each Hugging Face ClassLabel."""
    write = WRITERS[extension][1]
    return partial(parquet_chunks, classes=classes) if write is parquet_chunks else write


def _encode(text: str) -> bytes:
    # A lone surrogate must not break a download halfway.
    return text.encode(errors="backslashreplace")


WRITERS: dict[str, tuple[str, Writer]] = {
    "csv": ("text/csv; charset=utf-8", csv_chunks),
    "jsonl": ("application/x-ndjson", jsonl_chunks),
    "xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", xlsx_chunks),
    "parquet": ("application/vnd.apache.parquet", parquet_chunks),
}
