"""The API and the Shares page correct a project's results by its random checks."""

import re

import pytest

from crowdqa.models import Gold
from crowdqa.services.tasks.task_filter import TaskFilter
from tests.site.helpers import add_labels, page, run_jobs, set_gold
from tests.site.services.samples.checkers import add_batch, check, truth


def shares(api, query=""):
    response = api.get(f"/projects/p/shares?{query}")
    assert response.status_code == 200, response.text
    return {(row["group"], row["label"]): row for row in response.json()}


def test_no_share_is_stated_until_there_are_checks(api, staff, batch, owner):
    set_gold(batch.tasks.get(key="1"), "yes")
    row = shares(api)[None, "yes"]
    assert (row["share"], row["counted"], row["checks"], row["uncovered"]) == (None, None, 0, 99)
    shown = page(staff, batch, "shares/?by=lang").text
    assert "Not yet measured" in shown
    assert "cq-forest" not in shown

    check(batch, owner, 15)
    row = shares(api)[None, "yes"]
    assert (row["checks"], row["tasks"], row["uncovered"]) == (15, 100, 0)
    assert row["low"] < row["share"] < row["high"]
    assert f"<strong>{row['share']:.1%}</strong>" in page(staff, batch, "shares/").text


def test_groups_are_compared_and_their_own_checks_settle_it(api, staff, batch, owner):
    """No French task is truly "yes", and two in three of the English ones are."""
    check(batch, owner, 25, TaskFilter.parse(batch, "extra.lang=fr"))
    rows = shares(api, "by=lang")
    assert [rows["fr", "yes"][name] for name in ("share", "low", "high")] == [0, 0, 0]
    assert (rows["en", "yes"]["share"], rows["fr", "yes"]["difference"]) == (None, None)
    assert "Needs checks" in page(staff, batch, "shares/?by=lang").text

    check(batch, owner, 15, TaskFilter.parse(batch, "extra.lang=en"))
    row = shares(api, "by=lang&against=fr")["en", "yes"]
    assert (row["against"], row["difference"], row["more_checks"]) == ("fr", row["share"], 0)
    assert re.search(r"It is [\d.]+ points lower", page(staff, batch, "shares/?by=lang").text)


def test_an_open_comparison_links_to_the_checks_that_would_settle_it(api, staff, batch, owner):
    for lang in ("en", "fr"):
        check(batch, owner, 1, TaskFilter.parse(batch, f"extra.lang={lang}"))
    more = shares(api, "by=lang")["fr", "no"]["more_checks"]
    shown = page(staff, batch, "shares/?by=lang").text
    link = re.search(r'href="([^"]+)"\s*>About (\d+) more', shown)
    assert int(link[2]) == more > 0
    asking = staff.get(link[1].replace("&amp;", "&"))
    assert str(asking.context["scope"].tasks) == "extra.lang=en&extra.lang=fr"


def test_a_later_batch_needs_checks_of_its_own(api, batch, owner):
    check(batch, owner, 15)
    add_batch(batch, range(100, 200), wrong_every=1)
    row = shares(api)[None, "yes"]
    assert (row["share"], row["uncovered"], row["high"] - row["low"] > 0.5) == (None, 100, True)
    check(batch, owner, 15)
    assert (shares(api)[None, "yes"]["checks"], shares(api)[None, "yes"]["uncovered"]) == (30, 0)


def test_checks_count_when_their_sample_has_replaced_one_of_another_order(api, batch, owner):
    check(batch, owner, 1)
    check(batch, owner, 10, TaskFilter.parse(batch, "extra.lang=fr"))
    rest = batch.tasks.filter(gold_count=0).values_list("key", flat=True)
    add_labels(batch, [(key, name, "yes") for key in rest for name in ("ann", "bo")])
    run_jobs(batch)
    check(batch, owner, 30)
    assert shares(api)[None, "yes"]["checks"] >= 30


def test_checks_that_lost_their_gold_give_way_to_new_ones(api, batch, owner):
    check(batch, owner, 5)
    Gold.objects.all().delete()
    assert shares(api)[None, "yes"]["share"] is None
    check(batch, owner, 15)
    assert shares(api)[None, "yes"]["checks"] == 15


def test_deleting_what_the_checks_found_does_not_hide_the_rest(api, batch, owner):
    found = [key for key in check(batch, owner, 30) if truth(key) == "yes"]
    before = shares(api)[None, "yes"]
    batch.tasks.filter(key__in=found).delete()
    after = shares(api)[None, "yes"]
    assert after["tasks"] == 100 - len(found)
    assert after["share"] * after["tasks"] == pytest.approx(
        100 * before["share"] - len(found), abs=1
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("by=tongue", "'tongue' is not one of the columns: 'lang'"),
        ("by=lang&against=de", "'de' is not one of the values of lang: 'en', 'fr'"),
        ("question=other", "other"),
    ],
)
def test_a_wrong_name_is_refused(api, batch, query, message):
    response = api.get(f"/projects/p/shares?{query}")
    assert (response.status_code, message in response.text) == (422, True)
