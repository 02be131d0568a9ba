from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowdqa.formats import TaskRecord
from crowdqa.models import Change, Consensus, Estimate, ModelState, QuestionSkill, QuestionSummary
from crowdqa.services import projects
from crowdqa.services.background import wakeups
from crowdqa.services.fitting import job, schedule
from crowdqa.services.fitting.job_lock import JobLock, LostLockError
from crowdqa.services.operations import sweep
from crowdqa.services.people import moderation
from crowdqa.services.reports import progress
from crowdqa.services.tasks import tasks
from inference import DARE
from inference.arrays import WORKER
from inference.replay.simulation import SimulatedCrowd
from inference.routing import snapshot
from tests.site.helpers import (
    FIRST_CELL,
    add_labels,
    add_simulated,
    fresh,
    new_project,
    results,
    run_jobs,
    set_gold,
    work,
)


def fitted_project(size=300, overlap=3, slug="p", **settings):
    project = new_project(slug, size, **settings)
    add_simulated(project, SimulatedCrowd.draw(tasks=size, workers=12, ability=(1.0, 0.4)), overlap)
    run_jobs(project)
    return project


def assert_as_cold_fit(project, tolerance):
    rows = project.labels.filter(worker__excluded=False).values_list(
        "task__key", "worker__name", FIRST_CELL
    )
    cold = DARE().fit(tuple(zip(*rows, strict=True))).tasks_
    stored = {key: row for key, row in results(project).items() if row.label}
    assert {key: row.labels for key, row in stored.items()} == {
        key: row.labels for key, row in cold.items()
    }
    assert (
        max(abs(row.posterior["yes"] - cold[key].posterior["yes"]) for key, row in stored.items())
        < tolerance
    )
    state = fresh(project).model_state
    assert state.closed_tasks == project.consensuses.exclude(closed="").count()
    assert state.labelled_tasks == len(stored)


def test_small_changes_are_absorbed_without_a_refit_and_stay_near_one():
    project = fitted_project()
    for number in range(20):
        add_labels(project, [(number, "newcomer" if number % 2 else "3", "yes")])
        run_jobs(project)
    assert fresh(project).model_state.fitted_labels == 900
    assert_as_cold_fit(project, 0.2)
    labels = np.concatenate([snapshot.unpack_task(row.state)[1] for row in project.estimates.all()])
    for skill in QuestionSkill.objects.all():
        totals = np.frombuffer(skill.state, WORKER, 1, offset=4)
        assert totals["shift"] == pytest.approx(
            labels["shift"][labels["worker"] == skill.worker_id].sum(), abs=1e-3
        )


def test_a_job_reads_and_writes_what_changed_whatever_the_size():
    costs = []
    for size in (200, 2000):
        project = fitted_project(size, slug=f"p{size}")
        add_labels(project, [(7, "newcomer", "yes")])
        before = timezone.now()
        with CaptureQueriesContext(connection) as queries:
            run_jobs(project)
        costs.append((len(queries), project.consensuses.filter(updated_at__gte=before).count()))
    assert costs[0][1] == costs[1][1] == 1
    assert abs(costs[0][0] - costs[1][0]) <= 2


def test_a_label_takes_as_many_queries_whatever_the_size(monkeypatch):
    monkeypatch.setattr("random.random", lambda: 0.0)  # always look for gold, the dearer way
    costs = []
    for size in (200, 2000):
        project = fitted_project(size, overlap=1, slug=f"p{size}")
        with CaptureQueriesContext(connection) as queries:
            work(project, "newcomer")
        assert project.labels.count() == size + 1
        costs.append(len(queries))
    assert costs[0] == costs[1]


def test_a_refit_writes_only_rows_that_moved():
    project, before = fitted_project(), timezone.now()
    job.catch_up(project_id=project.pk)
    assert not project.consensuses.filter(updated_at__gte=before).exists()


def test_labels_that_arrive_during_a_refit_are_absorbed_at_once_and_not_lost(monkeypatch):
    project, arrivals = fitted_project(1000), iter(range(10_000))
    monkeypatch.setattr("crowdqa.services.fitting.job_lock._HEARTBEAT_SECONDS", 0)

    def a_label_arrives(lease, project):
        assert project.changes.exclude(task_id=None).count() <= 1
        add_labels(project, [(next(arrivals), "late", "yes")])

    with monkeypatch.context() as patch:
        patch.setattr(job, "fill_queues", a_label_arrives)
        projects.update(project=project, confidence=0.9)
        job.run(project_id=project.pk)
    run_jobs(project)
    assert next(arrivals) > 5
    assert_as_cold_fit(project, 0.15)


@pytest.mark.parametrize(
    "damage",
    [
        lambda: Estimate.objects.update(state=b"junk"),
        lambda: Estimate.objects.all().delete(),
        lambda: Consensus.objects.all().delete(),
        lambda: QuestionSkill.objects.all().delete(),
        lambda: QuestionSkill.objects.update(state=b""),
        lambda: QuestionSummary.objects.update(crowd=b"\0" * 52),
        lambda: QuestionSummary.objects.all().delete(),
        lambda: ModelState.objects.all().delete(),
    ],
)
def test_damaged_state_is_rebuilt_from_the_labels(damage):
    project = fitted_project(100)
    damage()
    add_labels(project, [(0, "newcomer", "no")])
    run_jobs(project)
    assert_as_cold_fit(project, 0.005)


def test_a_note_with_an_older_id_than_those_already_seen_is_not_lost():
    project = fitted_project(100)
    add_labels(project, [(0, "newcomer", "no")])
    Change.objects.update(id=0)
    run_jobs(project)
    assert results(project)["0"].labels == 4


def test_one_job_at_a_time_and_an_overtaken_one_writes_nothing(project):
    first = JobLock.claim(project.pk)
    assert JobLock.claim(project.pk) is None
    ModelState.objects.update(locked_until=timezone.now() - timedelta(seconds=1))
    assert JobLock.claim(project.pk)
    with pytest.raises(LostLockError), first.writing():
        project.consensuses.update(need=0)
    first.release()
    assert JobLock.claim(project.pk) is None
    assert not project.consensuses.filter(need=0).exists()


def test_a_busy_project_rests_and_only_the_job_that_worked_wakes_it_again(monkeypatch):
    project, woken = fitted_project(auto_pause=False), []
    monkeypatch.setattr(job, "_MOST_REST", 600)
    monkeypatch.setattr(job, "_REST_EACH", 10)
    monkeypatch.setattr(wakeups, "wake", lambda pk, after: woken.append((pk, after)))
    add_labels(project, [(task, "ann", "no") for task in range(30)])
    job.run(project_id=project.pk, paced=True)
    add_labels(project, [(0, "bo", "no")])
    job.run(project_id=project.pk, paced=True)
    assert project.changes.count() == 1
    ((pk, after),) = woken
    assert pk == project.pk
    assert fresh(project).model_state.locked_until <= timezone.now() + timedelta(seconds=after)

    ModelState.objects.update(locked_until=None)
    job.run(project_id=project.pk, paced=True)
    assert not project.changes.exists()
    ModelState.objects.update(locked_until=None)
    woken.clear()
    job.run(project_id=project.pk, paced=True)
    assert not woken


def test_a_wake_up_for_a_deleted_project_does_nothing():
    assert not job.run(project_id=404, paced=True)
    assert not ModelState.objects.exists()


def test_the_sweep_wakes_only_projects_with_something_due(monkeypatch):
    _, behind, quiet = (fitted_project(50, slug=slug) for slug in "abc")
    add_labels(behind, [(0, "newcomer", "no")])
    ModelState.objects.filter(pk=quiet.pk).update(refit_at=timezone.now())
    woken = []
    monkeypatch.setattr(wakeups, "wake", woken.append)
    sweep.sweep()
    assert sorted(woken) == [behind.pk, quiet.pk]


def test_settings_close_and_reopen_tasks():
    project = fitted_project(100, overlap=6, confidence=0.6)

    def reasons(**settings):
        projects.update(project=project, **settings)
        run_jobs(project)
        return {row.closed for row in results(project).values() if row.confidence > 0.6}

    assert reasons() == {"confident"}
    assert reasons(min_labels=7) == {""}
    assert reasons(min_labels=2, max_labels=6, confidence=1) == {"max_labels"}


def test_a_task_that_no_label_could_make_surer_closes_short_of_its_target():
    project = fitted_project(100, overlap=12, confidence=0.999, max_labels=30)
    assert {row.closed for row in results(project).values()} == {"exhausted", ""}


def test_spammers_are_paused_with_a_reason_and_a_requester_can_overrule():
    project = new_project(size=150)
    add_simulated(
        project, SimulatedCrowd.draw(tasks=150, workers=7, ability=(1.2, 0.2), spammers=2), 7
    )
    run_jobs(project)
    paused = dict(project.workers.exclude(paused="").values_list("name", "paused"))
    assert set(paused) == {"0", "1"}
    assert "little better than chance" in paused["0"]
    assert "on 150 of 150 tasks" in paused["1"]
    moderation.resume(workers=project.workers.get(name="0").alone())
    job.catch_up(project_id=project.pk)
    assert project.workers.exclude(paused="").get().name == "1"


def test_unmasking_a_worker_reopens_the_tasks_that_rested_on_them():
    project = new_project(size=200, min_labels=2, confidence=0.88)
    add_labels(
        project,
        [(q, name, ["no", "yes"][q % 2]) for q in range(20) for name in ("ann", "turncoat")],
    )
    run_jobs(project)
    assert results(project)["0"].closed == "confident"
    truth = {q: ["no", "yes"][q % 2] for q in range(20, 200)}
    tasks.add(project=project, records=[TaskRecord(str(q), gold=gold) for q, gold in truth.items()])
    add_labels(project, [(q, "turncoat", ["no", "yes"][q // 2 % 2]) for q in truth])
    run_jobs(project)
    assert project.workers.get(name="turncoat").paused
    assert results(project)["0"].closed == ""


def test_the_model_reads_as_behind_until_a_refit_has_written_everything(project, monkeypatch):
    add_labels(project, [(0, "ann", "no")])
    with monkeypatch.context() as patch:
        patch.setattr(job.publish, "write", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            job.run(project_id=project.pk)
    assert progress.of(fresh(project)).lag_seconds > 0
    run_jobs(project)
    assert progress.of(fresh(project)).lag_seconds == 0


def test_unlabelled_gold_follows_a_reordering_of_the_choices(project):
    set_gold(project.tasks.get(key="0"), "no")
    run_jobs(project)
    projects.update(project=project, choices=["yes", "no"])
    run_jobs(project)
    assert results(project)["0"].posterior == {"no": 1, "yes": 0}


def test_a_refit_leaves_out_tasks_of_which_there_is_nothing_to_say():
    project = new_project(size=50)
    add_labels(project, [(0, "ann", "no"), (1, "bo", "no")])
    set_gold(project.tasks.get(key="2"), "no")
    run_jobs(project)
    project.labels.filter(task__key="1").delete()
    assert len(job.Workspace.cold(fresh(project), lambda: None).tasks) == 3
    job.catch_up(project_id=project.pk)
    assert [key for key, row in results(project).items() if row.label] == ["0", "2"]


def test_a_lull_brings_a_refit_only_once_the_changes_pay_for_it(monkeypatch):
    monkeypatch.setattr(schedule, "_FREE_LABELS", 0)
    project = fitted_project(1000)
    for task in range(6):
        assert progress.of(fresh(project)).lag_seconds == 0
        add_labels(project, [(task, "newcomer", "yes")])
        run_jobs(project)
    assert fresh(project).model_state.refit_at
    job.catch_up(project_id=project.pk)
    set_gold(project.tasks.get(key="9"), "no")
    run_jobs(project)
    assert fresh(project).model_state.refit_at
