"""Three simulated colleagues take an empty site to an export, in Chromium, at the defaults."""

import csv
from random import Random

from playwright.sync_api import expect

from tests.live.people import check_accessible, join, log_in, new_link, open_page, open_tab
from tests.stack.site import Site

CHOICES = ("Keep", "Remove")


def answer(page, rng):
    """Right nine times in ten. Return whether there was a task."""
    if not page.locator(".cq-text").count():
        return False
    number, done = int(page.locator(".cq-text").inner_text().split()[-1]), page.locator("#done")
    before = done.inner_text()
    page.get_by_role("button", name=CHOICES[(number + (rng.random() < 0.1)) % 2]).click()
    expect(done).not_to_have_text(before)
    return True


def test_a_team_of_three_ends_with_every_task_closed(browser, tmp_path):
    (tmp_path / "texts.csv").write_text("text\n" + "".join(f"Comment {n}\n" for n in range(30)))
    with Site(tmp_path) as site:
        admin = open_page(browser)
        log_in(admin, site.url, site.password)
        admin.get_by_role("link", name="Add project").last.click()
        admin.get_by_label("Name:").fill("Comments")
        admin.get_by_label("Choices").fill("\n".join(CHOICES))
        admin.get_by_role("button", name="Create the project").click()
        open_tab(admin, "Settings")
        expect(admin.get_by_label("Balanced: about")).to_be_checked()
        open_tab(admin, "Import")
        admin.locator("[type=file]").set_input_files(tmp_path / "texts.csv")
        admin.get_by_role("button", name="Preview").click()
        admin.get_by_role("button", name="Import").click()
        expect(admin.get_by_text("30 tasks added")).to_be_visible()

        link, rng = new_link(admin), Random(0)
        team = [open_page(browser) for _ in range(3)]
        for number, page in enumerate(team):
            join(page, link, f"Simulated {number}")
        # A refit can open a task again, so everyone looks once more after the last.
        worked = True
        while worked:
            worked = False
            while sum(answer(page, rng) for page in team):
                worked = True
            site.wait_for_model("comments")
            for page in team:
                page.reload()
        for page in team:
            expect(page.get_by_role("heading", level=2)).to_contain_text("done")

        open_tab(admin, "Review")
        while admin.locator(".cq-text").count():
            number = int(admin.locator(".cq-text").inner_text().split()[-1])
            with admin.expect_navigation():
                admin.keyboard.press(str(number % 2 + 1))
        open_tab(admin, "Overview")
        expect(admin.locator("#status")).to_have_text("Finished")
        check_accessible(admin)
        with admin.expect_download() as download:
            admin.get_by_role("link", name="export the results").click()
            admin.get_by_role("button", name="Download").first.click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    assert len(rows) == 30
    assert all(row["closed"] for row in rows)
    assert sum(int(row["labels"]) for row in rows) < 90
    assert sum(row["label"] == CHOICES[n % 2] for n, row in enumerate(rows)) >= 27
