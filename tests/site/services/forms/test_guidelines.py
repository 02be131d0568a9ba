"""Guidelines have versions, workers see what changed, and old labels can be given again."""

import csv
import io

import pytest

from crowdqa.services import projects
from crowdqa.services.ledger import money
from tests.site.helpers import (
    ADMIN,
    Forms,
    act,
    add_labels,
    ask,
    content,
    fresh,
    joined,
    page,
    present_task,
    results,
    run_jobs,
    work,
)


def save(staff, project, **changes):
    url = f"{ADMIN}/project/{project.pk}/change/"
    return staff.post(url, {**Forms(staff.get(url).text).data, **changes})


def test_each_change_is_a_version_with_its_author(api, staff, project):
    api.patch(
        "/projects/p",
        {"instructions": "Read it.\nAll.\n", "choice_examples": {"yes": ["Sure: fine", "Aye"]}},
    )
    assert save(staff, project, budget="9").status_code == 302
    assert save(staff, project, choice_descriptions="no: It refuses").status_code == 302
    versions = api.get("/projects/p/guidelines").json()["results"]
    assert [(row["version"], row["author"]) for row in versions] == [
        (n, "owner") for n in (1, 2, 3)
    ]
    assert (versions[2]["choice_descriptions"], versions[2]["choice_examples"]) == (
        {"no": "It refuses"},
        {"yes": ["Sure: fine", "Aye"]},
    )
    assert "<ins>no: It refuses</ins>" in page(staff, project, "guidelines/").text
    assert "is not: a choice" in save(staff, project, choice_examples="maybe: so").text
    assert api.patch("/projects/p", {"choice_descriptions": {"maybe": "so"}}).status_code == 422


def test_descriptions_and_examples_reach_workers_as_text_and_follow_a_renaming(api, project):
    api.patch(
        "/projects/p",
        {"choice_descriptions": {"no": "<b>Refuses"}, "choice_examples": {"no": ["<i>Never"]}},
    )
    api.patch("/projects/p", {"rename_choices": {"no": "nay"}})
    shown = joined(project).get("/work/p/").text
    assert "nay<small>&lt;b&gt;Refuses" in shown
    assert "Examples of “nay”</h3><blockquote><p>&lt;i&gt;Never" in shown
    lease = api.post("/projects/p/assignments", {"worker": "bo"}).json()
    assert (lease["task"]["descriptions"], lease["guidelines"]) == ({"nay": "<b>Refuses"}, 3)


def test_workers_see_what_changed_first_and_labels_record_what_they_had(project):
    projects.update(project=project, instructions="Jokes are <b>spam</b>.")
    client = joined(project)
    old_page = present_task(client)
    projects.update(project=project, instructions="Jokes are <b>fine</b>.")
    client.get("/work/p/")  # in another tab
    shown = client.post(old_page, {"label": "no"}, follow=True).text
    assert "&lt;b&gt;<del>spam</del><ins>fine</ins>" in shown
    assert 'name="label"' not in shown
    projects.update(project=project, instructions="Jokes are good.")
    assert "have changed" in client.post("/work/p/agree/", {"version": 3}, follow=True).text
    client.post("/work/p/agree/", {"version": 4})
    client.post(present_task(client), {"label": "no"})
    assert list(project.labels.order_by("pk").values_list("guidelines", flat=True)) == [2, 4]
    assert "have changed" not in joined(project, "newcomer").get("/work/p/").text


@pytest.mark.parametrize("by", ["admin", "api"])
def test_labels_under_old_versions_are_given_again_and_stay_on_record(api, staff, project, by):
    projects.update(project=project, price="0.5", max_labels=2, gold_share=0)
    add_labels(project, [(0, "imported", "no")])
    old = [work(project, "ann") for _ in range(4)]
    projects.update(project=project, instructions="New")
    new = work(project, "bo")
    run_jobs(project)
    for _ in range(2):
        if by == "api":
            api.post("/projects/p/relabellings", {"before_version": 2})
        else:
            staff.post(f"{ADMIN}/project/{project.pk}/guidelines/2/relabel/")
    assert sorted(project.labels.values_list("worker__name", flat=True)) == ["bo", "imported"]
    former = csv.DictReader(io.StringIO(content(api.get("/projects/p/former_labels.csv")).decode()))
    assert [(row["worker"], row["guidelines"], row["reason"]) for row in former] == [
        ("ann", "1", "relabelled")
    ] * 4
    assert api.put(f"/assignments/{old[0].pk}/label", {"label": "no"}).status_code == 404
    run_jobs(project)
    assert sum(row.labels for row in results(project).values()) == 2
    assert results(project)[new.task.key].label
    work(project, "ann", "no")
    assert (money.cost(project), fresh(project).ledger.spent) == (3, 6)


def test_chosen_tasks_are_labelled_again_at_once_but_given_gold_stays(api, staff, project):
    add_labels(project, [(n, name, "no") for n in range(4) for name in "abcdefg"])
    api.patch("/projects/p/tasks/0", {"gold": "no"})
    api.post("/projects/p/decisions", {"task": "1", "label": "yes"})
    run_jobs(project)
    assert ask(project, "a") == "finished"
    chosen = project.tasks.filter(key__in="01")
    assert "decisions set aside: 1" in act(staff, "task", "relabel", chosen).text
    act(staff, "task", "relabel", chosen, post="yes")
    assert [row["label"] for row in api.get("/projects/p/consensus").json()["results"]] == [
        "no",
        None,
        "no",
        "no",
    ]
    assert ask(project, "a", among=["1"]).task.key == "1"
    assert len(api.get("/projects/p/tasks/1").json()["former_labels"]) == 7
    for body in ({}, {"tasks": ["typo"]}, {"before_version": 9}):
        assert api.post("/projects/p/relabellings", body).status_code == 422
