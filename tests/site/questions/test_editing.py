"""Adding, renaming, reordering and retiring questions while people work."""

from decimal import Decimal

import pytest

from crowdqa.services.ledger import money
from crowdqa.services.transfer import archives
from tests.site.furnished import unpacked
from tests.site.helpers import fresh, run_jobs
from tests.site.questions.forms import (
    FOUR,
    USUAL,
    answer,
    consensus,
    give,
    labels_of,
    lease,
    revise,
)

NAMES = [{"name": question["name"]} for question in FOUR]


@pytest.fixture
def running(api, four):
    give(api, [(0, who, {**USUAL, "why": "Since"}) for who in "abcd"])
    api.patch("/projects/p/tasks/1", {"gold_answers": USUAL})
    api.post("/projects/p/decisions", {"task": "2", "answers": {"topics": ["price"]}})
    run_jobs(four)
    return four


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ([], "from 1 to 50"),
        ([{"name": "a", "kind": "polygons"}], "kind"),
        ([{"kind": "text"}], "name"),
        ([{"name": " ", "kind": "text"}], "blank"),
        ([FOUR[3], {**FOUR[3], "name": "WHY"}], "Another question has this name"),
        ([FOUR[0], {"name": "b", "kind": "multi"}], "at least two"),
        ([FOUR[0], {"name": "b", "kind": "choice", "choices": ["a"]}], "from 2 to"),
        ([{**FOUR[1], "choices": ["a|b", "c"]}], "join picks"),
        ([{**FOUR[1], "least": 3}], "Nobody could"),
        ([{**FOUR[3], "choices": ["a", "b"]}], "no such setting"),
        ([{"name": "a", "kind": "rating", "low": 5, "high": 1}], "high end"),
        ([{"name": "a", "kind": "pair", "choices": list("abcd")}], "first side"),
        ([{**FOUR[0], "retired": True}], "still be asked"),
        ([{**FOUR[3], "shown_if": {"question": "spam", "answers": ["no"]}}, FOUR[0]], "earlier"),
        ([FOUR[0], {**FOUR[3], "shown_if": {"question": "spam", "answers": ["eh"]}}], "'eh'"),
        ([FOUR[0], {**FOUR[3], "shown_if": {"question": "ham", "answers": ["no"]}}], "'ham'"),
    ],
)
def test_a_form_that_could_not_work_is_refused(api, questions, cause):
    response = api.post("/projects", {"slug": "p", "questions": questions})
    assert response.status_code == 422
    assert cause in response.text


def test_a_test_keeps_to_one_choice(api):
    response = api.post("/projects", {"slug": "t", "kind": "test", "questions": FOUR})
    assert "one question with one choice" in response.text


def test_a_program_can_send_back_what_it_got(api, running):
    got = api.get("/projects/p").json()
    sendable = {name: got[name] for name in got.keys() - {"slug", "kind", "warnings"}}
    assert api.patch("/projects/p", sendable).json() == got
    changed = api.patch("/projects/p", {**sendable, "choices": ["no", "yes", "ad"]}).json()
    assert changed["questions"][0]["choices"] == ["no", "yes", "ad"]
    api.patch("/projects/p", {**sendable, "choices": ["no", "yes", "ad"]})
    assert api.get("/projects/p").json() == changed
    assert (
        api.post("/projects", {**changed, "slug": "q"}).json()["questions"] == changed["questions"]
    )


def test_renaming_and_reordering_keep_every_answer_and_the_meaning_of_label(api, running):
    held = lease(api, "ann", 3)
    stored = revise(api, [{"id": 2, "name": "danger"}, NAMES[3], NAMES[1], NAMES[0]])
    assert [question["name"] for question in stored] == ["danger", "why", "topics", "spam"]
    result = consensus(api, running)["0"]
    assert result["label"] == "no"
    assert labels_of(result) == {
        "danger": "mild",
        "why": None,
        "topics": USUAL["topics"],
        "spam": "no",
    }
    late = {"label": "yes", "answers": {"topics": [], "danger": "bad"}}
    assert api.put(f"/assignments/{held['id']}/label", late).json()["answers"]["spam"] == "yes"


def test_renamed_choices_carry_labels_gold_decisions_conditions_and_tasks_in_hand(api, running):
    after = {"question": "topics", "answers": ["price"]}
    revise(api, [*NAMES[:3], {"name": "why", "shown_if": after}])
    held = lease(api, "ann", 3)
    swap = {"price": "support", "support": "cost"}
    stored = revise(api, [NAMES[0], {"name": "topics", "rename_choices": swap}, *NAMES[2:]])
    assert stored[1]["choices"] == ["support", "delivery", "cost"]
    assert stored[3]["shown_if"]["answers"] == ["support"]
    at_once = api.get("/projects/p/consensus").json()["results"]
    for found in (at_once, list(consensus(api, running).values())):
        topics = [row["answers"]["topics"]["label"] for row in found[:3]]
        assert topics == [["support", "cost"], ["support", "cost"], ["support"]]
    assert api.get("/projects/p/tasks/2").json()["decisions"][0]["label"] == ["support"]
    old_page = api.put(
        f"/assignments/{held['id']}/label", {"answers": {**USUAL, "topics": ["price"]}}
    )
    assert old_page.json()["answers"]["topics"] == ["support"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "topics", "choices": ["price", "delivery"]}, "'support' can't be removed"),
        ({"name": "topics", "kind": "text"}, "its kind stays"),
        ({**FOUR[1], "kind": "choice", "most": None}, "would not fit"),
        ({"name": "topics", "most": 1}, "Pick at most 1"),
    ],
)
def test_no_edit_strands_an_answer(api, running, change, cause):
    response = api.patch("/projects/p", {"questions": [NAMES[0], change, *NAMES[2:]]})
    assert response.status_code == 422
    assert cause in response.text


def test_ordered_choices_can_become_a_rating(api, make):
    project = make([{"name": "grade", "choices": ["1", "2", "3"]}])
    give(api, [(0, who, {"grade": grade}) for who, grade in zip("abc", "123", strict=True)])
    run_jobs(project)
    revise(api, [{"name": "grade", "kind": "rating", "choices": ["1", "2", "3"]}])
    assert consensus(api, project)["0"]["answers"]["grade"]["score"] == pytest.approx(2, abs=0.1)


def test_a_question_that_is_left_out_is_retired_if_it_has_answers(api, running):
    revise(api, [*NAMES, {"name": "unused", "kind": "text", "required": False}])
    held = lease(api, "ann", 3)
    stored = revise(api, NAMES[1:2])
    assert {q["name"]: q["retired"] for q in stored} == {
        "topics": False,
        "spam": True,
        "harm": True,
        "why": True,
    }
    assert api.put(f"/assignments/{held['id']}/label", {"answers": USUAL}).status_code == 200
    api.put(f"/assignments/{held['id']}/label", {"answers": {"topics": []}})
    assert [q["name"] for q in lease(api, "bo", 3)["task"]["questions"]] == ["topics"]
    assert answer(api, "bo", 3, {"topics": []}).status_code == 200
    found = consensus(api, running)
    assert labels_of(found["0"]) == {**USUAL, "why": None}
    assert labels_of(found["3"]) == {**USUAL, "topics": [], "why": None}


def test_a_small_team_answers_a_new_question_on_tasks_that_it_had_finished(api, make):
    project = make(FOUR[:1], size=2, max_labels=2, price="0.5")
    for name in "abab":
        answer(api, name, answers={"spam": "no"})
    assert all(row["closed"] for row in consensus(api, project).values())
    revise(api, [NAMES[0], {**FOUR[2], "required": False}])
    assert all(row["closed"] for row in consensus(api, project).values())
    revise(api, [NAMES[0], {"name": "harm", "required": True}])
    reopened = consensus(api, project)["0"]
    assert (reopened["label"], reopened["closed"]) == ("no", None)
    for name in "abab":
        held = lease(api, name)
        assert held["answers"] == {"spam": "no"}
        assert answer(api, name, answers={"spam": "no", "harm": "bad"}).status_code == 200
    assert lease(api, "a") is None
    found = consensus(api, project)
    assert [
        (row["closed"] is not None, row["answers"]["harm"]["label"]) for row in found.values()
    ] == [(True, "bad")] * 2
    assert (project.labels.count(), project.former_labels.count()) == (4, 4)
    assert money.cost(fresh(project)) == Decimal(4)
    assert {task.taken for task in project.tasks.all()} == {2}


def test_taking_a_new_question_back_closes_the_tasks_and_pays_nobody_twice(api, make):
    project = make(FOUR[:1], size=1, max_labels=2, price="0.5")
    for name in "ab":
        answer(api, name, answers={"spam": "no"})
    revise(api, [NAMES[0], FOUR[2]])
    run_jobs(project)
    held = lease(api, "a")
    assert len(revise(api, NAMES[:1])) == 1
    assert api.put(f"/assignments/{held['id']}/label", {"label": "no"}).status_code == 200
    assert consensus(api, project)["0"]["closed"]
    assert (money.cost(fresh(project)), fresh(project).ledger.spent) == (1, 2)
    assert project.estimates.get().question == 0


def test_a_new_follow_up_reopens_only_the_labels_that_lead_to_it(api, make):
    project = make(FOUR[:2])
    give(
        api,
        [
            (0, "a", {"spam": "no", "topics": ["delivery", "price"]}),
            (1, "a", {"spam": "no", "topics": []}),
        ],
    )
    revise(api, [*NAMES[:2], {**FOUR[2], "shown_if": {"question": "topics", "answers": ["price"]}}])
    assert dict(project.labels.values_list("task__key", "complete")) == {"0": False, "1": True}


def test_tasks_keep_their_own_choices_beside_a_new_question(api):
    api.post("/projects", {"slug": "p"})
    api.post("/projects/p/tasks", [{"id": "0", "choices": ["a", "b", "c"]}])
    revise(api, [{"name": "label"}, FOUR[3]])
    assert lease(api, "ann")["task"]["questions"][0]["choices"] == ["a", "b", "c"]
    assert answer(api, "ann", 0, {"label": "c", "why": "So"}).status_code == 200
    assert answer(api, "bo", 0, {"label": "d"}).status_code == 422


def test_an_archive_restores_to_the_same_project(api, running, tmp_path):
    answer(api, "ann", 3)
    revise(api, [NAMES[2], *NAMES[:2], {"name": "better", "kind": "pair"}])
    api.post("/projects/p/outputs", [{"item": name, "output": "Hi"} for name in "xy"])
    run_jobs(running)
    answer(api, "ann", 3, {**USUAL, "better": "left"}, swapped=True)
    before = consensus(api, running)
    (tmp_path / "p.zip").write_bytes(data := b"".join(archives.chunks(fresh(running))))
    copy = archives.restore(
        path=tmp_path / "p.zip", slug="copy", requester=running.requesters.get()
    )
    assert unpacked(b"".join(archives.chunks(fresh(copy)))) == unpacked(data)
    after = consensus(api, copy)
    assert {key: labels_of(row) for key, row in after.items()} == {
        key: labels_of(row) for key, row in before.items()
    }


def test_a_pairs_sides_keep_their_meaning(api, make):
    make([{"name": "better", "kind": "pair", "choices": ["A", "Draw", "B"]}])
    assert api.get("/projects/p").json()["choices"] == ["A", "B", "Draw"]
    answer(api, "ann", 0, {"better": "A"})
    assert "meaning" in api.patch("/projects/p", {"choices": ["B", "A", "Draw"]}).text
    assert api.patch("/projects/p", {"rename_choices": {"A": "Old"}}).status_code == 200


def test_a_new_question_never_gets_a_removed_ones_id(api, four):
    removed = api.get("/projects/p").json()["questions"][-1]["id"]
    revise(api, NAMES[:3])
    assert revise(api, [*NAMES[:3], {"name": "new", "kind": "text"}])[-1]["id"] > removed


def test_a_retired_follow_up_keeps_its_condition(api, make):
    project = make([FOUR[0], {**FOUR[2], "shown_if": {"question": "spam", "answers": ["yes"]}}])
    give(api, [(0, "a", {"spam": "yes", "harm": "bad"}), *((0, w, {"spam": "no"}) for w in "bcd")])
    assert revise(api, [{"id": 0, "name": "junk"}])[1]["shown_if"]["question"] == "junk"
    assert labels_of(consensus(api, project)["0"]) == {"junk": "no", "harm": None}


def test_a_merge_keeps_the_label_that_has_the_new_answer(api, make):
    project = make(FOUR[:1])
    answer(api, "old", 0, {"spam": "no"})
    revise(api, [NAMES[0], FOUR[2]])
    answer(api, "new", 0, {"spam": "no", "harm": "bad"})
    api.post("/projects/p/worker-merges", {"worker": "new", "into": "old"})
    assert labels_of(consensus(api, project)["0"]) == {"spam": "no", "harm": "bad"}
