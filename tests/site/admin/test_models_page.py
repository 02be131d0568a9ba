import csv
import io
from decimal import Decimal
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from crowdqa import host
from crowdqa.formats import PredictionRecord as Said
from crowdqa.models import SourceSummary
from crowdqa.services.fitting import job
from crowdqa.services.predictions import predictions, sources
from crowdqa.services.review import audits, checking
from crowdqa.services.samples import drawing
from tests.site.helpers import (
    ADMIN,
    add_labels,
    choices_of,
    content,
    fresh,
    new_project,
    page,
    run_jobs,
    set_gold,
)

SIZE = 400


def truth(number):
    return ("no", "yes")[number % 2]


@pytest.fixture
def predicted(owner):
    """A simulated model that is always right, and one that tosses a coin."""
    project, random = new_project(size=SIZE, requester=owner), Random(0)
    sources.named(project=project, name="<good>", simulated=True)
    said = [Said(str(n), "<good>", truth(n), 0.99) for n in range(SIZE)]
    said += [Said(str(n), "coin", random.choice(choices_of(project))) for n in range(SIZE)]
    predictions.add(project=project, records=said)
    run_jobs(project)
    return project


def check(project):
    """Simulated people answer the tasks that were drawn as checks. Returns their keys."""
    checks = project.tasks.filter(consensus__is_check=True)
    while keys := list(checks.filter(labels=None).values_list("key", flat=True)):
        add_labels(project, [(key, name, truth(int(key))) for key in keys for name in "abc"])
        job.catch_up(project_id=project.pk)
    return list(checks.values_list("key", flat=True))


def table(api, name):
    return list(csv.DictReader(io.StringIO(content(api.get(f"/projects/p/{name}.csv")).decode())))


def test_a_project_of_predictions_alone_says_what_to_do(staff, project, api):
    assert "let it label first" in page(staff, project, "overview/").text
    assert "Let models label first" in page(staff, project, "models/").text
    assert "rests_on" not in table(api, "consensus")[0]
    predictions.add(project=project, records=[Said("0", "m", "yes")])
    run_jobs(project)
    html = page(staff, project, "overview/").text
    assert all(text in html for text in ("until people have checked", "Not yet measured"))
    assert [row["rests_on"] for row in table(api, "consensus")] == ["models", "", "", ""]


def test_the_pages_and_the_api_put_models_beside_people(staff, api, predicted, owner):
    check(predicted)
    found = api.get("/projects/p/models").json()
    good, coin = (model["questions"]["label"] for model in found["results"])
    assert coin["high"] < good["low"] <= good["accuracy"] <= good["high"]
    assert found["people"]["label"]["support"] == "supported"
    html = page(staff, predicted, "models/").text
    assert '&lt;good&gt;</bdi> <span class="cq-tag">simulated' in html
    assert f"{round(100 * good['accuracy'])}% <span" in html
    assert ("One person" in html, "disagree" in html) == (True, False)
    assert "One person" not in page(staff, predicted, "overview/").text
    drawing.ask(project=predicted, user=owner, size=10)
    for item in list(drawing.waiting(predicted, predicted.form.main)):
        checking.answer(item=item, choice=item.label, user=owner)
    assert "One person" in page(staff, predicted, "overview/").text
    SourceSummary.objects.update(disagree=True, leaning="yes")
    assert "People say <bdi>yes</bdi> more often" in page(staff, predicted, "overview/").text


def test_every_result_says_what_it_rests_on(api, staff, predicted):
    checked = check(predicted)
    alone, gold = predicted.tasks.filter(consensus__closed="models")[:2]
    set_gold(gold, truth(int(gold.key)))
    api.post("/projects/p/tasks", [{"id": "new", "text": "Unpredicted"}])
    add_labels(predicted, [("new", "a", "no")])
    run_jobs(predicted)
    expected = {alone.key: "models", checked[0]: "both", gold.key: "gold", "new": "people"}
    listed = api.get("/projects/p/consensus").json()["results"]
    for found in (
        {row["task"]: row["rests_on"] for row in table(api, "consensus")},
        {row["task"]: row["rests_on"] for row in listed},
        {row["task"]: row["answers"]["label"]["rests_on"] for row in listed},
        {result.task: result.rests_on for result in host.consensus("p")},
    ):
        assert expected.items() <= found.items()
    html = page(staff, predicted, f"review/{alone.pk}/").text
    assert all(text in html for text in ("Closed on the models alone", "&lt;good&gt; (simulated)"))
    audit = audits.start(project=fresh(predicted), size=1)
    screen = page(staff, predicted, f"checks/next/?sample={audit.pk}").text
    assert "Blind check" in screen
    assert "good" not in screen


def test_retiring_a_model_reopens_its_tasks_and_bringing_it_back_closes_them(staff, predicted):
    check(predicted)
    good = predicted.sources.get(simulated=True)
    path, closed = f"{ADMIN}/project/{predicted.pk}/models/{good.pk}/", []
    before = predicted.consensuses.filter(closed="models").count()
    for retired in ("true", "false"):
        staff.post(path, {"retired": retired})
        run_jobs(predicted)
        closed.append(predicted.consensuses.filter(closed="models").count())
    assert closed == [0, before] != [0, 0]


def test_a_cost_keeps_eight_decimals(staff, project):
    source = sources.named(project=project, name="m")
    path = f"{ADMIN}/project/{project.pk}/models/{source.pk}/"
    assert 'value="0.00000002"' in staff.post(path, {"cost": "0.00000002"}, follow=True).text
    assert "Nothing was changed" in staff.post(path, {"cost": "much"}, follow=True).text
    assert sources.cost(project) == Decimal("0.00000002")


@pytest.mark.parametrize("extension", ["csv", "jsonl", "xlsx", "parquet"])
def test_exported_predictions_import_unchanged(api, project, extension):
    shares = {"no": 0.333, "yes": 0.666}
    said = [Said("0", "=m", probabilities=shares), Said("1", "=m", "no", 0.5), Said("1", "n", "no")]
    predictions.add(project=project, records=said)
    file = SimpleUploadedFile("said", content(api.get(f"/projects/p/predictions.{extension}")))
    counts = api.client.post("/api/v1/projects/p/imports/preview", {"file": file}).json()["counts"]
    assert (counts["predictions"]["unchanged"], counts["tasks"]["unchanged"]) == (3, 2)
