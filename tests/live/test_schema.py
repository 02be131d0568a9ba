"""Schemathesis makes up requests for every route, and checks the responses against the schema."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from crowdqa_client import Client

# `make test-fuzz` asks for many more.
EXAMPLES = int(os.environ.get("CROWDQA_TEST_EXAMPLES", 4))
ANSWERS = {
    "choice": ({"choices": ["no", "yes"]}, "yes"),
    "multi": ({"choices": ["a", "b"]}, ["a"]),
    "rating": ({"choices": ["1", "2", "3"]}, "2"),
    "slider": ({"kind": "rating", "low": 0, "high": 10}, 2.5),
    "pair": ({}, "left"),
    "text": ({}, "Fine."),
    "spans": ({"choices": ["Name"]}, [{"start": 0, "end": 3, "label": "Name"}]),
    "boxes": ({"choices": ["Cat"]}, [{"x": 1, "y": 2, "width": 3, "height": 4, "label": "Cat"}]),
}
# These would make the site call made-up addresses.
CALLING_OUT = ("/webhooks", "/language-models")


def project_with_every_kind(site, slug):
    questions = [{"name": name, "kind": name, **own} for name, (own, _) in ANSWERS.items()]
    answers = {name: answer for name, (_, answer) in ANSWERS.items()}
    project = Client(site.url, site.token).create_project(slug, questions=questions)
    task = {"text": "Ann wrote.", "image": f"{site.url}/cat.png", "left": "A", "right": "B"}
    project.add_tasks({"id": n, **task} for n in range(20))
    project.add_labels({"task": n, "worker": w, **answers} for n in range(12) for w in "abc")
    project.add_predictions([{"task": 0, "label": "yes", "confidence": 0.9}], model="m")
    project.wait()
    checks = project.checks(3)
    for check in checks:
        checks.answer(check, "yes")
    return site.post(f"/projects/{slug}/assignments", {"worker": "d"})["id"]


def test_no_request_gets_a_server_error_or_a_response_outside_the_schema(celery_site, slug):
    assignment = project_with_every_kind(celery_site, slug)
    schema = schemathesis.openapi.from_url(f"{celery_site.url}/api/v1/openapi.json")
    headers, answered = {"Authorization": f"Bearer {celery_site.token}"}, set()

    def fuzz(operation):
        # These exist, so that requests get past the 404.
        known = {"slug": slug, "name": "m" if "/models/" in operation.path else "a"}
        known["id"] = assignment if "/assignments/" in operation.path else "1"
        modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

        @seed(1)
        @settings(
            max_examples=EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(modes))
        def send(case):
            case.path_parameters |= {n: known[n] for n in known.keys() & case.path_parameters}
            checks = [not_a_server_error, response_schema_conformance]
            if case.call_and_validate(headers=headers, checks=checks).status_code < 300:
                answered.add(operation.label.replace("/api/v1/projects/{slug}", ""))

        send()

    # Reading comes first and deleting last, so that there is something to respond with.
    order = ["get", "post", "put", "patch", "delete"]
    operations = [found.ok() for found in schema.get_all_operations()]
    for operation in sorted(operations, key=lambda one: order.index(one.method)):
        if operation.method == "get" or not any(path in operation.path for path in CALLING_OUT):
            fuzz(operation)
    with_answers = {"GET /consensus", "GET /tasks/{id}", "GET /review"}
    assert with_answers <= answered
