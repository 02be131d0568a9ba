"""A language model marks spans by quoting them."""

import json

import pytest

from crowdqa.formats import TaskRecord
from crowdqa.kinds import KINDS, TaskContent
from crowdqa.models import Project
from crowdqa.services.tasks import tasks
from tests.site.helpers import page
from tests.site.language_models import counts, predicted, run
from tests.stack.chat_server import completion, task_of

SPANS = KINDS["spans"](id=0, name="names", choices=["person", "place"])


def quote(words, before="", label="person"):
    return {"quote": words, "before": before, "label": label}


@pytest.mark.parametrize(
    ("marked", "quotes"),
    [
        ("😀 Annals of [Ann]", [quote("Ann")]),
        ("Paris left [Paris]", [quote("Paris", "left ")]),
        ("[Al] met [Al] and Al", [quote("Al"), quote("Al", "no such words")]),
        ("Al met [Bo] and [Al]", [quote("Bo"), quote("Al")]),
        ("[Al] left", [quote("Al"), quote("Al")]),
        ("[New York] is in [York]", [quote("New York"), quote("York")]),
        ("will [Will] go", [quote("Will")]),
        ("[Cafe\u0301\r\nO’Hara] shut", [quote("café o'hara ", label="PERSON")]),
        ("我在北京，[北京]很大", [quote("北京", "北京，")]),
        ("Nobody", []),
    ],
)
def test_a_quote_finds_its_place(marked, quotes):
    text = marked.replace("[", "").replace("]", "")
    spans, remark = SPANS.for_task(TaskContent(text)).from_reply(quotes)
    for span in reversed(spans):
        assert span["label"] == "person"
        text = f"{text[: span['start']]}[{text[span['start'] : span['end']]}]{text[span['end'] :]}"
    assert (text, remark) == (marked, "")


def test_quotes_become_predictions_and_a_missing_one_is_named(server, api, add, staff):
    boxes = {"name": "things", "kind": "boxes", "choices": ["cat"]}
    spans = {"name": "names", "kind": "spans", "choices": ["person"]}
    api.post("/projects", {"slug": "p", "questions": [spans, boxes]})
    project = Project.objects.get()
    texts = {"some": "😀 Ann met Bo", "none": "Nobody came", "odd": "Ann"}
    tasks.add(project=project, records=[TaskRecord(key, text) for key, text in texts.items()])

    def answer(request):
        label = "pet" if task_of(request)["text"] == "Ann" else "person"
        return completion({"names": [quote("Ann", label=label), quote("Cy")]})

    server.answer = answer
    model = run(add(project, every_task=True))
    assert counts(model) == {"valid": 1, "invalid": 2}
    assert predicted(project) == {"some": '[{"start":2,"end":5,"label":"person"}]'}
    assert "things" not in json.dumps(server.requests[0])
    shown = page(staff, project, f"language-models/{model.pk}/").text.replace("&#x27;", "'")
    assert "were left out: 'Cy'." in shown
    assert "has none of its quotes: 'Ann', 'Cy'." in shown
