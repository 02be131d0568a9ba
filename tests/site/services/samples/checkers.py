from crowdqa.formats import TaskRecord
from crowdqa.services.review import checking
from crowdqa.services.samples import accuracy, drawing
from crowdqa.services.tasks import tasks
from crowdqa.services.tasks.task_filter import EVERY_TASK
from tests.site.helpers import add_labels, fresh, run_jobs


def truth(key):
    return ("no", "yes")[int(key) % 2]


def add_batch(project, numbers, wrong_every=5):
    records = [
        TaskRecord(str(n), text=f"Task {n}", extra={"lang": "fr" if n % 4 == 0 else "en"})
        for n in numbers
    ]
    tasks.add(project=fresh(project), records=records)
    said = {n: truth(n + (n % wrong_every == 0)) for n in numbers}
    add_labels(project, [(n, name, said[n]) for n in numbers for name in ("ann", "bo")])
    run_jobs(project)


def waiting(project, user=None, tasks=EVERY_TASK):
    return list(drawing.waiting(project, project.form.main, tasks, user).select_related("task"))


def check(project, user, size, tasks=EVERY_TASK):
    """Ask for checks and answer them truly. Returns the keys of their tasks."""
    drawing.ask(project=project, user=user, size=size, tasks=tasks)
    items = waiting(project, user, tasks)
    for item in items:
        checking.answer(item=item, choice=truth(item.task.key), user=user)
    return [item.task.key for item in items]


def measure(project, tasks=EVERY_TASK):
    return accuracy.of(fresh(project), project.form.main, tasks)
