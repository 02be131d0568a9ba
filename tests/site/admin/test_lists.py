import html
import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowdqa.admin.pages import frame
from tests.site.helpers import Forms, add_labels, new_project


def test_a_task_added_from_a_projects_tab_is_in_that_project(staff, owner, project):
    new_project("other", requester=owner)
    tab = frame.url("tasks", project)
    link = html.unescape(re.search(r'href="([^"]+)"[^>]*>\s*Add a task', staff.get(tab).text)[1])
    form = Forms(staff.get(link).text).data
    another = staff.post(link, {**form, "key": "one", "_addanother": "1"}).url
    form = Forms(staff.get(another).text).data
    assert staff.post(another, {**form, "key": "two"}, follow=True).redirect_chain[-1][0] == tab
    assert project.tasks.filter(key__in=["one", "two"]).count() == 2


def test_the_list_of_workers_takes_no_more_queries_for_more_workers(staff, project):
    counts = []
    for workers in (2, 20, 60):  # the last fill more than a page
        add_labels(project, [(task, f"w{n}", "yes") for n in range(workers) for task in "012"])
        with CaptureQueriesContext(connection) as queries:
            page = staff.get(frame.list_url("worker", project)).text
        assert page.count('"field-label_count">3<') == min(workers, 50)
        counts.append(len(queries))
    assert len(set(counts)) == 1
