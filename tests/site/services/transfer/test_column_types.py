"""A task's extra columns go out with the types that they came in with."""

import io
import json
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crowdqa import host
from crowdqa.models import Project
from crowdqa.services.transfer import archives, staging
from tests.site.helpers import add_labels, content, fresh, run_jobs

VALUES = {
    "count": 7,
    "share": 3.0,
    "long": 2**62 + 1,
    "seen": False,
    "tags": ["a", "b"],
    "code": "007",
    "looks_like_a_list": "[1]",
}
DATES = {"day": date(2024, 2, 29), "at": datetime(2024, 3, 1, 9, 30, 0, 123456, UTC)}


def send(api, name, data, query="expect=tasks", slug="p"):
    file = {"file": SimpleUploadedFile(name, data)}
    response = api.client.post(f"/api/v1/projects/{slug}/imports?{query}", file)
    assert response.status_code == 201, response.content


def parquet(rows, **features):
    table = pa.Table.from_pylist(rows)
    described = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(table.replace_schema_metadata(described), written := io.BytesIO())
    return written.getvalue()


def exported(api, table="consensus", slug="p"):
    return pq.read_table(io.BytesIO(content(api.get(f"/projects/{slug}/{table}.parquet"))))


def features_of(table):
    return json.loads(table.schema.metadata[b"huggingface"])["info"]["features"]


def assert_same(found, expected):
    """Compare types too, since 3.0 == 3 and False == 0."""
    assert [(type(found[name]), found[name]) for name in expected] == [
        (type(value), value) for value in expected.values()
    ]


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("way", ["api", "jsonl", "parquet", "host"])
def test_values_go_out_as_they_came_in(api, project, monkeypatch, way, staged):
    monkeypatch.setattr(staging, "TASKS", 1 if staged else staging.TASKS)
    values = VALUES | DATES if way in ("parquet", "host") else VALUES
    rows = [{"id": key, "text": f"Text {key}", **values} for key in "ab"]
    if way == "api":
        api.post("/projects/p/tasks", [{"id": key, "text": "T", "extra": values} for key in "ab"])
    elif way == "host":
        host.post_tasks("p", [host.NewTask(id=key, text="T", extra=values) for key in "ab"])
    else:
        lines = "\n".join(map(json.dumps, rows)).encode() if way == "jsonl" else parquet(rows)
        send(api, f"tasks.{way}", lines)
    assert_same(exported(api).to_pylist()[-1], values)
    as_json = values | {name: DATES[name].isoformat() for name in values.keys() & DATES}
    last = content(api.get("/projects/p/consensus.jsonl")).splitlines()[-1]
    assert_same(json.loads(last), as_json)
    assert_same(api.get("/projects/p/tasks/b").json()["extra"], as_json)
    assert_same(api.get("/projects/p/consensus").json()["results"][-1]["extra"], as_json)
    assert len(api.get("/projects/p/tasks?extra=seen=false").json()["results"]) == 2


def test_a_csv_is_text_and_leaves_the_type_of_an_equal_value(api, project):
    api.patch("/projects/p/tasks/0", {"extra": {"n": 7, "m": 8, "none": None}})
    send(api, "t.csv", b"id,text,n,m\n0,Task 0,7,9\n007,Bond,007,1.50\n")
    assert api.get("/projects/p/tasks/0").json()["extra"] == {"n": 7, "m": "9", "none": None}
    last = exported(api).to_pylist()[-1]
    assert_same(last, {"task": "007", "n": "007", "m": "1.50"})


def test_a_new_type_is_no_edit_of_what_workers_saw(api, project):
    api.patch("/projects/p", {"shown_columns": ["n"]})
    api.patch("/projects/p/tasks/0", {"extra": {"n": "7"}})
    add_labels(project, [(0, "ann", "yes")])
    send(api, "t.jsonl", b'{"id": "0", "text": "Task 0", "n": 7}')
    assert api.get("/projects/p/tasks/0").json()["extra"] == {"n": 7}
    assert api.patch("/projects/p/tasks/0", {"extra": {"n": "7"}}).json()["extra"] == {"n": "7"}


def test_a_value_that_could_not_be_written_back_stays_text(api, project):
    deep = "[" * 40 + "]" * 40
    api.patch("/projects/p/tasks/0", {"extra": {"deep": json.loads(deep)}})
    assert api.get("/projects/p/tasks/0").json()["extra"] == {"deep": deep}
    assert exported(api).to_pylist()[0]["deep"] == deep


def test_class_labels_keep_their_numbers_even_through_an_archive(api, owner, project, tmp_path):
    features = {
        "label": {"names": ["yes", "unused", "no"], "_type": "ClassLabel"},
        "topic": {"names": ["sport", "art"], "_type": "ClassLabel"},
    }
    rows = [{"id": "a", "text": "Some text", "label": 2, "topic": 1, **DATES}]
    send(api, "t.parquet", parquet(rows, **features), "expect=tasks&gold_column=label")
    task = api.get("/projects/p/tasks/a").json()
    assert (task["gold"], task["extra"]["topic"]) == ("no", "art")
    add_labels(project, [(0, "ann", "yes")])
    (tmp_path / "p.zip").write_bytes(b"".join(archives.chunks(fresh(project))))
    copy = archives.restore(path=tmp_path / "p.zip", slug="copy", requester=owner)
    for one in (project, copy):
        run_jobs(one)
        table = exported(api, slug=one.slug)
        assert features_of(table) == features
        assert table["label"].to_pylist() == [0, None, None, None, 2]
        assert_same(table.to_pylist()[-1], {"topic": 1, **DATES})
        assert exported(api, "labels", one.slug)["label"].to_pylist() == [0]


def test_a_list_of_classes_is_written_as_one(api):
    question = {"name": "moods", "kind": "multi", "choices": ["joy", "fear"]}
    api.post("/projects", {"slug": "m", "questions": [question]})
    moods = {"feature": {"names": ["fear", "joy"], "_type": "ClassLabel"}, "_type": "Sequence"}
    rows = [{"id": "a", "text": "Oh my", "moods": [0, 1]}, {"id": "b", "text": "Hi", "moods": [1]}]
    send(api, "t.parquet", parquet(rows, moods=moods), "expect=tasks&gold_column=moods", "m")
    run_jobs(Project.objects.get(slug="m"))
    table = exported(api, slug="m")
    assert features_of(table)["label"] == moods
    assert list(map(sorted, table["label"].to_pylist())) == [[0, 1], [1]]
