"""The models whose predictions a project holds, beside its people."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from ...models import Consensus, Project
from ...services.errors import InvalidError
from ...services.predictions import sources
from ...services.reports import sources as reports
from . import frame


class ChangeForm(forms.Form):
    retired = forms.NullBooleanField()
    cost = forms.DecimalField(required=False, min_value=0, decimal_places=8)


@require_safe
def models(request: HttpRequest, project: Project) -> HttpResponse:
    spending, comparisons = reports.spending(project), reports.comparisons(project)
    weighed = {row.source for comparison in comparisons for row in comparison.models}
    context = {
        "comparisons": comparisons,
        "batches": [(one, reports.batches(project, one)) for one in comparisons],
        "spending": list(spending.items()),
        "trials_cost": sources.trials_cost(project),
        "people": reports.people_spending(project),
        "waiting": [
            s for s, own in spending.items() if own.answers and not s.retired and s not in weighed
        ],
        "on_models": project.consensuses.filter(closed=Consensus.Closed.MODELS).count(),
    }
    return frame.project_page(request, project, "models", "Models", context)


@require_POST
def change(request: HttpRequest, project: Project, source_id: int) -> HttpResponse:
    source = get_object_or_404(project.sources, pk=source_id, is_text_model=False)
    form = ChangeForm(request.POST)
    try:
        if not form.is_valid():
            raise InvalidError("cost", str(form.errors["cost"][0]))
        sources.update(source=source, **form.cleaned_data)
    except InvalidError as error:
        messages.error(request, f"Nothing was changed. {error}")
    else:
        done = {True: "is retired", False: "counts again", None: "has its cost saved"}
        messages.success(request, f"{source} {done[form.cleaned_data['retired']]}.")
    return redirect(frame.url("models", project))
