"""Whatever works for a form's first question works for a later one."""

import numpy as np
import pytest

from crowdqa.formats import TaskRecord
from crowdqa.models import Assignment, SourceSkill
from crowdqa.services.fitting import job
from crowdqa.services.people import workers
from crowdqa.services.tasks import tasks
from crowdqa.services.work import answers, hidden_gold, practice
from inference.text.simulation import simulated_texts
from tests.site.helpers import ask, fresh, gold_of, new_project, run_jobs
from tests.site.questions.forms import answer, consensus, give, labels_of, revise

SPAM = {"name": "spam", "kind": "choice", "choices": ["no", "yes"]}
TONE = {"name": "tone", "kind": "choice", "choices": ["calm", "angry", "sad"]}
TOPICS = {"name": "topics", "kind": "multi", "choices": ["price", "fit", "post"]}


def test_a_task_brings_its_own_choices(api, make):
    project = make([SPAM, TONE], size=1)
    own = {"id": "own", "text": "Which?", "question_choices": {"tone": ["calm", "odd"]}}
    assert api.post("/projects/p/tasks", [own]).status_code == 201
    assert answer(api, "ann", "own", {"spam": "no", "tone": "angry"}).status_code == 422
    assert answer(api, "bo", 0, {"spam": "no", "tone": "odd"}).status_code == 422
    for name, task in (("cy", "own"), ("di", 0)):
        assert answer(api, name, task, {"spam": "no", "tone": "calm"}).status_code == 200
    revise(api, [SPAM, {"name": "tone", "rename_choices": {"calm": "mild"}}])
    found = consensus(api, project)
    assert labels_of(found["own"]) == {"spam": "no", "tone": "calm"}
    assert labels_of(found["0"]) == {"spam": "no", "tone": "mild"}
    assert list(found["own"]["answers"]["tone"]["posterior"]) == ["calm", "odd"]
    assert list(found["own"]["answers"]["spam"]["posterior"]) == ["no", "yes"]


def test_own_choices_go_with_a_question_that_is_removed(api, make):
    project = make([SPAM, TONE], size=0)
    api.post("/projects/p/tasks", [{"id": "own", "question_choices": {"tone": ["a", "b"]}}])
    assert project.tasks.get().choices == {"1": ["a", "b"]}
    as_multi = [SPAM, {**TONE, "kind": "multi"}]
    assert "their own choices" in api.patch("/projects/p", {"questions": as_multi}).text
    revise(api, [SPAM])
    assert project.tasks.get().choices == {}


@pytest.mark.slow
def test_the_text_model_learns_it(api, make):
    truth = np.random.default_rng(1).integers(2, size=240)
    project = make([SPAM, {**TONE, "text_model": "classifier"}], size=0, auto_pause=False)
    texts = simulated_texts(truth, signal=0.5)
    tasks.add(project=project, records=[TaskRecord(str(n), text) for n, text in enumerate(texts)])
    tones = [TONE["choices"][one] for one in truth]
    give(api, [(n, who, {"spam": "no", "tone": tones[n]}) for n in range(200) for who in "ab"])
    job.catch_up(project_id=project.pk)
    rest = [row["answers"] for row in consensus(api, project).values()][200:]
    for field in ("label", "text_label"):
        right = [row["tone"][field] == tone for row, tone in zip(rest, tones[200:], strict=True)]
        assert np.mean(right) > 0.85
    assert not any(row["spam"]["label"] or "text_label" in row["spam"] for row in rest)
    assert SourceSkill.objects.get().question == 1

    revise(api, [SPAM, {"name": "tone", "text_model": "off"}])
    assert consensus(api, project)["239"]["answers"]["tone"]["label"] is None


def test_a_qualification_gives_a_head_start_on_it(api, make, owner):
    test = new_project("t", 0, kind="test", requester=owner, pass_mark=0.5)
    keys = [TaskRecord(str(n), "Is it?", gold=("no", "yes")[n % 2]) for n in range(12)]
    tasks.add(project=test, records=keys)
    project = make([TOPICS, TONE], qualification="t")
    run_jobs(project)
    while isinstance(step := ask(project, "ann"), Assignment) and step.task.project == test:
        answers.store(assignment=step, answers={0: gold_of(step.task)})
    assert step.task.project == project
    skill = project.workers.get(name="ann").skills.get(question=1)
    assert skill.ability > 0.5
    job.catch_up(project_id=project.pk)
    assert step.worker.skills.get(question=1).ability == pytest.approx(skill.ability)


@pytest.mark.parametrize(("question", "known"), [(TONE, "sad"), (TOPICS, ["price", "post"])])
def test_its_gold_checks_workers_until_a_choice_in_it_is_retired(api, make, question, known):
    project = make([SPAM, question], gold_share=1)
    for key, more in (("1", {}), ("2", {"practice": True})):
        edit = {"gold_answers": {question["name"]: known}, **more}
        assert api.patch(f"/projects/p/tasks/{key}", edit).status_code == 200

    def hidden_and_practice():
        worker = workers.named(project=fresh(project), name="ann")
        drawn = project.tasks.filter(pk__in=hidden_gold.draw(worker=worker, count=4))
        return [task.key for task in drawn], getattr(practice.next_task(worker), "key", None)

    assert hidden_and_practice() == (["1"], "2")
    revise(api, [SPAM, {**question, "retired_choices": question["choices"][1:2]}])
    assert hidden_and_practice() == (["1"], "2")
    revise(api, [SPAM, {**question, "retired_choices": question["choices"][2:]}])
    assert hidden_and_practice() == ([], None)


def test_a_miss_on_its_gold_brings_practice(api, make):
    project = make([SPAM, TONE], practice_after_miss=True)
    api.patch("/projects/p/tasks/1", {"gold_answers": {"tone": "sad"}})
    for name, tone in (("right", "sad"), ("wrong", "calm")):
        worker = workers.named(project=fresh(project), name=name)
        practice.note_label(worker=worker, task=project.tasks.get(key="1"), cells={1: tone})
    assert project.workers.exclude(practice_due=None).get().name == "wrong"


def test_a_confidence_filter_counts_it(api, make):
    project, names = make([SPAM, TONE], size=2), "abcdef"
    rows = [(0, name, {"spam": "no", "tone": "calm"}) for name in names]
    split = zip(names, TONE["choices"] * 2, strict=True)
    give(api, rows + [(1, name, {"spam": "no", "tone": tone}) for name, tone in split])
    assert consensus(api, project)["1"]["confidence"] > 0.8
    sure = api.get("/projects/p/consensus?min_confidence=0.8").json()["results"]
    assert [row["task"] for row in sure] == ["0"]
