"""Each way in which a certificate could come to be false, or be claimed where it doesn't apply."""

import re
from hashlib import sha256

import pytest
from django.test import Client

from crowdqa.formats import TaskRecord
from crowdqa.formats import certificate as files
from crowdqa.models import Certification
from crowdqa.services.review import certifications, decisions
from crowdqa.services.tasks import selections, tasks
from tests.site.helpers import ADMIN, Forms, add_labels, fresh, gold_of, page, run_jobs, set_gold
from tests.site.questions.forms import give
from tests.site.services.review.test_certify import (  # noqa: F401 (some are fixtures)
    SIZE,
    _one_seed,
    check,
    issue,
    labelled,
    ok,
    start,
    truth,
)

pytestmark = pytest.mark.usefixtures("labelled")


@pytest.fixture
def project(labelled):  # noqa: F811
    return labelled


@pytest.fixture
def colleague(project, make_requester):
    project.reviewers.add(user := make_requester("colleague"))
    return user


def review(project, key, label, user):
    decisions.decide(task=fresh(project).tasks.get(key=key), user=user, answers={0: label})


def keys(**condition):
    items = Certification.objects.last().sample.items.filter(**condition)
    return list(items.values_list("key", flat=True))


def exported(api, url):
    return {row.task: (row.label, row.status) for row in issue(api, url)[1]}


def test_gold_that_changes_after_freezing_is_certified_as_it_is_now(api, project, colleague):
    for key in "123":
        set_gold(project.tasks.get(key=key), "yes")
    run_jobs(project)
    url = start(api, accuracy=0.7)
    ok(api.patch("/projects/p/tasks/1", {"gold": "no"}))
    review(project, "2", "no", colleague)
    set_gold(project.tasks.get(key="3"), "")
    check(api, url)
    confirmed, corrected = keys(answer="yes")[0], keys(answer="no")[0]
    review(project, confirmed, "no", colleague)
    review(project, corrected, "yes", colleague)
    check(api, url)
    unchecked = keys(answered=False, gold=False)[0]
    review(project, unchecked, "no", colleague)
    rows = exported(api, url)
    assert [rows[key] for key in "123"] == [("no", "gold"), ("no", "doubted"), ("yes", "doubted")]
    assert rows[confirmed] == ("no", "corrected")
    assert rows[corrected] == ("yes", "unclear")
    assert rows[unchecked] == ("no", "amended")
    assert ok(api.get(url))["changes"]["answers"] == 0
    set_gold(project.tasks.get(key=unchecked), "yes")
    assert ok(api.get(url))["changes"]["answers"] == 1
    assert exported(api, url) == rows


def test_withdrawn_gold_can_undo_a_certification_that_was_ready(api, project):
    for task in project.tasks.all():
        set_gold(task, "yes")
    run_jobs(project)
    assert ok(api.get(url := start(api)))["state"] == "ready"
    for key in "12345":
        set_gold(project.tasks.get(key=key), "")
    assert ok(api.get(url))["state"] == "failed"
    assert api.post(f"{url}/issue", {}).status_code == 409


def test_decisions_in_review_are_not_checks(api, project, colleague):
    for key in range(0, SIZE, 8):
        review(project, key, "yes", colleague)
    run_jobs(project)
    assert ok(api.get("/projects/p/certifications/forecast"))["gold"] == 0
    url = start(api)
    assert keys(gold=True) == []
    ok(api.post(f"{url}/answers", {"task": "8", "label": "no"}))
    assert gold_of(project.tasks.get(key="8")) == "no"


def test_nobody_checks_what_they_labelled_or_decided(api, staff, owner, project, colleague):
    url = start(api, accuracy=0.6)
    own = [task["id"] for task in ok(api.get(url))["next"][:2]]
    add_labels(project, [(own[0], "owner", "yes")])
    review(project, own[1], "yes", owner)
    for key in own:
        refused = api.post(f"{url}/answers", {"task": key, "label": "yes"})
        assert (refused.status_code, "someone else must check" in refused.text) == (409, True)
    record = check(api, url)
    assert (record["state"], record["for_others"]) == ("checking", own)
    waiting = page(staff, project, "certify/").text
    assert "waiting for 2 tasks" in waiting

    (other := Client()).force_login(colleague)
    screen = page(other, project, "certify/check/").text
    assert f"Task {own[0]}" in screen
    other.post(Forms(screen).actions[-1], {"label": truth(own[0])})
    staff.post(next(action for action in Forms(waiting).actions if "pass" in action))
    check(api, url)
    certificate, rows = issue(api, url)
    assert certificate.reviewers["colleague"] == 1
    assert [row.task for row in rows if row.status == "unclear"] == own[1:]


def test_someone_who_works_alone_can_leave_out_what_they_decided(api, staff, owner, project):
    for key in "123456":
        review(project, key, "yes", owner)
    run_jobs(project)
    assert 'name="mine" value="out"' in page(staff, project, "certify/").text
    assert "You labelled 6 tasks" in page(staff, project, "certify/?mine=in").text
    check(api, url := start(api, accuracy=0.5, without_mine=True))
    certificate, rows = issue(api, url)
    assert (certificate.set_aside, len(rows)) == (6, SIZE - 6)
    assert ok(api.get(url))["changes"]["added"] == 0
    add_labels(project, [(key, "owner", "yes") for key in range(SIZE)])
    selections.delete(tasks=project.tasks.filter(gold__source="certify"))
    run_jobs(project)
    assert "someone else" in api.post("/projects/p/certifications", {"without_mine": True}).text


def test_neither_the_api_nor_the_pages_tell_whether_an_answer_agreed(api, staff, project):
    url = start(api)

    def shown_after(key, label):
        record = ok(api.post(f"{url}/answers", {"task": key, "label": label}))
        pages = (page(staff, project, path).text for path in ("certify/", "certify/check/"))
        return record, [re.findall(r"[Aa]bout \d+|<progress[^>]*>", text) for text in pages]

    for _ in range(2):
        key = ok(api.get(url))["next"][0]["id"]
        disagreed, agreed = shown_after(key, "no"), shown_after(key, "yes")
        assert disagreed == agreed
        assert all(agreed[1])


def test_restarts_share_the_risk_and_are_listed(api, staff, project):
    def forecast():
        found = ok(api.get("/projects/p/certifications/forecast?accuracy=0.7"))
        return found["forecasts"][0]["checks"]

    at_first = forecast()
    ok(api.post(f"{start(api)}/abandon", {}))
    assert forecast() > at_first
    assert "allow for 1 abandoned attempt," in page(staff, project, "certify/").text
    check(api, url := start(api, accuracy=0.5))
    easy, _ = issue(api, url)
    run_jobs(project)
    check(api, url := start(api), most=2)
    ok(api.post(f"{url}/abandon", {}))
    run_jobs(project)
    check(api, url := start(api, accuracy=0.6))
    certificate, _ = issue(api, url)
    assert [(one.accuracy, one.checked, one.issued) for one in certificate.attempts] == [
        (0.9, 0, False),
        (0.5, easy.counts.checked, True),
        (0.9, 2, False),
    ]
    assert certificate.tested_risk == pytest.approx(0.05 / 60)
    listed = page(staff, project, f"certify/{url.split('/')[-1]}/").text
    assert "90% of 40 at a risk of 5%, abandoned after 2 checks" in listed


def test_cant_tell_out_of_turn_cannot_pass_the_allowance(api, owner):
    check(api, url := start(api, accuracy=0.7))
    *allowed, last = Certification.objects.get().sample.items.filter(answered=False)[:13]
    for item in allowed:
        certifications.answer(item=item, choice="", user=owner)
    assert ok(api.get(url))["state"] == "ready"
    assert ok(api.post(f"{url}/answers", {"task": last.key, "label": None}))["state"] == "failed"
    assert api.post(f"{url}/issue", {}).status_code == 409

    certifications.answer(item=last, choice="yes", user=owner)
    made, rows = issue(api, url)

    def verify(rows, **fields):
        forged = made.model_copy(update=fields)
        forged.export_sha256 = sha256(files.export_bytes(rows)).hexdigest()
        forged.fingerprint = forged.true_fingerprint()
        files.verify(forged, rows)

    one_more = [r._replace(status=files.Status.UNCLEAR) if r.task == last.key else r for r in rows]
    # The first method tested at the whole risk, so with this risk it draws the same tasks.
    for fields in ({}, {"method": "betting-1", "risk": 0.045}):
        with pytest.raises(ValueError, match="13 count as wrong, and the accuracy allows 12"):
            verify(one_more, **fields)


def test_a_restart_that_was_tested_like_a_first_attempt_does_not_verify(api):
    check(api, url := start(api, accuracy=0.5))
    made, rows = issue(api, url)
    claim = {"accuracy": 0.5, "risk": 0.05, "tasks": SIZE, "checked": 1}
    made.attempts = [files.Attempt(frozen_at=made.frozen_at, issued=False, **claim)]
    made.abandoned = 1
    made.fingerprint = made.true_fingerprint()
    with pytest.raises(ValueError, match="is drawn, but was not checked"):
        files.verify(made, rows)


def test_a_hard_task_cannot_be_edited_or_merged_away(api, project):
    url = start(api, accuracy=0.6)
    key = ok(api.get(url))["next"][0]["id"]
    tasks.update(task=project.tasks.get(key=key), text="Easier", on_edit="keep")
    assert api.post(f"{url}/answers", {"task": key, "label": "yes"}).status_code == 409
    ok(api.patch("/projects/p", {"choices": ["yes", "no", "maybe"]}))
    assert "being certified" in api.patch("/projects/p", {"rename_choices": {"no": "yes"}}).text
    check(api, url)
    assert exported(api, url)[key] == ("yes", "unclear")


def claimed(staff, project):
    text = staff.get(f"{ADMIN}/project/{project.pk}/overview/", follow=True).text
    cell = re.search(r'id="certified">(.*?)</td>', text, re.DOTALL)
    return cell and " ".join(re.sub("<[^>]+>", "", cell[1]).split())


def test_the_overview_claims_only_what_still_holds(api, staff, project):
    assert claimed(staff, project) is None
    check(api, url := start(api, accuracy=0.7), lambda key: "yes")
    issue(api, url)
    run_jobs(project)
    assert claimed(staff, project).startswith("70%, as of")
    task = project.tasks.get
    for change, left in (
        (lambda: tasks.update(task=task(key="1"), text="Other", on_edit="keep"), "67.5%"),
        (lambda: set_gold(task(key="2"), "no"), "65%"),
        (lambda: tasks.add(project=project, records=[TaskRecord("new", "?")]), "63.4%"),
        (lambda: selections.delete(tasks=project.tasks.filter(key="3")), "62.5%"),
    ):
        change()
        run_jobs(project)
        assert claimed(staff, project).endswith(f"changed since, which leaves at least {left}")
    tasks.add(project=project, records=[TaskRecord(f"new {n}", "?") for n in range(9)])
    assert claimed(staff, project).startswith("Out of date")


def test_the_overview_names_the_question_and_the_tasks_that_were_certified(api, staff, project):
    first = ok(api.get("/projects/p"))["questions"][0]
    second = {"name": "tone", "kind": "choice", "choices": ["kind", "rude"]}
    ok(api.patch("/projects/p", {"questions": [first, second]}))
    give(api, [(0, "e", {first["name"]: "yes", "tone": "kind"})])
    run_jobs(project)
    check(api, url := start(api, question="tone"), lambda key: "kind")
    issue(api, url)
    assert re.fullmatch(r"tone: 90%, as of .* \(for 1 of the tasks\)", claimed(staff, project))
