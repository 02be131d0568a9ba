"""The worth of asking workers about tasks: the sum of what each question would teach."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.db.models import F

from inference.arrays import Floats
from inference.routing import policy
from inference.routing.snapshot import Blob

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Consensus, Estimate, Project, QuestionSkill, Worker
from . import stored_model
from .stored_model import ShortlistedTask


def of(project: Project, skills: Mapping[int, Blob], tasks: Sequence[ShortlistedTask]) -> Floats:
    """For each worker and task. `skills` has the state of each worker's Skill, by their id."""
    if project.form.is_plain:
        taught = _from_engine(project, skills, tasks)
    else:
        taught = _summed(project, skills, tasks)
    labels = np.array([task.labels for task in tasks])
    pending = (np.array([task.taken for task in tasks]) - labels).clip(0)
    outlook, rng = stored_model.outlook(project), np.random.default_rng()
    return stored_model.policy(project).worth(taught, labels, pending, outlook, rng)


def probation(worker: Worker) -> float:
    """From 1 for a worker who is unknown or suspect on the main question, to 0 for a proven one."""
    project = worker.project
    if project.form.main.takes_own_choices:
        known = stored_model.of_workers(project, [stored_model.skill(worker)])
        return float(policy.probation(known.merit, known.labels)[0])
    skills = worker.skills.filter(question=project.form.main.id)
    return float(
        policy.probation(*np.array(skills.values_list("merit", "labels").first() or (0, 0)))
    )


def _from_engine(
    project: Project, skills: Mapping[int, Blob], tasks: Sequence[ShortlistedTask]
) -> policy.ExpectedGains:
    workers = stored_model.of_workers(project, list(skills.values()))
    return policy.expected_gains(workers, stored_model.of_tasks(project, tasks))


def _summed(
    project: Project, skills: Mapping[int, Blob], tasks: Sequence[ShortlistedTask]
) -> policy.ExpectedGains:
    """Only what is required counts, or if nothing is, all that is asked."""
    asked = [question for question in project.form.asked if question.inferred]
    counted = [question for question in asked if question.required] or asked
    task_ids = [task.task_id for task in tasks]
    found = Estimate.objects.filter(OneOf(F("task"), task_ids)).defer("state", "details")
    estimates = {(row.task_id, row.question): row for row in found}
    known = QuestionSkill.objects.filter(OneOf(F("worker"), list(skills)))
    workers = {(row.worker_id, row.question): row for row in known}
    crowds = dict(project.summaries.values_list("question", "crowd"))
    total = np.zeros((2, len(skills), len(tasks)))
    for question in counted:
        rows = [estimates.get((pk, question.id), _NO_ESTIMATE) for pk in task_ids]
        if question.main and question.takes_own_choices:
            taught = _from_engine(project, skills, tasks)
        else:
            people = [workers.get((pk, question.id), _NO_SKILL) for pk in skills]
            taught = _from_estimator(question, crowds.get(question.id, b""), people, rows)
        applies = np.array([row.applies for row in rows])
        unsettled = applies & np.array([not row.closed for row in rows])
        # One label checks a worker on all questions at once, so that part is their mean.
        total += taught.about_answer * unsettled, taught.about_worker * applies / len(counted)
    return policy.ExpectedGains(*total)


_NO_ESTIMATE, _NO_SKILL = Estimate(), QuestionSkill(labels=0, merit=0.0, state=b"")


def _from_estimator(
    question: Question, crowd: Blob, workers: list[QuestionSkill], tasks: list[Estimate]
) -> policy.ExpectedGains:
    states, beliefs = [row.state for row in workers], [row.belief for row in tasks]
    merit, labels = np.array([(row.merit, row.labels) for row in workers]).T
    # A worker is checked against people and gold, and never against a model.
    alone = Consensus.Basis.MODELS
    sureness = np.array([(row.confidence or 0.0) * (row.basis != alone) for row in tasks])
    return policy.ExpectedGains(
        question.estimator().gains(crowd, states, beliefs),
        policy.check_values(policy.probation(merit, labels), sureness),
    )
