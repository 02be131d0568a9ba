"""A person's own page: their projects, their counts and earnings, and their link."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from ..models import Assignment, Worker
from ..services.access import links, tokens
from ..services.ledger import money
from ..services.work import assignments, history, routing
from ..web import identity, join_urls
from .page import page

_MOST_COUNTED, _RECENT = 1000, 5


@page
@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    if "leave" in request.POST:
        auth.logout(request)
        return redirect("crowdqa:home")
    own = sorted(identity.workers(request), key=lambda worker: worker.project.name.casefold())
    # A signed-in user needs no link, and one would outlast their account.
    by_link = [worker for worker in own if worker.user_id is None]
    context: dict[str, Any] = {"cards": list(map(_card, own)), "may_link": bool(by_link)}
    if not own:
        context["login_url"] = redirect_to_login(request.path).url
    if "link" in request.POST and by_link:
        secret = links.issue_own(workers=by_link)
        identity.remember_link(request, tokens.digest_of(secret))
        context["link"] = join_urls.personal(request, secret)
    return render(request, "crowdqa/home.html", context)


def _card(worker: Worker) -> dict[str, Any]:
    """Describe one project. Templates don't get the worker, so none can leak a pause's reason."""
    project = worker.project
    done, earned = money.earnings(worker)
    in_hand = worker.assignments.filter(state=Assignment.State.LEASED).count()
    obstacle = assignments.standing_obstacle(worker)
    labelling = project.traits.closes_tasks and obstacle is None
    waiting = in_hand + routing.count_waiting(worker, _MOST_COUNTED) if labelling else 0
    return {
        "name": project.name,
        "slug": project.slug,
        "work_url": reverse("crowdqa:work", args=[project.slug]),
        "worker": worker.name,
        "is_test": project.traits.scores_people,
        "obstacle": obstacle and obstacle.value,
        "waiting": min(waiting, _MOST_COUNTED),
        "more_waiting": waiting >= _MOST_COUNTED,
        "skipped": assignments.skipped(worker).count() if labelling else 0,
        "done": done,
        "earned": earned,
        "comments": [
            {"text": one.text, "excerpt": one.task.text, "is_new": one.read_at is None}
            for one in worker.comments.select_related("task").order_by("-pk")[:_RECENT]
        ],
        "history": history.on_offer(worker)[:_RECENT],
    }
