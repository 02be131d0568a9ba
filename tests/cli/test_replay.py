import json

import pytest

from inference.replay.simulation import SimulatedCrowd
from inference.routing.stopping import PRICES
from inference.text.simulation import simulated_texts


@pytest.fixture
def replay(crowdqa, tmp_path):
    crowd = SimulatedCrowd.draw(tasks=60, workers=10)
    rows = zip(*crowd.labels(6), strict=True)
    (tmp_path / "labels.csv").write_text(
        "task,worker,label\n" + "".join(f"{q},w{p},{r}\n" for q, p, r in rows)
    )
    for name, truth in (("truth", crowd.truth), ("lies", 1 - crowd.truth)):
        (tmp_path / f"{name}.csv").write_text(
            "task,label\n" + "".join(f"{q},{y}\n" for q, y in enumerate(truth))
        )
    return lambda truth, *options: json.loads(
        crowdqa("replay", "labels.csv", "--truth", f"{truth}.csv", "--json", *options)
    )


@pytest.mark.parametrize("policy", ["entropy", "fixed"])
def test_the_budget_is_spent_and_the_truth_only_scores(replay, policy):
    options = ["--policy", policy, "--labels-per-task", 3, "--seed", 1]
    result, lied_to = replay("truth", *options), replay("lies", *options)
    assert result["labels"] == 180
    assert result["accuracy"] > 0.8
    opposite = pytest.approx(1 - result["accuracy"])
    assert lied_to == result | {"accuracy": opposite, "f1": opposite}


def test_a_budget_beyond_the_recording_buys_no_more_than_there_is(replay):
    assert replay("truth", "--policy", "fixed", "--labels-per-task", 9)["labels"] == 360


def test_a_projects_own_policy_needs_no_budget_and_buys_more_when_surer(replay):
    default, cheaper, balanced, surer = (
        replay("truth", "--policy", "project", *options)
        for options in ([], *(["--stopping", name] for name in PRICES))
    )
    assert default == balanced
    assert 120 <= cheaper["labels"] < balanced["labels"] < surer["labels"] < 360
    assert balanced["accuracy"] > 0.85


def test_plot(replay, tmp_path):
    replay("truth", "--labels-per-task", 2, "--plot", "curve.svg")
    assert "Fixed overlap" in (tmp_path / "curve.svg").read_text()


def test_texts_give_hints_and_must_be_of_these_tasks(replay, tmp_path):
    texts = simulated_texts(SimulatedCrowd.draw(tasks=60, workers=10).truth, signal=0.9)
    for name, prefix in (("texts", ""), ("others", "x")):
        rows = "".join(f"{prefix}{q},{text}\n" for q, text in enumerate(texts))
        (tmp_path / f"{name}.csv").write_text(f"task,text\n{rows}")
    assert replay("truth", "--texts", "texts.csv")["hinted"] > 50
    with pytest.raises(SystemExit, match="no text for any labelled task"):
        replay("truth", "--texts", "others.csv")
