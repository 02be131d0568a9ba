"""Each kind is at least as good as the obvious method, through its command at the defaults."""

from statistics import fmean

import numpy as np
import pytest

from benchmarks import kinds


@pytest.fixture(scope="module")
def more_data(shared_data):
    return shared_data.parent / "more-data"


@pytest.mark.parametrize("name", ["affect", "valence"])
def test_five_point_opinions_score_as_well_as_their_mean(more_data, name):
    ours, mean, _ = kinds.rating_correlations(more_data / "ratings" / name, points=5)
    assert ours >= mean - 0.005


def test_ratings_that_have_a_right_level_find_it(shared_data):
    assert kinds.rating_percent_right(shared_data / "crowd" / "web") >= 86


def test_a_ranking_beats_the_share_of_wins_however_the_sides_are_listed(more_data):
    folder = more_data / "pairs" / "readability"
    ours, wins = kinds.percent_in_order(folder)
    assert kinds.percent_in_order(folder, best_first=True)[0] == ours > wins + 3


def test_multi_selects_reach_their_f1(more_data):
    names = ("emotions", "languages", "medical")
    f1 = {name: kinds.multi_f1(more_data / "multi" / name) for name in names}
    assert f1["emotions"] >= 52
    assert fmean(f1.values()) >= 68


@pytest.mark.parametrize("shape", [(15, 80, 80), (200, 8, 24)])
def test_a_few_able_workers_prevail_in_a_multi_select(shape):
    runs = [kinds.simulated_f1(seed, *shape) for seed in range(20, 23)]
    ours, vote, two_coin, dare = np.mean(runs, axis=0)
    assert dare > max(vote, two_coin) + 5
    assert ours > dare - 1
