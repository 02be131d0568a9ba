"""What it is worth to ask workers about tasks: the sum of what each question would teach."""

from collections.abc import Sequence

import numpy as np

from inference.arrays import Floats
from inference.kinds.protocol import StoredTask, StoredWorker
from inference.routing import policy

from ...models import Project, Worker
from . import beliefs, stored_model
from .stored_model import FRESH, ShortlistedTask

# All fresh tasks are worth the same, so this lets those that are spread over the data win the tie.
_FIRST = 1.01


def of(project: Project, worker_ids: Sequence[int], tasks: Sequence[ShortlistedTask]) -> Floats:
    """Return the worth of one more label, for each worker and task."""
    labels = np.array([task.labels for task in tasks])
    pending = (np.array([task.taken for task in tasks]) - labels).clip(0)
    gains = _expected_gains(project, worker_ids, tasks)
    outlook, rng = stored_model.outlook(project), np.random.default_rng()
    worth = stored_model.policy(project).worth(gains, labels, pending, outlook, rng)
    return worth * [_FIRST if task.need > FRESH and not task.beliefs else 1.0 for task in tasks]


def probation(worker: Worker) -> float:
    """Return 1 for a worker who is unknown or suspect, falling to 0 for one who is proven.

    It is the mean over the questions that labels are bought for.
    """
    skills = worker.skills.values_list("question", "merit", "labels")
    known = {question: (merit, labels) for question, merit, labels in skills}
    own = [known.get(question.id, (0.0, 0)) for question in worker.project.form.counted]
    return float(policy.probation(*np.array(own).T).mean()) if own else 1.0


def _expected_gains(
    project: Project, worker_ids: Sequence[int], tasks: Sequence[ShortlistedTask]
) -> policy.ExpectedGains:
    crowds, skills = stored_model.crowds_and_skills(project, worker_ids)
    unpacked, questions = [beliefs.unpack(task.beliefs) for task in tasks], project.form.counted
    about_answer, about_worker = np.zeros((2, len(worker_ids), len(tasks)))
    for question in questions:
        believed = [known.get(question.id, beliefs.Belief()) for known in unpacked]
        stored = [
            StoredTask(
                one.blob,
                one.labels,
                one.confidence,
                stored_model.own_choices(project, question, task.choices),
            )
            for one, task in zip(believed, tasks, strict=True)
        ]
        workers = [skills.get((question.id, pk), StoredWorker()) for pk in worker_ids]
        estimator = stored_model.estimator(project, question)
        gains = estimator.expected_gains(crowds.get(question.id, b""), workers, stored)
        applies = np.array([one.applies for one in believed])
        about_answer += gains.about_answer * (applies & [not one.settled for one in believed])
        # One label checks a worker on all the questions at once, so this part is their mean.
        about_worker += gains.about_worker * applies / len(questions)
    return policy.ExpectedGains(about_answer, about_worker)
