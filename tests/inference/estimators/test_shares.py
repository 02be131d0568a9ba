"""`inference.shares` corrects results by random checks, and its intervals hold the truth."""

from math import isnan

import numpy as np
import pytest
from scipy.stats import hypergeom

from inference import shares
from inference.analysis.shares import Measure, Observation, tabulate

YES = Measure("share", "yes")
GOOD = np.append(np.arange(250) < 175, np.arange(250) < 155)
SYSTEMS = dict(enumerate(["A"] * 250 + ["B"] * 250))


def judged(seed, checks=200):
    """Return A's and B's rows for "good", from a judge that passes most of B's bad outputs."""
    rng = np.random.default_rng(seed)
    passed = rng.random(500) < np.where(GOOD, 0.96, np.repeat([0.15, 0.65], 250))
    results = {task: (label, 0.95) for task, label in enumerate(passed.tolist())}
    checked = {task: bool(GOOD[task]) for task in rng.permutation(500)[:checks].tolist()}
    return [row for row in shares(results, checked, groups=SYSTEMS) if row.label and row.group]


def test_a_biased_judge_is_corrected_in_each_group():
    runs = [judged(seed) for seed in range(100)]
    assert np.mean([b.counted for _, b in runs]) > 0.8
    assert np.mean([[a.share, b.share] for a, b in runs], axis=0) == pytest.approx(
        [0.70, 0.62], abs=0.01
    )
    assert np.mean([b.low <= 0.62 <= b.high for _, b in runs]) >= 0.93
    gaps = [a.minus(b) for a, b in runs]
    assert np.mean([gap.low <= 0.08 <= gap.high for gap in gaps]) >= 0.93
    assert all((gap.more_checks == 0) == (gap.low > 1e-9) for gap in gaps)


def test_the_advised_checks_mostly_settle_a_comparison():
    settled = []
    for seed in range(40):
        a, b = judged(seed, 60)
        if more := a.minus(b).more_checks:
            a, b = judged(seed, 60 + more)
            settled.append(a.minus(b).more_checks == 0)
    assert len(settled) > 30
    assert np.mean(settled) > 0.7


def test_a_class_that_the_results_never_give_is_covered_at_every_rarity():
    """The coverage is exact here, because only the number of checks that find it is random."""
    results, ends = dict.fromkeys(range(2000), ("no", 0.99)), []
    for found in range(40):
        checks = {task: "yes" if task < found else "no" for task in range(100)}
        row = next(row for row in shares(results, checks) if row.label == "no")
        ends.append((round(2000 * (1 - row.high)), round(2000 * (1 - row.low))))
    low, high = np.array(ends).T
    true = np.arange(400)[:, None]
    chances = hypergeom.pmf(np.arange(40), 2000, true[::3], 100)
    assert (chances * ((low <= true) & (true <= high))[::3]).sum(axis=1).min() >= 0.93


def test_good_results_narrow_the_interval_and_shares_add_up():
    truth = np.random.default_rng(0).integers(3, size=1000).tolist()
    checks = dict(enumerate(truth[:100]))
    good = shares({task: (label, 0.9) for task, label in enumerate(truth)}, checks)
    useless = shares(dict.fromkeys(range(1000), (0, 0.9)), checks)
    for rows in (good, useless):
        assert sum(row.share for row in rows) == pytest.approx(1)
    assert all(a.high - a.low < (b.high - b.low) / 2 for a, b in zip(good, useless, strict=True))


def test_checking_every_task_leaves_no_doubt():
    rows = shares({1: ("a", 0.9), 2: ("a", None), 3: ("a", 0.5)}, {1: "a", 2: "b", 3: "b"})
    assert [(row.group, row.label, row.low, row.share, row.high) for row in rows] == [
        (None, "a", *[pytest.approx(1 / 3)] * 3),
        (None, "b", *[pytest.approx(2 / 3)] * 3),
    ]


def test_a_group_with_no_check_gets_no_share():
    results = dict.fromkeys(range(20), ("a", 0.99))
    groups = {task: "seen" if task < 15 else "unseen" for task in results}
    *_, row = shares(results, dict.fromkeys(range(10), "a"), groups=groups)
    assert (row.group, isnan(row.share), row.low, row.high) == ("unseen", True, 0, 1)


def test_an_answer_of_cant_tell_may_be_anything():
    checks = {task: None if task < 20 else "a" for task in range(100)}
    [row] = shares(dict.fromkeys(range(1000), ("a", 0.99)), checks)
    assert (row.low < 0.8, row.high, row.checks) == (True, 1, 80)


def test_ratings_get_a_mean_and_picks_a_share_each():
    rated = {task: (task % 3 + 2, 0.8) for task in range(300)}
    [row] = shares(rated, {task: task % 3 + 1 for task in range(60)}, scale=(1, 5))
    assert (row.counted, row.share) == pytest.approx((3, 2), abs=0.02)
    assert 1.7 < row.low < 2 < row.high < 2.3
    rows = shares(dict.fromkeys(range(4), (["x"], 0.9)), {0: [], 1: ["x"], 2: {"x", "y"}, 3: ["x"]})
    assert {row.label: row.share for row in rows} == {"x": 0.75, "y": 0.25}


def share_of_yes(tasks):
    [row] = tabulate(tasks, lambda answer: {YES: 1} if answer == "yes" else {}, [YES])
    return row


def batch(number, size, checks, truth):
    said = Observation("no", "no", 0.99, number)
    return [said._replace(checked=True, truth=truth)] * checks + [said] * (size - checks)


def test_each_stratum_counts_by_its_size_and_needs_its_own_checks():
    row = share_of_yes(batch(0, 100, 50, "no") + batch(1, 900, 30, "yes"))
    assert row.share == pytest.approx(0.9, abs=0.02)
    row = share_of_yes(batch(0, 100, 50, "no") + batch(1, 900, 0, "yes"))
    assert (isnan(row.share), row.uncovered, row.high > 0.9) == (True, 900, True)


def test_answers_out_of_turn_and_decisions_alone_are_no_sample():
    waiting = Observation("no", "no", 0.99)
    decided = waiting._replace(result="yes", truth="yes", settled=True)
    skipping = [waiting, *batch(0, 99, 30, "yes")]
    for tasks in (skipping, [decided] * 5 + [waiting] * 95):
        row = share_of_yes(tasks)
        assert (isnan(row.share), row.checks) == (True, 0)
    assert share_of_yes([decided] * 5).share == 1


@pytest.mark.parametrize(
    ("checks", "options", "message"),
    [
        ({}, {}, "Shares need checks"),
        ({"9": "a"}, {}, "1 of the checks are of tasks with no result, such as '9'"),
        ({1: "a"}, {"level": 95}, "level is a probability"),
        ({1: "a"}, {"groups": {"1": "x"}}, "The groups are of tasks with no result"),
        ({1: "a"}, {"scale": (1, 5)}, "The label 'a' is not a number from 1 to 5"),
    ],
)
def test_bad_input_is_named(checks, options, message):
    with pytest.raises(ValueError, match=message):
        shares({1: ("a", 0.9)}, checks, **options)
