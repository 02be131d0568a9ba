"""The admin's lists of rows that belong to projects, such as tasks, workers and labels.

A list's address names its project. That is the list's scope and not one of its filters, so clearing
the filters keeps it. Without a project, the list shows the rows of all the user's projects, and is
only for looking: a bulk action always works on one project.
"""

from operator import attrgetter
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ERROR_FLAG, ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode

from ..models import Project
from . import access
from .base import RequesterAdmin
from .pages import frame
from .pages.frame import PROJECT_FILTER


class _ScopedList(ChangeList):
    def get_filters_params(self, params: Any = None) -> Any:
        given = super().get_filters_params(params)
        return {name: value for name, value in given.items() if name != PROJECT_FILTER}

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        rows = super().get_queryset(request, exclude_parameters)
        if PROJECT_FILTER not in request.GET:
            return rows
        model_admin: Any = self.model_admin
        project = model_admin.listed_project(request)
        return rows.filter(**{model_admin.project_path: project}) if project else rows.none()


class _ProjectLinks(admin.SimpleListFilter):
    """Links from the list of all projects to each project's own list."""

    title, parameter_name = "project", PROJECT_FILTER

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(model_admin.projects(request).order_by("name").values_list("pk", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset


class InProjectAdmin(RequesterAdmin):
    project_path = "project"
    change_list_template = "admin/crowdqa/project_list.html"
    change_form_template = "admin/crowdqa/project_row.html"
    delete_confirmation_template = "admin/crowdqa/project_row_delete.html"

    def projects(self, request: HttpRequest) -> QuerySet[Project]:
        return access.managed(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        own = {f"{self.project_path}__in": self.projects(request)}
        return super().get_queryset(request).filter(**own)

    def listed_project(self, request: HttpRequest) -> Project | None:
        """Return the project that the list's address names, if the user may see it."""
        if "crowdqa_listed" not in vars(request):
            pk = request.GET.get(PROJECT_FILTER, "")
            named = self.projects(request).filter(pk=pk[:18]).first() if pk.isdecimal() else None
            vars(request)["crowdqa_listed"] = named
        project: Project | None = vars(request)["crowdqa_listed"]
        return project

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _ScopedList

    def get_actions(self, request: HttpRequest, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return super().get_actions(request, *args, **kwargs) if self.listed_project(request) else {}

    def get_list_filter(self, request: HttpRequest) -> Any:
        links = () if self.listed_project(request) else (_ProjectLinks,)
        return (*links, *super().get_list_filter(request))

    def get_list_display(self, request: HttpRequest) -> Any:
        first, *rest = super().get_list_display(request)
        if self.listed_project(request):
            return (first, *rest)
        names = dict(self.projects(request).values_list("pk", "name"))

        def project(row: Any) -> str | None:
            return names.get(self._project_id(row))

        return (first, project, *rest)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Show one project's list as one of that project's tabs."""
        project, tab = self.listed_project(request), str(self.opts.verbose_name_plural).title()
        if project is None and request.method == "POST" and self.has_view_permission(request):
            refusal = "Nothing was done. An action works on one project, so choose one first."
            self.message_user(request, refusal, messages.ERROR)
            return redirect(request.path)
        if project is None:
            return super().changelist_view(request, {"title": f"{tab} of all your projects"})
        response = super().changelist_view(request, frame.context_of(request, project, tab))
        # After a filter that it can't apply, Django drops the whole query, and the project with it.
        if response.get("Location") == f"{request.path}?{ERROR_FLAG}=1":
            self.message_user(request, "That filter could not be applied.", messages.ERROR)
            return redirect(frame.list_url(str(self.opts.model_name), project))
        return response

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if found := super().get_object(request, object_id, from_field):
            self._return_to_project(request, found)
        return found

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> Any:
        self._return_to_project(request, obj)
        return super().response_add(request, obj, post_url_continue)

    def get_preserved_filters(self, request: HttpRequest) -> str:
        """Lead from a row's page back to the list that it was opened from, or to its project's."""
        return super().get_preserved_filters(request) or vars(request).get("crowdqa_return", "")

    def _return_to_project(self, request: HttpRequest, row: Any) -> None:
        query = urlencode({PROJECT_FILTER: self._project_id(row)})
        vars(request)["crowdqa_return"] = urlencode({"_changelist_filters": query})

    def _project_id(self, row: Any) -> int:
        return int(attrgetter(f"{self.project_path.replace('__', '.')}_id")(row))


class RecordAdmin(InProjectAdmin):
    """The admin of rows that may only be looked at."""

    actions = None

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_add_permission
