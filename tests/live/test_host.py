"""The wheel in somebody else's project, tests/host: with its Celery, and with none."""

import json
import re
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from tests.live.people import open_page
from tests.stack.processes import Process, free_port, listening, wait_for
from tests.stack.servers import Redis
from tests.stack.wheel import CHECKOUT

TONES = {"It came early": "Happy", "The box was wet": "Angry"}
SET_UP = """
from django.contrib.auth.models import Permission
from django.core.management import call_command
call_command("check", deploy=True, tags=["crowdqa"], fail_level="WARNING")
call_command("makemigrations", check=True)
call_command("migrate", verbosity=0)
for email in ("stranger@example.com", "ann@example.com"):
    member = Member(email=email)
    member.set_password("secret")
    member.save()
    member.user_permissions.add(Permission.objects.get(codename="add_project"))
    call_command("crowdqa_token", email)
"""
FINGERPRINT = """
import json
from django.db import connection
from mysite import fingerprint, urls
connection.ensure_connection()
print(json.dumps(fingerprint.take()))
"""


class Host:
    def __init__(self, installed, folder, **variables):
        self.python, self.folder, self.port = str(installed.bin / "python"), folder, free_port()
        self.environment = installed.environment | variables
        self.environment["DJANGO_SETTINGS_MODULE"] = "mysite.settings"

    def process(self, name, arguments):
        command = [self.python, *arguments.split()]
        return Process(command, self.folder / f"{name}.log", env=self.environment, cwd=self.folder)

    def run(self, code, **variables):
        command = [self.python, "manage.py", "shell", "--verbosity=0", "--command", code]
        environment = self.environment | variables
        return subprocess.check_output(command, env=environment, cwd=self.folder, text=True)

    def visitor(self, path="", **options):
        url = f"http://127.0.0.1:{self.port}{path}"
        return httpx.Client(base_url=url, follow_redirects=True, timeout=60, **options)

    def api(self, token):
        return self.visitor("/tools/crowd/api/v1", headers={"Authorization": f"Bearer {token}"})


@pytest.fixture(scope="module", params=["celery", "no celery"])
def host(request, installed, tmp_path_factory, needs_programs):
    folder = shutil.copytree(CHECKOUT / "tests" / "host", tmp_path_factory.mktemp("host") / "site")
    variables = {"DATABASE_URL": f"sqlite:///{folder}/db.sqlite3", "HOST_BROKER": ""}
    with ExitStack() as running:
        if request.param == "celery":
            with needs_programs():
                redis = Redis(folder)
            running.callback(redis.process.stop)
            redis.start()
            database = request.getfixturevalue("postgres").new_database()
            variables = {"DATABASE_URL": database, "HOST_BROKER": redis.url}
        host = Host(installed, folder, **variables)
        host.strangers_token, host.token = re.findall(r"cq_\S+", host.run(SET_UP))
        web = host.process("web", f"manage.py runserver --noreload --insecure {host.port}")
        celery = host.process("celery", "-m celery -A mysite worker --beat --concurrency 1")
        for process in [web, celery] if request.param == "celery" else [web]:
            running.callback(process.stop)
            process.start()
        web.wait_until(lambda: listening(host.port))
        yield host


def submit(client, url, **form):
    form["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
    return client.post(url, data=form).raise_for_status()


def label_by_page(host, invitation):
    worker = host.visitor()
    assert "at the shop</title>" in worker.get(invitation).text
    page = submit(worker, invitation, name="Simulated visitor")
    script = re.search(r'src="(/assets/crowdqa/[^"]+)"', page.text)[1]
    assert "javascript" in worker.get(script).headers["Content-Type"]
    for _ in TONES:
        [tone] = [tone for text, tone in TONES.items() if f"{text}</p>" in page.text]
        page = submit(worker, re.search(r'action="([^"]+/\d+/)"', page.text)[1], label=tone)


def label_by_api(api):
    for _ in TONES:
        lease = api.post("/projects/tone/assignments", json={"worker": "simulated"}).json()
        answer = {"label": TONES[lease["task"]["text"]]}
        api.put(f"/assignments/{lease['id']}/label", json=answer).raise_for_status()


def test_the_main_job_leaves_the_host_as_it_was(host):
    staff = host.visitor()
    staff.get("/office/")
    submit(staff, "/office/login/?next=/office/", username="ann@example.com", password="secret")
    invitation = staff.post("/reviews/", data={"text": list(TONES)}).json()["invitation"]
    assert invitation.startswith("/tools/crowd/join/")
    label_by_page(host, invitation)
    label_by_api(host.api(host.token))

    # Once by the signal and the host's own job, and once by the Python API.
    both = {text: [tone, tone] for text, tone in TONES.items()}
    wait_for(lambda: staff.get("/reviews/").json() == both, "the tasks to close")
    rows = host.api(host.token).get("/projects/tone/consensus").json()["results"]
    assert [row["label"] for row in rows] == list(TONES.values())
    assert host.api(host.strangers_token).get("/projects/tone").status_code == 404
    for page in (
        "project/",
        "project/1/overview/",
        "project/1/change/",
        "project/1/tasks/",
        "token/",
    ):
        response = staff.get(f"/office/crowdqa/{page}").raise_for_status()
        assert ("The shop" in response.text, response.history) == (True, [])
    assert "Content-Security-Policy" not in staff.get("/office/").headers
    assert staff.get("/fingerprint/").json() == json.loads(host.run(FINGERPRINT, HOST_ALONE="1"))


ADD_A_MEMBER = """
from crowdqa import host
host.create_project("members", choices=["Happy", "Angry"], access="users")
host.post_tasks("members", [host.NewTask(id="1", text="For members only")])
member = Member(email="simulated@example.com")
member.set_password("secret")
member.save()
print(host.add_worker("members", member))
"""


def test_a_hosts_user_labels_with_no_join_form_and_nobody_else_can(host, browser):
    url = f"http://127.0.0.1:{host.port}{host.run(ADD_A_MEMBER).split()[-1]}"
    for email in ("stranger@example.com", "simulated@example.com"):
        page = open_page(browser)
        page.goto(url)
        assert "/office/login/" in page.url
        page.locator("[name=username]").fill(email)
        page.get_by_label("Password").fill("secret")
        page.get_by_role("button", name="Log in").click()
        shown = "You have not joined" if "stranger" in email else "For members only"
        expect(page.get_by_text(shown)).to_be_visible()
    page.get_by_role("button", name="Happy").click()
    expect(page.locator("#done")).to_have_text("1 answer")


def test_open_routes_stay_open_where_a_host_requires_a_login_everywhere(host):
    for path in (
        "healthz",
        "readyz",
        "widgets.js",
        "api/v1/openapi.json",
        "api/v1/docs/swagger-ui.css",
    ):
        response = host.visitor().get(f"/tools/crowd/{path}")
        assert (response.status_code, response.history) == (200, [])
    docs = host.visitor().get("/tools/crowd/api/v1/docs")
    assert "default-src 'self'" in docs.headers["Content-Security-Policy"]
    assert host.visitor().get("/reviews/").url.path == "/office/login/"
