"""What a budget is likely to buy, by simulating the project's own policy."""

from dataclasses import replace

import numpy as np

from inference.arrays import Floats
from inference.replay import forecast
from inference.routing.stopping import PRICES

from ...models import Project, Skill
from ..routing import stored_model

# A worker's ability says little before this many labels, and a crowd before this many workers.
LEAST_LABELS, LEAST_WORKERS = 10, 3


def known_abilities(project: Project) -> Floats | None:
    """Of the workers who may still work. None if too few are known."""
    skills = Skill.objects.filter(
        worker__project=project, worker__paused="", labels__gte=LEAST_LABELS, ability__isnull=False
    )
    abilities = np.array(skills.values_list("ability", flat=True))
    return abilities if len(abilities) >= LEAST_WORKERS else None


def usual_choices(project: Project) -> int:
    return len(project.choices_for(project.tasks.values_list("choices", flat=True).first())) or 2


def likely_results(project: Project) -> tuple[str, dict[str, forecast.Likely]]:
    """What crowd they are for, and what each way to stop buying is likely to give with it."""
    measured = project.pk is not None and known_abilities(project) is not None
    engine = stored_model.stored_engine(project) if measured else forecast.typical_engine()
    choices = usual_choices(project) if measured else 2
    policies = {
        name: replace(stored_model.policy(project), price=PRICES.get(name, 0.0))
        for name in Project.Stopping.values
    }
    likely = {name: forecast.likely(engine, policy, choices) for name, policy in policies.items()}
    return "this project's workers" if measured else "a typical paid crowd", likely


def simulate(
    project: Project, assumed: forecast.Assumptions, budget: int
) -> list[forecast.Outcome]:
    """For the budget, and for each whole number of labels a task that the project allows."""
    most = min(project.max_labels, assumed.workers, forecast.MOST_LABELS_A_TASK)
    policy = replace(
        stored_model.policy(project), min_labels=min(project.min_labels, most), max_labels=most
    )
    budgets = {*map(float, range(1, most + 1)), min(budget / assumed.tasks, float(most))}
    return forecast.simulate(assumed, policy, sorted(budgets))
