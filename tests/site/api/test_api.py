import csv
import io
import json

import pytest

from crowdqa.models import Project, Token
from crowdqa.services.access import tokens
from tests.site.helpers import Api, add_labels, content, new_project, run_jobs


def test_the_main_job(api):
    spec = {
        "slug": "s",
        "name": "S",
        "choices": ["a", "b"],
        "min_labels": 2,
        "max_labels": 2,
        "confidence": 0.99,
        "budget": 50,
    }
    assert spec.items() <= api.post("/projects", spec).json().items()
    batch = [{"id": "007", "text": "x"}, {"id": 7, "text": "y", "choices": ["c", "d", "e"]}]
    assert api.post("/projects/s/tasks", batch).json() == {"created": 2, "updated": 0, "kept": 0}
    assert api.post("/projects/s/tasks", batch).json() == {"created": 0, "updated": 0, "kept": 0}
    for worker in ("ann", "bo"):
        while (
            response := api.post("/projects/s/assignments", {"worker": worker})
        ).status_code == 200:
            lease = response.json()
            assert (
                api.put(
                    f"/assignments/{lease['id']}/label", {"label": lease["task"]["choices"][1]}
                ).status_code
                == 200
            )
        assert (response.status_code, response["Crowdqa-Reason"]) == (204, "waiting")
    api.post("/projects/s/tasks", [{"id": "new"}])
    run_jobs(Project.objects.get())

    first, second, unlabelled = api.get("/projects/s/consensus").json()["results"]
    assert (first["task"], first["label"], first["labels"], first["closed"]) == (
        "007",
        "b",
        2,
        "max_labels",
    )
    assert list(second["posterior"]) == ["c", "d", "e"]
    assert second["posterior"]["d"] == pytest.approx(second["confidence"], abs=1e-5)
    assert sum(second["posterior"].values()) == pytest.approx(1, abs=1e-5)
    assert second["difficulty"] < 0
    assert [unlabelled[name] for name in ("label", "confidence", "posterior", "closed")] == [
        None
    ] * 4
    table = list(csv.reader(io.StringIO(content(api.get("/projects/s/consensus.csv")).decode())))
    assert table[0][:4] == ["task", "label", "confidence", "labels"]
    assert [row[:2] for row in table[1:]] == [["007", "b"], ["7", "d"], ["new", ""]]
    line = json.loads(content(api.get("/projects/s/consensus.jsonl")).splitlines()[1])
    assert line["posterior"] == second["posterior"]


@pytest.mark.parametrize(
    ("path", "body", "place"),
    [
        ("/projects", {"name": "x"}, ["slug"]),
        ("/projects", {"slug": "no spaces"}, ["slug"]),
        ("/projects", {"slug": "s", "budjet": 5}, ["budjet"]),
        ("/projects", {"slug": "s", "budget": -1}, ["budget"]),
        ("/projects", {"slug": "s", "budget": 10**20}, ["budget"]),
        ("/projects", {"slug": "s", "confidence": 95}, ["confidence"]),
        ("/projects", {"slug": "s", "price": "1e30"}, ["price"]),
        ("/projects", {"slug": "s", "choices": ["only"]}, ["choices"]),
        ("/projects", {"slug": "s", "choices": ["a", "a"]}, ["choices"]),
        ("/projects", {"slug": "s", "name": "a\x00"}, ["name"]),
        ("/projects", {"slug": "s", "min_labels": 5, "max_labels": 3}, ["min_labels"]),
        ("/projects", {"slug": "s", "max_labels": 0}, ["max_labels"]),
        ("/projects/p/tasks", [{"id": "a"}, {"text": "no id"}], [1, "id"]),
        ("/projects/p/tasks", [{"id": "a"}, {"id": "a"}], [1, "id"]),
        ("/projects/p/tasks", [{"id": "a"}, {"id": " "}], [1, "id"]),
        ("/projects/p/tasks", [{"id": "a"}, {"id": "0", "text": "rewritten"}], [1, "id"]),
        ("/projects/p/tasks", [{"id": "a"}, {"id": "b", "gold": "maybe"}], [1, "gold"]),
        ("/projects/p/tasks", [{"id": "a", "text": "\x00"}], [0, "text"]),
        ("/projects/p/tasks", [{"id": "a", "image": "javascript:alert(1)"}], [0, "image"]),
        ("/projects/p/assignments", {}, ["worker"]),
        ("/projects/p/assignments", {"worker": " "}, ["worker"]),
        ("/projects/p/assignments", {"worker": "w" * 201}, ["worker"]),
        (
            "/projects/p/labels",
            [
                {"task": "0", "worker": "w", "label": "no"},
                {"task": "1", "worker": "w", "label": "?"},
            ],
            [1, "label"],
        ),
        ("/projects/p/labels", [{"task": "unknown", "worker": "w", "label": "no"}], [0, "task"]),
    ],
)
def test_a_bad_request_names_its_field_and_stores_nothing(api, project, path, body, place):
    response = api.post(path, body)
    assert (response.status_code, response.json()["detail"][0]["loc"]) == (422, ["body", *place])
    assert (
        Project.objects.count(),
        project.tasks.count(),
        project.labels.count(),
        project.workers.count(),
    ) == (1, 4, 0, 0)


def test_other_refusals(api, project, settings):
    assert api.post("/projects", {"slug": "p"}).status_code == 409
    assert api.post("/projects", "{not json").status_code == 400
    assert api.post("/projects/p/tasks", "[" * 100_000).status_code == 400
    assert api.put(f"/assignments/{10**30}/label", {"label": "no"}).status_code == 404
    assert api.get("/projects/p/consensus?cursor=x").json()["detail"][0]["loc"] == [
        "query",
        "cursor",
    ]
    lease = api.post("/projects/p/assignments", {"worker": "w"}).json()
    assert (
        "'no', 'yes'"
        in api.put(f"/assignments/{lease['id']}/label", {"label": "?"}).json()["detail"][0]["msg"]
    )
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert api.post("/projects/p/tasks", [{"id": "x" * 200}]).status_code == 413


def test_a_default_label_range_gives_way_to_what_is_asked(api):
    ranges = [
        api.post("/projects", body).json()
        for body in ({"slug": "a", "max_labels": 1}, {"slug": "b", "min_labels": 9})
    ]
    assert [(made["min_labels"], made["max_labels"]) for made in ranges] == [(1, 1), (9, 9)]


def test_tokens_are_hashed_and_end_with_their_row_or_user(owner):
    token, secret = tokens.issue(user=owner)
    assert secret not in str(Token.objects.values().get())
    assert [Api(key).get("/projects").status_code for key in (secret, token.digest, "")] == [
        200,
        401,
        401,
    ]
    owner.is_active = False
    owner.save()
    assert Api(secret).get("/projects").status_code == 401


def test_paging_visits_every_task_once(api, owner):
    new_project("other", size=3)
    new_project("long", size=7, requester=owner)
    seen, path = [], "/projects/long/consensus?limit=3"
    while path:
        page = api.get(path).json()
        seen.append([row["task"] for row in page["results"]])
        path = page["next"] and page["next"].partition("/api/v1")[2]
    assert seen == [["0", "1", "2"], ["3", "4", "5"], ["6"]]


def test_filters_gold_and_worker_changes(api, project):
    api.patch("/projects/p", {"confidence": 0.99})
    add_labels(project, [(0, "ann", "no"), (1, "ann", "no"), (1, "bo", "no")])
    assert api.patch("/projects/p/tasks/2", {"gold": "yes"}).json()["gold"] == "yes"
    run_jobs(project)

    def found(query):
        return [row["task"] for row in api.get(f"/projects/p/consensus?{query}").json()["results"]]

    assert found("closed_only=true") == ["2"]
    assert found("min_confidence=0.85") == ["1", "2"]
    assert found("changed_since=2999-01-01T00:00:00Z") == []
    assert api.patch("/projects/p/workers/ann", {"status": "excluded"}).json()["excluded"]
    assert api.post("/projects/p/assignments", {"worker": "ann"})["Crowdqa-Reason"] == "paused"
    assert api.delete("/projects/p/tasks/2").status_code == 204
    run_jobs(project)
    assert found("min_confidence=0") == ["1"]
    assert [
        (w["worker"], w["labels"]) for w in api.get("/projects/p/workers").json()["results"]
    ] == [("ann", 2), ("bo", 1)]
    assert api.get("/projects/p/progress").json()["tasks"] == 3


def test_a_choice_in_use_cannot_be_dropped_but_choices_can_be_added_and_reordered(api, project):
    add_labels(project, [(0, "ann", "no")])
    run_jobs(project)
    assert (
        "'no'" in api.patch("/projects/p", {"choices": ["yes", "maybe"]}).json()["detail"][0]["msg"]
    )
    assert api.patch("/projects/p", {"choices": ["maybe", "yes", "no"]}).status_code == 200
    run_jobs(project)
    row = api.get("/projects/p/consensus").json()["results"][0]
    assert row["label"] == max(row["posterior"], key=row["posterior"].get) == "no"


def test_users_text_never_becomes_a_formula_and_extra_columns_come_back(api):
    api.post("/projects", {"slug": "s", "choices": ["=1+1", "b"]})
    api.post(
        "/projects/s/tasks",
        [{"id": "@cmd", "gold": "=1+1", "extra": {"label": 'a,"b"\nc', "source": "日本"}}],
    )
    run_jobs(Project.objects.get())
    [row] = csv.DictReader(io.StringIO(content(api.get("/projects/s/consensus.csv")).decode()))
    assert [row[name] for name in ("task", "label", "extra.label", "source")] == [
        "'@cmd",
        "'=1+1",
        'a,"b"\nc',
        "日本",
    ]
