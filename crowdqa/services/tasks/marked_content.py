"""Editing a text or a picture that answers mark, so that none comes to point at the wrong place.

Answers that stay follow their words through an edit. If one can't, the edit is refused.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery, prefetch_related_objects
from django.db.models.functions import Coalesce
from django.utils import timezone

from ...formats.media import SIZE_COLUMNS, Media, shown_size, stated_size
from ...kinds import Cells, Form, Question, TaskContent
from ...models import Gold, Label, Sample, SampleItem, Task, TaskEdit
from ..errors import ConflictError, InvalidError
from ..forms import shorthand
from ..ledger import changes
from . import media, relabelling


class Content(NamedTuple):
    """What a task's answers may mark."""

    text: str
    image: str
    file: str
    extra: Mapping[str, str]
    # This reads a file that the task is about to be given.
    upload: Callable[[], bytes] | None = None

    @classmethod
    def of(cls, task: Task, upload: Callable[[], bytes] | None = None) -> "Content":
        return cls(task.text, task.image, task.file.name or "", dict(task.extra), upload)

    @classmethod
    def around(cls, task: Task, changes: Mapping[str, tuple[Any, Any]]) -> list["Content"]:
        """Return the content before and after an import's changes, which a `TaskDiff` lists."""
        found = []
        for side in (0, 1):
            given = {name: pair[side] for name, pair in changes.items()}
            size = {n: given.get(f"extra.{n}", task.extra.get(n)) or "" for n in SIZE_COLUMNS}
            text, image = given.get("text", task.text), given.get("image", task.image)
            file = given.get("file", task.file.name)
            upload = partial(media.content_of, file) if isinstance(file, Media) else None
            found.append(cls(text, image, "" if upload else file or "", size, upload))
        return found

    def size(self) -> tuple[float, float] | None:
        """Return the picture's size. That of a link is known only from the task's columns."""
        data = self.upload() if self.upload else media.read(self.file) if self.file else b""
        return shown_size(data) or stated_size(self.extra)


def affected(form: Form, old: Content, new: Content) -> list[Question]:
    """Return the questions whose answers mark something that the edit replaces."""
    picture = old.file or old.image
    has_other_picture = picture and (new.upload or picture != (new.file or new.image))
    has_other_text = old.text and old.text != new.text
    return [
        q
        for q in form
        if (q.reads_text and has_other_text) or (q.drawn_on == "picture" and has_other_picture)
    ]


def without_moving(form: Form, cells: Cells) -> Cells:
    """Leave out the stored answers that an edit of the text may move. `check` looks at those."""
    return {pk: cell for pk, cell in cells.items() if not form.by_id[pk].reads_text}


def check(
    *,
    task: Task,
    old: Content,
    new: Content,
    on_edit: str | None,
    new_gold: Cells,
    index: int | None = None,
) -> None:
    """Refuse an edit that the task's answers can't follow. `task` has the new text already."""
    questions = affected(task.form, old, new)
    if questions and not on_edit and (task.labels.exists() or task.predictions.given().exists()):
        return  # The edit is refused until it says what becomes of those.
    for question in questions:
        stays = list(_staying(task, question, on_edit, new_gold))
        if question.drawn_on == "picture" and stays:
            _check_same_picture(old, new, on_edit, index)
        for what, _, cell in stays:
            _followed(question, cell, old.text, what, index)


def follow(*, task: Task, old: Content, on_edit: str | None, new_gold: Cells) -> None:
    """Move the answers of a task that has just been edited. Call `tasks.lock` first."""
    if not (questions := affected(task.form, old, Content.of(task))):
        return
    # No page that is open now may send an answer, or change one.
    relabelling.withdraw(project=task.project, task_ids=[task.pk])
    task.edits.create(text=old.text, image=old.image)
    task.decisions.update(undoable_in="")
    for question in questions:
        for what, row, cell in list(_staying(task, question, on_edit, new_gold)):
            moved = _followed(question, cell, old.text, what)
            if what == "labels":
                row.update(**Label.with_cell(question, moved), updated_at=timezone.now())
            else:
                row.update(cell=moved, **({} if what == "gold" else {"updated_at": timezone.now()}))
        _follow_results(task, question, old.text)
        if question.drawn_on == "picture" and on_edit != "keep":
            _forget_size(task, old)
    changes.rebuild(project_id=task.project_id)


def _staying(
    task: Task, question: Question, on_edit: str | None, new_gold: Cells
) -> Iterator[tuple[str, QuerySet, str]]:
    """Yield each answer that outlasts the edit: what it is, its row, and its cell."""
    gold = task.gold.filter(question=question.id).exclude(question__in=list(new_gold))
    places: dict[str, tuple[QuerySet, Any]] = {
        "labels": (task.labels.all(), Label.cell_of(question)),
        "predictions": (task.predictions.filter(question=question.id), "cell"),
        "gold": (gold, "cell"),
    }
    if on_edit == "relabel":
        places = {"gold": (gold.filter(source=Gold.Source.GIVEN), "cell")}
    for what, (rows, field) in places.items():
        yield from (
            (what, rows.filter(pk=pk), cell) for pk, cell in rows.values_list("pk", field) if cell
        )


def _followed(question: Question, cell: str, text: str, what: str, index: int | None = None) -> str:
    try:
        question.check(moved := question.moved(cell, text))
    except ValueError as error:
        is_gold = what == "gold"
        way = "Give it new gold too, or remove that." if is_gold else "Have it labelled again."
        field = shorthand.gold_field(question) if is_gold else "text"
        raise InvalidError(field, f"Its {what} can't be kept: {error} {way}", index) from None
    return moved


def _check_same_picture(old: Content, new: Content, on_edit: str | None, index: int | None) -> None:
    if on_edit != "keep":
        raise InvalidError(
            "on_edit",
            "Its gold marks the picture that it has now. Give it new gold too, or remove that. If "
            "the new picture is the same one, choose to keep its labels.",
            index,
        )
    if (was := old.size()) and (now := new.size()) and was != now:
        raise InvalidError(
            "on_edit",
            f"Its boxes can't be kept, since they were drawn on {was[0]} by {was[1]} pixels, and "
            f"the new picture has {now[0]} by {now[1]}. Have it labelled again.",
            index,
        )


def _forget_size(task: Task, old: Content) -> None:
    """Remove the columns that still give the size of the picture that was replaced."""
    if (size := stated_size(old.extra)) and size == stated_size(task.extra):
        for name in SIZE_COLUMNS:
            task.set_extra(name, "")
            del task.extra[name]
        task.save(update_fields=["extra", "extra_types"])


def _follow_results(task: Task, question: Question, text: str) -> None:
    """Move the result at once, and its frozen copies with their checks. A certificate's stay."""
    estimate = task.estimates.filter(question=question.id)
    for label in estimate.exclude(label="").values_list("label", flat=True):
        try:
            estimate.update(label=question.moved(label, text), details={}, suggested="")
        except ValueError:
            estimate.delete()
    items = SampleItem.objects.filter(task=task, sample__question=question.id)
    rows = items.exclude(sample__purpose=Sample.Purpose.CERTIFICATION).values_list(
        "pk", "label", "answer"
    )
    for pk, *cells in rows:
        # If either can't follow, both stay as they are, so the check keeps its verdict.
        with suppress(ValueError):
            label, answer = (cell and question.moved(cell, text) for cell in cells)
            items.filter(pk=pk).update(label=label, answer=answer)


def check_unchanged(task: Task, shown_at: datetime | None) -> None:
    """Refuse the answer from a page that showed another text or picture than the task has now."""
    if (
        shown_at
        and task.project.form.marks_content
        and task.edits.filter(created_at__gt=shown_at).exists()
    ):
        raise ConflictError(
            "The task was edited while you were looking, so your answer was not saved."
        )


def is_outdated(task_id: int, question: Question, given: str, stored: str) -> bool:
    """Return whether a file's answer is the stored one as it was before an edit of the text."""
    if not (question.reads_text and stored and given != stored):
        return False
    for was, now in TaskEdit.objects.filter(task=task_id).values_list("text", "task__text"):
        with suppress(ValueError):
            if question.for_task(TaskContent(now)).moved(given, was) == stored:
                return True
    return False


def edit_count(task: Task) -> int:
    """Return how often the text or picture that the task's answers mark has been edited."""
    return task.edits.count() if task.project.form.marks_content else 0


def with_text(labels: QuerySet) -> QuerySet:
    """Add to each label the `text` that its task had when it was given."""
    later = TaskEdit.objects.filter(task=OuterRef("task"), created_at__gt=OuterRef("updated_at"))
    text = Coalesce(Subquery(later.values("text")[:1]), "task__text")
    found: QuerySet = labels.annotate(text=text)
    return found


def text_at(task: Task, moment: datetime) -> str:
    """Return the text that the task had then, as far as its answers could tell."""
    if not task.project.form.reads_text:
        return task.text
    prefetch_related_objects([task], "edits")
    return next((edit.text for edit in task.edits.all() if edit.created_at > moment), task.text)
