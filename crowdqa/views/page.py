"""What all workers' pages have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_protect

from ..models import Project
from ..web import csp, identity

View = Callable[..., HttpResponseBase]


def page(view: View) -> View:
    """Add CSRF protection and security headers, even if the host lacks the middleware."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            response = view(request, **arguments)
        except PermissionDenied:
            response = shut_out(request, Project.objects.filter(slug=arguments.get("slug")).first())
        response.setdefault(csp.HEADER, csp.POLICY)
        response.setdefault("Cache-Control", "no-store")
        # Invitation codes must not leak to the hosts of images or links.
        response.setdefault("Referrer-Policy", "same-origin")
        return response

    # An answer locks its assignment, and the next lease locks the ledger. In the one transaction of
    # a host's ATOMIC_REQUESTS that would be the wrong order, and a deadlock would lose the answer.
    return non_atomic_requests(login_not_required(csrf_protect(guarded)))


def notice(request: HttpRequest, title: str, text: str, *, status: int) -> HttpResponse:
    context = {"title": title, "text": text}
    return render(request, "crowdqa/notice.html", context, status=status)


def by_script(request: HttpRequest) -> bool:
    return "Crowdqa-Fragment" in request.headers


def with_outcome(response: HttpResponse) -> HttpResponse:
    """Mark a response as the site's own word on whether the request was carried out.

    The script keeps an answer until it sees this header, since any other response may come from
    a proxy or a crash.
    """
    response["Crowdqa-Outcome"] = "accepted" if response.status_code < 400 else "refused"
    return response


def shut_out(request: HttpRequest, project: Project | None) -> HttpResponse:
    """Tell someone who may not label how to get in, or send them to sign in."""
    access = project.access if project else Project.Access.ANYONE
    help_text = _("Open the link that you were sent, in this browser.")
    if access == Project.Access.LINKS:
        help_text = _("Open your personal link, or ask the person who runs this project for one.")
    elif access == Project.Access.USERS and not request.user.is_authenticated:
        # The script offers to open its page again, which then leads to signing in.
        if request.method in ("GET", "HEAD") and not by_script(request):
            return redirect_to_login(request.get_full_path())
        help_text = _("Sign in, and try again.")
    title = _("You have not joined this project")
    if identity.WORKER_HEADER in request.headers:
        title = _("You no longer have access to this project in this browser")
    return notice(request, title, help_text, status=403)
