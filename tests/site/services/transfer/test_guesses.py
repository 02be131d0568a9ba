"""An import changes a project's gold, workers and texts only as it is told to."""

import shlex

import pytest
from django.core.management import CommandError, call_command

from crowdqa.models import Project

pytestmark = pytest.mark.django_db


@pytest.fixture
def bring(tmp_path):
    def bring(content, *options):
        (tmp_path / "in.csv").write_text(content)
        call_command("crowdqa_import", "zoo", tmp_path / "in.csv", *options)
        return Project.objects.get(slug="zoo")

    return bring


def advice(bring, content, caption, *options):
    with pytest.raises(CommandError) as refusal:
        bring(content, *options)
    [line] = [line for line in str(refusal.value).splitlines() if line.startswith(f"  {caption}")]
    return [*options, *shlex.split("--" + line.partition(": --")[2])]


def test_a_sheet_of_details_leaves_the_texts_alone(bring):
    tasks = "id,review\nt1,It hoots.\nt2,It digs.\n"
    bring(tasks, "--create", "--choices", "owl, fox")
    bring(tasks)
    regions = "id,region\nt1,north\nt2,south\n"
    task = bring(regions, *advice(bring, regions, "It is a detail")).tasks.get(key="t1")
    assert (task.text, task.extra) == ("It hoots.", {"region": "north"})


def test_the_advice_for_a_new_project_of_bare_tasks_works(bring):
    content = "id,text,category,user\nn1,It hoots.,night,moth\n"
    project = bring(content, *advice(bring, content, "They are tasks", "--create"))
    assert project.tasks.get().extra == {"category": "night", "user": "moth"}
    assert not project.workers.exists()


def test_a_new_project_needs_choices(bring):
    with pytest.raises(CommandError, match="--choices"):
        bring("id,text\n1,Hi\n", "--create")
    assert not Project.objects.exists()
