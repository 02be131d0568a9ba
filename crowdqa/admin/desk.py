"""A project's own pages in the admin: its overview, invitations and exports."""

from collections.abc import Callable
from typing import Any

from django.contrib.admin import ModelAdmin
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST, require_safe

from .. import downloads
from ..models import Consensus, Project
from ..services import exports, progress, recruiting
from . import importing
from .forms import ExportForm
from .pages import project_page

_LATEST = 8


def urls(model_admin: ModelAdmin) -> list[URLPattern]:
    def route(pattern: str, view: Callable[..., HttpResponseBase]) -> URLPattern:
        def with_project(request: HttpRequest, pk: int, **arguments: Any) -> Any:
            vars(request)["current_app"] = model_admin.admin_site.name
            vars(request)["admin_context"] = model_admin.admin_site.each_context(request)
            return view(
                request, get_object_or_404(model_admin.get_queryset(request), pk=pk), **arguments
            )

        guarded = model_admin.admin_site.admin_view(with_project)
        return path(f"<int:pk>/{pattern}", guarded, name=f"crowdqa_project_{view.__name__}")

    return [
        route("overview/", overview),
        route("invite/", invite),
        route("export/", export),
        route("archive/", archive),
        route("import/", importing.upload),
        route("import/<int:upload_id>/", importing.preview),
    ]


@require_safe
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    state = progress.of(project)
    labelled = project.consensuses.exclude(label="").select_related("task").defer("state", "belief")
    context = {
        "progress": state,
        "settled": state.tasks - state.open,
        "reasons": [
            (Consensus.Closed(reason).label, count)
            for reason, count in sorted(state.closed.items())
        ],
        "per_task": state.labels / max(state.tasks, 1),
        "latest": labelled.filter(
            task__in=list(project.labels.order_by("-pk").values_list("task", flat=True)[:_LATEST])
        ),
        "paused": project.workers.exclude(paused="")[:_LATEST],
        "invitations": [
            request.build_absolute_uri(reverse("crowdqa:join", args=[invitation.code]))
            for invitation in project.invitations.all()
        ],
        "export_form": ExportForm(),
    }
    return project_page(request, project, "overview", project.name, context)


@require_POST
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    recruiting.invite(project=project)
    return redirect("admin:crowdqa_project_overview", project.pk)


@require_safe
def export(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = ExportForm(request.GET)
    if not form.is_valid():
        return HttpResponse(form.errors.as_text(), content_type="text/plain", status=400)
    chosen = dict(form.cleaned_data)
    return downloads.table(
        project, chosen.pop("table"), chosen.pop("format"), exports.Filters(**chosen)
    )


@require_safe
def archive(request: HttpRequest, project: Project) -> HttpResponseBase:
    return downloads.archive(project)
