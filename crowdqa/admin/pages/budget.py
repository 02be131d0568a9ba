"""Setting a project's budget, beside a forecast of what it is likely to buy."""

from decimal import Decimal
from math import floor
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from inference.replay import forecast

from ...models import Project
from ...services import projects
from ...services.errors import InvalidError
from ...services.ledger import money
from ...services.reports import budget_forecast, remaining
from ..merging import MergingForm
from . import charts, frame

# Honest workers' accuracies are taken to lie within this of the stated one.
_SPREAD = 0.15


class SpendingForm(MergingForm):
    class Meta:
        model = Project
        fields = ("budget", "price", "worker_cap")


def _percent(label: str, most: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=most, help_text=help_text)


class AssumptionsForm(forms.Form):
    tasks = forms.IntegerField(min_value=10, max_value=10**9)
    budget = forms.IntegerField(label="Labels to try", min_value=1, max_value=10**10)
    workers = forms.IntegerField(min_value=1, max_value=10**6)
    crowd = forms.ChoiceField(
        choices=[("stated", "As stated below"), ("measured", "As measured in this project")]
    )
    accuracy = _percent("Typical accuracy, %", 99, "Of honest workers, give or take 15 points.")
    guessers = _percent("Workers who guess, %", 90)
    misleading = _percent(
        "Misleading tasks, %", 50, "On these, even good workers agree on a wrong answer."
    )


@require_http_methods(["GET", "HEAD", "POST"])
def budget(request: HttpRequest, project: Project) -> HttpResponse:
    spending = (
        _save(request, project) if request.method == "POST" else SpendingForm(instance=project)
    )
    if spending.is_valid():
        return redirect(request.path)
    left = remaining.of(project)
    context = {
        "spending": spending,
        "bought": money.bought(project),
        "cost": money.cost(project),
        "remaining": left,
        "enough": project.ledger.spent + (left.labels_needed or 0),
        **_simulation(request, project),
    }
    return frame.project_page(request, project, "budget", "Budget", context)


@transaction.atomic
def _save(request: HttpRequest, project: Project) -> SpendingForm:
    """Save the form if it is valid, and return it. A button of the forecast gives the budget."""
    given = request.POST.copy()
    if "chosen" in given:
        given.setlist("budget", given.getlist("chosen"))
    locked = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    form = SpendingForm(given, instance=locked)
    if form.is_valid():
        settings = {name: form.cleaned_data[name] for name in form.Meta.fields}
        try:
            saved = projects.update(project=project, author=request.user, **settings)
        except InvalidError as error:
            form.add_error(error.field if error.field in settings else None, error.message)
        else:
            limit = "no limit" if saved.budget is None else f"a budget of {saved.budget:,} labels"
            messages.success(request, f"Saved. The project has {limit}.")
    return form


def _simulation(request: HttpRequest, project: Project) -> dict[str, Any]:
    """Return the form of assumptions, and the forecast if they have been sent."""
    tasks = max(project.ledger.tasks or 1000, 10)
    measured = budget_forecast.known_abilities(project)
    initial = {
        "tasks": tasks,
        "budget": project.budget or 3 * tasks,
        "workers": 20 if measured is None else len(measured),
        "crowd": "stated" if measured is None else "measured",
        "accuracy": 80,
        "guessers": 10,
        "misleading": 5,
    }
    form = AssumptionsForm(request.GET or None, initial=initial, auto_id="assumed_%s")
    if form.is_valid() and form.cleaned_data["crowd"] == "measured" and measured is None:
        form.add_error(
            "crowd",
            f"That takes {budget_forecast.LEAST_WORKERS} active workers "
            f"with {budget_forecast.LEAST_LABELS} labels each.",
        )
    simulated = budget_forecast.simulated_questions(project)
    context = {"form": form, "simulated": simulated}
    if not form.is_valid():
        return context
    given, classes = form.cleaned_data, [count for _, count in simulated]
    abilities = [
        forecast.abilities_for(given["accuracy"] / 100, _SPREAD, given["guessers"] / 100, count)
        if measured is None or given["crowd"] == "stated"
        else measured
        for count in classes
    ]
    assumed = forecast.Assumptions(
        given["tasks"], classes, given["workers"], abilities, given["misleading"] / 100
    )
    return context | _shown(project, assumed, given["budget"])


def _shown(project: Project, assumed: forecast.Assumptions, budget: int) -> dict[str, Any]:
    outcomes = budget_forecast.simulate(project, assumed, budget)
    own = min(outcomes, key=lambda outcome: abs(outcome.budget * assumed.tasks - budget))
    rows = [
        {
            "outcome": outcome,
            "own": outcome is own,
            "budget": round(outcome.budget * assumed.tasks),
            "bought": (bought := round(outcome.bought * assumed.tasks)),
            "cost": bought * Decimal(project.price),
        }
        for outcome in outcomes
    ]
    series = [
        [(row.budget * assumed.tasks, row.accuracy) for row in outcomes],
        [(row.budget * assumed.tasks, row.majority) for row in outcomes],
    ]
    lowest = floor(10 * min(y for points in series for _, y in points) - 1e-9) / 10
    chart = charts.lines(series, (max(lowest, 0), 1), "{:.0%}".format)
    return {"rows": rows, "own": rows[outcomes.index(own)], "chart": chart}
