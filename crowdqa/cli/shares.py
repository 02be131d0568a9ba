"""`crowdqa shares` corrects the shares of a file of results by random checks."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from inference.analysis.shares import Difference, Observation, tabulate

from ..formats.errors import listed, quoted
from ..formats.write.share_rows import COLUMNS, ShareRow, compared
from . import checked_results, files
from .checked_results import CheckedResults
from .common import SITE_OPTIONS, add_reading_options, write_table
from .kind_options import add_kind_options
from .second_file import add_file_options

_NO_USE = ("worker_column", "gold_column", "no_gold", "layout", "source_worker", "broken_media")
_MOST_GROUPS, _MOST_SENTENCES = 1000, 10


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa shares",
        description="Estimate the true share of each label, the mean of a rating or each item's "
        "win rate, with intervals, and write CSV.",
    )
    parser.add_argument(
        "results",
        type=Path,
        help="task,label,confidence rows, as aggregate writes them; - for standard input",
    )
    parser.add_argument(
        "--checks",
        type=Path,
        required=True,
        metavar="FILE",
        help="task,label rows with an expert's answers to a uniform random sample of those tasks",
    )
    add_file_options(parser, "checks")
    parser.add_argument("--by", metavar="COLUMN", help="also give each value of this column rows")
    parser.add_argument(
        "--against", metavar="VALUE", help="the group to compare with (default: the largest)"
    )
    parser.add_argument(
        "--level", type=float, default=0.95, help="the intervals' level (default %(default)s)"
    )
    parser.add_argument(
        "--question", metavar="NAME", help="one question of an export that has several"
    )
    add_kind_options(parser, default=None)
    files.add_output(parser)
    add_reading_options(parser, without=(*_NO_USE, *SITE_OPTIONS))
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    if given.against is not None and not given.by:
        parser.error("--against needs --by")
    with files.plain_errors("shares"):
        found = checked_results.load(parser, given)
        question, columns = found.question, found.question.measured_columns
        shares = tabulate(
            _observations(found, given),
            lambda answer: question.amounts(answer[0], dict(zip(columns, answer[1:], strict=True))),
            question.measures,
            level=given.level,
        )
        rows = list(compared(shares, given.against))
        write_table(given.output, COLUMNS, (list(row.record().values()) for row in rows))
        _tell(rows)


def _observations(found: CheckedResults, given: Namespace) -> list[Observation]:
    """Return the tasks, with the checked ones first. An answer is its cell and some columns."""
    groups = found.column(given.by) if given.by else {}
    if len(values := sorted(set(groups.values()))) > _MOST_GROUPS:
        raise ValueError(
            f"{quoted(given.by)} has {len(values):,} values, and --by takes up to {_MOST_GROUPS:,}."
        )
    if given.against is not None and given.against not in values:
        raise ValueError(f"--against takes one of {listed(values)}, not {quoted(given.against)}.")
    observations = []
    for key in sorted(found.results, key=lambda key: key not in found.checks):
        cell, confidence, extra = found.results[key]
        columns = [extra.get(name, "") for name in found.question.measured_columns]
        result, check = (cell, *columns), found.checks.get(key)
        before, confidence = (None, None) if found.shows_checks else (result, confidence)
        truth = (check, *columns) if check else None
        observations.append(
            Observation(result, before, confidence, 0, key in found.checks, truth, groups.get(key))
        )
    return observations


def _tell(rows: Sequence[ShareRow]) -> None:
    """Note the shares that have no checks, and say in words what the first comparisons show."""
    if unstated := sum(not row.is_stated for row in rows):
        files.note(f"{unstated:,} shares are left empty, because none of their tasks was checked.")
    sentences = [_sentence(row, row.difference) for row in rows if row.difference]
    for sentence in sentences[:_MOST_SENTENCES]:
        files.note(sentence)
    if (left := len(sentences) - _MOST_SENTENCES) > 0:
        files.note(f"The table has {left:,} more comparisons.")


def _sentence(row: ShareRow, gap: Difference) -> str:
    own = row.own
    what = f"The {own.measure.replace('_', ' ')}"
    what += "" if own.measure == "mean" else f" of {quoted(own.label)}"
    side = "higher" if gap.low > 0 else "lower"
    if row.against:
        one, other = quoted(own.group), quoted(row.against.group)
        shown, in_doubt = f"{side} for {one} than for {other}", f"the same for {one} and {other}"
    else:
        shown, in_doubt = f"{side} than a half", "a half"
    if gap.more_checks == 0:
        return f"{what} is {shown}."
    if gap.more_checks is None:
        return f"{what} may be {in_doubt}, and more checks are unlikely to settle it."
    return f"{what} may be {in_doubt}. About {gap.more_checks:,} more checks would settle it."
