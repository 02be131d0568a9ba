import re

import pytest

from crowdqa.formats import PredictionRecord as Said
from crowdqa.models import SourceSkill
from crowdqa.services import projects
from crowdqa.services.predictions import predictions, sources
from crowdqa.services.work import suggestions
from tests.site.helpers import Forms, fresh, joined, new_project, present_task, set_gold


def predict(project, model="m", label="yes", **more):
    keys = project.tasks.values_list("key", flat=True)
    predictions.add(project=project, records=[Said(key, model, label, **more) for key in keys])


def show(project, shown=True):
    projects.update(project=project, show_suggestions=shown)
    project.consensuses.update(is_check=False)


def answer(client, html, **given):
    form = Forms(html)
    hidden = {name: value for name, value in form.data.items() if name == "assisted"}
    return client.post(form.actions[0], {**hidden, **given}, headers={"Crowdqa-Fragment": "1"})


def marks(project):
    return list(project.labels.order_by("pk").values_list("assisted", flat=True))


def test_nobody_sees_a_prediction_by_default(api, project):
    predict(project)
    client = joined(project)
    html = client.get("/work/p/").text
    lease = api.post("/projects/p/assignments", {"worker": "bo"}).json()
    assert ("suggests" in html, lease["suggestions"]) == (False, {})
    answer(client, html, label="yes")
    api.put(f"/assignments/{lease['id']}/label", {"label": "yes"})
    assert marks(project) == [False, False]


@pytest.mark.parametrize("was_shown", [False, True])
def test_an_old_tab_is_marked_by_what_it_showed(project, was_shown):
    predict(project)
    show(project, was_shown)
    client = joined(project)
    html = client.get("/work/p/").text
    assert ("A model suggests" in html) is was_shown
    show(project, not was_shown)
    answer(client, html, label="no")
    assert marks(project) == [was_shown]


def test_the_task_sent_ahead_has_its_own_suggestion(project):
    predict(project)
    show(project)
    client = joined(project)
    first = client.get("/work/p/").text
    held = project.tasks.get(assignments__isnull=False)
    project.predictions.exclude(task=held).delete()
    second = client.get("/work/p/", headers={"Crowdqa-Fragment": "1"}).text
    ahead = re.search("<template>(.*)</template>", second, re.S)[1]
    assert ("suggests" in first, "suggests" in ahead) == (True, False)
    answer(client, first, label="yes")
    answer(client, ahead, label="yes")
    assert marks(project) == [True, False]


def test_an_answer_changed_with_a_suggestion_in_view_is_marked(project):
    predict(project)
    client = joined(project)
    client.post(path := present_task(client), {"label": "no"})
    show(project)
    answer(client, client.get(path).text, label="no")
    assert marks(project) == [False]
    answer(client, client.get(path).text, label="yes")
    client.post(path, {"label": "no"})
    assert marks(project) == [True]


def test_a_program_is_taken_to_show_them_unless_it_says_otherwise(api, project):
    predict(project)
    show(project)
    batch = api.post("/projects/p/assignments/batch", {"worker": "bo", "count": 2}).json()
    assert [lease["suggestions"] for lease in batch["assignments"]] == [{"label": "yes"}] * 2
    show(project, False)
    for lease, more in zip(batch["assignments"], ({}, {"assisted": False}), strict=True):
        api.put(f"/assignments/{lease['id']}/label", {"label": "yes", **more})
    assert marks(project) == [True, False]


def test_the_weightiest_answer_is_suggested_except_on_checks(project):
    for model, label in (("copy 1", "no"), ("copy 2", "no"), ("good", "yes"), ("old", "no")):
        predict(project, model, label)
    sources.set_retired(source=project.sources.get(name="old"), retired=True)
    set_gold(project.tasks.get(key="0"), "no")
    show(project)
    project.consensuses.filter(task__key="1").update(is_check=True)
    SourceSkill.objects.all().delete()
    for source, weight in zip(project.sources.order_by("pk"), (0.2, 0.2, 0.6, 1), strict=True):
        source.skills.create(
            project=project, question=0, weight=weight, useful=True, copies=1, checked=0
        )
    found = suggestions.of(own := list(fresh(project).tasks.order_by("pk")))
    assert [found.get(task.pk) for task in own] == [None, None, {0: "yes"}, {0: "yes"}]


def test_each_question_of_a_form_has_its_own():
    questions = [{"name": "a", "choices": ["no", "yes"]}, {"name": "b", "kind": "multi"}]
    questions[1]["choices"] = ["red", "blue"]
    project = new_project(choices=[], questions=questions)
    predict(project, label=["blue", "red"], question="b")
    show(project)
    client = joined(project)
    html = client.get("/work/p/").text
    assert re.findall('suggests <strong dir="auto">(.*?)<', html) == ["red, blue"]
    again = answer(client, html, q0="yes").text
    answer(client, again, q0="yes", q1="red")
    assert marks(project) == [True]
