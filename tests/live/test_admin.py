"""The requester's pages, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.live.people import check_accessible, open_tab


@pytest.fixture
def labelled(make_project, embedded, slug):
    """Three simulated workers agree on 12 tasks, and a new pair splits on each of 2 more."""
    make_project(
        [{"text": f"Task {n}"} for n in range(14)], max_labels=2, confidence=0.7, auto_pause=False
    )
    rows = [(n, f"Simulated {w}", ["Yes", "No"][n % 2]) for n in range(12) for w in "abc"]
    rows += [(n, f"Simulated {said} {n}", said) for n in (12, 13) for said in ("Yes", "No")]
    embedded.post(
        f"/projects/{slug}/labels",
        [dict(zip(("task", "worker", "label"), row, strict=True)) for row in rows],
    )
    embedded.wait_for_model(slug)


def test_the_dashboard_fills_by_itself_and_leads_to_a_tasks_explanation(admin, labelled):
    expect(admin.locator("#closed")).to_have_text("14 of 14")
    expect(admin.locator("#results a")).to_have_count(2)
    check_accessible(admin)
    admin.locator("#confusion a").first.click()
    admin.get_by_role("link", name="0", exact=True).click()
    expect(admin.locator("#votes tbody tr")).to_have_count(3)
    expect(admin.locator("#why")).to_contain_text("Closed")
    check_accessible(admin)


def press(admin, key):
    with admin.expect_navigation():
        admin.keyboard.press(key)


def test_the_review_queue_by_keys(admin, labelled, embedded, slug):
    open_tab(admin, "Review")
    check_accessible(admin)
    first = admin.locator(".cq-text").inner_text()
    for key in "1u":
        press(admin, key)
    expect(admin.locator(".cq-text")).to_have_text(first)
    for key in "22":
        press(admin, key)
    expect(admin.get_by_text("Nothing to review")).to_be_visible()
    embedded.wait_for_model(slug)
    assert [(row["label"], row["closed"]) for row in embedded.table(slug)[12:]] == [
        ("No", "gold")
    ] * 2


def test_random_checks_by_keys(admin, labelled):
    open_tab(admin, "Checks")
    admin.get_by_label("Tasks to answer").fill("10")
    admin.get_by_role("button", name="Start checking").click()
    check_accessible(admin)
    for key in "12s1212121":
        press(admin, key)
    expect(admin.get_by_text("right of 10")).to_be_visible()
    check_accessible(admin)


def test_planning_and_pausing(admin, labelled, embedded, slug):
    open_tab(admin, "Budget")
    admin.get_by_role("button", name="Simulate").click()
    expect(admin.locator("#forecast")).to_contain_text("% right")
    check_accessible(admin)
    admin.get_by_role("button", name="Set a budget of 28").click()
    expect(admin.get_by_label("Budget:")).to_have_value("28")
    open_tab(admin, "Workers")
    check_accessible(admin)
    admin.get_by_role("row", name="Simulated a").get_by_role("checkbox").check()
    admin.get_by_label("Action:").select_option("pause")
    admin.get_by_role("button", name="Go").click()
    expect(admin.get_by_role("row", name="Simulated a")).to_contain_text("Paused")
    for name in ("Invite", "Import", "Export"):
        open_tab(admin, name)
        check_accessible(admin)
