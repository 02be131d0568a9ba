from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr
from scipy.stats import norm, spearmanr

from inference.engine.ep import Engine
from inference.engine.model import CROWD, PAPER
from inference.replay.simulation import SimulatedCrowd
from inference.routing.beliefs import TaskBeliefs, WorkerBeliefs, gains, predict_responses
from inference.routing.policy import Outlook, Policy, expected_gains, match_tasks, probation
from tests.inference.engines import restarted
from tests.inference.exact import entropy

POLICY = Policy(min_labels=2, max_labels=5, confidence=0.9)
EARLY, LATE = Outlook(1.0, scarce=False), Outlook(0.0, scarce=False)


def study(model, overlap=2):
    engine = Engine.from_labels(
        model, *SimulatedCrowd.draw(tasks=60, workers=6, classes=3).labels(overlap), classes=3
    )
    engine.fit(tol=1e-6)
    return engine, WorkerBeliefs.of(engine, np.arange(6)), TaskBeliefs.of(engine, np.arange(60))


def tasks_at(*confidences, labels=2):
    top = np.array(confidences)
    same = np.ones(len(top), np.int64)
    return TaskBeliefs(
        np.stack([top, 1 - top], 1),
        2 * same,
        same,
        0.0 * same,
        1.25 * same,
        labels * same,
        0 * same,
        1.0 * same,
        same == 0,
    )


def workers_of(*abilities, variance=0.01, merit=50.0):
    same = np.ones(len(abilities))
    return WorkerBeliefs(
        np.array(abilities), variance * same, np.full((len(same), 2), 0.5), merit * same, 0 * same
    )


def values(workers, tasks, outlook=LATE, seed=0):
    taught, rng = expected_gains(workers, tasks), np.random.default_rng(seed)
    return POLICY.worth(taught, tasks.labels, tasks.pending, outlook, rng)


@pytest.mark.parametrize("model", [PAPER, CROWD])
def test_gains_and_predicted_responses_match_brute_force(model):
    _, workers, tasks = study(model)
    about_answer, about_ability = gains(workers, tasks)
    responses, grid = predict_responses(workers, tasks), np.linspace(-9, 9, 4001)
    for p, q in product(range(6), range(0, 60, 7)):
        ability = norm.pdf(grid, workers.ability[p], workers.ability_var[p] ** 0.5)
        knows = ndtr((grid - tasks.difficulty[q]) / tasks.noise[q] ** 0.5)[:, None, None]
        knows *= tasks.fidelity[q]
        joint = knows * np.eye(3) + (1 - knows) * workers.guess[p]  # ability, answer, response
        joint *= (ability / ability.sum())[:, None, None] * tasks.posterior[q][:, None]
        chance = joint.sum(axis=(0, 1))
        answer_left = ability_gain = 0.0
        for r in range(3):
            answer_left += chance[r] * entropy(joint[:, :, r].sum(axis=0) / chance[r])
            after = np.cov(grid, aweights=joint[:, :, r].sum(axis=1), bias=True)
            ability_gain += chance[r] * np.log(workers.ability_var[p] / after) / 2
        assert_allclose(responses[p, q], chance, atol=1e-6)
        assert about_answer[p, q] == pytest.approx(
            entropy(tasks.posterior[q]) - answer_left, abs=1e-5
        )
        assert about_ability[p, q] == pytest.approx(ability_gain, abs=1e-5)


def test_gains_rank_pairs_as_really_adding_each_label_would():
    engine, workers, tasks = study(PAPER)
    predicted, responses = gains(workers, tasks)[0], predict_responses(workers, tasks)
    pairs = [
        (p, q)
        for p, q in product(range(6), range(30))
        if p not in engine.store.labels_of(q)["worker"]
    ]
    actual = []
    for p, q in pairs:
        left = 0.0
        for r in range(3):
            trial = restarted(engine)
            trial.set_label(q, p, r)
            trial.fit()
            left += responses[p, q, r] * entropy(trial.posterior()[q])
        actual.append(entropy(tasks.posterior[q]) - left)
    assert spearmanr(actual, [predicted[pair] for pair in pairs]).statistic > 0.9


def test_the_planner_gives_the_least_sure_tasks_to_the_ablest():
    matrix = values(workers_of(0.0, 2.0, 1.0), tasks_at(0.99, 0.5, 0.8, 0.6, 0.9))
    assert match_tasks(matrix, depth=2) == [[0], [1, 3], [2, 4]]
    matrix[1, 1] = 0
    assert match_tasks(matrix, depth=1) == [[2], [3], [1]]
    assert (
        match_tasks(np.zeros((2, 3)), depth=2) == match_tasks(np.zeros((2, 0)), depth=2) == [[], []]
    )


def test_a_leased_label_lowers_a_tasks_worth():
    tasks = tasks_at(0.5, 0.7)
    assert values(workers_of(1.0), tasks).argmax() == 0
    tasks.pending[0] = 1
    assert values(workers_of(1.0), tasks).argmax() == 1


def test_unknown_workers_are_first_checked_on_sure_tasks_unless_money_is_short():
    tasks, newcomer = tasks_at(0.5, 0.95), workers_of(0.5, variance=1.0, merit=0.0)
    tasks.labels[0] = 0
    assert values(newcomer, tasks, EARLY).argmax() == 1
    assert values(workers_of(0.5), tasks, EARLY).argmax() == 0
    assert values(newcomer, tasks, Outlook(1.0, scarce=True)).argmax() == 0


def test_a_much_labelled_task_gives_way_as_a_check_to_one_a_little_less_sure():
    tasks, newcomer = tasks_at(0.999, 0.9), workers_of(0.5, variance=1.0, merit=0.0)
    assert values(newcomer, tasks, EARLY).argmax() == 0
    tasks.labels[0] = 10
    assert values(newcomer, tasks, EARLY).argmax() == 1


def test_equal_tasks_come_in_a_different_order_for_each_worker():
    assert len(set(values(workers_of(*[1.0] * 10), tasks_at(*[0.5] * 50)).argmax(axis=1))) > 5


def test_selectivity_turns_away_only_the_worse_share_and_never_a_lone_worker():
    choosy, rivals = Policy(1, 5, 0.9, selectivity=0.6), np.arange(1.0, 10)
    assert [choosy.turns_away(offer, rivals) for offer in (0.5, 4.5, 5.5, 9.5)] == [
        True,
        True,
        False,
        False,
    ]
    assert not choosy.turns_away(0.0, np.zeros(0))
    assert not POLICY.turns_away(0.0, rivals)


def test_gold_comes_four_times_as_often_for_the_unknown():
    policy = Policy(1, 5, 0.9, gold_share=0.1)
    shares = [
        policy.gold_chance(probation(np.array([m]), workers_of(0.0).labels)[0]) for m in (0.0, 50.0)
    ]
    assert shares == pytest.approx([0.4, 0.1])
