"""Labels are still counted after a question is added, and keep how they were shown on import."""

import csv
import io
import re
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from crowdqa import migrations
from crowdqa.models import Project
from crowdqa.services.transfer import staging
from crowdqa.services.work import routing
from tests.site.helpers import FIRST_CELL, content, page, run_jobs
from tests.site.questions.forms import answer, consensus, give, lease, revise
from tests.site.questions.test_pairs import PAIR, pair

SPAM = {"name": "spam", "kind": "choice", "choices": ["no", "yes"]}


def test_labels_are_still_counted_after_a_required_question_is_added(api, staff, make):
    project = make([SPAM], size=2, routing="fixed", max_labels=2)
    give(api, [(0, who, {"spam": "no"}) for who in "ab"])
    run_jobs(project)
    revise(api, [SPAM, {**SPAM, "name": "rude"}])
    result = consensus(api, project)["0"]
    assert (result["labels"], result["closed"], result["answers"]["rude"]["labels"]) == (2, None, 0)
    rows = csv.DictReader(io.StringIO(content(api.get("/projects/p/consensus.csv")).decode()))
    assert [row["labels"] for row in rows] == ["2", "0"]
    assert re.search(r'cq-is-number"[^>]*>2<', page(staff, project, "tasks/?columns=labels").text)
    assert page(staff, project, "overview/").status_code == 200

    # The older labels take no place, so the task still needs two that answer both questions.
    for who, labels, closed in (("a", 2, None), ("c", 3, "max_labels")):
        assert answer(api, who, 0, {"spam": "no", "rude": "no"}).status_code == 200
        result = consensus(api, project)["0"]
        assert (result["labels"], result["closed"]) == (labels, closed)


def test_older_labels_do_not_hide_that_a_new_one_is_on_its_way(api, make):
    project = make([SPAM], size=2)
    give(api, [(task, who, {"spam": "no"}) for task in range(2) for who in "abc"])
    revise(api, [SPAM, {**SPAM, "name": "rude"}])
    run_jobs(project)

    held = lease(api, "d")["task"]["id"]
    free = routing.free_tasks(project.pk, project.max_labels)
    assert {row.task.key for row in free} == {"0", "1"} - {held}


def test_an_upgrade_mends_the_stored_counts(api, make):
    project = make([SPAM], size=2)
    give(api, [(0, who, {"spam": "no"}) for who in "ab"])
    revise(api, [SPAM, {**SPAM, "name": "rude"}])
    give(api, [(0, "c", {"spam": "no", "rude": "no"})])
    project.consensuses.filter(task__key="0").update(labels=1)  # as the last release counted
    [path] = Path(migrations.__file__).parent.glob("*_label_counts.py")
    upgrade = import_module(f"crowdqa.migrations.{path.stem}").count_incomplete_labels
    upgrade(apps, SimpleNamespace(connection=connection))
    counts = project.consensuses.order_by("pk").values_list("labels", "incomplete_labels")
    assert list(counts) == [(3, 2), (0, 0)]


def shown_as(slug):
    labels = Project.objects.get(slug=slug).labels
    return sorted(
        labels.values_list("task__key", "worker__name", FIRST_CELL, "swapped", "assisted")
    )


@pytest.fixture
def compared(api, make):
    for slug in "pq":
        make(PAIR, size=0, slug=slug)
        api.post(f"/projects/{slug}/tasks", [pair(n, "x", "y") for n in range(2)])
    for task, who, swapped in ((0, "a", True), (0, "b", False), (1, "a", True)):
        answer(api, who, task, {"better": "left"}, swapped=swapped, assisted=who == "b")


@pytest.mark.parametrize("extension", ["csv", "jsonl", "xlsx", "parquet"])
def test_exported_labels_come_back_as_they_were_shown(compared, tmp_path, extension):
    call_command("crowdqa_export", "p", "labels", "-o", file := tmp_path / f"labels.{extension}")
    call_command("crowdqa_import", "q", file)
    assert shown_as("q") == shown_as("p")
    assert "swapped" not in Project.objects.get(slug="q").ledger.extra_columns


def test_a_plain_file_can_say_swapped_and_a_wrong_cell_is_refused(compared, tmp_path):
    file = tmp_path / "labels.csv"
    file.write_text("task,worker,label,Swapped\n0,Ann,left,TRUE\n0,bo,tie,0\n1,ann ,left,\n")
    call_command("crowdqa_import", "q", file, "--case", "merge")
    assert [row[3] for row in shown_as("q")] == [True, False, False]
    file.write_text("task,worker,label,swapped\n0,cy,left,true\n1,cy,left,perhaps\n")
    with pytest.raises(CommandError, match="Row 3 has 'perhaps'"):
        call_command("crowdqa_import", "q", file)


@pytest.mark.parametrize("staged", [False, True])
def test_the_api_takes_swapped_and_sending_it_later_mends_a_label(
    api, compared, monkeypatch, staged
):
    if staged:
        monkeypatch.setattr(staging.Rows, "is_small", False)
    label = {"task": "0", "worker": "a", "label": "left"}
    for more, expected in (({}, 0), ({"swapped": True}, 1), ({}, 1), ({"swapped": False}, 0)):
        assert api.post("/projects/q/labels", [label | more]).status_code == 201
        assert [row[3] for row in shown_as("q")] == [expected]
    api.post("/projects/p/labels", [label | {"swapped": False}])
    assert shown_as("p")[0][3] is True  # the site knows how it showed its own tasks
