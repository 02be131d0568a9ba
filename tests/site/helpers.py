import io
import re
from html.parser import HTMLParser

from django.test import Client
from PIL import Image

from crowdqa.db.lookups import JsonText
from crowdqa.formats import Labels, TaskRecord
from crowdqa.models import Project
from crowdqa.services import projects
from crowdqa.services.fitting import job
from crowdqa.services.people import recruiting, workers
from crowdqa.services.results import fields, of_rows, of_task
from crowdqa.services.tasks import gold, tasks
from crowdqa.services.transfer import label_import
from crowdqa.services.work import answers, assignments

ADMIN = "/admin/crowdqa"
# In a query of labels, this is the answer to the question that the project began with.
FIRST_CELL = JsonText("answers", "0")


class Api:
    def __init__(self, token):
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def __getattr__(self, method):
        def send(path, body=None):
            options = {} if body is None else {"data": body, "content_type": "application/json"}
            return getattr(self.client, method)(f"/api/v1{path}", **options)

        return send


def new_project(slug="p", size=4, **settings):
    project = projects.create(**{"slug": slug, "name": slug, "choices": ["no", "yes"], **settings})
    tasks.add(project=project, records=[TaskRecord(str(n), text=f"Task {n}") for n in range(size)])
    return fresh(project)


def fresh(project):
    return Project.objects.get(pk=project.pk)


def ask(project, name, **options):
    return assignments.assign(worker=workers.named(project=fresh(project), name=name), **options)


def work(project, name, choice="yes"):
    lease = ask(project, name)
    answer(lease, choice)
    return lease


def answer(lease, choice, **options):
    """Answer the main question of an assignment."""
    return answers.store(assignment=lease, answers={lease.task.form.main.id: choice}, **options)


def choices_of(project):
    return project.form.main.allowed


def gold_of(task):
    return gold.of(task).get(task.project.form.main.id, gold.Known()).cell


def set_gold(task, cell, **options):
    tasks.set_gold(task=task, question_id=task.project.form.main.id, cell=cell, **options)


def give_gold(some_tasks, cell):
    """Give these tasks the same gold for their main question, without telling the job."""
    project = some_tasks[0].project
    gold.put(project, {(task.pk, project.form.main.id): gold.Known(cell) for task in some_tasks})


def result_of(task):
    return next(result for result in of_task(task) if result.question.main)


def said(label):
    return label.cells.get(label.task.project.form.main.id, "")


def add_labels(project, rows):
    task, worker, label = ([str(cell) for cell in column] for column in zip(*rows, strict=True))
    return label_import.add(
        project=fresh(project), labels=Labels(task, worker, label, seconds=[None] * len(task))
    )


def add_simulated(project, crowd, overlap):
    task, worker, choice = crowd.labels(overlap)
    add_labels(project, zip(task, worker, [choices_of(project)[c] for c in choice], strict=True))


def run_jobs(project):
    while job.run(project_id=project.pk):
        pass


def results(project):
    """Return each task's Consensus by its key, with the main question's result added to it."""
    project = fresh(project)
    rows = project.consensuses.select_related("task").order_by("task_id")
    for row, found in zip(rows, of_rows(project, rows.values(*fields(project.form))), strict=True):
        main = next(result for result in found if result.question.main)
        row.label, row.suggested, row.basis = main.label, main.suggested, main.rests_on
        row.confidence, row.posterior = main.confidence, main.details["posterior"] or {}
        row.difficulty = main.details.get("difficulty")
    return {row.task.key: row for row in rows}


def content(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def try_to_join(project, name, **terms):
    invitation = recruiting.invite(project=project, **terms)
    return Client().post(f"/join/{invitation.code}/", {"name": name})


def joined(project, name="ann", **terms):
    response = try_to_join(project, name, **terms)
    assert response.url == f"/work/{project.slug}/"
    return response.client


def present_task(client, slug="p"):
    return re.search(r'action="([^"]+)"', client.get(f"/work/{slug}/").text)[1]


class Forms(HTMLParser):
    """What a browser would post from a page's forms, and where to."""

    def __init__(self, html):
        super().__init__()
        self.data, self.actions, self._name, self._typing = {}, [], None, False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self._name = given.get("name", self._name)
        if tag == "form":
            self.actions.append(given.get("action", ""))
        elif tag == "textarea":
            self.data[self._name], self._typing = "", True
        elif tag == "option" and "selected" in given:
            self.data[self._name] = given["value"]
        elif tag == "input" and given.get("type") in ("checkbox", "radio"):
            self.data |= {self._name: given.get("value", "on")} if "checked" in given else {}
        elif tag == "input" and given.get("type") not in ("submit", "file") and "name" in given:
            self.data[self._name] = given.get("value", "")

    def handle_data(self, text):
        if self._typing:
            self.data[self._name] += text.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._typing = False


def act(staff, model, action, rows, **more):
    project = getattr(rows[0], "project_id", None)
    lists = {"task": f"project/{project}/tasks/", "worker": f"worker/?project__id__exact={project}"}
    return staff.post(
        f"{ADMIN}/{lists.get(model, f'{model}/')}",
        {"action": action, "_selected_action": [row.pk for row in rows], **more},
    )


def keys_on(response):
    """Return the ids of the tasks on a page of the data browser."""
    return [row.task.key for row, *_ in response.context.get("rows", ())]


def listed(staff, project, query=""):
    response = page(staff, project, f"tasks/?{query}")
    assert response.status_code == 200, response.context["fault"]
    return keys_on(response)


def page(staff, project, name):
    return staff.get(f"{ADMIN}/project/{project.pk}/{name}")


def picture(size=4, kind="PNG"):
    Image.new("RGB", (size, size)).save(file := io.BytesIO(), kind)
    return file.getvalue()
