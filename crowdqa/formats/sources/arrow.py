"""Read Parquet and Arrow files, including what Hugging Face's `datasets` stores in them."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .. import limits
from ..errors import FormatError, Notes, listed
from ..mapping import Column
from ..table import Item, Table, check_size
from ..vocabulary import role_of
from .embedded import EmbeddedFiles
from .hugging_face import class_columns, with_class_names
from .nested import records_table
from .zips import check_unpacked

# This is few enough that a batch of the largest cells allowed still fits in memory.
_BATCH_ROWS = 256
_PANDAS_INDEX = "__index_level_0__"


def arrow_table(shards: list[bytes], notes: Notes) -> Table:
    kind = "Parquet" if shards[0].startswith(b"PAR1") else "Arrow"
    files = EmbeddedFiles()
    try:
        schemas, counts, batches = zip(*map(_open, shards), strict=True)
        check_size(sum(counts), len(schemas[0]))
        classes = class_columns(schemas[0].metadata)
        records = _records(chain.from_iterable(batches), classes, files)
        table = records_table(records, Table(kind), notes)
    except (pa.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise FormatError(f"The {kind} file is damaged or cut short.") from error
    if not table.tool and len(classes) == 1 and "label" not in map(role_of, table.headers):
        table.stated |= {name: Column("label") for name in classes if name in table.columns}
    table.classes = {name: names for name, names in classes.items() if isinstance(names, list)}
    files.give_to(table, notes)
    return table


def _open(data: bytes) -> tuple[pa.Schema, int, Iterator[pa.RecordBatch]]:
    """Open a file, check its size, and return its schema, its number of rows and its batches."""
    if data.startswith(b"PAR1"):
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        check_unpacked(sum(group.total_byte_size for group in groups), len(data))
        values = (g.column(at).num_values for g in groups for at in range(g.num_columns))
        check_size(file.metadata.num_rows, file.metadata.num_columns, sum(values))
        return file.schema_arrow, file.metadata.num_rows, file.iter_batches(_BATCH_ROWS)
    if data.startswith(b"ARROW1"):
        reader = pa.ipc.open_file(data)
        stored = map(reader.get_batch, range(reader.num_record_batches))
    else:
        stored = reader = pa.ipc.open_stream(data)
    # An Arrow file doesn't state its totals, so its batches must be read to measure it. That copies
    # nothing unless the file is compressed.
    batches, size = [], 0
    for batch in stored:
        batch.validate(full=True)  # Otherwise pyarrow trusts the offsets in the file.
        size += sum(getattr(column, "indices", column).get_total_buffer_size() for column in batch)
        check_unpacked(size, len(data))
        batches.append(batch)
    slices = (b.slice(at, _BATCH_ROWS) for b in batches for at in range(0, len(b), _BATCH_ROWS))
    return reader.schema, sum(map(len, batches)), slices


def _records(
    batches: Iterator[pa.RecordBatch], classes: dict[str, Any], files: EmbeddedFiles
) -> Iterator[Item]:
    number = size = 0
    for batch in batches:
        headers = ["" if name == _PANDAS_INDEX else name for name in batch.schema.names]
        if len(set(headers)) < len(headers):
            raise FormatError(f"Two columns have the same name, among {listed(headers)}.")
        arrays = [_plain(column) for column in batch.columns]
        # A value that repeats is stored once, so the metadata can understate the size.
        size += sum(array.nbytes for array in arrays)
        if size > limits.MAX_UNPACKED_BYTES:
            raise FormatError(f"The file unpacks to more than {limits.MAX_UNPACKED_BYTES:,} bytes.")
        columns = [_values(*column, classes, files) for column in zip(headers, arrays, strict=True)]
        for row in zip(*columns, strict=True):
            number += 1
            yield number, dict(zip(headers, row, strict=True))


def _plain(array: pa.Array) -> pa.Array:
    """Cast an array to a type whose Python values print as they were written."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_float32(array.type):  # Otherwise 0.1 would become 0.10000000149011612.
        return array.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(array.type):  # Python's datetime has no nanoseconds.
        return array.cast(pa.timestamp("us", array.type.tz), safe=False)
    return array


def _values(header: str, array: pa.Array, classes: dict[str, Any], files: EmbeddedFiles) -> Any:
    values = array.to_pylist()
    if header in classes:
        return with_class_names(values, classes[header], header)
    if _is_binary(array.type):
        return [files.add(header, data, None) for data in values]
    if pa.types.is_struct(array.type) and {field.name for field in array.type} == {"bytes", "path"}:
        return [file and files.add(header, file["bytes"], file["path"]) for file in values]
    if pa.types.is_map(array.type):
        return [pairs and {str(key): value for key, value in pairs} for pairs in values]
    return values


def _is_binary(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())
