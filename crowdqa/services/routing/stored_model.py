"""A project's policy and estimators, as its stored rows give them. Nothing here fits a model."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from django.db.models import QuerySet

from inference.aptitude import APTITUDE
from inference.kinds.blobs import nothing_stored
from inference.kinds.choice import Choice
from inference.kinds.protocol import Estimator, Skill, StoredWorker
from inference.routing import snapshot
from inference.routing.policy import Outlook, Policy
from inference.routing.stopping import PRICES

from ...db import queries
from ...db.bulk import upsert
from ...kinds import Question
from ...models import Consensus, ModelState, Project, QuestionSkill

# A task that nothing is known of has at most this need, unless it is among the first to be seen.
FRESH = 1.0


class ShortlistedTask(NamedTuple):
    task_id: int
    taken: int
    choices: Mapping[str, list[str]]  # The task's own choices, by question.
    labels: int  # The number of its complete labels.
    beliefs: snapshot.Blob
    priority: int = 0
    audience: int = 0
    need: float = FRESH


BY_PRIORITY = "-priority"


def shortlist_rows(
    rows: QuerySet[Consensus], priority: int, *, order: str, limit: int
) -> QuerySet[Consensus, Any]:
    """Select the fields of ShortlistedTask.

    The rows all have the given priority, unless they are ordered by priority.
    """
    columns = (
        "task_id",
        "task__taken",
        "task__choices",
        Consensus.COMPLETE_LABELS,
        "beliefs",
        "priority",
        "audience",
        "need",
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


def estimator(project: Project, question: Question) -> Estimator:
    """Return an unfitted estimator. A test's questions have a model of their own."""
    return Choice([], APTITUDE) if project.traits.scores_people else question.estimator()


def own_choices(
    project: Project, question: Question, choices: Mapping[str, Sequence[str]]
) -> Sequence[str]:
    """Return what the estimator should take as a task's own choices, given the task's field.

    In a test, "A" on one question has nothing to do with "A" on another, so none are shared.
    """
    own = choices.get(str(question.id), ())
    return own or question.allowed if project.traits.scores_people else own


def crowds_and_skills(
    project: Project, worker_ids: Collection[int]
) -> tuple[dict[int, snapshot.Blob], dict[tuple[int, int], StoredWorker]]:
    """Return each question's crowd, and these workers' skills by question and worker."""
    crowds, skills = {}, {}
    for question, worker, state, labels, merit in queries.rows(
        "routing_state", project=project.pk, workers=list(worker_ids)
    ):
        if worker:
            skills[question, worker] = StoredWorker(state, labels, float(merit))
        else:
            crowds[question] = state
    return crowds, skills


def restored(project: Project, question: Question) -> Estimator:
    """Return an estimator that knows the stored crowd, and no task or worker.

    A crowd that is missing or damaged is taken as the prior, so that work goes on.
    """
    found, stored = estimator(project, question), project.summaries.filter(question=question.id)
    with suppress(snapshot.CorruptError):
        crowd = stored.values_list("crowd", flat=True).first() or b""
        found.restore(crowd, nothing_stored, nothing_stored)
    return found


def store_skills(question: Question, fitted: Estimator) -> Collection[int]:
    """Store the skills of the workers whom the estimator holds, and return their ids."""
    skills, states = fitted.skills(), fitted.pack([]).workers
    names = ("worker", "question", *Skill._fields, "state")
    rows = [(pk, question.id, *skill, states[pk]) for pk, skill in skills.items()]
    upsert(QuestionSkill, names, rows, unique=names[:2], update=names[2:])
    return skills.keys()
