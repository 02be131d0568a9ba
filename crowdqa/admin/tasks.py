"""A task's own page, where it is added, edited or deleted. The list is the data browser."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from ..models import Project, Task
from ..services.access.rights import Role
from ..services.review import explanations
from ..services.tasks import gold, selections, tasks
from ..web import downloads
from . import access
from .browser import redirects
from .pages import frame
from .project_scope import InProjectAdmin
from .task_forms import TaskForm, question_fields


@admin.register(Task)
class TaskAdmin(InProjectAdmin):
    actions = None
    # The stock widget links to the storage's own URL, where tasks' files are not served.
    formfield_overrides = {models.FileField: {"widget": forms.FileInput}}

    change_form_template = "admin/crowdqa/task.html"

    def projects(self, request: HttpRequest) -> QuerySet[Project]:
        return access.within_reach(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request, Role.REVIEWER)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request, Role.REQUESTER, obj and obj.project_id)

    def has_module_permission(self, request: HttpRequest) -> bool:
        """Leave tasks off the admin's index, since they are listed by project."""
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Lead to a project's data browser, or to the projects if the address names none."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        project = self.listed_project(request)
        if request.method == "POST":
            messages.error(request, "Nothing was done, since that page is out of date.")
        elif not project:
            messages.info(request, "Choose a project to see its tasks.")
        if not project:
            return redirect("admin:crowdqa_project_changelist")
        return redirect(redirects.target(project, request.GET))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self._file, cacheable=True)
        return [path("<int:pk>/file/", view, name="crowdqa_task_file"), *super().get_urls()]

    def _file(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        task = get_object_or_404(self.get_queryset(request), pk=pk)
        return downloads.task_file(request, task)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        declared = self._question_fields(request, obj)
        own = [name for name in self.get_fields(request, obj) if name not in declared]
        kwargs |= {"form": type("TaskForm", (TaskForm,), declared), "fields": own}
        return super().get_form(request, obj, change, **kwargs)

    def _question_fields(self, request: HttpRequest, task: Task | None) -> dict[str, Any]:
        if task:
            return question_fields(task.project, new=False)
        pk = request.POST.get("project", request.GET.get("project", ""))
        return question_fields(self._managed_project(request, pk), new=True)

    def _managed_project(self, request: HttpRequest, pk: str) -> Project | None:
        return access.managed(request).filter(pk=pk[:18]).first() if pk.isdecimal() else None

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ("known_answers",)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        content, teaching = (
            ("key", "text", "file", *Task.URLS),
            ("priority", "practice", "explanation"),
        )
        by_question = self._question_fields(request, obj)
        if obj is None:
            return ("project", *content, *by_question, *teaching)
        if not self.has_change_permission(request, obj):
            return ("known_answers",)
        return ("on_edit", *by_question, *content, *teaching, "shown")

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if kwargs.get("obj"):
            # As stored: a refused form has already changed its own copy.
            task = Task.objects.get(pk=kwargs["obj"].pk)
            context.update(
                frame.context_of(request, task.project, "Tasks"),
                task=task,
                subject=frame.subject(task),
                explanation=explanations.of(task),
            )
        return super().render_change_form(request, context, *args, **kwargs)

    def formfield_for_foreignkey(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        offered = access.managed(request)
        named = self._managed_project(request, request.GET.get("project", ""))
        # The inputs for several questions would mean something else in another project.
        if named and len(named.form) > 1:
            offered = offered.filter(pk=named.pk)
        return super().formfield_for_foreignkey(db_field, request, queryset=offered)

    def save_model(self, request: HttpRequest, obj: Task, form: Any, change: bool) -> None:
        tasks.save(
            task=obj, on_edit=form.cleaned_data.get("on_edit") or None, new_gold=form.new_gold
        )

    def lock(self, row: Task) -> None:
        tasks.lock(project=row.project, task_ids=[row.pk])

    def deletion_cost(self, rows: QuerySet) -> dict[str, Any]:
        return selections.deletion_cost(rows)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        selections.delete(tasks=queryset)

    @admin.display(description="gold")
    def known_answers(self, task: Task) -> str:
        return task.form.describe({pk: known.cell for pk, known in gold.of(task).items()})
