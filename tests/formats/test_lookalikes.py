"""Files that look like another shape than they are, and shapes that are easily missed."""

import pytest

from crowdqa.formats import FormatError


@pytest.mark.parametrize(
    "text",
    [
        'task,worker,label,place\n1,"Lee, Kim",owl,"Austin, TX"\n2,"Ray, Al",fox,"Reno, NV"\n',
        'task,worker,label\n1,"Lee, Kim","Yes, clearly"\n2,"Ray, Al","No, never"\n',
        "task,worker,label,timestamp\n1,Ana de Paz,owl,3 Jan 2024\n2,Jan de Wit,fox,4 Jan 2024\n",
        "task,worker,label\n1,team/ann,bird/owl\n2,team/bo,beast/fox\n",
        "task,worker,label,StartDate,EndDate,ResponseId\n1,a,x,2020,2020,R1\n2,b,y,2020,2020,R2\n",
    ],
)
def test_an_ordinary_long_file_stays_one(votes, text):
    assert [task for task, *_ in votes(text)] == ["1", "2"]


def test_lists_in_a_file_of_tasks_are_no_labels(load):
    text = 'id,text,reviewers,files\n1,One,"ann,bo","a.py,b.py"\n2,Two,cy,c.py\n'
    assert not load(text, None).labels


@pytest.mark.parametrize(
    ("headers", "workers", "labels"),
    [
        ("workers,labels", "('a', 'b', 'c')", "('owl', 'owl', 'fox')"),
        ("workers,labels", "{a,b,c}", "{owl,owl,fox}"),
        ("workers,labels", 'c(""a"", ""b"", ""c"")', 'c(""owl"", ""owl"", ""fox"")'),
        ("annotators,labels", "a b c", "owl owl fox"),
        ("worker,label", "a/b/c", "owl/owl/fox"),
        ("worker,label", "a, b, c", "owl, owl, fox"),
    ],
)
def test_lists_as_other_programs_write_them(votes, headers, workers, labels):
    found = votes(f'id,{headers}\n1,"{workers}","{labels}"\n')
    assert found == [("1", "a", "owl"), ("1", "b", "owl"), ("1", "c", "fox")]


def test_one_short_list_is_refused(load):
    with pytest.raises(FormatError, match="Row 3 lists 3 workers but 2 labels"):
        load('id,worker,label\n1,"a,b,c","owl,owl,fox"\n2,"a,b,c","fox,fox"\n')


def with_gold(header, gold):
    rows = (f"t{n},{name},{int(n < 6)},{gold(n)}\n" for n in range(20) for name in "ab")
    return f"task,worker,label,{header}\n" + "".join(rows)


def test_a_flag_beside_binary_labels_is_a_question(load):
    with pytest.raises(FormatError, match="overrules 5 of the 6 tasks"):
        load(with_gold("gold", lambda n: int(n == 0)))
    assert load(with_gold("gold", lambda n: int(n < 5))).tasks["t5"].gold == "0"


@pytest.mark.parametrize("mark", ["-1", "None", "?"])
def test_gold_that_marks_a_gap_is_none(load, mark):
    found = load(with_gold("gold", lambda n: mark if n > 15 else int(n < 6)))
    assert (found.tasks["t19"].gold, found.tasks["t0"].gold, len(found.notes)) == ("", "1", 1)


def test_gold_outside_every_label_is_a_question(load):
    with pytest.raises(FormatError, match="no worker ever gave '9'"):
        load(with_gold("gold", lambda n: 9 if n > 15 else int(n < 6)))
    once = with_gold("gold", lambda n: 9 if n == 19 else int(n < 6))
    [way] = load(once).ways.values()
    assert load(once, **way).tasks["t19"].gold == ""


@pytest.mark.parametrize("first", ["t1,ann,question", "apple,ann,fruit"])
def test_naming_columns_by_number_never_drops_a_row_silently(load, first):
    text, by_number = (
        f"{first}\nleek,bo,veg\nleek,cy,veg\n",
        {"task_column": "1", "worker_column": "2", "label_column": "3"},
    )
    assert "--no-header" in load(text, **by_number).notes[0]


def test_a_stated_layout_reads_headers_that_look_like_data(votes):
    assert len(votes("Pupil,1,2,3\nann,1,2,3\nbo,2,2,1\n", layout="workers-in-rows")) == 6


def test_crosses_are_ticks(votes):
    text = "task,worker,owl,fox\nt1,a,x,\nt2,a,,X\n"
    assert votes(text) == [("t1", "a", "owl"), ("t2", "a", "fox")]


def test_a_page_about_a_video_is_no_video(load):
    text = "id,text,video_url\n1,A comment,https://example.invalid/watch?v=1\n"
    assert load(text, "tasks").tasks["1"].extra == {
        "video_url": "https://example.invalid/watch?v=1"
    }
    assert load(text.replace("watch", "a.mp4"), "tasks").tasks["1"].video


@pytest.mark.parametrize(
    ("text", "expect"),
    [
        ("Item,Key,Category\nQ1,B,sums\nQ2,D,sums\n", "gold"),
        ("Item,Solution,Class\nQ1,B,sums\nQ2,D,sums\n", "gold"),
        ("question,key\nQ1,B\nQ2,D\n", None),
        ("B\nD\n", "gold"),
        ("student,Q1,Q2\nann,B,C\nKEY (v1),B,D\nPoints,1,2\n", None),
        ("student,Q1,Q2\nann,B,C\nModel answer,B,D\n", None),
    ],
)
def test_more_shapes_of_key(load, text, expect):
    found = load(text, expect, questions=["Q1", "Q2"])
    assert {key: task.gold for key, task in found.tasks.items()} == {"Q1": "B", "Q2": "D"}
    assert set(found.labels.worker) <= {"ann"}
