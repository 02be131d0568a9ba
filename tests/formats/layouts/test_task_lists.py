import pytest

from crowdqa.formats import FormatError, TaskRecord


def test_every_field_of_a_task(load):
    dataset = load(
        'id,text,image_url,audio,choices,gold,lang\n1,Hi,p.png,s.wav,"[""A"",2]",a,en\n'
        "2,Ho,,,x | y,,\n",
        "tasks",
    )
    assert list(dataset.tasks.values()) == [
        TaskRecord("1", "Hi", "p.png", "s.wav", ("A", "2"), "A", {"lang": "en"}, row=2),
        TaskRecord("2", "Ho", choices=("x", "y"), row=3),
    ]


def test_a_derived_key_depends_only_on_the_content(load):
    first, second = "word " * 30 + "one", "word " * 30 + "two"
    keys = list(load(f"text\n{first}\n{second}\n", "tasks").tasks)
    assert len(keys) == 2
    assert list(load(f"lang,text\nen,{second}\n", "tasks").tasks) == keys[1:]


def test_one_wording_about_different_things_is_two_tasks(load):
    assert len(load("text,page\nSpam?,a\nSpam?,b\nSpam?,b\n", "tasks").tasks) == 2


@pytest.mark.parametrize("header", ["id,review", "id,task"])
def test_the_only_other_column_is_the_text(load, header):
    assert load(f"{header}\n1,Hi\n", "tasks").tasks["1"].text == "Hi"


def test_a_label_column_is_not_taken_for_gold(load):
    content = "id,text,label\n1,Hi,x\n"
    assert load(content, "tasks").tasks["1"].extra == {"label": "x"}
    assert load(content, "tasks", gold_column="label").tasks["1"].gold == "x"


@pytest.mark.parametrize("header", ["task,label", "id,gold", "question,answer", "item,truth"])
def test_gold(load, header):
    dataset = load(f"{header}\nq1,cat\n", "gold", choices=["Cat"])
    assert (dataset.tasks["q1"].gold, len(dataset.labels)) == ("Cat", 0)


@pytest.mark.parametrize(
    ("content", "labels", "gold"),
    [
        ("task,worker,label\n1,a,x\n", 1, ""),
        ("task,kim,lee\n1,x,x\n", 2, ""),
        ("task,gold\n1,x\n", 0, "x"),
        ("id,text,name,lang\n1,Hi,greeting,en\n", 0, ""),
    ],
)
def test_the_content_says_what_a_file_holds(load, content, labels, gold):
    dataset = load(content, None)
    assert (len(dataset.labels), dataset.tasks["1"].gold) == (labels, gold)


@pytest.mark.parametrize(
    ("content", "expect", "message"),
    [
        ("id,text\n1,Hi\n1,Ho\n", "tasks", "Rows 2 and 3"),
        ("id,text\n1,Hi\n,Ho\n", "tasks", "Row 3"),
        ("id,premise,claim\n1,a,b\n", "tasks", "--text-column"),
        ("task,label\n1,x\n1,y\n", "gold", "Row 3"),
        ("id,text\n1,Hi\n", "gold", "--gold-column"),
        ("id,text,label\n1,Hi,x\n", None, "--gold-column"),
        ("id,text,from,to\n1,Hi,en,fr\n2,Ho,fr,en\n", None, "--layout"),
    ],
)
def test_refusals(load, content, expect, message):
    with pytest.raises(FormatError, match=message):
        load(content, expect)


def test_an_empty_text_is_pointed_out(load):
    dataset = load("id,text,image,gold\nt1,,,owl\nt2,,2.png,fox\nt3,Hi,,\n", None)
    assert dataset.notes == ["Row 2: the text or image is empty, so task 't1' has nothing to show."]


def test_a_video_column_holds_links(load):
    assert load("id,video_url\n1,https://a.example/1\n", None).tasks["1"].video.endswith("/1")
    task = load("id,text,video\n1,Hi,My holiday\n", None).tasks["1"]
    assert (task.video, task.extra) == ("", {"video": "My holiday"})


@pytest.mark.parametrize(
    ("cells", "priorities"),
    [
        (["5", "", "-2.0"], [5, None, -2]),
        (["0", "99999999999"], [0, 2**31 - 1]),
        (["5", "high"], [None, None]),
        (["5", "0.5"], [None, None]),
    ],
)
def test_a_priority_column_of_whole_numbers(load, cells, priorities):
    rows = "".join(f"task {n},{cell}\n" for n, cell in enumerate(cells))
    tasks = load("text,Priority\n" + rows, None).tasks.values()
    assert [task.priority for task in tasks] == priorities
    assert [task.extra.get("Priority", "") for task in tasks] == cells


def test_a_priority_is_never_taken_for_the_text(load):
    task = load("id,priority\n1,5\n", None).tasks["1"]
    assert (task.text, task.priority) == ("", 5)
    assert load("id,priority,review\n1,5,Hi\n", None).tasks["1"].text == "Hi"
