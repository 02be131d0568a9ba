import csv
import json
import shlex
from importlib import import_module
from pathlib import Path

import pytest

MISREAD = Path(__file__).resolve().parents[3] / "shared" / "misread"
CASES = json.loads((MISREAD / "cases.json").read_text()) if MISREAD.exists() else []


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("l.csv").write_text("pic,who,said\np1,ann,owl\np1,bo,owl\np2,ann,fox\np3,bo,fox\n")


def run(command, *arguments):
    import_module(f"crowdqa.cli.{command}").main(list(arguments))


def column(name, *words):
    run(*words, "-o", str(out := Path("out.csv").resolve()))
    with out.open(encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file)]


def advice(*words):
    """Gives the options on each line of a refusal's advice."""
    with pytest.raises(SystemExit) as refusal:
        run(*words)
    lines = str(refusal.value).partition("options that fit:\n")[2].splitlines()
    return [shlex.split("--" + line.partition(": --")[2]) for line in lines]


def test_a_printed_mapping_can_be_corrected_and_given_back(capfd):
    run("inspect", "l.csv", "--task-column", "pic", "--worker-column", "who")
    mapping = json.loads(capfd.readouterr().out)
    assert [one["role"] for one in mapping["columns"].values()] == ["task", "worker", "label"]
    mapping["columns"] |= {"pic": "worker", "who": "task"}
    Path("m.json").write_text(json.dumps(mapping), encoding="utf-8-sig")
    words = ["aggregate", "l.csv", "--model", "majority", "--mapping", "m.json"]
    assert column("task", *words) == ["ann", "bo"]
    amended = '{"columns": {"pic": "task", "who": "worker"}}'
    assert column("task", *words, "--mapping", amended) == ["p1", "p2", "p3"]


def test_a_refused_file_is_inspected_as_far_as_it_goes(capfd):
    Path("g.csv").write_text("task,label\np1,owl\n")
    assert ["--as", "gold"] in advice("inspect", "g.csv")
    assert json.loads(capfd.readouterr().out)["columns"]["task"] == {"role": "task"}


def test_every_line_of_advice_works_as_it_is_printed():
    words = ["aggregate", "l.csv", "--model", "majority"]
    results = [column("label", *words, *options) for options in advice(*words)]
    assert ["owl", "fox", "fox"] in results


def test_advice_on_a_second_file_is_in_its_own_options():
    Path("g.csv").write_text("task,the expert's,other\np1,fox,owl\n")
    words = ["aggregate", "l.csv", "--model", "majority", "--gold", "g.csv"]
    words += ["--task-column", "pic", "--worker-column", "who"]
    assert [column("label", *words, *way)[0] for way in advice(*words)] == ["fox", "owl"]
    own = 'mapping={"columns": {"the expert\'s": "gold"}}'
    assert column("label", *words, "--gold-option", own)[0] == "fox"


def test_rank_takes_a_mapping(capfd):
    Path("c.csv").write_text("one,two,won\na,b,b\n")
    named = '{"holds": "comparisons", "columns": {"one": "left", "two": "right"}}'
    run("inspect", "c.csv", "--mapping", named)
    Path("m.json").write_text(capfd.readouterr().out)
    assert column("item", "rank", "c.csv", "--mapping", "m.json") == ["b", "a"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case["words"][1:]))
def test_files_that_were_once_misread(case):
    words = [str(MISREAD / word) if (MISREAD / word).exists() else word for word in case["words"]]
    try:
        assert sorted(column(case["column"], *words)) == case["right"]
    except SystemExit:
        assert case["may_refuse"]
