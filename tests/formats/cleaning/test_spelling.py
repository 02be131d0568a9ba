import pytest

from crowdqa.formats import FormatError
from crowdqa.kinds.spelling import match_choice

HEADER = "task,worker,label\n"


def one_task(*labels):
    return HEADER + "".join(f"1,w{n},{label}\n" for n, label in enumerate(labels))


@pytest.mark.parametrize(
    ("value", "choices", "expected"),
    [
        (" very\xa0 GOOD", ["Very good"], "Very good"),
        ("1.0", ["0", "1"], "1"),
        ("1", ["1.0", "1.5"], "1.0"),
        ("ｙｅｓ", ["yes"], "yes"),
        ("cafe\u0301", ["café"], "café"),
        ("b ", ["B", "b"], "b"),
        ("MB", ["Mb", "mb"], None),
        ("01", ["1"], None),
        ("1,000", ["1"], None),
        ("x²", ["x2"], None),
    ],
)
def test_match_choice(value, choices, expected):
    assert match_choice(value, choices) == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["cat", "Cat", "Cat", "CAT"], ["Cat"] * 4),
        (["1.0", "1.0", "1", "0.0"], ["1", "1", "1", "0"]),
        (["1.0", "1.5"], ["1.0", "1.5"]),
        (["Cat", "Cat."], ["Cat", "Cat."]),
    ],
)
def test_spellings_of_one_label_merge(load, labels, expected):
    assert load(one_task(*labels)).labels.label == expected


def test_labels_are_mapped_onto_choices_and_others_are_left(load):
    dataset = load(one_task("cat", "2.0", "dog", "DOG"), choices=["Cat", "2"])
    assert dataset.labels.label == ["Cat", "2", "dog", "DOG"]
    assert "'cat', first in row 2" in dataset.notes[0]


def test_a_tasks_own_choices_come_first(load):
    dataset = load("task,worker,label,choices\n1,a,polish,Polish|Czech\n2,a,Polish,polish|wax\n")
    assert dataset.labels.label == ["Polish", "polish"]


def test_case_that_workers_agree_on_needs_an_option(load):
    content = HEADER + "1,a,Mb\n1,b,Mb\n2,a,MB\n2,b,MB\n"
    with pytest.raises(FormatError, match="--case"):
        load(content)
    assert set(load(content, case="keep").labels.label) == {"Mb", "MB"}
    assert set(load(content, case="merge").labels.label) == {"Mb"}
    assert set(load(content, choices=["MB", "Mb"]).labels.label) == {"Mb", "MB"}


def test_workers_merge_unless_both_labelled_one_task(load):
    assert load(HEADER + "1,kim,x\n2,Kim,x\n").labels.worker == ["kim", "kim"]
    with pytest.raises(FormatError, match="--case"):
        load(HEADER + "1,kim,x\n1,Kim,y\n")


def test_task_ids_keep_their_case_unless_told(load):
    content = HEADER + "aB,a,x\nAb,b,x\n"
    assert list(load(content).tasks) == ["aB", "Ab"]
    assert "--case merge" in load(content).notes[0]
    assert list(load(content, case="merge").tasks) == ["aB"]


def test_ids_that_passed_through_a_float_are_whole_again(load, votes):
    assert votes(HEADER + "7.0,3.0,x\n7,4,x\n") == [("7", "3", "x"), ("7", "4", "x")]
    assert list(load(HEADER + "1.0,a,x\n1.1,a,x\n").tasks) == ["1.0", "1.1"]


@pytest.mark.parametrize(
    "rows",
    [
        "s1,C,A\ns2,C,A\ns3,C,A\ns4,C,c\ns5,C,c\n",
        "".join(f"s{n},C,{'c' if n < 2 else ''}\n" for n in range(20)),
    ],
    ids=["outvoted", "few"],
)
def test_a_few_letters_in_the_wrong_case_are_merged(load, rows):
    dataset = load("student,Q1,Q2\n" + rows)
    assert "c" not in dataset.labels.label
    assert "was read as 'C'" in dataset.notes[-1]


def test_a_respelling_of_gold_is_reported_once(load):
    dataset = load(
        "task,worker,label,gold\n" + "".join(f"{n},w,a,{'aA'[n > 3]}\n" for n in range(7))
    )
    assert [note for note in dataset.notes if "was read as" in note] == [
        "The gold 'A', first in row 6, was read as 'a'."
    ]
