"""A preview says what an import will change, and the import changes that and no more."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from PIL import Image

from crowdqa.services import projects
from crowdqa.services.ledger import money
from crowdqa.services.review import decisions
from crowdqa.services.transfer import staging
from tests.site.helpers import (
    ADMIN,
    Forms,
    answer,
    ask,
    content,
    fresh,
    gold_of,
    new_project,
    results,
    run_jobs,
    said,
)


@pytest.fixture(params=["at once", "in batches"], autouse=True)
def _both_ways(request, monkeypatch):
    if request.param == "in batches":
        monkeypatch.setattr(staging, "TASKS", 1)
        monkeypatch.setattr(staging, "LABELS", 1)


@pytest.fixture
def running(owner):
    """Task 0 has a live answer, and a reviewer has decided task 1."""
    project = new_project(requester=owner, price="0.5", gold_share=0)
    answer(ask(project, "ann", among=["0"]), "yes")
    decisions.decide(task=project.tasks.get(key="1"), answers={0: "yes"}, user=owner)
    run_jobs(project)
    return project


def send(api, data, path="", name="a.csv", **options):
    file = SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
    return api.client.post(
        f"/api/v1/projects/p/imports{path}", {"file": file}, query_params=options
    )


def preview(api, data, **options):
    return send(api, data, "/preview", **options).json()


def counted(found, what):
    return {outcome: count for outcome, count in found["counts"][what].items() if count}


def cells(found, task):
    [row] = [row for row in found["rows"] if row["task"] == task and not row["worker"]]
    return {cell["name"]: (cell["old"], cell["new"]) for cell in row["cells"]}


SHEET = "id,text,gold,batch\n0,Task 0,,\n1,Task 1,no,\n2,Mended,no,7\n3,Task 3,perhaps,\n9,New,,\n"


def test_it_counts_and_samples_each_kind_with_old_beside_new(api, running):
    found = preview(api, SHEET)
    assert counted(found, "tasks") == dict.fromkeys(
        ("new", "changed", "unchanged", "kept", "refused"), 1
    )
    assert cells(found, "2") == {
        "text": ("Task 2", "Mended"),
        "gold": ("", "no"),
        "extra.batch": (None, "7"),
    }
    assert (found["extra_columns"], found["commonest_gold"]) == (["batch"], {"no": 2, "perhaps": 1})
    assert send(api, SHEET).status_code == 422
    message = send(api, SHEET, skip_refused=True).json()["message"]
    assert message.startswith("1 tasks added and 1 updated")
    assert message.endswith("in place of the file's: 1. Refused and left out: 1.")
    assert dict(running.gold.values_list("task__text", "cell")) == {
        "Task 1": "yes",
        "Mended": "no",
    }
    assert counted(preview(api, SHEET), "tasks") == {"unchanged": 3, "kept": 1, "refused": 1}


@pytest.mark.parametrize(
    ("overwrite", "outcome", "stored"), [(False, "kept", "yes"), (True, "changed", "no")]
)
def test_peoples_answers_and_decisions_are_overwritten_only_if_it_is_told_to(
    api, running, overwrite, outcome, stored
):
    data = "task,worker,label,gold\n0,ann,no,\n1,bo,no,no\n"
    found = preview(api, data, overwrite=overwrite)
    assert counted(found, "labels") == {outcome: 1, "new": 1}
    assert counted(found, "tasks") == {outcome: 1, "unchanged": 1}
    assert found["commonest_labels"] == {"no": 2}
    assert send(api, data, overwrite=overwrite, fingerprint=found["fingerprint"]).status_code == 201
    assert (
        said(running.labels.get(worker__name="ann"))
        == gold_of(running.tasks.get(key="1"))
        == stored
    )


@pytest.mark.parametrize(("on_edit", "labels"), [("keep", 1), ("relabel", 0)])
def test_an_edit_of_a_labelled_task_asks(api, running, on_edit, labels):
    data = "task,text,worker,label\n0,Mended,ann,yes\n"
    assert f"on_edit={on_edit}" in send(api, data).json()["detail"][0]["msg"]
    assert running.tasks.get(key="0").text == "Task 0"
    for _ in range(2):  # and a label that was set aside doesn't come back with the same sheet
        assert counted(preview(api, data, on_edit=on_edit), "labels") == {
            "unchanged" if labels else "kept": 1
        }
        assert send(api, data, on_edit=on_edit).status_code == 201
    run_jobs(running)
    assert (results(running)["0"].labels, running.former_labels.count()) == (labels, 1 - labels)
    assert money.cost(running) == 0.5
    assert (ask(running, "ann", among=["0"]) == "waiting") == (on_edit == "keep")


@pytest.mark.parametrize(("on_edit", "labels"), [("keep", 1), ("relabel", 0)])
def test_the_admins_form_and_the_api_ask_the_same(staff, api, running, on_edit, labels):
    url = f"{ADMIN}/task/{running.tasks.get(key='0').pk}/change/"
    asked = staff.post(url, {**Forms(staff.get(url).text).data, "text": "Mended"})
    assert "Label it again" in asked.text
    assert api.patch("/projects/p/tasks/0", {"text": "Other"}).json()["detail"][0]["loc"] == [
        "body",
        "on_edit",
    ]
    assert staff.post(url, {**Forms(asked.text).data, "on_edit": on_edit}).status_code == 302
    assert (running.tasks.get(key="0").text, running.labels.count()) == ("Mended", labels)


def test_a_second_round_of_labels_goes_in_whole(api, running):
    first = "task,worker,label\n2,a,yes\n2,b,yes\n2,c,yes\n"
    send(api, first)
    api.post("/projects/p/relabellings", {"tasks": ["2"]})
    assert counted(preview(api, first), "labels") == {"kept": 3}
    assert counted(preview(api, first, overwrite=True), "labels") == {"new": 3}
    assert "3 labels added" in send(api, first.replace("c,yes", "c,no")).json()["message"]
    assert (
        api.post("/projects/p/labels", [{"task": "2", "worker": "c", "label": "yes"}]).json()[
            "changed"
        ]
        == 1
    )


def test_a_sheet_of_answers_leaves_the_tasks_texts_alone(api, running):
    data = "annotator,2,3,99\ncy,no,yes,no\ndi,no,yes,yes\n"
    assert counted(preview(api, data), "tasks") == {"unchanged": 2, "refused": 1}
    send(api, data, skip_refused=True)
    assert (running.tasks.get(key="2").text, running.labels.count()) == ("Task 2", 5)


def test_an_answer_to_the_old_text_is_not_a_label_of_the_new(api, running):
    lease = api.post("/projects/p/assignments", {"worker": "bo", "among": ["2"]}).json()
    assert send(api, "id,text\n2,Mended\n").status_code == 201
    assert api.put(f"/assignments/{lease['id']}/label", {"label": "no"}).status_code == 404
    assert (fresh(running).ledger.spent, ask(running, "bo", among=["2"]).task.text) == (1, "Mended")


def test_a_shown_column_is_content_and_new_choices_must_hold_kept_labels(api, running):
    send(api, "id,text,side\n0,Task 0,left\n")
    projects.update(project=running, shown_columns=["side"])
    assert preview(api, "id,side\n0,right\n")["edits_with_labels"] == 1
    data = '{"id": "0", "text": "Task 0", "choices": ["a", "b"]}'
    assert "can't be kept" in preview(api, data, name="a.jsonl", on_edit="keep")["problems"][0]
    assert send(api, data, name="a.jsonl", on_edit="relabel").status_code == 201
    answer(ask(running, "ann", among=["0"]), "b")
    run_jobs(running)
    assert results(running)["0"].label == "b"


def test_it_says_so_if_the_project_changed_since_the_preview(staff, api, running, owner):
    data = b"id,text,gold\n2,Task 2,no\n"
    url = staff.post(
        f"{ADMIN}/project/{running.pk}/import/", {"file": SimpleUploadedFile("a.csv", data)}
    ).url
    old = {"fingerprint": Forms(staff.get(url).text).data["fingerprint"]}
    answer(ask(running, "bo", among=["2"]), "yes")
    assert preview(api, data)["fingerprint"] == old["fingerprint"]
    api.patch("/projects/p/tasks/2", {"gold": "yes"})
    assert send(api, data, **old).status_code == 409
    again = staff.post(url, old, follow=True).text
    assert "has changed since the preview" in again
    assert gold_of(running.tasks.get(key="2")) == "yes"
    assert (
        "1 updated"
        in staff.post(url, {"fingerprint": Forms(again).data["fingerprint"]}, follow=True).text
    )


def test_a_label_for_an_unknown_task_makes_no_empty_task(api, running):
    data = "task,worker,label\n0,cy,no\ntypo,cy,no\n"
    assert preview(api, data)["problems"] == ["Row 3, task: The project has no task 'typo'."]
    assert counted(preview(api, data), "labels") == {"new": 1, "refused": 1}
    send(api, data, skip_refused=True)
    assert (running.tasks.count(), running.labels.count()) == (4, 2)


def pictures(colour):
    file, picture = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (400, 400), colour).save(picture, "PNG")
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("cat.png", picture.getvalue())
    return file.getvalue(), picture.getvalue()


def test_a_changed_picture_is_shown_beside_the_old_and_replaces_it(api, running):
    (red, _), (blue, blue_picture) = pictures("red"), pictures("blue")
    send(api, red, name="a.zip")
    assert counted(preview(api, red, name="a.zip"), "tasks") == {"unchanged": 1}
    [cell] = preview(api, blue, name="a.zip")["rows"][0]["cells"]
    assert cell["old_picture"] != cell["new_picture"]
    assert all(cell[side].startswith("data:image/png") for side in ("old_picture", "new_picture"))
    send(api, blue, name="a.zip")
    url = api.get("/projects/p/consensus?content=true").json()["results"][-1]["image"]
    assert content(api.client.get(url)) == blue_picture


def test_a_dry_run_gives_the_same(running, tmp_path, capsys):
    (tmp_path / "a.csv").write_text(SHEET)
    with pytest.raises(CommandError, match="Row 5, gold"):
        call_command("crowdqa_import", "p", tmp_path / "a.csv", "--dry-run")
    call_command("crowdqa_import", "p", tmp_path / "a.csv", "--dry-run", "--skip-refused")
    shown = capsys.readouterr().out
    assert "Tasks: 1 new, 1 changed, 1 unchanged, 1 kept, 1 refused." in shown
    assert "text: 'Task 2' -> 'Mended'" in shown
    assert running.tasks.count() == 4
    call_command(
        "crowdqa_import",
        "p",
        tmp_path / "a.csv",
        "--skip-refused",
        "--fingerprint",
        shown.split()[-1],
    )
    assert running.tasks.count() == 5
