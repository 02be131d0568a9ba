"""The guidelines' versions, and having what was labelled under old ones labelled again."""

from itertools import pairwise

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from ...models import Project
from ...services.ledger import money
from ...services.tasks import relabelling, selections
from ...services.work import practice
from ...web import guidelines
from . import frame

_MOST_VERSIONS = 30


@require_safe
def versions(request: HttpRequest, project: Project) -> HttpResponse:
    rows = list(project.guidelines.order_by("-version")[: _MOST_VERSIONS + 1])
    bought = project.labels.exclude(price=None).values_list("guidelines").annotate(n=Count("*"))
    counts = dict(bought)
    counts[1] = counts.get(1, 0) + counts.pop(None, 0)
    context = {
        "present": guidelines.in_full(project),
        "descriptions": list(project.choice_descriptions.items()),
        "versions": [
            {
                "row": new,
                "changes": guidelines.changes(old, new) if old else [],
                "labels": counts.get(new.version, 0),
                "earlier": sum(n for version, n in counts.items() if version < new.version),
            }
            for new, old in list(pairwise([*rows, None]))[:_MOST_VERSIONS]
            if new
        ],
        "practice": practice.tasks_of(project).order_by("pk")[: practice.BEFORE_WORK],
    }
    return frame.project_page(request, project, "guidelines", "Guidelines", context)


@require_http_methods(["GET", "HEAD", "POST"])
def relabel(request: HttpRequest, project: Project, version: int) -> HttpResponse:
    get_object_or_404(project.guidelines, version=version)
    if request.method == "POST":
        count = selections.relabel(tasks=project.tasks.all(), before=version)
        messages.success(request, f"Labels set aside: {count:,}.")
        return redirect(frame.url("overview", project))
    labels = project.labels.filter(relabelling.older_than(version))
    touched = project.tasks.filter(pk__in=labels.values("task"))
    context = {
        "version": version,
        "labels": labels.count(),
        "tasks": touched.count(),
        "decided": touched.filter(gold_source__in=Gold.DECIDED).count(),
        "paid": money.paid_for(labels),
    }
    return frame.project_page(request, project, "relabel", "Guidelines", context)
