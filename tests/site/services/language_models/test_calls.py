"""Running a language model: its money, its stored replies, and a server's faults."""

from datetime import timedelta
from decimal import Decimal
from threading import Barrier

import pytest
from django.utils import timezone
from pydantic import SecretStr

from crowdqa.formats import TaskRecord
from crowdqa.models import Call, LanguageModel
from crowdqa.services.errors import ConflictError
from crowdqa.services.language_models import (
    calls,
    client,
    controls,
    job,
    keys,
    prices,
    prompts,
    publishing,
    reports,
)
from crowdqa.services.ledger import ending
from crowdqa.services.operations import sweep
from crowdqa.services.predictions import sources
from crowdqa.services.tasks import selections, tasks
from tests.site.helpers import fresh, new_project
from tests.site.language_models import KEY, counts, predicted, run, run_once
from tests.stack.chat_server import Response, completion, error, task_of
from tests.stack.processes import free_port

A_CALL = 11_000  # units


def begin(model, key="0"):
    task = model.project.tasks.get(key=key)
    return calls.begin(model, task, prompts.of(model, task))


def worst(model):
    return prices.at_worst(model, prompts.of(model, model.project.tasks.first()))


def test_replies_become_predictions_at_their_cost(server, project, model):
    run(model)
    assert predicted(project) == dict.fromkeys("0123", "yes")
    assert (model.state, model.spent, model.reserved) == ("running", 4 * A_CALL, 0)
    assert (model.source.name, model.source.cost) == ("m v1", Decimal("0.00044"))
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["properties"] == {
        "label": {"type": "string", "enum": ["no", "yes"]}
    }


def test_a_price_keeps_eight_decimals(add, project):
    model = run(add(project, input_price=Decimal("0.00012345"), output_price=0))
    assert model.input_price == Decimal("0.00012345")
    assert model.source.cost == 4 * Decimal("0.00000002")  # each rounded up


def test_large_amounts(add, project):
    model = run(add(project, input_price=10**6, output_price=0, limit=9_999_999))
    assert (model.source.cost, model.reserved) == (400, 0)


def test_a_trial_asks_ten_tasks_whose_replies_the_run_then_uses(server, add):
    project = new_project("big", 25)
    model = add(project)
    assert reports.estimate(model)[::2] == (25, 0)
    controls.try_out(model=model)
    run_once(model)
    assert (model.state, len(server.requests), predicted(project)) == ("stopped", 10, {})
    left = reports.estimate(model)
    assert (left.tasks, left.measured_on) == (15, 10)
    assert left.cost == pytest.approx(Decimal("0.00165"), rel=Decimal("0.01"))
    controls.try_out(model=model)
    run_once(model)
    run(model)
    assert len(set(server.texts)) == len(server.requests) == len(predicted(project)) == 25
    assert model.source.cost == Decimal("0.00275")


def test_a_new_prompt_is_a_new_source_and_the_old_one_is_not_bought_again(server, project, model):
    run(model)
    controls.change(model, prompt="Be strict.")
    assert run_once(model).state == "stopped"
    run(model)
    assert server.requests[-1]["messages"][0]["content"].startswith("Be strict.\n\n")
    controls.change(model, prompt="")
    assert (run(model).version, len(server.requests)) == (1, 8)
    assert dict(project.sources.values_list("name", "cost")) == dict.fromkeys(
        ["m v1", "m v2"], Decimal("0.00044")
    )


def test_equal_tasks_and_tasks_that_come_back_share_one_reply(server, project, model):
    tasks.add(project=project, records=[TaskRecord(key, "Same") for key in "abcdef"])
    run(model)
    selections.delete(tasks=project.tasks.filter(key="0"))
    tasks.add(project=fresh(project), records=[TaskRecord("again", "Task 0")])
    run_once(model)
    assert (len(server.requests), len(predicted(project)), model.spent) == (5, 10, 5 * A_CALL)


def test_it_takes_no_source_that_is_another_models(project, model):
    sources.named(project=project, name="m v1")
    assert run(model).source.name == "m v2"


def test_it_stops_before_a_call_that_could_pass_the_limit(server, project, model):
    controls.change(model, limit=Decimal(worst(model) + 2 * A_CALL).scaleb(-8))
    run(model)
    assert (model.state, len(server.requests), len(predicted(project))) == ("spent", 3, 3)
    assert "pass the limit" in model.problem
    controls.change(model, limit=1)
    assert (run(model).state, len(server.requests)) == ("running", 4)


def test_calls_in_flight_count_against_the_limit_whichever_job_made_them(model):
    controls.change(model, limit=Decimal(2 * worst(model)).scaleb(-8))
    controls.start(model=model)
    other = LanguageModel.objects.get(pk=model.pk)
    assert isinstance(begin(model, "0"), Call)
    assert begin(other, "0") is calls.NoCall.NEEDLESS
    assert isinstance(begin(other, "1"), Call)
    assert begin(model, "2") is calls.NoCall.BUSY
    controls.stop(model=other)
    assert begin(model, "2") is calls.NoCall.OVERTAKEN


def test_a_call_whose_process_died_costs_its_worst_case_and_is_made_again(project, model):
    controls.start(model=model)
    begin(model)
    Call.objects.update(expires_at=timezone.now())
    sweep.sweep()
    run_once(model)
    assert (model.spent, model.reserved) == (worst(model) + 4 * A_CALL, 0)
    assert (len(predicted(project)), model.source.cost.scaleb(8)) == (4, model.spent)


def test_a_reply_that_comes_after_it_was_given_up_is_kept_and_paid_once(server, project, model):
    controls.start(model=model)
    call = begin(model)
    Call.objects.update(expires_at=timezone.now())
    calls.end_overdue()
    calls.end(model, call, client.ask(model, keys.unseal(model), prompts.of(model, call.task)))
    run_once(model)
    assert (len(server.requests), model.spent) == (4, worst(model) + 3 * A_CALL)


def test_replies_survive_a_failure_to_publish_them(server, project, model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(publishing.predictions, "add", lambda **_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(model)
    run_once(model)
    assert (len(server.requests), len(predicted(project))) == (4, 4)


def test_calls_overlap_up_to_the_concurrency(server, add):
    together = Barrier(3, timeout=30)
    server.script = [completion("no")]  # the first goes alone
    server.answer = lambda _: (together.wait(), completion("yes"))[1]
    assert counts(run(add(new_project("big", 10), concurrency=3))) == {"valid": 10}
    assert server.most_at_once == 3


def test_unusable_replies_are_counted_paid_and_never_labels(server, add):
    server.script = [
        completion({"label": "maybe"}),
        completion(None, refusal="I can't help with that."),
        completion("", finish="content_filter"),
        completion({"label": "yes"}, finish="length"),
    ]
    project = new_project("big", 5)
    model = run(add(project))
    assert counts(model) == {"valid": 1, "invalid": 1, "refused": 2, "cut_off": 1}
    assert (len(predicted(project)), model.spent) == (1, 5 * A_CALL)
    controls.stop(model=model)
    assert (run(model).spent, len(server.requests)) == (5 * A_CALL, 5)
    controls.change(model, max_tokens=2000)
    assert counts(run_once(model)) == {"valid": 2, "invalid": 1, "refused": 2}


def test_it_stops_paying_for_nothing(server, add):
    server.answer = lambda _: completion("Sure!")
    model = run(add(new_project("big", 30), concurrency=1))
    assert (model.state, len(server.requests)) == ("failed", job.MOST_UNUSABLE)
    assert "'Sure!' is not one of the choices" in model.problem


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, f"Incorrect key: {KEY[:8]}***"), "refused the key"),
        (error(403), "may not use this model"),
        (error(402), "no credit"),
        (Response(429, {"error": {"code": "insufficient_quota"}}), "no credit"),
        (error(404, "No such model"), "No such model"),
    ],
)
def test_a_wrong_setting_stops_it_after_one_free_call(server, model, response, cause):
    server.script = [response]
    run(model)
    assert (model.state, model.due_at, model.spent, len(server.requests)) == ("failed", None, 0, 1)
    assert cause in model.problem
    assert KEY[:8] not in model.problem
    controls.change(model, key=SecretStr("another"))
    assert counts(run(model)) == {"valid": 4}


def test_retry_after_holds_when_another_job_takes_over(server, model):
    server.script = [error(429, **{"Retry-After": "600"})]
    run(model)
    assert model.due_at > timezone.now() + timedelta(seconds=500)
    controls.change(model, limit=2)
    job.run(model_id=model.pk)
    assert len(server.requests) == 1
    assert (counts(run_once(model)), model.spent, model.problem) == ({"valid": 4}, 4 * A_CALL, "")


def test_it_backs_off_ever_longer_then_gives_up_on_a_server_that_is_away(add, project):
    model = add(project, endpoint=f"http://127.0.0.1:{free_port()}")
    controls.start(model=model)
    waits = []
    while run_once(model).state == "running":
        waits.append(model.rests_until - timezone.now())
    assert (len(waits), model.state, model.spent) == (job.MOST_FAILURES - 1, "failed", 0)
    assert waits[-1] > timedelta(seconds=60) > timedelta(seconds=3) > waits[0]
    assert "can't be reached" in model.problem


@pytest.mark.parametrize("response", [Response(0), Response(drips=True), error(504)])
def test_a_call_without_a_reply_counts_at_its_worst(server, add, project, response):
    server.script = [response]
    model = run(add(project, timeout_seconds=1))
    assert (model.state, model.spent, predicted(project)) == ("running", worst(model), {})
    assert model.problem


def test_a_task_that_breaks_the_server_holds_up_no_other(server, project, model):
    bad = {"Task 1": error(500), "Task 2": error(400, "The context is too long.")}
    server.answer = lambda request: bad.get(task_of(request)["text"], completion("yes"))
    run(model)
    for _ in range(4):
        run_once(model)
    assert (counts(model), model.state) == ({"valid": 2, "failed": 2}, "running")
    assert server.texts.count("Task 1") == calls.MOST_FAULTS
    assert (model.unsupported, model.spent) == ([], 2 * A_CALL)


def test_a_page_that_is_no_api_stops_it(server, model):
    server.script = [Response(body="<html>Welcome")]
    assert "no chat completion. It starts: <html>Welcome" in run(model).problem
    assert model.state == "failed"


@pytest.mark.parametrize(
    ("option", "complaint", "unsupported"),
    [
        ("logprobs", "logprobs is not supported", ["logprobs"]),
        ("logprobs", "Bad request", ["logprobs"]),
        ("response_format", "Unknown: response_format", ["json_schema", "json_object"]),
        ("temperature", "Unsupported value: 'temperature'", ["temperature"]),
        ("max_tokens", "Use 'max_completion_tokens' instead.", ["max_tokens"]),
    ],
)
def test_it_learns_once_what_a_server_lacks(server, model, option, complaint, unsupported):
    server.answer = lambda request: error(400, complaint) if option in request else completion("no")
    assert (counts(run(model)), model.unsupported) == ({"valid": 4}, unsupported)
    assert len(server.requests) == 4 + len(unsupported)
    assert all({"max_tokens", "max_completion_tokens"} & set(one) for one in server.requests)


def test_without_usage_the_worst_case_counts(server, model):
    server.answer = lambda _: completion("no", usage=None)
    assert run(model).spent == 4 * worst(model)


def test_a_server_that_ignores_the_longest_reply_stops_it(server, model):
    server.script = [completion("no", usage={"prompt_tokens": 9, "completion_tokens": 10**5})]
    assert (run(model).state, model.spent, len(server.requests)) == ("failed", 20_000_900, 1)


def test_nothing_is_bought_for_a_finished_project_or_a_retired_source(server, project, model):
    ending.finish(project=project)
    assert "finished" in reports.activity(run(model))
    ending.undo_finish(project=project)
    sources.set_retired(source=model.source, retired=True)
    assert (run_once(model).state, server.requests) == ("stopped", [])
    with pytest.raises(ConflictError, match="retired"):
        controls.start(model=model)


def test_removing_it_keeps_its_predictions_and_their_cost(project, model):
    controls.remove(model=run(model))
    assert (len(predicted(project)), sources.cost(project)) == (4, Decimal("0.00044"))
    assert not Call.objects.exists()
