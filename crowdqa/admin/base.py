"""Requesters see only their own projects, and all that is in them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from ..models import Project


def is_requester(request: HttpRequest) -> bool:
    if not hasattr(request, "_crowdqa_requester"):
        user = request.user
        allowed = user.has_perm("crowdqa.add_project") or Project.objects.managed_by(user).exists()
        vars(request)["_crowdqa_requester"] = allowed
    return bool(vars(request)["_crowdqa_requester"])


class RequesterAdmin(admin.ModelAdmin):
    """Rights over a row come from `get_queryset`, not from per-model permissions."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    class Media:
        css = {"all": ["crowdqa/desk.css"]}

    def has_module_permission(self, request: HttpRequest) -> bool:
        return is_requester(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_requester(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_requester(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_requester(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_requester(request)


class ProjectFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(
            Project.objects.managed_by(request.user).order_by("name").values_list("pk", "name")
        )

    def has_output(self) -> bool:
        # A filter with no output is not applied, and links from a project rely on this one.
        return True


class InProjectAdmin(RequesterAdmin):
    project_path = "project"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        visible = Project.objects.managed_by(request.user)
        return super().get_queryset(request).filter(**{f"{self.project_path}__in": visible})


class RecordAdmin(InProjectAdmin):
    """For what may only be looked at."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


def deletion_summary(
    objects: Any, counts: dict[str, int]
) -> tuple[list[str], dict[str, int], set[str], list[str]]:
    """For `get_deleted_objects`: the stock one would list every label."""
    return [str(row) for row in objects[:100]], counts, set(), []
