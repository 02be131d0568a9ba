import pytest

from crowdqa.formats import FormatError

QUESTIONS = ["Q1", "Q2", "Q3"]
KEY = {"Q1": "B", "Q2": "D", "Q3": "A"}


def gold(dataset):
    return {key: task.gold for key, task in dataset.tasks.items()}


@pytest.mark.parametrize("name", ["key.csv", "key.txt"])
@pytest.mark.parametrize(
    "content",
    [
        "Q1,Q2,Q3\nB,D,A",
        "Q3,Q1,Q2\nA,B,D",
        "1,2,3\nB,D,A",
        "question,Q1,Q2,Q3\nanswer,B,D,A",
        "student,Q1,Q2,Q3\ns1,A,A,A\nKey,B,D,A",
        "B\nD\nA",
        "answer\nB\nD\nA",
        "Key\nB\nD\nA",
        "answer,remarks\nB,easy\nD,\nA,",
        "B,D,A",
        "KEY,B,D,A",
        "BDA",
        "Q1,B\nQ2,D\nQ3,A",
        "1,B\n2,D\n3,A",
        "1. B\n2. D\n3. A",
        "Question,Key,Points\nq1,B,1\nq2,D,1\nq3,A,2",
        "Richtig,Nr\nB,Q1\nD,Q2\nA,Q3",
        "No.,Question,Answer\n1,Why?,B\n2,How?,D\n3,Who?,A",
    ],
)
def test_every_shape_of_key(load, content, name):
    assert gold(load(content, "gold", name=name, questions=QUESTIONS)) == KEY


@pytest.mark.parametrize("content", ["Q1,Q2,Q3\nB,D,A\n", "B\nD\nA\n"])
def test_a_key_that_does_not_say_so_is_not_taken_for_gold(load, content):
    with pytest.raises(FormatError, match="--as gold"):
        load(content, None, questions=QUESTIONS)


def test_one_line_may_key_one_question(load):
    assert gold(load("Q2,D\n", "gold", questions=["Q1", "Q2"])) == {"Q2": "D"}


@pytest.mark.parametrize(
    ("content", "questions"), [("B\nD\n", QUESTIONS), ("Right\nB\nD\n", QUESTIONS), ("B\nD\n", [])]
)
def test_answers_in_order_must_be_as_many_as_the_questions(load, content, questions):
    with pytest.raises(FormatError, match="2 answers with no task beside them"):
        load(content, "gold", questions=questions)


@pytest.mark.parametrize("expect", ["labels", None])
@pytest.mark.parametrize(
    "content",
    [
        "student,Q1,Q2,Q3\nKEY,B,D,A\nAnn Key,B,C,A\n",
        "student,Q1,Q2,Q3\nAnn Key,B,C,A\nCorrect answers,B,D,A\n",
        "KEY,B,D,A\nstudent,Q1,Q2,Q3\nAnn Key,B,C,A\n",
        "Student ID,Name,Class,Q1,Q2,Q3\n,Answer key,,B,D,A\nAnn Key,Ann,7b,B,C,A\n",
        "First name,Last name,Q1,Q2,Q3\n,Key,B,D,A\nAnn,Key,B,C,A\n",
        "student,question,answer\nKEY,Q1,B\nKEY,Q2,D\nKEY,Q3,A\n"
        "Ann Key,Q1,B\nAnn Key,Q2,C\nAnn Key,Q3,A\n",
    ],
)
def test_a_key_among_the_students(load, content, expect):
    dataset = load(content, expect)
    assert gold(dataset) == KEY
    assert (set(dataset.labels.worker), dataset.labels.label) == ({"Ann Key"}, ["B", "C", "A"])
    assert "--no-gold" in dataset.notes[-1]


def test_a_key_row_shows_that_numbered_columns_are_questions(load):
    assert gold(load("Name,1,2\nKey,B,D\nAnn,B,C\n")) == {"1": "B", "2": "D"}


def test_a_person_may_be_called_key(load):
    dataset = load("student,Q1,Q2\nKey,B,D\nLee,B,C\n", no_gold=True)
    assert (set(dataset.labels.worker), gold(dataset)) == ({"Key", "Lee"}, {"Q1": "", "Q2": ""})


def test_a_key_column_beside_the_students(load):
    dataset = load("question,key,ann,bo\nQ1,B,B,A\nQ2,D,D,D\nQ3,A,A,B\n")
    assert (gold(dataset), set(dataset.labels.worker)) == (KEY, {"ann", "bo"})


def test_the_questions_names_alone_are_no_key(load):
    with pytest.raises(FormatError, match="Headers found: 'Q1'"):
        load("Q1,Q2,Q3\n", "gold", questions=QUESTIONS)


def test_a_column_headed_task_is_never_passed_over(load):
    content = "n,task,gold\n1,8,B\n2,9,D\n"
    assert gold(load(content, "gold", questions=["1", "2"])) == {"8": "B", "9": "D"}
