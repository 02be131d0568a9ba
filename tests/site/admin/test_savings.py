"""The overview's "Saved" is true or absent."""

from decimal import Decimal

import pytest

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.models import Gold
from crowdqa.services import projects
from crowdqa.services.ledger import ending
from crowdqa.services.predictions import predictions, sources
from crowdqa.services.reports import savings
from crowdqa.services.review import decisions
from crowdqa.services.tasks import relabelling, tasks
from tests.site.helpers import add_labels, fresh, new_project, page, run_jobs, work


def label_all(project, names=("ann", "bo")):
    for name in names:
        for _ in range(4):
            work(project, name)
    run_jobs(project)


def saved(project):
    run_jobs(project)
    return savings.of(fresh(project))[2:]


@pytest.fixture
def done(owner):
    """Four tasks, which took two labels each where the requester would have bought five."""
    settings = {"routing": "fixed", "max_labels": 2, "price": "0.5", "compared_overlap": 5}
    label_all(project := new_project(size=4, requester=owner, **settings))
    assert saved(project) == (12, 6)
    return fresh(project)


def test_nothing_is_claimed_until_the_requester_says_what_to_compare_with(staff, api, done):
    assert (
        "Against your 5 a task, on 4 closed tasks. Worth 6.00."
        in page(staff, done, "overview/").text
    )
    assert api.patch("/projects/p", {"compared_overlap": None}).json()["compared_overlap"] is None
    assert "Saved" not in page(staff, done, "overview/").text
    assert savings.of(new_project("new")) is None


def test_labels_that_were_set_aside_stay_spent(staff, done):
    relabelling.start_over(project=done, task_ids=list(done.tasks.values_list("pk", flat=True)))
    assert saved(done) == (-8, -4)
    shown = page(staff, done, "overview/").text
    assert "Costing 4.00" in shown
    assert "It has taken 8 more than 5 labels a task would." in shown
    label_all(done)
    assert saved(done) == (4, 2)


def test_labels_bought_again_for_a_new_question_count(api, done):
    questions = api.get("/projects/p").json()["questions"]
    api.patch("/projects/p", {"questions": [*questions, {"name": "tone", "choices": ["a", "b"]}]})
    assert saved(done) == (0, 0)
    for name in ("ann", "bo") * 4:
        lease = api.post("/projects/p/assignments", {"worker": name}).json()
        answers = {"answers": {"label": "yes", "tone": "a"}}
        assert api.put(f"/assignments/{lease['id']}/label", answers).status_code < 300
    assert saved(done) == (4, 2)


def test_a_new_price_does_not_rewrite_the_past_and_models_are_paid_for(done):
    projects.update(project=done, price=Decimal(100))
    assert saved(done) == (12, 6)
    predictions.add(project=fresh(done), records=[PredictionRecord("0", "m", "yes")])
    sources.charge(source=done.sources.get(), amount=Decimal(2))
    assert saved(done) == (12, 4)


@pytest.mark.parametrize("source", Gold.DECIDED)
def test_checking_the_results_changes_nothing(done, owner, source):
    for task in done.tasks.all():
        decisions.decide(task=task, answers={done.form.main.id: "no"}, user=owner, source=source)
    assert saved(done) == (12, 6)


def test_tasks_with_given_gold_or_cut_short_save_nothing(done):
    tasks.add(
        project=done,
        records=[TaskRecord("known", text="?", gold="no"), TaskRecord("cut", text="?")],
    )
    add_labels(done, [("known", "cy", "no"), ("cut", "cy", "no")])
    run_jobs(done)
    ending.finish(project=fresh(done))
    assert saved(done) == (11, Decimal("5.5"))
