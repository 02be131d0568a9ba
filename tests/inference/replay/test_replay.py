import numpy as np
import pytest

from inference.kinds.choice import Choice
from inference.kinds.protocol import Task
from inference.replay.buyer import Buyer, replay, spending
from inference.replay.simulation import SimulatedCrowd
from inference.routing.policy import DEFAULTS, Policy
from tests.inference.kinds.crowds import KINDS, alike, simulate


def spend(recorded, labels_per_task, seed=0, **options):
    rules = spending(recorded, labels_per_task, **options)
    return replay(Choice(range(2)), recorded, *rules, seed=seed)


def labels_in(tasks):
    return {(key, *label) for key, task in enumerate(tasks) for label in task.answers.items()}


def test_routing_beats_fixed_overlap_on_the_same_budget_and_buys_only_what_was_recorded():
    crowd = SimulatedCrowd.draw(tasks=400, workers=20, ability=(0.2, 1.0), spammers=4)
    recorded = crowd.recorded(12)
    routed, fixed = (spend(recorded, labels_per_task=3, fixed=flag) for flag in (False, True))
    assert routed.spent == fixed.spent == 1200
    assert {len(task.answers) for task in fixed.tasks} == {3}
    assert labels_in(routed.tasks) <= labels_in(recorded.values())
    assert crowd.share_right(routed.estimates()) > crowd.share_right(fixed.estimates()) + 0.04


def test_checks_on_a_large_crowd_do_not_pile_up_on_a_few_tasks():
    recorded = SimulatedCrowd.draw(tasks=100, workers=40, ability=(-0.5, 1.0)).recorded(40)
    assert max(len(task.answers) for task in spend(recorded, labels_per_task=3).tasks) <= 15


def test_labels_that_were_not_bought_have_no_effect():
    recorded = SimulatedCrowd.draw(tasks=100, workers=10).recorded(8)
    first = labels_in(spend(recorded, labels_per_task=2, seed=3).tasks)
    flipped = {
        key: Task({w: a if (key, w, a) in first else 1 - a for w, a in task.answers.items()})
        for key, task in recorded.items()
    }
    assert labels_in(spend(flipped, labels_per_task=2, seed=3).tasks) == first
    assert labels_in(spend(flipped, labels_per_task=2, seed=4).tasks) != first


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_kind_is_replayed_at_the_defaults_for_fewer_labels_than_were_recorded(kind):
    truth, tasks = simulate(kind, tasks=40, labels=7)
    buyer = replay(kind.new(), dict(enumerate(tasks.values())), DEFAULTS)
    assert 2 * 40 <= buyer.spent < 7 * 40
    pairs = zip(truth.values(), buyer.estimates(), strict=True)
    assert np.mean([alike(true, estimate.label) for true, estimate in pairs]) > 0.65


def test_spammers_of_both_kinds_are_paused_early_with_no_gold():
    """Over three projects, since one who guesses can be lucky for a long time."""
    after = []
    for seed in range(3):
        crowd = SimulatedCrowd.draw(
            tasks=3000, workers=15, ability=(1.0, 0.4), spammers=4, seed=seed
        )
        buyer = Buyer(
            Choice(range(2)), Policy(2, 7, 0.95), [Task({})] * 3000, budget=9000, seed=seed
        )
        buyer.run(crowd, crowd.rng.integers(15, size=1500).tolist())
        assert set(buyer.paused_after) <= {0, 1, 2, 3}
        after.append([buyer.paused_after.get(worker, np.inf) for worker in range(4)])
    guessers, one_answer = np.array(after)[:, 0::2], np.array(after)[:, 1::2]
    assert one_answer.max() <= 30
    assert np.isfinite(guessers).mean() > 0.5
    assert np.median(after) <= 60
