"""Read users' own vectors from Parquet or NumPy files."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from ..kinds.spelling import normalise
from .errors import FormatError, listed, quoted
from .sources.zips import check_unpacked
from .vocabulary import HEADERS

MAX_DIMENSIONS = 8192
MAX_NUMBERS = 250_000_000
_DAMAGED = "The file of vectors is damaged or cut short."
_PANDAS_INDEX = "__index_level_0__"
# A table with a column for each dimension has at least this many columns of decimals.
_LEAST_COLUMNS = 2


@dataclass(frozen=True)
class VectorFile:
    tasks: list[str] | None  # The task of each row, or None if the file names no tasks.
    vectors: NDArray[np.float32]

    def keys(self, tasks: list[str]) -> list[str]:
        """Return the task of each row. A file that names none must have a row for each task."""
        if self.tasks is None and len(tasks) != len(self.vectors):
            raise FormatError(
                f"The file has {len(self.vectors):,} vectors and names no tasks, so it needs one "
                f"for each of the {len(tasks):,} tasks, in their order. To give only some, save "
                "their keys too, as in numpy.savez(file, task=keys, vector=vectors)."
            )
        return tasks if self.tasks is None else self.tasks

    def of(self, tasks: list[str]) -> NDArray[np.float32]:
        """Return one vector for each of these tasks, in their order."""
        rows = {key: row for row, key in enumerate(self.keys(tasks))}
        if missing := [task for task in tasks if task not in rows]:
            raise FormatError(f"The file has no vector for the tasks {listed(missing, 5)}.")
        return self.vectors[[rows[task] for task in tasks]]


def read_vectors(source: str | Path | IO[bytes]) -> VectorFile:
    """Read a Parquet, .npy or .npz file, which is told by its first bytes."""
    if isinstance(source, str | Path):
        with Path(source).open("rb") as file:
            return read_vectors(file)
    start, size = source.read(6), source.seek(0, 2)
    source.seek(0)
    if not start.startswith((b"PAR1", b"\x93NUMPY", b"PK")):
        raise FormatError("Vectors must be in a Parquet file, or in NumPy's .npy or .npz.")
    try:
        keys, numbers = (_parquet if start.startswith(b"PAR1") else _numpy)(source, size)
    except FormatError:
        raise
    except (BadZipFile, OSError, EOFError, ValueError, MemoryError) as error:
        if "allow_pickle" in str(error):
            raise FormatError(
                "The file holds Python objects, which are not safe to load. Save the vectors as "
                "numpy.stack(vectors), and any keys as numpy.array(keys, dtype=str)."
            ) from error
        raise FormatError(_DAMAGED) from error
    return checked(keys, numbers)


def checked(keys: list[Any] | None, numbers: NDArray[Any]) -> VectorFile:
    """Return vectors and their tasks, after refusing any that a learner could not use."""
    if numbers.ndim != 2 or numbers.dtype.kind not in "fiub" or not numbers.size:
        raise FormatError(
            "Vectors must be a table of numbers with a row for each task, but these have the shape "
            f"{numbers.shape} and the type {numbers.dtype}."
        )
    _check_size(numbers.size)
    if numbers.shape[1] > MAX_DIMENSIONS:
        raise FormatError(
            f"A vector can have {MAX_DIMENSIONS:,} numbers, and these have {numbers.shape[1]:,}."
        )
    tasks = None if keys is None else [_key(key, row) for row, key in enumerate(keys)]
    if tasks is not None and len(tasks) != len(numbers):
        raise FormatError(f"There are {len(tasks):,} tasks but {len(numbers):,} vectors.")
    if repeated := [key for key, count in Counter(tasks).items() if count > 1]:
        raise FormatError(f"These tasks have more than one vector: {listed(repeated, 5)}.")
    with np.errstate(over="ignore"):
        vectors = numbers.astype(np.float32, copy=False)
    if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        which = f"of the task {quoted(tasks[bad[0]])}" if tasks else f"in row {bad[0] + 1:,}"
        raise FormatError(f"The vector {which} has a number that is missing or infinite.")
    return VectorFile(tasks, vectors)


def _check_size(numbers: int) -> None:
    if numbers > MAX_NUMBERS:
        raise FormatError(f"A file can hold {MAX_NUMBERS:,} numbers. Split it into several.")


def _key(value: Any, row: int) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if value is None or not (key := str(value).strip()):
        raise FormatError(f"The vector in row {row + 1:,} names no task.")
    return key


def _numpy(file: IO[bytes], size: int) -> tuple[list[Any] | None, NDArray[Any]]:
    loaded = np.load(file, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return None, loaded
    with ZipFile(file) as archive:
        check_unpacked(sum(entry.file_size for entry in archive.infolist()), size)
    arrays = {name: array for name, array in loaded.items() if isinstance(array, np.ndarray)}
    vectors = _only([name for name, array in arrays.items() if array.ndim == 2], list(arrays))
    names = [name for name, array in arrays.items() if array.ndim == 1]
    key = _key_column(names)
    return (None if key is None else arrays[key].tolist()), arrays[vectors]


def _parquet(file: IO[bytes], size: int) -> tuple[list[Any] | None, NDArray[Any]]:
    import pyarrow as pa  # It is slow to load, and most processes never read Parquet.

    try:
        return _parquet_columns(file, size)
    except pa.ArrowException as error:
        raise FormatError(_DAMAGED) from error


def _parquet_columns(file: IO[bytes], size: int) -> tuple[list[Any] | None, NDArray[Any]]:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(file)
    groups = [parquet.metadata.row_group(at) for at in range(parquet.num_row_groups)]
    _check_size(sum(g.column(at).num_values for g in groups for at in range(g.num_columns)))
    check_unpacked(sum(group.total_byte_size for group in groups), size)
    types = {field.name: field.type for field in parquet.schema_arrow}
    lists = [name for name, kind in types.items() if _is_list_of_numbers(kind)]
    # Lists of whole numbers are often token ids, so they count only if nothing else could be meant.
    lists = [name for name in lists if pa.types.is_floating(types[name].value_type)] or lists
    decimals = [name for name, kind in types.items() if pa.types.is_floating(kind)]
    wide = not lists and len(decimals) >= _LEAST_COLUMNS
    columns = decimals if wide else [_only(lists, list(types))]
    key = _key_column([name for name in types if name not in columns])
    table = parquet.read(columns if key is None else [*columns, key])
    keys = None if key is None else table[key].to_pylist()
    if wide:
        return keys, np.column_stack([table[name].to_numpy() for name in columns])
    lengths = pc.list_value_length(table[columns[0]]).fill_null(0).to_numpy()
    if not len(lengths):
        raise FormatError("The file has no vectors.")
    if len(odd := np.flatnonzero(lengths != lengths[0])):
        raise FormatError(
            f"The vector in row 1 has {lengths[0]:,} numbers, but the one in row {odd[0] + 1:,} "
            f"has {lengths[odd[0]]:,}."
        )
    return keys, pc.list_flatten(table[columns[0]]).to_numpy().reshape(len(lengths), lengths[0])


def _is_list_of_numbers(kind: Any) -> bool:
    import pyarrow as pa

    if not isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return False
    return bool(pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type))


def _only(candidates: list[str], names: list[str]) -> str:
    """Return the name of the column or array that holds the vectors."""
    if "vector" in candidates:
        return "vector"
    if not candidates:
        raise FormatError(f"None of the file's parts holds vectors. It has {listed(names)}.")
    if len(candidates) > 1:
        raise FormatError(f"{listed(candidates)} could each be the vectors. Name one 'vector'.")
    return candidates[0]


def _key_column(names: list[str]) -> str | None:
    """Return the name of the column or array that names the tasks, if the file has one.

    Rows are matched by their order only if the file holds nothing else, since any other column
    might have been meant as the key.
    """
    if not names:
        return None
    groups = (*HEADERS["task"], {normalise(_PANDAS_INDEX)})
    # An array's name is often a plural, such as `ids`.
    matches = ([n for n in names if normalise(n).removesuffix("s") in group] for group in groups)
    if len(found := next(filter(None, matches), list[str]())) != 1:
        raise FormatError(
            f"It is not clear which of {listed(names)} names the tasks. Name that one 'task'."
        )
    return found[0]
