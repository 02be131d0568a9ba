"""Packing an engine's state into checksummed arrays, one task or worker at a time.

A store that keeps these can revisit a few tasks without loading the rest.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from typing import TypeAlias

import numpy as np

from ..arrays import LABEL, WORKER, Floats, Ints, Records
from ..engine.calibration import Calibration
from ..engine.crowd import Crowd
from ..engine.ep import Engine
from .beliefs import TaskBeliefs, WorkerBeliefs

Blob: TypeAlias = bytes | memoryview

# This seeds the checksum. Raise it when a layout or the model's meaning changes, so that old state
# reads as corrupt and is rebuilt from the labels.
VERSION = 6
# A belief about a task with many choices keeps the probabilities of only this many of them.
_LIKELIEST = 16
_POSTERIOR = (
    "top",
    "margin",
    "unnamed",
    "difficulty",
    "difficulty_var",
    "discrimination",
    "discrimination_var",
)


class CorruptError(ValueError):
    pass


def seal(*arrays: Records) -> bytes:
    return _sealed(b"".join(array.tobytes() for array in arrays))


def _sealed(body: bytes) -> bytes:
    return zlib.crc32(body, VERSION).to_bytes(4, "little") + body


def unseal(blob: Blob) -> bytes:
    blob = bytes(blob)
    if blob[:4] != zlib.crc32(blob[4:], VERSION).to_bytes(4, "little"):
        raise CorruptError("The model's state is missing or damaged.")
    return blob[4:]


def unseal_floats(blob: Blob, size: int) -> Floats:
    body = unseal(blob)
    if len(body) != 8 * size:
        raise CorruptError("The model's state was stored for other choices.")
    return np.frombuffer(body, "<f8")


def pack_crowd(crowd: Crowd) -> bytes:
    calibration = crowd.calibration or Calibration(0.0, 0.0)
    head = [crowd.ability_mean, crowd.ability_variance, *astuple(calibration), crowd.ignores_gold]
    parts = (head, crowd.class_prior, crowd.class_difficulty, crowd.confusion.ravel())
    return seal(np.concatenate(parts).astype("<f8"))


def restore_crowd(engine: Engine, blob: Blob) -> None:
    classes, confused = engine.store.classes, len(engine.crowd.confusion)
    ends = np.cumsum([6, classes, confused, confused**2])
    head, prior, difficulty, confusion = np.split(unseal_floats(blob, ends[-1]).copy(), ends[:-1])
    mean, variance, ambiguity, novelty, diversity, ignores_gold = head.tolist()
    calibration = Calibration(ambiguity, novelty, diversity) if novelty else None
    table = confusion.reshape(confused, confused)
    engine.crowd = Crowd(mean, variance, prior, difficulty, table, calibration, bool(ignores_gold))


def pack_worker(engine: Engine, worker: int) -> bytes:
    return seal(
        engine.store.workers[worker : worker + 1], engine.store.habits[worker].astype("<f8")
    )


def restore_worker(engine: Engine, worker: int, blob: Blob) -> None:
    head = WORKER.itemsize // 8
    values = unseal_floats(blob, head + engine.store.classes + 1)
    engine.store.workers[worker] = values[:head].view(WORKER)[0]
    engine.store.habits[worker] = values[head:]


def pack_tasks(engine: Engine, tasks: Ints, worker_ids: Ints) -> list[bytes]:
    """Pack each task's posterior with its labels' messages.

    `worker_ids` gives each of the engine's workers a number that outlives the engine.
    """
    rows, packed = engine.store.tasks[tasks], []
    posteriors = np.column_stack([rows[field] for field in _POSTERIOR]).astype("<f8")
    for task, posterior in zip(tasks.tolist(), posteriors, strict=True):
        labels = engine.store.labels_of(task).copy()
        labels["worker"] = worker_ids[labels["worker"]]
        packed.append(seal(posterior, labels))
    return packed


def unpack_task(blob: Blob) -> tuple[Floats, Records]:
    """Return a task's posterior and its labels, which name workers by their packed ids."""
    body, head = unseal(blob), 8 * len(_POSTERIOR)
    return np.frombuffer(body[:head], "<f8"), np.frombuffer(body[head:], LABEL).copy()


def nearly_same_task(old: Blob, new: Blob, tolerance: float) -> bool:
    """Return whether two packed tasks have the same labels, with nearly the same messages."""
    if not (old and new):
        return not (old or new)
    try:
        before, after = unpack_task(old)[1], unpack_task(new)[1]
    except CorruptError:
        return False
    before, after = (labels[labels["worker"].argsort()] for labels in (before, after))
    # Every field of a label is four bytes wide: two integers, then floats.
    shape = (-1, LABEL.itemsize // 4)
    return bool(
        len(before) == len(after)
        and (
            before.view("<i4").reshape(shape)[:, :2] == after.view("<i4").reshape(shape)[:, :2]
        ).all()
        and np.abs(before.view("<f4") - after.view("<f4")).reshape(shape)[:, 2:].max() <= tolerance
    )


def restore_task(engine: Engine, task: int, posterior: Floats, labels: Records) -> None:
    row = engine.store.tasks[task]
    if labels["choice"].max(initial=0) >= row["choices"]:
        raise CorruptError("The model's state was stored for other choices.")
    for field, value in zip(_POSTERIOR, posterior, strict=True):
        row[field] = value
    engine.store.append(task, labels)


def pack_beliefs(tasks: TaskBeliefs) -> list[bytes]:
    """Pack what routing needs of each task: its difficulty, its noise and its posterior.

    The noise is always above 0, so its sign is free to say whether models aid the task. A long
    posterior is stored as the positions and probabilities of its likeliest choices.
    """
    noise = np.where(tasks.aided, -tasks.noise, tasks.noise)
    rows = np.column_stack([tasks.difficulty, noise, tasks.posterior]).astype("<f8")
    packed = [b""] * len(rows)
    for choices in np.unique(tasks.choices).tolist():
        alike = np.flatnonzero(tasks.choices == choices)
        head, shares = rows[alike, :2], rows[alike, 2 : 2 + choices]
        if choices > 2 * _LIKELIEST:
            top = np.argpartition(shares, -_LIKELIEST, axis=1)[:, -_LIKELIEST:]
            shares = np.hstack([top, np.take_along_axis(shares, top, axis=1)])
        for row, values in zip(
            alike.tolist(), np.hstack([head, shares]).astype("<f8"), strict=True
        ):
            packed[row] = _sealed(values.tobytes())
    return packed


def restore_beliefs(tasks: TaskBeliefs, blobs: Sequence[Blob]) -> None:
    """Overwrite each task's belief with its blob, unless that is empty or damaged."""
    bodies: dict[int, dict[int, bytes]] = defaultdict(dict)
    for row, (blob, choices) in enumerate(zip(blobs, tasks.choices.tolist(), strict=True)):
        try:
            if blob and len(body := unseal(blob)) == 8 * (2 + min(choices, 2 * _LIKELIEST)):
                bodies[choices][row] = body
        except CorruptError:
            continue
    for choices, alike in bodies.items():
        rows = np.fromiter(alike, np.int64)
        values = np.frombuffer(b"".join(alike.values()), "<f8").reshape(len(rows), -1)
        if choices <= 2 * _LIKELIEST:
            tasks.posterior[rows, :choices] = values[:, 2:]
        else:
            top = values[:, 2:-_LIKELIEST].astype(np.int64)
            # The others were stored when the task had other choices.
            fits = (top.min(axis=1) >= 0) & (top.max(axis=1) < choices)
            rows, values, top = rows[fits], values[fits], top[fits]
            rest = (1 - values[:, -_LIKELIEST:].sum(axis=1, keepdims=True)).clip(0)
            tasks.posterior[rows, :choices] = rest / (choices - _LIKELIEST)
            tasks.posterior[rows[:, None], top] = values[:, -_LIKELIEST:]
        tasks.difficulty[rows], noise = values[:, 0], values[:, 1]
        tasks.noise[rows], tasks.aided[rows] = np.abs(noise), noise < 0


def restore_workers(engine: Engine, blobs: Sequence[Blob]) -> WorkerBeliefs:
    """Add stored workers to the engine, and return the beliefs about them.

    A worker whose state can't be read is treated as a newcomer.
    """
    workers = engine.store.add_workers(len(blobs))
    for worker, blob in zip(workers.tolist(), blobs, strict=True):
        try:
            restore_worker(engine, worker, blob)
        except CorruptError:
            continue
    return WorkerBeliefs.of(engine, workers)
