"""A rename that comes with other edits, and two people who reorder the questions."""

import pytest

from tests.site.helpers import ADMIN, Forms, add_labels, choices_of, fresh
from tests.site.questions.forms import USUAL, give, revise
from tests.site.questions.test_builder import Builder


def order(project):
    return " ".join(question.name for question in fresh(project).form)


@pytest.mark.parametrize("labelled", [False, True])
def test_a_rename_and_a_new_choice_in_one_save_of_the_settings(staff, project, labelled):
    if labelled:
        add_labels(project, [("0", "ann", "yes")])
    url = f"{ADMIN}/project/{project.pk}/change/"
    typed = {
        "choices": "no\nyes\nmaybe",
        "rename_choices": "yes -> sure",
        "choice_descriptions": "yes: It is.",
    }
    assert staff.post(url, Forms(staff.get(url).text).data | typed).status_code == 302
    saved = fresh(project)
    assert choices_of(saved) == ["no", "sure", "maybe"]
    assert saved.form.main.descriptions == {"sure": "It is."}
    assert [label.cells[0] for label in project.labels.all()] == ["sure"] * labelled


@pytest.mark.parametrize(
    ("choices", "renames", "expected"),
    [
        ("a b c x", {"a": "A"}, "A b c x"),
        ("A b c x", {"a": "A"}, "A b c x"),
        ("A b c x", {"a": "A", "b": "B"}, "A B c x"),
        ("A b c a", {"a": "A"}, "A b c a"),  # the old name is used again, for a new choice
        ("c b a", {"a": "A"}, "c b A"),
        ("a b", {"a": "A"}, "A b"),
        ("a b c x", {"a": "b"}, "b c x"),
        ("a b c x", {"a": "b", "b": "a"}, "b a c x"),
        ("b a c x", {"a": "b", "b": "a"}, "b a c x"),
        ("a b c x", {"a": "b", "b": "B"}, "b B c x"),
        ("b B c x", {"a": "b", "b": "B"}, "b B c x"),
    ],
)
def test_an_edited_list_may_use_the_old_names_or_the_new(api, make, choices, renames, expected):
    project = make([{"name": "q", "kind": "choice", "choices": ["a", "b", "c"]}])
    give(api, [(0, "ann", {"q": "a"})])
    saved = api.patch("/projects/p", {"choices": choices.split(), "rename_choices": renames})
    assert saved.json().get("choices") == expected.split(), saved.json()
    assert project.labels.get().cells[0] == renames["a"]


@pytest.mark.parametrize("name", ["price", "cost"])
def test_the_builder_renames_adds_retires_and_branches_in_one_save(api, staff, four, name):
    give(api, [(0, "ann", USUAL)])
    builder = Builder(staff, four)
    builder.type(1, choices="price\ndelivery\nsupport\nfit", retired_choices="delivery")
    builder.type(1, rename_choices="price -> cost\ndelivery -> post")
    builder.type(3, after=builder.rows[1], shown_if=name)
    assert 'value="cost"' in builder.press("redraw")
    assert "The questions are saved" in builder.press("save")
    form = fresh(four).form
    assert form.named("topics").offered == ["cost", "support", "fit"]
    assert form.named("why").shown_if.answers == ["cost"]
    assert form.values(four.labels.get().cells)["topics"] == ["cost", "support"]


@pytest.mark.parametrize(
    ("theirs", "my_move", "expected"),
    [
        ("why spam topics harm", None, "why spam topics harm"),
        ("why spam topics harm", "up:1", "why topics spam harm"),
        ("spam topics why harm", "down:0", "topics spam why harm"),
        ("new spam topics harm why", "up:3", "new spam topics why harm"),
    ],
)
def test_an_old_tab_keeps_the_order_that_somebody_else_gave(
    api, staff, four, theirs, my_move, expected
):
    builder = Builder(staff, four)
    revise(api, [{"name": n} | ({"kind": "text"} if n == "new" else {}) for n in theirs.split()])
    builder.type(0, prompt="Mine")
    if my_move:
        builder.press(my_move)
    assert "The questions are saved" in builder.press("save")
    assert order(four) == expected


def test_orders_that_contradict_each_other_are_shown_before_either_is_lost(api, staff, four):
    builder = Builder(staff, four)
    revise(api, [{"name": name} for name in ("topics", "spam", "harm", "why")])
    builder.press("up:2")
    assert "in this order: topics, spam, harm, why" in builder.press("save")
    assert order(four) == "topics spam harm why"
    builder.press("save")
    assert order(four) == "spam harm topics why"
