"""An import changes a project's gold, workers and texts only as it is told to."""

import shlex

import pytest
from django.core.management import CommandError, call_command

from crowdqa.models import Prediction, Project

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


@pytest.fixture
def zoo(bring):
    return bring(
        "id,text\nt1,It hoots.\nt2,It digs.\nt3,It runs.\n", "--create", "--choices=owl,fox"
    )


@pytest.mark.parametrize(
    ("content", "caption"),
    [
        ("id,text,prediction\nt1,it hoots,owl\n", "They are a model's predictions, and leave"),
        ("id,prediction,true_label\nt1,owl,fox\n", "They are a model's predictions"),
        ('{"id": "t1", "sequence": "it", "labels": ["owl"], "scores": [0.9]}', "Leave the texts"),
        ("id,p_owl,p_fox\nt1,0.9,0.1\n", None),
    ],
)
def test_predictions_leave_the_tasks_alone(bring, zoo, content, caption):
    bring(content, *(advice(bring, content, caption) if caption else ()))
    task = zoo.tasks.get(key="t1")
    assert (task.text, task.extra, Prediction.objects.count()) == ("It hoots.", {}, 1)


def test_a_vague_header_does_not_replace_most_texts(bring, zoo):
    with pytest.raises(CommandError, match="would replace the text of 2"):
        bring("id,content\nt1,It hoots.\nt2,video\nt3,video\n")


@pytest.mark.parametrize(
    "content",
    [
        "id,text,worker,category\nn1,It leaks.,kim,roof\n",
        "review_id,review_text,reviewer,stars\nn1,It leaks.,kim,2\n",
    ],
)
def test_only_advice_that_the_project_would_take_is_given(bring, zoo, content):
    with pytest.raises(CommandError) as refusal:
        bring(content)
    assert "--as labels" not in str(refusal.value)
    assert "--as tasks" in str(refusal.value)


def test_a_refused_row_says_how_to_import_the_others(bring, zoo):
    content = "task,worker,label\nt1,kim,owl\nt2,kim,unsure\n"
    with pytest.raises(CommandError, match=r"(?s)Row 3.*--skip-refused"):
        bring(content)
    assert bring(content, "--skip-refused").workers.count() == 1
