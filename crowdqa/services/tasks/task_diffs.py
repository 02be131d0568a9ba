"""What a record would do to the task of its id. Previews and imports both ask here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from django.db.models import F

from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf
from ...formats import TaskRecord
from ...kinds import not_a_choice
from ...models import Label, Prediction, Project, Task
from ..errors import InvalidError, checking
from . import gold, media, task_checks

# What becomes of a task's labels when what workers see of it is edited.
OnEdit = Literal["keep", "relabel"]
_CONTENT = ("text", *Task.URLS, "choices")
EXTRA = "extra."  # in front of an extra column's name
GOLD = "gold."  # in front of the name of a question other than the main one
ASK_ON_EDIT = "This task has labels or predictions, and what workers see of it would change."


class Rules(NamedTuple):
    """What an import was told that it may do."""

    overwrite: bool = False  # reviewers' decisions, and answers given on this site
    on_edit: OnEdit | None = None
    skip_refused: bool = False
    may_edit: bool = True


# For tasks that a program sends. Sending one again neither edits it nor overrules a reviewer.
SENT = Rules(may_edit=False)


@dataclass(slots=True)
class TaskDiff:
    index: int
    record: TaskRecord
    task: Task  # unsaved if it is new
    # Each field's old and new value: those that change, and those that are kept from changing.
    changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    kept: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    edited: bool = False  # what workers have seen of it changes
    labelled: bool = False  # known only if it is edited
    relabel: bool = False
    error: InvalidError | None = None

    @property
    def fields(self) -> set[str]:
        """Those of the task that must be saved."""
        names = {"extra" if name.startswith(EXTRA) else name for name in self.changes}
        names = {name for name in names if not name.startswith(GOLD)}
        return names | {"gold_source"} if "gold" in names else names

    @property
    def other_gold(self) -> dict[str, str]:
        """The new cells, by their question's name."""
        changed = self.changes.items()
        return {key.removeprefix(GOLD): new for key, (_, new) in changed if key.startswith(GOLD)}


def compare(
    *, project: Project, records: Sequence[TaskRecord], rules: Rules, places: Sequence[int] = ()
) -> Iterator[TaskDiff]:
    """Each diff's task has the new values, and nothing is saved. An empty value changes nothing.

    `places` are the records' own, where they are only some of a file's.
    """
    for batch in batched(zip(places or range(len(records)), records, strict=True), WIDE_BATCH):
        named = OneOf(F("key"), [record.key for _, record in batch])
        stored = {task.key: task for task in project.tasks.filter(named)}
        diffs = [
            _diff(
                index,
                record,
                stored.get(record.key) or Task(project=project, key=record.key),
                rules,
            )
            for index, record in batch
        ]
        given = _answers_given([diff.task.pk for diff in diffs if diff.edited])
        known = gold.others(project, [task.pk for task in stored.values()])
        for diff in diffs:
            try:
                _compare_other_gold(diff, known.get(diff.task.pk, {}), rules)
                _apply_rules(diff, given.get(diff.task.pk, set()), rules)
            except InvalidError as error:
                diff.error = error
            yield diff


def _diff(index: int, record: TaskRecord, task: Task, rules: Rules) -> TaskDiff:
    given = {name: getattr(record, name) for name in _CONTENT}
    given["gold"] = _main_gold(record, task)
    given["choices"] = list(record.choices) if list(record.choices) != task.project.choices else []
    if task.text and record.text == record.key:  # a sheet of answers knows tasks only by name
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
    if task.pk is None:
        return TaskDiff(index, record, task, changes)
    seen = [*_CONTENT, "file"]
    seen += [EXTRA + name for name in task.project.seen_columns] if rules.may_edit else []
    edits = (changes[name][0] or name == "choices" for name in seen if name in changes)
    return TaskDiff(index, record, task, changes, edited=any(edits))


def _main_gold(record: TaskRecord, task: Task) -> str:
    if record.gold or not record.gold_answers:
        return record.gold
    return record.gold_answers.get(task.project.form.main.name, "")


def _compare_other_gold(diff: TaskDiff, known: dict[int, gold.Known], rules: Rules) -> None:
    for name, cell in diff.record.gold_answers.items():
        with checking(f"gold_answers.{name}", diff.index):
            question = diff.task.form.named(name)
            gold.check(question, cell)
        old = known.get(question.id, gold.Known())
        if not question.main and old.cell != cell:
            kept = old.source in Task.DECIDED_GOLD and not rules.overwrite
            (diff.kept if kept else diff.changes)[GOLD + name] = old.cell, cell


def _answers_given(task_ids: list[int]) -> dict[int, set[str]]:
    given: dict[int, set[str]] = {}
    if task_ids:
        for pk, choice in Label.objects.filter(OneOf(F("task"), task_ids)).values_list(
            "task", "choice"
        ):
            given.setdefault(pk, set()).add(choice)
        predicted = Prediction.objects.filter(OneOf(F("task"), task_ids))
        for pk in predicted.values_list("task", flat=True).distinct():
            given.setdefault(pk, set()).add("")
    return given


def _apply_rules(diff: TaskDiff, given: set[str], rules: Rules) -> None:
    task, changes, index = diff.task, diff.changes, diff.index
    if diff.edited and not rules.may_edit:
        name = next(name for name in _CONTENT if name in changes)
        raise InvalidError("id", f"{task.key!r} exists already, with other {name}.", index)
    decided = bool(task.gold) and task.gold_source in Task.DECIDED_GOLD
    diff.labelled = diff.edited and bool(given)
    diff.relabel = diff.labelled and rules.on_edit == "relabel"
    if diff.relabel and task.gold and task.gold_source != Task.GoldSource.GIVEN:
        changes["gold"] = (
            task.gold,
            _main_gold(diff.record, task),
        )  # it was an answer to the old task
    elif decided and "gold" in changes and not rules.overwrite:
        diff.kept["gold"] = changes.pop("gold")
    for name, (_, value) in changes.items():
        if name.startswith(EXTRA):
            task.extra[name.removeprefix(EXTRA)] = value
        elif name != "file" and not name.startswith(GOLD):
            setattr(task, name, value)
    if "gold" in changes:
        task.gold_source = Task.GoldSource.GIVEN
    task_checks.check(task=task, index=index)
    if diff.record.media:
        media.content_type(diff.record.media.name, index)
    if diff.labelled and not rules.on_edit:
        advice = "Give --on-edit keep to keep its labels, or --on-edit relabel to label it again."
        raise InvalidError("on_edit", f"{ASK_ON_EDIT} {advice}", index)
    strays = sorted(given - {"", *task.allowed_choices}) if "choices" in changes else []
    if strays and not diff.relabel:
        cause = not_a_choice(strays[0], task.allowed_choices)
        raise InvalidError("choices", f"Its labels can't be kept: {cause}", index)
