"""One person is one worker, on any device, and only those whom a project admits get in."""

import re

import pytest
from django.core.files.base import ContentFile
from django.test import Client

from crowdqa import host
from crowdqa.models import PersonalLink, Task
from crowdqa.services import projects
from crowdqa.services.people import recruiting
from crowdqa.services.tasks import tasks
from tests.site.helpers import (
    ADMIN,
    act,
    add_labels,
    fresh,
    joined,
    new_project,
    page,
    present_task,
    run_jobs,
    try_to_join,
)


def link_for(api, name, slug="p"):
    return api.post(f"/projects/{slug}/worker-links", {"worker": name}).json()["url"]


def device(*links):
    client = Client()
    for link in links:
        assert client.get(link, follow=True).status_code == 200
    return client


def answer(client, slug="p"):
    return client.post(present_task(client, slug), {"label": "yes"}, follow=True)


def own_link(client):
    return client.post("/work/", {"link": "1"}).context["link"]


def is_in(client, slug="p"):
    return client.get(f"/work/{slug}/").status_code == 200


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def test_an_imported_worker_goes_on_from_any_device_and_a_name_opens_nothing(api, project):
    add_labels(project, [(0, "ann", "no"), (1, "ann", "no")])
    link = link_for(api, "ann")
    assert link.split("/")[-2] not in str(list(PersonalLink.objects.values()))
    answer(device(link))
    assert "You are done" in answer(device(link)).text
    assert project.workers.get().labels.count() == 4
    assert "has this name" in try_to_join(project, "ann").text


def test_a_new_link_ends_the_old_and_all_that_was_made_with_it(api, project):
    old = link_for(api, "ann")
    thief = device(old)
    copied = own_link(thief)
    ann = device(link_for(api, "ann"))
    assert (is_in(thief), is_in(ann)) == (False, True)
    assert [Client().get(link).status_code for link in (old, copied)] == [404, 404]
    assert api.delete("/projects/p/worker-links/ann").status_code == 204
    assert not is_in(ann)


def test_ones_own_link_opens_every_project_and_a_requesters_only_theirs(api, project):
    other, laptop = new_project("other"), joined(project)
    laptop.post(f"/join/{recruiting.invite(project=other).code}/", {"name": "Ann"})
    answer(laptop)
    cards = device(own_link(laptop)).get("/work/").context["cards"]
    assert [(c["slug"], c["done"], c["waiting"]) for c in cards] == [("other", 0, 4), ("p", 1, 3)]
    assert not is_in(device(link_for(api, "ann")), "other")
    laptop.post("/work/", {"leave": "1"})
    assert not is_in(laptop)


def test_a_shared_browser_labels_as_whoever_opened_a_link_last(api, project):
    ann, bo = link_for(api, "ann"), link_for(api, "bo")
    client = device(bo, ann)
    old_tab = present_task(client)
    client.get(bo)
    answer(client)
    client.post(old_tab, {"label": "no"})
    assert sorted((label.worker.name, label.cells[0]) for label in project.labels.all()) == [
        ("ann", "no"),
        ("bo", "yes"),
    ]


@pytest.mark.parametrize(
    ("access", "admitted"),
    [
        ("anyone", "joined own linked user staff"),
        ("links", "linked staff"),
        ("users", "user staff"),
    ],
)
def test_nobody_else_can_read_a_task_or_its_file(
    api, staff, owner, django_user_model, access, admitted
):
    project = new_project(size=0, requester=owner)
    tasks.save(task=(task := Task(project=project, key="cat", file=ContentFile(b"cat", "cat.png"))))
    user, stranger = map(django_user_model.objects.create_user, ("cy", "stranger"))
    host.add_worker("p", user)
    staff.post(f"{ADMIN}/project/{project.pk}/label/")
    clients = {
        "joined": joined(project),
        "linked": device(link_for(api, "bo")),
        "user": signed_in(user),
        "staff": staff,
    }
    clients |= {
        "own": device(own_link(clients["joined"])),
        "stranger": signed_in(stranger),
        "nobody": Client(),
    }
    for client in clients.values():
        client.get("/work/p/")
    projects.update(project=project, access=access)
    for path in ("/work/p/", f"/work/p/files/{task.file.name.split('/')[-1]}"):
        assert {
            name for name, client in clients.items() if client.get(path).status_code == 200
        } == set(admitted.split())
    invitation = f"/join/{project.invitations.get().code}/"
    assert is_in(Client()) is False
    before = project.workers.count()
    Client().post(invitation, {"name": "new"})
    assert project.workers.count() - before == (access == "anyone")


def test_a_user_signs_in_and_joins_with_no_form(django_user_model):
    project = new_project(access="users", consent="We keep answers.")
    django_user_model.objects.create_user("cy", password="a long password")
    client = Client()
    login = client.get(f"/join/{recruiting.invite(project=project).code}/").url
    shown = client.post(login, {"username": "cy", "password": "a long password"}, follow=True).text
    assert ("We keep answers" in shown, "Task" in re.sub("<.*?>", "", shown)) == (True, False)
    assert fresh(project).ledger.spent == 0
    client.post("/work/p/agree/", {"consents": "on"})
    answer(client)
    assert (project.labels.get().worker.name, bool(project.workers.get().consented_at)) == (
        "cy",
        True,
    )
    client.post("/work/", {"leave": "1"})
    assert client.get("/work/p/").url == "/login/?next=/work/p/"
    assert client.get("/work/p/", headers={"Crowdqa-Fragment": "1"}).status_code == 403


def test_a_host_adds_a_user_once_and_as_their_imported_self(project, django_user_model):
    add_labels(project, [(0, "Dr Cy", "no")])
    cy, di = map(django_user_model.objects.create_user, ("cy", "di"))
    assert host.add_worker("p", cy, name="Dr Cy") == host.add_worker("p", cy) == "/work/p/"
    with pytest.raises(host.ConflictError, match="another user"):
        host.add_worker("p", di, name="Dr Cy")
    answer(signed_in(cy))
    assert project.workers.get().labels.count() == 2


def test_a_reviewer_labels_with_one_click_until_they_are_removed(django_user_model):
    project = new_project(access="links")
    project.reviewers.add(user := django_user_model.objects.create_user("rev", is_staff=True))
    for client in (signed_in(user), signed_in(user)):
        assert client.post(f"{ADMIN}/project/{project.pk}/label/").url == "/work/p/"
        answer(client)
    assert project.workers.get(name="rev").labels.count() == 2
    project.reviewers.clear()
    assert not is_in(client)


def test_pasting_a_list_again_ends_no_link(staff, project):
    url = f"{ADMIN}/project/{project.pk}/invite/links/"
    [ann, _] = staff.post(url, {"names": "ann\r\n\r\n bo \nann"}).context["made"]
    second = staff.post(url, {"names": "ann\ncy"}).context
    assert ([link.name for link in second["made"]], second["had"]) == (["cy"], ["ann"])
    client = device(ann.url)
    refused = staff.post(url, {"names": "di\n" + "x" * 300})
    assert (refused.status_code, project.workers.count()) == (422, 3)
    assert "stop working" in act(staff, "worker", "make_links", project.workers.all()).text
    assert is_in(client)
    assert (
        len(act(staff, "worker", "make_links", project.workers.all(), post="yes").context["made"])
        == 3
    )
    assert not is_in(client)


def test_a_session_of_the_first_release_still_works(project):
    client, worker = Client(), project.workers.create(name="old")
    session = client.session
    session["crowdqa_workers"] = [worker.pk]
    session.save()
    answer(client)
    assert worker.labels.count() == 1


def test_a_colleague_who_has_yet_to_come_is_waited_for_until_revoked(api, staff, project):
    ann, _ = device(link_for(api, "ann")), link_for(api, "bo")
    for _ in range(4):
        answer(ann)
    run_jobs(project)
    assert api.get("/projects/p/progress").json()["status"] == "running"
    assert "<bdi>bo</bdi> (not here yet)" in page(staff, project, "overview/").text
    api.delete("/projects/p/worker-links/bo")
    assert api.get("/projects/p/progress").json()["status"] == "ending"


def test_a_revoked_browser_stays_out_when_its_worker_is_let_back_in(api, staff, project):
    lost = joined(project)
    api.delete("/projects/p/worker-links/ann")
    assert (
        staff.post(f"{ADMIN}/project/{project.pk}/invite/links/", {"names": "ann"}).context["made"]
        == []
    )
    assert (is_in(device(link_for(api, "ann"))), is_in(lost)) == (True, False)


def test_one_click_never_takes_over_whoever_joined_in_that_browser(project, owner):
    client = joined(project)
    client.force_login(owner)
    client.post(f"{ADMIN}/project/{project.pk}/label/")
    answer(client)
    assert project.labels.get().worker.name == "owner"
