"""What people do in a browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

SECTIONS = {
    "Overview": (),
    "Data": ("Tasks", "Import", "Export", "Models", "Learner", "Shares", "Leaderboard"),
    "People": ("Workers", "Assignments", "Invite", "Prolific"),
    "Quality": ("Review", "Checks", "Certify"),
    "Settings": ("General", "Questions", "Guidelines", "Budget"),
}
# These are axe's default rules, less those whose violations are never serious.
FIND_VIOLATIONS = """async () => {
  const slight = axe._audit.rules.filter((rule) => ["minor", "moderate"].includes(rule.impact));
  const rules = Object.fromEntries(slight.map((rule) => [rule.id, { enabled: false }]));
  return (await axe.run({ rules, resultTypes: ["violations"], preload: false })).violations;
}"""


def open_page(browser, **options):
    page = browser.new_context(**options).new_page()
    page.on("dialog", lambda dialog: pytest.fail(f"A script ran: {dialog.message}"))
    page.on("pageerror", lambda error: pytest.fail(f"A script failed: {error}"))
    return page


def log_in(page, url, password, username="admin"):
    page.goto(url)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#done")).to_be_visible()
    page.wait_for_load_state()  # keys work only once the scripts have run


def open_tab(admin, name):
    """Go to a section or a page of the project, by way of its section if need be."""
    section = next(title for title, pages in SECTIONS.items() if name in (title, *pages))
    sections = admin.get_by_role("navigation", name="This project")
    link = sections.get_by_role("link", name=section, exact=True)
    if name == section or link.get_attribute("aria-current") is None:
        link.click()
    if name != section:
        pages = admin.get_by_role("navigation", name=section, exact=True)
        pages.get_by_role("link", name=name, exact=True).click()


def new_link(admin, **fields):
    open_tab(admin, "Invite")
    admin.get_by_text("For a study on Prolific").click()
    for name, value in fields.items():
        admin.locator(f"[name={name}]").fill(value)
    admin.get_by_role("button", name="Make an invitation link").click()
    return admin.locator(".cq-link").first.inner_text()


def check_accessible(page):
    """Check a page in the dark at a phone's width, and then as it was."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for scheme, width in (("dark", 360), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 720})
        # The admin fades its colours in.
        page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
        found = page.evaluate(FIND_VIOLATIONS)
        serious = {
            rule["id"]: rule["nodes"][0]["html"]
            for rule in found
            if rule["impact"] in ("serious", "critical")
        }
        assert not serious, (page.url, serious)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url


def wait_until_sent(page):
    """Wait until the site has every answer. The next task is on screen before that."""
    expect(page.locator("#screen")).not_to_have_attribute("aria-busy", "true")


def press(page, *keys):
    """Press a worker's keys, once the task has been on screen long enough to take an answer."""
    page.wait_for_function("() => !document.querySelector('.settling')")
    for key in keys:
        page.keyboard.press(key)
