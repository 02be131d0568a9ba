"""Random checks correct confidence in both directions, for every kind and by every route."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import claims_confidence
from benchmarks.data import DataSet
from inference import DARE, MajorityVote
from inference.fitting import QuestionModel
from inference.kinds.choice import Choice
from inference.kinds.protocol import Task
from inference.kinds.scales import Prediction
from inference.recalibration import LEAST_CHECKS, Recalibration
from inference.routing.policy import DEFAULTS, Closure
from inference.sources.predictions import HeldPredictions
from tests.inference.kinds.crowds import KINDS, alike, simulate

SIZE, CHECKS = 600, 150


def checked(estimator, tasks, truth, checks, **options):
    """Return the findings on the other tasks, after checks of the first ones."""
    keys, model = list(tasks), QuestionModel(estimator, **options)
    model.fit(tasks | {key: tasks[key]._replace(gold=truth[key]) for key in keys[:checks]})
    model.recalibrate(dict.fromkeys(keys[:checks], 0), lambda key, label: alike(label, truth[key]))
    return dict(zip(keys[checks:], model.findings(keys[checks:]), strict=True))


def gap(findings, truth):
    estimates = ((one.estimate, truth[key]) for key, one in findings.items())
    return np.mean([one.confidence - alike(one.label, true) for one, true in estimates])


def misled(kind):
    """Return a crowd that agrees on a wrong answer to every third task."""
    truth, tasks = simulate(kind, tasks=SIZE)
    for key in list(truth)[::3]:
        truth[key] = next(one for one in kind.unlike if not alike(one, truth[key]))
    return truth, tasks


def in_agreement(labels):
    """Return tasks on which a few of many workers all give the right answer."""
    rng = np.random.default_rng(0)
    truth = dict(enumerate(rng.choice(["no", "yes"], SIZE).tolist()))
    workers = {key: rng.permutation(400)[:labels].tolist() for key in truth}
    return truth, {key: Task(dict.fromkeys(workers[key], truth[key])) for key in truth}


@pytest.mark.parametrize("name", KINDS)
def test_checks_show_an_error_that_the_whole_crowd_shares(name):
    kind = KINDS[name]
    truth, tasks = misled(kind)
    before, after = (checked(kind.new(), tasks, truth, checks) for checks in (0, CHECKS))
    assert gap(before, truth) > 0.15
    assert abs(gap(after, truth)) < 0.06
    assert all(one.is_recalibrated for one in after.values())
    for label, confidence, _, details in (one.estimate for one in after.values()):
        if name == "multi":
            right = [p if pick in label else 1 - p for pick, p in details["posterior"].items()]
            assert np.prod(right) == pytest.approx(confidence, abs=0.1)
        elif posterior := details.get("posterior"):
            assert sum(posterior.values()) == pytest.approx(1)
            assert posterior[label] == confidence
    if name == "slider":
        ends = {key: one.estimate.details for key, one in after.items()}
        assert np.mean([own["low"] <= truth[k] <= own["high"] for k, own in ends.items()]) > 0.85
        assert all(0 <= own["low"] <= own["score"] <= own["high"] <= 100 for own in ends.values())


def test_checks_raise_confidence_and_close_what_then_needs_no_more_labels():
    truth, tasks = in_agreement(labels=1)
    policy = replace(DEFAULTS, min_labels=1)
    before, after = (
        checked(Choice(["no", "yes"]), tasks, truth, checks, policy=policy)
        for checks in (0, CHECKS)
    )
    assert gap(before, truth) < -0.1
    assert gap(after, truth) > -0.03
    assert {one.closure for one in before.values()} == {Closure.OPEN}
    assert np.mean([one.closure is Closure.CONFIDENT for one in after.values()]) > 0.9
    # A task still gets the least number of labels that its project asks for.
    waiting = checked(Choice(["no", "yes"]), tasks, truth, CHECKS)
    assert {one.closure for one in waiting.values()} == {Closure.OPEN}


@pytest.mark.parametrize("price", [DEFAULTS.price, 0.0])
def test_recalibration_changes_no_label_and_reopens_only_where_the_target_is_all(price):
    truth, tasks = misled(KINDS["choice"])
    keys = list(tasks)
    model = QuestionModel(KINDS["choice"].new(), replace(DEFAULTS, price=price, confidence=0.8))
    model.fit(tasks | {key: tasks[key]._replace(gold=truth[key]) for key in keys[:CHECKS]})
    before = model.findings(keys[CHECKS:])
    model.recalibrate(dict.fromkeys(keys, 0), lambda key, label: label == truth[key])
    pairs = list(zip(before, model.findings(keys[CHECKS:]), strict=True))
    assert all(old.estimate.label == new.estimate.label for old, new in pairs)
    assert all(old.routed == new.routed for old, new in pairs)
    doubted = [new for old, new in pairs if old.closure and new.estimate.confidence < 0.8]
    assert len(doubted) > 50
    assert {one.closure for one in doubted} == {Closure.STABLE if price else Closure.OPEN}


def test_checks_speak_only_of_their_own_stratum_and_only_when_there_are_enough():
    truth, tasks = misled(KINDS["choice"])
    keys, model = list(tasks), QuestionModel(KINDS["choice"].new())
    strata = dict.fromkeys(keys[:300], 1) | dict.fromkeys(keys[300:500], 2)
    model.strata = lambda ids: {key: strata[key] for key in ids if key in strata}
    checks = [*keys[:CHECKS], *keys[300 : 300 + LEAST_CHECKS - 1]]
    model.fit(tasks | {key: tasks[key]._replace(gold=truth[key]) for key in checks})
    before = model.findings(keys)
    model.recalibrate({key: strata[key] for key in checks}, lambda key, label: label == truth[key])
    after = model.findings(keys)
    after = dict(zip(keys, after, strict=True))
    assert {key for key in keys if after[key].is_recalibrated} == set(keys[CHECKS:300])
    # The doubt carries over to the others, and no trust does.
    assert gap({key: after[key] for key in keys[320:]}, truth) < 0.06
    pairs = zip(before[300:], list(after.values())[300:], strict=True)
    assert all(new.estimate.confidence <= old.estimate.confidence for old, new in pairs)


def test_a_stratum_starts_from_what_the_others_showed_and_can_overrule_it():
    claimed, luck = np.full(200, 0.95), np.full(200, 0.25)
    prior = Recalibration.learn(claimed, luck, np.arange(200) < 140)

    def learned(checks, right, prior):
        own = Recalibration.learn(
            claimed[:checks], luck[:checks], np.arange(checks) < right, prior=prior
        )
        return own.confidence(claimed, luck)[0]

    assert learned(10, 7, prior) == pytest.approx(0.7, abs=0.02)
    assert learned(10, 7, None) > 0.78
    assert learned(100, 97, prior) > 0.94


@pytest.mark.parametrize("route", ["estimator", "model"])
def test_gold_that_was_picked_for_being_easy_raises_no_confidence(route):
    tasks = simulate(KINDS["choice"], tasks=SIZE)[1]
    labels = [(key, *answer) for key, task in tasks.items() for answer in task.answers.items()]
    columns = tuple(zip(*labels, strict=True))
    plain = DARE().fit(columns).tasks_
    gold = {
        key: plain[key].label for key in sorted(tasks, key=lambda k: -plain[k].confidence)[:150]
    }
    rest = [key for key in tasks if key not in gold]
    model = QuestionModel(KINDS["choice"].new())
    model.fit({key: task._replace(gold=gold.get(key)) for key, task in tasks.items()})
    before = [one.estimate.confidence for one in model.findings(rest)]
    if route == "model":
        assert not model.recalibrate_by_gold(lambda key, label: label == gold[key]).is_fair
        after = [one.estimate.confidence for one in model.findings(rest)]
    else:
        results = DARE().fit(columns, gold).tasks_
        after = [results[key].confidence for key in rest]
    assert np.mean(after) <= np.mean(before) + 0.002


def test_results_that_rest_on_models_are_recalibrated_too():
    truth, tasks = in_agreement(labels=2)
    said = HeldPredictions({key: {0: Prediction(true, 0.99)} for key, true in truth.items()})
    # People and the model share an error on every third task. Most tasks have only the model.
    truth |= {key: "no" if true == "yes" else "yes" for key, true in truth.items() if key % 3 == 0}
    tasks |= {key: Task({}) for key in tasks if key % 4}
    found = checked(Choice(["no", "yes"]), tasks, truth, CHECKS, predictions=said)
    assert all(one.aided and one.is_recalibrated for one in found.values())
    assert abs(gap(found, truth)) < 0.04


@pytest.mark.parametrize("estimator", [DARE, MajorityVote])
def test_the_python_estimators_are_recalibrated_by_their_gold(estimator):
    truth, tasks = misled(KINDS["choice"])
    labels = [(key, *answer) for key, task in tasks.items() for answer in task.answers.items()]
    gold = dict(list(truth.items())[:CHECKS])
    results = estimator().fit(tuple(zip(*labels, strict=True)), gold).tasks_
    rest = [(results[key], true) for key, true in truth.items() if key not in gold]
    assert abs(np.mean([one.confidence - (one.label == true) for one, true in rest])) < 0.06
    assert all((results[key].label, results[key].confidence) == (gold[key], 1) for key in gold)
    for one, _ in rest:
        assert sum(one.posterior.values()) == pytest.approx(1)
        assert one.confidence == pytest.approx(max(one.posterior.values()))
    if estimator is DARE:
        found = checked(KINDS["choice"].new(), tasks, truth, CHECKS).values()
        on_site = [one.estimate.confidence for one in found]
        assert [one.confidence for one, _ in rest] == pytest.approx(on_site, abs=0.01)


@pytest.mark.parametrize(("claim", "accuracy"), [(0.985, 0.66), (0.71, 0.92), (0.99, 0.1)])
@pytest.mark.parametrize(("checks", "within"), [(100, 0.04), (5000, 0.01)])
def test_even_a_claim_that_is_far_out_is_corrected(claim, accuracy, checks, within):
    claimed, luck = np.full(checks, claim), np.full(checks, 0.5)
    found = Recalibration.learn(claimed, luck, np.arange(checks) < accuracy * checks)
    assert found.confidence(claimed, luck).mean() == pytest.approx(accuracy, abs=within)


@pytest.mark.parametrize("name", ["face", "web"])
def test_a_hundred_checks_mend_the_public_sets_that_are_furthest_out(shared_data, name):
    one = DataSet.load(shared_data / "crowd" / name)
    assert claims_confidence.gap(one, checks=0, seed=0) > 12
    assert np.mean([claims_confidence.gap(one, 100, seed) for seed in range(3)]) < 6


def test_fifty_checks_mend_the_intervals_of_a_public_set_of_ratings(shared_data):
    folder = shared_data.parent / "more-data" / "ratings" / "valence"
    found = [claims_confidence.gap_and_coverage(folder, "rating", 50, seed) for seed in range(8)]
    assert np.mean(found, axis=0)[1] >= 0.85
