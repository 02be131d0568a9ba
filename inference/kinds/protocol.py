"""What every kind of question's estimator takes, does and gives.

An estimator serves one question of a project, in one of three ways:

- `fit` all the answers, read the results, and `pack` the state for storage;
- `restore`, `absorb` a few changed tasks, read their results, and `pack` them;
- compute `gains` from stored blobs alone, to route a request.

Tasks and workers are known by the caller's own integer ids. Answers are plain JSON values.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ..arrays import Floats
from ..routing import policy as routing
from ..routing.policy import Closure, Policy
from ..routing.snapshot import Blob
from .scales import Scale

# Fetches stored blobs by id. It leaves out the ids that have none yet.
Reader: TypeAlias = Callable[[Collection[int]], Mapping[int, Blob]]
# Called after each sweep of a fit, with how far beliefs moved.
OnSweep: TypeAlias = Callable[[float], None] | None

# An interval runs between these quantiles, so it holds 90% of the probability.
INTERVAL = (0.05, 0.95)


class Task(NamedTuple):
    """Everything that has been said about one question of one task."""

    answers: Mapping[int, Any]  # by worker
    gold: Any = None
    fair: bool = True  # whether the gold is a fair sample, which may calibrate confidence
    swapped: Collection[int] = ()  # the workers who were shown a pair's sides the other way round


class Result(NamedTuple):
    """A task with neither answers nor gold has None for its label and confidence."""

    label: Any
    confidence: float | None
    labels: int
    details: dict[str, Any]  # the kind's own fields, as JSON values


class Skill(NamedTuple):
    labels: int
    accuracy: float  # expected, on a task drawn at random
    bias: float | None  # how far answers run above the truth on average, where that has a meaning
    merit: float  # the log odds of a useful worker against one who only guesses

    @property
    def adds_nothing(self) -> bool:
        return bool(routing.adds_nothing(np.array(self.merit), np.array(self.labels)))


class State(NamedTuple):
    """Checksummed blobs to store. They are a cache: `fit` rebuilds them from the answers."""

    crowd: bytes
    workers: dict[int, bytes]
    tasks: dict[int, bytes]  # for `absorb`; these grow with a task's answers
    beliefs: dict[int, bytes]  # for `gains`; these are a few numbers for each task


class Estimator(Protocol):
    scale: Scale  # its answers as levels, for weighing models' predictions

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        """Learn from scratch, and return whether the fit converged.

        An answer or gold that the question doesn't allow raises ValueError.
        """

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        """Take up stored state in place of a fit. `absorb` reads only the blobs that it needs.

        Both raise CorruptError at a blob that is damaged, or was stored for other settings.
        """

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        """Bring these tasks, each given whole, and their workers up to date.

        Returns the workers who moved so far that their recent tasks should be absorbed again.
        """

    def results(self, ids: Sequence[int]) -> list[Result]:
        """Here and below, `ids` are tasks that were fitted or absorbed."""

    def restate(self, ids: Sequence[int], posterior: Floats) -> tuple[list[Result], list[bytes]]:
        """The results and beliefs of tasks without gold, from a posterior that knows more.

        That is by task, unit and level of the `scale`, and is calibrated already.
        """

    def unaided(self, ids: Sequence[int]) -> list[tuple[Any, float]]:
        """Each task's label and confidence from its answers alone, whatever its gold."""

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        """Why each task needs no more answers, or OPEN. Gold is left for the caller to close."""

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        """Of every worker who was fitted, or read by `absorb`."""

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        """The crowd, the workers of `skills`, and these tasks."""

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        """For each worker and task, the nats that one more answer is expected to teach.

        This is the mutual information of the answer and the truth, so it can be summed over a
        task's questions. It needs no fit. An empty or damaged blob gives way to the prior, so
        that work goes on.
        """
