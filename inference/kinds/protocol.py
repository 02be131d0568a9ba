"""The interface that the estimator of every kind of question implements.

An estimator serves one question of a project. It is used in one of three ways:

- `fit` it to all the answers, read the results, and `pack` its state for storage.
- `restore` it from storage, `absorb` a few changed tasks, read their results, and `pack` them.
- Compute `expected_gains` from stored state alone, to choose a worker's next task.

Tasks and workers are known by the caller's own integer ids. Answers are plain JSON values.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..arrays import Floats
from ..routing import policy as routing
from ..routing.policy import Closure, ExpectedGains, Policy
from ..routing.snapshot import Blob
from .scales import Prediction, Scale

# A reader fetches stored blobs by id. It leaves out the ids that have none yet.
Reader: TypeAlias = Callable[[Collection[int]], Mapping[int, Blob]]
# This is called after each sweep of a fit, with how far the beliefs moved in that sweep.
OnSweep: TypeAlias = Callable[[float], None] | None

# An interval runs between these quantiles, so it holds 90% of the probability.
INTERVAL = (0.05, 0.95)


class Task(NamedTuple):
    """The answers to one question of one task, and what is needed to interpret them."""

    answers: Mapping[int, Any]  # Each worker's answer.
    gold: Any = None
    swapped: Collection[int] = ()  # The workers who were shown a pair's sides the other way round.
    assisted: Collection[int] = ()  # The workers who were shown a model's suggestion.
    choices: Sequence[Any] = ()  # The task's own choices, if it doesn't use the question's.
    text: str = ""  # The task's text. It is given only to the kinds whose answers refer to it.
    is_adopted: bool = False  # Whether its gold is only a copy of a result.

    def as_people_left_it(self) -> "Task":
        """Return the task without any gold that may be no more than a model's own answer."""
        return self._replace(gold=None) if self.is_adopted else self


class TaskEstimate(NamedTuple):
    """The estimated answer to one question of one task.

    A task with neither answers nor gold has None for its label and its confidence.
    """

    label: Any
    confidence: float | None
    labels: int
    details: dict[str, Any]  # The kind's own fields, as JSON values.


class Skill(NamedTuple):
    """How well one worker answers one question."""

    labels: int
    accuracy: float  # The chance of a right answer on a task drawn at random.
    bias: float | None  # How far answers run above the truth on average, where that has a meaning.
    merit: float  # The log odds that the worker is useful and not only guessing.
    # The worker's ability on DARE's scale. Only the kinds that DARE fits have one.
    ability: float | None = None
    ability_sd: float | None = None

    @property
    def adds_nothing(self) -> bool:
        return bool(routing.adds_nothing(np.array(self.merit), np.array(self.labels)))


class State(NamedTuple):
    """Checksummed blobs to store. They are a cache, since `fit` rebuilds them from the answers."""

    crowd: bytes
    workers: dict[int, bytes]
    tasks: dict[int, bytes]  # `absorb` needs these. They grow with a task's answers.
    beliefs: dict[int, bytes]  # Routing needs these. They are a few numbers for each task.


class StoredWorker(NamedTuple):
    """What routing knows about one worker. The defaults describe a newcomer."""

    state: Blob = b""
    labels: int = 0
    merit: float = 0.0


class StoredTask(NamedTuple):
    """What routing knows about one question of one task. The defaults describe a fresh task."""

    belief: Blob = b""
    labels: int = 0
    confidence: float = 0.0
    choices: Sequence[Any] = ()  # The task's own choices, if it has any.


class Estimator(ABC):
    """Infers the answers to one question, and the skill of the workers who gave them.

    An answer may have any number of parts, and that number may differ from task to task.
    Wherever a method takes `ids`, they are tasks that have been fitted or absorbed.
    """

    # The scale writes answers as numbered levels, so that models' predictions can be blended in.
    # A kind without one takes no account of predictions.
    scale: Scale | None = None
    # If the details have a `score`, with an interval from `low` to `high`, it lies in this range.
    score_range = (-np.inf, np.inf)
    # Whether `absorb` takes nearly as long for one task as for dozens, so that it pays to wait.
    is_slow_to_absorb = False

    @abstractmethod
    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        """Learn from scratch, and return whether the fit converged.

        Raises ValueError for an answer or gold that the question doesn't allow.
        """

    @abstractmethod
    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        """Take up stored state in place of a fit. `absorb` then reads only the blobs it needs.

        Both raise CorruptError at a blob that is damaged, or was stored for other settings.
        """

    @abstractmethod
    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        """Bring these tasks and their workers up to date. Each task is given with all its answers.

        Returns the workers who moved so far that their recent tasks should be absorbed again.
        """

    @abstractmethod
    def results(self, ids: Sequence[int]) -> list[TaskEstimate]:
        """Return each task's estimated answer, which is its gold if it has any."""

    @abstractmethod
    def unaided(self, ids: Sequence[int]) -> list[TaskEstimate]:
        """Return each task's estimated answer from its answers alone, ignoring its gold."""

    @abstractmethod
    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        """Return why each task needs no more answers, or OPEN. The caller closes gold tasks."""

    @abstractmethod
    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        """Return the skills of these workers, or of all who were fitted or read by `absorb`."""

    @abstractmethod
    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        """Return the state of the crowd, of these tasks, and of the same workers as `skills`."""

    @abstractmethod
    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        """Return the nats that one more answer is expected to teach, for each worker and task.

        This is the mutual information of the answer and the truth, so it can be summed over a
        task's questions. It needs no fit. An empty or damaged blob is taken as the prior, so that
        work goes on.
        """

    # The remaining methods have defaults that suit most kinds.

    def expected_gains(
        self, crowd: Blob, workers: Sequence[StoredWorker], tasks: Sequence[StoredTask]
    ) -> ExpectedGains:
        """Return what one more answer would teach about each task, and about each worker."""
        about_answer = self.gains(
            crowd, [worker.state for worker in workers], [task.belief for task in tasks]
        )
        merit, labels = np.array([(worker.merit, worker.labels) for worker in workers]).T
        # A worker is checked against people and gold, and never against a model alone.
        sureness = np.array([task.confidence if task.labels else 0.0 for task in tasks])
        about_worker = routing.check_values(routing.probation(merit, labels), sureness)
        return ExpectedGains(about_answer, about_worker)

    def remaining_gains(self, tasks: Sequence[StoredTask]) -> Floats:
        """Return a newcomer's gain on each task, as a share of their gain when it was fresh."""
        beliefs = [*(task.belief for task in tasks), b""]
        gain = self.gains(self.pack([], []).crowd, [b""], beliefs)[0]
        return np.asarray(gain[:-1] / max(gain[-1], routing.NO_GAIN))

    def own_scale(self, task_id: int, predictions: Sequence[Prediction] = ()) -> Scale | None:
        """Return the scale of a task whose own choices, or predictions, give it one."""
        return None

    def posteriors(self, ids: Sequence[int], *, blind: bool = False) -> Floats:
        """Return the probability of each level of the `scale`, by task, unit and level.

        With `blind`, gold is ignored.
        """
        if self.scale is None:
            raise TypeError("This kind of question has no scale.")
        results = self.unaided(ids) if blind else self.results(ids)
        shares = [self.scale.posterior(result.details) for result in results]
        return np.array(shares).reshape(len(ids), self.scale.units, self.scale.size)

    def restate(
        self, ids: Sequence[int], posterior: Floats
    ) -> tuple[list[TaskEstimate], list[bytes]]:
        """Return the results and beliefs that these tasks would have with a better posterior.

        The posterior is shaped as `posteriors` returns it, and is already calibrated. Gold is
        ignored. Every kind whose tasks all have the units of its `scale` implements this.
        """
        raise TypeError("This kind of question has no scale.")

    def unit_posteriors(self, ids: Sequence[int], scales: Sequence[Any], *, blind: bool) -> Floats:
        """Return `posteriors` with a row for each unit of these scales, which are the tasks' own.

        Blending goes through this and `restate_units`, so a kind whose tasks differ in their number
        of units implements these two instead.
        """
        posterior = self.posteriors(ids, blind=blind)
        return posterior.reshape(-1, posterior.shape[2])

    def restate_units(
        self, ids: Sequence[int], scales: Sequence[Any], posterior: Floats
    ) -> tuple[list[TaskEstimate], list[bytes]]:
        """Return what `restate` does, from a posterior that has a row for each unit."""
        return self.restate(ids, posterior.reshape(len(ids), -1, posterior.shape[1]))

    def checked_parts(self, task_id: int, estimate: TaskEstimate) -> list[tuple[float, bool]]:
        """Return each confidence that an estimate gives to a part, and whether gold has that part.

        Only a kind whose parts have confidences of their own implements this and `corrected_parts`.
        """
        return []

    def corrected_parts(
        self, details: list[dict[str, Any]], correct: Callable[[Floats], Floats]
    ) -> list[dict[str, Any]]:
        """Return these results' details, with their parts' confidences passed through `correct`."""
        return details

    def dissents(self, ids: Sequence[int]) -> list[Any]:
        """Return what each task's ablest worker said, if that goes against its result, or None."""
        return [None] * len(ids)

    def weights(
        self, crowd: Blob, workers: Sequence[StoredWorker], task: StoredTask, answers: Sequence[Any]
    ) -> Floats | None:
        """Return the log odds that each worker's answer adds to it, if the kind can tell."""
        return None

    def is_nearly_same(self, old: Blob, new: Blob) -> bool:
        """Return whether a task's new state is so like the stored one that it needs no writing."""
        return bytes(old) == bytes(new)

    def start_from_tests(self, abilities: Mapping[int, tuple[float, float]]) -> None:  # noqa: B027
        """Give these workers a head start from the ability and its deviation that a test measured.

        Call it before `fit`, or after `restore`. Kinds that measure no ability ignore it.
        """
