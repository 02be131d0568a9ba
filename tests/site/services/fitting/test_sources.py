import numpy as np
import pytest
from django.core.management.color import no_style
from django.db import connection

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.models import Label, SourceSkill, SourceSummary, Task
from crowdqa.services import projects
from crowdqa.services.fitting import job
from crowdqa.services.predictions import predictions, sources
from crowdqa.services.routing import source_gains
from crowdqa.services.tasks import tasks
from tests.site.helpers import (
    add_labels,
    answer,
    ask,
    fresh,
    new_project,
    result_of,
    results,
    run_jobs,
)

SIZE = 200
TRUTH = np.random.default_rng(0).integers(2, size=SIZE)
NAMES = ["no", "yes"]


def predict(project, model, picks=TRUTH, confidence=None):
    records = [
        PredictionRecord(
            str(task), model, NAMES[pick], None if confidence is None else confidence[task]
        )
        for task, pick in enumerate(picks)
    ]
    predictions.add(project=fresh(project), records=records)
    run_jobs(project)


def answer_checks(project, truth=TRUTH):
    for _ in range(3):
        waiting = project.consensuses.filter(is_check=True, labels=0)
        if keys := list(waiting.values_list("task__key", flat=True)):
            add_labels(project, [(key, w, NAMES[truth[int(key)]]) for key in keys for w in "ab"])
            job.catch_up(project_id=project.pk)


@pytest.fixture
def project(owner):
    # Checks are drawn by tasks' ids, which PostgreSQL doesn't take back after an earlier test.
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Task]):
            cursor.execute(statement)
    project = new_project(size=SIZE, requester=owner, auto_pause=False)
    predict(project, "m", confidence=np.where(np.arange(SIZE) < 190, 0.99, 0.55))
    return project


def test_models_answer_at_once_but_close_nothing_until_checked(project):
    rows = results(project)
    assert [rows[str(task)].label for task in range(SIZE)] == [NAMES[y] for y in TRUTH]
    assert {(row.closed, row.basis) for row in rows.values()} == {("", "models")}
    assert SourceSkill.objects.get().accuracy is None
    assert all(rows[ask(project, f"w{n}").task.key].is_check for n in range(5))

    answer_checks(project)
    rows = results(project)
    assert SourceSummary.objects.get().support == "supported"
    alone = [row for row in rows.values() if row.closed == "models"]
    assert len(alone) > SIZE / 2
    assert {(row.labels, row.is_check, row.review_reason) for row in alone} == {(0, False, "")}
    assert {row.basis for row in rows.values() if row.labels} == {"both"}
    assert all(rows[str(task)].closed != "models" for task in range(190, SIZE))
    assert SourceSkill.objects.get().low > 0.8


def test_a_model_that_people_contradict_closes_nothing(project):
    checks = sorted(int(key) for key, row in results(project).items() if row.is_check)
    answer_checks(project, np.where(np.isin(np.arange(SIZE), checks[::3]), 1 - TRUTH, TRUTH))
    assert not project.consensuses.filter(closed="models").exists()
    assert SourceSkill.objects.get().accuracy < 0.9


def test_labels_given_with_a_suggestion_close_nothing_on_models(project):
    answer_checks(project)
    Label.objects.update(assisted=True)
    job.catch_up(project_id=project.pk)
    assert not project.consensuses.filter(closed="models").exists()


def test_retiring_the_model_takes_back_all_that_rested_on_it(project):
    answer_checks(project)
    sources.set_retired(source=project.sources.get(), retired=True)
    run_jobs(project)
    rows = results(project).values()
    assert {(row.label, row.closed) for row in rows if not row.labels} == {("", "")}
    assert {(row.basis, row.is_check) for row in rows if row.labels} == {("people", False)}
    assert {(row.basis, row.is_check) for row in rows if not row.labels} == {("", False)}
    assert not SourceSummary.objects.exists()


def test_one_label_and_one_prediction_are_absorbed_from_stored_state(project, monkeypatch):
    answer_checks(project)
    monkeypatch.setattr(job, "_refit", None)
    lease = ask(project, "a")
    before = results(project)[lease.task.key]
    answer(lease, before.label)
    key = project.consensuses.filter(closed="models")[0].task.key
    other = NAMES[1 - TRUTH[int(key)]]
    predictions.add(project=fresh(project), records=[PredictionRecord(key, "m", other, 0.6)])
    run_jobs(project)
    after = results(project)
    assert after[lease.task.key].confidence > before.confidence
    assert (after[key].label, after[key].closed) == (other, "")


def test_a_new_source_is_weighed_at_once_and_a_copy_has_nothing_to_teach(project):
    answer_checks(project)
    predictions.add(project=fresh(project), records=[PredictionRecord("0", "few", "yes")])
    run_jobs(project)
    assert SourceSkill.objects.count() == 2
    predict(project, "copy", TRUTH[:190])
    job.catch_up(project_id=project.pk)
    unsure = list(project.consensuses.filter(closed="", labels=0).values_list("task", flat=True))
    new = sources.named(project=project, name="new")
    asked, copy, hoped, person = (
        source_gains.gains(fresh(project), source, unsure).mean()
        for source in (*project.sources.filter(name__in=["m", "copy"]).order_by("pk"), new, None)
    )
    assert asked == 0
    assert copy < hoped / 3 < person


def test_only_the_likely_errors_of_a_data_set_go_to_people(owner):
    project = new_project(size=SIZE, requester=owner, min_labels=1)
    wrong = np.arange(SIZE) % 20 == 0
    add_labels(project, [(t, "old", NAMES[y]) for t, y in enumerate(TRUTH ^ wrong)])
    predict(project, "m")
    still_open = project.consensuses.filter(closed="").values_list("task__key", flat=True)
    assert sorted(map(int, still_open)) == np.flatnonzero(wrong).tolist()


def test_fixed_overlap_buys_its_labels_whatever_models_say(project):
    answer_checks(project)
    projects.update(project=fresh(project), routing="fixed")
    run_jobs(project)
    assert not project.consensuses.exclude(closed="").exists()


def test_every_kind_of_question_takes_predictions(owner):
    questions = [
        {"name": "topic", "kind": "multi", "choices": ["a", "b", "c"]},
        {"name": "tone", "kind": "choice", "choices": NAMES},
        {"name": "stars", "kind": "rating", "choices": ["1", "2", "3"]},
        {"name": "level", "kind": "rating", "low": 0, "high": 100},
    ]
    project = new_project(size=3, requester=owner, choices=[], questions=questions)
    said = {"topic": ["a", "c"], "tone": "yes", "stars": "2", "level": 50}
    records = [PredictionRecord("0", "m", label, question=name) for name, label in said.items()]
    predictions.add(project=project, records=records)
    run_jobs(project)
    rows = project.estimates.filter(task__key="0").order_by("question")
    assert [(row.label, row.basis) for row in rows] == [
        (cell, "models") for cell in ("a|c", "yes", "2", "50")
    ]
    assert result_of(project.tasks.get(key="1")).label == ""
    ids = list(project.tasks.order_by("pk").values_list("pk", flat=True))
    known, fresh_task, _ = source_gains.gains(fresh(project), None, ids)
    assert 0 < known < fresh_task


def test_tasks_with_choices_of_their_own_take_predictions(owner):
    project = new_project(size=0, requester=owner, choices=[])
    own = {"0": ("x", "y", "z"), "1": ("p", "q")}
    tasks.add(project=project, records=[TaskRecord(key, "?", choices=own[key]) for key in own])
    add_labels(project, [("0", "ann", "z")])
    records = [PredictionRecord("0", "m", "z", 0.9), PredictionRecord("1", "m", "q")]
    predictions.add(project=fresh(project), records=records)
    run_jobs(project)
    found = [
        (row.label, row.basis, set(row.posterior)) for _, row in sorted(results(project).items())
    ]
    assert found == [("z", "both", set("xyz")), ("q", "models", set("pq"))]
