"""What imports and exports do for the first question, they do for any."""

import csv
import io
import json

import pytest
from django.core.files.base import ContentFile

from crowdqa import host
from crowdqa.models import Prediction, Project
from crowdqa.services.transfer import archives, staging
from tests.site.helpers import add_labels, content, new_project, run_jobs

QUESTIONS = [
    {"name": "spam", "kind": "choice", "choices": ["no", "yes"]},
    {"name": "animal", "kind": "choice", "choices": ["cat", "dog"], "text_model": "classifier"},
]
OWN = {"animal": ["owl", "emu", "hen"]}


@pytest.fixture
def project(api):
    assert api.post("/projects", {"slug": "p", "questions": QUESTIONS}).status_code == 201
    return Project.objects.get()


def table(response):
    return list(csv.DictReader(io.StringIO(content(response).decode())))


@pytest.mark.parametrize("at_once", [500, 1], ids=["at once", "in batches"])
def test_a_task_has_its_own_choices_for_a_second_question(api, project, monkeypatch, at_once):
    monkeypatch.setattr(staging, "TASKS", at_once)
    bird = {"id": "bird", "question_choices": OWN, "gold_answers": {"animal": "emu"}}
    assert api.post("/projects/p/tasks", [bird, {"id": "pet"}]).status_code == 201
    shown = api.get("/projects/p/tasks/bird").json()
    assert (shown["choices"], shown["question_choices"]) == (None, OWN)
    label = {"worker": "w", "answers": {"spam": "no", "animal": "owl"}}
    assert api.post("/projects/p/labels", [{"task": "bird", **label}]).status_code == 201
    assert "not one of" in api.post("/projects/p/labels", [{"task": "pet", **label}]).text
    run_jobs(project)
    result = api.get("/projects/p/consensus").json()["results"][0]["answers"]["animal"]
    assert (result["label"], list(result["posterior"])) == ("emu", OWN["animal"])


BIRD = {"id": "bird", "text": "Hoot", "question_choices": OWN, "gold_answers": {"animal": "emu"}}
FILES = {
    "tasks.csv": "id,text,Choices.Animal,gold.animal\nbird,Hoot,owl|emu|hen,Emu\npet,Woof,,dog\n",
    "tasks.jsonl": json.dumps(BIRD) + '\n{"id": "pet", "text": "Woof"}\n',
    "labels.csv": "task,worker,answers.spam,answers.animal,choices.animal,gold.animal\n"
    "bird,a,no,EMU,owl|emu|hen,emu\nbird,b,no,emu,owl|emu|hen,emu\npet,a,no,dog,,\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_own_choices_to_a_second_question(api, project, name):
    for _ in range(2):
        file = ContentFile(FILES[name].encode(), name)
        response = api.client.post("/api/v1/projects/p/imports", {"file": file})
        assert response.status_code == 201, response.text
    assert response.json()["message"].startswith("0 tasks added and 0 updated; 0 labels")
    bird, pet = api.get("/projects/p/tasks").json()["results"]
    assert (bird["question_choices"], bird["gold_answers"]) == (OWN, {"animal": "emu"})
    assert (pet["question_choices"], bird["extra"]) == ({}, {})


def test_own_choices_come_from_a_host_and_travel_in_an_archive(project, tmp_path):
    host.post_tasks("p", [host.NewTask(id="bird", question_choices=OWN)])
    for wrong in ({"animal": "owl"}, {"plant": ["oak", "ash"]}):
        with pytest.raises(host.InvalidError, match=r"question_choices\."):
            host.post_tasks("p", [host.NewTask(id="other", question_choices=wrong)])
    (tmp_path / "p.zip").write_bytes(b"".join(archives.chunks(project)))
    task = archives.restore(path=tmp_path / "p.zip", slug="copy").tasks.get()
    assert task.form.named("animal").allowed == OWN["animal"]


def test_a_second_questions_text_model_has_columns(api, project):
    api.post("/projects/p/tasks", [{"id": "1", "text": "Woof"}])
    answers = {"spam": "no", "animal": "dog"}
    api.post("/projects/p/labels", [{"task": "1", "worker": "w", "answers": answers}])
    run_jobs(project)
    said = {"task": project.tasks.get(), "question": 1, "cell": "dog", "notes": {"weight": 0.5}}
    Prediction.objects.create(project=project, source=project.sources.get(), **said)
    [row] = table(api.get("/projects/p/consensus.csv"))
    assert (row["animal.text_label"], row["animal.text_weight"]) == ("dog", "0.5")
    assert not {"text_label", "spam.text_label"} & row.keys()
    [record] = api.get("/projects/p/consensus").json()["results"]
    assert record["answers"]["animal"]["text_label"] == "dog"
    # The text model is not one of the models that a requester gave.
    assert table(api.get("/projects/p/predictions.csv")) == []
    assert api.get("/projects/p/models").json()["results"] == []


def test_results_stay_small_with_a_thousand_classes(api, owner):
    classes = [f"class number {number}" for number in range(1000)]
    project = new_project(size=20, choices=classes, requester=owner)
    add_labels(project, [(n, w, classes[n + (w == "c")]) for n in range(20) for w in "abc"])
    run_jobs(project)
    data = content(api.get("/projects/p/consensus.csv"))
    assert len(data) < 20 * 500
    assert len(api.get("/projects/p/consensus").content) < 20 * 1000
    for number, row in enumerate(csv.DictReader(io.StringIO(data.decode()))):
        posterior = json.loads(row["posterior"])
        assert next(iter(posterior)) == row["label"] == classes[number]
        assert min(posterior.values()) >= 0.005
