"""Following a refusal's advice gives the right result."""

import io

import pytest
from openpyxl import Workbook

from crowdqa.formats import FormatError
from crowdqa.formats.errors import flag_of

VOTES = [("t1", "a", "x"), ("t1", "b", "y")]
ROWS = "t1,a,x\nt1,b,y\n"
LONG = "task,worker,label\n" + ROWS
BY_NUMBER = {"task_column": "1", "worker_column": "2", "label_column": "3"}


def two_sheets():
    book, file = Workbook(), io.BytesIO()
    for title, text in (("Old", "task,worker,label\nt0,a,x"), ("New", LONG)):
        sheet = book.create_sheet(title)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(file)
    return file.getvalue()


# Each file, with the options that its refusal names, and any that a later refusal adds.
ADVICE = {
    "two labels": ("task,worker,label,answer\nt1,a,p,x\nt1,b,p,y\n", {"label_column": "answer"}),
    "twin headers": ("task,worker,label,label\nt1,a,p,x\nt1,b,p,y\n", {"label_column": "4"}),
    "no label": ("task,worker,mood,topic\nt1,a,x,p\nt1,b,y,p\n", {"label_column": "mood"}),
    "no worker": ("task,who,label\n" + ROWS, {"worker_column": "who"}),
    "two workers": ("task,worker,label,rater\nt1,a,x,k\nt1,b,y,k\n", {"worker_column": "worker"}),
    "no task": ("pic,worker,label,lot\nt1,a,x,1\nt1,b,y,2\n", {"task_column": "pic"}),
    "row numbers": ("id,text,worker,label\n1,t1,a,x\n2,t1,b,y\n", {"task_column": "text"}),
    "empty task": ("task,pic,worker,label\n,t1,a,x\n,t1,b,y\n", {"task_column": "pic"}),
    "empty worker": ("task,worker,who,label\nt1,,a,x\nt1,,b,y\n", {"worker_column": "who"}),
    "empty labels": ("task,worker,label,mood\nt1,a,,x\nt1,b,,y\n", {"label_column": "mood"}),
    "unknown headers": ("was,wer,wie\n" + ROWS, BY_NUMBER),
    "no header": (ROWS, {"no_header": "true"}, BY_NUMBER),
    "a header like data": ("t1,c,z\n" + ROWS, {"header_row": "1"}, BY_NUMBER),
    "workers' columns": ("task,a,b\nt1,x,y\n", {"layout": "tasks-in-rows"}),
    "tasks' columns": ("id,t1,u\na,x,\nb,y,\n", {"layout": "workers-in-rows"}),
    "separator": (LONG.replace(",", " "), {"delimiter": " "}),
    "sheets": (two_sheets(), {"sheet": "New"}),
    "case": (LONG + "t1,B,y\n", {"case": "merge"}),
    "clashing gold": ("task,worker,label,gold\nt1,a,x,x\nt1,b,y,y\n", {"no_gold": "true"}),
    "spans": (
        [{"task": t, "worker": w, "label": [[0, 1, "A"]], "mood": x} for t, w, x in VOTES],
        {"label_column": "mood"},
    ),
    "unnamed lists": ('task,who,label\nt1,"a,b,b","x,y,y"\n', {"worker_column": "who"}),
}


@pytest.mark.parametrize("case", ADVICE)
def test_advice_on_labels(votes, case):
    content, *steps = ADVICE[case]
    options = {}
    for step in steps:
        with pytest.raises(FormatError) as refusal:
            votes(content, **options)
        assert flag_of(next(iter(step))) in str(refusal.value)
        if len(step) == 1 and refusal.value.ways:
            assert any(step.items() <= way.items() for way in refusal.value.ways.values())
        options |= step
    assert votes(content, **options) == VOTES


@pytest.mark.parametrize(
    ("content", "expect", "option", "task"),
    [
        ("id,premise,claim\n1,p,c\n", "tasks", {"text_column": "claim"}, ("1", "c", "")),
        ("id,n,text\n1,8,Hi\n1,9,Ho\n", "tasks", {"task_column": "n"}, ("8", "Hi", "")),
        ("id,n,text\n,8,Hi\n", "tasks", {"task_column": "n"}, ("8", "Hi", "")),
        ("task,right,topic\n1,B,sums\n", "gold", {"gold_column": "right"}, ("1", "", "B")),
        ("task,gold,right\n1,,B\n", "gold", {"gold_column": "right"}, ("1", "", "B")),
        ("text,label\nHi,x\n", None, {"gold_column": "label"}, ("Hi", "Hi", "x")),
    ],
)
def test_advice_on_tasks_and_gold(load, content, expect, option, task):
    with pytest.raises(FormatError, match=flag_of(*option)):
        load(content, expect)
    first = next(iter(load(content, expect, **option).tasks.values()))
    assert (first.key, first.text, first.gold) == task


def test_advice_on_encoding(votes):
    content = LONG.replace("x", "é").encode("cp1252")
    with pytest.raises(FormatError, match="--encoding"):
        votes(content, encoding="utf-8")
    assert votes(content, encoding="cp1252")[0] == ("t1", "a", "é")


def test_advice_on_tallies(votes):
    content = "task,a,b\n1,1,0\n2,0,1\n3,1,0\n"
    with pytest.raises(FormatError, match="--layout tasks-in-rows") as refusal:
        votes(content)
    [way] = refusal.value.ways.values()
    assert votes(content, **way)[:2] == [("1", "a", "1"), ("1", "b", "0")]


def test_other_columns_may_be_workers_or_details(load):
    content = "id,text,from,to\n1,Hi,en,fr\n2,Ho,fr,en\n"
    with pytest.raises(FormatError) as refusal:
        load(content, None)
    workers, details = (load(content, **{"expect": None} | w) for w in refusal.value.ways.values())
    assert set(workers.labels.worker) == {"from", "to"}
    assert (len(details.labels), details.tasks["1"].extra) == (0, {"from": "en", "to": "fr"})


@pytest.mark.parametrize("header", ["text,label", "id,label"])
def test_unsigned_labels_are_gold_or_labels_to_check(load, votes, header):
    content = f"{header}\nHi,x\n"
    with pytest.raises(FormatError, match="may hold gold") as refusal:
        load(content, None)
    as_gold, to_check, _ = ({"expect": None} | way for way in refusal.value.ways.values())
    dataset = load(content, **as_gold)
    assert (dataset.tasks["Hi"].gold, len(dataset.labels), dataset.ways) == ("x", 0, {})
    assert votes(content, **to_check) == [("Hi", "existing labels", "x")]
    assert votes(content, source_worker="model") == [("Hi", "model", "x")]
