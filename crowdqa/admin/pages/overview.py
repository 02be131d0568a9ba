"""A project's overview. Figures that take a pass over every label come from stored summaries."""

from datetime import timedelta
from itertools import filterfalse, islice
from math import ceil
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from ...kinds import Question
from ...models import Consensus, Estimate, Project, QuestionSummary, Summary, Training
from ...services import results
from ...services.language_models import reports as language_models
from ...services.ledger import ending
from ...services.people import qualification
from ...services.predictions import sources as source_costs
from ...services.reports import by_question, progress, remaining, savings, sources
from ...services.review import queue, staleness
from ...services.work import routing
from . import charts, checks, frame, scores

_LATEST = 6
_CONFIDENCE = ("< 60", *(f"{100 * edge:.0f}+" for edge in QuestionSummary.CONFIDENCE_EDGES))
_DIFFICULTY = ("easiest", "", "", "average", "", "", "hardest")


class Cell(NamedTuple):
    said: str
    labels: int
    shade: int  # This runs from 0 to 4, with the cell's share of its row.
    query: str


class QuestionCharts(NamedTuple):
    """What is drawn for one question. A part is empty if the question has no such figure."""

    question: Question
    alpha: float | None
    confidence: list[charts.Bar]
    difficulty: list[charts.Bar]
    confusion: list[tuple[str, list[Cell]]]


@require_safe
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    if project.traits.scores_people:
        return scores.score_page(request, project)
    state, left = progress.of(project), remaining.of(project)
    summary = Summary.objects.filter(project=project).first() or Summary()
    closed, updated_at = state.tasks - state.open, state.model_updated_at
    history = [(0, 0), *map(tuple, summary.history)]
    drawn, has_predictions = _charts(project), project.predictions.counted().given().exists()
    # One row would say little about a lone choice that its charts don't.
    needs_table = len(project.form) > 1 or not all(q.takes_own_choices for q in project.form)
    context = {
        "progress": state,
        "warnings": qualification.warnings(project),
        "savings": savings.of(project),
        "remaining": left,
        "several": len(project.form) > 1,
        "charts": drawn,
        "agreement": sorted(
            (one for one in drawn if one.alpha is not None), key=attrgetter("alpha")
        ),
        "questions": by_question.of(project) if needs_table else [],
        "text_models": _text_models(project),
        "comparisons": sources.comparisons(project),
        "has_predictions": has_predictions,
        # Labels that were set aside or deleted have still been paid for.
        "has_begun": bool(state.labels or state.bought or state.cost or has_predictions),
        "model_troubles": language_models.troubles(project),
        "models_cost": source_costs.cost(project),
        "closed": closed,
        "per_task": state.labels / max(state.tasks, 1),
        "model_age": updated_at and _roughly(timezone.now() - updated_at),
        "time_needed": state.status is progress.Status.RUNNING
        and left.time_needed
        and _roughly(left.time_needed),
        "reasons": [
            (name, title, state.closed.get(name, 0)) for name, title in Consensus.Closed.choices
        ],
        **_next_step(project, state),
        "certified": (standings := staleness.standings(project)),
        "accuracies": (cards := checks.cards(project, standings)),
        # These questions get no figure that could be taken for an accuracy.
        "unmeasured": {c.found.question.id for c in cards if not (c.found.measured or c.certified)},
        "latest": _latest(project),
        "paused": project.workers.exclude(paused="")[:_LATEST],
        "history": len(history) > 1
        and charts.lines([history], (0, max(state.tasks, *(y for _, y in history))), charts.short),
    }
    return frame.project_page(request, project, "overview", "Overview", context)


def _charts(project: Project) -> list[QuestionCharts]:
    stored = {row.question: row for row in project.summaries.defer("crowd", "standings")}

    def drawn(question: Question, summary: QuestionSummary) -> QuestionCharts:
        return QuestionCharts(
            question,
            summary.alpha,
            charts.bars(_CONFIDENCE, summary.confidence),
            charts.bars(_DIFFICULTY, summary.difficulty),
            _confusion(question, summary.confusion),
        )

    return [drawn(one, stored.get(one.id, QuestionSummary())) for one in project.form.inferred]


def _text_models(project: Project) -> list[tuple[Question, dict[str, Any]]]:
    """Return each question that has a text model, with what its latest training found."""
    if not (learning := [one for one in project.form.asked if one.has_text_model]):
        return []
    training = Training.objects.filter(project=project).first() or Training()
    return [(question, training.questions.get(str(question.id), {})) for question in learning]


def _latest(project: Project) -> list[dict[str, Any]]:
    """Return the tasks that were labelled last, each with its results as one text."""
    recent = list(project.labels.order_by("-pk").values_list("task", flat=True)[:_LATEST])
    answered = Consensus.objects.filter(pk__in=recent).exclude(confidence=None)
    rows = list(answered.values(*results.fields(project.form), "task__key"))
    return [
        {**row, "label": " · ".join(one.question.describe(one.label) for one in own if one.label)}
        for row, own in zip(rows, results.of_rows(project, rows), strict=True)
    ]


def _next_step(project: Project, state: progress.Progress) -> dict[str, Any]:
    """Return the facts behind "What next", at the top of the page."""
    counts, team, now = queue.counts(project), ending.team(project), timezone.now()
    facts: dict[str, Any] = {
        "to_review": sum(counts.values()),
        "disputed": counts[Consensus.ReviewReason.DISPUTED],
        "team": len(team or ()),
    }
    if state.status is progress.Status.FINISHED:
        unlabelled = project.consensuses.filter(closed="", confidence=None, labels=0)
        by_one_person = Estimate.objects.filter(task=OuterRef("pk"), basis=Consensus.Basis.PEOPLE)
        alone = project.consensuses.filter(Exists(by_one_person), labels=1)
        facts["unlabelled"], facts["unchecked"] = unlabelled.count(), alone.count()
    elif state.status is progress.Status.ENDING:
        facts["ends_in"] = _roughly((ending.wait_ends_at(project) or now) - now)
    elif state.status is progress.Status.RUNNING:
        facts["idle"] = not project.workers.filter(
            last_seen__gt=now - routing.ACTIVE, offer__gt=0
        ).exists()
        if facts["idle"]:
            members = project.workers.filter(pk__in=team or ()).order_by("last_seen")
            facts["awaited"] = list(islice(filterfalse(routing.has_seen_all, members), _LATEST))
    return facts


def _confusion(question: Question, table: dict[str, Any]) -> list[tuple[str, list[Cell]]]:
    def cell(answer: str, said: str, count: int, total: int) -> Cell:
        query = urlencode({"question": str(question.id), "answer": answer, "said": said})
        return Cell(said, count, ceil(4 * (count / max(total, 1)) ** 0.7), query)

    names = table.get("choices", [])
    return [
        (
            answer,
            [cell(answer, said, count, sum(row)) for said, count in zip(names, row, strict=True)],
        )
        for answer, row in zip(names, table.get("counts", []), strict=True)
    ]


def _roughly(span: timedelta) -> str:
    seconds = max(span.total_seconds(), 0)
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"
