"""The demo project, with pictures of dots to compare, and a simulated model, crowd and expert."""

import io
import time
from contextlib import suppress
from decimal import Decimal
from itertools import count
from random import Random

from django.contrib.auth import get_user_model
from django.core.exceptions import ObjectDoesNotExist
from django.core.files.base import ContentFile
from django.db import transaction
from PIL import Image, ImageDraw
from scipy.special import expit, ndtr

from ..formats import PredictionRecord
from ..models import Assignment, Project, SampleItem, Task
from ..services import projects
from ..services.errors import ConflictError
from ..services.people import workers
from ..services.predictions import predictions, sources
from ..services.review import certificates, certifications, checking
from ..services.samples import drawing
from ..services.tasks import tasks
from ..services.work import answers, assignments

_COLOURS = {"Blue": "#2f6fd6", "Orange": "#f08c1a"}
_TASKS, _GOLD = 800, 6
_DOTS, _COLUMNS, _ROWS, _CELL = 41, 10, 7, 128
# This is each simulated worker's ability. None is a spammer, who always gives the first colour.
_CROWD = {
    "expert 1": 2.0,
    "expert 2": 1.6,
    "good 1": 1.1,
    "good 2": 0.9,
    "fair": 0.4,
    "careless": -0.6,
    "spammer": None,
}
# The simulated model miscounts the lead by about this many dots, and each call has this price.
_MISCOUNT, _PRICE_OF_A_CALL = 2.5, Decimal("0.00002")
# Only the visitor answers the last few tasks. The crowd stops when few of the others are still
# open, and leaves those to the expert.
_LEFT_FOR_VISITOR, _LEFT_FOR_EXPERT = 20, 40
_INSTRUCTIONS = """\
Say **which colour has more dots**. Go by your first impression: some are close on purpose.

Press `1` or `2`, or tap a button. `S` skips a picture and `U` goes back to your last answer.

> **Example.** With 24 blue dots and 17 orange ones, the answer is *Blue*, wherever they lie.
"""


@transaction.atomic
def create_project() -> Project:
    slugs = (f"demo-{number}" if number > 1 else "demo" for number in count(1))
    project = projects.create(
        slug=next(slug for slug in slugs if not Project.objects.filter(slug=slug).exists()),
        name="Demo: which colour has more dots?",
        instructions=_INSTRUCTIONS,
        choices=list(_COLOURS),
        budget=2 * _TASKS,
        price="0.02",
    )
    random = Random(0)
    for number in range(_TASKS):
        more, fewer = random.sample(list(_COLOURS), 2)
        lead = 17 if number < _GOLD else random.choice((1, 3, 5, 5, 7, 7, 9, 11, 13, 17))
        dots = [more] * ((_DOTS + lead) // 2) + [fewer] * ((_DOTS - lead) // 2)
        task = Task(
            project=project,
            key=f"dots-{number + 1:03}",
            text="Which colour has more dots?",
            file=ContentFile(_picture(dots, random), "dots.png"),
            extra={"truth": more, "lead": str(lead)},
        )
        tasks.save(task=task, new_gold={project.form.main.id: more} if number < _GOLD else None)
    return project


def _picture(dots: list[str], random: Random) -> bytes:
    image = Image.new("RGB", (_COLUMNS * _CELL, _ROWS * _CELL), "#fafafa")
    draw, radius = ImageDraw.Draw(image), _CELL // 4
    for colour, cell in zip(dots, random.sample(range(_COLUMNS * _ROWS), len(dots)), strict=True):
        x, y = (
            place * _CELL + random.randint(radius + 4, _CELL - radius - 4)
            for place in divmod(cell, _ROWS)
        )
        draw.circle((x, y), radius, _COLOURS[colour])
    file = io.BytesIO()
    image.reduce(2).save(file, "PNG", compress_level=1)
    return file.getvalue()


def simulate_model(project: Project) -> None:
    random, records = Random(2), []
    source = sources.named(project=project, name="dot-counter-1", simulated=True)
    in_order = project.tasks.order_by("pk").values_list("key", "extra")
    for key, extra in in_order[: _TASKS - _LEFT_FOR_VISITOR]:
        counted = random.gauss(int(extra["lead"]), _MISCOUNT)
        right = round(float(expit(2 * counted / _MISCOUNT)), 4)
        shares = {name: right if name == extra["truth"] else 1 - right for name in _COLOURS}
        records.append(PredictionRecord(key, source.name, probabilities=shares))
    predictions.add(project=project, records=records)
    sources.charge(source=source, amount=len(records) * _PRICE_OF_A_CALL)


def simulate_people(project_id: int) -> None:
    """Run the simulated crowd, and then the simulated expert.

    This ends early if the visitor deletes the project, or takes over its certification.
    """
    with suppress(ObjectDoesNotExist, ConflictError):
        _simulate_crowd(project_id)
        _simulate_expert(Project.objects.get(pk=project_id))


def _simulate_crowd(project_id: int) -> None:
    random = Random(1)
    predicted = Task.objects.filter(project=project_id, predictions__isnull=False)
    keys = list(predicted.values_list("key", flat=True))
    while predicted.filter(consensus__closed="").count() > _LEFT_FOR_EXPERT:
        project = Project.objects.select_related("ledger", "model_state").get(pk=project_id)
        name, ability = random.choice(list(_CROWD.items()))
        worker = workers.named(project=project, name=f"Simulated {name}")
        if isinstance(held := assignments.assign(worker=worker, among=keys), Assignment):
            given = {project.form.main.id: _answer(held.task, ability, random)}
            answers.store(assignment=held, answers=given)
        time.sleep(0.02)


def _simulate_expert(project: Project) -> None:
    """Answer random checks and then a certification's, all correctly, and issue the certificate."""
    users = get_user_model().objects
    expert = users.get_or_create(username="Simulated expert", defaults={"is_active": False})[0]
    drawing.ask(project=project, user=expert)
    for item in drawing.waiting(project, drawing.question_of(project, None)):
        checking.answer(item=item, choice=_truth(item), user=expert)
    while certifications.is_behind(project):
        time.sleep(0.5)
    certification = certifications.start(project=project, accuracy=0.95, risk=0.05)
    while items := certifications.wanted(
        certification, certifications.progress(certification), expert
    ).own:
        certifications.answer(item=items[0], choice=_truth(items[0]), user=expert)
    certificates.issue(certification=certification)
    print("A simulated expert has certified 95%. See Certify, under Quality.", flush=True)


def _truth(item: SampleItem) -> str:
    return str(item.task.extra.get("truth", "")) if item.task else ""


def _answer(task: Task, ability: float | None, random: Random) -> str:
    choices = task.form.main.allowed
    if ability is None:
        return choices[0]
    # Tasks that the visitor added have no known truth.
    knows = "truth" in task.extra and random.random() < ndtr(
        ability - (7 - int(task.extra["lead"])) / 5
    )
    return str(task.extra["truth"] if knows else random.choice(choices))
