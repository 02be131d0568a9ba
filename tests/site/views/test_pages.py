import re
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone, translation
from django.utils.html import strip_tags

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment, Project, Task
from crowdqa.services import projects
from crowdqa.services.people import moderation
from crowdqa.services.review import audits
from crowdqa.services.tasks import tasks
from tests.site.helpers import (
    add_labels,
    ask,
    content,
    fresh,
    joined,
    new_project,
    present_task,
    run_jobs,
)

HOSTILE = '<img src=x onerror="alert(1)">'


def test_gold_and_votes_leave_no_trace_in_what_a_worker_gets(api, owner):
    pages, bodies = [], []
    for slug in ("public", "secret"):
        project = new_project(slug, 0, name="N", requester=owner, gold_share=1)
        secret = {"gold": "yes", "extra": {"truth": "yes"}} if slug == "secret" else {}
        tasks.add(
            project=project, records=[TaskRecord("a", "Same", **secret), TaskRecord("b", "Same")]
        )
        if secret:
            add_labels(project, [("a", "bo", "no"), ("b", "bo", "no")])
        run_jobs(project)
        pages.append(
            re.sub(
                rf'{slug}/(\d+/)?|"{slug}"|"\w{{64}}"|(edition|edition" value|workers)="\w+"',
                "",
                joined(project).get(f"/work/{slug}/").text,
            )
        )
        bodies.append(
            api.post(f"/projects/{slug}/assignments", {"worker": "cy", "among": ["a", "b"]}).json()[
                "task"
            ]
            | {"id": ""}
        )
    assert Assignment.objects.filter(task__gold__cell="yes").count() == 2
    assert pages[0] == pages[1]
    assert bodies[0] == bodies[1]


def test_hostile_text_stays_text_for_workers_and_requesters(staff, owner):
    project = new_project(
        size=0,
        name=HOSTILE,
        choices=[HOSTILE, "b"],
        shown_columns=[HOSTILE],
        max_labels=1,
        instructions=f"{HOSTILE} [x](javascript:alert(1))",
        requester=owner,
    )
    tasks.add(project=project, records=[TaskRecord(HOSTILE, HOSTILE, extra={HOSTILE: HOSTILE})])
    client = joined(project, HOSTILE)
    pages = [client.get("/work/p/"), Client().get(f"/join/{project.invitations.get().code}/")]
    assert "default-src 'self'" in pages[0]["Content-Security-Policy"]
    action = present_task(client)
    client.post(action, {"label": HOSTILE})
    client.post(action, {"flag": "other", "note": HOSTILE})
    pages.append(client.get("/work/p/"))
    run_jobs(project)
    audit = audits.start(project=project, size=1)
    project.invitations.update(note=HOSTILE)
    paths = [
        "project/",
        f"project/{project.pk}/overview/",
        f"project/{project.pk}/review/",
        f"project/{project.pk}/review/{project.tasks.get().pk}/",
        f"project/{project.pk}/checks/",
        f"project/{project.pk}/checks/next/?sample={audit.pk}",
        f"project/{project.pk}/invite/",
        f"project/{project.pk}/change/",
        f"project/{project.pk}/tasks/",
        f"task/{project.tasks.get().pk}/change/",
        "worker/",
        "label/",
    ]
    for page in pages + [staff.get(f"/admin/crowdqa/{path}") for path in paths]:
        assert "&lt;img src=x" in page.text
        assert "<img src=x" not in page.text
        assert 'href="javascript' not in page.text


def test_nobody_can_answer_somebody_elses_task(project):
    first, second = joined(project), joined(project, "bo")
    action = present_task(first)
    assert [client.post(action, {"label": "no"}).status_code for client in (second, Client())] == [
        404,
        403,
    ]
    assert joined(new_project("other")).get(action).status_code == 403


@pytest.mark.parametrize(
    "ended", [{"revoked": True}, {"expires_at": timezone.now() - timedelta(days=1)}]
)
def test_an_ended_invitation_admits_nobody(client, project, ended):
    assert (
        client.post(f"/join/{project.invitations.create(**ended).code}/", {"name": "x"}).status_code
        == 410
    )
    assert client.get("/join/made-up/").status_code == 404
    assert not project.workers.exists()


def test_only_the_last_ten_answers_can_be_changed():
    project = new_project(size=12)
    client, actions = joined(project), []
    for _ in range(11):
        actions.append(present_task(client))
        client.post(actions[-1], {"label": "no"})
    assert [client.post(action, {"label": "yes"}).status_code for action in actions[:2]] == [
        409,
        302,
    ]
    assert project.labels.filter(answers={"0": "yes"}).count() == 1


def test_answers_need_the_csrf_token(project):
    client, strict = joined(project), Client(enforce_csrf_checks=True)
    strict.cookies = client.cookies
    assert strict.post(present_task(client), {"label": "no"}).status_code == 403
    assert not project.labels.exists()


def test_a_paused_worker_is_told_so_without_the_reason(project):
    client = joined(project)
    moderation.pause(workers=project.workers.get().alone(), reason="Secret evidence")
    page = client.get("/work/p/").text
    assert "Your work is paused" in page
    assert "Secret" not in page
    assert ask(project, "ann") == "paused"


def test_only_the_shown_columns_reach_a_worker(api, owner):
    project = new_project(size=0, shown_columns=["premise", "items"], requester=owner)
    extra = {"items": "A cat sat", "premise": "A pet rests", "source": "Hidden"}
    tasks.add(project=project, records=[TaskRecord("secret-id", extra=extra)])
    text = joined(project).get("/work/p/").text
    assert text.index("A pet rests") < text.index("A cat sat")
    assert "Hidden" not in text
    assert "secret-id" not in text
    shown = api.post("/projects/p/assignments", {"worker": "bo"}).json()["task"]["fields"]
    assert shown == {"premise": "A pet rests", "items": "A cat sat"}


@pytest.fixture
def pictures():
    project = new_project(size=0)
    for number in range(6):
        file = ContentFile(b"0123456789", "x.png")
        tasks.save(task=Task(project=project, key=str(number), file=file))
    return project


SCRIPT = {"Crowdqa-Fragment": "1"}


def sources(client):
    html = client.get("/work/p/", headers=SCRIPT).text
    return list(dict.fromkeys(re.findall(r'<img [^>]*src="([^"]+)"', html)))


def test_the_picture_sent_ahead_is_the_next_task_and_takes_no_place(pictures):
    client = joined(pictures)
    present, ahead = sources(client)
    assert present != ahead
    assert content(client.get(ahead)) == b"0123456789"
    assert fresh(pictures).ledger.spent == 1
    client.post(present_task(client), {"label": "no"})
    assert sources(client)[0] == ahead


def test_a_worker_gets_no_file_of_another_task(pictures):
    client = joined(pictures)
    own = sources(client)
    urls = [f"/work/p/files/{task.file.name.split('/')[-1]}" for task in pictures.tasks.all()]
    assert {url for url in urls if client.get(url).status_code == 200} == set(own)


@pytest.mark.parametrize(
    ("asked", "status", "body"),
    [("2-4", 206, b"234"), ("7-", 206, b"789"), ("8-99", 206, b"89"), ("10-", 416, b"")],
)
def test_a_player_can_seek_in_a_file(pictures, asked, status, body):
    client = joined(pictures)
    response = client.get(sources(client)[0], headers={"Range": f"bytes={asked}"})
    assert (response.status_code, response.content) == (status, body)


@pytest.mark.parametrize(
    ("settings", "heading"),
    [
        ({"max_labels": 1}, "All done"),
        ({}, "You are done"),
        ({"budget": 1}, "The budget is spent"),
        ({"worker_cap": 1}, "You have done your share"),
    ],
)
def test_each_reason_for_no_work_has_its_page(settings, heading):
    project = new_project(size=1, **settings)
    client = joined(project)
    client.post(present_task(client), {"label": "no"})
    run_jobs(project)
    assert heading in client.get("/work/p/").text


def test_every_string_of_ours_goes_through_translation(monkeypatch, settings):
    """With every translation empty, only the requester's words, keys and digits are left."""
    project = new_project(
        size=0, name="1", instructions="2", choices=list(map(str, range(20))), price=1
    )
    tasks.add(project=project, records=[TaskRecord(k, "3", "http://a/", "http://a/") for k in "ab"])
    client = joined(project, "6")
    client.post(present_task(client), {"label": "4"})
    projects.update(project=project, consent="5")
    for name in ("gettext", "ngettext"):
        monkeypatch.setattr(translation._trans, name, lambda *_: "", raising=False)
    settings.LANGUAGE_CODE = "ar"
    with translation.override("ar"):
        pages = [Client().get(f"/join/{project.invitations.get().code}/"), client.get("/work/p/")]
        pages += [
            client.post(present_task(client), {"label": "4"}, follow=True),
            Client().get("/work/p/"),
            client.get("/work/"),
            Client().get("/work/"),
            Client().get("/link/7/"),
        ]
    for response in pages:
        named = re.findall(r'(?:alt|aria-label|placeholder)="([^"]*)"', response.text)
        assert not re.findall(r"[A-Za-z]{2,}", " ".join([strip_tags(response.text), *named]))
        assert 'dir="rtl"' in response.text


def ahead_of(html):
    return re.search(
        r'<template>.*?data-edition="(\w+)".*?>(Task \d)<.*?action="([^"]+)"', html, re.S
    ).groups()


def test_a_task_sent_ahead_is_not_drawn_again_and_is_timed_by_the_page(project):
    client = joined(project)
    edition, text, action = ahead_of(client.get("/work/p/", headers=SCRIPT).text)
    showing = {**SCRIPT, "Crowdqa-Showing": edition}
    html = client.post(present_task(client), {"label": "no"}, headers=showing).text
    assert f'<section data-focus data-edition="{edition}">' in html
    assert ahead_of(html)[1] != text
    for _ in range(2):
        client.post(action, {"label": "yes", "milliseconds": "1500"}, headers=SCRIPT)
    assert list(
        project.labels.filter(answers={"0": "yes"}).values_list("task__text", "seconds")
    ) == [(text, 1.5)]


@pytest.mark.parametrize("edit", ["text", "choices"])
def test_a_task_sent_ahead_is_drawn_again_after_an_edit(project, edit):
    client = joined(project)
    edition, text, _ = ahead_of(client.get("/work/p/", headers=SCRIPT).text)
    if edit == "text":
        project.tasks.filter(text=text).update(text="maybe")
    else:
        Project.objects.update(
            questions=[{**project.questions[0], "choices": ["no", "yes", "maybe"]}]
        )
    showing = {**SCRIPT, "Crowdqa-Showing": edition}
    html = client.post(present_task(client), {"label": "no"}, headers=showing).text
    assert "maybe" in html.partition("<template>")[0]


def test_a_task_sent_ahead_that_is_no_longer_needed_is_replaced(project):
    client = joined(project)
    edition, text, _ = ahead_of(client.get("/work/p/", headers=SCRIPT).text)
    project.consensuses.filter(task__text=text).update(closed="stable")
    showing = {**SCRIPT, "Crowdqa-Showing": edition}
    assert edition not in client.post(present_task(client), {"label": "no"}, headers=showing).text
    assert not project.tasks.get(text=text).taken
