"""One call of `register` gives a new kind to the API, the builder, the importer and the pages."""

import pytest
from django.utils import translation

from crowdqa.kinds import KINDS, register
from crowdqa.kinds.choice.question import Choice
from crowdqa.templatetags.crowdqa import widget_scripts
from tests.site.helpers import fresh
from tests.site.questions.test_builder import Builder

WORDS = {"name": "names", "kind": "words", "shortest": 2}
SPAM = {"name": "spam", "kind": "choice", "choices": ["no", "yes"]}


def test_the_api_takes_and_describes_its_settings(api, make, request):
    assert api.post("/projects", {"slug": "p", "questions": [WORDS]}).status_code == 422
    request.getfixturevalue("words_kind")
    make([SPAM, WORDS])
    assert api.get("/projects/p").json()["questions"][1].items() >= WORDS.items()
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    settings = schemas["QuestionSpec"]["properties"]
    assert "words" in settings["kind"]["anyOf"][0]["enum"]
    assert settings["shortest"]["description"] == "The fewest letters of a word."


def test_the_builder_offers_it_and_previews_its_widget(staff, project, words_kind):
    builder = Builder(staff, project)
    assert "Words of the text" in builder.press("add")
    builder.type(1, name="names", kind="words", shortest="3")
    page = builder.press("save")
    assert fresh(project).form.named("names").shortest == 3
    assert "data-words" in page
    assert page.index("/widgets.js?v=") < page.index("crowdqa/form.js")


def test_its_script_is_served_with_the_others_under_a_new_address(client, request):
    before = widget_scripts()
    own = request.getfixturevalue("words_kind").widget_file("widget.js").read_text()
    assert widget_scripts() != before
    served = client.get("/widgets.js").content.decode()
    assert own in served
    assert served.count(KINDS["multi"].widget_file("widget.js").read_text()) == 1


def test_a_name_is_registered_only_once():
    with pytest.raises(ValueError, match="already registered as 'choice'"):
        register(type("Impostor", (Choice,), {"__module__": __name__}))


def test_captions_are_in_the_workers_language(monkeypatch):
    with translation.override("de"):
        catalog = translation.trans_real.catalog()._catalog
        monkeypatch.setitem(catalog._catalogs[0], "A tie", "Unentschieden")
        assert KINDS["pair"](id=0, name="better").describe("tie") == "Unentschieden"
