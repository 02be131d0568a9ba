"""Coming in: by an invitation, from a study on Prolific, or by a personal link."""

from hashlib import sha256
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_safe

from ..db.lookups import matching
from ..models import Invitation, PersonalLink, Project, Worker
from ..services.access import throttles, tokens
from ..services.errors import ConflictError, InvalidError, ThrottledError
from ..services.people import recruiting, visits
from ..web import guidelines, identity
from ..web.client_ip import client_address
from ..web.identity import find_worker, remember
from .page import notice, page, shut_out

_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


class JoinForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Your name"),
        max_length=100,
        widget=forms.TextInput({"autocomplete": "name", "dir": "auto"}),
    )
    consents = forms.BooleanField(label=gettext_lazy("I have read this, and I agree"))


@page
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, code: str) -> HttpResponse:
    ask_again = _("Ask the person who invited you for a new link.")
    invitation = matching(Invitation.objects.all(), code=code).first()
    if invitation is None:
        return notice(request, _("This is not an invitation"), ask_again, status=404)
    worker = find_worker(request, invitation.project.slug)
    submission = visits.Submission(*(request.GET.get(name, "") for name in _PARAMETERS))
    if worker and (not invitation.is_study or visits.has_begun(worker, submission)):
        if invitation.is_open and not invitation.is_study:
            recruiting.extend(worker=worker, until=invitation.expires_at)
        return redirect("crowdqa:work", invitation.project.slug)
    if not invitation.is_open:
        return notice(request, _("This invitation has ended"), ask_again, status=410)
    project = invitation.project
    if (
        project.access == Project.Access.USERS
        and request.user.is_authenticated
        and not invitation.is_study
    ):
        own = recruiting.worker_of(project=project, user=request.user, until=invitation.expires_at)
        identity.enter(request, own)
        return redirect("crowdqa:work", project.slug)
    if project.access != Project.Access.ANYONE:
        return shut_out(request, project)
    if invitation.is_study and not submission.is_well_formed():
        help_text = _("This link works only with the ids that Prolific adds to it.")
        return notice(request, _("Open this study from Prolific"), help_text, status=400)
    try:
        return _join_or_ask(request, invitation, submission, worker)
    except ThrottledError as error:
        help_text = _("Too many people have joined from your network. Try again later.")
        refusal = notice(request, _("Please wait"), help_text, status=429)
        refusal["Retry-After"] = error.wait
        return refusal
    except ConflictError:
        browser = _browser(request)
        if worker := visits.begun_in(invitation=invitation, submission=submission, browser=browser):
            remember(request, worker)
            return redirect("crowdqa:work", invitation.project.slug)
        help_text = _(
            "Go on in the browser where you began, or ask the researcher for a personal link."
        )
        return notice(request, _("You began this study in another browser"), help_text, status=409)


@page
@require_safe
def link(request: HttpRequest, secret: str) -> HttpResponse:
    digest = tokens.digest_of(secret)
    if opened := list(PersonalLink.objects.filter(digest=digest).select_related("worker__project")):
        identity.remember_link(request, digest)
        for row in opened:
            identity.enter(request, row.worker)
        return (
            redirect("crowdqa:home")
            if len(opened) > 1
            else redirect("crowdqa:work", opened[0].worker.project.slug)
        )
    help_text = _("It was revoked or replaced. Ask the person who runs the project for a new one.")
    return notice(request, _("This link doesn't work"), help_text, status=404)


def _join(request: HttpRequest, invitation: Invitation, given: dict[str, Any]) -> Worker:
    """Join as a new worker. Someone who is signed in is that worker on their other devices too."""
    own = (
        request.user.is_authenticated
        and invitation.project.workers.filter(user=request.user).first()
    )
    worker = own or recruiting.join(invitation=invitation, browser=_browser(request), **given)
    if request.user.is_authenticated:
        return recruiting.worker_of(project=invitation.project, user=request.user, already=worker)
    return worker


def _browser(request: HttpRequest) -> str:
    """Return a digest of the CSRF cookie, the only secret a browser has before it joins."""
    name = settings.SESSION_COOKIE_NAME if settings.CSRF_USE_SESSIONS else settings.CSRF_COOKIE_NAME
    secret = request.COOKIES.get(name, "")
    return sha256(secret.encode()).hexdigest() if secret else ""


def _join_or_ask(
    request: HttpRequest,
    invitation: Invitation,
    submission: visits.Submission,
    worker: Worker | None,
) -> HttpResponse:
    project, form = invitation.project, JoinForm(request.POST if request.method == "POST" else None)
    if invitation.is_study:
        del form.fields["name"]
    edition = recruiting.consent_edition(project)
    if not edition:
        del form.fields["consents"]
    elif request.POST.get("consent_edition", edition) != edition:
        # The text was changed while the page was open, so the tick was for another one.
        form.data = {"name": request.POST.get("name", "")}
    if form.is_valid():
        throttles.joining(address=client_address(request), invitation=invitation)
        try:
            if invitation.is_study:
                worker = visits.begin(
                    invitation=invitation,
                    submission=submission,
                    worker=worker,
                    browser=_browser(request),
                    **form.cleaned_data,
                )
            else:
                worker = _join(request, invitation, form.cleaned_data)
        except InvalidError as error:
            form.add_error(None, error.message)
        else:
            # A login is proof enough, and must end with signing out.
            (remember if invitation.is_study or worker.user_id is None else identity.enter)(
                request, worker
            )
            return redirect("crowdqa:work", project.slug)
    context = {
        "name": project.name,
        "form": form,
        "traits": project.traits,
        "quota": invitation.quota,
        "instructions": guidelines.in_full(project),
        "consent": guidelines.as_html(project.consent),
        "consent_edition": edition,
        "ends_at": invitation.expires_at,
    }
    return render(request, "crowdqa/join.html", context)
