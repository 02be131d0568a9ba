import csv
import io
import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from crowdqa.cli import rank as command

HEADER = "worker,left,right,label\n"
ROWS = "".join(f"w{w},Ann,Bo,Ann\nw{w},Cy,Bo,Bo\nw{w},Cy,Ann,Ann\n" for w in range(4))


@pytest.fixture
def rank(crowdqa):
    def run(text, *options, encoding="utf-8"):
        Path("pairs.csv").write_text(text, encoding)
        return list(csv.DictReader(io.StringIO(crowdqa("rank", "pairs.csv", *options))))

    return run


def test_items_come_best_first_with_intervals(rank):
    found = rank(HEADER + ROWS + "w9,Bo,Cy,tie\n")
    assert list(found[0])[:5] == ["item", "score", "low", "high", "rank"]
    assert [(row["item"], row["rank"], row["comparisons"]) for row in found] == [
        ("Ann", "1", "8"),
        ("Bo", "2", "9"),
        ("Cy", "3", "9"),
    ]
    assert all(float(row["low"]) < float(row["score"]) < float(row["high"]) for row in found)


def test_other_layouts_give_the_same_ranking(rank, crowdqa):
    expected = rank(HEADER + ROWS)
    by_side = ROWS.replace("Bo,Ann", "Bo,model_a").replace("Bo,Bo", "Bo,Right")
    assert rank("judge,model_a,model_b,winner\n" + by_side) == expected
    assert rank(("Title\n" + HEADER + ROWS).replace(",", ";"), encoding="utf-16") == expected
    columns = ("--worker-column", 1, "--left-column", 2, "--right-column", 3, "--label-column", 4)
    assert rank(ROWS, "--no-header", *columns) == expected
    with ZipFile("pairs.zip", "w") as archive:
        archive.writestr("a.json", json.dumps(list(csv.DictReader(io.StringIO(HEADER + ROWS)))))
    assert list(csv.DictReader(io.StringIO(crowdqa("rank", "pairs.zip")))) == expected


def test_what_is_left_out_or_unlinked_gets_a_note(tmp_path, capfd):
    (path := tmp_path / "pairs.csv").write_text(HEADER + "w,a,b,a\nw,x,y,y\nw,a,x,\nw,a,a,a\n")
    command.main([str(path)])
    notes = capfd.readouterr().err
    assert "Row 4 has no label" in notes
    assert "Row 5 sets 'a' against itself" in notes
    assert "2 groups" in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "w,a,b,a\nw,a,b,c\n", "Row 3 has the label 'c', which is neither 'a' nor 'b'"),
        (HEADER + "w,a,,a\n", "Row 2 has a label but no right item"),
        (HEADER + "w,a,b,a\nw,A,b,b\n", "differ only in letter case"),
        (HEADER, "No comparisons"),
        ("worker,one,other,label\nw,a,b,a\n", "--left-column"),
    ],
)
def test_bad_input_is_named(rank, text, message):
    with pytest.raises(SystemExit, match=message):
        rank(text)


def test_sides_matter_only_if_they_are_said_to_be_as_shown(rank):
    winner_first = ROWS.replace("Cy,Bo,Bo", "Bo,Cy,Bo").replace("Cy,Ann,Ann", "Ann,Cy,Ann")
    assert rank(HEADER + winner_first) == rank(HEADER + ROWS)
    as_listed, as_shown = (rank(HEADER + winner_first, *flag) for flag in ((), ("--as-shown",)))
    assert float(as_shown[0]["score"]) < float(as_listed[0]["score"])


def games(header, left, tie, right):
    """Ann beats Bo from either side, and Bo and Cy are level."""
    rows = f"w,Ann,Bo,{left}\nv,Bo,Ann,{right}\nw,Bo,Cy,{tie}\nv,Ann,Cy,{left}\n"
    return f"worker,model_a,model_b,{header}\n{rows}"


@pytest.mark.parametrize(
    ("written", "options"),
    [
        (("label", "a-is-better", "About the same", "B is a little better than A"), ()),
        (("label", "[[A>>B]]", "A=B", "Response 1 is much worse"), ()),
        (("label", "Ann is better", "both bad", "Strongly prefer Ann"), ()),
        (("preference", -3, 0, 1), ()),
        (("winner", 1, 1.5, 2), ()),
        (("a_wins", 1, 0.5, 0), ()),
        (("winner", 1, 0, 2), ("--outcomes=1,2,0",)),
        (("label", 1, 0, -1), ("--outcomes=1,-1",)),
        (("score_a,score_b", "8,7.5", "3,3", "2,10"), ()),
        (("winner_model_a,winner_model_b,winner_tie", "1,0,0", "0,0,1", "0,1,0"), ()),
    ],
)
def test_graded_and_numeric_outcomes_count_as_wins_and_ties(rank, written, options):
    assert rank(games(*written), *options) == rank(games("label", "left", "tie", "right"))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (("label", 0, 0, 1), "--outcomes=0,1 if 0 favours the left item, or --outcomes=1,0"),
        (("margin", 3, 0, -2), "--outcomes=3,-3 if it favours the right"),
        (("label", "A is not better", "tie", "right"), "Row 2 has the label"),
    ],
)
def test_an_outcome_that_could_mean_either_side_is_refused(rank, written, message):
    with pytest.raises(SystemExit, match=message):
        rank(games(*written))
