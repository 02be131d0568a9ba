"""The list of labels, which can only be read."""

from django.contrib import admin

from ..models import Label
from .project_scope import RecordAdmin


@admin.register(Label)
class LabelAdmin(RecordAdmin):
    list_display = ("task", "worker", "said", "guidelines", "updated_at")
    list_select_related = ("task", "worker", "project")
    search_fields = ("=task__key", "=worker__name")

    fields = (
        "project",
        "task",
        "worker",
        "said",
        "price",
        "seconds",
        "guidelines",
        "updated_at",
    )

    @admin.display(description="label", ordering="answers")
    def said(self, label: Label) -> str:
        form, cells = label.project.form, label.cells
        return " · ".join(
            f"{question.name}: {cells[question.id]}" if len(form) > 1 else cells[question.id]
            for question in form
            if question.id in cells
        )
