"""A project's progress and answers for each value of an extra column."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Avg, Count, Q, Sum

from ...kinds import Question
from ...models import Project
from ..tasks import extra_columns

MOST_VALUES, _COMMONEST = 100, 3


@dataclass
class Part:
    value: str
    tasks: int = 0
    closed: int = 0
    labels: int = 0
    in_doubt: int = 0
    confidence: float | None = None  # The mean over the tasks that have a result.
    # For each question that has results, its commonest ones with their shares.
    commonest: list[tuple[Question, list[tuple[str, float]]]] = field(default_factory=list)

    @property
    def labels_a_task(self) -> float:
        return self.labels / self.tasks


def by(project: Project, column: str) -> list[Part]:
    """Return a part for each of the column's commonest values, the largest first."""
    value = extra_columns.value_of(column, "task__")
    totals = (
        project.consensuses.annotate(value=value)
        .values_list("value")
        .annotate(
            n=Count("*"),
            n_closed=Count("pk", filter=~Q(closed="")),
            n_labels=Sum("labels"),
            n_in_doubt=Count("pk", filter=~Q(review_reason="")),
            mean_confidence=Avg("confidence"),
        )
    )
    parts = [Part(*row) for row in totals.order_by("-n", "value")[:MOST_VALUES]]
    estimates = project.estimates.filter(applies=True).exclude(label="").annotate(value=value)
    tally = estimates.filter(value__in=[part.value for part in parts])
    counts: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for own, pk, label, n in tally.values_list("value", "question", "label").annotate(Count("pk")):
        counts[own, pk][label] = n
    for part in parts:
        for question in project.form.inferred:
            if labels := counts.get((part.value, question.id)):
                top = labels.most_common(_COMMONEST)
                shares = [(question.describe(label), n / labels.total()) for label, n in top]
                part.commonest.append((question, shares))
    return parts
