"""The labelling screen: a task, or the reason that there is none."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from ..kinds import Cells
from ..models import Assignment, Flag, Task, Visit, Worker
from ..models.review import MAX_NOTE_LENGTH
from ..services.ledger import money
from ..services.people import comments, visits
from ..services.tasks import marked_content, private_media
from ..services.work import assignments, history, practice, routing, submissions, suggestions
from ..services.work.eligibility import NoWork
from ..web import answer_form, guidelines, identity, task_display
from . import teaching, testing
from .page import by_script, with_outcome

# Reasons for no work that may pass by themselves.
TEMPORARY = (NoWork.WAITING, NoWork.STOPPED)
# The seconds until a page without work asks again. A requester can lift the other reasons too.
_SOON, _NOW_AND_THEN = 4, 15


def next_task(
    request: HttpRequest,
    worker: Worker,
    problem: str = "",
    status: int = 200,
    *,
    between_tasks: bool = False,
) -> HttpResponse:
    """Show what comes next. A comment is shown only `between_tasks`, so that it interrupts none."""
    if teaching.needs_consent(worker):
        context = {**teaching.consent(worker), "problem": problem}
        return _render(request, worker, None, context, status)
    if between_tasks and (comment := comments.next_unread(worker)):
        comment.task.project = worker.project
        swapped = submissions.is_swapped(worker.pk, comment.task)
        subject = _subject(worker, comment.task, swapped=swapped)
        context = {"subject": subject, "comment": teaching.comment(comment, swapped=swapped)}
        return _render(request, worker, visits.latest(worker), context)
    # The script shows the task that was sent ahead as soon as it sends an answer.
    sees_upcoming = by_script(request) and request.method == "POST"
    held = assignments.assign(worker=worker, ready=False, sees_upcoming=sees_upcoming)
    visit = visits.latest(worker)
    if isinstance(held, NoWork):
        seen_all = (
            held is NoWork.WAITING and worker.project.ledger.tasks and routing.has_seen_all(worker)
        )
        is_done = seen_all and not assignments.skipped(worker).exists()
        if visit and (is_done or held not in (*TEMPORARY, NoWork.TEST_AHEAD)):
            visits.end(visit=visit)
        context = {
            "no_work": held.value,
            "visiting": bool(visit),
            "seen_all": seen_all,
            **_prolific_outcome(visit),
        }
        if held in (NoWork.WAITING, NoWork.FINISHED):
            context["skipped"] = (
                not (visit and visit.outcome) and assignments.skipped(worker).count()
            )
        context.update(
            testing.terms(worker) if held is NoWork.TEST_AHEAD else testing.outcome(worker)
        )
        if not any(context.get(name) for name in ("code", "result", "terms")):
            context["looks_again"] = _SOON if held in TEMPORARY else _NOW_AND_THEN
    elif held.task.project.traits.scores_people:
        testing.note_origin(request, held)
        context = {**_task_context(worker, held), **testing.progress(held), "flag_reasons": None}
    elif not (context := teaching.changes(worker) or _practice_context(worker)):
        context = _labelling_context(request, worker, held)
    return _render(request, worker, visit, {**context, "problem": problem}, status)


def _labelling_context(request: HttpRequest, worker: Worker, held: Assignment) -> dict[str, Any]:
    """Describe the task in hand. The script also gets the next, to show once this is answered."""
    edition = submissions.edition(held.task)
    if request.headers.get("Crowdqa-Showing") == edition:
        context = {**_tools_context(worker, held), "edition": edition, "is_showing": True}
    else:
        context = _with_earlier_answers(worker, held, _task_context(worker, held))
    if by_script(request) and (upcoming := assignments.choose_upcoming(worker=worker)):
        ahead = {**_card_context(worker, upcoming.task), "action": _action(worker, upcoming)}
        context["ahead"] = _with_earlier_answers(worker, upcoming, ahead)
    return {**context, "wants_ahead": not by_script(request)}


def _with_earlier_answers(
    worker: Worker, lease: Assignment, context: dict[str, Any]
) -> dict[str, Any]:
    # A label can lack an answer only if there are several questions.
    if len(worker.project.form) == 1 or not (before := history.given_before([lease])):
        return context
    return {**context, **_card_context(worker, lease.task, before[lease.task_id]), "again": True}


def earlier_task(request: HttpRequest, worker: Worker, held: Assignment) -> HttpResponse:
    """Show a task that was answered or skipped, so that the worker can change that."""
    before = history.given_before([held]).get(held.task_id, {})
    context = teaching.changes(worker) or {
        **_task_context(worker, held, before),
        "earlier": True,
        "current": next(iter(before.values()), None),
    }
    return _render(request, worker, visits.latest(worker), context)


def refused(
    request: HttpRequest,
    worker: Worker,
    held: Assignment | Task,
    typed: Mapping[int, Any],
    problems: Mapping[str, str],
) -> HttpResponse:
    """Show the same task again, with what was typed and what is wrong. A bare task is practice."""
    if isinstance(held, Task):
        task, context = held, _practice_of(worker, held)
    else:
        task, context = held.task, _task_context(worker, held)
    if not (shown := context["answer_form"]):
        return next_task(request, worker, " ".join(problems.values()), 422)
    titles = {question.name: guidelines.plain_title(question) for question in task.form}
    context["problem"] = " ".join(f"{titles[name]}: {text}" for name, text in problems.items())
    context["replaces"] = request.POST.get("replaces", "")
    context["answer_form"] = answer_form.of(
        task, typed, problems, swapped=shown.swapped, suggested=shown.suggested
    )
    return _render(request, worker, visits.latest(worker), context, 422)


def gone(request: HttpRequest, worker: Worker) -> HttpResponse:
    problem = _("The task was edited, deleted or taken back after this page had shown it.")
    context = {"no_work": "gone", "problem": problem}
    return _render(request, worker, visits.latest(worker), context, 404)


def feedback(request: HttpRequest, worker: Worker, task: Task, cells: Cells) -> HttpResponse:
    context = {"subject": _subject(worker, task), **teaching.feedback(task, cells)}
    return _render(request, worker, visits.latest(worker), context)


def _practice_context(worker: Worker) -> dict[str, Any]:
    return _practice_of(worker, task) if (task := practice.next_task(worker)) else {}


def _practice_of(worker: Worker, task: Task) -> dict[str, Any]:
    action = reverse("crowdqa:practice", args=[worker.project.slug, task.pk])
    edits = marked_content.edit_count(task)
    return {
        "practice": True,
        "action": f"{action}?edits={edits}" if edits else action,
        "subject": _subject(worker, task),
        "answer_form": answer_form.of(task),
    }


def _prolific_outcome(visit: Visit | None) -> dict[str, Any]:
    if not (visit and (code := visits.code_of(visit))):
        return {}
    return {"completed": visit.outcome != Visit.Outcome.SCREENED_OUT, "code": code}


def _task_context(worker: Worker, held: Assignment, before: Cells | None = None) -> dict[str, Any]:
    return {**_tools_context(worker, held), **_card_context(worker, held.task, before)}


def _tools_context(worker: Worker, held: Assignment) -> dict[str, Any]:
    return {
        "assignment_id": held.pk,
        "action": _action(worker, held),
        "flag_reasons": Flag.Reason.choices,
        "note_length": MAX_NOTE_LENGTH,
    }


def _action(worker: Worker, held: Assignment) -> str:
    return reverse("crowdqa:assignment", args=[worker.project.slug, held.pk])


def _card_context(worker: Worker, task: Task, before: Cells | None = None) -> dict[str, Any]:
    swapped = submissions.is_swapped(worker.pk, task)
    form, cells, suggested = task.form, dict(before or {}), {}
    for pk, cell in suggestions.of([task]).get(task.pk, {}).items():
        if form.by_id[pk].starts_from_suggestion:
            if pk in cells:  # The worker's own earlier answer is filled in instead.
                continue
            cells[pk] = cell
        suggested[pk] = form.by_id[pk].describe(cell, swapped=swapped)
    values = answer_form.values_of(form, cells)
    return {
        "edition": submissions.edition(task),
        "replaces": submissions.seal(task.project, before or {}),
        "suggestion": next(iter(suggested.values()), ""),  # A row of buttons has only one.
        "subject": _subject(worker, task, swapped=swapped),
        "answer_form": answer_form.of(task, values, swapped=swapped, suggested=suggested),
    }


def _subject(worker: Worker, task: Task, *, swapped: bool = False) -> task_display.TaskDisplay:
    name = PurePath(task.file.name or "").name
    if not name and any(private_media.is_private(getattr(task, one)) for one in Task.URLS):
        name = submissions.ticket(task.pk)
    return task_display.for_page(
        task, name and reverse("crowdqa:file", args=[worker.project.slug, name]), swapped=swapped
    )


def _render(
    request: HttpRequest,
    worker: Worker,
    visit: Visit | None,
    context: dict[str, Any],
    status: int = 200,
) -> HttpResponse:
    project, recent = worker.project, history.on_offer(worker)
    ids = [answer.pk for answer in recent]
    older = ids[ids.index(context["assignment_id"]) + 1 :] if context.get("earlier") else ids
    context = {
        **context,
        "name": project.name,
        "slug": project.slug,
        "worker_name": worker.name,
        "version": project.guidelines_version,
        "history": recent,
        "work_url": reverse("crowdqa:work", args=[project.slug]),
        "just_passed": worker.tested_by and not recent and not worker.trusted,
        "undo_id": older[0] if older else None,
        **_own_progress(worker, visit),
    }
    if by_script(request):
        return with_outcome(render(request, "crowdqa/screen.html", context, status=status))
    context["worker_ids"] = " ".join(identity.ids_of(worker))
    context["instructions"] = guidelines.in_full(project)
    return render(request, "crowdqa/work.html", context, status=status)


def _own_progress(worker: Worker, visit: Visit | None) -> dict[str, Any]:
    """Return the worker's progress towards a visit's quota, or towards the cap if there is one."""
    (done, earned), goal = money.earnings(worker), worker.project.worker_cap
    if visit and visit.invitation:
        done, goal = max(done - visit.spent_before, 0), visit.invitation.quota
    return {"done": done, "goal": goal, "earned": earned}
