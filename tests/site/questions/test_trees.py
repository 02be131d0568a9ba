"""Choices that form a tree: describing them, renaming them, and rolling results up."""

import random

import pytest

from crowdqa.kinds import KINDS
from crowdqa.kinds.classes import Grounds
from crowdqa.models import Project, QuestionSummary
from crowdqa.services.language_models import prompts
from crowdqa.services.review import checking
from crowdqa.services.samples import drawing
from crowdqa.services.tasks.task_filter import EVERY_TASK
from tests.site.helpers import add_labels, content, fresh, joined, new_project, page, run_jobs
from tests.site.import_page import ImportPage
from tests.site.services.samples.checkers import waiting

TREE = ["Billing / Refund", "Billing / Invoice", "Billing / Card / Lost", "Delivery", "Other"]


def question(kind, choices=TREE, **settings):
    return KINDS[kind](id=0, name="topic", choices=choices, **settings)


def test_a_branch_wins_on_the_sum_of_its_choices():
    posterior = dict(zip(TREE, (0.3, 0.2, 0.1, 0.4, 0.0), strict=True))
    label, confidence, shares = question("choice").roll_up(1, Grounds("Delivery", posterior))
    assert (label, confidence) == ("Billing", pytest.approx(0.6))
    assert shares == pytest.approx({"Billing": 0.6, "Delivery": 0.4, "Other": 0})
    assert "Billing / Card" in question("choice").roll_up(2, Grounds("Delivery", posterior))[2]


def test_choices_too_unlikely_to_be_listed_still_count_for_their_branch():
    choices = ["Rare / a", "Rare / b", *(f"Many / {number}" for number in range(200))]
    label, confidence, shares = question("choice", choices).roll_up(
        1, Grounds("Rare / a", {"Rare / a": 0.3, "Rare / b": 0.1})
    )
    assert (label, confidence, sum(shares.values())) == ("Many", *map(pytest.approx, (0.6, 1)))


def test_a_branch_applies_if_any_of_its_options_does():
    posterior = dict(zip(TREE, (0.4, 0.4, 0.0, 0.9, 0.2), strict=True))
    label, confidence, shares = question("multi").roll_up(1, Grounds("Delivery", posterior))
    assert (label, shares["Billing"]) == ("Billing|Delivery", pytest.approx(0.64))
    assert confidence == pytest.approx(0.64 * 0.9 * 0.8)


def test_a_single_answer_is_kept_however_unsure_its_options_are():
    grounds = Grounds(TREE[0], {TREE[0]: 0.3}, {7: [TREE[0]]})
    assert question("multi").roll_up(1, grounds)[0] == "Billing"
    assert question("multi").roll_up(1, grounds._replace(has_models=True))[0] == "[]"


@pytest.mark.parametrize("kind", ["choice", "multi"])
def test_workers_who_differ_only_within_a_branch_settle_it(api, kind):
    choices = [f"{branch} / {leaf}" for branch in range(4) for leaf in range(6)]
    asked = {"name": "topic", "kind": kind, "choices": choices}
    api.post("/projects", {"slug": "p", "questions": [asked]})
    api.post("/projects/p/tasks", [{"id": str(n), "text": "Hi"} for n in range(40)])
    rng = random.Random(0)
    labels = [
        {"task": str(n), "worker": f"w{w}", "label": [said] if kind == "multi" else said}
        for n in range(40)
        for w in range(3)
        # Workers often miss by a little, and on task 1 all three differ.
        for leaf in [w if n == 1 else rng.randrange(6) if rng.random() < 0.3 else n // 4 % 6]
        for said in [f"{n % 4} / {leaf}"]
    ]
    api.post("/projects/p/labels", labels)
    run_jobs(Project.objects.get())
    [top] = api.get("/projects/p/consensus?id=1&depth=1").json()["results"]
    assert top["label"] == (["1"] if kind == "multi" else "1")
    QuestionSummary.objects.update(branches={})
    [added_up] = api.get("/projects/p/consensus?id=1&depth=1").json()["results"]
    assert 1 - top["confidence"] < (1 - added_up["confidence"]) / 3


def test_a_lone_slash_makes_no_tree():
    assert question("choice", ["Yes", "No", "N / A"]).levels == 1
    assert question("rating", ["1 / 2", "1 / 4"]).levels == 1


def test_a_branch_is_described_and_renamed_like_a_choice(api, owner):
    described = {"Billing": "About <money>", "Billing / Card": "Plastic", TREE[0]: "Money back"}
    project = new_project(requester=owner, choices=TREE, choice_descriptions=described)
    add_labels(project, [(0, "bo", TREE[2])])
    assert '"Billing" means: About <money>' in prompts.made_from(project)
    shown = joined(project).get("/work/p/").text
    assert "Billing<small>About &lt;money&gt;</small>" in shown
    assert "<i>Billing / Card / </i>Lost" in shown

    now = api.patch("/projects/p", {"rename_choices": {"Billing": "Money"}}).json()
    assert now["choices"] == [choice.replace("Billing", "Money") for choice in TREE]
    assert list(now["choice_descriptions"]) == ["Money", "Money / Refund", "Money / Card"]
    assert project.labels.get().cells == {0: "Money / Card / Lost"}
    stray = api.patch("/projects/p", {"choice_descriptions": {"Billing": "Gone"}})
    assert stray.status_code == 422


@pytest.fixture
def split(owner):
    """Three workers each name another kind of billing, and two agree on delivery, on tasks 0 to 9.

    All five agree on the other tasks, half of which are about delivery.
    """
    project = new_project(requester=owner, size=40, choices=TREE, auto_pause=False)
    votes = [*TREE[:3], "Delivery", "Delivery"]
    rows = [(n, f"w{(w + n) % 5}", vote) for n in range(10) for w, vote in enumerate(votes)]
    rows += [(n, f"w{w}", TREE[n % 6 if n % 6 < 3 else 3]) for n in range(10, 40) for w in range(5)]
    add_labels(project, rows)
    run_jobs(project)
    return fresh(project)


def test_results_are_rolled_up_wherever_they_leave(api, staff, split):
    def results(query):
        return {r["task"]: r for r in api.get(f"/projects/p/consensus?{query}").json()["results"]}

    own, top = results("")["0"], results("depth=1")["0"]
    billing = sum(share for name, share in own["posterior"].items() if name.startswith("Billing"))
    # No mistake here says whether workers stay near the right choice.
    assert top["posterior"]["Billing"] == pytest.approx(billing, abs=1e-5)
    assert (
        top["answers"]["label"]["label"]
        == top["label"]
        == max(top["posterior"], key=top["posterior"].get)
    )
    api.post("/projects/p/tasks", [{"id": "40", "text": "Which kind?"}])
    add_labels(split, [("40", f"w{w}", TREE[w % 3]) for w in range(5)])
    run_jobs(split)
    rolled = results("depth=1")
    least = f"min_confidence={rolled['40']['confidence']}"
    assert ("40" in results(least), "40" in results(f"{least}&depth=1")) == (False, True)
    middle = sorted(row["confidence"] for row in rolled.values())[20]
    least = f"min_confidence={middle}"
    sure = [key for key, row in rolled.items() if row["confidence"] >= middle]
    assert "0" not in sure
    assert list(results(f"{least}&depth=1")) == sure
    assert list(results(f"{least}&depth=1&limit=2")) == sure[:2]
    table = content(page(staff, split, "export/?table=consensus&format=csv&depth=1")).decode()
    assert ("40,Billing," in table, "Refund" in table) == (True, False)
    assert api.get("/projects/p/labels.csv?depth=1").status_code == 422
    assert "to the top of the tree" in page(staff, split, "shares/?depth=1").text


def test_shares_of_a_branch_rest_on_checks(api, owner, split):
    def billing():
        rows = api.get("/projects/p/shares?depth=1").json()
        assert [row["label"] for row in rows] == ["Billing", "Delivery", "Other"]
        return rows[0]

    assert billing()["share"] is None
    drawing.ask(project=split, user=owner, size=40, tasks=EVERY_TASK)
    for item in waiting(split, owner):
        checking.answer(item=item, choice=TREE[int(item.task.key) % 4], user=owner)
    assert [billing()[name] for name in ("share", "low", "high")] == [0.75] * 3
    run_jobs(split)
    [rolled] = api.get("/projects/p/consensus?depth=1&id=2").json()["results"]
    assert (rolled["label"], rolled["confidence"]) == ("Billing", 1)


def test_a_taxonomy_from_label_studio_arrives_as_a_tree(staff, owner, shared_data):
    export = (shared_data.parent / "label-studio" / "taxonomy.json").read_bytes()
    project = new_project(requester=owner, size=0, choices=[])
    ImportPage(staff, project, export, "taxonomy.json").submit()
    topic = fresh(project).form.main
    assert (topic.levels, topic.rolled_up(1).allowed) == (3, ["Business", "Food"])
