"""Tests pass the right people, from their first candidate on."""

import pytest

from crowdqa.models import Assignment, Sitting
from crowdqa.services import projects
from crowdqa.services.ledger import ending
from crowdqa.services.people import moderation
from crowdqa.services.work.leases import NoWork
from tests.site.helpers import answer, ask, give_gold, gold_of, new_project, page


def keyed_test(owner, most=8, **settings):
    test = new_project("t", 40, kind="test", requester=owner, most_questions=most, **settings)
    give_key(test)
    return test


def give_key(test):
    give_gold(test.tasks.all(), "yes")
    give_gold(test.tasks.filter(key__in=map(str, range(0, 40, 2))), "no")


def sit(project, name, right):
    """Returns what comes after the test."""
    while isinstance(step := ask(project, name), Assignment) and step.task.project.slug == "t":
        answer(step, "yes" if (gold_of(step.task) == "yes") == (right > 0) else "no")
        right -= 1
    return step


@pytest.mark.parametrize(
    ("mark", "right", "passed"),
    [(0.5, 0, False), (0.5, 1, False), (0.5, 4, True), (0.9, 3, False), (0.9, 5, True)],
)
def test_on_new_questions_the_score_follows_the_answers(api, owner, mark, right, passed):
    sit(keyed_test(owner, 5, pass_mark=mark), "ann", right)
    [row] = api.get("/projects/t/scores").json()["results"]
    assert row["passed"] is passed
    assert row["estimated_score"] / 40 == pytest.approx(row["score"] / row["answered"], abs=0.13)


def test_a_mark_that_the_questions_cannot_decide_is_said_to_be_so(api, staff, owner):
    test = keyed_test(owner, 5)
    assert api.patch("/projects/t", {"pass_mark": 0.9}).json()["warnings"] == []
    [warning] = api.patch("/projects/t", {"pass_mark": 0.99}).json()["warnings"]
    assert "Allow at least 10" in warning
    assert "Allow at least 10" in page(staff, test, "overview/").text


def test_a_test_with_no_key_is_no_qualification(api, owner, project):
    test = keyed_test(owner, pass_mark=0.5)
    give_gold(test.tasks.all(), "")
    assert "no answer key" in api.patch("/projects/p", {"qualification": "t"}).text
    give_key(test)
    api.patch("/projects/p", {"qualification": "t"})
    give_gold(test.tasks.all(), "")
    assert ask(project, "ann") is NoWork.STOPPED


@pytest.mark.parametrize(
    "hold_up",
    [
        lambda project: projects.update(project=project, running=False),
        lambda project: projects.update(project=project, qualification=None),
        lambda project: ending.finish(project=project),
        lambda project: moderation.pause(workers=project.workers.all()),
    ],
)
def test_a_candidates_clock_stops_while_the_project_holds_them_up(owner, hold_up):
    project = new_project(qualification=keyed_test(owner, pass_mark=0.5, time_limit=5))
    ask(project, "ann")
    assert Sitting.objects.get().deadline
    hold_up(project)
    assert Sitting.objects.get().deadline is None


def test_a_fail_bars_work_exactly_while_the_test_is_required(owner):
    test = keyed_test(owner, pass_mark=0.5)
    project = new_project(qualification=test)
    assert sit(project, "ann", 0) is NoWork.PAUSED
    ask(project, "bo")
    projects.update(project=project, qualification=None)
    assert ask(project, "ann").task.project == project
    Sitting.objects.filter(applicant__name="bo").update(ended="time", passed=False)
    projects.update(project=project, qualification=test)
    assert [ask(project, name) for name in ("ann", "bo")] == [NoWork.PAUSED] * 2
