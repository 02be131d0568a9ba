"""Rules that are set while somebody is at work, in Chromium."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.live.people import check_accessible, join, new_link, open_page, open_tab, wait_until_sent


def answer(page):
    """Answer the task on screen, once the page would take that for a considered press."""
    expect(page.get_by_role("button", name="Skip")).to_be_visible()
    page.wait_for_load_state()
    wait_until_sent(page)
    page.get_by_role("button", name="Yes").first.click(delay=600)


def test_new_help_new_consent_and_a_finish_reach_an_open_page(
    admin, browser, make_project, embedded, slug
):
    make_project([{"text": f"Task {n}"} for n in range(4)], price="0.5")
    worker = open_page(browser)
    join(worker, new_link(admin), "Simulated")
    question = {"name": "label", "kind": "choice", "choices": ["Yes", "No"], "help": "Jokes count."}
    embedded.api.patch(f"/projects/{slug}", json={"questions": [question]})
    answer(worker)
    expect(worker.locator("ins")).to_have_text("Help with “label”: Jokes count.")
    worker.get_by_role("button", name="I have read this").click(delay=600)

    expect(worker.get_by_role("button", name="Skip")).to_be_visible()
    embedded.api.patch(f"/projects/{slug}", json={"consent": "We publish your answers."})
    answer(worker)
    expect(worker.get_by_text("asks for your consent first")).to_be_visible()
    worker.get_by_label("I have read this, and I agree").check()
    worker.get_by_role("button", name="Start").click(delay=600)

    expect(worker.get_by_role("button", name="Skip")).to_be_visible()
    open_tab(admin, "Overview")
    admin.get_by_role("button", name="Finish").click()
    expect(admin.locator("#status")).to_have_text("Finished")
    answer(worker)
    expect(worker.get_by_text("The project has been finished")).to_be_visible()
    expect(worker.locator("#done")).to_contain_text("1 answer · 0.50 earned")
    expect(worker.get_by_role("link", name="Undo")).to_have_count(0)

    embedded.post(f"/projects/{slug}/tasks", [{"id": "late", "text": "A late task"}])
    open_tab(admin, "Tasks")
    expect(admin.get_by_text("Nobody gets the 4 tasks")).to_be_visible()
    check_accessible(admin)
    admin.get_by_role("button", name="Reopen the project").click()
    expect(admin.get_by_text("The project is open again.")).to_be_visible()
    worker.reload()
    answer(worker)
    expect(worker.locator("#done")).to_contain_text("2 answers")


def test_a_person_stays_one_worker_and_stops_when_their_invitation_ends(
    admin, browser, make_project, embedded, slug
):
    make_project([{"text": f"Task {n}"} for n in range(4)])
    ends_at = datetime.now(UTC) + timedelta(hours=1)
    terms = {"expires_at": ends_at.isoformat()}
    link = embedded.api.post(f"/projects/{slug}/invitations", json=terms).json()["url"]
    laptop, phone = open_page(browser), open_page(browser)
    join(laptop, link, "Simulated Ann")
    phone.goto(link)
    phone.get_by_label("Your name").fill("simulated ann")
    phone.get_by_role("button", name="Start").click()
    expect(phone.get_by_text("Somebody has this name here already")).to_be_visible()
    check_accessible(phone)
    laptop.get_by_role("link", name="Simulated Ann").click()
    laptop.get_by_role("button", name="Get my personal link").click()
    phone.goto(laptop.locator("code").inner_text())

    expect(phone.get_by_role("button", name="Skip")).to_be_visible()
    its_workers = f"project_id = (SELECT id FROM crowdqa_project WHERE slug = '{slug}')"
    embedded.sql(  # two hours pass
        "UPDATE crowdqa_worker SET invited_until = datetime(invited_until, '-2 hours') "
        f"WHERE {its_workers}"
    )
    answer(phone)
    expect(phone.get_by_role("heading", name="Your invitation has ended")).to_be_visible()
    assert not embedded.table(slug, "labels")

    open_tab(admin, "Invite")
    admin.get_by_label("Names, one to a line").fill("Simulated Ann")
    admin.get_by_role("button", name="Make personal links").click()
    expect(admin.get_by_text("a link of their own")).to_be_visible()
    phone.reload()
    answer(phone)
    expect(phone.locator("#done")).to_contain_text("1 answer")
