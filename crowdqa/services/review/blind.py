"""Answering tasks without seeing their results, for audits and certifications alike."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypeVar

from ...kinds import Question
from ...models import FrozenResult, Gold, Project, Task
from ..errors import ConflictError, InvalidError
from ..forms import shorthand
from ..tasks import gold
from . import claims, decisions

Item = TypeVar("Item", bound=FrozenResult)


def question_of(project: Project, question: Question | None) -> Question:
    """Return the question to check: the one given, or else the one that shorthand stands for."""
    question = question or shorthand.inferred_question(project.form)
    if not question.inferred:
        raise InvalidError("question", f"{question.name!r} is not inferred, so it has no accuracy.")
    return question


def take_first(items: Iterable[Item], project: Project, user: Any) -> Item | None:
    """Claim and return the first item whose task no colleague has."""
    for item in items:
        if item.task_id and claims.take(project, item.task_id, user):
            return item
    return None


def check_is_free(item: Item, user: Any) -> None:
    if item.answered and item.auditor not in ("", user.get_username()):
        raise ConflictError(
            f"{item.auditor} answered this task first, so your answer was not saved."
        )


def record(
    *,
    item: Item,
    task: Task,
    question: int,
    choice: Any,
    user: Any,
    source: Gold.Source,
    shown_at: datetime | None,
) -> None:
    """Record a blind answer.

    It becomes gold, unless someone has given the task gold since it was drawn. An empty `choice`
    says that the reviewer can't tell, and takes any earlier answer back.
    """
    if choice != "":
        known = decisions.lock(task).get(question, gold.Known())
        item.answer = decisions.checked(task, {question: choice}, shown_at)[question]
        if not known.cell or known.source in (source, Gold.Source.CONSENSUS):
            answers = {question: choice}
            decisions.decide(
                task=task, answers=answers, user=user, source=source, shown_at=shown_at
            )
    else:
        item.answer = ""
        own = decisions.undoable(task.project, user, source)
        for decision in own.filter(task=task, question=question):
            decisions.undo(decision=decision)
    item.answered, item.auditor = True, user.get_username()
    item.save(update_fields=["answered", "answer", "auditor"])
