"""The ranking of the items that a project's pairs compare, and the upload of their outputs."""

from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from inference.kinds.ranking import Standing

from ...formats import FormatError, Options
from ...formats.outputs import read_outputs
from ...models import Project
from ...services import results
from ...services.errors import ConflictError, InvalidError
from ...services.tasks import outputs
from . import frame

_MOST_SHOWN = 200


@require_safe
def leaderboard(request: HttpRequest, project: Project) -> HttpResponse:
    context = {
        "boards": [
            {
                "question": question,
                "rows": _drawn(standings[:_MOST_SHOWN]),
                "more": max(len(standings) - _MOST_SHOWN, 0),
                "groups": max((one.group for one in standings), default=1),
                "checks": sum(one.checks for one in standings) // 2,
            }
            for question, standings in results.leaderboards(project)
        ],
        "outputs": project.outputs.aggregate(all=Count("*"), named=Count("item", distinct=True)),
    }
    return frame.project_page(request, project, "leaderboard", "Leaderboard", context)


def _drawn(standings: list[Standing]) -> list[tuple[Standing, list[str]]]:
    """Add the x positions of each standing's interval and score, in a drawing 90 units wide."""
    reach = max((max(-one.low, one.high) for one in standings), default=0) or 1
    return [
        (one, [f"{45 + 41 * value / reach:.1f}" for value in (one.low, one.high, one.score)])
        for one in standings
    ]


@require_POST
def add_outputs(request: HttpRequest, project: Project) -> HttpResponse:
    file: Any = request.FILES.get("file")
    try:
        if file is None:
            raise InvalidError("file", "Choose one first.")
        records, notes = read_outputs(file, Options())
        added = outputs.add(project=project, records=records)
    except (ConflictError, FormatError, InvalidError) as error:
        messages.error(request, f"Nothing was added. {error}")
    else:
        messages.success(
            request, " ".join([f"New outputs: {added:,} of {len(records):,}.", *notes])
        )
    return redirect(frame.url("leaderboard", project))
