"""Check a proposal against the records that it gives.

Gold overrules every worker, and new text replaces a task's old one. So where a column got either
role without the user's word, its values must bear that out.
"""

from collections import Counter
from collections.abc import Collection, Mapping

from ...kinds.spelling import as_number, normalise, trim
from ..cleaning.draft import NOT_GOLD
from ..cleaning.missing import Votes, votes_on
from ..errors import listed, quoted
from ..options import mapping_way
from ..records import Dataset, Labels
from ..vocabulary import HEADERS, NO_GOLD_MARKS, role_of
from .proposal import Proposal

_TRUE_OR_FALSE = {"true", "false"}
_YES_OR_NO = _TRUE_OR_FALSE | {"yes", "no", "y", "n", "t", "f", "1", "0"}
# A crowd may well be wrong about this many tasks in a row.
_FEW = 2


def review(p: Proposal, dataset: Dataset) -> bool:
    """Amend the proposal and return True, or return False if it stands, or raise FormatError."""
    _check_something_was_read(p, dataset)
    for name in set(p.having("text")) - p.given:
        _check_text(p, name, dataset)
    golds = [name for name in p.having("gold") if name not in p.given and p.told != "gold"]
    return any(_check_gold(p, name, dataset) for name in golds)


def _check_something_was_read(p: Proposal, dataset: Dataset) -> None:
    tasks = dataset.tasks
    if not tasks:
        raise p.refusal("The file has a header but no rows.")
    if p.expect == "labels" and not dataset.labels:
        others = p.ways("label", [name for name in p.having("extra", "ignore") if not p.table.tool])
        raise p.refusal("No labels were found.", others, ["label_column"])
    if p.holds == "predictions" and not dataset.predictions:
        raise p.refusal("No predictions were found.")
    if p.expect == "gold" and not any(task.gold or task.gold_answers for task in tasks.values()):
        others = p.ways("gold", p.having("extra"))
        raise p.refusal("No known answers were found.", others, ["gold_column"])
    if p.holds == "changes" and p.context.stored_texts:
        stored = p.context.stored_texts(tasks)
        if unknown := [key for key in tasks if key not in stored]:
            cause = f"The file holds changes, but the project has no task {listed(unknown, 5)}."
            raise p.refusal(cause, {"Add them as new tasks": {"expect": "tasks"}})


def _check_text(p: Proposal, name: str, dataset: Dataset) -> None:
    """Ask before a column that isn't plainly headed "text" replaces the text of stored tasks."""
    title, tasks = p.title(name), dataset.tasks
    # The text beside a prediction is the model's input, which is often cut or cleaned.
    is_input = p.holds == "predictions"
    is_plain = normalise(title) in HEADERS["text"][0] and not is_input
    if is_plain or not (p.context.stored_texts and p.having("task")):
        return
    stored = p.context.stored_texts(tasks)
    changed = [key for key, text in stored.items() if trim(tasks[key].text) not in ("", trim(text))]
    texts = [task.text for task in tasks.values()]
    if role_of(title) == "text":
        # Under a header such as "prompt", a few edits are likely, but not that most texts are new.
        replaced = sum(bool(stored[key]) for key in changed)
        is_doubtful = replaced > (0 if is_input else len(stored) / 2)
    else:
        is_doubtful = bool(changed) or (2 * len(set(texts)) <= len(texts) and not p.table.tool)
    if is_doubtful:
        p.assign(name, "extra")
        is_change = p.holds == "tasks" and len(stored) == len(tasks) and not role_of(title)
        as_extra = {"expect": "changes"} if is_change else mapping_way({name: "extra"})
        keep = {"It is a detail, to keep as an extra": as_extra}
        if is_input:
            keep = {"Leave the texts as they are": mapping_way({name: "ignore"}, holds=p.holds)}
        effect = (
            f"It would replace the text of {len(changed):,} of the project's tasks."
            if changed
            else "Few of its values differ."
        )
        raise p.refusal(
            f"{quoted(name)} may hold the tasks' text, or only a detail of each. {effect}",
            {**keep, **p.ways("text", [name])},
        )


def _check_gold(p: Proposal, name: str, dataset: Dataset) -> bool:
    """Check that a column resembles the labels, and return whether its proposal was amended."""
    column, labels = p.columns[name], dataset.labels
    which = column.question or (
        p.context.main.name
        if p.context.asked or not dataset.questions
        else dataset.questions[0].name
    )
    question = p.context.question(which) or next(
        (q for q in dataset.questions if q.name == which), p.context.main
    )
    tasks = [
        (t, t.gold_answers.get(which) if column.question else t.gold)
        for t in dataset.tasks.values()
    ]
    gold = {task.key: answer for task, answer in tasks if answer}
    if not gold or question.cell_format.is_verbatim:
        return False
    if labels.answers:
        cells = [answers.get(which, "") for answers in labels.answers]
        labels = Labels(labels.task, label=cells).where(list(map(bool, cells)))
    known = p.context.question(which) if dataset.questions else question
    answers = {*labels.label, *(known.choices if known else ())}
    answers.update(choice for key in gold for choice in dataset.tasks[key].choices)
    is_class = question.cell_format.is_class
    marks = {
        a
        for a in gold.values()
        if a.lower() in NO_GOLD_MARKS and (is_class or question.choices or not as_number(a))
    }
    if labels and (marks := marks - answers - set(column.missing)):
        written = {trim(cell) for cell in p.table.columns[name]}
        same = sorted(
            c
            for c in written
            if normalise(c) in map(normalise, marks)
            and c.lower() in NO_GOLD_MARKS
            and c not in answers
        )
        p.change(name, missing=tuple(dict.fromkeys([*column.missing, *marks, *same])))
        p.notes.add("gold", f"Tasks whose gold is {listed(sorted(marks))} were given no gold.")
        return True
    # In the other kinds, it is normal for no worker to match the gold exactly.
    if not is_class:
        return False
    if not column.question and _is_flag(name, set(gold.values()), answers):
        p.assign(name, "extra", "It only says true or false.")
        message = f"{quoted(name)} only says true or false, so it is kept as an extra."
        p.notes.add("gold", message, p.ways("gold", [name]))
        return True
    votes = votes_on(gold, labels)
    doubt = doubt_about(gold, votes, answers)
    if column.question and doubt:
        p.notes.add("gold", f"In {quoted(which)}: The gold is doubtful: {doubt}", NOT_GOLD)
    elif not column.question and (doubt := doubt or _doubt_as_flag(name, gold, votes)):
        p.assign(name, "extra")
        ways = {"Use it as gold": {"gold_column": p.called(name)}} | NOT_GOLD
        raise p.refusal(f"{quoted(name)} may not be gold: {doubt}", ways)
    elif outside := sorted({gold[key] for key in votes} - answers):
        way = {f"{listed(outside, 5)} means no gold": {"missing": ",".join(outside)}}
        p.notes.add("gold", f"No worker ever gave {listed(outside, 5)}, which is gold.", way)
    return False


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
