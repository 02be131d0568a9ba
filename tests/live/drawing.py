"""What people do in the editors of spans and boxes."""

import io
import json
import time

from PIL import Image
from playwright.sync_api import expect

# The place on the screen of part of the text. Python gives the text before it and the part itself.
_PLACE = """(host, [before, part]) => {
  const range = new Range(), text = host.querySelector("[data-part=text]").firstChild;
  range.setStart(text, before.length);
  range.setEnd(text, before.length + part.length);
  return range.getBoundingClientRect().toJSON();
}"""


def editor(page, number=0):
    """Return an editor, once it has started and its task takes answers."""
    host = page.locator("cq-regions").nth(number)
    expect(host.locator("[data-part=count]")).not_to_be_empty()
    page.wait_for_function(
        "() => !document.querySelector('.settling') && [...document.images].every(i => i.complete)"
    )
    return host


def answer_in(host):
    return json.loads(host.locator("[data-part=answer]").input_value() or "null")


def on_text(host, text, part, across=0.5):
    """Return the point that is so far across the first place where the text has this part."""
    host.locator("[data-part=stage]").scroll_into_view_if_needed()
    place = host.evaluate(_PLACE, [text[: text.index(part)], part])
    return place["x"] + across * place["width"], place["y"] + place["height"] / 2


def on_picture(host, x, y):
    """Return the point of the screen that shows this pixel of the picture."""
    host.locator("[data-part=stage]").scroll_into_view_if_needed()
    picture = host.locator("img")
    place, width = picture.bounding_box(), picture.evaluate("img => img.naturalWidth")
    scale = place["width"] / width
    return place["x"] + x * scale, place["y"] + y * scale


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def swipe(page, *fingers):
    """Move fingers at the same time, each from a start to an end."""
    session = page.context.new_cdp_session(page)
    for step in range(5):
        points = [
            {"id": number, "x": x + (to_x - x) * step / 4, "y": y + (to_y - y) * step / 4}
            for number, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    # Fingers that are lifted at speed start a fling, which the next tap would only stop.
    lifted = {"type": "touchEnd", "touchPoints": [], "timestamp": time.time() + 0.2}
    session.send("Input.dispatchTouchEvent", lifted)
    session.detach()


def turned_photo():
    """Return a JPEG that is stored 800 wide and 400 high, and is shown turned to 400 by 800."""
    photo, exif, file = Image.new("RGB", (800, 400), "#369"), Image.Exif(), io.BytesIO()
    photo.paste("#fc3", (100, 100, 300, 200))  # It is shown from (200, 100) to (300, 300).
    exif[0x0112] = 6
    photo.save(file, "JPEG", exif=exif)
    return file.getvalue()
