"""The worker's pages, in Chromium."""

import io
import re
import wave
import zipfile

import pytest
from PIL import Image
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

TEXTS = [{"text": f"Task {number}"} for number in range(5)]


@pytest.fixture
def start(browser, admin):
    def open_screen():
        page = open_page(browser)
        join(page, new_link(admin), "Simulated")
        return page

    return open_screen


@pytest.fixture
def labelling(make_project, start):
    make_project(TEXTS, instructions="Be **quick**.")
    return start()


def test_a_dropped_connection_loses_no_answer(labelling, embedded, slug):
    labelling.context.set_offline(True)
    press(labelling, "2")
    expect(labelling.get_by_text("No connection")).to_be_visible()
    labelling.context.set_offline(False)
    expect(labelling.locator("#done")).to_have_text("1 answer")
    assert [row["label"] for row in embedded.table(slug, "labels")] == ["No"]


def test_a_double_click_and_a_second_tab_give_one_label(labelling, embedded, slug):
    other_tab = labelling.context.new_page()
    other_tab.goto(labelling.url)
    expect(other_tab.locator(".cq-text")).to_have_text(labelling.locator(".cq-text").inner_text())
    labelling.get_by_role("button", name="Yes").dblclick(delay=150)
    expect(labelling.locator("#done")).to_have_text("1 answer")
    other_tab.keyboard.press("1")
    expect(other_tab.locator("#done")).to_have_text("1 answer")
    assert len(embedded.table(slug, "labels")) == 1


def test_skipping_moves_on_and_buys_nothing(labelling, embedded, slug):
    skipped = labelling.locator(".cq-text").inner_text()
    press(labelling, "s")
    expect(labelling.locator(".cq-text")).not_to_have_text(skipped)
    wait_until_sent(labelling)
    assert embedded.progress(slug)["labels"] == 0


def test_an_answer_outlives_a_tab_closed_while_offline(labelling, embedded, slug):
    context, url = labelling.context, labelling.url
    context.set_offline(True)
    press(labelling, "2")
    expect(labelling.get_by_text("No connection")).to_be_visible()
    labelling.close()
    context.set_offline(False)
    reopened = context.new_page()
    reopened.goto(url)
    expect(reopened.locator("#done")).to_have_text("1 answer")
    assert [row["label"] for row in embedded.table(slug, "labels")] == ["No"]


def test_flagging_and_changing_an_older_answer_by_keyboard_alone(labelling, embedded, slug):
    first = labelling.locator(".cq-text").inner_text()
    for done in (1, 2):
        press(labelling, "1")
        expect(labelling.locator("#done")).to_contain_text(f"{done} answer")
    flagged = labelling.locator(".cq-text").inner_text()
    press(labelling, "i")
    expect(labelling.get_by_text("quick")).to_be_hidden()
    press(labelling, "f")
    check_accessible(labelling)
    for key in ("ArrowDown", "Tab", "1", "s", "Enter"):
        press(labelling, key)
    expect(labelling.locator(".cq-text")).not_to_have_text(flagged)
    wait_until_sent(labelling)
    assert embedded.sql("SELECT reason, note FROM crowdqa_flag ORDER BY id")[-1] == ("no_fit", "1s")
    labelling.get_by_text("Change one of your last").press("Enter")
    for key in ("Tab", "Tab", "Tab", "Enter"):  # past the flagged task and the second answer
        press(labelling, key)
    expect(labelling.locator(".cq-text")).to_have_text(first)
    press(labelling, "2")
    expect(labelling.locator("[aria-current]")).to_have_count(0)
    assert [row["label"] for row in embedded.table(slug, "labels")] == ["No", "Yes"]


def test_pairs_of_fields_and_a_long_list_of_choices(make_project, start, embedded, slug):
    choices = [*(f"Region {number}" for number in range(40)), "Nigeria", "Niger", "Côte d'Ivoire"]
    pair = {"extra": {"Claim": "The parcel came", "Reply": "وصل الطرد مبكرا!"}}
    make_project([pair] * 3, choices=choices, shown_columns=["Claim", "Reply"])
    page = start()
    expect(page.locator("dd").first).to_have_css("direction", "ltr")
    expect(page.locator("dd").last).to_have_css("direction", "rtl")
    check_accessible(page)
    for done, (typed, left) in enumerate((("niger", 2), ("cote", 1)), 1):
        page.keyboard.type(f"/{typed}")
        expect(page.locator(".cq-choices button:visible")).to_have_count(left)
        press(page, "Enter")
        expect(page.locator("#done")).to_contain_text(f"{done} answer")
    assert [row["label"] for row in embedded.table(slug, "labels")] == choices[-2:]


def test_a_tree_of_a_thousand_choices_from_the_keyboard(browser, embedded, slug):
    choices = [f"Area {area} / Topic {area}.{topic}" for area in range(40) for topic in range(24)]
    choices += ["Billing / Refund", "Billing / Card / Lost"]
    described = {"Billing": "About money", "Billing / Refund": "They want it back"}
    questions = [
        {"name": "main", "kind": "choice", "choices": choices, "descriptions": described},
        {"name": "also", "kind": "multi", "choices": choices},
    ]
    embedded.post("/projects", {"slug": slug, "questions": questions})
    embedded.post(f"/projects/{slug}/tasks", [{"id": "one", "text": "Where is my card?"}])
    page = open_page(browser)
    join(page, embedded.post(f"/projects/{slug}/invitations", {})["url"], "Simulated")
    main, also = page.locator(".cq-answers fieldset").all()
    page.keyboard.type("topic")
    expect(main.locator(".cq-many label:visible")).to_have_count(40)
    press(page, *["Backspace"] * 5)
    page.keyboard.type("money back")
    expect(main.locator(".cq-many label:visible")).to_have_count(1)
    press(page, "Enter")
    # The last row is "None apply", and the branch Billing is above it.
    press(page, "ArrowUp", "ArrowUp", "ArrowRight", "ArrowDown", "ArrowDown", "Enter", "ArrowDown")
    press(page, "Enter")
    for typed in ("7.13", "8.13"):
        page.keyboard.type(typed)
        press(page, "Enter")
    page.reload()
    expect(also.locator(".cq-picked button")).to_have_count(3)
    also.get_by_role("button", name="Take back: Area 8 / Topic 8.13").click()
    check_accessible(page)
    press(page, "Enter")
    expect(page.locator("#done")).to_contain_text("1 answer")
    [row] = embedded.table(slug, "labels")
    assert row["answers.main"] == "Billing / Refund"
    assert row["answers.also"] == "Area 7 / Topic 7.13|Billing / Card / Lost"


def upload(site, slug, ending, write):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number in range(3):
            file = io.BytesIO()
            write(file)
            archive.writestr(f"{number}.{ending}", file.getvalue())
    files = {"file": ("media.zip", packed.getvalue())}
    site.api.post(f"/projects/{slug}/imports", files=files).raise_for_status()


def test_a_picture_zooms_and_the_next_is_already_loaded(make_project, start, embedded, slug):
    make_project([])
    upload(
        embedded, slug, "png", lambda file: Image.new("RGB", (300, 200), "teal").save(file, "PNG")
    )
    page = start()
    picture, ahead = page.locator("img.subject"), page.locator("img[hidden]")
    expect(ahead).to_have_js_property("naturalWidth", 300)
    press(page, "z")
    assert picture.bounding_box()["width"] > 900
    check_accessible(page)
    source = ahead.get_attribute("src")
    press(page, "1")
    expect(picture).to_have_attribute("src", source)
    expect(picture).to_have_js_property("naturalWidth", 300)
    loads = page.evaluate("performance.getEntriesByType('resource').map((e) => e.toJSON())")
    assert sum(load["name"].endswith(source) and load["transferSize"] > 0 for load in loads) == 1


def test_audio_plays_by_key_and_can_be_sought(make_project, start, embedded, slug):
    def silence(file):
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 1, 4000, 0, "NONE", ""))
            sound.writeframes(b"\x80" * 4000 * 10)

    make_project([])
    upload(embedded, slug, "wav", silence)
    page = start()
    player = page.locator("audio[controls]")
    expect(player).to_have_js_property("duration", 10)
    assert player.evaluate("(audio) => audio.seekable.end(0)") == 10
    press(page, "p")
    expect(player).to_have_js_property("paused", False)
    check_accessible(page)


def test_from_prolific_through_consent_and_back(make_project, admin, browser):
    make_project(TEXTS, consent="We keep your answers.")
    link = new_link(admin, completion_code="DONE", screen_out_code="OUT", quota="2")
    link, page = re.sub(r"{{%(\w+)%}}", r"my\1", link), open_page(browser)
    page.goto(link)
    check_accessible(page)
    page.get_by_label("I have read this").check()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.locator("#done")).to_have_text("1 of 2")
    page.goto(link)
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("link", name="Return to Prolific")).to_have_attribute(
        "href", re.compile(r"\?cc=DONE$")
    )
    check_accessible(page)
    admin.reload()
    admin.get_by_role("link", name="Check and pay").click()
    expect(admin.get_by_role("row", name="myPROLIFIC_PID")).to_contain_text("Completed")
    expect(admin.get_by_label("Not enough evidence")).to_have_value("myPROLIFIC_PID")
    check_accessible(admin)


def test_a_test_from_start_to_result_and_as_a_qualification(
    make_project, start, admin, embedded, slug
):
    sums = [{"text": f"{n + n % 4 + 1} - {n}", "gold": str(n % 4 + 1)} for n in range(12)]
    keys = {task["text"]: task["gold"] for task in sums}

    def answer_all(page):
        page.get_by_role("button", name="Begin the test").click()
        for number in range(1, 5):
            expect(page.locator("#done")).to_contain_text(f"Question {number} of at most 4")
            question = page.locator(".cq-text").inner_text()
            if number == 2:
                page.reload()
                expect(page.locator(".cq-text")).to_have_text(question)
                expect(page.get_by_role("timer")).to_contain_text("9:5")
                check_accessible(page)
            press(page, keys[question])

    make_project(
        sums, kind="test", choices=list("1234"), most_questions=4, pass_mark=0.75, time_limit=10
    )
    page = start()
    answer_all(page)
    expect(page.get_by_text("You passed")).to_be_visible()
    expect(page.locator("#result")).to_contain_text("/ 12")
    check_accessible(page)
    open_tab(admin, "Overview")
    expect(admin.get_by_role("row", name="Simulated")).to_contain_text("4 of 4")
    check_accessible(admin)

    make_project(TEXTS, name=f"{slug}-work", qualification=slug)
    page = start()
    answer_all(page)
    expect(page.get_by_text("You passed the test")).to_be_visible()
    press(page, "1")
    expect(page.locator("#done")).to_have_text("1 answer")


def test_on_a_slow_connection_the_next_task_is_there_at_once_and_timed_truly(
    admin, browser, embedded, make_project, slug
):
    make_project([{"text": f"Task {number}"} for number in range(6)])
    page, held_back = open_page(browser), []
    join(page, new_link(admin), "Simulated")
    expect(page.locator("#screen template")).to_be_attached()
    page.route("**/work/**", lambda route: held_back.append(route), times=1)
    first = page.locator(".cq-text").inner_text()
    press(page, "1")
    second = page.locator(".cq-text").inner_text()
    assert second != first
    page.wait_for_timeout(1500)
    press(page, "2")
    assert not embedded.table(slug, "labels")
    held_back[0].continue_()
    expect(page.locator("#done")).to_have_text("2 answers")
    rows = embedded.table(slug, "labels")
    assert [(f"Task {row['task']}", row["label"]) for row in rows] == [
        (first, "Yes"),
        (second, "No"),
    ]
    assert float(rows[1]["seconds"]) >= 1.5
    assert embedded.progress(slug)["leased"] == 1


def test_what_is_done_while_an_answer_is_on_its_way_is_not_lost(labelling):
    def hold_back_an_answer():
        wait_until_sent(labelling)
        answered, held = labelling.locator(".cq-text").inner_text(), []
        labelling.route("**/work/**", lambda route: held.append(route), times=1)
        with labelling.expect_request("**/work/**"):
            press(labelling, "1")
        expect(labelling.locator(".cq-text")).not_to_have_text(answered)
        return answered, held

    press(labelling, "1")
    expect(labelling.locator("#done")).to_have_text("1 answer")
    _, held = hold_back_an_answer()
    labelling.get_by_text("Change one of your last").press("Enter")
    press(labelling, "Tab")
    held[0].continue_()
    expect(labelling.locator(".history a")).to_have_count(2)
    expect(labelling.locator(".history a").last).to_be_focused()

    answered, held = hold_back_an_answer()
    press(labelling, "u")
    held[0].continue_()
    expect(labelling.locator(".cq-text")).to_have_text(answered)
