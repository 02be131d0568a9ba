import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from crowdqa.formats import TaskRecord
from crowdqa.models import Project
from crowdqa.services import archives, assignments, tasks, workers
from tests.site.helpers import add_labels, ask, content, fresh, new_project, results, run_jobs, work
from tests.site.test_imports import picture, send, zipped

# Written by the first release, from the project below. It must always open.
FORMAT_1 = Path(__file__).with_name("archive-format-1.zip")


@pytest.fixture
def used(api, owner):
    project = new_project(
        size=3,
        requester=owner,
        price="0.0125",
        budget=40,
        instructions="Read **this**",
        gold_share=0,
    )
    tasks.add(
        project=project,
        records=[TaskRecord("=own\n", "نص", choices=("a", "b", "c"), gold="b", extra={"x": "1"})],
    )
    send(api, zipped(cat=picture()), name="pictures.zip")
    add_labels(project, [(0, "imported", "no"), ("=own\n", "imported", "a")])
    assignments.skip(assignment=ask(project, "ann"))
    for name in ("ann", "ann", "bo"):
        work(project, name)
    workers.exclude(worker=project.workers.get(name="bo"))
    run_jobs(project)
    return fresh(project)


def unpacked(data):
    """Without what differs from site to site: the slug and the names of stored files."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        text = "".join(
            archive.read(name).decode() for name in archive.namelist() if "/" not in name
        )
        files = [archive.read(name) for name in archive.namelist() if "/" in name]
    return re.sub(r'"slug": "\w+"|crowdqa/\d+/\w+', "", text), files


def test_a_restored_project_is_the_same_project(api, used, tmp_path):
    ask(used, "still working")
    original = content(api.get("/projects/p/archive.zip"))
    (tmp_path / "p.zip").write_bytes(original)
    with pytest.raises(CommandError, match="exists already"):
        call_command("crowdqa_restore", tmp_path / "p.zip")
    call_command("crowdqa_restore", tmp_path / "p.zip", "--slug", "copy", "--requester", "owner")
    copy = Project.objects.get(slug="copy")
    assert unpacked(content(api.get("/projects/copy/archive.zip"))) == unpacked(original)
    assert {key: row.label for key, row in results(copy).items()} == {
        key: row.label for key, row in results(used).items()
    }
    assert (copy.ledger.spent, copy.workers.get(name="ann").spent) == (3, 2)
    assert sum(copy.tasks.values_list("taken", flat=True)) == 4


def test_the_first_format_opens_whole():
    project = archives.restore(path=FORMAT_1)
    assert unpacked(b"".join(archives.chunks(fresh(project)))) == unpacked(FORMAT_1.read_bytes())


@pytest.mark.parametrize(
    ("entry", "replacement", "message"),
    [
        ("project.json", json.dumps({"format": 99}), "needs a newer crowdqa"),
        ("workers.jsonl", "", "not a whole crowdqa archive"),
        ("labels.jsonl", "{cut off", "not a whole crowdqa archive"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(
    tmp_path, settings, entry, replacement, message
):
    settings.MEDIA_ROOT = tmp_path / "media"
    with zipfile.ZipFile(FORMAT_1) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, replacement if name == entry else good.read(name))
    with pytest.raises(CommandError, match=message):
        call_command("crowdqa_restore", tmp_path / "bad.zip")
    assert not Project.objects.exists()
    assert not list(tmp_path.rglob("*.png"))
