"""Read a file of labels as the answers to one question, of whichever kind --kind names."""

from argparse import Namespace
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from inference.kinds.protocol import Task
from inference.kinds.scales import Prediction

from ..formats import Dataset, TaskRecord
from ..formats.errors import quoted
from ..kinds import KINDS, CellError, Question, TaskContent, kind_of
from . import files
from .kind_options import kind_options
from .predictions import Predicted
from .second_file import advice_for, load_with_answers, options_for, spelling_for


@dataclass
class LabelledFile:
    """A file's labels, with a question whose settings were worked out to fit them."""

    question: Question
    dataset: Dataset
    # The known answers as they were written, by task. They are the gold, or a replay's truth.
    known: dict[str, str]
    predicted: Predicted | None = None
    predictions: dict[str, dict[int, Prediction]] = field(default_factory=dict)

    @property
    def workers(self) -> list[str]:
        """The workers' names. Their ids are their places here, whatever the order of the rows."""
        return sorted(set(self.dataset.labels.worker))

    def asked(self, key: str) -> Question:
        """Return the question as it is asked about one task."""
        return self.question.for_task(TaskContent(self.dataset.tasks[key].text))

    def known_cell(self, key: str) -> str:
        text = self.known[key]
        return self._cell(key, text, f"Task {quoted(key)} has the known answer")

    def is_right(self, key: str, label: Any) -> bool:
        """Return whether an estimator's label agrees with the task's known answer."""
        asked = self.asked(key)
        return asked.agrees(asked.cell(label), self.known_cell(key))

    def tasks(self, keys: Sequence[str], *, with_gold: bool) -> dict[int, Task]:
        """Return these tasks as an estimator takes them. A task's id is its place in `keys`."""
        labels, ids = self.dataset.labels, {name: at for at, name in enumerate(self.workers)}
        answers: dict[str, dict[int, Any]] = {key: {} for key in keys}
        values: dict[tuple[str, str], Any] = {}
        reads_text = self.question.reads_text
        for key, worker, text, row in zip(
            labels.task, labels.worker, labels.label, labels.row, strict=True
        ):
            # Equal labels are read only once, unless their meaning depends on the task.
            if (label := (text, key if reads_text else "")) not in values:
                cell = self._cell(key, text, f"Row {row} has the label")
                values[label] = self.asked(key).value(cell)
            answers[key][ids[worker]] = values[label]
        swapped: dict[str, set[int]] = {}
        for key, worker, mark in zip(labels.task, labels.worker, labels.swapped, strict=False):
            if mark:
                swapped.setdefault(key, set()).add(ids[worker])
        known = self.known if with_gold else {}
        return {
            number: Task(
                answers[key],
                gold=self.asked(key).value(self.known_cell(key)) if key in known else None,
                swapped=swapped.get(key, ()),
                text=self.asked(key).task_text,
            )
            for number, key in enumerate(keys)
        }

    def _cell(self, key: str, text: str, place: str) -> str:
        try:
            return self.question.cell_format.closest(self.asked(key), text)
        except CellError as error:
            raise ValueError(f"{place} {quoted(text)}, {error.cause}") from None
        except ValueError as error:
            raise ValueError(f"{place} {quoted(text)}. {error}") from None


def load_with_gold(path: Path, given: Namespace) -> LabelledFile:
    """Read labels to aggregate. The --gold file overrules any gold in the file of labels."""
    dataset, answers = _read(path, given, "gold")
    gold = {key: task.gold for key, task in dataset.tasks.items() if task.gold} | answers
    labelled = LabelledFile(_question(given, dataset, gold), dataset, gold)
    _add_predictions(labelled, given, gold, among=None)
    return labelled


def load_with_truth(path: Path, given: Namespace) -> LabelledFile:
    """Read labels to replay. The truth only scores, so it doesn't shape the question."""
    dataset, truth = _read(path, given, "truth")
    labelled = LabelledFile(_question(given, dataset, {}), dataset, truth)
    _add_predictions(labelled, given, {}, among=set(dataset.labels.task))
    return labelled


def _read(path: Path, given: Namespace, second: str) -> tuple[Dataset, dict[str, str]]:
    kind = KINDS[given.kind]
    dataset, answers = load_with_answers(path, given, second, kind.kind)
    if kind.reads_text:
        if given.texts:
            for key, text in texts_of(given, dataset.tasks).items():
                dataset.tasks[key].text = text or dataset.tasks[key].text
        if not any(task.text for task in dataset.tasks.values()):
            raise ValueError(f"--kind {given.kind} needs the tasks' texts. Give them in --texts.")
    return dataset, answers


def texts_of(given: Namespace, keys: Collection[str]) -> dict[str, str]:
    """Return each of these tasks' text from the --texts file, or "" if that has none."""
    with advice_for("texts", path := given.texts):
        tasks = files.load_texts(path, options_for("texts", given), spelling_for("texts"))
    known = {task.key: task.text for task in tasks}
    texts = {key: known.get(key, "") for key in keys}
    if not any(texts.values()):
        raise ValueError(f"{path.name} has no text for any labelled task. Are the ids the same?")
    if missing := sum(not text for text in texts.values()):
        files.note(f"{path.name}: {missing:,} of the labelled tasks have no text.")
    return texts


def _question(
    given: Namespace, dataset: Dataset, gold: Mapping[str, str], more: Collection[str] = ()
) -> Question:
    """Return a question that can hold the labels, the gold and any `more` answers."""
    kind, labels = KINDS[given.kind], dataset.labels
    cells = kind.cell_format
    texts = [*dict.fromkeys(labels.label), *gold.values(), *more]
    if cells.takes_answers_as_choices and not kind.takes_own_choices:
        texts += [choice for task in dataset.tasks.values() for choice in task.choices]
    return question_holding(texts, given, partial(_place, dataset=dataset, gold=gold))


def question_holding(
    texts: Sequence[str], given: Namespace, place: Callable[[str], str]
) -> Question:
    """Return a question of the given kind that can hold these answers.

    `place` returns the start of a sentence that says where an answer appears.
    """
    kind, options = KINDS[given.kind], kind_options(given)
    cells = kind.cell_format
    written = {cells.standardise(text): text for text in dict.fromkeys(texts)}
    try:
        settings = cells.settings(written.keys(), options)
    except CellError as error:
        raise ValueError(f"{place(written[error.cell])}, {error.cause}") from None
    if cells.takes_answers_as_choices and not settings["choices"]:
        raise ValueError(
            "Every label is empty. If they are in another column, give --label-column."
        )
    # A form's limits, such as the most buttons on a screen, don't bind a file. The estimator
    # refuses any settings that it can't work with.
    fitting = kind_of({**settings, "kind": kind.kind})
    question = fitting.model_construct(id=0, name="label", **settings)
    if not options and (summary := question.cell_format.summary(question)):
        files.note(summary)
    return question


def _place(text: str, dataset: Dataset, gold: Mapping[str, str]) -> str:
    """Return the start of a sentence that says where an answer first appears."""
    labels = dataset.labels
    if text in labels.label:
        return f"Row {labels.row[labels.label.index(text)]} has the label {quoted(text)}"
    key = next(key for key, answer in gold.items() if answer == text)
    return f"Task {quoted(key)} has the gold {quoted(text)}"


def _add_predictions(
    labelled: LabelledFile, given: Namespace, gold: Mapping[str, str], among: set[str] | None
) -> None:
    """Read any --predictions. Unless `among` limits their tasks, they may add tasks to the file."""
    if not given.predictions:
        return
    question, dataset = labelled.question, labelled.dataset
    choices = question.allowed or set(dataset.labels.label)
    predicted = Predicted.load(given, choices, dataset.tasks, question.kind)
    if among is not None:
        predicted.keep(among)
    predictions = predicted.as_answers_to(question)
    if question.cell_format.takes_answers_as_choices:
        said = [one for by_model in predictions.values() for one in by_model.values()]
        named = {name for one in said for name in question.names(question.cell(one.label))}
        named.update(name for one in said for name in one.probabilities or ())
        predicted.check_choices(named, choices)
        labelled.question = _question(given, dataset, gold, named)
    if labelled.question.estimator().scale is None:
        raise ValueError(f"--kind {given.kind} can't make use of --predictions.")
    dataset.tasks.update({key: TaskRecord(key) for key in predictions if key not in dataset.tasks})
    labelled.predicted, labelled.predictions = predicted, predictions
