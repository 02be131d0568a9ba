"""What a worker has answered lately."""

import json
from typing import NamedTuple

from ...db import queries
from ...kinds import Cells, cells_from_json
from ...models import Assignment, Label, Worker
from . import eligibility, leases, submissions

_CHANGEABLE, _SHORT, _SEARCHED = 10, 70, 1000


class EarlierAnswer(NamedTuple):
    pk: int  # The assignment's id.
    excerpt: str
    said: str | None  # The answer as it is shown, or None if the task was skipped.


def changeable(worker: Worker) -> list[EarlierAnswer]:
    """Return the answers and skips that a worker's own page lets them change, latest first."""
    if worker.project.traits.final_answers:
        return []
    form = worker.project.form

    def said(answers: str | None, swapped: bool) -> str | None:
        cells = cells_from_json(json.loads(answers or "{}"))
        return _short(form.describe(cells, swapped=bool(swapped))) or None

    rows = queries.rows("history", worker=worker.pk, most=_CHANGEABLE)
    return [EarlierAnswer(pk, _short(text), said(*label)) for pk, text, *label in rows]


def on_offer(worker: Worker) -> list[EarlierAnswer]:
    """Return the answers that a page offers to change: none while a rule forbids changes."""
    is_barred = eligibility.obstacle(worker, eligibility.Act.CHANGE, on_pages=True)
    return [] if is_barred else changeable(worker)


def _short(text: str) -> str:
    return text if len(text) <= _SHORT else f"{text[: _SHORT - 1]}…"


def given_before(assignments: list[Assignment]) -> dict[int, Cells]:
    """Return what one worker has already answered on these assignments' tasks, by task id."""
    if not assignments:
        return {}
    task_ids = [one.task_id for one in assignments]
    labels = Label.objects.filter(task__in=task_ids, worker=assignments[0].worker_id)
    return {label.task_id: label.cells for label in labels}


def by_edition(worker: Worker, edition: str) -> Assignment | None:
    """Find the worker's assignment of the task that a page showed, unless it was edited since.

    A page can name an assignment that is gone though its task is not. For example, when two workers
    are merged, only one of their assignments of a task is kept.
    """
    rows = queries.rows("latest_assignments", worker=worker.pk, most=_SEARCHED) if edition else []
    pk = next((pk for pk, task in rows if edition.startswith(submissions.ticket(task))), 0)
    found = leases.own(worker, [pk]).get(pk)
    return found if found and submissions.edition(found.task) == edition else None
