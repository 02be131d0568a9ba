import csv
import io
import re
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from crowdqa.formats import TaskRecord
from crowdqa.models import Estimate, ModelState, Prediction, Project, SourceSkill, Training
from crowdqa.services import projects
from crowdqa.services.fitting import job, text_training
from crowdqa.services.tasks import selections, tasks
from inference.text.simulation import simulated_texts
from tests.site.helpers import (
    ADMIN,
    add_labels,
    ask,
    content,
    fresh,
    joined,
    new_project,
    page,
    results,
    run_jobs,
)

pytestmark = pytest.mark.slow

SIZE = 240


def text_project(owner, texts, truth, choices=("no", "yes"), labelled=200, **settings):
    """Three simulated workers, each right 9 times in 10, label the first tasks."""
    project = new_project(
        size=0, requester=owner, choices=list(choices), auto_pause=False, **settings
    )
    tasks.add(project=project, records=[TaskRecord(str(n), text) for n, text in enumerate(texts)])
    slips = np.random.default_rng(0).random((labelled, 3)) < 0.1
    said = np.where(slips, np.abs(truth[:labelled, None] - 1), truth[:labelled, None])
    add_labels(project, [(t, w, choices[said[t, w]]) for t, w in np.ndindex(said.shape)])
    job.catch_up(project_id=project.pk)
    return fresh(project)


def exported(api):
    return list(csv.DictReader(io.StringIO(content(api.get("/projects/p/consensus.csv")).decode())))


@pytest.fixture
def truth():
    return np.random.default_rng(1).integers(2, size=SIZE)


@pytest.fixture
def learned(owner, truth):
    return text_project(
        owner, simulated_texts(truth, signal=0.5), truth, text_model="classifier", min_labels=1
    )


def test_it_is_off_by_default(owner, truth, api):
    text_project(owner, simulated_texts(truth), truth)
    assert (Prediction.objects.count(), text_training.due()) == (0, [])
    assert "text_weight" not in exported(api)[0]
    assert "text_weight" not in api.get("/projects/p/consensus").json()["results"][0]


def test_hints_are_weighed_as_any_source_is(learned, truth, api, staff):
    rest = exported(api)[200:]
    assert (
        np.mean(
            [
                row["text_label"] == ["no", "yes"][y]
                for row, y in zip(rest, truth[200:], strict=True)
            ]
        )
        > 0.85
    )
    assert all(row["label"] == row["text_label"] for row in rest if row["closed"] == "models")
    assert SourceSkill.objects.get(source__is_text_model=True).accuracy > 0.85
    unlabelled = learned.predictions.filter(task__consensus__labels=0).exclude(cell="")
    first, second = unlabelled.order_by("-confidence")[:2]
    agreed, opposed = first.task, second.task
    other = {"no": "yes", "yes": "no"}
    add_labels(learned, [(agreed.key, 0, first.cell), (opposed.key, 0, other[second.cell])])
    run_jobs(learned)
    assert results(learned)[agreed.key].confidence > results(learned)[opposed.key].confidence
    assert not results(learned)[opposed.key].closed
    assert api.get("/projects/p/consensus").json()["results"][int(agreed.key)]["text_weight"] > 1
    assert "The learner" in staff.get(f"{ADMIN}/task/{agreed.pk}/change/").text
    assert "it agrees with workers on" in page(staff, learned, "overview/").text


@pytest.mark.parametrize("among", [None, [str(number) for number in range(200, SIZE)]])
def test_routing_sends_people_where_the_model_is_unsure(owner, truth, among):
    texts = simulated_texts(truth, signal=0.5)[:230] + simulated_texts(truth[230:], signal=0)
    project = text_project(owner, texts, truth, text_model="classifier", max_labels=3, min_labels=1)
    asked = [ask(project, f"new {number}", among=among).task for number in range(6)]
    assert sum(int(task.key) >= 230 or task.consensus.is_check for task in asked) >= 5


def test_it_learns_from_people_and_never_from_its_own_hints(learned):
    before = dict(Prediction.objects.values_list("task", "cell"))
    Prediction.objects.update(cell="yes", confidence=1)
    Estimate.objects.filter(labels=0).update(label="yes")
    assert selections.adopt_consensus(tasks=learned.tasks.filter(consensus__labels=0)) == 40
    Training.objects.all().delete()
    job.catch_up(project_id=learned.pk)
    assert dict(Prediction.objects.values_list("task", "cell")) == before


def test_workers_see_the_same_page_whatever_it_says(learned):
    projects.update(project=learned, show_suggestions=True, gold_share=0)
    learned.consensuses.update(is_check=False)
    client, pages = joined(learned), []
    for choice in ("no", "yes"):
        Prediction.objects.update(cell=choice, notes={"weight": 1, "grade": choice})
        pages.append(re.sub(r'"\w{64}"', "", client.get("/work/p/").text))
    assert pages[0] == pages[1]


def test_a_useless_model_counts_for_nothing(owner, truth, staff):
    project = text_project(owner, simulated_texts(truth, signal=0), truth, text_model="classifier")
    assert Training.objects.get().trained_at
    assert not Prediction.objects.counted().exists()
    assert "counts for nothing" in page(staff, project, "overview/").text


def test_switching_it_off_undoes_its_part_even_in_mid_training(learned, monkeypatch):
    aided, learn = results(learned), text_training.learn

    def switch_off_meanwhile(*args, **kwargs):
        projects.update(project=learned, text_model="off")
        return learn(*args, **kwargs)

    Training.objects.all().delete()
    monkeypatch.setattr(text_training, "learn", switch_off_meanwhile)
    assert not text_training.run(project_id=learned.pk)
    run_jobs(learned)
    assert not Prediction.objects.exists()
    assert results(learned)["0"].confidence != aided["0"].confidence


def test_training_is_due_once_the_labels_have_grown_or_stopped(learned):
    Training.objects.update(locked_until=None)
    add_labels(learned, [(task, "late", "yes") for task in range(3)])
    job.catch_up(project_id=learned.pk)
    assert text_training.due() == []
    ModelState.objects.update(updated_at=timezone.now() - timedelta(minutes=6))
    assert text_training.due() == [learned.pk]

    ModelState.objects.update(updated_at=timezone.now())
    Project.objects.update(budget=0)
    assert text_training.due() == [learned.pk]

    Project.objects.update(budget=None)
    tasks.add(project=learned, records=[TaskRecord(str(n), gold="yes") for n in range(160)])
    run_jobs(learned)
    assert text_training.due() == [learned.pk]


def test_the_second_marker_sends_disagreements_and_gamed_texts_to_review(owner, api, staff):
    grades = np.arange(SIZE) % 5
    texts = simulated_texts(grades, signal=0.8, phrases=40, ordered=True)
    texts[7], texts[8] = f"{texts[7]} {texts[7]}", "Hello."
    grades[4] = 0  # one of the best essays, which its markers all gave the lowest grade
    project = text_project(owner, texts, grades, "EDCBA", SIZE, text_model="ranker", max_labels=3)
    doubts = {
        key: row.review_reason
        for key, row in results(project).items()
        if row.review_reason in ("gamed", "marker")
    }
    assert {"4": "marker", "7": "gamed", "8": "gamed"}.items() <= doubts.items()
    assert len(doubts) < 10
    rows = exported(api)
    assert (rows[4]["label"], rows[4]["text_grade"] in "AB", rows[7]["text_flags"]) == (
        "E",
        True,
        '["repeated"]',
    )
    assert int(rows[9]["text_rank"]) < int(rows[10]["text_rank"])
    assert "As a second marker it gives" in page(staff, project, "review/?reason=marker").text


def test_too_few_texts_or_no_shared_choices_are_explained(project, api, staff):
    assert api.post("/projects", {"slug": "q", "text_model": "ranker"}).status_code == 422
    add_labels(project, [(0, "ann", "no")])
    api.patch("/projects/p", {"text_model": "classifier"})
    job.catch_up(project_id=project.pk)
    assert "Too little data" in page(staff, project, "overview/").text


def test_an_edited_text_loses_its_hint(learned):
    task = learned.tasks.get(key="0")
    tasks.save(task=task)
    assert Prediction.objects.filter(task=task).exists()
    task.text = "Something else"
    tasks.save(task=task, on_edit="keep")
    assert not Prediction.objects.filter(task=task).exists()
