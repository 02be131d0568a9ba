"""Read a file of results, and a file with an expert's checks of some of them."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from scipy.special import bdtrc

from inference.kinds.pair import LEFT, RIGHT, TIE

from ..formats import Dataset, Options, TaskRecord, read
from ..formats.errors import UnknownColumnError, listed, quoted
from ..kinds import KINDS, Pair, Question
from ..kinds.choice.question import Choice
from ..kinds.multi.cells import NONE_APPLY, SEPARATOR
from ..kinds.multi.question import Multi
from ..kinds.rating.question import Rating
from ..kinds.spelling import as_number, match_choice, normalise
from . import files
from .kind_options import check_kind_options, kind_options
from .labelled_file import question_holding
from .second_file import advice_for, options_for

# The checks are taken to have become gold if luck would give so many of them gold less often.
_BY_LUCK = 0.01


class Result(NamedTuple):
    cell: str
    confidence: float | None
    extra: Mapping[str, str]


@dataclass
class CheckedResults:
    question: Question
    results: dict[str, Result]
    checks: dict[str, str]  # A cell is empty where the expert could not tell.
    # Whether the checked tasks' results were replaced by the checks, and so can't be judged.
    shows_checks: bool

    def column(self, wanted: str) -> dict[str, str]:
        """Return each task's value in a column, which is empty where it has none."""
        names = list({name: None for one in self.results.values() for name in one.extra})
        name = match_choice(f"extra.{wanted}", names) or match_choice(wanted, names)
        if name is None:
            others = f"Its columns with values are {listed(names)}." if names else ""
            raise ValueError(f"The results have no column {quoted(wanted)}. {others}".strip())
        return {key: one.extra.get(name, "") for key, one in self.results.items()}


@dataclass
class _Export:
    """A file of results. Each task's `gold` is its label."""

    dataset: Dataset
    prefix: str  # The columns of the wanted question begin with this.

    @cached_property
    def _headers(self) -> dict[str, str]:
        names = {name for task in self.dataset.tasks.values() for name in task.extra}
        return {name.casefold(): name for name in sorted(names)}

    def detail(self, task: TaskRecord, name: str) -> str:
        return task.extra.get(self._headers.get((self.prefix + name).casefold(), ""), "")

    def columns(self, task: TaskRecord) -> Mapping[str, str]:
        """Return a task's columns. One such as `prompt` is read as its text, but can group it."""
        roles = self.dataset.mapping.columns.items()
        return {name: task.text for name, column in roles if column.role == "text"} | task.extra

    def has(self, name: str) -> bool:
        return any(self.detail(task, name) for task in self.dataset.tasks.values())


def load(parser: ArgumentParser, given: Namespace) -> CheckedResults:
    """Read both files. If no --kind was given, set it to the kind that the results have."""
    source = files.opener(given.results)
    export = _read_results(source, given)
    given.kind = given.kind or _kind_of(export)
    check_kind_options(parser, given)
    cells, how = KINDS[given.kind].cell_format, dict[str, Any]()
    if cells.has_picks or cells.is_verbatim:
        how = {"kind": KINDS[given.kind].kind}
        export = _read_results(source, given, **how)
    files.report(given.results, export.dataset.notes)
    # An empty label may be a multi-select's "None apply", which then has a confidence.
    is_sure, tasks = export.has("confidence"), export.dataset.tasks
    labels = {
        key: task.gold
        for key, task in tasks.items()
        if task.gold
        and (task.gold != NONE_APPLY or not is_sure or export.detail(task, "confidence"))
    }
    if missing := len(tasks) - len(labels):
        files.report(given.results, [f"{missing:,} tasks have no result, and were left out."])
    checks = _read_checks(given, tasks, labels, how)
    question = _question(given, export, labels, checks)
    cell_of = cache(partial(question.cell_format.closest, question))
    results = {
        key: Result(cell_of(label), _confidence(export, tasks[key]), export.columns(tasks[key]))
        for key, label in labels.items()
    }
    checks = {key: label and cell_of(label) for key, label in checks.items()}
    return CheckedResults(question, results, checks, _shows_checks(export, results, checks))


def _read_results(source: files.Opener, given: Namespace, **how: Any) -> _Export:
    options = replace(Options.among(vars(given)), label_column=None)

    def reading(column: str | None) -> Dataset:
        return read(source(), expect="gold", options=replace(options, gold_column=column), **how)

    if given.question:
        with suppress(UnknownColumnError):  # JSON Lines nest each question's result.
            prefix = f"answers.{given.question}."
            return _Export(reading(f"{prefix}label"), prefix)
        return _Export(reading(f"{given.question}.label"), f"{given.question}.")
    if not given.label_column:
        with suppress(UnknownColumnError):
            return _Export(reading("label"), "")
    return _Export(reading(given.label_column), "")


def _kind_of(export: _Export) -> str:
    """Return the kind of question whose results look like these."""
    tasks = export.dataset.tasks.values()
    labels = {task.gold for task in tasks if task.gold or export.detail(task, "confidence")}
    if all(map(export.has, ("score", "low", "high"))):
        return Rating.key()
    if any(SEPARATOR in label or label in ("", NONE_APPLY) for label in labels):
        return Multi.key()
    return Pair.key() if labels <= {LEFT, RIGHT, TIE} else Choice.key()


def _read_checks(
    given: Namespace,
    tasks: Mapping[str, TaskRecord],
    labels: Mapping[str, str],
    how: dict[str, Any],
) -> dict[str, str]:
    """Return the checks of the tasks that have a result, spelled as the results are."""
    path, named = given.checks, set(labels.values())
    if KINDS[given.kind].cell_format.has_picks:
        named = {pick for label in named - {NONE_APPLY} for pick in label.split(SEPARATOR)}
    with advice_for("checks", path):
        options = options_for("checks", given)
        found = read(
            files.opener(path)(), expect="gold", options=options, choices=sorted(named), **how
        )
    files.report(path, found.notes)
    if strays := [key for key in found.tasks if key not in tasks]:
        raise ValueError(
            f"{len(strays):,} of the {len(found.tasks):,} tasks in {path.name} are not among the "
            f"results, such as {quoted(strays[0])}. The checks must be a sample of those tasks."
        )
    checks = {key: task.gold for key, task in found.tasks.items() if key in labels}
    if unclear := sum(not label for label in checks.values()):
        about = f"{unclear:,} checks have no answer. The intervals allow for any answer to them."
        files.report(path, [about])
    return checks


def _question(
    given: Namespace, export: _Export, labels: Mapping[str, str], checks: Mapping[str, str]
) -> Question:
    def place(text: str) -> str:
        for name, answers in (("result", labels), ("check", checks)):
            for key in (key for key, answer in answers.items() if answer == text):
                return f"Task {quoted(key)} has the {name} {quoted(text)}"
        return f"The posterior has the choice {quoted(text)}"

    # A posterior lists the choices in order, with those that no result gives.
    choices: list[str] = []
    with suppress(ValueError, TypeError):
        first = export.dataset.tasks[next(iter(labels))]
        choices = list(map(str, json.loads(export.detail(first, "posterior"))))
    if given.kind == Rating.key() and not kind_options(given) and not all(map(as_number, choices)):
        given.order = "|".join(choices)
    return question_holding(
        [*labels.values(), *filter(None, checks.values()), *choices], given, place
    )


def _confidence(export: _Export, task: TaskRecord) -> float | None:
    text = export.detail(task, "confidence")
    if text and (number := as_number(text.removesuffix("%"))) is not None:
        return float(number) / (100 if text.endswith("%") else 1)
    return None


def _shows_checks(
    export: _Export, results: Mapping[str, Result], checks: Mapping[str, str]
) -> bool:
    """Return whether the results were made after the checks had become their tasks' gold."""

    def is_gold(key: str) -> bool:
        task = export.dataset.tasks[key]
        marks = export.detail(task, "rests_on"), task.extra.get("closed", "")
        return results[key].confidence == 1 or "gold" in map(normalise, marks)

    gold = set(filter(is_gold, results))
    # The chance of a binomial count as large as this is a little more than the true chance.
    if bdtrc(len(gold & checks.keys()) - 1, len(checks), len(gold) / len(results)) >= _BY_LUCK:
        return False
    files.note(
        "The checked tasks have gold among the results, so the results can't be judged by these "
        "checks, and the shares rest on the checks alone. Results from before the checks, or the "
        "project's Shares page, would give narrower intervals."
    )
    return True
