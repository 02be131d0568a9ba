"""Helpers with which the kinds read and write their stored state."""

import struct
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

import numpy as np

from ..arrays import Floats
from ..routing.snapshot import Blob, CorruptError, unseal_floats
from .protocol import Reader


def nothing_stored(ids: Collection[int]) -> Mapping[int, Blob]:
    return {}


def read_workers(read: Reader, ids: Collection[int], known: Collection[int]) -> Mapping[int, Blob]:
    """Read these workers' state. Stored tasks name the `known` ones, so theirs must exist."""
    blobs = read(ids) if ids else {}
    if any(worker in known and worker not in blobs for worker in ids):
        raise CorruptError("A worker's state is missing.")
    return blobs


def rows_or_prior(blobs: Sequence[Blob], prior: Floats) -> Floats:
    """Return a row shaped like `prior` for each blob, or the prior if the blob can't be read."""
    rows = np.tile(prior.ravel(), (len(blobs), 1))
    for row, blob in enumerate(blobs):
        with suppress(CorruptError):
            rows[row] = unseal_floats(blob, prior.size)
    return rows.reshape(len(blobs), *prior.shape)


def join(parts: Sequence[bytes]) -> bytes:
    """Join sealed blobs into one, which starts with their number and their lengths."""
    return b"".join([struct.pack(f"<{len(parts) + 1}I", len(parts), *map(len, parts)), *parts])


def split(blob: Blob, count: int | None = None) -> list[bytes]:
    """Return the parts of a joined blob. Raises CorruptError unless there are `count` of them."""
    whole = bytes(blob)
    found = int.from_bytes(whole[:4], "little")
    if found and found == (count or found) and (head := 4 * (found + 1)) <= len(whole):
        ends = list(accumulate(struct.unpack_from(f"<{found}I", whole, 4), initial=head))
        if ends[-1] == len(whole):
            return [whole[start:end] for start, end in pairwise(ends)]
    raise CorruptError("The model's state is missing or damaged.")


def split_or_blank(blobs: Sequence[Blob], count: int) -> list[list[bytes]]:
    """Return the parts of each joined blob, or empty parts if the blob can't be read."""
    parts = [[b""] * count] * len(blobs)
    for row, blob in enumerate(blobs):
        with suppress(CorruptError):
            parts[row] = split(blob, count)
    return parts
