"""Buying labels from a recorded or simulated crowd as the live site would, with no database.

It works for any kind of question. Tasks and workers are numbered from 0.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from math import ceil
from typing import Any, Protocol

import numpy as np

from ..arrays import Floats, Ints
from ..engine.ep import RECENT_TASKS
from ..fitting import QuestionModel
from ..kinds.protocol import Estimator, StoredTask, StoredWorker, Task, TaskEstimate
from ..kinds.scales import TEXT_MODEL
from ..learner.inputs import Inputs
from ..learner.project import Learned, checks_of, learn, learnable, retraining_due
from ..learner.spread import first_needs
from ..routing.policy import NEEDIEST, REFIT_GROWTH, RIVALS, SUREST, Closure, Outlook, Policy
from ..sources.checks import ENOUGH_ANSWERED
from ..sources.predictions import HeldPredictions

# A refit, and any other job, waits for one label for each this many of the learner's predictions.
_FOR_A_REFIT, _FOR_A_JOB = 100, 1000
# Where a job is slow, labels gather as they do on a busy site: one for each this many tasks.
_FOR_A_SLOW_JOB = 300


class Market(Protocol):
    """A crowd that labels can be bought from.

    It reveals a label only when asked for it, and never reveals the true answer.
    """

    def offered(self, worker: int) -> Ints:
        """Return the tasks that the worker could still answer."""

    def answer(self, worker: int, task: int) -> Any:
        """Return the worker's answer. The task is not offered to that worker again."""


class Recording:
    """A crowd whose labels were recorded. Each worker can answer only the tasks that they did.

    Workers arrive once for each of their labels, in a random order.
    """

    def __init__(self, tasks: Mapping[int, Task], seed: int) -> None:
        self._left: dict[int, dict[int, Any]] = defaultdict(dict)
        for key in sorted(tasks):
            for worker, answer in tasks[key].answers.items():
                self._left[worker][key] = answer
        self._offered = {worker: np.fromiter(left, np.int64) for worker, left in self._left.items()}
        workers = [worker for task in tasks.values() for worker in task.answers]
        self.arrivals: Ints = np.random.default_rng(seed).permutation(np.sort(workers))

    def offered(self, worker: int) -> Ints:
        return self._offered.get(worker, np.zeros(0, np.int64))

    def answer(self, worker: int, task: int) -> Any:
        self._offered[worker] = self._offered[worker][self._offered[worker] != task]
        return self._left[worker].pop(task)


class Buyer:
    """Buys one project's labels, one visit of a worker at a time."""

    def __init__(
        self,
        estimator: Estimator,
        policy: Policy,
        tasks: Sequence[Task],
        *,
        budget: int | None,
        seed: int,
        predictions: HeldPredictions | None = None,
        inputs: Inputs | None = None,
    ) -> None:
        """Start a project with these tasks, but with none of their answers or gold.

        With `inputs`, which are the tasks' texts or vectors, a learner trains on the labels.
        """
        if inputs is not None:
            learnable(estimator.scale)
            if any(task.choices for task in tasks):
                raise ValueError("The learner needs tasks that share their choices or their scale.")
            predictions = predictions or HeldPredictions({}, seed=seed)
        self.model = QuestionModel(estimator, policy, predictions)
        self.policy, self.budget = policy, budget
        self.tasks = [task._replace(answers={}, gold=None) for task in tasks]
        self.closures: Ints = np.zeros(len(tasks), np.int64)
        self.paused_after: dict[int, int] = {}
        self.spent = self.turned_away = 0
        self.learned: Learned | None = None  # What the learner made of its latest training.
        self._predictions, self._inputs = predictions, inputs
        self._rng = np.random.default_rng([seed, 1])
        self._offers: dict[int, float] = {}
        self._recent: dict[int, deque[int]] = {}
        self._known: set[int] = set()  # The workers whom the model has read a label of.
        self._fitted = self._trained = 0
        # The checks as of the last refit, and whether any has had a label since.
        self._checks, self._has_news = set[int](), False
        self._has_ended = False  # Whether the work has run out once.
        self._gathered = len(tasks) / _FOR_A_SLOW_JOB if estimator.is_slow_to_absorb else 0
        self._unread: list[int] = []  # The tasks whose latest label the model has yet to take in.
        # These three hold what a site stores for routing.
        self._routed = [StoredTask(choices=task.choices) for task in tasks]
        self._need = policy.need(np.zeros(len(tasks), np.int64), np.ones(len(tasks)), self._rng)
        self._begun = np.zeros(len(tasks), np.bool_)
        if inputs is not None and (scale := estimator.scale):
            first = first_needs(inputs, classes=scale.size * scale.units)
            self._need[list(first)] = list(first.values())
        self._refit()

    def estimates(self) -> list[TaskEstimate]:
        """Return each task's estimated answer from what has been bought so far."""
        ids = sorted(self.model.tasks)
        found = dict(zip(ids, (one.estimate for one in self.model.findings(ids)), strict=True))
        return [found.get(key, TaskEstimate(None, None, 0, {})) for key in range(len(self.tasks))]

    def run(
        self, market: Market, arrivals: Iterable[int], on_label: Callable[[], None] | None = None
    ) -> None:
        """Offer a task to each worker who arrives, until the budget is spent or all are closed."""
        for worker in arrivals:
            if self.budget is not None and self.spent >= self.budget:
                break
            if self.closures.all():
                self._finish()
            if self.closures.all():
                break
            if worker in self.paused_after:
                continue
            task = self._choose(worker, market.offered(worker))
            if task is not None:
                self._buy(task, worker, market.answer(worker, task))
                if on_label:
                    on_label()
        self._train_at_the_end()
        self._refit()

    def _finish(self) -> None:
        """Do what a site does once every task is closed. Some of them may then open again."""
        if self._train_at_the_end() or self.spent > self._fitted + self._predicted // _FOR_A_JOB:
            self._refit()

    def _train_at_the_end(self) -> bool:
        """Train on all the labels the first time that work runs out, and say whether it did."""
        if self._inputs is None or self._has_ended:
            return False
        self._has_ended = True
        self._train(self._inputs)
        return True

    @property
    def _predicted(self) -> int:
        return len(self.learned.predictions) if self.learned else 0

    def _choose(self, worker: int, offered: Ints) -> int | None:
        is_free = self.closures == Closure.OPEN
        is_free[self._unread] = False
        if self._unread and not is_free[offered].any():
            self._absorb()
            is_free = self.closures == Closure.OPEN
        offered = self._shortlist(offered[is_free[offered]])
        if not len(offered):
            return None
        values = self._values(worker, offered, np.zeros(len(offered), np.int64))
        self._offers.pop(worker, None)
        rivals = np.array(list(self._offers.values())[-RIVALS:])
        self._offers[worker] = offer = float(values.max())
        if self.policy.turns_away(offer, rivals):
            self.turned_away += 1
            return None
        return int(offered[values.argmax()])

    def _values(self, worker: int, tasks: Ints, pending: Ints) -> Floats:
        """Return what it is worth to ask the worker about each task."""
        estimator, known = self.model.estimator, [worker] if worker in self._known else []
        state, stored = estimator.pack([], known), StoredWorker()
        for skill in estimator.skills(known).values():
            stored = StoredWorker(state.workers[worker], skill.labels, skill.merit)
        routed = [self._routed[task] for task in tasks.tolist()]
        outlook = Outlook.of(
            tasks=len(self.tasks),
            closed=int(np.count_nonzero(self.closures)),
            labelled=int(np.count_nonzero(self._begun)),
            spent=self.spent,
            budget=self.budget,
        )
        gains = estimator.expected_gains(state.crowd, [stored], routed)
        labels = np.array([task.labels for task in routed])
        return np.asarray(self.policy.worth(gains, labels, pending, outlook, self._rng)[0])

    def _shortlist(self, tasks: Ints) -> Ints:
        if len(tasks) <= NEEDIEST + SUREST:
            return tasks
        ranked = tasks[np.argpartition(self._need[tasks], [SUREST, -NEEDIEST])]
        surest, neediest = ranked[:SUREST], ranked[-NEEDIEST:]
        # While the first tasks are being spread over the data, no other fresh task may win a tie.
        if self._need[neediest].max() > 1:
            surest, neediest = surest[self._begun[surest]], neediest[self._need[neediest] > 1]
        return np.concatenate([surest, neediest])

    def _buy(self, task: int, worker: int, answer: Any) -> None:
        before = self.tasks[task]
        self.tasks[task] = before._replace(answers={**before.answers, worker: answer})
        self._recent.setdefault(worker, deque(maxlen=RECENT_TASKS)).append(task)
        self.spent += 1
        self._unread.append(task)
        self._has_news |= task in self._checks
        if self._is_refit_due():
            self._refit()
        elif len(self._unread) >= self._predicted / _FOR_A_JOB:
            self._absorb()

    def _is_refit_due(self) -> bool:
        """Return whether to fit again from scratch.

        A learner brings every task into the fit. A busy site then spaces its refits by the time
        that they take. A replay has no clock, so it waits for a training or for news from checks.
        """
        if self.spent < self._fitted * (1 + REFIT_GROWTH):
            return False
        if not self._predicted:
            return True
        if self.spent < self._fitted + self._predicted / _FOR_A_REFIT:
            return False
        if retraining_due(labels=self.spent, then=self._trained):
            return True
        answered = (bool(self.tasks[key].answers) for key in self._checks)
        return self._has_news and sum(answered) >= ENOUGH_ANSWERED * len(self._checks)

    def _absorb(self) -> None:
        """Take in the labels that were bought since the last job."""
        changed, self._unread = list(dict.fromkeys(self._unread)), []
        moved = self.model.absorb({key: self.tasks[key] for key in changed})
        affected = {key for other in moved for key in self._recent[other]}.difference(changed)
        self.model.absorb({key: self.tasks[key] for key in sorted(affected)})
        workers = dict.fromkeys(worker for key in changed for worker in self.tasks[key].answers)
        self._publish([*changed, *sorted(affected)], workers)

    def _refit(self) -> None:
        """Fit the model from scratch. Like a site, this leaves out tasks with no evidence."""
        if self._inputs is not None and retraining_due(labels=self.spent, then=self._trained):
            self._train(self._inputs)
        self._fit()
        self._fitted, self._unread = self.spent, []
        self._checks, self._has_news = checks_of(self._predictions), False
        self._publish(sorted(self.model.tasks), self._recent)

    def _fit(self) -> None:
        predicted = self._predictions.tasks() if self._predictions else ()
        self.model.fit(
            {
                key: task
                for key, task in enumerate(self.tasks)
                if task.answers or key in predicted or self._begun[key]
            }
        )

    def _train(self, inputs: Inputs) -> None:
        """Train the learner as a site's job does, on a fit of people's labels alone."""
        people = QuestionModel(self.model.estimator)
        people.fit({key: task for key, task in enumerate(self.tasks) if task.answers})
        ids, checks = range(len(self.tasks)), checks_of(self._predictions)
        self.learned = learn(people, ids, inputs, checks=checks, is_last=self._has_ended)
        self._trained = self.spent
        if self._predictions:
            self._predictions.replace(TEXT_MODEL, self.learned.predictions)

    def _publish(self, ids: list[int], workers: Collection[int]) -> None:
        """Note what a site would store about these tasks, and pause any useless workers."""
        for key, finding in zip(ids, self.model.findings(ids, self._rng), strict=True):
            self.closures[key], self._need[key] = finding.closure, finding.need
            self._routed[key] = finding.routed
            self._begun[key] = finding.aided or finding.estimate.labels > 0
        self._known.update(workers)
        if self.policy.fixed:
            return
        for worker, skill in self.model.estimator.skills(list(workers)).items():
            if skill.merit < 0 and skill.adds_nothing:
                self.paused_after.setdefault(worker, skill.labels)
                self._offers.pop(worker, None)


def replay(
    estimator: Estimator,
    recorded: Mapping[int, Task],
    policy: Policy,
    budget: int | None = None,
    *,
    seed: int = 0,
    on_label: Callable[[], None] | None = None,
    predictions: HeldPredictions | None = None,
    inputs: Inputs | None = None,
) -> Buyer:
    """Buy from recorded labels until the policy, the budget or the recording ends."""
    tasks = [recorded[key] for key in range(len(recorded))]
    buyer = Buyer(
        estimator, policy, tasks, budget=budget, seed=seed, predictions=predictions, inputs=inputs
    )
    recording = Recording(recorded, seed)
    buyer.run(recording, recording.arrivals.tolist(), on_label)
    return buyer


def spending(
    recorded: Mapping[int, Task],
    labels_per_task: float,
    *,
    fixed: bool = False,
    selectivity: float | None = None,
) -> tuple[Policy, int]:
    """Return a budget, and a policy that spends all of it because no task closes early."""
    budget = round(labels_per_task * len(recorded))
    if fixed:
        return Policy(1, ceil(labels_per_task), 1.0, fixed=True), budget
    workers = [worker for task in recorded.values() for worker in task.answers]
    if selectivity is None:
        # Be as choosy as the supply of workers allows, with a margin so that the budget is spent.
        selectivity = float(np.clip(1 - 1.6 * budget / len(workers), 0.0, 0.85))
    return Policy(1, len(set(workers)), 1.0, selectivity=selectivity), budget
