import pytest

from crowdqa.formats import FormatError, Options

LONG = "w1\tt1\towl\nw2\tt1\towl\nw3\tt1\tfox\n"
BY_NUMBER = {"worker_column": "1", "task_column": "2", "label_column": "3"}


def test_with_no_header_columns_go_by_number(load):
    labels = load(LONG, no_header=True, **BY_NUMBER).labels
    assert (labels.worker, labels.row) == (["w1", "w2", "w3"], [1, 2, 3])


def test_a_refusal_then_shows_the_first_row(load):
    with pytest.raises(FormatError, match=r"(?s)by number, as in 'w1', 't1', 'owl'.*--task-column"):
        load(LONG, no_header=True)


@pytest.mark.parametrize(
    "options",
    [{}, BY_NUMBER, {"worker_column": "w1", "task_column": "t1", "label_column": "owl"}],
)
def test_a_first_row_of_data_is_not_dropped(load, options):
    with pytest.raises(FormatError, match="Row 1 looks like data"):
        load(LONG, **options)


@pytest.mark.parametrize(
    "content",
    [
        "7,1,0\n8,1,1\n9,2,1\n",
        "ham\tSee you at noon\nspam\tYou have won a prize\nham\tOn my way\n",
        "kim,https://a.example/1.png,x\nlee,https://a.example/2.png,y\n",
        "w1,t1,question\nw2,t1,question\n",
    ],
)
def test_what_looks_like_data(load, content):
    with pytest.raises(FormatError, match="--no-header"):
        load(content, None)


def test_numbers_name_columns_under_a_header_too(votes):
    content = "wer,was,wie\n1,2,3\n2,2,3\n"
    assert votes(content, **BY_NUMBER) == [("2", "1", "3"), ("2", "2", "3")]


def test_workers_may_have_numbers_for_names(votes):
    content = "pic,101,205\n" + "".join(f"p{n},1,0\n" for n in range(4))
    assert votes(content, layout="tasks-in-rows")[0] == ("p0", "101", "1")


def test_a_header_that_counts_columns_is_kept_but_noted(load):
    dataset = load("0,1,2\n5,1,0\n6,1,1\n", task_column="1", worker_column="0", label_column="2")
    assert dataset.labels.worker == ["5", "6"]
    assert "Row 1 is data" in dataset.ways


@pytest.mark.parametrize(
    "lines",
    [
        ["the soup was cold", "warm bread", "fine tea"],
        ["Good, but cold", "Bad, and hot"],
        ['"No," she said', "yes; really", "tea"],
    ],
)
def test_a_text_file_is_a_task_on_each_line(load, lines):
    dataset = load("\r\n\r\n".join(lines), None, name="lines.txt")
    assert [task.text for task in dataset.tasks.values()] == lines


def test_a_text_file_may_have_a_header_or_be_a_table(load, votes):
    assert list(load("text\ntea\n", None, name="a.txt").tasks) == ["tea"]
    assert list(load("dish\ntea, hot\n", None, name="a.txt", header_row="1").tasks) == ["tea, hot"]
    assert len(votes(LONG, name="a.txt", no_header=True, **BY_NUMBER)) == 3


@pytest.mark.parametrize(
    ("first", "tasks"), [("the soup was cold", 3), ("review", 2), ("warm tea", 2)]
)
def test_one_column_under_an_unknown_header_leaves_the_question_open(load, first, tasks):
    content = f"{first}\nthe bread was warm\nfine tea\n"
    dataset = load(content, "tasks")
    assert len(dataset.tasks) == tasks
    assert repr(first) in dataset.notes[0]
    for caption, count in (("Row 1 is data", 3), ("Row 1 is the header", 2)):
        settled = load(content, "tasks", **dataset.ways[caption])
        assert (len(settled.tasks), settled.ways) == (count, {})


def test_a_flag_may_be_given_as_text():
    assert (Options(no_header="true").no_header, Options(no_header="false").no_header) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"no_header": "perhaps"}, "not 'perhaps'. See --no-header"),
        ({"header_row": "first"}, "a row's number"),
        ({"header_row": "9"}, "Row 9 is empty"),
        ({"header_row": "1", "no_header": True}, "not both"),
        ({"broken_media": "mend"}, "not 'mend'. See --broken-media"),
    ],
)
def test_bad_options(load, options, message):
    with pytest.raises(FormatError, match=message):
        load(LONG, **options)
