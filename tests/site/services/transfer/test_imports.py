import io
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from crowdqa.models import Assignment, Project, Upload
from crowdqa.services.background import wakeups
from crowdqa.services.operations import sweep
from crowdqa.services.transfer import staging, uploads
from tests.site.helpers import (
    ask,
    content,
    fresh,
    gold_of,
    new_project,
    picture,
    results,
    run_jobs,
    said,
)
from tests.site.import_page import ImportPage

LABELS = b"Item;Annotator;Answer\n0;ann;Yes \n0;bo;yes\n3;ann;no\n"


def zipped(**entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in entries.items():
            archive.writestr(f"{name}.png", data)
    return file.getvalue()


def upload(staff, project, data, name="file.csv"):
    return staff.post(
        f"/admin/crowdqa/project/{project.pk}/import/", {"file": SimpleUploadedFile(name, data)}
    ).url


def send(api, data, path="imports", name="file.csv"):
    return api.client.post(f"/api/v1/projects/p/{path}", {"file": SimpleUploadedFile(name, data)})


def test_the_admin_previews_before_it_writes_and_a_second_time_adds_nothing(staff, project):
    page = upload(staff, project, LABELS)
    assert "Annotator" in staff.get(page).text
    assert not project.labels.exists()
    assert "0 tasks added and 0 updated; 3 labels added" in staff.post(page, follow=True).text
    assert (
        "0 tasks added and 0 updated; 0 labels added and 0 changed"
        in staff.post(upload(staff, project, LABELS), follow=True).text
    )
    assert sorted(map(said, project.labels.all())) == ["no", "yes", "yes"]
    assert fresh(project).ledger.spent == 0


def test_every_bad_label_is_previewed_with_its_row_and_nothing_is_stored(staff, project):
    page = upload(staff, project, LABELS + b"1;ann;perhaps\n2;ann;never\n")
    problems = staff.get(page).context["preview"].problems
    assert [problem.split(" is not")[0] for problem in problems] == [
        "Row 5, label: 'perhaps'",
        "Row 6, label: 'never'",
    ]
    assert "Nothing was imported. Row 5" in staff.post(page, follow=True).text
    assert (project.tasks.count(), project.labels.count(), project.workers.count()) == (4, 0, 0)


def test_the_admin_asks_whether_plain_labels_are_gold_or_to_be_checked(staff, project):
    data = b"text,label\nFine,yes\nAwful,no\n"
    assert ImportPage(staff, project, data).refusal
    assert ImportPage(staff, project, data).choose("labels to check").preview.labels == 2
    ImportPage(staff, project, data).choose("gold").submit()
    assert gold_of(project.tasks.get(key="Fine")) == "yes"


def test_the_admin_reads_lines_and_names_an_empty_text(staff, owner):
    project = new_project(size=0, requester=owner)
    assert (
        "text of &#x27;t1&#x27; is empty"
        in staff.get(upload(staff, project, b"id,text,gold\nt1,,no\nt2,Hi,no\n")).text
    )
    staff.post(upload(staff, project, b"An owl flew by\nA fox ran off\nNothing\n", "lines.txt"))
    assert project.tasks.count() == 3
    data = b"ann\tAn owl flew by\tno\nbo\tAn owl flew by\tno\n"
    page = ImportPage(staff, project, data, "a.tsv", "labels").set(no_header="on")
    for number, role in enumerate(("worker", "task", "label"), 1):
        page.map(f"column {number}", role)
    page.submit()
    assert project.labels.count() == 2


def test_broken_media_are_listed_and_can_be_left_out(staff, project):
    data = zipped(cat=picture(), cut=picture(99)[:-30], odd=picture(98)[:60])
    page = ImportPage(staff, project, data, "a.zip")
    assert all(name in page.refusal for name in ("cut.png", "odd.png"))
    page.choose("").submit()
    assert [task.key for task in project.tasks.exclude(file="")] == ["cat.png"]


def test_a_tests_key_can_be_one_column(api, owner):
    test = new_project(size=3, kind="test", choices=["A", "B"], requester=owner)
    assert send(api, b"A\nB\nB\n", "imports?expect=gold").status_code == 201
    assert [gold_of(task) for task in test.tasks.order_by("pk")] == ["A", "B", "B"]


def test_a_large_file_goes_to_a_job_that_reports_progress(api, project, monkeypatch):
    monkeypatch.setattr(uploads, "SMALL_BYTES", 10)
    monkeypatch.setattr(staging, "_LARGER", 1)
    response = send(api, b"id,text\n" + b"".join(b"k%d,text\n" % n for n in range(2000)))
    assert (response.status_code, project.tasks.count()) == (202, 4)
    pk, woken, seen, note = response.json()["id"], [], [], staging._add_batch
    monkeypatch.setattr(wakeups, "wake", lambda *call: woken.append(call))
    sweep.sweep()
    assert (pk, wakeups.RUN_IMPORT) in woken

    def note_and_look(*arguments):
        seen.append(api.get(f"/projects/p/imports/{pk}").json()["progress"])
        return note(*arguments)

    monkeypatch.setattr(staging, "_add_batch", note_and_look)
    uploads.run(upload_id=pk)
    uploads.run(upload_id=pk)
    assert seen == pytest.approx([0.3, 0.475, 0.65, 0.825])
    assert (api.get(f"/projects/p/imports/{pk}").json()["state"], project.tasks.count()) == (
        "done",
        2004,
    )


def test_the_api_previews_and_refuses(api, project):
    preview = send(api, LABELS, "imports/preview").json()
    assert (preview["labels"], preview["mapping"]["worker"], preview["problems"]) == (
        3,
        "Annotator",
        [],
    )
    assert not Upload.objects.exists()
    assert "Row 2, gold" in send(api, b"id,text,gold\nk,t,maybe\n").json()["detail"][0]["msg"]
    assert send(api, b"\x00\x01", "imports/preview").status_code == 422
    assert send(api, LABELS, "imports?layout=sideways").status_code == 422


def test_only_the_labels_still_needed_are_bought_after_an_import(api, owner):
    project = new_project(size=0, requester=owner, gold_share=0)
    rows = [f"{q},w{p},{['no', 'yes'][q % 2]}" for q in range(30) for p in range(5)]
    send(api, "\n".join(["task,worker,label", *rows, "split,w0,yes", "split,w1,no"]).encode())
    run_jobs(project)
    assert [key for key, row in results(project).items() if not row.closed] == ["split"]
    assert [ask(project, "w0"), ask(project, "w2").task.key] == ["waiting", "split"]
    send(api, b"task,worker,label\nsplit,w2,no\n")
    assert (Assignment.objects.get().state, project.tasks.get(key="split").taken) == ("expired", 3)


def test_a_zip_of_pictures_becomes_tasks_that_a_worker_can_fetch(api, owner):
    new_project(size=0, requester=owner)
    assert send(api, zipped(cat=picture()), name="pictures.zip").status_code == 201
    task = api.post("/projects/p/assignments", {"worker": "ann"}).json()["task"]
    assert content(api.client.get(task["image"])) == picture()


def test_an_abandoned_upload_is_deleted(staff, project, django_capture_on_commit_callbacks):
    upload(staff, project, LABELS)
    path = Path(Upload.objects.get().file.path)
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    with django_capture_on_commit_callbacks(execute=True):
        sweep.sweep()
    assert not path.exists()
    assert not Upload.objects.exists()


def test_the_commands_import_and_export(tmp_path, read_rows):
    (tmp_path / "in.csv").write_text(
        'task,worker,label,batch\n"a,1",ann,"=x",7\n"a,1",bo,=x,7\nb,ann,y,8\n'
    )
    with pytest.raises(CommandError, match="no project 'new'"):
        call_command("crowdqa_import", "new", tmp_path / "in.csv")
    call_command("crowdqa_import", "new", tmp_path / "in.csv", "--create", "--dry-run")
    assert not Project.objects.exists()
    call_command("crowdqa_import", "new", tmp_path / "in.csv", "--create")
    call_command("crowdqa_export", "new", "-o", tmp_path / "out.csv", "--min-confidence", "0.85")
    assert [(row["task"], row["label"]) for row in read_rows(tmp_path / "out.csv")] == [
        ("a,1", "'=x")
    ]

    for kind in ("csv", "jsonl", "xlsx", "parquet"):
        call_command("crowdqa_export", "new", "labels", "-o", tmp_path / f"labels.{kind}")
        call_command("crowdqa_import", kind, tmp_path / f"labels.{kind}", "--create")
        labels = Project.objects.get(slug=kind).labels.all()
        copied = [(row.task.key, row.worker.name, said(row)) for row in labels]
        assert sorted(copied) == [("a,1", "ann", "=x"), ("a,1", "bo", "=x"), ("b", "ann", "y")]


def test_gold_for_an_unknown_task_is_refused(api, project):
    refusal = send(api, b"task,label\n0,yes\ntypo,no\n", "imports?expect=gold").json()["detail"][0][
        "msg"
    ]
    assert "Row 3, task: The project has no task 'typo'" in refusal


def test_imported_workers_are_not_waited_for(api, project):
    send(api, LABELS)
    assert api.get("/projects/p/progress").json()["status"] == "needs more workers"


def test_setting_gold_in_the_admin_leaves_the_file_importable(api, staff, project):
    data = b'id,text\nk,"two\nlines "\n'
    send(api, data)
    form = {"key": "k", "text": "two\r\nlines ", "gold": "no"}
    assert (
        staff.post(f"/admin/crowdqa/task/{project.tasks.get(key='k').pk}/change/", form).status_code
        == 302
    )
    assert send(api, data).status_code == 201
