"""Certify made-up labels through the site's API and pages, and print how each case ended as JSON.

This is a program of its own, because it sets Django up with the tests' settings.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import django
from django.core.management import call_command
from django.test import Client
from django.test.utils import setup_test_environment

TASKS, ACCURACY = 60, 0.8
WRONG = [str(task) for task in range(21)]


class Issuer:
    """A requester whose project has one label for each task. The truth is always "yes"."""

    def __init__(self, slug: str, wrong: list[str], worker: str = "crowd") -> None:
        from django.contrib.auth.models import User

        from crowdqa.services.access import tokens

        self.slug, self.wrong = slug, wrong
        self.clients = {}
        for name in ("owner", "colleague"):
            user = User.objects.get_or_create(username=name, is_staff=True, is_superuser=True)[0]
            self.clients[name] = Client(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(user=user)[1]}")
            self.clients[name].force_login(user)
        self.send("/api/v1/projects", {"slug": slug, "choices": ["no", "yes"]})
        keys = list(map(str, range(TASKS)))
        self.send("tasks", [{"id": key, "text": "?"} for key in keys])
        self.send("labels", [{"task": k, "worker": worker, "label": self.label(k)} for k in keys])

    def label(self, key: str) -> str:
        return "no" if key in self.wrong else "yes"

    def send(self, path: str, body: Any = None, *, by: str = "owner", method: str = "post") -> Any:
        url = path if path.startswith("/") else f"/api/v1/projects/{self.slug}/{path}"
        response = getattr(self.clients[by], method)(url, body, content_type="application/json")
        assert response.status_code < 300, response.content
        return response if response.streaming else response.json()

    def project(self) -> Any:
        from crowdqa.models import Project

        return Project.objects.get(slug=self.slug)

    def freeze(self) -> None:
        from crowdqa.services.fitting import job

        while job.run(project_id=self.project().pk):
            pass
        self.url = f"certifications/{self.send('certifications', {'accuracy': ACCURACY})['id']}"

    def check(self, by: str = "colleague", answer: Callable[[str], str] = lambda _: "yes") -> None:
        record = self.send(self.url, by=by, method="get")
        while record["next"]:
            key = record["next"][0]["id"]
            record = self.send(f"{self.url}/answers", {"task": key, "label": answer(key)}, by=by)

    def issue(self) -> tuple[bool, bool, int]:
        """Return whether it was issued, whether its claim is false, and the number of checks."""
        from crowdqa.formats.certificate import read_export

        if (record := self.send(self.url, method="get"))["state"] != "ready":
            return False, False, record["checked"]
        self.send(f"{self.url}/issue", {})
        rows = read_export(self.send(f"{self.url}/files/certified.csv", method="get").getvalue())
        right = sum(row.label == "yes" and row.status != "unclear" for row in rows)
        return True, right / len(rows) < ACCURACY, record["checked"]


def corrected_gold(slug: str) -> Issuer:
    issuer = Issuer(slug, wrong=[])
    for key in WRONG:
        issuer.send(f"tasks/{key}", {"gold": "no"}, method="patch")
    issuer.freeze()
    for key in WRONG:
        issuer.send(f"tasks/{key}", {"gold": "yes"}, method="patch")
    issuer.check()
    return issuer


def own_labels(slug: str) -> Issuer:
    issuer = Issuer(slug, WRONG, worker="owner")
    issuer.freeze()
    issuer.check("owner", issuer.label)
    issuer.check()
    return issuer


def accepted_in_review(slug: str) -> Issuer:
    issuer = Issuer(slug, WRONG)
    project = issuer.project()
    for task in project.tasks.order_by("pk")[: TASKS // 2]:
        page = f"/admin/crowdqa/project/{project.pk}/review/{task.pk}/"
        issuer.clients["owner"].post(page, {"label": issuer.label(task.key)})
    issuer.freeze()
    issuer.check()
    return issuer


def unclear_out_of_turn(slug: str) -> Issuer:
    issuer = Issuer(slug, wrong=[])
    issuer.freeze()
    issuer.check()
    unchecked = issuer.project().tasks.filter(decisions=None)
    for key in unchecked.values_list("key", flat=True)[: len(WRONG)]:
        issuer.send(f"{issuer.url}/answers", {"task": key, "label": None})
    return issuer


CASES = {
    "35% of the tasks have wrong gold, which is corrected after the freeze": corrected_gold,
    "labels that are 65% right are checked by the person who gave them": own_labels,
    "labels that are 65% right, with the wrong ones accepted in Review": accepted_in_review,
    "'I can't tell' on 35% of the tasks, out of turn": unclear_out_of_turn,
}

if __name__ == "__main__":
    django.setup()
    setup_test_environment()
    call_command("migrate", verbosity=0)
    runs = range(int(sys.argv[1]))
    ends = {
        name: [case(f"{case.__name__}-{run}").issue() for run in runs]
        for name, case in CASES.items()
    }
    print(json.dumps(ends))
