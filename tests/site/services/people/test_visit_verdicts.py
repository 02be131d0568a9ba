"""A visitor from Prolific is approved only on evidence, from any question of the form."""

import csv
import io
import random

import pytest

from crowdqa.kinds import cells_as_json
from crowdqa.models import Label, Project
from crowdqa.services.people import recruiting, visits
from crowdqa.services.work import answers
from tests.site.helpers import ask, content, page

THIN = "not enough evidence"
SIZE = 16
# Each kind's settings, and the answers that are right in turn.
KINDS = {
    "choice": ({"kind": "choice", "choices": list("abcd")}, list("abcd")),
    "multi": ({"kind": "multi", "choices": list("abc")}, [["a"], ["b", "c"], [], ["a", "b"]]),
    "rating": ({"kind": "rating", "choices": list("12345")}, list("1524")),
    "slider": ({"kind": "rating", "low": 0, "high": 100}, [5, 90, 30, 65]),
    "pair": ({"kind": "pair"}, ["left", "right", "left", "right"]),
}


def truth(kind, number):
    return KINDS[kind][1][number % 4]


def new_study(api, kinds, *, gold=(), others=0, size=SIZE, quota=SIZE, task=lambda n: {}):
    """Make a study whose tasks have `gold` on those kinds, and right answers from `others`."""
    questions = [{"name": kind, **KINDS[kind][0]} for kind in kinds]
    settings = {"auto_pause": False, "price": "0.1", "max_labels": 9}
    assert (
        api.post("/projects", {"slug": "p", "questions": questions, **settings}).status_code == 201
    )
    tasks = [
        {"id": str(n), "text": f"Task {n}", "gold_answers": {k: truth(k, n) for k in gold}}
        | task(n)
        for n in range(size)
    ]
    assert api.post("/projects/p/tasks", tasks).status_code == 201
    labels = [
        {"task": str(n), "worker": f"other {who}", "answers": {k: truth(k, n) for k in kinds}}
        for n in range(size)
        for who in range(others)
    ]
    if labels:
        assert api.post("/projects/p/labels", labels).status_code == 201
    codes = {"completion_code": "DONE", "screen_out_code": "OUT", "review_code": "LOOK"}
    return recruiting.invite(project=Project.objects.get(), quota=quota, **codes)


def visit(study, name, say, size=SIZE):
    """Add a visit in which `say(question's name, task's number)` gives each answer."""
    project = Project.objects.get()
    ids = visits.Submission(name, "study", "session")
    worker = visits.begin(invitation=study, submission=ids, worker=None)
    rows = []
    for task in project.tasks.order_by("pk")[:size]:
        cells = {q.id: q.cell(say(q.name, int(task.key))) for q in project.form}
        said = {"answers": cells_as_json(cells), "price": project.price}
        rows.append(Label(project=project, task=task, worker=worker, **said))
    Label.objects.bulk_create(rows)
    worker.alone().update(spent=size)
    made = worker.visits.get()
    visits.end(visit=made)
    return made


def exported(api):
    rows = csv.DictReader(io.StringIO(content(api.get("/projects/p/visits.csv")).decode()))
    return {row["participant"]: row for row in rows}


def lists(staff):
    context = page(staff, Project.objects.get(), "invite/visits/").context
    return context["approve"], context.get("undecided"), context["doubted"]


@pytest.mark.parametrize("has_gold", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_only_the_honest_visitor_is_approved_whatever_the_kind(api, staff, kind, has_gold):
    study = new_study(api, [kind], gold=[kind] if has_gold else [], others=3)
    visit(study, "honest", truth)
    visit(study, "constant", lambda kind, n: truth(kind, 0))
    visit(study, "blind", lambda kind, n: truth(kind, n // 4))
    assert lists(staff) == ("honest", "", "constant,blind")
    assert [row["verdict"] for row in exported(api).values()] == ["honest", "random", "random"]


def test_thin_evidence_is_called_so_everywhere_and_gets_the_review_code(api, staff):
    made = visit(new_study(api, ["choice"]), "alone", truth)
    assert lists(staff) == ("", "alone", "")
    shown = page(staff, Project.objects.get(), "invite/visits/")
    assert (shown.context["bonuses"], shown.context["undecided_bonuses"]) == ("", "alone,1.60")
    assert "0 of 16 could be checked" in shown.text
    assert (exported(api)["alone"]["verdict"], visits.code_of(made)) == (THIN, "LOOK")


def test_gold_on_a_later_question_is_evidence(api):
    made = visit(new_study(api, ["choice", "slider"], gold=["slider"]), "honest", truth)
    row = exported(api)["honest"]
    assert (row["verdict"], row["gold_right"], visits.code_of(made)) == ("honest", "16", "DONE")


def test_care_on_the_first_question_does_not_hide_guesses_on_the_second(api, staff):
    study = new_study(api, ["choice", "multi"], gold=["choice", "multi"], others=2)
    visit(study, "half", lambda kind, n: truth(kind, n if kind == "choice" else n // 4))
    assert lists(staff) == ("", "", "half")
    assert "“multi”" in exported(api)["half"]["reason"]


def test_a_near_miss_on_a_slider_is_evidence(api):
    study = new_study(api, ["slider"], gold=["slider"])
    visit(study, "rough", lambda kind, n: truth(kind, n) + (12 if truth(kind, n) < 50 else -12))
    row = exported(api)["rough"]
    assert (row["gold_right"], row["verdict"]) == ("0", "honest")


def test_answering_by_the_base_rate_is_not_approved(api, staff):
    study = new_study(api, ["choice"], task=lambda n: {"gold": "a" if n else "b"})
    visit(study, "constant", lambda kind, n: "a")
    visit(study, "mostly", lambda kind, n: "b" if n == 5 else "a")
    assert lists(staff)[0] == ""


def test_gold_that_has_only_one_answer_is_warned_of(api):
    [warning] = visits.warnings(new_study(api, ["choice"], task=lambda n: {"gold": "a"}))
    assert "the same answer" in warning


def test_always_pressing_the_first_side_of_a_pair_is_not_approved(api, staff):
    made = visit(new_study(api, ["pair"], gold=["pair"]), "first", truth)
    made.worker.labels.filter(answers={"0": "right"}).update(swapped=True)
    assert lists(staff)[0] == ""


def test_models_check_a_visitor_unless_their_suggestions_were_shown(api, staff):
    study = new_study(api, ["choice"])
    said = [{"task": str(n), "model": "m", "label": truth("choice", n)} for n in range(SIZE)]
    assert api.post("/projects/p/predictions", said).status_code < 300
    visit(study, "unaided", truth)
    visit(study, "aided", truth).worker.labels.update(assisted=True)
    assert lists(staff) == ("unaided", "aided", "")


def test_tasks_with_their_own_choices_are_compared_by_place(api, staff):
    def own(n):
        return {"choices": [f"{n}{letter}" for letter in "abcd"], "gold": f"{n}{'abcd'[n % 4]}"}

    study = new_study(api, ["choice"], task=own)
    visit(study, "honest", lambda kind, n: own(n)["gold"])
    visit(study, "first", lambda kind, n: own(n)["choices"][0])
    assert lists(staff) == ("honest", "", "first")


def test_gold_on_a_later_question_takes_only_its_share_of_a_visit(api, monkeypatch):
    def half_gold(n):
        return {"gold_answers": {"slider": 5}} if n < 12 else {}

    study = new_study(api, ["choice", "slider"], size=60, quota=12, task=half_gold)
    visits.begin(invitation=study, submission=visits.Submission("a", "b", "c"), worker=None)
    monkeypatch.setattr(random, "random", lambda: 0.4)  # too high for the usual share of gold
    project, keys = Project.objects.get(), []
    project.consensuses.filter(task__key__in=map(str, range(12))).update(closed="gold")
    for _ in range(12):
        lease = ask(project, "a")
        answers.store(assignment=lease, answers={q.id: truth(q.name, 0) for q in project.form})
        keys.append(int(lease.task.key))
    assert sum(key < 12 for key in keys) == 4
