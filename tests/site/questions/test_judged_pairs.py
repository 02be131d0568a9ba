"""A leaderboard takes a judge's verdicts and reviewers' decisions, and checks correct it."""

from crowdqa.services.review import checking
from crowdqa.services.samples import drawing
from tests.site.helpers import fresh, page, run_jobs, set_gold
from tests.site.questions.forms import give
from tests.site.questions.test_pairs import PAIR, pair


def board(api, project):
    run_jobs(project)
    return {row["item"]: row for row in api.get("/projects/p/leaderboard").json()}


def record(row):
    return row["wins"], row["losses"], row["ties"]


def test_a_decision_takes_the_place_of_the_workers_answers(api, make):
    project = make(PAIR, size=0)
    api.post("/projects/p/tasks", [pair(n, "a", "b") for n in range(3)])
    said = ("left", "left", "tie")
    give(api, [(n, who, {"better": said[n]}) for n in range(3) for who in ("ann", "bo")])
    before = board(api, project)
    assert (list(before), record(before["a"]), record(before["b"])) == (
        ["a", "b"],
        (4, 0, 2),
        (0, 4, 2),
    )
    for task in fresh(project).tasks.filter(key__in="01"):
        set_gold(task, "right")
    after = board(api, project)
    assert (list(after), record(after["b"]), after["b"]["comparisons"]) == (
        ["b", "a"],
        (2, 0, 2),
        4,
    )


def test_checks_overturn_a_judge_that_favours_the_worse_item(api, make, staff, owner):
    project = make(PAIR, size=0)
    api.post("/projects/p/tasks", [pair(n, "terse", "wordy") for n in range(200)])
    verdicts = [
        {"task": str(n), "model": "judge", "label": "right" if n % 10 > 2 else "left"}
        for n in range(200)
    ]
    assert api.post("/projects/p/predictions", verdicts).status_code < 300
    unchecked = board(api, project)
    assert (list(unchecked), record(unchecked["wordy"])) == (["wordy", "terse"], (140, 60, 0))
    assert unchecked["wordy"]["low"] < 0
    assert "not yet checked" in page(staff, project, "leaderboard/").text

    drawing.ask(project=fresh(project), user=owner, size=40)
    for item in drawing.waiting(project, project.form.main).select_related("task"):
        truth = "left" if int(item.task.key) % 10 < 9 else "tie"
        checking.answer(item=item, choice=truth, user=owner)
    checked = board(api, project)
    assert (list(checked), checked["terse"]["checks"]) == (["terse", "wordy"], 40)
    assert checked["terse"]["low"] > 0
    assert "corrected by 40 random checks" in page(staff, project, "leaderboard/").text
    rates = {row["label"]: row for row in api.get("/projects/p/shares").json()}
    assert (rates["terse"]["measure"], rates["terse"]["more_checks"]) == ("win_rate", 0)
    assert "higher" in page(staff, project, "shares/").text
