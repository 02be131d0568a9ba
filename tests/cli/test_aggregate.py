import csv
import io
import os
import subprocess

import numpy as np
import pytest

from tests.stack.site import program

LABELS = "task,worker,label\n007,ann,NA\n007,bo,NA\n007,cy,café\n7,ann,café\n7,bo,café\n12,ann,\n"


@pytest.fixture(autouse=True)
def _labels(tmp_path):
    (tmp_path / "labels.csv").write_text(LABELS, encoding="utf-8")


def table(text):
    return {row["task"]: row for row in csv.DictReader(io.StringIO(text))}


@pytest.mark.parametrize("options", [[], ["--quiz"], ["--model", "paper"], ["--model", "majority"]])
def test_consensus_goes_to_standard_output(crowdqa, options):
    text = crowdqa("aggregate", "labels.csv", *options)
    assert text.startswith("task,label,confidence,labels,")
    rows = [(key, row["label"], row["labels"]) for key, row in table(text).items()]
    assert rows[:2] == [("007", "NA", "3"), ("7", "café", "2")]
    assert rows[2:] in ([], [("12", "", "0")])


def test_gold_and_output_files(crowdqa, tmp_path, read_rows):
    (tmp_path / "gold.csv").write_text("task,label\n007,Café \n", encoding="utf-8")
    assert (
        crowdqa(
            "aggregate", "labels.csv", "--gold", "gold.csv", "-o", "out.csv", "--workers", "w.csv"
        )
        == ""
    )
    first = read_rows(tmp_path / "out.csv")[0]
    assert (first["label"], float(first["confidence"])) == ("café", 1)
    ann, _, cy = (
        {k: float(v) for k, v in row.items() if k != "worker"}
        for row in read_rows(tmp_path / "w.csv")
    )
    assert ann["ability"] < cy["ability"]
    assert cy["ability_low"] < cy["ability"] < cy["ability_high"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv"),
        (["labels.csv", "--gold", "other.csv"], "answers none of"),
        (["labels.csv", "-o", "absent/out.csv"], "absent"),
    ],
)
def test_errors_are_plain(crowdqa, tmp_path, arguments, message):
    (tmp_path / "other.csv").write_text("task,label\nunknown,NA\n")
    with pytest.raises(SystemExit, match=f"crowdqa aggregate: .*{message}"):
        crowdqa("aggregate", *arguments)


def test_it_reads_a_pipe_in_any_locale_and_makes_no_database(tmp_path):
    environment = {
        **os.environ,
        "CROWDQA_DATA_DIR": str(tmp_path / "data"),
        "LC_ALL": "C",
        "PYTHONIOENCODING": "ascii",
    }
    done = subprocess.run(
        [program("crowdqa"), "aggregate", "-"],
        input=LABELS.encode(),
        capture_output=True,
        env=environment,
        check=True,
    )
    assert table(done.stdout.decode())["7"]["label"] == "café"
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("kind", "options", "least"),
    [
        ("crowd", ["--model", "paper"], 83.0),
        ("quiz", ["--model", "paper"], 82.0),
        ("crowd", [], 85.2),
        ("quiz", ["--quiz"], 86.0),
    ],
)
def test_accuracy_on_the_public_data(crowdqa, shared_data, read_rows, kind, options, least):
    means = []
    for folder in sorted((shared_data / kind).iterdir()):
        said = table(crowdqa("aggregate", folder / "labels.csv", *options))
        means.append(
            np.mean(
                [
                    said[row["task"]]["label"] == row["label"]
                    for row in read_rows(folder / "truth.csv")
                ]
            )
        )
    assert 100 * np.mean(means) >= least


def test_every_tools_export_gives_the_same_majority(crowdqa, shared_data):
    files = [path for path in (shared_data.parent / "imports").iterdir() if path.suffix != ".md"]
    assert files
    for path in files:
        rows = table(crowdqa("aggregate", path, "--model", "majority")).values()
        assert sorted((row["label"], row["labels"]) for row in rows) == [
            ("Angry", "3"),
            ("Happy", "3"),
            ("None", "2"),
        ]
