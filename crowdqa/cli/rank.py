"""`crowdqa rank` makes a leaderboard from comparisons of two items at a time."""

from argparse import ArgumentParser
from pathlib import Path

from inference.kinds.ranking import Comparison, Standing, rank

from ..formats import Options
from ..formats.comparisons import read_comparisons
from ..formats.write.tables import rounded
from . import files
from .common import SITE_OPTIONS, add_reading_options, progress_bar, write_table

_NO_USE = ("text_column", "gold_column", "no_gold", "layout", "separator", "broken_media")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa rank", description="Rank items from comparisons of two, and write CSV."
    )
    parser.add_argument(
        "file", type=Path, help="worker,left,right,label rows; - for standard input"
    )
    files.add_output(parser)
    for side in ("left", "right"):
        parser.add_argument(
            f"--{side}-column", help=f"header or number of the {side} item's column"
        )
    parser.add_argument(
        "--as-shown",
        action="store_true",
        help="each worker saw the left item on the left, so learn who favours one side",
    )
    parser.add_argument(
        "--outcomes",
        metavar="LEFT,RIGHT[,TIE]",
        help="for labels that are numbers, the one that most favours each item, as in 1,5",
    )
    add_reading_options(parser, without=(*_NO_USE, *SITE_OPTIONS))
    return parser


def main(arguments: list[str]) -> None:
    given = _parser().parse_args(arguments)
    with files.plain_errors("rank"):
        with progress_bar() as bar:
            bar.add_task("Ranking", total=None)
            found = read_comparisons(
                files.opener(given.file)(),
                Options.among(vars(given)),
                left_column=given.left_column,
                right_column=given.right_column,
                outcomes=given.outcomes,
            )
            files.report(given.file, found.notes)
            ranking = rank(Comparison(*row, as_shown=given.as_shown) for row in found.rows)
            standings = ranking.standings()
        if not ranking.converged:
            files.note("The fit had not converged when it stopped, so scores are approximate.")
        if (groups := ranking.groups.max()) > 1:
            files.note(
                f"The items fall into {groups} groups that no comparison links. "
                "Scores can be compared only within a group."
            )
        rows = ((one.item, *map(rounded, one[1:4]), *one[4:-1]) for one in standings)
        write_table(given.output, Standing._fields[:-1], rows)  # A file has no checks.
