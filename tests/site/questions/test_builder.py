"""The form builder, without scripts."""

import re

import pytest

from crowdqa.admin.pages.builder import READY_FORMS
from crowdqa.services import projects
from tests.site.helpers import ADMIN, Forms, fresh
from tests.site.questions.forms import USUAL, give, revise


class Builder:
    def __init__(self, staff, project):
        self.staff, self.url = staff, f"{ADMIN}/project/{project.pk}/form/"
        self.read(staff.get(self.url))

    def read(self, response):
        self.response, self.data = response, Forms(response.text).data
        self.rows = self.data["row"] = re.findall('name="row" value="(\\w+)"', response.text)

    def type(self, row, **texts):
        self.data |= {f"{self.rows[row]}-{name}": text for name, text in texts.items()}

    def press(self, action):
        self.read(self.staff.post(self.url, {**self.data, "do": action}, follow=True))
        return self.response.text


def asked(project):
    return [(question.name, question.kind) for question in fresh(project).form.asked]


@pytest.mark.parametrize("name", READY_FORMS)
def test_each_ready_form_previews_and_saves_as_it_is(staff, owner, name):
    project = projects.create(slug="p", name="p", requester=owner)
    builder, ready = Builder(staff, project), READY_FORMS[name].questions
    assert 'id="answer"' in builder.press(f"ready:{name}")
    assert asked(project) == [("label", "choice")]
    assert "The questions are saved" in builder.press("save")
    assert asked(project) == [(spec["name"], spec.get("kind", "choice")) for spec in ready]
    saved = fresh(project).questions
    builder.press("save")
    assert fresh(project).questions == saved


def test_a_mistake_is_shown_at_its_place_and_the_typing_stays(staff, project):
    builder = Builder(staff, project)
    builder.press("add")
    builder.type(
        1, name="score", kind="slider", low="ten", prompt="How <much>?", after="0", shown_if="yes"
    )
    assert "valid number" in builder.press("save")
    assert builder.data[f"{builder.rows[1]}-prompt"] == "How <much>?"
    builder.type(1, low="10")
    builder.press(f"up:{builder.rows[1]}")
    assert "must follow an earlier question" in builder.press("save")
    builder.press(f"down:{builder.rows[0]}")
    builder.press("save")
    score = fresh(project).form.named("score")
    assert (score.low, score.high, score.shown_if.answers) == (10, 100, ["yes"])


def test_an_old_page_keeps_what_others_changed_and_shows_a_real_conflict(api, staff, four):
    builder = Builder(staff, four)
    theirs = [
        {"name": "harm", "prompt": "Theirs"},
        {"name": "spam", "help": "Careful"},
        {"name": "topics"},
    ]
    revise(api, [*theirs, {"name": "new", "kind": "text"}])
    builder.type(0, prompt="Is it spam?")
    builder.type(2, prompt="Mine")
    assert "somebody changed this to “Theirs”" in builder.press("save")
    assert fresh(four).form.named("harm").prompt == "Theirs"
    builder.press("save")
    form = fresh(four).form
    assert [question.name for question in form] == ["harm", "spam", "topics", "new"]
    assert (form.named("harm").prompt, form.named("spam").prompt, form.named("spam").help) == (
        "Mine",
        "Is it spam?",
        "Careful",
    )


def test_it_asks_before_labelled_tasks_open_again_and_loses_no_answer(api, staff, four):
    give(api, [(task, "a", USUAL) for task in range(3)])
    builder = Builder(staff, four)
    assert "Start from" not in builder.response.text
    builder.press(f"remove:{builder.rows[2]}")
    builder.press("add")
    builder.type(3, name="stars", kind="rating")
    builder.type(1, rename_choices="price -> cost")
    assert "3 labelled tasks may need more labels" in builder.press("save")
    assert ("stars", "rating") not in asked(four)
    assert "no answer is lost: harm" in builder.press("save")
    form = fresh(four).form
    assert form.values(four.labels.first().cells) == {**USUAL, "topics": ["cost", "support"]}
