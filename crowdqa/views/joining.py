from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods

from ..models import Invitation
from ..services import recruiting
from ..services.errors import ConflictError, InvalidError
from . import instructions
from .page import find_worker, notice, page, remember


class JoinForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Your name"),
        max_length=100,
        widget=forms.TextInput({"autocomplete": "name", "dir": "auto"}),
    )


@page
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, code: str) -> HttpResponse:
    ask_again = _("Ask the person who invited you for a new link.")
    invitation = Invitation.objects.filter(code=code.replace("\x00", "?")).first()
    if invitation is None:
        return notice(request, _("This is not an invitation"), ask_again, status=404)
    project = invitation.project
    if find_worker(request, project.slug):
        return redirect("crowdqa:work", project.slug)
    form = JoinForm(request.POST if request.method == "POST" else None)
    try:
        if not invitation.is_open:
            raise ConflictError
        if form.is_valid():
            remember(
                request, recruiting.join(invitation=invitation, name=form.cleaned_data["name"])
            )
            return redirect("crowdqa:work", project.slug)
    except ConflictError:
        return notice(request, _("This invitation has ended"), ask_again, status=410)
    except InvalidError as error:
        form.add_error("name", error.message)
    context = {
        "project": project,
        "form": form,
        "instructions": instructions.as_html(project.instructions),
    }
    return render(request, "crowdqa/join.html", context)
