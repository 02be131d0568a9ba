import pytest

from crowdqa.formats import FormatError, limits

HEADER = "task,worker,label\n"


def test_repeats_count_once_and_the_last_answer_wins(load):
    dataset = load(HEADER + "1,a,x\n1,b,x\n1,a,y\n1,b,x\n1,a,\n")
    assert (dataset.labels.label, dataset.labels.row) == (["y", "x"], [4, 5])
    assert "'x' in row 2 and 'y' in row 4" in dataset.notes[0]
    assert "1 left out" in dataset.notes[1]


def test_notes_are_bounded(load):
    dataset = load(HEADER + "1,a,x\n1,a,y\n" * 100)
    assert len(dataset.notes) == limits.MAX_NOTES_OF_A_KIND + 1
    assert dataset.notes[-1].startswith("189 more")


def test_labels_may_bring_their_tasks(load):
    dataset = load(
        "task,worker,label,text,gold,source,browser,seconds\n"
        "1,a,x,Hello,,web,old,2.5\n1,b,x,Hello,x,web,new,\n2,,,Later,,app,,\n"
    )
    first, second = dataset.tasks.values()
    assert (first.text, first.gold, first.extra) == ("Hello", "x", {"source": "web"})
    assert second.text == "Later"
    assert dataset.labels.seconds == [2.5, None]


def test_a_task_column_beats_a_bare_id(load):
    assert load("id,task,worker,label\n9,1,a,x\n").mapping.having("task") == ["task"]


def test_text_identifies_a_task_with_no_id(votes):
    assert votes("text,worker,label\nHi,a,x\nHi ,b,y\n") == [("Hi", "a", "x"), ("Hi", "b", "y")]


def test_the_only_column_left_takes_the_missing_role(load):
    dataset = load("task,worker,mood,timestamp\n1,a,x,noon\n")
    assert dataset.labels.label == ["x"]
    assert "'mood'" in dataset.notes[0]


def test_options_name_columns_in_any_script(votes):
    named = {"task_column": "τι", "worker_column": "ποιος", "label_column": "Πώς"}
    assert votes("Μάιος\nΤι;Ποιος;Πώς\n1;a;x\n", **named) == [("1", "a", "x")]


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        ("task,worker,label,answer\n1,a,x,y\n", "--label-column"),
        ("task,worker,label,label\n1,a,x,y\n", "--label-column"),
        ("task,worker,mood,topic\n1,a,x,y\n", "--label-column"),
        ("task,worker,rater,label\n1,a,b,y\n", "--worker-column"),
        ("task,label,source\n1,x,web\n", "--worker-column"),
        ("id,text,worker,label\n1,Hi,a,x\n2,Hi,b,x\n", "--task-column"),
        (HEADER + "1,a,x\n,b,x\n", "Row 3 .*--task-column"),
        (HEADER + "1,,x\n", "Row 2 .*--worker-column"),
        ("1,a,x\n1,b,x\n", "--task-column"),
    ],
)
def test_ambiguity_is_refused_with_the_option_and_the_headers(load, content, flag):
    with pytest.raises(FormatError, match=f"(?s){flag}") as refusal:
        load(content)
    assert "Headers found: '" in refusal.value.cause


def test_an_option_must_name_a_column(load):
    with pytest.raises(FormatError, match=r"'mood', given as the label.*--label-column"):
        load(HEADER + "1,a,x\n", label_column="mood")
