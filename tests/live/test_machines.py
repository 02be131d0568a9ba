"""Web and Celery processes that share PostgreSQL, Redis and an S3 bucket, and no folder."""

import io
import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from zipfile import ZipFile

import httpx
import pytest
from PIL import Image

from crowdqa.checks.storage import check_bucket
from crowdqa.standalone.bucket import storage
from tests.stack.processes import wait_for
from tests.stack.servers import Bucket
from tests.stack.site import Site

SECRET = {"CROWDQA_SECRET_KEY": "for tests"}


@pytest.fixture(scope="module")
def bucket(tmp_path_factory, needs_programs):
    with needs_programs():
        server = Bucket(tmp_path_factory.mktemp("s3"))
    server.start()
    yield server
    server.process.stop()


@pytest.fixture(scope="module")
def machines(tmp_path_factory, postgres, bucket, needs_programs):
    with needs_programs():
        site = Site(
            tmp_path_factory.mktemp("machines"),
            postgres,
            gunicorn=True,
            apart=True,
            WEB_CONCURRENCY="1",
            DJANGO_SUPERUSER_PASSWORD="secret",
            **SECRET,
            **bucket.variables,
        )
    site.worker = site.process("celery", "celery --quiet -A tasks worker --concurrency 1 --beat")
    site.beat = site.process("no beat", "true")
    with ThreadPoolExecutor() as pool:
        # The web process migrates as it starts, and so does this one.
        site.other_migration = pool.submit(site.command, "migrate")
        with site:
            yield site


@contextmanager
def stopped(bucket):
    bucket.process.stop()
    try:
        yield
    finally:
        bucket.start()


def noise(seed, side):
    pixels = random.Random(seed).randbytes(side * side)
    Image.frombytes("L", (side, side), pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def zipped(files):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def upload(site, slug, name, data):
    return site.api.post(f"/projects/{slug}/imports", files={"file": (name, data)})


def import_by_celery(site, slug, name, data):
    queued = upload(site, slug, name, data)
    assert queued.status_code == 202, queued.text
    path = f"/projects/{slug}/imports/{queued.json()['id']}"
    wait_for(lambda: site.api.get(path).json()["state"] != "queued", "the import")
    return site.api.get(path).json()["message"]


def file_paths(site, slug):
    rows = site.sql(
        "SELECT key, file FROM crowdqa_task t JOIN crowdqa_project p ON p.id = t.project_id "
        f"WHERE slug = '{slug}' AND file <> ''"
    )
    return {key: f"/projects/{slug}/files/{file.split('/')[-1]}" for key, file in rows}


def delete_project(site, slug):
    [(pk,)] = site.sql(f"SELECT id FROM crowdqa_project WHERE slug = '{slug}'")
    with httpx.Client(base_url=f"{site.url}/admin", timeout=60) as admin:
        for path, form in (
            ("/login/", {"username": "admin", "password": "secret"}),
            (f"/crowdqa/project/{pk}/delete/", {"post": "yes"}),
        ):
            token = re.search(r'csrfmiddlewaretoken" value="(\w+)', admin.get(path).text)[1]
            assert admin.post(path, data={**form, "csrfmiddlewaretoken": token}).status_code == 302


@pytest.mark.parametrize(
    "first_lock",
    [
        "UPDATE crowdqa_modelstate SET fence = fence WHERE project_id = {project}",
        "UPDATE crowdqa_task SET priority = priority WHERE project_id = {project}",
    ],
    ids=["job", "other"],
)
def test_a_project_can_be_deleted_while_rows_are_being_added_to_it(machines, slug, first_lock):
    machines.post("/projects", {"slug": slug, "choices": ["a", "b"]})
    machines.post(f"/projects/{slug}/tasks", [{"id": "1", "text": "one"}])
    machines.wait_for_model(slug)
    [(project,)] = machines.sql(f"SELECT id FROM crowdqa_project WHERE slug = '{slug}'")
    with closing(machines.connect()) as writer, ThreadPoolExecutor() as pool:
        with writer.transaction():
            writer.execute(first_lock.format(project=project))
            writer.execute(
                "INSERT INTO crowdqa_project_reviewers (project_id, user_id) "
                f"SELECT {project}, id FROM auth_user"
            )
            deletion = pool.submit(delete_project, machines, slug)
            blocked = f"{writer.info.backend_pid} = ANY(pg_blocking_pids(pid))"
            waiting = f"SELECT 1 FROM pg_stat_activity WHERE {blocked}"
            wait_for(lambda: machines.sql(waiting), "the deletion to wait for the writer")
        deletion.result()
    assert machines.api.get(f"/projects/{slug}").status_code == 404


def test_files_go_from_upload_to_deletion_through_the_bucket_alone(machines, bucket, slug):
    machines.post("/projects", {"slug": slug, "choices": ["a", "b"]})
    # One is over 8 MB, so it goes up in parts, and comes down by way of a temporary file.
    pictures = {f"{n}.png": noise(n, 64) for n in range(30)} | {"large.png": noise(0, 3000)}
    assert "31 tasks added" in import_by_celery(machines, slug, "pictures.zip", zipped(pictures))
    wait_for(lambda: len(bucket.objects()) == 31, "the upload to be deleted")
    assert {path.read_bytes() for path in bucket.objects()} == set(pictures.values())
    assert all("/crowd/site/crowdqa/" in str(path) for path in bucket.objects())

    paths, large = file_paths(machines, slug), pictures["large.png"]
    for name in ("7.png", "large.png"):
        whole = machines.api.get(paths[name])
        assert (whole.headers["Content-Type"], whole.content) == ("image/png", pictures[name])
    part = machines.api.get(paths["large.png"], headers={"Range": "bytes=8500000-8500099"})
    assert (part.status_code, part.content) == (206, large[8_500_000:8_500_100])
    assert part.headers["Content-Range"] == f"bytes 8500000-8500099/{len(large)}"
    assert machines.api.get(paths["7.png"], headers={"Range": "bytes=99999-"}).status_code == 416

    archive = machines.api.get(f"/projects/{slug}/archive.zip").raise_for_status().content
    with ZipFile(io.BytesIO(archive)) as saved:
        media = {saved.read(name) for name in saved.namelist() if name.startswith("media/")}
    assert media == set(pictures.values())

    machines.api.delete(f"/projects/{slug}/tasks/7.png").raise_for_status()
    assert len(bucket.objects()) == 30
    delete_project(machines, slug)
    assert bucket.objects() == []
    assert list(machines.folder.glob("**/data")) == []


def test_celery_imports_a_large_table_that_the_web_process_received(machines, bucket, slug):
    machines.post("/projects", {"slug": slug, "choices": ["a", "b"]})
    rows = "".join(f"{n // 5},simulated worker {n % 5},{'ab'[n // 5 % 2]}\n" for n in range(9000))
    message = import_by_celery(machines, slug, "labels.csv", f"task,worker,label\n{rows}")
    assert "1,800 tasks added and 0 updated; 9,000 labels added" in message
    machines.wait_for_model(slug)
    assert [row["label"] for row in machines.table(slug)] == ["a", "b"] * 900
    assert bucket.objects() == []


def test_a_bucket_that_is_down_is_named_and_loses_nothing(machines, bucket, slug):
    machines.post("/projects", {"slug": slug, "choices": ["a", "b"]})
    assert upload(machines, slug, "one.zip", zipped({"1.png": noise(1, 8)})).status_code == 201
    [path] = file_paths(machines, slug).values()
    with stopped(bucket):
        for refused in (machines.api.get(path), upload(machines, slug, "a.csv", "id,text\n2,b\n")):
            assert (refused.status_code, "storage could not" in refused.text) == (503, True)
        assert machines.post(f"/projects/{slug}/assignments", {"worker": "simulated"})
    assert "Could not connect to the endpoint URL" in machines.web.log.read_text()
    assert machines.api.get(path).content == noise(1, 8)
    delete_project(machines, slug)


def test_the_deployment_check_tries_the_bucket(bucket, monkeypatch, settings):
    def problems(**variables):
        for name, value in (SECRET | bucket.variables | variables).items():
            monkeypatch.setenv(name, value)
        settings.STORAGES = {**settings.STORAGES, "default": storage()}
        return [f"{problem.id} {problem.msg}" for problem in check_bucket()]

    before = bucket.objects()
    assert (problems(), bucket.objects()) == ([], before)
    [refusal] = problems(AWS_SECRET_ACCESS_KEY="mistyped")
    assert re.match(r"crowdqa\.E011 .*SignatureDoesNotMatch", refusal)


def test_machines_that_migrate_at_once_take_turns(machines):
    assert machines.other_migration.exception() is None
    twice = "SELECT app, name FROM django_migrations GROUP BY app, name HAVING count(*) > 1"
    assert machines.sql(twice) == []
