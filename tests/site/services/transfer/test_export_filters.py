"""An export's filter is applied in full, or the export is refused."""

import csv
import io

import pytest
from django.core.management import CommandError, call_command
from django.utils.http import urlencode

from crowdqa.models import Project
from tests.site.helpers import Forms, content, page, run_jobs
from tests.site.questions.forms import give, revise

SPAM = {"name": "spam", "kind": "choice", "choices": ["no", "yes"]}
TONE = {"name": "tone", "kind": "choice", "choices": ["calm", "angry"]}


def make(api, questions, size):
    assert api.post("/projects", {"slug": "p", "questions": questions}).status_code == 201
    api.post("/projects/p/tasks", [{"id": str(n), "text": f"Task {n}"} for n in range(size)])
    return Project.objects.get()


def kept(api, least):
    """Return the tasks that pass, after checking that the list and the tables agree on them."""
    query = f"?min_confidence={least}"
    listed = [row["task"] for row in api.get(f"/projects/p/consensus{query}").json()["results"]]
    for name in ("consensus", "labels"):
        text = content(api.get(f"/projects/p/{name}.csv{query}")).decode()
        assert sorted({row["task"] for row in csv.DictReader(io.StringIO(text))}) == listed
    return listed


def test_min_confidence_holds_for_every_question(api):
    project = make(api, [SPAM, TONE], 3)
    give(api, [(0, who, {"spam": "no", "tone": "calm"}) for who in "abcd"])
    tones = zip("abcd", ["calm", "angry"] * 2, strict=True)
    give(api, [(1, who, {"spam": "no", "tone": tone}) for who, tone in tones])
    run_jobs(project)
    assert (kept(api, 0.8), kept(api, 0)) == (["0"], ["0", "1"])
    stored = api.get("/projects/p").json()["questions"]
    revise(api, [stored[0], {**stored[1], "retired": True}])
    run_jobs(project)
    assert kept(api, 0.8) == ["0", "1"]


@pytest.mark.parametrize(("required", "expected"), [(True, ["0"]), (False, ["0", "1"])])
def test_min_confidence_needs_only_the_answers_that_a_task_must_have(api, required, expected):
    project = make(api, [SPAM], 2)
    give(api, [(n, who, {"spam": said}) for n, said in enumerate(["no", "yes"]) for who in "abcd"])
    follow_up = {**TONE, "required": required, "shown_if": {"question": "spam", "answers": ["yes"]}}
    revise(api, [*api.get("/projects/p").json()["questions"], follow_up])
    run_jobs(project)
    assert kept(api, 0.8) == expected


def test_min_confidence_is_refused_where_nothing_has_a_confidence(api):
    make(api, [{"name": "why", "kind": "text"}], 1)
    for path in ("consensus", "consensus.csv", "labels.csv"):
        response = api.get(f"/projects/p/{path}?min_confidence=0.5")
        assert response.status_code == 422
        assert "None of this project's questions has a confidence" in response.text


@pytest.mark.parametrize(
    "path",
    [
        "workers.csv?closed_only=true",
        "workers.csv?min_confidence=0",
        "visits.csv?extra=source=web",
        "skills.csv?changed_since=2026-01-01T00:00Z",
        "leaderboard.csv?min_confidence=0.5",
        "labels.csv?content=true",
        "consensus.csv?min_confidense=0.5",
        "consensus?closed=true",
        "leaderboard?closed_only=true",
        "archive.zip?closed_only=true",
    ],
)
def test_the_api_refuses_a_filter_that_it_cannot_apply(api, project, path):
    response = api.get(f"/projects/p/{path}")
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"][-1] == path.split("?")[1].split("=")[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["workers", "--closed-only"], "can't be applied to the table 'workers'"),
        (["--min-confidence", "95"], "from 0 to 1"),
        (["--min-confidence", "nan"], "'nan' is not a number"),
        (["archive", "--min-confidence", "0"], "--min-confidence can't be applied"),
        (["archive", "--format", "csv"], "--format can't be applied"),
    ],
)
def test_the_command_refuses_it_and_keeps_the_earlier_file(project, tmp_path, arguments, cause):
    (output := tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(CommandError, match=cause):
        call_command("crowdqa_export", "p", *arguments, "-o", output)
    assert output.read_text() == "earlier"


def test_the_page_refuses_it_beside_the_field(api, staff, project):
    def errors(**chosen):
        form = Forms(page(staff, project, "export/").text).data
        query = urlencode({**form, "table": "consensus", "format": "csv", **chosen})
        response = page(staff, project, f"export/?{query}")
        return list(response.context["form"].errors) if response.status_code == 400 else []

    assert errors(table="workers") == []
    assert errors(table="workers", min_confidence=0.9) == ["min_confidence"]
    assert errors(column="source", value="web") == ["column"]
    api.post("/projects/p/tasks", [{"id": "new", "text": "New", "extra": {"source": "web"}}])
    assert errors(column="source", value="web") == []
    assert errors(value="web") == ["column"]
    assert errors(table="workers", column="source", value="web") == ["column"]
