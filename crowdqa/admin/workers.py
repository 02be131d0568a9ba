from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, Sum
from django.http import HttpRequest

from ..models import Worker
from ..services import workers
from ..tables import ability_interval
from .base import InProjectAdmin, ProjectFilter


@admin.register(Worker)
class WorkerAdmin(InProjectAdmin):
    list_display = ("name", "accuracy", "ability", "label_count", "status", "project")
    list_filter = (("project", ProjectFilter),)
    list_select_related = ("project", "skill")
    search_fields = ("name",)
    ordering = ("name", "pk")
    actions = ("pause", "resume", "exclude_labels")
    fields = readonly_fields = (*list_display, "owed", "joined_at", "last_seen")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Workers change through the actions alone: saving a form would turn their counters back.
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def _apply(
        self, request: HttpRequest, queryset: QuerySet, service: Callable[..., None], done: str
    ) -> None:
        for worker in queryset:
            service(worker=worker)
        self.message_user(request, f"{len(queryset)} {done}.")

    @admin.action(description="Pause", permissions=["change"])
    def pause(self, request: HttpRequest, queryset: QuerySet) -> None:
        self._apply(request, queryset, workers.pause, "paused")

    @admin.action(description="Resume, and count their labels", permissions=["change"])
    def resume(self, request: HttpRequest, queryset: QuerySet) -> None:
        self._apply(request, queryset, workers.resume, "resumed")

    @admin.action(description="Pause, and stop counting their labels", permissions=["change"])
    def exclude_labels(self, request: HttpRequest, queryset: QuerySet) -> None:
        self._apply(request, queryset, workers.exclude, "excluded")

    @admin.display(description="labels counted", ordering="skill__labels")
    def label_count(self, worker: Worker) -> int:
        return worker.skill.labels if hasattr(worker, "skill") else 0

    @admin.display(description="expected accuracy", ordering="skill__accuracy")
    def accuracy(self, worker: Worker) -> str | None:
        return f"{worker.skill.accuracy:.0%}" if self.label_count(worker) else None

    @admin.display(description="ability (90% interval)", ordering="skill__ability")
    def ability(self, worker: Worker) -> str | None:
        if not self.label_count(worker):
            return None
        mean, _, low, high = ability_interval(worker.skill.ability, worker.skill.ability_sd)
        return f"{mean:+.2f} ({low:+.2f} to {high:+.2f})"

    @admin.display(ordering="paused")
    def status(self, worker: Worker) -> str:
        return f"Paused. {worker.paused}" if worker.paused else "Active"

    @admin.display(description="amount owed")
    def owed(self, worker: Worker) -> str:
        return (
            f"{worker.labels.aggregate(owed=Sum('price', default=0))['owed'] + worker.carried:.2f}"
        )
