"""The routes of a project's pages."""

from importlib.util import resolve_name
from typing import Any

from django.contrib.admin import AdminSite
from django.db.transaction import non_atomic_requests
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.module_loading import import_string

from ...services.access import rights
from .catalogue import CACHEABLE, PAGES, READ_SNAPSHOTS, Page


def patterns(site: AdminSite) -> list[URLPattern]:
    return [_pattern(site, page) for page in PAGES if page.route]


def _pattern(site: AdminSite, page: Page) -> URLPattern:
    view = import_string(
        resolve_name(page.view if page.view.startswith(".") else f".{page.view}", __package__)
    )

    def with_project(request: HttpRequest, pk: int, **arguments: Any) -> Any:
        allowed = rights.projects(request.user, page.role).select_related("ledger", "model_state")
        project = get_object_or_404(allowed, pk=pk)
        if not page.is_in(project):
            raise Http404("This kind of project has no such page.")
        vars(request).update(current_app=site.name, admin_context=site.each_context(request))
        return view(request, project, **arguments)

    guarded = site.admin_view(with_project, cacheable=page.name in CACHEABLE)
    if page.name in READ_SNAPSHOTS:
        guarded = non_atomic_requests(guarded)
    return path(f"<int:pk>/{page.route}", guarded, name=f"crowdqa_project_{page.name}")
