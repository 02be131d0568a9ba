"""Priorities, skips that can be undone, and practice."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crowdqa.services import projects
from crowdqa.services.people import workers
from crowdqa.services.work import assignments
from tests.site.helpers import act, ask, fresh, joined, new_project, present_task, run_jobs, work


def urgent(api, keys, priority=1):
    api.post("/projects/p/tasks", [{"id": key, "text": key, "priority": priority} for key in keys])


def test_higher_goes_first_at_once_despite_queues_and_media_sent_ahead(api, owner):
    project = new_project(size=60, requester=owner)
    work(project, "ann")
    run_jobs(project)
    assert project.workers.get().queue.entries
    assignments.choose_upcoming(worker=workers.named(project=fresh(project), name="ann"))
    urgent(api, "ab")
    urgent(api, "z", 5)
    urgent(api, "l", -1)
    for name in ("ann", "bo"):
        keys = [work(project, name).task.key for _ in range(4)]
        assert (keys[0], sorted(keys[1:3]), keys[3].isdigit()) == ("z", ["a", "b"], True)
    assert ask(project, "cy", among=["l", "7"]).task.key == "7"


def test_a_crowd_does_not_pile_onto_one_urgent_task(api, owner):
    project = new_project(size=20, requester=owner)
    urgent(api, "a")
    assert [ask(project, f"w{n}").task.key == "a" for n in range(4)] == [True, True, False, False]


def test_a_priority_comes_from_the_admin_the_api_or_a_file(api, staff, project):
    assert (
        "enter a whole number"
        in act(
            staff, "task", "set_priority", project.tasks.filter(key="1"), post="yes", priority="x"
        ).text.lower()
    )
    act(staff, "task", "set_priority", project.tasks.filter(key="1"), post="yes", priority="3")
    api.patch("/projects/p/tasks/2", {"priority": 2})
    api.post("/projects/p/tasks", [{"id": "2", "text": "Task 2"}, {"id": "0", "priority": -1}])
    file = SimpleUploadedFile("a.csv", b"id,text,priority\nnew,New,9\n")
    api.client.post("/api/v1/projects/p/imports", {"file": file})
    assert [work(project, "ann").task.key for _ in range(5)] == ["new", "1", "2", "3", "0"]
    assert api.patch("/projects/p/tasks/2", {"priority": 2**40}).status_code == 422


def test_undo_goes_back_to_a_skip_even_at_the_cap(project):
    projects.update(project=project, worker_cap=1)
    client = joined(project)
    skipped = present_task(client)
    shown = client.post(skipped, {"skip": "1"}, follow=True).text
    assert re.search(r'href="([^"]+)" aria-keyshortcuts="u"', shown)[1] == skipped
    assert "You skipped this" in client.get(skipped).text
    assert "done your share" in client.post(skipped, {"label": "no"}, follow=True).text
    assert (project.labels.get().seconds, fresh(project).ledger.spent) == (None, 1)


def test_skipped_tasks_can_be_taken_up_again_but_not_flagged_ones(api, project):
    client = joined(project)
    for form in ({"skip": "1"}, {"flag": "broken"}, {"skip": "1"}, {"label": "no"}):
        shown = client.post(present_task(client), form, follow=True).text
    assert "Take up the 2 tasks" in shown
    client.post("/work/p/skipped/")
    for _ in range(2):
        shown = client.post(present_task(client), {"label": "no"}, follow=True).text
    assert ("You are done" in shown, "Take up" in shown, project.labels.count()) == (True, False, 3)
    lease = ask(project, "bo", among=["0"])
    api.post(f"/assignments/{lease.pk}/skip")
    assert ask(project, "bo", among=["0"]) == "waiting"
    api.delete(f"/assignments/{lease.pk}/skip")
    assert ask(project, "bo", among=["0"]) == lease


@pytest.fixture
def taught(api, owner):
    project = new_project(size=12, requester=owner, gold_share=1, auto_pause=False)
    api.patch(
        "/projects/p/tasks/0", {"gold": "no", "practice": True, "explanation": "It **refuses**."}
    )
    return project


def test_practice_comes_first_with_feedback_and_is_never_hidden_gold(api, taught):
    client = joined(taught)
    assert "refuses" not in client.get("/work/p/").text
    shown = client.post(present_task(client), {"label": "yes"}).text
    assert "The answer is “no”, not “yes”" in shown
    assert "<strong>refuses</strong>" in shown
    assert not taught.labels.exists()
    assert ask(taught, "a program").task.key != "0"
    api.patch("/projects/p/tasks/0", {"practice": False})
    for _ in range(11):
        client.post(present_task(client), {"label": "no"})
    assert not taught.labels.filter(task__key="0").exists()
    assert api.patch("/projects/p/tasks/1", {"practice": True}).status_code == 422


def test_hidden_gold_cannot_be_asked_for_as_practice(api, taught):
    api.patch("/projects/p/tasks/1", {"gold": "no"})
    response = joined(taught).post(
        f"/work/p/practice/{taught.tasks.get(key='1').pk}/", {"label": "no"}
    )
    assert (response.status_code, taught.workers.get().practice_answers.count()) == (409, 0)


@pytest.mark.parametrize(
    ("on", "said", "refreshers"), [(True, "yes", 1), (True, "no", 0), (False, "yes", 0)]
)
def test_a_miss_can_bring_practice_again_but_not_at_once(api, taught, on, said, refreshers):
    api.patch("/projects/p", {"practice_after_miss": on})
    api.patch("/projects/p/tasks/1", {"gold": "no"})
    client, steps = joined(taught), []
    for _ in range(10):
        steps.append("practice" in (action := present_task(client)))
        client.post(action, {"label": said})
    assert (steps[:3], sum(steps[3:])) == ([True, False, False], refreshers)
