import csv
import io
import re
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.utils import timezone
from scipy.special import ndtr

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment, Project, Sitting
from crowdqa.services import projects
from crowdqa.services.access import tokens
from crowdqa.services.fitting import job
from crowdqa.services.operations import sweep
from crowdqa.services.people import moderation
from crowdqa.services.tasks import tasks
from crowdqa.services.work import assignments
from tests.site.helpers import (
    ADMIN,
    Api,
    add_labels,
    answer,
    ask,
    content,
    fresh,
    give_gold,
    joined,
    new_project,
    page,
    present_task,
    run_jobs,
)

pytestmark = pytest.mark.slow

DIFFICULTY = np.linspace(-2, 2, 24)
KEY = ["ABCD"[number * 7 % 4] for number in range(24)]
WRONG = ["ABCD"[(number * 7 + 1) % 4] for number in range(24)]


def new_test(owner, *, calibrated=True, **settings):
    test = new_project("t", 0, kind="test", choices=list("ABCD"), requester=owner, **settings)
    tasks.add(
        project=test, records=[TaskRecord(str(n), f"Task {n}", gold=KEY[n]) for n in range(24)]
    )
    if calibrated:
        rng = np.random.default_rng(0)
        knows = rng.random((60, 24)) < ndtr(rng.normal(size=(60, 1)) - DIFFICULTY)
        said = np.where(knows, KEY, rng.choice(list("ABCD"), knows.shape))
        add_labels(test, [(q, f"simulated {p}", said[p, q]) for p, q in np.ndindex(said.shape)])
    run_jobs(test)
    return fresh(test)


def sit(project, name, right):
    """Returns the questions asked, and what came after them."""
    asked = []
    while (
        isinstance(held := ask(project, name), Assignment)
        and held.task.project.traits.scores_people
    ):
        asked.append(int(held.task.key))
        answer(held, (KEY if right else WRONG)[asked[-1]])
    return asked, held


def table(api, name, slug="t"):
    return list(
        csv.DictReader(io.StringIO(content(api.get(f"/projects/{slug}/{name}.csv")).decode()))
    )


def test_questions_follow_the_candidates_answers_and_results_reach_the_api(owner, api):
    test = new_test(owner, most_questions=6)
    (up, _), (down, reason) = sit(test, "able", True), sit(test, "weak", False)
    assert (len(up), len(down), up[0], reason) == (6, 6, down[0], "finished")
    assert DIFFICULTY[up[1:]].mean() > DIFFICULTY[down[1:]].mean() + 1
    [able] = api.get("/projects/t/scores?worker=able").json()["results"]
    assert (able["score"], able["ended"], able["passed"]) == (6, "questions", None)
    assert 0 < able["ability_low"] < able["ability"] < able["ability_high"]
    weak = table(api, "scores")[-1]
    assert float(weak["estimated_score"]) < 9 < 18 < able["estimated_score"]
    assert float(weak["percentile"]) < 15 < 85 < able["percentile"]


def test_a_target_precision_ends_a_test_sooner(owner):
    test = new_test(owner, precision=0.75)
    assert 3 <= len(sit(test, "ann", True)[0]) < 15
    assert Sitting.objects.get().ended == "precision"


def test_a_new_bank_calibrates_itself_as_people_sit_it(owner, api):
    test = new_test(owner, calibrated=False, most_questions=24, max_labels=2)
    for name in "abcd":
        while isinstance(held := ask(test, name), Assignment):
            number = int(held.task.key)
            answer(held, (KEY if number < 12 else WRONG)[number])
        run_jobs(test)
    difficulty = [float(row["difficulty"]) for row in table(api, "questions")]
    assert max(difficulty[:12]) < min(difficulty[12:])
    assert not test.workers.exclude(paused="").exists()


def test_there_is_no_going_back_skipping_or_waiting_out_a_question(owner, api):
    test = new_test(owner, calibrated=False)
    first = ask(test, "ann")
    assert api.post(f"/assignments/{first.pk}/skip").status_code == 409
    assert api.post(f"/assignments/{first.pk}/flag", {"reason": "other"}).status_code == 409
    Assignment.objects.update(expires_at=timezone.now())
    assignments.expire(project_id=test.pk)
    Sitting.objects.update(seed=1)
    assert ask(test, "ann").task_id == first.task_id
    sent = [api.put(f"/assignments/{first.pk}/label", {"label": label}) for label in "AAB"]
    assert [response.status_code for response in sent] == [200, 200, 409]
    assert test.labels.get().cells[0] == "A"


def test_time_runs_out_even_for_one_who_never_returns(owner):
    test = new_test(owner, time_limit=5, pass_mark=0.3)
    client = joined(test)
    client.post("/work/t/begin/")
    held = ask(test, "ann")
    client.post(present_task(client, "t"), {"label": KEY[int(held.task.key)]})
    action = present_task(client, "t")
    Sitting.objects.update(deadline=timezone.now() - timedelta(minutes=1))
    assert "Time ran out" in client.post(action, {"label": "A"}).text
    assert test.workers.get(name="ann").labels.count() == 1
    ask(test, "gone")
    Sitting.objects.update(deadline=timezone.now() - timedelta(minutes=1))
    sweep.sweep()
    assert list(Sitting.objects.values_list("ended", "passed")) == [("time", False)] * 2
    assert fresh(test).ledger.spent == 1


def test_the_page_is_the_same_whatever_the_key(owner):
    test = new_test(owner, calibrated=False)
    client = joined(test)
    client.post("/work/t/begin/")
    client.post(present_task(client, "t"), {"label": "A"})
    pages = []
    for key in "AB":
        give_gold(test.tasks.all(), key)
        pages.append(re.sub(r'"\w{64}"', "", client.get("/work/t/").text))
    assert pages[0] == pages[1]
    assert "Question 2 of at most 20" in pages[0]
    assert not re.search("Undo|Skip|Flag|Change one", pages[0])


@pytest.mark.parametrize(
    ("shown", "parts"), [("nothing", 0), ("verdict", 1), ("score", 2), ("everything", 3)]
)
def test_the_requester_chooses_what_the_candidate_sees(owner, shown, parts):
    test = new_test(owner, calibrated=False, most_questions=3, pass_mark=0.5, shown_result=shown)
    client = joined(test)
    client.post("/work/t/begin/")
    sit(test, "ann", True)
    text = client.get("/work/t/").text
    seen = [part in text for part in ("You passed", "Estimated score", "Percentile")]
    assert seen == [number < parts for number in range(3)]


def test_a_qualification_stops_when_clear_and_gives_a_head_start(owner, api):
    test, project = new_test(owner, pass_mark=0.6), new_project(requester=owner)
    assert api.patch("/projects/p", {"qualification": "t"}).json()["qualification"] == "t"
    run_jobs(project)
    (asked, held), (_, reason) = sit(project, "able", True), sit(project, "weak", False)
    assert (len(asked) < 10, held.task.project, reason) == (True, project, "paused")
    assert list(Sitting.objects.order_by("pk").values_list("ended", "passed")) == [
        ("clear", True),
        ("clear", False),
    ]
    assert fresh(project).ledger.spent == 1

    def ability():
        return project.workers.get(name="able").skills.get().ability

    at_once = ability()
    job.catch_up(project_id=project.pk)
    assert at_once > 0.5
    assert ability() == pytest.approx(at_once)
    moderation.resume(workers=project.workers.get(name="weak").alone())
    assert ask(project, "weak").task.project == project
    moderation.erase(workers=project.workers.get(name="able").alone())
    assert not test.workers.filter(name="able").exists()


def test_only_ones_own_test_with_a_pass_mark_can_be_required(
    owner, api, staff, make_requester, project
):
    test = new_test(owner, calibrated=False)
    new_project("theirs", kind="test", pass_mark=0.5, requester=make_requester("stranger"))
    statuses = [
        api.patch("/projects/p", {"qualification": slug}).status_code
        for slug in ("t", "p", "theirs")
    ]
    assert statuses == [422, 422, 404]
    assert "theirs" not in page(staff, project, "change/").text
    projects.update(project=project, qualification=projects.update(project=test, pass_mark=0.5))
    assert api.patch("/projects/t", {"pass_mark": None}).status_code == 422
    assert (
        "requires the test"
        in staff.post(f"{ADMIN}/project/{test.pk}/delete/", {"post": "yes"}).text
    )
    assert api.get("/projects/p/scores.csv").status_code == 409


def test_sat12_is_graded_in_the_admin_and_item_32_is_flagged(
    shared_data, owner, api, staff, read_rows
):
    folder = shared_data / "quiz" / "sat12"
    call_command("crowdqa_import", "t", folder / "labels.csv", "--create", "--test")
    test = Project.objects.get(slug="t")
    test.requesters.add(owner)
    key = {row["task"]: row["label"] for row in read_rows(folder / "truth.csv")}
    assert sum(row["key"] == key[row["task"]] for row in table(api, "questions")) >= 30
    call_command("crowdqa_import", "t", folder / "truth.csv", "--as", "gold")
    flagged = [
        (row["task"], row["suggested"]) for row in table(api, "questions") if row["suggested"]
    ]
    assert flagged == [("Item.32", "3")]
    assert "Able people say" in page(staff, test, "questions/").text
    assert "Who picked what" in page(staff, test, "review/").text
    assert page(staff, test, "overview/").context["page"].paginator.count == 600
    assert sum(int(row["picks"]) for row in table(api, "distractors")) == test.labels.count()


def test_a_token_for_one_project_can_put_its_workers_through_the_test(owner):
    test = new_test(owner, calibrated=False, pass_mark=0.5)
    project = new_project(requester=owner, qualification=test)
    scoped, direct = Api(tokens.issue(user=owner, project=project)[1]), ask(test, "bo")
    lease = scoped.post("/projects/p/assignments", {"worker": "ann"}).json()
    assert lease["task"]["choices"] == list("ABCD")
    answered = [
        scoped.put(f"/assignments/{pk}/label", {"label": "A"}) for pk in (lease["id"], direct.pk)
    ]
    assert [response.status_code for response in answered] == [200, 404]


def test_no_clock_runs_until_the_worker_begins_or_while_the_site_holds_them_up(owner):
    test = new_test(
        owner, calibrated=False, pass_mark=0.5, time_limit=5, budget=1, instructions="Mind the time"
    )
    client = joined(new_project(qualification=test))
    assert "Mind the time" in client.get("/work/p/").text
    assert not Sitting.objects.exists()
    assert "Question 1" in client.post("/work/p/begin/", follow=True).text
    assert Sitting.objects.get().deadline
    assert (
        "The budget is spent" in client.post(present_task(client), {"label": "A"}, follow=True).text
    )
    assert Sitting.objects.get().deadline is None
    projects.update(project=test, budget=None)
    assert "Question 2" in client.get("/work/p/").text
    projects.update(project=test, running=False)
    assert Sitting.objects.get().deadline is None


def test_a_cap_shortens_a_test_and_it_still_ends_in_a_verdict(owner):
    test = new_test(owner, calibrated=False, pass_mark=0.5, worker_cap=3)
    asked, held = sit(new_project(qualification=test), "ann", True)
    assert (len(asked), held.task.project.slug, Sitting.objects.get().passed) == (3, "p", True)


def test_nobody_sits_a_test_for_a_spent_budget_or_fails_one_no_longer_required(owner):
    test = new_test(owner, calibrated=False, pass_mark=0.5, time_limit=5)
    project = new_project(qualification=test, budget=0)
    assert ask(project, "ann") == "budget_spent"
    assert ask(projects.update(project=project, budget=9), "ann").task.project == test
    projects.update(project=project, qualification=None)
    Sitting.objects.update(deadline=timezone.now() - timedelta(minutes=1))
    sweep.sweep()
    assert (Sitting.objects.get().ended, project.workers.get().paused) == ("time", "")


def test_right_answers_never_fail_early_however_high_the_mark(owner):
    test = new_test(owner, pass_mark=1, most_questions=24)
    assert len(sit(test, "ann", True)[0]) > 10
    assert Sitting.objects.get().passed
