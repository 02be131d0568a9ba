"""The import page's column mapper, and the mappings that a project remembers."""

import json

import pytest

from crowdqa.services import projects
from crowdqa.services.forms import questions
from crowdqa.services.transfer import archives
from tests.site.helpers import fresh, gold_of, new_project, said
from tests.site.import_page import ImportPage

ODD = "ref,who,verdict,desk,junk\n0,ann,yes,a,x\n0,bo,no,a,y\n1,ann,no,b,z\n"
ODD_ROLES = {"ref": "task", "who": "worker", "verdict": "label", "desk": "extra", "junk": "ignore"}


@pytest.fixture
def upload(staff, project):
    return lambda *file, **options: ImportPage(staff, project, *file, **options)


def mapped(page, roles):
    for header, role in roles.items():
        page.map(header, role)
    return page


def labels(project):
    return sorted((row.task.key, row.worker.name, said(row)) for row in project.labels.all())


def test_corrections_change_the_preview_and_are_what_is_imported(upload, project):
    page = mapped(upload(ODD, expect="labels"), ODD_ROLES)
    assert (page.roles, page.preview.labels, page.preview.workers) == (ODD_ROLES, 3, 2)
    assert page.context["unused"] == [("Kept with each task", ["desk"]), ("Ignored", ["junk"])]
    assert page.reload().roles == ODD_ROLES
    assert not project.labels.exists()
    assert "3 labels added" in page.submit()
    assert labels(project) == [("0", "ann", "yes"), ("0", "bo", "no"), ("1", "ann", "no")]
    assert project.tasks.get(key="1").extra == {"desk": "b"}


def test_a_column_gets_its_role_back_when_the_one_that_took_it_moves_on(upload):
    page = upload("id,text,note\nk,Some text,A note\n")
    assert page.map("note", "text").roles == {"id": "task", "text": "extra", "note": "text"}
    assert page.map("note", "ignore").roles == {"id": "task", "text": "text", "note": "ignore"}


def test_each_tab_imports_what_it_showed(upload, staff, project):
    page = upload("id,text,note\nk,Some text,A note\n")
    old_tab = page.form
    page.map("note", "text")
    staff.post(page.url, old_tab)
    assert project.tasks.get(key="k").text == "Some text"


def test_a_menu_that_was_not_previewed_is_not_imported(upload, staff, project):
    page = upload("id,text,note\nk,Some text,yes\n")
    assert staff.post(page.url, page.form | {"role-2": "gold"}).context["preview"].gold == 1
    assert not project.tasks.filter(key="k").exists()


def test_a_column_can_answer_a_new_question(upload, project):
    page = upload("task,worker,label,pets\n0,ann,yes,cat;dog\n0,bo,no,dog\n")
    page.map("pets", "label").map("pets", "label", question="new:multi")
    page.map("pets", "label", separator=";").submit()
    assert fresh(project).form.named("pets").allowed == ["cat", "dog"]
    assert labels(project) == [("0", "ann", "yes"), ("0", "bo", "no")]


def test_bytes_that_do_not_decode_are_settled_on_the_page_and_remembered(upload, project):
    data = "id,text\nk,Un lièvre\n".encode("cp1252")
    page = upload(data, expect="tasks")
    assert "line 2" in page.refusal.lower()
    assert page.set(encoding="no such").refusal
    assert (page.form["encoding"], page.form["holds"]) == ("no such", "tasks")
    page.set(encoding="cp1252").submit()
    upload(data.replace(b"k,", b"m,")).submit()
    upload("id,text\nn,Un lièvre\n").submit()
    assert {project.tasks.get(key=key).text for key in "kmn"} == {"Un lièvre"}


def test_a_sheet_of_many_columns_is_mapped_a_page_at_a_time(upload, project):
    names = [f"rater {n}" for n in range(1200)]
    page = upload(f"task,{','.join(names)}\n0{',yes' * 1200}\n1{',no' * 1200}\n")
    assert page.set(first="1200").map("rater 1199", "ignore").preview.workers == 1199
    assert page.set(first="0").preview.workers == 1199


def test_next_weeks_file_is_mapped_as_this_one_was(upload, staff, owner, project, tmp_path):
    mapped(upload(ODD, "week 1.csv", expect="labels"), ODD_ROLES).submit()
    page = upload("who,verdict,ref,desk\ncy,yes,2,c\ncy,no,3,c\n")
    assert "as they were for <bdi>week 1.csv</bdi>" in page.text
    assert (page.roles["ref"], page.roles["who"], page.preview.labels) == ("task", "worker", 2)
    assert not page.set(afresh="1").context["mapper"].remembered
    assert not upload(ODD, expect="tasks").context["mapper"].remembered
    assert (
        not ImportPage(staff, new_project("q", requester=owner), ODD).context["mapper"].remembered
    )

    (tmp_path / "p.zip").write_bytes(b"".join(archives.chunks(fresh(project))))
    copy = archives.restore(path=tmp_path / "p.zip", slug="copy", requester=owner)
    assert ImportPage(staff, copy, ODD).roles == ODD_ROLES


def test_a_remembered_mapping_follows_a_renamed_question(upload, project):
    data = "task,worker,label,x\n0,ann,yes,cat\n0,bo,no,dog\n"
    upload(data).map("x", "label").map("x", "label", question="new:choice").submit()
    specs = questions.specs_of(fresh(project).form)
    specs[1]["name"] = "pet"
    projects.update(project=project, questions=specs)
    assert "2 labels added" in upload(data.replace("\n0", "\n1")).submit()
    assert [question.name for question in fresh(project).form] == ["label", "pet"]
    assert [len(row.answers) for row in project.labels.all()] == [2] * 4


def test_memory_never_decides_what_another_sort_of_file_holds(upload):
    upload("id,text,desk\nk,Some text,a\n").map("desk", "ignore").submit()
    assert upload("id,text,worker,label\nk,Some text,ann,yes\n").preview.labels == 1
    for expect in ("gold", "predictions"):
        upload("task,label\n0,yes\n", expect=expect).submit()
    assert upload("task,label\n1,yes\n").preview is None
    assert upload("task,label\n1,yes\n", expect="gold").preview.gold == 1


def test_memory_does_not_silence_a_doubt_about_this_files_cells(upload):
    def sheet(gold):
        rows = (f"{task},{worker},yes,{gold}" for task in range(4) for worker in "abc")
        return "\n".join(["task,worker,label,gold", *rows])

    upload(sheet("yes")).submit()
    assert "gold" in upload(sheet("no")).refusal


@pytest.mark.parametrize("field", ["mapper", "way", "first", "holds"])
def test_a_damaged_form_is_refused(upload, staff, field):
    page = upload(ODD)
    assert staff.post(page.url, page.form | {field: "[nonsense"}).status_code == 400


@pytest.mark.parametrize(
    "data", ["task,label,confidence\n0,yes,0.9\n1,no,0.5\n", "task,prediction\n0,yes\n1,no\n"]
)
def test_predictions_become_neither_gold_nor_texts(upload, project, data):
    page = upload(data)
    (page if page.preview else page.choose("predictions")).set(source_worker="small").submit()
    assert sorted(project.predictions.values_list("task__key", "source__name", "cell")) == [
        ("0", "small", "yes"),
        ("1", "small", "no"),
    ]
    assert [(task.text, gold_of(task)) for task in project.tasks.order_by("pk")[:2]] == [
        ("Task 0", ""),
        ("Task 1", ""),
    ]


@pytest.mark.parametrize("expect", ["", "tasks", "changes"])
def test_a_sheet_of_details_leaves_the_tasks_texts_alone(upload, project, expect):
    page = upload("id,region\n0,north\n1,south\n", expect=expect)
    (page if page.preview else page.set(holds="changes")).submit()
    task = project.tasks.get(key="1")
    assert (task.text, task.extra) == ("Task 1", {"region": "south"})


def test_a_task_files_ordinary_columns_are_not_labels_or_workers(upload, project):
    page = upload("id,text,category,user,rating\na,An owl,night,moth,5\nb,A fox,town,fern,3\n")
    (page if page.preview else page.set(holds="tasks")).submit()
    assert project.tasks.get(key="b").extra == {"category": "town", "user": "fern", "rating": "3"}
    assert (project.labels.count(), project.workers.count(), len(fresh(project).form)) == (0, 0, 1)


def test_polygons_that_are_left_out_are_named_before_and_after(upload, project):
    shape = {"from_name": "clue", "value": {"points": [[0, 4]], "polygonlabels": ["x"]}}
    choice = {"from_name": "label", "type": "choices", "value": {"choices": ["yes"]}}
    answers = [{"completed_by": n, "result": [shape, choice]} for n in (1, 2)]
    export = [{"id": 0, "data": {"text": "Task 0"}, "annotations": answers}]
    page = upload(json.dumps(export), "studio.json")
    assert any("'clue' was left out" in note for note, _ in page.context["notes"])
    assert "clue&#x27; was left out" in page.submit()
    assert project.labels.count() == 2


def test_words_for_a_slider_are_refused_in_the_pages_own_terms(upload):
    page = upload("task,worker,label,x\n0,ann,yes,high\n0,bo,no,3\n").map("x", "label")
    assert "'high'" in page.map("x", "label", question="new:slider").text.replace("&#x27;", "'")
    assert 'value="Import"' not in page.text


def test_a_test_says_that_it_takes_no_predictions(staff, owner):
    test = new_project("t", kind="test", requester=owner)
    page = ImportPage(staff, test, "task,label\n0,yes\n", expect="gold").set(holds="predictions")
    assert "takes no predictions" in page.refusal
