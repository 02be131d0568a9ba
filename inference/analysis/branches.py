"""The probability of each branch, where a question's choices form a tree.

A question's model takes a wrong answer to be as likely in any branch. But people who miss the right
choice mostly name one close to it. Three workers who name three kinds of billing have then shown
that a task is about billing, though that model sees only guesses. Merely adding up its
probabilities does worse than a vote on the branches.

The `learn_` functions run with a full fit. The others are short formulas for one task.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

# A worker starts with this many answers' worth of the crowd's rates.
_LIKE_CROWD = 5.0
# Rates of ticking are learned from at most this many of the latest tasks, in this many rounds.
_MOST_TASKS, _ROUNDS = 3000, 10


class Habits(NamedTuple):
    """What has been learned at one depth of a tree. It holds only JSON values."""

    crowd: Sequence[float]
    workers: Mapping[str, Sequence[float]]  # The same rates, by each worker's id as text.
    base_rates: Mapping[str, float] = {}

    def of(self, worker: int) -> Sequence[float]:
        return self.workers.get(str(worker), self.crowd)


class Level(NamedTuple):
    """One depth of a tree."""

    branch_of: Mapping[str, str]  # Each choice's ancestor at that depth.
    sizes: Mapping[str, int]  # The number of choices in each of those.

    def near_by_chance(self, branch: str) -> float:
        """Return the share of a choice's rivals that lie in its own branch, which is this one."""
        return (self.sizes[branch] - 1) / max(len(self.branch_of) - 1, 1)


def learn_near_misses(
    level: Level, tasks: Iterable[tuple[Mapping[int, str], str]]
) -> Habits | None:
    """Learn how often each worker's wrong choice is in the right branch.

    Each task is its workers' choices and its result. It returns None if nobody was ever wrong.
    """
    wrong, near, by_chance = Counter[int](), Counter[int](), 0.0
    for answers, result in tasks:
        branch = level.branch_of[result]
        if 0 < (chance := level.near_by_chance(branch)) < 1:
            for worker, choice in answers.items():
                if choice != result:
                    wrong[worker] += 1
                    near[worker] += level.branch_of[choice] == branch
                    by_chance += chance
    if not (total := wrong.total()):
        return None
    crowd = (near.total() + _LIKE_CROWD * by_chance / total) / (total + _LIKE_CROWD)
    own = {str(w): [(near[w] + _LIKE_CROWD * crowd) / (wrong[w] + _LIKE_CROWD)] for w in wrong}
    return Habits([crowd], own)


def of_one_choice(
    level: Level, posterior: Mapping[str, float], answers: Mapping[int, str], habits: Habits | None
) -> dict[str, float]:
    """Return the probability that the right choice is in each branch.

    Each choice's probability is multiplied by how much likelier the wrong answers become, were it
    right, once near misses are allowed for. Whatever else the posterior rests on, such as models'
    predictions, keeps its weight. Choices that it doesn't list share what it leaves.
    """
    unlisted = max(1 - sum(posterior.values()), 0) / max(len(level.branch_of) - len(posterior), 1)
    named = {choice: posterior.get(choice, unlisted) for choice in answers.values()}
    rest = {branch: unlisted * size for branch, size in level.sizes.items()}
    for choice in posterior.keys() | named.keys():
        rest[level.branch_of[choice]] += (0 if choice in named else posterior[choice]) - unlisted

    def log_factor(branch: str, right: str | None) -> float:
        if not (habits and 0 < (chance := level.near_by_chance(branch)) < 1):
            return 0.0
        return sum(
            log(near / chance if level.branch_of[choice] == branch else (1 - near) / (1 - chance))
            for worker, choice in answers.items()
            if choice != right
            for near in habits.of(worker)
        )

    parts = [(branch, share, log_factor(branch, None)) for branch, share in rest.items()]
    for choice, share in named.items():
        parts.append((branch := level.branch_of[choice], share, log_factor(branch, choice)))
    parts = [part for part in parts if part[1] > 0]
    largest, weights = max(factor for *_, factor in parts), dict.fromkeys(level.sizes, 0.0)
    for branch, share, factor in parts:
        weights[branch] += share * exp(factor - largest)
    total = sum(weights.values())
    return {branch: weight / total for branch, weight in weights.items()}


def learn_ticking(level: Level, tasks: Iterable[Mapping[int, Collection[str]]]) -> Habits | None:
    """Learn how often each worker ticks in a branch that applies, and in one that does not.

    This is Dawid and Skene's EM (1979), with each branch of each task as a yes/no unit. Each task
    is its workers' ticks. It returns None unless some task has two workers.
    """
    if not (shared := [answers for answers in tasks if len(answers) > 1][-_MOST_TASKS:]):
        return None
    column = {branch: at for at, branch in enumerate(level.sizes)}
    ids, worker = np.unique([pk for answers in shared for pk in answers], return_inverse=True)
    counts = np.array([len(answers) for answers in shared])
    starts, task = np.cumsum(counts) - counts, np.repeat(np.arange(len(shared)), counts)
    ticked = np.zeros((len(task), len(column)), np.float32)
    for row, choices in enumerate(own for answers in shared for own in answers.values()):
        ticked[row, [column[level.branch_of[choice]] for choice in choices]] = 1

    def rates(weights: Floats) -> tuple[float, Floats]:
        ticks = np.bincount(worker, (weights * ticked).sum(axis=1))
        units = np.bincount(worker, weights.sum(axis=1))
        crowd = (ticks.sum() + 0.5) / (units.sum() + 1)
        prior = _LIKE_CROWD * (units.sum() + 1) / len(task)
        return float(crowd), (ticks + prior * crowd) / (units + prior)

    applies = np.add.reduceat(ticked, starts) / counts[:, None]
    for _ in range(_ROUNDS):
        (crowd_hits, hits), (crowd_false, false) = rates(applies[task]), rates(1 - applies[task])
        base = (applies.sum(axis=0) + 0.5) / (len(shared) + 1)
        yes, no = np.log(hits / false)[worker, None], np.log((1 - hits) / (1 - false))[worker, None]
        applies = _updated(base, np.add.reduceat(no + ticked * (yes - no), starts))
    own = {str(pk): [float(hits[at]), float(false[at])] for at, pk in enumerate(ids)}
    return Habits([crowd_hits, crowd_false], own, dict(zip(column, base.tolist(), strict=True)))


def of_ticks(
    level: Level, answers: Mapping[int, Collection[str]], habits: Habits
) -> dict[str, float]:
    """Return the probability that each branch applies, from its workers' ticks alone."""
    unticked, gained = 0.0, defaultdict[str, float](float)
    for worker, choices in answers.items():
        hits, false = habits.of(worker)
        unticked += (no := log((1 - hits) / (1 - false)))
        for branch in {level.branch_of[choice] for choice in choices}:
            gained[branch] += log(hits / false) - no
    usual = sum(habits.base_rates.values()) / len(habits.base_rates)
    base = np.array([habits.base_rates.get(branch, usual) for branch in level.sizes])
    shares = _updated(base, unticked + np.array([gained[branch] for branch in level.sizes]))
    return dict(zip(level.sizes, shares.tolist(), strict=True))


def of_any_option(level: Level, posterior: Mapping[str, float]) -> dict[str, float]:
    """Return the probability that some option in each branch applies, if they are independent."""
    none = dict.fromkeys(level.sizes, 1.0)
    for option, share in posterior.items():
        none[level.branch_of[option]] *= 1 - share
    return {branch: 1 - share for branch, share in none.items()}


def _updated(prior: Floats, log_odds: Floats) -> Floats:
    """Return probabilities after evidence that adds these log odds."""
    return np.asarray(0.5 + 0.5 * np.tanh((np.log(prior / (1 - prior)) + log_odds) / 2))
