"""The data browser: its pages and orders, its pane, its actions and its views."""

import html
import re
from base64 import b64decode
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.models import Project, Task
from crowdqa.services.review import queue
from crowdqa.services.tasks import tasks
from crowdqa.services.tasks.browsing import paging
from crowdqa.services.transfer import imports
from tests.site.helpers import (
    ADMIN,
    Forms,
    act,
    add_labels,
    content,
    fresh,
    gold_of,
    keys_on,
    listed,
    new_project,
    page,
    picture,
    results,
    run_jobs,
)

PARTS = {"Crowdqa-Parts": "1"}
SCORES = ["10", "9", "", "x", "-1.5", "9", "", "1e2", "é", "9", "0", "b"]


@pytest.fixture
def project(owner):
    project = new_project(size=0, requester=owner, auto_pause=False)
    records = [TaskRecord(f"t{n:02}", f"Task {n}", extra={"s": s}) for n, s in enumerate(SCORES)]
    tasks.add(project=project, records=records)
    said = [(n, w, "yes" if (n + w) % 3 else "no") for n in range(9) for w in range(1 + n % 3)]
    add_labels(project, [(f"t{n:02}", f"w{worker}", label) for n, worker, label in said])
    run_jobs(project)
    return fresh(project)


def walk(staff, response, link):
    """Return the keys on each page from this one on, and the last page."""
    pages = [keys_on(response)]
    while url := response.context[link]:
        pages.append(keys_on(response := staff.get(url)))
    return pages, response


def test_every_order_pages_through_each_task_once_in_both_directions(staff, project, monkeypatch):
    monkeypatch.setattr(paging, "SIZE", 4)
    monkeypatch.setattr(paging, "NEARBY", 5)  # PostgreSQL then takes the project as large.
    found = {}
    for query in (
        *("", "sort=-added", "sort=extra.s", "sort=-extra.s", "sort=confidence", "sort=-result"),
        *("sort=agreement", "sort=-labels", "sort=id", "sort=difficulty", "not_result=no"),
    ):
        forwards, last = walk(staff, page(staff, project, f"tasks/?{query}"), "next_url")
        assert walk(staff, last, "previous_url")[0] == forwards[::-1], query
        found[query] = [key for keys in forwards for key in keys]
        assert len(set(found[query])) == len(found[query]) == last.context["count"], query
    by_score = [SCORES[int(key[1:])] for key in found["sort=extra.s"]]
    assert by_score == ["-1.5", "0", "9", "9", "9", "10", "1e2", "b", "x", "é", "", ""]
    assert [SCORES[int(key[1:])] for key in found["sort=-extra.s"]] == [*by_score[-3::-1], "", ""]
    assert found["sort=-added"] == found[""][::-1] == sorted(found[""], reverse=True)
    rows = results(project)
    sure = [rows[key].confidence for key in found["sort=confidence"]]
    assert sure == [*sorted(sure[:9]), None, None, None]
    for query in (
        "sort=size",
        "after=9,1",
        "sort=id&after=0,1,1",
        "columns=x",
        "layout=x",
        "test=",
    ):
        assert page(staff, project, f"tasks/?{query}").status_code == 400, query


def test_a_page_takes_no_more_queries_for_more_rows(staff, project):
    imports.add(project=project, predicted=[PredictionRecord(k, "m", "no") for k in ("t00", "t05")])
    counts = set()
    for query in ("id=t00", "contains_id=t"):
        with CaptureQueriesContext(connection) as queries:
            text = page(staff, project, f"tasks/?{query}").text
        counts.add(len(queries))
    assert len(counts) == 1
    assert text.count("data-task=") == 12
    # Those who gave the same answer are named together.
    assert '<span class="" title="w0, w2: yes">' in text
    assert '<span class="cq-differs" title="w1: no">' in text


def test_the_form_adds_a_condition_or_says_why_not(staff, project):
    def added(query):
        return page(staff, project, f"tasks/?sort=id&{query}").url.partition("?")[2]

    bound = "below_confidence=0.5&add=confidence&test=below_&value=90"
    assert added(bound) == "below_confidence=0.9&sort=id"
    assert added("result=no&add=result&test=&value=YES") == "result=no&result=yes&sort=id"
    assert (
        added("result=no&add=result&test=not_&value=no&replace=result") == "not_result=no&sort=id"
    )
    assert added("result=no&add=labels&test=&value=few") == "result=no&sort=id"
    assert "is not a number" in page(staff, project, "tasks/").text
    assert page(staff, project, "tasks/values/?name=extra.s").json()["values"][0] == ["9", "9"]
    assert page(staff, project, "tasks/count/?extra.s=9").json() == {"count": 3}


def test_a_task_is_decided_in_the_pane_and_an_old_pane_overwrites_nothing(staff, project):
    def action(response):
        return html.unescape(re.search(r'id="answer"[^>]* action="([^"]+)"', response.text)[1])

    task = project.tasks.get(key="t01")
    old = action(page(staff, project, f"tasks/?gold=&open={task.pk}"))
    parts = staff.post(old, {"label": "no", "columns": ["id", "result"]}, headers=PARTS)
    assert "Task t01 is decided: no" in parts.text
    assert (parts.text.count('<td class="cq-is-'), "<small>gold</small>" in parts.text) == (1, True)
    assert "While you were looking" in staff.post(old, {"label": "yes"}, headers=PARTS).text
    assert gold_of(task) == "no"
    undone = staff.post(action(parts), {"undo": task.decisions.get().pk})
    assert undone.url.endswith(f"/tasks/?gold=&open={task.pk}")
    assert gold_of(task) == ""


def test_an_answer_goes_to_all_that_the_filter_takes_and_fits(staff, project):
    own = TaskRecord("own", choices=("x", "y"), extra={"s": "9"})
    tasks.add(project=project, records=[own])
    url = f"{ADMIN}/project/{project.pk}/tasks/?extra.s=9"
    asked = staff.post(url, {"action": "answer", "select_across": "1"}).text
    assert "Tasks: 4" in asked
    assert "Give an answer." in staff.post(url, Forms(asked).data).text
    done = staff.post(url, {**Forms(asked).data, "answer_0": "no"}, follow=True).text
    assert "the gold of 3 tasks. It is no answer to 1 task" in done
    assert listed(staff, project, "gold=no") == ["t01", "t05", "t09"]
    task = project.tasks.get(key="t05")
    assert list(task.decisions.values_list("reviewer", "blind")) == [("owner", False)]
    staff.post(f"{ADMIN}/project/{project.pk}/tasks/{task.pk}/", {"undo": task.decisions.get().pk})
    assert listed(staff, project, "gold=no") == ["t01", "t09"]


def test_tasks_sent_to_review_wait_there_until_they_are_decided(staff, api, owner, project):
    def waiting():
        return [
            row["task"] for row in api.get("/projects/p/review?reason=requested").json()["results"]
        ]

    act(staff, "task", "review", project.tasks.filter(key__in=["t03", "t10", "t11"]))
    assert queue.take_next(project, owner).key == "t03"
    made = api.post("/projects/p/decisions", {"task": "t03", "label": "no"}).json()
    act(staff, "task", "withdraw", project.tasks.filter(key="t11"))
    assert waiting() == listed(staff, project, "review=requested") == ["t10"]
    api.delete(f"/projects/p/decisions/{made['id']}")
    assert waiting() == ["t03", "t10"]


def test_ticked_tasks_are_exported_and_a_wrong_filter_acts_on_nothing(staff, project):
    form = act(staff, "task", "export", project.tasks.filter(key__in=["t01", "t04"])).url
    shown = staff.get(form).text
    assert "the 2 that were ticked" in shown
    sent = {"filter": Forms(shown).data["filter"], "table": "consensus", "format": "csv"}
    exported = content(staff.get(form.partition("?")[0], sent))
    assert re.findall(rb"\nt\d+", exported) == [b"\nt01", b"\nt04"]
    everything = {"action": "delete_selected", "select_across": "1", "post": "yes"}
    assert (
        staff.post(f"{ADMIN}/project/{project.pk}/tasks/?reslt=no", everything).status_code == 400
    )
    assert project.tasks.count() == 12


def test_a_view_keeps_the_order_and_the_columns_and_old_addresses_lead_here(staff, project):
    base, query = f"{ADMIN}/project/{project.pk}/tasks/", "extra.s=9&sort=-id&columns=labels"
    staff.post(f"{base}views/?{query}", {"name": "Nines"})
    assert staff.get(f"{base}?view=Nines").url == f"{base}?{query}"
    assert staff.get(f"{base}?{query}").context["current_view"].name == "Nines"
    staff.post(f"{base}views/", {"delete": "Nines"})
    assert not project.views.exists()

    old = f"{ADMIN}/task/?project__id__exact={project.pk}"
    assert staff.get(f"{old}&q=Task&state=open").url == f"{base}?search=Task&state=open"
    confused = keys_on(staff.get(f"{old}&question=0&answer=yes&said=no", follow=True))
    assert confused == listed(staff, project, "result=yes&said=no") != []
    task = project.tasks.get(key="t01")
    edit = re.search(r'href="([^"]+)"\s*>Edit', staff.get(f"{base}?{query}&open={task.pk}").text)[1]
    saved = staff.post(edit, Forms(staff.get(edit).text).data, follow=True)
    assert saved.redirect_chain[-1][0] == f"{base}?{query}&open={task.pk}"


def test_chosen_columns_come_back_except_in_a_saved_view(staff, project):
    def headings(query=""):
        return [one.title for one in page(staff, project, f"tasks/?{query}").context["headings"]]

    usual = headings()
    staff.post(f"{ADMIN}/project/{project.pk}/tasks/views/?extra.s=9", {"name": "Nines"})
    assert page(staff, project, "tasks/?columns=labels&remember=1").url.endswith("?columns=labels")
    assert page(staff, project, "tasks/?columns=none&remember=1").status_code == 400
    assert (headings("result=no"), headings("extra.s=9")) == (["Id", "Labels"], usual)
    page(staff, project, "tasks/?remember=1")
    assert headings() == usual


def test_rows_show_spans_in_their_text_and_boxes_on_a_small_copy_of_their_picture(staff, api):
    asked = [{"name": kind, "kind": kind, "choices": ["<a>"]} for kind in ("spans", "boxes")]
    api.post("/projects", {"slug": "r", "questions": [*asked, {"name": "why", "kind": "text"}]})
    project = Project.objects.get(slug="r")
    file = ContentFile(picture(900), "big.png")
    tasks.save(task=Task(project=project, key="big", text="😀 <b>Ann</b> left", file=file))
    span, box = {"start": 5, "end": 8}, {"x": 1, "y": 2, "width": 800, "height": 40}
    said = {"spans": [span | {"label": "<a>"}], "boxes": [box | {"label": "<a>"}], "why": "Sure"}
    labels = [{"task": "big", "worker": worker, "answers": said} for worker in "abc"]
    labels[2] |= {"answers": said | {"boxes": []}}
    api.post("/projects/r/labels", labels)
    run_jobs(project)
    text = page(staff, project, "tasks/").text
    assert re.search(r"😀 &lt;b&gt;<mark [^>]+>Ann <small>&lt;a&gt;</small></mark>&lt;/b", text)
    told = re.findall(r'<span class="(?:cq-differs)?" title="([^"]+)"', text)
    assert told == ["a, b: the same as the results", "c: boxes: Nothing to mark", "a, b, c: Sure"]
    grid = page(staff, project, "tasks/?layout=grid").text
    assert re.search(r'<rect x="1(\.0)?" y="2(\.0)?" width="800', grid)
    framed = staff.get(re.search(r'<img src="([^"]+)" alt=""', grid)[1]).content
    assert b'viewBox="0 0 900 900"' in framed
    assert Image.open(BytesIO(b64decode(framed.split(b"base64,")[1][:-9]))).size == (400, 400)
