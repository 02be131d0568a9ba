"""Serve the widgets' scripts, which live in their kinds' folders and not among the static files."""

from django.contrib.auth.decorators import login_not_required
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from ..web import widgets

_A_YEAR = 365 * 24 * 60 * 60


@non_atomic_requests
@login_not_required
@require_safe
@cache_control(public=True, max_age=_A_YEAR)
def script(request: HttpRequest) -> HttpResponse:
    """Send all the scripts as one. Pages ask for it with its digest, so a browser may keep it."""
    return HttpResponse(widgets.script().text, content_type="text/javascript; charset=utf-8")
