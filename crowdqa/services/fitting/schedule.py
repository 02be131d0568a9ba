"""When a project is fitted afresh. A refit costs by all the labels, so changes must pay for it."""

from datetime import datetime, timedelta

from django.utils import timezone

from inference.routing.policy import REFIT_GROWTH

from ...models import ModelState, Project

# A lull brings a refit once the changes reach this share of the labels. With fewer, the results
# are as near to a fresh fit as a refit leaves them. So many labels cost too little
# to count.
_LULL_SHARE, _FREE_LABELS = 0.002, 10_000
# New gold recalibrates every confidence, so it counts as this many changes.
GOLD_WEIGHT = 100
# While labels pour in, a refit is followed by this many times its length without one.
_REST = 4


def is_due(state: ModelState, waiting: int, *, paced: bool) -> bool:
    """`waiting` is the number of changes that have yet to be absorbed."""
    now = timezone.now()
    grown = state.changes_since_fit + waiting > REFIT_GROWTH * state.fitted_labels
    resting = paced and state.rested_at is not None and state.rested_at > now
    return (grown and not resting) or (state.refit_at is not None and state.refit_at <= now)


def after_absorbing(project: Project, changes: int) -> dict[str, datetime]:
    """The fields of its ModelState that bring the job back once the project is quiet."""
    state = project.model_state
    enough = state.changes_since_fit + changes >= _LULL_SHARE * (state.fitted_labels - _FREE_LABELS)
    return {"refit_at" if enough or state.refit_at else "wait_ends_at": lull_ends_at(project)}


def lull_ends_at(project: Project) -> datetime:
    """The longer a refit takes, the longer the lull that it waits for."""
    return timezone.now() + timedelta(seconds=2 + project.model_state.fitted_labels / 10_000)


def rested_at(refit_seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=_REST * refit_seconds)
