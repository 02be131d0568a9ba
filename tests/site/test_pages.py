import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment
from crowdqa.services import recruiting, tasks, workers
from tests.site.helpers import add_labels, ask, new_project, run_jobs

HOSTILE = '<img src=x onerror="alert(1)">'


def joined(project, name="ann"):
    client = Client()
    response = client.post(f"/join/{recruiting.invite(project=project).code}/", {"name": name})
    assert response.url == f"/work/{project.slug}/"
    return client


def present_task(client, slug="p"):
    return re.search(r'action="([^"]+)"', client.get(f"/work/{slug}/").text)[1]


def test_gold_and_votes_leave_no_trace_in_what_a_worker_gets(api, owner):
    pages, bodies = [], []
    for slug in ("plain", "secret"):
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
                rf'{slug}/(\d+/)?|value="\w{{64}}"', "", joined(project).get(f"/work/{slug}/").text
            )
        )
        bodies.append(
            api.post(f"/projects/{slug}/assignments", {"worker": "cy", "among": ["a", "b"]}).json()[
                "task"
            ]
            | {"id": ""}
        )
    assert Assignment.objects.filter(task__gold="yes").count() == 2
    assert pages[0] == pages[1]
    assert bodies[0] == bodies[1]


def test_hostile_text_stays_text_for_workers_and_requesters(desk, owner):
    project = new_project(
        size=0,
        name=HOSTILE,
        choices=[HOSTILE, "b"],
        instructions=f"{HOSTILE} [x](javascript:alert(1))",
        requester=owner,
    )
    tasks.add(project=project, records=[TaskRecord(HOSTILE, HOSTILE)])
    client = joined(project, HOSTILE)
    pages = [client.get("/work/p/"), Client().get(f"/join/{project.invitations.get().code}/")]
    assert "default-src 'self'" in pages[0]["Content-Security-Policy"]
    client.post(present_task(client), {"label": HOSTILE})
    run_jobs(project)
    paths = [
        "project/",
        f"project/{project.pk}/overview/",
        "task/",
        f"task/{project.tasks.get().pk}/change/",
        "worker/",
        "label/",
    ]
    for page in pages + [desk.get(f"/admin/crowdqa/{path}") for path in paths]:
        assert "&lt;img src=x" in page.text
        assert "<img src=x" not in page.text
        assert 'href="javascript' not in page.text


def test_a_taken_name_opens_nobody_elses_work(project):
    first, second = joined(project), joined(project)
    assert sorted(project.workers.values_list("name", flat=True)) == ["ann", "ann (2)"]
    action = present_task(first)
    assert [client.post(action, {"label": "no"}).status_code for client in (second, Client())] == [
        404,
        403,
    ]
    assert joined(new_project("other")).get(f"{action}file").status_code == 403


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
    assert project.labels.filter(choice="yes").count() == 1


def test_answers_need_the_csrf_token(project):
    client, strict = joined(project), Client(enforce_csrf_checks=True)
    strict.cookies = client.cookies
    assert strict.post(present_task(client), {"label": "no"}).status_code == 403
    assert not project.labels.exists()


def test_a_paused_worker_is_told_so_without_the_reason(project):
    client = joined(project)
    workers.pause(worker=project.workers.get(), reason="Secret evidence")
    page = client.get("/work/p/").text
    assert "Your work is paused" in page
    assert "Secret" not in page
    assert ask(project, "ann") == "paused"
