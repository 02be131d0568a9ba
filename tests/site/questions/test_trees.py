"""Choices that form a tree: describing them, renaming them, and rolling results up."""

import pytest

from crowdqa.kinds import KINDS
from crowdqa.services.language_models import prompts
from crowdqa.services.results import of_task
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
    label, confidence, shares = question("choice").roll_up("Delivery", posterior, 1)
    assert (label, confidence) == ("Billing", pytest.approx(0.6))
    assert shares == pytest.approx({"Billing": 0.6, "Delivery": 0.4, "Other": 0})
    assert list(question("choice").roll_up("Delivery", posterior, 2)[2])[2] == "Billing / Card"


def test_choices_too_unlikely_to_be_listed_still_count_for_their_branch():
    choices = ["Rare / a", "Rare / b", *(f"Many / {number}" for number in range(200))]
    label, confidence, shares = question("choice", choices).roll_up(
        "Rare / a", {"Rare / a": 0.3, "Rare / b": 0.1}, 1
    )
    assert (label, confidence, sum(shares.values())) == ("Many", *map(pytest.approx, (0.6, 1)))


def test_a_branch_applies_if_any_of_its_options_does():
    posterior = dict(zip(TREE, (0.4, 0.4, 0.0, 0.9, 0.2), strict=True))
    label, confidence, shares = question("multi").roll_up("Delivery", posterior, 1)
    assert (label, shares["Billing"]) == ("Billing|Delivery", pytest.approx(0.64))
    assert confidence == pytest.approx(0.64 * 0.9 * 0.8)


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
    rolled = of_task(split.tasks.get(key="2"))[0].rolled_up(1)
    assert (rolled.label, rolled.confidence) == ("Billing", 1)


def test_a_taxonomy_from_label_studio_arrives_as_a_tree(staff, owner, shared_data):
    export = (shared_data.parent / "label-studio" / "taxonomy.json").read_bytes()
    project = new_project(requester=owner, size=0, choices=[])
    ImportPage(staff, project, export, "taxonomy.json").submit()
    topic = fresh(project).form.main
    assert (topic.levels, topic.rolled_up(1).allowed) == (3, ["Business", "Food"])
