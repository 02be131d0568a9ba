import gzip

import pytest

from crowdqa.formats import FormatError

CLEAN = "task,worker,label\n01,Zoë,NA\n1,Zoë,None\n1,kim,None\n"
VOTES = [("01", "Zoë", "NA"), ("1", "Zoë", "None"), ("1", "kim", "None")]
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "separator hint": "sep=:\n" + CLEAN.replace(",", ":"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces round quotes": CLEAN.replace("kim", '"kim"').replace(",", " , "),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "title": "Pilot\n\n" + CLEAN,
    "title as wide as the table": "Task,pilot,May\n" + CLEAN,
    "title with another separator": "Pilot, May, final\n" + CLEAN.replace(",", ";"),
    "total": CLEAN + "Total,,3\n",
    "underlined header": CLEAN.replace("label\n", "label\n---,---,---\n"),
    "full-width digits": CLEAN.replace("1,kim", "１,kim"),
    "joined twice": CLEAN + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "other headers": CLEAN.replace("task,worker,label", "Item ID,RATER,answer "),
    "russian headers": CLEAN.replace("task,worker,label", "Задание,Исполнитель,Ответ"),
    "gzip": gzip.compress(CLEAN.encode()),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_labels(votes, form):
    assert votes(SAVED[form]) == VOTES


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("cp1252", "très “bon”"),
        ("mac_roman", "café"),
        ("cp1250", "żółty mały Łódź"),
        ("cp1251", "Возможно да или нет"),
        ("cp932", "はい いいえ 不明"),
    ],
)
def test_another_encoding_is_offered_and_never_assumed(load, encoding, label):
    content = f"task,worker,label\n1,a,{label}\n".encode(encoding)
    with pytest.raises(FormatError, match="Line 2 is not valid UTF-8") as refusal:
        load(content)
    assert {"encoding": encoding} in refusal.value.ways.values()
    assert load(content, encoding=encoding).labels.label == [label]


def test_one_bad_byte_is_named_and_no_encoding_is_offered_that_would_garble_the_rest(load):
    with pytest.raises(FormatError, match=r"Line 5 is not valid UTF-8.*--encoding") as refusal:
        load(CLEAN.encode() + b"2,kim,caf\xe9\n")
    assert refusal.value.ways == {}


def test_options_replace_guesses(load):
    dataset = load(
        "task:worker:label\n1:a:ναι\n".encode("cp1253"), encoding="cp1253", delimiter=":"
    )
    assert (dataset.labels.label, dataset.notes) == (["ναι"], [])


def test_rows_are_numbered_as_in_a_spreadsheet(load):
    dataset = load('Pilot\n\ntask,worker,label,text\n1,a,x,"two\nlines"\n\n2,a,y,one\n')
    assert dataset.labels.row == [4, 6]


def test_a_quote_in_unquoted_tsv_is_a_character(load):
    dataset = load('id\ttext\n1\t"No" she said\n2\tfine\n', "tasks")
    assert [task.text for task in dataset.tasks.values()] == ['"No" she said', "fine"]


def test_a_single_column_is_not_split_at_commas(load):
    assert list(load("text\nYes, please\nNo, thanks\n", "tasks").tasks) == [
        "Yes, please",
        "No, thanks",
    ]


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("1,a,good,ish\n", "Row 2 has 'ish' under no header"),
        ('1,a,"x\n2,a,y"\n', "stray quote"),
        ("1,a,x\nSource: us\n", "Row 3 holds only 'Source: us'"),
    ],
)
def test_signs_of_damage_are_noted(load, rows, note):
    assert note in load("task,worker,label,\n" + rows).notes[0]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("task,worker,label\n", {}, "no rows"),
        (CLEAN + '2,kim,"open\n3,kim,x\n', {}, "Row 5 has a quote"),
        (CLEAN + "2,kim,good, I think\n", {}, "Row 5 has more cells"),
        (CLEAN + "2,kim,x\0\n", {}, "Line 5 holds a NUL"),
        (CLEAN.encode() + b"2,kim,caf\xe9\n", {"encoding": "UTF-8"}, "Line 5 is not valid UTF-8"),
        (CLEAN, {"encoding": "klingon"}, "--encoding"),
        (CLEAN + "2,kim,+2AA-\n", {"encoding": "utf-7"}, "--encoding"),
        (CLEAN, {"delimiter": "::"}, "--delimiter"),
        (CLEAN, {"layout": "round"}, "--layout"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "old or password-protected Excel"),
    ],
)
def test_refusals_name_the_cause(load, content, options, message):
    with pytest.raises(FormatError, match=message):
        load(content, **options)
