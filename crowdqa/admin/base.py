"""What all of our lists and forms in the admin have in common."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ..django_internals import SELECTED_ROWS
from ..services.access.rights import Role
from . import access


class RequesterAdmin(admin.ModelAdmin):
    """An admin whose rights over a row come from `get_queryset`, not from model permissions."""

    actions: Any = ("delete_selected",)
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    class Media:
        css = {"all": ["crowdqa/task.css", "crowdqa/admin.css"]}

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request, Role.REQUESTER)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.has_role(request, Role.REQUESTER)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request, Role.REQUESTER)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        """Lock a form's row before reading it, so that two saves take turns."""
        found = super().get_object(request, object_id, from_field)
        if found and request.method == "POST":
            self.lock(found)
            found = super().get_object(request, object_id, from_field)
        return found

    def lock(self, row: Any) -> None:
        self.model._default_manager.select_for_update(no_key=True).filter(pk=row.pk).exists()

    def deletion_cost(self, rows: QuerySet) -> dict[str, Any]:
        return {str(self.opts.verbose_name_plural): rows.count()}

    def deletion_obstacles(self, rows: QuerySet) -> list[str]:
        return []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Summarise what deleting one row would remove. The stock page would list every label."""
        rows = self.model._default_manager.filter(pk__in=[row.pk for row in objs])
        return list(map(str, objs)), self.deletion_cost(rows), set(), self.deletion_obstacles(rows)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model._default_manager.filter(pk=obj.pk))

    @admin.action(description="Delete selected %(verbose_name_plural)s", permissions=["delete"])
    def delete_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        if obstacles := self.deletion_obstacles(queryset):
            self.message_user(request, " ".join(obstacles), messages.ERROR)
            return None
        cost = self.deletion_cost(queryset)
        if page := confirmation(self, request, queryset, "Delete", "This can't be undone.", cost):
            return page
        self.delete_queryset(request, queryset)
        self.message_user(request, "Deleted.")
        return None


def is_confirmed(request: HttpRequest) -> bool:
    return bool(request.POST.keys() & {"post", "confirmed"})


def confirmation(
    model_admin: admin.ModelAdmin,
    request: HttpRequest,
    rows: QuerySet,
    verb: str,
    warning: str,
    cost: dict[str, Any],
    form: forms.Form | None = None,
) -> HttpResponse | None:
    """Return a page that says what an action will cost, or None once the user has agreed."""
    if not (question := question_for(request, verb, warning, cost, form)):
        return None
    context = {
        **model_admin.admin_site.each_context(request),
        **question,
        "title": f"{verb}?",
        "project": vars(request).get("crowdqa_listed"),
        "sample": rows[:20],
    }
    return render(request, "admin/crowdqa/confirm.html", context)


def question_for(
    request: HttpRequest, verb: str, warning: str, cost: dict[str, Any], form: forms.Form | None
) -> dict[str, Any] | None:
    """Return the context of a page that asks about an action, or None once the user has agreed.

    That page posts the selection as it came, so "select all" never becomes a list of ids. A `form`
    asks for whatever else the action needs.
    """
    summary = str(cost)
    is_stale = request.POST.get("cost", summary) != summary
    if is_confirmed(request) and not is_stale and (form is None or form.is_valid()):
        return None
    return {
        "verb": verb,
        "warning": warning,
        "cost": list(cost.items()),
        "summary": summary,
        "is_stale": is_stale,
        "form": form,
        "selected": request.POST.getlist(SELECTED_ROWS),
    }
