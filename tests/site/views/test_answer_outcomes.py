"""Every answer from a page is either stored, or refused with the true reason."""

import html
import re

import pytest
from django.test import Client

from crowdqa.formats import TaskRecord
from crowdqa.services import projects
from crowdqa.services.people import merging, recruiting
from crowdqa.services.tasks import tasks
from tests.site.helpers import Forms, ask, fresh, joined, new_project, run_jobs, work


class Tab:
    """Sends what the script would, from the screen that it last loaded."""

    def __init__(self, client, path="/work/p/"):
        self.client = client
        named = re.search(r'data-workers="(\d+)', client.get("/work/p/").text)
        self.headers = {"Crowdqa-Fragment": "1", "Crowdqa-Worker": named[1] if named else ""}
        screen = client.get(path, headers=self.headers).text
        self.card, _, self.ahead = screen.partition("<template>")
        self.url = Forms(self.card).actions[0]

    def send(self, label, *, ahead=False):
        form = re.search(r'<form id="answer".*?</form>', self.ahead if ahead else self.card, re.S)
        form = Forms(form[0])
        return self.client.post(form.actions[0], form.data | {"label": label}, headers=self.headers)


def text_of(screen):
    return re.search(r'class="cq-text"[^>]*>([^<]*)', screen)[1]


def reason_of(response):
    assert response["Crowdqa-Outcome"] == "refused"
    return html.unescape(re.search(r'data-reason="([^"]+)"', response.text)[1])


def stored(project):
    return {label.task.text: label.cells[0] for label in project.labels.all()}


def test_an_old_tab_does_not_replace_a_newer_answer(project):
    client = joined(project)
    old, new = Tab(client), Tab(client)
    new.send("no")
    refusal = old.send("yes")
    assert list(stored(project).values()) == ["no"]
    assert "already answered this task elsewhere, with “no”" in reason_of(refusal)
    assert old.send("no")["Crowdqa-Outcome"] == "accepted"


def test_an_old_undo_does_not_replace_a_newer_change():
    project = new_project(choices=["no", "yes", "maybe"])
    first = Tab(client := joined(project))
    first.send("no")
    old, new = Tab(client, first.url), Tab(client, first.url)
    new.send("yes")
    refusal = old.send("maybe")
    assert list(stored(project).values()) == ["yes"]
    assert "“yes”" in reason_of(refusal)


def test_an_answer_can_be_changed_after_its_choice_was_renamed(project):
    first = Tab(client := joined(project))
    first.send("no")
    undo = Tab(client, first.url)
    projects.update(project=fresh(project), rename_choices={"no": "never"})
    assert list(stored(project).values()) == ["never"]
    undo.send("yes")
    assert list(stored(project).values()) == ["yes"]


def test_an_answer_that_is_sent_again_much_later_is_known_to_be_saved():
    project = new_project(size=12)
    first = Tab(client := joined(project))
    first.send("no")
    for _ in range(10):
        Tab(client).send("no")
    assert first.send("no").status_code == 200
    assert "can no longer be changed" in reason_of(first.send("yes"))


def test_an_urgent_task_comes_after_the_one_that_is_already_on_screen(project):
    tab = Tab(joined(project))
    tasks.add(project=project, records=[TaskRecord("u", "Urgent", priority=9)])
    shown, _, ahead = tab.send("no").text.partition("<template>")
    assert (text_of(shown), text_of(ahead)) == (text_of(tab.ahead), "Urgent")
    tab.send("yes", ahead=True)
    assert stored(project) == {text_of(tab.card): "no", text_of(tab.ahead): "yes"}


def test_only_that_one_task_goes_before_several_urgent_ones():
    project = new_project(size=9)
    tab = Tab(client := joined(project))
    tasks.add(project=project, records=[TaskRecord(key, "Urgent", priority=1) for key in "abc"])
    served = []
    for _ in range(5):
        tab.send("no")
        tab = Tab(client)
        served.append(text_of(tab.card) == "Urgent")
    assert served == [False, True, True, True, False]


def test_an_answer_to_a_task_sent_ahead_gets_the_place_of_a_task_not_yet_seen():
    project = new_project(worker_cap=2)
    tab = Tab(joined(project))
    project.consensuses.filter(task__text=text_of(tab.ahead)).update(closed="stable")
    tab.send("no")
    tab.send("yes", ahead=True)
    assert stored(project) == {text_of(tab.card): "no", text_of(tab.ahead): "yes"}
    assert fresh(project).ledger.spent == 2


def test_a_task_sent_ahead_that_others_have_filled_is_refused_as_such():
    project = new_project(size=2, max_labels=1)
    tab = Tab(joined(project))
    work(project, "bo")
    assert "got all its labels" in reason_of(tab.send("yes", ahead=True))


def test_an_answer_to_a_task_sent_ahead_and_then_edited_is_refused_as_such(project):
    tab = Tab(joined(project))
    tasks.update(task=project.tasks.get(text=text_of(tab.ahead)), text="Another text")
    tab.send("no")
    assert "edited" in reason_of(tab.send("yes", ahead=True))
    assert stored(project) == {text_of(tab.card): "no"}


@pytest.mark.parametrize("stays", ["ann", "bo"])
@pytest.mark.parametrize("both_have_them", [False, True])
def test_a_merge_loses_no_answer_to_the_tasks_on_screen(stays, both_have_them):
    project = new_project(size=2)
    tab, other = Tab(joined(project)), joined(project, "bo")
    if both_have_them:
        Tab(other)
    workers = project.workers
    merging.merge(worker=workers.exclude(name=stays).get(), into=workers.get(name=stays))
    tab.send("no")
    tab.send("yes", ahead=True)
    assert stored(project) == {text_of(tab.card): "no", text_of(tab.ahead): "yes"}


def test_after_a_merge_an_answer_given_under_the_other_name_is_the_reason():
    project = new_project(size=1)
    tab = Tab(joined(project))
    Tab(joined(project, "bo")).send("no")
    merging.merge(worker=project.workers.get(name="ann"), into=project.workers.get(name="bo"))
    assert "already answered this task elsewhere, with “no”" in reason_of(tab.send("yes"))


def test_a_lease_that_ran_out_gives_the_cap_that_is_now_full():
    project = new_project(budget=1)
    tab = Tab(joined(project))
    project.workers.get().assignments.update(expires_at="2020-01-01T00:00Z")
    assert ask(project, "bo").task
    assert "ran out and the budget has since been spent" in reason_of(tab.send("no"))


def test_a_tab_never_answers_as_the_next_person_at_the_computer():
    project = new_project(size=1)
    tab = Tab(client := joined(project))
    client.post("/work/", {"leave": "1"})
    client.post(f"/join/{recruiting.invite(project=project).code}/", {"name": "bo"})
    Tab(client)
    refusal = tab.send("no")
    assert (refusal.status_code, refusal.get("Crowdqa-Outcome")) == (403, None)
    assert "no longer have access" in refusal.text
    assert not stored(project)


def test_the_session_gives_a_token_with_which_an_answer_is_taken(project):
    tab = Tab(joined(project))
    strict = Client(enforce_csrf_checks=True)
    strict.cookies, tab.client = tab.client.cookies, strict
    del strict.cookies["csrftoken"]
    assert tab.send("no").status_code == 403
    tab.headers["X-CSRFToken"] = strict.get("/work/p/session/").text
    tab.card = re.sub(r"<input[^>]*csrfmiddlewaretoken[^>]*>", "", tab.card)
    assert tab.send("no")["Crowdqa-Outcome"] == "accepted"


@pytest.mark.parametrize("settings", [{"max_labels": 1}, {"budget": 1}, {"worker_cap": 1}])
def test_every_page_without_work_looks_again(settings):
    project = new_project(size=1, **settings)
    Tab(client := joined(project)).send("no")
    run_jobs(project)
    assert "data-poll" in client.get("/work/p/").text
