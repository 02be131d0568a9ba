from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from ..models import Label
from .base import InProjectAdmin, ProjectFilter


@admin.register(Label)
class LabelAdmin(InProjectAdmin):
    """Read-only: labels are the record."""

    list_display = ("task", "worker", "choice", "updated_at")
    list_filter = (("project", ProjectFilter),)
    list_select_related = ("task", "worker")
    search_fields = ("=task__key", "=worker__name")

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
