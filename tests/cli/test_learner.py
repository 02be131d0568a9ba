import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from crowdqa.embeddings import DEFAULT_ENCODER
from inference.learner.simulation import simulated_vectors
from inference.text.simulation import simulated_texts

TRUTH = np.arange(180) % 3
KEYS = [f"t{at}" for at in range(180)]
NAMES = {"choice": ["cat", "dog", "eel"], "multi": ["a|b", "b", "c"], "rating": ["1", "2", "3"]}


def write(kind="choice"):
    """The first 120 tasks are labelled. The vectors of all of them are in reverse order."""
    names = NAMES[kind]
    labels = (f"{KEYS[at]},w{w},{names[TRUTH[at]]}\n" for at in range(120) for w in range(3))
    Path("labels.csv").write_text("task,worker,label\n" + "".join(labels))
    truth = (f"{KEYS[at]},{names[TRUTH[at]]}\n" for at in range(120))
    Path("truth.csv").write_text("task,label\n" + "".join(truth))
    texts = zip(KEYS, simulated_texts(TRUTH, signal=0.8), strict=True)
    Path("texts.csv").write_text("task,text\n" + "".join(f"{k},{text}\n" for k, text in texts))
    np.savez("vectors.npz", task=KEYS[::-1], vector=simulated_vectors(TRUTH, signal=2)[::-1])
    np.save("in-order.npy", simulated_vectors(TRUTH, signal=2))


def share_right(output, kind="choice"):
    said = {row["task"]: row["label"] for row in csv.DictReader(io.StringIO(output))}
    return np.mean([said[KEYS[at]] == NAMES[kind][TRUTH[at]] for at in range(120, 180)])


@pytest.mark.parametrize(
    ("kind", "learn_from", "apply_to"),
    [
        ("choice", ["--texts", "texts.csv"], ["texts.csv"]),
        (
            "choice",
            ["--texts", "texts.csv", "--vectors", "in-order.npy"],
            ["--vectors", "vectors.npz"],
        ),
        ("multi", ["--vectors", "vectors.npz"], ["texts.csv", "--vectors", "in-order.npy"]),
        ("rating", ["--vectors", "vectors.npz"], ["--vectors", "vectors.npz"]),
    ],
)
def test_aggregate_answers_the_unlabelled_tasks_and_so_does_its_saved_model(
    crowdqa, kind, learn_from, apply_to
):
    write(kind)
    output = crowdqa("aggregate", "labels.csv", "--kind", kind, *learn_from, "--save", "model.npz")
    assert share_right(output, kind) > 0.9
    assert output.count(",models") >= 55
    assert share_right(crowdqa("classify", "model.npz", *apply_to), kind) > 0.9


def test_replay_reports_both_methods_and_what_the_checks_cost(crowdqa):
    write()
    options = ["--truth", "truth.csv", "--policy", "project", "--vectors", "vectors.npz", "--json"]
    result = json.loads(crowdqa("replay", "labels.csv", *options))
    assert set(result["learner"]["tried"]) == {"TAP", "logistic regression"}
    assert result["accuracy"] == result["learner"]["on_checks"] == 1
    assert result["closed_on_models"] > 20
    assert (
        result["labels"] > result["check_labels"] >= result["checks"] > result["expert_checks"] == 0
    )


def test_an_encoder_answers_texts_in_words_that_it_was_never_taught(crowdqa):
    kinds = {"pet": ("dog", "cat", "rabbit"), "car": ("truck", "van", "bus")}
    frames = ("My {} is old", "A {} is here", "Where is the {}?", "I like that {}")
    rows = [(f.format(word), kind) for kind in kinds for word in kinds[kind] for f in frames]
    Path("train.csv").write_text("text,grade\n" + "".join(f"{t},{kind}\n" for t, kind in rows))
    Path("new.csv").write_text("task,text\na,A hamster\nb,A taxi\nc,\n")
    encoder = "--encoder", DEFAULT_ENCODER
    graded = crowdqa("grade", "train.csv", "new.csv", *encoder, "--save", "model.npz")
    assert [line.split(",")[1] for line in graded.splitlines()[1:3]] == ["pet", "car"]
    classified = crowdqa("classify", "model.npz", "new.csv")
    assert [line.split(",")[1] for line in classified.splitlines()[1:]] == ["pet", "car", ""]
    crowdqa("embed", "new.csv", "-o", "new.npz")
    assert crowdqa("classify", "model.npz", "--vectors", "new.npz") == classified


def test_mistakes_are_named(crowdqa):
    write()
    crowdqa("aggregate", "labels.csv", "--vectors", "vectors.npz", "--save", "model.npz")
    np.save("narrow.npy", np.ones((180, 5)))
    Path("boxes.csv").write_text(
        'task,worker,label\nt0,w0,"[{""x"":1,""y"":1,""width"":5,""height"":5,""label"":""a""}]"\n'
    )
    for command, reason in {
        "aggregate boxes.csv --kind boxes --vectors vectors.npz": "is for choices",
        "classify model.npz texts.csv": "your own vectors",
        "classify model.npz --vectors narrow.npy": "vectors of 32 numbers, and these have 5",
        "classify vectors.npz texts.csv": "not a model",
        "aggregate labels.csv --vectors in-order.npy": "one for each of the 120 tasks",
    }.items():
        with pytest.raises(SystemExit, match=reason):
            crowdqa(*command.split())
