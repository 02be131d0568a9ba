"""The cards at the top of the overview, which say what is wrong and what to do next."""

from datetime import timedelta
from itertools import filterfalse, islice
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone

from ...models import Consensus, Estimate
from ...services.language_models import reports as language_models
from ...services.ledger import ending
from ...services.people import qualification
from ...services.reports import allocations
from ...services.reports.needs import Need
from ...services.reports.progress import Status
from ...services.transfer import sample_tasks
from ...services.work import routing
from .. import next_steps
from .facts import Facts, Shown, roughly

_MOST_NAMED = 3


def warnings(facts: Facts) -> Shown:
    return {
        "warnings": qualification.warnings(facts.project),
        "model_troubles": language_models.troubles(facts.project),
        "comparisons": facts.comparisons,
        **_short_of_people(facts),
    }


def _short_of_people(facts: Facts) -> dict[str, Any]:
    project = facts.project
    if project.finished_at or not (standings := allocations.of(project)):
        return {}
    short = [one for one in standings if one.problem]
    return {"short": short[:_MOST_NAMED], "left_to_nobody": allocations.left_to_nobody(project)}


def samples(facts: Facts) -> Shown:
    return {} if facts.manages and sample_tasks.are_in(facts.project) else None


def next_step(facts: Facts) -> Shown:
    project, state, now = facts.project, facts.progress, timezone.now()
    shown: dict[str, Any] = {
        "step": _step(facts),
        "to_review": sum(facts.to_review.values()),
        "disputed": facts.to_review[Consensus.ReviewReason.DISPUTED],
        "team": len(facts.team),
        "has_predictions": facts.has_predictions,
        "is_measured": all(one.found.measured or one.certified for one in facts.accuracies),
        "is_certified": all(one.certified for one in facts.accuracies),
    }
    if state.status is Status.FINISHED:
        unlabelled = project.consensuses.filter(closed="", confidence=None, labels=0)
        by_one_person = Estimate.objects.filter(task=OuterRef("pk"), basis=Consensus.Basis.PEOPLE)
        alone = project.consensuses.filter(Exists(by_one_person), labels=1)
        shown |= {"unlabelled": unlabelled.count(), "unchecked": alone.count()}
    elif state.status is Status.ENDING:
        shown["ends_in"] = roughly((ending.wait_ends_at(project) or now) - now)
    elif state.status is Status.RUNNING and facts.need is not Need.NOTHING:
        members = project.workers.filter(pk__in=facts.team).order_by("last_seen")
        awaited = islice(filterfalse(routing.has_seen_all, members), _MOST_NAMED + 1)
        shown["awaited"] = [(one, one.last_seen and _ago(now - one.last_seen)) for one in awaited]
        shown["most_named"] = _MOST_NAMED
    return shown


def _ago(span: timedelta) -> str:
    return "a moment ago" if span < timedelta(minutes=2) else f"{roughly(span)} ago"


def _step(facts: Facts) -> next_steps.Step:
    """Return the step that the list of projects shows, unless the overview knows better."""
    need, headline = facts.need, ""
    if need is Need.WORKERS and facts.has_begun and facts.progress.lag_seconds:
        return next_steps.Step(Need.NOTHING, "The results are being worked out")
    if need is Need.REVIEW and not any(facts.to_review.values()):
        need = Need.EXPORT  # The last decisions have yet to reach the results.
    elif facts.team and facts.progress.status in (Status.ENDING, Status.NEEDS_WORKERS):
        is_disputed = facts.to_review[Consensus.ReviewReason.DISPUTED]
        need = Need.REVIEW if is_disputed else Need.LABELS
        headline = "Nobody is left to ask"
    step = next_steps.of(facts.project, need, manages=facts.manages)
    return step._replace(headline=headline or step.headline)


def preparing(facts: Facts) -> Shown:
    is_new = facts.manages and not facts.has_begun and not facts.project.finished_at
    return {} if is_new else None
