"""The cases of benchmarks/claims_models.py on the site, with simulated models and workers."""

import json
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.models import Batch, Delivery, ModelState, Project, Sample, SourceSkill
from crowdqa.services.fitting import job
from crowdqa.services.predictions import predictions
from crowdqa.services.reports import progress
from crowdqa.services.review import checking
from crowdqa.services.samples import drawing
from crowdqa.services.tasks import selections, tasks
from tests.site.helpers import add_labels, ask, content, fresh, new_project, page, results, run_jobs

TRUTH = np.random.default_rng(0).integers(2, size=1000).tolist()
NAMES = ["no", "yes"]


def name_of(key, wrong=()):
    return NAMES[TRUTH[int(key)] ^ (int(key) in wrong)]


def predict(project, ids, model="m", wrong=()):
    tasks.add(project=fresh(project), records=[TaskRecord(str(n), f"Task {n}") for n in ids])
    records = [PredictionRecord(str(n), model, name_of(n, wrong), 0.99) for n in ids]
    predictions.add(project=fresh(project), records=records)
    run_jobs(project)


def label(project, ids, wrong=()):
    add_labels(project, [(key, worker, name_of(key, wrong)) for key in ids for worker in "ab"])
    run_jobs(project)


def keys(project, **where):
    return sorted(map(int, project.consensuses.filter(**where).values_list("task__key", flat=True)))


def check(project, wrong=()):
    while waiting := keys(project, is_check=True, labels=0):
        label(project, waiting, wrong)


@pytest.fixture
def project(owner):
    return new_project(size=0, requester=owner, auto_pause=False)


@pytest.fixture
def trusted(project):
    predict(project, range(200))
    check(project)
    assert len(keys(project, closed="models")) == 170
    return project


@pytest.mark.parametrize("name", ["m", "m v2"])
def test_a_version_that_is_always_wrong_closes_nothing_and_is_rated_so(project, api, staff, name):
    later = range(150, 300)
    predict(project, range(150))
    label(project, range(150))
    predict(project, later, name, wrong=later)
    assert keys(project, closed="") == list(later)
    check(project)
    assert not keys(project, closed="models")
    assert all(row.label == name_of(key) for key, row in results(project).items() if row.closed)
    found = api.get("/projects/p/models").json()
    assert found["results"][-1]["questions"]["label"]["high"] < 0.2
    assert [one["support"] for one in found["people"]["label"]["batches"]] == [
        "refuted",
        "supported",
    ]
    assert found["people"]["label"]["batches"][0]["agreed"] == 0
    assert "failed their random checks" in page(staff, project, "overview/").text


def test_drifted_tasks_wait_for_their_own_checks_and_then_go_to_people(trusted):
    before = keys(trusted, closed="models")
    predict(trusted, range(200, 500), wrong=range(200, 500, 3))
    assert keys(trusted, closed="models") == before
    assert int(ask(trusted, "c").task.key) in keys(trusted, is_check=True, labels=0)
    check(trusted)
    assert keys(trusted, closed="models") == before


def test_a_trickle_by_the_api_is_gathered_and_checked(trusted, api):
    def send(ids):
        api.post("/projects/p/tasks", [{"id": str(n), "text": "New"} for n in ids])
        said = [
            {"task": str(n), "model": "m", "label": name_of(n), "confidence": 0.99} for n in ids
        ]
        api.post("/projects/p/predictions", said)
        run_jobs(trusted)

    def wait(**time):
        Sample.objects.update(created_at=F("created_at") - timedelta(**time))
        past = timezone.now() - timedelta(seconds=1)
        ModelState.objects.update(judge_at=F("judge_at") - timedelta(**time), rested_at=past)
        run_jobs(trusted)

    send([200])
    assert keys(trusted, closed="") == [200]
    wait(minutes=1)
    assert keys(trusted, is_check=True, labels=0) == [200]
    check(trusted)
    send(range(201, 241))
    assert keys(trusted, closed="") == list(range(201, 241))
    assert ask(trusted, "c").value == "waiting"
    ModelState.objects.update(refit_at=None)
    assert progress.of(fresh(trusted)).lag_seconds == 0  # Nobody should wait for the next batch.
    wait(minutes=15)
    assert len(keys(trusted, closed="")) == 40
    check(trusted)
    assert len(keys(trusted, closed="models")) == 170 + 30


def test_a_large_project_is_behind_until_its_checks_have_been_judged(project):
    predict(project, range(200))
    checks = keys(project, is_check=True)
    label(project, checks[:5])
    ModelState.objects.update(fitted_labels=10**5, refit_at=None)  # A few changes bring no refit.
    add_labels(project, [(key, worker, name_of(key)) for key in checks[5:] for worker in "ab"])
    job.run(project_id=project.pk)
    assert (keys(project, closed="models"), fresh(project).model_state.refit_at) == ([], None)
    assert progress.of(fresh(project)).lag_seconds > 0
    ModelState.objects.update(judge_at=timezone.now())
    job.run(project_id=project.pk)
    assert keys(project, closed="models")
    assert progress.of(fresh(project)).lag_seconds == 0


def test_the_requesters_checks_reopen_tasks_and_say_so(project, owner, staff):
    wrong = range(0, 200, 2)
    predict(project, range(200), wrong=wrong)
    check(project, wrong)  # The workers share the model's errors.
    closed = keys(project, closed="models")
    project.webhooks.create(url="http://127.0.0.1:9/")
    drawing.ask(project=fresh(project), user=owner, size=40)
    for item in drawing.waiting(project, project.form.main).select_related("task"):
        checking.answer(item=item, choice=name_of(item.task.key), user=owner)
    run_jobs(project)
    reopened = sorted(set(closed) & set(keys(project, closed="")))
    assert (len(reopened) >= 130, keys(project, closed="models")) == (True, [])
    events = [json.loads(one.body) for one in Delivery.objects.filter(event="tasks.reopened")]
    told = {int(task["task"]) for event in events for task in event["data"]["tasks"]}
    assert told == set(keys(project, closed=""))
    assert f"{len(told)} that had closed were reopened" in page(staff, project, "overview/").text


def test_a_figure_from_a_few_of_the_requesters_checks_is_not_credited_to_workers(project, owner):
    predict(project, range(100))
    drawing.ask(project=fresh(project), user=owner, size=15)
    for item in drawing.waiting(project, project.form.main).select_related("task"):
        checking.answer(item=item, choice=name_of(item.task.key), user=owner)
    job.catch_up(project_id=project.pk)
    assert SourceSkill.objects.values_list("checks", "by_requester").get() == (15, True)


def test_a_second_model_that_agrees_reopens_only_its_checks(trusted):
    predict(trusted, range(200), "other")
    assert keys(trusted, closed="") == keys(trusted, is_check=True, labels=0) != []


def test_a_replaced_prediction_leaves_its_batch(trusted):
    key = keys(trusted, closed="models")[0]
    predict(trusted, [key], wrong=[key])
    assert keys(trusted, closed="") == [key]


def test_gold_that_was_picked_by_hand_gives_no_accuracy(project):
    known = [TaskRecord(str(n), f"Task {n}", gold=name_of(n)) for n in range(20)]
    tasks.add(project=project, records=known)
    predict(project, range(100))
    assert (SourceSkill.objects.get().accuracy, keys(project, closed="models")) == (None, [])


def test_a_weaker_model_does_not_pull_single_labels_down(project):
    add = [TaskRecord(str(n), f"Task {n}") for n in range(200)]
    tasks.add(project=project, records=add)
    given = {str(n): name_of(n, range(0, 200, 8)) for n in range(200)}
    add_labels(project, [(key, f"w{int(key) % 5}", said) for key, said in given.items()])
    predict(project, range(200), wrong=range(1, 200, 3))
    assert {key: row.label for key, row in results(project).items()} == given


def test_an_archive_keeps_what_each_batch_has_earned(trusted, api, tmp_path):
    predict(trusted, range(200, 300))
    (tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    call_command("crowdqa_restore", tmp_path / "p.zip", "--slug", "copy")
    copy = Project.objects.get(slug="copy")
    run_jobs(copy)
    for where in ({"closed": "models"}, {"is_check": True}):
        assert keys(copy, **where) == keys(trusted, **where)


def test_tasks_that_closed_before_there_were_batches_stay_closed(trusted):
    before = keys(trusted, closed="models")
    trusted.consensuses.update(keep_closed=True)
    Batch.objects.all().delete()
    predict(trusted, range(200, 300))
    job.catch_up(project_id=trusted.pk)
    assert keys(trusted, closed="models") == before
    assert not trusted.samples.filter(batch=None).exists()


def test_results_that_were_made_gold_are_no_checks_of_the_model_that_gave_them(project):
    predict(project, range(200), wrong=range(200))
    assert selections.adopt_consensus(tasks=project.tasks.filter(consensus__is_check=True)) == 30
    call_command("crowdqa_refit", project.slug)
    run_jobs(project)
    assert keys(project, closed="models") == []
