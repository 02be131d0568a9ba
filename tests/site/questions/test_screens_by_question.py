"""Whatever a requester's screens show or take for the first question, they do for any other."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from crowdqa.admin.pages import frame
from crowdqa.models import Prediction
from crowdqa.services import projects
from crowdqa.services.reports import budget_forecast
from tests.site.helpers import ADMIN, Forms, fresh, joined, keys_on, page, run_jobs
from tests.site.questions.forms import give, revise

SPAM = {"name": "spam", "choices": ["no", "yes"]}
RUDE = {"name": "rude", "choices": ["no", "yes", "very"]}


@pytest.fixture
def two(api, make):
    """Everyone agrees on `spam`. On `rude`, the worker d says "very" whatever the others say."""
    project = make([SPAM, RUDE], size=12, auto_pause=False)
    no_yes = SPAM["choices"]
    rows = [
        (task, who, {"spam": no_yes[task < 3], "rude": "very" if who == "d" else no_yes[task % 2]})
        for task in range(12)
        for who in "abcd"
    ]
    give(api, rows)
    run_jobs(project)
    return fresh(project)


def words(html):
    return " ".join(strip_tags(re.sub(r"</?(?:t|p|div|li|h\d|summary)", r" \g<0>", html)).split())


def listed(staff, project, model="task", query=""):
    return staff.get(f"{frame.list_url(model, project)}&{query}", follow=True)


@pytest.mark.parametrize("path", ["task/{task}/change/", "project/{project}/review/{task}/?all=1"])
def test_each_question_says_why_it_is_closed_and_what_each_label_counted_for(staff, two, path):
    shown = staff.get(f"{ADMIN}/{path.format(task=two.tasks.get(key='1').pk, project=two.pk)}")
    for block in shown.text.split('class="cq-answered"')[1:]:
        assert re.search("Closed: .* Difficulty .* Counted for", words(block))
    spam, rude = shown.context["explanation"].questions
    assert sum(vote.share for vote in rude.votes) == pytest.approx(1)
    assert rude.votes[-1].label.worker.name == "d"
    assert rude.votes[-1].share < 0.1 < min(vote.share for vote in spam.votes)


def test_the_text_models_notes_stand_with_their_question(api, staff, two):
    revise(api, [SPAM, {**RUDE, "text_model": "ranker"}])
    task, notes = two.tasks.get(key="1"), {"weight": 2.0, "grade": "very", "rank": 3}
    source = two.sources.get(is_text_model=True)
    Prediction.objects.create(
        project=two, source=source, task=task, question=1, cell="very", notes=notes
    )
    html = staff.get(f"{ADMIN}/task/{task.pk}/change/").text
    spam, rude = map(words, html.split('class="cq-answered"')[1:])
    assert "The learner" not in spam
    assert re.search(r"The learner very \d+%.*As a second marker it gives very", rude)
    assert "rude It has not trained yet" in words(page(staff, two, "overview/").text)


def test_each_question_has_its_charts_and_their_cells_open_its_tasks(staff, two):
    shown = page(staff, two, "overview/").context
    assert shown["highest"] == 1 > shown["lowest"]
    [(question, rows)] = shown["confusion"]  # Nobody differed on the other question.
    opened = staff.get(next(cell.url for cell in dict(rows)["yes"] if cell.said == "yes"))
    assert (question.name, keys_on(opened)) == ("rude", ["1", "3", "5", "7", "9", "11"])
    assert "Result (rude) is" in words(opened.text)
    for _, counts, tasks, _ in shown["results"]:
        assert [len(keys_on(staff.get(one.url))) for one in counts] == [one.tasks for one in counts]
        assert tasks == 12
    assert not keys_on(listed(staff, two, query="question=9&answer=yes"))
    assert len(keys_on(listed(staff, two, query="said.rude=very"))) == 12


def test_the_task_list_shows_and_sorts_by_each_questions_result(staff, two):
    by_rude = page(staff, two, "tasks/?sort=-result.rude")
    assert re.findall('"cq-result"><bdi>(\\w+)', by_rude.text)[:2] == ["no", "yes"]
    assert keys_on(by_rude)[:6] == ["11", "9", "7", "5", "3", "1"]


def test_the_workers_list_goes_by_every_question(staff, two):
    by_accuracy = listed(staff, two, "worker", "o=2")
    assert by_accuracy.context["cl"].result_list[0].name == "d"
    assert "very for rude: 100% (crowd 25%)" in by_accuracy.text


def test_the_forecast_is_the_same_in_any_order_of_questions(two):
    abilities = budget_forecast.known_abilities(two)
    assert abilities.argmin() == 3
    before = budget_forecast.likely_results(two), budget_forecast.simulated_questions(two)
    turned = projects.update(project=two, questions=[{"name": "rude"}, {"name": "spam"}])
    assert (
        budget_forecast.likely_results(turned),
        budget_forecast.simulated_questions(turned),
    ) == before


def test_more_rows_take_no_more_queries(api, staff, two):
    def counts():
        task = two.tasks.get(key="1")
        lists = [frame.list_url(model, two) for model in ("worker", "label")]
        for url in (*lists, frame.url("tasks", two), f"{ADMIN}/task/{task.pk}/change/"):
            with CaptureQueriesContext(connection) as queries:
                assert staff.get(url).status_code == 200
            yield len(queries)

    list(counts())  # The first requests fill Django's own caches.
    before = list(counts())
    api.post("/projects/p/tasks", [{"id": str(n), "text": "More"} for n in range(12, 30)])
    answers = {"spam": "no", "rude": "no"}
    give(api, [(task, who, answers) for task in (1, *range(12, 30)) for who in "efgh"])
    run_jobs(two)
    assert list(counts()) == before


def test_a_new_task_takes_gold_and_choices_of_its_own_for_any_question(staff, make):
    project = make([SPAM, RUDE])
    url = f"{ADMIN}/task/add/?project={project.pk}"
    typed = {**Forms(staff.get(url).text).data, "key": "new", "gold": "no", "gold_1": "Bad"}
    refused = staff.post(url, typed)
    assert list(refused.context["adminform"].form.errors) == ["gold_1"]
    assert staff.post(url, {**typed, "choices_1": "fine\r\nbad"}).status_code == 302
    task = project.tasks.get(key="new")
    assert task.choices == {"1": ["fine", "bad"]}
    assert dict(task.gold.values_list("question", "cell")) == {0: "no", 1: "bad"}


def test_a_reviewer_reads_the_gold_of_every_question(api, client, make, make_requester):
    project = make([SPAM, RUDE])
    api.patch("/projects/p/tasks/0", {"gold_answers": {"spam": "no", "rude": "very"}})
    project.reviewers.add(reviewer := make_requester("rita"))
    client.force_login(reviewer)
    shown = client.get(f"{ADMIN}/task/{project.tasks.get(key='0').pk}/change/").text
    assert "Gold: no · very" in words(shown)


def test_any_question_gets_descriptions_examples_and_a_text_model_in_the_builder(staff, make):
    project = make([SPAM, RUDE])
    worker, url = joined(project), f"{ADMIN}/project/{project.pk}/form/"
    worker.get("/work/p/")

    def save(**typed):
        data = {**Forms(staff.get(url).text).data, "row": ["0", "1"], "do": "save"}
        return staff.post(url, data | {f"1-{name}": text for name, text in typed.items()})

    assert "is not: a choice, a colon, and a text" in save(descriptions="rather: Curt").text
    save(descriptions="very: Insults", examples="very: Idiot\r\nvery: Fool", text_model="ranker")
    save(rename_choices="very -> most")
    rude = fresh(project).form.named("rude")
    assert (rude.descriptions, rude.examples) == ({"most": "Insults"}, {"most": ["Idiot", "Fool"]})
    assert rude.text_model == "ranker"
    assert "rude · most: Insults" in words(worker.get("/work/p/").text)
    worker.post("/work/p/agree/", {"version": fresh(project).guidelines_version})
    html = worker.get("/work/p/").text
    assert "most<small>Insults</small>" in html
    assert "rude · Examples of “most”</h3><blockquote><p>Idiot" in html
    assert "most: Insults" in words(page(staff, project, "guidelines/").text)


def test_the_settings_leave_several_questions_to_the_builder(api, staff, project):
    url = f"{ADMIN}/project/{project.pk}/change/"
    old_page = Forms(staff.get(url).text).data
    revise(api, [{"name": "label"}, RUDE])
    staff.post(url, {**old_page, "choices": "no\nyes\nmaybe"})
    new_page = Forms(staff.get(url).text).data
    assert not new_page.keys() & {"choices", "choice_examples", "text_model"}
    assert staff.post(url, {**new_page, "budget": 9}).status_code == 302
    assert (fresh(project).budget, fresh(project).form.named("label").choices[-1]) == (9, "maybe")
