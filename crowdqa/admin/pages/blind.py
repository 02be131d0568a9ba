"""The screen of every random check: a task and its question, and nothing of its result."""

import time
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from ...models import Project, SampleItem, Task
from ...web import answer_form, guidelines
from . import frame


def page(
    request: HttpRequest, task: Task, question_id: int, answer: str, *, of: str, **context: Any
) -> HttpResponse:
    """Render the screen for one task. It uses the template `{of}_item`, such as `checks_item`."""
    question = task.form.by_id[question_id]
    values = answer_form.values_of(task.form, {question.id: answer})
    action = context["action"]
    context |= {
        "instructions": guidelines.in_full(task.project),
        "subject": frame.subject(task),
        "action": f"{action}{'&' if '?' in action else '?'}at={time.time()}",
        "current": answer,
        "answer_form": answer_form.of(task, values, only=[question]),
    }
    return frame.project_page(request, task.project, f"{of}_item", of.title(), context)


def previous(own: QuerySet[SampleItem], item: SampleItem) -> SampleItem | None:
    """Return which of a user's answers, in the order given, Undo leads to from this item."""
    return (own.filter(answered_at__lt=item.answered_at) if item.answered_at else own).last()


def posted(request: HttpRequest, project: Project, question_id: int) -> Any:
    """Return the posted answer. It is "" for "I can't tell", and None if the form was blank."""
    typed = answer_form.posted(project.form, request.POST).get(question_id)
    return request.POST.get("label", typed)
