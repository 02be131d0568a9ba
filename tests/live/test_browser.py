"""The main job as people do it, in Chromium."""

import csv
import re

from PIL import Image
from playwright.sync_api import expect

from tests.live.people import join, log_in, new_link, open_page, open_tab, press
from tests.stack.processes import Process, wait_for
from tests.stack.site import Site, program

REVIEWS = {
    "007": ('Parcel came early, "as new"', "Happy"),
    "7": ("<script>alert(1)</script> Box was wet", "Angry"),
    "12": ("خدمة رائعة", "Happy"),
}
ANSWERS = dict(REVIEWS.values())


def right_answer(page):
    return (
        "Angry"
        if page.locator("img.subject").count()
        else ANSWERS[page.locator(".cq-text").inner_text()]
    )


def test_from_an_empty_site_to_the_exported_consensus(browser, tmp_path):
    with (tmp_path / "tasks.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("id", "text"), *((key, text) for key, (text, _) in REVIEWS.items())]
        )
    Image.new("RGB", (64, 48), "red").save(tmp_path / "angry.png")
    with Site(tmp_path) as site:
        admin = open_page(browser)
        log_in(admin, site.url, site.password)
        admin.get_by_role("link", name="Add project").last.click()
        admin.get_by_label("Name:").fill("Tone")
        admin.get_by_label("Choices").fill("Happy\nAngry")
        admin.get_by_role("button", name="Create the project").click()
        open_tab(admin, "Settings")
        admin.get_by_label("Instructions").fill("Say how the **customer** feels.")
        admin.get_by_text("Limits on each task").click()
        admin.get_by_label("Minimum labels").fill("3")
        admin.get_by_label("Maximum labels").fill("3")
        admin.get_by_role("button", name="Save", exact=True).click()
        expect(admin.locator("#status")).to_have_text("No tasks")
        overview = admin.url

        admin.get_by_role("link", name="Import a file").click()
        admin.get_by_label("File:").set_input_files(tmp_path / "tasks.csv")
        admin.get_by_role("button", name="Preview").click()
        admin.get_by_role("button", name="Import").click()
        expect(admin.get_by_text("3 tasks added")).to_be_visible()
        open_tab(admin, "Tasks")
        admin.get_by_text("More", exact=True).first.click()
        admin.get_by_role("link", name="Add a task").click()
        admin.get_by_label("Id:").fill("picture")
        admin.get_by_label("Image, audio or video file").set_input_files(tmp_path / "angry.png")
        admin.get_by_role("button", name="Save", exact=True).click()
        admin.goto(overview)
        link = new_link(admin)
        admin.goto(overview)

        by_keys = open_page(browser)
        by_keys.goto(link)
        expect(by_keys.locator(".prose strong")).to_have_text("customer")
        join(by_keys, link, "Simulated typist")
        first = right_answer(by_keys)
        press(by_keys, "2" if first == "Happy" else "1")
        expect(by_keys.locator("#done")).to_have_text("1 answer")
        press(by_keys, "u")
        expect(by_keys.locator("[aria-current]")).not_to_have_attribute("value", first)
        for done in range(1, 5):
            press(by_keys, "1" if right_answer(by_keys) == "Happy" else "2")
            expect(by_keys.locator(".sent")).to_have_count(0)
            expect(by_keys.locator("#done")).to_contain_text(f"{done} answer")
        expect(by_keys.get_by_text("You are done")).to_be_visible()

        phone = {"viewport": {"width": 375, "height": 667}}
        for name, options in (
            ("Simulated phone", phone),
            ("Simulated plain", {"java_script_enabled": False}),
        ):
            page = open_page(browser, **options)
            join(page, link, name)
            for done in range(1, 5):
                if page.locator("img.subject").count() and options is phone:
                    expect(page.locator("img.subject")).to_have_js_property("naturalWidth", 64)
                page.get_by_role("button", name=right_answer(page)).click()
                expect(page.locator("#done")).to_contain_text(f"{done} answer")

        expect(by_keys.get_by_text("All done")).to_be_visible()
        expect(admin.locator("#status")).to_have_text("Finished")
        open_tab(admin, "Export")
        with admin.expect_download() as download:
            admin.get_by_role("button", name="Download").click()
        with download.value.path().open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        assert [row["label"] for row in site.table("tone", "labels")].count("Happy") == 6

    assert {row["task"]: row["label"] for row in rows} == {"picture": "Angry"} | {
        k: v[1] for k, v in REVIEWS.items()
    }
    assert all(
        row["labels"] == "3" and 0.8 < float(row["confidence"]) < 1 and row["closed"]
        for row in rows
    )


def test_api_docs_load_from_the_site_alone(browser, embedded):
    page, requested = open_page(browser), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{embedded.url}/api/v1/docs")
    expect(page.get_by_text("/api/v1/projects/{slug}/assignments/batch")).to_be_visible()
    assert all(url.startswith((embedded.url, "data:")) for url in requested)


def test_the_demo_forms_a_consensus_and_has_work_for_the_visitor(browser, tmp_path, monkeypatch):
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    monkeypatch.setenv("CROWDQA_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DATABASE_URL", "")
    demo = Process([program("crowdqa"), "demo", "--port", "0"], tmp_path / "log")
    demo.start()
    try:
        demo.wait_until(lambda: "Ctrl-C" in demo.log.read_text())
        told = dict(re.findall(r"^(\w+): +(.*)$", demo.log.read_text(), re.MULTILINE))
        visitor, admin = open_page(browser), open_page(browser)
        join(visitor, told["Label"], "Visitor")
        press(visitor)
        visitor.get_by_role("button", name="Nothing to mark").click()
        visitor.get_by_role("button", name="Send", exact=True).click()
        expect(visitor.locator("#done")).to_contain_text("1 answer · 0.05 earned")
        log_in(admin, told["Watch"], told["Login"].split()[3])
        rows = admin.locator("section", has_text="Labelled last").locator("tbody tr")
        wait_for(lambda: rows.count() > 2, "the consensus to form")
    finally:
        demo.stop()
