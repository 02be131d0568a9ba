import csv
import io
from pathlib import Path

import numpy as np
import pytest

from crowdqa.standalone.cli import main
from inference.text.simulation import simulated_texts

GRADES = np.arange(120) % 4
TEXTS = simulated_texts(GRADES, phrases=20, signal=0.7, ordered=True)
NUMBERS = ("1", "2", "2.5", "10")


def write(names=NUMBERS, size=80, header="grade"):
    rows = "".join(f"{at},{TEXTS[at]},{names[GRADES[at]]}\n" for at in range(size))
    Path("train.csv").write_text(f"id,text,{header}\n{rows}")
    rows = "".join(f"0{at},{TEXTS[at]}\n" for at in range(80, 120))
    Path("test.csv").write_text(f"id,text\n{rows}twice,{TEXTS[0]} {TEXTS[0]}\nblank,\n")


def table(output):
    return list(csv.DictReader(io.StringIO(output)))


def share_right(rows, names):
    return np.mean([row["grade"] == names[at % 4] for at, row in enumerate(rows[:40])])


def test_grades_go_to_stdout_and_their_quality_to_stderr(crowdqa, monkeypatch, capfd):
    write(("1", "1.5", "2", "2.5"))
    monkeypatch.setattr("sys.argv", ["crowdqa", "grade", "train.csv", "test.csv"])
    main()
    output, errors = capfd.readouterr()
    rows = table(output)
    assert output.startswith("id,grade,score,")
    assert [row["id"] for row in rows] == [*(f"0{at}" for at in range(80, 120)), "twice", "blank"]
    assert share_right(rows, ("1", "1.5", "2", "2.5")) > 0.6
    assert max(rows, key=lambda row: float(row["score"]))["rank"] == "1"
    assert [row["flags"] for row in rows[-3:]] == ["", "repeated", "nearly_empty"]
    assert "Cross-validated on 80 texts: Spearman 0.9" in errors


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (NUMBERS, ["--pass-mark", "2.5"], ["fail", "fail", "pass", "pass"]),
        ("FCBA", ["--order", "F,C,B,A"], "FCBA"),
        ("FCBA", ["--order", "F,C,B,A", "--pass-mark", "C"], ["fail", "pass", "pass", "pass"]),
        (["low", "low", "top", "top"], [], ["low", "low", "top", "top"]),
    ],
)
def test_each_kind_of_model_grades_alike_after_saving(crowdqa, names, options, expected):
    write(names)
    output = crowdqa("grade", "train.csv", *options, "test.csv", "--save", "model.npz")
    assert share_right(table(output), expected) > 0.65
    assert crowdqa("grade", "--load", "model.npz", "test.csv") == output


@pytest.mark.parametrize(
    ("file", "options", "reason"),
    [
        ({"size": 8}, [], "at least 20 different texts"),
        ({"names": "3333"}, [], "same answer"),
        ({"names": ["1", "2", "3", "n/a"]}, [], "Row 5's grade, 'n/a', is not a number"),
        ({"header": "points given"}, [], "--gold-column"),
        ({}, ["--pass-mark", "11"], "0 of the 80 texts pass"),
        ({}, ["--pass-mark", "nan"], "not on the scale"),
        ({"names": "FCBA"}, ["--pass-mark", "C"], "--order"),
    ],
)
def test_refusals_say_why(crowdqa, file, options, reason):
    write(**file)
    with pytest.raises(SystemExit, match=reason):
        crowdqa("grade", "train.csv", "test.csv", *options)


@pytest.mark.parametrize("name", ["train.csv", "objects.npz", "one.npy"])
def test_only_a_saved_model_loads(crowdqa, name):
    write()
    np.savez("objects.npz", names=np.array([{}], object))
    np.save("one.npy", np.zeros(3))
    with pytest.raises(SystemExit, match="not a model"):
        crowdqa("grade", "--load", name, "test.csv")


@pytest.mark.parametrize(
    ("kind", "first"),
    [
        ("ranker", ["080", "1", "-0.3345", "33", ""]),
        ("classifier", ["080", "fail", "-4.2293", "", "0.9856"]),
    ],
)
def test_a_model_that_an_earlier_release_saved_grades_as_it_did_then(crowdqa, kind, first):
    write()
    saved = Path(__file__).with_name(f"text-model-1-{kind}.npz")
    Path("test.csv").write_text("\n".join(Path("test.csv").read_text().splitlines()[:41]))
    assert list(table(crowdqa("grade", "--load", saved, "test.csv"))[0].values())[:5] == first
    assert table(crowdqa("classify", saved, "test.csv"))[0]["label"] == first[1]
