"""A large import goes in by short transactions, and is still all or nothing."""

from contextlib import suppress
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.test import TestCase
from django.utils import timezone

from crowdqa.models import StagedBatch, Upload
from crowdqa.services import projects
from crowdqa.services.tasks import selections
from crowdqa.services.transfer import staging, uploads
from tests.site.helpers import ADMIN, fresh, gold_of, picture, results, run_jobs, said

FILE = "task,text,worker,label,z,a\n" + "".join(
    f"{n // 2},Task {n // 2},w{n % 2},no,1,2\n" for n in range(20)
)


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(staging, "TASKS", 3)
    monkeypatch.setattr(staging, "LABELS", 4)


@pytest.fixture
def upload(project):
    upload = uploads.receive(project=project, file=ContentFile(FILE.encode(), "big.csv"))
    Upload.objects.update(state="queued")
    return upload


def run(upload, monkeypatch=None, step="", call=1, then=None):
    """With `step`, the process dies, or `then` happens, at that call of that function."""
    Upload.objects.update(locked_until=timezone.now() - timedelta(seconds=1))
    if not step:
        uploads.run(upload_id=upload.pk)
        return upload.refresh_from_db()
    real, calls = getattr(staging, step), []

    def interrupted(*arguments, **keywords):
        calls.append(step)
        if len(calls) == call and not (then and [then()]):
            raise Killed
        return real(*arguments, **keywords)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(staging, step, interrupted)
        uploads.run(upload_id=upload.pk)
    return upload.refresh_from_db()


def size(project):
    return fresh(project).ledger.tasks, project.labels.count()


@pytest.mark.parametrize(("step", "call"), [("_commit", 1), ("add_at_once", 6)])
def test_after_a_death_it_all_goes_in_once(project, upload, monkeypatch, step, call):
    run(upload, monkeypatch, step, call)
    assert upload.committed or size(project) == (4, 0)
    assert not staging.waiting().exists()
    run(upload)
    assert upload.message == "6 tasks added and 4 updated; 20 labels added and 0 changed."
    run_jobs(project)
    assert {(row.labels, row.task.taken) for row in results(project).values()} == {(2, 2)}
    assert (fresh(project).ledger.extra_columns, StagedBatch.objects.count()) == (["z", "a"], 0)


def test_batches_that_the_last_release_staged_are_applied(project):
    upload = project.uploads.create(state="queued", committed=True, counts=[0] * 9)
    task = ["own", "Text", "", "", "", "b", None, {}, ["a", "b"], [["z", "1"]], ""]
    labels = [["0", "own"], ["w", "w"], ["no", "a"], [None, 2.5], [], []]
    for rows in ({"tasks": [task]}, {"labels": labels}):
        upload.batches.create(rows={**rows, "rules": [False, None, False, True]}, files=[])
    run(upload)
    assert upload.message == "1 tasks added and 0 updated; 2 labels added and 0 changed."
    own = project.tasks.get(key="own")
    assert (own.form.main.allowed, gold_of(own), said(own.labels.get())) == (["a", "b"], "b", "a")


def test_one_that_keeps_dying_is_given_up_with_the_reason(staff, project, upload, monkeypatch):
    for _ in range(4):
        run(upload, monkeypatch, "_commit")
    assert (upload.state, size(project), StagedBatch.objects.count()) == ("failed", (4, 0), 0)
    assert "died 3 times" in staff.get(f"{ADMIN}/project/{project.pk}/import/").text


def test_it_can_be_cancelled_until_it_is_committed(api, project, upload, monkeypatch):
    path = f"/projects/p/imports/{upload.pk}"
    run(upload, monkeypatch, "_commit", then=lambda: api.delete(path))
    assert ("cancelled" in upload.message, size(project), upload.batches.count()) == (
        True,
        (4, 0),
        0,
    )


def test_once_committed_nothing_stops_it(api, project, upload, monkeypatch):
    run(upload, monkeypatch, "add_at_once", 2)
    assert api.delete(f"/projects/p/imports/{upload.pk}").status_code == 409
    assert api.patch("/projects/p", {"rename_choices": {"no": "nay"}}).status_code == 422
    selections.delete(tasks=project.tasks.filter(key="0"))
    run(upload)
    assert (upload.state, size(project)) == ("done", (9, 18))


def test_choices_that_change_before_the_commit_refuse_it_all(project, upload, monkeypatch):
    def rename():
        projects.update(project=project, rename_choices={"no": "nay"})

    run(upload, monkeypatch, "_commit", then=rename)
    assert ("choices were changed" in upload.message, size(project)) == (True, (4, 0))


def test_large_batches_from_a_program_are_checked_whole_first(api, project):
    new = [{"id": f"n{n}"} for n in range(9)]
    labels = [{"task": f"n{n}", "worker": "w", "label": "no"} for n in range(9)]
    refused = api.post("/projects/p/tasks", [*new, {"id": "bad", "gold": "?"}]).json()
    assert (refused["detail"][0]["loc"], size(project)) == (["body", 9, "gold"], (4, 0))
    assert api.post("/projects/p/tasks", new).json() == {"created": 9, "updated": 0, "kept": 0}
    assert api.post("/projects/p/labels", [*labels, {**labels[0], "label": "?"}]).status_code == 422
    assert api.post("/projects/p/labels", labels).json() == {"created": 9, "changed": 0}


def test_staged_pictures_are_stored_once(api, project, settings):
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name in "abc":
            archive.writestr(f"{name}.gif", picture(ord(name), "GIF"))
    with TestCase.captureOnCommitCallbacks(execute=True):
        for _ in range(2):
            file = ContentFile(packed.getvalue(), "pictures.zip")
            assert api.client.post("/api/v1/projects/p/imports", {"file": file}).status_code == 201
    assert project.tasks.get(key="b.gif").file.read() == picture(ord("b"), "GIF")
    assert len(list(Path(settings.MEDIA_ROOT).rglob("*.gif"))) == 3
