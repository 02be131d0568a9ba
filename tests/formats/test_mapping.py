"""What holds for every mapping: it says all, it can be given back, and its advice works."""

import csv
import io
import json
import random

import pytest

from crowdqa.formats import FormatError, Mapping, Options, QuestionRecord, inspect, read
from crowdqa.formats.mapping import HOLDS, LAYOUTS, ROLES

ANIMAL = QuestionRecord("label", "choice", ("owl", "fox"))
TOPICS = QuestionRecord("topics", "multi", ("a", "b"))
STORED = {"t1": "It hoots.", "t2": "It digs."}
PROJECT = {
    "asked": [ANIMAL],
    "stored_texts": lambda keys: {k: STORED[k] for k in keys if k in STORED},
}
READERS = [
    {"expect": "labels"},
    {"expect": "labels", "kind": "multi"},
    {"expect": "gold", "questions": ["t1", "t2"]},
    {"asked": ()},
    PROJECT,
    {"asked": [ANIMAL, TOPICS]},
]
IDS, PEOPLE, WORDS = ["t1", "t2", "t3"], ["ann", "bo", "KEY"], ["owl", "fox", "Owl", "", "NA"]
PROSE, PICKS = ["It hoots at dusk.", "It has a red tail."], ["a|b", "a, b", "a;b", "[]", "a"]
COLUMNS = {
    **dict.fromkeys(["task", "id", "item1", "item2", "HITId", "_unit_id"], IDS),
    **dict.fromkeys(["worker", "user", "name", "worker1", "worker2", "model"], PEOPLE),
    **dict.fromkeys(["WorkerId", "_worker_id"], PEOPLE),
    **dict.fromkeys(["label", "category", "gold", "prediction", "label1", "label2"], WORDS),
    **dict.fromkeys(["ann", "bo", "Q1", "Q2", "mood", "Answer.mood", "mood_gold", ""], WORDS),
    **dict.fromkeys(["text", "prompt", "response", "comment", "Input.text"], PROSE),
    **dict.fromkeys(["topics", "gold.topics", "choices"], PICKS),
    **dict.fromkeys(["owl", "fox", "topics.a", "topics.b", "priority"], ("0", "1")),
    **dict.fromkeys(["confidence", "Timestamp"], ("0.5", "0.25")),
    "workers": ["ann;bo", "ann"],
    "labels": ["owl;owl", "fox"],
}


STARTS = ["task worker", "task", "id", "id text", "HITId WorkerId", "name"]


def random_files(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        more = rng.sample(list(COLUMNS), rng.randint(0, 4))
        headers = list(dict.fromkeys([*rng.choice(STARTS).split(), *more]))
        rows = [[rng.choice(COLUMNS[h]) for h in headers] for _ in range(rng.randint(1, 4))]
        csv.writer(file := io.StringIO()).writerows([headers, *rows])
        yield file.getvalue(), rng.choice(READERS), rng


def look(content, known, **options):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    known = known | ({"expect": options["expect"]} if "expect" in options else {})
    return inspect(stream, name="f.csv", options=Options.among(options), **known)


def records(dataset):
    return dataset.tasks, dataset.labels, dataset.questions, dataset.predictions


def check_advice(content, known):
    found = look(content, known)
    for said in [found.error] if found.error else found.dataset.notes:
        assert "--" not in said.cause
    for way in found.error.ways.values() if found.error else [{}]:
        settled = look(content, known, **way)
        assert not settled.error, (content, known, way)
        assert list(settled.mapping.columns) == settled.table.headers
        again = look(content, known, mapping=settled.mapping.as_text(), expect=None)
        assert not again.error, (content, known, way)
        assert records(again.dataset) == records(settled.dataset), (content, known, way)


def test_advice_always_works_and_a_mapping_gives_the_same_again():
    for content, known, _ in random_files(0, 300):
        check_advice(content, known)


def check_any_mapping(content, known, rng):
    names = look(content, known).table.headers
    columns = {
        name: {
            "role": rng.choice([*ROLES, *["task", "worker", "label", "gold"] * 4]),
            "question": rng.choice(["", "", "", "topics", "new"]),
            "number": rng.choice([None] * 6 + [1, 2]),
        }
        for name in rng.sample(names, rng.randint(0, len(names)))
    }
    holds, layout = rng.choice([None, *HOLDS]), rng.choice([None] * 4 + [*LAYOUTS])
    found = look(content, known, mapping={"holds": holds, "layout": layout, "columns": columns})
    if dataset := found.dataset:
        assert set(dataset.labels.task) <= dataset.tasks.keys()
        assert all([*dataset.tasks, *dataset.labels.worker])


def test_any_mapping_gives_records_or_a_refusal():
    for case in random_files(1, 200):
        check_any_mapping(*case)


def test_a_mapping_overrules_the_headers_and_an_option_overrules_the_mapping():
    content = "task,worker,label,mood\nt1,ann,owl,glad\n"
    mapping = {"columns": {"task": "worker", "worker": "task", "mood": "label", "gone": "ignore"}}
    labels = look(content, READERS[0], mapping=mapping).dataset.labels
    assert (labels.task, labels.worker, labels.label) == (["ann"], ["t1"], ["glad"])
    assert look(content, READERS[0], mapping=mapping, label_column="3").dataset.labels.label == [
        "owl"
    ]


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ('{"columns": {"task": "boss"}}', "role is one of"),
        ('{"colums": {}}', "wrong at 'colums'"),
        ('{"holds": "tasks"', "JSON"),
        ({"source_worker": "a\0"}, "NUL"),
        ({"columns": {"mood": "label"}}, "'mood', given as the label"),
        ({"holds": "tasks", "columns": {"task": "text", "label": "text"}}, "can't all be the text"),
    ],
)
def test_a_bad_mapping_is_refused(mapping, cause):
    with pytest.raises(FormatError, match=cause):
        read(io.BytesIO(b"task,worker,label\n1,a,x\n"), options=Options(mapping=mapping))


def test_a_refused_file_still_has_its_table_and_a_harmless_proposal():
    found = look("id,region\nt1,north\nt2,south\n", PROJECT)
    assert found.table.columns["region"] == ["north", "south"]
    assert found.mapping.by_role() == {"task": "id"}
    assert Mapping.parse(found.mapping.as_json()) == found.mapping


@pytest.mark.parametrize(
    ("content", "way"),
    [
        ("task,label,confidence\nt1,owl,0.9\n", {"expect": "predictions"}),
        ("id,guess\nt1,owl\nt2,fox\n", {"expect": "predictions"}),
        ("id,region\nt1,north\nt2,south\n", {"expect": "changes"}),
        ("id,region,country\nt1,north,uk\n", {"expect": "changes"}),
        ("id,prompt\nt1,Who?\nt2,Why?\n", {"text_column": "prompt"}),
        ("id,night,town\nt1,yes,no\nt2,no,yes\n", {"expect": "changes"}),
        ("id,text,category,user,rating\nn1,Hi,night,moth,5\n", {"expect": "tasks"}),
        ("id,text,judge,decision\nn1,A case,Roe,upheld\n", {"expect": "tasks"}),
        (
            "post_id,n,user,body,vote\n1,1,a,Hi,3\n1,2,b,Ho,4\n",
            {"expect": "tasks", "task_column": "n"},
        ),
    ],
)
def test_nothing_becomes_gold_a_worker_or_new_text_by_a_guess(content, way):
    assert way in look(content, PROJECT).error.ways.values()


@pytest.mark.parametrize(
    ("content", "holds"),
    [
        ("task,prediction\nt1,owl\n", "predictions"),
        ("task,owl,fox\nt1,0.25,0.75\n", "predictions"),
        ("id,text,category\nn1,Hi,night\n", "tasks"),
        ("id,prompt,response\nn1,Hi,How are you\nn2,Yo,What is up\n", "tasks"),
        ("id,review\nt1,It hoots.\nn1,It is new.\n", "tasks"),
        ("id,prompt\nt1,It hoots.\nt2,It digs deep.\n", "tasks"),
        ("task,ann,bo\nt1,owl,owl\nt2,hare,fox\n", "labels"),
        ("id,text,user,label\nt1,Hi,ann,owl\nt1,Hi,bo,fox\n", "labels"),
    ],
)
def test_what_is_plain_needs_no_telling(content, holds):
    assert look(content, PROJECT).dataset.mapping.holds == holds


def test_changes_are_only_for_tasks_that_exist():
    changed = look("id,region\nt1,north\n", PROJECT, expect="changes").dataset.tasks["t1"]
    assert (changed.text, changed.extra) == ("", {"region": "north"})
    assert "no task 't9'" in look("id,region\nt9,north\n", PROJECT, expect="changes").error.cause


@pytest.mark.parametrize("layout", [None, "tasks-in-rows"])
@pytest.mark.parametrize(
    ("content", "workers"),
    [
        ("n,label_gold,label_1,label_2,count_x,top\n1,x,x,x,2,x\n2,y,y,x,1,y\n", "label_1 label_2"),
        (
            "n,reply1,reply2,coder1,coder2\n0,A red fox,A barn owl,1,1\n1,A barn owl,A red fox,0,2",
            "coder1 coder2",
        ),
        ("id,text,Ann1,Ann2,topic\n1,Hi,x,y,art\n2,Ho,y,x,law\n", "Ann1 Ann2"),
        ("task,ann,bo,majority,length\n1,1,2,1,14\n2,3,3,3,3\n3,2,1,2,25\n", "ann bo"),
    ],
)
def test_columns_are_workers_only_if_their_values_are_alike(content, workers, layout):
    found = look(content, READERS[0], layout=layout).dataset
    assert set(found.labels.worker) == set(workers.split())


@pytest.mark.parametrize("rating", ["rating", "score", "is_safe"])
def test_what_was_judged_is_not_taken_for_the_label(rating):
    rows = (
        "1,a,An owl does so,4\n1,b,An owl does so,5\n2,a,A fox does not,1\n2,b,A fox does not,1\n"
    )
    ways = look(f"item,rater,response,{rating}\n{rows}", READERS[0]).error.ways
    assert next(iter(ways.values())) == {"label_column": rating}


@pytest.mark.parametrize("known", [READERS[1], {"asked": [QuestionRecord("label", "multi")]}])
@pytest.mark.parametrize("mark", ["|", ", ", ";", "#", "\n"])
@pytest.mark.parametrize(
    "layout",
    [
        "task,worker,label\n1,a,{0}\n1,b,{1}\n2,a,{2}\n2,b,{3}\n",
        "task,rater1,rater2\n1,{0},{1}\n2,{2},{3}\n",
        "Timestamp,Which?,What?\n1,{0},{1}\n2,{2},{3}\n",
        "task,worker1,label1,worker2,label2\n1,a,{0},b,{1}\n2,a,{2},b,{3}\n",
    ],
)
def test_picks_are_read_alike_in_every_layout(layout, mark, known):
    answers = [["owl", "fox"], ["hare"], ["hare", "fox"], ["fox", "owl", "hare"]]
    content = layout.format(*(f'"{mark.join(picks)}"' for picks in answers))
    assert look(content, known).dataset.labels.label == ["|".join(sorted(a)) for a in answers]


def test_a_comma_that_may_be_part_of_a_pick_is_asked_about():
    content = 'task,worker,label\n1,a,"Yes, clearly"\n1,b,"Yes, maybe"\n2,a,No\n'
    split, whole = look(content, READERS[1]).error.ways.values()
    assert look(content, READERS[1], **split).dataset.labels.label[0] == "Yes|clearly"
    assert look(content, READERS[1], **whole).dataset.labels.label[0] == "Yes, clearly"


SPAN = {"start": 0, "end": 2, "labels": ["verb"]}
FLAT = {"text": "Hi", "id": 1, "pet": "owl", "clue": [SPAN], "annotator": 1, "annotation_id": 1}
RESULTS = [
    {"from_name": "clue", "type": "labels", "value": SPAN},
    {"from_name": "pet", "type": "choices", "value": {"choices": ["owl"]}},
]


@pytest.mark.parametrize("options", [{}, {"label_column": "pet"}, {"expect": "tasks"}])
@pytest.mark.parametrize("known", [READERS[0], PROJECT])
@pytest.mark.parametrize(
    "task",
    [
        FLAT | {"lead_time": 2},
        {"id": 1, "data": {"text": "Hi"}, "annotations": [{"completed_by": 1, "result": RESULTS}]},
    ],
)
def test_label_studios_spans_are_never_dropped_without_a_note(task, known, options):
    found = look([task], known, **options).dataset
    is_read = any("clue" in answers for answers in found.labels.answers)
    assert is_read == (known is PROJECT and not options)
    assert is_read or found.labels.label == ([] if "expect" in options else ["owl"])
    assert is_read != any("'clue' was left out" in note for note in found.notes)


def test_label_studios_data_is_not_taken_for_answers():
    export = [{"shop": "a", "id": 1, "annotator": 1, "annotation_id": 1, "lead_time": 2}]
    assert "no answers" in look(export, READERS[0]).error.cause
    found = look(export, {"asked": ()}).dataset
    assert (len(found.labels), found.tasks["1"].extra) == (0, {"shop": "a"})


def test_advice_on_a_large_table_is_tried_on_its_top(monkeypatch):
    monkeypatch.setattr("crowdqa.formats.reader._CELLS_TRIED", 10)
    content = "task,worker,mood,spans\n" + "".join(f'{n},a,x,"[[0, 1]]"\n' for n in range(60))
    assert list(look(content, READERS[0]).error.ways.values()) == [{"label_column": "mood"}]
