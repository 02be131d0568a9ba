"""Forms of several questions in Chromium, from the builder to the export. Workers are simulated."""

import csv
import json

from playwright.sync_api import expect

from tests.live.people import check_accessible, join, new_link, open_page, open_tab, press


def new_project(admin, site, name):
    admin.goto(site.url)
    admin.get_by_role("link", name="Add project").last.click()
    admin.get_by_label("Name:").fill(name)
    admin.get_by_role("button", name="Create the project").click()
    open_tab(admin, "Questions")


def question(admin, number, kind, **texts):
    if number > 1:
        admin.get_by_role("button", name="Add a question").click()
    row = admin.get_by_role("region", name=f"Question {number}")
    row.get_by_label("Kind:").select_option(label=kind)
    for label, text in texts.items():
        row.get_by_label(f"{label}:", exact=True).fill(text)
    return row


def fill_in(page, *keys, text=""):
    done = page.locator("#done")
    before = done.inner_text()
    press(page, *keys)
    page.keyboard.type(text)
    press(page, "Enter")
    expect(done).not_to_have_text(before)


def test_four_questions_are_built_labelled_by_keyboard_reviewed_and_exported(
    admin, browser, embedded, tmp_path
):
    new_project(admin, embedded, "Four")
    question(admin, 1, "One choice", Name="spam", Question="Is it spam?", Choices="No\nYes")
    question(admin, 2, "Any number of choices", Name="topics", Choices="Price\nDelivery\nSupport")
    question(admin, 3, "Rating on ordered choices", Name="harm", Choices="None\nMild\nBad\nGrave")
    why = question(admin, 4, "Free text", Name="why", Question="Why is it spam?")
    why.get_by_label("Required").uncheck()
    why.get_by_text("More", exact=True).click()
    why.get_by_label("Show it only after").select_option(label="spam")
    why.get_by_label("with the answer").fill("Yes")
    preview = admin.locator("#preview")
    expect(preview.locator("[data-after]")).to_be_attached()
    expect(preview.get_by_label("Why is it spam?").last).to_be_hidden()
    preview.get_by_label("Yes").check()
    expect(preview.get_by_role("textbox")).to_be_visible()
    check_accessible(admin)
    admin.get_by_role("button", name="Save").click()
    expect(admin.get_by_text("The questions are saved")).to_be_visible()
    embedded.post("/projects/four/tasks", [{"id": "1", "text": "Buy now!"}])
    link, (ann, bo) = new_link(admin), (open_page(browser) for _ in range(2))

    join(ann, link, "Simulated Ann")
    check_accessible(ann)
    for key in ("2", "Enter", "Enter"):
        press(ann, key)
    ann.keyboard.type("Pushy, 1 of 2")
    press(ann, "Enter")
    expect(ann.get_by_text("This needs an answer.")).to_have_count(2)
    expect(ann.get_by_role("textbox", name="Why is it spam?")).to_have_value("Pushy, 1 of 2")
    fill_in(ann, "0", "1", "3", "Enter", "1")
    join(bo, link, "Simulated Bo")
    fill_in(bo, "2", "1", "3", "Enter", "4", text="A scam")

    embedded.wait_for_model("four")
    open_tab(admin, "Review")
    expect(admin.locator("#answer legend")).to_have_text(["harm"])
    expect(admin.get_by_text("A scam")).to_be_visible()
    check_accessible(admin)
    admin.keyboard.press("3")
    expect(admin.get_by_text("Nothing to review")).to_be_visible()
    embedded.wait_for_model("four")
    open_tab(admin, "Overview")
    expect(admin.locator("#questions tbody tr")).to_have_count(4)
    check_accessible(admin)
    open_tab(admin, "Export")
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Download").first.click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert [row[f"{name}.label"] for name in ("spam", "topics", "harm")] == [
        "Yes",
        "Price|Support",
        "Bad",
    ]
    assert [one["text"] for one in json.loads(row["why.texts"])] == ["Pushy, 1 of 2", "A scam"]


def test_two_chatbots_are_compared_and_ranked(admin, browser, embedded, tmp_path):
    new_project(admin, embedded, "Bots")
    admin.get_by_role("button", name="Compare two models").click()
    admin.get_by_role("button", name="Save").click()
    replies = {"helpful": "Try this:\n```python\nprint('<b>')\n```", "curt": "No."}
    outputs = (
        {"item": item, "prompt": [{"role": "user", "content": f"Help me, {n}"}], "output": reply}
        for item, reply in replies.items()
        for n in range(6)
    )
    (tmp_path / "outputs.jsonl").write_text("\n".join(map(json.dumps, outputs)))
    open_tab(admin, "Leaderboard")
    admin.get_by_label("Outputs").set_input_files(tmp_path / "outputs.jsonl")
    admin.get_by_role("button", name="Add them").click()
    expect(admin.get_by_text("New outputs: 12 of 12")).to_be_visible()
    embedded.wait_for_model("bots")

    ann = open_page(browser)
    join(ann, new_link(admin), "Simulated Ann")
    expect(ann.locator(".cq-chat")).to_contain_text("Help me")
    expect(ann.locator(".cq-sides code")).to_have_text("print('<b>')")
    first, second = (side.bounding_box() for side in ann.locator(".cq-sides > div").all())
    assert first["y"] == second["y"]
    assert "helpful" not in ann.content()
    check_accessible(ann)
    for _ in range(6):
        fill_in(ann, "1" if "Try this" in ann.locator(".cq-sides dd").first.inner_text() else "2")

    embedded.wait_for_model("bots")
    open_tab(admin, "Leaderboard")
    expect(admin.locator("#leaderboard tbody th")).to_have_text(["helpful", "curt"])
    expect(admin.locator("#leaderboard tbody tr").first.locator("td").nth(4)).to_have_text("6")
    check_accessible(admin)


def test_a_lone_rating_takes_one_key_and_a_slider_works_by_touch(
    admin, browser, embedded, make_project
):
    make_project(
        [{"text": "A"}], name="stars", choices=[], questions=[{"name": "stars", "kind": "rating"}]
    )
    ann = open_page(browser)
    join(ann, new_link(admin), "Simulated Ann")
    press(ann, "4")
    expect(ann.locator("#done")).to_have_text("1 answer")

    slider = {"name": "score", "kind": "rating", "low": 0, "high": 100}
    make_project([{"text": "A"}], name="slider", choices=[], questions=[slider])
    bo = open_page(browser, is_mobile=True, has_touch=True, viewport={"width": 360, "height": 720})
    join(bo, new_link(admin), "Simulated Bo")
    bo.get_by_role("button", name="Send", exact=True).tap()
    expect(bo.get_by_text("This needs an answer.")).to_be_visible()
    bo.get_by_role("slider").tap()  # in the middle, where its knob already is
    bo.get_by_role("button", name="Send", exact=True).tap()
    expect(bo.locator("#done")).to_have_text("1 answer")
    assert [embedded.table(slug, "labels")[0]["label"] for slug in ("stars", "slider")] == [
        "4",
        "50",
    ]
