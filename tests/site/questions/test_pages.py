"""Several questions on workers' and reviewers' pages, without scripts."""

import re

import pytest

from crowdqa.models import Label
from crowdqa.services.tasks import selections
from tests.site.helpers import ADMIN, Forms, act, joined, page, present_task, run_jobs
from tests.site.questions.forms import FOUR, USUAL, consensus, give, labels_of, revise

POSTED = {"q0": "no", "q1": ["price", "support"], "q2": "mild"}
CHAT = [
    {"role": "user", "content": "<script>alert(1)</script>"},
    {"role": "assistant", "content": [{"type": "text", "text": "```\n<b>x</b>\n```"}]},
]


def asked(html):
    return re.findall(r'<fieldset[^>]*data-name="(q\d)"', html)


def test_what_is_missing_is_marked_and_nothing_typed_is_lost(four):
    client = joined(four)
    url = present_task(client)
    response = client.post(url, {"q0": "yes", "q1": FOUR[1]["choices"], "q3": "\nMy <note>"})
    assert response.status_code == 422
    assert re.findall(r'id="(q\d)-problem" role="alert">([^<]+)', response.text) == [
        ("q1", "Pick at most 2."),
        ("q2", "This needs an answer."),
    ]
    form = Forms(response.text)
    assert (form.actions[0], form.data["q0"], form.data["q3"]) == (url, "yes", "\r\nMy <note>")
    assert not Label.objects.exists()
    client.post(url, {**POSTED, "q1": "", "q3": "One\r\nTwo"})
    assert four.form.values(Label.objects.get().cells) == {
        **USUAL,
        "topics": [],
        "why": "One\nTwo",
    }
    assert "no · None apply · mild" in client.get("/work/p/").text
    assert Forms(client.get(url).text).data["q1"] == ""


def test_a_page_from_before_a_question_was_added_comes_back_with_it(api, project):
    client = joined(project)
    url = present_task(client)
    revise(api, [{"name": "label"}, FOUR[2]])
    response = client.post(url, {"label": "yes"})
    assert (response.status_code, Forms(response.text).data["q0"]) == (422, "yes")
    assert client.post(url, {"q0": "yes", "q1": "bad"}).status_code == 302


def test_without_scripts_an_answer_to_a_hidden_question_is_dropped(make):
    client = joined(
        make([FOUR[0], {**FOUR[2], "shown_if": {"question": "spam", "answers": ["yes"]}}])
    )
    client.post(present_task(client), {"q0": "no", "q1": "bad"})
    assert Label.objects.get().cells == {0: "no"}


def test_practice_gives_feedback_on_each_question_with_gold(api, four):
    api.patch(
        "/projects/p/tasks/0", {"gold_answers": {"spam": "no", "topics": []}, "practice": True}
    )
    client = joined(four)
    assert client.post(present_task(client), {"q0": "no"}).status_code == 422
    told = client.post(present_task(client), POSTED).text
    assert re.findall("<h2>(.*?)</h2>", told) == [
        "Right: “no”",
        "The answer is “None apply”, not “price, support”",
    ]


@pytest.mark.parametrize(
    ("text_format", "text", "shown", "absent"),
    [
        ("auto", "*Stars* stay", "*Stars* stay", "<em>"),
        ("auto", "a | b\n:---|---\n1 | <i>", "<td>&lt;i&gt;</td>", "style="),
        ("auto", CHAT, "<pre><code>&lt;b&gt;x", "<script>alert"),
        ("plain", "```\ncode\n```", "```", "<pre>"),
        ("markdown", "*Yes* ![x](https://example.com/x.png)", "<em>Yes</em>", "<img"),
        ("markdown", "[x](javascript:alert(1))", "[x]", 'href="javascript'),
        ("auto", "[" * 5000, "[[[", "cq-chat"),
    ],
)
def test_texts_are_markdown_or_chats_and_html_stays_text(
    api, make, text_format, text, shown, absent
):
    project = make(FOUR, size=0, text_format=text_format, shown_columns=["reply"])
    api.post("/projects/p/tasks", [{"id": "0", "text": text, "extra": {"reply": text}}])
    html = joined(project).get("/work/p/").text
    assert html.count(shown) >= 2
    assert absent not in html


@pytest.fixture
def doubted(api, make):
    project = make(FOUR, size=12, max_labels=4)
    give(api, [(task, who, USUAL) for task in range(1, 12) for who in "abcd"])
    said = zip("abcd", ["none", "grave"] * 2, [["price"], ["delivery"]] * 2, strict=True)
    give(
        api,
        [
            (0, who, {"spam": "no", "harm": harm, "topics": topics, "why": "Hard"})
            for who, harm, topics in said
        ],
    )
    run_jobs(project)
    return project


def test_review_shows_only_the_questions_in_doubt_and_undoes_them_together(api, staff, doubted):
    assert set(api.get("/projects/p/review").json()["results"][0]["questions"]) == {
        "topics",
        "harm",
    }
    html = page(staff, doubted, "review/").text
    assert asked(html) == ["q1", "q2"]
    assert html.count("Hard") == 4
    action = next(url for url in Forms(html).actions if "/review/" in url)
    staff.post(action, {"q1": "", "q2": "bad"})
    emptied = page(staff, doubted, "review/").text
    assert "Nothing to review" in emptied
    assert labels_of(consensus(api, doubted)["0"]) == {
        "spam": "no",
        "topics": [],
        "harm": "bad",
        "why": None,
    }
    staff.post(next(url for url in Forms(emptied).actions if "/undo/" in url))
    assert not doubted.gold.exists()


def test_a_task_stays_in_review_for_what_is_undecided(api, staff, doubted):
    action = next(
        url for url in Forms(page(staff, doubted, "review/").text).actions if "/review/" in url
    )
    api.post("/projects/p/decisions", {"task": "0", "answers": {"harm": "none"}})
    assert asked(page(staff, doubted, "review/").text) == ["q1"]
    old_page = staff.post(action, {"q1": "price", "q2": "bad"}, follow=True)
    assert "was not saved" in old_page.text
    assert list(doubted.gold.values_list("cell", flat=True)) == ["none"]


def test_checks_measure_one_question_and_a_near_miss_on_a_slider_is_right(api, make, staff):
    project = make(
        [FOUR[0], {"name": "score", "kind": "rating", "low": 0, "high": 100}], max_labels=2
    )
    give(api, [(task, who, {"spam": "no", "score": 50}) for task in range(4) for who in "ab"])
    run_jobs(project)
    staff.post(f"{ADMIN}/project/{project.pk}/checks/?question=1", {"size": 4})
    for given in ({"q1": ""}, {"q1": "55"}, {"q1": "45"}, {"q1": "90"}, {"q1": "1", "label": ""}):
        html = page(staff, project, "checks/next/?question=1").text
        assert asked(html) == ["q1"]
        staff.post(next(url for url in Forms(html).actions if "/checks/" in url), given)
    done = api.get("/projects/p/accuracy?question=score").json()
    assert (done["question"], done["accuracy"]) == ("score", pytest.approx(2 / 3))
    assert list(project.gold.values_list("question", flat=True)) == [1, 1, 1]


def test_the_overview_and_the_workers_go_by_question(api, staff, doubted):
    row = re.search(r"<bdi>harm</bdi></th>(.*?)</tr>", page(staff, doubted, "overview/").text, re.S)
    assert re.findall(r">([^<]+)</a>", row[1])[:3] == ["48", "12", "12"]
    assert "?state.harm=closed" in row[1]
    api.patch("/projects/p/tasks/1", {"gold_answers": {**USUAL, "harm": "bad"}})
    worker = staff.get(f"{ADMIN}/worker/{doubted.workers.get(name='a').pk}/change/").text
    assert "1 of 3</span> differ from a known answer" in worker
    assert re.search(r"topics</bdi>: \d+% from 12 answers. Ticks", worker)


def test_gold_by_question_in_the_tasks_form_and_in_bulk(api, staff, doubted):
    task = doubted.tasks.get(key="1")
    url = f"{ADMIN}/task/{task.pk}/change/"
    old = Forms(staff.get(url).text).data
    api.patch("/projects/p/tasks/1", {"gold_answers": {"harm": "bad"}})
    assert "not one of the choices" in staff.post(url, {**old, "gold_1": "rain"}).text
    staff.post(url, {**old, "gold_1": "Support | price"})
    act(staff, "task", "make_gold", [task])
    shown = api.get("/projects/p/tasks/1").json()
    assert (shown["gold"], shown["gold_answers"]) == (
        "no",
        {"topics": USUAL["topics"], "harm": "bad"},
    )
    act(staff, "task", "make_gold", [doubted.tasks.get(key="2")])
    selections.relabel(tasks=doubted.tasks.filter(key="2"))
    assert labels_of(consensus(api, doubted)["2"]) == dict.fromkeys([*USUAL, "why"])
    act(staff, "task", "clear_gold", [task])
    assert not doubted.gold.exists()
