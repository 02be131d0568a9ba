import json

import pytest

from tests.cli.exams import PEOPLE, QUESTIONS, write, write_key


@pytest.fixture
def replay(crowdqa):
    def run(*options, sheet="sheet.csv", key="key.csv"):
        return json.loads(crowdqa("replay-test", sheet, "--key", key, "--json", *options))

    return run


@pytest.mark.parametrize("policy", ["adaptive", "static"])
def test_a_replays_error_falls_to_nothing(replay, exam, policy):
    short, longer, whole = (replay("--policy", policy, "--questions", b) for b in (2, 8, 99))
    assert short["score_sd"] > short["rmse"] > longer["rmse"] > 0.5
    assert (whole["rmse"], whole["questions"]) == (pytest.approx(0, abs=1e-9), QUESTIONS)


def test_a_replay_follows_its_seed_and_leaves_out_unkeyed_questions(replay, exam):
    write_key(exam[1][:12])
    first, again, other = (replay("--questions", 3, "--seed", seed) for seed in (1, 1, 2))
    assert first == again
    assert first["rmse"] != other["rmse"]
    assert (first["bank"], first["people"]) == (12, PEOPLE // 2)


def test_a_replay_needs_two_people(replay, exam):
    write("sheet.csv", [("task", "worker", "label"), ("Q0", "p", "A")])
    with pytest.raises(SystemExit, match="at least two people"):
        replay()


def test_adaptive_beats_static_on_sat12(replay, shared_data):
    folder = shared_data / "quiz" / "sat12"
    files = {"sheet": folder / "labels.csv", "key": folder / "truth.csv"}
    adaptive, static = (
        replay("--questions", 6, "--policy", policy, **files) for policy in ("adaptive", "static")
    )
    assert adaptive["rmse"] < 0.9 * static["rmse"]
