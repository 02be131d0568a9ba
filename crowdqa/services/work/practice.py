"""Practice tasks: gold that workers try, and are then told, before real work."""

import random
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from ...db import queries
from ...kinds import Cells, cells_as_json
from ...models import Project, Task, Worker
from ..forms import choices
from ..ledger import seen
from ..tasks import gold
from . import leases, submissions

BEFORE_WORK = 10
# A refresher comes from 2 to 5 tasks after a wrong answer, so that it doesn't reveal which task was
# hidden gold.
_AFTER_A_MISS = (2, 5)


def tasks_of(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(gold.answerable(project), practice=True)


def next_task(worker: Worker) -> Task | None:
    """Return the practice task that the worker must try before going on, if there is one."""
    if not queries.rows("any_practice", project=worker.project_id):
        return None
    tried_at = worker.practice_answers.filter(task=OuterRef("pk")).values("answered_at")
    # Someone who met it as hidden gold could go back and change their label.
    unmet = seen.not_by(worker, tasks_of(worker.project))
    rows = unmet.annotate(tried_at=Subquery(tried_at))
    for task in rows.order_by("pk")[:BEFORE_WORK]:
        if vars(task)["tried_at"] is None:
            return task
    due = worker.practice_due
    if due is not None and worker.project.practice_after_miss and worker.spent >= due:
        return rows.order_by(F("tried_at").asc(nulls_first=True), "pk").first()
    return None


@transaction.atomic
def answer(*, worker: Worker, task: Task, answers: Mapping[int, Any] | None) -> Cells:
    """Store the answers to a practice task, and return them as cells.

    `answers` is None for a task that didn't load, which is then passed over.
    """
    choices.lock_and_refresh(project=task.project)
    cells = {} if answers is None else submissions.checked(task, answers, None, drop_hidden=True)
    values = {"answers": cells_as_json(cells), "answered_at": timezone.now()}
    worker.practice_answers.update_or_create(task=task, defaults=values)
    worker.alone().update(practice_due=None)
    leases.restart_clock(worker_id=worker.pk)
    return cells


def note_label(*, worker: Worker, task: Task, cells: Cells) -> None:
    """Schedule a practice task if this label got hidden gold wrong."""
    if worker.project.practice_after_miss and any(
        key in cells and not task.form.by_id[key].agrees(cells[key], known.cell)
        for key, known in gold.of(task).items()
    ):
        due = F("spent") + random.randint(*_AFTER_A_MISS)
        worker.alone().filter(practice_due=None, project=task.project_id).update(practice_due=due)
