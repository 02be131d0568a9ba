"""Check that a file's gold resembles its labels.

Gold overrules every worker, so a column that is wrongly taken for gold would spoil the results.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from ...kinds.spelling import normalise
from ..errors import FormatError, listed, quoted
from ..layouts.draft import Draft
from ..options import Expect, Options
from ..records import Labels
from ..vocabulary import NO_GOLD_MARKS
from .missing import marks_among

Votes = Mapping[str, Counter[str]]

_TRUE_OR_FALSE = {"true", "false"}
_YES_OR_NO = _TRUE_OR_FALSE | {"yes", "no", "y", "n", "t", "f", "1", "0"}
# A crowd may well be wrong about this many tasks in a row.
_FEW = 2


def take_key_worker(draft: Draft) -> None:
    """Turn the labels of a worker called KEY into gold, if that worker answered every task.

    A test's long table often holds its answer key in this way.
    """
    labels = draft.labels
    for name in {name for name in set(labels.worker) if normalise(name) in ("key", "answerkey")}:
        own = [worker == name for worker in labels.worker]
        key = labels.where(own)
        if len(key) == len(draft.tasks) and not any(task.gold for task in draft.tasks.values()):
            for task, answer in zip(key.task, key.label, strict=True):
                draft.tasks[task].gold = answer
            draft.labels = labels.where([not is_key for is_key in own])
            message = f"The worker {quoted(name)} was read as the answer key."
            draft.notes.add("gold", f"{message} If it is a person, give --no-gold.")


def check_gold(
    draft: Draft, choices: Sequence[str], expect: Expect | None, options: Options
) -> None:
    clear_missing_gold(draft, choices, options)
    check_gold_column(draft, choices, expect, options)


def _gold(draft: Draft) -> dict[str, str]:
    return {task.key: task.gold for task in draft.tasks.values() if task.gold}


def _offered(draft: Draft, choices: Sequence[str], keys: Collection[str]) -> set[str]:
    return {*choices, *(choice for key in keys for choice in draft.tasks[key].choices)}


def clear_missing_gold(draft: Draft, choices: Sequence[str], options: Options) -> None:
    """Remove gold that is only a mark for a missing value."""
    if not (gold := _gold(draft)):
        return
    votes = votes_on(gold, draft.labels)
    given = set(draft.labels.label)
    unused = {
        answer
        for answer in gold.values()
        if given and answer not in given and not options.gold_column
    }
    gaps = gaps_in(gold, votes) | {answer for answer in unused if answer.lower() in NO_GOLD_MARKS}
    if marks := gaps - _offered(draft, choices, gold):
        for key in [key for key, answer in gold.items() if answer in marks]:
            draft.tasks[key].gold = ""
        draft.notes.add("gold", f"Tasks whose gold is {listed(sorted(marks))} were given no gold.")


def check_gold_column(
    draft: Draft, choices: Sequence[str], expect: Expect | None, options: Options
) -> None:
    """Check a column that was taken as gold only because of its header.

    A column of true or false flags is kept as an extra. Any other column that doesn't resemble the
    labels raises FormatError.
    """
    gold, header = _gold(draft), draft.mapping.get("gold")
    if not gold or not header or options.gold_column or expect == "gold":
        return
    votes = votes_on(gold, draft.labels)
    answers = _offered(draft, choices, gold) | set(draft.labels.label)
    if _is_flag(header, set(gold.values()), answers):
        for key, flag in gold.items():
            draft.tasks[key].gold, draft.tasks[key].extra[header] = "", flag
        del draft.mapping["gold"]
        draft.notes.add(
            "gold",
            f"{quoted(header)} only says true or false, so it is kept as an extra. If it is gold, "
            "give --gold-column.",
        )
    elif doubt := doubt_about(gold, votes, answers) or _doubt_as_flag(header, gold, votes):
        raise FormatError(
            f"{quoted(header)} may not be gold: {doubt} If it is gold, give --gold-column "
            f"{quoted(header)}. If not, give --no-gold.",
            {"Use it as gold": {"gold_column": header}, "It is not gold": {"no_gold": "true"}},
        )
    elif outside := sorted({gold[key] for key in votes if key in gold} - answers):
        draft.notes.ask(
            f"No worker ever gave {listed(outside, 5)}, which is gold. If that means no gold, give "
            f"--missing={','.join(outside)}.",
            {f"{listed(outside, 5)} means no gold": {"missing": ",".join(outside)}},
        )


def votes_on(keys: Collection[str], labels: Labels) -> Votes:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for task, label in zip(labels.task, labels.label, strict=True):
        if task in keys:
            votes[task][label] += 1
    return dict(votes)


def gaps_in(gold: Mapping[str, str], votes: Votes) -> set[str]:
    """Return the marks in the gold, such as NA, that stand for a missing value.

    A mark is a real answer if workers mostly gave it to the same tasks.
    """
    gaps = set()
    for mark in marks_among(set(gold.values()).union(*votes.values())):
        tallies = [votes.get(key, Counter()) for key, answer in gold.items() if answer == mark]
        if tallies and 2 * sum(t[mark] for t in tallies) <= sum(t.total() for t in tallies):
            gaps.add(mark)
    return gaps


def _is_flag(header: str, values: set[str], answers: set[str]) -> bool:
    """Return whether the column says which tasks are gold, rather than what their answers are."""
    if not set(map(str.lower, values)) <= _TRUE_OR_FALSE:
        return False
    if not answers:
        return normalise(header) == "golden"
    return _YES_OR_NO.isdisjoint(map(str.lower, answers))


def _doubt_as_flag(header: str, gold: Mapping[str, str], votes: Votes) -> str:
    """Say why a yes/no column looks like a flag instead of gold, or return "" if it doesn't.

    When the labels are yes or no too, the only sign is that it overrules unanimous workers.
    """
    if not {answer.lower() for answer in gold.values()} <= _YES_OR_NO:
        return ""
    agreed = [
        (*tally, gold[key])
        for key, tally in votes.items()
        if key in gold and len(tally) == 1 < tally.total()
    ]
    totals = Counter(said for said, _ in agreed)
    least = 0 if normalise(header) == "golden" else _FEW
    for said, count in Counter(said for said, right in agreed if said != right).items():
        if count > least and 2 * count > totals[said]:
            where = f"on which every worker gave {quoted(said)}"
            return f"it overrules {count:,} of the {totals[said]:,} tasks {where}."
    return ""


def doubt_about(gold: Mapping[str, str], votes: Votes, answers: Collection[str]) -> str:
    """Say why the gold doesn't resemble the labels, or return "" if it does."""
    judged = {key: answer for key, answer in gold.items() if key in votes}
    outside = [answer for answer in judged.values() if answer not in answers]
    if 2 * len(outside) > len(judged) or max(Counter(outside).values(), default=0) > _FEW:
        return f"no worker ever gave {listed(dict.fromkeys(outside), 5)}."
    overruled = [key for key in judged if votes[key][gold[key]] < max(votes[key].values())]
    if len(overruled) > _FEW and 2 * len(overruled) > len(judged):
        key = overruled[0]
        [(usual, _)] = votes[key].most_common(1)
        return (
            f"it overrules the workers on {len(overruled):,} of {len(judged):,} tasks, as on "
            f"{quoted(key)}, where it has {quoted(gold[key])} for their {quoted(usual)}."
        )
    return ""
