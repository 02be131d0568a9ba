"""Each rule is stated once, so every place that shows it must agree."""

from decimal import Decimal

from crowdqa.models import Project
from crowdqa.models.setting_groups import SETTINGS, SHARING, SHORTHAND
from crowdqa.services.events import webhooks
from crowdqa.services.operations import metrics
from crowdqa.services.people import moderation
from crowdqa.services.review import explanations
from crowdqa.services.tasks import selections
from crowdqa.services.work.leases import NoWork
from tests.site.helpers import (
    ADMIN,
    add_labels,
    ask,
    listed,
    new_project,
    results,
    run_jobs,
    set_gold,
    work,
)


def test_labels_bought_leave_out_tasks_in_hand_and_keep_deleted_ones(staff, api, owner):
    project = new_project(size=5, requester=owner, budget=9, price="0.05")
    deleted = work(project, "ann").task
    work(project, "ann"), work(project, "ann"), ask(project, "ann")
    add_labels(project, [(0, "bo", "no")])
    selections.delete(tasks=project.tasks.filter(pk=deleted.pk))
    progress = api.get("/projects/p/progress").json()
    ann = api.get("/projects/p/workers").json()["results"][0]
    assert (progress["bought"], ann["bought"]) == (3, 3)
    assert (Decimal(progress["cost"]), ann["owed"]) == (Decimal("0.15"), 0.15)
    assert ">3 of 9<" in staff.get(f"{ADMIN}/project/").text
    assert 'crowdqa_labels_total{project="p"} 3.0' in metrics.exposition().decode()


def test_a_project_is_finished_for_workers_the_api_and_webhooks_alike(api, owner):
    for slug, size, kind, finished in [
        ("done", 1, "labelling", True),
        ("empty", 0, "labelling", False),
        ("test", 1, "test", False),
    ]:
        project = new_project(slug, size, requester=owner, kind=kind)
        webhook = webhooks.add(project=project, url="https://example.invalid/")
        for task in project.tasks.all():
            set_gold(task, "no")
        run_jobs(project)
        assert [
            ask(project, "ann") is NoWork.FINISHED,
            api.get(f"/projects/{slug}/progress").json()["status"] == "finished",
            webhook.deliveries.filter(event="project.finished").exists(),
        ] == [finished] * 3


def test_an_excluded_workers_label_counts_nowhere(staff, project):
    add_labels(project, [(0, "ann", "no"), (0, "bo", "yes")])
    moderation.exclude(workers=project.workers.get(name="bo").alone())
    run_jobs(project)
    task = project.tasks.get(key="0")
    assert (task.taken, results(project)["0"].labels) == (1, 1)
    assert [vote.share for vote in explanations.of(task).questions[0].votes] == [1, None]
    assert not listed(staff, project, "said=yes")


def test_the_list_of_settings_is_whole():
    editable = {field.name for field in Project._meta.get_fields() if field.editable}
    assert sorted([*editable - {"id"}, *SHORTHAND]) == sorted([*SETTINGS, *SHARING.names])
