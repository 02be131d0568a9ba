"""A project's five sections, and which of their pages a user is offered."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from django.http import HttpRequest

from ...models import Project
from .. import access
from .catalogue import PAGES, Page


class Section(NamedTuple):
    title: str
    pages: tuple[str, ...]  # These are titles from the catalogue. The section opens at the first.


class Link(NamedTuple):
    title: str
    url: str
    is_current: bool


class Menu(NamedTuple):
    sections: list[Link]
    section: str  # The title of the current section.
    pages: list[Link]  # The pages of the current section.


SECTIONS = (
    Section("Overview", ("Overview",)),
    Section("Data", ("Tasks", "Import", "Export", "Models", "Learner", "Shares", "Leaderboard")),
    Section("People", ("Workers", "Assignments", "Invite", "Prolific")),
    Section("Quality", ("Review", "Checks", "Certify")),
    Section("Settings", ("General", "Questions", "Guidelines", "Budget")),
)
# These pages have a link only in a project that uses them. Their addresses work in any.
_IN_USE: dict[str, Callable[[Project], bool]] = {
    "Prolific": lambda project: project.invitations.exclude(quota=None).exists(),
}


def menu(
    request: HttpRequest, project: Project, current: str, url: Callable[[Page, Project], str]
) -> Menu:
    """Return the links above the page whose title is `current`."""

    def links(section: Section) -> Iterator[Link]:
        for page in (page for title in section.pages for page in PAGES if page.title == title):
            if page.is_in(project) and access.has_role(request, page.role, project.pk):
                is_current, in_use = page.title == current, _IN_USE.get(page.title)
                if is_current or in_use is None or in_use(project):
                    yield Link(page.title, url(page, project), is_current)

    sections = [
        Link(section.title, first.url, current in section.pages)
        for section in SECTIONS
        if (first := next(links(section), None))
    ]
    own = next((section for section in SECTIONS if current in section.pages), Section("", ()))
    return Menu(sections, own.title, list(links(own)))
