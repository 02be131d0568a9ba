"""Checking what a worker sends against the task's form."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.core.signing import BadSignature, Signer
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from ...kinds import Cells
from ...models import Project, Task
from ..errors import AnswersError
from ..forms import choices

_SEAL = "crowdqa.replaces"


def checked(
    task: Task, given: Mapping[int, Any], shown_at: datetime | None, *, drop_hidden: bool = False
) -> Cells:
    """Check a worker's values and return them as cells, or raise AnswersError.

    `given` has the values by their questions' ids. They may be stored only while the form stays as
    it is now. A page without scripts shows every question, so with `drop_hidden` answers to
    questions that should not have been asked are dropped instead of refused.
    """
    form, cells, problems = task.form, {}, {}
    for question in form:
        value = given.get(question.id)
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        try:
            cells[question.id] = choices.present_cell(task, question, value, shown_at)
            question.check_limits(cells[question.id])
        except ValueError as error:
            problems[question.id] = str(error)
    shown = {question.id for question in form.shown(cells)}
    for question in (question for question in form.asked if question.id not in shown):
        if drop_hidden:
            cells.pop(question.id, None)
            problems.pop(question.id, None)
        elif question.id in cells and question.shown_if:
            parent = form.by_id[question.shown_if.question].name
            answers = " or ".join(map(repr, question.shown_if.answers))
            problems[question.id] = f"It is asked only when {parent!r} is {answers}."
    for question in form.missing(cells) or ([] if cells or problems else form.asked[:1]):
        problems.setdefault(question.id, _("This needs an answer."))
    if problems:
        in_order = sorted(form, key=lambda question: question.id not in given)
        raise AnswersError({q.name: problems[q.id] for q in in_order if q.id in problems})
    return cells


def edition(task: Task) -> str:
    """Return a name for the task that changes with any edit to it, or to what is asked about it.

    It begins with the task's `ticket`, and tells a worker nothing about the task.
    """
    project = task.project
    asked = (project.questions, project.shown_columns, task.choices)
    content = (task.text, task.image, task.audio, task.video, task.file.name, task.extra)
    return ticket(task.pk) + _digest(repr((task.pk, asked, content)))


def ticket(task_id: int) -> str:
    """Return a name for the task that does not give its id away."""
    return _digest(str(task_id))


def seal(project: Project, cells: Cells) -> str:
    """Return a token of the earlier answers that a page shows, for the page to send back."""
    if not cells:
        return ""
    named_at = project.choice_edits[-1][0] if project.choice_edits else None
    return Signer(salt=_SEAL).sign_object([named_at, sorted(cells.items())])


def unseal(project: Project, token: str) -> Cells:
    """Return the answers in a token, under the names that their choices have now."""
    try:
        named_at, cells = Signer(salt=_SEAL).unsign_object(token)
    except BadSignature:
        return {}
    since = datetime.fromisoformat(named_at) if named_at else project.created_at
    return {
        pk: choices.renamed_since(project, project.form.by_id[pk], cell, since)
        for pk, cell in cells
        if pk in project.form.by_id
    }


def _digest(text: str) -> str:
    return salted_hmac("crowdqa.ticket", text, algorithm="sha256").hexdigest()[:16]


def is_swapped(worker_id: int, task: Task) -> bool:
    """Return whether the worker sees a pair's sides swapped. It is the same on every reload."""
    swaps = [
        question.may_swap(task.extra) for question in task.project.form.asked if question.sides
    ]
    if not (swaps and all(swaps)):
        return False
    return (
        salted_hmac("crowdqa.sides", f"{worker_id} {task.pk}", algorithm="sha256").digest()[0] < 128
    )
