"""Files that answer several questions, or one that is no choice."""

import csv
import io
import json

import pytest

from crowdqa.formats import FormatError, Options, QuestionRecord, read

ORDINARY = [QuestionRecord("label", "choice")]
SPAM = QuestionRecord("spam", "choice", ("yes", "no"))
TOPICS = QuestionRecord("topics", "multi", ("art", "law"))
HARM = QuestionRecord("harm", "rating", ("1", "2", "3"))
WHY = QuestionRecord("why", "text")
SLIDER = QuestionRecord("level", "rating", settings={"low": -5, "high": 5})
PAIR = QuestionRecord("better", "pair")
FORM = [SPAM, TOPICS, HARM, WHY]
REASON = " It sells\nlaw books, N/A "
ANSWERS = [
    {"spam": "yes", "topics": "art|law", "harm": "3", "why": REASON},
    {"spam": "no", "topics": "[]", "harm": "1"},
]


def load(content, asked, expect=None, shown=(), **options):
    text = json.dumps(content) if isinstance(content, list) else content
    stream = io.BytesIO(text.encode() if isinstance(text, str) else text)
    return read(stream, expect=expect, options=Options(**options), asked=asked, shown=shown)


def table(headers, *rows):
    file = io.StringIO()
    cells = ([json.dumps(c) if isinstance(c, list | dict) else c for c in row] for row in rows)
    csv.writer(file).writerows([headers.split(), *cells])
    return file.getvalue()


def result(name, control, value):
    key = {"textarea": "text", "pairwise": "selected"}.get(control, control)
    return {"from_name": name, "type": control, "value": {key: value}}


def label_studio(*results, **more):
    annotations = [{"completed_by": n, "result": own} | more for n, own in enumerate(results)]
    return [{"id": 1, "data": {"text": "Buy"}, "annotations": annotations}]


def argilla(**values):
    responses = {
        name: [{"user_id": f"u{n}", "value": value} for n, value in enumerate(given)]
        for name, given in values.items()
    }
    return [{"id": "1", "fields": {"text": "Buy"}, "responses": responses}]


FILES = {
    "spreadsheet": table(
        "task text worker spam topics harm why",
        [1, "Buy", "a", "yes", "law | art", "3.0", REASON],
        [1, "Buy", "b", "no", "[]", 1, ""],
    ),
    "check boxes": table(
        "task text worker spam topics.art topics.law harm why",
        [1, "Buy", "a", "yes", 1, 1, 3, REASON],
        [1, "Buy", "b", "no", 0, 0, 1, ""],
    ),
    "our CSV": table(
        "task text worker label price answers.spam answers.topics answers.harm answers.why",
        [1, "Buy", "a", "yes", 1, "yes", "art|law", 3, REASON],
        [1, "Buy", "b", "no", 1, "no", "[]", 1, ""],
    ),
    "our JSON": [
        {"task": 1, "text": "Buy", "worker": worker, "label": answers["spam"], "answers": answers}
        for worker, answers in (
            ("a", {"spam": "yes", "topics": ["law", "art"], "harm": 3, "why": REASON}),
            ("b", {"spam": "no", "topics": [], "harm": 1}),
        )
    ],
    "MTurk": table(
        "HITId WorkerId AssignmentStatus Input.text Answer.spam.label Answer.topics.art "
        "Answer.topics.law Answer.harm Answer.why",
        [1, "a", "Approved", "Buy", "yes", "true", "true", 3, REASON],
        [1, "b", "Approved", "Buy", "no", "false", "false", 1, ""],
        [1, "c", "Rejected", "Buy", "no", "true", "false", 2, "x"],
    ),
    "Toloka": table(
        "INPUT:text OUTPUT:spam OUTPUT:topics OUTPUT:harm OUTPUT:why ASSIGNMENT:worker_id",
        ["Buy", "yes", {"art": True, "law": True}, 3, REASON, "a"],
        ["Buy", "no", {"art": False, "law": False}, 1, "", "b"],
    ),
    "CrowdFlower": table(
        "_unit_id _worker_id spam topics harm why text",
        [1, 7, "yes", "law\nart", 3, REASON, "Buy"],
        [1, 8, "no", "[]", 1, "", "Buy"],
    ),
    "Label Studio": label_studio(
        [
            result("spam", "choices", ["yes"]),
            result("topics", "choices", ["law", "art"]),
            result("harm", "rating", 3),
            result("why", "textarea", [REASON]),
        ],
        [
            result("spam", "choices", ["no"]),
            result("topics", "choices", []),
            result("harm", "rating", 1),
        ],
    ),
    "Label Studio CSV": table(
        "id annotation_id annotator lead_time text spam topics harm why",
        [1, 1, 7, 2, "Buy", "yes", {"choices": ["art", "law"]}, [{"rating": 3}], REASON],
        [1, 2, 8, 2, "Buy", "no", {"choices": []}, [{"rating": 1}], ""],
    ),
    "Argilla": argilla(spam=["yes", "no"], topics=[["law", "art"], []], harm=[3, 1], why=[REASON]),
}


@pytest.mark.parametrize("source", FILES)
def test_answers_go_to_the_projects_questions(source):
    dataset = load(FILES[source], FORM)
    assert (dataset.questions, dataset.labels.answers) == (FORM, ANSWERS)
    assert dataset.labels.label == ["", ""]
    assert [(task.text, task.extra) for task in dataset.tasks.values()] == [("Buy", {})]


@pytest.mark.parametrize("source", FILES)
def test_a_new_project_gets_its_questions_from_the_file(source):
    dataset = load(FILES[source], ())
    assert dataset.questions == [QuestionRecord("spam", "choice", ("no", "yes")), *FORM[1:]]
    assert dataset.labels.answers == ANSWERS


@pytest.mark.parametrize("source", FILES)
def test_the_ways_that_are_offered_work(source):
    for way in load(FILES[source], ORDINARY).ways.values():
        dataset = load(FILES[source], ORDINARY, **way)
        assert dataset.labels
        assert bool(dataset.questions) == ("answer_columns" in way)


def test_each_question_is_cleaned_by_itself():
    content = "task,worker,SPAM,Topics,why\n1,a,YES,Law;art,NA\n1,b,NA,law,NA\n1,A,no,,\n"
    dataset = load(content, FORM, missing="NA", case="merge")
    assert dataset.labels.answers == [
        {"topics": "law", "why": "NA"},
        {"spam": "no", "topics": "art|law", "why": "NA"},
    ]
    assert dataset.labels.worker == ["b", "a"]
    assert any(note.startswith("In 'spam': Conflict") for note in dataset.notes)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["2", "5", "4.0"], QuestionRecord("q", "rating", ("2", "3", "4", "5"))),
        (["0", "1", "1"], QuestionRecord("q", "choice", ("0", "1"))),
        (
            ["0,5", "37", "９９.５"],
            QuestionRecord("q", "rating", settings={"low": 0, "high": 100, "step": 0.1}),
        ),
        (["101", "205", "101", "205"], QuestionRecord("q", "choice", ("101", "205"))),
        (["a;b", "a", "b"], QuestionRecord("q", "multi", ("a", "b"))),
        (["['a', 'b']", "['a']"], QuestionRecord("q", "multi", ("a", "b"))),
        (["it is far too rude", "fine | I would say"], QuestionRecord("q", "text")),
        (["I do not agree"] * 3, QuestionRecord("q", "choice", ("I do not agree",))),
    ],
)
def test_guesses(values, expected):
    content = table("task worker ok q", *([n, "a", "x", value] for n, value in enumerate(values)))
    dataset = load(content, ())
    assert dataset.questions[1] == expected
    assert any(note.startswith("In 'q': The kind was guessed") for note in dataset.notes)


def test_a_column_that_never_varies_describes_the_task():
    rows = [[n, w, "en", n % 2, w] for n in range(12) for w in "ab"]
    dataset = load(table("task worker language odd mood", *rows[:-1], [11, "b", "en", 0, "b"]), ())
    assert [question.name for question in dataset.questions] == ["odd", "mood"]
    assert dataset.tasks["0"].extra == {"language": "en"}


def test_shown_columns_are_content():
    content = "task,worker,one,two,better,why\n1,a,Hi,Ho,Model B,x\n1,b,Hi,Ho,Draw,\n"
    dataset = load(content, [PAIR, WHY], shown=["one", "two"])
    assert dataset.labels.answers == [{"better": "right", "why": "x"}, {"better": "tie"}]
    assert dataset.tasks["1"].extra == {"one": "Hi", "two": "Ho"}


@pytest.mark.parametrize(
    "content",
    [
        "task,worker,label,comment\n1,a,x,fun\n1,b,y,\n",
        "task,worker,mood,comment\n1,a,x,fun\n1,b,y,\n",
        "task,worker,x,y,comment\n1,a,1,0,fun\n1,b,0,1,\n",
        "HITId,WorkerId,Answer.mood,Answer.comment\n1,a,x,fun\n1,b,y,\n",
        label_studio(
            [result("mood", "choices", ["x"]), result("comment", "textarea", ["fun"])],
            [result("mood", "choices", ["y"])],
        ),
    ],
)
def test_one_question_stays_one_and_the_rest_is_offered(content):
    dataset = load(content, ORDINARY)
    assert (dataset.labels, dataset.questions) == (load(content, None).labels, [])
    [way] = dataset.ways.values()
    assert f"--answer-columns {way['answer_columns']}" in dataset.notes[-1]
    answers = load(content, ORDINARY, **way).labels.answers
    assert answers == [{"label": "x", "comment": "fun"}, {"label": "y"}]


def test_label_column_picks_one_answer():
    assert load(FILES["MTurk"], ORDINARY, label_column="Answer.harm").labels.label == ["3", "1"]
    assert load(FILES["MTurk"], FORM, label_column="Answer.harm").questions == [HARM]


def test_answer_columns_overrule_guesses_and_roles():
    content = 'task,worker,text,"a, b",OUTPUT:rating\n1,a,Fixed,1,2\n1,b,Mended,2,4\n'
    dataset = load(content, (), answer_columns='text:text,"a, b:choice",OUTPUT:rating:slider')
    assert dataset.questions == [
        QuestionRecord("text", "text"),
        QuestionRecord("a, b", "choice", ("1", "2")),
        QuestionRecord("rating", "rating", settings={"low": 2, "high": 4, "step": 1}),
    ]


@pytest.mark.parametrize(
    ("asked", "options", "cause"),
    [
        (None, {"answer_columns": "spam"}, "Only an import into a project"),
        ((), {"answer_columns": "spam,ham"}, "'ham' does not name"),
        ((), {"answer_columns": "spam:stars"}, "a kind is one of 'choice'"),
        ((), {"answer_columns": "spam,SPAM"}, "'spam' is named twice"),
        ((), {"answer_columns": "spam:rating"}, "holds 'no', 'yes', whose order is not known"),
        (FORM, {"answer_columns": "spam:text"}, "has the kind choice"),
        ((), {"answer_columns": "spam", "layout": "tasks-in-rows"}, "need a row for each worker"),
        ((), {"answer_columns": "spam", "label_column": "harm"}, "not both"),
    ],
)
def test_bad_answer_columns(asked, options, cause):
    with pytest.raises(FormatError, match=cause):
        load(FILES["spreadsheet"], asked, **options)


def test_lists_of_workers_may_answer_several_questions():
    content = [{"task": 1, "worker": ["a", "b"], "spam": ["yes", "no"], "harm": [1, 2]}]
    answers = [{"spam": "yes", "harm": "1"}, {"spam": "no", "harm": "2"}]
    assert load(content, FORM).labels.answers == answers
    assert load(content, FORM, label_column="spam").labels.label == ["yes", "no"]


GOLD = {"spam": "yes", "topics": "art|law"}


@pytest.mark.parametrize(
    ("content", "expect"),
    [
        ("text,gold.spam,gold.topics,gold.harm\nBuy,YES,law|art,NA\n", None),
        ("text,gold_spam,Topics_Gold\nBuy,yes,law|art\n", "tasks"),
        ("task,spam,topics\n1,yes,law|art\n", "gold"),
        ([{"text": "Buy", "gold_answers": {"spam": "yes", "topics": ["law", "art"]}}], None),
        ("task,worker,spam,topics,spam_gold,gold.topics\n1,a,yes,art,yes,art|law\n", None),
        ("INPUT:text,GOLDEN:spam,GOLDEN:topics\nBuy,yes,art|law\n", "tasks"),
        (
            "INPUT:text,OUTPUT:spam,OUTPUT:topics,GOLDEN:spam,GOLDEN:topics,ASSIGNMENT:worker_id\n"
            "Buy,yes,art,yes,art|law,a\n",
            None,
        ),
        (
            '_unit_id,_worker_id,spam,topics,spam_gold,topics_gold\n1,7,yes,"art\nlaw",yes,"law\nart"',
            None,
        ),
        (
            label_studio(
                [result("spam", "choices", ["yes"]), result("topics", "choices", ["law", "art"])],
                ground_truth=True,
            ),
            None,
        ),
    ],
)
def test_gold_by_question(content, expect):
    dataset = load(content, FORM, expect)
    [task] = dataset.tasks.values()
    assert (task.gold, task.gold_answers, task.extra) == ("", GOLD, {})
    assert dataset.questions[:2] == [SPAM, TOPICS]


def test_plain_gold_is_the_main_questions():
    task = load("task,worker,topics,spam,gold\n1,a,art,yes,YES\n", FORM).tasks["1"]
    assert (task.gold, task.gold_answers) == ("yes", {})


def test_clashing_gold_is_refused():
    content = "task,worker,spam,harm,gold.harm\n1,a,yes,1,1\n1,b,yes,1,2\n"
    with pytest.raises(FormatError, match="other gold for 'harm'") as refusal:
        load(content, FORM)
    [way] = refusal.value.ways.values()
    assert load(content, FORM, **way).tasks["1"].gold_answers == {}


def test_answers_with_no_worker_may_be_gold_or_labels():
    content = "text,spam,topics\nBuy,yes,art|law\n"
    with pytest.raises(FormatError, match="may hold gold") as refusal:
        load(content, FORM)
    ways = refusal.value.ways
    gold, labels = (
        load(content, FORM, **ways[f"They are {w}"]) for w in ("gold", "existing labels to check")
    )
    assert (gold.tasks["Buy"].gold_answers, labels.labels.answers) == (GOLD, [GOLD])


@pytest.mark.parametrize(
    ("main", "cells", "gold", "expected"),
    [
        (TOPICS, ["Law|art", [], ""], ["law", "art"], (["art|law", "[]"], "art|law")),
        (SLIDER, ["1,5", "2.0", ""], "-1", (["1.5", "2"], "-1")),
        (WHY, [" NA ", "na", '["x"]'], "-", ([" NA ", "na", '["x"]'], "-")),
        (PAIR, ["Left", "b", "tie"], "RIGHT", (["left", "right", "tie"], "right")),
    ],
)
def test_one_unnamed_answer_suits_the_main_question(main, cells, gold, expected):
    rows = ([1, f"w{n}", cell, gold] for n, cell in enumerate(cells))
    dataset = load(table("task worker label gold", *rows), [main])
    assert (dataset.labels.label, dataset.tasks["1"].gold) == expected
    assert (dataset.questions, dataset.labels.answers) == ([], [])


@pytest.mark.parametrize(
    "content",
    [
        label_studio(
            [result("topics", "choices", ["law", "art"])], [result("spam", "choices", ["no"])]
        ),
        table(
            "id annotation_id annotator lead_time spam topics",
            [1, 1, 7, 2, "", {"choices": ["art", "law"]}],
            [1, 2, 8, 2, "no", ""],
        ),
    ],
)
def test_in_label_studio_ticking_nothing_is_an_answer_but_choosing_nothing_is_not(content):
    answers = load(content, [SPAM, TOPICS]).labels.answers
    assert answers == [{"topics": "art|law"}, {"spam": "no", "topics": "[]"}]


def test_label_studios_other_controls():
    box = {"from_name": "box", "type": "rectanglelabels", "value": {"x": 1, "y": 2}}
    results = [
        result("better", "pairwise", "left"),
        result("size", "number", 2.5),
        result("kind", "taxonomy", [["pet", "cat"], ["wild"]]),
    ]
    dataset = load(label_studio([*results, box]), ())
    assert [question.kind for question in dataset.questions] == ["pair", "rating", "multi"]
    assert dataset.labels.answers == [{"better": "left", "size": "2.5", "kind": "pet / cat|wild"}]
    assert any("'box' was left out" in note for note in dataset.notes)
    assert load(label_studio(results[:1]), [PAIR]).labels.label == ["left"]


def test_argillas_spans_are_read_and_its_rankings_left_out_with_a_note():
    spans = [[{"start": 0, "end": 3, "label": "X"}], []]
    dataset = load(argilla(spam=["yes", "no"], names=spans, order=[list("abc"), list("cab")]), ())
    assert dataset.labels.answers[1] == {"spam": "no", "names": "[]"}
    assert [question.kind for question in dataset.questions] == ["choice", "spans"]
    left_out = [note.partition(":")[0] for note in dataset.notes if "left out" in note]
    assert left_out == ["In 'order'"]


def test_zooniverse():
    steps = [
        {"task": "T0", "value": "Deer"},
        {"task": "T1", "value": ["Eating", "Moving"]},
        {"task": "T2", "value": [{"x": 1, "y": 2}]},
    ]
    content = table(
        "classification_id user_name gold_standard annotations subject_ids",
        [1, "kim", "true", steps, 5],
        [2, "lee", "", [steps[0], {"task": "T1", "value": []}], 5],
    )
    dataset = load(content, ())
    first = {"T0": "Deer", "T1": "Eating|Moving"}
    assert dataset.labels.answers == [first, {"T0": "Deer", "T1": "[]"}]
    assert dataset.tasks["5"].gold_answers == first
    assert any("'T2' was left out" in note for note in dataset.notes)


def test_a_zip_may_mix_plain_labels_with_named_answers(zipped):
    files = {"a.csv": "task,worker,label\n1,a,no\n", "b.csv": "task,worker,harm\n1,a,2\n1,b,3\n"}
    assert load(zipped(files), FORM).labels.answers == [{"spam": "no", "harm": "2"}, {"harm": "3"}]


def test_doccanos_empty_lists_are_no_answers(zipped):
    rows = {"kim.jsonl": ["law", "art"], "lee.jsonl": []}
    row = {"id": 1, "text": "Buy", "Comments": []}
    export = zipped({name: json.dumps(row | {"label": picks}) for name, picks in rows.items()})
    assert load(export, [TOPICS]).labels.label == ["art|law"]
    assert load(export, ORDINARY).ways == {}
