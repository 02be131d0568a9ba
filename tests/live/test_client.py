"""The Python client against a running site. All its traffic is checked against the schema."""

import json
import re
import runpy
import subprocess
import sys
import threading
import time
import typing
from datetime import UTC, date, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import httpx
import jsonschema_rs
import numpy as np
import pandas as pd
import pytest

from crowdqa_client import (
    ApiError,
    Client,
    CrowdqaError,
    RowError,
    UnreachableError,
    records,
    schemas,
)
from tests.stack.processes import free_port
from tests.stack.wheel import CHECKOUT

QUESTIONS = [
    {"name": "spam", "choices": ["no", "yes"]},
    {"name": "topics", "kind": "multi", "choices": ["price", "delivery"]},
    {"name": "names", "kind": "spans", "choices": ["Person"]},
]


@pytest.fixture(scope="module")
def openapi(embedded):
    return embedded.api.get("/openapi.json").json()


@pytest.fixture
def client(embedded, openapi):
    def check(schema, value):
        jsonschema_rs.validate({**schema, "components": openapi["components"]}, value)

    def conforms(response):
        request = response.request
        [operation, *_] = [
            methods[request.method.lower()]
            for path, methods in openapi["paths"].items()
            if re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), request.url.path)
            and request.method.lower() in methods
        ]
        assert set(request.url.params) <= {one["name"] for one in operation["parameters"]}
        if not response.is_success:
            return
        if request.headers.get("Content-Type") == "application/json":
            sent = operation["requestBody"]["content"]["application/json"]["schema"]
            # The site also takes a number where the schema asks for text.
            check(sent, numbers_as_text(json.loads(request.content)))
        if content := operation["responses"][str(response.status_code)].get("content"):
            check(content["application/json"]["schema"], json.loads(response.read()))

    with Client(embedded.url, embedded.token) as found:
        found.connection.http.event_hooks["response"].append(conforms)
        yield found


def numbers_as_text(body):
    if isinstance(body, dict):
        inner = {"questions": [numbers_as_text(one) for one in body.get("questions", ())]}
        inner["choices"] = list(map(str, body.get("choices", ())))
        return body | {name: inner[name] for name in inner.keys() & body}
    return [row | {name: str(row[name]) for name in ("id", "task") if name in row} for row in body]


def test_its_types_and_fields_are_those_of_the_schema(openapi):
    known = openapi["components"]["schemas"]
    typed = [one for one in vars(schemas).values() if typing.is_typeddict(one)]
    assert len(typed) > 10
    for shape in typed:
        theirs = known[shape.__name__]
        assert set(theirs["required"]) <= shape.__required_keys__ <= set(theirs["properties"])
        assert shape.__optional_keys__ <= set(theirs["properties"])
    assert {*records.TASK_FIELDS, "extra_types"} == set(known["TaskSpec"]["properties"])
    for name in ("Label", "Gold", "Prediction"):
        fields = getattr(records, f"{name.upper()}_FIELDS")
        assert set(fields) == set(known[f"{name}Spec"]["properties"])


def test_it_needs_neither_django_nor_numpy():
    loaded = "import sys, crowdqa_client; print(*sys.modules)"
    found = subprocess.check_output(
        [sys.executable, "-c", loaded], cwd=CHECKOUT / "client", text=True
    )
    assert not {"crowdqa", "django", "numba", "numpy", "pandas"} & set(found.split())


def test_the_example_makes_a_training_set(embedded, slug, capsys):
    example = runpy.run_path(str(CHECKOUT / "client" / "examples" / "training_set.py"))
    found = example["main"](embedded.url, embedded.token, slug)
    topic_of = {f"Hello, {text}.": t for t, texts in example["PHRASES"].items() for text in texts}
    assert len(found) > 90
    assert (found["label"] == found["text"].map(topic_of)).mean() > 0.9
    assert re.search(r"accuracy is between \d+% and \d+%", capsys.readouterr().out)


def test_a_frame_comes_back_with_its_types(client, slug, monkeypatch):
    monkeypatch.setattr("crowdqa_client.batches._MOST_ROWS", 2)
    own = pd.DataFrame(
        {
            "count": pd.array([1, None, 2**60], "Int64"),
            "score": [0.5, np.nan, 2.0],
            "paid": [True, False, True],
            "code": ["007", "1.0", None],
            "when": pd.to_datetime([datetime(2026, 3, 1, 9, tzinfo=UTC), None, None], utc=True),
            "day": [date(2026, 3, 1)] * 3,
            "tags": [["a"], [], ["b", "c"]],
        }
    )
    tasks = own.assign(body=["😀", "b", "c"], label="old", priority="high")
    tasks.index = pd.Index([7, 8, 9], name="id")
    found = client.create_project(slug, choices=["1", "2"])
    columns = {"body": "text", "priority": "extra.priority"}
    assert [found.add_tasks(tasks, columns=columns)["created"] for _ in range(2)] == [3, 0]
    labels = pd.DataFrame({"task": [7.0, 8.0], "worker": "ann", "label": np.array([2.0, 1.0])})
    assert found.add_labels(labels) == {"created": 2, "changed": 0}
    found.wait()
    back = found.results(limit=2).to_pandas()
    pd.testing.assert_frame_equal(back[own.columns], own)
    assert back[["task", "text", "extra.label", "priority"]].to_numpy().tolist() == [
        [key, text, "old", "high"] for key, text in zip("789", "😀bc", strict=True)
    ]
    assert (list(back["label"][:2]), list(back["confidence"] > 0.5)) == (["2", "1"], [1, 1, 0])
    assert list(found.results("extra.code=none").to_pandas()["label"]) == []


def test_a_data_set_keeps_its_class_names(client, slug):
    from datasets import ClassLabel, Dataset

    given = Dataset.from_dict({"text": ["same", "same", "other"], "label": [1, 1, -1]})
    given = given.cast_column("label", ClassLabel(names=["no", "yes"])).with_format("numpy")
    found = client.create_project(slug, choices=["yes", "no"])
    assert [found.add_tasks(given, columns={"label": "gold"})["created"] for _ in "12"] == [3, 0]
    found.wait()
    back = found.results().to_dataset()
    assert (back.features["label"].names, list(back["label"])) == (["yes", "no"], [0, 0, None])


def test_an_error_names_the_row_and_the_field(client, slug, monkeypatch):
    monkeypatch.setattr("crowdqa_client.batches._MOST_ROWS", 2)
    found = client.create_project(slug, choices=["a", "b"])
    tasks = [{"id": n, "text": "x", "gold": "c" if n == 3 else None} for n in range(5)]
    with pytest.raises(RowError, match="row 3, field 'gold': 'c' is not one of") as refused:
        found.add_tasks(iter(tasks))
    assert refused.value.stored == found.progress()["tasks"] == 2
    for add, row, cause in [
        (found.add_tasks, {"id": 9, "scan": b"\0"}, "field 'scan': A value of the type bytes"),
        (found.add_gold, {"task": 9, "label": "a"}, "field 'task': The project has no task '9'"),
        (found.add_gold, {"task": 0, "label": "c"}, "field 'label': 'c' is not one of"),
        (found.add_labels, {"task": 0, "worker": "w", "lable": "a"}, "field 'lable'"),
        (found.add_labels, {"task": 0, "worker": "w", "label": np.nan}, "field 'label': This row"),
        (found.add_predictions, {"task": 0, "label": "a"}, "field 'model': Name the model"),
        (found.add_vectors, {"task": 9, "vector": [1]}, "field 'task': The project has no task"),
        (found.add_tasks, {"id": None, "text": "x"}, "field 'id': This task's id is missing"),
    ]:
        with pytest.raises(RowError, match=f"row 0, {cause}"):
            add([row])
    with pytest.raises(RowError, match="row 2, field 'task': 0 is the id of row 0 too"):
        found.add_tasks({"task": n % 2, "text": "x"} for n in range(3))
    with pytest.raises(RowError, match="row 1, field 'task': '0' is given twice"):
        found.add_vectors([{"task": 0, "vector": [1]}] * 2)
    with pytest.raises(RowError, match="field 'gold': Either this or `label`"):
        found.add_gold([{"task": 0, "label": "a", "gold": None}])
    with pytest.raises(ApiError, match=r"field 'questions\.0\.text_model': Input should be"):
        found.update(questions=[{"name": "label", "text_model": True}])
    with pytest.raises(ValueError, match="doesn't say which format"):
        found.export("results.zip")
    with pytest.raises(ApiError, match="no project 'other'"):
        client.project("other")
    with pytest.raises(ApiError, match="status 409"):
        client.create_project(slug, choices=["a", "b"])


def test_a_wrong_token_or_address_is_named(embedded):
    for token in (None, "", "“pasted”"):
        with pytest.raises(ValueError, match="The token is missing"):
            Client(embedded.url, token)
    with pytest.raises(ApiError, match="no such token"):
        Client(embedded.url, "wrong").projects()
    with pytest.raises(ApiError, match="Check the site's address"):
        Client(f"{embedded.url}/admin/", embedded.token).projects()


def test_choices_and_labels_come_straight_from_a_frame(client, slug):
    # A missing value has made the stars floats.
    said = pd.DataFrame({"id": [1, 2, 3], "spam": [True, False, True], "stars": [1, None, 2]})
    questions = [
        {"name": "spam", "choices": said["spam"].unique()},
        {"name": "stars", "choices": said["stars"].dropna().unique(), "required": False},
    ]
    found = client.create_project(slug, questions=questions, budget=np.int64(9), price=Decimal(1))
    with pytest.warns(UserWarning, match="workers will see only their ids.*'sentence': 'text'"):
        found.add_tasks(said[["id"]].assign(sentence="Hello"))
    with pytest.warns(UserWarning, match="left out: 'noted_at'"):
        found.add_labels(said.assign(worker="ann", noted_at="noon"))
    long = pd.DataFrame({"question": ["spam", "stars"], "label": [False, 2]})
    found.add_labels(long.assign(task=1, worker="bo"))
    assert [row["answers"] for row in found.table("labels", min_confidence=None)] == [
        {"spam": "True", "stars": "1"},
        {"spam": "False"},
        {"spam": "True", "stars": "2"},
        {"spam": "False", "stars": "2"},
    ]


def test_tasks_without_ids_stay_the_same_when_they_get_gold(client, slug):
    found = client.create_project(slug, choices=["a", "b"])
    days = pd.to_datetime(["2026-01-01", "2026-07-01"]).tz_localize("Europe/Paris")
    tasks = pd.DataFrame({("text", ""): ["x", "y"], ("sent", "at"): days})
    assert found.add_tasks(tasks)["created"] == 2
    tasks["gold", ""] = "a"
    assert found.add_tasks(tasks) == {"created": 0, "updated": 2, "kept": 0}
    assert list(found.results().to_pandas()["sent_at"].dt.tz_convert(days.tz)) == list(days)


def test_several_questions_and_files(client, slug, tmp_path):
    found = client.create_project(slug, questions=QUESTIONS)
    path = tmp_path / "tasks.csv"
    # It is large enough to be imported by a job.
    path.write_text("id,text\n" + "".join(f"{n},Ann{' wrote' * 9000}\n" for n in range(4)))
    assert "4 tasks added" in found.upload(path)["message"]
    ann = [{"start": 0, "end": 3, "label": "Person"}]
    said = {"spam": "no", "topics": np.array(["price"]), "names": ann}
    found.add_labels([{"task": 0, "worker": "bo", **said}])
    assert found.add_gold([{"id": 1, "spam": "yes"}])["updated"] == 1
    assert found.worker("cy").label(lambda task: said) == 4
    found.wait()
    first = found.results().to_pandas().iloc[0]
    assert list(first[["spam_label", "topics_label", "names_label"]]) == ["no", ["price"], ann]
    assert sorted(found.table("labels").to_pandas()["worker"]) == ["bo", *["cy"] * 4]
    assert found.export(tmp_path / "all.zip", "archive").read_bytes().startswith(b"PK")
    assert "consensus.csv" in ZipFile(found.export(tmp_path / "v1.2.csv.zip")).namelist()
    path.write_text("task,worker,spam\n0,di,perhaps\n")
    with pytest.raises(ApiError, match="Nothing was imported"):
        found.upload(path)


def test_checks_shares_and_a_certificate(client, slug, tmp_path):
    found = client.create_project(slug, choices=["0", "1"])
    found.add_tasks({"id": n, "text": str(n), "half": n < 30} for n in range(60))
    found.add_labels({"task": n, "worker": w, "label": n % 2} for n in range(60) for w in "abc")
    assert httpx.get(found.invite("di")).status_code < 400
    found.watch()
    assert found.accuracy()["accuracy"] is None
    checks = found.checks(12)
    with pytest.raises(CrowdqaError, match="before taking the next"):
        list(checks)
    for task in checks:
        checks.answer(task, str(int(task["id"]) % 2))
    assert (len(checks), checks.accuracy()["right"]) == (0, 12)
    whole = found.shares().to_pandas()
    assert list((whole["low"] <= 0.5) & (whole["high"] >= 0.5)) == [True, True]
    certification = found.certify(0.8, risk=0.2)
    for task in certification:
        certification.answer(task, str(int(task["id"]) % 2))
    certification.issue()
    [again] = client.project(slug).certifications()
    assert (again.state, len(again.save(tmp_path))) == ("issued", 3)
    assert again.certificate() == json.loads((tmp_path / "certificate.json").read_text())


@pytest.fixture
def faulty(embedded, monkeypatch):
    """A proxy before the site, whose `faults` each spoil one request."""
    faults, pauses = [], []

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            fault = faults.pop(0) if faults else None
            reply = httpx.Response(429, headers={"Retry-After": "7"})
            if fault != "throttle":
                reply = httpx.post(
                    embedded.url + self.path, content=body, headers=dict(self.headers)
                )
            if fault != "hang up":
                self.send_response(502 if fault == "bad gateway" else reply.status_code)
                self.send_header("Retry-After", reply.headers.get("Retry-After", ""))
                self.end_headers()
                self.wfile.write(reply.content)

    clock = type("Clock", (), {"sleep": pauses.append, "monotonic": time.monotonic})
    monkeypatch.setattr("crowdqa_client.connection.time", clock)
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        yield Client(f"http://127.0.0.1:{proxy.server_port}", embedded.token), faults, pauses
        proxy.shutdown()


def test_it_waits_as_asked_and_repeats_only_what_is_safe(faulty, embedded, slug):
    client, faults, pauses = faulty
    faults += ["throttle"]
    found = client.create_project(slug, choices=["a", "b"])
    assert pauses == [7]
    faults += ["hang up", "bad gateway"]
    found.add_tasks([{"id": 1, "text": "x"}])
    assert (len(pauses), embedded.progress(slug)["tasks"]) == (3, 1)
    faults += ["hang up"]
    with pytest.raises(UnreachableError, match="may have taken effect"):
        client.create_project(f"{slug}-2", choices=["a", "b"])
    assert len(pauses) == 3
    with pytest.raises(UnreachableError, match="gave no answer"):
        Client(f"http://127.0.0.1:{free_port()}", "token", retries=2).create_project("p")
    assert len(pauses) == 5


def test_vectors_go_in_from_a_frame(client, slug):
    made = client.create_project(slug, choices=["no", "yes"])
    made.add_tasks([{"id": 1, "text": "One"}, {"id": 2, "text": "Two"}])
    frame = pd.DataFrame({"id": [1, 2], "text": ["One", "Two"], "embedding": list(np.eye(2))})
    assert made.add_vectors(frame, columns={"embedding": "vector"}) == 2
    assert made.learner()["vectors"]["dimensions"] == 2
