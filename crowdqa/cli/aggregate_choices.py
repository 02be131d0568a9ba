"""Aggregate single choices. The labels stay in arrays, which is far quicker for a large file."""

from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np

from inference import DARE, MajorityVote
from inference.arrays import NONE
from inference.engine.encoding import Encoded, encode
from inference.fitting import QuestionModel
from inference.kinds.choice import tasks_of
from inference.recalibration import Recalibration
from inference.sources.predictions import HeldPredictions

from ..formats.cleaning.missing import votes_on
from ..formats.column_types import value_of
from ..formats.detect.review import doubt_about
from ..formats.write.tables import CONSENSUS_COLUMNS, WORKER_COLUMNS, worker_estimate
from . import files, learner, predictions
from .common import progress_bar, write_table
from .consensus_rows import consensus_rows
from .predictions import Predicted
from .second_file import load_with_answers


def aggregate_choices(given: Namespace) -> None:
    with progress_bar() as bar:
        step = bar.add_task("Reading", total=None)
        labels, keys, extras, classes, predicted, material = _load(given)
        bar.update(step, description=f"Fitting {len(labels.task):,} labels")
        model = (
            MajorityVote(quiz=given.quiz)
            if given.model == "majority"
            else DARE(
                given.model,
                quiz=given.quiz,
                on_sweep=lambda done: bar.update(step, total=1, completed=done),
            )
        )
        model.fit(labels)
    if isinstance(model, DARE) and not model.converged_:
        files.note("The fit had not converged when it stopped, so confidences are approximate.")
    names = [f"extra.{name}" if name in CONSENSUS_COLUMNS else name for name in extras]
    more = list(extras.values())
    if (predicted or material) and isinstance(model, DARE):
        bases = _blend_in(model, labels, keys, predicted, material)
        names = ["rests_on", *(f"extra.{n}" if n == "rests_on" else n for n in names)]
        more.insert(0, bases)
    note_recalibration(model._recalibration)
    rows = consensus_rows(model.tasks_, keys, more)
    write_table(given.output, [*CONSENSUS_COLUMNS, *names], rows, classes=classes)
    if given.workers and isinstance(model, DARE):
        workers = (
            (name, one.labels, *worker_estimate(one.ability, one.ability_sd, one.accuracy))
            for name, one in model.workers_.items()
        )
        write_table(given.workers, WORKER_COLUMNS, workers)


def note_recalibration(found: Recalibration | None) -> None:
    """Say what the confidence that is written rests on."""
    if not found:
        files.note(
            "Confidence has not been checked, so it is not an accuracy. To check it, give --gold "
            "an expert's answers to about 100 random tasks."
        )
    elif found.is_fair:
        files.note(
            f"Confidence was recalibrated by {found.checks:,} gold answers, which are taken to be "
            "a random sample of the tasks."
        )
    else:
        files.note(
            "The gold tasks are easier than the rest, so they could only lower confidence. "
            "To check it, give --gold an expert's answers to random tasks."
        )


def _blend_in(
    model: DARE,
    labels: Encoded,
    keys: list[str],
    predicted: Predicted | None,
    material: learner.Material | None,
) -> list[str | None]:
    """Blend the predictions into the model's results, and return what each key's rests on."""
    held = HeldPredictions.by_key(labels.tasks, predicted.by_task() if predicted else {})
    blended = QuestionModel(model._estimator, predictions=held)
    blended.tasks = tasks_of(labels)
    if material:
        material.teach(blended, labels.tasks, held)
    blended.fit_sources()
    if predicted and (report := blended.report()):
        predicted.tell(report)
    posterior, helped = blended.posteriors(range(len(labels.tasks)), blind=True)
    aided = np.isin(np.arange(len(labels.tasks)), list(helped))
    named = np.arange(posterior.shape[2]) < labels.named[:, None]
    counts, has_gold = np.bincount(labels.task, minlength=len(aided)), labels.gold != NONE
    choice = np.where(has_gold, NONE, model._answers.choice)
    judged = aided | (has_gold & (counts > 0))
    choice[judged] = (posterior[:, 0] * named).argmax(axis=1)[judged]
    model._conclude(model._answers._replace(choice=choice, posterior=posterior[:, 0]))
    columns = (aided, counts, has_gold)
    bases = dict(zip(labels.tasks, map(predictions.rests_on, *columns), strict=True))
    return [bases.get(key) for key in keys]


class _Loaded(NamedTuple):
    labels: Encoded
    keys: list[str]
    extras: dict[str, list[Any]]  # The tasks' extra columns.
    classes: dict[str, list[str]]  # The names in any columns that are ClassLabels.
    predicted: Predicted | None
    material: learner.Material | None


def _load(given: Namespace) -> _Loaded:
    """Read the files. Whatever the fit and the output don't need is freed on return."""
    dataset, answers = load_with_answers(given.file, given, "gold")
    labels, tasks = dataset.labels, dataset.tasks.values()
    votes = votes_on(answers, labels) if answers else {}
    if votes and (doubt := doubt_about(answers, votes, set(labels.label))):
        files.report(given.gold, [f"It is used as gold, but {doubt}"])
    detailed = [task for task in tasks if task.gold or task.choices or task.extra]
    gold = {task.key: task.gold for task in detailed if task.gold} | answers
    own = {task.key: task.choices for task in detailed if task.choices}
    names = {name: None for task in detailed for name in task.extra}
    extras = {name: [value_of(task.extra.get(name)) for task in tasks] for name in names}
    classes = files.classes_of_extras(dataset, CONSENSUS_COLUMNS)
    for name in dataset.classes.keys() & dataset.mapping.having("label")[:1]:
        classes["label"] = dataset.classes[name]
    keys, columns = list(dataset.tasks), (labels.task, labels.worker, labels.label)
    predicted, possible = None, []
    if given.predictions:
        choices = {*labels.label, *gold.values(), *(name for one in own.values() for name in one)}
        predicted = Predicted.load(given, choices, dataset.tasks)
        possible = predictions.choices_named(predicted.by_task())
        predicted.check_choices({name for _, name in possible}, choices)
    material = learner.Material.load(given, keys) if learner.is_wanted(given) else None
    if material and labels.label:
        # Naming any of the classes is enough to add a task that has no labels.
        possible += [(key, labels.label[0]) for key in material.keys]
    if new := [key for key in dict(possible) if key not in dataset.tasks]:
        keys += new
        extras = {name: cells + [None] * len(new) for name, cells in extras.items()}
    del dataset, labels, tasks, detailed
    encoded = encode(columns, quiz=given.quiz, gold=gold, choices=own, possible=possible)
    return _Loaded(encoded, keys, extras, classes, predicted, material)
