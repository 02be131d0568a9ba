"""Throttled login pages for the admin and for workers. A host project provides its own."""

import math
from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from ..services.access import throttles
from ..services.errors import ThrottledError
from ..web.client_ip import client_address


class ThrottledForm(AuthenticationForm):
    wait = 0

    def clean(self) -> dict[str, Any]:
        assert self.request
        username = self.cleaned_data.get("username", "")
        try:
            with throttles.login(address=client_address(self.request), username=username):
                return super().clean()
        except ThrottledError as error:
            self.wait = error.wait
            message = _("Too many failed logins. Try again in %(minutes)d min.")
            raise ValidationError(message % {"minutes": math.ceil(error.wait / 60)}) from None


class AdminForm(ThrottledForm, AdminAuthenticationForm):
    pass


def admin_login(request: HttpRequest) -> HttpResponseBase:
    return _with_wait(admin.site.login(request))


def worker_login(request: HttpRequest) -> HttpResponseBase:
    view = LoginView.as_view(
        template_name="crowdqa/login.html", form_class=ThrottledForm, next_page="crowdqa:home"
    )
    return _with_wait(view(request))


def _with_wait(response: HttpResponseBase) -> HttpResponseBase:
    form = getattr(response, "context_data", {}).get("form")
    if form and form.wait:
        response.status_code, response["Retry-After"] = 429, form.wait
    return response
