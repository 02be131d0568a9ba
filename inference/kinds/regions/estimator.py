"""The estimator of spans and of boxes: fitting, updating and storing the model in `model.py`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...arrays import NONE, Floats, Ints, Records
from ...routing.policy import Closure, Policy
from ...routing.snapshot import Blob, CorruptError, seal, unseal, unseal_floats
from .. import blobs
from ..messages import stamp
from ..protocol import Estimator, OnSweep, Reader, Skill, State, StoredTask, Task, TaskEstimate
from ..scales import Prediction, Scale
from . import outlook
from .geometry import Geometry
from .layout import Batch, Layout
from .lexicon import ENTRY, Lexicon
from .model import Inference, unknown_crowd
from .predicted import Predicted, RegionScale
from .results import LISTS, Candidate, Conclusions, corrected, estimate
from .tallies import LABELS, MERIT, REVISITED_AT, accuracy_and_bias

# What one answer added to one column of its worker's row.
_MESSAGE = np.dtype([("worker", "<i8"), ("column", "<u2"), ("amount", "<f4")])
# A worker's recent tasks are revisited once the expected accuracy has moved this far.
_REVISIT_AFTER = 0.05


class _Laid(NamedTuple):
    """A task, with its layouts without gold and then, if it has any, with it."""

    task: Task
    layouts: list[Layout]


class _Sent(NamedTuple):
    """What one task has added to the counts, which is all that its stored state holds."""

    messages: Records
    entries: Records  # Its part of the lexicon, as of the last fit.


class _Held(NamedTuple):
    laid: _Laid
    sent: _Sent
    conclusions: Conclusions
    row: int  # The task's position in the conclusions.


class Regions(Estimator):
    """Merges lists of spans or of boxes, as the geometry says."""

    is_slow_to_absorb = True

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self._stamp = geometry, stamp(geometry.settings)
        self.scale = RegionScale()
        self._reset()

    def _reset(self) -> None:
        self._crowd, self._lexicon = unknown_crowd(self.geometry), np.zeros(0, ENTRY)
        self._packed_crowd = b""
        self._tasks: dict[int, _Held] = {}
        self._totals: dict[int, Floats] = {}
        self._read_tasks: Reader = blobs.nothing_stored
        self._read_workers: Reader = blobs.nothing_stored

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        laid = self._lay_out(tasks, on_sweep)
        self._reset()
        self._add_workers({worker for task in tasks.values() for worker in task.answers})
        converged = self._infer(laid, None, on_sweep)
        self._moved(list(self._totals), beyond=-1.0)
        return converged

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        self._reset()
        self._crowd = self._unpack_crowd(crowd)
        self._lexicon = self._unpack(blobs.split(crowd, 2)[1], ENTRY)
        self._read_tasks, self._read_workers = read_tasks, read_workers

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        laid = self._lay_out(tasks, None)
        old = {key: self._tasks[key].sent for key in tasks if key in self._tasks}
        for key, blob in self._read_tasks([key for key in tasks if key not in old]).items():
            old[key] = _Sent(*map(self._unpack, blobs.split(blob, 2), (_MESSAGE, ENTRY)))
        messages = np.concatenate([np.zeros(0, _MESSAGE), *(one.messages for one in old.values())])
        known = set(messages["worker"].tolist())
        workers = known.union(*(task.answers for task in tasks.values()))
        self._add_workers(workers, known)
        self._add(messages, -1)
        self._infer(laid, {key: one.entries for key, one in old.items()}, None)
        return self._moved(sorted(workers), beyond=_REVISIT_AFTER)

    def results(self, ids: Sequence[int]) -> list[TaskEstimate]:
        held = map(self._tasks.__getitem__, ids)
        return [
            self._unaided(one) if one.laid.task.gold is None else self._gold(one) for one in held
        ]

    def unaided(self, ids: Sequence[int]) -> list[TaskEstimate]:
        return [self._unaided(self._tasks[key]) for key in ids]

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        held = [self._tasks[key] for key in ids]
        labels = np.array([len(one.laid.task.answers) for one in held], np.int64)
        confidence = np.array([one.conclusions.confidence[one.row] for one in held])
        doubts = np.array([one.conclusions.doubts[one.row] for one in held])
        doubts, left = doubts.reshape(-1, outlook.WIDTH), policy.max_labels - labels
        stable = ~outlook.worth_buying(self._crowd["counts"], doubts, policy.price, left)
        return list(map(Closure, policy.closures_given(labels, confidence, stable)))

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        keys = list(self._totals if workers is None else workers)
        rows = self._rows(keys)
        accuracy, bias = accuracy_and_bias(rows, self._crowd["counts"])
        columns = (rows[:, LABELS].round().astype(np.int64), accuracy, bias, rows[:, MERIT])
        return dict(zip(keys, map(Skill, *(column.tolist() for column in columns)), strict=True))

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        if not self._packed_crowd:
            self._packed_crowd = self._pack(self._crowd, self._lexicon)
        held = {key: self._tasks[key] for key in ids}
        return State(
            self._packed_crowd,
            {
                key: seal(self._totals[key])
                for key in (self._totals if workers is None else workers)
            },
            {key: self._pack(*one.sent) for key, one in held.items()},
            {key: seal(one.conclusions.doubts[one.row]) for key, one in held.items()},
        )

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        try:
            counts = self._unpack_crowd(crowd)["counts"]
        except CorruptError:
            counts = unknown_crowd(self.geometry)["counts"]
        rows = blobs.rows_or_prior(workers, np.zeros(len(counts)))
        return outlook.gains(rows, counts, blobs.rows_or_prior(beliefs, outlook.fresh(counts)))

    def remaining_gains(self, tasks: Sequence[StoredTask]) -> Floats:
        """Return at most 1, even for a task that has turned out to have many doubtful regions."""
        return np.minimum(super().remaining_gains(tasks), 1.0)

    def own_scale(self, task_id: int, predictions: Sequence[Prediction] = ()) -> Scale:
        return Predicted(self.geometry, self._tasks[task_id].laid.task.text, predictions)

    def unit_posteriors(self, ids: Sequence[int], scales: Sequence[Any], *, blind: bool) -> Floats:
        rows = [np.zeros((0, 2))]
        for held, scale in zip(map(self._tasks.__getitem__, ids), scales, strict=True):
            if blind or (gold := held.laid.task.gold) is None:
                rows.append(scale.of_people(held.conclusions, held.row))
            else:
                rows.append(np.eye(2)[scale.levels(gold)])
        return np.concatenate(rows)

    def restate_units(
        self, ids: Sequence[int], scales: Sequence[Any], posterior: Floats
    ) -> tuple[list[TaskEstimate], list[bytes]]:
        results, beliefs = [], []
        parts = np.split(posterior, np.cumsum([scale.units for scale in scales], dtype=np.int64))
        for key, scale, own in zip(ids, scales, parts, strict=False):
            (task, layouts), _, conclusions, row = self._tasks[key]
            candidates, confidence, doubts = scale.restated(
                conclusions, row, own, is_exclusive=layouts[0].is_exclusive
            )
            results.append(estimate(self.geometry, candidates, confidence, len(task.answers)))
            beliefs.append(seal(doubts))
        return results, beliefs

    def checked_parts(self, task_id: int, estimate: TaskEstimate) -> list[tuple[float, bool]]:
        task, geometry, checked = self._tasks[task_id].laid.task, self.geometry, []
        gold = geometry.marks([task.gold], task.text)
        for regions in (estimate.details[name] for name in LISTS):
            # Taken as an answer each, the regions keep their order.
            right = geometry.partners(geometry.marks([[one] for one in regions], task.text), gold)
            checked += [(one["confidence"], at in right) for at, one in enumerate(regions)]
        return checked

    def corrected_parts(
        self, details: list[dict[str, Any]], correct: Callable[[Floats], Floats]
    ) -> list[dict[str, Any]]:
        return corrected(details, correct)

    def _unaided(self, held: _Held) -> TaskEstimate:
        if not (labels := len(held.laid.task.answers)):
            return TaskEstimate(None, None, 0, {})
        confidence = float(held.conclusions.confidence[held.row])
        return estimate(self.geometry, held.conclusions.candidates(held.row), confidence, labels)

    def _gold(self, held: _Held) -> TaskEstimate:
        task, layout = held.laid.task, held.laid.layouts[-1]
        marks = np.bincount(
            [mark[0] for mark in layout.marks], minlength=len(layout.sites)
        ).tolist()
        known = [
            Candidate(layout.forms[form][1], label, 1.0, marks[site], is_kept=True)
            for site, (_, form, label) in enumerate(layout.sites)
            if form != NONE
        ]
        return estimate(self.geometry, known, 1.0, len(task.answers))._replace(label=task.gold)

    def _lay_out(self, tasks: Mapping[int, Task], on_sweep: OnSweep) -> dict[int, _Laid]:
        """Lay out the tasks in order of id. A replay fits the same ones often, so they are kept."""
        laid = {}
        for number, key in enumerate(sorted(tasks), 1):
            task, held = tasks[key], self._tasks.get(key)
            if held and held.laid.task == task:
                laid[key] = held.laid
                continue
            # The answers are copied, so that it shows if the caller changes them in place.
            task = task._replace(answers=dict(task.answers))
            golds = [None] if task.gold is None else [None, task.gold]
            laid[key] = _Laid(
                task, [self.geometry.lay_out(task.answers, one, task.text) for one in golds]
            )
            if on_sweep and number % 5000 == 0:
                on_sweep(1.0)
        return laid

    def _infer(
        self, laid: Mapping[int, _Laid], entries: Mapping[int, Records] | None, on_sweep: OnSweep
    ) -> bool:
        """Infer tasks whose messages are not in the workers' rows, and add those messages.

        `entries` has the tasks' own parts of the stored lexicon. With None, the crowd and its
        lexicon are learned. A task with gold is inferred twice: without it for the unaided result,
        and with it for what it teaches.
        """
        layouts = [layout for one in laid.values() for layout in one.layouts]
        sizes = np.array([len(one.layouts) for one in laid.values()], np.int64)
        owner = np.repeat(np.arange(len(laid)), sizes)
        batch, crowd = Batch(layouts, self.geometry.edges, self.geometry.keys), self._crowd
        inference = Inference(self.geometry, batch, self._rows(batch.workers.tolist()), crowd)
        converged = inference.sweep(on_sweep, learn=entries is None)

        lexicon = Lexicon(batch, inference.beliefs, inference.teaches, owner)
        if entries is None:
            counts, self._lexicon, whose, own = lexicon.learn()
            parts = _split(own, whose, len(laid))
        else:
            parts = [entries.get(key, self._lexicon[:0]) for key in laid]
            whose = np.repeat(np.arange(len(laid)), list(map(len, parts)))
            counts = lexicon.look_up(
                self._lexicon, whose, np.concatenate([self._lexicon[:0], *parts])
            )
        traits = lexicon.traits(counts, float(crowd["true_share"]), crowd["label_shares"])
        if entries is None:
            inference.learn_weights(traits)
        conclusions = Conclusions(inference, inference.sites(traits), learn=entries is None)

        answer, column, amount = inference.messages()
        messages = np.zeros(len(answer), _MESSAGE)
        messages["worker"] = batch.workers[batch.answer_worker[answer]]
        messages["column"], messages["amount"] = column, amount
        self._add(messages, 1)
        sent = map(_Sent, _split(messages, owner[batch.answer_task[answer]], len(laid)), parts)
        for key, own_sent, row in zip(laid, sent, (np.cumsum(sizes) - sizes).tolist(), strict=True):
            self._tasks[key] = _Held(laid[key], own_sent, conclusions, row)
        return converged

    def _add(self, messages: Records, sign: int) -> None:
        """Add messages as they are stored, so that taking them back leaves nothing behind."""
        workers, row = np.unique(messages["worker"], return_inverse=True)
        rows = self._rows(workers.tolist())
        np.add.at(rows, (row, messages["column"]), sign * messages["amount"].astype(float))
        self._totals.update(zip(workers.tolist(), rows, strict=True))

    def _moved(self, workers: list[int], *, beyond: float) -> list[int]:
        """Return the workers whose accuracy has moved this far since they were last returned."""
        rows = self._rows(workers)
        accuracy = accuracy_and_bias(rows, self._crowd["counts"])[0]
        far = np.flatnonzero(np.abs(accuracy - rows[:, REVISITED_AT]) > beyond)
        for row in far:
            self._totals[workers[row]][REVISITED_AT] = accuracy[row]
        return [workers[row] for row in far]

    def _rows(self, workers: list[int]) -> Floats:
        return np.array([self._totals[key] for key in workers]).reshape(
            -1, len(self._crowd["counts"])
        )

    def _add_workers(self, ids: Collection[int], known: Collection[int] = ()) -> None:
        new, width = (
            sorted(key for key in ids if key not in self._totals),
            len(self._crowd["counts"]),
        )
        stored = blobs.read_workers(self._read_workers, new, known)
        for key in new:
            row = unseal_floats(stored[key], width) if key in stored else np.zeros(width)
            self._totals[key] = row.astype("<f8")

    def _pack(self, *parts: Records) -> bytes:
        return blobs.join([seal(self._stamp, part) for part in parts])

    def _unpack(self, blob: Blob, dtype: np.dtype) -> Records:
        head, body = self._stamp.tobytes(), unseal(blob)
        if not body.startswith(head) or (len(body) - len(head)) % dtype.itemsize:
            raise CorruptError("The model's state was stored for other settings.")
        return np.frombuffer(body, dtype, offset=len(head))

    def _unpack_crowd(self, blob: Blob) -> Records:
        records = self._unpack(blobs.split(blob, 2)[0], self._crowd.dtype)
        if len(records) != 1:
            raise CorruptError("The model's state is missing or damaged.")
        return records.reshape(()).copy()


def _split(records: Records, owner: Ints, owners: int) -> list[Records]:
    """Return each owner's records. They must be in order of owner."""
    ends = np.cumsum(np.bincount(owner, minlength=owners)).tolist()
    return [records[start:end] for start, end in zip([0, *ends], ends, strict=False)]
