"""What the project's own pages say about its language models' money and faults."""

from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from crowdqa.models import LanguageModel
from crowdqa.services.language_models import controls
from crowdqa.services.predictions import sources
from tests.site.helpers import page
from tests.site.language_models import run, run_once
from tests.stack.chat_server import error


def overview(client, project):
    return page(client, project, "overview/").text


def test_a_trial_counts_as_money_spent_and_counts_once(staff, project, model):
    controls.try_out(model=model)
    run_once(model)
    assert sources.cost(project) == Decimal("0.00044")
    assert "Models have cost 0.00044" in overview(staff, project)
    assert "0.00044" in page(staff, project, "models/").text
    run(model)
    assert sources.cost(project) == Decimal("0.00044")


def test_a_trial_stays_spent_when_its_model_is_removed(add, project, model):
    controls.change(run(model), prompt="Be strict.")
    controls.try_out(model=model)
    controls.remove(model=run_once(model))
    assert sources.cost(project) == Decimal("0.00088")
    assert run(add(project)).source.name == "m v3"


def test_a_failed_run_shows_until_it_is_started_again(server, staff, project, model):
    server.script = [error(404, "No <b>such</b> model")]
    run(model)
    shown = overview(staff, project)
    assert "has stopped" in shown
    assert "No &lt;b&gt;such&lt;/b&gt; model" in shown
    assert f"language-models/{model.pk}/" in shown
    run(model)
    assert "The language model" not in overview(staff, project)


def test_a_fault_can_be_dismissed_by_stopping(server, staff, project, model):
    server.script = [error(401)]
    assert "refused the key" in overview(staff, run(model).project)
    assert "Dismiss" in page(staff, project, f"language-models/{model.pk}/").text
    controls.stop(model=model)
    assert "The language model" not in overview(staff, project)


def test_a_run_that_is_held_up_shows(server, staff, project, model):
    server.script = [error(429, "Slow down.", **{"Retry-After": "7300"})]
    run(model)
    assert "is held up. It tries again in 2\N{NO-BREAK SPACE}hours" in overview(staff, project)
    LanguageModel.objects.update(rests_until=None, due_at=timezone.now() - timedelta(minutes=5))
    assert "No job has taken it up" in overview(staff, project)
