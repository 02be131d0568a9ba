import math
import random
from collections import Counter
from hashlib import sha256
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from inference import DARE, certify
from inference.certification import betting
from inference.certification.attempts import restarts_of, risk_after
from inference.certification.run import Outcome, Run, Verdict, allowance_of


def made_up(confidence, wrong):
    results = {task: ("a", sure) for task, sure in enumerate(confidence)}
    return results, {task: "b" if task in wrong else "a" for task in results}


def honest(size):
    """Each task is wrong with the chance that its confidence says."""
    rng = random.Random(1)
    confidence = [round(1 - 0.6 * rng.random() ** 5, 4) for _ in range(size)]
    return confidence, {task for task, sure in enumerate(confidence) if rng.random() > sure}


def run_of(confidence, seed=0):
    return Run("a" * len(confidence), np.array(confidence), accuracy=0.95, risk=0.05, seed=seed)


def outcome(task, wrong):
    return Outcome.CORRECTED if task in wrong else Outcome.RIGHT


WORST = {
    "reversed confidence": (np.linspace(0.5, 1, 40), {20, 28, 33, 36, 38, 39}),
    "just under the target, in the surest": (np.linspace(0.8, 1, 60), range(53, 60)),
    "just under the target, with no clue": ([0.999] * 60, range(7)),
    "20 tasks": ([0.99] * 20, range(3)),
}


@pytest.mark.parametrize("name", WORST)
def test_the_accuracy_is_missed_no_more_often_than_the_risk(name):
    """At a high risk, where few runs would show a fault."""
    (results, truth), runs, risk = made_up(*WORST[name]), 120, 0.3
    missed = 0
    for seed in range(runs):
        labels = certify(results, truth.get, accuracy=0.9, risk=risk, seed=seed).labels
        missed += sum(labels[task] != truth[task] for task in truth) > len(truth) // 10
    assert missed <= binom.ppf(0.99, runs, risk)


def test_the_bet_against_the_true_total_is_fair_at_every_draw():
    """The guarantee, without simulation: average one step over every task that it might draw."""
    loss, wrong = np.array([0.05, 0.1, 0.3, 0.9, 0.9, 0.6]), np.array([1, 0, 1, 1, 0, 0], bool)
    tick = 1 / (1 / loss).sum()
    terms, factors = betting.Terms(tick, loss.max(), planned=0.5, deciding=3), []
    for task in range(6):
        bets = betting.Bets(tasks=60, allowance=0, risk=0.001)
        bets.settle(terms, loss[task], wrong=wrong[task], corrected=False)
        factors.append(np.exp(math.log(1000) - bets._needed[:4]))
    fewer, also_fewer, true, more = (tick / loss) @ np.array(factors)
    assert fewer < also_fewer < 1 < more
    assert true == pytest.approx(1)


def test_tasks_are_drawn_with_the_chances_that_the_bets_take():
    confidence, drawn, stated = [0.8, 0.9, 0.9, 0.97, 0.99] * 8, Counter(), {}
    for seed in range(400):
        first = run_of(confidence, seed)._waiting[0]
        drawn[confidence[first.task]] += 1
        stated[confidence[first.task]] = first.terms.tick / first.loss
    assert sum(stated[sure] for sure in confidence) == pytest.approx(1)
    for sure, count in drawn.items():
        low, high = binom.interval(0.999, 400, stated[sure] * confidence.count(sure))
        assert low <= count <= high


def test_good_confidence_saves_checks_and_every_answer_corrects():
    confidence, wrong = honest(2000)
    results, truth = made_up(confidence, wrong)
    done = certify(results, truth.get)
    blind = certify(made_up([0.9] * 2000, wrong)[0], truth.get)
    assert len(done.checked) < 0.6 * len(blind.checked)
    assert len(set(done.checked)) == len(done.checked)
    assert set(done.corrected) == wrong & set(done.checked)
    assert done.labels == {task: "b" if task in done.corrected else "a" for task in results}
    assert 0.6 < run_of(confidence).expected_left / len(done.checked) < 1.5


def test_the_order_of_answers_changes_nothing():
    confidence, wrong = honest(400)
    alone, team, rng = run_of(confidence), run_of(confidence), random.Random(0)
    while alone.wanted:
        alone.tell(alone.wanted[0], outcome(alone.wanted[0], wrong))
    assert len(team.wanted) > 8
    while team.wanted:
        task = rng.choice([*team.wanted, rng.randrange(400)])  # or one that was never drawn
        team.tell(task, outcome(task, wrong))
    assert (team.used, team.verdict) == (alone.used, Verdict.CERTIFIED)


def test_a_seed_means_the_same_on_every_machine():
    """If this fails, issued certificates no longer verify: see `METHOD`."""
    confidence, wrong = honest(600)
    for error in (0, 1e-13):  # far more than two machines' logarithms differ by
        results, truth = made_up([sure - error for sure in confidence], wrong)
        checked = [certify(results, truth.get, seed=seed).checked for seed in range(3)]
        assert sha256(str(checked).encode()).hexdigest()[:12] == "c4358e75c116"


def test_cant_tell_counts_as_wrong_and_stays_wrong():
    results, truth = made_up([0.5] * 5 + [0.99] * 95, [5])
    done = certify(results, lambda task: None if task < 5 else truth[task], risk=1e-6)
    assert done.certified
    assert (sorted(done.unclear), done.corrected) == ([0, 1, 2, 3, 4], [5])
    hopeless = certify(results, lambda task: None)
    assert (hopeless.certified, len(hopeless.unclear)) == (False, 6)


def test_cant_tell_counts_against_the_allowance_out_of_turn_too():
    run = run_of([0.99] * 200)
    while run.wanted:
        run.tell(run.wanted[0], Outcome.RIGHT)
    undrawn = [task for task in range(200) if task not in run.outcomes]
    for task in undrawn[: run.allowance]:
        run.tell(task, Outcome.UNCLEAR)
    assert run.verdict is Verdict.CERTIFIED
    run.tell(undrawn[-1], Outcome.UNCLEAR)
    assert run.verdict is Verdict.FAILED


def test_doubted_gold_takes_from_the_allowance():
    def verdict(doubted):
        claim = {"accuracy": 0.9, "risk": 0.05, "seed": 0}
        return Run("aa", np.ones(2), gold=38 - doubted, doubted=doubted, **claim).verdict

    assert list(map(verdict, (2, 3, 5))) == [Verdict.CERTIFIED, Verdict.CHECKING, Verdict.FAILED]


def test_all_attempts_together_stay_within_the_risk():
    assert 0.0499 < sum(risk_after(restarts, 0.05) for restarts in range(10_000)) <= 0.05


def test_only_a_certificate_that_claims_as_much_ends_the_count_of_restarts():
    def attempt(accuracy, issued=False):
        return SimpleNamespace(accuracy=accuracy, issued=issued)

    earlier = [attempt(0.95), attempt(0.99), attempt(0.9, issued=True), attempt(0.9)]
    assert [restarts_of(earlier, accuracy) for accuracy in (0.8, 0.9, 0.95)] == [1, 1, 3]


def test_the_latest_outcomes_change_neither_the_estimate_nor_the_next_tasks():
    confidence, _ = honest(1000)

    def shown(checks, errors):
        run = run_of(confidence)
        for turn in range(checks):
            run.tell(run.wanted[0], outcome(turn, errors))
        return run.expected_left, run.wanted[: run.ahead]

    for checks in (1, 20, 29, 30, 31):
        assert shown(checks, [checks - 1]) == shown(checks, [])
    assert shown(30, range(20, 30))[0] == shown(30, [])[0] < shown(30, range(20))[0]


def test_gold_is_checked_already_but_says_nothing_of_the_rest():
    results, truth = made_up([0.99] * 200, range(150, 200))
    gold = {task: truth[task] for task in range(151)}
    done = certify(results, truth.get, gold=gold)
    assert not set(done.checked) & set(gold)
    assert done.labels[150] == "b"
    assert len(done.corrected) >= 39
    assert (
        certify(results, truth.get, gold={task: truth[task] for task in range(190)}).checked == []
    )


@pytest.mark.parametrize("size", [0, 1, 2, 19])
@pytest.mark.parametrize("confidence", [0, 1, None, math.nan, -3, 80, math.inf])
def test_tiny_projects_and_odd_confidences(size, confidence):
    results, truth = made_up([confidence] * size, range(size))
    done = certify(results, truth.get, risk=1e-9)
    assert (done.certified, done.labels) == (True, truth)


def test_it_takes_a_fitted_model_lists_and_a_rule_for_right():
    model = DARE().fit((["t", "t"], ["ann", "bo"], ["cat", "cat"]))
    assert certify(model.tasks_, lambda task: "dog").labels == {"t": "dog"}
    picks = {"t": (["x", "y"], 0.9)}
    done = certify(picks, lambda task: ["y", "x"], agrees=lambda a, b: set(a) == set(b))
    assert (done.checked, done.corrected) == (["t"], [])


def test_the_allowance_is_exact():
    assert [allowance_of(0.9, 10), allowance_of(0.95, 39), allowance_of(1, 500)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("results", "options", "cause"),
    [({}, {"accuracy": 95}, "accuracy"), ({}, {"risk": 0}, "risk"), ({"t": "a1"}, {}, "'t' needs")],
)
def test_bad_input_is_named(results, options, cause):
    with pytest.raises(ValueError, match=cause):
        certify(results, str, **options)
