from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from ..models import Token
from ..services import tokens
from .base import RequesterAdmin


@admin.register(Token)
class TokenAdmin(RequesterAdmin):
    list_display = ("prefix", "note", "user", "created_at")
    fields = ("note",)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        user: Any = request.user
        return Token.objects.all() if user.is_superuser else Token.objects.filter(user=user)

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            issued, vars(obj)["secret"] = tokens.issue(user=request.user, note=obj.note)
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
