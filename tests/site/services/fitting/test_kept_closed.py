"""Tasks that were closed before an upgrade or a restore, of which the new fit is less sure."""

import pytest

from crowdqa.models import Delivery
from crowdqa.services import projects
from crowdqa.services.fitting import job
from crowdqa.services.people import moderation
from tests.site.helpers import add_labels, fresh, new_project, results, run_jobs


@pytest.fixture
def upgraded():
    project = new_project(size=3, stopping="confidence")
    add_labels(project, [(task, worker, "yes") for task in range(3) for worker in "ab"])
    run_jobs(project)
    assert closed(project) == {}
    marked = project.consensuses.exclude(task__key="2")
    marked.update(closed="confident", confidence=0.96, keep_closed=True, beliefs=b"")
    job.catch_up(project_id=project.pk)
    return fresh(project)


def closed(project):
    run_jobs(project)
    return {key: row.closed for key, row in results(project).items() if row.closed}


def test_they_stay_closed_and_give_todays_confidence(upgraded):
    assert closed(upgraded) == {"0": "confident", "1": "confident"}
    assert results(upgraded)["0"].confidence < 0.95
    projects.update(project=upgraded, confidence=0.949, rename_choices={"yes": "aye"})
    assert list(closed(upgraded)) == ["0", "1"]


def test_one_reopens_when_its_answer_changes(upgraded):
    add_labels(upgraded, [(0, worker, "no") for worker in "cde"])
    assert list(closed(upgraded)) == ["1"]


def test_they_reopen_when_they_lose_labels(upgraded):
    moderation.exclude(workers=upgraded.workers.filter(name="a"))
    assert closed(upgraded) == {}


@pytest.mark.parametrize("stricter", [{"confidence": 0.99}, {"min_labels": 3}])
def test_they_reopen_when_the_requester_asks_for_more(upgraded, stricter):
    projects.update(project=upgraded, **stricter)
    assert closed(upgraded) == {}


def test_a_new_models_first_answer_neither_reopens_nor_announces_one(upgraded):
    upgraded.webhooks.create(url="https://example.com/hook")
    upgraded.estimates.filter(task__key="0").update(label="no")
    upgraded.consensuses.filter(task__key="0").update(beliefs=b"")
    job.catch_up(project_id=upgraded.pk)
    assert (list(closed(upgraded)), results(upgraded)["0"].label) == (["0", "1"], "yes")
    assert not Delivery.objects.exists()


def test_they_reopen_for_a_new_required_question(upgraded):
    tone = {"name": "tone", "kind": "choice", "choices": ["calm", "angry"]}
    projects.update(project=upgraded, questions=[{"name": "label"}, tone])
    assert closed(upgraded) == {}
