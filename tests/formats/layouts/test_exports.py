import csv
import io
import json

import pytest

from crowdqa.formats import WRITERS, FormatError


def annotation(worker, **controls):
    result = [
        {"from_name": name, "type": "choices", "value": {"choices": [choice]}}
        for name, choice in controls.items()
    ]
    return {"completed_by": worker, "lead_time": 2, "result": result}


def test_label_studio_json(load, votes):
    annotations = [
        annotation(1, pet="cat") | {"ground_truth": True},
        annotation({"id": 2, "email": "lee@example.org"}, pet="dog"),
        annotation(3, pet="dog") | {"was_cancelled": True},
    ]
    export = [
        {"id": 5, "data": {"image": "/5.png", "label": "old"}, "annotations": annotations},
        {"id": 6, "data": {"image": "/6.png"}, "annotations": []},
    ]
    assert votes(export) == [("5", "1", "cat"), ("5", "2", "dog")]
    dataset = load(export)
    assert (dataset.tasks["5"].gold, dataset.tasks["6"].image) == ("cat", "/6.png")
    assert dataset.labels.seconds == [2, 2]
    assert list(load(export, "tasks").tasks) == ["5", "6"]


def test_label_studio_with_two_controls_needs_an_option(votes):
    export = [{"id": 5, "data": {}, "annotations": [annotation(1, pet="cat", size="big")]}]
    with pytest.raises(FormatError, match=r"(?s)'pet', 'size'.*--label-column size"):
        votes(export)
    assert votes(export, label_column="size") == [("5", "1", "big")]


def test_label_studio_csv_tells_the_control_from_the_data(votes):
    export = (
        "annotation_id,annotator,id,label,lead_time,pet,text\n"
        "1,1,5,old,2,cat,Purr\n2,2,5,old,2,dog,Purr\n"
    )
    assert votes(export) == [("5", "1", "cat"), ("5", "2", "dog")]


def test_mturk(load):
    dataset = load(
        "HITId,Title,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.image_url,Input.batch,"
        "Answer.comments,Answer.pet.label,Approve,Reject\n"
        "H,Pets,A,Approved,7,/5.png,b1,fun,cat\nH,Pets,B,Rejected,1,/5.png,b1,,dog\n"
    )
    assert (dataset.labels.label, dataset.labels.seconds) == (["cat"], [7])
    assert (dataset.tasks["H"].image, dataset.tasks["H"].extra) == ("/5.png", {"batch": "b1"})
    assert dataset.notes == ["Row 3 is 'Rejected': not counted."]
    assert dataset.description == "MTurk batch results, CSV, UTF-8"


def test_mturk_answers_in_json(votes):
    answer = json.dumps([{"pet": {"cat": True, "dog": False}}]).replace('"', '""')
    assert votes(f'HITId,WorkerId,Answer.taskAnswers\nH,A,"{answer}"\n') == [("H", "A", "cat")]


def test_toloka_tasks_are_told_apart_by_all_inputs(load):
    dataset = load(
        "INPUT:text\tINPUT:page\tOUTPUT:ok\tGOLDEN:ok\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
        "Spam?\t1\tyes\tyes\ta\tAPPROVED\nSpam?\t2\tno\t\ta\tSUBMITTED\n"
        "Spam?\t2\tyes\t\tb\tREJECTED\n"
    )
    assert [task.gold for task in dataset.tasks.values()] == ["yes", ""]
    assert dataset.labels.label == ["yes", "no"]


def test_doccano_workers_are_file_names(votes, zipped):
    export = zipped(
        {
            "out/kim.jsonl": '{"id": 1, "text": "Purr", "label": ["cat"]}\n',
            "out/lee.jsonl": '{"id": 1, "text": "Purr", "label": []}\n',
        }
    )
    assert votes(export) == [("1", "kim", "cat")]


def test_prodigy_choices(load, votes):
    task = {"text": "Purr", "_input_hash": -5, "options": [{"id": "cat"}, {"id": "dog"}]}
    export = [
        task | {"_task_hash": 1, "_annotator_id": "kim", "accept": ["cat"], "answer": "accept"},
        task | {"_task_hash": 2, "_session_id": "lee", "accept": ["dog"], "answer": "accept"},
        task | {"_task_hash": 1, "_annotator_id": "max", "accept": ["dog"], "answer": "ignore"},
    ]
    assert votes(export) == [("-5", "kim", "cat"), ("-5", "lee", "dog")]
    assert load(export).tasks["-5"].choices == ("cat", "dog")


def test_prodigy_yes_or_no(votes):
    task = {"text": "Purr", "_input_hash": 5, "_annotator_id": "kim"}
    export = [
        task | {"_task_hash": 1, "label": "CAT", "answer": "accept"},
        task | {"_task_hash": 2, "label": "DOG", "answer": "reject"},
    ]
    assert votes(export) == [("1", "kim", "accept"), ("2", "kim", "reject")]


def test_prodigy_with_one_unnamed_annotator(votes):
    export = [{"text": "Purr", "label": "CAT", "_task_hash": 1, "answer": "reject"}]
    assert votes(export) == [("1", "annotator", "reject")]
    assert votes(export, source_worker="kim") == [("1", "kim", "reject")]


def as_csv(*rows):
    file = io.StringIO()
    cells = ([json.dumps(c) if isinstance(c, list | dict) else c for c in row] for row in rows)
    csv.writer(file).writerows(cells)
    return file.getvalue()


@pytest.mark.parametrize(
    "boxes",
    [
        "Answer.pet.cat,Answer.pet.dog\nH,A,true,false\nH,B,false,true\n",
        "Answer.pet.cat,Answer.pet.dog,Answer.comments\nH,A,1,0,fun\nH,B,0,1,\n",
        "Answer.cat.on,Answer.dog.on\nH,A,true,false\nH,B,false,true\n",
        "Answer.cat,Answer.dog\nH,A,on,\nH,B,,on\n",
    ],
)
def test_mturk_with_a_column_for_each_choice(load, boxes):
    assert load("HITId,WorkerId," + boxes).labels.label == ["cat", "dog"]


def test_mturk_with_boxes_for_two_questions(load):
    content = (
        "HITId,WorkerId,Answer.pet.cat,Answer.pet.dog,Answer.size.big,Answer.size.small\n"
        "H,A,true,true,false,true\n"
    )
    with pytest.raises(FormatError, match="--label-column") as refusal:
        load(content)
    answers = [load(content, **way).labels.label for way in refusal.value.ways.values()]
    assert answers == [["cat|dog"], ["small"]]
    one_box = load(content, label_column="Answer.pet.cat")
    assert one_box.labels.label == ["true"]
    assert load(content, label_column="Answer.pet").labels.label == ["cat|dog"]


@pytest.mark.parametrize(
    "answers",
    [
        {"Answer.word_1": "bird", "Answer.word_2": "mammal", "Answer.age": "30"},
        {"Answer.kind1.label": "bird", "Answer.kind2.label": "mammal"},
        {"Answer.q1.bird": "true", "Answer.q1.mammal": "false"}
        | {"Answer.q2.bird": "false", "Answer.q2.mammal": "true"},
        {"Answer.taskAnswers": [{"q1": "bird", "q2": "mammal"}]},
    ],
)
def test_mturk_with_several_items_in_a_hit(load, votes, answers):
    row = {"HITId": "H", "WorkerId": "A", "Input.word_1": "owl", "Input.word_2": "fox"} | answers
    content = as_csv(row, row.values())
    assert votes(content) == [("H-1", "A", "bird"), ("H-2", "A", "mammal")]
    assert [task.text for task in load(content).tasks.values()] == ["owl", "fox"]


def test_mturk_reads_a_named_column_as_it_stands(votes):
    content = "HITId,WorkerId,Input.w1,Input.w2,Answer.w1,Answer.w2\nH,A,owl,fox,bird,mammal\n"
    assert votes(content, label_column="Answer.w2") == [("H", "A", "mammal")]


CROWDFLOWER = as_csv(
    [
        "_unit_id",
        "_golden",
        "_id",
        "_tainted",
        "_trust",
        "_worker_id",
        "_ip",
        "pet",
        "orig__golden",
        "id",
        "pet_gold",
        "text",
    ],
    [1, "false", 91, "false", 0.9, 7, "x", "cat", "", "p1", "", "Purr"],
    [1, "false", 92, "true", 0.2, 8, "y", "dog", "", "p1", "", "Purr"],
    [2, "true", 93, "false", 0.9, 7, "x", "dog", "TRUE", "p2", "dog", "Woof"],
    [3, "true", 94, "false", 0.9, 7, "x", "cat", "TRUE", "p3", "cat\ndog", "Hiss"],
)


@pytest.mark.parametrize("options", [{}, {"label_column": "pet"}])
def test_crowdflower(load, votes, options):
    assert votes(CROWDFLOWER, **options) == [
        ("1", "7", "cat"),
        ("2", "7", "dog"),
        ("3", "7", "cat"),
    ]
    dataset = load(CROWDFLOWER, None, **options)
    assert [task.gold for task in dataset.tasks.values()] == ["", "dog", ""]
    assert (dataset.tasks["2"].text, dataset.tasks["2"].extra) == ("Woof", {"id": "p2"})
    assert "accepts any of" in dataset.notes[0]
    assert dataset.notes[1] == "Row 3 is 'tainted': not counted."


def test_crowdflower_with_two_questions(load):
    content = (
        "_unit_id,_worker_id,pet,size,pet_gold,topic\n1,7,cat,big,cat,a\n1,8,cat,small,cat,a\n"
    )
    with pytest.raises(FormatError, match="'pet', 'size' could be") as refusal:
        load(content)
    pet, size = (load(content, **way) for way in refusal.value.ways.values())
    assert (pet.tasks["1"].gold, size.tasks["1"].gold) == ("cat", "")
    assert size.labels.label == ["big", "small"]


def test_crowdflowers_aggregated_report_has_no_workers(load, votes):
    content = "_unit_id,_golden,_unit_state,pet,pet:confidence,text\n1,false,finalized,cat,1,Purr\n"
    with pytest.raises(FormatError, match=r"(?s)No worker column.*--source-worker"):
        load(content)
    assert votes(content, source_worker="crowd") == [("1", "crowd", "cat")]
    assert load(content, None).tasks["1"].gold == ""


def test_crowdflower_json(votes):
    judgments = [
        {"worker_id": 7, "tainted": False, "data": {"pet": "cat"}},
        {"worker_id": 8, "tainted": True, "data": {"pet": "dog"}},
    ]
    unit = {"id": 1, "data": {"text": "Purr"}, "results": {"judgments": judgments}}
    assert votes([unit]) == [("1", "7", "cat")]


def zooniverse(*classifications):
    headers = "classification_id user_name user_id workflow_id gold_standard annotations"
    rows = (
        [n, user, "", workflow, expert, steps, {"5": {"retired": None, "site": "A", "n": 1}}, 5]
        for n, (user, workflow, expert, steps) in enumerate(classifications)
    )
    return as_csv([*headers.split(), "subject_data", "subject_ids"], *rows)


@pytest.mark.parametrize(
    "value",
    [
        "Deer",
        ["Deer"],
        [{"choice": "Deer", "answers": {"HOWMANY": "1"}, "filters": {}}],
        [{"value": "c6e0d", "option": True, "label": "Deer"}],
        [{"task": "T2", "value": "Deer"}],
    ],
    ids=["question", "multiple", "survey", "drop-down", "combined"],
)
def test_zooniverse(load, votes, value):
    steps = [{"task": "T0", "value": value}, {"task": "T1", "value": [{"x": 1, "y": 2}]}]
    content = zooniverse(("kim", 1, "", steps), ("not-logged-in-ab", 1, "true", steps))
    assert votes(content, None) == [("5", "kim", "Deer"), ("5", "not-logged-in-ab", "Deer")]
    task = load(content).tasks["5"]
    assert (task.gold, task.extra) == ("Deer", {"site": "A", "n": "1"})


def test_zooniverse_keeps_workflows_apart(votes):
    content = zooniverse(*[(f"u{n}", n, "", [{"task": "T0", "value": f"v{n}"}]) for n in (1, 2)])
    with pytest.raises(FormatError, match="--label-column") as refusal:
        votes(content)
    found = [votes(content, **way) for way in refusal.value.ways.values()]
    assert found == [[("5", "u1", "v1")], [("5", "u2", "v2")]]


def test_zooniverse_drawings_are_refused(load):
    with pytest.raises(FormatError, match=r"no answers in the Zooniverse.*drawings"):
        load(zooniverse(("kim", 1, "", [{"task": "T0", "value": [{"x": 1}]}])))


# Each column's header, wording, id and cells.
QUALTRICS = [
    ("StartDate", "Start Date", "startDate", "2020-01-02", "2020-01-03"),
    ("EndDate", "End Date", "endDate", "2020-01-02", "2020-01-03"),
    ("Status", "Response Type", "status", "Survey Preview", "IP Address"),
    ("Duration (in seconds)", "Duration (in seconds)", "duration", "9", "60"),
    ("ResponseId", "Response ID", "_recordId", "R_0", "R_1"),
    ("RecipientEmail", "Recipient Email", "recipientEmail", "", "kim@example.org"),
    ("Q1", "Which is 1?", "QID1", "A", "B"),
    ("Q1_4_TEXT", "Which is 1? - Other - Text", "QID1_4_TEXT", "", "hm"),
    ("T_Page Submit", "Timing - Page Submit", "QID2_PAGE_SUBMIT", "1", "2"),
    ("colour", "Which colour?", "QID3", "red", "blue"),
    ("SC0", "Score", "SC_a1", "0", "2"),
    ("PANEL_ID", "PANEL_ID", "PANEL_ID", "", "p9"),
]


@pytest.mark.parametrize("form", ["csv", "xlsx"])
@pytest.mark.parametrize("header_rows", [2, 3])
def test_qualtrics(load, votes, form, header_rows):
    headers, wordings, ids, *responses = zip(*QUALTRICS, strict=True)
    above = [wordings, [{"ImportId": name} for name in ids]][: header_rows - 1]
    content = b"".join(WRITERS[form][1](headers, [*above, *responses]))
    assert votes(content, None) == [("Q1", "R_1", "B"), ("colour", "R_1", "blue")]
    assert votes(content, worker_column="PANEL_ID")[0] == ("Q1", "p9", "B")
    questions = load(content, "tasks")
    assert [task.text for task in questions.tasks.values()] == ["Which is 1?", "Which colour?"]
    assert not questions.labels


def test_qualtrics_legacy_format(votes):
    content = "V1,V2,V3,V4,Q1\nResponseID,ResponseSet,Status,Finished,Why?\nR_1,Default,0,1,2\n"
    assert votes(content) == [("Q1", "R_1", "2")]


RESPONSES = [
    {"user_id": "u1", "value": "cat", "status": "submitted"},
    {"user_id": "u2", "value": "dog", "status": "discarded"},
]
VALUES, USERS, STATUSES = ([r[key] for r in RESPONSES] for key in ("value", "user_id", "status"))
ARGILLA = {
    "version 2": {"id": "r1", "fields": {"text": "Purr"}, "responses": {"pet": RESPONSES}},
    "version 2 on the Hub": {"id": "r1", "status": "completed", "text": "Purr"}
    | {"pet.responses": VALUES, "pet.responses.users": USERS, "pet.responses.status": STATUSES}
    | {"pet.suggestion": "dog", "pet.suggestion.score": 0.5},
    "version 1": {
        "external_id": "r1",
        "fields": {"text": "Purr"},
        "responses": [r | {"values": {"pet": {"value": r["value"]}}} for r in RESPONSES],
    },
    "version 1 on the Hub": {"external_id": "r1", "text": "Purr"}
    | {"pet": RESPONSES, "pet-suggestion": "dog", "pet-suggestion-metadata": {"score": 1}},
    "before questions": {"id": "r1", "text": "Purr", "prediction": [{"label": "dog"}]}
    | {"annotation": "cat", "annotation_agent": "u1", "status": "Validated"},
}


@pytest.mark.parametrize("shape", ARGILLA)
def test_argilla(load, votes, shape):
    assert votes([ARGILLA[shape]], None) == [("r1", "u1", "cat")]
    task = load([ARGILLA[shape]], "tasks").tasks["r1"]
    assert (task.text, task.extra) == ("Purr", {})


def test_argilla_with_two_questions(votes):
    responses = {"pet": RESPONSES, "size": [{"user_id": "u1", "value": 3}]}
    export = [{"id": "r1", "fields": {"text": "Purr"}, "responses": responses}]
    with pytest.raises(FormatError, match="--label-column") as refusal:
        votes(export)
    assert [votes(export, **way)[0][2] for way in refusal.value.ways.values()] == ["cat", "3"]


def test_crowdflower_puts_each_pick_on_a_line(load):
    dataset = load('_UNIT_ID,_WORKER_ID,PETS,PETS_GOLD\n1,7,"dog\ncat","cat\ndog"\n1,8,owl,\n')
    assert (dataset.labels.label, dataset.tasks["1"].gold) == (["cat|dog", "owl"], "cat|dog")
