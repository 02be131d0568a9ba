"""Exports that are ready to train on, and finding tasks by their extra columns."""

import csv
import io

import pytest
from django.utils.http import urlencode

from tests.site.helpers import (
    Forms,
    add_labels,
    content,
    listed,
    new_project,
    page,
    run_jobs,
)

ODD = ["7", 'a"b.c', "x=y", "$[0]", "null"]


@pytest.fixture
def project(owner, api):
    project = new_project(size=0, requester=owner)
    rows = [
        {"id": f"t{n}", "text": f"Text {n}", "extra": dict.fromkeys(["source", *ODD], source)}
        for n, source in enumerate(["web", "web", "true"])
    ]
    api.post("/projects/p/tasks", [*rows, {"id": "clip", "video": "https://example.invalid/a.mp4"}])
    add_labels(project, [("t0", "ann", "no"), ("t1", "ann", "yes"), ("t2", "ann", "yes")])
    run_jobs(project)
    return project


def table(response):
    return list(csv.DictReader(io.StringIO(content(response).decode())))


def test_the_consensus_carries_content_when_asked_and_in_the_admin_by_default(api, staff, project):
    assert "text" not in table(api.get("/projects/p/consensus.csv"))[0]
    assert "text" not in api.get("/projects/p/consensus").json()["results"][0]
    rows = table(api.get("/projects/p/consensus.csv?content=true"))
    assert (rows[0]["text"], rows[3]["video"]) == ("Text 0", "https://example.invalid/a.mp4")
    form = {
        **Forms(page(staff, project, "export/").text).data,
        "table": "consensus",
        "format": "csv",
    }
    assert table(page(staff, project, f"export/?{urlencode(form)}")) == rows
    chosen = urlencode({**form, "column": "source", "value": "web"})
    assert table(page(staff, project, f"export/?{chosen}")) == rows[:2]


def test_flags_are_exported_with_their_notes(api, project):
    lease = api.post("/projects/p/assignments", {"worker": "bo", "among": ["clip"]}).json()
    api.post(f"/assignments/{lease['id']}/flag", {"reason": "other", "note": "=Silent"})
    [row] = table(api.get("/projects/p/flags.csv"))
    assert list(row.values())[:5] == ["clip", "bo", "other", "'=Silent", "false"]


@pytest.mark.parametrize("column", ["source", *ODD])
def test_an_extra_columns_value_finds_tasks_everywhere(api, staff, project, column):
    for value, keys in (("web", ["t0", "t1"]), ("true", ["t2"]), ("", ["clip"])):
        query = urlencode({"extra": f"{column}={value}"})
        assert [
            row["id"] for row in api.get(f"/projects/p/tasks?{query}").json()["results"]
        ] == keys
        assert [row["task"] for row in table(api.get(f"/projects/p/consensus.csv?{query}"))] == keys
        assert {row["task"] for row in table(api.get(f"/projects/p/labels.csv?{query}"))} == set(
            keys
        ) - {"clip"}
        assert listed(staff, project, query) == keys
    run_jobs(project)
    rows = api.get(f"/projects/p/shares?{urlencode({'by': column})}").json()
    assert {row["group"]: row["tasks"] for row in rows} == {None: 3, "web": 2, "true": 1}


def test_search_reads_extra_values_and_a_wrong_column_is_refused(api, staff, project):
    assert len(api.get("/projects/p/tasks?search=WEB").json()["results"]) == 2
    assert api.get("/projects/p/tasks?search=source").json()["results"] == []
    assert listed(staff, project, "search=web") == ["t0", "t1"]
    assert "'sauce' is not one of" in api.get("/projects/p/consensus.csv?extra=sauce=web").text
    assert page(staff, project, "tasks/?extra=sauce=web").status_code == 400
