import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from ..django_internals import skip_health_check
from ..web import csp

_Handler = Callable[[HttpRequest], HttpResponseBase]
# A connection that was used within this many seconds is trusted, since no database restarts so
# fast.
_JUST_USED = 0.1


def content_security_policy(get_response: _Handler) -> _Handler:
    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        # Django's debug pages rely on inline styles and scripts, which the policy would block.
        if not (settings.DEBUG and response.status_code in (404, 500)):
            response.setdefault(csp.HEADER, csp.POLICY)
        return response

    return respond


def trust_busy_connections(get_response: _Handler) -> _Handler:
    """Save the round trip that checks a database connection, if this thread has just used it."""
    thread = threading.local()

    def respond(request: HttpRequest) -> HttpResponseBase:
        if time.monotonic() < getattr(thread, "trusted_until", 0.0):
            skip_health_check()
        response = get_response(request)
        thread.trusted_until = time.monotonic() + _JUST_USED
        return response

    return respond
