"""The Invite tab, where invitation links are made and revoked."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from ...models import Invitation, Project, Visit
from ...services.errors import ConflictError, InvalidError
from ...services.people import recruiting, visits
from ...web import join_urls
from . import frame


class InvitationForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = (
            "note",
            "expires_at",
            "completion_code",
            "review_code",
            "screen_out_code",
            "quota",
        )
        widgets = {"expires_at": forms.DateTimeInput({"type": "datetime-local"})}


@require_http_methods(["GET", "HEAD", "POST"])
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            recruiting.invite(project=project, **form.cleaned_data)
            return redirect(request.path)
        except (ConflictError, InvalidError) as error:
            form.add_error(None, str(error))
    context = {
        "form": form,
        "links": [
            (
                row,
                join_urls.of_invitation(request, row),
                visits.warnings(row) if row.is_open else [],
            )
            for row in project.invitations.order_by("-pk")
        ],
        "visit_count": Visit.objects.filter(worker__project=project).count(),
        "workers_url": frame.list_url("worker", project),
    }
    return frame.project_page(request, project, "invite", "Invite", context)


@require_POST
def revoke(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    recruiting.revoke(invitation=get_object_or_404(project.invitations, pk=invitation_id))
    return redirect(frame.url("invite", project))
