"""Deciding when a project is fitted from scratch.

The cost of a refit grows with all the labels, so it waits until enough has changed.
"""

from datetime import datetime, timedelta

from django.db.models import Value
from django.db.models.functions import Coalesce, Least
from django.utils import timezone

from inference.routing.policy import REFIT_GROWTH

from ...models import ModelState, Project

# A lull brings a refit once the changes reach this share of the labels. With fewer changes, the
# results are as near to a fresh fit as a refit leaves them. The first `_FREE_LABELS` labels cost
# too little to count.
_LULL_SHARE, _FREE_LABELS = 0.002, 10_000
# New gold may be a check, which recalibrates every confidence. It counts as this many changes.
GOLD_WEIGHT = 100
# While labels pour in, the next refit waits for this many times as long as the last one took.
_REST = 4


def is_due(state: ModelState, waiting: int, *, paced: bool) -> bool:
    """Return whether to refit now. `waiting` counts the changes that are not yet absorbed."""
    now = timezone.now()
    grown = state.changes_since_fit + waiting > REFIT_GROWTH * state.fitted_labels
    resting = paced and state.rested_at is not None and state.rested_at > now
    to_judge = state.judge_at is not None and state.judge_at <= now
    is_quiet = state.refit_at is not None and state.refit_at <= now
    return ((grown or to_judge) and not resting) or is_quiet


def after_absorbing(project: Project, changes: int) -> dict[str, datetime]:
    """Return the ModelState fields that bring the job back once the project is quiet."""
    state = project.model_state
    enough = state.changes_since_fit + changes >= _LULL_SHARE * (state.fitted_labels - _FREE_LABELS)
    return {"refit_at" if enough or state.refit_at else "wait_ends_at": lull_ends_at(project)}


def to_judge_soon(project: Project) -> dict[str, Least]:
    """Return the ModelState field that brings a refit soon, however few the changes or the lulls.

    Only a refit draws the checks for new predictions, and judges the models by their answers.
    """
    soon = Value(lull_ends_at(project))
    return {"judge_at": Least(Coalesce("judge_at", soon), soon)}


def lull_ends_at(project: Project) -> datetime:
    """Return when the project will count as quiet."""
    return timezone.now() + project.model_state.lull


def rested_at(refit_seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=_REST * refit_seconds)
