"""The list of projects, and a project's settings."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.forms import ModelChoiceField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from ..models import Label, Project, Task, Webhook
from ..models.kinds import Kind
from ..models.setting_groups import GROUPS, SHARING
from ..services import projects
from ..services.access import rights
from ..services.access.rights import Role
from ..services.events import webhooks
from ..services.forms import shorthand
from ..services.ledger import money
from . import access
from .base import RequesterAdmin
from .forms import QUESTION_INPUTS, ProjectForm, WebhookForm, has_shorthand
from .merging import MergingFormSet
from .pages import frame, urls
from .start import landing, new_project


class WebhookInline(admin.TabularInline):
    model = Webhook
    extra = 0
    classes = ("collapse",)
    form, formset = WebhookForm, MergingFormSet
    fields = ("url", "disabled", "signing_secret", "shown")
    readonly_fields = ("signing_secret",)
    max_num = webhooks.MOST_WEBHOOKS

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Let whoever can open the project's settings change its webhooks."""
        return True

    has_view_permission = has_add_permission = has_delete_permission = has_change_permission

    def signing_secret(self, webhook: Webhook) -> str:
        return webhook.secret if webhook.pk else "Shown once saved"


@admin.register(Project)
class ProjectAdmin(RequesterAdmin):
    form = ProjectForm
    list_per_page = 30
    inlines = (WebhookInline,)
    readonly_fields = ("kind",)
    search_fields = ("name", "slug")
    radio_fields = {"stopping": admin.VERTICAL}
    change_form_template = "admin/crowdqa/settings.html"
    change_list_template = "admin/crowdqa/start/projects.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if (context := getattr(response, "context_data", None)) and "cl" in context:
            context.update(landing.context(request, list(context["cl"].result_list)))
        return response

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        request.current_app = self.admin_site.name
        return new_project.page(request, self.admin_site.each_context(request))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        """Return the groups of settings that apply to this kind of project."""
        sets: list[Any] = []
        for group in (*GROUPS, SHARING):
            names = group.names if group.title else (*group.names, "shown")
            if "retired_choices" in names:
                names = ("rename_choices", *names)
            if not has_shorthand(obj, request.POST):
                names = tuple(name for name in names if name not in QUESTION_INPUTS)
            if names and not (obj and group.needs and not getattr(obj.traits, group.needs)):
                classes = ("collapse",) if group.folded else ()
                sets.append((group.title, {"fields": names, "classes": classes}))
        return sets

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if not has_shorthand(obj, request.POST):
            for name in QUESTION_INPUTS:
                del form.base_fields[name]
        if field := form.base_fields.get("qualification"):
            # The present one stays on offer, though another requester may have chosen it.
            own = access.managed(request).filter(kind=Kind.TEST).values("pk")
            offered = Q(pk__in=own) | Q(pk=obj and obj.qualification_id)
            form.base_fields["qualification"] = ModelChoiceField(
                Project.objects.filter(offered), required=False, help_text=field.help_text
            )
        return form

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return (
            money.with_bought(access.within_reach(request))
            .select_related("ledger", "model_state")
            .order_by("-pk")
        )

    def get_urls(self) -> list[URLPattern]:
        return urls.patterns(self.admin_site) + super().get_urls()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return rights.may_create_projects(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # The settings hold webhooks' secrets, so reviewers get the list alone.
        return access.has_role(request, Role.REQUESTER if obj else Role.REVIEWER, obj and obj.pk)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.has_role(request, Role.REQUESTER, obj and obj.pk)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if project := kwargs.get("obj"):
            context.update(frame.context_of(request, project, "General"), subtitle=None)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        shorthand.apply_settings(project=obj, given=form.cleaned_data)
        projects.save(project=obj, renames=form.renames, author=request.user)

    def response_post_save_change(self, request: HttpRequest, obj: Project) -> Any:
        if rights.has_role(request.user, Role.REVIEWER, obj.pk):
            return redirect(frame.url("overview", obj))
        return redirect("admin:index")  # The user has just left the project.

    def deletion_cost(self, rows: QuerySet) -> dict[str, int]:
        return {
            "projects": rows.count(),
            "tasks": Task.objects.filter(project__in=rows.values("pk")).count(),
            "labels": Label.objects.filter(project__in=rows.values("pk")).count(),
        }

    def deletion_obstacles(self, rows: QuerySet) -> list[str]:
        required = rows.filter(qualifies_for__isnull=False).distinct()
        return [f"A project requires the test {test}." for test in required]

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for project in queryset:
            projects.delete(project=project)
