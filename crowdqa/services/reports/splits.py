"""A project's progress and answers for each value of an extra column."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count, Q, Sum

from ...models import Project
from ..tasks import extra_columns

MOST_VALUES = 100


@dataclass
class Part:
    value: str
    tasks: int = 0
    closed: int = 0
    labels: int = 0
    in_doubt: int = 0
    answers: Counter[str] = field(default_factory=Counter)
    _confidence: float = 0.0

    @property
    def labels_a_task(self) -> float:
        return self.labels / self.tasks

    @property
    def confidence(self) -> float | None:
        """The mean, of the tasks that have an answer."""
        return self._confidence / self.answers.total() if self.answers else None

    @property
    def commonest(self) -> list[tuple[str, float]]:
        return [(name, n / self.answers.total()) for name, n in self.answers.most_common(3)]


def by(project: Project, column: str) -> list[Part]:
    """For its commonest values, the largest first. It takes two passes over the tasks."""
    rows = project.consensuses.annotate(value=extra_columns.value_of(column, "task__"))
    sizes = rows.values_list("value").annotate(n=Count("*")).order_by("-n", "value")
    parts = {value: Part(value, tasks) for value, tasks in sizes[:MOST_VALUES]}
    totals = (
        rows.filter(value__in=parts)
        .values_list("value", "label")
        .annotate(
            n=Count("*"),
            n_closed=Count("pk", filter=~Q(closed="")),
            n_labels=Sum("labels"),
            n_in_doubt=Count("pk", filter=~Q(review_reason="")),
            sum_confidence=Sum("confidence", default=0.0),
        )
    )
    for value, label, tasks, closed, labels, in_doubt, confidence in totals:
        part = parts[value]
        part.closed += closed
        part.labels += labels
        part.in_doubt += in_doubt
        part._confidence += confidence
        if label:
            part.answers[label] = tasks
    return list(parts.values())
