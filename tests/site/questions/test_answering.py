"""Asking several questions by the API: what is stored, refused, inferred and closed."""

import json
from random import Random

import pytest

from crowdqa import host
from crowdqa.models import Change, Delivery, Label
from crowdqa.services.fitting import job
from tests.site.helpers import run_jobs
from tests.site.questions.forms import FOUR, USUAL, answer, consensus, give, labels_of, lease

SLIDER = {"name": "score", "kind": "rating", "low": 0, "high": 100}


def test_a_task_closes_with_a_result_for_each_question(api, four):
    for name in "abcde":
        if lease(api, name, 0):
            assert answer(api, name, 0, {**USUAL, "why": f"<b>{name}</b>"}).json()["label"] == "no"
        run_jobs(four)
    result = consensus(api, four)["0"]
    assert result["closed"]
    assert result["label"] == "no"
    assert labels_of(result) == {**USUAL, "why": None}
    topics, harm, why = (result["answers"][name] for name in ("topics", "harm", "why"))
    assert list(topics["posterior"]) == ["price", "delivery", "support"]
    assert topics["posterior"]["price"] > 0.8 > 0.2 > topics["posterior"]["delivery"]
    assert harm["low"] < 2 < harm["high"]
    assert harm["score"] == pytest.approx(2, abs=0.2)
    assert why["texts"][0] == {"worker": "a", "text": "<b>a</b>"}
    assert api.get("/projects/p/progress").json()["bought"] == result["labels"] < 5


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("spam", ["no"]),
        ("spam", "maybe"),
        ("spam", None),
        ("spam", True),
        ("topics", "price"),
        ("topics", ["price", "weather"]),
        ("topics", ["price|support"]),
        ("topics", [["price"]]),
        ("topics", ["price", "delivery", "support"]),
        ("harm", 2),
        ("harm", {"score": 2}),
        ("score", "high"),
        ("score", 101),
        ("score", True),
        ("score", 3.7),
        ("score", [5]),
        ("why", 7),
        ("why", "\0"),
        ("why", "x" * 5001),
        ("whom", "me"),
    ],
)
def test_an_answer_of_the_wrong_shape_names_its_question_and_stores_nothing(api, make, name, value):
    make([*FOUR, SLIDER])
    response = answer(api, "ann", 0, {**USUAL, "score": 50, name: value})
    assert response.status_code == 422
    assert name in response.text
    assert not Label.objects.exists()
    assert answer(api, "ann", 0, {**USUAL, "score": 50}).status_code == 200


def test_none_apply_is_an_answer_and_differs_from_no_answer(api, make):
    project = make([FOUR[0], {**FOUR[1], "required": False}])
    for name in "ab":
        answer(api, name, 0, {"spam": "no", "topics": []})
        answer(api, name, 1, {"spam": "no"})
    found = consensus(api, project)
    assert [found[key]["answers"]["topics"]["label"] for key in "01"] == [[], None]
    assert [found[key]["answers"]["topics"]["labels"] for key in "01"] == [2, 0]


@pytest.mark.parametrize(
    ("question", "value"),
    [
        (FOUR[1], ["delivery"]),
        ({"name": "q", "kind": "rating"}, "4"),
        (SLIDER, 40),
        ({"name": "q", "kind": "pair"}, "tie"),
    ],
)
def test_label_and_gold_are_shorthand_for_a_first_question_of_any_kind(api, make, question, value):
    project = make([question], max_labels=3)
    for name in "abc":
        stored = api.put(f"/assignments/{lease(api, name, 0)['id']}/label", {"label": value})
        assert stored.json()["answers"] == {question["name"]: value}
    assert api.patch("/projects/p/tasks/1", {"gold": value}).json()["gold"] == value
    found = consensus(api, project)
    assert found["0"]["label"] == (pytest.approx(value, abs=3) if value == 40 else value)
    assert found["0"]["closed"]
    assert (found["1"]["label"], found["1"]["closed"]) == (value, "gold")
    assert api.get("/projects/p/workers").json()["results"][0]["accuracy"] > 0


def test_a_project_of_only_text_takes_its_minimum_of_answers(api, make):
    project = make([{"name": "fixed", "kind": "text"}], size=1)
    answer(api, "a", 0, {"fixed": "One"})
    assert not consensus(api, project)["0"]["closed"]
    answer(api, "b", 0, {"fixed": "Two"})
    result = consensus(api, project)["0"]
    assert result["closed"] == "stable"
    assert [one["text"] for one in result["answers"]["fixed"]["texts"]] == ["One", "Two"]
    assert api.get("/projects/p/progress").json()["status"] == "finished"
    assert api.patch("/projects/p/tasks/0", {"gold": "One"}).status_code == 422


def test_a_question_in_doubt_keeps_its_task_open_and_draws_the_next_label(api, make):
    project = make(FOUR, size=30, stopping="surer", gold_share=0)
    give(api, [(task, who, USUAL) for task in range(1, 30) for who in "abcd"])
    give(
        api,
        [
            (0, who, {**USUAL, "harm": harm})
            for who, harm in zip("abcd", ["none", "grave"] * 2, strict=True)
        ],
    )
    found = consensus(api, project)
    assert [key for key, row in found.items() if not row["closed"]] == ["0"]
    assert found["0"]["answers"]["spam"]["closed"]
    assert not found["0"]["answers"]["harm"]["closed"]
    assert lease(api, "new")["task"]["id"] == "0"


def test_the_task_with_more_questions_in_doubt_goes_first(api, make):
    questions = [{"name": name, "kind": "choice", "choices": ["no", "yes"]} for name in "xyz"]
    project = make(questions, size=40, stopping="confidence", confidence=0.99, gold_share=0)
    agreed = dict.fromkeys("xyz", "no")
    give(
        api,
        [
            (task, who, dict.fromkeys("xyz", ["no", "yes"][task % 2]))
            for task in range(2, 40)
            for who in "abcdefg"
        ],
    )
    give(api, [(task, "a", agreed) for task in (0, 1)])
    give(api, [(0, "b", {**agreed, "x": "yes"}), (1, "b", {**agreed, "y": "yes", "z": "yes"})])
    run_jobs(project)
    assert lease(api, "c")["task"]["id"] == "1"


def test_a_follow_up_is_asked_and_needed_only_after_its_answer(api, make):
    after = {"question": "spam", "answers": ["yes"]}
    project = make([FOUR[0], {**FOUR[2], "shown_if": after}], gold_share=0)
    assert "only when 'spam' is 'yes'" in answer(api, "a", 0, {"spam": "no", "harm": "bad"}).text
    assert "harm" in answer(api, "a", 0, {"spam": "yes"}).text
    answer(api, "a", 0, {"spam": "yes", "harm": "bad"})
    give(api, [(0, who, {"spam": "no"}) for who in "bcdef"])
    give(api, [(1, who, {"spam": "yes", "harm": "grave"}) for who in "bcdef"])
    found = consensus(api, project)
    assert labels_of(found["0"]) == {"spam": "no", "harm": None}
    assert labels_of(found["1"]) == {"spam": "yes", "harm": "grave"}
    assert found["0"]["closed"]
    assert found["1"]["closed"]


def test_gold_on_some_questions_leaves_the_task_open_for_the_rest(api, four):
    api.patch("/projects/p/tasks/0", {"gold": "yes"})
    api.patch("/projects/p/tasks/1", {"gold_answers": USUAL})
    found = consensus(api, four)
    assert (found["0"]["closed"], found["1"]["closed"]) == (None, "gold")
    assert labels_of(found["1"]) == {**USUAL, "why": None}
    assert answer(api, "ann", 0).status_code == 200
    assert labels_of(consensus(api, four)["0"]) == {**USUAL, "spam": "yes", "why": None}
    cleared = api.patch("/projects/p/tasks/1", {"gold_answers": {"harm": None}}).json()
    assert (cleared["gold"], cleared["gold_answers"]) == ("no", {"topics": USUAL["topics"]})
    assert consensus(api, four)["1"]["closed"] is None


def test_gold_on_a_later_question_alone_is_mixed_in_to_check_workers(api, make):
    project = make(FOUR, size=20, gold_share=1, max_labels=2)
    api.patch("/projects/p/tasks/7", {"gold_answers": {"harm": "bad"}})
    run_jobs(project)
    assert [lease(api, name)["task"]["id"] for name in "abc"] == ["7"] * 3


def simulated(rng, task, careless=()):
    truth = Random(task)
    right = {
        "spam": truth.choice(["no", "yes"]),
        "topics": sorted(truth.sample(FOUR[1]["choices"], truth.randint(0, 2))),
        "harm": truth.choice(FOUR[2]["choices"]),
    }
    other = simulated(rng, rng.random(), None) if careless is not None else right
    return {
        name: other[name] if name in (careless or ()) or rng.random() < 0.1 else right[name]
        for name in right
    }


def test_a_worker_is_paused_for_a_question_unless_the_others_make_up_for_it(api, make):
    project, rng = make(FOUR, size=120), Random(0)
    kinds = {**dict.fromkeys("abc", ()), "random": tuple(USUAL), "partly": ("harm",)}
    give(api, [(t, who, simulated(rng, t, own)) for t in range(120) for who, own in kinds.items()])
    run_jobs(project)
    paused = dict(project.workers.exclude(paused="").values_list("name", "paused"))
    assert list(paused) == ["random"]
    worst = project.workers.get(name="random").skills.earliest("merit").question
    assert paused["random"].startswith(f"On “{FOUR[worst]['name']}”")
    rows = map(json.loads, b"".join(api.get("/projects/p/skills.jsonl")).splitlines())
    partly = {row["question"]: row["accuracy"] for row in rows if row["worker"] == "partly"}
    assert partly["harm"] < 0.5 < 0.8 < partly["spam"]


def test_absorbing_new_labels_comes_close_to_a_fresh_fit(api, make):
    project, rng = make(FOUR, size=150, max_labels=3), Random(1)
    give(api, [(t, who, simulated(rng, t)) for t in range(147) for who in "abc"])
    run_jobs(project)
    give(api, [(t, who, simulated(rng, t)) for t in range(147, 150) for who in "abc"])
    absorbed = consensus(api, project)
    project.model_state.refresh_from_db()
    assert project.model_state.changes_since_fit == 3
    job.catch_up(project_id=project.pk)
    for key, fitted in consensus(api, project).items():
        assert labels_of(absorbed[key]) == labels_of(fitted)
        for name in USUAL:
            was, now = (row["answers"][name]["confidence"] for row in (absorbed[key], fitted))
            # A fresh fit also weighs anew the two forms of a multi-select and of a rating.
            assert was == pytest.approx(now, abs=0.05 if name == "spam" else 0.1)


def test_damaged_state_of_a_question_is_rebuilt(api, four):
    give(api, [(task, f"w{who}", USUAL) for task in range(4) for who in range(10)])
    before = labels_of(consensus(api, four)["0"])
    four.estimates.update(state=b"damaged")
    Change.objects.create(project=four, task_id=four.tasks.get(key="0").pk)
    assert labels_of(consensus(api, four)["0"]) == before
    assert not four.estimates.filter(state=b"damaged").exists()


def test_webhooks_and_a_host_get_every_answer_once(api, make, django_capture_on_commit_callbacks):
    project, heard = make([*FOUR, SLIDER], size=1, max_labels=2), []
    project.webhooks.create(url="https://example.invalid/")

    def listen(result, **_):
        heard.append(result)

    host.task_closed.connect(listen)
    give(api, [(0, "a", {**USUAL, "score": 40}), (0, "b", {**USUAL, "score": 44})])
    with django_capture_on_commit_callbacks(execute=True):
        run_jobs(project)
    host.task_closed.disconnect(listen)
    give(api, [(0, "b", {"score": 45})])  # too little to be another answer
    run_jobs(project)
    [sent] = (json.loads(row.body) for row in Delivery.objects.filter(event="tasks.closed"))
    assert sent["data"]["tasks"][0]["answers"]["topics"]["label"] == USUAL["topics"]
    assert [result.answers["harm"]["label"] for result in heard] == ["mild"]
    give(api, [(0, who, {"harm": "grave"}) for who in "ab"])
    run_jobs(project)
    assert Delivery.objects.filter(event="tasks.closed").count() == 2


def test_a_host_asks_several_questions():
    host.create_project("h", questions=FOUR)
    host.post_tasks("h", [host.NewTask(id="1", text="Hi", gold_answers=USUAL)])
    with pytest.raises(host.InvalidError, match="topics"):
        host.post_tasks("h", [host.NewTask(id="2", gold_answers={"topics": "price"})])
    run_jobs(host._project("h"))
    [result] = host.consensus("h")
    assert (result.label, result.answers["topics"]["label"]) == ("no", USUAL["topics"])


def test_a_project_from_before_there_were_questions_has_one_named_label(api, project):
    [question] = api.get("/projects/p").json()["questions"]
    assert (question["name"], question["choices"]) == ("label", ["no", "yes"])
    assert answer(api, "ann", 0, {"label": "yes"}).json()["label"] == "yes"
    result = consensus(api, project)["0"]
    assert result["answers"]["label"]["posterior"] == result["posterior"]
    assert project.estimates.get().label == "yes"


def test_gold_leaves_a_required_text_to_be_written_and_an_edit_of_it_is_a_change(api, make):
    project = make([FOUR[0], {"name": "why", "kind": "text"}], size=1)
    api.patch("/projects/p/tasks/0", {"gold": "no"})
    assert consensus(api, project)["0"]["closed"] is None
    url = f"/assignments/{lease(api, 'ann')['id']}/label"
    assert api.put(url, {"answers": {"spam": "no", "why": "  "}}).status_code == 422
    api.put(url, {"answers": {"spam": "no", "why": "First"}})
    first = consensus(api, project)["0"]
    api.put(url, {"answers": {"spam": "no", "why": "Second"}})
    assert first["closed"] == "gold"
    assert consensus(api, project)["0"]["updated_at"] > first["updated_at"]


def test_a_practice_task_is_never_given_as_work(api, make):
    project = make(FOUR, size=1)
    api.patch("/projects/p/tasks/0", {"gold": "no", "practice": True})
    run_jobs(project)
    assert lease(api, "ann") is None
