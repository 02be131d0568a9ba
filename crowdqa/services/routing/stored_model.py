"""The policy's view of a project, from stored rows. Nothing here fits a model."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from inference.aptitude import APTITUDE
from inference.arrays import Ints
from inference.engine.ep import Engine
from inference.engine.model import CROWD, QUIZ
from inference.routing import snapshot
from inference.routing.beliefs import TaskBeliefs, WorkerBeliefs
from inference.routing.policy import Outlook, Policy
from inference.routing.stopping import PRICES

from ...models import Consensus, ModelState, Project, Worker


class ShortlistedTask(NamedTuple):
    task_id: int
    taken: int
    choices: list[str]
    labels: int  # the complete ones
    belief: snapshot.Blob
    priority: int = 0


BY_PRIORITY = "-priority"


def shortlist_rows(
    rows: QuerySet[Consensus], priority: int, *, order: str, limit: int
) -> QuerySet[Consensus, Any]:
    """The fields of a ShortlistedTask. They are of one priority, unless ordered by that."""
    columns = (
        "task_id",
        "task__taken",
        "task__choices",
        Consensus.COMPLETE_LABELS,
        "belief",
        "priority",
    )
    if order == BY_PRIORITY:
        return rows.order_by(order, "-need").values_list(*columns)[:limit]
    return rows.filter(priority=priority).order_by(order).values_list(*columns)[:limit]


def policy(project: Project) -> Policy:
    return Policy(
        min_labels=project.min_labels,
        max_labels=project.max_labels,
        confidence=project.confidence,
        fixed=project.routing == Project.Routing.FIXED,
        selectivity=project.selectivity,
        gold_share=project.gold_share,
        price=PRICES.get(project.stopping, 0.0),
    )


def model_state(project: Project) -> ModelState:
    return getattr(project, "model_state", None) or ModelState()


def outlook(project: Project) -> Outlook:
    state = model_state(project)
    return Outlook.of(
        tasks=project.ledger.tasks,
        closed=state.closed_tasks,
        labelled=state.labelled_tasks,
        spent=project.ledger.spent,
        budget=project.budget,
    )


def empty_engine(project: Project) -> Engine:
    if project.traits.scores_people:
        return Engine(APTITUDE)
    return Engine(CROWD if project.choices else QUIZ, len(project.choices))


def sizes(project: Project, own_choices: Iterable[list[str]]) -> Ints:
    """For the engine: 0 for a task that shares the classes. In a test, no question does."""
    shared = project.choices if project.traits.scores_people else []
    return np.array([len(choices or shared) for choices in own_choices], np.int64)


def stored_engine(project: Project) -> Engine:
    """Here and below, state that is missing or damaged gives way to its prior, so work goes on."""
    engine = empty_engine(project)
    with suppress(snapshot.CorruptError):
        snapshot.restore_crowd(engine, model_state(project).crowd)
    return engine


def skill(worker: Worker) -> snapshot.Blob:
    return worker.skill.state if hasattr(worker, "skill") else b""


def of_workers(project: Project, skills: Sequence[snapshot.Blob]) -> WorkerBeliefs:
    return snapshot.restore_workers(stored_engine(project), skills)


def of_tasks(project: Project, tasks: Sequence[ShortlistedTask]) -> TaskBeliefs:
    engine = stored_engine(project)
    known = TaskBeliefs.of(
        engine, engine.store.add_tasks(len(tasks), sizes(project, (task.choices for task in tasks)))
    )
    for row, task in enumerate(tasks):
        known.labels[row], known.pending[row] = task.labels, max(task.taken - task.labels, 0)
    snapshot.restore_beliefs(known, [task.belief for task in tasks])
    return known
