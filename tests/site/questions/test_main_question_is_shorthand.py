"""Only the code that reads or writes shorthand may ask which question is the main one."""

import ast
from pathlib import Path

import crowdqa

ROOT = Path(crowdqa.__file__).parent
EDGES = {
    # These define the shorthand, and keep it on one question.
    "kinds/form.py",
    "services/forms/questions.py",
    "services/forms/shorthand.py",
    "services/forms/values.py",
    # These take a project's settings, or name them in errors.
    "admin/forms.py",
    "admin/start/new_project.py",
    "admin/task_forms.py",
    "services/projects.py",
    "services/forms/choices.py",
    # These have `label`, `gold` or `choices` in a request, a response or a webhook.
    "api/assignments.py",
    "api/guidelines.py",
    "api/review.py",
    "api/tasks.py",
    "services/events/announcements.py",
    "web/answer_form.py",
    "web/task_display.py",
    # These have them as the columns of a file.
    "admin/mapper.py",
    "services/tasks/task_diffs.py",
    "services/transfer/answer_columns.py",
    "services/transfer/class_labels.py",
    "services/transfer/exports.py",
    "services/transfer/file_questions.py",
    "services/transfer/imports.py",
    "services/transfer/label_diffs.py",
    "services/transfer/label_import.py",
    "services/transfer/plans.py",
    "services/transfer/previews.py",
    "services/transfer/staging.py",
    # A filter or an order that names no question is about the main one.
    "services/tasks/browsing/orders.py",
    "services/tasks/saved_views.py",
    "services/tasks/task_filter.py",
    # The demonstration is a program with a project of one question.
    "standalone/demo/people.py",
}


def asks_for_the_main_question(path):
    source = path.read_text()
    if ".main" not in source and ".is_plain" not in source:
        return False
    nodes = list(ast.walk(ast.parse(source)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}  # A command's `main()`.
    attributes = (node for node in nodes if isinstance(node, ast.Attribute) and node not in called)
    return any(node.attr in ("main", "is_plain") for node in attributes)


def test_only_the_listed_modules_know_of_a_main_question():
    paths = (path for path in ROOT.rglob("*.py") if path.parent.name != "migrations")
    found = {p.relative_to(ROOT).as_posix() for p in paths if asks_for_the_main_question(p)}
    # The file reader decides which question a plain `label` or `gold` column is for.
    assert {name for name in found if not name.startswith("formats/")} == EDGES
