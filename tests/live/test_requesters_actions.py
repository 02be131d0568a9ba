"""A requester's actions do what they say, to one project only, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.live.people import check_accessible, open_tab


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.fixture
def second_tab(admin):
    page = admin.context.new_page()
    yield page
    page.close()


def test_tasks_are_found_decided_by_the_keyboard_and_deleted_in_the_browser(
    admin, make_project, embedded, slug
):
    make_project([{"text": "Kept"}], f"{slug}-other")
    make_project([{"text": f"Task {n}"} for n in range(110)])
    labels = [
        {"task": str(n), "worker": worker, "label": "No" if n % 2 else "Yes"}
        for n in range(110)
        for worker in "ab"
    ]
    embedded.post(f"/projects/{slug}/labels", labels)
    embedded.wait_for_model(slug)
    open_tab(admin, "Tasks")
    admin.wait_for_load_state()
    admin.keyboard.press("+")
    admin.locator("select[name=value]").select_option("No")
    button(admin, "Add the condition").click()
    expect(admin.locator("#count")).to_have_text("55 tasks")
    admin.wait_for_load_state()

    heading, first = admin.locator("#pane header h2"), admin.locator("#rows tr").first
    for key, opened, shown in (("j", 1, "No"), ("1", 3, "Yes gold"), ("u", 1, "No")):
        admin.keyboard.press(key)
        expect(heading).to_have_text(f"Task {opened}")
        expect(admin.locator("#pane")).not_to_have_attribute("aria-busy", "true")
        expect(first.locator(".cq-result")).to_have_text(shown)
    admin.get_by_role("link", name="99", exact=True).click()
    expect(heading).to_have_text("Task 99")
    admin.keyboard.press("x")
    admin.keyboard.press("ArrowDown")
    expect(heading).to_have_text("Task 101")
    expect(admin.locator("#rows tr")).to_have_count(5)
    expect(admin.locator("#ticked")).to_have_text("1 ticked, 1 on other pages")
    check_accessible(admin)  # It takes far longer on a full page.

    admin.locator(".cq-conditions button").click()
    expect(admin.locator("select[name=value]")).to_have_value("No")
    admin.locator("select[name=value]").select_option("Yes")
    button(admin, "Change the condition").click()
    expect(admin.locator(".cq-conditions")).to_have_text("Result is “Yes” ×")
    admin.get_by_label("Remove the condition").click()
    expect(admin.locator("#count")).to_have_text("110 tasks")
    admin.wait_for_load_state()
    admin.get_by_label("Tick all on this page").check()
    admin.get_by_label("All 110 in this list").check()
    admin.get_by_label("More actions").click()
    button(admin, "Delete").click()
    expect(admin.get_by_role("dialog")).to_contain_text(f"every task in the project {slug}")
    button(admin.get_by_role("dialog"), "Delete").click()
    expect(admin.get_by_text("There is nothing here yet")).to_be_visible()
    assert len(embedded.table(f"{slug}-other", "consensus")) == 1


def test_two_tabs_edit_the_questions_and_an_export_names_a_filter_it_cannot_apply(
    admin, second_tab, make_project, embedded, slug
):
    make_project([{"text": "Task"}])
    embedded.post(f"/projects/{slug}/labels", [{"task": "0", "worker": "Ann", "label": "Yes"}])
    more = [{"name": name, "kind": "choice", "choices": ["x", "y"]} for name in "bcd"]
    embedded.api.patch(f"/projects/{slug}", json={"questions": [{"name": "label"}, *more]})
    open_tab(admin, "Questions")
    second_tab.goto(admin.url)
    button(second_tab.get_by_label("Question 4"), "Move up").click()
    expect(second_tab.locator("[name$=-name]").nth(2)).to_have_value("d")
    button(second_tab, "Save").click()
    expect(second_tab.get_by_text("The questions are saved")).to_be_visible()

    button(admin.get_by_label("Question 1"), "Move down").click()
    expect(admin.locator("[name$=-name]").first).to_have_value("b")
    admin.locator("[name='0-choices']").fill("Yes\nNo\nMaybe")
    admin.get_by_label("Question 2").get_by_text("More", exact=True).click()
    admin.locator("[name='0-rename_choices']").fill("Yes -> Sure")
    expect(admin.locator("#preview")).to_contain_text("Sure")
    button(admin, "Save").click()
    expect(admin.get_by_text("The questions are saved")).to_be_visible()
    saved = embedded.api.get(f"/projects/{slug}").json()
    assert [question["name"] for question in saved["questions"]] == ["b", "label", "d", "c"]
    assert saved["choices"] == ["Sure", "No", "Maybe"]

    embedded.wait_for_model(slug)
    open_tab(admin, "Tasks")
    expect(admin.locator("td.cq-is-result")).to_contain_text(["", "Sure", "", ""])
    open_tab(admin, "Export")
    admin.get_by_label("Table").select_option("workers")
    admin.get_by_label("Minimum confidence").fill("0.9")
    button(admin, "Download").click()
    expect(admin.get_by_text("can't be applied to the table 'workers'")).to_be_visible()
    check_accessible(admin)


def test_undo_names_its_task_and_the_page_then_catches_up(admin, make_project, embedded, slug):
    make_project([{"text": "Disputed"}], routing="fixed", max_labels=3)
    said = zip("abc", ["Yes", "Yes", "No"], strict=True)
    labels = [{"task": "0", "worker": worker, "label": label} for worker, label in said]
    embedded.post(f"/projects/{slug}/labels", labels)
    embedded.wait_for_model(slug)
    open_tab(admin, "Tasks")
    admin.get_by_role("link", name="0", exact=True).click()
    admin.get_by_role("link", name="Edit", exact=True).click()
    admin.get_by_role("link", name="Decide its answer").click()
    admin.locator("#answer button[value=No]").click()
    embedded.wait_for_model(slug)
    admin.get_by_role("button", name="Undo task 0").click()
    expect(admin.get_by_text("Your decision on this task is undone")).to_be_visible()
    assert "Gold:" not in admin.locator("#content").inner_text()
    expect(admin.locator(".cq-figure")).to_contain_text("Yes")
    expect(admin.locator("[data-live]")).to_have_count(0)
