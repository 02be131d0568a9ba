"""People who come back over weeks, in Chromium."""

from playwright.sync_api import expect

from tests.live.people import (
    check_accessible,
    join,
    new_link,
    open_page,
    open_tab,
    press,
    wait_until_sent,
)


def personal_link(admin, name):
    open_tab(admin, "Invite")
    admin.get_by_label("Names, one to a line").fill(name)
    admin.get_by_role("button", name="Make personal links").click()
    return admin.locator(".cq-link").inner_text()


def answer(page, count):
    expect(page.get_by_role("button", name="Skip")).to_be_visible()
    page.wait_for_load_state()  # keys work only once the scripts have run
    press(page, "1")
    expect(page.locator("#done")).to_contain_text(f"{count} answer")


def test_one_colleague_on_two_devices_in_two_projects_has_one_vote(
    admin, browser, make_project, embedded, slug
):
    laptop, phone = open_page(browser), open_page(browser, viewport={"width": 360, "height": 720})
    for name in (f"{slug}-a", f"{slug}-b"):
        make_project([{"text": f"Task {n}"} for n in range(2)], name, access="links", price="0.5")
        laptop.goto(personal_link(admin, "Simulated Ann"))
        answer(laptop, 1)
    check_accessible(admin)
    laptop.get_by_role("link", name="Simulated Ann").click()
    laptop.get_by_role("button", name="Get my personal link").click()
    check_accessible(laptop)
    phone.goto(laptop.locator("code").inner_text())
    expect(phone.locator(".project dd")).to_have_text(["1", "1", "0.50"] * 2)
    for count in (2, 1):
        expect(phone.get_by_role("link", name="Label", exact=True)).to_have_count(count)
        phone.get_by_role("link", name="Label", exact=True).first.click()
        answer(phone, 2)
        expect(phone.get_by_text("You are done")).to_be_visible()
        phone.get_by_role("link", name="Simulated Ann").click()
    for name in (f"{slug}-a", f"{slug}-b"):
        labels = sorted((row["task"], row["worker"]) for row in embedded.table(name, "labels"))
        assert labels == [("0", "Simulated Ann"), ("1", "Simulated Ann")]
    assert open_page(browser).goto(f"{embedded.url}/work/{slug}-a/").status == 403


def test_new_guidelines_reach_an_open_page_and_old_labels_stay_on_record(
    admin, browser, make_project, embedded, slug
):
    make_project([{"text": f"Task {n}"} for n in range(3)], instructions="Jokes count as Yes.")
    lesson = {"gold": "No", "practice": True, "explanation": "It is no joke."}
    embedded.api.patch(f"/projects/{slug}/tasks/2", json=lesson)
    worker = open_page(browser)
    join(worker, new_link(admin), "Simulated")
    press(worker, "1")
    expect(worker.get_by_text("It is no joke.")).to_be_visible()
    check_accessible(worker)
    press(worker, "Enter")
    expect(worker.get_by_role("button", name="Skip")).to_be_visible()

    open_tab(admin, "Settings")
    admin.get_by_label("Instructions").fill("Jokes count as No.")
    admin.get_by_role("button", name="Save", exact=True).click()
    open_tab(admin, "Guidelines")
    press(worker, "1")
    expect(worker.locator("ins")).to_have_text("No")
    expect(worker.locator("#instructions")).to_contain_text("Jokes count as No.")
    worker.wait_for_load_state()
    check_accessible(worker)
    press(worker, "Enter")
    expect(worker.locator(".cq-text")).to_be_visible()
    answer(worker, 2)

    admin.reload()
    check_accessible(admin)
    admin.get_by_role("link", name="Have the 1 label from before it given again").click()
    admin.get_by_role("button", name="Label again").click()
    expect(worker.locator(".cq-text")).to_be_visible()
    press(worker, "2")
    expect(worker.locator("#done")).to_have_text("3 answers")
    [old] = embedded.table(slug, "former_labels")
    now = {row["task"]: (row["label"], row["guidelines"]) for row in embedded.table(slug, "labels")}
    assert (old["label"], old["guidelines"], now[old["task"]]) == ("Yes", "1", ("No", "2"))


def test_ten_urgent_tasks_among_10_000_are_served_next(browser, celery_site, slug):
    site = celery_site
    site.post("/projects", {"slug": slug, "choices": ["Yes", "No"]})
    tasks = [{"id": str(n), "text": "Ordinary"} for n in range(10_000)]
    site.api.post(f"/projects/{slug}/tasks", json=tasks, timeout=300).raise_for_status()
    worker = open_page(browser)
    worker.goto(site.post(f"/projects/{slug}/worker-links", {"worker": "Simulated"})["url"])
    wait_until_sent(worker)
    urgent = [{"id": f"u{n}", "text": f"Urgent {n}", "priority": 1} for n in range(10)]
    site.post(f"/projects/{slug}/tasks", urgent)
    answer(worker, 1)  # which brings up the ordinary task that had been sent ahead
    served = []
    for count in range(2, 13):
        answer(worker, count)
        served.append(worker.locator(".cq-text").inner_text())
    assert (sorted(served[:10]), served[10]) == ([task["text"] for task in urgent], "Ordinary")
    site.wait_for_model(slug, 180)  # or its job would hold up later tests
