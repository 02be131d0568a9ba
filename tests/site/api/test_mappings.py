"""The API takes and returns a mapping, and never guesses at an ambiguous file."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crowdqa.models import Upload
from crowdqa.services.transfer import uploads
from tests.site.helpers import gold_of

AMBIGUOUS = "task,label\n0,yes\n1,no\n"
ODD = "ref,who,verdict\n0,ann,yes\n1,ann,no\n"
MAPPING = {"holds": "labels", "columns": {"ref": "task", "who": "worker", "verdict": "label"}}


def send(api, data, path="imports", query=None, **fields):
    fields["file"] = SimpleUploadedFile("week.csv", data.encode())
    return api.client.post(f"/api/v1/projects/p/{path}", fields, query_params=query)


@pytest.mark.parametrize("how", ["parameter", "field", "file"])
def test_a_mapping_goes_in_and_the_whole_one_comes_back(api, project, how):
    text = json.dumps(MAPPING)
    given = {
        "parameter": {"query": {"mapping": text}},
        "field": {"mapping": text},
        "file": {"mapping": SimpleUploadedFile("mapping.json", text.encode())},
    }
    preview = send(api, ODD, "imports/preview", **given[how]).json()
    assert preview["mapping"] == {"task": "ref", "worker": "who", "label": "verdict"}
    whole, same = preview["full_mapping"], {"fingerprint": preview["fingerprint"]}
    done = send(api, ODD, query=same, mapping=json.dumps(whole)).json()
    assert (done["state"], done["full_mapping"], project.labels.count()) == ("done", whole, 2)


@pytest.mark.parametrize("path", ["imports", "imports/preview"])
def test_an_ambiguous_file_stops_and_each_way_settles_it(api, project, path):
    response = send(api, AMBIGUOUS, path)
    refusal, found = response.json(), []
    assert (response.status_code, project.gold.count(), project.predictions.count()) == (422, 0, 0)
    assert "expect=predictions" in refusal["detail"][0]["msg"]
    assert "--" not in response.text
    assert list(refusal["full_mapping"]["columns"]) == ["task", "label"]
    for way in refusal["ways"]:
        by_options = send(api, AMBIGUOUS, "imports/preview", way["options"]).json()
        by_mapping = send(api, AMBIGUOUS, "imports/preview", mapping=json.dumps(way["mapping"]))
        assert by_mapping.json()["fingerprint"] == by_options["fingerprint"]
        found.append(way["mapping"]["holds"])
    assert {"gold", "predictions", "labels", "changes"} <= set(found)


def test_a_large_files_job_gives_the_ways_too(api, project, monkeypatch):
    monkeypatch.setattr(uploads, "SMALL_BYTES", 1)
    pk = send(api, AMBIGUOUS).json()["id"]
    uploads.run(upload_id=pk)
    failed = api.get(f"/projects/p/imports/{pk}").json()
    [gold] = (way for way in failed["ways"] if way["mapping"]["holds"] == "gold")
    assert failed["state"] == "failed"
    uploads.run(upload_id=send(api, AMBIGUOUS, mapping=json.dumps(gold["mapping"])).json()["id"])
    assert gold_of(project.tasks.get(key="1")) == "no"


def test_a_remembered_mapping_is_offered_but_not_assumed(api, project):
    send(api, AMBIGUOUS, mapping=json.dumps({"holds": "gold"}))
    first = send(api, "task,label\n2,no\n").json()["ways"][0]
    assert (first["caption"], first["mapping"]["holds"]) == ("It is like 'week.csv'", "gold")
    assert project.gold.count() == 2


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ("{", "Invalid JSON"),
        ('{"columns": {"ref": "boss"}}', "not 'boss'"),
        ('{"holds": "comparisons"}', "comparisons"),
        ('{"columns": {"gone": "task"}}', "'gone'"),
    ],
)
def test_a_wrong_mapping_is_refused_with_its_cause(api, project, mapping, cause):
    response = send(api, ODD, mapping=mapping)
    assert (response.status_code, project.labels.count()) == (422, 0)
    assert cause in response.json()["detail"][0]["msg"]
    assert not Upload.objects.exclude(file="").exists()
