"""On a storage that has no paths, has errors of its own, and can go down."""

import csv
import io
import json
from zipfile import ZipFile

import pytest
from django.core.files import File
from django.core.files.storage import Storage, default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from crowdqa.models import Task, Upload
from crowdqa.services.errors import ConflictError
from crowdqa.services.tasks import media, selections
from crowdqa.services.transfer import archives, uploads
from tests.site.helpers import ADMIN, content, picture


class Download(io.RawIOBase):
    """It is fetched when it is first read, and can't go back."""

    def __init__(self, fetch):
        self._fetch, self._at = fetch, 0

    def readinto(self, buffer):
        data = self._fetch()[self._at : self._at + len(buffer)]
        buffer[: len(data)], self._at = data, self._at + len(data)
        return len(data)


class Remote(Storage):
    def __init__(self):
        self.kept, self.down = {}, False

    @property
    def _files(self):
        if self.down:
            raise RuntimeError("no answer from the private host")
        return self.kept

    def _open(self, name, mode):
        return File(Download(lambda: self._files[name]))

    def _save(self, name, content):
        self._files[name] = b"".join(content.chunks())
        return name

    def exists(self, name):
        return name in self._files

    def size(self, name):
        return len(self._files[name])

    def delete(self, name):
        self._files.pop(name, None)


@pytest.fixture(autouse=True)
def remote(settings):
    settings.STORAGES = {**settings.STORAGES, "default": {"BACKEND": f"{__name__}.Remote"}}
    return default_storage


@pytest.fixture
def task(staff, project):
    file = SimpleUploadedFile("cat.png", picture())
    staff.post(f"{ADMIN}/task/add/", {"project": project.pk, "key": "cat", "file": file})
    return project.tasks.get(key="cat")


@pytest.fixture
def upload(project):
    return uploads.receive(project=project, file=SimpleUploadedFile("a.csv", b"id,text\nnew,Hi\n"))


def fetch(staff, task, **headers):
    return staff.get(f"{ADMIN}/task/{task.pk}/file/", headers=headers)


def attempt(upload):
    Upload.objects.update(locked_until=None)
    uploads.run(upload_id=upload.pk)
    upload.refresh_from_db()


def test_a_file_is_served_whole_and_in_parts_and_is_archived(staff, project, task):
    assert content(fetch(staff, task)) == picture()
    assert fetch(staff, task, Range="bytes=5-20").content == picture()[5:21]
    with ZipFile(io.BytesIO(b"".join(archives.chunks(project)))) as archive:
        assert archive.read(archive.namelist()[0]) == picture()


def test_a_lost_file_is_not_found_and_an_archive_names_its_task(staff, project, task, remote):
    remote.kept.clear()
    assert fetch(staff, task).status_code == 404
    assert fetch(staff, task, Range="bytes=0-").status_code == 404
    with pytest.raises(ConflictError, match="The file of task 'cat' is not in the storage"):
        list(archives.chunks(project))


def test_one_lost_file_is_named_in_a_whole_archive(staff, project, task, remote, tmp_path, capsys):
    file = SimpleUploadedFile("dog.png", picture(5))
    staff.post(f"{ADMIN}/task/add/", {"project": project.pk, "key": "dog", "file": file})
    del remote.kept[project.tasks.get(key="dog").file.name]
    with pytest.raises(CommandError, match=r"is written, but lacks 1 file.*task 'dog'"):
        call_command("crowdqa_export", "p", "archive", "-o", path := tmp_path / "p.zip")
    with ZipFile(path) as archive:
        assert json.loads(archive.read("lost_files.jsonl"))["task"] == "dog"
    call_command("crowdqa_restore", path, "--slug", "copy")
    assert "lacks the files of 1 of its tasks" in capsys.readouterr().err
    cat, dog = Task.objects.filter(project__slug="copy").exclude(file="").order_by("key")
    assert (media.read(cat.file.name), media.read(dog.file.name)) == (picture(), b"")


def test_a_lost_upload_says_that_processes_need_one_storage(staff, project, upload, remote):
    remote.kept.clear()
    preview = staff.get(reverse("admin:crowdqa_project_preview", args=[project.pk, upload.pk]))
    assert "same folder or bucket" in preview.text
    uploads.start(upload=upload, options={})
    attempt(upload)
    assert (upload.state, "same folder or bucket" in upload.message) == ("failed", True)


def test_pages_tell_of_an_outage_and_only_the_log_has_its_cause(
    staff, project, task, upload, remote, caplog
):
    remote.down = True
    file = SimpleUploadedFile("b.csv", b"id\n1\n")
    for response in (
        fetch(staff, task),
        staff.get(reverse("admin:crowdqa_project_preview", args=[project.pk, upload.pk])),
        staff.post(reverse("admin:crowdqa_project_upload", args=[project.pk]), {"file": file}),
    ):
        assert "storage could not" in response.text
        assert "private host" not in response.text
    assert "private host" in caplog.text
    assert project.uploads.get() == upload


@pytest.mark.parametrize(("failures", "state"), [(2, "done"), (3, "failed")])
def test_an_import_outlasts_a_short_outage(project, upload, remote, failures, state):
    remote.down = True
    uploads.start(upload=upload, options={})
    for _ in range(failures):
        attempt(upload)
    remote.down = False
    attempt(upload)
    assert upload.state == state
    assert project.tasks.filter(key="new").exists() == (state == "done")
    assert ("storage could not" in upload.message) == (state == "failed")


def test_a_task_is_deleted_in_an_outage_and_the_log_names_its_file(
    project, task, remote, caplog, django_capture_on_commit_callbacks
):
    remote.down = True
    with django_capture_on_commit_callbacks(execute=True):
        selections.delete(tasks=project.tasks.all())
    assert not project.tasks.exists()
    assert task.file.name in caplog.text


def test_an_export_brings_its_files_and_names_lost_ones(
    api, staff, project, task, remote, tmp_path
):
    for key in ("dog", "left out"):
        file = SimpleUploadedFile("dog.png", picture(5))
        staff.post(f"{ADMIN}/task/add/", {"project": project.pk, "key": key, "file": file})
    sent = content(api.get("/projects/p/consensus.csv.zip?id=cat&id=dog"))
    with ZipFile(io.BytesIO(sent)) as bundle:
        rows = csv.DictReader(io.StringIO(bundle.read("consensus.csv").decode("utf-8-sig")))
        assert [bundle.read(row["image"]) for row in rows] == [picture(), picture(5)]
        assert len(bundle.namelist()) == 3

    del remote.kept[task.file.name]
    shown = staff.get(f"{ADMIN}/project/{project.pk}/export/?table=consensus&format=jsonl&files=on")
    with ZipFile(io.BytesIO(content(shown))) as bundle:
        assert "of task 'cat'" in bundle.read("lost_files.txt").decode()
    with pytest.raises(CommandError, match="lacks 1 file"):
        call_command("crowdqa_export", "p", "--files", "-o", tmp_path / "p.zip")
    assert len(ZipFile(tmp_path / "p.zip").namelist()) == 4
