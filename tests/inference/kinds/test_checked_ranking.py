"""Random checks correct a ranking by a judge that favours one item."""

import numpy as np

from benchmarks.claims_leaderboard import FAVOURITE, judged
from inference.kinds.checked_ranking import Contest, rank_contests
from inference.kinds.ranking import Comparison, rank

TRUTH = np.array([0.75, -0.75, 0.0])


def favourite(contests):
    return next(one for one in rank_contests(contests).standings() if one.item == FAVOURITE)


def test_checks_put_the_judges_favourite_in_its_place():
    unchecked, checked = (
        favourite(judged(np.random.default_rng(0), TRUTH, 600, checks, 0.7)) for checks in (0, 150)
    )
    assert (unchecked.rank, unchecked.rank_high, unchecked.checks) == (1, 3, 0)
    assert (checked.rank, checked.wins > checked.losses) == (3, True)
    assert -1.2 < checked.low < TRUTH[1] < checked.high < -0.3


def test_errors_that_review_has_mended_are_not_corrected_twice():
    checks = [
        Contest("a", "b", (), "left", 0.9, truth, 0, True) for truth in ("left", "right") * 50
    ]
    mended = [Contest("a", "b", (), "left", 0.9, truth) for truth in (None, "right") * 200]
    assert abs(rank_contests(checks + mended).scores[0]) < 0.05


def test_without_checks_or_a_judge_people_are_ranked_as_ever():
    answers = [
        Comparison(n % 3, "a", "bc"[n % 2], "left" if n % 5 else "tie", n) for n in range(20)
    ]
    contests = [Contest(one.left, one.right, [one], one.answer) for one in answers]
    assert rank_contests(contests).standings() == rank(answers).standings()
