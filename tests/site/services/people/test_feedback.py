"""A worker's page in the admin, and the comments that workers are sent."""

import re
from html import unescape

import pytest

from crowdqa.models import Project, Worker
from crowdqa.services.transfer import archives
from tests.site.helpers import (
    ADMIN,
    Forms,
    add_labels,
    content,
    fresh,
    joined,
    new_project,
    page,
    present_task,
    set_gold,
)

P = "/projects/p"
BY_SCRIPT = {"Crowdqa-Fragment": "1"}


@pytest.fixture
def project(owner):
    return new_project(size=6, requester=owner, gold_share=0, min_labels=3)


def test_a_workers_page_has_their_mistakes_and_whom_they_agree_with(api, staff, project):
    add_labels(project, [(n, name, "yes") for n in range(4) for name in ("ann", "bo")])
    add_labels(project, [(0, "cy", "no"), (1, "cy", "yes"), (5, "dee", "no")])
    for key, cell in (("0", "no"), ("1", "yes")):
        set_gold(project.tasks.get(key=key), cell)
    api.post(f"{P}/decisions", {"task": "2", "label": "no"})

    first = api.get(f"{P}/worker-mistakes?worker=ann&limit=1").json()
    wrong = {"question": "label", "label": "yes", "truth": "no"}
    assert first["results"] == [{"task": "2", "mistakes": [{**wrong, "against": "reviewer"}]}]
    rest = api.get(f"{P}/worker-mistakes?worker=ann&cursor={first['next_cursor']}").json()
    assert rest["results"] == [{"task": "0", "mistakes": [{**wrong, "against": "gold"}]}]
    assert api.get(f"{P}/worker-agreement?worker=ann").json() == [
        {"worker": "bo", "tasks": 4, "agreement": 1},
        {"worker": "cy", "tasks": 2, "agreement": 0.5},
    ]
    shown = staff.get(f"{ADMIN}/worker/{project.workers.get(name='ann').pk}/change/").text
    for words in (
        "1 of 2</span> differ from a known",
        "1 of 1</span> differ from a reviewer",
        "2 times they said",
        "Task 2",
    ):
        assert words in shown
    assert "Task 1" not in shown


def test_a_near_score_and_an_unanswered_question_are_no_mistakes(api):
    questions = [
        {"name": "score", "kind": "rating", "low": 0, "high": 100},
        {"name": "tags", "kind": "multi", "choices": ["a", "b"], "required": False},
    ]
    api.post("/projects", {"slug": "p", "questions": questions})
    gold = {"score": 50, "tags": ["a"]}
    api.post(f"{P}/tasks", [{"id": n, "text": "Hi", "gold_answers": gold} for n in "xy"])
    said = {"x": {"score": 52}, "y": {"score": 50, "tags": ["a", "b"]}}
    api.post(f"{P}/labels", [{"task": t, "worker": "ann", "answers": a} for t, a in said.items()])
    [only] = api.get(f"{P}/worker-mistakes?worker=ann").json()["results"]
    assert (only["task"], [one["question"] for one in only["mistakes"]]) == ("y", ["tags"])


def test_a_reply_to_a_flag_waits_for_the_next_visit_and_is_read_once(api, staff, project):
    ann, bo = joined(project), joined(project, "bo")
    ann.post(present_task(ann), {"flag": "unclear", "note": "Both?"})
    in_hand, flag = present_task(ann), project.flags.get()
    assert f"comments/{flag.task_id}/?to=" in page(staff, project, f"review/{flag.task_id}/").text
    url = f"{ADMIN}/project/{project.pk}/comments/{flag.task_id}/"
    came_from = f"http://testserver{ADMIN}/project/{project.pk}/review/"
    form = Forms(staff.get(url, headers={"Referer": came_from}).text).data
    assert staff.post(url, form).status_code == 422
    for _ in range(2):
        assert staff.post(url, {**form, "text": "Pick <the first>."}).url == came_from
    assert (project.comments.count(), project.flags.get().resolved) == (1, True)

    assert "the first" not in ann.post(in_hand, {"label": "no"}, headers=BY_SCRIPT).text
    assert "the first" not in bo.get("/work/p/").text + bo.get("/work/").text
    shown = ann.get("/work/p/").text
    for words in ("A reply to your flag", "Both?", "Pick &lt;the first&gt;.", flag.task.text):
        assert words in shown
    assert "owner" not in shown
    bo.post("/work/p/read/", {"comment": project.comments.get().pk})
    assert len(api.get(f"{P}/comments?worker=ann&read=false").json()["results"]) == 1
    ann.post("/work/p/read/", {"comment": project.comments.get().pk})
    assert "the first" not in ann.get("/work/p/").text
    assert "the first" in ann.get("/work/").text


def test_a_comment_shows_a_decision_and_never_hidden_gold(api, project):
    ann = joined(project)
    ann.post(url := present_task(ann), {"label": "yes"})
    task = project.labels.get().task
    add_labels(project, [(task.key, "bo", "no")])
    made = api.post(f"{P}/decisions", {"task": task.key, "label": "no"}).json()
    [sent] = api.post(f"{P}/comments", {"task": task.key, "text": "It is sarcasm."}).json()
    assert (sent["worker"], sent["about"]) == ("ann", "answer")
    assert "A reviewer decided: <strong><bdi>no" in ann.get("/work/p/").text
    assert ann.post(url, {"label": "no"}).status_code == 409

    api.delete(f"{P}/decisions/{made['id']}")
    assert "sarcasm" not in ann.get("/work/p/").text
    set_gold(task, "no")
    api.post(f"{P}/comments", {"task": task.key, "text": "Look again."})
    shown = ann.get("/work/p/").text
    assert ("Look again." in shown, "<bdi>no" in shown) == (True, False)
    other = project.tasks.exclude(pk=task.pk).first().key
    stray = api.post(f"{P}/comments", {"task": other, "text": "Hi", "workers": ["ann"]})
    assert stray.status_code == 422


def test_a_mistake_in_spans_is_counted_for_the_requester_and_drawn_for_the_worker(api, staff):
    api.post(
        "/projects",
        {"slug": "p", "questions": [{"name": "who", "kind": "spans", "choices": ["Name"]}]},
    )
    api.post(f"{P}/tasks", [{"id": "x", "text": "Ann met Bo"}])
    first, verb, last = (
        {"start": a, "end": b, "label": "Name"} for a, b in ((0, 3), (4, 7), (8, 10))
    )
    ann = joined(Project.objects.get())
    api.post(f"{P}/labels", [{"task": "x", "worker": "ann", "label": [first, verb]}])
    api.post(f"{P}/decisions", {"task": "x", "label": [first, last]})
    api.post(f"{P}/comments", {"task": "x", "text": "Bo is a name."})
    shown = staff.get(f"{ADMIN}/worker/{Worker.objects.get().pk}/change/").text
    assert "1 right, 1 missed and 1 wrong" in shown
    assert re.findall(r'"verdict": "(\w+)"', unescape(ann.get("/work/p/").text)) == [
        "right",
        "missed",
        "wrong",
    ]


def test_comments_follow_a_merge_and_an_archive_and_go_with_an_erasure(api, project, tmp_path):
    add_labels(project, [(0, "old name", "yes")])
    api.post(f"{P}/comments", {"task": "0", "text": "Well seen.", "workers": ["old name"]})
    ann = joined(project)
    api.post(f"{P}/worker-merges", {"worker": "old name", "into": "ann"})
    assert "Well seen." in ann.get("/work/p/").text
    (path := tmp_path / "p.zip").write_bytes(content(api.get(f"{P}/archive.zip")))
    copy = archives.restore(path=path, slug="copy")
    assert (copy.comments.get().text, copy.workers.get().has_comments) == ("Well seen.", True)
    api.delete(f"{P}/workers/ann")
    assert not fresh(project).comments.exists()
