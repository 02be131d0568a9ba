"""Runs against mocks of OpenAI, Gemini, Anthropic and Ollama, with their errors and habits."""

from base64 import b64decode
from datetime import timedelta
from decimal import Decimal
from io import BytesIO

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image
from pydantic import SecretStr

from crowdqa.formats import TaskRecord
from crowdqa.models import LanguageModel, Task
from crowdqa.services.language_models import controls, job, reports
from crowdqa.services.tasks import tasks
from tests.site.helpers import new_project
from tests.site.language_models import counts, predicted, run, run_once
from tests.stack.chat_server import completion, error, task_of
from tests.stack.providers import Anthropic, Gemini, Ollama, OpenAI, tokens_in


def add_long_task(project, words, key="long"):
    tasks.add(project=project, records=[TaskRecord(key, "word " * words)])


def schemas_sent(server):
    return [one.get("response_format", {}).get("type") == "json_schema" for one in server.requests]


@pytest.mark.parametrize(
    ("provider", "unsupported"),
    [
        (OpenAI(), []),
        (OpenAI(reasons=True), ["max_tokens", "temperature", "logprobs"]),
        (Gemini(), ["logprobs"]),
        (Anthropic(), []),
        (Ollama(), []),
    ],
)
def test_each_provider_labels_every_task(server, project, model, provider, unsupported):
    server.answer = provider
    assert (counts(run(model)), model.unsupported) == ({"valid": 4}, unsupported)
    assert predicted(project) == dict.fromkeys("0123", "yes")


def test_a_request_too_large_for_the_account_fails_alone(server, project, model):
    server.answer = OpenAI(tokens_a_minute=2000)
    add_long_task(project, 1500)
    assert counts(run(model)) == {"valid": 4, "failed": 1}
    assert (model.state, model.rests_until, len(server.requests)) == ("running", None, 5)
    assert "more than the account may send" in model.calls.get(state="failed").problem


def test_a_longest_reply_too_large_for_the_account_stops_the_run(server, add):
    server.answer = OpenAI(tokens_a_minute=2000)
    model = run(add(new_project("big", 21), max_tokens=4000, concurrency=1))
    assert (model.state, model.spent) == ("failed", 0)
    assert "the longest reply" in model.problem
    controls.change(model, max_tokens=100)
    assert counts(run(model)) == {"valid": 21}


@pytest.mark.parametrize("every_task", [False, True])
def test_a_task_that_is_always_rate_limited_holds_up_no_other(server, add, project, every_task):
    model = add(project, every_task=every_task)
    server.script = [error(429)] * 4  # so that every task has had to wait
    server.answer = lambda r: error(429) if task_of(r)["text"] == "Task 0" else completion("no")
    run(model)
    for _ in range(8):
        run_once(model)
    assert (counts(model), model.state) == ({"valid": 3, "queued": 1}, "running")
    LanguageModel.objects.update(failures=job.MOST_RATE_LIMITS - 1)
    assert run_once(model).state == "failed"


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Gemini.bad_key(), "refused the key"),
        (Gemini.bad_key("API key expired. Please renew the API key."), "refused the key"),
        (Gemini.error(400, "INVALID_ARGUMENT", "Please pass a valid API key"), "refused the key"),
        (Gemini.error(400, "FAILED_PRECONDITION", "No billing."), "HTTP 400: No billing."),
        (Gemini.over_quota(limit=0, seconds=30), "may not use this model"),
        (Anthropic.NO_CREDIT, "no credit"),
        (Anthropic.OWN_LIMIT, "spending limit"),
        (Anthropic.TIER_LIMIT, "spending limit"),
        (OpenAI(billing_code="project_spend_limit_exceeded")({}), "spending limit"),
    ],
)
@pytest.mark.parametrize("answered", [0, 2])
def test_a_fault_of_the_account_blames_no_task(server, add, project, response, cause, answered):
    server.script, server.answer = [completion("no")] * answered, lambda _: response
    model = run(add(project, concurrency=1))
    assert (model.state, len(server.requests)) == ("failed", answered + 1)
    assert cause in model.problem
    assert "failed" not in counts(model)


def test_geminis_wait_is_read_from_the_body(server, model):
    server.script = [Gemini.over_quota(limit=10, seconds=50)]
    assert run(model).state == "running"
    assert model.rests_until > timezone.now() + timedelta(seconds=30)


@pytest.mark.parametrize(
    "acts",
    [
        [lambda model: controls.stop(model=model), lambda model: controls.start(model=model)],
        [lambda model: controls.stop(model=model), lambda model: controls.try_out(model=model)],
        [lambda model: controls.change(model, key=SecretStr("another"))],
        [lambda model: controls.start(model=model)],
    ],
    ids=["stop and start", "stop and try", "new key", "start again"],
)
def test_a_requester_ends_a_long_wait(server, model, acts):
    server.script = [error(429, **{"Retry-After": "36000"})]
    assert "hours" in reports.activity(run(model))
    for act in acts:
        act(model)
    job.run(model_id=model.pk)
    assert counts(model) == {"valid": 4}


def test_a_trial_does_not_wait_for_hours(server, model):
    server.script = [error(429, **{"Retry-After": "18000"})]
    controls.try_out(model=model)
    assert run_once(model).state == "failed"
    assert "a wait of 300 minutes" in model.problem


@pytest.mark.parametrize("answered", [0, 1])
def test_one_500_about_the_grammar_leaves_the_schema_on(server, add, project, answered):
    server.script = [*[completion("no")] * answered, error(500, "Failed to parse grammar")]
    model = run(add(project, concurrency=1))
    assert (counts(model), schemas_sent(server)) == ({"valid": 4}, [True] * 5)


@pytest.mark.parametrize("status", [400, 500])
def test_a_schema_that_has_worked_is_dropped_for_one_call_at_a_time(server, add, project, status):
    def answer(request):
        breaks = task_of(request)["text"] != server.texts[0] and "json_schema" in str(request)
        return error(status, "Failed to parse grammar") if breaks else completion("no")

    server.answer = answer
    model = run(add(project, concurrency=1))
    assert (counts(model), model.unsupported) == ({"valid": 4}, [])
    assert schemas_sent(server).count(False) == 3  # each was tried with the schema first


def test_a_start_finds_out_afresh_what_the_server_lacks(server, model):
    LanguageModel.objects.update(unsupported=["json_schema"])
    assert (run(model).unsupported, schemas_sent(server)) == ([], [True] * 4)


@pytest.mark.parametrize("keeps_half", [False, True])
def test_a_prompt_that_ollama_cuts_gives_no_prediction(server, project, model, keeps_half):
    run(model)
    room = 4096 - tokens_in(server.requests[0])
    for key, words in {"fits": room - 20, "reply": room - 2, "just": room + 9, "far": 9000}.items():
        add_long_task(project, words, key)
    server.answer = Ollama(keeps_half=keeps_half)
    assert counts(run_once(model)) == {"valid": 5, "failed": 3}
    assert set(predicted(project)) == {*"0123", "fits"}
    for call in model.calls.filter(state="failed"):
        assert "OLLAMA_CONTEXT_LENGTH" in call.problem
        assert call.cost > 400_000  # the tokens that it did read are paid for
    server.answer = Ollama(context=16_384)
    controls.stop(model=model)
    assert counts(run(model)) == {"valid": 8}


def test_a_16_bit_picture_keeps_its_greys(server, project, model):
    levels = np.repeat([[0x1000, 0x8000, 0xE000, 0x2000]], 16, axis=1).repeat(16, axis=0)
    Image.fromarray(levels.astype(np.uint16)).save(file := BytesIO(), "PNG", transparency=0x2000)
    tasks.save(task=Task(project=project, key="scan", file=ContentFile(file.getvalue(), "a.png")))
    run(model)
    contents = (request["messages"][1]["content"] for request in server.requests)
    [url] = [parts[1]["image_url"]["url"] for parts in contents if isinstance(parts, list)]
    sent = Image.open(BytesIO(b64decode(url.partition(",")[2]))).convert("L")
    greys = [sent.getpixel((x, 8)) for x in (8, 24, 40, 56)]
    assert greys == pytest.approx([0x10, 0x80, 0xE0, 0xFF], abs=2)


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 100, "prompt_tokens_details": {"cache_write_tokens": 80}},
        {"prompt_tokens": 20, "cache_creation_input_tokens": 80},
        {"prompt_tokens": 20, "cache_creation_input_tokens": 80, "total_tokens": 105},
        {"prompt_tokens": 5, "cache_creation_input_tokens": 80, "cache_read_input_tokens": 15},
        {"prompt_tokens": 100, "cache_creation_input_tokens": 80, "prompt_tokens_details": {}},
    ],
)
def test_tokens_written_to_a_cache_cost_a_quarter_more(server, api, model, usage):
    server.answer = lambda _: completion("no", usage={**usage, "completion_tokens": 5})
    assert run(model).source.cost == 4 * Decimal(20 + 80 * 1.25 + 2 * 5).scaleb(-6)
    call = api.get(f"/projects/p/language-models/{model.pk}/calls").json()["results"][0]
    assert (call["input_tokens"], call["cache_write_tokens"]) == (100, 80)


def test_the_estimate_includes_cache_writes(server, add):
    server.answer = OpenAI()
    model = add(new_project("big", 20, instructions="word " * 1100))
    controls.try_out(model=model)
    trial, estimate = run_once(model).spent, reports.estimate(model).cost
    assert trial == 10 * (125 * tokens_in(server.requests[0]) + 1000)
    assert estimate.scaleb(8) == pytest.approx(run(model).spent - trial, rel=Decimal("0.01"))
