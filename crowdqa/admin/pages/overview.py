"""A project's overview, which is made of the cards in `admin/overview/`."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from ...models import Project
from .. import access
from ..overview import cards
from ..overview.facts import Facts
from . import frame, scores
from .catalogue import REQUESTER


@require_safe
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    if project.traits.scores_people:
        return scores.score_page(request, project)
    facts = Facts(project, request.user, manages=access.has_role(request, REQUESTER, project.pk))
    common = {
        "project": project,
        "manages": facts.manages,
        "progress": facts.progress,
        "several": len(project.form) > 1,
    }
    parts = {
        part: [render_to_string(name, common | context, request) for name, context in own]
        for part, own in cards.shown(facts).items()
    }
    return frame.project_page(request, project, "overview", "Overview", {"cards": parts})
