"""An old page, or a second person, never silently overwrites."""

import pytest
from django.test import Client

from crowdqa.models import Assignment, Estimate, Label, Project
from crowdqa.services import projects
from crowdqa.services.events import webhooks
from crowdqa.services.review import audits, decisions, flags
from crowdqa.services.tasks import gold
from tests.site.helpers import (
    ADMIN,
    Forms,
    act,
    add_labels,
    ask,
    choices_of,
    fresh,
    gold_of,
    new_project,
    page,
    run_jobs,
    set_gold,
    work,
)


@pytest.fixture
def colleague(make_requester, project):
    user, client = make_requester("colleague"), Client()
    project.requesters.add(user)
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def disputed(project):
    projects.update(project=project, max_labels=2)
    add_labels(project, [(n, f"{said}{n}", said) for n in range(4) for said in ("no", "yes")])
    run_jobs(project)
    return project


def settings_url(project):
    return f"{ADMIN}/project/{project.pk}/change/"


def test_old_settings_save_only_what_was_changed(staff, colleague, project):
    gone, kept = (webhooks.add(project=project, url=f"https://{n}.invalid/") for n in "ab")
    projects.update(project=project, instructions="One\nTwo ", price="0.05")
    old = Forms(staff.get(settings_url(project)).text).data
    projects.update(project=project, budget=3, running=False, rename_choices={"no": "nay"})
    project.requesters.remove(colleague.user)
    gone.delete()
    project.webhooks.update(disabled=True)
    assert staff.post(settings_url(project), {**old, "name": "Mine"}).status_code == 302
    now = fresh(project)
    assert (now.name, now.budget, now.running, choices_of(now)) == (
        "Mine",
        3,
        False,
        ["nay", "yes"],
    )
    assert (now.stopping, now.requesters.count()) == ("balanced", 1)
    assert list(now.webhooks.values_list("pk", "disabled")) == [(kept.pk, True)]


def test_a_real_conflict_shows_both_values_keeps_the_typing_and_can_be_overruled(staff, project):
    old = Forms(staff.get(settings_url(project)).text).data
    projects.update(project=project, budget=3, worker_cap=2)
    refused = staff.post(settings_url(project), {**old, "budget": "50", "name": "Mine"}).text
    again = Forms(refused).data
    assert "somebody changed this to “3”" in refused
    assert (again["budget"], again["name"], fresh(project).budget) == ("50", "Mine", 3)
    staff.post(settings_url(project), again)
    assert Project.objects.values_list("budget", "name", "worker_cap").get() == (50, "Mine", 2)


def test_a_tasks_old_form_keeps_the_gold_that_a_reviewer_has_set(staff, owner, project):
    task = project.tasks.get(key="0")
    old = Forms(staff.get(f"{ADMIN}/task/{task.pk}/change/").text).data
    decisions.decide(task=task, answers={0: "yes"}, user=owner)
    staff.post(f"{ADMIN}/task/{task.pk}/change/", {**old, "text": "Edited"})
    task.refresh_from_db()
    assert (task.text, gold_of(task), task.gold.get().source) == ("Edited", "yes", "review")


def test_two_reviewers_get_different_tasks_and_the_second_cannot_overwrite(
    staff, colleague, disputed
):
    mine, theirs = (page(client, disputed, "review/").context for client in (staff, colleague))
    assert mine["task"] != theirs["task"]
    late = page(colleague, disputed, f"review/{mine['task'].pk}/").context["action"]
    staff.post(mine["action"], {"label": "no"})
    refused = colleague.post(late, {"label": "yes"}, follow=True)
    assert "was not saved" in refused.text
    assert gold_of(mine["task"]) == "no"
    colleague.post(refused.context["action"], {"label": "yes"})
    assert gold_of(mine["task"]) == "yes"
    undone = staff.post(page(staff, disputed, "review/").context["undo"], follow=True)
    assert "changed since" in undone.text
    assert gold_of(mine["task"]) == "yes"


def test_undo_goes_several_steps_back_and_brings_back_gold_and_flags(staff, disputed):
    first = disputed.tasks.get(key="0")
    set_gold(first, "yes")
    first.flags.create(project=disputed, worker=disputed.workers.first(), reason="other")
    for _ in range(3):
        staff.post(page(staff, disputed, "review/").context["action"], {"label": "no"})
    assert disputed.gold.filter(cell="no").count() == 3
    for _ in range(3):
        undo = page(staff, disputed, "review/").context["undo"]
        staff.post(undo), staff.post(undo)  # a double click is one step
    assert list(disputed.gold.values_list("task__key", "cell", "source")) == [("0", "yes", "")]
    assert not first.flags.get().resolved
    assert "undo" not in page(staff, disputed, "review/").context


@pytest.mark.parametrize("pressed", [{"dismiss": "1"}, {"label": "no"}])
def test_only_the_flags_that_were_shown_are_dismissed(staff, owner, pressed):
    project = new_project(size=1, requester=owner)
    flags.add(assignment=ask(project, "ann"), reason="broken")
    action = page(staff, project, "review/").context["action"]
    flags.add(assignment=ask(project, "bo"), reason="offensive")
    staff.post(action, pressed)
    assert list(project.flags.filter(resolved=False).values_list("reason")) == [("offensive",)]


def test_two_auditors_get_different_tasks_and_an_answer_can_be_taken_back(
    staff, colleague, disputed
):
    screen = f"checks/next/?sample={audits.start(project=disputed, size=4).pk}"
    mine, theirs = (page(c, disputed, screen).context["action"] for c in (staff, colleague))
    assert mine != theirs
    colleague.post(theirs, {"label": "no"}), staff.post(mine, {"label": "no"})
    assert "answered this task first" in staff.post(theirs, {"label": "yes"}, follow=True).text
    assert disputed.gold.filter(cell="no").count() == 2
    staff.post(mine, {"label": "yes"}), staff.post(mine, {"label": ""})
    assert list(disputed.gold.values_list("cell")) == [("no",)]
    assert audits.of(disputed).get().items.filter(answered=True, answer="").count() == 1


def test_an_old_page_cannot_end_a_colleagues_new_audit(staff, disputed):
    audits.start(project=disputed, size=2)
    old = Forms(page(staff, disputed, "checks/").text).actions[-1]
    audits.finish(audit=audits.of(disputed).get())
    audits.start(project=disputed, size=3)
    assert "has ended" in staff.post(old, follow=True).text
    assert audits.of(disputed).get().items.count() == 3


def test_select_all_asks_once_with_the_cost_and_sends_no_list_of_ids(staff, owner):
    project = new_project(size=1100, requester=owner, price="0.5", budget=1)
    work(project, "ann")
    asked = act(staff, "task", "delete_selected", project.tasks.all()[:1], select_across=1).text
    assert "Tasks: 1,100" in asked
    assert "stays owed for them: 0.50" in asked
    agreed = Forms(asked).data
    add_labels(project, [(5, "bo", "no")])
    url = f"{ADMIN}/project/{project.pk}/tasks/"
    again = staff.post(url, agreed).text
    assert ("selection changed" in again, project.tasks.count()) == (True, 1100)
    staff.post(url, Forms(again).data)
    assert (fresh(project).ledger.tasks, Label.objects.count(), Assignment.objects.count()) == (
        0,
        0,
        0,
    )
    assert page(staff, project, "overview/").context["progress"].bought == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "action", "done"),
    [
        ("task", "make_gold", {"gold__cell": "no"}),
        ("task", "clear_gold", {"gold": None, "gold_count": 0}),
        ("worker", "pause", {"paused__gt": ""}),
        ("worker", "exclude_labels", {"excluded": True}),
        ("worker", "erase", {"erased": True}),
    ],
)
def test_every_action_takes_a_selection_of_many_batches(staff, owner, model, action, done):
    project = new_project(size=1000, requester=owner)
    add_labels(project, [(n, f"w{n}", "no") for n in range(1000)])
    ids = list(project.tasks.values_list("pk", flat=True))
    result = {"question": 0, "label": "no", "confidence": 0.8, "labels": 1, "basis": "people"}
    Estimate.objects.bulk_create(Estimate(project=project, task_id=pk, **result) for pk in ids)
    if action == "clear_gold":
        gold.put(project, {(pk, 0): gold.Known("yes") for pk in ids})
    rows = getattr(project, f"{model}s")
    asked = act(staff, model, action, rows.all()[:1], select_across=1)
    assert "1,000" in asked.text
    staff.post(asked.wsgi_request.get_full_path(), Forms(asked.text).data)
    assert rows.filter(**done).count() == 1000
