"""One call of `register` gives a new kind to the API, the builder, the importer and the pages."""

import pytest
from django.contrib.staticfiles import finders
from django.core.management import call_command
from django.utils import translation

from crowdqa.kinds import KINDS, register
from crowdqa.kinds.choice.question import Choice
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
    assert page.index("crowdqa/kinds/words/widget.js") < page.index("crowdqa/form.js")


def test_collectstatic_takes_each_widgets_script_and_no_source(settings, tmp_path, words_kind):
    settings.STATIC_ROOT = tmp_path
    call_command("collectstatic", "--noinput", "--ignore=admin", "--ignore=ninja", verbosity=0)
    folder = tmp_path / "crowdqa" / "kinds"
    found = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert found == {f"{key}/widget.js" for key in ("choice", "multi", "slider", "words")}
    assert finders.find("crowdqa/kinds/words/widget.js").endswith("words_kind/widget.js")
    assert finders.find("crowdqa/kinds/multi/question.py") is None


def test_a_name_is_registered_only_once():
    with pytest.raises(ValueError, match="already registered as 'choice'"):
        register(type("Impostor", (Choice,), {"__module__": __name__}))


def test_captions_are_in_the_workers_language(monkeypatch):
    with translation.override("de"):
        catalog = translation.trans_real.catalog()._catalog
        monkeypatch.setitem(catalog._catalogs[0], "A tie", "Unentschieden")
        assert KINDS["pair"](id=0, name="better").describe("tie") == "Unentschieden"
