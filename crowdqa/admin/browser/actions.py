"""What can be done with a selection of tasks.

An action returns a page, such as one that asks whether to go on, or a sentence on what it did.
"""

from collections.abc import Callable
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode

from ...models import Gold, Label, Project
from ...services.review import bulk_review
from ...services.tasks import allocations, gold, selections
from ...services.work import practice
from ..base import is_confirmed
from ..pages import assigning, frame
from .forms import AnswerForm, PriorityForm
from .selection import Selection

_Outcome = HttpResponse | str


class Action(NamedTuple):
    name: str
    caption: str
    run: Callable[[HttpRequest, Selection], _Outcome]
    is_common: bool = True  # The others are in a menu.
    is_in: Callable[[Project], bool] = lambda project: True


def _tasks(count: int) -> str:
    return f"{count:,} task{'s' * (count != 1)}"


def _export(request: HttpRequest, selection: Selection) -> _Outcome:
    query = urlencode({"filter": str(selection.filter)})
    return redirect(f"{frame.url('export', selection.project)}?{query}")


def _answer(request: HttpRequest, selection: Selection) -> _Outcome:
    form = AnswerForm(selection.project, request.POST if is_confirmed(request) else None)
    warning = "Your answer becomes the gold of each task, under your name, as it does in Review."
    cost = {
        "tasks": selection.size,
        "of those, with gold now": selection.tasks.filter(gold.on_any()).count(),
    }
    if page := selection.confirm(request, "Give an answer", warning, cost, form):
        return page
    done, unfit = bulk_review.decide(tasks=selection.tasks, user=request.user, cells=form.cells)
    left = f" It is no answer to {_tasks(unfit)}, where nothing was changed." if unfit else ""
    return f"Your answer is the gold of {_tasks(done)}.{left}"


def _send_to_review(request: HttpRequest, selection: Selection) -> _Outcome:
    warning = "They go to the front of the review queue, and stay until someone decides them."
    cost = {"tasks": selection.size}
    if selection.is_all and (page := selection.confirm(request, "Send to review", warning, cost)):
        return page
    return f"Sent to review: {_tasks(bulk_review.request(tasks=selection.tasks))}."


def _withdraw(request: HttpRequest, selection: Selection) -> _Outcome:
    return f"Taken back from review: {_tasks(bulk_review.withdraw(tasks=selection.tasks))}."


def _set_priority(request: HttpRequest, selection: Selection) -> _Outcome:
    form = PriorityForm(request.POST if is_confirmed(request) else None)
    warning = "Higher is labelled first, from the next request on. Tasks start at 0."
    cost = {"tasks": selection.size}
    if page := selection.confirm(request, "Set the priority", warning, cost, form):
        return page
    done = selections.set_priority(tasks=selection.tasks, **form.cleaned_data)
    return f"The priority of {_tasks(done)} is set."


def _assign(request: HttpRequest, selection: Selection) -> _Outcome:
    project, given = selection.project, request.POST if is_confirmed(request) else None
    # Tasks that arrive while the question is on screen don't take its box away.
    is_whole = "later" in request.POST or selection.is_whole_list
    listed = selection.address.tasks
    form = assigning.SelectionForm(project, given, listed if is_whole else selection.filter)
    warning = "Only the people whom you choose will get them, and before their other work."
    assigned = selection.tasks.filter(consensus__audience__gt=0).count()
    cost = {"tasks": selection.size}
    cost |= {"of those, assigned already to people who keep them": assigned} if assigned else {}
    if page := selection.confirm(request, "Assign", warning, cost, form):
        return page
    standing = selection.view or listed
    what = standing if form.cleaned_data.get("later") else selection.tasks
    return assigning.assign(request, project, what, form)


def _unassign(request: HttpRequest, selection: Selection) -> _Outcome:
    warning = "Anyone may then have them, unless an assigned filter or view takes them."
    cost = {"tasks": selection.size}
    if selection.is_all and (page := selection.confirm(request, "Unassign", warning, cost)):
        return page
    done = allocations.unassign(project=selection.project, what=selection.tasks)
    kept = (
        f" An assigned filter or view keeps {_tasks(done.by_filter)} for its people."
        " Change that under People › Assignments."
    )
    return f"Taken out of assignments: {_tasks(done.tasks)}.{kept if done.by_filter else ''}"


def _relabel(request: HttpRequest, selection: Selection) -> _Outcome:
    tasks = selection.tasks
    cost = {
        "tasks": selection.size,
        "labels set aside": Label.objects.filter(task__in=tasks.values("pk")).count(),
        "reviewers' decisions set aside": tasks.filter(gold.on_any(Gold.DECIDED)).count(),
    }
    warning = "Their labels stay on record and stay owed, but count no more. New ones are bought."
    if page := selection.confirm(request, "Label again", warning, cost):
        return page
    return f"Labels set aside: {selections.relabel(tasks=tasks):,}."


def _make_gold(request: HttpRequest, selection: Selection) -> _Outcome:
    selected = selection.size
    if selection.is_all:
        cost = {"tasks that become gold": selections.with_consensus(selection.tasks).count()}
        warning = "Gold gets no more routed labels, and is used to check workers, at your cost."
        if page := selection.confirm(request, "Mark as gold", warning, cost):
            return page
    done = selections.adopt_consensus(tasks=selection.tasks)
    return f"{done:,} of {selected:,} had a result and no gold. It is now gold."


def _clear_gold(request: HttpRequest, selection: Selection) -> _Outcome:
    keyed = selection.tasks.filter(gold.on_any())
    decided = keyed.filter(gold.on_any(Gold.DECIDED)).count()
    # The list may be older than a reviewer's decision.
    if decided or selection.is_all:
        cost = {
            "tasks that lose their gold": keyed.count(),
            "of those, decided by reviewers": decided,
        }
        warning = "These tasks may open again, and have more labels bought."
        if page := selection.confirm(request, "Remove gold", warning, cost):
            return page
    selections.clear_gold(tasks=keyed)
    return "Those tasks are left to the crowd."


def _make_practice(request: HttpRequest, selection: Selection) -> _Outcome:
    if (count := selection.tasks.filter(gold.on_any()).count()) > practice.BEFORE_WORK:
        warning = f"Workers start with only {practice.BEFORE_WORK}. None will be hidden gold."
        if page := selection.confirm(request, "Use as practice", warning, {"gold tasks": count}):
            return page
    done = selections.set_practice(tasks=selection.tasks, practice=True)
    return f"{done:,} had gold and became practice. Edit each to give it an explanation."


def _clear_practice(request: HttpRequest, selection: Selection) -> _Outcome:
    done = selections.set_practice(tasks=selection.tasks, practice=False)
    return f"{done:,} stopped being practice."


def _delete(request: HttpRequest, selection: Selection) -> _Outcome:
    cost = selections.deletion_cost(selection.tasks)
    if page := selection.confirm(request, "Delete", "This can't be undone.", cost):
        return page
    selections.delete(tasks=selection.tasks)
    return "Deleted."


def _is_decidable(project: Project) -> bool:
    return any(question.inferred for question in project.form.asked)


def _closes_tasks(project: Project) -> bool:
    return project.traits.closes_tasks


ACTIONS = (
    Action("answer", "Give an answer", _answer, is_in=_is_decidable),
    Action("review", "Send to review", _send_to_review, is_in=_is_decidable),
    Action("assign", "Assign", _assign, is_in=_closes_tasks),
    Action("set_priority", "Prioritise", _set_priority),
    Action("export", "Export", _export),
    Action("unassign", "Unassign", _unassign, False, _closes_tasks),
    Action("relabel", "Label again", _relabel, False),
    Action("make_gold", "Make their results gold", _make_gold, False),
    Action("clear_gold", "Remove gold", _clear_gold, False),
    Action("make_practice", "Use their gold as practice", _make_practice, False, _closes_tasks),
    Action("clear_practice", "Stop using as practice", _clear_practice, False, _closes_tasks),
    Action("withdraw", "Take back from review", _withdraw, False, _is_decidable),
    Action("delete_selected", "Delete", _delete, False),
)
