"""`aggregate` and `replay` take every inferred kind, and read a file as the importer does."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from crowdqa.formats import Options, read

TRUTHS = {
    "multi": ["a", "a|b", "", "c", "b|c"],
    "levels": [1, 3, 5, 8, 10],
    "slider": [3, 27, 50, 71, 98],
    "pair": ["model_a", "tie", "B", "left", "right"],
}


def write(name, header, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def write_crowd(answers, size=40):
    """Write the truth, and labels from five simulated workers who are right 85% of the time."""
    rng, truth = np.random.default_rng(0), [answers[task % 5] for task in range(size)]
    labels = [
        (f"t{task}", worker, true if rng.random() < 0.85 else rng.choice(answers))
        for task, true in enumerate(truth)
        for worker in "vwxyz"
    ]
    write("labels.csv", "task,worker,label", labels)
    write("truth.csv", "task,label", [(f"t{task}", true) for task, true in enumerate(truth)])


@pytest.fixture
def replay(crowdqa):
    given = ["replay", "labels.csv", "--truth", "truth.csv", "--json", "--kind"]
    return lambda *more: json.loads(crowdqa(*given, *more))


@pytest.mark.parametrize("case", TRUTHS)
def test_a_replay_of_each_kind_is_scored_and_gains_from_predictions(replay, case):
    write_crowd(TRUTHS[case])
    kind = "rating" if case in ("levels", "slider") else case
    result = replay(kind, "--labels-per-task", 3)
    assert result["labels"] == 120
    # One wild rating in three spoils a slider's mean, so about 0.85 ** 3 of those can be right.
    assert result["f1"] >= result["accuracy"] > (0.5 if case == "slider" else 0.7)
    alone = replay(kind, "--labels-per-task", 0.75)
    aided = replay(kind, "--labels-per-task", 0.75, "--predictions", "truth.csv")
    assert aided["accuracy"] > alone["accuracy"]


def test_a_replay_counts_picks_that_nobody_made_as_missed(crowdqa, replay):
    write("labels.csv", "task,worker,label", [(t, w, "ab"[t]) for t in (0, 1) for w in "xyz"])
    write("truth.csv", "task,label", [(0, "a"), (1, "b|c")])
    result = replay("multi")
    assert (result["accuracy"], result["f1"]) == (0.5, 0.8)
    assert "F1 is 80.0%" in crowdqa("replay", "labels.csv", "--truth=truth.csv", "--kind=multi")


def test_a_label_that_names_no_side_is_refused_with_its_row(crowdqa):
    write("labels.csv", "task,worker,label", [(1, "x", "A"), (1, "y", "up")])
    with pytest.raises(SystemExit, match=r"Row 3 has the label 'up'.*'left', 'right', 'tie'"):
        crowdqa("aggregate", "labels.csv", "--kind", "pair")


@pytest.mark.parametrize(
    ("ratings", "levels"),
    [
        ([1, 4, 7, 10, 9], list(range(1, 11))),
        ([1, "1,5", 2, 3], [1, 1.5, 2, 2.5, 3]),
        ([-10, 0, 3, 10], []),
        ([0.12, 0.5, 0.93], []),
    ],
)
def test_the_command_and_the_importer_agree_on_what_ratings_are(crowdqa, ratings, levels):
    write("r.csv", "task,worker,answers.q", [(t, "x", one) for t, one in enumerate(ratings)])
    [imported] = read(Path("r.csv"), asked=()).questions
    [row, *_] = table(crowdqa("aggregate", "r.csv", "--kind=rating", "--label-column=answers.q"))
    listed = list(json.loads(row["posterior"] or "{}"))
    assert listed == list(imported.choices) == list(map(str, levels))


def test_of_many_classes_only_the_likely_ones_are_written(crowdqa):
    write("labels.csv", "task,worker,label", [(t, w, f"c{t}") for t in range(300) for w in "xyz"])
    for row in table(crowdqa("aggregate", "labels.csv")):
        posterior = json.loads(row["posterior"])
        assert len(posterior) < 10
        assert max(posterior, key=posterior.get) == row["label"]


def test_a_registered_kind_is_aggregated_and_replayed(crowdqa, replay, words_kind):
    marked = {"x": "red fox", "y": '[{"word": "fox"}, {"word": "red"}]', "z": "ran"}
    write("labels.csv", "task,worker,label", [("t", w, said) for w, said in marked.items()])
    write("texts.csv", "task,text", [("t", "the red fox ran")])
    write("truth.csv", "task,label", [("t", "the red fox")])
    [row] = table(crowdqa("aggregate", "labels.csv", "--kind", "words", "--texts", "texts.csv"))
    assert json.loads(row["label"]) == [{"word": "fox"}, {"word": "red"}]
    result = replay("words", "--texts", "texts.csv", "--policy", "fixed")
    assert (result["accuracy"], result["f1"]) == (0, 0.8)
    with pytest.raises(SystemExit, match="needs the tasks' texts"):
        replay("words")
    write("texts.csv", "task,text", [("t", "the red fox")])
    with pytest.raises(SystemExit, match=r"Row 4 .* 'ran' is not a word of the text"):
        replay("words", "--texts", "texts.csv")


def test_the_importer_keeps_a_registered_kinds_cells_as_written(crowdqa, words_kind):
    cell = '[{"word": "fox"}, {"word": "red"}]'
    write("labels.csv", "task,worker,names", [("t", "x", cell)])
    dataset = read(Path("labels.csv"), asked=(), options=Options(answer_columns="names:words"))
    assert [question.kind for question in dataset.questions] == ["words"]
    assert dataset.labels.answers == [{"names": cell}]
