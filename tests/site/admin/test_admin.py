import re
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from crowdqa.models import Change, Project
from crowdqa.services.access import tokens
from tests.site.helpers import (
    ADMIN,
    Api,
    act,
    add_labels,
    content,
    fresh,
    listed,
    new_project,
    picture,
    results,
    run_jobs,
    work,
)


def test_gold_can_be_typed_or_taken_from_the_consensus(staff, project):
    first, second = project.tasks.order_by("key")[:2]
    assert (
        "is not one of the choices"
        in staff.post(f"{ADMIN}/task/{first.pk}/change/", {"key": "0", "gold": "maybe"}).text
    )
    staff.post(f"{ADMIN}/task/{first.pk}/change/", {"key": "0", "gold": "no"})
    add_labels(project, [(1, "ann", "yes")])
    run_jobs(project)
    act(staff, "task", "make_gold", project.tasks.exclude(key="0"))
    run_jobs(project)
    assert {key: row.label for key, row in results(project).items() if row.closed == "gold"} == {
        "0": "no",
        "1": "yes",
    }
    act(staff, "task", "clear_gold", [first, second])
    run_jobs(project)
    assert [(results(project)[key].label, results(project)[key].closed) for key in "01"] == [
        ("", ""),
        ("yes", ""),
    ]


def test_lists_show_consensus_difficulty_and_ability(staff, project):
    add_labels(project, [(0, "ann", "yes"), (0, "bo", "yes")])
    run_jobs(project)
    row, skill = results(project)["0"], project.workers.get(name="ann").skills.get()
    query = f"state={row.closed or 'open'}&columns=confidence&columns=difficulty"
    page = staff.get(f"{ADMIN}/project/{project.pk}/tasks/?{query}").text
    assert f"{int(100 * row.confidence)}%" in page
    assert f"{row.difficulty:+.2f}" in page
    assert f"{skill.ability:+.2f}" in staff.get(f"{ADMIN}/worker/{skill.worker_id}/change/").text


def test_a_projects_list_holds_only_its_tasks(staff, project, owner):
    new_project("second", size=9, requester=owner)
    assert listed(staff, project) == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("action", "paused", "excluded"),
    [("pause", True, False), ("exclude_labels", True, True), ("resume", False, False)],
)
def test_worker_actions(staff, project, action, paused, excluded):
    work(project, "ann")
    if action == "resume":
        act(staff, "worker", "exclude_labels", project.workers.all())
    act(staff, "worker", action, project.workers.all())
    run_jobs(project)
    worker = project.workers.get()
    assert (bool(worker.paused), worker.excluded) == (paused, excluded)
    assert project.estimates.exclude(label="").exists() != excluded


def test_the_overview_warns_of_stale_results(staff, project):
    work(project, "ann")
    assert "seconds behind" not in staff.get(f"{ADMIN}/project/{project.pk}/overview/").text
    Change.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    assert "seconds behind" in staff.get(f"{ADMIN}/project/{project.pk}/overview/").text


def test_uploads_cannot_run_as_the_site_and_go_with_their_project(
    staff, project, django_capture_on_commit_callbacks
):
    def add(name, data=b"<svg onload='alert(1)'/>"):
        file = SimpleUploadedFile(name, data)
        return staff.post(f"{ADMIN}/task/add/", {"project": project.pk, "key": name, "file": file})

    assert "is none of" in add("cat.svg").text
    assert "is no image" in add("cat.png").text
    assert "cut short" in add("cat.png", picture(99)[:-30]).text
    add("cat.png", picture())
    task = project.tasks.get(key="cat.png")
    assert "cat" not in task.file.name
    response = staff.get(f"{ADMIN}/task/{task.pk}/file/")
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == (
        "image/png",
        "nosniff",
    )
    assert content(response) == picture()
    work(project, "ann")
    with django_capture_on_commit_callbacks(execute=True):
        act(staff, "project", "delete_selected", [project], post="yes")
    assert not Project.objects.exists()
    assert not default_storage.exists(task.file.name)


def test_deleting_tasks_keeps_the_counters_true(staff, project):
    act(staff, "task", "delete_selected", [work(project, "ann").task], post="yes")
    run_jobs(project)
    assert (
        fresh(project).ledger.tasks,
        fresh(project).ledger.spent,
        sum(skill.labels for skill in project.workers.get().skills.all()),
    ) == (3, 1, 0)


def test_a_token_is_shown_once(staff):
    secret = re.search(
        r'id="secret">([^<]+)', staff.post(f"{ADMIN}/token/add/", {"note": "n"}).text
    )[1]
    assert Api(secret).get("/projects").status_code == 200
    assert secret not in staff.get(f"{ADMIN}/token/").text


def test_another_requester_reaches_nothing_of_the_project(client, project, make_requester):
    lease, stranger = work(project, "ann"), make_requester("stranger")
    client.force_login(stranger)
    for model in ("project", "worker", "label"):
        assert client.get(f"{ADMIN}/{model}/").context["cl"].result_count == 0
    for page in ("overview", "tasks", "import", "export"):
        assert client.get(f"{ADMIN}/project/{project.pk}/{page}/").status_code == 404
    assert client.post(f"{ADMIN}/project/{project.pk}/invite/").status_code == 404
    assert client.get(f"{ADMIN}/task/{lease.task_id}/change/").url == "/admin/"
    assert (
        "Select a valid choice"
        in client.post(f"{ADMIN}/task/add/", {"project": project.pk, "key": "k"}).text
    )
    act(client, "worker", "pause", [lease.worker])
    assert not project.workers.get().paused

    api = Api(tokens.issue(user=stranger)[1])
    assert api.get("/projects").json()["results"] == []
    for path in ("", "/tasks", "/workers", "/progress", "/consensus", "/labels.csv"):
        assert api.get(f"/projects/p{path}").status_code == 404
    assert api.put(f"/assignments/{lease.pk}/label", {"label": "no"}).status_code == 404
