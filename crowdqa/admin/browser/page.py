"""The data browser's page: its list of tasks, its saved views, and the actions posted to it."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...db.lookups import matching
from ...models import Project, View
from ...services.errors import ConflictError, InvalidError
from ...services.tasks import saved_views
from ...services.tasks.browsing import orders, paging
from ...services.tasks.task_filter import TaskFilter, text_of
from .. import access
from ..pages import frame
from ..pages.catalogue import REQUESTER
from . import filter_menu, habits, pane, table
from .actions import ACTIONS
from .address import Address, conditions, view_url
from .selection import Selection

# In a larger project, counting can take longer than finding a page, so the page's script asks.
_COUNTED_AT_ONCE = 50_000
_READY_VIEWS = (
    ("Open", "state=open"),
    ("Workers disagree", "disagreement=workers"),
    ("To review", "review=any"),
)


@require_http_methods(["GET", "HEAD", "POST"])
def tasks(request: HttpRequest, project: Project) -> HttpResponse:
    is_posted = request.method == "POST"
    if is_posted and not access.has_role(request, REQUESTER, project.pk):
        raise PermissionDenied
    try:
        address = Address.of(project, request.GET, habits.REMEMBER, *filter_menu.FIELDS)
        if is_posted:
            return _act(request, address)
        if "add" in request.GET:
            return _add_condition(request, address)
        if habits.REMEMBER in request.GET:
            habits.remember(request, address)
            return redirect(address.url())
        if list(request.GET) == ["view"]:
            return redirect(view_url(project, project.views.get(name=request.GET["view"])))
        if stray := request.GET.keys() & filter_menu.FIELDS:
            raise InvalidError("filter", f"{min(stray)!r} is not a filter.")
        context = _listing(request, address)
    except InvalidError as error:
        context = {"fault": error.message, "mended_url": _mended_url(project, request.GET)}
        return frame.project_page(request, project, "browser/fault", "Tasks", context, 400)
    return frame.project_page(request, project, "browser/page", "Tasks", context)


def _add_condition(request: HttpRequest, address: Address) -> HttpResponse:
    try:
        tasks = filter_menu.with_added(address.project, address.tasks, request.GET)
    except InvalidError as error:
        messages.error(request, f"That condition was not added. {error.message}")
        tasks = address.tasks
    return redirect(address.changed(tasks=tasks).url())


def _mended_url(project: Project, query: QueryDict) -> str:
    """Return the address that has only those of a query's conditions that make sense."""
    known = []
    with suppress(InvalidError):
        for pair in conditions(query)[: paging.SIZE]:
            with suppress(InvalidError):
                known += TaskFilter.of(project, [pair]).pairs
    return f"{frame.url('tasks', project)}?{text_of(known)}" if known else ""


def _listing(request: HttpRequest, address: Address) -> dict[str, Any]:
    project, tasks = address.project, address.tasks
    saved = list(project.views.order_by("name"))
    if not address.saved_as(saved):
        address = habits.applied(request, address)
    order = orders.named(project, address.sort) if address.sort else orders.usual(project, tasks)
    page = paging.page(project, tasks, order, after=address.after, before=address.before)
    count: int | None = len(page.task_ids)
    if page.before or page.after:
        is_quick = not tasks or project.ledger.tasks <= _COUNTED_AT_ONCE
        count = paging.count(project, tasks) if is_quick else None
    actions = [action for action in ACTIONS if action.is_in(project)]
    return {
        "address": address,
        "count": count,
        "first_url": address.changed().url(),
        "previous_url": page.before and address.changed(before=page.before).url(),
        "next_url": page.after and address.changed(after=page.after).url(),
        "actions": actions,
        **_toolbar(address, saved),
        **table.context(address, page.task_ids),
        **_opened(request, address, page.task_ids),
    }


def _toolbar(address: Address, saved: list[View]) -> dict[str, Any]:
    project, tasks = address.project, address.tasks
    search = next((t for t in tasks.terms if t.name == "search" and len(t.values) == 1), None)
    unsearched = address.changed(tasks=tasks.without(search) if search else tasks)
    current = address.saved_as(saved)
    ready = [
        ("All tasks", ""),
        *(_READY_VIEWS if project.traits.closes_tasks else _READY_VIEWS[2:]),
    ]
    views = [
        (name, view_url(project, View(filter=text)), text == str(tasks) and not current)
        for name, text in ready
    ]
    return {
        "views": [*views, *((one.name, view_url(project, one), one == current) for one in saved)],
        "saved_views": saved,
        "current_view": current,
        "search": search.values[0] if search else "",
        "kept_by_search": unsearched.pairs,
        "kept_by_filter": address.changed().pairs,
        "kept_by_sort": address.changed(sort="").pairs,
        "kept_by_columns": address.changed(columns=()).pairs,
        "usual_columns_url": address.columns and habits.url(address.changed(columns=())),
        "chips": [(term, address.changed(tasks=tasks.without(term)).url()) for term in tasks.terms],
        "cleared_url": address.changed(tasks=TaskFilter()).url(),
        "layouts": [
            (
                title,
                habits.url(address.changed(layout=name)),
                (address.layout or "table") == title.lower(),
            )
            for title, name in (("Table", ""), ("Grid", "grid"))
        ],
        "filter_groups": filter_menu.groups(project),
        "filter_query": urlencode({"filter": str(tasks)}),
    }


def _opened(request: HttpRequest, address: Address, task_ids: list[int]) -> dict[str, Any]:
    """Return the pane of the task that the address opens, unless it has been deleted."""
    ends = {"first": task_ids[:1], "last": task_ids[-1:]}
    wanted = request.GET.get("open", "")
    ids = [int(wanted[:18])] if wanted.isdecimal() else ends.get(wanted, [])
    task = address.project.tasks.filter(pk__in=ids).first()
    return pane.context(request, address, task) if task else {}


def _act(request: HttpRequest, address: Address) -> HttpResponse:
    offered = {action.name: action for action in ACTIONS if action.is_in(address.project)}
    response: HttpResponse = redirect(address.url())
    try:
        if not (action := offered.get(request.POST.get("action", ""))):
            raise InvalidError("action", "Choose what to do with the tasks.")
        if isinstance(outcome := action.run(request, Selection(request, address)), str):
            messages.success(request, outcome)
        else:
            response = outcome
    except (ConflictError, InvalidError) as error:
        messages.error(request, getattr(error, "message", str(error)))
    if pane.PARTS in request.headers and response.has_header("Location"):
        # If the script's request followed this, the message would never be seen.
        return HttpResponse(status=204, headers={"Crowdqa-Location": response["Location"]})
    return response


@require_safe
def count(request: HttpRequest, project: Project) -> JsonResponse:
    try:
        return JsonResponse(
            {"count": paging.count(project, Address.of(project, request.GET).tasks)}
        )
    except InvalidError as error:
        return JsonResponse({"detail": error.message}, status=400)


@require_POST
def change_view(request: HttpRequest, project: Project) -> HttpResponse:
    """Save the view that the address describes, or delete a view."""
    name, back = request.POST.get("name", ""), frame.url("tasks", project)
    try:
        if "delete" in request.POST:
            for view in matching(project.views.all(), name=request.POST["delete"]):
                saved_views.delete(view=view)
                messages.success(request, f"The view “{view}” is deleted. Its tasks stay.")
            return redirect(back)
        address = Address.of(project, request.GET)
        back = address.url()
        orders.named(project, address.sort)
        table.context(address, [])
        look = {"sort": address.sort, "columns": list(address.columns), "layout": address.layout}
        view = saved_views.save(project=project, name=name, tasks=address.tasks, **look)
        messages.success(request, f"The view “{view}” is saved.")
    except (ConflictError, InvalidError) as error:
        messages.error(request, getattr(error, "message", str(error)))
    return redirect(back)
