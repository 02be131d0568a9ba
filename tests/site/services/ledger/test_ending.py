"""Every project ends: by itself when its team has run out, or when a requester finishes it."""

import json
from datetime import timedelta
from random import Random

import pytest
from django.db.models import F
from django.utils import timezone

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment, Delivery, ModelState, Project
from crowdqa.services import projects
from crowdqa.services.events import webhooks
from crowdqa.services.people import recruiting
from crowdqa.services.reports import progress, savings
from crowdqa.services.review import queue
from crowdqa.services.tasks import tasks
from crowdqa.services.work import assignments
from crowdqa.services.work.leases import NoWork
from crowdqa.templatetags.crowdqa import percent_down
from tests.site.helpers import (
    ADMIN,
    add_labels,
    answer,
    ask,
    choices_of,
    fresh,
    new_project,
    page,
    results,
    run_jobs,
    work,
)

pytestmark = pytest.mark.slow


def label_all(project, names, seed=0):
    """Simulated colleagues, each right nine times in ten, take turns until none has work."""
    rng, said, busy = Random(seed), {}, True
    while busy:
        busy = False
        for name in names:
            if isinstance(lease := ask(project, name), Assignment):
                choice = choices_of(project)[(int(lease.task.key) + (rng.random() < 0.1)) % 2]
                answer(lease, choice)
                said.setdefault(lease.task.key, []).append(choice)
                busy = True
        run_jobs(project)
    return said


def wait(project, minutes=31):
    """Move the project's past back, and run the job that has come due."""
    back = timedelta(minutes=minutes)
    project.labels.update(updated_at=F("updated_at") - back)
    project.workers.update(joined_at=F("joined_at") - back)
    ModelState.objects.filter(pk=project.pk).update(
        refit_at=F("refit_at") - back, wait_ends_at=F("wait_ends_at") - back
    )
    run_jobs(project)


def status(project):
    return progress.of(fresh(project)).status


def advice(staff, project):
    return " ".join(page(staff, project, "overview/").text.split())


@pytest.mark.parametrize("seed", range(3))
def test_what_three_colleagues_agree_on_settles_and_the_rest_goes_to_review(staff, owner, seed):
    project = new_project(size=30, requester=owner, compared_overlap=3)
    said = label_all(project, "abc", seed)
    wait(project, 1)
    # The refit that follows a lull can open a task again, which its third colleague then gets.
    while more := label_all(project, "abc", seed):
        said = {key: choices + more.get(key, []) for key, choices in said.items()}
        wait(project, 1)
    rows = results(project)
    assert all(rows[key].closed for key, choices in said.items() if len(set(choices)) == 1)
    assert all(row.review_reason for row in rows.values() if not row.closed)
    assert sum(map(len, said.values())) < 90
    wait(project)
    assert status(project) == "finished"
    assert all(row.closed for row in results(project).values())
    assert "export the results" in advice(staff, project)
    assert 0 < savings.of(fresh(project)).labels == 90 - project.labels.count()


def test_a_dispute_with_nobody_left_to_ask_is_in_review_at_once(staff, owner):
    project = new_project(size=1, requester=owner)
    work(project, "ann", "yes")
    work(project, "bo", "no")
    run_jobs(project)
    assert queue.counts(project)["disputed"] == 1
    assert "Decide the 1 that they dispute" in advice(staff, project)


def test_a_lone_labeller_finishes_saves_nothing_and_is_said_to_be_unchecked(staff, owner):
    project = new_project(size=5, requester=owner, compared_overlap=5)
    label_all(project, ["ann"])
    wait(project, 20)
    assert status(project) == "ending"
    assert "close by themselves in" in advice(staff, project)
    wait(project, 11)
    assert {row.closed for row in results(project).values()} == {"exhausted"}
    assert ask(project, "ann") is NoWork.FINISHED
    assert savings.of(fresh(project)).labels == 0
    assert "5 results rest on one person's label" in advice(staff, project)


def test_a_latecomer_opens_what_closed_for_want_of_workers():
    project = new_project(size=3)
    label_all(project, ["ann"])
    wait(project)
    assert status(project) == "finished"
    assert len(label_all(project, ["bo"])) == 3


def test_new_tasks_after_the_end_are_handed_out_and_end_too():
    project = new_project(size=2)
    label_all(project, ["ann"])
    wait(project)
    tasks.add(project=project, records=[TaskRecord("2", text="More")])
    run_jobs(project)
    assert list(label_all(project, ["ann"])) == ["2"]
    wait(project)
    assert status(project) == "finished"


@pytest.mark.parametrize(
    "expecting",
    [
        lambda project: recruiting.invite(
            project=project, quota=5, completion_code="A", screen_out_code="B"
        ),
        lambda project: projects.update(project=project, wait_minutes=None),
        lambda project: ask(project, "still working"),
    ],
)
def test_a_crowd_that_is_still_arriving_is_waited_for(expecting):
    project = new_project(size=3)
    label_all(project, ["ann"])
    expecting(project)
    wait(project, 600)
    assert not any(row.closed for row in results(project).values())


def test_the_overview_names_who_is_awaited(staff, owner):
    project = new_project(size=3, requester=owner)
    for name in ("ann", "bo"):
        work(project, name)
    run_jobs(project)
    project.workers.update(last_seen=timezone.now() - timedelta(days=2))
    assert "ago), <bdi>bo</bdi> (last here 2 days ago)." in advice(staff, project)


def test_finishing_closes_labelled_tasks_counts_the_rest_and_can_be_undone(api, project):
    webhooks.add(project=project, url="https://example.invalid/")
    add_labels(project, [(0, "ann", "no"), (0, "bo", "no"), (1, "ann", "yes")])
    run_jobs(project)
    add_labels(project, [(2, "bo", "no")])  # which the job has yet to see
    for _ in range(2):
        assert api.post("/projects/p/finish", {}).json() == {"closed": 2, "unlabelled": 1}
        run_jobs(project)
    rows = results(project)
    assert [(rows[key].label, rows[key].closed) for key in "123"] == [
        ("yes", "finished"),
        ("no", "finished"),
        ("", ""),
    ]
    assert rows["0"].closed not in ("", "finished")
    assert (status(project), ask(project, "cy")) == ("finished", NoWork.FINISHED)
    events = [json.loads(delivery.body) for delivery in Delivery.objects.order_by("pk")]
    assert [event["type"] for event in events].count("project.finished") == 1
    closed = [row["task"] for event in events for row in event["data"].get("tasks", ())]
    assert sorted(closed) == ["0", "1", "2"]

    assert api.delete("/projects/p/finish").status_code == 204
    run_jobs(project)
    assert [key for key, row in results(project).items() if row.closed] == ["0"]
    assert isinstance(ask(project, "cy"), Assignment)


def test_an_answer_from_just_before_the_finish_closes_its_task(api, project):
    lease = ask(project, "ann")
    answer(lease, "no")
    api.post("/projects/p/finish", {})
    run_jobs(project)
    assert results(project)[lease.task.key].closed == "finished"


def test_a_spent_budget_offers_to_finish_and_an_old_settings_page_does_not_undo_it(staff, owner):
    project = new_project(requester=owner, budget=1)
    work(project, "ann")
    run_jobs(project)
    assert "or finish with the answers so far" in advice(staff, project)
    url = f"{ADMIN}/project/{project.pk}/finish/"
    assert (
        "1 task closed at the best answer so far, and 3 had no" in staff.post(url, follow=True).text
    )
    projects.save(project=project)
    assert status(project) == "finished"
    staff.post(url, {"undo": "1"})
    assert status(project) == "budget spent"


def test_a_test_cannot_be_finished(api, owner):
    new_project("t", kind="test", requester=owner)
    assert api.post("/projects/t/finish", {}).status_code == 409


def test_a_skip_by_the_last_worker_lets_the_project_end():
    project = new_project(size=1)
    work(project, "ann")
    assignments.skip(assignment=ask(project, "bo"))
    run_jobs(project)
    wait(project)
    assert status(project) == "finished"


@pytest.mark.parametrize(
    ("given", "stopping", "wait_minutes"),
    [
        ({}, "balanced", 30),
        ({"max_labels": 5}, "balanced", 30),
        ({"min_labels": 3}, "balanced", None),
        ({"confidence": 0.95}, "confidence", None),
        ({"confidence": 0.9, "stopping": "surer", "wait_minutes": 5}, "surer", 5),
    ],
)
def test_a_confidence_or_a_minimum_that_is_asked_for_is_kept_to(api, given, stopping, wait_minutes):
    api.post("/projects", {"slug": "made", **given})
    api.post("/projects", {"slug": "edited"})
    api.patch("/projects/edited", given)
    assert (
        list(Project.objects.values_list("stopping", "wait_minutes"))
        == [(stopping, wait_minutes)] * 2
    )


def test_a_confidence_short_of_the_target_is_never_shown_as_reaching_it():
    assert [percent_down(share) for share in (0.9499, 0.95, 0.29, 0.999, 1.0)] == [
        *("94%", "95%", "29%", "99%", "100%")
    ]
