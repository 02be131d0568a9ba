"""Questions' wording is part of the guidelines, and long guidelines stay cheap."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from markdown_it import MarkdownIt

from crowdqa.models import Project
from crowdqa.services import projects
from crowdqa.services.transfer import archives
from tests.site.helpers import ADMIN, Forms, fresh, joined, page, present_task

LIMIT = 50_000


def reword(api, place, **changes):
    questions = api.get("/projects/p").json()["questions"]
    questions[place:] = [{**(questions[place:] or [{}])[0], **changes}, *questions[place + 1 :]]
    response = api.patch("/projects/p", {"questions": questions})
    assert response.status_code == 200, response.text


def versions(api, slug="p"):
    return api.get(f"/projects/{slug}/guidelines").json()["results"]


def restored(project, tmp_path, owner):
    (path := tmp_path / "archive.zip").write_bytes(b"".join(archives.chunks(fresh(project))))
    return archives.restore(path=path, slug="copy", requester=owner)


@pytest.mark.parametrize("setting", ["help", "prompt"])
@pytest.mark.parametrize("place", [0, 1])
def test_rewording_any_question_makes_a_version_that_workers_see_first(
    api, staff, project, place, setting
):
    reword(api, 1, name="why", kind="text", required=False)
    reword(api, place, **{setting: "Jokes are <b>spam"})
    client = joined(project)
    old_page = present_task(client)
    reword(api, place, **{setting: "Jokes are <b>fine"})
    change = "Jokes are &lt;b&gt;<del>spam</del><ins>fine</ins>"
    assert change in client.post(old_page, {"label": "no"}, follow=True).text
    assert change in page(staff, project, "guidelines/").text
    client.post("/work/p/agree/", {"version": 3})
    client.post(present_task(client), {"label": "no"})
    assert list(project.labels.order_by("pk").values_list("guidelines", flat=True)) == [2, 3]


def test_a_questions_name_or_line_endings_make_no_version(api, project, tmp_path, owner):
    reword(api, 0, help="Read it.\nAll.")
    reword(api, 0, name="spam", help="Read it.\r\nAll.")
    restored(project, tmp_path, owner)
    no_guides = {"descriptions": {}, "examples": {}}
    assert [row["questions"] for row in versions(api, "copy")] == [
        {},
        {"0": {"name": "label", "prompt": "", "help": "Read it.\nAll.", **no_guides}},
    ]


def test_help_that_an_older_release_did_not_record_is_not_shown_as_new(api, owner, tmp_path):
    released = Path(__file__).parents[2] / "archive-format-2.zip"
    with ZipFile(released) as old, ZipFile(tmp_path / "p.zip", "w") as new:
        head = json.loads(old.read("project.json"))
        head["questions"][0] |= {"name": "label", "prompt": "Is it spam?", "help": "Jokes are spam"}
        head["settings"] |= {"consent": ""}
        for name in old.namelist():
            new.writestr(name, json.dumps(head) if name == "project.json" else old.read(name))
    project = archives.restore(path=tmp_path / "p.zip", slug="p", requester=owner)
    project.tasks.update(practice=False)
    present_task(client := joined(project))
    reword(api, 0, help="Jokes are fine")
    assert client.get("/work/p/").context["changes"] == (
        "Help with “label”: Jokes are <del>spam</del><ins>fine</ins>",
    )


@pytest.mark.parametrize("name", ["instructions", "consent"])
def test_a_text_past_the_limit_is_refused(api, staff, project, name):
    assert api.patch("/projects/p", {name: "x" * LIMIT}).status_code == 200
    [problem] = api.patch("/projects/p", {name: "x" * (LIMIT + 1)}).json()["detail"]
    assert (problem["loc"][-1], "limit is 50,000" in problem["msg"]) == (name, True)
    new = {"slug": "new", "choices": ["a", "b"], name: "x" * (LIMIT + 1)}
    assert api.post("/projects", new).status_code == 422
    url = f"{ADMIN}/project/{project.pk}/change/"
    refused = staff.post(url, {**Forms(staff.get(url).text).data, name: "y" * (LIMIT + 1)})
    assert "limit is 50,000" in refused.text


def test_examples_have_a_limit_in_all(api, project):
    refused = api.patch("/projects/p", {"choice_examples": {"no": ["x" * 2000] * 26}})
    assert "limit is 50,000" in refused.text


def test_long_stored_instructions_still_open_and_are_rendered_once(
    api, staff, owner, project, tmp_path, monkeypatch
):
    long = f"**Read** {tmp_path.name}\n" + f"{'x' * 999}\n" * 60 + "The end."
    Project.objects.update(instructions=long)
    project.guidelines.update(instructions=long)
    rendered, render = [], MarkdownIt.render
    monkeypatch.setattr(
        MarkdownIt, "render", lambda self, text: rendered.append(text) or render(self, text)
    )
    for name in ("ann", "bo"):
        shown = joined(project, name).get("/work/p/").text
        assert "<strong>Read</strong>" in shown
        assert "The end." in shown
    assert rendered.count(long) == 1
    url = f"{ADMIN}/project/{project.pk}/change/"
    assert staff.post(url, {**Forms(staff.get(url).text).data, "budget": "9"}).status_code == 302
    assert api.patch("/projects/p", {"instructions": f"{long}!"}).status_code == 422
    assert api.patch("/projects/p", {"instructions": long[:-1]}).status_code == 200
    assert "The end<del>.</del>" in page(staff, project, "guidelines/").text
    assert restored(project, tmp_path, owner).instructions == long[:-1]


def test_stored_instructions_that_are_too_long_to_parse_are_shown_as_typed(project):
    Project.objects.update(instructions="**<b>** " * 130_000)
    assert joined(project).get("/work/p/").text.count("**&lt;b&gt;**") == 130_000


def test_a_prompt_that_is_quoted_in_a_sentence_loses_its_markdown(staff, project):
    asked = {"name": "label", "prompt": "Is it **R&D** or `<b>`?", "examples": {"no": ["Nope"]}}
    projects.update(project=project, questions=[asked, {"name": "why", "kind": "text"}])
    for shown in (joined(project).get("/work/p/"), page(staff, project, "learner/")):
        assert "Is it R&amp;D or &lt;b&gt;?" in shown.text
        assert "**R" not in shown.text
