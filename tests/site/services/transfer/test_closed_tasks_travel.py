"""A restored project's closed tasks stay closed, and nobody is told about them again."""

import pytest
from django.test import TestCase

from crowdqa import host
from crowdqa.models import Prediction
from crowdqa.services import projects
from crowdqa.services.transfer import archives
from tests.site.furnished import unpacked
from tests.site.helpers import add_labels, fresh, new_project, results, run_jobs, set_gold


@pytest.fixture
def restored(tmp_path):
    def restore(project):
        (tmp_path / "p.zip").write_bytes(b"".join(archives.chunks(fresh(project))))
        return fresh(archives.restore(path=tmp_path / "p.zip", slug="copy"))

    return restore


@pytest.fixture
def project(owner):
    """Task 0 is closed on evidence that a new fit finds too thin, and task 1 is closed by gold."""
    project = new_project(requester=owner, confidence=0.999)
    add_labels(project, [(task, worker, "yes") for task in (0, 2) for worker in "ab"])
    set_gold(project.tasks.get(key="1"), "no")
    run_jobs(project)
    project.consensuses.filter(task__key="0").update(closed="confident")
    return project


def closed(project):
    return {key: (row.closed, row.label) for key, row in results(project).items() if row.closed}


def test_they_stay_closed_and_are_not_announced_again(project, restored):
    heard = []

    def hear(result, **_):
        heard.append(result.task)

    host.task_closed.connect(hear)
    copy, expected = restored(project), {"0": ("confident", "yes"), "1": ("gold", "no")}
    assert closed(copy) == expected
    with TestCase.captureOnCommitCallbacks(execute=True):
        run_jobs(copy)
    assert (closed(copy), fresh(copy).model_state.closed_tasks, heard) == (expected, 2, [])
    with TestCase.captureOnCommitCallbacks(execute=True):
        set_gold(copy.tasks.get(key="1"), "")
        set_gold(copy.tasks.get(key="3"), "no")
        run_jobs(copy)
    assert (set(closed(copy)), heard) == ({"0", "3"}, ["3"])


def test_a_change_that_the_job_had_yet_to_see_still_reopens_them(project, restored):
    projects.update(project=project, min_labels=3)
    run_jobs(copy := restored(project))
    assert set(closed(copy)) == {"1"}


def test_the_learners_predictions_travel_since_closed_tasks_rest_on_them(project, restored):
    project.sources.create(name="The learner")  # The project's own must then take another name.
    project = projects.update(project=project, text_model="classifier")
    said = {"task": project.tasks.first(), "question": 0, "cell": "yes"}
    for source in project.sources.all():
        Prediction.objects.create(project=project, source=source, **said)
    entries = unpacked(b"".join(archives.chunks(project)))
    assert (len(entries["sources"]), len(entries["predictions"])) == (2, 2)
    sources = restored(project).sources.order_by("pk")
    assert [(one.is_text_model, one.predictions.count()) for one in sources] == [
        (False, 1),
        (True, 1),
    ]
