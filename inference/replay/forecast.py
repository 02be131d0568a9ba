"""Forecasting how many more labels a project will need, and what a budget would buy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..arrays import TASK, Floats, Ints
from ..engine.ep import Engine
from ..engine.model import CROWD
from ..kinds.choice import Choice
from ..kinds.protocol import Task
from ..routing.policy import Closure, Policy
from ..routing.stopping import Walk
from .form_buyer import QuestionBuyer
from .simulation import SimulatedCrowd

# A simulation has at most this many tasks, workers and classes, however large the project is. It is
# repeated until it has bought about `_LABELS` answers, which takes a few seconds.
_MOST_TASKS, _MOST_WORKERS, _MOST_CLASSES, _LABELS, _MOST_RUNS = 250, 30, 20, 3000, 8
_FEWEST_TASKS = 50
MOST_LABELS_A_TASK = 10
# The rate of closing at each count of labels has the rate at the previous count as its prior, with
# the weight of this many tasks.
_PRIOR_TASKS = 4.0
_WALKS, _LONGEST_WALK = 4000, 50
_TYPICAL_ABILITY = (0.0, 1.0)  # The mean and the variance.


class PolicyForecast(NamedTuple):
    labels: float  # The mean number of labels per task.
    accuracy: float


def likely(engine: Engine, policy: Policy, choices: int) -> PolicyForecast:
    """Estimate the policy's cost and accuracy with this crowd, quickly enough to show in a form.

    Imaginary tasks get labels from the stopping rule's representative workers until they close. The
    accuracy is their mean confidence.
    """
    walk, rng = Walk.of(engine.model, engine.crowd, choices), np.random.default_rng(0)
    right, rival = np.array(walk.right), np.array(walk.rival)
    # `lead` is the log odds of the true answer.
    rows, lead = np.zeros(_WALKS, TASK), np.zeros(_WALKS)
    rows["choices"], still_open = choices, np.ones(_WALKS, np.bool_)
    for _ in range(min(policy.max_labels, _LONGEST_WALK)):
        worker, luck = rng.integers(len(right), size=_WALKS), rng.random(_WALKS)
        direction = 1 * (luck < right[worker]) - (1 - luck < rival[worker])
        lead += still_open * direction * walk.steps[worker]
        rows["count"] += still_open
        rows["margin"] = np.abs(lead)
        confidence = engine.confidence(rows["margin"], rows["count"])
        still_open &= policy.closures_at(engine, rows, confidence) == Closure.OPEN
    return PolicyForecast(float(rows["count"].mean()), float(confidence.mean()))


def typical_engine() -> Engine:
    """Return an engine whose crowd is like those of the public data sets.

    It is used for a project that has no crowd of its own yet.
    """
    engine = Engine(CROWD, 2)
    engine.crowd.ability_mean, engine.crowd.ability_variance = _TYPICAL_ABILITY
    return engine


def labels_to_finish(closed: Ints, still_open: Ints, *, least: int, most: int) -> float:
    """Estimate how many more labels the open tasks will need.

    `closed` and `still_open` count the tasks that have 0, 1, 2… labels. This is Kaplan and Meier's
    estimate, with labels in the place of time.
    """
    size = max(most + 1, len(closed), len(still_open))
    closed, still_open = (
        np.pad(counts, (0, size - len(counts))) for counts in (closed, still_open)
    )
    reached = np.cumsum((closed + still_open)[::-1])[::-1]
    closing, rate = np.zeros(size), 1 / 3
    for labels in range(least, most):
        closing[labels] = rate = (closed[labels] + _PRIOR_TASKS * rate) / (
            reached[labels] + _PRIOR_TASKS
        )
    needed = np.zeros(size)
    for labels in reversed(range(most)):
        needed[labels] = 1 + (1 - closing[labels + 1]) * needed[labels + 1]
    return float(still_open @ needed)


@dataclass(frozen=True)
class Assumptions:
    tasks: int
    classes: Sequence[int]  # The number of choices of each question.
    workers: int
    # For each question, the abilities that workers are drawn from. The same workers are the ablest
    # at every question. An ability of minus infinity means answering at random.
    abilities: Sequence[Floats]
    misleading: float  # The share of tasks on which the crowd is drawn to one wrong answer.


class BudgetForecast(NamedTuple):
    """What one budget achieves, averaged over the simulated projects."""

    budget: float  # This and `bought` are in labels per task.
    bought: float
    accuracy: float  # This and `majority` are means over the questions.
    accuracy_sd: float  # The standard deviation between simulated projects.
    closed: float
    majority: float  # The accuracy of a majority vote with the whole budget spread evenly.


def abilities_for(accuracy: float, spread: float, guessers: float, classes: int) -> Floats:
    """Return the abilities of a crowd of 100, of which the share `guessers` answer at random.

    The accuracies of the others are spread evenly over `accuracy` ± `spread`.
    """
    honest = round(100 * (1 - guessers))
    accuracies = np.linspace(accuracy - spread, accuracy + spread, honest)
    knows = np.clip((accuracies - 1 / classes) / (1 - 1 / classes), 0.001, 0.999)
    ability = ndtri(knows) * np.sqrt(1 + CROWD.difficulty_sd**2)
    return np.concatenate([np.full(100 - honest, -np.inf), ability])


def simulate(assumed: Assumptions, policy: Policy, budgets: list[float]) -> list[BudgetForecast]:
    """Simulate the policy, and return its outcome at each budget.

    Budgets are in labels per task, in rising order, and at most MOST_LABELS_A_TASK.
    """
    runs: list[list[tuple[float, ...]]] = []
    spent = 0.0
    while spent < _LABELS and len(runs) < _MOST_RUNS:
        runs.append(list(_run(assumed, policy, budgets, seed=len(runs))))
        spent += runs[-1][-1][0] * _size(assumed) * len(assumed.classes)
    bought, accuracy, closed, majority = np.array(runs).T
    columns = (bought.mean(1), accuracy.mean(1), accuracy.std(1), closed.mean(1), majority.mean(1))
    return list(map(BudgetForecast, budgets, *(column.tolist() for column in columns)))


def _size(assumed: Assumptions) -> int:
    """Return how many tasks are simulated. More questions get fewer, to take no longer."""
    return min(assumed.tasks, max(_MOST_TASKS // len(assumed.classes), _FEWEST_TASKS))


def _run(
    assumed: Assumptions, policy: Policy, budgets: list[float], seed: int
) -> Iterator[tuple[float, float, float, float]]:
    tasks, workers = _size(assumed), min(assumed.workers, _MOST_WORKERS)
    sizes = [min(classes, _MOST_CLASSES) for classes in assumed.classes]
    crowds = [
        SimulatedCrowd.draw(tasks=tasks, workers=workers, classes=size, seed=seed + at * _MOST_RUNS)
        for at, size in enumerate(sizes)
    ]
    rng, truths = crowds[0].rng, []
    # Draw workers at even quantiles of the assumed crowd, so that even a few resemble it.
    places = (np.arange(workers) + rng.random()) / workers
    for crowd, abilities in zip(crowds, assumed.abilities, strict=True):
        crowd.ability = np.sort(abilities)[(places * len(abilities)).astype(np.int64)]
        truths.append((crowd.truth + (rng.random(tasks) < assumed.misleading)) % crowd.classes)
    buyers = [
        QuestionBuyer(Choice(range(size)), policy, [Task({})] * tasks, budget=0, seed=seed)
        for size in sizes
    ]
    first = buyers[0]
    for budget in budgets:
        labels = round(budget * tasks)
        for buyer in buyers:
            buyer.budget = labels
        # Enough workers arrive to spend the budget even if most of them are turned away.
        arrivals = int((labels - first.spent + workers) * 3 / (1 - policy.selectivity))
        QuestionBuyer.run_together(buyers, crowds, rng.integers(workers, size=arrivals).tolist())
        found = np.array([[one.label for one in buyer.estimates()] for buyer in buyers])
        yield (
            first.spent / tasks,
            float((found == np.array(truths)).mean()),
            float(np.all([buyer.closures for buyer in buyers], axis=0).mean()),
            fmean(_majority(*pair, budget) for pair in zip(crowds, truths, strict=True)),
        )


def _majority(crowd: SimulatedCrowd, truth: Ints, budget: float) -> float:
    overlap = min(ceil(budget), len(crowd.ability))
    task, _, choice = crowd.labels(overlap)
    # A budget between two overlaps gives some tasks their last label, and not others.
    kept = (np.arange(len(task)) % overlap) + crowd.rng.random(len(task)) < budget
    votes = np.zeros((len(truth), crowd.classes))
    np.add.at(votes, (task[kept], choice[kept]), 1)
    best = (votes == votes.max(axis=1, keepdims=True)) & (votes > 0)
    return float((best[np.arange(len(truth)), truth] / np.maximum(best.sum(axis=1), 1)).mean())
