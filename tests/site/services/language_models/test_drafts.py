"""A language model's draft of a free text."""

from crowdqa.services.work import suggestions
from tests.site.helpers import fresh, new_project
from tests.site.language_models import counts, run
from tests.stack.chat_server import completion


def test_every_open_task_gets_a_draft_of_the_texts_that_ask_for_one(server, add):
    questions = [{"name": "gist", "kind": "text", "drafted": True}, {"name": "why", "kind": "text"}]
    project = new_project(choices=[], questions=questions, size=3, show_suggestions=True)
    drafts = iter(["One", "", "Three"])
    server.answer = lambda _: completion({"gist": next(drafts)})
    model = run(add(project))
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["gist"]
    assert counts(model) == {"valid": 3}
    found = suggestions.of(list(fresh(project).tasks.all()))
    assert sorted(cells[0] for cells in found.values()) == ["One", "Three"]
