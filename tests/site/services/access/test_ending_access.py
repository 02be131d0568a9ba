"""Access ends when it is taken away."""

from crowdqa.models import Worker
from tests.site.helpers import ADMIN, Forms, add_labels, give_gold, new_project, work


def test_a_token_opens_nothing_once_its_user_is_not_staff(api, owner, project, admin_client):
    lease = work(project, "ann")
    owner.is_staff = False
    owner.save()
    assert api.patch("/projects/p", {"budget": 1}).status_code == 404
    assert api.delete("/projects/p/tasks/0").status_code == 404
    assert api.get("/projects/p/archive.zip").status_code == 404
    assert api.put(f"/assignments/{lease.pk}/label", {"label": "no"}).status_code == 404
    assert api.post("/projects", {"slug": "more"}).status_code == 403
    assert api.get("/projects").json()["results"] == []
    url = f"{ADMIN}/project/{project.pk}/change/"
    assert admin_client.post(url, Forms(admin_client.get(url).text).data).status_code == 302


def test_an_erased_worker_can_neither_come_back_nor_change_anything(api, project):
    lease = work(project, "ann")
    name = api.delete("/projects/p/workers/ann").json()["worker"]
    label = {"task": lease.task.key, "worker": name}
    assert [
        api.patch(f"/projects/p/workers/{name}", {"status": "active"}).status_code,
        api.put(f"/assignments/{lease.pk}/label", {"label": "no"}).status_code,
        api.post(f"/assignments/{lease.pk}/flag", {"reason": "other", "note": "ann"}).status_code,
        api.post("/projects/p/labels", [{**label, "label": "no"}]).status_code,
        api.post("/projects/p/labels", [{**label, "label": "yes"}]).status_code,
    ] == [409, 409, 409, 422, 201]
    assert (project.labels.get().cells[0], project.flags.count()) == ("yes", 0)


def test_erasing_a_candidate_erases_the_worker_whom_the_test_qualified(api, owner):
    test = new_project("t", 8, kind="test", requester=owner, pass_mark=0.5)
    give_gold(test.tasks.all(), "yes")
    give_gold(test.tasks.filter(key__in=list("0246")), "no")
    project = new_project(requester=owner, qualification=test)
    add_labels(project, [(0, "bo", "no")])
    work(project, "ann")
    api.delete("/projects/t/workers/ann")
    assert list(Worker.objects.filter(erased=False).values_list("name")) == [("bo",)]
    assert not Worker.objects.filter(name="ann").exists()
