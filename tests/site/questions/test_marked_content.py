"""No edit of a text or a picture leaves an answer pointing at the wrong place."""

import io
import json
import time

import pytest
from django.core.files.base import ContentFile

from crowdqa.kinds import KINDS, TaskContent
from crowdqa.models import SampleItem, Task
from crowdqa.services.errors import InvalidError
from crowdqa.services.tasks import tasks
from crowdqa.services.tasks.task_diffs import Rules
from crowdqa.services.transfer import imports
from crowdqa.services.transfer.archives import restoring
from tests.site.helpers import (
    ADMIN,
    Forms,
    content,
    fresh,
    joined,
    page,
    picture,
    present_task,
    run_jobs,
)
from tests.site.questions.forms import give, lease

SPANS = {"name": "names", "kind": "spans", "choices": ["PER"]}
OLD, NEW = "Ann Lee met Bo", "😀 Today Ann Lee met Bo"
BOX = [{"x": 1, "y": 1, "width": 2, "height": 2, "label": "cat"}]
FEW = "".join(f"{digit} " for number in range(500) for digit in str(number))  # It has ten words.


def marks(text, *quotes):
    return [{"start": text.index(q), "end": text.index(q) + len(q), "label": "PER"} for q in quotes]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[Al] met Al", "Al is here. [Al] met Al"),
        ("a\r\n[Al\r\nLee] b", " a\n[Al\nLee] c"),
        ("我在[北京]", "他们都在[北京]市"),
        ("Bo[bb]y", "Hi Bo[bb]y"),
        ("w " * 600 + "[Al] " + "v " * 600, "x " + "w " * 600 + "[Al] " + "v " * 600),
        (f"a {FEW}[Al] {FEW}b", f"c d {FEW}[Al] {FEW}e"),
        ("[Al] left", "Alan left"),
        ("[Al Lee] left", "Al Bo Lee left"),
    ],
    ids=range(8),
)
def test_a_span_follows_its_words_or_is_refused(old, new):
    def split(marked):
        span = {"start": marked.find("["), "end": marked.find("]") - 1, "label": "PER"}
        return marked.replace("[", "").replace("]", ""), [span]

    (was, spans), (now, expected) = split(old), split(new)
    asked = KINDS["spans"](id=0, name="n", choices=["PER"]).for_task(TaskContent(now))
    if "[" in new:
        assert json.loads(asked.moved(asked.cell(spans), was)) == expected
    else:
        with pytest.raises(ValueError, match="The edit changes 'Al"):
            asked.moved(asked.cell(spans), was)


@pytest.fixture
def marked(api, make):
    project = make([SPANS], size=0, min_labels=5, max_labels=5)
    api.post("/projects/p/tasks", [{"id": "a", "text": OLD}])
    give(api, [("a", who, {"names": marks(OLD, "Ann Lee", "Bo")}) for who in ("al", "cy")])
    said = {"task": "a", "model": "m", "label": marks(OLD, "Bo")}
    assert api.post("/projects/p/predictions", [said]).status_code == 201
    run_jobs(project)
    return project


def bring(project, rows, **rules):
    dataset = imports.read_for(project := fresh(project), io.BytesIO(json.dumps(rows).encode()), {})
    imports.store(project=project, dataset=dataset, rules=Rules(**rules))


@pytest.fixture(params=["api", "page", "import"])
def edit(request, api, staff, marked):
    """Edits the text by one of the routes, and returns any refusal."""

    def edit(text, on_edit):
        if request.param == "api":
            response = api.patch("/projects/p/tasks/a", {"text": text, "on_edit": on_edit})
            return response.json().get("detail", [{"msg": ""}])[0]["msg"]
        if request.param == "page":
            url = f"{ADMIN}/task/{marked.tasks.get().pk}/change/"
            response = staff.post(
                url, Forms(staff.get(url).text).data | {"text": text, "on_edit": on_edit}
            )
            return (
                str(response.context["errors"]).replace("&#x27;", "'")
                if response.status_code == 200
                else ""
            )
        try:
            return bring(marked, [{"id": "a", "text": text}], on_edit=on_edit) or ""
        except InvalidError as error:
            return str(error)

    return edit


def test_everything_that_is_kept_follows_its_words(api, marked, edit):
    api.post("/projects/p/checks", {"size": 1})
    api.post("/projects/p/checks/answers", {"task": "a", "label": marks(OLD, "Ann Lee")})
    assert "The edit changes 'Bo'" in edit("Ann Lee met Bob", "keep")
    assert edit(NEW, "keep") == ""
    item, task = SampleItem.objects.get(sample__purpose="accuracy"), marked.tasks.get()
    both = [item.label, task.estimates.get().label, *(one.cells[0] for one in task.labels.all())]
    assert list(map(json.loads, both)) == [marks(NEW, "Ann Lee", "Bo")] * 4
    assert json.loads(item.answer) == json.loads(task.gold.get().cell) == marks(NEW, "Ann Lee")
    assert json.loads(task.predictions.get().cell) == marks(NEW, "Bo")
    assert api.get("/projects/p/consensus").json()["results"][0]["label"][0]["start"] == 8
    run_jobs(marked)
    found = api.get("/projects/p/accuracy").json()
    assert (found["precision"]["value"], found["recall"]["value"]) == (0.5, 1)


def test_labels_that_are_set_aside_keep_the_text_that_they_marked(
    api, staff, owner, marked, edit, tmp_path
):
    api.patch("/projects/p/tasks/a", {"gold": marks(OLD, "Bo")})
    assert "Its gold can't be kept" in edit("Ann Lee met Bob", "relabel")
    assert edit(NEW, "relabel") == ""
    task = marked.tasks.get()
    assert (json.loads(task.gold.get().cell), task.predictions.count()) == (marks(NEW, "Bo"), 0)
    assert "Ann Lee (PER), Bo (PER)" in staff.get(f"{ADMIN}/task/{task.pk}/change/").text
    assert api.get("/projects/p/tasks/a").json()["former_labels"][0]["text"] == OLD
    (path := tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    restoring.restore(path=path, slug="copy", requester=owner)
    row = json.loads(content(api.get("/projects/copy/former_labels.jsonl")).splitlines()[0])
    assert (row["text"], row["label"]) == (OLD, marks(OLD, "Ann Lee", "Bo"))


def test_nothing_from_before_an_edit_is_stored_after_it(api, staff, marked):
    worker, held, opened = joined(marked), lease(api, "di"), time.time()
    url, task = present_task(worker), marked.tasks.get()
    sent = Forms(worker.get("/work/p/").text).data | {"q0": json.dumps(marks(OLD, "Bo"))}
    api.patch("/projects/p/tasks/a", {"text": NEW, "on_edit": "keep"})
    worker.get("/work/p/")  # Another tab is given the task again.
    worker.post(url, sent)
    assert (
        api.put(f"/assignments/{held['id']}/label", {"label": marks(OLD, "Bo")}).status_code == 404
    )
    decided = staff.post(
        f"{ADMIN}/project/{marked.pk}/review/{task.pk}/?at={opened}&gold=", sent, follow=True
    )
    assert "edited while you were looking" in decided.text
    bring(marked, [{"task": "a", "worker": "al", "label": marks(OLD, "Ann Lee", "Bo")}])
    assert [json.loads(one.cells[0]) for one in task.labels.all()] == [
        marks(NEW, "Ann Lee", "Bo")
    ] * 2
    assert not task.gold.exists()


def test_gold_that_is_drawn_on_an_old_page_is_refused(api, staff, marked):
    url = f"{ADMIN}/task/{marked.tasks.get().pk}/change/"
    sent = Forms(staff.get(url).text).data | {"gold": json.dumps(marks(OLD, "Bo"))}
    api.patch("/projects/p/tasks/a", {"text": NEW, "on_edit": "keep"})
    refused = staff.post(url, sent).text
    assert "marked on the text as it was" in refused
    assert staff.post(url, Forms(refused).data).status_code == 302
    assert not marked.gold.exists()


def test_boxes_stay_only_on_what_is_said_to_be_the_same_picture(api, make):
    project = make([{"name": "things", "kind": "boxes", "choices": ["cat"]}], size=0)
    size = {"image_width": 8, "image_height": 8}
    api.post(
        "/projects/p/tasks",
        [{"id": "a", "image": "https://example.invalid/a.png", "gold": BOX, "extra": size}],
    )

    def replace(side, **how):
        return tasks.update(
            task=Task.objects.get(), file=ContentFile(picture(side), "a.png"), **how
        )

    for how, cause in [
        (None, "Its gold marks"),
        ("relabel", "Its gold marks"),
        ("keep", "8 by 8 pixels"),
    ]:
        with pytest.raises(InvalidError, match=cause):
            replace(4, on_edit=how)
    assert json.loads(replace(8, on_edit="keep").gold.get().cell) == BOX
    task = replace(4, on_edit="relabel", new_gold={0: ""})
    assert (task.extra, project.gold.count(), task.edits.count()) == ({}, 0, 2)


def test_checks_and_a_certificate_say_what_counts_as_right(api, staff, marked):
    pk = api.post("/projects/p/certifications", {"accuracy": 1}).json()["id"]
    api.post("/projects/p/checks", {"size": 1})
    api.post(
        "/projects/p/checks/answers", {"task": "a", "label": marks(OLD, "Ann Lee", "met", "Bo")}
    )
    shown = page(staff, marked, "checks/").text
    assert all(part in shown for part in ("Precision is 100", "Recall is 66"))
    assert api.post(f"/projects/p/certifications/{pk}/issue").json()["state"] == "issued"
    made = json.loads(content(api.get(f"/projects/p/certifications/{pk}/files/certificate.json")))
    assert "every span that a reviewer would mark, and no other" in made["right"]
    assert made["counts"]["corrected"] == 1


def test_practice_on_an_old_text_is_not_judged(api, make):
    project = make([SPANS], size=2)
    api.patch("/projects/p/tasks/0", {"text": OLD, "gold": marks(OLD, "Bo"), "practice": True})
    worker = joined(project)
    url = present_task(worker)
    api.patch("/projects/p/tasks/0", {"text": NEW})
    assert worker.post(url, {"q0": json.dumps(marks(OLD, "Bo"))}).status_code == 409
    assert (
        worker.post(present_task(worker), {"q0": json.dumps(marks(NEW, "Bo"))}).status_code == 200
    )
