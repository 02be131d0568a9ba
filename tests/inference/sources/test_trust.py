import numpy as np
import pytest

from inference.fitting import QuestionModel
from inference.kinds.choice import Choice
from inference.kinds.protocol import Task
from inference.kinds.scales import TEXT_MODEL, Prediction
from inference.routing.policy import HELD, Closure
from inference.sources.batching import FULL_BATCH, LONGEST_WAIT, QUIET
from inference.sources.checks import Support
from inference.sources.predictions import BlindSample, HeldPredictions

TRUTH = np.random.default_rng(0).integers(2, size=2000).tolist()


class Project:
    """Simulated predictions, and two simulated workers who are always right."""

    def __init__(self):
        self.held, self.tasks = HeldPredictions({}), {}
        self.model = QuestionModel(Choice([0, 1]), predictions=self.held)

    def predict(self, ids, source=0, wrong=()):
        self.tasks = {key: Task({}) for key in ids} | self.tasks
        said = {key: {source: Prediction(TRUTH[key] ^ (key in wrong), 0.99)} for key in ids}
        self.held.add(said)
        self.model.fit(self.tasks)

    def label(self, ids, wrong=()):
        self.tasks |= {key: Task(dict.fromkeys((0, 1), TRUTH[key] ^ (key in wrong))) for key in ids}
        self.model.fit(self.tasks)

    def check(self, wrong=()):
        while ids := [key for key in self.checks() if not self.tasks[key].answers]:
            self.label(ids, wrong)

    def audit(self, ids, population):
        self.tasks |= {key: self.tasks[key]._replace(gold=TRUTH[key]) for key in ids}
        self.held.blind_samples = lambda: [BlindSample(population, ids)]
        self.model.fit(self.tasks)

    def checks(self):
        return [key for batch in self.held.batches() for key in batch.checks]

    def supports(self):
        return [batch.support for batch in self.held.batches()]

    def on_models(self):
        found = zip(self.tasks, self.model.findings(list(self.tasks)), strict=True)
        return {key for key, finding in found if finding.closure is Closure.MODELS}


@pytest.fixture
def trusted():
    project = Project()
    project.predict(range(300))
    project.check()
    assert len(project.on_models()) == 260
    return project


def test_labels_on_tasks_that_were_not_drawn_neither_support_nor_measure():
    project = Project()
    project.predict(range(300))
    project.label([key for key in range(150) if key not in project.checks()])
    assert (project.supports(), project.on_models()) == ([Support.WAITING], set())
    assert project.model.report().sources[0].performance.accuracy is None


def test_later_tasks_close_only_after_checks_of_their_own(trusted):
    before = trusted.on_models()
    trusted.predict(range(300, 600))
    assert trusted.on_models() == before
    trusted.check()
    assert len(trusted.on_models()) == 520


def test_drift_is_found_and_leaves_the_earlier_batch_closed(trusted):
    before = trusted.on_models()
    trusted.predict(range(300, 1200), wrong=range(300, 1200, 4))
    trusted.check()
    assert (trusted.supports(), trusted.on_models()) == (
        [Support.SUPPORTED, Support.REFUTED],
        before,
    )
    rated = trusted.model.report().sources[0]
    assert rated.changed
    assert rated.performance.low < 0.75 < rated.performance.high < 0.9


def test_a_batch_that_is_only_somewhat_worse_does_not_reopen_the_earlier_one(trusted):
    before = trusted.on_models()
    trusted.predict(range(300, 1200), wrong=range(300, 1200, 8))
    trusted.check()
    trusted.label(range(300, 1200))
    assert trusted.on_models() == before


def test_replaced_predictions_earn_trust_again(trusted):
    trusted.predict(range(300), wrong=range(300))
    assert not trusted.on_models()
    trusted.check()
    assert not trusted.on_models()


def test_a_model_with_a_few_tasks_of_its_own_does_not_pass_on_anothers_checks():
    project, few = Project(), range(1000, 1030)
    project.predict(range(1000))
    project.predict(few, source=1, wrong=few)
    project.check()
    assert project.on_models() == set(range(1000)) - set(project.checks())


def test_mending_only_the_checks_that_failed_wins_no_trust():
    project = Project()
    project.predict(range(300), wrong=range(0, 300, 3))
    project.check()
    project.predict(project.checks())
    assert not project.on_models()
    project.check()
    assert not project.on_models()


def test_a_retrained_text_model_is_judged_afresh_by_the_same_checks():
    project = Project()
    project.predict(range(300), TEXT_MODEL, wrong=range(0, 300, 3))
    project.check()
    checks = project.checks()
    project.predict(range(300), TEXT_MODEL)
    assert (project.checks(), project.supports()) == (checks, [Support.SUPPORTED])
    project.predict(range(300), TEXT_MODEL, wrong=range(0, 300, 3))
    assert not project.on_models()


def test_a_trickle_waits_for_a_full_batch_a_lull_or_a_quarter_of_an_hour(trusted):
    trusted.held.clock = 1.0
    trusted.predict(range(300, 305))
    trusted.check()
    trusted.predict(range(305, 350))
    assert {one.need for one in trusted.model.findings(range(305, 350))} == {HELD}
    assert trusted.model.batch_due_at == pytest.approx(1 + QUIET, abs=0.1)
    trusted.held.clock = 2.0
    trusted.predict(range(350, 305 + FULL_BATCH))
    assert max(trusted.on_models()) < 300
    trusted.check()
    assert len(trusted.on_models()) == 260 + 85
    trusted.predict([500])
    trusted.held.clock += LONGEST_WAIT - 1
    trusted.predict([501])
    assert 500 not in trusted.checks()
    trusted.held.clock += 1
    trusted.predict([502])
    assert 500 in trusted.checks()


def test_a_small_batch_loses_its_trust_if_the_next_ones_fail(trusted):
    trusted.predict(range(300, 340))
    trusted.check()
    assert max(trusted.on_models()) >= 300
    trusted.predict(range(340, 640), wrong=range(340, 640, 2))
    assert max(trusted.on_models()) >= 300
    trusted.label(trusted.held.batches()[-1].checks)
    assert max(trusted.on_models()) < 300


def test_the_requesters_checks_serve_for_the_models_too():
    project = Project()
    project.predict(range(300))
    project.audit(range(50), population=range(300))
    assert project.on_models() == set(range(50, 300))
    assert project.model.report().sources[0].performance.by_requester


def test_checks_of_only_a_part_of_a_batch_do_not_support_it():
    project = Project()
    project.predict(range(300))
    project.audit(range(50), population=range(100))
    assert not project.on_models()


def test_the_requesters_checks_refute_an_error_that_workers_share():
    project, wrong = Project(), range(0, 300, 3)
    project.predict(range(300), wrong=wrong)
    project.check(wrong)
    closed = sorted(project.on_models())
    project.audit(closed[:40], population=closed)
    assert (project.supports(), project.on_models()) == ([Support.REFUTED], set())


@pytest.mark.parametrize("variants", [[], [0, 0], [0.08]])
def test_without_evidence_one_model_never_outweighs_a_person(variants):
    rng, truth = np.random.default_rng(1), np.array(TRUTH[:1000])
    given, picks = ((truth ^ (rng.random(1000) > right)).tolist() for right in (0.87, 0.7))
    models = np.array([picks, *(picks ^ (rng.random(1000) < share) for share in variants)])
    said = {k: dict(enumerate(Prediction(x, 0.99) for x in models[:, k])) for k in range(1000)}
    model = QuestionModel(Choice([0, 1]), predictions=HeldPredictions(said))
    model.fit({key: Task({key % 10: label}) for key, label in enumerate(given)})
    assert [one.estimate.label for one in model.findings(range(1000))] == given


def test_a_model_that_gold_has_proved_better_does_outweigh_a_person():
    rng, truth = np.random.default_rng(1), np.array(TRUTH[:1000])
    given, picks = ((truth ^ (rng.random(1000) > right)).tolist() for right in (0.75, 0.97))
    said = {key: {0: Prediction(pick)} for key, pick in enumerate(picks)}
    model = QuestionModel(Choice([0, 1]), predictions=HeldPredictions(said))
    model.fit({k: Task({k % 10: given[k]}, TRUTH[k] if k < 60 else None) for k in range(1000)})
    assert np.mean([one.estimate.label for one in model.findings(range(1000))] == truth) > 0.95
