import json
from io import StringIO

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from crowdqa import host
from crowdqa.models import Project
from crowdqa.services.transfer import staging
from tests.formats.test_predictions import ANNOTATED, choices
from tests.site.helpers import ADMIN, Forms, choices_of, fresh

FILE = "task,model,label,confidence\n0,m,yes,0.9\n1,m,No,\n0,n,no,\n"


def send(api, content, route="imports", **options):
    file = SimpleUploadedFile("said.csv", content.encode())
    return api.client.post(f"/api/v1/projects/p/{route}", {"file": file}, query_params=options)


def stored(project):
    return sorted(project.predictions.values_list("task__key", "source__name", "cell"))


@pytest.mark.parametrize("batch", [2000, 2])
def test_a_file_goes_in_once_however_large(api, project, monkeypatch, batch):
    monkeypatch.setattr(staging, "LABELS", batch)
    assert "Predictions added: 3." in send(api, FILE).json()["message"]
    assert "Predictions" not in send(api, FILE).json()["message"]
    assert stored(project) == [("0", "m", "yes"), ("0", "n", "no"), ("1", "m", "no")]
    assert not project.workers.exists()


def test_the_preview_says_what_the_import_does(api, project):
    send(api, FILE)
    edited = FILE.replace("0,m,yes", "0,m,no") + "2,m,yes,\n3,m,maybe,\n9,m,no,\n"
    preview = send(api, edited, "imports/preview").json()
    counts = {"new": 1, "changed": 1, "unchanged": 2, "kept": 0, "refused": 2}
    assert (preview["counts"]["predictions"], preview["models"]) == (counts, {"m": 5, "n": 1})
    assert [problem[:12] for problem in preview["problems"]] == ["Row 7, task:", "Row 6, label"]
    assert send(api, edited).status_code == 422
    assert len(stored(project)) == 3
    done = send(api, edited, skip_refused=True, fingerprint=preview["fingerprint"]).json()
    assert "Predictions added: 1. Predictions replaced: 1." in done["message"]


def test_in_the_admin(staff, project):
    file = SimpleUploadedFile("run 2.csv", b"id,no,yes\n0,0.2,0.8\n")
    path = f"{ADMIN}/project/{project.pk}/import/?expect=predictions"
    preview = staff.post(path, {"file": file}, follow=True)
    assert "yes (80.0%)" in preview.text
    staff.post(preview.redirect_chain[-1][0], Forms(preview.text).data)
    assert stored(project) == [("0", "run 2", "yes")]


def test_the_command_makes_a_project_of_predictions(tmp_path):
    (file := tmp_path / "said.csv").write_text(FILE)
    call_command("crowdqa_import", "new", file, "--create", "--dry-run", stdout=(out := StringIO()))
    assert "new prediction of 'n' on '0'" in out.getvalue()
    file.write_text(FILE.replace("No", "no"))
    call_command("crowdqa_import", "new", file, "--create")
    project = Project.objects.get(slug="new")
    assert (choices_of(project), project.tasks.count(), len(stored(project))) == (
        ["no", "yes"],
        2,
        3,
    )


def test_a_bad_prediction_in_a_tools_export_stops_nothing_else(api, project):
    predicted = [{"model_version": v, "result": choices(v)} for v in ("yes", "unheard of")]
    annotations = [ANNOTATED[0] | {"result": choices("no")}]
    task = {"id": 7, "data": {"text": "Hi"}, "annotations": annotations, "predictions": predicted}
    assert "Refused and left out: 1." in send(api, json.dumps([task])).json()["message"]
    assert (stored(project), project.labels.get().assisted) == ([("7", "yes", "yes")], True)


def test_the_api(api, project):
    said = [{"task": 0, "model": "org/m-1.5", "probabilities": {"yes": 0.8}}]
    assert api.post("/projects/p/predictions", said).json() == {"created": 1, "changed": 0}
    assert api.post("/projects/p/predictions", said).json() == {"created": 0, "changed": 0}
    refusal = api.post("/projects/p/predictions", [*said, {"task": 1, "model": "m", "label": "?"}])
    assert (refusal.status_code, "not one of the choices" in refusal.text) == (422, True)
    api.patch("/projects/p/models/org/m-1.5", {"retired": True, "cost": "0.00002"})
    [model] = api.get("/projects/p/models").json()["results"]
    assert (model["retired"], model["cost"], model["predictions"]) == (True, 0.00002, 1)
    assert api.patch("/projects/p/models/org/m-1.5", {"cost": -1}).status_code == 422


def test_a_host_may_give_numpys_numbers(project):
    shares = dict(zip(choices_of(project), np.float32([0.25, 0.75]), strict=True))
    said = host.NewPrediction(task="0", model="m", probabilities=shares)
    assert [host.post_predictions("p", [said]) for _ in range(2)] == [1, 0]
    host.retire_model("p", "m")
    assert (stored(project), project.predictions.counted().count()) == ([("0", "m", "yes")], 0)


@pytest.mark.parametrize(("on_edit", "left"), [("keep", 3), ("relabel", 1)])
@pytest.mark.parametrize("by_file", [False, True])
def test_an_edit_must_say_what_becomes_of_predictions(api, project, on_edit, left, by_file):
    def edit(**how):
        if by_file:
            return send(api, "id,text\n0,Other\n", **how)
        return api.patch("/projects/p/tasks/0", {"text": "Other", **how})

    send(api, FILE)
    assert "labels or predictions" in edit().text
    assert edit(on_edit=on_edit).status_code < 300
    assert len(stored(fresh(project))) == left
