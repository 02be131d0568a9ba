"""What several of the overview's cards need to know. Each fact is read once, when first asked."""

from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeAlias

from ...kinds import Question
from ...models import Project, QuestionSummary
from ...services.ledger import ending
from ...services.predictions import sources as source_costs
from ...services.reports import by_question, needs, progress, sources
from ...services.review import queue, staleness
from ..pages import checks, frame

# A card's function returns its template's context, or None while it has nothing to say.
Shown: TypeAlias = dict[str, Any] | None


class Facts:
    def __init__(self, project: Project, user: Any, *, manages: bool) -> None:
        self.project, self.user, self.manages = project, user, manages
        self.progress = progress.of(project)

    def tasks_url(self, conditions: Mapping[str, object]) -> str:
        """Return the address of the tasks that a filter takes."""
        return frame.tasks_url(self.project, conditions)

    @cached_property
    def need(self) -> needs.Need:
        return needs.of([self.project])[self.project.pk]

    @cached_property
    def has_predictions(self) -> bool:
        return self.project.predictions.counted().given().exists()

    @property
    def has_begun(self) -> bool:
        # Labels that were set aside or deleted have still been paid for.
        state = self.progress
        return bool(state.labels or state.bought or state.cost or self.has_predictions)

    @cached_property
    def team(self) -> list[int]:
        """The workers who are able to work. It is empty, too, if they are a whole crowd."""
        return ending.team(self.project) or []

    @cached_property
    def to_review(self) -> dict[str, int]:
        return queue.counts(self.project)

    @cached_property
    def models_cost(self) -> Decimal:
        return source_costs.cost(self.project)

    @cached_property
    def comparisons(self) -> list[sources.Comparison]:
        return sources.comparisons(self.project)

    @cached_property
    def standings(self) -> list[staleness.Standing]:
        return staleness.standings(self.project)

    @cached_property
    def accuracies(self) -> list[checks.Card]:
        return checks.cards(self.project, self.standings)

    @cached_property
    def unmeasured(self) -> set[int]:
        """The ids of the questions that get no figure which could be taken for an accuracy."""
        cards = self.accuracies
        return {one.found.question.id for one in cards if not (one.found.measured or one.certified)}

    @cached_property
    def summaries(self) -> list[tuple[Question, QuestionSummary]]:
        """The stored figures of each question, which would take a pass over every label."""
        stored = {row.question: row for row in self.project.summaries.defer("crowd", "standings")}
        return [(one, stored[one.id]) for one in self.project.form.inferred if one.id in stored]

    @cached_property
    def by_question(self) -> list[by_question.Figures]:
        return by_question.of(self.project)


def roughly(span: timedelta) -> str:
    seconds = max(span.total_seconds(), 0)
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"
