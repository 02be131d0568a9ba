"""Archives, exports and certificates hold one moment, whatever others do while they are read.

These tests commit, and on SQLite use a file, because they need several real connections.
"""

import asyncio
import csv
import io
import sqlite3
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from random import Random

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.handlers.asgi import ASGIHandler
from django.core.management import call_command
from django.db import connection, connections
from django.db.backends.utils import CursorWrapper

from crowdqa import host
from crowdqa.formats import WRITERS
from crowdqa.models import Task
from crowdqa.services import projects
from crowdqa.services.access import tokens
from crowdqa.services.people import merging
from crowdqa.services.review import certificates, certifications
from crowdqa.services.tasks import selections, tasks
from crowdqa.services.transfer import archives
from tests.site.furnished import labelling_project, unpacked
from tests.site.helpers import ADMIN, Api, add_labels, content, fresh, page, run_jobs, work

ARCHIVE = "/projects/p/archive.zip"


@pytest.fixture(autouse=True)
def _database(transactional_db, tmp_path, monkeypatch):
    """Use a host's ATOMIC_REQUESTS, under which a download has the most ways to go wrong."""
    usual = connections["default"]
    settings = usual.settings_dict | {"ATOMIC_REQUESTS": True, "CONN_MAX_AGE": 0}
    if usual.vendor == "sqlite":
        usual.ensure_connection()
        with closing(sqlite3.connect(tmp_path / "db")) as file:
            usual.connection.backup(file)
        # A writer that a download blocks then fails soon.
        settings |= {"NAME": str(tmp_path / "db"), "OPTIONS": settings["OPTIONS"] | {"timeout": 2}}
    with monkeypatch.context() as patch:
        patch.setitem(connections.settings, "default", settings)
        connections["default"] = connections.create_connection("default")
        yield
        wait_for_readers()
        connection.close()
    connections["default"] = usual


def wait_for_readers():
    for thread in threading.enumerate():
        if thread.name == "crowdqa-snapshot":
            thread.join(30)
            assert not thread.is_alive()


def elsewhere(change):
    """Run it to its end on another connection."""

    def run():
        with closing(connection):
            change()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(run).result(30)


@pytest.fixture
def meanwhile(monkeypatch):
    """Have somebody else commit a change just before the first query that has this text."""

    @contextmanager
    def arrange(text, change):
        execute, waiting, done = CursorWrapper.execute, [change], []

        def interrupted(cursor, sql, params=None):
            if waiting and text in sql:
                done.append(elsewhere(waiting.pop()))
            return execute(cursor, sql, params)

        with monkeypatch.context() as patch:
            patch.setattr(CursorWrapper, "execute", interrupted)
            yield
        assert done

    return arrange


def rename(project):
    projects.update(project=fresh(project), rename_choices={"yes": "aye"})


def require_another_answer(project):
    api = Api(tokens.issue(user=project.requesters.get())[1])
    asked = api.get("/projects/p").json()["questions"]
    added = {"name": "sure", "kind": "choice", "choices": ["a", "b"]}
    assert api.patch("/projects/p", {"questions": [*asked, added]}).status_code == 200


def merge(project):
    ann, other = (project.workers.get(name=name) for name in ("ann", "imported"))
    merging.merge(worker=ann, into=other)


CHANGES = {
    "rename": rename,
    "question": require_another_answer,
    "merge": merge,
    "label": lambda project: work(project, "newcomer"),
    "delete": lambda project: selections.delete(tasks=project.tasks.filter(key="0")),
    "abandon": lambda project: certifications.abandon(certification=project.certifications.get()),
}


@pytest.mark.parametrize("change", CHANGES)
def test_an_archive_holds_the_moment_that_it_began(api, owner, meanwhile, tmp_path, change):
    project = labelling_project(owner)
    before = unpacked(content(api.get(ARCHIVE)))
    with meanwhile('"crowdqa_label"."answers"', lambda: CHANGES[change](project)):
        (tmp_path / "p.zip").write_bytes(during := content(api.get(ARCHIVE)))
    assert unpacked(during) == before != unpacked(content(api.get(ARCHIVE)))
    assert archives.restore(path=tmp_path / "p.zip", slug="copy").labels.count() == 6


def test_an_archive_has_the_questions_that_its_rows_were_read_with(owner):
    stale = labelling_project(owner)
    rename(stale)
    found = unpacked(b"".join(archives.chunks(stale)))
    assert found["questions"][0]["choices"] == ["no", "aye"]


def test_a_file_that_is_deleted_during_the_download_leaves_a_whole_archive(api, project, tmp_path):
    for key in "abc":
        file = ContentFile(Random(key).randbytes(200_000), "picture.png")
        tasks.save(task=Task(project=project, key=key, file=file))
    chunks = iter(api.get(ARCHIVE).streaming_content)
    data = b""
    while b"media/" not in data:
        data += next(chunks)
    selections.delete(tasks=project.tasks.filter(key="b"))
    (tmp_path / "p.zip").write_bytes(data := data + b"".join(chunks))
    assert unpacked(data) == unpacked(content(api.get(ARCHIVE)))
    copy = archives.restore(path=tmp_path / "p.zip", slug="copy")
    assert {task.key for task in copy.tasks.exclude(file="")} == {"a", "c"}


def test_files_that_are_out_of_reach_are_reported_to_the_requester(api, staff, owner):
    project = labelling_project(owner)
    default_storage.delete(project.tasks.get(key="cat").file.name)
    refused = api.get(ARCHIVE)
    assert refused.status_code == 409
    assert "The file of task 'cat' is not in the storage" in refused.json()["detail"]
    shown = staff.get(f"{ADMIN}/project/{project.pk}/archive/", follow=True)
    assert "The archive could not be made. The file of task" in shown.text


@pytest.mark.parametrize("way", ["api", "admin", "command", "host"])
def test_an_export_holds_the_moment_that_it_began(api, staff, project, meanwhile, tmp_path, way):
    add_labels(project, [(task, "ann", "yes") for task in range(4)])
    run_jobs(project)

    def by_command():
        call_command("crowdqa_export", "p", "-o", tmp_path / "out.csv")
        return (tmp_path / "out.csv").read_bytes()

    def labels_in(data):
        return [row["label"] for row in csv.DictReader(io.StringIO(data.decode()))]

    in_admin = "export/?table=consensus&format=csv"
    read = {
        "api": lambda: labels_in(content(api.get("/projects/p/consensus.csv"))),
        "admin": lambda: labels_in(content(page(staff, project, in_admin))),
        "command": lambda: labels_in(by_command()),
        "host": lambda: [result.label for result in host.consensus("p")],
    }[way]
    with meanwhile('FROM "crowdqa_consensus"', lambda: CHANGES["delete"](project)):
        assert read() == ["yes"] * 4


@pytest.fixture
def ready(project, owner):
    """A certification that can be issued."""
    add_labels(project, [(task, "ann", "yes") for task in range(4)])
    run_jobs(project)
    one = certifications.start(project=fresh(project), accuracy=0.9, risk=0.05)
    while wanted := certifications.wanted(one, certifications.progress(one), owner).own:
        certifications.answer(item=wanted[0], choice="yes", user=owner)
    return one


def test_the_figures_of_a_card_are_of_one_moment(api, project, ready, meanwhile):
    path = f"/projects/p/certifications/{ready.pk}"
    count_labels = 'SELECT COUNT(*) AS "__count" FROM "crowdqa_label"'
    with meanwhile(count_labels, lambda: add_labels(project, [(0, "bo", "yes")])):
        api.post(f"{path}/issue", {})
    card = content(api.get(f"{path}/files/card.md")).decode()
    assert "| Workers | 1 |\n| Their labels | 4 |" in card


def test_a_certified_export_is_whole_though_its_project_is_deleted(api, project, ready, meanwhile):
    certificates.issue(certification=ready)
    path = f"/projects/p/certifications/{ready.pk}/files/certified.csv"
    whole = content(api.get(path))
    with meanwhile('FROM "crowdqa_sampleitem"', lambda: fresh(project).delete()):
        assert content(api.get(path)) == whole


def test_changes_since_a_certificate_are_counted_at_one_moment(api, project, ready, meanwhile):
    certificates.issue(certification=ready)
    with meanwhile('"crowdqa_sampleitem"."edited"', lambda: CHANGES["delete"](project)):
        changes = api.get(f"/projects/p/certifications/{ready.pk}").json()["changes"]
    assert not any(changes.values())


def is_a_snapshot_open():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # whose log can't be emptied while one is
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE state ~ 'idle in trans'")
        return bool(cursor.fetchone()[0])


@pytest.mark.parametrize("path", [ARCHIVE, "/projects/p/labels.csv"])
def test_a_stalled_download_keeps_no_snapshot_open(api, owner, path):
    project = labelling_project(owner)
    whole = content(api.get(path))
    chunks = iter(api.get(path).streaming_content)
    first = next(chunks)
    wait_for_readers()
    rename(project)
    assert not is_a_snapshot_open()
    read = unpacked if path == ARCHIVE else bytes
    assert read(first + b"".join(chunks)) == read(whole)


def test_an_abandoned_download_stops_reading(api, project, monkeypatch):
    abandoned, made = threading.Event(), []

    def write(columns, rows):
        for number in range(100):
            made.append(number)
            yield b"row\n"
            assert abandoned.wait(30)

    monkeypatch.setitem(WRITERS, "csv", ("text/csv", write))
    response = api.get("/projects/p/labels.csv")
    assert next(iter(response.streaming_content)) == b"row\n"
    response.close()
    abandoned.set()
    wait_for_readers()
    assert made == [0, 1]
    work(project, "ann")
    assert not is_a_snapshot_open()


def test_an_error_half_way_breaks_the_download_off(api, project, monkeypatch):
    def write(columns, rows):
        yield b"row\n"
        raise OSError("No space left on device")

    monkeypatch.setitem(WRITERS, "csv", ("text/csv", write))
    response = api.get("/projects/p/labels.csv")
    with pytest.raises(OSError, match="No space left"):
        content(response)


@pytest.mark.parametrize("taken", [200, 3], ids=["whole", "abandoned"])
def test_under_asgi_a_download_takes_flat_memory(project, owner, monkeypatch, taken):
    def write(columns, rows):
        return (bytes(2**16) for _ in range(200))

    monkeypatch.setitem(WRITERS, "csv", ("text/csv", write))
    token, sizes = tokens.issue(user=owner)[1], []
    headers = [(b"authorization", f"Bearer {token}".encode()), (b"host", b"testserver")]
    scope = {"type": "http", "method": "GET", "path": "/api/v1/projects/p/labels.csv"}

    async def download():
        events = asyncio.Queue()
        events.put_nowait({"type": "http.request"})

        async def send(message):
            if message["type"] == "http.response.start":
                assert message["status"] == 200
                tracemalloc.start()
            elif body := message.get("body"):
                sizes.append(len(body))
                if len(sizes) == taken:
                    events.put_nowait({"type": "http.disconnect"})
                    await asyncio.Event().wait()

        await ASGIHandler()({**scope, "headers": headers}, events.get, send)

    try:
        asyncio.run(download())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert sum(sizes) == taken * 2**16
    assert peak < 200 * 2**16 / 4
