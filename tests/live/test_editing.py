"""Editing a running project, in Chromium and from several programs at once."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.live.people import check_accessible, join, log_in, new_link, open_page, open_tab, press


def save(admin):
    admin.get_by_role("button", name="Save", exact=True).click()


def test_a_stale_form_undoes_nothing_and_shows_a_conflict(admin, make_project, embedded, slug):
    make_project([{"text": "One"}], budget=100)
    open_tab(admin, "Settings")
    embedded.api.patch(f"/projects/{slug}", json={"budget": 5, "running": False})
    admin.get_by_label("Budget:").fill("200")
    admin.get_by_label("Instructions").fill("Read\nit all.")
    save(admin)
    expect(admin.get_by_text("somebody changed this to “5”")).to_be_visible()
    expect(admin.get_by_label("Instructions")).to_have_value("Read\nit all.")
    save(admin)
    expect(admin.locator("#status")).to_have_text("Stopped")
    assert embedded.api.get(f"/projects/{slug}").json()["budget"] == 200


def test_two_reviewers_at_once(admin, browser, make_project, embedded, slug):
    make_project([{"text": f"Task {n}"} for n in range(2)], max_labels=2)
    rows = [
        {"task": n, "worker": f"{said}{n}", "label": said} for n in "01" for said in ("Yes", "No")
    ]
    embedded.post(f"/projects/{slug}/labels", rows)
    embedded.wait_for_model(slug)
    make = "User.objects.create_superuser('second', password='a long password')"
    embedded.command("shell", "-c", make)
    second = open_page(browser)
    log_in(second, admin.url, "a long password", "second")
    texts = []
    for page in (admin, second):
        open_tab(page, "Review")
        texts.append(page.locator(".cq-text").inner_text())
    for page, key in ((admin, "1"), (second, "2")):
        with page.expect_navigation():
            page.keyboard.press(key)
    embedded.wait_for_model(slug)
    decided = {f"Task {row['task']}": row["label"] for row in embedded.table(slug)}
    assert decided == dict(zip(texts, ("Yes", "No"), strict=True))


def test_a_choice_is_renamed_while_a_worker_labels(admin, browser, make_project, embedded, slug):
    make_project([{"text": f"Task {n}"} for n in range(3)])
    worker = open_page(browser)
    join(worker, new_link(admin), "Simulated")
    press(worker, "1")
    expect(worker.locator("#done")).to_have_text("1 answer")
    open_tab(admin, "Settings")
    admin.get_by_text("Changing the choices").click()
    admin.get_by_label("Rename choices").fill("Yes -> Agreed")
    admin.get_by_label("Slug").fill(f"{slug}-2")
    save(admin)
    expect(admin.locator("#status")).to_be_visible()
    worker.get_by_role("button", name="Yes").click()
    expect(worker.get_by_role("button", name="Agreed")).to_be_visible()
    assert [row["label"] for row in embedded.table(f"{slug}-2", "labels")] == ["Agreed"] * 2
    open_tab(admin, "Tasks")
    admin.get_by_label("Tick all on this page").check()
    admin.get_by_label("More actions").click()
    admin.get_by_role("button", name="Delete").click()
    expect(admin.get_by_text("Labels: 2")).to_be_visible()
    check_accessible(admin)
    admin.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(admin.get_by_text("Deleted.")).to_be_visible()


def test_answers_that_race_a_renaming_are_all_stored_under_its_present_name(site, slug):
    site.post("/projects", {"slug": slug, "choices": ["name 0", "other"], "routing": "fixed"})
    site.post(f"/projects/{slug}/tasks", [{"id": str(n)} for n in range(20)])

    def label(name):
        while lease := site.post(f"/projects/{slug}/assignments", {"worker": name}):
            answer = {"label": lease["task"]["choices"][0]}
            site.api.put(f"/assignments/{lease['id']}/label", json=answer).raise_for_status()

    with ThreadPoolExecutor(3) as pool:
        working = [pool.submit(label, name) for name in "abc"]
        for n in range(15):
            renames = {"rename_choices": {f"name {n}": f"name {n + 1}"}}
            site.api.patch(f"/projects/{slug}", json=renames).raise_for_status()
        for worker in working:
            worker.result()
    site.wait_for_model(slug)
    assert [row["label"] for row in site.table(slug, "labels")] == ["name 15"] * 60
    assert {row["label"] for row in site.table(slug)} == {"name 15"}
