"""Assigned tasks go only to their people, whichever way a worker comes by a task."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowdqa.models import Allocation, Assignment, Queue
from crowdqa.services import projects
from crowdqa.services.tasks import saved_views
from crowdqa.services.tasks.task_filter import TaskFilter
from crowdqa.services.transfer import archives
from crowdqa.services.work import leases
from tests.site.helpers import (
    ADMIN,
    add_labels,
    answer,
    ask,
    content,
    fresh,
    joined,
    new_project,
    page,
    present_task,
    run_jobs,
)

P = "/projects/p"
BY_SCRIPT = {"Crowdqa-Fragment": "1"}


def add(api, language, numbers, **more):
    rows = [
        {"id": f"{language}{n}", "text": f"{language}{n}", "extra": {"lang": language}, **more}
        for n in numbers
    ]
    assert api.post(f"{P}/tasks", rows).status_code == 201


def assign(api, *workers, **what):
    response = api.post(f"{P}/allocations", {"workers": workers, **what})
    assert response.status_code == 201, response.text
    return response.json()


def everything(project, name, *, with_job=False):
    """Answer all that a worker is given, and return the tasks' ids in order."""
    keys = []
    while isinstance(lease := ask(project, name), Assignment):
        answer(lease, "yes")
        keys.append(lease.task.key)
        if with_job:
            run_jobs(project)
    return keys


def languages(keys):
    return [key[:2] for key in keys]


@pytest.fixture
def project(owner, api):
    made = new_project(size=0, requester=owner, gold_share=0, min_labels=3, auto_pause=False)
    add(api, "en", range(3))
    add(api, "de", range(3))
    return fresh(made)


@pytest.mark.parametrize("with_job", [False, True])
def test_a_view_covers_later_tasks_and_its_people_get_them_first(api, project, with_job):
    german = TaskFilter.parse(project, "extra.lang=de")
    saved_views.save(project=project, name="German", tasks=german)
    assert assign(api, "anna", view="German")["tasks"] == 3
    add(api, "de", [3])
    api.patch(f"{P}/tasks/en0", {"extra": {"lang": "de"}})
    api.patch(f"{P}/tasks/de0", {"extra": {"lang": "en"}})
    assert sorted(everything(project, "bob", with_job=with_job)) == ["de0", "en1", "en2"]
    got = everything(project, "anna", with_job=with_job)
    assert (sorted(got[:4]), len(got)) == (["de1", "de2", "de3", "en0"], 7)
    assert Queue.objects.exists() == with_job


def test_batches_named_tasks_priorities_gold_and_practice_keep_to_it(api, project):
    add(api, "de", [7], gold="yes", priority=5)
    add(api, "de", [8], gold="yes")
    add(api, "de", [9], priority=5)
    api.patch(f"{P}/tasks/de8", {"practice": True})
    api.patch(P, {"gold_share": 1})
    assign(api, "anna", filter="extra.lang=de", nothing_else=True)
    run_jobs(project)

    def batch(name, **more):
        given = api.post(f"{P}/assignments/batch", {"worker": name, "count": 20, **more}).json()
        return sorted(lease["task"]["id"] for lease in given["assignments"])

    assert batch("cy", among=["de1", "de7", "en1"]) == ["en1"]
    assert set(languages(batch("bob"))) == {"en"}
    assert batch("anna") == ["de0", "de1", "de2", "de7", "de9"]
    assert "de8" not in joined(project, "dee").get("/work/p/").text


def test_what_someone_holds_or_was_sent_ahead_is_taken_back(api, project):
    bob = joined(project, "bob")
    skipped = present_task(bob)
    bob.post(skipped, {"skip": "1"})
    shown = bob.get("/work/p/", headers=BY_SCRIPT).text
    held, ahead = dict.fromkeys(re.findall(r'action="(/work/p/\d+/)"', shown))
    made = assign(api, "anna", filter="")
    for url in (skipped, held, ahead):
        refused = bob.post(url, {"label": "yes"}, headers=BY_SCRIPT)
        assert (refused.status_code, "no longer assigned to you" in refused.text) == (409, True)
    assert (fresh(project).ledger.spent, project.labels.count()) == (0, 0)
    assert "You are done" in bob.get("/work/p/").text
    api.delete(f"{P}/allocations/{made['id']}")
    assert bob.post(held, {"label": "yes"}, headers=BY_SCRIPT).status_code == 200


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("was_his", [False, True])
def test_a_request_under_way_gets_no_task_that_is_assigned_meanwhile(
    api, project, monkeypatch, count, was_his
):
    add(api, "de", [9], priority=5)
    made = was_his and assign(api, "bob", filter="extra.lang=de")
    grant = leases.grant

    def overtaken(**arguments):
        monkeypatch.undo()
        if made:
            api.patch(f"{P}/allocations/{made['id']}", {"workers": ["anna"]})
        else:
            assign(api, "anna", filter="extra.lang=de")
        return grant(**arguments)

    monkeypatch.setattr(leases, "grant", overtaken)
    given = api.post(f"{P}/assignments/batch", {"worker": "bob", "count": count}).json()
    assert set(languages(lease["task"]["id"] for lease in given["assignments"])) == {"en"}
    assert fresh(project).ledger.spent == len(given["assignments"])


def test_tasks_are_taken_out_again_and_deleted(api, staff, project):
    standing = assign(api, "anna", filter="extra.lang=de")
    listed = assign(api, "cy", tasks=["de0", "en0", "en1", "en2"])
    url = f"{ADMIN}/project/{project.pk}/tasks/"
    assert "anna, cy" in staff.get(url).text
    ticked = project.tasks.filter(key__in=["de0", "en0"]).values_list("pk", flat=True)
    done = staff.post(url, {"action": "unassign", "_selected_action": ticked}, follow=True).text
    assert "assignments: 2 tasks. An assigned filter or view keeps 1 task" in done
    without = {"remove_tasks": ["en1"]}
    assert api.patch(f"{P}/allocations/{standing['id']}", without).status_code == 409
    assert api.patch(f"{P}/allocations/{listed['id']}", without).json()["tasks"] == 1
    assert sorted(everything(project, "bob")) == ["en0", "en1"]
    assert api.delete(f"{P}/tasks/en2").status_code == 204
    assert [one["tasks"] for one in api.get(f"{P}/allocations").json()] == [3, 0]
    projects.delete(project=project)
    assert not Allocation.objects.exists()


def test_overlaps_selections_and_changes(api, project):
    by_filter = assign(api, "anna", filter="extra.lang=de", nothing_else=True)
    listed = assign(api, "bob", tasks=["de0"], nothing_else=True)
    assert assign(api, "bob", tasks=["en0"], nothing_else=True)["id"] == listed["id"]
    assert sorted(everything(project, "bob")) == ["de0", "en0"]
    api.patch(f"{P}/allocations/{by_filter['id']}", {"workers": ["cy"]})
    assert sorted(everything(project, "anna")) == ["en1", "en2"]
    assert sorted(everything(project, "cy")) == ["de0", "de1", "de2"]
    of_bob = api.get(f"{P}/tasks?assigned=bob").json()["results"]
    assert [task["id"] for task in of_bob] == ["en0", "de0"]
    for wrong in ({"filter": "colour=red"}, {"tasks": ["none"]}, {"filter": "review=any"}, {}):
        assert api.post(f"{P}/allocations", {"workers": ["new"], **wrong}).status_code == 422
    assert not project.workers.filter(name="new").exists()


def test_a_filter_on_results_sends_disputed_tasks_to_the_expert(api, project):
    assign(api, "expert", filter="disagreement=workers", nothing_else=True)
    assert everything(project, "expert") == []
    add_labels(project, [("en0", "a", "yes"), ("en0", "b", "no"), ("en1", "a", "no")])
    run_jobs(project)
    assert "en0" not in everything(project, "bob")
    assert everything(project, "expert") == ["en0"]


def test_a_closed_task_stays_assigned_when_open_ones_stop_matching(api, project):
    api.post(f"{P}/predictions", [{"task": f"en{n}", "model": "m", "label": "no"} for n in (0, 1)])
    run_jobs(project)
    assert assign(api, "anna", filter="predicted=no&state=open")["tasks"] == 2
    api.post(f"{P}/decisions", {"task": "en0", "label": "yes"})
    assert api.patch(f"{P}/models/m", {"retired": True}).status_code == 200
    run_jobs(project)
    found = api.get(f"{P}/tasks?assigned=anna").json()["results"]
    assert [task["id"] for task in found] == ["en0"]


def test_it_follows_its_view_a_merge_and_an_archive(api, project, tmp_path):
    def save(language):
        tasks = TaskFilter.parse(project, f"extra.lang={language}")
        return saved_views.save(project=fresh(project), name="Ours", tasks=tasks)

    save("de")
    assign(api, "anna", view="Ours", nothing_else=True)
    assign(api, "bob", tasks=["de0"], nothing_else=True)
    saved_views.delete(view=save("en"))
    api.post(f"{P}/worker-merges", {"worker": "anna", "into": "bob"})
    (path := tmp_path / "p.zip").write_bytes(content(api.get(f"{P}/archive.zip")))
    for one in (project, archives.restore(path=path, slug="copy")):
        assert sorted(everything(one, "bob")) == ["de0", "en0", "en1", "en2"]
        assert sorted(everything(one, "cy")) == ["de1", "de2"]


def test_the_requester_is_told_when_too_few_people_may_have_tasks(api, staff, project):
    def problem():
        [one] = api.get(f"{P}/allocations").json()
        shown = page(staff, project, "overview/").text
        assert bool(one["problem"]) == ("can&#x27;t finish" in shown)
        return one["short_of_people"], one["problem"]

    assign(api, "anna", "ben", filter="extra.lang=de")
    assert problem() == (
        3,
        "3 tasks can't finish: none of their people has joined and can work now.",
    )
    for name in ("anna", "ben"):
        api.post(f"{P}/worker-links", {"worker": name})
    add_labels(project, [("de0", "imported", "no")])
    run_jobs(project)
    assert problem()[0] == 2
    api.patch(P, {"min_labels": 1, "confidence": 0.999999, "stopping": "confidence"})
    assert problem() == (0, None)
    add_labels(project, [(f"de{n}", name, "yes") for n in range(3) for name in ("anna", "ben")])
    ask(project, "bob")  # He has seen none of them, which is no help.
    run_jobs(project)
    assert "all their people have seen them" in problem()[1]
    assert api.get(f"{P}/progress").json()["stuck"] == 3


def test_the_requester_is_told_whom_no_gold_checks(api, staff, project):
    api.patch(P, {"gold_share": 0.1})
    add(api, "en", [7], gold="yes")
    assign(api, "anna", filter="extra.lang=de", nothing_else=True)
    assign(api, "ben", filter="extra.lang=de&id=de0")
    assert "No hidden gold checks <bdi>anna</bdi>" in page(staff, project, "assignments/").text
    add(api, "de", [7], gold="yes")
    assert "No hidden gold" not in page(staff, project, "assignments/").text


def test_an_ordinary_label_takes_no_more_queries(api, project):
    add(api, "en", range(3, 9))
    add(api, "de", range(3, 9))

    def queries(name, keys=()):
        client = joined(project, name)
        if keys:
            assign(api, name, tasks=keys)
        url = present_task(client)
        client.get("/work/p/", headers=BY_SCRIPT)
        with CaptureQueriesContext(connection) as made:
            assert client.post(url, {"label": "yes"}, headers=BY_SCRIPT).status_code == 200
        return len(made)

    before = queries("al")
    assign(api, "x", filter="extra.lang=de")
    assert queries("unassigned") == before
    assert queries("with tasks left", ["de1", "de2", "de3", "de4"]) == before
    assert queries("whose own run out", ["de5"]) == before


def test_assigning_from_the_data_browser_and_changing_it(api, staff, project):
    anna, bob = (project.workers.create(name=name) for name in ("anna", "bob"))
    url = f"{ADMIN}/project/{project.pk}/tasks/?extra.lang=de"
    german = list(project.tasks.filter(key__startswith="de").values_list("pk", flat=True))
    asked = {"action": "assign", "_selected_action": german}
    assert 'name="later"' in staff.post(url, asked).text
    assert 'name="later"' not in staff.post(url, {**asked, "_selected_action": german[1:]}).text
    asked["post"] = "yes"
    assert "Choose at least one person" in staff.post(url, asked).text
    done = staff.post(url, {**asked, "people": anna.pk, "later": "on"}, follow=True).text
    assert "So are those that match later" in done
    assert "3 tasks can&#x27;t finish" in done
    assert "Tasks where lang is “de”" in page(staff, project, "assignments/").text
    own = f"{ADMIN}/project/{project.pk}/assignments/{project.allocations.get().pk}/"
    staff.post(own, {"people": bob.pk, "nothing_else": "on"})
    assert set(languages(everything(project, "bob"))) == {"de"}
    assert "assigned to nobody" in page(staff, project, "assignments/").text
    for _ in range(2):
        assert staff.post(own, {"remove": "1"}).status_code == 302
    assert len(everything(project, "anna")) == 6


def test_a_view_of_an_assignment_shows_the_same_tasks_once_restored(api, project, tmp_path):
    assign(api, "anna", tasks=["de0"])
    query = f"assignment={project.allocations.get().pk}"
    api.put(f"{P}/views/hers", {"filter": query})
    (path := tmp_path / "p.zip").write_bytes(content(api.get(f"{P}/archive.zip")))
    copy = fresh(archives.restore(path=path, slug="copy"))
    assert copy.tasks.get(TaskFilter.parse(copy, "view=hers").condition()).key == "de0"
