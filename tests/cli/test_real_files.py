"""Files in the shapes that people publish, through the commands."""

import csv
import io
from pathlib import Path

import pyarrow.parquet as pq
import pytest

SHEET = "student,Q1,Q2,Q3\nann,B,D,A\nbo,B,C,A\ncy,A,D,C\n"


@pytest.fixture
def run(crowdqa):
    """Writes each keyword's text to a file of that name, and gives one column of the result."""

    def run(command, column, **files):
        for name, text in files.items():
            Path(f"{name}.csv").write_text(text)
        return [row[column] for row in csv.DictReader(io.StringIO(crowdqa(*command.split())))]

    return run


def test_a_file_with_no_header(run):
    command, rows = "aggregate a.csv --model majority", "w1,t1,owl\nw2,t1,fox\nw3,t1,owl\n"
    with pytest.raises(SystemExit, match="--no-header"):
        run(command, "label", a=rows)
    command += " --no-header --worker-column 1 --task-column 2 --label-column 3"
    assert (run(command, "label"), run(command, "labels")) == (["owl"], ["3"])


def test_the_advice_on_missing_marks_works_for_a_dash(run):
    rows = "task,worker,label\n1,a,-\n1,b,NA\n1,c,NA\n1,d,owl\n"
    assert run("aggregate a.csv --model majority --missing=-,NA", "label", a=rows) == ["owl"]


def test_a_gold_file_with_marks_or_odd_answers(run, monkeypatch):
    notes = []
    monkeypatch.setattr("crowdqa.cli.files.note", notes.append)
    files = {
        "a": "task,worker,label\n1,a,owl\n1,b,owl\n1,c,NA\n2,a,fox\n",
        "g": "task,label\n1,NA\n2,hare\n",
    }
    command = "aggregate a.csv --model majority --gold g.csv"
    assert run(command, "label", **files) == ["owl", "hare"]
    assert "g.csv: It is used as gold, but no worker ever gave 'hare'." in notes


def test_parquet_out(crowdqa):
    Path("a.csv").write_text("task,worker,label\n007,a,owl\n")
    crowdqa("aggregate", "a.csv", "--model", "majority", "-o", "out.parquet")
    [row] = pq.read_table("out.parquet").to_pylist()
    assert (row["task"], row["label"], row["labels"]) == ("007", "owl", 1)


def test_a_key_in_the_sheet(run):
    assert run("score s.csv", "score", s=SHEET + "KEY,B,C,C\n") == ["1", "2", "1"]


@pytest.mark.parametrize("key", ["Q1,Q2,Q3\nB,D,A\n", "b\nd\na\n", "1,B\n2,D\n3,A\n"])
def test_a_key_in_its_own_file(run, key):
    assert run("score s.csv --key k.csv", "score", s=SHEET, k=key) == ["3", "2", "1"]


@pytest.mark.parametrize(
    ("key", "advice", "options"),
    [
        (
            "question,right,topic\nQ1,B,a\nQ2,D,a\nQ3,A,b\n",
            "gold-column=right",
            "--gold-column right",
        ),
        ("question,right,topic\nQ1,B,a\nQ2,D,a\nQ3,A,b\n", "gold-column=right", "--gold-column 2"),
        (
            "task_id,task_key,gold\n1,Q1,B\n1,Q2,D\n1,Q3,A\n",
            "--key-option task-column=task_key",
            "--key-option task-column=task_key",
        ),
    ],
)
def test_advice_about_the_key_reaches_the_key(run, key, advice, options):
    with pytest.raises(SystemExit, match=rf"(?s)k\.csv: .*{advice}"):
        run("score s.csv --key k.csv", "score", s=SHEET, k=key)
    assert run(f"score s.csv --key k.csv {options}", "score") == ["3", "2", "1"]


def test_gold_column_still_reaches_the_sheet(run):
    sheet = "task,worker,label,right\nQ1,ann,B,B\nQ2,ann,C,\n"
    command = "score s.csv --key k.csv --gold-column right"
    assert run(command, "score", s=sheet, k="task,label\nQ2,D\n") == ["1"]
    with pytest.raises(SystemExit, match="'wrong', given as the gold, does not name one column"):
        run("score s.csv --key k.csv --gold-column wrong", "score")
