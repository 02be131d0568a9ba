"""A language model's short reason, which only those who review may see."""

import pytest
from django.core.management import call_command

from crowdqa.formats import PredictionRecord
from crowdqa.models import Prediction, Project
from crowdqa.services.predictions import predictions
from crowdqa.services.samples import drawing
from tests.site.helpers import ADMIN, fresh, new_project, run_jobs
from tests.site.language_models import run
from tests.stack.chat_server import completion

WHY = "It says <b>so</b>."
SHOWN = "It says &lt;b&gt;so&lt;/b&gt;."


def reasons(project):
    return [
        notes and notes["reason"] for notes in project.predictions.values_list("notes", flat=True)
    ]


def test_a_reason_is_shown_in_review_and_on_no_blind_check(server, add, project, staff, owner):
    server.answer = lambda _: completion({"label": "yes", "reason": WHY})
    run(add(project, gives_reason=True))
    run_jobs(project)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["label", "reason"]
    pages = f"{ADMIN}/project/{project.pk}"
    assert SHOWN in staff.get(f"{pages}/review/{project.tasks.first().pk}/").text
    drawing.ask(project=fresh(project), user=owner)
    item = drawing.waiting(project, project.form.main).first()
    check = staff.get(f"{pages}/checks/{item.pk}/", follow=True).text
    assert item.task.text in check
    assert "It says" not in check


def test_a_reason_is_archived_and_goes_when_its_answer_is_replaced(server, add, project, tmp_path):
    server.answer = lambda _: completion({"label": "yes", "reason": WHY})
    run(add(project, gives_reason=True))
    predictions.add(project=fresh(project), records=[PredictionRecord("0", "m v1", "no")])
    call_command("crowdqa_export", "p", "archive", "-o", tmp_path / "p.zip")
    call_command("crowdqa_restore", tmp_path / "p.zip", "--slug", "copy")
    copied = Prediction.objects.filter(project__slug="copy")
    assert copied.get(notes__isnull=True).task.key == "0"
    assert copied.filter(notes__reason=WHY).count() == project.tasks.count() - 1


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({}, None),
        ({"reason": 5}, None),
        ({"reason": "a\0\n" + "b" * 999}, "a\ufffd " + "b" * 496 + "…"),
    ],
    ids=["none", "a number", "too long"],
)
def test_an_answer_counts_whatever_its_reason_is(server, add, owner, given, kept):
    project = new_project(size=1, requester=owner)
    server.answer = lambda _: completion({"label": "yes", **given})
    run(add(project, gives_reason=True))
    assert reasons(project) == [kept]


def test_a_question_may_be_called_reason_and_asking_makes_a_new_version(server, add, api):
    api.post("/projects", {"slug": "q", "questions": [{"name": "reason", "choices": ["a", "b"]}]})
    api.post("/projects/q/tasks", [{"id": "0", "text": "Which?"}])
    project = Project.objects.get(slug="q")
    server.answer = lambda _: completion({"reason": "a", "reason_": WHY})
    model = run(add(project))
    assert reasons(project) == [None]
    api.patch(f"/projects/q/language-models/{model.pk}", {"gives_reason": True, "every_task": True})
    assert run(model).source.name == "m v2"
    assert set(reasons(project)) == {None, WHY}
