"""Comparing two: shuffled sides, the leaderboard, and pairs that the project picks."""

import json
import re
from collections import Counter
from math import exp
from random import Random

from tests.site.helpers import FIRST_CELL, joined, page, present_task, run_jobs
from tests.site.questions.forms import answer, lease

PAIR = [{"name": "better", "kind": "pair"}]
STRENGTH = {"a": 3.0, "b": 1.0, "c": 0.9, "d": -3.0}


def pair(key, left, right):
    sides = {"left": f"Said by {left}", "right": f"Said by {right}"}
    return {
        "id": str(key),
        "text": "Hi",
        "extra": {**sides, "left_item": left, "right_item": right},
    }


def work_through(api, project, workers, judge):
    for _ in range(400):
        run_jobs(project)
        held = {name: found for name in workers if (found := lease(api, name))}
        if not held:
            return
        for name, found in held.items():
            answer(api, name, answers={"better": judge(name, found)}, swapped=found["swapped"])
    raise AssertionError("The project never ended.")


def careful(rng):
    def judge(name, held):
        left, right = (STRENGTH[held["task"]["fields"][side][-1]] for side in ("left", "right"))
        return "left" if rng.random() < 1 / (1 + exp(right - left)) else "right"

    return judge


def test_sides_are_shuffled_and_an_answer_is_stored_in_the_tasks_order(api, make):
    project, firsts = make(PAIR, size=0, max_labels=30, routing="fixed"), Counter()
    api.post("/projects/p/tasks", [pair(0, "xx", "yy")])
    for number in range(24):
        client = joined(project, f"w{number}")
        shown = client.get("/work/p/").text
        assert "left_item" not in shown
        order = re.findall("Said by (xx|yy)", shown)
        assert re.findall("Said by (xx|yy)", client.get("/work/p/").text) == order
        buttons = re.findall(r'name="q0" value="(\w+)"', shown)
        swapped = {"swapped": "1"} if 'name="swapped"' in shown else {}
        client.post(present_task(client), {"q0": buttons[order.index("yy")], **swapped})
        firsts[order[0]] += 1
    assert set(firsts) == {"xx", "yy"}
    assert set(project.labels.values_list(FIRST_CELL, flat=True)) == {"right"}
    assert project.labels.filter(swapped=True).count() == firsts["yy"]


def test_sides_stay_put_where_the_task_lacks_them_or_shuffling_is_off(api, make):
    make(PAIR, size=1, max_labels=30)
    make([{**PAIR[0], "shuffle": False}], size=0, slug="q", max_labels=30)
    api.post("/projects/q/tasks", [pair(0, "a", "b")])
    assert not any(lease(api, f"w{n}", slug=slug)["swapped"] for n in range(12) for slug in "pq")


def test_a_liking_for_one_side_is_learned_and_the_items_are_ranked(api, make, staff):
    project, rng = make(PAIR, size=0, routing="fixed", max_labels=4), Random(0)
    api.post("/projects/p/tasks", [pair(n, *rng.sample(sorted(STRENGTH), 2)) for n in range(40)])
    honest = careful(rng)

    def judge(name, held):
        return ("right" if held["swapped"] else "left") if name == "lazy" else honest(name, held)

    work_through(api, project, ["ann", "bo", "cy", "lazy"], judge)
    rows = map(json.loads, b"".join(api.get("/projects/p/skills.jsonl")).splitlines())
    bias = {row["worker"]: row["bias"] for row in rows}
    assert bias["lazy"] < -0.5 < -0.3 < bias["ann"]
    board = api.get("/projects/p/leaderboard").json()
    assert (board[0]["item"], board[-1]["item"]) == ("a", "d")
    assert all(row["low"] < row["score"] < row["high"] for row in board)
    assert re.findall(r'scope="row"><bdi>(\w)', page(staff, project, "leaderboard/").text) == [
        row["item"] for row in board
    ]


def test_given_only_outputs_the_project_asks_most_about_the_closest_items_and_ends(api, make):
    project = make([{**PAIR[0], "comparisons": 100}], size=0, min_labels=1, max_labels=1)
    body = [
        {"item": item, "prompt": f"Prompt {n}", "output": f"By {item}"}
        for item in STRENGTH
        for n in range(60)
    ]
    assert api.post("/projects/p/outputs", body).json() == {"created": 240}
    assert api.post("/projects/p/outputs", body).json() == {"created": 0}
    work_through(api, project, ["ann", "bo", "cy", "di", "ed"], careful(Random(0)))
    made = [
        (task.text, *sorted(project.form.main.items(task.extra))) for task in project.tasks.all()
    ]
    assert len(set(made)) == len(made) <= 100
    met = Counter(items for _, *items in made for items in [tuple(items)])
    assert met["b", "c"] > met["a", "d"]
    assert api.get("/projects/p/progress").json()["status"] == "finished"


def test_outputs_need_a_pair_question(api, project):
    assert api.post("/projects/p/outputs", [{"item": "a", "output": "Hi"}]).status_code == 409
