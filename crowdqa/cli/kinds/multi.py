"""`crowdqa aggregate --kind multi`: each label is any number of picks."""

from argparse import Action, ArgumentParser, Namespace

from ...formats import match_choice
from ...formats.picks import SEPARATOR, picks_of
from ..predictions import Predicted
from ..second_file import load_with_answers
from .consensus import gold_of, write_consensus


def add_options(parser: ArgumentParser) -> list[Action]:
    group = parser.add_argument_group("--kind multi")
    return [
        group.add_argument(
            "--least", type=int, metavar="N", help="the fewest picks that can apply"
        ),
        group.add_argument("--most", type=int, metavar="N", help="the most picks that can apply"),
        group.add_argument("--separator", metavar="MARK", help="what joins picks, if not |"),
    ]


def aggregate(given: Namespace) -> None:
    from inference.kinds.multi import Multi  # slow to load, and every kind loads this file

    dataset, answers = load_with_answers(given.file, given, "gold", given.separator or SEPARATOR)
    gold = gold_of(dataset, answers)
    picks = {label: picks_of(label) for label in {*dataset.labels.label, *gold.values()}}
    options = {pick for own in picks.values() for pick in own}
    options.update(choice for task in dataset.tasks.values() for choice in task.choices)
    if not options:
        raise ValueError(
            "Every label is empty. If they are in another column, give --label-column."
        )
    predicted, predictions = None, {}
    if given.predictions:
        predicted = Predicted.load(given, "multi", options, dataset.tasks)
        predictions = predicted.by_task(
            lambda name: match_choice(name, list(options)) or name, picks=True
        )
        said = (one for given in predictions.values() for one in given.values())
        named = {name for one in said for name in (*one.label, *(one.probabilities or ()))}
        predicted.check_choices(named, options)
        options |= named
    write_consensus(
        given,
        Multi(sorted(options), least=given.least or 0, most=given.most),
        dataset,
        gold,
        answer_of=picks,
        details=("posterior",),
        cell_of=SEPARATOR.join,
        predicted=predicted,
        predictions=predictions,
    )
