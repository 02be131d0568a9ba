"""The words and the link for each thing that a project can need next."""

from typing import NamedTuple

from ..models import Project
from ..services.reports.needs import Need
from .pages import frame
from .pages.catalogue import PAGES, REVIEWER


class Step(NamedTuple):
    need: Need
    headline: str
    action: str = ""  # The caption of a link. It is empty if this user has nothing to do.
    url: str = ""


# Each need has a headline, the caption of a link, and the name of the page that it leads to.
_STEPS = {
    Need.TASKS: ("There are no tasks yet", "Import a file", "upload"),
    Need.RESTART: ("Work is stopped", "Open the settings", "change"),
    Need.BUDGET: ("The budget is spent", "Raise the budget", "budget"),
    Need.WORKERS: ("The tasks need people", "Invite workers", "invite"),
    Need.CHECKS: ("Your model's answers are unchecked", "Check them", "checks"),
    Need.RESULTS: ("Every task has a first result", "See the results", "tasks"),
    Need.LABELS: ("Nobody is labelling just now", "Invite more workers", "invite"),
    Need.NOTHING: ("Labels are coming in", "", ""),
    Need.REVIEW: ("Some results are in doubt", "Review them", "review"),
    Need.EXPORT: ("The results are ready", "Export the results", "export"),
    Need.SCORES: ("People have taken the test", "See the scores", "overview"),
}
_PAGES = {page.name: page for page in PAGES}


def of(project: Project, need: Need, *, manages: bool) -> Step:
    headline, action, name = _STEPS[need]
    if not name or not (manages or _PAGES[name].role is REVIEWER):
        return Step(need, headline)
    if need is Need.WORKERS and project.traits.scores_people:
        headline, action = "Nobody has taken the test yet", "Invite people"
    # A test has no page for its budget, and keeps it in the settings.
    name = name if _PAGES[name].is_in(project) else "change"
    return Step(need, headline, action, frame.url(name, project))
