import numpy as np
import pytest

from inference.analysis.precision_recall import Check, precision_and_recall
from inference.analysis.sampling import Tally, running_interval


def test_with_one_part_to_a_task_it_is_the_interval_of_a_share():
    checks = [Check(1, 1, 1)] * 45 + [Check(1, 0, 1)] * 5
    for share in precision_and_recall([(10**7, checks)]):
        assert share == pytest.approx(running_interval([Tally(10**7, 50, 45)]), abs=0.002)


def test_the_intervals_hold_where_a_tasks_parts_fail_together():
    rng = np.random.default_rng(0)
    sizes = rng.poisson(20, 1000)
    matched = sizes * (rng.random(1000) < 0.9)
    truth, held = matched.sum() / sizes.sum(), []
    for _ in range(200):
        checks = [Check(sizes[n], matched[n], sizes[n]) for n in rng.choice(1000, 30, False)]
        held += [
            low <= truth <= high < low + 0.6
            for _, low, high in precision_and_recall([(1000, checks)])
        ]
    assert np.mean(held) > 0.95


def test_strata_count_by_their_sizes_and_a_census_leaves_only_the_unknown():
    precision, recall = precision_and_recall(
        [(900, [Check(2, 2, 4)] * 9), (100, [Check(2, 0, 0)] * 9)]
    )
    assert (precision.value, recall.value) == pytest.approx((0.9, 0.5))
    precision, recall = precision_and_recall([(2, [Check(4, 3, 6), Check(4)])])
    assert (precision, recall) == ((3 / 4, 3 / 8, 7 / 8), (3 / 6, 3 / 12, 7 / 10))
    assert precision_and_recall([(5, [Check(0, 0, 0)])]) == (None, None)
