"""Tasks that point into a private bucket, which here is rclone's S3 server on loopback."""

import io
import re
from html import unescape
from zipfile import ZipFile

import httpx
import pytest
from django.core.checks import run_checks
from pydantic import SecretStr

from crowdqa.services.language_models import controls
from crowdqa.services.tasks import private_media
from crowdqa.services.transfer import archives
from tests.site.helpers import ADMIN, content, fresh, joined, new_project, picture
from tests.site.import_page import ImportPage
from tests.site.language_models import KEY, counts, run
from tests.stack.servers import Bucket

# Characters that mean something in a web address are only characters in a key.
NAME = "a cat #1?%2e+é.png"
CAT = f"s3://crowd/pets/{NAME}"


@pytest.fixture(scope="module")
def bucket(tmp_path_factory, needs_programs):
    with needs_programs():
        server = Bucket(tmp_path_factory.mktemp("s3"))
    server.put(f"pets/{NAME}", picture(8))
    server.start()
    yield server
    server.process.stop()


@pytest.fixture(autouse=True)
def _allow_pets(bucket, settings, monkeypatch):
    for name, value in bucket.variables.items():
        monkeypatch.setenv(name, value)
    settings.CROWDQA = {
        **settings.CROWDQA,
        "S3_MEDIA_PREFIXES": ["s3://crowd/pets", "s3://photos"],
        "S3_MEDIA_ENDPOINT": bucket.variables["CROWDQA_S3_ENDPOINT"],
    }


@pytest.fixture
def project(owner, api):
    made = new_project(size=0, requester=owner)
    assert api.post("/projects/p/tasks", [{"id": "cat", "image": CAT}]).status_code == 201
    return fresh(made)


def test_a_page_holds_no_signature_and_each_visit_to_its_picture_is_signed(project, staff):
    ann, bo = joined(project), joined(project, "bo")
    shown = ann.get("/work/p/").text
    source = unescape(re.search(r'<img\s+class="subject"\s+src="([^"]+)"', shown)[1])
    assert not re.search("s3:|Signature|cat", source)
    signed = ann.get(source).url
    assert httpx.get(signed).content == picture(8)
    assert httpx.get(signed.partition("?")[0]).is_client_error
    assert bo.get(source).status_code == 404  # Bo has not been given this task.
    by_staff = staff.get(f"{ADMIN}/task/{project.tasks.get().pk}/file/?image")
    assert httpx.get(by_staff.url).content == picture(8)


def test_a_list_of_objects_is_imported_as_pictures_and_previewed(project, staff):
    table = b"id,uri,size\n1,s3://crowd/pets/a.JPG,8\ncat,s3://crowd/pets/b.png,9\n"
    upload = ImportPage(staff, project, table, "pets.csv")
    sources = re.findall(r'<img\s+src="(http[^"]+)"', upload.text)
    assert picture(8) in [httpx.get(unescape(source)).content for source in sources]
    ImportPage(staff, project, table.partition(b"cat")[0], "pets.csv").submit()
    assert project.tasks.values_list("image", "text").get(key="1") == ("s3://crowd/pets/a.JPG", "")


def test_a_program_gets_a_signature_that_outlasts_the_lease(project, api):
    api.patch("/projects/p", {"lease_seconds": 7200})
    signed = api.post("/projects/p/assignments", {"worker": "ann"}).json()["task"]["image"]
    assert "X-Amz-Expires=10800" in signed
    assert httpx.get(signed).content == picture(8)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("s3://crowd/pets-private/a.png", "may not read"),
        ("s3://photos-private/a.png", "may not read"),
        ("s3://crowd/a.png", "It may read s3://crowd/pets/, s3://photos/."),
        ("s3://crowd/pets/../secret.png", "'..'"),
        ("s3://crowd/pets/..\\secret.png", "'..'"),
        ("s3://crowd/pets//a.png", "empty"),
        ("s3://crowd/pets/", "s3://bucket/key"),
        ("s3://photos@other/a.png", "s3://bucket/key"),
        ("s3://photos/a\n.png", "s3://bucket/key"),
    ],
)
def test_a_url_outside_the_prefixes_is_neither_stored_nor_signed(project, api, staff, url, cause):
    refused = api.post("/projects/p/tasks", [{"id": "new", "image": url}])
    assert (refused.status_code, cause in refused.text) == (422, True), refused.text
    assert api.patch("/projects/p/tasks/cat", {"image": url}).status_code == 422
    project.tasks.update(image=url)
    assert staff.get(f"{ADMIN}/task/{project.tasks.get().pk}/file/?image").status_code == 404
    assert api.post("/projects/p/assignments", {"worker": "ann"}).json()["task"]["image"] == url


def test_no_prefix_opens_the_files_that_projects_have_uploaded(settings):
    own = {"bucket_name": "photos", "location": "site"}
    backend = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": own}
    settings.STORAGES = {**settings.STORAGES, "default": backend}
    assert private_media.allowed("s3://photos/site/a.png") == ("photos", "site/a.png")
    with pytest.raises(ValueError, match="have uploaded"):
        private_media.allowed("s3://photos/site/crowdqa/1/a.png")


def test_what_leaves_the_site_has_the_plain_url_and_opens_anywhere(
    project, api, settings, tmp_path
):
    assert api.get("/projects/p/consensus?content=true").json()["results"][0]["image"] == CAT
    (path := tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    with ZipFile(io.BytesIO(path.read_bytes())) as archive:
        assert not any(b"X-Amz" in archive.read(name) for name in archive.namelist())
    settings.CROWDQA = {**settings.CROWDQA, "S3_MEDIA_PREFIXES": []}
    assert archives.restore(path=path, slug="copy").tasks.get().image == CAT
    assert api.patch("/projects/p/tasks/cat", {"priority": 2}).status_code == 200


def test_a_language_model_gets_the_picture_and_no_way_into_the_bucket(project, api, server):
    api.post("/projects/p/tasks", [{"id": "gone", "image": "s3://crowd/pets/gone.png"}])
    settings = {"endpoint": server.url, "model": "m", "key": SecretStr(KEY), "limit": 1}
    model = controls.add(project=fresh(project), input_price=1, output_price=2, **settings)
    assert counts(run(model)) == {"valid": 1, "failed": 1}
    [request] = server.requests
    assert request["messages"][1]["content"][1]["image_url"]["url"].startswith("data:image/jpeg")


def test_a_mistaken_prefix_is_reported_at_the_start(settings):
    settings.CROWDQA = {**settings.CROWDQA, "S3_MEDIA_PREFIXES": ["s3://photos/*", "photos"]}
    assert [problem.id for problem in run_checks(tags=["crowdqa"])] == ["crowdqa.E012"] * 2
