"""Remove repeated labels, so that each worker has at most one on a task."""

import numpy as np

from ..errors import Notes, quoted
from ..records import Labels


def without_repeats(labels: Labels, notes: Notes) -> Labels:
    """Keep only each worker's last answer to a task, and add notes about the others."""
    latest: dict[tuple[str, str], int] = {}
    earlier, same_rows = [], []
    for new in _possible_repeats(labels):
        pair = labels.task[new], labels.worker[new]
        old, latest[pair] = latest.get(pair), new
        if old is None:
            continue
        earlier.append(old)
        if labels.label[old] == labels.label[new]:
            same_rows.append(labels.row[new])
            continue
        notes.add(
            "conflicts",
            f"Conflict: worker {quoted(labels.worker[new])} gave task {quoted(labels.task[new])} "
            f"{quoted(labels.label[old])} in row {labels.row[old]} and "
            f"{quoted(labels.label[new])} in row {labels.row[new]}. The last answer counts.",
        )
    if not earlier:
        return labels
    if same_rows:
        notes.add(
            "repeats",
            f"Repeated answers count once: {len(same_rows):,} left out, from row {same_rows[0]}.",
        )
    keep = np.ones(len(labels), dtype=bool)
    keep[earlier] = False
    return labels.where(keep.tolist())


def _possible_repeats(labels: Labels) -> list[int]:
    """Return the positions of the labels whose task and worker have the same hash as another's."""
    # Hashes are used because a set of a million pairs would take more memory than all the rest of
    # the dataset.
    pairs = zip(labels.task, labels.worker, strict=True)
    hashes = np.fromiter(map(hash, pairs), np.int64, len(labels))
    ordered = np.sort(hashes)
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    positions: list[int] = np.flatnonzero(np.isin(hashes, shared)).tolist()
    return positions
