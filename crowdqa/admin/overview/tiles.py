"""The overview's row of figures."""

from ...services.reports import remaining, savings
from ...services.reports.needs import Need
from .facts import Facts, Shown, roughly


def closed(facts: Facts) -> Shown:
    if not (state := facts.progress).tasks:
        return None
    return {"closed": state.tasks - state.open, "per_task": state.labels / state.tasks}


def spent(facts: Facts) -> Shown:
    state = facts.progress
    if state.bought or state.cost or facts.models_cost or facts.project.budget is not None:
        return {"models_cost": facts.models_cost}
    return None


def saved(facts: Facts) -> Shown:
    found = facts.has_begun and savings.of(facts.project)
    return {"savings": found, "models_cost": facts.models_cost} if found else None


def to_finish(facts: Facts) -> Shown:
    if not (facts.has_begun and facts.progress.open) or facts.project.finished_at:
        return None
    left = remaining.of(facts.project)
    is_timed = facts.need is Need.NOTHING and left.time_needed
    time_needed = roughly(left.time_needed) if is_timed and left.time_needed else ""
    return None if left.labels_needed is None else {"remaining": left, "time_needed": time_needed}


def agreement(facts: Facts) -> Shown:
    alphas = [summary.alpha for _, summary in facts.summaries if summary.alpha is not None]
    if not alphas:
        return None
    return {"lowest": min(alphas), "highest": max(alphas), "alphas": len(alphas)}
