from collections import Counter
from operator import eq

import numpy as np
import pytest

from inference.analysis.diligence import Answer, Response, judge

THIN = "not enough evidence"


def verdicts(knowing, *, shares=(0.25,) * 4, guesses=None, gold=True, questions=1, people=100):
    """Judge simulated people on 20 tasks, against gold or two others who mostly know."""
    rng, names, found = np.random.default_rng(0), list("abcd"[: len(shares)]), Counter()

    def said(truth, knows, habit):
        return np.where(rng.random(20) < knows, truth, rng.choice(names, 20, p=habit)).tolist()

    for _ in range(people):
        truth = rng.choice(names, 20, p=shares).tolist()
        others = zip(said(truth, 0.8, shares), said(truth, 0.8, shares), strict=True)
        known = truth if gold else [None] * 20
        answers = map(Answer, said(truth, knowing, guesses), known, others)
        responses = [Response(dict.fromkeys(range(questions), answer)) for answer in answers]
        found[judge(responses, dict.fromkeys(range(questions), eq)).verdict] += 1
    return found


@pytest.mark.parametrize("gold", [True, False])
def test_honest_people_are_told_from_guessers(gold):
    honest, guessing = verdicts(0.7, gold=gold), verdicts(0, gold=gold)
    assert (honest["honest"] > 85, honest["random"] < 3) == (True, True)
    assert (guessing["honest"] < 8, guessing["random"] > 60) == (True, True)


@pytest.mark.parametrize("gold", [True, False])
def test_the_base_rate_and_a_constant_answer_are_chance_too(gold):
    lopsided = {"shares": (0.85, 0.15), "gold": gold}
    assert verdicts(0, guesses=(0.85, 0.15), **lopsided)["honest"] < 8
    assert verdicts(0, guesses=(1, 0), **lopsided)["honest"] == 0


def test_the_same_luck_on_several_questions_counts_once():
    assert verdicts(0, questions=4)["honest"] < 8


@pytest.mark.parametrize(
    "answers",
    [
        [],
        [Answer("ab"[n % 2]) for n in range(50)],
        [Answer("a", "a")] * 20,
        [Answer("a", "a"), Answer("b", "b")],
        [Answer(None, "a"), Answer(None, "b")],
    ],
)
def test_answers_that_cannot_show_skill_get_no_verdict(answers):
    assert judge([Response({0: answer}) for answer in answers], {0: eq}).verdict == THIN


def test_nobody_looks_random_where_the_others_agree_no_better():
    rng = np.random.default_rng(0)
    rows = rng.choice(["a", "b"], (300, 4)).tolist()
    responses = [Response({0: Answer(row[0], None, row[1:])}) for row in rows]
    assert judge(responses, {0: eq}).verdict == THIN


def test_answers_that_only_follow_the_layout_show_nothing():
    responses = [Response({0: Answer(side, side)}, layout=side) for side in "ab" * 10]
    assert judge(responses, {0: eq}).chance == 1
