import pytest

from crowdqa.services import projects
from crowdqa.services.ledger import money
from crowdqa.services.people import moderation
from tests.site.helpers import (
    act,
    add_labels,
    answer,
    ask,
    fresh,
    joined,
    new_project,
    present_task,
    results,
    run_jobs,
    try_to_join,
)


def label(project, name, key, choice="yes"):
    answer(ask(project, name, among=[key]), choice)


def merge(api, worker, into, slug="p"):
    return api.post(f"/projects/{slug}/worker-merges", {"worker": worker, "into": into})


def test_one_label_counts_and_all_that_was_owed_is_kept(api, project):
    projects.update(project=project, price="0.25", max_labels=2)
    for name, key, choice in (("ann", "0", "no"), ("a/2", "0", "yes"), ("a/2", "1", "yes")):
        label(project, name, key, choice)
    run_jobs(project)
    assert results(project)["0"].closed
    merged = merge(api, "a/2", "ann").json()
    assert [merged[name] for name in ("worker", "labels", "bought", "owed", "set_aside")] == [
        "ann",
        2,
        3,
        0.75,
        1,
    ]
    run_jobs(project)
    first = results(project)["0"]
    assert (first.label, first.labels, first.closed, first.task.taken) == ("no", 1, "", 1)
    assert (
        project.former_labels.get().cells[0],
        money.cost(project),
        fresh(project).ledger.spent,
    ) == ("yes", 0.75, 3)
    assert merge(api, "a/2", "ann").json()["set_aside"] == 0


def test_the_old_name_and_browser_lead_to_the_one_who_stays(api, staff, project):
    laptop, phone = joined(project), joined(project, "ann (2)")
    old_tab = present_task(phone)
    add_labels(project, [(0, "imported", "no")])
    act(
        staff,
        "worker",
        "merge",
        project.workers.all(),
        post="yes",
        into=project.workers.get(name="ann").pk,
    )
    phone.post(old_tab, {"label": "no"})
    add_labels(project, [(0, "imported", "no"), (0, "ann (2)", "no")])
    assert ask(project, "imported").worker == project.workers.get()
    assert present_task(laptop) == present_task(phone)
    assert project.labels.filter(task__key="0").count() == 1
    assert "has this name" in try_to_join(project, "Imported").text
    moderation.erase(workers=project.workers.filter(name="ann"))
    assert not project.aliases.exists()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(moderation.exclude, "Resume or exclude both"), (moderation.erase, "no worker 'bo'")],
)
def test_a_merge_that_would_mislead_is_refused(api, project, spoil, cause):
    add_labels(project, [(0, "ann", "no"), (0, "bo", "no")])
    spoil(workers=project.workers.filter(name="bo"))
    assert cause in merge(api, "bo", "ann").json()["detail"]
    assert merge(api, "ann", "ann").status_code == 422
    assert project.labels.count() == 2


def test_candidates_are_not_merged(api, owner):
    add_labels(new_project("t", kind="test", requester=owner), [(0, "ann", "no"), (0, "bo", "no")])
    assert merge(api, "bo", "ann", "t").status_code == 409
