from dataclasses import replace
from functools import cache
from math import exp, log

import numpy as np
import pytest

from inference.engine.ep import Engine
from inference.engine.model import CROWD
from inference.kinds.choice import Choice
from inference.replay.buyer import replay
from inference.replay.simulation import SimulatedCrowd
from inference.routing.policy import DEFAULTS, Closure
from inference.routing.stopping import PRICES, Walk, worth_buying


def worth(right, price, margin, left):
    walk = Walk((right,), (1 - right,))
    return bool(worth_buying(walk, price, np.array([margin]), np.array([left]))[0])


@pytest.mark.parametrize("right", [0.62, 0.75, 0.9])
@pytest.mark.parametrize("left", [1, 2, 5])
def test_the_rule_matches_a_search_of_every_future(right, left):
    step, price = log(right / (1 - right)), 0.02

    @cache
    def value(margin, left):
        return max(sure(margin), buying(margin, left)) if left else sure(margin)

    def sure(margin):
        return 1 / (1 + exp(-margin))

    def buying(margin, left):
        agrees = sure(margin) * right + (1 - sure(margin)) * (1 - right)
        up, down = value(margin + step, left - 1), value(abs(margin - step), left - 1)
        return agrees * up + (1 - agrees) * down - price

    clear = [m for m in np.arange(0, 4, 0.1) if abs(buying(m, left) - sure(m)) > 0.006]
    expected = [buying(margin, left) > sure(margin) for margin in clear]
    assert set(expected) == {True, False}
    assert [worth(right, price, margin, left) for margin in clear] == expected


def test_several_weak_labels_are_bought_where_one_could_change_nothing():
    margin = 1.1 * log(0.7 / 0.3)
    assert not worth(0.7, 0.005, margin, left=1)
    assert worth(0.7, 0.005, margin, left=5)


def test_each_reason_to_close():
    crowd = SimulatedCrowd.draw(tasks=300, workers=10, ability=(1.0, 0.1))
    engine = Engine.from_labels(CROWD, *crowd.labels(5), classes=2)
    said = [[0], [0, 1], [0, 0], [0] * 6, [0, 1] * 4]
    tasks = engine.store.add_tasks(len(said))
    for task, choices in zip(tasks, said, strict=True):
        for worker, choice in enumerate(choices):
            engine.set_label(task, worker, choice)
    engine.fit()

    def closures(**changes):
        return [
            Closure(reason).name.lower()
            for reason in replace(DEFAULTS, **changes).closures(engine, tasks)
        ]

    assert closures() == ["open", "open", "stable", "confident", "max_labels"]
    assert closures(price=0) == ["open", "open", "open", "confident", "max_labels"]
    assert closures(min_labels=7) == ["open", "open", "open", "open", "max_labels"]
    assert closures(fixed=True) == ["open", "open", "open", "open", "max_labels"]
    engine.store.tasks["difficulty"][tasks[1]] = 20
    assert closures(price=0)[1] == "exhausted"


def test_a_weak_crowd_is_asked_more_and_the_control_trades_labels_for_accuracy():
    def bought(ability, stopping):
        crowd = SimulatedCrowd.draw(tasks=400, workers=20, ability=(ability, 0.5))
        buyer = replay(
            Choice(range(2)), crowd.recorded(9), replace(DEFAULTS, price=PRICES[stopping])
        )
        return buyer.spent / 400, crowd.share_right(buyer.estimates())

    cheaper, balanced, surer = (bought(0.0, name) for name in PRICES)
    assert cheaper[0] < balanced[0] < surer[0]
    assert cheaper[1] < surer[1]
    assert bought(1.5, "balanced")[0] < 2.5 < balanced[0]
