"""What a project's learner reads, how well it has learned, and how much work is left."""

from typing import Any, Literal, NamedTuple

from django.db.models import Count, Q

from ...conf import config
from ...embeddings import long_texts_note
from ...kinds import Question
from ...models import Consensus, Project, SourceSummary, Training
from ...models.batch import Support
from ..errors import ConflictError
from ..predictions import vectors


class Reading(NamedTuple):
    """What the learner reads of the tasks."""

    source: Literal["own", "encoder", "n-grams"]
    encoder: str
    dimensions: int
    done: int  # How many tasks have a vector.
    wanted: int
    busy: bool  # Whether vectors are still being computed or compared.
    problem: str
    note: str


class Point(NamedTuple):
    """One training."""

    labels: int
    held_out: float  # How often it agreed with people on labelled tasks that it did not train on.
    agreed: int  # On how many of the `answered` random checks it gave people's result.
    answered: int

    @property
    def on_checks(self) -> float | None:
        return self.agreed / self.answered if self.answered else None


class Learner(NamedTuple):
    """The learner of one question."""

    question: Question
    quality: dict[str, Any]  # It has the fields of an inference.learner Quality, or none yet.
    refusal: str
    history: list[Point]
    has_classifier: bool

    @property
    def latest(self) -> Point | None:
        return self.history[-1] if self.history else None


class WorkLeft(NamedTuple):
    """The open tasks in three parts, and how many have closed on predictions alone."""

    checks: int  # Random checks that people have yet to settle.
    waiting: int  # These are sure enough already, and close if the checks support that.
    unsure: int
    settled: int

    @property
    def open(self) -> int:
        return self.checks + self.waiting + self.unsure


def is_on(project: Project) -> bool:
    return any(question.has_text_model for question in project.form.asked)


def reading(project: Project) -> Reading:
    stored, name = vectors.set_of(project), config().ENCODER
    stamp = next(vectors.with_stamps(Project.objects.filter(pk=project.pk)))[1]
    busy = (stored.own or is_on(project)) and stored.stamp != stamp
    counts = stored.dimensions, stored.done, stored.wanted, busy, stored.problem
    if stored.own:
        return Reading("own", "", *counts, "")
    if stored.encoder or (name and not stored.problem):
        note = long_texts_note(stored.cut, stored.done, stored.max_tokens)
        return Reading("encoder", stored.encoder or name, *counts, note)
    return Reading("n-grams", "", *counts, "")


def learners(project: Project) -> list[Learner]:
    """Return the learner of each question that has it switched on."""
    if not is_on(project):
        return []
    training = Training.objects.filter(project=project).first() or Training()
    saved = set(project.classifiers.values_list("question", flat=True))

    def learner(question: Question) -> Learner:
        kept = training.questions.get(str(question.id), {})
        history = [Point(*point) for point in kept.get("history", [])]
        quality, refusal = kept.get("quality", {}), kept.get("refusal", "")
        return Learner(question, quality, refusal, history, question.id in saved)

    return [learner(question) for question in project.form.asked if question.has_text_model]


def unlearned(project: Project) -> list[Question]:
    """Return the questions that hold a task open, and that the learner is not on for."""
    needed = {question.id for question in project.form.counted}
    asked = (one for one in project.form.asked if one.required or one.id in needed)
    return [question for question in asked if not question.has_text_model]


def is_waiting(project: Project) -> Q | None:
    """Return the condition on an open Consensus that only the checks keep it from closing.

    Returns None if the learner can't close any task as things stand.
    """
    if project.routing == Project.Routing.FIXED or unlearned(project):
        return None
    counted = [question.id for question in project.form.counted]
    summaries = SourceSummary.objects.filter(project=project, question__in=counted)
    if not counted or summaries.exclude(support=Support.REFUTED).count() < len(counted):
        return None
    return Q(is_check=False, confidence__gte=project.confidence)


def work_left(project: Project) -> WorkLeft:
    found = project.consensuses.filter(closed="").aggregate(
        open=Count("pk"),
        checks=Count("pk", filter=Q(is_check=True)),
        waiting=Count("pk", filter=is_waiting(project) or Q(pk=0)),
    )
    checks, waiting = found["checks"], found["waiting"]
    settled = project.consensuses.filter(closed=Consensus.Closed.MODELS).count()
    return WorkLeft(checks, waiting, found["open"] - checks - waiting, settled)


def classifier(project: Project, question: Question) -> bytes:
    """Return a question's trained classifier, as the file that `crowdqa classify` reads."""
    if not question.has_text_model:
        raise ConflictError(f"The learner is switched off for the question {question.name!r}.")
    if not (saved := project.classifiers.filter(question=question.id).first()):
        raise ConflictError("The learner has not learned anything yet. It needs more labels.")
    return bytes(saved.file)
