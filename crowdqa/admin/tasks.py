"""The list of tasks with its actions, and a task's own page."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.text import Truncator, smart_split

from ..models import Consensus, Gold, Label, Project, Task
from ..services.access.rights import Role
from ..services.ledger import money
from ..services.review import explanations
from ..services.tasks import extra_columns, gold, selections, tasks
from ..services.work import practice
from ..templatetags.crowdqa import percent_down
from ..web import downloads
from . import access, task_columns
from .base import confirmation, is_confirmed
from .pages import frame
from .project_scope import InProjectAdmin
from .task_filters import AnswerFilter, ExtraFilter, QuestionFilter, SaidFilter, StateFilter
from .task_forms import PriorityForm, TaskForm, question_fields


def _consensus(task: Task) -> Consensus:
    return getattr(task, "consensus", None) or Consensus()


@admin.register(Task)
class TaskAdmin(InProjectAdmin):
    list_display: Any = (
        "key",
        "excerpt",
        task_columns.answers,
        "confidence",
        "label_count",
        task_columns.difficulty,
        "priority",
        "state",
    )
    list_filter = (StateFilter, ExtraFilter, QuestionFilter, AnswerFilter, SaidFilter)
    list_select_related = ("consensus",)
    search_fields = ("key", "text")
    ordering = ("pk",)
    actions = (
        "delete_selected",
        "make_gold",
        "clear_gold",
        "make_practice",
        "clear_practice",
        "set_priority",
        "relabel",
    )
    # The stock widget links to the storage's own URL, where tasks' files are not served.
    formfield_overrides = {models.FileField: {"widget": forms.FileInput}}

    change_form_template = "admin/crowdqa/task.html"

    def projects(self, request: HttpRequest) -> QuerySet[Project]:
        return access.within_reach(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request, Role.REVIEWER)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request, Role.REQUESTER, obj and obj.project_id)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return task_columns.with_results(super().get_queryset(request))

    def get_list_display(self, request: HttpRequest) -> Any:
        """Give each question a column of its own, if the list is of one project."""
        columns = list(super().get_list_display(request))
        if project := self.listed_project(request):
            at = columns.index(task_columns.answers)
            columns[at : at + 1] = task_columns.for_each_question(project.form)
        return columns

    def get_sortable_by(self, request: HttpRequest) -> Any:
        """Allow every column that has an ordering, including those made for this request."""
        return None

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        words = (word.strip('"') for word in smart_split(search_term))
        return queryset.filter(*map(extra_columns.containing, words)), False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self._file, cacheable=True)
        return [path("<int:pk>/file/", view, name="crowdqa_task_file"), *super().get_urls()]

    def _file(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        task = get_object_or_404(super().get_queryset(request), pk=pk)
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
        labels = Label.objects.filter(task__in=rows.values("pk"))
        paid = {"money that stays owed for them": money.paid_for(labels)}
        return {"tasks": rows.count(), "labels": labels.count(), **paid}

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        selections.delete(tasks=queryset)

    @admin.action(description="Mark the consensus as gold", permissions=["change"])
    def make_gold(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        selected = queryset.count()
        if request.POST.get("select_across") == "1":
            cost = {"tasks that become gold": selections.with_consensus(queryset).count()}
            warning = "Gold gets no more routed labels, and is used to check workers, at your cost."
            if page := confirmation(self, request, queryset, "Mark as gold", warning, cost):
                return page
        done = selections.adopt_consensus(tasks=queryset)
        self.message_user(
            request, f"{done} of {selected} had a consensus and no gold. It is now gold."
        )
        return None

    @admin.action(description="Remove gold", permissions=["change"])
    def clear_gold(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        keyed = queryset.filter(gold.on_any())
        decided = keyed.filter(gold.on_any(Gold.DECIDED)).count()
        # The list may be older than a reviewer's decision.
        if decided or request.POST.get("select_across") == "1":
            cost = {
                "tasks that lose their gold": keyed.count(),
                "of those, decided by reviewers": decided,
            }
            warning = "These tasks may open again, and have more labels bought."
            if page := confirmation(self, request, keyed, "Remove gold", warning, cost):
                return page
        selections.clear_gold(tasks=keyed)
        self.message_user(request, "Those tasks are left to the crowd.")
        return None

    @admin.action(description="Use their gold as practice", permissions=["change"])
    def make_practice(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        if (count := queryset.filter(gold.on_any()).count()) > practice.BEFORE_WORK:
            warning = f"Workers start with only {practice.BEFORE_WORK}. None will be hidden gold."
            if page := confirmation(
                self, request, queryset, "Use as practice", warning, {"gold tasks": count}
            ):
                return page
        done = selections.set_practice(tasks=queryset, practice=True)
        self.message_user(
            request, f"{done} had gold and became practice. Open each to give it an explanation."
        )
        return None

    @admin.action(description="Stop using as practice", permissions=["change"])
    def clear_practice(self, request: HttpRequest, queryset: QuerySet) -> None:
        done = selections.set_practice(tasks=queryset, practice=False)
        self.message_user(request, f"{done} stopped being practice.")

    @admin.action(description="Set their priority", permissions=["change"])
    def set_priority(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        form = PriorityForm(request.POST if is_confirmed(request) else None)
        warning = "Higher is labelled first, from the next request on. Tasks start at 0."
        cost = {"tasks": queryset.count()}
        if page := confirmation(self, request, queryset, "Set the priority", warning, cost, form):
            return page
        done = selections.set_priority(tasks=queryset, **form.cleaned_data)
        self.message_user(request, f"The priority of {done:,} is set.")
        return None

    @admin.action(description="Have them labelled again", permissions=["change"])
    def relabel(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        cost = {
            "tasks": queryset.count(),
            "labels set aside": Label.objects.filter(task__in=queryset.values("pk")).count(),
            "reviewers' decisions set aside": queryset.filter(gold.on_any(Gold.DECIDED)).count(),
        }
        warning = (
            "Their labels stay on record and stay owed, but count no more. New ones are bought."
        )
        if page := confirmation(self, request, queryset, "Label again", warning, cost):
            return page
        self.message_user(request, f"Labels set aside: {selections.relabel(tasks=queryset):,}.")
        return None

    @admin.display(description="text")
    def excerpt(self, task: Task) -> str:
        return Truncator(task.text).chars(80)

    @admin.display(description="gold")
    def known_answers(self, task: Task) -> str:
        return task.form.describe({pk: known.cell for pk, known in gold.of(task).items()})

    @admin.display(ordering="consensus__confidence")
    def confidence(self, task: Task) -> str | None:
        value = _consensus(task).confidence
        return None if value is None else percent_down(value, 1)

    @admin.display(description="labels", ordering="consensus__labels")
    def label_count(self, task: Task) -> int:
        return _consensus(task).labels

    @admin.display(ordering="consensus__closed")
    def state(self, task: Task) -> str:
        return "Practice" if task.practice else _consensus(task).get_closed_display() or "Open"
