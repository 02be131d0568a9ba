"""A qualification test's head start counts in a multi-select, wherever DARE has weight."""

from types import SimpleNamespace

import pytest

from benchmarks import kinds_simulated
from inference.kinds.multi import Multi
from inference.kinds.protocol import Task
from tests.inference.kinds.crowds import fitted, restored
from tests.inference.kinds.test_two_forms import as_tasks

PICKS = SimpleNamespace(new=lambda: Multi(range(5)))
ABLE, WEAK = 100, 101
TESTED = {ABLE: (2.0, 0.3), WEAK: (-1.0, 0.3)}


@pytest.mark.parametrize("tested_before_the_fit", [True, False])
def test_of_two_newcomers_the_one_who_did_better_in_the_test_prevails(tested_before_the_fit):
    tasks = as_tasks(kinds_simulated.picks(0, tasks=150, labels=10, workers=24)[1])
    estimator = PICKS.new()
    if tested_before_the_fit:
        estimator.start_from_tests(TESTED)
    state = fitted(estimator, tasks).pack(list(tasks))
    if not tested_before_the_fit:
        estimator = restored(PICKS, state)
        estimator.start_from_tests(TESTED)
        state.workers.update(estimator.pack([]).workers)
    skills = estimator.skills()
    assert skills[ABLE].accuracy > skills[WEAK].accuracy + 0.1

    later = restored(PICKS, state)
    later.absorb({900: Task({ABLE: [0], WEAK: [1]}), 901: Task({ABLE: [1], WEAK: [0]})})
    assert [one.label for one in later.results([900, 901])] == [[0], [1]]
