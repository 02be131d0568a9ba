"""A rule applies from the moment that it is set, on the pages and in the API alike."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from crowdqa import host
from crowdqa.admin.pages import frame
from crowdqa.models import Label
from crowdqa.services import projects
from crowdqa.services.errors import ConflictError
from crowdqa.services.ledger import ending, money
from crowdqa.services.people import merging, moderation, recruiting
from crowdqa.services.transfer import archives
from tests.site.helpers import (
    ADMIN,
    Forms,
    answer,
    ask,
    fresh,
    joined,
    new_project,
    present_task,
    run_jobs,
)

HOUR = timedelta(hours=1)


@pytest.fixture
def wait(monkeypatch):
    """Move the clock on."""

    def move(by):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + by)

    return move


def text(response):
    return " ".join(response.text.split())


def can_work(client):
    return 'name="label"' in client.get("/work/p/").text


def require_a_test(project):
    test = new_project("exam", kind="test", pass_mark=0.5, size=0)
    keys = enumerate(["yes", "no"] * 3)
    host.post_tasks("exam", [host.NewTask(id=str(n), text="Is it?", gold=key) for n, key in keys])
    projects.update(project=project, qualification=test)


# How each rule is set, the words of its refusal, and what a worker may still do under it.
RULES = {
    "finished": (lambda p, wait: ending.finish(project=p), "has been finished", set()),
    "invitation_ended": (lambda p, wait: wait(HOUR), "invitation has ended", set()),
    "consent_needed": (
        lambda p, wait: projects.update(project=p, consent="We publish answers."),
        "asks for your consent",
        set(),
    ),
    "paused": (lambda p, wait: moderation.pause(workers=p.workers.all()), "is paused", {"held"}),
    "stopped": (
        lambda p, wait: projects.update(project=p, running=False),
        "is on hold",
        {"held", "answered"},
    ),
    "test_ahead": (lambda p, wait: require_a_test(p), "pass a test", {"held", "answered"}),
}


@pytest.mark.parametrize("way", ["page", "api", "batch"])
@pytest.mark.parametrize("rule", RULES)
def test_a_rule_applies_at_once_to_every_way_of_answering(api, project, wait, rule, way):
    projects.update(project=project, price="0.5", lease_seconds=86_400)
    client, urls = joined(project, expires_at=timezone.now() + HOUR), {}
    for name, sent in (("answered", {"label": "yes"}), ("skipped", {"skip": "1"})):
        urls[name] = present_task(client)
        client.post(urls[name], sent)
    urls["held"] = present_task(client)
    set_rule, words, allowed = RULES[rule]
    set_rule(project, wait)

    def send(name, label):
        pk = int(urls[name].split("?")[0].split("/")[-2])
        if way == "batch":
            body = {"worker": "ann", "count": 0, "answers": [{"id": pk, "label": label}]}
            [result] = api.post("/projects/p/assignments/batch", body).json()["results"]
            return result["status"], result["detail"]
        if way == "api":
            response = api.put(f"/assignments/{pk}/label", {"label": label})
        else:
            response = client.post(urls[name], {"label": label}, follow=True)
        return response.status_code, response.text

    assert send("answered", "yes")[0] == 200  # it is stored already, so saying otherwise is false
    for name in urls:
        status, said = send(name, "no")
        assert status == 200 if name in allowed else (status, words in said) == (409, True), name
    assert project.labels.filter(answers={"0": "no"}).count() == len(allowed)
    assert money.cost(project) == (1 if "held" in allowed else 0.5)
    if rule != "test_ahead":
        asked = api.post("/projects/p/assignments", {"worker": "ann"})
        assert asked.headers["Crowdqa-Reason"] == rule
        [card] = client.get("/work/").context["cards"]
        assert (card["obstacle"], bool(card["history"])) == (rule, "answered" in allowed)
        assert not can_work(client)


def test_a_finish_stops_an_answer_that_was_on_its_way_and_reopening_lets_it_in(project):
    lease = ask(project, "ann")  # its copy of the project is from before the finish
    ending.finish(project=project)
    with pytest.raises(ConflictError, match="finished"):
        answer(lease, "no")
    assert fresh(project).ledger.spent == 0
    ending.undo_finish(project=project)
    answer(lease, "no")
    assert (fresh(project).ledger.spent, project.labels.count()) == (1, 1)


def test_a_finish_also_stops_flags_taking_up_skips_and_the_required_test(api, project):
    client = joined(project)
    client.post(present_task(client), {"skip": "1"})
    held = present_task(client)
    require_a_test(project)
    question = ask(project, "bo")
    ending.finish(project=project)
    client.post(held, {"flag": "other"})
    client.post("/work/p/skipped/")
    assert not project.flags.exists()
    assert project.workers.get(name="ann").assignments.filter(state="skipped").count() == 1
    assert api.put(f"/assignments/{question.pk}/label", {"label": "yes"}).status_code == 409
    assert not Label.objects.exists()


def test_whoever_adds_tasks_to_a_finished_project_is_told_and_can_reopen_it(
    api, staff, project, tmp_path, capsys
):
    assert "warnings" not in api.post("/projects/p/tasks", [{"id": "a", "text": "A"}]).json()
    ending.finish(project=project)
    [warning] = api.post("/projects/p/tasks", [{"id": "b", "text": "B"}]).json()["warnings"]
    assert "nobody gets the 6 tasks" in warning
    file = SimpleUploadedFile("more.csv", b"id,text\nc,C\n")
    imported = api.client.post("/api/v1/projects/p/imports", {"file": file})
    assert "nobody gets the 7 tasks" in imported.json()["notes"][-1]
    (path := tmp_path / "more.csv").write_text("id,text\nd,D\n")
    call_command("crowdqa_import", "p", str(path))
    assert "nobody gets the 8 tasks" in capsys.readouterr().err
    tabs = {"Import": frame.url("upload", project), "Invite": frame.url("invite", project)}
    tabs["Tasks"] = frame.url("tasks", project)
    for tab in ("Import", "Tasks", "Invite"):
        shown = text(staff.get(tabs[tab]))
        assert "Nobody gets the 8 tasks" in shown
        assert "Reopen the project" in shown
    staff.post(f"{ADMIN}/project/{project.pk}/finish/", {"undo": "1"})
    assert "Reopen" not in staff.get(tabs["Import"]).text
    assert ask(project, "ann", among=["d"]).task.key == "d"


def test_a_host_is_warned_can_ask_why_a_user_has_no_work_and_can_reopen(
    project, django_user_model, caplog
):
    user = django_user_model.objects.create_user("cy")
    assert host.why_no_work("p", user) == "not_admitted"
    host.add_worker("p", user)
    ending.finish(project=project)
    host.post_tasks("p", [host.NewTask(id="new", text="New")])
    assert "nobody gets the 5 tasks" in caplog.text
    assert host.why_no_work("p", user) == "finished"
    host.reopen("p")
    assert host.why_no_work("p", user) is None
    projects.update(project=project, consent="We publish answers.")
    assert host.why_no_work("p", user) == "consent_needed"


@pytest.mark.parametrize("by", ["invitation", "personal link", "merge"])
def test_someone_whose_invitation_ended_can_be_let_back_in(api, staff, project, wait, by):
    client = joined(project, expires_at=timezone.now() + HOUR)
    wait(HOUR)
    ended = f"/join/{project.invitations.get().code}/"
    assert "Your invitation has ended" in client.get(ended, follow=True).text
    assert "Their invitation has ended" in staff.get(f"{ADMIN}/worker/").text
    if by == "invitation":
        client.get(f"/join/{recruiting.invite(project=project).code}/")
    elif by == "personal link":
        api.post("/projects/p/worker-links", {"worker": "ann"})
    else:
        merging.merge(worker=ask(project, "bo").worker, into=project.workers.get(name="ann"))
    assert can_work(client)
    assert project.workers.count() == 1


def test_a_shorter_or_revoked_invitation_takes_nothing_from_those_who_joined(project, wait):
    client = joined(project)
    recruiting.revoke(invitation=project.invitations.get())
    brief = recruiting.invite(project=project, expires_at=timezone.now() + HOUR)
    client.get(f"/join/{brief.code}/")
    wait(HOUR)
    assert can_work(client)


def test_an_invitation_ends_for_signed_in_users_too(project, django_user_model, client, wait):
    projects.update(project=project, access="users")
    client.force_login(user := django_user_model.objects.create_user("cy"))
    invitation = recruiting.invite(project=fresh(project), expires_at=timezone.now() + HOUR)
    client.get(f"/join/{invitation.code}/")
    assert can_work(client)
    wait(HOUR)
    assert not can_work(client)
    host.add_worker("p", user)
    assert can_work(client)


@pytest.mark.parametrize("cause", ["the study ends", "they decline a new consent text"])
def test_a_visitor_from_prolific_who_must_stop_gets_their_code(project, client, wait, cause):
    codes = {"completion_code": "DONE", "screen_out_code": "OUT", "quota": 3}
    study = recruiting.invite(project=project, expires_at=timezone.now() + HOUR, **codes)
    client.post(f"/join/{study.code}/?PROLIFIC_PID=a&STUDY_ID=b&SESSION_ID=c")
    client.post(present_task(client), {"label": "no"})
    if cause == "the study ends":
        wait(HOUR)
    else:
        projects.update(project=project, consent="We publish answers.")
        client.post(Forms(client.get("/work/p/").text).actions[-1])
    assert "cc=DONE" in client.get("/work/p/").text


def test_a_project_stops_waiting_for_someone_whose_invitation_has_ended(owner, wait):
    project, ends_at = new_project(size=1, requester=owner), timezone.now() + HOUR
    absent, ann = joined(project, "bo", expires_at=ends_at), joined(project)
    project.workers.filter(name="bo").update(last_seen=timezone.now())
    ann.post(present_task(ann), {"label": "no"})
    run_jobs(project)
    assert fresh(project).model_state.wait_ends_at == ends_at
    wait(HOUR)
    run_jobs(project)
    run_jobs(project)
    assert project.consensuses.get().closed == "exhausted"
    assert not can_work(absent)


def agree(client):
    client.post("/work/p/agree/", {**Forms(client.get("/work/p/").text).data, "consents": "on"})


def test_consent_is_asked_when_it_is_added_and_again_when_its_words_change(api, project):
    client = joined(project)
    held = present_task(client)
    api.patch("/projects/p", {"consent": "We keep\nanswers."})
    assert "We keep" in client.get("/work/p/").text
    agree(client)
    assert present_task(client) == held
    api.patch("/projects/p", {"consent": "We keep\r\nanswers.\r\n", "budget": 9})
    assert can_work(client)
    api.patch("/projects/p", {"consent": "We publish answers."})
    old_page = client.get("/work/p/").text
    assert "changed since you last agreed" in old_page
    api.patch("/projects/p", {"consent": "We sell answers."})
    client.post("/work/p/agree/", {**Forms(old_page).data, "consents": "on"})
    assert not can_work(client)
    api.patch("/projects/p", {"consent": ""})
    assert can_work(client)


def test_a_tick_on_an_old_join_page_is_no_consent_to_a_new_text(project):
    projects.update(project=project, consent="We keep answers.")
    url, client = f"/join/{recruiting.invite(project=project).code}/", Client()
    old_page = Forms(client.get(url).text).data
    projects.update(project=project, consent="We sell answers.")
    refused = client.post(url, {**old_page, "name": "ann", "consents": "on"})
    assert ("We sell" in refused.text, project.workers.count()) == (True, 0)
    client.post(url, {**Forms(refused.text).data, "consents": "on"})
    assert can_work(client)


def test_a_requesters_own_front_end_asks_for_consent_itself(api, project):
    api.patch("/projects/p", {"consent": "We keep answers."})
    lease = api.post("/projects/p/assignments", {"worker": "my-model"}).json()
    assert api.put(f"/assignments/{lease['id']}/label", {"label": "no"}).status_code == 200


def test_an_archive_keeps_who_has_consented_and_until_when_they_may_work(project, tmp_path):
    ends_at = timezone.now() + HOUR
    ann, _ = joined(project, expires_at=ends_at), joined(project, "bo")
    projects.update(project=project, consent="We keep answers.")
    agree(ann)
    (path := tmp_path / "archive.zip").write_bytes(b"".join(archives.chunks(fresh(project))))
    copy = archives.restore(path=path, slug="copy")
    assert copy.workers.get(name="ann").invited_until == ends_at
    for name, may_work in (("ann", True), ("bo", False)):
        secret = recruiting.personal_link(project=copy, name=name)[1]
        assert ('name="label"' in Client().get(f"/link/{secret}/", follow=True).text) == may_work


def test_consent_in_an_archive_of_an_earlier_release_still_counts():
    project = archives.restore(path=Path(__file__).parents[2] / "archive-format-1.zip")
    agreed = project.workers.exclude(consented_at=None)
    assert {worker.consented_at >= fresh(project).consent_since for worker in agreed} == {True}
