"""In Chromium, an answer is either stored, or shown to its simulated worker as not stored."""

import json

import pytest
from playwright.sync_api import expect

from tests.live.people import check_accessible, join, open_page, press, wait_until_sent

PLAIN = {"choices": ["Yes", "No"]}
FORM = {
    "questions": [
        {"name": "spam", "kind": "choice", "choices": ["Yes", "No"]},
        {"name": "topics", "kind": "multi", "choices": ["Price", "Delivery"], "required": False},
        {"name": "why", "kind": "text", "required": False},
    ]
}


class Project:
    def __init__(self, site, slug, browser):
        self.site, self.slug, self.browser = site, slug, browser
        self.path, self.pages = f"/projects/{slug}", []

    def start(self, settings=PLAIN, size=5):
        """Create the project, and return Ann's page, with the next task already sent ahead."""
        self.site.post("/projects", {"slug": self.slug, **settings})
        self.add(*(f"Task {number}" for number in range(size)))
        self.pages.append(page := open_page(self.browser))
        self.join(page, "Ann")
        return page

    def join(self, page, name):
        join(page, self.site.post(f"{self.path}/invitations", {})["url"], name)
        wait_until_sent(page)

    def add(self, *texts, **fields):
        self.site.post(f"{self.path}/tasks", [{"id": one, "text": one, **fields} for one in texts])

    def change(self, **settings):
        self.site.api.patch(self.path, json=settings).raise_for_status()

    def labels(self, column="label"):
        return {row["task"]: row[column] for row in self.site.table(self.slug, "labels")}


@pytest.fixture
def project(embedded, slug, browser):
    yield (made := Project(embedded, slug, browser))
    for page in made.pages:
        page.context.close()


def task_on(page):
    return page.locator(".cq-text").inner_text()


def answer(page, *keys):
    """Answer the task on screen, and return its text."""
    task = task_on(page)
    press(page, *keys)
    return task


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    wait_until_sent(tab)
    return tab


def hurry(page):
    """Cut short the pauses between tries, as a returning connection does."""
    page.evaluate("void setInterval(() => dispatchEvent(new Event('online')), 50)")


def expect_saved(page, count):
    expect(page.locator("#done")).to_contain_text(f"{count} answer")


def test_a_refused_answer_is_shown_and_the_one_queued_after_it_is_saved(project):
    page = project.start({"choices": ["Yes", "No", "Maybe"]})
    page.context.set_offline(True)
    first, second = answer(page, "3"), answer(page, "2")
    project.change(choices=["Yes", "No"])
    page.context.set_offline(False)
    expect_saved(page, 1)
    assert project.labels() == {second: "No"}

    page.reload()
    for words in ("was not saved", "'Maybe' is not", first):
        expect(page.locator(".refused")).to_contain_text(words)
    check_accessible(page)
    assert answer(page, "1") == first
    expect_saved(page, 2)
    expect(page.locator(".refused")).to_have_count(0)


def test_two_tabs_that_are_closed_offline_lose_neither_ones_answers(project):
    page = project.start()
    context, url, first = page.context, page.url, answer(page, "1")
    expect_saved(page, 1)
    tab = another_tab(page)
    press(tab, "u")
    expect(tab.locator(".cq-text")).to_have_text(first)
    context.set_offline(True)
    second = answer(page, "1")
    press(tab, "2")
    page.close()
    tab.close()
    context.set_offline(False)
    reopened = context.new_page()
    reopened.goto(url)
    wait_until_sent(reopened)
    assert project.labels() == {first: "No", second: "Yes"}


def test_an_open_tab_sends_what_a_closed_one_left(project):
    page = project.start()
    tab = another_tab(page)
    tab.route("**/work/**", lambda route: route.abort())
    task = answer(tab, "2")
    with page.expect_response(lambda response: response.request.method == "POST"):
        tab.close()
    assert project.labels() == {task: "No"}


def test_an_old_tab_is_told_that_the_newer_answer_stands(project):
    page = project.start()
    old, task = another_tab(page), answer(page, "2")
    expect_saved(page, 1)
    press(old, "1")
    expect_saved(old, 1)
    assert project.labels() == {task: "No"}
    for tab in (old, page):
        expect(tab.locator(".refused")).to_contain_text("already answered this task elsewhere")
    old.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".refused")).to_have_count(0)


def test_a_half_filled_form_outlives_a_reload_and_a_change_of_the_questions(project):
    page = project.start(FORM)
    task = answer(page, "2", "1", "Enter")
    page.keyboard.type("Half a thought")
    page.reload()
    expect(page.get_by_role("textbox", name="why")).to_have_value("Half a thought")
    for role, choice in (("radio", "No"), ("checkbox", "Price")):
        expect(page.get_by_role(role, name=choice)).to_be_checked()

    added = {"name": "tone", "kind": "choice", "choices": ["Calm", "Angry"]}
    project.change(questions=[*FORM["questions"], added])
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator(".refused")).to_contain_text("tone: This needs an answer.")
    expect(page.locator(".refused")).to_contain_text("No · Price · Half a thought")
    page.reload()
    page.get_by_label("Calm").check()
    page.get_by_role("button", name="Send", exact=True).click()
    expect_saved(page, 1)
    [row] = project.site.table(project.slug, "labels")
    assert {task, "No", "Price", "Half a thought", "Calm"} <= set(row.values())
    expect(page.get_by_role("textbox", name="why")).to_have_value("")
    expect(page.locator(".refused")).to_have_count(0)


def test_a_key_pressed_twice_answers_one_task_however_fast_the_site_is(project):
    page = project.start()
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    task = answer(page, "1")
    expect_saved(page, 1)
    second = task_on(page)
    for key in "1s":
        page.keyboard.press(key)
    assert task_on(page) == second
    page.clock.resume()
    press(page, "2")
    expect_saved(page, 2)
    assert project.labels() == {task: "Yes", second: "No"}


def test_a_picture_that_has_not_arrived_takes_no_answer(project):
    page, held = project.start(size=0), []
    page.route("**/icon.svg?task", lambda route: held.append(route))
    project.add("Picture", image=f"{project.site.url}/static/crowdqa/icon.svg?task")
    with page.expect_request("**/icon.svg?task"):
        page.get_by_text("Look again").click()
    press(page, "1")
    held[0].continue_()
    expect(page.locator("img.subject")).to_have_js_property("complete", True)
    press(page, "2")
    expect_saved(page, 1)
    assert project.labels() == {"Picture": "No"}


@pytest.mark.parametrize("event", ["urgent task", "merge"])
def test_answers_given_offline_outlive_what_the_requester_does(project, event):
    page = project.start()
    page.context.set_offline(True)
    given = {answer(page, "1"): "Yes", answer(page, "2"): "No"}
    if event == "merge":
        project.site.post(f"{project.path}/assignments", {"worker": "Anna"})
        project.site.post(f"{project.path}/worker-merges", {"worker": "Ann", "into": "Anna"})
    else:
        project.add("Urgent", priority=9)
    page.context.set_offline(False)
    wait_until_sent(page)
    assert project.labels() == given


def test_all_done_notices_new_work(project):
    page = project.start({**PLAIN, "max_labels": 1}, size=1)
    press(page, "1")
    expect_saved(page, 1)
    project.site.wait_for_model(project.slug)
    page.clock.install()
    page.reload()
    expect(page.get_by_text("All done")).to_be_visible()
    project.add("Fresh")
    page.clock.fast_forward(15_000)
    expect(page.locator(".cq-text")).to_have_text("Fresh")


def test_answers_wait_for_their_own_worker_on_a_shared_computer(project):
    page = project.start(size=1)
    context, anns_session = page.context, page.context.cookies()
    context.clear_cookies()
    press(page, "2")
    expect(page.locator("#outbox")).to_contain_text("no longer have access", use_inner_text=True)
    expect(page.get_by_text("Answers not saved yet: 1")).to_be_visible()
    check_accessible(page)
    page.reload()
    expect(page.get_by_text("has answers for this project that are not saved")).to_be_visible()

    project.join(page, "Bo")
    expect(page.get_by_text("given under another name")).to_be_visible()
    assert not project.labels()
    context.add_cookies(anns_session)
    page.reload()
    expect_saved(page, 1)
    assert project.labels("worker") == {"Task 0": "Ann"}


def test_an_answer_is_sent_with_a_new_csrf_token_once_the_old_one_is_void(project):
    page = project.start()
    page.context.clear_cookies(name="csrftoken")
    task = answer(page, "2")
    expect_saved(page, 1)
    assert project.labels() == {task: "No"}


@pytest.mark.parametrize("status", [200, 500, 503])
def test_no_page_from_a_proxy_passes_for_the_sites_reply(project, status):
    page = project.start()
    page.route("**/work/**", lambda route: route.fulfill(status=status, body="<h1>Hotel</h1>"))
    task = answer(page, "2")
    expect(page.get_by_text("not answering properly")).to_contain_text(str(status))
    expect(page.get_by_text("Answers not saved yet: 1")).to_be_visible()
    page.unroute("**/work/**")
    expect_saved(page, 1)
    assert project.labels() == {task: "No"}


def test_an_answer_whose_reply_was_lost_is_saved_once(project):
    page = project.start()
    page.route("**/work/**", lambda route: (route.fetch(), route.abort()), times=1)
    task = answer(page, "2")
    expect_saved(page, 1)
    expect(page.locator(".refused")).to_have_count(0)
    assert project.labels() == {task: "No"}


def test_an_answer_that_the_site_always_fails_on_holds_up_no_other(project):
    page = project.start()
    failing = "**" + page.locator("#answer").get_attribute("action")
    page.route(failing, lambda route: route.fulfill(status=500))
    first, second = answer(page, "1"), answer(page, "2")
    hurry(page)
    expect(page.locator(".refused")).to_contain_text("may not be saved")
    expect_saved(page, 1)
    page.unroute(failing)
    page.get_by_role("button", name="Send it again").click()
    expect_saved(page, 2)
    assert project.labels() == {first: "Yes", second: "No"}


def test_an_answer_refused_for_new_consent_can_be_sent_again_after_it(project):
    page = project.start()
    project.change(consent="We keep your answers.")
    task = answer(page, "2")
    expect(page.locator(".refused")).to_contain_text("asks for your consent")
    page.get_by_label("I have read this").check()
    page.get_by_role("button", name="Start").click()
    wait_until_sent(page)
    page.get_by_role("button", name="Send it again").click()
    expect_saved(page, 1)
    assert project.labels() == {task: "No"}


def test_with_storage_full_the_worker_is_told_to_keep_the_tab_open(project):
    page = project.start()
    page.evaluate(
        """() => {
          for (let size = 2 ** 23, key = 0; size >= 1; key++) {
            try { localStorage.setItem(key, "x".repeat(size)); } catch { size /= 2; }
          }
        }"""
    )
    page.context.set_offline(True)
    task = answer(page, "2")
    expect(page.get_by_text("Keep this tab open")).to_be_visible()
    page.context.set_offline(False)
    expect_saved(page, 1)
    assert project.labels() == {task: "No"}


def test_an_answer_that_the_last_release_left_in_the_browser_is_sent(project):
    page = project.start()
    task, url = task_on(page), page.locator("#answer").evaluate("(form) => form.action")
    left = json.dumps([{"url": url, "body": "label=No", "tries": 0}])
    page.evaluate(
        "(pair) => localStorage.setItem(...pair)", [f"crowdqa-unsent-{project.slug}", left]
    )
    page.reload()
    expect_saved(page, 1)
    assert project.labels() == {task: "No"}
