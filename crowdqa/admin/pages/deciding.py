"""A reviewer's form for one task, which Review and the data browser both show."""

from contextlib import suppress
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from ...models import Decision, Task
from ...services.errors import AnswersError
from ...services.review import decisions, explanations, queue
from ...services.review.explanations import Answered, Explanation
from ...web import answer_form, drawings
from . import frame

# What was typed into the form, and why it was refused.
Refused = tuple[dict[int, Any], AnswersError]


def context(task: Task, refused: Refused | None = None, *, everything: bool) -> dict[str, Any]:
    """Return what the templates need in order to show a task with its form and its explanation.

    The form's address must carry the parameters in `shown`. Unless `everything` is asked for, only
    the questions that are in doubt are shown.
    """
    at, explanation = timezone.now().timestamp(), explanations.of(task)
    marks = (
        f"{one.result.question.id}-{decisions.mark(one.gold.cell)}" for one in explanation.questions
    )
    explained = _to_decide(task, explanation, everything=everything)
    cells = {one.result.question.id: one.gold.cell or one.result.label for one in explained}
    values = refused[0] if refused else answer_form.values_of(task.form, cells)
    decidable = [one.result.question for one in explained if one.result.question.inferred]
    layers = {one.result.question.id: drawings.layers(one) for one in explained}
    return {
        "task": task,
        "subject": frame.subject(task),
        "explanation": explanation,
        "explained": explained,
        "is_decidable": bool(decidable),
        "is_part": len(decidable) < sum(question.inferred for question in task.form.asked),
        "answer_form": answer_form.of(
            task, values, refused and refused[1].problems, only=decidable, layers=layers
        ),
        "current": next(iter(cells.values()), ""),  # Only a row of buttons marks it.
        "shown": {"at": at, "gold": " ".join(marks)},
    }


def _to_decide(task: Task, explanation: Explanation, *, everything: bool) -> list[Answered]:
    """Return the questions in doubt with any free-text ones, or all if none is in doubt."""
    asked = [one for one in explanation.questions if not one.result.question.retired]
    doubted = [] if everything else queue.in_doubt({task.pk: [o.result for o in asked]})[task.pk]
    if not doubted:
        return asked
    return [one for one in asked if one.result in doubted or not one.result.question.inferred]


def record(request: HttpRequest, task: Task) -> Decision | None:
    """Store what the form has posted, which is an answer or a dismissal of the flags."""
    shown = _shown(request)
    if "dismiss" in request.POST:
        return decisions.dismiss_flags(task=task, user=request.user, shown_at=shown.get("shown_at"))
    typed = answer_form.posted(task.form, request.POST)
    return decisions.decide(task=task, answers=typed, user=request.user, **shown)


def _shown(request: HttpRequest) -> dict[str, Any]:
    """Return when the reviewer's page was rendered and what gold it had, from the address."""
    with suppress(KeyError, ValueError):
        pairs = (part.split("-") for part in request.GET["gold"].split())
        gold_shown = {int(pk): mark for pk, mark in pairs}
        return {"shown_at": frame.shown_at(request), "gold_shown": gold_shown}
    return {}
