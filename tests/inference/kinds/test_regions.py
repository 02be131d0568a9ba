"""Spans and boxes are merged at least as well as by a vote, on real crowds and simulated ones."""

import numpy as np
import pytest

from benchmarks import regions
from benchmarks.regions_simulated import CROWDS, predictions_of, question_of, simulate
from inference.fitting import QuestionModel
from inference.kinds.protocol import Task
from inference.kinds.regions import shapes
from inference.replay.buyer import replay
from inference.routing.policy import DEFAULTS


@pytest.fixture(scope="module")
def more_data(shared_data):
    return shared_data.parent / "more-data"


def merged(kind, *answers, text=""):
    estimator = question_of(kind, ["a", "b"]).estimator()
    estimator.fit({0: Task(dict(enumerate(answers)), text=text)})
    return estimator.results([0])[0]


def span(start, end, label="a"):
    return {"start": start, "end": end, "label": label}


def box(x, y=0, width=50, height=50):
    return {"x": x, "y": y, "width": width, "height": height, "label": "a"}


@pytest.mark.parametrize(
    ("name", "f1"), [("spans/conll", 77), ("spans/opinions", 66), ("boxes/objects", 79.5)]
)
def test_real_crowds_reach_their_f1_with_regions_confidence_near_the_mark(more_data, name, f1):
    marked = regions.load(more_data / name)
    estimator = marked.question.estimator()
    estimator.fit(marked.tasks)
    found = dict(enumerate(estimator.results(list(marked.tasks))))
    assert marked.f1([one.label for one in found.values()]) >= f1
    assert regions.calibration(marked, found)[0][2] < 9


@pytest.mark.parametrize("kind", ["spans", "boxes"])
@pytest.mark.parametrize(("crowd", "lead"), [("careful", 0), ("hasty", 5)])
def test_it_is_no_worse_than_the_vote_on_a_careful_crowd_and_better_on_a_hasty_one(
    kind, crowd, lead
):
    marked = simulate(kind, CROWDS[crowd], tasks=100, labels=5)
    assert marked.f1(marked.fitted()) >= marked.f1(marked.voted()) + lead


def test_long_spans_are_kept_though_few_workers_agree_on_both_edges():
    marked = simulate("passages", CROWDS["hasty"], tasks=100, labels=5)
    assert marked.f1(marked.fitted()) > marked.f1(marked.voted(share=0.3)) + 5


def test_spans_overlap_in_a_result_only_if_they_do_in_an_answer():
    nested = [span(0, 20), span(5, 9, "b")]
    assert merged("spans", nested, nested, nested[:1]).label == nested
    assert merged("spans", *[nested[:1]] * 3, *[nested[1:]] * 2).label == nested[:1]


def test_a_stray_edge_hardly_moves_a_box_and_its_neighbour_stays_apart():
    answers = [[box(100), box(125)]] * 4 + [[box(100, height=90), box(125)]]
    first, second = merged("boxes", *answers).label
    assert (first["height"], second) == (pytest.approx(50, abs=2), box(125))


def test_lines_of_print_are_compared_only_with_their_neighbours(monkeypatch):
    lines = np.array([(0, 12 * row, 2000, 12 * row + 10) for row in range(500)], float)
    tried, iou = [], shapes.iou
    monkeypatch.setattr(shapes, "iou", lambda one, other: tried.append(len(one)) or iou(one, other))
    one, other, _ = shapes.overlapping(lines, lines + 1, 0.25)
    assert one.tolist() == other.tolist() == list(range(500))
    assert sum(tried) <= 5 * 500


def test_checks_correct_each_region_even_where_no_task_is_wholly_right():
    marked = simulate("boxes", CROWDS["careful"], tasks=30, labels=3, regions=20)
    # The expert rejects every third object, though all the workers mark it.
    marked = marked._replace(truth=[own[::3] + own[1::3] for own in marked.truth])
    gold = {key: marked.tasks[key]._replace(gold=marked.truth[key]) for key in range(15)}
    model, rest = QuestionModel(marked.question.estimator()), list(range(15, 30))
    model.fit(marked.tasks | gold)
    model.recalibrate(dict.fromkeys(gold, 0), marked.is_right)
    found = {key: one.estimate for key, one in zip(rest, model.findings(rest), strict=True)}
    stated, right, _ = regions.calibration(marked, found)[0]
    assert stated == pytest.approx(right, abs=6)
    assert right < 85


def test_buying_stops_early_and_does_as_well_as_a_vote_on_every_label():
    marked = simulate("spans", CROWDS["careful"], tasks=30, labels=7)
    buyer = replay(marked.question.estimator(), marked.tasks, DEFAULTS)
    assert buyer.closures.all()
    assert buyer.spent < 3.5 * 30
    assert marked.f1([one.label for one in buyer.estimates()]) >= marked.f1(marked.voted()) - 3


def test_a_good_model_helps_and_a_useless_one_changes_nothing():
    marked = simulate("boxes", CROWDS["hasty"], tasks=80, labels=2)
    good, useless = (regions.blended(marked, predictions_of(marked, e, seed=0)) for e in (0.1, 1))
    assert marked.f1(good) > marked.f1(useless) + 5
    assert useless == marked.fitted()
