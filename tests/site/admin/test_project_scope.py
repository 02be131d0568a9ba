"""A project's lists stay within it, and a bulk action never reaches another project."""

import html
import re
from urllib.parse import urljoin

import pytest
from django.contrib import admin

from crowdqa.models import Label, Task, Worker
from tests.site.helpers import ADMIN, Forms, add_labels, new_project


@pytest.fixture
def other(owner, project):
    other = new_project("other", requester=owner)
    for own in (project, other):
        add_labels(own, [("0", "ann", "yes"), ("1", "bo", "no")])
    return other


def list_url(model, project):
    return f"{ADMIN}/{model}/?project__id__exact={project.pk}"


@pytest.mark.parametrize(
    ("model", "query"),
    [("worker", "&q=ann"), ("label", "&q=ann"), ("worker", "&o=1")],
)
def test_no_link_on_a_projects_list_shows_another_projects_rows(
    staff, project, other, model, query
):
    text = staff.get(list_url(model, project) + query).text
    links = {html.unescape(link) for link in re.findall(r'href="(\?[^"]*)"', text)}
    assert links
    for link in links:
        rows = staff.get(f"{ADMIN}/{model}/{link}").context["cl"].result_list
        assert {row.project_id for row in rows} <= {project.pk}, link


def test_a_filter_that_cannot_be_applied_never_widens_the_list(staff, project, other):
    response = staff.get(list_url("worker", project) + "&spent=much", follow=True)
    assert response.redirect_chain[-1][0] == list_url("worker", project)
    assert "could not be applied" in response.text
    assert staff.get(f"{ADMIN}/worker/?project__id__exact=").context["cl"].result_count == 0
    assert staff.get(f"{ADMIN}/task/?project__id__exact=").url == f"{ADMIN}/project/"


def test_the_list_of_all_projects_takes_no_bulk_action(staff, project, other):
    def state():
        return [list(table.objects.order_by("pk").values()) for table in (Task, Worker, Label)]

    url, before = f"{ADMIN}/worker/", state()
    listed = staff.get(url)
    assert 'name="action"' not in listed.text
    assert "column-project" in listed.text
    for action in admin.site.get_model_admin(Worker).actions:
        everything = {"select_across": "1", "_selected_action": Worker.objects.first().pk}
        response = staff.post(url, {"action": action, "post": "yes", **everything}, follow=True)
        assert "Nothing was done" in response.text
    assert state() == before


def test_select_all_names_its_project_and_stays_in_it(staff, project, other):
    url = f"{ADMIN}/project/{project.pk}/tasks/"
    chosen = {"action": "delete_selected", "select_across": "1", "index": "0"}
    asked = staff.post(url, {**chosen, "_selected_action": other.tasks.first().pk}).text
    assert "in the project <strong><bdi>p</bdi></strong>" in asked
    assert staff.post(url, Forms(asked).data).url == url
    assert (project.tasks.count(), other.tasks.count()) == (0, 4)


def test_saving_or_deleting_a_task_leads_back_to_its_projects_list(staff, project, other):
    url = f"{ADMIN}/task/{project.tasks.last().pk}"
    saved = staff.post(f"{url}/change/", Forms(staff.get(f"{url}/change/").text).data)
    deleted = staff.post(f"{url}/delete/", {"post": "yes"})
    new = {"project": project.pk, "key": "new", "text": "New", "priority": 0}
    added = staff.post(f"{ADMIN}/task/add/", new)
    assert [saved.url, deleted.url, added.url] == [list_url("task", project)] * 3


@pytest.mark.parametrize(
    ("model", "view"), [(Worker, "change"), (Label, "change"), (Task, "delete")]
)
def test_a_rows_page_does_not_lead_to_the_list_of_all_projects(staff, project, other, model, view):
    everyones = f"{ADMIN}/{model._meta.model_name}/"
    url = f"{everyones}{model.objects.filter(project=project).first().pk}/{view}/"
    text = re.sub(r'(?s)<nav class="sticky".*?</nav>', "", staff.get(url).text)
    assert everyones not in {urljoin(url, link) for link in re.findall(r'href="([^"]*)"', text)}
