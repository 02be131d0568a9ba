"""A pair that a requester has deleted is not made again."""

import pytest
from django.core.management import call_command

from crowdqa.models import Project
from tests.site.helpers import act, run_jobs
from tests.site.questions.test_pairs import PAIR


def send_outputs(api, project, said_by_a="By a"):
    body = [
        {"item": item, "prompt": f"Prompt {n}", "output": said_by_a if item == "a" else item}
        for item in "abc"
        for n in range(2)
    ]
    assert api.post("/projects/p/outputs", body).status_code == 201
    run_jobs(project)


def keys(project):
    return set(project.tasks.values_list("key", flat=True))


@pytest.fixture
def paired(api, make):
    project = make(PAIR, size=0)
    send_outputs(api, project)
    assert len(keys(project)) == 6
    return project


def test_a_deleted_pair_stays_deleted(api, staff, paired):
    first, second, *rest = paired.tasks.order_by("pk")
    api.delete(f"/projects/p/tasks/{first.key}")
    act(staff, "task", "delete_selected", [second], post="yes")
    run_jobs(paired)
    assert keys(paired) == {task.key for task in rest}
    send_outputs(api, paired)
    assert keys(paired) == {task.key for task in rest}


def test_it_is_made_again_once_one_of_its_outputs_is_corrected(api, staff, paired):
    act(staff, "task", "delete_selected", paired.tasks.all(), post="yes")
    send_outputs(api, paired, "Corrected")
    sides = [(task.extra["left"], task.extra["right"]) for task in paired.tasks.all()]
    assert ["Corrected" in pair for pair in sides] == [True] * 4


def test_another_pair_takes_its_place_under_the_limit(api, make):
    project = make([{**PAIR[0], "comparisons": 2}], size=0)
    send_outputs(api, project)
    deleted = project.tasks.first().key
    api.delete(f"/projects/p/tasks/{deleted}")
    run_jobs(project)
    assert len(keys(project) - {deleted}) == project.tasks.count() == 2


def test_it_stays_deleted_in_a_restored_archive(api, paired, tmp_path):
    api.delete(f"/projects/p/tasks/{paired.tasks.first().key}")
    call_command("crowdqa_export", "p", "archive", "-o", tmp_path / "p.zip")
    call_command("crowdqa_restore", tmp_path / "p.zip", "--slug", "copy")
    run_jobs(copy := Project.objects.get(slug="copy"))
    assert keys(copy) == keys(paired)
