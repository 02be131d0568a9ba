"""The column mapper, corrected sheets, videos and broken links, in Chromium."""

import io
import zipfile
from base64 import b64decode

import pytest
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

RECORD = """async (type) => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
  const pen = canvas.getContext("2d");
  const recorder = new MediaRecorder(canvas.captureStream(20), { mimeType: type });
  let frames = 0;
  const drawing = setInterval(() => {
    pen.fillStyle = `hsl(${10 * frames} 50% 50%)`;
    pen.fillRect(0, 0, 320, 180);
    if (++frames === 30) recorder.stop();
  }, 50);
  recorder.start();
  const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
  clearInterval(drawing);
  const reader = new FileReader();
  reader.readAsDataURL(data);
  await new Promise((resolve) => (reader.onload = resolve));
  return reader.result.split("base64,")[1];
}"""


def upload(admin, name, data):
    open_tab(admin, "Import")
    admin.get_by_label("File:").set_input_files({"name": name, "mimeType": "", "buffer": data})
    admin.get_by_role("button", name="Preview").click()


def test_columns_are_mapped_by_keyboard_and_remembered(admin, make_project, embedded, slug):
    make_project([{"text": "An owl"}, {"text": "A fox"}])
    sheet = b"ref,who,verdict,note\n0,ann,Yes,<b>sure</b>\n0,bo,No,\n1,ann,No,\n"
    open_tab(admin, "Import")
    check_accessible(admin)
    admin.get_by_label("Workers' labels").check()
    admin.get_by_label("File:").set_input_files({"name": "1.csv", "mimeType": "", "buffer": sheet})
    admin.get_by_role("button", name="Preview").click()
    expect(admin.locator("#columns tbody tr").first).to_contain_text("<b>sure</b>")
    admin.wait_for_load_state()
    for header, typed in (("ref", "Task"), ("who", "Work"), ("verdict", "Lab"), ("note", "Ign")):
        menu = admin.get_by_label(f"Role of {header}")
        menu.press_sequentially(typed)
        expect(admin.locator("#mapper")).not_to_have_attribute("aria-busy", "true")
        expect(menu).to_be_focused()
    expect(admin.locator("#counts")).to_contain_text("Labels 3 ")
    expect(admin.locator("#unused")).to_have_text("Ignored: note")
    check_accessible(admin)
    admin.get_by_role("button", name="Import").press("Enter")
    expect(admin.get_by_role("status")).to_contain_text("3 labels added")

    upload(admin, "2.csv", b"ref,who,verdict,note\n1,bo,No,\n")
    expect(admin.locator("#remembered")).to_contain_text("1.csv")
    admin.get_by_role("button", name="Import").click()
    expect(admin.get_by_role("status")).to_contain_text("1 labels added")
    assert {row["worker"] for row in embedded.table(slug, "labels")} == {"ann", "bo"}


def test_a_corrected_sheet_does_what_its_preview_said(admin, browser, make_project, embedded, slug):
    make_project([])
    rows = [f"t{n},Text {n},,old" for n in range(4)]
    upload(admin, "sheet.csv", "\n".join(["id,text,gold,batch", *rows]).encode())
    admin.get_by_role("button", name="Import").click()
    embedded.api.patch(f"/projects/{slug}/tasks/t0", json={"priority": 1})
    worker = open_page(browser)
    join(worker, new_link(admin), "Simulated")
    press(worker, "1")
    expect(worker.locator("#done")).to_have_text("1 answer")
    embedded.post(f"/projects/{slug}/decisions", {"task": "t1", "label": "Yes"})

    rows = [
        "t0,Mended,,old",
        "t1,Text 1,No,old",
        "t2,Text 2,,new",
        rows[3],
        "t4,Added,,new",
        "t5,Odd,Maybe,new",
    ]
    upload(admin, "sheet.csv", "\n".join(["id,text,gold,batch", *rows]).encode())
    expect(admin.get_by_role("button", name="Import")).to_have_count(0)
    admin.get_by_label("Label them again").check()
    admin.get_by_label("Leave out the refused rows").check()
    expect(admin.get_by_role("button", name="Import")).to_be_enabled()
    expect(admin.locator("#counts tbody td")).to_have_text(["1", "2", "1", "1", "1"])
    expect(admin.locator("#diff del")).to_have_text(["Text 0", "old"])
    expect(admin.locator("#diff ins")).to_have_text(["Mended", "new"])
    check_accessible(admin)
    admin.get_by_role("button", name="Import").click()
    expect(admin.get_by_role("status")).to_contain_text("1 tasks added and 2 updated")

    stored = embedded.api.get(f"/projects/{slug}/tasks").json()["results"]
    assert [(task["text"], task["gold"], task["extra"]["batch"]) for task in stored] == [
        ("Mended", None, "old"),
        ("Text 1", "Yes", "old"),
        ("Text 2", None, "new"),
        ("Text 3", None, "old"),
        ("Added", None, "new"),
    ]
    assert [row["task"] for row in embedded.table(slug, "former_labels")] == ["t0"]
    press(worker, "s")
    wait_until_sent(worker)
    assert "Mended" in worker.locator("#screen").inner_html()  # on screen, or sent ahead


@pytest.mark.parametrize("kind", ["webm", "mp4"])
def test_a_video_plays(admin, browser, make_project, kind):
    make_project([])
    worker, packed = open_page(browser), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"clip.{kind}", b64decode(worker.evaluate(RECORD, f"video/{kind}")))
    upload(admin, "clips.zip", packed.getvalue())
    admin.get_by_role("button", name="Import").click()
    join(worker, new_link(admin), "Simulated")
    press(worker, "p")
    expect(worker.locator("video.subject")).to_have_js_property("videoWidth", 320)
    expect(worker.locator("video.subject")).to_have_js_property("ended", True)


def test_a_url_that_fails_to_load_is_flagged_and_gets_no_label(
    admin, browser, make_project, embedded, slug
):
    kinds = ["image", "audio", "video", "image"]
    broken = [{kind: f"{embedded.url}/gone/{n}", "priority": 9 - n} for n, kind in enumerate(kinds)]
    make_project([*broken, {"text": "Sound"}])
    worker = open_page(browser)
    join(worker, new_link(admin), "Simulated")
    # The fourth in a row may be the worker's own network, so it waits for them.
    expect(worker.locator('img.subject[src$="/3"]')).to_have_count(1)
    expect(worker.get_by_role("button", name="Report it and go on")).to_be_visible()
    press(worker, "1")
    assert len(embedded.table(slug, "flags")) == 3
    worker.get_by_role("button", name="Report it and go on").click()
    expect(worker.locator(".cq-text")).to_have_text("Sound")
    assert [row["reason"] for row in embedded.table(slug, "flags")] == ["broken"] * 4
    assert embedded.table(slug, "labels") == []
