import random
import re

import numpy as np
import pytest

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment, Task
from crowdqa.services.reports import savings
from crowdqa.services.review import audits, checking, decisions, explanations, flags, queue
from crowdqa.services.tasks import selections, tasks
from inference.replay.simulation import SimulatedCrowd
from tests.site.helpers import (
    ADMIN,
    act,
    add_labels,
    add_simulated,
    choices_of,
    fresh,
    joined,
    new_project,
    page,
    present_task,
    results,
    run_jobs,
    set_gold,
    work,
)


@pytest.fixture
def contested(owner):
    """Tasks 0 to 39 show who is good. Each of 40 to 42 has something wrong with it."""
    project = new_project(size=43, requester=owner, max_labels=5, auto_pause=False, confidence=0.9)
    truth, wrong = ["no", "yes"] * 20, ["yes", "no"] * 20
    rows = [(task, name, truth[task]) for task in range(40) for name in ("best", "good")]
    del rows[1:60:4]
    for number, name in enumerate("abcd"):
        rows += [(t, name, (wrong if t % 5 == number else truth)[t]) for t in range(40)]
    rows += [(40, "best", "yes"), *((40, name, "no") for name in ("good", *"abcd"))]
    rows += [(41, name, "yes") for name in ("best", "good", *"abc")]
    rows += [
        (42, name, said) for name, said in zip("abcde", ["no", "yes"] * 2 + ["no"], strict=True)
    ]
    add_labels(project, rows)
    set_gold(project.tasks.get(key="41"), "no")
    for task in project.tasks.filter(key__in=map(str, range(0, 40, 2))):
        set_gold(task, "no")
    run_jobs(project)
    return fresh(project)


def test_the_queue_holds_each_kind_of_doubt_and_no_sound_task(contested):
    doubts = {
        key: (row.review_reason, row.suggested)
        for key, row in results(contested).items()
        if row.review_reason
    }
    assert doubts == {"40": ("dissent", "yes"), "41": ("gold", "yes"), "42": ("unsure", "")}


def test_a_decision_becomes_gold_feeds_the_model_and_names_the_reviewer(
    contested, client, django_user_model
):
    reviewer = django_user_model.objects.create_user("rita", is_staff=True)
    contested.reviewers.add(reviewer)
    client.force_login(reviewer)
    before = contested.workers.get(name="best").skills.get().ability
    shown = page(client, contested, "review/?reason=dissent").context
    assert shown["task"].key == "40"
    assert "Nothing to review" in client.post(shown["action"], {"label": "yes"}, follow=True).text
    run_jobs(contested)
    decided = results(contested)["40"]
    assert (decided.label, decided.closed, decided.review_reason) == ("yes", "gold", "")
    assert contested.workers.get(name="best").skills.get().ability > before
    assert list(decided.task.decisions.values_list("reviewer", "choice", "replaced")) == [
        ("rita", "yes", "no")
    ]
    assert "<strong>rita</strong> chose" in client.get(f"{ADMIN}/task/{decided.pk}/change/").text


def test_confirmed_gold_leaves_the_queue_for_good(contested, owner):
    decisions.decide(task=contested.tasks.get(key="41"), answers={0: "no"}, user=owner)
    run_jobs(contested)
    assert results(contested)["41"].review_reason == ""


def test_skipping_walks_the_whole_queue(contested, staff):
    seen, shown = [], page(staff, contested, "review/")
    while "task" in shown.context:
        seen.append(shown.context["task"].key)
        shown = staff.get(shown.context["onward"])
    assert seen == ["41", "40", "42"]
    assert page(staff, contested, "review/?skipped=-1&reason=x&last=y").context["task"].key == "41"


def test_a_flag_skips_the_task_and_waits_for_a_reviewer(project, staff, api):
    client = joined(project)
    client.post(present_task(client), {"flag": "no_fit", "note": "It is a recipe"})
    assert fresh(project).ledger.spent == 0
    shown = page(staff, project, "review/")
    assert "It is a recipe" in shown.text
    staff.post(shown.context["action"], {"dismiss": "1"})
    assert not any(queue.counts(project).values())
    assert not project.gold.exists()
    lease = api.post("/projects/p/assignments", {"worker": "bo"}).json()["id"]
    assert api.post(f"/assignments/{lease}/flag", {"reason": "why"}).status_code == 422
    assert api.post(f"/assignments/{lease}/flag", {"reason": "broken"}).status_code == 204
    assert queue.counts(project)["flagged"] == 1


def test_a_tasks_page_says_how_much_each_label_counted(contested, staff):
    task = contested.tasks.get(key="40")
    votes = explanations.of(task).questions[0].votes
    assert {vote.label.worker.name for vote in votes[:2]} == {"best", "good"}
    assert sum(vote.share for vote in votes) == pytest.approx(1)
    assert "Closed: it" in staff.get(f"{ADMIN}/task/{task.pk}/change/").text


@pytest.fixture
def misled(owner):
    """A crowd that agrees on everything, and is wrong on a quarter of it."""
    project = new_project(size=200, requester=owner, max_labels=4, auto_pause=False)
    crowd = SimulatedCrowd.draw(tasks=200, workers=8, classes=2, seed=1)
    crowd.ability = np.full(8, 2.0)
    add_simulated(project, crowd, 4)
    run_jobs(project)
    truth = {str(t): choices_of(project)[(y + (t % 4 == 0)) % 2] for t, y in enumerate(crowd.truth)}
    return fresh(project), truth


def test_checks_measure_what_the_model_cannot_see_and_humble_it(misled, staff):
    project, truth = misled
    before = results(project)
    accuracy = np.mean([row.label == truth[key] for key, row in before.items()])
    random.seed(0)
    staff.post(f"{ADMIN}/project/{project.pk}/checks/", {"size": 80})
    while (shown := page(staff, project, "checks/next/")).status_code == 200:
        assert not re.search(r"aria-current=\"true|Consensus|% sure", shown.text)
        staff.post(
            shown.context["action"], {"label": truth[shown.context["subject"].text.split()[1]]}
        )
    report = page(staff, project, "checks/")
    result = report.context["card"].found
    assert result.low < accuracy < result.high < result.claimed
    assert result.high - result.low < 0.25
    assert "the confidence was too high" in report.text
    run_jobs(project)
    rest = [
        (before[key].confidence, row.confidence)
        for key, row in results(project).items()
        if row.closed != "gold"
    ]
    assert len(rest) == 120
    assert np.mean(rest, axis=0)[1] < np.mean(rest, axis=0)[0] - 0.05


def test_an_audit_cannot_be_improved_by_choosing_what_to_answer(misled, owner, staff):
    project, _ = misled
    audits.start(project=project, size=10)
    audit = audits.under_way(project)
    first, second, third, *_ = audits.unanswered(audit)
    staff.post(f"{ADMIN}/project/{project.pk}/checks/{third.pk}/", {"label": third.label})
    assert not audit.items.filter(answered=True).exists()
    checking.answer(item=first, choice={"no": "yes", "yes": "no"}[first.label], user=owner)
    checking.answer(item=second, choice="", user=owner)
    selections.delete(tasks=Task.objects.filter(pk=first.task_id))
    audits.finish(audit=audit)
    [result] = audits.results(project)
    assert (result.answered, result.right, result.unclear) == (2, 0, 1)


def test_a_draw_from_nothing_says_why(project, staff):
    url = f"{ADMIN}/project/{project.pk}/checks/"
    assert "nothing to check" in staff.post(url, {"size": 5}, follow=True).text
    assert "Give from 1" in staff.post(url, {"size": "many"}, follow=True).text


def test_an_audit_keeps_flags_savings_and_its_own_gold(owner, staff):
    project = new_project(size=1, requester=owner, max_labels=2, compared_overlap=5)
    held = work(project, "ann")
    work(project, "bo")
    tasks.add(project=project, records=[TaskRecord(f"other{n}", text="") for n in range(3)])
    add_labels(project, [(f"other{n}", f"worker{n}", "no") for n in range(3)])
    flags.add(assignment=Assignment.objects.get(pk=held.pk), reason="offensive")
    run_jobs(project)
    audits.start(project=project, size=1)
    checking.answer(
        item=audits.unanswered(audits.under_way(project)).first(), choice="yes", user=owner
    )
    run_jobs(project)
    act(staff, "task", "make_gold", project.tasks.filter(key="0"))
    assert project.tasks.get(key="0").gold.get().source == "audit"
    assert (queue.counts(project)["flagged"], savings.of(fresh(project)).labels) == (1, 3)
