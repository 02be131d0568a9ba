"""The order of a form's questions changes no result, no state and no exported value."""

import csv
import io
import json
import random

import pytest

from crowdqa.services.fitting import job
from tests.site.helpers import content, fresh
from tests.site.questions.forms import give

QUESTIONS = [
    {"name": "spam", "kind": "choice", "choices": ["no", "yes"]},
    {"name": "topics", "kind": "multi", "choices": ["price", "fit", "post"]},
    {"name": "harm", "kind": "rating", "choices": ["none", "mild", "bad"]},
    {"name": "why", "kind": "text", "required": False},
    {"name": "tone", "kind": "choice", "choices": ["calm", "angry", "sad"]},
]
SIZE = 12
GOLD = {"0": {"spam": "yes"}, "1": {"tone": "sad", "topics": ["fit"]}, "2": {"harm": "bad"}}


def simulated_labels():
    draw = random.Random(1)

    def any_answers():
        picked = {q["name"]: draw.choice(q.get("choices", ["a", "b"])) for q in QUESTIONS}
        return picked | {"topics": [picked["topics"]]}

    for task in range(SIZE):
        truth = any_answers()
        for worker in ["ann", "bo", "cy", "di", "ed"][: 2 + task % 4]:
            slips = {name: value for name, value in any_answers().items() if draw.random() < 0.3}
            yield task, worker, truth | slips


def fill(api, slug, rows):
    give(api, rows, slug)
    for task, known in GOLD.items():
        edit = api.patch(f"/projects/{slug}/tasks/{task}", {"gold_answers": known})
        assert edit.status_code == 200


def everything(api, project):
    """Return what the project holds and exports, by the names of its questions."""
    job.catch_up(project_id=project.pk)
    project = fresh(project)
    names = {question.id: question.name for question in project.form}

    def download(name):
        return content(api.get(f"/projects/{project.slug}/{name}")).decode("utf-8-sig")

    found = {
        "states": {
            row[0]: row[1:]
            for row in project.consensuses.values_list(
                "task__key", "closed", "review_reason", "confidence", "labels"
            )
        },
        "alphas": {names[row.question]: row.alpha for row in project.summaries.all()},
        "skills": {
            (row["worker"], row["question"]): row
            for row in csv.DictReader(io.StringIO(download("skills.csv")))
        },
    }
    for table in ("consensus", "labels"):
        rows = map(json.loads, download(f"{table}.jsonl").splitlines())
        found[table] = {(row["task"], row.get("worker")): row["answers"] for row in rows}
    assert all(found.values())
    return found


def leaves(value, path=()):
    """Flatten nested values, so that `approx` can compare the numbers in them."""
    if not isinstance(value, dict | list | tuple) or not value:
        return {path: value or None}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, part in parts for at, leaf in leaves(part, (*path, key)).items()}


def test_the_order_of_questions_changes_nothing(api, make):
    rows = list(simulated_labels())
    projects = {
        slug: make(questions, SIZE, slug, auto_pause=False)
        for slug, questions in (("as", QUESTIONS), ("midway", QUESTIONS), ("back", QUESTIONS[::-1]))
    }
    for slug, project in projects.items():
        fill(api, slug, rows[:20])
        job.catch_up(project_id=project.pk)
    reordered = [{"name": question["name"]} for question in QUESTIONS[::-1]]
    assert api.patch("/projects/midway", {"questions": reordered}).status_code == 200
    found = {}
    for slug, project in projects.items():
        give(api, rows[20:], slug)
        found[slug] = leaves(everything(api, project))
    # A task's need of a label is shaken a little at random, to break ties in routing.
    usual, *others = (
        dict(p.consensuses.values_list("task__key", "need")) for p in projects.values()
    )
    assert others == [pytest.approx(usual, rel=0.005)] * 2
    assert found["midway"] == pytest.approx(found["as"], abs=1e-6)
    assert found["back"] == pytest.approx(found["as"], abs=1e-6)
