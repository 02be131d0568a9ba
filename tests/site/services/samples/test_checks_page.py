"""A requester measures a project's accuracy, on its pages and through the API."""

import csv
import re
from datetime import timedelta
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.models import SampleItem
from crowdqa.services.people import workers
from crowdqa.services.review import audits, certificates, certifications
from crowdqa.services.tasks import selections, tasks
from crowdqa.services.tasks.task_filter import TaskFilter
from crowdqa.services.transfer import archives, imports
from tests.site.helpers import ADMIN, Forms, add_labels, content, fresh, page, run_jobs
from tests.site.services.samples.checkers import add_batch, check, measure, truth, waiting


def card(staff, project, name="overview/"):
    return re.search(r'id="accuracy".*?</section>', page(staff, project, name).text, re.S)[0]


def press(staff, html):
    form = Forms(html)
    return staff.post(form.actions[-1], form.data, follow=True)


def shown(screen):
    return re.search(r"Task (\d+)", screen.text)[1]


def answer(staff, screen, label=None):
    label = truth(shown(screen)) if label is None else label
    return staff.post(Forms(screen.text).actions[-1], {"label": label}, follow=True)


def link(screen, caption):
    return unescape(re.search(rf'href="([^"]+)"[^>]*>(<kbd.*?</kbd>)?{caption}', screen.text)[1])


def test_the_overview_asks_for_checks_and_states_an_accuracy_only_from_them(staff, batch):
    overview = page(staff, batch, "overview/").text
    assert not re.search(r"\d%", overview)
    assert "Not yet measured" in overview
    assert "Check 50 tasks" in overview
    screen, keys = press(staff, card(staff, batch)), []
    for done in range(10):
        assert f"{done} of 50 answered" in screen.text
        assert not re.search(r"\d%|ann\b", screen.text)
        keys.append(shown(screen))
        screen = answer(staff, screen)
    right = sum(int(key) % 5 > 0 for key in keys)
    assert f"{10 * right}% <small>95% interval" in card(staff, batch)
    assert "Check 40 more tasks" in card(staff, batch)
    assert shown(press(staff, card(staff, batch))) == shown(screen)


def test_the_overview_asks_again_for_a_later_batch(staff, batch, owner):
    check(batch, owner, 10)
    assert "<form" not in card(staff, batch)
    add_batch(batch, range(100, 150))
    assert "50 other results are not yet measured" in card(staff, batch)
    assert "0 of 10 answered" in press(staff, card(staff, batch)).text
    assert all(int(item.task.key) >= 100 for item in waiting(batch))


def test_a_slip_can_be_mended_but_not_for_long(staff, batch):
    first = press(staff, card(staff, batch))
    again = staff.get(link(answer(staff, first, "no"), "Back"))
    assert shown(again) == shown(first)
    answer(staff, again, "yes")
    SampleItem.objects.update(answered_at=F("answered_at") - timedelta(minutes=11))
    refused = answer(staff, again, "no")
    assert "too late" in refused.text
    assert "Back" not in refused.text
    assert SampleItem.objects.get(answered=True).answer == batch.gold.get().cell == "yes"


def test_the_page_measures_the_tasks_with_one_value_of_a_column(staff, batch):
    report = page(staff, batch, "checks/?column=lang&value=fr").text
    assert "lang is “fr”" in report
    draw = next(url for url in Forms(report).actions if "filter" in url)
    screen = staff.post(draw, {"size": 50}, follow=True)
    for _ in range(25):
        assert int(shown(screen)) % 4 == 0
        screen = answer(staff, screen)
    assert "80% <small>95% interval: 80% to 80%" in screen.text
    assert "lang is “fr”" in screen.text


def test_checks_that_wait_for_a_filter_do_not_stand_in_for_the_projects(staff, batch):
    here = f"{ADMIN}/project/{batch.pk}/checks/"
    staff.post(f"{here}?filter=extra.lang%3Dfr", {"size": 25})
    staff.post(here, {"size": 10})
    while "Blind check" in (screen := staff.get(f"{here}next/", follow=True)).text:
        answer(staff, screen)
    assert measure(batch).checks == SampleItem.objects.filter(answered=True).count() >= 10


def test_someone_who_labelled_every_task_is_told_to_find_a_colleague(staff, batch, owner):
    workers.named(project=batch, name="ann").alone().update(user=owner)
    assert "someone else must check" in card(staff, batch)


@pytest.mark.parametrize(
    ("query", "cause"),
    [("question=7", "removed"), ("sample=x", "ended"), ("filter=colour%3Dred", "colour")],
)
def test_an_old_or_wrong_address_gets_a_message(staff, batch, query, cause):
    for name in ("", "next/", "1/"):
        url = f"{ADMIN}/project/{batch.pk}/checks/{name}?{query}"
        assert cause in staff.get(url, follow=True).text


def test_an_audit_is_answered_on_the_same_screen_and_counts_for_the_project(staff, batch):
    audits.start(project=batch, size=10)
    screen = staff.get(link(page(staff, batch, "checks/"), "Answer the 10"))
    for _ in range(10):
        screen = answer(staff, screen)
    report = press(staff, screen.text).text
    [result] = audits.results(batch)
    assert f"<td>{result.right} of 10</td>" in report
    assert (measure(batch).checks, measure(batch).right) == (10, result.right)


def test_a_program_checks_and_learns_which_confidence_has_been_checked(api, batch):
    def checked():
        listed = api.get("/projects/p/consensus").json()["results"]
        exported = csv.DictReader(
            content(api.get("/projects/p/consensus.csv")).decode().splitlines()
        )
        found = [row["confidence_checked"] for row in listed]
        assert found == [row["answers"]["label"]["confidence_checked"] for row in listed]
        assert found == [row["confidence_checked"].lower() == "true" for row in exported]
        return found

    assert not any(checked())
    before = api.get("/projects/p/accuracy").json()
    assert (before["accuracy"], before["low"], before["uncovered"]) == (None, None, 100)
    state, keys = api.post("/projects/p/checks", {"size": 20}).json(), []
    undrawn = SampleItem.objects.filter(drawn=False).first().task.key
    refused = api.post("/projects/p/checks/answers", {"task": undrawn, "label": "no"})
    assert refused.status_code == 422
    while task := state["next"]:
        keys.append(task["id"])
        given = {"task": task["id"], "label": truth(task["id"])}
        state = api.post("/projects/p/checks/answers", given).json()
    found = api.get("/projects/p/accuracy").json()
    assert found["accuracy"] == pytest.approx(sum(int(key) % 5 > 0 for key in keys) / 20)
    assert (found["checks"], found["covered"], found["waiting"]) == (20, 100, 0)
    assert api.get("/projects/p/accuracy?filter=lang%3Dfr").status_code == 422
    run_jobs(batch)
    assert all(checked())
    add_batch(batch, range(100, 110))
    assert checked() == [True] * 100 + [False] * 10


def test_each_import_can_be_checked_alone_even_after_a_restore(api, staff, batch, owner, tmp_path):
    for numbers in (range(100, 104), range(104, 107)):
        rows = "".join(f"{n},Task {n},ann,no\n" for n in numbers)
        file = SimpleUploadedFile("may.csv", f"task,text,worker,label\n{rows}".encode())
        assert api.client.post("/api/v1/projects/p/imports", {"file": file}).status_code == 201
    (archive := tmp_path / "p.zip").write_bytes(content(page(staff, batch, "archive/")))
    run_jobs(copy := archives.restore(path=archive, slug="copy", requester=owner))
    report = page(staff, copy, "checks/").text
    assert re.findall(r'<option value="(may[^"]+)"', report) == ["may.csv (2)", "may.csv"]
    second = TaskFilter.parse(copy, "import=may.csv+(2)")
    assert sorted(check(copy, owner, 50, second)) == ["104", "105", "106"]


def test_a_figure_whose_results_have_changed_is_shown_as_out_of_date(staff, batch, owner):
    check(batch, owner, 10)
    was = measure(batch).accuracy
    selections.relabel(tasks=batch.tasks.filter(gold_count=0))
    add_labels(batch, [(key, "cy", "no") for key in range(100)])
    run_jobs(batch)
    assert f"When they were drawn, {was:.0%} of 100 results were right" in card(staff, batch)
    assert "Out of date" in card(staff, batch)
    assert "Check 50 tasks" in card(staff, batch)


def test_a_task_that_is_checked_for_accuracy_is_not_asked_again_for_the_models(staff, batch, owner):
    said = [PredictionRecord(str(key), "model", truth(key), 0.99) for key in range(100, 130)]
    tasks.add(project=batch, records=[TaskRecord(one.task, f"Task {one.task}") for one in said])
    imports.add(project=fresh(batch), predicted=said)
    run_jobs(batch)
    sample = batch.samples.get(purpose="models")
    assert not re.search(r"\d%|Tasks by confidence", page(staff, batch, "overview/").text)
    url = f"{ADMIN}/project/{batch.pk}/checks/next/?sample={sample.pk}"
    first = shown(screen := staff.get(url))
    answer(staff, screen)
    assert first not in check(batch, owner, 200, TaskFilter.parse(batch, "search=Task+1"))
    assert staff.get(url).url.endswith("/models/")


def test_a_certificate_stands_in_for_the_checks_while_it_covers_every_result(staff, batch, owner):
    tasks.add(project=batch, records=[TaskRecord("100", "Task 100")])
    run = certifications.start(project=batch, accuracy=0.5, risk=0.05)
    while items := certifications.wanted(run, certifications.progress(run), owner).own:
        certifications.answer(item=items[0], choice=truth(items[0].key), user=owner)
    certificates.issue(certification=run)
    assert "At least 50%" in card(staff, batch)
    assert "<form" not in card(staff, batch)
    add_labels(batch, [(100, "ann", "no")])
    run_jobs(batch)
    assert "Not yet measured" in card(staff, batch)
