"""Decisions outlast a resent task and a colleague's Undo. Undo acts on the task that it names."""

import html
import re

import pytest
from django.test import Client
from django.urls import reverse

from crowdqa import host
from crowdqa.models import Decision
from crowdqa.services import projects
from crowdqa.services.review import decisions
from crowdqa.services.tasks import gold
from crowdqa.services.transfer import staging
from tests.site.helpers import add_labels, fresh, run_jobs


@pytest.fixture
def second(project, make_requester):
    user, client = make_requester("second"), Client()
    project.reviewers.add(user)
    client.force_login(user)
    return client


def decide(client, project, key, choice=None):
    task = project.tasks.get(key=key)
    url = reverse("admin:crowdqa_project_decide", args=[project.pk, task.pk])
    return client.post(url, {"label": choice} if choice else {"dismiss": "1"}, follow=True)


def undo(client, shown):
    action = re.search(r'id="undo" method="post" action="([^"]+)"', shown.text)[1]
    return client.post(html.unescape(action), follow=True)


def golds(project):
    return dict(project.gold.filter(question=0).values_list("task__key", "cell"))


def reviewers():
    return list(Decision.objects.order_by("pk").values_list("reviewer", flat=True))


@pytest.mark.parametrize("staged", [False, True])
def test_sending_a_task_again_keeps_what_a_reviewer_decided(
    api, project, owner, monkeypatch, staged
):
    tone = {"name": "tone", "kind": "choice", "choices": ["calm", "angry"]}
    projects.update(project=project, questions=[{"name": "label"}, tone])
    sent = [
        {"id": key, "text": key, "gold": "no", "gold_answers": {"tone": "calm"}} for key in "ab"
    ]
    api.post("/projects/p/tasks", sent)
    task = fresh(project).tasks.get(key="a")
    decisions.decide(task=task, user=owner, answers={0: "yes", 1: "angry"})
    sent[1]["gold"] = "yes"
    if staged:
        monkeypatch.setattr(staging.Rows, "is_small", False)
    added = api.post("/projects/p/tasks", sent).json()
    task.refresh_from_db()
    assert gold.of(task) == {0: ("yes", "review"), 1: ("angry", "review")}
    assert golds(project)["b"] == "yes"
    assert added == {"created": 0, "updated": 1, "kept": 1}


def test_a_host_that_sends_a_task_again_keeps_the_decision_too(project, owner):
    decisions.decide(task=project.tasks.get(key="0"), user=owner, answers={0: "yes"})
    host.post_tasks("p", [host.NewTask(id="0", text="Task 0", gold="no")])
    assert golds(project) == {"0": "yes"}


@pytest.mark.parametrize("first_to_undo", ["owner", "second"])
def test_each_of_two_who_agree_undoes_only_their_own(api, staff, second, project, first_to_undo):
    api.patch("/projects/p/tasks/0", {"gold": "no"})
    decide(second, project, "1", "no")
    clients = {"owner": staff, "second": second}
    shown = {name: decide(client, project, "0", "yes") for name, client in clients.items()}
    assert reviewers() == ["second", "owner", "second"]
    [last] = clients.keys() - {first_to_undo}
    assert "still stands" in undo(clients[first_to_undo], shown[first_to_undo]).text
    assert (golds(project), reviewers()) == ({"0": "yes", "1": "no"}, ["second", last])
    undo(clients[last], shown[last])
    assert gold.of(project.tasks.get(key="0")) == {0: ("no", "")}
    assert (golds(project)["1"], reviewers()) == ("no", ["second"])


@pytest.mark.parametrize("choice", ["yes", None])
def test_flags_stay_dealt_with_until_both_have_undone(api, staff, second, project, choice):
    lease = api.post("/projects/p/assignments", {"worker": "bo", "among": ["0"]}).json()
    api.post(f"/assignments/{lease['id']}/flag", {"reason": "other"})
    shown = [(client, decide(client, project, "0", choice)) for client in (staff, second)]
    for (client, page), resolved in zip(shown, (True, False), strict=True):
        undo(client, page)
        assert project.flags.get().resolved is resolved


def test_undo_after_a_repeated_decision_acts_on_that_task(staff, project):
    decide(staff, project, "0", "yes")
    decide(staff, project, "1", "no")
    shown = decide(staff, project, "0", "yes")
    assert reviewers() == ["owner"] * 2
    for _ in range(2):
        assert undo(staff, shown).context["task"].key == "0"
        assert golds(project) == {"1": "no"}
    assert 'id="undo"' not in decide(staff, project, "2").text


def test_the_page_after_undo_never_shows_the_undone_answer(api, staff, project):
    add_labels(project, [("0", who, "no") for who in "abc"])
    shown = decide(staff, project, "0", "yes")
    run_jobs(project)
    undone = undo(staff, shown)
    assert "Gold: " not in undone.text
    assert (undone.context["current"], "data-live" in undone.text) == ("", True)
    assert api.get("/projects/p/tasks/0").json()["label"] is None
    decide(staff, project, "0", "no")
    assert Decision.objects.get().replaced == ""
    assert api.get("/projects/p/tasks/0").json()["label"] == "no"
    run_jobs(project)
    assert "data-live" not in staff.get(undone.redirect_chain[-1][0]).text
