"""From a workspace's posteriors to the rows that say what became of each task."""

import json
from collections.abc import Iterator
from random import random
from typing import NamedTuple

import numpy as np

from inference import snapshot
from inference.aptitude import Item
from inference.arrays import NONE, Bools, Ints
from inference.beliefs import TaskBeliefs, WorkerBeliefs
from inference.policy import Closure

from ...models import Consensus
from .. import beliefs, routing
from .doubts import doubts
from .workspace import Workspace

_CLOSED = {
    Closure.OPEN: "",
    Closure.CONFIDENT: Consensus.Closed.CONFIDENT.value,
    Closure.MAX_LABELS: Consensus.Closed.MAX_LABELS.value,
    Closure.EXHAUSTED: Consensus.Closed.EXHAUSTED.value,
}
_TEACHERS = 8


class Verdict(NamedTuple):
    """Fields of a Consensus, ready for the database."""

    task: int
    label: str
    labels: int
    closed: str
    doubt: str
    rival: str
    confidence: float | None
    difficulty: float | None
    difficulty_sd: float | None
    posterior: str
    need: float
    belief: bytes
    state: bytes


def verdicts(
    workspace: Workspace, task_ids: list[int], items: list[Item] | None
) -> Iterator[Verdict]:
    """`items` is the analysis of these tasks, if they are a test's questions."""
    engine, policy = workspace.engine, beliefs.policy(workspace.project)
    tasks = np.array([workspace.tasks[pk] for pk in task_ids], np.int64)
    rows, known = engine.store.tasks[tasks], TaskBeliefs.of(engine, tasks)
    answer, confidence = engine.consensus(tasks)
    posterior, worker_ids = engine.posterior(tasks).round(6), workspace.worker_ids
    closure = (
        np.full(len(tasks), Closure.OPEN)  # a question is there for the next candidate too
        if workspace.project.is_test
        else policy.closures(known, confidence, *_teachers(workspace, tasks))
    )
    blank = beliefs.empty_engine(workspace.project)
    blank.crowd = engine.crowd
    fresh = TaskBeliefs.of(
        blank, blank.store.add_tasks(len(tasks), np.where(known.shared, 0, known.choices))
    )
    need = policy.need(known, fresh, WorkerBeliefs.newcomers(engine.crowd, hopeful=True))
    doubted = doubts(workspace, tasks, closure != Closure.OPEN, items)
    for row, (pk, task) in enumerate(zip(task_ids, tasks.tolist(), strict=True)):
        choices, labels, said = workspace.choices[task], int(known.labels[row]), answer[row] != NONE
        yield Verdict(
            task=pk,
            label=choices[answer[row]] if said else "",
            labels=labels,
            closed=Consensus.Closed.GOLD.value
            if rows["gold"][row] != NONE
            else _CLOSED[closure[row]],
            doubt=doubted[row][0],
            rival=doubted[row][1],
            confidence=float(confidence[row]) if said else None,
            difficulty=float(known.difficulty[row]) if labels else None,
            difficulty_sd=float(rows["difficulty_var"][row] ** 0.5) if labels else None,
            posterior=json.dumps(posterior[row, : len(choices)].tolist() if said else []),
            need=float(need[row]) * (1 - random() / 1000),
            belief=snapshot.pack_belief(known, row) if labels or rows["hint_weight"][row] else b"",
            state=snapshot.pack_task(engine, task, worker_ids) if labels else b"",
        )


def _teachers(workspace: Workspace, tasks: Ints) -> tuple[WorkerBeliefs, Bools]:
    """The best workers, with a newcomer who may yet join, and the tasks each could still answer."""
    best = (
        routing.available_workers(workspace.project)
        .filter(skill__isnull=False)
        .order_by("-skill__ability")
    )
    skills = dict(best.values_list("pk", "skill__state")[:_TEACHERS])
    engine = beliefs.empty_engine(workspace.project)
    engine.crowd = workspace.engine.crowd
    teachers = snapshot.restore_workers(engine, [*skills.values(), b""])
    teachers.ability[-1:] = WorkerBeliefs.newcomers(engine.crowd, hopeful=True).ability
    numbers = [*(workspace.workers.get(pk, NONE) for pk in skills), NONE]
    answered = [
        set(workspace.engine.store.labels_of(task)["worker"].tolist()) for task in tasks.tolist()
    ]
    return teachers, np.array(
        [[number not in task for task in answered] for number in numbers], np.bool_
    )
