"""The list of projects, and making a project from a template or as a copy."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowdqa.admin.project_templates import TEMPLATES
from crowdqa.models import Project
from crowdqa.services import projects
from crowdqa.services.forms import questions
from crowdqa.services.ledger import ending
from tests.site.helpers import ADMIN, Forms, add_labels, ask, fresh, new_project, run_jobs, work

ADD = f"{ADMIN}/project/add/"


@pytest.mark.parametrize("key", TEMPLATES)
def test_each_template_is_previewed_and_can_be_tried_with_its_samples(staff, owner, key):
    samples, url = TEMPLATES[key].samples(), f"{ADD}?template={key}"
    assert f"?template={key}" in staff.get(f"{ADMIN}/project/").text
    shown = staff.get(url).text
    assert 'id="answer"' in shown
    tried = staff.post(url, {**Forms(shown).data, "do": "samples"}, follow=True)
    project = Project.objects.get(requesters=owner)
    assert project.tasks.count() == len(samples.tasks)
    assert project.labels.count() == len(samples.labels or ())
    assert project.predictions.filter(source__simulated=True).count() == len(samples.predictions)
    is_to_label = project.traits.closes_tasks and not (samples.labels or samples.predictions)
    assert ('id="answer"' in tried.text) == is_to_label
    assert f"/project/{project.pk}/overview/" in tried.text


def test_the_preview_follows_the_typing_and_a_mistake_makes_no_project(staff):
    typed = {"name": "Café menus", "prompt": "Which **dish**?", "choices": "Soup\n<Pie>"}
    preview = staff.post(f"{ADD}?template=tag", {**typed, "do": "preview"}).text
    assert "Which <strong>dish</strong>?" in preview
    assert "&lt;Pie&gt;" in preview
    refused = staff.post(f"{ADD}?template=tag", {**typed, "choices": "Soup\nSoup"})
    assert list(refused.context["form"].errors) == ["choices"]
    assert not Project.objects.exists()
    for _ in range(2):
        staff.post(f"{ADD}?template=tag", typed)
    made = Project.objects.order_by("pk")
    assert [one.slug for one in made] == ["cafe-menus", "cafe-menus-2"]
    assert (made[0].form.main.kind, made[0].form.main.allowed) == ("multi", ["Soup", "<Pie>"])
    assert staff.get(f"{ADD}?template=nonesuch").status_code == 404


@pytest.mark.parametrize(
    ("key", "content", "tasks"),
    [
        ("classify", "text\nGood\nBad\n", 2),
        ("rate", "prompt,response\nHello,Hi\nBye,See you\n", 2),
        ("compare", "prompt,left,right,left_item,right_item\nHello,Hi,Yo,m1,m2\n", 1),
        ("combine", "task,worker,label\n1,ann,cat\n1,bo,cat\n2,ann,dog\n", 2),
        ("check-model", "id,text,prediction,confidence\n1,Purrs,cat,0.9\n2,Barks,dog,0.8\n", 2),
        ("test", "text,choices,gold\n1 + 1?,2|3,2\n2 + 2?,4|5,4\n", 2),
    ],
)
def test_a_file_as_its_template_describes_it_needs_no_correction(staff, key, content, tasks):
    file = SimpleUploadedFile("My pets.csv", content.encode())
    url = staff.post(f"{ADD}?template={key}", {"file": file}).url
    staff.post(url, Forms(staff.get(url).text).data)
    project = Project.objects.get(name="My pets")
    assert project.tasks.count() == tasks
    assert all(task.text or project.labels.exists() for task in project.tasks.all())
    assert set(project.seen_columns) <= project.tasks.first().extra.keys()
    if key in ("combine", "check-model"):
        assert project.form.main.allowed == ["cat", "dog"]
        assert project.labels.count() + project.predictions.count() == content.count("\n") - 1


def test_a_copy_has_the_questions_and_settings_and_none_of_the_data(
    staff, owner, project, client, make_requester
):
    follow_up = {"question": "label", "answers": ["no"]}
    why = {"name": "why", "kind": "text", "shown_if": follow_up}
    described = {"name": "label", "descriptions": {"no": "Not at all"}}
    projects.update(project=project, questions=[described, why], budget=7, instructions="Go on.")
    work(project, "ann", "yes")
    ending.finish(project=project)
    assert "Not at all" in staff.get(f"{ADD}?copy={project.pk}").text
    staff.post(f"{ADD}?copy={project.pk}", {"name": "Again"})
    copy, project = Project.objects.get(name="Again", requesters=owner), fresh(project)
    assert questions.specs_of(copy.form) == questions.specs_of(project.form)
    assert (copy.budget, copy.instructions, copy.finished_at) == (7, "Go on.", None)
    assert (copy.tasks.count(), copy.workers.count()) == (0, 0)
    client.force_login(make_requester("stranger"))
    assert client.post(f"{ADD}?copy={project.pk}").status_code == 404


def test_the_list_says_what_each_project_needs_in_as_many_queries_as_for_one(staff, owner):
    def listed():
        with CaptureQueriesContext(connection) as queries:
            rows = staff.get("/admin/", follow=True).context["rows"]
        return {row.project.slug: row.step.need for row in rows}, len(queries)

    new_project("tasks", 0, requester=owner)
    queries = listed()[1]
    new_project("restart", requester=owner, running=False)
    add_labels(new_project("workers", requester=owner), [(0, "imported", "yes")])
    work(new_project("budget", requester=owner, budget=1), "ann")
    for slug, minutes in (("nothing", 0), ("labels", 5)):
        work(project := new_project(slug, requester=owner), "ann")
        ask(project, "ann")
        project.labels.update(updated_at=timezone.now() - timedelta(minutes=minutes))
        project.workers.update(last_seen=timezone.now())
    for slug, second in (("export", "yes"), ("review", "no")):
        project = new_project(slug, 1, requester=owner, max_labels=2)
        add_labels(project, [(0, "ann", "yes"), (0, "bo", second)])
        run_jobs(project)
    needed, later_queries = listed()
    assert needed == {slug: slug for slug in Project.objects.values_list("slug", flat=True)}
    assert later_queries == queries
