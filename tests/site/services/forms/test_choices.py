"""Renaming, merging, retiring and removing choices, and changing the slug, while people work."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from crowdqa.models import Assignment, Delivery
from crowdqa.services import projects
from crowdqa.services.errors import InvalidError
from crowdqa.services.events import webhooks
from crowdqa.services.review import audits, decisions
from crowdqa.services.transfer import archives
from tests.site.helpers import (
    ADMIN,
    FIRST_CELL,
    Forms,
    add_labels,
    answer,
    ask,
    choices_of,
    fresh,
    gold_of,
    joined,
    new_project,
    present_task,
    results,
    run_jobs,
    set_gold,
    work,
)


@pytest.fixture
def pets(owner):
    project = new_project(requester=owner, choices=["cta", "dog", "pup"], gold_share=0)
    add_labels(project, [(0, "a", "cta"), (0, "b", "cta"), (1, "a", "pup"), (1, "b", "dog")])
    return project


def said(project):
    return list(project.labels.order_by("pk").values_list(FIRST_CELL, flat=True))


def test_renaming_carries_labels_gold_decisions_audits_and_tasks_in_hand(api, owner, pets):
    projects.update(project=pets, max_labels=2)
    run_jobs(pets)
    audits.start(project=pets, size=2)
    decisions.decide(task=pets.tasks.get(key="2"), answers={0: "cta"}, user=owner)
    run_jobs(pets)
    webhooks.add(project=pets, url="https://example.invalid/")
    lease = api.post("/projects/p/assignments", {"worker": "c"}).json()
    changed = api.patch("/projects/p", {"rename_choices": {"cta": "cat", "pup": "dog"}}).json()
    assert changed["choices"] == ["cat", "dog"]
    assert results(pets)["0"].label == "cat"
    assert api.put(f"/assignments/{lease['id']}/label", {"label": "cta"}).json()["label"] == "cat"
    run_jobs(pets)
    assert said(pets) == ["cat", "cat", "dog", "dog", "cat"]
    task = pets.tasks.get(key="2")
    assert (gold_of(task), task.decisions.get().choice) == ("cat", "cat")
    assert sorted(audits.of(pets).get().items.values_list("label", flat=True)) == ["cat", "dog"]
    announced = json.loads(Delivery.objects.earliest("pk").body)["data"]["tasks"]
    assert (announced[0]["task"], announced[0]["label"]) == ("0", "cat")


def test_two_choices_can_swap_names_even_under_a_task_in_hand(pets):
    lease = ask(pets, "c")
    projects.update(project=pets, rename_choices={"cta": "dog", "dog": "cta"})
    assert answer(lease, "cta") == {0: "dog"}
    work(pets, "d", "cta")
    assert said(pets) == ["dog", "dog", "pup", "cta", "dog", "cta"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"rename_choices": {"cow": "ox"}}, "rename_choices"),
        ({"rename_choices": {"cta": " "}}, "rename_choices"),
        ({"rename_choices": {"cta": "dog", "pup": "dog"}}, "rename_choices"),
        ({"retired_choices": ["cow"]}, "retired_choices"),
        ({"retired_choices": ["cta", "dog"]}, "retired_choices"),
        ({"choices": ["cta", "dog"]}, "choices"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(api, pets, change, field):
    assert api.patch("/projects/p", change).json()["detail"][0]["loc"] == ["body", field]
    assert (choices_of(fresh(pets)), said(pets)[0]) == (["cta", "dog", "pup"], "cta")


def test_the_form_renames_and_retires(staff, pets):
    url = f"{ADMIN}/project/{pets.pk}/change/"
    form = Forms(staff.get(url).text).data
    assert "is not: a choice" in staff.post(url, {**form, "rename_choices": "cow -> ox"}).text
    staff.post(url, {**form, "rename_choices": "cta -> cat -> ok", "retired_choices": "pup"})
    assert (fresh(pets).form.main.retired_choices, said(pets)[0]) == (["pup"], "cat -> ok")


def test_a_retired_choice_is_not_offered_but_its_labels_count(api, pets):
    held = ask(pets, "c")
    set_gold(pets.tasks.exclude(pk=held.task_id).last(), "pup")
    api.patch("/projects/p", {"retired_choices": ["pup"], "gold_share": 1})
    answer(held, "pup")
    lease = api.post("/projects/p/assignments", {"worker": "d"}).json()
    assert lease["task"]["choices"] == ["cta", "dog"]
    assert not Assignment.objects.get(pk=lease["id"]).task.gold.exists()
    assert api.put(f"/assignments/{lease['id']}/label", {"label": "pup"}).status_code == 422
    run_jobs(pets)
    assert sum(row.labels for row in results(pets).values()) == 5


def test_an_answer_that_races_the_removal_of_its_choice_is_refused(owner):
    project = new_project(choices=["a", "b", "c"])
    lease = ask(project, "ann")
    projects.update(project=project, choices=["a", "b"])
    with pytest.raises(InvalidError, match="not one of the choices"):
        answer(lease, "c")
    assert not project.labels.exists()


def test_a_stray_label_from_the_first_release_brings_its_choice_back_retired(tmp_path):
    released = Path(__file__).parents[2] / "archive-format-1.zip"
    with ZipFile(released) as old, ZipFile(tmp_path / "p.zip", "w") as new:
        for name in old.namelist():
            times = int(name == "labels.jsonl")
            new.writestr(name, old.read(name).replace(b'"no"', b'"gone"', times))
    project = fresh(archives.restore(path=tmp_path / "p.zip"))
    assert (choices_of(project)[-1], project.form.main.retired_choices) == ("gone", ["gone"])
    assert "gone" in said(project)


@pytest.mark.parametrize("taken_over", [False, True])
def test_a_workers_open_page_survives_a_new_slug(project, taken_over):
    client = joined(project)
    action = present_task(client)
    projects.update(project=project, slug="moved")
    if taken_over:
        code = new_project("p").invitations.create().code
        client.post(f"/join/{code}/", {"name": "ann"})
    assert client.post(action, {"label": "no"}).url == "/work/moved/"
    assert said(project) == ["no"]
