from django.contrib import admin

from ..models import Label
from .project_scope import RecordAdmin


@admin.register(Label)
class LabelAdmin(RecordAdmin):
    list_display = ("task", "worker", "answers", "guidelines", "updated_at")
    list_select_related = ("task", "worker", "project")
    search_fields = ("=task__key", "=worker__name")

    fields = (
        "project",
        "task",
        "worker",
        "answers",
        "price",
        "seconds",
        "guidelines",
        "updated_at",
    )

    @admin.display(description="label", ordering="choice")
    def answers(self, label: Label) -> str:
        form = label.project.form
        cells = label.cells(form)
        named = (f"{q.name}: {cells[q.id]}" for q in form if q.id in cells)
        return label.choice if form.is_plain else " · ".join(named)
