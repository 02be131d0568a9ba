import random
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.services import projects
from crowdqa.services.people import moderation
from crowdqa.services.predictions import predictions
from crowdqa.services.reports import progress, worker_stats
from crowdqa.services.review import checking
from crowdqa.services.samples import drawing
from crowdqa.services.tasks import tasks
from crowdqa.services.tasks.task_filter import TaskFilter
from crowdqa.services.work import assignments
from inference.replay.simulation import SimulatedCrowd
from tests.site.helpers import (
    ADMIN,
    Forms,
    add_labels,
    add_simulated,
    answer,
    ask,
    fresh,
    keys_on,
    new_project,
    page,
    run_jobs,
    set_gold,
    work,
)

PAIR = [{"name": "better", "kind": "pair"}]


def simulated(owner, slug, size):
    project = new_project(slug, size, requester=owner, auto_pause=False)
    add_simulated(project, SimulatedCrowd.draw(tasks=size, workers=8, classes=2, seed=0), 4)
    run_jobs(project)
    return project


def test_the_forecast_at_a_fixed_overlap(staff, owner):
    project = new_project(
        size=10, requester=owner, routing="fixed", max_labels=2, price="0.5", budget=5
    )
    add_labels(
        project, [*((t, w, "yes") for t in range(4) for w in "abcde"[t : t + 2]), (4, "a", "no")]
    )
    run_jobs(project)
    found = page(staff, project, "overview/").context["remaining"]
    assert (found.labels_needed, found.over_budget) == (11, 6)


def test_each_cell_of_the_confusion_matrix_opens_its_tasks(staff, project):
    said = {0: "yyn", 1: "yyy", 2: "nnn", 3: "nny"}
    names = {"y": "yes", "n": "no"}
    add_labels(project, [(t, w, names[c]) for t, row in said.items() for w, c in enumerate(row)])
    run_jobs(project)
    shown = page(staff, project, "overview/").context
    opened = {
        (result, cell.said, cell.labels): keys_on(staff.get(cell.url))
        for result, row in shown["confusion"][0][1]
        for cell in row
    }
    assert opened == {
        ("no", "no", 5): ["2", "3"],
        ("no", "yes", 1): ["3"],
        ("yes", "no", 1): ["0"],
        ("yes", "yes", 5): ["0", "1"],
    }
    # 12 labels, half of each: 1 − (4/12) ÷ (72/132).
    assert shown["lowest"] == pytest.approx(7 / 18)


def test_every_count_and_bar_opens_as_many_tasks_as_it_says(staff, owner):
    project = simulated(owner, "p", 150)
    random.seed(0)
    drawing.ask(project=project, user=owner, size=10)
    for item in list(drawing.waiting(project, project.form.main)):
        checking.answer(item=item, choice=item.label, user=owner)
    run_jobs(project)
    projects.update(project=project, max_labels=6)  # This refits, which the charts wait for.
    run_jobs(project)
    shown = page(staff, project, "overview/")

    def taken(url):
        chosen = TaskFilter.parse(project, url.replace("&amp;", "&").partition("?")[2])
        return project.tasks.filter(chosen.condition()).count()

    [(_, counts, *_)], context = shown.context["results"], shown.context
    bars = [*counts, *context["confidence"][0][1], *context["difficulty"][0][1]]
    # A refit leaves a task's row alone if it has hardly changed, so one may be across a bin's edge.
    assert [bar.tasks for bar in bars] == pytest.approx([taken(bar.url) for bar in bars], abs=2)
    assert sum(bar.tasks for bar in bars) == 150 + 140 + 150  # Gold has no confidence.
    for part in ('id="closed".*?</p>', 'id="standing".*?</table>'):
        links = re.findall(r'href="([^"]+)">(\d+)<', re.search(part, shown.text, re.S)[0])
        assert len(links) >= 2
        assert [int(count) for _, count in links] == [taken(url) for url, _ in links]


def test_the_overview_says_only_what_is_so(staff, owner):
    def shown():
        return page(staff, project, "overview/").text

    project = new_project(size=6, requester=owner, price="0.0004")
    assert not re.search("Spent|To finish|agreement|Accuracy|Where tasks|Results", shown())
    add_labels(project, [(0, "imported", "yes")])
    run_jobs(project)
    assert "Nobody has joined yet" in shown()
    assert not re.search("has seen|have seen|coming in|Spent", shown())
    work(project, "ann")
    ask(project, "ann")
    assert "Labels are coming in" in shown()
    assert "Costing 0.0004." in shown()
    project.labels.update(updated_at=timezone.now() - timedelta(minutes=2))
    assert "coming in" not in shown()


def test_imported_answers_lead_to_their_results_and_not_to_recruiting(staff, owner):
    def step():
        run_jobs(project)
        return page(staff, project, "overview/").context["step"]

    project = new_project(size=12, requester=owner)
    said = [PredictionRecord(str(key), "small", "yes", 0.9) for key in range(12)]
    predictions.add(project=project, records=said[:6])
    assert "being worked out" in page(staff, project, "overview/").text
    assert step().need == "workers"
    predictions.add(project=project, records=said[6:])
    assert step().url.endswith("/checks/")
    add_labels(project, [(key, name, "yes") for key in range(8) for name in "ab"])
    assert step().headline == "Every task has a first result"
    assert len(page(staff, project, "overview/").context["latest"]) == 6


def test_checks_are_offered_only_for_tasks_that_the_user_did_not_label(staff, owner):
    project = new_project(size=5, requester=owner)
    add_labels(project, [(key, owner.username, "no") for key in range(3)])
    run_jobs(project)
    assert "someone else must check them" in page(staff, project, "overview/").text
    add_labels(project, [(3, "ann", "no"), (4, "ann", "no")])
    run_jobs(project)
    assert "Check 2 tasks" in page(staff, project, "overview/").text


def test_a_project_that_compares_shows_its_leaders(staff, owner):
    project = projects.create(slug="p", name="p", requester=owner, questions=PAIR)
    sides = {"left": "A", "right": "B", "left_item": "weak", "right_item": "strong"}
    tasks.add(project=project, records=[TaskRecord(str(n), "Hi", extra=sides) for n in range(8)])
    assert "leaderboards" not in page(staff, project, "overview/").context
    add_labels(project, [(n, name, "right") for n in range(8) for name in "ab"])
    run_jobs(project)
    [(_, leaders, _)] = page(staff, project, "overview/").context["leaderboards"]
    assert [one.item for one in leaders] == ["strong", "weak"]


@pytest.mark.parametrize(
    "path", ["project/{}/overview/", "worker/?project__id__exact={}", "project/{}/tasks/"]
)
def test_a_larger_project_takes_no_more_queries(staff, owner, path):
    counts = []
    for project in (simulated(owner, "small", 150), simulated(owner, "large", 600)):
        with CaptureQueriesContext(connection) as queries:
            assert staff.get(f"{ADMIN}/{path.format(project.pk)}").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_workers_row_has_their_gold_record_leaning_and_pay(staff, owner):
    project = new_project(size=12, requester=owner, price="0.25", auto_pause=False, gold_share=0)
    for _ in range(12):
        work(project, "yeasayer", "yes")
    add_labels(project, [(t, w, ["no", "yes"][t % 2]) for t in range(12) for w in "abc"])
    for key, gold in (("0", "no"), ("1", "yes"), ("2", "no")):
        set_gold(project.tasks.get(key=key), gold)
    project.labels.filter(worker__name="yeasayer").update(seconds=4)
    run_jobs(project)
    rows = list(project.workers.order_by("name"))
    fair, *_, leaning = worker_stats.of(rows).values()
    assert (fair.leaning, fair.owed, fair.gold_right, fair.seconds) == (None, 0, 3, None)
    assert leaning.leaning[1:] == ("yes", 1, 30 / 48)
    text = staff.get(f"{ADMIN}/worker/{rows[-1].pk}/change/").text
    assert all(figure in text for figure in ("2 of 3", "4.0 s", "3.00", "yes: 100%"))


def test_the_planner_promises_more_for_more_money_and_better_workers(staff, project, monkeypatch):
    monkeypatch.setattr("inference.replay.forecast._LABELS", 400)

    def plan(accuracy):
        query = "tasks=60&budget=180&workers=12&crowd=stated&guessers=10&misleading=0"
        return page(staff, project, f"budget/?{query}&accuracy={accuracy}").context

    projects.update(project=project, max_labels=4)
    weak, strong = plan(65), plan(85)
    assert strong["own"]["budget"] == 180
    assert all(row["bought"] <= row["budget"] for row in strong["rows"])
    assert strong["rows"][0]["outcome"].accuracy < strong["own"]["outcome"].accuracy - 0.05
    assert weak["own"]["outcome"].accuracy < strong["own"]["outcome"].accuracy - 0.1
    assert fresh(project).ledger.spent == 0


def test_the_planner_simulates_every_question(staff, project, monkeypatch):
    monkeypatch.setattr("inference.replay.forecast._LABELS", 1)  # One run is enough.

    def bought():
        query = "tasks=40&budget=160&workers=12&crowd=stated&guessers=10&misleading=0&accuracy=80"
        return page(staff, project, f"budget/?{query}").context["own"]["bought"]

    projects.update(project=project, max_labels=4)
    alone, more = bought(), [{"name": name, "choices": ["no", "yes"]} for name in "ab"]
    projects.update(project=project, questions=[{"name": "label"}, *more])
    assert 1.1 * alone < bought() <= 160


def test_the_budget_is_set_beside_its_forecast(staff, owner):
    project = new_project(size=10, requester=owner, routing="fixed", max_labels=2, budget=5)
    url, shown = f"{ADMIN}/project/{project.pk}/budget/", page(staff, project, "budget/").text
    assert "Set the budget to 20" in shown
    form = {name: Forms(shown).data[name] for name in ("shown", "price", "worker_cap")}
    projects.update(project=project, worker_cap=9)  # Somebody else changes this meanwhile.
    assert "Enter a whole number" in staff.post(url, {**form, "budget": "lots"}).text
    saved = staff.post(url, {**form, "budget": 5, "price": "0.5", "chosen": 20}, follow=True)
    assert "20 more labels, costing 10.00. The budget covers that" in saved.text
    assert (fresh(project).budget, fresh(project).worker_cap) == (20, 9)


def test_the_planner_says_when_the_crowd_is_not_yet_measured(staff, project):
    query = "tasks=60&budget=180&workers=12&crowd=measured&accuracy=80&guessers=0&misleading=0"
    assert "That takes 3 active workers" in page(staff, project, f"budget/?{query}").text


def test_a_project_is_shared_by_login_name(staff, project, make_requester, django_user_model):
    make_requester("rita")
    django_user_model.objects.create_user("customer")
    form = page(staff, project, "change/").context["adminform"].form
    given = {field.name: field.value() for field in form if field.value() not in (None, False)}
    given.update(
        {"webhooks-TOTAL_FORMS": 0, "webhooks-INITIAL_FORMS": 0, "selectivity": 0, "price": 0}
    )
    url = f"{ADMIN}/project/{project.pk}/change/"
    assert "No staff user logs in as" in staff.post(url, {**given, "reviewers": "customer"}).text
    assert staff.post(url, {**given, "reviewers": "rita"}).status_code == 302
    assert [rows.get().username for rows in (project.requesters, project.reviewers)] == [
        "owner",
        "rita",
    ]


def test_a_task_is_stuck_once_every_available_worker_has_labelled_or_skipped_it():
    project = new_project(min_labels=4)
    for name, labelled, skipped in (("ann", "012", ""), ("bo", "0", "13"), ("gone", "3", "")):
        for key in labelled:
            answer(ask(project, name, among=[key]), "no")
        for key in skipped:
            assignments.skip(assignment=ask(project, name, among=[key]))
    run_jobs(project)
    assert progress.of(fresh(project)).stuck == 0
    moderation.pause(workers=project.workers.get(name="gone").alone())
    assert progress.of(fresh(project)).stuck == 2
