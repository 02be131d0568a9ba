"""Replies that were paid for are kept, and read under the new names, when something is renamed."""

import pytest

from crowdqa.formats import TaskRecord
from crowdqa.models import Call, LanguageModel
from crowdqa.services import projects
from crowdqa.services.language_models import calls, client, controls, keys, prompts
from crowdqa.services.tasks import tasks
from crowdqa.services.transfer import archives
from tests.site.helpers import content, fresh, new_project, page
from tests.site.language_models import predicted, run, run_once, written
from tests.stack.chat_server import completion


def edit(api, slug="p", **settings):
    response = api.patch(f"/projects/{slug}", settings)
    assert response.status_code == 200, response.text


def listed(api, model):
    url = f"/projects/{model.project.slug}/language-models/{model.pk}/calls"
    return [call["answers"] for call in api.get(url).json()["results"]]


def try_out(model):
    controls.try_out(model=model)
    return run_once(model)


def begin(model, key):
    task = model.project.tasks.get(key=key)
    return calls.begin(model, task, prompt := prompts.of(model, task)), prompt


def test_replies_in_flight_during_a_rename_are_kept(server, api, project, model):
    edit(api, choice_descriptions={"yes": "An advert"}, choice_examples={"no": ["Hello"]})
    controls.start(model=(model := LanguageModel.objects.get()))
    flying = [begin(model, key) for key in "01"]
    edit(api, rename_choices={"yes": "spam"})
    assert begin(model, "2")[0] is calls.NoCall.OVERTAKEN  # its job still has the old names
    for call, prompt in flying:
        calls.end(model, call, client.ask(model, keys.unseal(model), prompt))
    server.answer = lambda _: completion({"label": "spam"})
    assert run_once(model).state == "running"
    assert sorted(server.texts) == [f"Task {n}" for n in range(4)]
    assert predicted(project) == dict.fromkeys("0123", "spam")


@pytest.mark.parametrize(
    ("edits", "answer"),
    [
        ([{"rename_choices": {"yes": "aye"}}, {"rename_choices": {"aye": "ja"}}], "ja"),
        ([{"rename_choices": {"yes": "no", "no": "yes"}}], "no"),
        ([{"rename_choices": {"yes": "no", "no": "yes"}}, {"choices": ["no", "yes"]}], "no"),
        ([{"rename_choices": {"yes": "aye"}}, {"rename_choices": {"no": "yes"}}], "aye"),
        ([{"choices": ["yes", "no"]}], "yes"),
    ],
)
def test_a_trials_replies_and_chances_follow_renames(server, api, project, model, edits, answer):
    logprobs = {"content": written('{"label": "', {"yes": 0.8, "no": 0.2}, '"}')}
    server.answer = lambda _: completion({"label": "yes"}, logprobs=logprobs)
    try_out(model)
    for settings in edits:
        edit(api, **settings)
    assert listed(api, model) == [{"label": answer}] * 4
    assert (run(model).version, len(server.requests)) == (1, 4)
    stored = project.predictions.values_list("cell", "confidence")
    assert list(stored) == [(answer, pytest.approx(0.8))] * 4


def test_the_list_of_calls_and_the_page_follow_a_rename_and_a_merge(api, staff, project, model):
    edit(api, choices=["no", "yes", "maybe"])
    run(model)
    edit(api, rename_choices={"yes": "aye"})
    assert listed(api, model) == [{"label": "aye"}] * 4
    assert "<bdi>aye</bdi>" in page(staff, project, f"language-models/{model.pk}/").text
    edit(api, rename_choices={"aye": "maybe"})
    assert listed(api, model) == [{"label": "maybe"}] * 4


def test_any_question_and_its_choices_can_be_renamed(server, api, add, owner):
    topic = {"name": "topic", "kind": "choice", "choices": ["a", "b"]}
    tags = {"name": "tags", "kind": "multi", "choices": ["x", "y", "z"]}
    tags["shown_if"] = {"question": "topic", "answers": ["b"]}
    project = projects.create(slug="k", name="k", questions=[topic, tags], requester=owner)
    tasks.add(project=project, records=[TaskRecord("t", "Hi")])
    server.answer = lambda _: completion({"topic": "b", "tags": ["x", "z"]})
    model, (first, second) = try_out(add(project)), project.form.by_id
    renamed = [
        {"id": first, "name": "topic", "rename_choices": {"b": "c"}},
        {"id": second, "name": "marks", "rename_choices": {"x": "w"}},
    ]
    edit(api, "k", questions=renamed)
    assert listed(api, run(model)) == [{"topic": "c", "marks": ["w", "z"]}]
    assert sorted(project.predictions.values_list("cell", flat=True)) == ["c", "w|z"]
    assert len(server.requests) == 1


def test_a_tasks_own_choices_are_not_renamed(server, api, add, owner):
    project = new_project("own", 0, requester=owner)
    tasks.add(project=project, records=[TaskRecord("t", "Pick", choices=("yes", "never"))])
    model = try_out(add(project))
    edit(api, "own", rename_choices={"yes": "aye"})
    assert (predicted(run(model).project), len(server.requests)) == ({"t": "yes"}, 1)


def test_an_equal_task_shares_a_reply_from_before_the_rename(server, api, project, model):
    run(model)
    edit(api, rename_choices={"yes": "aye"})
    tasks.add(project=fresh(project), records=[TaskRecord("twin", "Task 0")])
    run_once(model)
    assert (predicted(project)["twin"], len(server.requests)) == ("aye", 4)


def test_a_choice_that_is_replaced_is_no_rename(server, api, project, model):
    try_out(model)
    edit(api, choices=["maybe", "yes"])
    server.answer = lambda _: completion("maybe")
    run_once(run(model))
    assert predicted(project) == dict.fromkeys("0123", "maybe")


def test_an_archive_keeps_the_wordings(server, api, model, tmp_path):
    try_out(model)
    edit(api, rename_choices={"yes": "aye"})
    Call.objects.filter(task__key="3").delete()
    server.answer = lambda _: completion("aye")
    try_out(model)
    (tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    copy = run(archives.restore(path=tmp_path / "p.zip", slug="copy").language_models.get())
    assert (predicted(copy.project), len(server.requests)) == (dict.fromkeys("0123", "aye"), 5)
