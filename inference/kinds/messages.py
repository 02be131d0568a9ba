"""The base of the kinds in which a worker is described by running totals.

Each answer sends its worker a message: a few expected statistics, such as the chance that it was
a guess. A worker's state is the sum of those messages. A task is visited with its own messages
taken out of the sums, so an answer never vouches for itself, and an answer can be changed or
withdrawn exactly. This is the zero-order collapsed variational Bayes of Asuncion, Welling, Smyth
and Teh, "On Smoothing and Inference for Topic Models", UAI 2009.
"""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from ..arrays import Bools, Floats, Ints, Records
from ..engine.calibration import Calibration
from ..engine.ep import MAX_SWEEPS
from ..engine.kernels import USEFUL
from ..engine.model import CROWD
from ..routing.policy import Closure, Policy
from ..routing.snapshot import Blob, CorruptError, seal, unseal, unseal_floats
from . import blobs
from .protocol import Estimator, OnSweep, Reader, Skill, State, Task, TaskEstimate

# This is how far raw beliefs are trusted.
CALIBRATION = Calibration(ambiguity=0.02, novelty=0.85)
# It takes this many answers for a worker's own habits to outweigh the crowd's, as it does in DARE.
HABIT_STRENGTH = CROWD.habit_strength
_DAMPING = 0.7
_TOLERANCE = 3e-4
_ABSORB_SWEEPS = 3
# A worker's recent tasks are revisited once the expected accuracy has moved this far.
_REVISIT_AFTER = 0.05
# When looking ahead, the workers at these quantiles of skill stand in for the crowd.
_STAND_INS = (np.arange(7) + 0.5) / 7
# A worker's totals are the kind's own statistics, and then these.
_MERIT, _LABELS, _REVISITED_AT = -3, -2, -1


class Batch(NamedTuple):
    """The answers to some tasks, as numbers. The tasks are numbered from 0, and are in order."""

    # These four have a row for each answer. The workers are numbered from 0 too.
    task: Ints
    worker: Ints
    value: Floats
    swapped: Bools
    # These two have a row for each task. The gold is NaN where there is none.
    counts: Ints
    gold: Floats

    @property
    def checked(self) -> Bools:
        """Whether gold or another answer to its task can check each answer."""
        return np.asarray(((self.counts > 1) | _is_known(self.gold))[self.task])

    def extremes(self) -> tuple[Floats, Floats]:
        """Return each task's lowest and highest answer, or 0 and 1 if it has no answers."""
        lowest, highest = np.zeros_like(self.gold), np.ones_like(self.gold)
        answered = self.counts > 0
        starts = (self.counts.cumsum() - self.counts)[answered]
        lowest[answered] = np.minimum.reduceat(self.value, starts)
        highest[answered] = np.maximum.reduceat(self.value, starts)
        return lowest, highest

    def by_task(self, columns: Floats) -> Floats:
        return sums(self.task, columns, len(self.counts))


class Visit(NamedTuple):
    """What one sweep infers. The two functions are called only after the last sweep."""

    belief: Floats  # This has a row for each task, and ignores the task's gold.
    statistics: Floats  # This has a row for each answer, which is added to its worker's totals.
    # This returns the log of how much likelier each answer is from one who knows than as a guess.
    support: Callable[[], Floats]
    # This returns a row for each answer, with what gold or the other answers lead one to expect.
    left_out: Callable[[], Floats]


class LeftOut(NamedTuple):
    """The outcome of a fit, with a row for each answer in the order of tasks and then workers."""

    converged: bool
    task: Ints
    worker: Ints
    value: Floats
    checked: Bools  # Whether there is gold or another answer from which to predict this one.
    predict: Callable[[], Floats]  # Each form says what its predictions are.


class Beliefs(NamedTuple):
    """What is known about some tasks, with a row for each."""

    belief: Floats
    counts: Ints
    gold: Floats
    lowest: Floats  # These are the least and the greatest of the task's encoded answers.
    highest: Floats

    @property
    def has_gold(self) -> Bools:
        return _is_known(self.gold)

    def without_gold(self) -> "Beliefs":
        return self._replace(gold=np.full_like(self.gold, np.nan))


class _Held(NamedTuple):
    messages: Records
    belief: Floats
    gold: ArrayLike
    lowest: ArrayLike
    highest: ArrayLike


def _is_known(gold: Floats) -> Bools:
    return np.asarray(~np.isnan(gold).any(axis=tuple(range(1, gold.ndim))))


def as_results(
    tasks: Beliefs, labels: list[Any], confidence: Floats, details: list[dict[str, Any]]
) -> list[TaskEstimate]:
    """Return a result for each task, which is empty if the task has neither answers nor gold."""
    results = map(TaskEstimate, labels, confidence.tolist(), tasks.counts.tolist(), details)
    return [
        result if result.labels or gold else TaskEstimate(None, None, 0, {})
        for result, gold in zip(results, tasks.has_gold, strict=True)
    ]


def stamp(settings: object) -> Floats:
    """Return a checksum of a question's settings, which is stored with its state."""
    return np.array([zlib.crc32(repr(settings).encode())], "<f8")


def sums(group: Ints, columns: Floats, groups: int) -> Floats:
    """Add up the rows of each group."""
    rows = len(group)
    members = csc_array((np.ones(rows), group, np.arange(rows + 1)), shape=(groups, rows))
    return np.asarray(members @ columns)


def record(**fields: ArrayLike) -> Records:
    """Return named floats and arrays of floats in one record, which can be stored as it is."""
    layout = [(name, "<f8", np.shape(value)) for name, value in fields.items()]
    return np.array(tuple(fields.values()), layout)


def stand_ins(workers: Floats, skill: Floats) -> Floats:
    """Return a few of these rows, spread evenly from the least skilled to the most."""
    places = (_STAND_INS * len(workers)).astype(np.int64)
    return np.asarray(workers[np.argsort(skill, kind="stable")[places]])


class MessageEstimator(Estimator, ABC):
    """Fits, updates and stores a kind. The kind keeps what it learns of the crowd in `_crowd`."""

    def __init__(self, *, settings: object, statistics: int, shape: tuple[int, ...] = ()) -> None:
        """State stored under other `settings` is refused. `shape` is that of an encoded answer."""
        self._stamp = stamp(settings)
        self._statistics, self._shape = statistics, shape
        self._message = np.dtype([("worker", "<i8"), ("sent", "<f4", statistics + 1)])
        self._reset()

    @abstractmethod
    def _unknown_crowd(self) -> Records:
        """Return the `record` that describes a crowd before any answers."""

    @abstractmethod
    def _encode(self, answer: Any) -> ArrayLike:
        """Return the answer as numbers from 0 to 1, or raise ValueError if it is not allowed."""

    @abstractmethod
    def _prior(self) -> Floats:
        """Return the belief about a task with no answers."""

    @abstractmethod
    def _visit(self, batch: Batch, others: Floats, labels: Floats, *, learn: bool) -> Visit:
        """Infer the tasks. With `learn`, also move the crowd one step toward what they say.

        For each answer, `others` sums the statistics of its worker's other answers, and `labels`
        counts them.
        """

    @abstractmethod
    def _answers(self, tasks: Beliefs) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        """Return each task's label, confidence and details."""

    @abstractmethod
    def _take_as_given(self, posterior: Floats) -> Floats:
        """Drop the crowd's calibration, and return the beliefs that these posteriors amount to."""

    @abstractmethod
    def _worth_buying(self, tasks: Beliefs, price: float, labels_left: Ints) -> Bools:
        """Return whether more answers to each task are worth their price."""

    @abstractmethod
    def _accuracy_and_bias(self, statistics: Floats, labels: Floats) -> tuple[Floats, Floats]:
        """Return the expected accuracy and bias of the workers who have these totals."""

    @abstractmethod
    def _gains(self, statistics: Floats, labels: Floats, belief: Floats) -> Floats:
        """Return the nats that each of these workers would teach about each of these beliefs."""

    def _reset(self) -> None:
        self._crowd = self._unknown_crowd()
        self._tasks: dict[int, _Held] = {}
        self._totals: dict[int, Floats] = {}
        self._read_tasks: Reader = blobs.nothing_stored
        self._read_workers: Reader = blobs.nothing_stored

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        return self.fit_leaving_out(tasks, on_sweep).converged

    def fit_leaving_out(self, tasks: Mapping[int, Task], on_sweep: OnSweep) -> LeftOut:
        """Learn from scratch, and return what each answer would be expected to be without it."""
        self._reset()
        batch, worker_ids = self._batch(tasks)
        self._add_workers(set(worker_ids.tolist()))
        left_out = self._sweep(sorted(tasks), batch, worker_ids, on_sweep, learn=True)
        self._moved(list(self._totals), beyond=-1.0)
        return left_out

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        self._reset()
        self._restore_crowd(crowd)
        self._read_tasks, self._read_workers = read_tasks, read_workers

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        batch, worker_ids = self._batch(tasks)
        stored = self._read_tasks([key for key in tasks if key not in self._tasks])
        sent = [self._tasks[key].messages for key in tasks if key in self._tasks]
        old = np.concatenate(
            [np.zeros(0, self._message), *sent, *map(self._unpack, stored.values())]
        )
        known = set(old["worker"].tolist())
        workers = known | set(worker_ids.tolist())
        self._add_workers(workers, known)
        for worker, message in zip(old["worker"].tolist(), old["sent"], strict=True):
            self._totals[worker][:_LABELS] -= message
            self._totals[worker][_LABELS] -= 1
        self._sweep(sorted(tasks), batch, worker_ids, None, learn=False)
        return self._moved(sorted(workers), beyond=_REVISIT_AFTER)

    def beliefs(self, ids: Sequence[int]) -> Beliefs:
        held = [self._tasks[key] for key in ids]
        return Beliefs(
            np.array([task.belief for task in held]).reshape(-1, len(self._prior())),
            np.array([len(task.messages) for task in held], np.int64),
            self._array([task.gold for task in held]),
            self._array([task.lowest for task in held]),
            self._array([task.highest for task in held]),
        )

    def results(self, ids: Sequence[int]) -> list[TaskEstimate]:
        tasks = self.beliefs(ids)
        return as_results(tasks, *self._answers(tasks))

    def restate(
        self, ids: Sequence[int], posterior: Floats
    ) -> tuple[list[TaskEstimate], list[bytes]]:
        plain, tasks = self._detached(), self.beliefs(ids).without_gold()
        # A model may give an answer that no person gave, so the label may lie anywhere.
        tasks = tasks._replace(
            belief=plain._take_as_given(posterior),
            lowest=np.zeros_like(tasks.gold),
            highest=np.ones_like(tasks.gold),
        )
        label, confidence, details = plain._answers(tasks)
        results = map(TaskEstimate, label, confidence.tolist(), tasks.counts.tolist(), details)
        return list(results), self.beliefs_given(ids, posterior)

    def beliefs_given(self, ids: Sequence[int], posterior: Floats) -> list[bytes]:
        """Return the beliefs that routing should go by, if the tasks had these posteriors."""
        return [seal(belief.astype("<f8")) for belief in self._detached()._take_as_given(posterior)]

    def unaided(self, ids: Sequence[int]) -> list[TaskEstimate]:
        tasks = self.beliefs(ids).without_gold()
        return as_results(tasks, *self._answers(tasks))

    def stable(self, ids: Sequence[int], policy: Policy) -> Bools:
        """Return whether more answers to each task would teach too little for their price."""
        tasks = self.beliefs(ids)
        return ~self._worth_buying(tasks, policy.price, policy.max_labels - tasks.counts)

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        tasks, stable = self.beliefs(ids), self.stable(ids, policy)
        confidence = self._answers(tasks)[1]
        return list(map(Closure, policy.closures_given(tasks.counts, confidence, stable)))

    def add_workers(self, ids: Collection[int]) -> None:
        """Hold these workers too, so that `skills` and `pack` cover them before they answer."""
        self._add_workers(ids)

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        keys = list(self._totals if workers is None else workers)
        totals = self._totals_of(keys)
        labels = totals[:, _LABELS]
        accuracy, bias = self._accuracy_and_bias(totals[:, :_MERIT], labels)
        columns = (labels.astype(np.int64), accuracy, bias, totals[:, _MERIT])
        skills = map(Skill, *(column.tolist() for column in columns))
        return dict(zip(keys, skills, strict=True))

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        keys = self._totals if workers is None else workers
        return State(
            seal(self._stamp, self._crowd),
            {key: seal(self._totals[key].astype("<f8")) for key in keys},
            {key: seal(self._stamp, self._tasks[key].messages) for key in ids},
            {key: seal(self._tasks[key].belief.astype("<f8")) for key in ids},
        )

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        blank = copy(self)
        try:
            blank._restore_crowd(crowd)
        except CorruptError:
            blank._crowd = self._unknown_crowd()
        totals = blobs.rows_or_prior(workers, self._no_totals())
        belief = blobs.rows_or_prior(beliefs, blank._prior())
        return blank._gains(totals[:, :_MERIT], totals[:, _LABELS], belief)

    def _detached(self) -> Self:
        """Return a copy whose crowd can be changed without changing this one's."""
        other = copy(self)
        other._crowd = self._crowd.copy()
        return other

    def _batch(self, tasks: Mapping[int, Task]) -> tuple[Batch, Ints]:
        """Return the answers and the workers' ids, sorted so that the given order is irrelevant."""
        given = [tasks[key] for key in sorted(tasks)]
        said = [(task, worker) for task in given for worker in sorted(task.answers)]
        count = np.array([len(task.answers) for task in given], np.int64)
        no_gold = np.full(self._shape, np.nan)
        ids = np.array([worker for _, worker in said], np.int64)
        worker_ids, numbers = np.unique(ids, return_inverse=True)
        batch = Batch(
            task=np.repeat(np.arange(len(given)), count),
            worker=numbers,
            value=self._array([self._encode(task.answers[worker]) for task, worker in said]),
            swapped=np.array([worker in task.swapped for task, worker in said], np.bool_),
            counts=count,
            gold=self._array([no_gold if t.gold is None else self._encode(t.gold) for t in given]),
        )
        return batch, worker_ids

    def _sweep(
        self, ids: list[int], batch: Batch, workers: Ints, on_sweep: OnSweep, *, learn: bool
    ) -> LeftOut:
        """Infer tasks whose messages are not in the workers' totals, and add those messages."""
        worker, totals = batch.worker, self._totals_of(workers.tolist())
        elsewhere, labels = totals[worker, :_MERIT], totals[worker, _LABELS]
        here = np.bincount(worker, minlength=len(workers))
        sent, belief = np.zeros_like(elsewhere), self._prior()
        for sweep in range(MAX_SWEEPS if learn else _ABSORB_SWEEPS):
            others = elsewhere + sums(worker, sent, len(workers))[worker] - sent
            counted = labels + (here[worker] - 1 if sweep else 0)
            visit = self._visit(batch, others, counted, learn=learn)
            sent += (_DAMPING if sweep else 1.0) * (visit.statistics - sent)
            change = float(
                np.sqrt(((visit.belief - belief) ** 2).sum() / max(visit.belief.size, 1))
            )
            belief = visit.belief
            if on_sweep:
                on_sweep(change)
            if sweep and change < _TOLERANCE:
                break

        # A lone answer says nothing about whether its worker is useful.
        checked = batch.checked
        merit = checked * np.logaddexp(np.log(1 - USEFUL), np.log(USEFUL) + visit.support())
        messages = np.zeros(len(worker), self._message)
        messages["worker"], messages["sent"] = workers[worker], np.column_stack([sent, merit])
        # Add them as they are stored, so that taking them back leaves nothing behind.
        totals[:, :_LABELS] += sums(worker, messages["sent"], len(workers))
        totals[:, _LABELS] += here
        self._totals.update(zip(workers.tolist(), totals, strict=True))
        of_task = np.split(messages, np.cumsum(batch.counts))
        held = map(_Held, of_task, belief, batch.gold, *batch.extremes())
        self._tasks.update(zip(ids, held, strict=True))
        converged = change < _TOLERANCE
        return LeftOut(converged, batch.task, worker, batch.value, checked, visit.left_out)

    def _moved(self, workers: list[int], *, beyond: float) -> list[int]:
        """Return the workers whose accuracy has moved this far since they were last returned."""
        totals = self._totals_of(workers)
        accuracy = self._accuracy_and_bias(totals[:, :_MERIT], totals[:, _LABELS])[0]
        far = np.flatnonzero(np.abs(accuracy - totals[:, _REVISITED_AT]) > beyond)
        for row in far:
            self._totals[workers[row]][_REVISITED_AT] = accuracy[row]
        return [workers[row] for row in far]

    def _array(self, answers: list[ArrayLike]) -> Floats:
        return np.array(answers, float).reshape(-1, *self._shape)

    def _no_totals(self) -> Floats:
        return np.zeros(self._statistics - _MERIT)

    def _totals_of(self, workers: list[int]) -> Floats:
        return np.array([self._totals[key] for key in workers]).reshape(-1, len(self._no_totals()))

    def _add_workers(self, ids: Collection[int], known: Collection[int] = ()) -> None:
        new, blank = sorted(key for key in ids if key not in self._totals), self._no_totals()
        stored = blobs.read_workers(self._read_workers, new, known)
        for key in new:
            totals = unseal_floats(stored[key], len(blank)) if key in stored else blank
            self._totals[key] = totals.copy()

    def _restore_crowd(self, blob: Blob) -> None:
        records = self._unpack(blob, self._crowd.dtype)
        if len(records) != 1:
            raise CorruptError("The model's state is missing or damaged.")
        self._crowd = records.reshape(()).copy()

    def _unpack(self, blob: Blob, dtype: np.dtype[Any] | None = None) -> Records:
        """Return the records in a blob, which are a task's messages unless a type is given."""
        dtype, head, body = dtype or self._message, self._stamp.tobytes(), unseal(blob)
        if not body.startswith(head) or (len(body) - len(head)) % dtype.itemsize:
            raise CorruptError("The model's state was stored for other settings.")
        return np.frombuffer(body, dtype, offset=len(head))
