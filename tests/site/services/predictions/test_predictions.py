from decimal import Decimal

import pytest

from crowdqa.formats import PredictionRecord as Said
from crowdqa.formats import TaskRecord
from crowdqa.models import Change
from crowdqa.services.errors import ConflictError, InvalidError
from crowdqa.services.predictions import predictions, sources
from crowdqa.services.tasks import selections, tasks
from crowdqa.services.transfer import archives
from tests.site.helpers import fresh, new_project

QUESTIONS = [
    {"name": "tone", "choices": ["bad", "fair", "good"]},
    {"name": "topics", "kind": "multi", "choices": ["food", "price", "staff"]},
    {"name": "stars", "kind": "rating"},
    {"name": "heat", "kind": "rating", "low": 0, "high": 100},
    {"name": "better", "kind": "pair"},
    {"name": "why", "kind": "text"},
]


@pytest.fixture
def form(api, project):
    api.post("/projects", {"slug": "f", "questions": QUESTIONS})
    api.post("/projects/f/tasks", [{"id": "0", "text": "A", "extra": {"left": "l", "right": "r"}}])
    return type(project).objects.get(slug="f")


def add(project, *records):
    return predictions.add(project=fresh(project), records=records)


def stored(project):
    return list(
        project.predictions.order_by("pk").values_list("cell", "confidence", "probabilities")
    )


def test_sending_again_changes_only_what_differs(project, monkeypatch):
    said = [Said("0", "m", "yes", 0.9), Said("1", "m", probabilities={"no": 0.7, "yes": 0.31})]
    assert add(project, *said) == predictions.Added(created=2)
    noted = []
    monkeypatch.setattr(predictions.changes, "record", lambda _, ids: noted.extend(ids))
    assert add(project, *said) == predictions.Added(unchanged=2)
    assert add(project, Said("0", "m", "no"), said[1]) == predictions.Added(updated=1, unchanged=1)
    assert noted == [project.tasks.get(key="0").pk]
    assert stored(project)[0] == ("no", None, None)
    assert not Change.objects.filter(task_id=None, project=project).exists()


@pytest.mark.parametrize(
    ("question", "given", "cell", "confidence"),
    [
        ("", {"label": "GOOD"}, "good", None),
        ("tone", {"probabilities": {"bad": 0.1, "fair": 0.2}}, "good", 0.7),
        ("tone", {"probabilities": {"fair": 0.6}}, "fair", 0.6),
        ("topics", {"label": ["staff", "food"]}, "food|staff", None),
        ("topics", {"label": []}, "[]", None),
        (
            "topics",
            {"probabilities": {"food": 0.9, "price": 0.8, "staff": 0.5}},
            "food|price",
            0.36,
        ),
        ("stars", {"label": 4.0, "confidence": 1}, "4", 1),
        ("heat", {"label": 12.5}, "12.5", None),
        ("better", {"probabilities": {"left": 0.2, "right": 0.8, "tie": 0}}, "right", 0.8),
    ],
)
def test_each_inferred_kind_takes_predictions(form, question, given, cell, confidence):
    add(form, Said("0", "m", question=question, **given))
    assert stored(form)[0][:2] == (cell, pytest.approx(confidence))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (Said("9", "m", "good"), "no task '9'"),
        (Said("0", " ", "good"), "blank"),
        (Said("0", "m", "great"), "not one of the choices"),
        (Said("0", "m"), "Give a label"),
        (Said("0", "m", "good", float("nan")), "from 0 to 1"),
        (Said("0", "m", probabilities={"bad": 0.9, "good": 0.9}), "add up to 1.8"),
        (Said("0", "m", probabilities={"awful": 1}), "not one of the choices"),
        (Said("0", "m", probabilities={"1": 1}, question="heat"), "no choices"),
        (Said("0", "first", "bad", question="tone"), "two predictions"),
    ],
)
def test_one_bad_prediction_refuses_them_all(form, bad, message):
    with pytest.raises(InvalidError, match=message) as refusal:
        add(form, Said("0", "first", "good"), bad)
    assert refusal.value.index == 1
    assert not form.sources.exists()


def test_a_task_with_its_own_choices_takes_those(project):
    tasks.add(project=project, records=[TaskRecord("own", "Which?", choices=("a", "b"))])
    add(project, Said("own", "m", probabilities={"a": 0.25}))
    assert stored(project) == [("b", 0.75, {"a": 0.25, "b": 0.75})]


def test_a_test_takes_none():
    with pytest.raises(ConflictError):
        add(new_project("t", kind="test"), Said("0", "m", "yes"))


def test_predictions_follow_choices_that_are_merged_or_removed(api, form):
    add(form, Said("0", "m", probabilities={"bad": 0.25, "fair": 0.5, "good": 0.25}))
    api.patch("/projects/f", {"rename_choices": {"fair": "good", "good": "good", "bad": "poor"}})
    assert stored(form) == [("good", 0.75, {"poor": 0.25, "good": 0.75})]
    assert "predictions use it" in api.patch("/projects/f", {"choices": ["poor", "fine"]}).text
    api.patch("/projects/f", {"choices": ["good", "fine"]})
    assert stored(form) == [("good", 0.75, {"good": 0.75})]


def test_a_question_with_predictions_is_retired_and_not_removed(api, form):
    add(form, Said("0", "m", 3, question="stars"))
    api.patch("/projects/f", {"questions": QUESTIONS[:1]})
    assert [(q.name, q.retired) for q in fresh(form).form] == [("tone", False), ("stars", True)]


def test_a_retired_source_counts_for_nothing_and_keeps_its_cost(project):
    add(project, Said("0", "old", "no"), Said("0", "new", "yes"), Said("1", "new", "yes"))
    old = project.sources.get(name="old")
    for _ in range(3):
        sources.charge(source=old, amount=Decimal("0.00000007"))
    sources.set_retired(source=old, retired=True)
    assert add(project, Said("2", "old", "no")).retired == ["old"]
    assert project.predictions.counted().count() == 2
    selections.delete(tasks=project.tasks.filter(key="0"))
    sources.set_retired(source=old, retired=False)
    assert (project.predictions.counted().count(), sources.cost(project)) == (2, Decimal("21e-8"))


def test_sources_and_predictions_go_in_archives(form, tmp_path):
    source = sources.named(project=form, name="m", simulated=True)
    sources.set_cost(source=source, cost=Decimal("0.00002"))
    add(form, Said("0", "n", [], question="topics"), Said("0", "m", probabilities={"bad": 0.6}))
    (tmp_path / "f.zip").write_bytes(b"".join(archives.chunks(form)))
    copy = archives.restore(path=tmp_path / "f.zip", slug="copy")
    assert stored(copy) == stored(form)
    said = copy.predictions.get(cell="bad").source
    assert (said.project, str(said), said.cost) == (copy, "m (simulated)", Decimal("0.00002"))


def test_a_label_that_came_from_probabilities_follows_a_merge(api, owner):
    project = new_project(choices=["a", "b", "c"], requester=owner)
    said = {"task": "0", "model": "m", "probabilities": {"a": 0.25, "b": 0.35, "c": 0.4}}
    api.post("/projects/p/predictions", [said, {**said, "task": "1", "label": "b"}])
    api.patch("/projects/p", {"rename_choices": {"b": "a"}})
    found = project.predictions.order_by("task").values_list("cell", "confidence")
    assert list(found) == [("a", 0.6), ("a", 0.6)]
