import csv
import io
import re
import zipfile
from copy import deepcopy

import pytest
from django.test import Client

from crowdqa.models import Visit
from crowdqa.services import projects
from crowdqa.services.people import moderation, recruiting
from tests.site.helpers import (
    ADMIN,
    act,
    content,
    fresh,
    joined,
    new_project,
    page,
    present_task,
    results,
    run_jobs,
)

STUDY = {"completion_code": "DONE1", "screen_out_code": "OUT1", "quota": 2}


@pytest.fixture
def study(project):
    return recruiting.invite(project=project, **STUDY)


def link(invitation, participant="pid1", session="s1"):
    return f"/join/{invitation.code}/?PROLIFIC_PID={participant}&STUDY_ID=st&SESSION_ID={session}"


def visiting(invitation, client=None, **ids):
    client = client or Client()
    assert client.post(link(invitation, **ids)).url == "/work/p/"
    return client


def answer(client):
    return client.post(present_task(client), {"label": "yes"}, follow=True).text


def test_a_visit_resumes_and_ends_at_its_quota_with_the_completion_code(study, api):
    client = Client()
    assert "DONE1" not in client.get(link(study)).text
    assert not Visit.objects.exists()
    visiting(study, client)
    first = answer(client)
    assert ("1 of 2" in first, "DONE1" in first) == (True, False)
    recruiting.revoke(invitation=study)
    assert client.get(link(study)).url == "/work/p/"
    last = answer(client)
    assert "submissions/complete?cc=DONE1" in last
    assert "OUT1" not in last
    [row] = csv.DictReader(io.StringIO(content(api.get("/projects/p/visits.csv")).decode()))
    assert (row["participant"], row["outcome"], row["labels"]) == ("pid1", "completed", "2")


@pytest.mark.parametrize(("review_code", "given"), [("", "DONE1"), ("LOOK1", "LOOK1")])
def test_a_visitor_who_is_paused_after_real_work_is_not_screened_out(project, review_code, given):
    client = visiting(recruiting.invite(project=project, review_code=review_code, **STUDY))
    answer(client)
    moderation.pause(workers=project.workers.get().alone())
    assert f"cc={given}" in client.get("/work/p/").text
    moderation.resume(workers=project.workers.get().alone())
    assert f"cc={given}" in client.get("/work/p/").text
    assert (fresh(project).ledger.spent, Visit.objects.get().paused) == (1, True)


def test_a_visitor_who_runs_out_of_tasks_gets_the_code_and_keeps_their_earnings(api, staff, owner):
    project = new_project(size=1, requester=owner, price="0.1")
    assert "cc=DONE1" in answer(visiting(recruiting.invite(project=project, **STUDY)))
    api.delete("/projects/p/tasks/0")
    assert page(staff, project, "invite/visits/").context["undecided_bonuses"] == "pid1,0.10"


def test_a_colleague_goes_on_after_a_finished_visit_is_merged_in(api, study, project):
    colleague, visitor = joined(project), visiting(study)
    answer(visitor)
    answer(visitor)
    api.post("/projects/p/worker-merges", {"worker": "pid1", "into": "ann"})
    assert "3 answers" in answer(colleague)


def test_a_visitor_who_finds_no_work_is_screened_out(study, project):
    projects.update(project=project, budget=0)
    assert "cc=OUT1" in visiting(study).get("/work/p/").text


def test_a_paused_participant_is_no_new_worker_in_another_browser_or_study(study, project, api):
    answer(visiting(study))
    moderation.pause(workers=project.workers.get().alone())
    other = Client()
    for invitation in (study, recruiting.invite(project=project, **STUDY)):
        assert other.post(link(invitation, session="s2")).status_code == 409
    assert other.get("/work/p/").status_code == 403
    other.get(api.post("/projects/p/worker-links", {"worker": "pid1"}).json()["url"])
    visiting(study, other, session="s2")
    assert project.workers.get().visits.count() == 2


def test_short_visits_are_checked_early_and_listed_for_prolific(api, staff, owner):
    project = new_project(size=60, requester=owner, price="0.0125", auto_pause=False)
    terms = {**STUDY, "quota": 20, "review_code": "LOOK1"}
    [warning] = api.post("/projects/p/invitations", terms).json()["warnings"]
    assert "takes 7 gold tasks, and the project has 0" in warning
    assert warning in page(staff, project, "invite/").text
    right = ["no", "yes"]
    gold = [{"id": str(n), "gold": right[n % 2]} for n in range(7)]
    api.post("/projects/p/tasks", gold)
    assert api.get("/projects/p/invitations").json()["results"][0]["warnings"] == []
    for name, slip, code in (("honest", 0, "DONE1"), ("wrong", 1, "LOOK1")):
        client = visiting(project.invitations.get(), participant=name)
        for _ in range(20):
            number = int(re.search(r"Task (\d+)</p>", client.get("/work/p/").text)[1])
            shown = client.post(
                present_task(client), {"label": right[(number + slip) % 2]}, follow=True
            )
        assert f"cc={code}" in shown.text
        first = project.labels.filter(worker__name=name).order_by("pk")[:14]
        assert sum(label.task.gold.exists() for label in first) == 7
    rows = csv.DictReader(io.StringIO(content(api.get("/projects/p/visits.csv")).decode()))
    assert [(r["gold_seen"], r["gold_right"], r["verdict"], r["earned"]) for r in rows] == [
        ("7", "7", "honest", "0.25"),
        ("7", "0", "random", "0.25"),
    ]
    lists = page(staff, project, "invite/visits/").context
    assert (lists["approve"], lists["doubted"], lists["bonuses"]) == (
        "honest",
        "wrong",
        "honest,0.25",
    )
    api.post("/projects/p/relabellings", {"tasks": list(map(str, range(7, 60)))})
    assert page(staff, project, "invite/visits/").context["bonuses"] == "honest,0.25"


def test_a_visit_can_end_early_only_when_there_is_no_work(study, project):
    client = visiting(study)
    answer(client)
    assert "cc=" not in client.post("/work/p/finish/", follow=True).text
    projects.update(project=project, running=False)
    assert "cc=DONE1" in client.post("/work/p/finish/", follow=True).text


def test_a_second_visit_from_one_browser_is_the_same_worker_with_a_new_quota(study, project):
    client = visiting(study)
    answer(client)
    answer(client)
    visiting(study, client, session="s2")
    assert "1 of 2" in answer(client)
    assert project.workers.get().labels.count() == 3


def test_prolifics_ids_open_nobodys_work_and_no_account(study, project, owner):
    action, other = present_task(visiting(study)), Client()
    assert other.post(link(study)).status_code == 409
    assert other.get("/work/p/").status_code == 403
    assert project.workers.count() == 1
    visiting(study, other, participant="made-up")
    assert other.post(action, {"label": "no"}).status_code == 404
    impostor = visiting(study, participant=owner.username)
    assert "login" in impostor.get(f"{ADMIN}/project/").url
    assert impostor.get("/api/v1/projects").status_code == 401
    assert impostor.get(f"/work/{new_project('other').slug}/").status_code == 403


@pytest.mark.parametrize("participant", ["", "{{%PROLIFIC_PID%}}", "a" * 65, "%00"])
def test_a_study_needs_well_formed_ids(study, client, participant):
    assert client.post(link(study, participant)).status_code == 400


def test_nobody_is_stored_before_consenting(client):
    project = new_project(consent="We keep **answers**.")
    url = f"/join/{recruiting.invite(project=project).code}/"
    assert "<strong>answers</strong>" in client.post(url, {"name": "ann"}).text
    assert not project.workers.exists()
    client.post(url, {"name": "ann", "consents": "on"})
    assert project.workers.get().consented_at


def test_links_are_made_and_revoked_in_the_admin(staff, project):
    url = f"{ADMIN}/project/{project.pk}/invite/"
    assert "needs both codes" in staff.post(url, {"completion_code": "A"}).text
    staff.post(url, STUDY)
    invitation = project.invitations.get()
    assert f"{invitation.code}/?PROLIFIC_PID=" in page(staff, project, "invite/").text
    staff.post(f"{url}{invitation.pk}/revoke/")
    assert Client().get(link(invitation)).status_code == 410


def test_erasing_a_worker_keeps_their_labels_and_nothing_that_names_them(
    staff, api, study, project
):
    client = visiting(study, participant="pidsecret", session="sessionsecret")
    answer(client)
    client.post(present_task(client), {"flag": "other", "note": "My secret address"})
    run_jobs(project)
    before = {key: row.label for key, row in results(project).items()}
    assert "pidsecret" in act(staff, "worker", "erase", project.workers.all()).text
    assert not project.workers.get().erased
    act(staff, "worker", "erase", project.workers.all(), confirmed="1")
    run_jobs(project)
    assert {key: row.label for key, row in results(project).items()} == before
    assert client.get("/work/p/").status_code == 403
    with zipfile.ZipFile(io.BytesIO(content(api.get("/projects/p/archive.zip")))) as archive:
        assert b"secret" not in b"".join(map(archive.read, archive.namelist()))
    assert b"secret" not in content(api.get("/projects/p/visits.csv"))


def test_the_api_erases_a_worker(api, project):
    answer(joined(project, "ann"))
    erased = api.delete("/projects/p/workers/ann").json()
    assert (erased["worker"].startswith("Erased "), erased["labels"]) == (True, 1)
    assert api.delete("/projects/p/workers/ann").status_code == 404


def test_joining_is_throttled_but_those_who_joined_go_on(project, settings):
    settings.CROWDQA = {**settings.CROWDQA, "JOINS_PER_HOUR": 2}
    url, clients = f"/join/{recruiting.invite(project=project).code}/", [Client() for _ in range(3)]
    joins = [client.post(url, {"name": name}) for client, name in zip(clients, "abc", strict=True)]
    assert [response.status_code for response in joins] == [302, 302, 429]
    assert clients[0].get(url, follow=True).status_code == 200
    assert project.workers.count() == 2


@pytest.mark.parametrize("in_session", [False, True])
def test_a_start_whose_answer_was_lost_can_be_repeated(study, project, settings, in_session):
    settings.CSRF_USE_SESSIONS = in_session
    client = Client()
    client.get(link(study))
    before = deepcopy(client.cookies)
    visiting(study, client).cookies = before
    assert "0 of 2" in visiting(study, client).get("/work/p/").text
    other = Client()
    other.get(link(study))
    assert other.post(link(study)).status_code == 409
    assert project.workers.count() == 1
