"""The learner on vectors: the site's real encoder, and users' own."""

import io
import re
from itertools import product

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crowdqa.embeddings import DEFAULT_ENCODER, Encoder, model_files
from crowdqa.formats import TaskRecord
from crowdqa.models import Consensus, Training, Vector, VectorSet
from crowdqa.services import projects
from crowdqa.services.fitting import embedding, job, text_training
from crowdqa.services.predictions import vectors
from crowdqa.services.reports import learner as reports
from crowdqa.services.reports import remaining
from crowdqa.services.tasks import tasks
from crowdqa.services.transfer import archives
from inference.learner import storage
from tests.site.helpers import ADMIN, add_labels, ask, fresh, new_project, page, results

pytestmark = pytest.mark.slow

TEXTS = [
    "My card has not arrived.",
    "The match ended in a draw.",
    "My card has not arrived!",
    "I am still waiting for my card.",
    "word " * 300,
]
SIZE = 150
TRUTH = np.arange(SIZE) % 3
CHOICES = ["a", "b", "c"]
OWN = 100 * (np.eye(3, 16)[TRUTH] + 0.15 * np.random.default_rng(0).normal(size=(SIZE, 16)))


@pytest.fixture
def encoded(settings, monkeypatch):
    """Give the site its real encoder, and return the list of the texts that it has read."""
    settings.CROWDQA = {**settings.CROWDQA, "ENCODER": DEFAULT_ENCODER}
    read, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, texts, *a: read.extend(texts) or encode(self, texts, *a)
    )
    return read


@pytest.fixture
def texts(owner):
    project = new_project(size=0, requester=owner)
    records = [TaskRecord(str(n), text) for n, text in enumerate(TEXTS)]
    tasks.add(project=project, records=[*records, TaskRecord("blank")])
    return fresh(project)


def catch_up(project):
    Training.objects.update(locked_until=None)
    job.catch_up(project_id=project.pk)


def press(staff, project, **data):
    return staff.post(f"{ADMIN}/project/{project.pk}/learner/change/", data, follow=True).text


def give(api, rows=OWN):
    body = [{"task": str(n), "vector": row.tolist()} for n, row in enumerate(rows)]
    return api.post("/projects/p/vectors", body)


def keys(api, query):
    return [row["id"] for row in api.get(f"/projects/p/tasks?{query}").json()["results"]]


def test_each_text_is_encoded_once_and_only_after_the_learner_is_switched_on(
    encoded, texts, staff, api, monkeypatch
):
    catch_up(texts)
    assert (encoded, embedding.due()) == ([], [])
    assert (
        f"fetch the sentence encoder {DEFAULT_ENCODER} (24 MB"
        in page(staff, texts, "learner/").text
    )

    assert "is being prepared" in press(staff, texts, on="0")
    monkeypatch.setattr(embedding, "_TEXTS_AT_ONCE", 2)
    monkeypatch.setattr(embedding, "_TURN_SECONDS", 0)
    assert embedding.run(project_id=texts.pk)
    assert "has read 2 of 6 texts" in page(staff, texts, "learner/").text
    assert text_training.due() == []
    catch_up(texts)
    assert encoded == TEXTS
    assert len(Vector.objects.first().numbers) == 2 * 384
    assert "1 of 5 texts is longer than the 256 tokens" in page(staff, texts, "learner/").text

    encoded.clear()
    tasks.update(task=texts.tasks.get(key="1"), text="The match was called off.")
    tasks.update(task=texts.tasks.get(key="0"), priority=1)
    tasks.add(project=texts, records=[TaskRecord("blank", "Filled in."), TaskRecord("9", "New.")])
    catch_up(texts)
    assert encoded == ["The match was called off.", "Filled in.", "New."]
    state = api.get("/projects/p/learner").json()["vectors"]
    assert (state["source"], state["done"], state["busy"]) == ("encoder", 7, False)


def test_a_text_that_is_edited_while_it_is_read_is_read_again(encoded, texts, monkeypatch):
    encode = Encoder.encode

    def edit_meanwhile(*args):
        tasks.update(task=texts.tasks.get(key="1"), text=TEXTS[0])
        return encode(*args)

    monkeypatch.setattr(Encoder, "encode", edit_meanwhile)
    projects.update(project=texts, text_model="classifier")
    catch_up(texts)
    catch_up(texts)
    first, second = Vector.objects.order_by("pk")[:2]
    assert (second.task.key, bytes(second.numbers)) == ("1", bytes(first.numbers))


def test_an_encoder_that_fails_is_explained_and_a_new_one_replaces_the_vectors(
    encoded, texts, staff, settings, tmp_path
):
    projects.update(project=texts, text_model="classifier")
    settings.CROWDQA = {**settings.CROWDQA, "ENCODER": str(folder := tmp_path / "encoder")}
    catch_up(texts)
    shown = page(staff, texts, "learner/").text
    assert "is not a folder" in shown
    assert "words and characters for now" in shown
    assert (embedding.due(), bool(Training.objects.get().trained_at)) == ([], True)

    files = model_files.locate(DEFAULT_ENCODER)
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "model.onnx").symlink_to(files.weights)
    (folder / "tokenizer.json").symlink_to(files.tokenizer)
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    press(staff, texts, retry="")
    catch_up(texts)
    before = bytes(Vector.objects.first().numbers)
    assert "is not a folder" not in page(staff, texts, "learner/").text

    settings.CROWDQA = {**settings.CROWDQA, "ENCODER": DEFAULT_ENCODER}
    catch_up(texts)
    assert (encoded, Vector.objects.count()) == (2 * TEXTS, 5)
    assert bytes(Vector.objects.first().numbers) != before


def test_similar_tasks_and_near_duplicates_with_other_results_are_found(encoded, texts, api, staff):
    projects.update(project=texts, text_model="classifier")
    add_labels(texts, [(0, "ann", "yes"), (1, "ann", "no"), (2, "ann", "yes")])
    catch_up(texts)
    assert (keys(api, "duplicates=any"), keys(api, "duplicates=differ")) == (["0", "2"], [])
    tasks.set_gold(task=texts.tasks.get(key="2"), question_id=0, cell="no")
    catch_up(texts)
    assert keys(api, "duplicates=differ") == ["0", "2"]
    [link] = re.findall(r'"([^"]*duplicates=differ)"', page(staff, texts, "learner/").text)
    assert TEXTS[2] in staff.get(link).text
    listed = page(staff, texts, "tasks/?similar=3").text
    assert listed.index(TEXTS[3]) < listed.index(TEXTS[2]) < listed.index(TEXTS[1])
    refused = api.get(f"/projects/{texts.slug}/tasks?not_similar=gone")
    assert "no task 'gone'" in refused.json()["detail"][0]["msg"]
    pane = page(staff, texts, f"tasks/?open={texts.tasks.get(key='0').pk}").text
    assert "Find similar" in pane
    assert "A near duplicate has another result" in pane


@pytest.mark.parametrize(
    ("spec", "answers"),
    [
        ({"choices": CHOICES}, CHOICES),
        ({"kind": "multi", "choices": CHOICES}, ["a", "a|b", "c"]),
        ({"kind": "rating", "choices": CHOICES}, CHOICES),
        ({"kind": "rating", "low": 0, "high": 100}, ["10", "50", "90"]),
    ],
)
def test_every_kind_learns_pictures_from_own_vectors(owner, api, spec, answers):
    questions = [{"name": "label", "text_model": "classifier", **spec}]
    project = projects.create(slug="p", name="p", requester=owner, questions=questions)
    pictures = [TaskRecord(str(n), image=f"https://example.org/{n}.png") for n in range(SIZE)]
    tasks.add(project=project, records=pictures)
    assert give(api).json() == {"stored": SIZE, "missing": 0}
    add_labels(project, [(n, w, answers[TRUTH[n]]) for n, w in product(range(90), "xy")])
    catch_up(project)
    question, found = project.form.main, results(project)
    right = [question.agrees(found[str(n)].label, answers[TRUTH[n]]) for n in range(90, SIZE)]
    assert np.mean(right) > 0.7
    assert api.get("/projects/p/consensus").json()["results"][-1]["text_weight"] > 0
    assert storage.loads(api.get("/projects/p/classifier").content).encoder == ""


def test_own_vectors_and_what_was_learned_outlast_a_rename_and_a_restore(owner, api, tmp_path):
    project = new_project(size=SIZE, requester=owner, choices=CHOICES, text_model="classifier")
    give(api)
    assert api.get("/projects/p/classifier").status_code == 409
    add_labels(project, [(n, w, CHOICES[TRUTH[n]]) for n, w in product(range(90), "xy")])
    catch_up(project)
    projects.update(project=project, rename_choices={"a": "first"})
    assert set(project.predictions.values_list("cell", flat=True)) == {"first", "b", "c"}
    catch_up(project)
    assert storage.loads(api.get("/projects/p/classifier").content).names == ["first", "b", "c"]

    (path := tmp_path / "p.zip").write_bytes(b"".join(archives.chunks(fresh(project))))
    copy = archives.restore(path=path, slug="copy")
    assert copy.predictions.count() == SIZE
    catch_up(copy)
    loaded = vectors.load(copy, 16, lambda: None).vectors
    assert np.allclose(loaded, OWN / np.abs(OWN).max(), atol=1e-3)
    assert copy.classifiers.exists()
    projects.delete(project=copy)
    assert Vector.objects.count() == SIZE


def test_the_checks_judge_it_and_the_forecast_counts_on_it(owner, api, staff):
    project = new_project(size=SIZE, requester=owner, choices=CHOICES, text_model="classifier")
    give(api)
    add_labels(project, [(n, w, CHOICES[TRUTH[n]]) for n, w in product(range(60), "xy")])
    catch_up(project)
    left = api.get("/projects/p/learner").json()["open"]
    assert left["waiting"] > left["unsure"]
    assert 0 < remaining.of(project).labels_needed < 2 * (SIZE - 60 - left["waiting"] / 2)

    checks = [int(task.key) for task in project.tasks.filter(consensus__is_check=True)]
    add_labels(project, [(n, w, CHOICES[TRUTH[n]]) for n, w in product(checks, "xy")])
    catch_up(project)
    [one] = reports.learners(fresh(project))
    assert (one.latest.agreed, one.latest.answered) == (len(checks), len(checks))
    assert one.quality["texts"] == len(set(range(60)) - set(checks))
    assert "accuracy against the number of labels" in page(staff, project, "overview/").text

    before = set(project.predictions.values_list("task", "confidence"))
    rest = [int(task.key) for task in project.tasks.filter(consensus__closed="")]
    add_labels(project, [(n, w, CHOICES[TRUTH[n]]) for n, w in product([0, *rest], "uvw")])
    catch_up(project)
    assert api.get("/projects/p/progress").json()["status"] == "finished"
    assert len(reports.learners(fresh(project))[0].history) == len(one.history) + 1
    assert set(project.predictions.values_list("task", "confidence")) == before

    first = api.get("/projects/p").json()["questions"]
    api.patch("/projects/p", {"questions": [*first, {"name": "urgent", "choices": ["no", "yes"]}]})
    catch_up(project)
    assert api.get("/projects/p/learner").json()["open"]["waiting"] == 0
    assert "Tasks still need people for “<bdi>urgent" in page(staff, project, "learner/").text


def test_the_first_tasks_are_spread_over_the_data(owner, api):
    choices, group = list(map(str, range(20))), np.arange(400) // 20
    project = new_project(size=400, requester=owner, choices=choices, text_model="classifier")
    give(api, np.eye(20)[group] + 0.05 * np.random.default_rng(0).normal(size=(400, 20)))
    catch_up(project)
    first = Consensus.objects.filter(need__gt=1).order_by("-need")
    chosen = [int(key) for key in first.values_list("task__key", flat=True)]
    assert len(set(group[chosen[:20]])) == 20  # Twenty tasks at random would find 13 groups.
    assert {int(ask(project, f"w{number}").task.key) for number in range(15)} <= set(chosen)


def test_wrong_vectors_are_refused_whole_and_own_ones_follow_their_tasks(project, api, staff):
    assert "no task '4'" in give(api, OWN[:5]).text
    assert not VectorSet.objects.filter(own=True).exists()
    np.save(file := io.BytesIO(), OWN[:4])
    upload = SimpleUploadedFile("v.npy", file.getvalue())
    assert "4 of 4 tasks have a vector of yours" in press(staff, project, file=upload)
    assert "must be in a Parquet file" in press(staff, project, file=SimpleUploadedFile("v", b"x"))
    assert "first remove the old vectors" in give(api, OWN[:4, :5]).text

    add_labels(project, [(0, "ann", "no")])
    tasks.update(task=project.tasks.get(key="0"), text="Mended", on_edit="keep")
    tasks.update(task=project.tasks.get(key="1"), text="Another thing")
    assert sorted(Vector.objects.values_list("task__key", flat=True)) == ["0", "2", "3"]
    assert api.delete("/projects/p/vectors").status_code == 204
    assert give(api, OWN[:2, :5]).json() == {"stored": 2, "missing": 2}
