import json
import re
from hashlib import sha256

import pytest
from django.test import Client
from markdown_it import MarkdownIt

from crowdqa.cli import verify
from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.formats import certificate as files
from crowdqa.models import Certification, Project
from crowdqa.services import projects
from crowdqa.services.predictions import predictions
from crowdqa.services.review import certificates, certifications, replays
from crowdqa.services.tasks import selections, tasks
from crowdqa.services.transfer import archives
from tests.site.helpers import (
    ADMIN,
    Forms,
    add_labels,
    content,
    fresh,
    gold_of,
    new_project,
    page,
    run_jobs,
    set_gold,
)
from tests.site.questions.forms import give

SIZE = 40


@pytest.fixture(autouse=True)
def _one_seed(monkeypatch):
    monkeypatch.setattr(certifications.secrets, "randbits", lambda bits: 7)


@pytest.fixture
def labelled(owner):
    """The crowd says yes to all, with less agreement on the tasks where `truth` says no."""
    project = new_project(size=SIZE, requester=owner, instructions="Be **fair**")
    rows = [(n, w, "yes") for n in range(SIZE) for w in "abc"]
    add_labels(project, rows + [(n, "d", "no") for n in range(0, SIZE, 8)])
    run_jobs(project)
    return fresh(project)


def truth(key):
    return "no" if int(key) % 8 == 0 else "yes"


def ok(response):
    assert response.status_code in (200, 201), response.json()
    return response.json()


def start(api, **claim):
    record = ok(api.post("/projects/p/certifications", {"accuracy": 0.9, **claim}))
    return f"/projects/p/certifications/{record['id']}"


def check(api, url, expert=truth, most=1000):
    record = ok(api.get(url))
    while record["next"] and (most := most - 1) >= 0:
        key = record["next"][0]["id"]
        record = ok(api.post(f"{url}/answers", {"task": key, "label": expert(key)}))
    return record


def issue(api, url):
    """Returns the certificate and the export, which verify."""
    assert ok(api.post(f"{url}/issue", {}))["state"] == "issued"
    made = [content(api.get(f"{url}/files/{name}")) for name in list(certificates.FILES)[:2]]
    certificate, rows = files.read_certificate(made[0]), files.read_export(made[1])
    files.verify(certificate, rows)
    assert sha256(made[1]).hexdigest() == certificate.export_sha256
    return certificate, rows


def test_from_the_forecast_to_a_certificate_that_outlasts_changes(api, labelled, tmp_path):
    tasks.add(
        project=labelled, records=[TaskRecord("=gold", "?", gold="no"), TaskRecord("new", "?")]
    )
    selections.adopt_consensus(tasks=labelled.tasks.filter(key="1"))  # which nobody has checked
    outlook = ok(api.get("/projects/p/certifications/forecast?accuracy=0.8"))
    assert (outlook["tasks"], outlook["gold"], outlook["left_out"]) == (SIZE + 1, 1, 1)
    checks = [one["checks"] for one in outlook["forecasts"]]
    assert len(checks) == 4
    assert 0 < checks[0] < checks[1] < checks[2] <= checks[3] <= SIZE

    url = start(api)
    assert api.post("/projects/p/certifications", {}).status_code == 409
    assert api.post(f"{url}/issue", {}).status_code == 409
    assert api.get(f"{url}/files/certified.csv").status_code == 409
    add_labels(labelled, [("new", "a", "no")])
    run_jobs(labelled)
    assert check(api, url)["state"] == "ready"
    certificate, rows = issue(api, url)
    assert certificate.claim == "At least 90% of these 41 labels are right, at a risk of 5%."
    assert certificate.reviewers == {"owner": certificate.counts.checked}
    assert 0 < certificate.counts.corrected < certificate.counts.checked < SIZE
    assert rows[-1] == ("=gold", "no", "gold", "no", 1)
    corrected = {row.task for row in rows if row.status == "corrected"}
    assert corrected == {
        t.key for t in labelled.tasks.filter(gold__cell="no", gold__source="certify")
    }
    card = content(api.get(f"{url}/files/card.md")).decode()
    assert all(text in card for text in ("> Be **fair**", "| Workers | 4 |", "| Models | 0 |"))

    assert api.post(f"{url}/answers", {"task": "2", "label": "no"}).status_code == 409
    set_gold(labelled.tasks.get(key="=gold"), "yes")
    tasks.update(task=labelled.tasks.get(key="3"), text="Other", on_edit="keep")
    selections.delete(tasks=labelled.tasks.filter(key__in=["4", "5"]))
    tasks.add(project=labelled, records=[TaskRecord("newer", "?")])
    changes = {"answers": 1, "edited": 1, "deleted": 2, "added": 1}
    assert ok(api.get(url))["changes"] == changes
    ok(api.patch("/projects/p", {"rename_choices": {"yes": "oui"}}))
    assert issue(api, url) == (certificate, rows)
    (tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    copy = archives.restore(path=tmp_path / "p.zip", slug="copy").certifications.get()
    for name in certificates.FILES:
        assert b"".join(certificates.chunks(copy, name)) == content(api.get(f"{url}/files/{name}"))


def test_the_command_passes_a_resaved_export_and_fails_any_forgery(api, labelled, tmp_path, capsys):
    check(api, url := start(api))
    certificate, rows = issue(api, url)

    def run(export, made):
        (tmp_path / "c.json").write_text(json.dumps(made.model_dump(mode="json")), "utf-16")
        (tmp_path / "e.csv").write_bytes(export)
        verify.main([str(tmp_path / "c.json"), str(tmp_path / "e.csv")])

    def forge(rows, **fields):
        """With hashes that fit, so that only recomputing can tell."""
        export = files.export_bytes(rows)
        made = certificate.model_copy(
            update={**fields, "export_sha256": sha256(export).hexdigest()}
        )
        made.fingerprint = made.true_fingerprint()
        return export, made

    def with_first(had, **fields):
        first = next(row for row in rows if row.status == had)
        return [row._replace(**fields) if row is first else row for row in rows]

    export = files.export_bytes(rows)
    header, *lines = export.splitlines()
    run(b"\xef\xbb\xbf" + b"\n".join([header, *lines[::-1]]).replace(b",", b";"), certificate)
    assert certificate.fingerprint in capsys.readouterr().out
    for given, cause in (
        ((export.replace(b"yes", b"no", 1), certificate), "export was altered"),
        ((b"\r\n".join([header, *lines[1:]]), certificate), "export was altered"),
        ((b"task,label\n", certificate), "no column 'status'"),
        ((export, certificate.model_copy(update={"project": "q"})), "certificate was altered"),
        ((export, certificate.model_copy(update={"risk": 2.0})), "risk: Input should be less"),
        (forge(rows, accuracy=0.99), "is drawn, but was not checked"),
        (forge(rows, seed=8), "is drawn, but was not checked"),
        (forge(rows, claim="All are right."), "claim is not the one"),
        (forge(rows, method="other"), "doesn't know the method"),
        (forge(with_first("confirmed", status="unchecked")), "is drawn, but was not checked"),
        (forge(with_first("unchecked", label="no")), "doesn't fit its status"),
        (forge(with_first("unchecked", status="confirmed")), "counts are not"),
        (forge([*rows, rows[0]]), "a task twice"),
        (forge(rows, abandoned=1), "doesn't list all of its abandoned attempts"),
        (forge(with_first("unchecked", status="amended")), "doesn't fit its status"),
    ):
        with pytest.raises(SystemExit, match=cause):
            run(*given)


def test_a_run_survives_a_changed_answer_a_rename_a_deletion_and_a_move(api, labelled, tmp_path):
    url = start(api, accuracy=0.85)
    first = ok(api.get(url))["next"][0]["id"]
    ok(api.post(f"{url}/answers", {"task": first, "label": None}))
    check(api, url, most=3)
    ok(api.post(f"{url}/answers", {"task": first, "label": truth(first)}))
    before = ok(api.get(url))
    replays._replays.clear()  # as in another process
    assert ok(api.get(url)) == before
    gone, following = (task["id"] for task in before["next"][:2])
    selections.delete(tasks=labelled.tasks.filter(key=gone))
    ok(api.patch("/projects/p", {"rename_choices": {"yes": "no", "no": "yes"}}))
    assert ok(api.get(url))["next"][0]["id"] == following
    (tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    copy = archives.restore(
        path=tmp_path / "p.zip", slug="copy", requester=labelled.requesters.get()
    )
    moved = ok(api.get(f"/projects/copy/certifications/{copy.certifications.get().pk}"))
    assert [task["id"] for task in moved["next"]] == [t["id"] for t in ok(api.get(url))["next"]]
    check(api, url, lambda key: {"yes": "no", "no": "yes"}[truth(key)])
    _, rows = issue(api, url)
    assert [row.task for row in rows if row.status == "unclear"] == [gone]
    assert {row.frozen_label for row in rows} == {"no"}


def test_too_many_unclear_tasks_fail_and_the_next_certificate_counts_the_attempt(api, labelled):
    url = start(api)
    record = check(api, url, lambda key: None)
    assert (record["state"], record["checked"]) == ("failed", 5)
    assert api.post(f"{url}/issue", {}).status_code == 409
    assert ok(api.post(f"{url}/abandon", {}))["state"] == "abandoned"
    check(api, url := start(api, accuracy=0.5))
    assert issue(api, url)[0].abandoned == 1


def test_reviewers_work_at_once_blind_and_never_wait(staff, labelled, make_requester):
    labelled.reviewers.add(colleague := make_requester("colleague"))
    (other := Client()).force_login(colleague)
    here = f"{ADMIN}/project/{labelled.pk}/certify/"
    assert "Certify 99%" in page(staff, labelled, "certify/").text
    assert "less than or equal to 100" in page(staff, labelled, "certify/?accuracy=101").text
    staff.post(f"{here}start/", {"accuracy": "90", "risk": "5"})

    def shown(client):
        text = client.get(f"{here}check/", follow=True).text
        key = re.search(r"Task (\d+)", text)
        assert not key or 'aria-current="true"' not in text
        return key and (
            next(a for a in Forms(text).actions if "/check/" in a).split("?")[0],
            key[1],
        )

    held, answered = shown(other), []
    while held not in answered:  # the colleague has gone to lunch, with the first task
        answered.append(mine := shown(staff))
        staff.post(mine[0], {"label": truth(mine[1])})
    assert len(answered) > 8
    assert "answered this task first" in other.post(held[0], {"label": "no"}, follow=True).text
    assert 'aria-current="true"' in staff.get(held[0]).text
    while mine := shown(other):
        other.post(mine[0], {"label": truth(mine[1])})
    end = f"{here}{Certification.objects.get().pk}/end/"
    assert staff.post(end).url == staff.post(end).url
    assert "At least 90% of these 40 labels" in other.get(staff.post(end).url).text
    assert "has ended" in staff.post(held[0], {"label": "no"}, follow=True).text


@pytest.mark.parametrize(
    ("question", "crowd", "right", "wrong"),
    [
        ({"kind": "multi", "choices": ["a", "b"]}, ["a", "b"], ["b", "a"], []),
        ({"kind": "rating", "choices": ["1", "2", "3"]}, "2", "2", "3"),
        ({"kind": "rating", "low": 0, "high": 100}, 50, 57, 70),
        ({"kind": "pair"}, "left", "left", "tie"),
    ],
)
def test_every_inferred_kind(api, staff, question, crowd, right, wrong):
    asked = [{"name": "note", "kind": "text", "required": False}, {"name": "q", **question}]
    ok(api.post("/projects", {"slug": "p", "questions": asked}))
    sides = {"extra": {"left": "A", "right": "B"}}
    ok(api.post("/projects/p/tasks", [{"id": str(n), "text": "?", **sides} for n in range(3)]))
    give(api, [(n, worker, {"q": crowd}) for n in range(3) for worker in "abc"])
    run_jobs(project := projects.Project.objects.get())
    assert api.post("/projects/p/certifications", {"question": "note"}).status_code == 422
    url = start(api, accuracy=1, risk=0.0001)
    assert 'name="q1"' in page(staff, project, "certify/check/").text
    if "high" in question:
        wider = api.patch("/projects/p", {"questions": [asked[0], {**asked[1], "high": 1000}]})
        assert "being certified" in wider.text
    check(api, url, lambda key: wrong if key == "0" else right)
    assert [row.status for row in issue(api, url)[1]] == ["corrected", "confirmed", "confirmed"]


def test_a_project_with_only_predictions(api, owner):
    project = new_project(size=SIZE, requester=owner)
    assert api.post("/projects/p/certifications", {}).status_code == 409
    said = [PredictionRecord(str(n), "a|model", "yes", 0.97 if n % 8 else 0.6) for n in range(SIZE)]
    predictions.add(project=project, records=said)
    run_jobs(project)
    check(api, url := start(api))
    certificate, rows = issue(api, url)
    assert certificate.counts.tasks == SIZE
    assert sum(row.label != truth(row.task) for row in rows) <= 4
    assert rows[0].confidence < rows[1].confidence
    card = content(api.get(f"{url}/files/card.md")).decode()
    assert "| Workers | 0 |" in card
    assert r"| Models | 1: a\|model |" in card


def test_results_that_are_far_behind_are_not_frozen(api, staff, labelled):
    add_labels(labelled, [(n, w, "no") for n in range(SIZE) for w in "abc"])
    response = api.post("/projects/p/certifications", {"accuracy": 0.9})
    assert (response.status_code, "Try again" in response.json()["detail"]) == (409, True)
    assert "have not reached the results" in page(staff, labelled, "certify/").text
    run_jobs(labelled)
    add_labels(labelled, [(0, "e", "no")])  # a busy project always has a few waiting
    start(api)
    assert set(Certification.objects.get().sample.items.values_list("label", flat=True)) == {"no"}


def test_a_check_counts_but_leaves_newer_gold_alone(api, labelled):
    url = start(api)
    key = ok(api.get(url))["next"][0]["id"]
    ok(api.patch(f"/projects/p/tasks/{key}", {"gold": "no"}))
    ok(api.post(f"{url}/answers", {"task": key, "label": "yes"}))
    assert gold_of(labelled.tasks.get(key=key)) == "no"
    assert Certification.objects.get().sample.items.get(key=key).answer == "yes"


def test_an_old_tab_follows_a_swap_of_names(api, staff, labelled):
    start(api)
    action = Forms(page(staff, labelled, "certify/check/").text).actions[-1]
    ok(api.patch("/projects/p", {"rename_choices": {"yes": "no", "no": "yes"}}))
    staff.post(action, {"label": "yes"})
    item = Certification.objects.get().sample.items.get(answered=True)
    assert item.answer == item.label == gold_of(item.task) == "no"


def test_a_later_renaming_changes_no_certified_answer(api, labelled):
    check(api, url := start(api))
    issue(api, url)
    ok(api.patch("/projects/p", {"rename_choices": {"yes": "aye"}}))
    run_jobs(labelled)
    assert ok(api.get(url))["changes"]["answers"] == 0


def test_a_model_alone_keeps_its_numbers_on_a_slider(api, staff):
    questions = [
        {"name": "c", "kind": "text"},
        {"name": "n", "kind": "rating", "low": 0, "high": 100},
    ]
    ok(api.post("/projects", {"slug": "p", "questions": questions}))
    said = [0, 10, 50, 90, 100]
    ok(api.post("/projects/p/tasks", [{"id": n, "text": "?"} for n in said]))
    rows = [{"task": n, "model": "m", "question": "n", "label": n} for n in said]
    ok(api.post("/projects/p/predictions", rows))
    run_jobs(project := Project.objects.get())
    found = [
        row["answers"]["n"]["label"] for row in ok(api.get("/projects/p/consensus"))["results"]
    ]
    assert found == pytest.approx(said, abs=3)
    start(api, question="n")
    action = Forms(page(staff, project, "certify/check/").text).actions[-1]
    assert "N: Give an answer" in staff.post(action, {}, follow=True).text


def test_the_card_shows_html_and_script_links_in_the_instructions_as_text(api, labelled):
    typed = [
        "<script>one()</script>",
        "[two](javascript:two()) [three] **[four](https://example.invalid/)**",
        "[three]: javascript:three()",
    ]
    projects.update(project=labelled, instructions="\n\n".join(typed))
    check(api, url := start(api))
    issue(api, url)
    trusting = MarkdownIt()
    trusting.validateLink = lambda url: True
    shown = trusting.render(content(api.get(f"{url}/files/card.md")).decode())
    assert "&lt;script&gt;one()" in shown
    assert re.findall(r'href="(.*?)"', shown) == ["https://example.invalid/"]
