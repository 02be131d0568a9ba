"""The columns of the task list that show the results of tasks' questions."""

from collections.abc import Callable

from django.contrib import admin
from django.db.models import F, FloatField, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Cast

from ..db.lookups import JsonText
from ..kinds import Cells, Form, Question
from ..models import Estimate, Task

_OWN = Estimate.objects.filter(task=OuterRef("pk"), applies=True)
_DIFFICULTIES = _OWN.annotate(difficulty=Cast(JsonText("details", "difficulty"), FloatField()))
_HARDEST = _DIFFICULTIES.order_by(F("difficulty").desc(nulls_last=True)).values("difficulty")[:1]


def with_results(tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Read what these columns need for a whole page of tasks at once."""
    estimates = Estimate.objects.filter(applies=True).defer("state")
    return tasks.prefetch_related("project", Prefetch("estimates", estimates, "results"))


def _labels(task: Task) -> Cells:
    return {row.question: row.label for row in vars(task)["results"] if row.label}


@admin.display(description="consensus")
def answers(task: Task) -> str:
    """Show all of a task's results in one cell, for a list whose projects have different forms."""
    return task.form.describe(_labels(task))


def for_each_question(form: Form) -> list[Callable[[Task], str]]:
    return [_column(q, q.name if len(form) > 1 else "consensus") for q in form.inferred]


def _column(question: Question, title: str) -> Callable[[Task], str]:
    label = Subquery(_OWN.filter(question=question.id).values("label"))

    @admin.display(description=title, ordering=label)
    def answer(task: Task) -> str:
        cell = _labels(task).get(question.id, "")
        return cell and question.for_task(task.content).describe(cell)

    return answer


@admin.display(ordering=Subquery(_HARDEST))
def difficulty(task: Task) -> str | None:
    """Show the difficulty of the task's hardest question."""
    found = (row.details.get("difficulty") for row in vars(task)["results"])
    hardest = max((value for value in found if value is not None), default=None)
    return None if hardest is None else f"{hardest:+.2f}"
