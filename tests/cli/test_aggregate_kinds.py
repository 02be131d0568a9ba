import csv
import io
import json
from pathlib import Path

import pytest


def write(*labels, name="labels.csv"):
    """Each argument has one task's labels, from workers w0, w1 and so on."""
    rows = [(f"t{t}", f"w{w}", one) for t, own in enumerate(labels) for w, one in enumerate(own)]
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("task", "worker", "label"), *rows])
    return name


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def multi(crowdqa):
    return lambda *given: table(crowdqa("aggregate", "--kind", "multi", *given))


@pytest.fixture
def rating(crowdqa):
    return lambda *given: table(crowdqa("aggregate", "--kind", "rating", *given))


def test_picks_are_joined_and_an_empty_label_means_none(multi):
    found = multi(write(["dog|cat", "Cat | dog", '["cat", "dog"]'], ["", "", "cat"], ["cat"] * 3))
    assert [(row["label"], row["labels"]) for row in found] == [
        ("cat|dog", "3"),
        ("", "3"),
        ("cat", "3"),
    ]
    assert float(found[1]["confidence"]) > 0.5
    assert json.loads(found[0]["posterior"]).keys() == {"cat", "dog"}


def test_json_lists_are_picks(multi):
    given = [{"task": t, "worker": w, "label": ["b", "a"][:t]} for t in range(3) for w in "xyz"]
    Path("labels.jsonl").write_text("\n".join(map(json.dumps, given)))
    assert [row["label"] for row in multi("labels.jsonl")] == ["", "b", "a|b"]


def test_gold_and_limits_on_picks(multi):
    path = write(["a|b", "a|b", "a"], ["a", "a", "a"], ["", "", "b"])
    assert [row["label"] for row in multi(path, "--least", 1, "--most", 1)] == ["a", "a", "b"]
    Path("gold.csv").write_text("task,label\nt1,\nt2,B|A\n")
    found = multi(path, "--gold", "gold.csv", "--workers", "workers.csv")
    assert [(row["label"], row["confidence"]) for row in found[1:]] == [("", "1.0"), ("a|b", "1.0")]
    assert [row["labels"] for row in table(Path("workers.csv").read_text())] == ["3"] * 3


def test_another_separator_is_found_and_can_be_overruled(multi):
    path = write(["a"] * 3, ["b"] * 3, ["a; b"] * 3)
    assert [row["label"] for row in multi(path)] == ["a", "b", "a|b"]
    assert [row["label"] for row in multi(path, "--separator", ";")] == ["a", "b", "a|b"]
    assert multi(path, "--separator", "/")[2]["label"] == "a; b"


def test_a_few_whole_numbers_are_ordered_choices(rating):
    found = rating(write([1, 1, 2], [5, 5, "5.0"], [4, 4, 5]))
    assert [row["label"] for row in found] == ["1", "5", "4"]
    assert list(json.loads(found[0]["posterior"])) == ["1", "2", "3", "4", "5"]
    assert all(1 <= float(r["low"]) < float(r["score"]) < float(r["high"]) <= 5 for r in found)


def test_other_numbers_are_a_slider(rating):
    found = rating(write([-80, "−70", "-75,5"], [10, 25, 12], [90, 100, 95]))
    assert [float(row["score"]) for row in found] == pytest.approx([-75, 16, 95], abs=8)
    assert found[0]["posterior"] == ""


@pytest.mark.parametrize("value", ["3", "0.5"])
def test_constant_ratings(rating, value):
    found = rating(write([value] * 3, [value] * 3))
    assert {(row["label"], float(row["score"])) for row in found} == {(value, float(value))}


def test_words_take_their_order_from_an_option(rating):
    found = rating(write(["good", "Good", "ok"], ["bad"] * 3), "--order", "bad, ok, good")
    assert [(row["label"], round(float(row["score"]))) for row in found] == [
        ("good", 3),
        ("bad", 1),
    ]


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        ("good", [], "Row 3 has the label 'good', which is not a number.*--order"),
        ("inf", [], "Row 3 .* not a number"),
        ("1e999", [], "Row 3 .* not a number"),
        ("1,500", [], "Row 3 .* thousands or decimals"),
        ("3", ["--order", "1,2"], "Row 3 .* not in --order"),
        ("11", ["--scale", 0, 10], "Row 3 .* outside --scale 0 10"),
        ("2", ["--scale", 5, 0], "low end under its high end"),
    ],
)
def test_a_bad_rating_is_named(rating, label, options, message):
    with pytest.raises(SystemExit, match=message):
        rating(write([1, label]), *options)


@pytest.mark.parametrize("option", [["--quiz"], ["--model", "paper"], ["--order", "a,b"]])
def test_another_kinds_option_is_refused(multi, capfd, option):
    with pytest.raises(SystemExit):
        multi(write(["a"]), *option)
    assert f"{option[0]} needs --kind" in capfd.readouterr().err


def test_boxes_are_merged_replayed_and_joined_by_a_models(crowdqa):
    cat, dog = ({"x": x, "y": 0, "width": 50, "height": 50, "label": "pet"} for x in (0, 200))
    both, moved = json.dumps([cat, dog]), json.dumps([cat | {"x": 3}])
    labels = write(*[[both, both, moved]] * 12)
    (merged, *_) = table(crowdqa("aggregate", labels, "--kind", "boxes"))
    assert [round(box["x"], -1) for box in json.loads(merged["label"])] == [0, 200]
    assert [box["labels"] for box in json.loads(merged["regions"])] == [3, 2]

    with Path("said.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("task", "label"), *((f"t{n}", both) for n in range(13))])
    rows = table(crowdqa("aggregate", labels, "--kind", "boxes", "--predictions", "said.csv"))
    assert (json.loads(rows[-1]["label"]), rows[-1]["rests_on"]) == ([cat, dog], "models")
    options = "--kind", "boxes", "--truth", "said.csv", "--policy", "project", "--json"
    assert json.loads(crowdqa("replay", labels, *options))["f1"] > 0.9
