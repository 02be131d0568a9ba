"""Comparing an answer with the truth, part by part."""

import pytest

from crowdqa.kinds import KINDS, Comparison


def question(key, **settings):
    return KINDS[key](id=0, name="q", **settings)


@pytest.mark.parametrize(
    ("key", "settings", "answer", "truth", "expected"),
    [
        ("choice", {"choices": ["a", "b"]}, "a", "a", Comparison(matched=("a",))),
        ("choice", {"choices": ["a", "b"]}, "a", "b", Comparison(missed=("b",), extra=("a",))),
        ("multi", {"choices": list("abc")}, "a|b", "b|c", Comparison(("b",), ("c",), ("a",))),
        ("multi", {"choices": list("abc")}, "[]", "c", Comparison(missed=("c",))),
        ("multi", {"choices": list("abc")}, "[]", "[]", Comparison()),
        ("slider", {}, "50", "60", Comparison(matched=("50",))),
        ("slider", {}, "50", "61", Comparison(missed=("61",), extra=("50",))),
    ],
)
def test_agreement_follows_from_the_comparison(key, settings, answer, truth, expected):
    asked = question(key, **settings)
    assert asked.compare(answer, truth) == expected
    assert asked.agrees(answer, truth) == (not expected.missed and not expected.extra)


def test_a_kind_that_only_names_its_parts_gets_partial_credit(words_kind):
    asked = question("words")
    one, other = asked.read("red fox"), asked.read("red old dog")
    assert asked.similarity(one, other) == pytest.approx(2 / 5)
    assert asked.similarity("[]", "[]") == 1
    assert asked.disputed([one, other, one])
    assert not asked.disputed([one, one])


def test_no_answer_does_not_agree_with_none_apply():
    assert not question("multi", choices=["a", "b"]).agrees("", "[]")
