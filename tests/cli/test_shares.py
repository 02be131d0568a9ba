import csv
import io
from pathlib import Path

import pytest

from crowdqa.cli import shares as command

# The results pass every task. In truth 4 in 5 of A's are good, and 2 in 5 of B's.
RESULTS = "task,label,confidence,system\n" + "".join(
    f"{system}{n},good,0.9,{system}\n" for system in "AB" for n in range(200)
)
CHECKS = "task,label\n" + "".join(
    f"{system}{n},{'good' if n % 5 < good else 'bad'}\n"
    for system, good in (("A", 4), ("B", 2))
    for n in range(50)
)


@pytest.fixture
def shares(tmp_path, capfd):
    def run(results, checks, *options, encoding="utf-8"):
        (one := tmp_path / "results.csv").write_text(results, encoding)
        (other := tmp_path / "checks.csv").write_text(checks, encoding)
        command.main([str(one), "--checks", str(other), *options])
        out, run.notes = capfd.readouterr()
        return {(row["group"], row["label"]): row for row in csv.DictReader(io.StringIO(out))}

    return run


def test_groups_are_corrected_and_compared(shares):
    rows = shares(RESULTS, CHECKS, "--by", "system")
    found = [float(rows[group, "good"]["share"]) for group in ("", "A", "B")]
    assert found == pytest.approx([0.6, 0.8, 0.4], abs=0.01)
    b = rows["B", "good"]
    assert (b["against"], b["more_checks"], b["checks"], b["tasks"]) == ("A", "0", "50", "200")
    assert float(b["difference_low"]) < -0.4 < float(b["difference_high"]) < 0
    assert "The share of 'good' is lower for 'B' than for 'A'." in shares.notes
    saved = (text.replace(",", ";") for text in (RESULTS, CHECKS.replace("good", "Good ")))
    assert shares(*saved, "--by", "System", encoding="utf-16") == rows


def test_a_column_that_looks_like_the_tasks_text_can_group_them(shares):
    results = RESULTS.replace("system", "prompt")
    assert shares(results, CHECKS, "--by", "prompt") == shares(RESULTS, CHECKS, "--by", "system")


def test_a_group_without_checks_is_left_empty(shares):
    row = shares(RESULTS + "C1,good,0.9,C\n", CHECKS, "--by", "system")["C", "good"]
    assert [row[name] for name in ("share", "counted", "difference")] == ["", "", ""]
    assert "none of their tasks was checked" in shares.notes


def test_pairs_get_win_rates_and_advice(shares):
    results = "task,label,confidence,left_item,right_item\n" + "".join(
        f"{n},left,0.9,new,old\n" for n in range(500)
    )
    checks = "task,label\n" + "".join(
        f"{n},{['left', 'right', 'tie', 'left'][n % 4]}\n" for n in range(20)
    )
    row = shares(results, checks)["", "new"]
    assert (row["measure"], float(row["share"])) == ("win_rate", pytest.approx(0.625, abs=0.01))
    assert f"may be a half. About {row['more_checks']} more checks" in shares.notes


def test_what_aggregate_writes_for_ratings_gets_a_mean(crowdqa):
    labels = "".join(f"{n},w{w},{n % 4 + 2}\n" for n in range(80) for w in range(2))
    Path("labels.csv").write_text("task,worker,label\n" + labels)
    Path("checks.csv").write_text("task,label\n" + "".join(f"{n},{n % 4 + 1}\n" for n in range(40)))
    crowdqa("aggregate", "labels.csv", "--kind", "rating", "-o", "results.csv")
    row = next(
        csv.DictReader(io.StringIO(crowdqa("shares", "results.csv", "--checks", "checks.csv")))
    )
    assert (row["measure"], float(row["counted"])) == ("mean", 3.5)
    assert float(row["low"]) < 2.5 < float(row["high"]) < 2.8


def test_each_pick_of_a_multi_select_gets_a_share(shares):
    results = "task,label,confidence\n1,cat|dog,0.9\n2,,0.8\n3,cat,0.7\n4,cat,0.6\n"
    rows = shares(results, "task,label\n1,Dog\n2,dog|cat\n3,\n4,dog\n")
    assert {label: row["share"] for (_, label), row in rows.items()} == {
        "cat": "0.25",
        "dog": "0.75",
    }


def test_results_that_already_hold_the_checks_are_not_taken_as_right(shares):
    answers = dict(line.split(",") for line in CHECKS.splitlines()[1:])
    keys = [line.partition(",")[0] for line in RESULTS.splitlines()[1:]]
    rows = (f"{key},{answers.get(key, 'good')},{1 if key in answers else 0.9}\n" for key in keys)
    row = shares("task,label,confidence\n" + "".join(rows), CHECKS)["", "good"]
    assert float(row["share"]) == pytest.approx(0.6, abs=0.01)
    assert "rest on the checks alone" in shares.notes


@pytest.mark.parametrize(
    ("checks", "options", "message"),
    [
        (CHECKS + "Z1,good\n", (), "1 of the 101 tasks in checks.csv are not among the results"),
        (CHECKS, ("--by", "model"), "The results have no column 'model'"),
        (CHECKS, ("--by", "system", "--against", "C"), "--against takes one of"),
        (CHECKS, ("--level", "95"), "level is a probability"),
    ],
)
def test_bad_input_is_named(shares, checks, options, message):
    with pytest.raises(SystemExit, match=message):
        shares(RESULTS, checks, *options)
