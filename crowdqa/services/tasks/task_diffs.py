"""Working out what a record would change in its task, for previews and imports alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from django.db.models import F

from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf
from ...django_internals import copies_of
from ...formats import TaskRecord
from ...formats.column_types import type_of
from ...kinds import Cells, cells_from_json
from ...models import Gold, Label, Prediction, Project, Task
from ..errors import InvalidError, checking
from ..forms import shorthand
from . import gold, marked_content, media, task_checks
from .marked_content import Content

# What becomes of a task's labels when what workers see of it is edited.
OnEdit = Literal["keep", "relabel"]
_CONTENT = ("text", *Task.URLS)
EXTRA = "extra."  # This prefix marks the name of an extra column.
ASK_ON_EDIT = "This task has labels or predictions, and what workers see of it would change."


class Rules(NamedTuple):
    """What an import was told that it may do."""

    # Whether to overwrite reviewers' decisions, and answers given on this site.
    overwrite: bool = False
    on_edit: OnEdit | None = None
    skip_refused: bool = False
    may_edit: bool = True
    origin: str = ""  # New tasks are marked with this name. See origins.new_name.
    restored: bool = False  # Whether the tasks come from an archive, which must open on any site.


# These rules apply to tasks that a program sends. Sending one again neither edits it nor overrules
# a reviewer.
SENT = Rules(may_edit=False)


@dataclass(slots=True)
class TaskDiff:
    index: int
    record: TaskRecord
    task: Task  # It is unsaved if it is new.
    # These two hold each field's old and new value. `changes` has the fields that change, and
    # `kept` has those that the rules keep from changing.
    changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    kept: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    # The gold that changes, by its question's id. An empty cell removes it.
    gold: Cells = field(default_factory=dict)
    other_choices: bool = False  # Whether its own choices change.
    edited: bool = False  # Whether something that workers have seen of it changes.
    # Whether it has labels or predictions. This is worked out only if it is edited.
    labelled: bool = False
    relabel: bool = False
    error: InvalidError | None = None

    @property
    def fields(self) -> set[str]:
        """The fields of the task that must be saved."""
        names = {"extra" if name.startswith(EXTRA) else name for name in self.changes}
        own = names & {*_CONTENT, "file", "extra", "priority"}
        own |= {"extra_types"} if "extra" in own else set()
        return own | {"choices"} if self.other_choices else own


def compare(
    *, project: Project, records: Sequence[TaskRecord], rules: Rules, places: Sequence[int] = ()
) -> Iterator[TaskDiff]:
    """Yield what each record would change, without saving anything.

    Each diff's task has the new values. An empty value changes nothing. If the records are only
    some of a file's, `places` gives their positions in it.
    """
    for batch in batched(zip(places or range(len(records)), records, strict=True), WIDE_BATCH):
        named = OneOf(F("key"), [record.key for _, record in batch])
        stored = {task.key: task for task in project.tasks.filter(named)}
        new_task = copies_of(Task(project=project))
        diffs = [
            _diff(index, record, stored.get(record.key) or new_task(key=record.key), rules)
            for index, record in batch
        ]
        given = _answers_given([diff.task.pk for diff in diffs if diff.edited])
        known = gold.of_tasks([task.pk for task in stored.values() if task.gold_count])
        for diff in (diff for diff in diffs if not diff.error):
            if diff.edited and diff.task.gold_count and _has_other_picture(diff):
                given.setdefault(diff.task.pk, [])  # Boxes stay only by the requester's word.
            try:
                _apply_rules(diff, given.get(diff.task.pk), rules)
                if diff.task.gold_count or diff.edited or _has_gold(diff.record):
                    _compare_gold(diff, known.get(diff.task.pk, {}), rules)
                if diff.edited:
                    old, new = Content.around(diff.task, diff.changes)
                    marked_content.check(
                        task=diff.task,
                        old=old,
                        new=new,
                        on_edit=rules.on_edit,
                        new_gold=diff.gold,
                        index=diff.index,
                    )
            except InvalidError as error:
                diff.error = error
        yield from diffs


def _diff(index: int, record: TaskRecord, task: Task, rules: Rules) -> TaskDiff:
    given = {name: getattr(record, name) for name in _CONTENT}
    # A sheet of answers knows its tasks only by name, and uses that as their text.
    if task.text and record.text == record.key:
        given["text"] = ""
    pairs = {name: (getattr(task, name), value) for name, value in given.items() if value}
    if record.priority is not None:
        pairs["priority"] = task.priority, record.priority
    pairs |= {EXTRA + name: (task.extra.get(name), cell) for name, cell in record.extra.items()}
    if record.media and (
        not task.file or (rules.may_edit and not media.is_same(task.file.name or "", record.media))
    ):
        pairs["file"] = task.file.name or "", record.media
    changes = {name: (old, new) for name, (old, new) in pairs.items() if old != new}
    differing = set(changes)
    # The same text in a new type is stored too. Plain text, as from a CSV, leaves the type alone.
    for name, cell in record.extra.items():
        if type_of(cell) not in ("", (task.extra_types or {}).get(name)):
            changes[EXTRA + name] = pairs[EXTRA + name]
    diff = TaskDiff(index, record, task, changes)
    try:
        if record.choices or record.question_choices:
            _compare_choices(diff)
    except InvalidError as error:
        diff.error = error
    if task.pk is not None:
        seen = [*_CONTENT, "file"]
        seen += [EXTRA + name for name in task.project.seen_columns] if rules.may_edit else []
        diff.edited = diff.other_choices or any(changes[n][0] for n in seen if n in differing)
        # A first file is an edit too, if it takes the place of a linked picture that has boxes.
        diff.edited |= "file" in changes and _has_other_picture(diff)
    return diff


def _has_other_picture(diff: TaskDiff) -> bool:
    found = marked_content.affected(
        diff.task.project.form, *Content.around(diff.task, diff.changes)
    )
    return any(question.drawn_on == "picture" for question in found)


def _compare_choices(diff: TaskDiff) -> None:
    """Give the task the record's own choices. The question's shared ones are not its own."""
    task, form = diff.task, diff.task.project.form
    for name, listed in shorthand.choices_of(form, diff.record).items():
        with checking(f"question_choices.{name[:100]}", diff.index):
            question = form.named(name)
        old, new = task.choices.get(str(question.id), []), list(listed)
        if new and new not in (old, question.allowed):
            diff.changes[shorthand.choices_field(question)] = old, new
            task.choices, diff.other_choices = {**task.choices, str(question.id): new}, True


def _has_gold(record: TaskRecord) -> bool:
    return bool(record.gold or record.gold_answers)


def _compare_gold(diff: TaskDiff, known: dict[int, gold.Known], rules: Rules) -> None:
    form, given = diff.task.project.form, Cells()
    for name, cell in shorthand.gold_of(form, diff.record).items():
        with checking(f"gold_answers.{name[:100]}", diff.index):
            given[form.named(name).id] = cell
    for question in form if given or known else ():
        old, new = known.get(question.id, gold.Known()), given.get(question.id, "")
        name = "gold" if question.main else f"gold.{question.name}"
        # Gold that did not come from the requester was an answer to the task as it was.
        is_outdated = diff.relabel and old.source != Gold.Source.GIVEN
        if not (is_outdated or (new and new != old.cell)):
            continue
        is_unmoved = not diff.edited and marked_content.is_outdated(
            diff.task.pk, question, new, old.cell
        )
        if (old.source in Gold.DECIDED or is_unmoved) and not (rules.overwrite or is_outdated):
            diff.kept[name] = old.cell, new
        else:
            diff.changes[name], diff.gold[question.id] = (old.cell, new), new
    if given or diff.edited:
        cells = {pk: one.cell for pk, one in known.items()}
        cells = marked_content.without_moving(form, cells) | diff.gold
        task_checks.check_gold(task=diff.task, cells=cells, index=diff.index)


def _answers_given(task_ids: list[int]) -> dict[int, list[Cells]]:
    """Return the labels of each of these tasks that has any label or prediction."""
    given: dict[int, list[Cells]] = {}
    if task_ids:
        among = OneOf(F("task"), task_ids)
        for pk, answers in Label.objects.filter(among).values_list("task", "answers"):
            given.setdefault(pk, []).append(cells_from_json(answers))
        for pk in (
            Prediction.objects.given().filter(among).values_list("task", flat=True).distinct()
        ):
            given.setdefault(pk, [])
    return given


def _apply_rules(diff: TaskDiff, labels: list[Cells] | None, rules: Rules) -> None:
    task, changes, index = diff.task, diff.changes, diff.index
    if diff.edited and not rules.may_edit:
        name = next((name for name in _CONTENT if changes.get(name, [""])[0]), "choices")
        raise InvalidError("id", f"{task.key!r} exists already, with other {name}.", index)
    diff.labelled = diff.edited and labels is not None
    diff.relabel = diff.edited and rules.on_edit == "relabel"
    for name, (_, value) in changes.items():
        if name.startswith(EXTRA):
            task.set_extra(name.removeprefix(EXTRA), value)
        elif name in (*_CONTENT, "priority"):
            setattr(task, name, value)
    task_checks.check(task=task, index=index, restored=rules.restored)
    if diff.record.media:
        media.content_type(diff.record.media.name, index)
    if diff.labelled and not rules.on_edit:
        advice = "Give on_edit=keep to keep its labels, or on_edit=relabel to label it again."
        raise InvalidError("on_edit", f"{ASK_ON_EDIT} {advice}", index)
    if labels and not diff.relabel:
        labels = [marked_content.without_moving(task.form, cells) for cells in labels]
        task_checks.check_labels_fit(task=task, labels=labels, index=index)
