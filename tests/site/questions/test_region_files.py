"""Spans and boxes through a site's imports and exports."""

import io
import json
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from pycocotools.coco import COCO

from crowdqa.cli import aggregate
from crowdqa.models import Project, Task
from crowdqa.services.tasks import storage, tasks
from crowdqa.services.transfer import imports
from tests.site.helpers import ADMIN, content, fresh, page, picture, run_jobs
from tests.site.import_page import ImportPage
from tests.site.questions.forms import give

SPANS = {"name": "names", "kind": "spans", "choices": ["PER"], "overlaps": True}
BOXES = {"name": "things", "kind": "boxes", "choices": ["cat"], "required": False}
BOX = {"x": 10, "y": 5, "width": 20, "height": 10, "label": "cat"}
TONE = {"name": "tone", "choices": ["Calm", "Angry"]}


@pytest.fixture
def studio(shared_data):
    return shared_data.parent / "label-studio"


def span(start, end):
    return {"start": start, "end": end, "label": "PER"}


def test_label_studios_spans_go_into_a_blank_project_and_come_out_again(api, studio):
    api.post("/projects", {"slug": "p"})
    call_command(
        "crowdqa_import",
        "p",
        studio / "ner.snapshot.json",
        stdout=io.StringIO(),
        stderr=io.StringIO(),
    )
    project = Project.objects.get()
    assert (project.form.main.kind, project.labels.count(), project.predictions.count()) == (
        "spans",
        5,
        1,
    )
    run_jobs(project)
    assert b"Vexa B-PER\nDrun I-PER\nleft O\n" in content(api.get("/projects/p/consensus.conll"))
    stored = list(project.labels.order_by("pk").values())
    for name in ("huggingface", "doccano", "prodigy", "label-studio"):
        file = io.BytesIO(content(api.get(f"/projects/p/labels.{name}")))
        dataset = imports.read_for(project, file, {})
        imports.store(project=project, dataset=dataset)
        assert (len(dataset.labels), list(project.labels.order_by("pk").values())) == (5, stored)
    for path, cause in [
        ("labels.conll", "only the consensus"),
        ("consensus.yolo", "a question of boxes"),
    ]:
        assert cause in api.get(f"/projects/p/{path}").json()["detail"][0]["msg"]


def test_label_studios_boxes_come_with_their_pictures(studio, tmp_path):
    with zipfile.ZipFile(given := tmp_path / "in.zip", "w") as archive:
        for path in (studio / "rect.json", *studio.glob("images/*")):
            archive.write(path, path.name)
    call_command(
        "crowdqa_import",
        "p",
        given,
        "--create",
        stdout=io.StringIO(),
        stderr=(said := io.StringIO()),
    )
    assert "rotated by 30°" in said.getvalue()
    run_jobs(Project.objects.get())
    call_command("crowdqa_export", "p", "--format", "coco", "-o", tmp_path / "site.json")
    aggregate.main(
        [str(given), "--kind", "boxes", "--format", "coco", "-o", str(tmp_path / "cli.json")]
    )
    for theirs in (COCO(tmp_path / "site.json"), COCO(tmp_path / "cli.json")):
        [box] = theirs.loadAnns(theirs.getAnnIds(imgIds=2))
        assert (theirs.imgs[2]["width"], box["bbox"]) == (
            200,
            pytest.approx([139, 49, 42, 41.5], abs=1.6),
        )


def test_a_loss_is_named_before_anything_is_sent(api, staff, make):
    project = make([SPANS, {**SPANS, "name": "others", "required": False}], size=0)
    gold = {"names": [span(0, 3), span(0, 7)]}
    api.post("/projects/p/tasks", [{"id": "a", "text": "Ann Lee left", "gold_answers": gold}])
    run_jobs(project)
    assert (
        "Choose one of 'names', 'others'"
        in api.get("/projects/p/consensus.conll").json()["detail"][0]["msg"]
    )
    url, query = (
        "/projects/p/consensus.conll?question=names",
        "export/?table=consensus&format=conll&question=names",
    )
    assert "'Ann' (PER, from 0 to 3) overlaps" in api.get(url).json()["detail"][0]["msg"]
    assert "(PER, from 0 to 3) overlaps" in page(staff, project, query).text
    for response in (
        api.get(f"{url}&allow_loss=true"),
        page(staff, project, f"{query}&allow_loss=on"),
    ):
        assert content(response) == b"Ann B-PER\nLee I-PER\nleft O\n\n"
    assert api.get("/projects/p/consensus.csv?allow_loss=true").status_code == 422


def test_pictures_are_measured_or_named(api, staff, make):
    project = make([BOXES], size=0)
    for key in ("here", "lost"):
        tasks.save(task=Task(project=project, key=key, file=ContentFile(picture(40), "a.png")))
    storage.delete(names=[project.tasks.get(key="lost").file.name])
    api.post(
        "/projects/p/tasks", [{"id": "linked", "image": (url := "https://example.invalid/b.png")}]
    )
    give(api, [(key, "ann", {"things": [BOX]}) for key in ("here", "lost", "linked")])
    run_jobs(project)
    said = api.get("/projects/p/consensus.yolo").json()["detail"][0]["msg"]
    assert "task 'lost' can't be read" in said
    assert "task 'linked' is not known" in said
    route = f"{ADMIN}/project/{project.pk}/export/sizes/"
    assert staff.post(route).json()["urls"] == [url]
    assert staff.post(route, {"measured": json.dumps({"sizes": {url: [0, 1]}})}).status_code == 400
    assert (
        staff.post(route, {"measured": json.dumps({"sizes": {url: [80, 20]}})}).json()["urls"] == []
    )
    assert "Measure the pictures" not in page(staff, fresh(project), "export/").text
    files = zipfile.ZipFile(
        io.BytesIO(content(api.get("/projects/p/consensus.yolo?allow_loss=true")))
    )
    assert files.read("images/here.png") == picture(40)
    boxes = {
        name: files.read(name).split()[1:3]
        for name in files.namelist()
        if name.startswith("labels/")
    }
    assert boxes == {
        "labels/here.txt": [b"0.50000000", b"0.25000000"],
        "labels/linked.txt": [b"0.25000000", b"0.50000000"],
    }


def test_the_import_page_takes_gold_and_predictions_in_formats_without_workers(staff, make):
    project, corpus = make([SPANS], size=0), "Ann B-PER\nleft O\n\n"
    ImportPage(staff, project, corpus, "train.txt").choose("gold").submit()
    ImportPage(staff, project, corpus, "tagger.conll", "predictions").submit()
    assert project.tasks.get().text == "Ann left"
    assert json.loads(project.gold.get().cell) == [span(0, 3)]
    assert json.loads(project.predictions.get(source__name="tagger").cell) == [span(0, 3)]


def test_the_import_page_takes_yolo_and_asks_before_gold_gets_another_picture(api, staff):
    def zipped(files):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return file.getvalue()

    api.post("/projects", {"slug": "p"})
    project, boxes = Project.objects.get(), {"classes.txt": "cat", "a.txt": "0 .5 .25 .5 .25"}
    ImportPage(staff, project, zipped(boxes | {"a.png": picture(40)}), "a.zip").choose(
        "gold"
    ).submit()
    assert json.loads(project.gold.get().cell) == [BOX]
    smaller = ImportPage(staff, project, zipped({"a.png": picture(20)}), "b.zip")
    assert "drawn on 40 by 40 pixels" in smaller.text
    same = ImportPage(staff, project, zipped({"a.png": picture(40, "BMP")}), "c.zip")
    assert same.context["undecided"] == 1
    same.set(on_edit="keep").submit()
    assert (json.loads(project.gold.get().cell), project.tasks.get().edits.count()) == ([BOX], 1)
    found = zipped(boxes | {"a.png": picture(40, "BMP")})
    ImportPage(staff, project, found, "finder.zip", "predictions").submit()
    assert json.loads(project.predictions.get(source__name="finder").cell) == [BOX]


def test_regions_answer_the_projects_one_question_of_their_kind(staff, make, studio):
    project = make([TONE, {**SPANS, "choices": ["PER", "ORG", "LOC"]}], size=0)
    export = ImportPage(staff, project, (studio / "ner.json").read_bytes(), "ner.json")
    assert export.preview.commonest_labels["names: ORG"] == 4
    assert "Zorla Quim (PER), Blipco (ORG), Nortavia (LOC)" in export.text
    export.submit()
    ImportPage(staff, project, "Ann B-PER\nleft O\n", "tagger.conll", "predictions").submit()
    assert [question.name for question in fresh(project).form] == ["tone", "names"]
    assert (project.labels.count(), project.predictions.get().question) == (5, 1)


def test_the_import_asks_which_of_two_questions_the_regions_answer(staff, make):
    project = make([TONE, SPANS, {**SPANS, "name": "others"}], size=0)
    ImportPage(staff, project, "Ann B-PER\n", "a.conll", "gold").choose("'others'").submit()
    assert project.gold.get().question == 2


def test_a_templates_example_labels_give_way_to_those_of_the_file(staff):
    def choices(**typed):
        file = SimpleUploadedFile("train.conll", b"Ann B-PER\nin O\nLima B-LOC\n")
        staff.post(f"{ADMIN}/project/add/?template=spans", {"file": file, **typed})
        return Project.objects.latest("pk").form.main.allowed

    assert choices(choices="Person\nOrganisation\nPlace") == ["LOC", "PER"]
    assert choices(choices="PER\nLOC\nORG") == ["PER", "LOC", "ORG"]
