"""The guidelines' versions, and having what was labelled under old ones labelled again."""

from itertools import pairwise

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from ...models import Gold, Project
from ...services.ledger import money
from ...services.tasks import gold, relabelling, selections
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
    practice_tasks = practice.tasks_of(project).prefetch_related("gold").order_by("pk")
    context = {
        "present": guidelines.in_full(project),
        "questions": [
            (question, list(getattr(question, "descriptions", {}).items()))
            for question in project.form.asked
        ],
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
        "practice": [
            (task, task.form.describe({row.question: row.cell for row in task.gold.all()}))
            for task in practice_tasks[: practice.BEFORE_WORK]
        ],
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
        "decided": touched.filter(gold.on_any(Gold.DECIDED)).count(),
        "paid": money.paid_for(labels),
    }
    return frame.project_page(request, project, "relabel", "Guidelines", context)
