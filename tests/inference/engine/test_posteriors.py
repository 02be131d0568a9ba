from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, ndtr, softmax
from scipy.stats import gamma, norm

from inference.engine.ep import Engine
from inference.engine.model import CROWD, PAPER, PARTICIPANT, QUESTION, QUIZ
from inference.replay.simulation import SimulatedCrowd
from tests.inference.exact import sample_posterior

LABELS = [
    *[(0, 0, 0), (0, 1, 0), (0, 2, 1), (0, 3, 0)],
    *[(1, 0, 2), (1, 1, 2), (1, 2, 0)],
    *[(2, 0, 1), (2, 2, 2), (2, 3, 1)],
    *[(3, 1, 0), (3, 3, 2)],
]


def fitted(model, columns, classes, gold=None, **options):
    engine = Engine.from_labels(model, *columns, classes=classes)
    for task, choice in (gold or {}).items():
        engine.set_gold(task, choice)
    assert engine.fit(**options).converged
    return engine


@pytest.mark.parametrize("gold", [None, {1: 0, 3: 1}])
@pytest.mark.parametrize("model", [PAPER, replace(PAPER, lure=0.3, discrimination_shape=4.0)])
def test_posteriors_match_a_plain_sampler(model, gold):
    engine = fitted(model, np.array(LABELS).T, 3, gold, tol=1e-6)
    exact, tasks = sample_posterior(model, LABELS, classes=3, gold=gold), engine.store.tasks
    assert_allclose(engine.posterior(), exact["answer"], atol=0.02)
    assert_allclose(engine.abilities(), exact["ability"], atol=0.07)
    for name in ("difficulty", "discrimination"):
        assert_allclose((tasks[name], tasks[f"{name}_var"]), exact[name], atol=0.03)


@pytest.mark.parametrize("gold", [None, {0: 3}])
def test_1500_answers_to_one_task_match_dense_integration(gold):
    model = replace(QUIZ, ability_variance=1e-9, learn_abilities_prior=False, calibration=None)
    counts = np.array([900, 300, 160, 140])
    choice = np.repeat(np.arange(4), counts)
    engine = fitted(model, (np.zeros(1500, int), np.arange(1500), choice), 4, gold, tol=1e-9)

    d, tau = np.meshgrid(np.linspace(-4, 6, 801), np.linspace(0.2, 2.5, 81))
    knows, same = ndtr(-np.sqrt(tau) * d)[..., None], np.eye(4)
    log_joint = [
        np.log(knows * same[y] + (1 - knows) * (0.2 * same[z] + 0.2)) @ counts
        for y in (gold.values() if gold else range(4))
        for z in range(4)
    ]
    prior = norm.logpdf(d) + gamma.logpdf(tau, 20, scale=1 / 20)
    weight = softmax(logsumexp(log_joint, axis=0) + prior)
    mean = (weight * d).sum()
    sd = (weight * (d - mean) ** 2).sum() ** 0.5
    task = engine.store.tasks[0]
    assert task["difficulty"] == pytest.approx(mean, abs=0.25 * sd)
    assert task["difficulty_var"] ** 0.5 == pytest.approx(sd, rel=0.25)
    assert task["top"] == 0


def test_simulated_parameters_are_recovered_within_their_intervals():
    crowd = SimulatedCrowd.draw(tasks=400, workers=300, classes=4, ability=(0, 1), difficulty_sd=1)
    engine = fitted(PAPER, crowd.labels(60), 4, tol=1e-4)
    tasks = engine.store.tasks
    assert (engine.consensus()[0] == crowd.truth).mean() > 0.92
    for (mean, variance), true in (
        (engine.abilities(), crowd.ability),
        ((tasks["difficulty"], tasks["difficulty_var"]), crowd.difficulty),
    ):
        assert np.corrcoef(mean, true)[0, 1] > 0.93
        assert 0.84 < (np.abs(mean - true) < 1.645 * variance**0.5).mean() < 0.96


def test_a_question_that_ignores_ability_gets_a_low_discrimination():
    crowd = SimulatedCrowd.draw(tasks=20, workers=800, classes=4, ability=(0.5, 1.2))
    task, worker, choice = crowd.labels(800)
    choice[task == 0] = crowd.rng.permutation(choice[task == 0])
    discrimination = fitted(QUIZ, (task, worker, choice), 4).store.tasks["discrimination"]
    assert discrimination[0] < 0.5 * discrimination[1:].min()


def test_reduced_models_hold_their_part_equal():
    columns = SimulatedCrowd.draw(tasks=200, workers=20, classes=3).labels(5)
    assert not fitted(PARTICIPANT, columns, 3).store.tasks["difficulty"].any()
    votes = np.zeros((200, 3))
    np.add.at(votes, (columns[0], columns[2]), 1)
    answers = fitted(QUESTION, columns, 3).consensus()[0]
    assert (votes[np.arange(200), answers] == votes.max(axis=1)).all()


def test_a_fit_that_is_cut_short_says_so():
    columns = SimulatedCrowd.draw(tasks=200, workers=20).labels(3)
    assert Engine.from_labels(CROWD, *columns, classes=2).fit(max_sweeps=2) == (False, 2)


def test_habits_see_through_workers_who_lean_to_one_class():
    crowd = SimulatedCrowd.draw(tasks=600, workers=12, ability=(1.0, 0.2))
    crowd.always[:7] = 0
    columns = crowd.labels(9)
    right = [
        (fitted(model, columns, 2).consensus()[0] == crowd.truth).mean() for model in (PAPER, CROWD)
    ]
    assert right[0] < 0.6
    assert right[1] > 0.93


def test_workers_who_err_together_are_counted_less():
    crowd = SimulatedCrowd.draw(tasks=800, workers=9, classes=4, ability=(0.3, 0.01))
    task, worker, choice = crowd.labels(9)
    lured = (worker < 3) & (choice != crowd.truth[task])
    choice[lured] = ((crowd.truth + crowd.rng.integers(1, 4, 800)) % 4)[task[lured]]
    workers = fitted(CROWD, (task, worker, choice), 4).store.workers
    share = workers["lured"] / (workers["lured"] + workers["guessed"])
    assert share[:3].min() > 2 * share[3:].max()


def test_gold_sharpens_abilities():
    crowd = SimulatedCrowd.draw(tasks=1500, workers=40, ability=(0.8, 0.5))
    columns = crowd.labels(5)
    checked = fitted(CROWD, columns, 2, dict(enumerate(crowd.truth[:500].tolist())))
    assert checked.abilities()[1].mean() < fitted(CROWD, columns, 2).abilities()[1].mean()


def test_gold_that_shows_a_shared_error_does_not_void_a_small_teams_labels():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=300)
    shared = truth ^ (rng.random(300) < 0.3)
    task, worker = np.repeat(np.arange(300), 3), np.tile(np.arange(3), 300)
    columns = task, worker, shared[task] ^ (rng.random(900) < 0.03)
    plain = fitted(CROWD, columns, 2)
    checked = fitted(CROWD, columns, 2, dict(enumerate(truth[:100].tolist())))
    assert checked.crowd.ignores_gold
    assert checked.posterior()[100:] == pytest.approx(plain.posterior()[100:], abs=1e-4)
    assert checked.posterior(blind=True) == pytest.approx(plain.posterior(), abs=1e-4)
    assert (checked.consensus()[0][:100] == truth[:100]).all()
