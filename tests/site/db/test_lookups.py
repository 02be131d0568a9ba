"""Lists go to the database as arrays or JSON, where some text has a meaning of its own."""

from crowdqa.formats import Labels, TaskRecord
from crowdqa.models import Assignment
from crowdqa.services.tasks import tasks
from crowdqa.services.transfer import label_import
from crowdqa.services.work.leases import NoWork
from tests.site.helpers import FIRST_CELL, add_labels, ask, fresh, new_project, results, run_jobs

ODD = ["NULL", "null", "{a,b}", '"', "back\\slash", "it's", "100%s", "007", "7", "a b", "猫😀"]


def test_imported_labels_and_their_results_keep_any_text_and_any_time():
    project = new_project(size=len(ODD), choices=ODD)
    keys, seconds = list(map(str, range(len(ODD)))), [1, 2.5, *[None] * (len(ODD) - 2)]
    label_import.add(project=project, labels=Labels(keys, ["ann"] * len(ODD), ODD, seconds=seconds))
    stored = project.labels.order_by("task").values_list(FIRST_CELL, "seconds")
    assert list(stored) == list(zip(ODD, seconds, strict=True))
    run_jobs(project)
    assert [results(project)[key].label for key in keys] == ODD


def test_among_matches_exactly_the_ids_given():
    project = new_project(size=0)
    tasks.add(project=project, records=[TaskRecord(key) for key in ODD])
    for number, key in enumerate(ODD):
        assert ask(project, f"worker {number}", among=[key, "absent"]).task.key == key
    assert ask(project, "ann", among=[]) == NoWork.WAITING


def test_among_passes_over_tasks_that_are_closed_seen_or_of_another_project():
    new_project("other", 9)
    project = new_project(size=4, min_labels=1, confidence=0.6, gold_share=0)
    add_labels(project, [(0, name, "no") for name in "abcd"])
    run_jobs(project)
    add_labels(project, [(1, "ann", "no")])
    assert results(fresh(project))["0"].closed == "confident"
    assert ask(project, "ann", among=["0", "1", "8"]) == NoWork.WAITING
    assert isinstance(ask(project, "ann", among=["0", "1", "8", "2"]), Assignment)
