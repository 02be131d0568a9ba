"""The visits of a study, with lists to paste into Prolific's forms."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from inference.analysis.diligence import LEVEL

from ...models import Project, Visit
from ...services.people import visit_records, visits
from . import frame

# Prolific takes bonuses for at most this many people at once.
_A_PAGE = 200
_CENT = Decimal("0.01")


@require_safe
def visit_list(request: HttpRequest, project: Project) -> HttpResponse:
    rows = Visit.objects.filter(worker__project=project).select_related("worker")
    studies = sorted(rows.values_list("study", flat=True).distinct())
    study = request.GET.get("study", "")
    if study not in studies:
        study = rows.order_by("-pk").values_list("study", flat=True).first() or ""
    page = Paginator(rows.filter(study=study).order_by("pk"), _A_PAGE).get_page(
        request.GET.get("page")
    )
    found = list(zip(page, visit_records.of(project, list(page)), strict=True))
    worked = defaultdict(list)
    for visit, record in found:
        if visit.participant and visit.labels:
            worked[visit.participant].append(record)
    # Prolific's forms take participants, so someone who came twice goes by their worse visit.
    doubted = [who for who, own in worked.items() if any(one.is_doubted for one in own)]
    approved = [who for who, own in worked.items() if all(one.is_approved for one in own)]
    undecided = [who for who in worked if who not in doubted and who not in approved]
    context = {
        "studies": studies,
        "study": study,
        "page": page,
        "visits": found,
        "approve": ",".join(approved),
        "undecided": ",".join(undecided),
        "doubted": ",".join(doubted),
        "bonuses": _bonuses(approved, worked),
        "undecided_bonuses": _bonuses(undecided, worked),
        "level": LEVEL,
        "warnings": [
            text
            for row in project.invitations.exclude(quota=None)
            if row.is_open
            for text in visits.warnings(row)
        ][:1],
    }
    return frame.project_page(request, project, "visits", "Prolific", context)


def _bonuses(participants: list[str], worked: dict[str, list[visit_records.VisitRecord]]) -> str:
    """Return what these participants earned, as the lines of Prolific's bulk bonus form."""
    earned = {who: sum((one.earned for one in worked[who]), Decimal(0)) for who in participants}
    rounded = {who: amount.quantize(_CENT, ROUND_HALF_UP) for who, amount in earned.items()}
    return "\n".join(f"{who},{amount}" for who, amount in rounded.items() if amount)
