"""Who is asked next: a cheap model, then a dear one, then a person."""

import pytest
from django.utils import timezone

from crowdqa.formats import TaskRecord
from crowdqa.models import LanguageModel
from crowdqa.services import projects
from crowdqa.services.language_models import controls, reports
from crowdqa.services.tasks import tasks
from crowdqa.services.work.leases import NoWork
from tests.site.helpers import add_labels, ask, fresh, new_project, run_jobs, set_gold
from tests.site.language_models import counts, run, run_once, written
from tests.stack.chat_server import completion, error, task_of


def test_people_get_only_tasks_that_the_model_is_done_with(server, project, model):
    controls.start(model=model)
    assert ask(project, "ann") is NoWork.WAITING
    server.script = [completion("yes"), error(429)]
    controls.change(model, concurrency=1)
    run_once(model)
    assert ask(project, "ann") is NoWork.WAITING  # the answer may yet close the task
    run_jobs(project)
    assert ask(project, "ann").task.text == server.texts[0]


@pytest.mark.parametrize(
    "event",
    [
        lambda model, server: controls.stop(model=model),
        lambda model, server: controls.remove(model=model),
        lambda model, server: controls.change(model, goes_first=False),
        lambda model, server: (controls.change(model, limit=0), run_once(model)),
        lambda model, server: (server.script.append(error(401)), run_once(model)),
        lambda model, server: LanguageModel.objects.update(leads_until=timezone.now()),
    ],
    ids=["stopped", "removed", "not first", "spent", "failed", "silent"],
)
def test_people_never_wait_for_a_model_that_is_not_answering(server, project, model, event):
    controls.start(model=model)
    assert ask(project, "ann") is NoWork.WAITING
    event(model, server)
    assert ask(project, "ann").task


def test_a_failing_model_does_not_put_off_the_end_of_the_wait(server, add, project, model):
    server.answer = lambda _: error(429)
    dear = add(project, model="dear", input_price=9)
    for one in (model, dear):
        controls.start(model=one)
    LanguageModel.objects.update(leads_until=timezone.now())
    assert (run_once(model).state, run_once(dear).state) == ("running", "running")
    assert ask(project, "ann").task


def test_a_dear_model_follows_a_cheap_one(server, add, project, model):
    dear = add(project, model="dear", input_price=9)
    controls.start(model=model)
    assert (counts(run(dear)), server.requests) == ({}, [])
    assert "after the cheaper" in reports.activity(dear)
    run_once(model), run_jobs(project)
    assert ask(project, "ann") is NoWork.WAITING
    run_once(dear)
    assert [request["model"] for request in server.requests] == 4 * ["m"] + 4 * ["dear"]


def test_closed_tasks_are_asked_only_to_weigh_it_unless_all_are_wanted(server, add, monkeypatch):
    monkeypatch.setattr("crowdqa.services.language_models.choosing._WEIGHING", 3)
    project = new_project("big", 8, min_labels=1, max_labels=1)
    add_labels(project, [(n, "ann", "yes") for n in range(5)])
    set_gold(project.tasks.get(key="5"), "yes")
    run_jobs(project)
    model = add(project, concurrency=1)
    assert reports.estimate(model).tasks == 5
    run(model)
    assert (server.texts[0], sorted(server.texts[3:])) == ("Task 5", ["Task 6", "Task 7"])
    controls.change(model, every_task=True)
    assert counts(run_once(model)) == {"valid": 8}


@pytest.mark.parametrize(("price", "state"), [("0.0001", "passed"), ("0.05", "valid")])
def test_it_is_asked_only_if_it_teaches_more_for_the_money_than_a_person(add, price, state):
    project = new_project("priced", price=price)
    model = run(add(project, input_price=10))
    assert counts(model) == {state: 4}
    run_jobs(project)
    assert ask(project, "ann").task
    projects.update(project=fresh(project), price="0.05")
    assert counts(run_once(model)) == {"valid": 4}


def test_a_model_that_gold_shows_to_be_useless_is_asked_no_more(server, add):
    project = new_project("big", 0)
    known = [TaskRecord(f"g{n}", f"Known {n}", gold=("no", "yes")[n % 2]) for n in range(40)]
    tasks.add(project=project, records=[*known, TaskRecord("open", "First")])
    model = run(add(project))  # it always says yes
    tasks.add(project=project, records=[TaskRecord(str(n), f"Later {n}") for n in range(5)])
    assert counts(run_once(model)) == {"valid": 41, "passed": 5}


def test_a_dear_model_gets_what_the_cheap_one_is_unsure_of(server, add, monkeypatch):
    monkeypatch.setattr("crowdqa.services.language_models.choosing._WEIGHING", 4)

    def answer(request):
        kind, number = task_of(request)["text"].split()
        said, other = ("no", "yes") if int(number) % 2 else ("yes", "no")
        chance = 0.55 if kind == "Hard" else 0.999
        tokens = written({said: chance, other: 1 - chance})
        return completion(said, logprobs={"content": tokens})

    server.answer, project = answer, new_project("big", 0)
    records = [TaskRecord(f"{k}{n}", f"{k} {n}") for k in ("Easy", "Hard") for n in range(20)]
    tasks.add(project=project, records=records)
    cheap, dear = add(project), add(project, model="dear", input_price=9)
    run(cheap)
    known = [TaskRecord(f"g{n}", f"Known {n}", gold=("yes", "no")[n % 2]) for n in range(40)]
    tasks.add(project=project, records=known)
    assert counts(run(dear)) == {"valid": 4}
    assert "checked by people or gold" in reports.activity(dear)
    controls.change(cheap, every_task=True)
    run_once(cheap), run_once(dear)
    asked = [task_of(one)["text"] for one in server.requests if one["model"] == "dear"]
    assert sorted(asked[4:]) == sorted(f"Hard {n}" for n in range(20))
