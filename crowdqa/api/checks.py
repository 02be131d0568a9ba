from django.http import HttpRequest
from ninja import Field, Query, Router
from pydantic import BaseModel

from ..kinds import Question
from ..models import Project
from ..services.errors import InvalidError, checking
from ..services.review import checking as checks
from ..services.samples import accuracy, drawing
from ..services.tasks.task_filter import EVERY_TASK, TaskFilter
from ..web import downloads
from .access import project_of, requester, task_of
from .assignments import WorkersTask, as_shown
from .questions import Value
from .schemas import Input, refuse_other_parameters

router = Router(tags=["checks"])


class Population(Input):
    question: str | None = Field(None, description="The question, if not the main one.")
    filter: str = Field(
        "",
        max_length=4000,
        description="Which tasks, as a query string such as `extra.lang=fr&import=may.csv`.",
    )


class NewChecks(Population):
    size: int = Field(drawing.USUAL_SIZE, description="How many tasks should then be waiting.")


class CheckAnswer(Population):
    task: str
    label: Value = Field(description="It becomes gold. Null says that you can't tell.")


class Waiting(BaseModel):
    question: str
    waiting: int = Field(description="How many drawn tasks you have yet to answer.")
    next: WorkersTask | None = Field(description="The task to answer, while there is one.")


class Measured(BaseModel):
    value: float
    low: float = Field(description="With `high`, a 95% interval.")
    high: float


class AccuracyRecord(BaseModel):
    question: str
    accuracy: float | None = Field(description="Of the covered results. Null until it is measured.")
    low: float | None = Field(description="With `high`, a 95% interval.")
    high: float | None
    claimed: float | None = Field(description="Their mean confidence when they were sampled.")
    precision: Measured | None = Field(description="The share of their regions that are right.")
    recall: Measured | None = Field(description="The share of the right regions that they have.")
    checks: int = Field(description="How many blind answers the figures rest on.")
    right: int
    unclear: int = Field(description="On how many checks the reviewer could not tell.")
    covered: int = Field(description="How many results the figures speak of.")
    uncovered: int = Field(description="How many others could be wrong, and are not measured.")
    waiting: int = Field(description="How many tasks are drawn and not yet answered.")


def _population(project: Project, given: Population) -> tuple[Question, TaskFilter]:
    with checking("question"):
        question = project.form.named(given.question) if given.question else None
    return drawing.question_of(project, question), TaskFilter.parse(project, given.filter)


def _waiting(
    request: HttpRequest, project: Project, question: Question, tasks: TaskFilter
) -> Waiting:
    items = drawing.waiting(project, question, tasks, requester(request))
    item = checks.next_of(items, requester(request))
    task = item and item.task
    shown = WorkersTask(**as_shown(task, downloads.file_url(request, task))) if task else None
    return Waiting(question=question.name, waiting=items.count(), next=shown)


@router.get("/projects/{slug}/accuracy", response=AccuracyRecord)
def get_accuracy(request: HttpRequest, slug: str, given: Query[Population]) -> dict[str, object]:
    """Get the accuracy of one question's results, as random checks have measured it."""
    project = project_of(request, slug)
    refuse_other_parameters(request, *Population.model_fields)
    found = accuracy.of(project, *_population(project, given))
    shares = {"precision": found.precision, "recall": found.recall}
    measured = {name: share and share._asdict() for name, share in shares.items()}
    return found._asdict() | measured | {"question": found.question.name}


@router.post("/projects/{slug}/checks", response=Waiting)
def draw_checks(request: HttpRequest, slug: str, body: NewChecks) -> Waiting:
    """Draw random tasks for you to check. Those that are waiting already count towards `size`."""
    project = project_of(request, slug)
    question, tasks = _population(project, body)
    user = requester(request)
    drawing.ask(project=project, user=user, question=question, tasks=tasks, size=body.size)
    return _waiting(request, project, question, tasks)


@router.post("/projects/{slug}/checks/answers", response=Waiting)
def answer_check(request: HttpRequest, slug: str, body: CheckAnswer) -> Waiting:
    """Answer the task in `next`, without having looked at its result."""
    project = project_of(request, slug)
    question, tasks = _population(project, body)
    task = task_of(project, body.task, "task")
    drawn = drawing.items(project, question, EVERY_TASK if tasks.is_of_content else tasks)
    if not (item := drawn.filter(task=task, drawn=True).first()):
        raise InvalidError("task", "This task has not been drawn, so it can't be a random check.")
    choice = "" if body.label is None else body.label
    checks.answer(item=item, choice=choice, user=requester(request))
    return _waiting(request, project, question, tasks)
