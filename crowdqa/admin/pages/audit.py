"""The blind audit. Its pages show a task and its choices, and nothing that the crowd said."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from ...models import Project, SampleItem
from ...services.errors import ConflictError, InvalidError
from ...services.review import audits, checking
from ...services.samples import drawing
from . import blind, frame


@require_http_methods(["GET", "HEAD", "POST"])
def audit(request: HttpRequest, project: Project) -> HttpResponse:
    present = audits.under_way(project)
    if request.method == "POST":
        size = request.POST.get("size", "")[:9]
        try:
            if "finish" not in request.POST:
                by_id = {str(question.id): question for question in project.form}
                question = by_id.get(request.POST.get("question", ""))
                audits.start(
                    project=project,
                    size=int(size) if size.isdecimal() else 0,
                    question=question,
                    user=request.user,
                )
            elif present and request.POST.get("audit", str(present.pk)) == str(present.pk):
                audits.finish(audit=present)
            else:
                messages.warning(request, "That audit had already ended.")
        except (ConflictError, InvalidError) as error:
            messages.error(request, str(error))
        return redirect(request.path)
    if present and (item := checking.take_next(present.items.all(), project, request.user)):
        return _item_page(request, project, item)
    context = {
        "present": present,
        "previous": present and checking.answered_by(present.items.all(), request.user).last(),
        "with_others": present and audits.unanswered(present).count(),
        "results": audits.results(project),
        "most": drawing.MOST_TASKS,
    }
    return frame.project_page(request, project, "audit", "Audit", context)


@require_http_methods(["GET", "HEAD", "POST"])
def audit_item(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    item = get_object_or_404(SampleItem, sample__in=audits.of(project), pk=item_id)
    if request.method == "POST":
        choice = blind.posted(request, project, item.sample.question)
        try:
            checking.answer(
                item=item, choice=choice, user=request.user, shown_at=frame.shown_at(request)
            )
        except (ConflictError, InvalidError) as error:
            messages.error(request, str(error))
    elif (
        not item.sample.finished and item.answered and item.reviewer == request.user.get_username()
    ):
        return _item_page(request, project, item)
    return redirect(frame.url("audit", project))


def _item_page(request: HttpRequest, project: Project, item: SampleItem) -> HttpResponse:
    if item.task is None:
        return redirect(frame.url("audit", project))
    items, here = item.sample.items, frame.url("audit", project)
    own = checking.answered_by(items.all(), request.user)
    previous = (own.filter(answered_at__lt=item.answered_at) if item.answered_at else own).last()
    return blind.page(
        request,
        item.task,
        item.sample.question,
        item.answer,
        of="audit",
        action=f"{here}{item.pk}/",
        back=previous and f"{here}{previous.pk}/",
        done=items.filter(answered=True).count(),
        size=items.count(),
        present=item.sample,
    )
