"""Part of the benchmark `claims`: models that drift, change or mislead, at a project's defaults.

The models and the workers are simulated. tests/site/services/fitting/test_trust.py puts the same
cases through the site.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inference.arrays import Bools
from inference.fitting import Finding, QuestionModel
from inference.kinds.choice import Choice
from inference.kinds.protocol import Task
from inference.kinds.scales import Prediction
from inference.routing.policy import HELD, Closure
from inference.sources.batching import LONGEST_WAIT
from inference.sources.predictions import HeldPredictions

from .report import table

RUNS = 5
_WORKERS, _MOST_TASKS, _ROUND = 12, 2000, 20


class Outcome(NamedTuple):
    """What became of the tasks that came later."""

    early: int  # How many closed on models alone before any of them had been checked.
    misled: int  # How many were ever closed on models alone with the wrong answer.
    wrong: float  # The share that end wrong.
    alone: float  # The share that end closed on models alone.
    labels: float  # The labels that were bought for each.
    # The accuracy that is stated of the model that predicted them, and whether its interval holds.
    stated: float
    holds: bool


class Project:
    """A project with two choices, whose workers are each right with one probability.

    They take the neediest tasks in rounds, as if by batches of assignments, and a fit follows each.
    """

    def __init__(self, seed: int, people: float = 0.9) -> None:
        self.rng, self.people = np.random.default_rng(seed), people
        self.truth = self.rng.integers(2, size=_MOST_TASKS)
        self.picks = self.truth.copy()
        self.held = HeldPredictions({}, seed=seed)
        self.model = QuestionModel(Choice([0, 1]), predictions=self.held)
        self.tasks: dict[int, Task] = {}
        self.findings: list[Finding] = []
        self.closures = np.zeros(_MOST_TASKS, np.int64)
        self.misled: Bools = np.zeros(_MOST_TASKS, np.bool_)

    def add(self, count: int, accuracy: float, source: int = 0, labels: int = 0) -> int:
        """Add predicted tasks with this many right labels each, and return how many closed."""
        ids = list(range(len(self.tasks), len(self.tasks) + count))
        self.picks[ids] ^= self.rng.random(count) >= accuracy
        self.tasks |= {key: Task(dict.fromkeys(range(labels), int(self.truth[key]))) for key in ids}
        self.held.add({key: {source: Prediction(int(self.picks[key]), 0.99)} for key in ids})
        self._fit()
        return int(np.count_nonzero(self.closures[ids] == Closure.MODELS))

    def work(self) -> None:
        """Buy labels until no task is on offer."""
        while offered := [
            (one.need, key)
            for key, one in enumerate(self.findings)
            if self.closures[key] == Closure.OPEN and one.need != HELD
        ]:
            checks = sum(one.is_check and one.estimate.labels < 2 for one in self.findings)
            for _, key in sorted(offered, reverse=True)[: max(checks or len(offered) // 2, _ROUND)]:
                answers = self.tasks[key].answers
                worker = int(self.rng.choice([n for n in range(_WORKERS) if n not in answers]))
                answer = int(self.truth[key] ^ (self.rng.random() > self.people))
                self.tasks[key] = Task({**answers, worker: answer})
            self._fit()

    def outcome(self, first: int, early: int, source: int = 0) -> Outcome:
        later = slice(first, len(self.tasks))
        right = np.array([one.estimate.label for one in self.findings[later]]) == self.truth[later]
        if (report := self.model.report()) is None:
            raise ValueError("The project has no predictions.")
        stated, low, high = (figure or 0.0 for figure in report.sources[source].performance[:3])
        # The figures are for as many of the latest tasks as the report says that they are.
        rated = slice(later.stop - report.sources[source].predicted, later.stop)
        return Outcome(
            early,
            int(self.misled[later].sum()),
            1 - float(right.mean()),
            float(np.mean(self.closures[later] == Closure.MODELS)),
            float(np.mean([one.estimate.labels for one in self.findings[later]])),
            stated,
            bool(low <= (self.picks == self.truth)[rated].mean() <= high),
        )

    def _fit(self) -> None:
        self.model.fit(self.tasks)
        self.findings = self.model.findings(list(self.tasks), self.rng)
        for key, finding in enumerate(self.findings):
            self.closures[key] = finding.closure_after(Closure(self.closures[key]))
        self.misled |= (self.picks != self.truth) & (self.closures == Closure.MODELS)


def second_batch(seed: int, accuracy: float) -> Outcome:
    """A model is 98% right on 600 tasks, and then has this accuracy on 900 more."""
    project = Project(seed)
    project.add(600, 0.98)
    project.work()
    early = project.add(900, accuracy)
    project.work()
    return project.outcome(600, early)


def wrong_version(seed: int, source: int) -> Outcome:
    """300 tasks have a right model and two agreeing labels. On 300 more it is always wrong."""
    project = Project(seed, people=0.95)
    project.add(300, 1.0, labels=2)
    early = project.add(300, 0.0, source)
    project.work()
    return project.outcome(300, early, source)


def trickle(seed: int, accuracy: float) -> Outcome:
    """After 300 tasks, twenty come each minute, and the workers take whatever they are offered."""
    project, early = Project(seed), 0
    project.held.clock = 0.0
    project.add(300, 0.98)
    project.work()
    for minute in range(1, 16):
        project.held.clock = 60.0 * minute
        early += project.add(20, accuracy)
        project.work()
    project.held.clock += LONGEST_WAIT
    project.add(0, accuracy)
    project.work()
    return project.outcome(300, early)


def one_label_each(seed: int, model: float) -> tuple[float, float]:
    """Return the accuracy of single labels that are 87% right, alone and with a model."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=1000)
    given, picks = (truth ^ (rng.random(len(truth)) > accuracy) for accuracy in (0.87, model))
    held = HeldPredictions({key: {0: Prediction(pick)} for key, pick in enumerate(picks.tolist())})
    question = QuestionModel(Choice([0, 1]), predictions=held)
    question.fit({key: Task({key % _WORKERS: one}) for key, one in enumerate(given.tolist())})
    results = [one.estimate.label for one in question.findings(range(len(truth)))]
    return float(np.mean(given == truth)), float(np.mean(results == truth))


CASES: dict[str, Callable[[int], Outcome]] = {
    "second batch, still 98% right": lambda seed: second_batch(seed, 0.98),
    "second batch drifts to 78%": lambda seed: second_batch(seed, 0.78),
    "always wrong, under the old name": lambda seed: wrong_version(seed, 0),
    "always wrong, under a new name": lambda seed: wrong_version(seed, 1),
    "a trickle, still 98% right": lambda seed: trickle(seed, 0.98),
    "a trickle drifts to 78%": lambda seed: trickle(seed, 0.78),
    "a trickle, always wrong": lambda seed: trickle(seed, 0.0),
}


def run(data: Path) -> None:
    header = ["closed unchecked", "ever closed wrong on models", "end wrong", "at worst"]
    table(["", *header, "on models", "labels a task", "rated", "interval holds"], _rows())
    accuracies = {
        model: np.mean([one_label_each(seed, model) for seed in range(RUNS)], axis=0)
        for model in (0.7, 0.85)
    }
    table(
        ["one label on each task", "people alone", "with the model"],
        ([f"a model {k:.0%} right", *(f"{x:.1%}" for x in own)] for k, own in accuracies.items()),
    )


def _rows() -> Iterator[list[str]]:
    for name, case in CASES.items():
        runs = np.array([case(seed) for seed in range(RUNS)], np.float64)
        mean, worst = Outcome(*runs.mean(axis=0)), Outcome(*runs.max(axis=0))
        yield [
            name,
            f"{worst.early:.0f}",
            f"{mean.misled:.1f}",
            *(f"{share:.1%}" for share in (mean.wrong, worst.wrong)),
            f"{mean.alone:.0%}",
            f"{mean.labels:.2f}",
            *(f"{share:.0%}" for share in (mean.stated, mean.holds)),
        ]
