"""A test's results: people's scores, and each question's analysis."""

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ...models import Project, Sitting
from ...services.aptitude import scores
from ...services.aptitude.item_bank import StoredBank
from ...services.people import qualification
from ...services.reports import needs, progress
from ...services.review import queue
from ...services.tasks import gold
from .. import access, next_steps
from . import frame
from .catalogue import REQUESTER

_PAGE = 50


def score_page(request: HttpRequest, project: Project) -> HttpResponse:
    page = Paginator(scores.people(project).order_by("-pk"), _PAGE).get_page(
        request.GET.get("page")
    )
    endings = dict(Sitting.Ended.choices)
    doubted = Sitting.objects.filter(worker__in=[one.pk for one in page]).exclude(doubt="")
    doubts = {one.worker.name: one.get_doubt_display() for one in doubted.select_related("worker")}
    manages = access.has_role(request, REQUESTER, project.pk)
    context = {
        "step": next_steps.of(project, needs.of([project])[project.pk], manages=manages),
        "progress": progress.of(project),
        "warnings": qualification.warnings(project),
        "page": page,
        "records": [
            {**record, "ending": doubts.get(record["worker"]) or endings.get(record["ended"])}
            for record in scores.records(StoredBank(project), list(page))
        ],
        "keyed": project.tasks.filter(gold.on_any()).count(),
        "to_review": sum(queue.counts(project).values()),
        "verdicts": Sitting.objects.filter(worker__project=project).aggregate(
            given=Count("passed"), passes=Count("pk", filter=Q(passed=True))
        ),
    }
    return frame.project_page(request, project, "scores", "Overview", context)


@require_safe
def questions(request: HttpRequest, project: Project) -> HttpResponse:
    page = Paginator(scores.question_ids(project), _PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "records": list(scores.questions(project, list(page)))}
    return frame.project_page(request, project, "questions", "Questions", context)
