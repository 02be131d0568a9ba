"""Models label first, and people are asked only where they are needed, in Chromium."""

import csv
from collections import Counter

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
from tests.stack.processes import wait_for

SIZE, UNPREDICTED = 600, 10


def truth(number):
    return ("Yes", "No")[int(number) % 2]


def test_predictions_settle_most_tasks_and_people_label_the_rest(
    admin, browser, make_project, embedded, slug
):
    def closed_on_models():
        return embedded.progress(slug)["closed"].get("models", 0)

    def simulated_people_work():
        for name in ("Simulated 1", "Simulated 2", "Simulated 3"):
            path = f"/projects/{slug}/assignments/batch"
            among = list(map(str, range(UNPREDICTED, SIZE)))
            held = embedded.post(path, {"worker": name, "count": 20, "among": among})["assignments"]
            given = [{"id": one["id"], "label": truth(one["task"]["id"])} for one in held]
            embedded.post(path, {"worker": name, "count": 0, "answers": given})
        embedded.wait_for_model(slug)
        return closed_on_models() > SIZE / 2

    make_project([{"text": f"Is {n} even?"} for n in range(SIZE)])
    rows = [f"{n},simulated,{truth(n)},0.99" for n in range(UNPREDICTED, SIZE)]
    file = "\n".join(["task,model,label,confidence", *rows]).encode()
    open_tab(admin, "Models")
    admin.get_by_label("Predictions").set_input_files(
        {"name": "said.csv", "mimeType": "", "buffer": file}
    )
    admin.get_by_role("button", name="Preview").click()
    expect(admin.locator("#counts")).to_contain_text(f"Predictions {len(rows)} ")
    admin.get_by_role("button", name="Import").click()
    embedded.wait_for_row(
        "SELECT 1 FROM crowdqa_upload WHERE name = 'said.csv' AND state = 'done'", "the import"
    )
    embedded.wait_for_model(slug)
    open_tab(admin, "Overview")
    expect(admin.locator("#next")).to_contain_text("only where random checks have borne")
    assert not closed_on_models()

    wait_for(simulated_people_work, "most tasks to settle")
    admin.reload()
    expect(admin.locator(".cq-models")).to_contain_text("may close on models alone")
    check_accessible(admin)
    open_tab(admin, "Models")
    check_accessible(admin)

    worker, answered = open_page(browser), []
    join(worker, new_link(admin), "Simulated in a browser")
    for done in range(1, 4):
        answered.append(worker.locator(".cq-text").inner_text().split()[1])
        expect(worker.get_by_text("A model suggests")).to_have_count(0)
        press(worker, "1" if truth(answered[-1]) == "Yes" else "2")
        expect(worker.locator("#done")).to_contain_text(f"{done} answer")
        wait_until_sent(worker)
    embedded.wait_for_model(slug)

    open_tab(admin, "Export")
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Download").first.click()
    with download.value.path().open() as lines:
        exported = {row["task"]: row for row in csv.DictReader(lines)}
    assert Counter(row["rests_on"] for row in exported.values())["models"] > SIZE / 2
    assert all(exported[key]["rests_on"] in ("people", "both") for key in answered)
    assert all(row["label"] in (truth(key), "") for key, row in exported.items())
