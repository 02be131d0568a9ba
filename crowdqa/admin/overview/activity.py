"""The overview's cards about the work: where tasks stand, and what has happened lately."""

from ...models import Consensus, Summary
from ...services import results
from ...services.reports.learner import is_on
from ..pages import charts
from ..pages.learner import progress_of
from .facts import Facts, Shown

_LATEST = 6
# With fewer points, the history is a straight line that says nothing.
_LEAST_POINTS = 3


def standing(facts: Facts) -> Shown:
    state = facts.progress
    to_review = sum(facts.to_review.values())
    if not (facts.standings or (facts.has_begun and (state.closed or to_review))):
        return None
    return {
        "reasons": [
            (title, state.closed[name], facts.tasks_url({"state": name}))
            for name, title in Consensus.Closed.choices
            if state.closed.get(name)
        ],
        # A task also counts as stuck if nobody is able to work, or if someone only has it in hand.
        "seen_by_all": state.stuck if facts.team and not state.leased else 0,
        "to_review": to_review,
        "certified": facts.standings,
    }


def history(facts: Facts) -> Shown:
    summary = Summary.objects.filter(project=facts.project).first() or Summary()
    points = [(0, 0), *map(tuple, summary.history)]
    most = max(closed for _, closed in points)
    if len(points) < _LEAST_POINTS or not most:
        return None
    return {"chart": charts.lines([points], (0, max(facts.progress.tasks, most)), charts.short)}


def latest(facts: Facts) -> Shown:
    """List the tasks that were labelled last, each with its results as one text."""
    project = facts.project
    labelled = project.labels.order_by("-pk").values_list("task", flat=True)[: 10 * _LATEST]
    recent = list(dict.fromkeys(labelled))[:_LATEST]
    answered = Consensus.objects.filter(pk__in=recent).exclude(confidence=None)
    rows = list(answered.values(*results.fields(project.form), "task__key", "task__text"))
    shown = [
        {
            **row,
            "label": " · ".join(one.question.describe(one.label) for one in own if one.label),
            "url": facts.tasks_url({"open": row["pk"]}),
        }
        for row, own in zip(rows, results.of_rows(project, rows), strict=True)
    ]
    shown.sort(key=lambda row: recent.index(row["pk"]))
    return {"latest": shown} if shown else None


def learner(facts: Facts) -> Shown:
    return progress_of(facts.project) if is_on(facts.project) and facts.progress.tasks else None


def paused(facts: Facts) -> Shown:
    workers = list(facts.project.workers.exclude(paused="")[:_LATEST]) if facts.manages else []
    return {"paused": workers} if workers else None
