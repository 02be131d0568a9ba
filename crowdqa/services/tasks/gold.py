"""Tasks' known answers, by question. The main question's is on the task, and the rest in `Gold`."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q

from ...db.bulk import upsert
from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Gold, Project, Task


class Known(NamedTuple):
    cell: str = ""
    source: str = ""


def of(task: Task) -> dict[int, Known]:
    """By the question's id."""
    found = others(task.project, [task.pk]).get(task.pk, {})
    return (
        {**found, task.project.form.main.id: Known(task.gold, task.gold_source)}
        if task.gold
        else found
    )


def others(project: Project, task_ids: Collection[int]) -> dict[int, dict[int, Known]]:
    """By task and question, less the main question."""
    found: dict[int, dict[int, Known]] = defaultdict(dict)
    if len(project.form.questions) > 1 and task_ids:
        rows = Gold.objects.filter(OneOf(F("task"), list(task_ids)))
        for task, question, *known in rows.values_list("task", "question", "cell", "source"):
            found[task][question] = Known(*known)
    return found


def put_others(project: Project, known: Mapping[tuple[int, int], Known]) -> None:
    """By task and question. An empty cell removes the gold."""
    for (task, question), (cell, _) in known.items():
        if not cell:
            Gold.objects.filter(task=task, question=question).delete()
    names = ("task", "question", "cell", "source", "project")
    rows = [(*key, *gold, project.pk) for key, gold in known.items() if gold.cell]
    upsert(Gold, names, rows, unique=names[:2], update=names[2:4])


def check(question: Question, cell: str) -> None:
    """Raises ValueError."""
    if not question.inferred:
        raise ValueError(f"{question.name!r} is not inferred, so it has no gold.")
    question.check(cell)


def on(question: Question, sources: Collection[str] = Task.GoldSource.values) -> Q:
    """For a query of tasks: those with gold on this question, from one of these sources."""
    if question.main:
        return ~Q(gold="") & Q(gold_source__in=sources)
    return Q(_other(sources, question=question.id))


def on_any(sources: Collection[str] = Task.GoldSource.values, *, plain: bool = False) -> Q:
    """The same for any question. If the form is known to be `plain`, an index can find them."""
    main = ~Q(gold="") & Q(gold_source__in=sources)
    return main if plain else main | Q(_other(sources))


def hidden(*, plain: bool) -> Q:
    """The tasks that are mixed into workers' own, to check them."""
    return on_any(Task.CHECKING_GOLD, plain=plain) & Q(practice=False)


def _other(sources: Collection[str], **conditions: int) -> Exists:
    return Exists(Gold.objects.filter(task=OuterRef("pk"), source__in=sources, **conditions))
