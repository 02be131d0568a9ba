"""The overview's cards about the work: where tasks stand, and what has happened lately."""

from ...models import Consensus, Summary, Training
from ...services import results
from ..pages import charts
from .facts import Facts, Shown

_LATEST = 6
# With fewer points, the history is a straight line that says nothing.
_LEAST_POINTS = 3


def standing(facts: Facts) -> Shown:
    state = facts.progress
    if not (facts.has_begun or facts.standings):
        return None
    return {
        "reasons": [
            (title, state.closed[name], facts.tasks_url({"state": name}))
            for name, title in Consensus.Closed.choices
            if state.closed.get(name)
        ],
        # With nobody able to work, every open task counts as stuck, though nobody has seen it.
        "seen_by_all": state.stuck if facts.team else 0,
        "to_review": sum(facts.to_review.values()),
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
    recent = list(project.labels.order_by("-pk").values_list("task", flat=True)[:_LATEST])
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


def text_models(facts: Facts) -> Shown:
    """List each question that has a text model, with what its latest training found."""
    learning = [one for one in facts.project.form.asked if one.has_text_model]
    if not (learning and facts.has_begun):
        return None
    training = Training.objects.filter(project=facts.project).first() or Training()
    return {"text_models": [(one, training.questions.get(str(one.id), {})) for one in learning]}


def paused(facts: Facts) -> Shown:
    workers = list(facts.project.workers.exclude(paused="")[:_LATEST]) if facts.manages else []
    return {"paused": workers} if workers else None
