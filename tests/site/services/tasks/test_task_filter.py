"""The one filter: what each condition takes, and that it takes the same everywhere."""

import csv
import io
from urllib.parse import urlencode

import pytest
from django.utils import timezone

from crowdqa.models import Project
from crowdqa.services.errors import InvalidError
from crowdqa.services.people import moderation
from crowdqa.services.tasks.task_filter import TaskFilter
from tests.site.helpers import content, fresh, listed, run_jobs

P = "/projects/f"
QUESTIONS = [
    {
        "name": "topic",
        "kind": "choice",
        "choices": ["Bill / Refund", "Bill / Tax", "Bills", "Post"],
    },
    {"name": "tags", "kind": "multi", "choices": ["a", "ab", "c++"]},
    {"name": "stars", "kind": "rating", "choices": ["poor", "fair", "good"]},
    {"name": "size", "kind": "rating", "low": 0, "high": 100},
    {"name": "names", "kind": "spans", "choices": ["PER", 'a "b"']},
    {"name": "why", "kind": "text", "required": False},
]
TASKS = {
    "t0": ("Ann wants 100% back", {"lang": "de", "n": "9", "day": "2026-03-01T10:00"}),
    "t1": ("Élan paid tax", {"lang": "fr", "n": "10", "day": "2026-03-02"}),
    "t2": ("Bob sent a_b", {"lang": "de", "n": 'many "é" \\ (x)\n'}),
    "t3": ("Nobody looked", {}),
}
SAID = {
    "t0": ("Bill / Refund", ["a", "c++"], "poor", 9, [{"start": 0, "end": 3, "label": "PER"}]),
    "t1": ("Bill / Tax", ["ab"], "fair", 50, [{"start": 0, "end": 4, "label": 'a "b"'}]),
    "t2": ("Bills", [], "good", 90, []),
}
TODAY = object()
# Each condition, with the digits of the tasks that it takes.
TAKES = [
    ({}, "0123"),
    ({"result": "Bill"}, "01"),
    ({"result.topic": "bill / tax"}, "1"),
    ({"result": ["Bills", "Bill / Tax"]}, "12"),
    ({"not_result": "Bill"}, "23"),
    ({"result": ""}, "3"),
    ({"not_result": ""}, "012"),
    ({"result.tags": "a"}, "0"),
    ({"result.tags": "c++"}, "0"),
    ({"result.tags": "c++|a"}, "0"),
    ({"result.tags": "[]"}, "2"),
    ({"min_result.stars": "fair"}, "12"),
    ({"below_result.stars": "fair"}, "0"),
    ({"max_result.size": "60"}, "01"),
    ({"min_score.size": "70"}, "2"),
    ({"result.names": "PER"}, "0"),
    ({"result.names": 'a "b"'}, "1"),
    ({"result.names": "[]"}, "2"),
    ({"said": "Post"}, "2"),
    ({"said": "Post", "worker": "ann"}, ""),
    ({"said": "Post", "worker": "cy"}, "2"),
    ({"not_said": "Post", "worker": "cy"}, "01"),
    ({"said.names": "PER"}, "0"),
    ({"contains_said.why": "UNSURE"}, "2"),
    ({"worker": "dee"}, "0"),
    ({"not_worker": "dee", "said": "Bill"}, "1"),
    ({"predicted": "Post"}, "1"),
    ({"predicted": "Post", "model": "small"}, ""),
    ({"model": "small"}, "01"),
    ({"disagreement": "workers"}, "2"),
    ({"disagreement.size": "workers"}, ""),  # 90 and 91 are near enough.
    ({"disagreement": "models"}, "1"),
    ({"disagreement": "models", "model": "small"}, ""),
    ({"below_agreement.topic": "0.5"}, "2"),
    ({"min_agreement": "1"}, "01"),
    ({"min_confidence": "0"}, "012"),
    ({"min_confidence.stars": "1"}, "1"),
    ({"below_confidence.stars": "1"}, "02"),
    ({"min_difficulty": "-9"}, "012"),
    ({"gold.stars": "fair"}, "1"),
    ({"rests_on.stars": "gold"}, "1"),
    ({"state": "open"}, "3"),
    ({"state.stars": "gold"}, "1"),
    ({"state.topic": "open"}, "3"),
    ({"review.topic": "any"}, "2"),
    ({"review.tags": "any"}, ""),
    ({"below_confidence": "1"}, "012"),
    ({"closed_only": "true"}, "012"),
    ({"min_labels": "4"}, "0"),
    ({"labels": "0"}, "3"),
    ({"min_priority": "1"}, "1"),
    ({"search": "éLAN"}, "1"),
    ({"search": "0%"}, "0"),
    ({"search": "a_"}, "2"),
    ({"search": "many"}, "2"),
    ({"search": '"é" \\ (X)\n'}, "2"),
    ({"search": "lang"}, ""),
    ({"not_search": "many"}, "013"),
    ({"id": ["t0", "t3"]}, "03"),
    ({"extra.lang": "de", "result": "Bill"}, "0"),
    ({"extra": "lang=fr"}, "1"),
    ({"extra.lang": ""}, "3"),
    ({"min_extra.n": "9.5"}, "1"),
    ({"max_extra.day": "2026-03-01"}, "0"),
    ({"added": TODAY}, "0123"),
    ({"below_added": "2020-01-01"}, ""),
    ({"min_labelled": "2020-01-01T00:00Z", "worker": "dee"}, "0"),
    ({"min_changed": "2020-01-01"}, "0123"),
]


def sent(response):
    assert response.status_code < 300, response.content


@pytest.fixture
def varied(api):
    settings = {"questions": QUESTIONS, "routing": "fixed", "max_labels": 3, "auto_pause": False}
    sent(api.post("/projects", {"slug": "f", **settings}))
    tasks = [{"id": key, "text": text, "extra": extra} for key, (text, extra) in TASKS.items()]
    sent(api.post(f"{P}/tasks", tasks))
    names = [question["name"] for question in QUESTIONS]
    labels = [
        {"task": key, "worker": worker, "answers": dict(zip(names, said, strict=False))}
        for key, said in SAID.items()
        for worker in ("ann", "bo", "cy")
    ]
    labels[-1]["answers"] |= {"topic": "Post", "size": 91, "why": "I am unsure"}
    sent(api.post(f"{P}/labels", [*labels, {**labels[0], "worker": "dee"}]))
    sent(api.patch(f"{P}/tasks/t1", {"gold_answers": {"stars": "fair"}, "priority": 2}))
    predicted = [("t0", "small", "Bill / Refund"), ("t1", "small", "Bill / Tax")]
    rows = [*predicted, ("t1", "large", "Post")]
    sent(api.post(f"{P}/predictions", [{"task": t, "model": m, "label": a} for t, m, a in rows]))
    run_jobs(project := Project.objects.get(slug="f"))
    return fresh(project)


def digits(keys):
    return "".join(sorted({key[1] for key in keys}))


def test_each_condition_takes_the_same_tasks_everywhere(api, staff, varied):
    wrong = {}
    for conditions, expected in TAKES:
        today = str(timezone.localdate(varied.tasks.first().added_at))
        query = urlencode({k: today if v is TODAY else v for k, v in conditions.items()}, True)
        tasks = TaskFilter.parse(varied, query)
        assert TaskFilter.parse(varied, str(tasks)) == tasks
        labels = content(api.get(f"{P}/labels.csv?{urlencode({'filter': query})}"))
        found = {
            digits(row["id"] for row in api.get(f"{P}/tasks?{query}").json()["results"]),
            digits(row["task"] for row in api.get(f"{P}/consensus?{query}").json()["results"]),
            digits(listed(staff, varied, query)),
            digits(row["task"] for row in csv.DictReader(io.StringIO(labels.decode("utf-8-sig"))))
            + "3" * ("3" in expected),  # It has no labels.
        }
        if found != {expected}:
            wrong[query] = found
    assert wrong == {}


def test_what_is_not_known_is_refused_with_its_cause(api, staff, varied):
    refused = {
        "colour=red": "'colour' is not a filter",
        "min_score=1": "'topic' has no score",
        "labels.x=1": "is not a filter",
        "review.tags=flagged": "a reason for a whole task",
        "min_state=open": "Use state or not_state",
        "confidence=1": "Use below_confidence",
        "result.tone=x": "'tone' is not one of the questions",
        "result=Bil": "'Bil' is not one of the choices",
        "result.names=LOC": "'LOC' is not one of the choices",
        "result.why=x": "Only workers' own answers",
        "min_result.stars=great": "not one of the choices",
        "min_result.size=big": "not a number",
        "extra.colour=red": "'colour' is not one of the columns",
        "worker=eve": "no worker 'eve'",
        "model=huge": "not one of the models",
        "state=shut": "'shut' is not one of",
        "below_confidence=90": "from 0 to 1",
        "labels=nan": "not a number",
        "added=yesterday": "not a day",
        "view=none": "no saved view",
        "search=%00": "no text",
    }
    for query, cause in refused.items():
        with pytest.raises(InvalidError, match=cause):
            TaskFilter.parse(varied, query)
        for route in ("tasks", "consensus", "labels.csv", "review", "flags"):
            assert api.get(f"{P}/{route}?{query}").status_code == 422, (route, query)
        page = staff.get(f"/admin/crowdqa/project/{varied.pk}/tasks/?{query}")
        assert (page.status_code, "data-task" in page.text) == (400, False)


def test_a_view_keeps_its_meaning_through_renames_merges_and_an_erasure(api, varied):
    def taken(query="view=a/b"):
        return digits(row["id"] for row in api.get(f"{P}/tasks?{query}").json()["results"])

    def saved():
        [view] = api.get(f"{P}/views").json()["results"]
        return view["filter"]

    sent(api.put(f"{P}/views/a/b", {"filter": "result=Bill&said.tags=a&worker=dee"}))
    assert (taken(), taken("view=a/b&extra.lang=fr")) == ("0", "")
    assert "already a condition" in api.get(f"{P}/tasks?view=a/b&result=Post").text

    questions = api.get(P).json()["questions"]
    moved = {f"Bill / {name}": f"Money / {name}" for name in ("Refund", "Tax")}
    questions[0] |= {"name": "subject", "rename_choices": moved}
    questions[1] |= {"rename_choices": {"a": "z"}}
    sent(api.patch(P, {"questions": questions}))
    sent(api.post(f"{P}/worker-merges", {"worker": "dee", "into": "bo"}))
    run_jobs(varied)
    assert (saved(), taken()) == ("result.subject=Money&said.tags=z&worker=bo", "0")
    assert taken("worker=dee") == "012"

    moderation.erase(workers=varied.workers.filter(name="bo"))
    assert ("=bo" in saved(), taken()) == (False, "0")
    assert api.delete(f"{P}/views/a/b").status_code == 204
    assert api.get(f"{P}/tasks?view=a/b").status_code == 422


def test_a_view_of_a_label_that_was_removed_does_not_stop_later_edits(api):
    def with_labels(*labels, **more):
        return {"questions": [{"name": "names", "kind": "spans", "choices": labels, **more}]}

    sent(api.post("/projects", {"slug": "f", **with_labels("PER", "ORG")}))
    sent(api.put(f"{P}/views/firms", {"filter": "result=ORG"}))
    sent(api.patch(P, with_labels("PER")))
    sent(api.patch(P, with_labels("PER", rename_choices={"PER": "Person"})))
    assert "'ORG' is not" in api.get(f"{P}/tasks?view=firms").text
