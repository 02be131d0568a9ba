"""Projects with a row in every table, for the files that later releases must open."""

import io
import json
import zipfile
from operator import itemgetter
from pathlib import Path

from django.core.files.base import ContentFile

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment, Project, Task
from crowdqa.services.people import moderation, recruiting, visits, workers
from crowdqa.services.review import audits, certifications, checking, flags
from crowdqa.services.tasks import tasks
from crowdqa.services.work import practice
from tests.site.helpers import (
    add_labels,
    answer,
    ask,
    fresh,
    new_project,
    run_jobs,
    work,
)
from tests.site.language_models import KEY, run
from tests.stack.chat_server import completion


def labelling_project(owner, **settings):
    project = new_project(
        size=3,
        requester=owner,
        price="0.0125",
        budget=40,
        max_labels=2,
        instructions="Read **this**",
        consent="We keep answers.",
        shown_columns=["x"],
        gold_share=0,
        **settings,
    )
    own = TaskRecord("=own\n", "نص", choices=("a", "b", "c"), gold="b", extra={"x": "1"})
    tasks.add(project=project, records=[own])
    tasks.save(task=Task(project=project, key="cat", file=ContentFile(b"picture", "cat.png")))
    add_labels(
        project, [(0, "imported", "no"), (0, "also imported", "no"), ("=own\n", "imported", "a")]
    )
    flags.add(assignment=ask(project, "ann", among=["1"]), reason="unclear", note="Both?")
    for name, key in (("ann", "2"), ("ann", "cat"), ("bo", "1")):
        answer(ask(project, name, among=[key]), "yes")
    moderation.exclude(workers=project.workers.get(name="bo").alone())
    study = recruiting.invite(project=project, completion_code="A", screen_out_code="B", quota=1)
    submission = visits.Submission("pid", "study", "session")
    visitor = visits.begin(invitation=study, submission=submission, worker=None, consents=True)
    visits.end(visit=visitor.visits.get())
    run_jobs(project)
    audits.start(project=project, size=1)
    checking.answer(
        item=audits.unanswered(audits.under_way(project)).first(), choice="no", user=owner
    )
    run_jobs(project)
    certifications.start(project=project, accuracy=0.9, risk=0.05)
    return fresh(project)


def form_project(api, server):
    """All that the first release lacked. `server` is a mock language model's."""

    def send(method, path, body=None):
        response = getattr(api, method)(path if path[0] == "/" else f"/projects/f/{path}", body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    questions = [
        {"name": "spam", "kind": "choice", "choices": ["no", "yes"]},
        {"name": "topics", "kind": "multi", "choices": ["price", "delivery"]},
        {"name": "stars", "kind": "rating", "choices": ["1", "2", "3"]},
        {"name": "better", "kind": "pair"},
        {"name": "why", "kind": "text", "required": False},
    ]
    said = {"spam": "yes", "topics": ["price"], "stars": "2", "better": "left"}
    send("post", "/projects", {"slug": "f", "questions": questions, "price": "0.00000125"})
    send("patch", "/projects/f", {"instructions": "Second thoughts"})
    sides = {"left": "A", "right": "B"}
    send("post", "tasks", [{"id": n, "text": f"Post {n}", "extra": sides} for n in range(6)])
    send("patch", "tasks/0", {"gold_answers": said, "practice": True, "explanation": "Because"})
    send("patch", "tasks/1", {"gold_answers": {"topics": []}, "priority": 2})
    project = Project.objects.get(slug="f")
    learner, task = workers.named(project=project, name="a"), project.tasks.get(key="0")
    practice.answer(worker=learner, task=task, answers=dict(enumerate(said.values())))

    noted = {**said, "why": "=نص"}
    send(
        "post",
        "labels",
        [{"task": n, "worker": w, "answers": noted} for n in "1234" for w in "abc"],
    )
    send("post", "worker-merges", {"worker": "c", "into": "b"})
    send("post", "worker-links", {"worker": "a"})
    send("post", "relabellings", {"tasks": ["4"]})
    shares = {"model": "small", "probabilities": {"no": 0.25, "yes": 0.75}}
    send("post", "predictions", [{"task": n, **shares} for n in "2345"])
    server.answer = lambda _: completion(said)
    given = {"endpoint": server.url, "model": "large", "key": KEY, "limit": 1, "every_task": True}
    send("post", "language-models", {**given, "input_price": 1, "output_price": 2})
    run(project.language_models.get())
    run_jobs(project)

    record = send("post", "certifications", {"accuracy": 0.9})
    own = f"certifications/{record['id']}"
    while record["next"]:
        record = send("post", f"{own}/answers", {"task": record["next"][0]["id"], "label": "yes"})
    send("post", f"{own}/issue", {})
    send("post", "outputs", [{"item": item, "prompt": "Hi", "output": f"{item}!"} for item in "xy"])
    run_jobs(project)
    return fresh(project)


def aptitude_project(owner):
    test = new_project("t", 0, kind="test", requester=owner, pass_mark=0.5, time_limit=30)
    tasks.add(project=test, records=[TaskRecord(key, f"{key}?", gold="yes") for key in "abc"])
    while isinstance(ask(test, "cy"), Assignment):
        work(test, "cy")
    run_jobs(test)
    return fresh(test)


def unpacked(data):
    """Read an archive without its slug, rows' numbers, files' names and fitted figures.

    Those are what differs between an archive and that of its restored copy.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        head = json.loads(archive.read("project.json"))
        entries = {
            name.removesuffix(".jsonl"): list(map(json.loads, archive.read(name).splitlines()))
            for name in archive.namelist()
            if name.endswith(".jsonl")
        }
        for task in entries["tasks"]:
            task["file"] = task["file"] and archive.read(f"media/{Path(task['file']).name}")
    for kind in ("task", "worker", "audit", "sample", "certification", "source", "language_model"):
        places = {
            row.pop("number", None): place for place, row in enumerate(entries.get(f"{kind}s", []))
        }
        # Gold has a source too, which is a word.
        for row in (r for rows in entries.values() for r in rows if type(r.get(kind)) is int):
            row[kind] = places[row[kind]]
    for row in (*entries.get("closed", ()), *entries.get("results", ())):
        for name in ("confidence", "details", "final"):
            row.pop(name, None)
    entries.get("results", []).sort(key=itemgetter("task", "question"))
    project = {**head["settings"], "slug": "", "spent": head["spent"]}
    asked = {"questions": head["questions"]} if "questions" in head else {}
    return {"project": [project], **asked, **entries}
