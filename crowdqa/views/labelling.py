"""What a worker can do. These are plain forms, which work with or without the script."""

from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ..db.lookups import matching
from ..models import Assignment, Task, Worker
from ..services.errors import AnswersError, ConflictError, InvalidError
from ..services.forms import guidelines
from ..services.people import comments, recruiting, visits
from ..services.review import flags
from ..services.tasks import marked_content
from ..services.work import (
    answers,
    assignments,
    eligibility,
    history,
    leases,
    practice,
    submissions,
)
from ..services.work.eligibility import Act, NotAllowedError
from ..web import answer_form, downloads
from ..web.identity import present_worker
from . import screen, teaching
from .page import by_script, page, with_outcome

# A file can be fetched for this many of a worker's latest tasks, and for practice and comments.
_RECENT = 200
State = Assignment.State


@page
@require_safe
def work(request: HttpRequest, slug: str) -> HttpResponse:
    is_idle = not request.headers.get("Crowdqa-Showing")
    return screen.next_task(request, present_worker(request, slug), between_tasks=is_idle)


@page
@require_safe
def session(request: HttpRequest, slug: str) -> HttpResponse:
    """Tell the script that its worker still has access, and give it a valid CSRF token."""
    present_worker(request, slug)
    return with_outcome(HttpResponse(get_token(request), content_type="text/plain"))


@page
@require_http_methods(["GET", "HEAD", "POST"])
def assignment(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Answer, skip or flag a task, or show an earlier answer so that it can be changed."""
    worker, edition = present_worker(request, slug, pk), request.POST.get("edition", "")
    slug = worker.project.slug  # It may have changed since the page was opened.
    if not (held := leases.own(worker, [pk]).get(pk) or history.by_edition(worker, edition)):
        return screen.gone(request, worker)
    in_hand, answered = (held.state == state for state in (State.LEASED, State.ANSWERED))
    changeable = not in_hand and any(row.pk == held.pk for row in history.changeable(worker))
    # In a test, the service tells a resent answer from a changed one.
    is_too_old = answered and not changeable and not held.task.project.traits.final_answers
    too_old = _("You have answered this task, and that answer can no longer be changed.")

    if request.method != "POST":
        if changeable and not eligibility.obstacle(worker, Act.CHANGE, on_pages=True):
            return screen.earlier_task(request, worker, held)
        if is_too_old:
            return screen.next_task(request, worker, too_old, 409)
        return redirect("crowdqa:work", slug)
    try:
        # With "" for the answer to replace, only the same answer can be sent again.
        _apply_form(request, worker, held, "" if is_too_old else request.POST.get("replaces"))
    except ConflictError as error:
        return screen.next_task(request, worker, too_old if is_too_old else str(error), 409)
    except AnswersError as error:
        typed = answer_form.posted(held.task.form, request.POST)
        return screen.refused(request, worker, held, typed, error.problems)
    except InvalidError as error:
        return screen.next_task(request, worker, error.message, 422)
    if "unloaded" in request.POST:
        problem = _("The last task did not load, so it was reported and you were moved on.")
        return screen.next_task(request, present_worker(request, slug), problem)
    if in_hand and by_script(request) and not request.POST.keys() & {"flag", "skip"}:
        # An answer in time changes none of the worker's counters, so they need not be read again.
        return screen.next_task(request, worker)
    return _show_next(request, slug)


def _own(worker: Worker) -> QuerySet[Assignment]:
    """Return the worker's assignments, with those of their qualification tests."""
    return Assignment.objects.filter(
        worker__in=[worker.pk, *worker.attempts.values_list("pk", flat=True)]
    )


def _apply_form(
    request: HttpRequest, worker: Worker, held: Assignment, replaces: str | None
) -> None:
    given = request.POST
    if "flag" in given:
        flags.add(assignment=held, reason=given["flag"], note=given.get("note", "").strip())
    elif "skip" in given:
        assignments.skip(assignment=held)
    else:
        read = worker.guidelines_read if held.task.project.traits.closes_tasks else None
        cells = answers.store(
            assignment=held,
            answers=answer_form.posted(held.task.form, given),
            swapped="swapped" in given,
            assisted="assisted" in given,  # Only the page knows what it showed.
            seconds=_timed(given.get("milliseconds", "")),
            drop_hidden=True,
            version_read=read,
            replaces=replaces,
            ends_leases=True,
        )
        practice.note_label(worker=worker, task=held.task, cells=cells)


def _timed(milliseconds: str) -> float | None:
    """Read how long an answer took. The script sends that if the answer had to wait its turn."""
    return int(milliseconds[:9]) / 1000 if milliseconds.isdecimal() else None


@page
@require_POST
def practise(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    worker = present_worker(request, slug)
    # Only one that was due, or was tried before, so that nobody can look ahead.
    due = practice.next_task(worker)
    tried = practice.tasks_of(worker.project).filter(pk=pk, practice_answers__worker=worker)
    task = due if due and due.pk == pk else tried.first()
    if reason := eligibility.obstacle(worker, Act.ANSWER, on_pages=True):
        return screen.next_task(request, worker, str(NotAllowedError(reason)), 409)
    if task is None and not worker.project.tasks.filter(pk=pk).exists():
        return screen.gone(request, worker)
    if task is None:
        return screen.next_task(request, worker, _("That practice task is no longer due."), 409)
    if request.GET.get("edits", "0") != str(marked_content.edit_count(task)):
        edited = _("The task was edited or deleted, so this answer was not stored.")
        return screen.next_task(request, worker, edited, 409)
    typed = answer_form.posted(task.form, request.POST)
    try:
        given = None if "unloaded" in request.POST else typed
        cells = practice.answer(worker=worker, task=task, answers=given)
    except AnswersError as error:
        return screen.refused(request, worker, task, typed, error.problems)
    return screen.feedback(request, worker, task, cells) if cells else _show_next(request, slug)


@page
@require_POST
def agree(request: HttpRequest, slug: str) -> HttpResponse:
    """Record that the worker consents, or has read a version of the guidelines."""
    worker, version = present_worker(request, slug), request.POST.get("version", "")
    if "consents" in request.POST:
        edition = recruiting.consent_edition(worker.project)
        # The text may have changed again while the page was open.
        if request.POST.get("consent_edition", edition) == edition:
            recruiting.consent(worker=worker)
            leases.restart_clock(worker_id=worker.pk)
    elif version.isdecimal() and not teaching.needs_consent(worker):
        guidelines.mark_read(worker=worker, version=int(version[:9]))
        leases.restart_clock(worker_id=worker.pk)
    return _show_next(request, slug)


@page
@require_POST
def read(request: HttpRequest, slug: str) -> HttpResponse:
    """Record that the worker has read a comment."""
    worker, pk = present_worker(request, slug), request.POST.get("comment", "")
    if pk.isdecimal():
        comments.mark_read(worker=worker, ids=[int(pk[:18])])
        leases.restart_clock(worker_id=worker.pk)
    if by_script(request):
        return screen.next_task(request, present_worker(request, slug), between_tasks=True)
    return redirect("crowdqa:work", slug)


@page
@require_POST
def take_up_skipped(request: HttpRequest, slug: str) -> HttpResponse:
    worker = present_worker(request, slug)
    assignments.undo_skips(project=worker.project, skips=assignments.skipped(worker))
    return _show_next(request, slug)


@page
@require_POST
def begin(request: HttpRequest, slug: str) -> HttpResponse:
    """Start a test's clock. Only a person's own act does so, never a page that reloads itself."""
    if not teaching.needs_consent(worker := present_worker(request, slug)):
        assignments.assign(worker=worker)
    return _show_next(request, slug)


@page
@require_POST
def finish(request: HttpRequest, slug: str) -> HttpResponse:
    """End a visit from Prolific short of its quota, if there is no work or no consent."""
    worker = present_worker(request, slug)
    visit = visits.latest(worker)
    if visit and (
        teaching.needs_consent(worker)
        or assignments.assign(worker=worker, ready=False) in screen.TEMPORARY
    ):
        visits.end(visit=visit)
    return _show_next(request, slug)


def _show_next(request: HttpRequest, slug: str) -> HttpResponse:
    # The script takes the next task from this response, which saves it a round trip.
    if by_script(request):
        return screen.next_task(request, present_worker(request, slug))
    return redirect("crowdqa:work", slug)


@page
@require_safe
def file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """Serve a task's file by its random stored name or its ticket, which say nothing about it."""
    worker = present_worker(request, slug)
    recent = _own(worker).order_by("-leased_at").values_list("task", flat=True)[:_RECENT]
    commented = worker.comments.filter(read_at=None).values_list("task", flat=True)
    shown = Q(pk__in=[*recent, *(commented if worker.has_comments else ())]) | Q(
        project=worker.project, practice=True
    )
    own = Task.objects.filter(shown).only("file", "project", *Task.URLS)
    if "." in name:
        task = matching(own, file__endswith=f"/{name}").first()
    else:
        task = next((one for one in own if submissions.ticket(one.pk) == name), None)
    if not task:
        raise Http404("You have no task with this file.")
    return downloads.task_file(request, task)
