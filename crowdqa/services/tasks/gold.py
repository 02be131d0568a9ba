"""Reading and changing the known answers to tasks' questions."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from ...db.bulk import WIDE_BATCH, batched, upsert
from ...db.lookups import OneOf, count_of
from ...kinds import Question
from ...models import Gold, Project, Task


class Known(NamedTuple):
    """The gold for one question. Its cell is empty if there is none."""

    cell: str = ""
    source: str = ""


def of(task: Task) -> dict[int, Known]:
    """Return a task's gold, by the ids of its questions."""
    return of_tasks([task.pk])[task.pk] if task.pk else {}


def of_tasks(task_ids: Collection[int]) -> dict[int, dict[int, Known]]:
    """Return these tasks' gold, by task and then by question. Any other task has an empty entry."""
    found: dict[int, dict[int, Known]] = defaultdict(dict)
    if task_ids:
        rows = Gold.objects.filter(OneOf(F("task"), list(task_ids)))
        for task, question, *known in rows.values_list("task", "question", "cell", "source"):
            found[task][question] = Known(*known)
    return found


def put(project: Project, known: Mapping[tuple[int, int], Known]) -> None:
    """Store gold that is given by task and question. An empty cell removes it.

    The caller must have locked or just created the tasks, and must tell the job of the change.
    """
    for (task, question), (cell, _) in known.items():
        if not cell:
            Gold.objects.filter(task=task, question=question).delete()
    names = ("task", "question", "cell", "source", "project")
    rows = [(*key, *gold, project.pk) for key, gold in known.items() if gold.cell]
    upsert(Gold, names, rows, unique=names[:2], update=names[2:4])
    recount({task for task, _ in known})


def remove(rows: QuerySet[Gold]) -> int:
    """Delete this gold, on the same terms as `put`. Returns how many tasks lost any."""
    task_ids = set(rows.values_list("task", flat=True))
    rows.delete()
    recount(task_ids)
    return len(task_ids)


def recount(task_ids: Collection[int]) -> None:
    """Set the tasks' `gold_count`. A task that has no gold left stops being a practice task."""
    for batch in batched(task_ids, WIDE_BATCH):
        tasks = Task.objects.filter(OneOf(F("id"), batch))
        tasks.update(gold_count=count_of(Gold.objects.filter(task=OuterRef("pk"))))
        tasks.filter(gold_count=0, practice=True).update(practice=False)


def check(question: Question, cell: str) -> None:
    """Raise ValueError unless this can be the question's gold."""
    if not question.inferred:
        raise ValueError(f"{question.name!r} is not inferred, so it has no gold.")
    question.check(cell)


def on(question: Question, sources: Collection[str] = Gold.Source.values) -> Q:
    """Return the condition that a task has gold for this question, from one of these sources."""
    return _having(Q(question=question.id, source__in=sources))


def on_any(sources: Collection[str] | None = None) -> Q:
    """Return the condition that a task has gold for some question, from one of these sources."""
    return Q(gold_count__gt=0) if sources is None else _having(Q(source__in=sources))


def answerable(project: Project, sources: Collection[str] = Gold.Source.values) -> Q:
    """Return the condition that a task has gold which a worker could get right today.

    Its question must still be asked, and none of its gold may name a choice that is retired.
    """
    form = project.form
    found = _having(Q(source__in=sources, question__in=[question.id for question in form.asked]))
    for question in form.asked:
        if retired := set(question.allowed) - set(question.offered):
            cells = project.gold.filter(question=question.id).values_list("cell", flat=True)
            naming = [cell for cell in cells.distinct() if retired & set(question.names(cell))]
            unreachable = _having(Q(OneOf(F("cell"), naming), question=question.id))
            found &= ~(unreachable & Task.shares_choices(question))
    return found


def hidden(project: Project) -> Q:
    """Return the condition that a task is mixed into workers' own tasks, to check them."""
    return answerable(project, Gold.CHECKING) & Q(practice=False)


def _having(condition: Q) -> Q:
    # The count lets an index find the few tasks that have any gold.
    return Q(Exists(Gold.objects.filter(condition, task=OuterRef("pk"))), gold_count__gt=0)
