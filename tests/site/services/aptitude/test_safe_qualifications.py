"""Nobody qualifies by guessing, or by taking the test again."""

import re

import pytest
from django.test import Client

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment, Sitting
from crowdqa.services import projects
from crowdqa.services.people import moderation, recruiting
from crowdqa.services.tasks import tasks
from crowdqa.services.work.leases import NoWork
from tests.site.helpers import answer, ask, gold_of, new_project, page

BALANCED, LOPSIDED = "ABCD" * 3, "AAAAAABC" * 2
HOME, ELSEWHERE = "203.0.113.5", "203.0.113.6"
STUDY = {"completion_code": "DONE", "screen_out_code": "OUT", "quota": 2}


def new_test(owner, keys=BALANCED, **settings):
    settings = {"choices": list("ABCD"), "pass_mark": 0.6, **settings}
    test = new_project("t", 0, kind="test", requester=owner, **settings)
    records = [TaskRecord(str(n), f"Question {n}?", gold=key) for n, key in enumerate(keys)]
    tasks.add(project=test, records=records)
    return test


@pytest.fixture
def guarded(owner):
    return new_project(requester=owner, qualification=new_test(owner))


def sit(project, name, say):
    """Answer with `say(the question's key, its place in the sitting)`, and return what follows."""
    place = 0
    while isinstance(step := ask(project, name), Assignment) and step.task.project.slug == "t":
        answer(step, say(gold_of(step.task), place))
        place += 1
    return step


def wrong(key):
    return "B" if key == "A" else "A"


def try_in_browser(project, name, *, knows, address=HOME, client=None, link=None):
    """Join and sit the test on the workers' pages. Return the last page."""
    client = client or Client(REMOTE_ADDR=address)
    if link and link.startswith("/link/"):
        client.get(link)
    else:
        client.post(link or f"/join/{recruiting.invite(project=project).code}/", {"name": name})
    text = client.post(f"/work/{project.slug}/begin/", follow=True).text
    while asked := re.search(r"Question (\d+)\?", text):
        key = BALANCED[int(asked[1])]
        action = re.search(r'action="([^"]+)"', text)[1]
        text = client.post(action, {"label": key if knows else wrong(key)}, follow=True).text
    return text


def pause_of(project, name):
    return project.workers.get(name=name).paused


def test_one_answer_throughout_does_not_pass_a_lopsided_key(owner, staff):
    project = new_project(qualification=new_test(owner, LOPSIDED))
    assert sit(project, "constant", lambda key, place: "A") is NoWork.PAUSED
    assert "not enough evidence" in pause_of(project, "constant")
    assert "guessing could explain" in page(staff, project.qualification, "overview/").text
    assert sit(project, "able", lambda key, place: key).task.project == project


def test_three_lucky_answers_do_not_end_the_test(owner):
    project = new_project(
        qualification=new_test(owner, "AB" * 10, choices=["A", "B"], pass_mark=0.5)
    )
    assert sit(project, "lucky", lambda key, place: key if place < 3 else "A") is NoWork.PAUSED


@pytest.mark.parametrize(
    ("keys", "most", "cause"), [("A" * 12, 20, "The same choice"), ("AB" * 6, 5, "at least 6")]
)
def test_a_test_that_could_be_guessed_cannot_be_required(api, owner, project, keys, most, cause):
    new_test(owner, keys, most_questions=most)
    refusal = api.patch("/projects/p", {"qualification": "t"})
    assert (refusal.status_code, cause in refusal.text) == (422, True)


def test_a_required_test_that_is_cut_too_short_admits_nobody_and_says_so(api, staff, guarded):
    assert api.get("/projects/p").json()["warnings"] == []
    assert "a slip or two" in api.patch("/projects/t", {"most_questions": 4}).json()["warnings"][0]
    api.patch("/projects/t", {"most_questions": 2})
    assert ask(guarded, "ann") is NoWork.STOPPED
    assert "passed by guessing" in page(staff, guarded, "overview/").text


def test_a_pass_under_another_name_from_the_same_address_waits_for_the_requester(guarded):
    assert "You did not pass" in try_in_browser(guarded, "ann", knows=False)
    assert "needs to confirm" in try_in_browser(guarded, "annie", knows=True)
    try_in_browser(guarded, "bo", knows=True, address=ELSEWHERE)
    assert [bool(pause_of(guarded, name)) for name in ("annie", "bo")] == [True, False]
    test = guarded.qualification
    projects.update(project=guarded, qualification=None)
    assert not pause_of(guarded, "annie")
    projects.update(project=guarded, qualification=test)
    assert "had failed it" in pause_of(guarded, "annie")
    moderation.resume(workers=guarded.workers.filter(name="annie"))
    assert ask(guarded, "annie").task.project == guarded
    assert HOME not in str(list(Sitting.objects.values()))
    moderation.erase(workers=guarded.workers.all())
    assert set(Sitting.objects.values_list("browser", "network")) == {("", "")}


def test_a_new_prolific_id_in_the_same_browser_is_a_retake_but_a_neighbour_is_not(guarded):
    code, browser = recruiting.invite(project=guarded, **STUDY).code, Client(REMOTE_ADDR=HOME)
    for name, client in (("first", browser), ("again", browser), ("neighbour", None)):
        link = f"/join/{code}/?PROLIFIC_PID={name}&STUDY_ID=s&SESSION_ID={name}"
        try_in_browser(guarded, name, knows=name != "first", client=client, link=link)
    assert [bool(pause_of(guarded, name)) for name in ("again", "neighbour")] == [True, False]


def test_a_second_project_gives_a_user_no_second_try(guarded, django_user_model):
    second = new_project("q", qualification=guarded.qualification)
    user = django_user_model.objects.create_user("ann")
    for project in (guarded, second):
        recruiting.add_user(project=project, user=user)
    sit(guarded, "ann", lambda key, place: wrong(key))
    assert sit(second, "ann", lambda key, place: key) is NoWork.PAUSED


@pytest.mark.parametrize("why", ["personal link", "proxy", "setting"])
def test_a_colleague_of_someone_who_failed_is_admitted(guarded, settings, why):
    address, link = "127.0.0.1" if why == "proxy" else HOME, None
    if why == "personal link":
        link = f"/link/{recruiting.personal_link(project=guarded, name='bo')[1]}/"
    if why == "setting":
        settings.CROWDQA = {**settings.CROWDQA, "TEST_RETAKE_DAYS": 0}
    try_in_browser(guarded, "ann", knows=False, address=address)
    try_in_browser(guarded, "bo", knows=True, address=address, link=link)
    assert ask(guarded, "bo").task.project == guarded
