"""`crowdqa.host`, the Python API."""

from uuid import uuid4

import pytest
from django.db import transaction

from crowdqa import host
from crowdqa.models import Project
from crowdqa.services.fitting import job
from tests.site.helpers import add_labels, new_project, run_jobs


@pytest.fixture
def heard():
    calls = []

    def failing(**_):
        raise RuntimeError("a host's bug")

    def receiver(project, result, **_):
        calls.append((project, result))

    for function in (failing, receiver):
        host.task_closed.connect(function)
    yield calls
    for function in (failing, receiver):
        host.task_closed.disconnect(function)


def test_posting_and_reading(owner, client):
    host.create_project("s", choices=("a", "b"), requester=owner, max_labels=1)
    batch = [host.NewTask(id="1", text="x", extra={"k": "v"}), host.NewTask(id="2", gold="b")]
    assert [host.post_tasks("s", iter(batch)) for _ in range(2)] == [2, 0]
    run_jobs(owner.crowdqa_projects.get())
    blank = host.Result(task="1", label=None, confidence=None, labels=0, closed=None)
    gold = host.Result(task="2", label="b", confidence=1, labels=0, closed="gold")
    assert list(host.consensus("s")) == [blank, gold]
    assert list(host.consensus("s", closed_only=True)) == [gold]
    assert client.get(host.invite("s")).status_code == 200


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        (host.NewTask(id=uuid4()), "id"),
        (host.NewTask(id="b", gold="maybe"), "gold"),
        (host.NewTask(id="b", choices="yes"), "choices"),
        (host.NewTask(id="b", extra={"n": uuid4()}), "extra"),
    ],
)
def test_a_bad_task_is_named_and_nothing_is_stored(project, bad, field):
    with pytest.raises(host.InvalidError) as refusal:
        host.post_tasks("p", [host.NewTask(id="a"), bad])
    assert (refusal.value.field, refusal.value.index, project.tasks.count()) == (field, 1, 4)


def test_other_refusals(project):
    with pytest.raises(host.InvalidError, match="no project 'q'"):
        host.consensus("q")
    with pytest.raises(host.ConflictError):
        host.create_project("p")
    with pytest.raises(TypeError, match="'id'"):
        host.create_project("q", id=project.pk)
    assert Project.objects.get().slug == "p"


def test_a_closing_is_told_once_after_commit_despite_a_failing_receiver(
    heard, caplog, django_capture_on_commit_callbacks
):
    project = new_project(min_labels=2, max_labels=2)
    add_labels(project, [(0, "ann", "no"), (0, "bo", "no"), (1, "ann", "no")])
    with django_capture_on_commit_callbacks(execute=True):
        with transaction.atomic():
            run_jobs(project)
            transaction.set_rollback(True)
        run_jobs(project)
        job.catch_up(project_id=project.pk)
        assert heard == []
    assert heard == [("p", *host.consensus("p", closed_only=True))]
    assert "a host's bug" in caplog.text
