"""Charts of a question's shares. They read every task, so the page doesn't refresh itself."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from inference.analysis.shares import Share

from ...formats.write.share_rows import ShareRow
from ...kinds import Question
from ...models import Project
from ...services.errors import InvalidError
from ...services.reports import shares as service
from ...services.tasks.task_filter import EXTRA, text_of
from .. import share_charts
from . import frame

_MOST_GROUPS, _MOST_COMPARED = 30, 6
_TITLES = {"win_rate": "Win rates", "mean": "Mean", "share": "Shares"}


class Verdict(NamedTuple):
    """What one comparison shows, with where to settle it if it is still open."""

    row: ShareRow
    difference: str
    interval: str
    checks_url: str


@dataclass
class _View:
    """The question and the column that an address asks for."""

    project: Project
    question: Question
    by: str
    against: str
    depth: int | None

    @property
    def depths(self) -> range:
        """The depths that the question's tree can be rolled up to."""
        return range(1, self.question.levels)

    def url(self, **more: str) -> str:
        own = {"by": self.by, "against": self.against, "depth": str(self.depth or "")}
        return self._url("shares", {**own, **more})

    def _url(self, page: str, query: dict[str, str]) -> str:
        given = {name: value for name, value in query.items() if value}
        question = {"question": str(self.question.id)}
        return f"{frame.url(page, self.project)}?{urlencode(question | given)}"

    def checks_url(self, *groups: str, size: int | None = None) -> str:
        """Return the address that draws more checks, of these groups or else of all tasks."""
        tasks = text_of((EXTRA + self.by, group) for group in groups)
        return self._url("checks", {"filter": tasks, "size": str(size or "")})

    def tasks_url(self, own: Share) -> str:
        return frame.tasks_url(self.project, {EXTRA + self.by: own.group})

    def verdict(self, row: ShareRow, tasks: int) -> Verdict | None:
        if not row.difference:
            return None
        more = row.difference.more_checks or 0
        if row.against:
            url = self.checks_url(row.own.group, row.against.group, size=more)
        else:  # Only some of all tasks have this item.
            url = self.checks_url(size=ceil(more * tasks / row.own.tasks))
        return Verdict(row, *share_charts.describe_difference(row), url)


@require_safe
def shares(request: HttpRequest, project: Project) -> HttpResponse:
    given, questions = request.GET, project.form.inferred
    if not questions:
        return frame.project_page(request, project, "shares", "Shares", {})
    question = {str(one.id): one for one in questions}.get(given.get("question", ""), questions[0])
    depth = {str(one): one for one in range(1, question.levels)}.get(given.get("depth", ""))
    view = _View(project, question, given.get("by", ""), given.get("against", ""), depth)
    try:
        report = service.of(
            project, question, by=view.by, against=view.against, largest=_MOST_GROUPS, depth=depth
        )
    except InvalidError as error:
        messages.error(request, error.message)
        return redirect(frame.url("shares", project))
    overall = [row for row in report.rows if row.own.group is None]
    context = {
        "view": view,
        "questions": questions,
        "report": report,
        "is_measured": any(row.is_stated for row in report.rows),
        "uncovered": max((row.own.uncovered for row in overall), default=0),
        "without_result": project.ledger.tasks - report.tasks,
        "overall": _overall(view, overall, report.tasks),
        "compared": _compared(view, report, given.get("of", "")),
    }
    return frame.project_page(request, project, "shares", "Shares", context)


def _key(own: Share) -> str:
    return f"{own.measure}:{own.label}"


def _panel(view: _View, chart: share_charts.Chart, tasks: int, **more: Any) -> dict[str, Any]:
    """Return a chart for the template. Each line has a verdict, and two addresses for its group.

    The first draws checks of the group, and the second compares the other groups with it.
    """
    lines = []
    for line in chart.lines:
        own = line.row.own
        groups = [] if own.group is None else [own.group]
        base_url = (
            view.url(against=own.group, of=_key(own)) if groups and len(chart.lines) > 2 else ""
        )
        lines.append((line, view.verdict(line.row, tasks), view.checks_url(*groups), base_url))
    return {"lines": lines, "ticks": chart.ticks, **more}


def _overall(view: _View, rows: list[ShareRow], tasks: int) -> list[dict[str, Any]]:
    """Return a chart of all tasks for each kind of measure. With groups, a name opens its own."""
    panels = []
    for measure, title in _TITLES.items():
        own = [row for row in rows if row.own.measure == measure]
        if measure == "win_rate":
            own.sort(key=lambda row: -row.own.share if row.is_stated else 1)
        if own:
            chart = share_charts.chart(own, lambda one: view.by and view.url(of=_key(one)))
            panels.append(_panel(view, chart, tasks, title=title))
    return panels


def _compared(view: _View, report: service.Report, wanted: str) -> list[dict[str, Any]]:
    """Return a chart of the groups for the wanted measure, or else for each of the first few."""
    found = defaultdict(list)
    for row in sorted(report.rows, key=lambda row: list(_TITLES).index(row.own.measure)):
        if row.own.group is not None:
            found[_key(row.own)].append(row)
    return [
        _panel(view, share_charts.chart(rows, view.tasks_url), report.tasks, subject=rows[0].own)
        for rows in ([found[wanted]] if wanted in found else [*found.values()][:_MOST_COMPARED])
    ]
