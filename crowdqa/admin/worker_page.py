"""What a worker's own page in the admin shows, above the figures that the list has too."""

from typing import Any

from django.http import HttpRequest

from ..models import Worker
from ..services.reports import allocations, worker_record
from .pages import frame

_MISTAKES, _COLLEAGUES, _COMMENTS = 20, 15, 10


def context_of(request: HttpRequest, worker: Worker) -> dict[str, Any]:
    older = request.GET.get("before", "")
    before = int(older[:18]) if older.isdecimal() else 0
    found = worker_record.mistakes(worker, before=before, most=_MISTAKES + 1)
    colleagues = worker_record.colleagues(worker)
    own = worker.project.allocations.filter(assignees__worker=worker).order_by("pk")
    comments = worker.comments.select_related("task").defer("task__text").order_by("-pk")
    return {
        **frame.context_of(request, worker.project, "Workers"),
        "tally": worker_record.tally(worker),
        "mistakes": [
            (mistake, frame.subject(mistake.task))
            for wrong in found[:_MISTAKES]
            for mistake in wrong
        ],
        "older": found[_MISTAKES - 1][0].label_id if len(found) > _MISTAKES else None,
        "is_older": bool(before),
        "colleagues": sorted(colleagues[:_COLLEAGUES], key=lambda one: -one.agreement),
        "more_colleagues": max(len(colleagues) - _COLLEAGUES, 0),
        "recent": worker_record.RECENT,
        "assigned": [(one, allocations.title(one)) for one in own],
        "comments": comments[:_COMMENTS],
    }
