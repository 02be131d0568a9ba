"""Rankings from simulated comparisons, and the choice of the next pairs."""

from collections import Counter

import numpy as np
import pytest

from benchmarks import kinds_simulated
from benchmarks.kinds_pairs import in_order, share_of_wins
from inference.kinds.pairing import choose_pairs
from inference.kinds.ranking import Comparison, rank


def simulated(seed, items=40, count=1500):
    truth, said = kinds_simulated.comparisons(seed, items, count)
    rows = [Comparison(w, f"i{left:02}", f"i{right:02}", answer) for w, left, right, answer in said]
    return truth, rows


def wins(winner, loser, times=6):
    return [Comparison(worker, winner, loser, "left") for worker in range(times)]


def test_ranks_are_near_the_truth_and_their_intervals_cover_it():
    covered = []
    for seed in range(20, 30):
        truth, rows = simulated(seed)
        ranking = rank(rows)
        assert np.corrcoef(ranking.scores, truth)[0, 1] > 0.85
        true_rank = 1 + (-truth).argsort().argsort()
        for one in ranking.standings():
            assert one.low < one.score < one.high
            assert one.rank_low <= one.rank <= one.rank_high
            covered.append(one.rank_low <= true_rank[int(one.item[1:])] <= one.rank_high)
    assert 0.87 <= np.mean(covered) <= 0.93


def test_order_changes_no_result():
    rows = simulated(0, count=300)[1]
    assert rank(rows).standings() == rank(rows[::-1]).standings()


def test_the_listing_of_sides_changes_no_result():
    rng, rows = np.random.default_rng(0), simulated(0, count=300)[1]
    relisted = [row.mirrored() if rng.random() < 0.5 else row for row in rows]
    assert rank(relisted).standings() == rank(rows).standings()


def test_listing_the_better_item_first_teaches_no_liking_for_the_left():
    ours, by_wins = [], []
    for seed in range(3):
        truth, rows = simulated(seed)
        true = {f"i{item:02}": score for item, score in enumerate(truth)}
        rows = [row if true[row.left] > true[row.right] else row.mirrored() for row in rows]
        ranking = rank(rows)
        ours.append(in_order(dict(zip(ranking.items, ranking.scores, strict=True)), true))
        by_wins.append(in_order(share_of_wins(rows), true))
    assert np.mean(ours) >= np.mean(by_wins)


def test_workers_who_each_compare_little_rank_as_well_as_the_share_of_wins():
    ours, by_wins = [], []
    for seed in range(3):
        truth, rows = simulated(seed, count=1000)
        true = {f"i{item:02}": score for item, score in enumerate(truth)}
        ranking = rank(row._replace(worker=number // 2) for number, row in enumerate(rows))
        ours.append(in_order(dict(zip(ranking.items, ranking.scores, strict=True)), true))
        by_wins.append(in_order(share_of_wins(rows), true))
    assert np.mean(ours) >= np.mean(by_wins) - 0.5


def test_sides_that_are_as_shown_tell_a_habit_from_a_verdict():
    rows = [row._replace(as_shown=True) for row in simulated(0, count=600)[1]]
    lazy = [row._replace(worker="lazy", answer="left") for row in rows[:200]]
    # The worker who always presses left does so for one new item, and goes against it for another.
    lazy += [Comparison("lazy", "left", "i00", "left", as_shown=True)]
    lazy += [Comparison("lazy", "i00", "right", "right", as_shown=True)]
    ranking = rank(rows + lazy)
    scores = dict(zip(ranking.items, ranking.scores, strict=True))
    assert abs(scores["left"]) < 0.05 < abs(scores["right"])


def test_a_worker_who_always_picks_the_left_lifts_no_item():
    truth, rows = simulated(0)
    worst = f"i{truth.argmin():02}"
    pushed = [Comparison("lazy", worst, f"i{other % 40:02}", "left") for other in range(60)]
    pushed += [Comparison("lazy", row.left, row.right, "left") for row in rows[:100]]
    shown = [row._replace(as_shown=True) for row in rows + pushed]
    assert worst in [one.item for one in rank(shown).standings()[-4:]]


def test_answers_that_err_together_widen_the_intervals():
    rows = [row._replace(task=number) for number, row in enumerate(simulated(0, count=500)[1])]
    echoes = [row._replace(worker=(row.worker, copy)) for row in rows for copy in range(4)]
    apart = [row._replace(task=number) for number, row in enumerate(echoes)]
    assert rank(echoes).covariance.trace() > 2 * rank(apart).covariance.trace()


def test_nothing_to_compare():
    assert rank([]).standings() == choose_pairs(rank([]), 3) == []
    alone = rank([Comparison(1, "a", "a", "left")])
    assert alone.standings() == [("a", 0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0)]
    assert choose_pairs(alone, 3) == []


def test_all_ties_share_the_first_rank():
    ties = [Comparison(w, a, b, "tie") for w in range(5) for a, b in ("ab", "bc", "ca")]
    standings = rank(ties).standings()
    assert {(one.score, one.rank, one.rank_low, one.rank_high) for one in standings} == {
        (0, 1, 1, 3)
    }


def test_unlinked_items_are_in_different_groups():
    standings = rank(wins("a", "b") + wins("x", "y") + wins("y", "z"), items=["new"]).standings()
    groups = {one.item: one.group for one in standings}
    assert groups == {"x": 1, "y": 1, "z": 1, "a": 2, "b": 2, "new": 3}
    assert [one.item for one in standings if one.group == 1] == ["x", "y", "z"]


def test_too_many_items_are_refused():
    with pytest.raises(ValueError, match="10,001 items"):
        rank([], map(str, range(10_001)))


def test_the_first_pairs_spread_over_all_items():
    pairs = choose_pairs(rank([], items=map(str, range(20))), 30)
    met = Counter(item for pair in pairs for item in pair)
    assert len(met) == 20
    assert max(met.values()) <= 4
    assert len(set(map(frozenset, pairs))) == 30


def test_a_new_item_is_asked_about_first():
    ranking = rank(simulated(0)[1], items=["new"])
    assert all("new" in pair for pair in choose_pairs(ranking, 5))


def test_each_candidate_is_chosen_at_most_once():
    among = [("a", "b"), ("a", "b"), ("b", "c")]
    assert sorted(choose_pairs(rank(wins("a", "b"), ["c"]), 9, among=among)) == among
