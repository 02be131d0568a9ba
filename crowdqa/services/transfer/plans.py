"""Working out what importing a file would do to a project, without writing anything."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property, partial
from hashlib import sha256

from django.db.models import Q

from ...formats import Dataset, TaskRecord
from ...kinds import Form, TaskContent
from ...models import Project, Task
from ..errors import InvalidError
from ..forms import shorthand
from ..people import workers
from ..predictions import predictions
from ..tasks import task_diffs
from ..tasks.task_diffs import Rules, TaskDiff
from . import file_questions, label_diffs, label_import
from .label_diffs import Outcome
from .staging import Rows


class RefusedRowError(InvalidError):
    """One row of a file is refused, and `skip_refused` would leave it out."""


class Plan:
    def __init__(self, project: Project, dataset: Dataset, rules: Rules) -> None:
        specs, stored_names = (
            file_questions.specs_with(project, dataset),
            {q.name for q in project.form},
        )
        project = file_questions.revised(project, specs) if specs else project
        self.new_questions = [q for q in project.form if specs and q.name not in stored_names]
        self.project, self.dataset, self.rules = project, dataset, rules
        self.task_ids, stored = label_import.find_tasks(project, dataset.tasks)
        form, blank = project.form, TaskContent()
        self.contents = {
            key: _content_after(form, record, stored.get(key, blank))
            for key, record in dataset.tasks.items()
        }
        spelled = _spelled(form, dataset, self.contents, rules)
        self.rows = replace(spelled, questions=specs, predictions=dataset.predictions)
        # Only stored tasks that differ have a diff. A new task's record says all about it.
        self.diffs: dict[int, TaskDiff] = {}
        self.task_errors = dict(self._empty_tasks())
        # A file of labels only names its tasks, which changes none that is stored.
        self.only_named = {
            index
            for index, record in enumerate(self.rows.records)
            if record.key in self.task_ids and record == TaskRecord(record.key, row=record.row)
        }
        places = [at for at in range(len(self.rows.records)) if at not in self.only_named]
        records = [self.rows.records[at] for at in places]
        for diff in task_diffs.compare(
            project=project, records=records, rules=rules, places=places
        ):
            if diff.task.pk and (diff.changes or diff.kept):
                self.diffs[diff.index] = diff
            if diff.error:
                self.task_errors.setdefault(diff.index, diff.error)
        self.label_errors = self._label_errors()
        self.prediction_diffs = self._prediction_diffs()

    def problems(self) -> Iterator[InvalidError]:
        """Yield the reasons for which rows are refused, without the labels of refused tasks."""
        for index, error in sorted(self.task_errors.items()):
            yield _at_row(error, self.rows.records[index].row)
        for index, error in self.label_errors.items():
            if error.field != "task":
                yield _at_row(error, self.rows.labels.row[index])
        refused = self._refused_keys()
        for record, diff in zip(self.rows.predictions, self.prediction_diffs, strict=True):
            if diff.error and self.dataset.needs_predictions and record.task not in refused:
                yield _at_row(diff.error, record.row)

    def accepted(self) -> Rows:
        refused = {index for index, diff in enumerate(self.prediction_diffs) if diff.error}
        tasks = self.only_named | self.task_errors.keys()
        rows = self.rows.without(tasks, self.label_errors, refused)
        return replace(rows, left_out=rows.left_out - len(self.only_named))

    def task_outcomes(self) -> Iterator[tuple[int, Outcome]]:
        for index, record in enumerate(self.rows.records):
            if index in self.task_errors:
                yield index, Outcome.REFUSED
            elif diff := self.diffs.get(index):
                yield index, Outcome.CHANGED if diff.changes else Outcome.KEPT
            else:
                yield index, Outcome.UNCHANGED if record.key in self.task_ids else Outcome.NEW

    def label_outcomes(self) -> Iterator[label_diffs.Diff]:
        labels = self.rows.labels
        for diff in label_diffs.compare(
            labels,
            form=self.project.form,
            task_ids=self.task_ids,
            worker_ids=workers.known_ids(project=self.project, names=set(labels.worker)),
            overwrite=self.rules.overwrite,
            relabelled={diff.task.key for diff in self.diffs.values() if diff.relabel},
        ):
            yield (
                diff._replace(outcome=Outcome.REFUSED) if diff.place in self.label_errors else diff
            )

    def prediction_outcomes(self) -> Iterator[tuple[int, Outcome]]:
        for index, diff in enumerate(self.prediction_diffs):
            if diff.error or not diff.old:
                yield index, Outcome.REFUSED if diff.error else Outcome.NEW
            else:
                yield index, Outcome.UNCHANGED if diff.old == diff.new else Outcome.CHANGED

    @cached_property
    def fingerprint(self) -> str:
        """A digest of what the import would do. Unrelated work in the project leaves it alone."""
        digest = sha256(ascii(self.rows.questions).encode())
        for index, outcome in self.task_outcomes():
            diff = self.diffs.get(index)
            effects = diff and (diff.changes, diff.kept, diff.labelled, diff.relabel)
            digest.update(ascii((outcome.value, effects)).encode())
        for index, outcome, old, _ in self.label_outcomes():
            digest.update(f"{index} {outcome.value} {old!a}".encode())
        for index, outcome in self.prediction_outcomes():
            digest.update(f"{outcome.value} {self.prediction_diffs[index].old!a}".encode())
        return digest.hexdigest()[:32]

    def _empty_tasks(self) -> Iterator[tuple[int, InvalidError]]:
        """Yield an error for each new task that would give workers nothing to look at.

        In a project where no task has any content, a task's id serves as its content.
        """
        records, shown = self.rows.records, self.project.seen_columns
        role = next(
            (name for name in ("text", *Task.URLS) if self.dataset.mapping.having(name)), ""
        )
        empty = [
            (index, record)
            for index, record in enumerate(records)
            if record.key not in self.task_ids
            and not _has_content(record, shown, has_column=bool(role))
        ]
        if not empty:
            return
        labelled = {*self.rows.labels.task, *(said.task for said in self.rows.predictions)}
        needed = _needs_content(self.project)
        for index, record in empty:
            if needed or (
                record.key not in labelled and (record.gold or role) and not record.text.strip()
            ):
                name = repr(record.key[:100])
                yield (
                    index,
                    (
                        InvalidError(
                            role, f"The {role} of {name} is empty, so workers would see nothing."
                        )
                        if role
                        else InvalidError("task", f"The project has no task {name}.")
                    ),
                )

    def _refused_keys(self) -> set[str]:
        return {self.rows.records[index].key for index in self.task_errors}

    def _prediction_diffs(self) -> list[predictions.Diff]:
        if not (said := self.rows.predictions):
            return []
        refused, records = self._refused_keys(), self.rows.records
        new = [record.key for record in records if record.key not in self.task_ids]
        # These lose the predictions that they had.
        edited = [d.task.key for d in self.diffs.values() if d.relabel or d.other_choices]
        coming = {key: self.contents[key] for key in (*new, *edited)}
        diffs = predictions.compare(project=self.project, records=said, coming=coming)
        no_task = predictions.Diff(error=InvalidError("task", "Its task is refused."))
        return [no_task if r.task in refused else d for r, d in zip(said, diffs, strict=True)]

    def _label_errors(self) -> dict[int, InvalidError]:
        refused = self._refused_keys()
        allowed = {key: own for key, own in self.contents.items() if key not in refused}
        errors: dict[int, InvalidError] = {}
        for error in label_import.problems(self.project, self.rows.labels, allowed):
            errors.setdefault(error.index or 0, error)
        return errors


def _content_after(form: Form, record: TaskRecord, stored: TaskContent) -> TaskContent:
    """Return the content that a task will have once its record is imported."""
    # A sheet of answers knows its tasks only by name, and has that as their text.
    has_text = form.reads_text and record.text and not (stored.text and record.text == record.key)
    if not (has_text or record.choices or record.question_choices):
        return stored
    named = shorthand.choices_of(form, record)
    own = {str(question.id): named[question.name] for question in form if named.get(question.name)}
    return TaskContent(record.text if has_text else stored.text, {**stored.choices, **own})


def _spelled(
    form: Form, dataset: Dataset, contents: Mapping[str, TaskContent], rules: Rules
) -> Rows:
    """Return the rows, with gold and labels spelled as each task's questions spell them."""
    readers = {question.name: cache(question.read) for question in form}

    def read(name: str, task: str, text: str) -> str:
        if (content := contents[task]).text or content.choices:
            return text and form.named(name).for_task(content).read(text)
        return text and readers[name](text)

    def named(task: str, texts: dict[str, str]) -> dict[str, str]:
        return {name: read(name, task, text) for name, text in texts.items()}

    main = partial(read, form.main.name)
    records = [
        replace(task, gold=main(key, task.gold), gold_answers=named(key, task.gold_answers))
        if task.gold or task.gold_answers
        else task
        for key, task in dataset.tasks.items()
    ]
    given = dataset.labels
    label, answers = map(main, given.task, given.label), map(named, given.task, given.answers)
    return Rows(records, replace(given, label=list(label), answers=list(answers)), rules)


def _has_content(record: TaskRecord, shown: list[str], *, has_column: bool) -> bool:
    """Return whether a record has anything to show to workers.

    If the file has no column of content, the text is a header of a wide sheet, and a header of one
    word is only a name.
    """
    urls = (getattr(record, name) for name in Task.URLS)
    has_text = len(record.text.split(maxsplit=1)) > (0 if has_column else 1)
    return bool(has_text or record.media or any(urls) or any(map(record.extra.get, shown)))


def _needs_content(project: Project) -> bool:
    bare = Q() if project.seen_columns else Q(**dict.fromkeys(("text", "file", *Task.URLS), ""))
    return project.tasks.exclude(bare).exists()


def _at_row(error: InvalidError, row: int) -> InvalidError:
    return RefusedRowError(f"Row {row}, {error.field}", error.message) if row else error
