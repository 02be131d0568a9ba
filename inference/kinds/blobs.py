"""Reading stored state, as every kind does it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import numpy as np

from ..arrays import Floats
from ..routing.snapshot import Blob, CorruptError, unseal_floats
from .protocol import Reader


def nothing_stored(ids: Collection[int]) -> Mapping[int, Blob]:
    return {}


def read_workers(read: Reader, ids: Collection[int], known: Collection[int]) -> Mapping[int, Blob]:
    """Stored tasks name the `known` workers, so their state must exist."""
    blobs = read(ids) if ids else {}
    if any(worker in known and worker not in blobs for worker in ids):
        raise CorruptError("A worker's state is missing.")
    return blobs


def rows_or_prior(blobs: Sequence[Blob], prior: Floats) -> Floats:
    """A row shaped like `prior` for each blob, and the prior itself for one that can't be read."""
    rows = np.tile(prior.ravel(), (len(blobs), 1))
    for row, blob in enumerate(blobs):
        with suppress(CorruptError):
            rows[row] = unseal_floats(blob, prior.size)
    return rows.reshape(len(blobs), *prior.shape)
