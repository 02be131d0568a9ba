"""What the editors are given to start from: a model's regions or draft, gold, and nothing else."""

import html
import json
import re

import pytest

from crowdqa.formats import PredictionRecord as Said
from crowdqa.formats import TaskRecord
from crowdqa.services.predictions import predictions
from crowdqa.services.samples import drawing
from crowdqa.services.tasks import tasks
from tests.site.helpers import ADMIN, Forms, fresh, joined, new_project, run_jobs
from tests.site.import_page import ImportPage

TEXT = "Ann met Bo\r\nin Oslo"
NAMES = {"name": "names", "kind": "spans", "choices": ["Person", "Place"]}
GIST = {"name": "gist", "kind": "text"}
ANN, BO = ({"start": start, "end": end, "label": "Person"} for start, end in ((0, 3), (8, 10)))
OSLO = {"start": 15, "end": 19, "label": "Place"}


def make(*questions, **settings):
    project = new_project(choices=[], questions=list(questions), size=0, **settings)
    tasks.add(project=project, records=[TaskRecord("t", TEXT)])
    return fresh(project)


def in_editor(page):
    return json.loads(html.unescape(re.search(r'value="([^"]*)"\s+data-part', page)[1]) or "null")


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_worker_corrects_a_models_regions_and_draft(is_shown):
    project = make(NAMES, GIST, show_suggestions=is_shown)
    said = [Said("t", "m", [ANN, OSLO], question="names"), Said("t", "m", "A </a", question="gist")]
    predictions.add(project=project, records=said)
    project.consensuses.update(is_check=False)
    client = joined(project)
    page = client.get("/work/p/").text
    assert in_editor(page) == ([ANN, OSLO] if is_shown else None)
    assert ("A &lt;/a</textarea>" in page, "Correct it" in page) == (is_shown, is_shown)

    form = Forms(page)
    marked = {name: value for name, value in form.data.items() if name == "assisted"}
    # What the worker has deleted stays deleted, if the form comes back to them.
    assert in_editor(client.post(form.actions[0], {**marked, "q1": "They met"}).text) is None
    client.post(form.actions[0], {**marked, "q0": json.dumps([BO]), "q1": "They met"})
    assert project.labels.get().assisted is is_shown
    assert in_editor(client.get(form.actions[0]).text) == [BO]


def test_a_file_of_drafts_serves_a_project_that_only_asks_for_a_text(staff, owner, api):
    project = make(GIST, requester=owner, show_suggestions=True)
    drafts = 'task,model,label\nt,writer,"1, 2\nand 3"\n'
    ImportPage(staff, project, drafts, expect="predictions").submit()
    run_jobs(project)
    lease = api.post("/projects/p/assignments", {"worker": "bo"}).json()
    assert lease["suggestions"] == {"gist": "1, 2\nand 3"}
    assert "writer" in staff.get(f"{ADMIN}/project/{project.pk}/models/").text
    assert staff.get(f"{ADMIN}/project/{project.pk}/overview/").status_code == 200


def test_a_blind_check_draws_nobodys_regions_and_gold_shows_what_each_missed(staff, owner, api):
    project = make(NAMES, requester=owner, min_labels=1, max_labels=1)
    api.post("/projects/p/labels", [{"task": "t", "worker": "cyril", "label": [ANN, BO]}])
    run_jobs(project)
    task, pages = project.tasks.get(), f"{ADMIN}/project/{project.pk}"
    review = staff.get(f"{pages}/review/{task.pk}/").text
    assert (in_editor(review), '"name": "cyril"' in review) == ([ANN, BO], True)
    drawing.ask(project=fresh(project), user=owner)
    check = f"{pages}/checks/{drawing.waiting(project, project.form.main).get().pk}/"
    blind = staff.get(f"{pages}/checks/next/", follow=True).text
    assert (in_editor(blind), "cyril" in blind, '"start"' in blind) == (None, False, False)

    staff.post(check, {"q0": json.dumps([ANN, OSLO])})
    page = staff.get(edit := f"{ADMIN}/task/{task.pk}/change/").text
    assert "Missed:</b> <bdi>Oslo (Place)" in page
    assert "Wrong:</b> <bdi>Bo (Person)" in page
    both = {"key": "t", "text": f"So {TEXT}", "gold": json.dumps([BO]), "on_edit": "keep"}
    assert staff.post(edit, both).status_code == 302
    assert json.loads(task.gold.get().cell) == [
        BO | {"start": BO["start"] + 3, "end": BO["end"] + 3}
    ]
