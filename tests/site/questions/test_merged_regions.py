"""A live project buys spans until more won't help, and trusts a model only once it is checked."""

import json

from benchmarks.regions_simulated import CROWDS, LABELS, Crowd, simulate
from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.services.predictions import predictions
from crowdqa.services.tasks import tasks
from tests.site.helpers import ADMIN, add_labels, answer, fresh, new_project, page, run_jobs
from tests.site.helpers import ask as ask_for_task

QUESTION = {"name": "names", "kind": "spans", "choices": LABELS}


def project_of(marked, owner):
    project = new_project(choices=[], questions=[QUESTION], size=0, requester=owner)
    records = [TaskRecord(str(key), task.text) for key, task in marked.tasks.items()]
    tasks.add(project=project, records=records)
    return fresh(project)


def add_answers(project, marked, keys, workers):
    rows = [(k, w, json.dumps(marked.tasks[k].answers[w])) for k in keys for w in workers]
    add_labels(project, rows)
    run_jobs(project)


def results(api):
    rows = api.get("/projects/p/consensus?limit=1000").json()["results"]
    return sorted(rows, key=lambda row: int(row["task"]))


def test_a_worker_is_sent_where_the_others_differ_and_buying_then_stops(api, owner):
    marked = simulate("spans", Crowd(0, 0, 0, 0, workers=4), tasks=40, labels=4)
    doubtful = max(marked.tasks, key=lambda key: len(marked.truth[key]))
    marked.tasks[doubtful].answers[0] = []
    project = project_of(marked, owner)
    add_answers(project, marked, marked.tasks, [0, 1])
    assert [row["task"] for row in results(api) if not row["closed"]] == [str(doubtful)]

    for worker in (2, 3):
        if not results(api)[doubtful]["closed"]:
            lease = ask_for_task(project, str(worker))
            assert lease.task.key == str(doubtful)
            answer(lease, marked.truth[doubtful])
            run_jobs(project)
    found = results(api)
    assert all(row["closed"] for row in found)
    assert [row["label"] for row in found] == marked.truth
    assert all(one["confidence"] > 0.8 for one in found[doubtful]["answers"]["names"]["regions"])


def test_a_models_spans_close_tasks_only_after_people_bear_them_out(api, owner, staff):
    crowd = CROWDS["careful"]._replace(misses=0.02, wrong_edges=0.02, wrong_labels=0.01, workers=3)
    marked = simulate("spans", crowd, tasks=200, labels=3, regions=1)
    project = project_of(marked, owner)
    said = [PredictionRecord(str(key), "tagger", own) for key, own in enumerate(marked.truth)]
    predictions.add(project=project, records=said)
    run_jobs(project)
    assert not any(row["closed"] for row in results(api))

    for _ in range(6):
        waiting = project.consensuses.filter(is_check=True, labels=0)
        if keys := [int(key) for key in waiting.values_list("task__key", flat=True)]:
            add_answers(project, marked, keys, [0, 1, 2])
    alone = [row for row in results(api) if not row["labels"]]
    assert sum(row["closed"] == "models" for row in alone) > 30
    assert all(row["label"] == marked.truth[int(row["task"])] for row in alone)
    assert "tagger" in page(staff, project, "models/").text
    task = project.tasks.get(key=alone[0]["task"])
    for url in (f"task/{task.pk}/change/", f"project/{project.pk}/review/{task.pk}/"):
        assert staff.get(f"{ADMIN}/{url}").status_code == 200
