"""Acting on a selection of tasks, of any size."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from ...db.bulk import batched, unprepared
from ...db.transactions import turn
from ...models import Assignment, Consensus, Estimate, Gold, Label, Ledger, Project, Task
from ...models.kinds import Kind
from ..forms import choices
from ..ledger import caps, changes, money
from . import audiences, gold, made_pairs, media, relabelling
from .tasks import lock


def with_consensus(tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Keep the tasks that have a question with a result and no gold."""
    return tasks.filter(Exists(_results_without_gold().filter(task=OuterRef("pk"))))


def _results_without_gold() -> QuerySet[Estimate]:
    known = Gold.objects.filter(task=OuterRef("task"), question=OuterRef("question"))
    inferred = Estimate.objects.exclude(label="").exclude(basis=Consensus.Basis.GOLD)
    return inferred.filter(~Exists(known), applies=True)


def adopt_consensus(*, tasks: QuerySet[Task]) -> int:
    """Make each result gold where there is no gold yet. Returns the number of tasks changed."""
    changed = 0
    for project, batch in in_batches(with_consensus(tasks)):
        with turn(), unprepared():
            lock(project=project, task_ids=batch)
            found = _results_without_gold().filter(task__in=batch)
            adopted = {
                (task, question): gold.Known(cell, Gold.Source.CONSENSUS)
                for task, question, cell in found.values_list("task", "question", "label")
            }
            gold.put(project, adopted)
            changed += len({task for task, _ in adopted})
            changes.tasks_changed(project_id=project.pk, task_ids=batch)
    return changed


def clear_gold(*, tasks: QuerySet[Task]) -> None:
    for project, batch in in_batches(tasks.filter(gold.on_any())):
        with turn(), unprepared():
            lock(project=project, task_ids=batch)
            gold.remove(Gold.objects.filter(task__in=batch))
            changes.tasks_changed(project_id=project.pk, task_ids=batch)


def _set_all(tasks: QuerySet[Task], only: Q, **fields: object) -> int:
    changed = 0
    for project, batch in in_batches(tasks.filter(only)):
        with turn(), unprepared():
            lock(project=project)
            changed += Task.objects.filter(only, pk__in=batch).update(**fields)
            changes.tasks_changed(project_id=project.pk, task_ids=batch)
    return changed


def set_practice(*, tasks: QuerySet[Task], practice: bool) -> int:
    """Mark or unmark tasks as practice, and return how many changed.

    Only gold tasks of a labelling project can be practice.
    """
    able = gold.on_any() & Q(project__kind=Kind.LABELLING) if practice else Q()
    return _set_all(tasks, able & ~Q(practice=practice), practice=practice)


def set_priority(*, tasks: QuerySet[Task], priority: int) -> int:
    changed = 0
    for project, batch in in_batches(tasks):
        with turn(), unprepared():
            lock(project=project)
            Ledger.objects.filter(pk=project.pk).update(prioritised=True)
            changed += Task.objects.filter(pk__in=batch).update(priority=priority)
            Consensus.objects.filter(pk__in=batch).update(priority=priority)
            if audiences.follow_tasks(project=project, task_ids=batch):
                audiences.follow_people(project=project)
    return changed


def relabel(*, tasks: QuerySet[Task], before: int | None = None) -> int:
    """Have tasks labelled again, and return how many labels were set aside."""
    if before is not None:
        old = Label.objects.filter(relabelling.older_than(before), task=OuterRef("pk"))
        tasks = tasks.filter(Exists(old))
    set_aside = 0
    for project, batch in in_batches(tasks):
        with turn(), unprepared():
            lock(project=project)
            set_aside += relabelling.start_over(project=project, task_ids=batch, before=before)
    return set_aside


def deletion_cost(tasks: QuerySet[Task]) -> dict[str, Any]:
    """Return what deleting these tasks would remove, and what would stay owed."""
    labels = Label.objects.filter(task__in=tasks.values("pk"))
    paid = {"money that stays owed for them": money.paid_for(labels)}
    return {"tasks": tasks.count(), "labels": labels.count(), **paid}


def delete(*, tasks: QuerySet[Task]) -> None:
    """Delete tasks with their labels. What those labels cost stays spent and owed."""
    for project, batch in in_batches(tasks):
        with turn(), unprepared():
            # This keeps any prediction from arriving meanwhile.
            choices.hold_for_import(project=project)
            # A job that is writing these tasks' results must not go on.
            changes.restart_job(project_id=project.pk)
            leases = Assignment.objects.filter(task__in=batch)
            caps.release(project_id=project.pk, leases=leases, state=Assignment.State.EXPIRED)
            money.keep_owed(labels=Label.objects.filter(task__in=batch))
            made_pairs.note_deleted(project=project, task_ids=batch)
            doomed = Task.objects.filter(pk__in=batch)
            media.discard(names=list(doomed.exclude(file="").values_list("file", flat=True)))
            deleted = doomed.only("pk").delete()[1].get(Task._meta.label, 0)
            Ledger.objects.filter(pk=project.pk).update(tasks=F("tasks") - deleted)


def in_batches(tasks: QuerySet[Task]) -> Iterator[tuple[Project, list[int]]]:
    """Yield the tasks' ids in batches, each with its project.

    Callers give each batch its own transaction, so that a huge selection holds up nobody.
    """
    for project in Project.objects.filter(pk__in=tasks.values("project")):
        ids = list(tasks.filter(project=project).values_list("pk", flat=True))
        for batch in batched(ids):
            yield project, batch
