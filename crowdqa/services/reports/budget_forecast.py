"""What a budget is likely to buy, by simulating the project's own policy."""

from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np
from django.db.models import Avg, QuerySet

from inference.arrays import Floats
from inference.engine.ep import Engine
from inference.kinds.choice import Choice
from inference.replay import forecast
from inference.routing.stopping import PRICES

from ...models import Project, QuestionSkill, Task
from ..routing import stored_model

# A worker's ability says little before this many labels, and a crowd before this many workers.
LEAST_LABELS, LEAST_WORKERS = 10, 3
_MOST_SIMULATED = 8


def _measured(project: Project) -> QuerySet[QuestionSkill]:
    """Return the known abilities of those who may still work, on questions that cost labels."""
    return QuestionSkill.objects.filter(
        worker__project=project,
        worker__paused="",
        question__in=[question.id for question in project.form.counted],
        labels__gte=LEAST_LABELS,
        ability__isnull=False,
    )


def known_abilities(project: Project) -> Floats | None:
    """Return each worker's mean ability over the questions, or None if too few are known."""
    means = _measured(project).values("worker").annotate(mean=Avg("ability")).order_by("worker")
    abilities = np.array(means.values_list("mean", flat=True))
    return abilities if len(abilities) >= LEAST_WORKERS else None


def _choice_counts(project: Project) -> dict[int, int]:
    """Return how many choices each question has on the first task. One with no list counts 2."""
    task = project.tasks.order_by("pk").first() or Task(project=project)
    return {question.id: len(question.allowed) or 2 for question in task.form.counted}


def simulated_questions(project: Project) -> list[tuple[str, int]]:
    """Return the name and the number of choices of each question that a simulation asks.

    Of very many, it takes those with the fewest choices, where wrong answers agree most often.
    """
    counts = _choice_counts(project).items()
    named = sorted((count, project.form.by_id[pk].name) for pk, count in counts)
    return [(name, count) for count, name in named[:_MOST_SIMULATED]] or [("", 2)]


def likely_results(project: Project) -> tuple[str, dict[str, forecast.PolicyForecast]]:
    """Return which crowd was simulated, and what each way to stop buying would give with it.

    A task takes as many labels as its neediest question. The accuracy is the questions' mean.
    """
    measured = _measured_crowds(project) if project.pk else []
    crowds, likely = measured or [(forecast.typical_engine(), 2)], {}
    for name in Project.Stopping.values:
        policy = replace(stored_model.policy(project), price=PRICES.get(name, 0.0))
        each = [forecast.likely(engine, policy, choices) for engine, choices in crowds]
        accuracy = fmean(one.accuracy for one in each)
        likely[name] = forecast.PolicyForecast(max(one.labels for one in each), accuracy)
    return "this project's workers" if measured else "a typical paid crowd", likely


def _measured_crowds(project: Project) -> list[tuple[Engine, int]]:
    """Return the engine and the number of choices of each question whose crowd is known."""
    workers = Counter(_measured(project).values_list("question", flat=True))
    known = [one for one in project.form.counted if workers[one.id] >= LEAST_WORKERS]
    sizes = _choice_counts(project) if known else {}
    estimators = {question.id: stored_model.restored(project, question) for question in known}
    return [(one.engine, sizes[pk]) for pk, one in estimators.items() if isinstance(one, Choice)]


def simulate(
    project: Project, assumed: forecast.Assumptions, budget: int
) -> list[forecast.BudgetForecast]:
    """Simulate this budget, and each whole number of labels a task that the project allows."""
    most = min(project.max_labels, assumed.workers, forecast.MOST_LABELS_A_TASK)
    policy = replace(
        stored_model.policy(project), min_labels=min(project.min_labels, most), max_labels=most
    )
    budgets = {*map(float, range(1, most + 1)), min(budget / assumed.tasks, float(most))}
    return forecast.simulate(assumed, policy, sorted(budgets))
