from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from ..models import Invitation, Label, Project, Task, Webhook
from ..services import beliefs, projects, webhooks
from . import desk
from .base import RequesterAdmin, deletion_summary
from .forms import ProjectForm, WebhookForm


class ProjectInline(admin.TabularInline):
    """Whoever can open the project may change these."""

    extra = 0

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    has_view_permission = has_add_permission = has_delete_permission = has_change_permission


class InvitationInline(ProjectInline):
    model = Invitation
    fields = ("note", "expires_at", "revoked")
    max_num = 0  # they are made on the overview, which shows their links


class WebhookInline(ProjectInline):
    model = Webhook
    form = WebhookForm
    fields = ("url", "signing_secret")
    readonly_fields = ("signing_secret",)
    max_num = webhooks.MOST_WEBHOOKS

    def signing_secret(self, webhook: Webhook) -> str:
        return webhook.secret if webhook.pk else "Shown once saved"


@admin.register(Project)
class ProjectAdmin(RequesterAdmin):
    form = ProjectForm
    list_display = ("overview", "settled", "spent", "running", "settings")
    list_display_links = None
    search_fields = ("name", "slug")
    ordering = ("-pk",)
    prepopulated_fields = {"slug": ("name",)}
    raw_id_fields = ("requesters",)
    fieldsets = (
        (None, {"fields": ("name", "slug", "instructions", "choices")}),
        ("When a task is done", {"fields": ("min_labels", "max_labels", "confidence")}),
        ("Spending", {"fields": ("budget", "price", "worker_cap", "running")}),
        (
            "Routing",
            {
                "classes": ("collapse",),
                "fields": ("routing", "selectivity", "gold_share", "auto_pause", "lease_seconds"),
            },
        ),
        ("Sharing", {"classes": ("collapse",), "fields": ("requesters",)}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Project.objects.managed_by(request.user).select_related("ledger", "model")

    def get_urls(self) -> list[URLPattern]:
        return desk.urls(self) + super().get_urls()

    def get_inlines(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [InvitationInline, WebhookInline] if obj else []

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("crowdqa.add_project")

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        projects.save(project=obj)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not change:
            form.instance.requesters.add(request.user)

    def response_post_save_add(self, request: HttpRequest, obj: Project) -> Any:
        return self._to_overview(obj)

    def response_post_save_change(self, request: HttpRequest, obj: Project) -> Any:
        return self._to_overview(obj)

    def _to_overview(self, project: Project) -> HttpResponse:
        return redirect(f"{self.admin_site.name}:crowdqa_project_overview", project.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        counts = {
            "projects": len(objs),
            "tasks": Task.objects.filter(project__in=objs).count(),
            "labels": Label.objects.filter(project__in=objs).count(),
        }
        return deletion_summary(objs, counts)

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        projects.delete(project=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for project in queryset:
            projects.delete(project=project)

    @admin.display(description="project", ordering="name")
    def overview(self, project: Project) -> str:
        url = reverse("admin:crowdqa_project_overview", args=[project.pk])
        return format_html('<a href="{}"><strong>{}</strong></a>', url, project.name)

    @admin.display(description="")
    def settings(self, project: Project) -> str:
        return format_html(
            '<a href="{}">Settings</a>', reverse("admin:crowdqa_project_change", args=[project.pk])
        )

    @admin.display(description="tasks settled")
    def settled(self, project: Project) -> str:
        return f"{beliefs.model_state(project).closed_tasks:,} of {project.ledger.tasks:,}"

    @admin.display(description="labels bought")
    def spent(self, project: Project) -> str:
        return f"{project.ledger.spent:,}" + (
            "" if project.budget is None else f" of {project.budget:,}"
        )
