"""The editors of spans and boxes in Chromium, by mouse, keys and touch. Workers are simulated."""

import io
import json
from zipfile import ZipFile

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.live.drawing import answer_in, drag, editor, on_picture, on_text, swipe, turned_photo
from tests.live.people import check_accessible, join, open_page, open_tab, press, wait_until_sent

TEXT = (
    "👩‍👩‍👧 Zoe\u0308 Brandt's 🇵🇹 trip\r\n\r\nto New York <b>\r\n"
    "李明住在北京。\r\nقابلت ليلى حسن في القاهرة أمس"
)
NAMES = {"name": "names", "kind": "spans", "choices": ["Person", "Place"]}
THINGS = {"name": "things", "kind": "boxes", "choices": ["Sign", "Sky"]}
PHONE = {"is_mobile": True, "has_touch": True, "viewport": {"width": 390, "height": 800}}


def span(part, label):
    return {"start": TEXT.index(part), "end": TEXT.index(part) + len(part), "label": label}


def box(x, y, width, height, label="Sign"):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def near(*boxes, within=3):
    return [pytest.approx(one, abs=within) for one in boxes]


@pytest.fixture
def worker(browser, embedded, slug):
    """Return a function that lets a worker join. A breach of the page's policy fails the test."""
    pages, complaints = [], []

    def joined(**options):
        pages.append(page := open_page(browser, **options))
        page.on("console", lambda said: "Security" in said.text and complaints.append(said.text))
        page.route("**/photo.jpg", lambda route: route.fulfill(body=turned_photo()))
        link = embedded.post(f"/projects/{slug}/invitations", {})["url"]
        join(page, link, f"Simulated {len(pages)}")
        return page

    yield joined
    for page in pages:
        page.context.close()
    assert not complaints


def test_spans_are_marked_in_any_script_and_a_reviewer_merges_them(
    admin, embedded, make_project, slug, worker
):
    tone = {"name": "tone", "choices": ["Calm", "Angry"]}
    make_project([{"text": TEXT}], choices=[], questions=[NAMES, tone], min_labels=2, max_labels=2)
    ann = worker()
    names = editor(ann)
    expect(ann.locator(".cq-text")).to_be_hidden()
    assert not ann.evaluate("'Konva' in window")

    def sweep(page, host, first, last, start=0.5, end=0.5):
        drag(page, on_text(host, TEXT, first, start), on_text(host, TEXT, last, end))

    sweep(ann, names, "Zoe\u0308", "Brandt")
    sweep(ann, names, "李", "明", 0.1, 0.9)
    sweep(ann, names, "ليلى", "حسن")
    press(ann, "2")  # It leaves the span that was just marked as it is, and stays picked.
    sweep(ann, names, "York", "New")
    ann.mouse.dblclick(*on_text(names, TEXT, "北京", 0.2))
    ann.mouse.dblclick(*on_text(names, TEXT, "القاهرة"))
    people = [span(part, "Person") for part in ("Zoe\u0308 Brandt", "李明", "ليلى حسن")]
    places = [span(part, "Place") for part in ("New York", "北京", "القاهرة")]
    marked = sorted(people + places, key=lambda one: one["start"])
    assert answer_in(names) == marked

    ann.mouse.click(*on_text(names, TEXT, "York"))
    press(ann, "1", "Shift+ArrowLeft")
    assert answer_in(names)[1] == span("New", "Person")
    press(ann, "Backspace")
    assert len(answer_in(names)) == 5
    press(ann, "Control+z", "Control+z", "Control+z", "Control+Shift+z", "2", "Escape", "Backspace")
    assert answer_in(names) == marked
    sweep(ann, names, "🇵🇹", "New", 0.1)  # Spans may not overlap, so this replaces one.
    assert answer_in(names)[1:3] == [span("🇵🇹 trip\r\n\r\nto New", "Place"), people[1]]
    press(ann, "Control+z")
    ann.reload()
    expect(editor(ann).locator("[data-part=list] bdi").first).to_have_text("Zoe\u0308 Brandt")
    press(ann, "1", "Control+Enter")
    expect(ann.locator("#done")).to_have_text("1 answer")

    bo = worker(**PHONE)
    names = editor(bo)
    bo.get_by_label("Calm").tap()
    bo.get_by_role("button", name="Send", exact=True).tap()
    expect(bo.get_by_text("This needs an answer.")).to_be_visible()
    bo.get_by_role("button", name="Nothing to mark").tap()
    assert answer_in(names) == []
    bo.touchscreen.tap(*on_text(names, TEXT, "trip"))
    swipe(bo, (on_text(names, TEXT, "Zoe\u0308"), on_text(names, TEXT, "Brandt")))
    assert answer_in(names) == [people[0], span("trip", "Person")]
    bo.get_by_role("button", name="Send", exact=True).tap()
    expect(bo.locator("#done")).to_have_text("1 answer")
    assert json.loads(embedded.table(slug, "labels")[0]["answers.names"]) == marked

    embedded.wait_for_model(slug)
    open_tab(admin, "Review")
    names = editor(admin)
    expect(names.locator("[data-role=other]")).to_have_count(8)
    names.locator("li", has_text="Simulated 1").get_by_role("button", name="Use").click()
    left_out = names.get_by_role("list", name="Left out")
    expect(left_out.locator("bdi")).to_have_text(["trip"])
    left_out.get_by_role("button", name="Add").click()
    check_accessible(admin)
    admin.keyboard.press("Control+Enter")
    expect(admin.get_by_text("Nothing to review")).to_be_visible()
    [task] = embedded.api.get(f"/projects/{slug}/tasks").json()["results"]
    assert task["gold"] == [marked[0], span("trip", "Person"), *marked[1:]]


def test_boxes_are_in_the_shown_pictures_pixels_at_any_zoom(embedded, make_project, slug, worker):
    task = {"image": f"{embedded.url}/photo.jpg", "text": "A sign in the sky"}
    make_project([task], choices=[], questions=[THINGS, NAMES], min_labels=2)
    ann = worker(viewport={"width": 1280, "height": 1200})
    things, names = editor(ann), editor(ann, 1)

    def sweep(x, y, to_x, to_y):
        drag(ann, on_picture(things, x, y), on_picture(things, to_x, to_y))

    sweep(200, 100, 300, 300)
    press(ann, "2")
    sweep(50, 50, 900, 500)  # It ends outside the photo, which is 400 wide once it is turned.
    assert answer_in(things) == near(box(200, 100, 100, 200), box(50, 50, 350, 450, "Sky"))
    press(ann, "Backspace")
    ann.mouse.click(*on_picture(things, 250, 200))
    press(ann, "z")
    expect(things.locator("[data-part=zoom]")).not_to_have_text("100%")
    ann.keyboard.down("Shift")
    sweep(250, 200, 250, 215)
    ann.keyboard.up("Shift")
    assert answer_in(things) == near(box(200, 100, 100, 200))
    [drawn] = answer_in(things)
    sweep(drawn["x"] + drawn["width"], drawn["y"] + drawn["height"], 320, 280)
    sweep(250, 200, 230, 210)
    press(ann, "2", "ArrowRight", "Escape", "1")
    sweep(210, 150, 220, 156)
    moved, small = answer_in(things)
    assert [moved, small] == [
        *near(box(181, 110, 120, 180, "Sky")),
        *near(box(210, 150, 10, 6), within=1),
    ]
    check_accessible(ann)

    # The second editor has keys and a history of its own, and needs no mouse.
    press(ann, "Enter", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "2", "Control+z", "Space")
    assert answer_in(names) == [{"start": 2, "end": 9, "label": "Place"}]
    press(ann, "Enter")
    wait_until_sent(ann)
    assert json.loads(embedded.table(slug, "labels")[0]["answers.things"]) == [moved, small]

    bo = worker(**PHONE)
    things = editor(bo)
    x, y = on_picture(things, 250, 200)
    swipe(bo, ((x - 20, y), (x - 40, y)), ((x + 20, y), (x + 40, y)))
    expect(things.locator("[data-part=zoom]")).to_have_text("200%")
    assert answer_in(things) is None
    swipe(bo, (on_picture(things, 200, 100), on_picture(things, 300, 300)))
    bo.touchscreen.tap(*on_picture(things, 250, 200))
    swipe(bo, (on_picture(things, 250, 200), on_picture(things, 250, 240)))
    assert answer_in(things) == near(box(200, 140, 100, 200))


def test_gold_is_drawn_and_practice_shows_what_was_missed(
    admin, embedded, make_project, slug, worker
):
    make_project([{"text": TEXT}] * 2, choices=[], questions=[NAMES])
    first, _ = embedded.sql(
        "SELECT t.id FROM crowdqa_task t JOIN crowdqa_project p ON p.id = t.project_id "
        f"WHERE slug = '{slug}' ORDER BY t.id"
    )
    admin.goto(f"{embedded.url}/admin/crowdqa/task/{first[0]}/change/")
    gold = editor(admin)
    admin.mouse.dblclick(*on_text(gold, TEXT, "Brandt"))
    admin.keyboard.press("2")
    admin.mouse.dblclick(*on_text(gold, TEXT, "York"))
    admin.get_by_label("Practice").check()
    admin.get_by_role("button", name="Save", exact=True).click()
    expect(admin.get_by_text("was changed successfully")).to_be_visible()

    ann = worker()
    names = editor(ann)
    for word in ("Brandt", "trip"):
        ann.mouse.dblclick(*on_text(names, TEXT, word))
    press(ann, "Control+Enter")
    expect(ann.get_by_text("1 right, 1 missed and 1 wrong")).to_be_visible()
    rows = editor(ann).get_by_role("listitem")
    expect(rows).to_have_text(["Person Brandt Right", "Person trip Wrong", "Place York Missed"])

    # A draft comes back after a reload, but not once its words have moved.
    press(ann, "Enter")
    expect(ann.get_by_role("button", name="Nothing to mark")).to_be_visible()
    ann.mouse.dblclick(*on_text(editor(ann), TEXT, "York"))
    ann.reload()
    assert answer_in(editor(ann)) == [span("York", "Person")]
    embedded.api.patch(f"/projects/{slug}/tasks/1", json={"text": f"Now {TEXT}"}).raise_for_status()
    ann.reload()
    assert answer_in(editor(ann)) is None


def test_a_long_text_is_painted_where_it_is_read_and_a_skip_loses_nothing(make_project, worker):
    text = "First\n" + "Filler\r\n" * 300 + "Near" + "\r\n" * 5 + "Last"
    make_project([{"text": text}] * 2, choices=[], questions=[NAMES])
    ann = worker()
    names = editor(ann)
    painted = names.locator("[data-role=span], [data-role=selected]")
    ann.mouse.dblclick(*on_text(names, text, "First"))
    names.locator("[data-part=stage]").evaluate("stage => stage.scrollTo(0, stage.scrollHeight)")
    expect(painted).to_have_count(0)
    for word in ("Near", "Last"):
        ann.mouse.dblclick(*on_text(names, text, word))
    expect(painted).to_have_count(2)
    press(ann, ".")
    expect(painted).to_have_count(1)
    place = painted.bounding_box()
    assert (place["x"], place["y"] + place["height"] / 2) == pytest.approx(
        on_text(names, text, "First", 0), abs=2
    )
    marked = answer_in(names)
    press(ann, "s")
    wait_until_sent(ann)
    press(ann, "u")
    expect(ann.get_by_text("You skipped this")).to_be_visible()
    assert answer_in(editor(ann)) == marked


def test_linked_pictures_are_measured_for_an_export(admin, make_project, embedded, slug):
    admin.route("**/photo.jpg", lambda route: route.fulfill(body=turned_photo()))
    admin.route("**/gone.jpg", lambda route: route.fulfill(status=404))
    tasks = [
        {"image": f"{embedded.url}/{name}.jpg", "gold": [box(0, 0, 20, 10)]}
        for name in ("photo", "gone")
    ]
    make_project(tasks, choices=[], questions=[THINGS])
    embedded.wait_for_model(slug)
    open_tab(admin, "Export")
    admin.get_by_role("button", name="Measure the pictures").click()
    expect(admin.locator("#measure output")).to_contain_text("Measured: 1. 1 could not be loaded")
    admin.get_by_label("Format:").select_option("COCO")
    admin.get_by_role("button", name="Download").click()
    expect(admin.get_by_text("picture of task '1' is not known")).to_be_visible()
    admin.get_by_label("Export it even so").check()
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Download").click()
    picture = json.loads(ZipFile(download.value.path()).read("annotations.json"))["images"][0]
    assert (picture["height"], picture["width"]) == Image.open(io.BytesIO(turned_photo())).size
