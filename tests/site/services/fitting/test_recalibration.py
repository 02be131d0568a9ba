"""Random checks on the site move the confidence that is stored, filtered by and exported."""

from statistics import fmean

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.services.fitting import job
from crowdqa.services.predictions import predictions
from crowdqa.services.tasks import relabelling, tasks
from crowdqa.services.tasks.task_filter import TaskFilter
from tests.site.helpers import add_labels, fresh, new_project, page
from tests.site.services.samples.checkers import add_batch, check, truth


def confidence(project, numbers):
    rows = project.estimates.filter(task__key__in=list(map(str, numbers))).exclude(basis="gold")
    return fmean(rows.values_list("confidence", flat=True))


def sure_of(project, least):
    sure = TaskFilter.parse(fresh(project), f"min_confidence={least}")
    return project.tasks.filter(sure.condition()).count()


@pytest.fixture(autouse=True)
def seeded_draws(monkeypatch):
    monkeypatch.setattr("crowdqa.services.samples.drawing.secrets.token_hex", lambda *_: "seed")


def checked(project, owner, size):
    keys = check(fresh(project), owner, size)
    job.catch_up(project_id=project.pk)
    return keys


@pytest.fixture
def misled(owner):
    """Two colleagues agree on 150 tasks, and are both wrong on every third one."""
    project = new_project(size=0, requester=owner, auto_pause=False)
    add_batch(project, range(150), wrong_every=3)
    return fresh(project)


def test_checks_lower_confidence_for_every_batch_and_reopen_nothing(misled, owner):
    assert confidence(misled, range(150)) > 0.9
    assert sure_of(misled, 0.9) == 150
    keys = checked(misled, owner, 60)
    right = fmean(int(key) % 3 > 0 for key in keys)
    assert confidence(misled, range(150)) == pytest.approx(right, abs=0.08)
    assert sure_of(misled, 0.9) == 60
    assert set(misled.consensuses.values_list("closed", flat=True)) == {"stable", "gold"}
    # One more task is absorbed into the stored state, with no refit.
    fitted = fresh(misled).model_state.fitted_labels
    tasks.add(project=fresh(misled), records=[TaskRecord("151", text="Late")])
    add_labels(misled, [(151, name, "yes") for name in ("ann", "bo")])
    job.run(project_id=misled.pk)
    assert fresh(misled).model_state.fitted_labels == fitted
    assert confidence(misled, [151]) == pytest.approx(right, abs=0.1)


def test_checks_raise_confidence_only_for_the_tasks_that_they_were_drawn_from(owner):
    project = new_project(size=0, requester=owner, min_labels=1)

    def label_once(numbers):
        tasks.add(project=fresh(project), records=[TaskRecord(str(n), text="?") for n in numbers])
        add_labels(project, [(n, f"worker {n}", truth(n)) for n in numbers])
        job.catch_up(project_id=project.pk)

    label_once(range(100))
    assert confidence(project, range(100)) < 0.85
    assert not project.consensuses.exclude(closed="").exists()
    checked(project, owner, 50)
    assert confidence(project, range(100)) > 0.95
    assert not project.consensuses.filter(closed="").exists()
    label_once(range(100, 120))
    assert confidence(project, range(100, 120)) < confidence(project, range(100)) - 0.03
    # The checks no longer speak of a stratum that has changed much, but what they closed stays so.
    again = project.consensuses.filter(closed="confident").values_list("task", flat=True)
    relabelling.start_over(project=fresh(project), task_ids=list(again[:20]))
    job.catch_up(project_id=project.pk)
    assert confidence(project, range(100)) == pytest.approx(
        confidence(project, range(100, 120)), abs=0.02
    )
    assert project.consensuses.filter(closed="confident", keep_closed=True).count() == 30


def vouched_for(project):
    """Return the numbers of the tasks without gold whose confidence is said to be checked."""
    rows = project.estimates.filter(confidence_checked=True).exclude(basis="gold")
    return set(map(int, rows.values_list("task__key", flat=True)))


def test_checks_of_one_model_version_do_not_vouch_for_the_next(owner):
    project = new_project(size=100, requester=owner)

    def predict(numbers, shift):
        records = [PredictionRecord(str(n), "m", truth(n + shift), 0.99) for n in numbers]
        predictions.add(project=fresh(project), records=records)
        job.run(project_id=project.pk)

    predict(range(100), 0)
    rest = sorted(set(range(100)) - set(map(int, checked(project, owner, 20))))
    assert vouched_for(project) == set(rest)
    predict(rest[:5], 1)
    assert vouched_for(project) == set(rest[5:])
    # The new version is wrong on all but the checked tasks, whose gold it may have been trained on.
    predict(rest, 1)
    job.catch_up(project_id=project.pk)
    assert not vouched_for(project)


def test_new_checks_count_once_a_sample_has_been_labelled_further(misled, owner):
    keys = checked(misled, owner, 10)
    unchecked = [n for n in range(150) if str(n) not in keys]
    add_labels(misled, [(n, "cy", truth(n + (n % 3 == 0))) for n in unchecked])
    job.catch_up(project_id=misled.pk)
    assert not vouched_for(misled)
    checked(misled, owner, 10)
    assert len(vouched_for(misled)) == 130


def test_renaming_a_choice_keeps_what_the_checks_showed(misled, owner, api):
    checked(misled, owner, 20)
    before = confidence(misled, range(150))
    assert api.patch("/projects/p", {"rename_choices": {"yes": "sure"}}).status_code == 200
    job.catch_up(project_id=misled.pk)
    assert len(vouched_for(misled)) == 130
    assert confidence(misled, range(150)) == pytest.approx(before, abs=0.01)


def test_review_says_whether_a_confidence_has_been_checked(misled, owner, staff):
    def shown():
        task = misled.tasks.filter(gold_count=0).first()
        return page(staff, misled, f"review/{task.pk}/").text

    assert "sure, unchecked" in shown()
    checked(misled, owner, 10)
    assert "sure, unchecked" not in shown()


def test_a_fit_without_gold_reads_no_sample(misled):
    with CaptureQueriesContext(connection) as queries:
        job.catch_up(project_id=misled.pk)
    assert not [query for query in queries if "crowdqa_sample" in query["sql"]]


def test_gold_that_was_not_drawn_at_random_can_only_lower_confidence(misled):
    def give_gold(numbers):
        tasks.add(project=misled, records=[TaskRecord(str(n), gold=truth(n)) for n in numbers])
        job.catch_up(project_id=misled.pk)

    give_gold(range(1, 150, 3))
    assert misled.summaries.get().recalibrations == []
    give_gold(range(0, 60, 3))
    assert confidence(misled, range(150)) == pytest.approx(50 / 70, abs=0.05)
