"""How each of a project's questions is doing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, Q, Sum

from ...kinds import Question
from ...models import Project
from ..tasks import referrals


@dataclass
class Figures:
    question: Question
    alpha: float | None = None
    answered: int = 0  # This and the next two count tasks.
    settled: int = 0
    in_doubt: int = 0
    answers: int = 0
    # The number of tasks whose result names each choice.
    named: Counter[str] = field(default_factory=Counter)


def of(project: Project) -> list[Figures]:
    alphas = defaultdict(lambda: None, project.summaries.values_list("question", "alpha"))
    found = {question.id: Figures(question, alphas[question.id]) for question in project.form}
    rows = project.estimates.filter(applies=True, question__in=found).exclude(label="", labels=0)
    totals = rows.values_list("question", "label").annotate(
        tasks=Count("*"),
        settled=Count("pk", filter=~Q(closed="")),
        answers=Sum("labels"),
    )
    for pk, label, tasks, settled, answers in totals:
        own = found[pk]
        own.answered += tasks
        own.settled += settled
        own.answers += answers
        if label:
            own.named.update(dict.fromkeys(own.question.names(label), tasks))
    doubted = referrals.in_doubt().filter(project=project, question__in=found)
    for pk, tasks in doubted.values_list("question").annotate(tasks=Count("*")):
        found[pk].in_doubt = tasks
    return list(found.values())
