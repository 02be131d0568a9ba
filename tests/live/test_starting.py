"""A newcomer's first minutes, from the address that `serve` prints, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.live.people import check_accessible, open_page, press


class Newcomer:
    """Counts every click, with the one that logs in and the one that gives the first label."""

    def __init__(self, browser, site):
        self.page, self.clicks = open_page(browser), 0
        self.page.goto(re.search(r"Admin: +(\S+)", site.web.log.read_text())[1])
        self.page.get_by_label("Username").fill("admin")
        self.page.get_by_label("Password").fill(site.password)
        self.click("button", "Log in")

    def click(self, role, name):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.clicks += 1

    def label(self, choice):
        expect(self.page.locator("#done")).to_have_text("0 answers")
        self.page.wait_for_load_state()
        press(self.page)
        self.click("button", choice)
        expect(self.page.locator("#done")).to_have_text("1 answer")


@pytest.fixture
def newcomer(browser, embedded):
    made = Newcomer(browser, embedded)
    yield made
    made.page.context.close()


def test_three_clicks_reach_the_first_label_with_samples(newcomer):
    newcomer.click("button", "Try with samples: Classify images")
    expect(newcomer.page.locator("img.subject")).to_have_js_property("naturalWidth", 640)
    newcomer.label("Boat")
    assert newcomer.clicks == 3
    newcomer.click("link", "Back to the project's overview")
    newcomer.page.get_by_role("navigation", name="This site").get_by_text("Projects").click()
    expect(newcomer.page.get_by_text("of 8 tasks closed").first).to_be_visible()
    check_accessible(newcomer.page)


def test_six_clicks_reach_the_first_label_with_ones_own_file(newcomer, tmp_path):
    (file := tmp_path / "comments.csv").write_text("text\nLovely\nAwful\n")
    page = newcomer.page
    newcomer.click("link", "Classify text")
    expect(page.get_by_label("Name:")).to_be_focused()
    page.wait_for_load_state()
    for text in ("First tones", "How does it *sound*?"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Control+a")
    page.keyboard.type("Happy\nAngry")
    expect(page.locator("#preview button span")).to_have_text(["Happy", "Angry"])
    expect(page.locator("#preview em")).to_have_text("sound")
    check_accessible(page)
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Your data").click()
    chooser.value.set_files(file)
    newcomer.clicks += 1
    newcomer.click("button", "Create the project")
    newcomer.click("button", "Import and start labelling")
    newcomer.label("Happy")
    assert newcomer.clicks == 6
