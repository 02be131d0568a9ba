"""The list of projects, and a project's settings."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.forms import ModelChoiceField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html

from ..models import Label, Project, Task, Webhook
from ..models.kinds import Kind
from ..models.setting_groups import GROUPS, SHARING, Group
from ..services import projects
from ..services.access import rights
from ..services.access.rights import Role
from ..services.events import webhooks
from ..services.forms import shorthand
from ..services.ledger import money
from ..services.routing import stored_model
from . import access
from .base import RequesterAdmin
from .forms import QUESTION_INPUTS, ProjectForm, WebhookForm, has_shorthand
from .merging import MergingFormSet
from .pages import frame, urls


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


def _classes(group: Group, *, new: bool) -> tuple[str, ...]:
    return ("collapse",) if group.folded or (new and group.needs == "scores_people") else ()


@admin.register(Project)
class ProjectAdmin(RequesterAdmin):
    form = ProjectForm
    list_display = ("overview", "closed", "spent", "running")
    list_display_links = None
    search_fields = ("name", "slug")
    radio_fields = {"stopping": admin.VERTICAL}
    prepopulated_fields = {"slug": ("name",)}
    change_form_template = "admin/crowdqa/settings.html"
    change_list_template = "admin/crowdqa/projects.html"

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        """Return the groups of settings that apply. A new project gets those of both kinds."""
        sets: list[Any] = []
        for group in (*GROUPS, SHARING):
            names = group.names if group.title else (*group.names, "shown")
            if "retired_choices" in names:
                names = ("rename_choices", *names) if obj else ()
            if not has_shorthand(obj, request.POST):
                names = tuple(name for name in names if name not in QUESTION_INPUTS)
            if names and not (obj and group.needs and not getattr(obj.traits, group.needs)):
                classes = _classes(group, new=obj is None)
                sets.append((group.title, {"fields": names, "classes": classes}))
        return sets

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("kind",) if obj else ()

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

    def get_inlines(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [WebhookInline] if obj else []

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

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not change:
            form.instance.requesters.add(request.user)

    def response_post_save_add(self, request: HttpRequest, obj: Project) -> Any:
        return self._to_overview(request, obj)

    def response_post_save_change(self, request: HttpRequest, obj: Project) -> Any:
        return self._to_overview(request, obj)

    def _to_overview(self, request: HttpRequest, project: Project) -> HttpResponse:
        if rights.has_role(request.user, Role.REVIEWER, project.pk):
            return redirect(frame.url("overview", project))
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

    @admin.display(description="project", ordering="name")
    def overview(self, project: Project) -> str:
        return format_html(
            '<a href="{}"><strong>{}</strong></a>', frame.url("overview", project), project.name
        )

    @admin.display(description="tasks closed")
    def closed(self, project: Project) -> str:
        if not project.traits.closes_tasks:
            return f"A test of {project.ledger.tasks:,} questions"
        return f"{stored_model.model_state(project).closed_tasks:,} of {project.ledger.tasks:,}"

    @admin.display(description="labels bought")
    def spent(self, project: Project) -> str:
        return f"{vars(project)['bought']:,}" + (
            "" if project.budget is None else f" of {project.budget:,}"
        )
