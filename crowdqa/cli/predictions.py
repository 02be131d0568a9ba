"""Read what models said from the --predictions file, and report how good they were."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from inference.kinds.scales import Prediction
from inference.sources.report import Report

from ..formats import PredictionRecord, QuestionRecord, read_predictions
from ..formats.errors import listed, quoted
from ..formats.values import as_text
from ..formats.write.tables import rounded
from ..kinds import Question
from ..kinds.multi.cells import picks_of
from ..kinds.spelling import match_choice
from . import files
from .second_file import add_file_options, advice_for, options_for

_MOST_MODELS = 100
# Rounded probabilities may add up to this much.
_MOST_TOTAL = 1.05


def add_options(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument(
        "--predictions",
        type=Path,
        required=required,
        metavar="FILE",
        help="what models said: task,model,label[,confidence], or each choice's probability",
    )
    add_file_options(parser, "predictions")


@dataclass
class Predicted:
    path: Path
    records: list[PredictionRecord]

    @classmethod
    def load(
        cls, given: Namespace, choices: Collection[str], keys: Collection[str], kind: str = "choice"
    ) -> "Predicted":
        """Read the file, and give its labels and tasks the spellings in `choices` and `keys`."""
        path, asked = given.predictions, [QuestionRecord("label", kind, tuple(sorted(choices)))]
        with advice_for("predictions", path):
            options = options_for("predictions", given)
            source = files.opener(path)()
            records, notes = read_predictions(source, options, asked=asked, tasks=keys)
        files.report(path, notes)
        if len(questions := {record.question for record in records}) > 1:
            raise ValueError(f"{path.name} has several questions: {listed(sorted(questions))}.")
        if not any(record.task in keys for record in records):
            raise ValueError(
                f"{path.name} predicts none of the labelled file's tasks. Are the ids the same?"
            )
        predicted = cls(path, records)
        if len(predicted.models) > _MOST_MODELS:
            raise ValueError(
                f"{path.name} names {len(predicted.models):,} models, and the most is "
                f"{_MOST_MODELS}. Give --predictions-option worker-column=NAME for their column."
            )
        return predicted

    @property
    def models(self) -> list[str]:
        """The models' names. Each model's number as a source is its place here."""
        return sorted({record.model for record in self.records})

    def keep(self, keys: Collection[str]) -> None:
        """Drop the predictions for all but these tasks, with a note."""
        if unknown := {record.task for record in self.records}.difference(keys):
            left_out = f"{len(unknown):,} of its tasks have no labels, and were left out."
            files.report(self.path, [left_out])
            self.records = [record for record in self.records if record.task not in unknown]

    def by_task(
        self, answer_of: Callable[[str], Any] = str, *, picks: bool = False
    ) -> dict[str, dict[int, Prediction]]:
        """Return the predictions by their task's key, and then by their model's number.

        `answer_of` turns a name into the estimator's answer, or raises ValueError. With `picks`, a
        label is a list of names, and each of those has a probability of its own.
        """
        numbers = {name: number for number, name in enumerate(self.models)}
        found: dict[str, dict[int, Prediction]] = {}
        for record in self.records:
            try:
                label, shares = _answer(record, answer_of, picks)
            except ValueError as error:
                raise ValueError(f"{self.path.name}: Row {record.row}: {error}") from None
            prediction = Prediction(label, record.confidence, shares)
            found.setdefault(record.task, {})[numbers[record.model]] = prediction
        return found

    def as_answers_to(self, question: Question) -> dict[str, dict[int, Prediction]]:
        """Return the same as `by_task`, with each label as one of the question's values."""
        cells = question.cell_format
        if cells.has_picks:
            return self.by_task(
                lambda name: match_choice(name, question.allowed) or name, picks=True
            )
        return self.by_task(cache(lambda text: question.value(cells.predicted(question, text))))

    def check_choices(self, said: Collection[str], choices: Collection[str]) -> None:
        """Refuse predictions that name none of the labels' `choices`, and note any new names."""
        if said and not any(name in choices for name in said):
            raise ValueError(
                f"{self.path.name} predicts {listed(sorted(said))}, but the labels are "
                f"{listed(sorted(choices))}. Write them alike."
            )
        if new := set(said).difference(choices):
            files.report(self.path, [f"No person gave {listed(sorted(new))}."])

    def described(self, report: Report) -> list[dict[str, Any]]:
        """Return what was learned about each model, as JSON values."""
        return [
            {
                "model": name,
                **dict(
                    zip(("accuracy", "low", "high"), map(rounded, one.performance[:3]), strict=True)
                ),
                "confusions": one.performance.confusions,
                "weight": rounded(one.weight),
                "useful": one.useful,
                "copies": rounded(one.copies),
            }
            for number, name in enumerate(self.models)
            for one in [report.sources[number]]
        ]

    def tell(self, report: Report) -> None:
        for line in _lines(self.models, report):
            files.note(line)


def _answer(
    record: PredictionRecord, answer_of: Callable[[str], Any], picks: bool
) -> tuple[Any, dict[Any, float]]:
    shares = {answer_of(name): share for name, share in (record.probabilities or {}).items()}
    label = record.label
    if picks:
        if label is None:
            return [name for name, share in shares.items() if share > 0.5], shares
        names = picks_of(label) if isinstance(label, str) else label
        return [answer_of(name.strip()) for name in names if name.strip()], shares
    if (total := sum(shares.values())) > _MOST_TOTAL:
        raise ValueError(f"The probabilities add up to {total:.3g}, which is more than 1.")
    if label is None and not total:
        raise ValueError("The probabilities are all 0.")
    return max(shares, key=shares.__getitem__) if label is None else answer_of(
        as_text(label)
    ), shares


def choices_named(predictions: Mapping[str, Mapping[int, Prediction]]) -> list[tuple[str, Any]]:
    """Return each task's key paired with each of the choices that its predictions name."""
    return [
        (key, name)
        for key, given in predictions.items()
        for name in {n for one in given.values() for n in (one.label, *(one.probabilities or ()))}
    ]


def rests_on(aided: bool, labels: int, gold: bool) -> str | None:
    """Return what a result rests on, given whether predictions had a part in it."""
    if gold:
        return "gold"
    if aided:
        return "both" if labels else "models"
    return "people" if labels else None


def _lines(models: Sequence[str], report: Report) -> Iterator[str]:
    right = "{0.accuracy:.0%} right ({0.low:.0%} to {0.high:.0%})".format
    for number, name in enumerate(models):
        one = report.sources[number]
        if not one.useful:
            yield f"{quoted(name)} does no better than luck, and was left out."
        elif one.performance.accuracy is not None:
            rated = f"about {right(one.performance)}"
            if one.performance.population < one.predicted:
                rated += f" on the {one.performance.population:,} tasks that were checked"
            yield f"{quoted(name)} is {rated}, with weight {one.weight:.2f}."
    if report.people.accuracy is not None:
        yield f"One person's label is about {right(report.people)}."
    if report.disagree:
        how = f": people say {quoted(report.leaning)} more often" if report.leaning else ""
        yield f"People and models disagree{how}. Gold on some random tasks would show who is right."
