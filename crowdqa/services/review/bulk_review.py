"""Sending a selection of tasks to review, and deciding all of them at once."""

from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from ...db.bulk import unprepared, upsert
from ...db.lookups import OneOf, adapted
from ...db.transactions import turn
from ...kinds import Cells, Question
from ...models import Consensus, Decision, Estimate, Gold, Project, ReviewRequest, Task
from ..forms import choices
from ..ledger import changes
from ..tasks import gold, referrals
from ..tasks.selections import in_batches
from ..tasks.tasks import lock


def request(*, tasks: QuerySet[Task]) -> int:
    """Put tasks in the review queue until their next decision, and return how many there are."""
    count, names = 0, ("task", "created_at", "project")
    for project, batch in in_batches(tasks):
        with turn(), unprepared():
            choices.hold_for_import(project=project)  # This keeps them from being deleted.
            now, ids = adapted(timezone.now()), _among(batch).values_list("pk", flat=True)
            rows = [(pk, now, project.pk) for pk in ids]
            upsert(ReviewRequest, names, rows, unique=names[:1], update=names[1:2])
            count += len(rows)
    return count


def withdraw(*, tasks: QuerySet[Task]) -> int:
    """Take back the requests to review these tasks, and return how many were still waiting."""
    count = 0
    for project, batch in in_batches(tasks):
        count += referrals.requested(project).filter(OneOf(F("task"), batch)).delete()[0]
    return count


def decide(*, tasks: QuerySet[Task], user: Any, cells: Cells) -> tuple[int, int]:
    """Give every task the same answers, as the user's decisions.

    Returns how many tasks have them now, and how many were left alone because the answers don't fit
    their own choices or texts. Workers' flags stay, since the user was not shown them.
    """
    done = unfit = 0
    began = timezone.now()
    for project, batch in in_batches(tasks):
        with turn(), unprepared():
            lock(project=project, task_ids=batch)
            form = project.form
            present = {
                pk: choices.renamed_since(project, form.by_id[pk], cell, began)
                for pk, cell in cells.items()
                if pk in form.by_id
            }
            contents = list(_among(batch).contents(form))
            fitting = [
                pk
                for _, pk, content in contents
                if all(_fits(form.by_id[q].for_task(content), cell) for q, cell in present.items())
            ]
            _record(project, fitting, present, user.get_username())
            done, unfit = done + len(fitting), unfit + len(contents) - len(fitting)
    return done, unfit


def _among(task_ids: list[int]) -> Any:
    return Task.objects.filter(OneOf(F("id"), task_ids))


def _fits(question: Question, cell: str) -> bool:
    try:
        gold.check(question, cell)
    except ValueError:
        return False
    return True


def _record(project: Project, task_ids: list[int], cells: Cells, reviewer: str) -> None:
    known, now, source = gold.of_tasks(task_ids), timezone.now(), Gold.Source.REVIEW
    inferred = Estimate.objects.filter(OneOf(F("task"), task_ids))
    rows = inferred.exclude(basis=Consensus.Basis.GOLD).values_list("task", "question", "label")
    results = {(task, question): label for task, question, label in rows}
    new = {(task, pk): gold.Known(cell, source) for task in task_ids for pk, cell in cells.items()}
    Decision.objects.bulk_create(
        Decision(
            task_id=task,
            question=question,
            reviewer=reviewer,
            choice=cell,
            replaced=old.cell or results.get((task, question), ""),
            undoable_in=source,
            gold_before=old.cell,
            source_before=old.source,
            created_at=now,
        )
        for (task, question), (cell, _) in new.items()
        for old in [known[task].get(question, gold.Known())]
    )
    gold.put(project, new)
    changes.tasks_changed(project_id=project.pk, task_ids=task_ids)
