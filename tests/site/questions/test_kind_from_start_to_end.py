"""A kind that the product has never heard of goes the whole way, from labels to an archive.

Its answers are lists of words of the task's text, and two words match in any letter case.
"""

import csv
import io
import json

import pytest

from crowdqa.cli import verify
from crowdqa.formats import TaskRecord, certificate
from crowdqa.kinds import KINDS
from crowdqa.models import Gold
from crowdqa.services.tasks import tasks
from crowdqa.services.tasks.task_diffs import Rules
from crowdqa.services.transfer.archives import restoring
from tests.site.helpers import ADMIN, Forms, content, joined, page, run_jobs
from tests.site.questions.forms import answer, consensus, give, lease, revise

WORDS = {"name": "names", "kind": "words"}
SPAM = {"name": "spam", "kind": "choice", "choices": ["no", "yes"], "required": False}
SIZE = 6
either_place = pytest.mark.parametrize(
    "toy", [[WORDS], [SPAM, WORDS]], ids=["alone", "second"], indirect=True
)


def words(*listed):
    return [{"word": word} for word in sorted(listed)]


def marked(task):
    """Return the crowd's answer, which has no part, one part or two."""
    return words(*["Rose", f"Ann{task}"][: int(task) % 3])


@pytest.fixture
def toy(request, api, make, words_kind):
    questions = getattr(request, "param", [SPAM, WORDS])
    project = make(questions, size=0, min_labels=2, max_labels=2, auto_pause=False)
    texts = [{"id": str(n), "text": f"Rose gave Ann{n} a rose"} for n in range(SIZE)]
    assert api.post("/projects/p/tasks", texts).status_code == 201
    return project


@pytest.fixture
def labelled(api, toy):
    give(api, [(n, who, {"names": marked(n)}) for n in range(SIZE) for who in ("ann", "bo")])
    run_jobs(toy)
    return toy


def found(api, project):
    return {key: row["answers"]["names"]["label"] for key, row in consensus(api, project).items()}


def decide(api, task, value):
    return api.post("/projects/p/decisions", {"task": task, "answers": {"names": value}})


def submit(client, html, typed):
    """Type into the page's widget, and send the form that holds it."""
    before, after = html.split("data-words", 1)
    start = before[before.rindex("<form") :]
    form = Forms(f"{start} {after[: after.index('</form>')]}")
    name = start.rsplit('name="', 1)[1].split('"')[0]
    return client.post(form.actions[0], form.data | {name: typed})


@either_place
def test_it_is_labelled_routed_and_fitted(api, toy):
    browser = joined(toy, "ann")
    screen = browser.get("/work/p/").text
    assert "is not a word of the text" in submit(browser, screen, "Tulip").text
    assert submit(browser, screen, "Rose gave").status_code == 302
    first = toy.labels.get().task.key
    assert found(api, toy)[first] == words("Rose", "gave")

    other = str((int(first) + 1) % SIZE)
    assert answer(api, "zed", other, {"names": words(f"Ann{first}")}).status_code == 422
    for name in ("zed", "bo", "cy"):
        while held := lease(api, name):
            task = held["task"]["id"]
            value = words("Rose", "gave") if task == first else marked(task)
            sent = api.put(f"/assignments/{held['id']}/label", {"answers": {"names": value}})
            assert sent.status_code == 200
            run_jobs(toy)
    assert toy.labels.count() == 2 * SIZE
    expected = {str(n): marked(n) for n in range(SIZE)} | {first: words("Rose", "gave")}
    assert found(api, toy) == expected
    assert not toy.consensuses.filter(closed="").exists()


def test_routing_goes_by_its_estimators_gains(api, toy):
    give(api, [(n, "ann", {"names": marked(n)}) for n in range(SIZE) if n != 4])
    run_jobs(toy)
    assert lease(api, "bo")["task"]["id"] == "4"


def test_a_dispute_is_reviewed_and_a_difference_of_case_is_none(api, staff, toy):
    said = {"0": ("Rose", "rose"), "1": ("Rose", "gave")}
    give(api, [(n, w, {"names": words(w)}) for n, both in said.items() for w in both])
    run_jobs(toy)
    assert "1" in [row["task"] for row in api.get("/projects/p/review").json()["results"]]
    assert not toy.form.named("names").disputed(['["Rose"]', '["rose"]'])
    screen = staff.get(f"{ADMIN}/project/{toy.pk}/review/", follow=True).text
    assert submit(staff, screen, "Rose a").status_code == 302
    assert found(api, toy)[toy.gold.get().task.key] == words("Rose", "a")
    assert decide(api, "2", words("Ann1")).status_code == 422


def test_an_audit_judges_by_its_rule(api, labelled):
    audit = api.post("/projects/p/audits", {"size": SIZE, "question": "names"}).json()
    given = {str(n): marked(n) for n in range(SIZE)} | {"1": words("rose"), "2": words("Rose")}
    url = f"/projects/p/audits/{audit['id']}/answers"
    while task := audit["next"]:
        audit = api.post(url, {"task": task["id"], "label": given[task["id"]]}).json()
    audit = api.post(f"/projects/p/audits/{audit['id']}/finish").json()
    assert audit["accuracy"] == pytest.approx(5 / 6)


def certify(api, staff, project):
    """Check every task. The reviewer writes "rose" for "Rose", and corrects task 2."""
    claim = {"accuracy": 1, "question": "names"}
    pk = api.post("/projects/p/certifications", claim).json()["id"]
    for _ in range(SIZE):
        screen = page(staff, project, "certify/check/").text
        task = next(n for n in range(SIZE) if f"Ann{n} a rose" in screen)
        typed = ["[]", "rose", f"rose Ann{task}"][task % 3] if task != 2 else "gave"
        assert submit(staff, screen, typed).status_code == 302
    assert api.post(f"/projects/p/certifications/{pk}/issue").json()["state"] == "issued"
    return pk


def certified_files(api, project):
    url = f"/projects/{project.slug}/certifications/{project.certifications.get().pk}/files"
    return [content(api.get(f"{url}/{name}")) for name in ("certificate.json", "certified.csv")]


def test_a_certificate_judges_by_its_rule_and_verifies_without_it(
    api, staff, labelled, tmp_path, capsys, monkeypatch
):
    pk = certify(api, staff, labelled)
    assert "in any letter case" in page(staff, labelled, f"certify/{pk}/").text
    files = certified_files(api, labelled)
    made, rows = certificate.read_certificate(files[0]), certificate.read_export(files[1])
    assert (made.counts.confirmed, made.counts.corrected) == (5, 1)
    assert made.verdicts == {"1": True, "4": True, "5": True}

    paths = [tmp_path / "certificate.json", tmp_path / "certified.csv"]
    for path, data in zip(paths, files, strict=True):
        path.write_bytes(data)
    with monkeypatch.context() as patch:
        patch.delitem(KINDS, "words")
        verify.main(list(map(str, paths)))
    assert "On 3 of those tasks" in capsys.readouterr().out
    made.verdicts["2"] = True
    with pytest.raises(ValueError, match="was altered"):
        certificate.verify(made, rows)


def test_a_certificate_judges_with_each_tasks_text(api, staff, labelled, monkeypatch):
    def is_same(question, part, true_part):
        return part.casefold() == true_part.casefold() and "Ann4" in question.task_text

    monkeypatch.setattr(KINDS["words"], "part_matches", is_same)
    certify(api, staff, labelled)
    assert certificate.read_certificate(certified_files(api, labelled)[0]).verdicts == {"4": True}


def test_a_built_in_kinds_certificate_has_no_verdicts(api, make):
    project = make([SPAM], size=1)
    give(api, [(0, "ann", {"spam": "no"})])
    run_jobs(project)
    pk = api.post("/projects/p/certifications", {"accuracy": 1}).json()["id"]
    api.post(f"/projects/p/certifications/{pk}/answers", {"task": "0", "label": "yes"})
    api.post(f"/projects/p/certifications/{pk}/issue")
    assert "verdicts" not in json.loads(certified_files(api, project)[0])


@either_place
def test_it_is_exported_archived_and_restored(api, staff, owner, labelled, tmp_path):
    table = content(api.get("/projects/p/consensus.csv")).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(table)))
    column = next(name for name in ("names", "names.label", "label") if name in rows[0])
    question = labelled.form.named("names")
    assert [question.value(question.read(row[column])) for row in rows] == [
        marked(n) for n in range(SIZE)
    ]
    certify(api, staff, labelled)
    before = found(api, labelled)
    (path := tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    copy = restoring.restore(path=path, slug="copy", requester=owner)
    assert found(api, copy) == before
    assert certified_files(api, copy) == certified_files(api, labelled)
    for name in ("labels.csv", "labels.jsonl"):
        assert content(api.get(f"/projects/copy/{name}")) == content(api.get(f"/projects/p/{name}"))


def test_a_reviewers_gold_does_not_block_an_edit_that_relabels(api, labelled):
    assert decide(api, "1", words("Ann1")).status_code == 201
    edit = {"text": "Other words"}
    assert api.patch("/projects/p/tasks/1", edit | {"on_edit": "keep"}).status_code == 422
    assert api.patch("/projects/p/tasks/1", edit | {"on_edit": "relabel"}).status_code == 200
    assert not Gold.objects.exists()
    assert found(api, labelled)["1"] is None


def test_a_reviewers_gold_does_not_block_relabelling_a_task_without_labels(api, toy):
    for n in "12":
        assert decide(api, n, words(f"Ann{n}")).status_code == 201
    edit = {"text": "Other words", "on_edit": "relabel"}
    assert api.patch("/projects/p/tasks/1", edit).status_code == 200
    rules = Rules(may_edit=True, on_edit="relabel")
    with tasks.adding(project=toy, records=[TaskRecord("2", "Other words")], rules=rules) as added:
        assert added.updated == 1
    assert not Gold.objects.exists()


def test_a_new_question_without_choices_is_refused_with_the_cause(api, make):
    make([SPAM])
    added = [SPAM, {"name": "best", "kind": "choice"}]
    assert "already has tasks" in api.patch("/projects/p", {"questions": added}).text
    revise(api, [SPAM, added[1] | {"choices": ["a", "b"]}])
    own = {"id": "own", "question_choices": {"best": ["x", "y"]}}
    assert api.post("/projects/p/tasks", [own]).status_code == 201
