"""Assigning tasks to named people, and the list of what is assigned."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from ...models import Allocation, Project, Worker
from ...services.errors import ConflictError, InvalidError
from ...services.people import workers
from ...services.reports import allocations as reports
from ...services.tasks import allocations
from ...services.tasks.task_filter import EVERY_TASK, TaskFilter
from . import frame

_MOST_LISTED = 100


class PeopleForm(forms.Form):
    """Who gets some tasks. Where the workers are too many to tick, the others can be typed."""

    people: forms.Field = forms.ModelMultipleChoiceField(
        None, required=False, widget=forms.CheckboxSelectMultiple({"class": "cq-ticks"})
    )
    names = forms.CharField(
        label="Others, by name",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="One to a line.",
    )
    nothing_else = forms.BooleanField(
        label="Give them no unassigned tasks",
        required=False,
        help_text="Otherwise they go on to the tasks that anyone may have, once theirs are done.",
    )

    def __init__(
        self, project: Project, data: QueryDict | None, allocation: Allocation | None = None
    ) -> None:
        own = list(allocation.assignees.values_list("worker", flat=True)) if allocation else []
        initial = {"people": own, "nothing_else": allocation and allocation.nothing_else}
        super().__init__(data, initial=initial, label_suffix="")
        self.project, everyone = project, project.workers.filter(erased=False)
        # Those known only from an import are the last to be listed.
        likeliest = everyone.order_by(F("last_seen").desc(nulls_last=True), "-pk")
        listed = list(likeliest.values_list("pk", flat=True)[: _MOST_LISTED + 1])
        if len(listed) <= _MOST_LISTED:
            del self.fields["names"]
        field: Any = self.fields["people"]
        field.queryset = everyone
        shown = everyone.filter(pk__in=[*listed[:_MOST_LISTED], *own]).order_by("name")
        field.widget.choices = self.listed = list(shown.values_list("pk", "name"))

    def clean_names(self) -> list[Worker]:
        names = filter(None, map(str.strip, self.cleaned_data["names"].splitlines()))
        found = {name: workers.find(project=self.project, name=name) for name in names}
        if unknown := [name for name, worker in found.items() if worker is None]:
            raise forms.ValidationError(f"The project has no worker “{unknown[0][:100]}”.")
        return list(filter(None, found.values()))

    def clean(self) -> None:
        if not (self.errors or self.chosen["people"]):
            advice = "" if self.listed else " Add your team first, under People › Invite."
            self.add_error("people", f"Choose at least one person.{advice}")

    @property
    def chosen(self) -> dict[str, Any]:
        """The arguments that the services take."""
        given = self.cleaned_data
        people = [*given["people"], *given.get("names", ())]
        return {"people": people, "nothing_else": given["nothing_else"]}


class SelectionForm(PeopleForm):
    """The form of the data browser's action. A filter's tasks can be taken as they are now."""

    later = forms.BooleanField(
        label="Also assign the tasks that match this filter later",
        required=False,
        help_text="An open task that stops matching is then no longer assigned.",
    )

    def __init__(self, project: Project, data: QueryDict | None, tasks: TaskFilter) -> None:
        super().__init__(project, data)
        # Whoever assigns "the tasks without labels" seldom wants each to leave at its first label.
        self.initial["later"] = bool(tasks) and tasks.is_of_content
        if not tasks:
            self.fields["later"].label = "Also assign every task that is added later"
            self.fields["later"].help_text = ""
        if not allocations.can_follow(tasks):
            del self.fields["later"]


class ViewForm(PeopleForm):
    view: forms.Field = forms.ModelChoiceField(
        None, required=False, label="Tasks", empty_label="Every task"
    )
    field_order = ("view",)

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        super().__init__(project, data)
        field: Any = self.fields["view"]
        field.queryset = project.views.order_by("name")


def assign(request: HttpRequest, project: Project, what: Any, form: PeopleForm) -> str:
    """Assign tasks, warn if too few people can finish them, and return what was done."""
    allocation = allocations.assign(project=project, what=what, **form.chosen)
    _warn(request, project, allocation)
    names = sorted({worker.name for worker in form.chosen["people"]})
    who = ", ".join(names) if len(names) <= 5 else f"{len(names):,} people"
    later = "" if isinstance(what, QuerySet) else " So are those that match later."
    return f"Those tasks are assigned to {who}.{later}"


def _warn(request: HttpRequest, project: Project, allocation: Allocation) -> None:
    for standing in reports.of(project):
        if standing.allocation.pk == allocation.pk and standing.problem:
            messages.warning(request, standing.problem)


@require_http_methods(["GET", "HEAD", "POST"])
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    form = ViewForm(project, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            done = assign(request, project, form.cleaned_data["view"] or EVERY_TASK, form)
        except (ConflictError, InvalidError) as error:
            form.add_error(None, getattr(error, "message", str(error)))
        else:
            messages.success(request, done)
            return redirect(frame.url("assignments", project))
    context = {
        "form": form,
        "standings": reports.of(project),
        "left_to_nobody": reports.left_to_nobody(project),
        "without_gold": reports.without_gold(project),
    }
    status = 422 if form.errors else 200
    return frame.project_page(request, project, "assignments", "Assignments", context, status)


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, project: Project, allocation_id: int) -> HttpResponse:
    back = redirect(frame.url("assignments", project))
    if "remove" in request.POST:
        for allocation in project.allocations.filter(pk=allocation_id):
            allocations.remove(allocation=allocation)
            messages.success(request, "The assignment is removed.")
        return back
    allocation = get_object_or_404(project.allocations, pk=allocation_id)
    form = PeopleForm(project, request.POST if request.method == "POST" else None, allocation)
    if form.is_valid():
        try:
            allocations.change(allocation=allocation, **form.chosen)
        except ConflictError as error:
            form.add_error(None, str(error))
        else:
            _warn(request, project, allocation)
            return back
    context = {"form": form, "subject_title": reports.title(allocation)}
    status = 422 if form.errors else 200
    return frame.project_page(request, project, "assignment", "Assignments", context, status)
