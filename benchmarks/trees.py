"""How often a result that is rolled up to the top of a tree is right, with simulated workers."""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from crowdqa.kinds import KINDS, tree
from crowdqa.kinds.classes import Classes, Grounds
from inference.kinds.protocol import Task

from .report import table

BRANCHES, IN_EACH, WORKERS, TASKS = 10, 8, 20, 1000
# The luck of one crowd moves a figure by a point, which is more than most methods differ by.
SEEDS = range(1, 7)
CHOICES = [f"{branch} / {leaf}" for branch in range(BRANCHES) for leaf in range(IN_EACH)]
# Where several choices apply, a worker overlooks each with this chance.
_OVERLOOKED = 0.15


class Crowd(NamedTuple):
    accuracy: float = 0.75
    near: float = 0.7  # The share of a worker's guesses that stay in the right branch.
    labels: int = 3
    spammers: int = 0
    skew: float = 0.0  # The exponent of Zipf's law for how common the choices are.


CROWDS = {
    "75% right, 3 labels": Crowd(),
    "55% right": Crowd(accuracy=0.55),
    "2 labels": Crowd(labels=2),
    "6 of 20 answer at random": Crowd(spammers=6),
    "a few choices are most tasks": Crowd(skew=1.2),
    "mistakes ignore the tree": Crowd(near=0),
}


def _simulate(crowd: Crowd, seed: int, *, several: bool) -> tuple[dict[int, Task], list[set[str]]]:
    rng, size = np.random.default_rng(seed), len(CHOICES)
    common = (weights := (1.0 + np.arange(size)) ** -crowd.skew) / weights.sum()
    accuracy = np.clip(rng.normal(crowd.accuracy, 0.12, WORKERS), 0.1, 0.98)

    def named(worker: int, right: int) -> str:
        if worker >= crowd.spammers:
            if rng.random() < accuracy[worker]:
                return CHOICES[right]
            if rng.random() < crowd.near:
                return CHOICES[right - right % IN_EACH + rng.integers(IN_EACH)]
        return CHOICES[int(rng.choice(size, p=common))]

    def answer(worker: int, right: list[int]) -> Any:
        if not several:
            return named(worker, right[0])
        return sorted({named(worker, one) for one in right if rng.random() > _OVERLOOKED})

    tasks, truths = {}, []
    for pk in range(TASKS):
        count = rng.integers(1, 4) if several else 1
        right = rng.choice(size, count, replace=False, p=common).tolist()
        workers = rng.choice(WORKERS, crowd.labels, replace=False).tolist()
        tasks[pk] = Task({worker: answer(worker, right) for worker in workers})
        truths.append({tree.ancestor(CHOICES[one], 1) for one in right})
    return tasks, truths


def _vote(question: Classes, task: Task, *, several: bool) -> set[str]:
    picks = (question.names(question.cell(value)) for value in task.answers.values())
    votes = [branch for own in picks for branch in {tree.ancestor(pick, 1) for pick in own}]
    if several:
        return {branch for branch in votes if 2 * votes.count(branch) > len(task.answers)}
    return {max(votes, key=votes.count)}


def _figures(kind: str, crowd: Crowd, seed: int) -> list[float]:
    question = KINDS[kind].model_validate({"id": 0, "name": "topic", "choices": CHOICES})
    several = kind == "multi"
    assert isinstance(question, Classes)
    tasks, truths = _simulate(crowd, seed, several=several)
    (estimator := question.estimator()).fit(tasks)
    grounds = [
        Grounds(question.cell(result.label), result.details["posterior"], task.answers)
        for task, result in zip(tasks.values(), estimator.results(list(tasks)), strict=True)
    ]
    habits = question.learn_habits(1, ((one.answers, one.cell) for one in grounds))
    added = [question.roll_up(1, one) for one in grounds]
    rolled = [question.roll_up(1, one._replace(habits=habits)) for one in grounds]
    found = [
        [_vote(question, task, several=several) for task in tasks.values()],
        *([set(question.names(cell)) for cell, *_ in own] for own in (added, rolled)),
    ]
    right = [fmean(map(set.__eq__, own, truths)) for own in found]
    return [*right, fmean(one[1] or 0 for one in rolled)]


def _row(kind: str, crowd: Crowd) -> list[str]:
    means = np.mean([_figures(kind, crowd, seed) for seed in SEEDS], axis=0)
    return [f"{100 * one:.1f}" for one in means]


def run(_: Path) -> None:
    for kind in ("choice", "multi"):
        table(
            [KINDS[kind].caption, "vote", "probabilities added up", "crowdqa", "its confidence"],
            ([name, *_row(kind, crowd)] for name, crowd in CROWDS.items()),
        )
