"""The pages where users make and revoke API tokens."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from ..models import Token
from ..services.access import tokens
from . import access
from .base import RequesterAdmin
from .merging import MergingForm


@admin.register(Token)
class TokenAdmin(RequesterAdmin):
    list_display = ("prefix", "note", "user", "project", "read_only", "created_at", "revoked_at")
    list_select_related = ("user", "project")
    fields = ("note", "project", "read_only", "shown")
    actions = ("delete_selected", "revoke")
    form = MergingForm

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        user: Any = request.user
        return Token.objects.all() if user.is_superuser else Token.objects.filter(user=user)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        # Whoever was handed a token must not gain rights later.
        return ("project", "read_only") if obj else ()

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        options["queryset"] = access.managed(request).order_by("name")
        return super().formfield_for_foreignkey(db_field, request, **options)

    @admin.action(description="Revoke selected tokens", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet) -> None:
        self.message_user(request, f"Tokens revoked: {tokens.revoke(tokens=queryset)}.")

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["note"])
        else:
            issued, vars(obj)["secret"] = tokens.issue(
                user=request.user, note=obj.note, project=obj.project, read_only=obj.read_only
            )
            obj.pk, obj.prefix = issued.pk, issued.prefix

    def response_add(
        self, request: HttpRequest, obj: Token, post_url_continue: Any = None
    ) -> TemplateResponse:
        # On the page itself: a message would leave the secret in a cookie or the session.
        context = {
            **self.admin_site.each_context(request),
            "title": "Your new token",
            "secret": vars(obj)["secret"],
        }
        return TemplateResponse(request, "admin/crowdqa/new_token.html", context)
