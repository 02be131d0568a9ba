"""The policy that decides which labels to buy, from whom, and when to stop.

Replay and the live site both use it.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, Records
from ..engine.crowd import Crowd
from ..engine.ep import Engine
from .beliefs import TaskBeliefs, WorkerBeliefs, gains
from .stopping import PRICES, Walk, worth_buying

# A task's gain is multiplied by this for each label that is already on its way.
PENDING_DISCOUNT = 0.3
# A label expected to teach less than this, in nats, is not worth buying.
LEAST_GAIN = 1e-5
# A sequential test on merit: workers are on probation between these two bounds. Both move away
# from 0 with each label, so that checks never stop, and a weak but useful worker is not worn down.
PAUSE_MERIT, PAUSE_SLOPE = -4.2, -0.05
PROVEN_MERIT, PROVEN_SLOPE = 6.0, 0.03
LEAST_LABELS_TO_PAUSE = 20
# A nat of information about a worker is worth this many about an answer, because it improves all
# the worker's labels.
LEARNING_VALUE = 3.0
# Where models contribute, less of each answer rests on its workers, so the value of learning about
# a worker is multiplied by this.
AIDED_LEARNING = 0.3
# What it is worth, in nats, to check a worker on probation against a sure answer.
PROBATION_VALUE = 0.25
# A worker's offer is compared with the latest offers of this many workers.
RIVALS = 30
# A request scores this many of the neediest tasks, and of the surest, which check a worker best.
NEEDIEST, SUREST = 40, 20
# A full fit follows each growth of the labels by this share, in a replay and on the site.
REFIT_GROWTH = 0.05
# This is the need of an open task that is kept from people for now. See `Blend.awaits_batch`.
HELD = -1.0
# This is the floor for a gain that is used as a divisor.
NO_GAIN = 1e-12
_TIE_BREAK = 1e-3


class Closure(IntEnum):
    OPEN = 0
    CONFIDENT = 1
    MAX_LABELS = 2
    EXHAUSTED = 3
    STABLE = 4
    MODELS = 5


class Outlook(NamedTuple):
    """How far a project has come."""

    # It falls from 1 to 0. What is learned about a worker pays off over the work that is left.
    work_left: float
    scarce: bool  # Whether the remaining budget is at most one label for each unlabelled task.

    @classmethod
    def of(
        cls, *, tasks: int, closed: int, labelled: int, spent: int, budget: int | None
    ) -> "Outlook":
        work_left = max(1 - closed / max(tasks, 1), 0.0)
        if budget is None:
            return cls(work_left, scarce=False)
        left = max(budget - spent, 0)
        return cls(min(work_left, left / max(budget, 1)), scarce=left <= tasks - labelled)


class ExpectedGains(NamedTuple):
    """For each worker and task, what one more label is expected to be worth, in nats."""

    about_answer: Floats
    about_worker: Floats


@dataclass(frozen=True)
class Policy:
    min_labels: int
    max_labels: int
    confidence: float
    fixed: bool = False  # If True, every task gets max_labels, from whoever comes.
    selectivity: float = 0.0
    gold_share: float = 0.0
    price: float = 0.0  # See stopping.PRICES. With 0, only the confidence stops a task early.

    def worth(
        self,
        taught: ExpectedGains,
        labels: Ints,
        pending: Ints,
        outlook: Outlook,
        rng: np.random.Generator,
    ) -> Floats:
        """Return what it is worth to ask each worker about each task, with ties broken at random.

        `taught` may be a sum over several questions. `pending` counts the labels on their way.
        """
        coming = labels + pending
        if self.fixed:
            value = np.tile(1 / (1.0 + coming), (len(taught.about_answer), 1))
        else:
            # Each check makes a task surer, and so a better check. Without this division, a few
            # tasks would get a label from everyone, and all workers would be judged by the same few
            # answers.
            about_worker = taught.about_worker / np.maximum(labels - 1, 1)
            value = taught.about_answer + outlook.work_left * about_worker
            value *= PENDING_DISCOUNT**pending
            if outlook.scarce:
                value *= np.where(coming == 0, 1.0, 1e-6)
        return (value + 1e-12) * (1 + _TIE_BREAK * rng.random(value.shape))

    def surely_needed(self, *, aided: bool = False) -> int:
        """Return how many labels a task will need, whatever they say.

        A batch is chosen before any of its answers is known. So beyond this number, it takes only
        tasks that have no label on its way. A task that is `aided` by models may need only one.
        """
        return self.max_labels if self.fixed else 1 if aided else self.min_labels

    def need(self, labels: Ints, remaining_gain: Floats, rng: np.random.Generator) -> Floats:
        """Return how much each task needs another label from anyone. Shortlists are ranked by it.

        `remaining_gain` is each task's gain as a share of its gain when it was fresh.
        """
        need = 1 / (1.0 + labels) if self.fixed else remaining_gain
        return np.asarray(need * (1 - _TIE_BREAK * rng.random(len(labels))))

    def closures(self, engine: Engine, tasks: Ints) -> Ints:
        """Return the reason why each task needs no more labels, or OPEN."""
        rows = engine.store.tasks[tasks]
        closure = self.closures_at(engine, rows, engine.consensus(tasks)[1])
        if not self.fixed:
            still_open = (closure == Closure.OPEN) & (rows["count"] >= self.min_labels)
            if still_open.any():
                useless = typical_gain(engine.crowd, TaskBeliefs.of(engine, tasks)) < LEAST_GAIN
                closure[still_open & useless] = Closure.EXHAUSTED
        return closure

    def closures_at(self, engine: Engine, rows: Records, confidence: Floats) -> Ints:
        """Return closures from the rows' `count`, `choices` and `margin` alone.

        A forecast uses this for tasks that the engine doesn't hold.
        """
        return self.closures_given(rows["count"], confidence, self._stable(engine, rows))

    def closures_given(self, labels: Ints, confidence: Floats, stable: Bools) -> Ints:
        """Apply the closing rule. A task is `stable` if more labels are not worth their price."""
        closure = np.where(labels >= self.max_labels, Closure.MAX_LABELS, Closure.OPEN)
        if not self.fixed:
            enough = labels >= max(self.min_labels, 1)
            if self.price:
                closure[enough & stable & (labels < self.max_labels)] = Closure.STABLE
            closure[enough & (confidence >= self.confidence)] = Closure.CONFIDENT
        return closure.astype(np.int64)

    def _stable(self, engine: Engine, rows: Records) -> Bools:
        """Return whether more labels are too unlikely to change each answer to be worth buying."""
        stable = np.zeros(len(rows), np.bool_)
        left = self.max_labels - rows["count"]
        for choices in np.unique(rows["choices"]).tolist() if self.price and not self.fixed else ():
            alike = (rows["choices"] == choices) & (left > 0)
            walk = Walk.of(engine.model, engine.crowd, choices)
            stable[alike] = ~worth_buying(walk, self.price, rows["margin"][alike], left[alike])
        return stable

    def turns_away(self, offer: float, rival_offers: Floats) -> bool:
        """Return whether to keep the budget for other workers, whose labels are worth more."""
        better = np.count_nonzero(rival_offers > offer)
        return not self.fixed and bool(better > (1 - self.selectivity) * (len(rival_offers) + 1))

    def gold_chance(self, on_probation: float) -> float:
        """Return the chance of a gold task, which is up to four times as high on probation."""
        return self.gold_share * (1 + 3 * on_probation)


# A new project's settings, on the site and in a replay.
DEFAULT_STOPPING = "balanced"
DEFAULTS = Policy(
    min_labels=2, max_labels=7, confidence=0.95, gold_share=0.05, price=PRICES[DEFAULT_STOPPING]
)


def typical_gain(crowd: Crowd, tasks: TaskBeliefs) -> Floats:
    """Return what a newcomer's label would teach about each task's answer."""
    gain = gains(WorkerBeliefs.newcomers(crowd, hopeful=True), tasks)[0][0]
    return np.asarray(gain * _shared_error_discount(tasks))


def _shared_error_discount(tasks: TaskBeliefs) -> Floats:
    """Return the factor by which each task's gain is discounted.

    People who disagree with the models may share an error, so each further label tells less.
    """
    return np.where(tasks.aided, 1 / (1.0 + tasks.labels), 1.0)


def expected_gains(workers: WorkerBeliefs, tasks: TaskBeliefs) -> ExpectedGains:
    """Return what each worker's label on each task would teach the engine."""
    about_answer, about_ability = gains(workers, tasks)
    chance = 1 / tasks.choices
    sureness = (tasks.posterior.max(axis=1) - chance) / (1 - chance) * (tasks.labels > 0)
    check = check_values(probation(workers.merit, workers.labels), sureness)
    # The engine judges a worker against other people, and never against a model.
    counted = np.where(tasks.aided, AIDED_LEARNING * (tasks.labels > 0), 1.0)
    return ExpectedGains(
        about_answer * _shared_error_discount(tasks),
        counted * (LEARNING_VALUE * about_ability + check),
    )


def check_values(on_probation: Floats, sureness: Floats) -> Floats:
    """Return the value of checking each worker on each task, whose sureness is from 0 to 1."""
    return PROBATION_VALUE * np.outer(on_probation, sureness**2)


def probation(merit: Floats, labels: Ints) -> Floats:
    """Return 1 for a worker who is unknown or suspect, falling to 0 for one who is proven."""
    shortfall = PROVEN_MERIT + PROVEN_SLOPE * labels - merit
    return np.clip(2 * shortfall / PROVEN_MERIT, 0.0, 1.0)


def adds_nothing(merit: Floats, labels: Ints) -> Bools:
    return (merit < PAUSE_MERIT + PAUSE_SLOPE * labels) & (labels >= LEAST_LABELS_TO_PAUSE)


def match_tasks(values: Floats, depth: int) -> list[list[int]]:
    """Match the most valuable pairs first: each task to one worker, each worker up to `depth`.

    A value of 0 forbids the pair. Each worker's tasks come best first.
    """
    workers, tasks = values.shape
    queues: list[list[int]] = [[] for _ in range(workers)]
    left = values.copy()
    best = left.argmax(axis=1) if tasks else np.zeros(0, np.int64)
    for _ in range(min(tasks, workers * depth)):
        worker = int(left[np.arange(workers), best].argmax())
        task = int(best[worker])
        if left[worker, task] <= 0:
            break
        queues[worker].append(task)
        left[:, task] = 0
        if len(queues[worker]) == depth:
            left[worker] = 0
        outbid = np.flatnonzero(best == task)
        best[outbid] = left[outbid].argmax(axis=1)
    return queues
