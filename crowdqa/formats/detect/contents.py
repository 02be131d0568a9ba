"""Decide what a table holds when the user has not said, or ask."""

from ...kinds.spelling import folded, match_choice, normalise
from ..errors import FormatError, Way, listed, quoted
from ..table import FILE_NAME
from ..vocabulary import (
    HEADERS,
    SURE_WORKERS,
    WORKERS_LABELS,
    match_name,
    names_a_task,
    names_a_worker,
)
from .candidates import headed_answers, likely_answers, possible_answers
from .gold import looks_like_a_key
from .lists import label_lists, worker_lists
from .predictions import AS_PREDICTIONS, may_hold_predictions, predicted_columns
from .proposal import Proposal
from .wide import (
    TASKS_IN_ROWS,
    has_named_workers,
    is_answer_sheet,
    is_form,
    mostly,
    sharing_answers,
)

AS_TASKS = {"They are tasks, with their details": {"expect": "tasks"}}
ONE_SOURCE = "existing labels"
_MOST_IDS = 8  # With no known id, this many columns are looked up among the project's tasks.


def what_it_holds(p: Proposal) -> str:
    is_signed = p.having("worker") or p.options.source_worker
    if p.table.tool and not p.layout:
        return _in_export(p, bool(is_signed))
    if is_signed or p.options.layout or p.layout not in (None, "long"):
        return "labels"
    people = p.candidates("worker")
    answers = [name for name in headed_answers(p) or _of_choices(p) if any(p.table.columns[name])]
    if _has_workers(p, people, answers):
        return "labels"
    if people and normalise(people[0]) != "name" and (answers or set(p.unexplained) - set(people)):
        cause = f"{quoted(people[0])} may name who gave labels, or only describe the tasks."
        raise _question(p, cause, [] if _are_details(p, answers) else answers, people)
    if answers and not p.having("gold") and not (p.content and _are_details(p, answers)):
        cause = f"{listed(answers)} may hold gold, a model's predictions, or labels to check."
        raise _question(p, cause, answers, people)
    if looks_like_a_key(p):
        cause = "The file looks like a test's answer key, but doesn't say so."
        raise p.refusal(cause, {"It is gold": {"expect": "gold"}}, ["expect"])
    if not answers and _has_columns_of_workers(p):
        return "labels"
    if may_hold_predictions(p, answers):
        cause = "The file may hold a model's predictions, or details of the project's tasks."
        raise p.refusal(cause, AS_PREDICTIONS | AS_TASKS)
    if predicted_columns(p):
        p.notes.add("open questions", "The file was read as tasks.", AS_PREDICTIONS)
    is_bare = not (p.content or p.shown or p.table.loose)
    return "gold" if p.having("gold") and answers and is_bare else "tasks"


def _in_export(p: Proposal, is_signed: bool) -> str:
    is_given = p.having("label", "tick") or p.options.label_column or p.options.answer_columns
    if is_signed and (is_given or likely_answers(p, possible_answers(p))[0]):
        return "labels"
    if unread := [name for name in p.having("ignore") if p.columns[name].reason]:
        cause = f"The answers in {listed(unread)} are of no kind that can be read."
        raise FormatError(cause, {"Take its tasks": {"expect": "tasks"}})
    if is_signed:
        p.notes.add("columns", f"There are no answers in the {p.table.tool}.", see=["label_column"])
    return "tasks"


def _has_workers(p: Proposal, people: list[str], answers: list[str]) -> bool:
    """Return whether the table says who gave its labels, or has a shape that only labels have."""
    tasks = set(zip(*(p.table.columns[n] for n in (*p.having("task"), *p.content)), strict=True))
    if any(normalise(p.title(name)) in SURE_WORKERS for name in people):
        # In a list of tasks, a "category" that has none of the project's choices is no label.
        is_list = p.content and len(tasks) == len(p.table.rows) and p.context.main.choices
        return not (is_list and answers and _are_details(p, answers))
    lists = [name for name in label_lists(p) if normalise(name) in WORKERS_LABELS]
    if lists or worker_lists(p) or is_answer_sheet(p):
        return True
    if 0 < len(tasks) <= 0.75 * len(p.table.rows):
        return bool(people or (answers and FILE_NAME in p.table.stated))
    if p.content or p.shown or not (people or is_form(p)):
        return False
    if p.names_tasks:
        return not _are_details(p, answers)
    asked = [name for name in p.unexplained if name not in people]
    return mostly(lambda n: names_a_task(n) or len(n.split()) > 2, asked) or bool(
        sharing_answers(p)
    )


def _of_choices(p: Proposal) -> list[str]:
    """Return the one column that holds the project's choices, in a table with nothing to show."""
    choices, samples = p.context.main.choices, {n: p.table.sample(n) for n in p.unexplained}
    found = [
        n for n, cells in samples.items() if cells and all(match_choice(c, choices) for c in cells)
    ]
    return found if len(found) == 1 and not (p.content or p.shown or sharing_answers(p)) else []


def _are_details(p: Proposal, answers: list[str]) -> bool:
    """Return whether columns that are headed like answers more likely describe the tasks.

    Such a column has a vague header, such as "category", or a different sentence in each row.
    """
    for name in answers:
        cells, main = p.table.sample(name), p.context.main
        is_named = name in p.given or match_name(name, p.context.names) or p.stated_role(name)
        is_vague = normalise(name) in HEADERS["label"][1]
        is_prose = _is_text(cells) and not main.cell_format.is_verbatim
        is_chosen = any(match_choice(cell, main.choices) for cell in cells)
        if is_named or is_chosen or not (is_vague or is_prose):
            return False
    return True


def _has_columns_of_workers(p: Proposal) -> bool:
    """Return whether columns with the same sort of values are workers, or ask if that is unsure."""
    if not (columns := sharing_answers(p)):
        return False
    choices = set(map(folded, p.context.main.choices))
    cells = [folded(cell) for name in columns for cell in p.table.sample(name)]
    are_others = bool(choices) and not any(choice in cell for cell in cells for choice in choices)
    has_content = p.content or p.shown or any(map(_is_text, map(p.table.sample, p.unexplained)))
    if mostly(names_a_worker, columns) or not (has_content or are_others):
        return True
    if has_content and are_others:
        return False
    ways = {"Each is a worker": {"layout": "tasks-in-rows"}} | _as_details(p)
    raise p.refusal(f"{listed(columns, 10)} may be workers' labels or details of the tasks.", ways)


def _is_text(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) > 1 and all(len(cell.split()) > 2 for cell in cells)


def _as_details(p: Proposal) -> dict[str, Way]:
    if p.context.stored_texts and not (p.content or p.shown or p.table.loose):
        ids = [p.table.sample(name) for name in p.having("task") or p.unexplained[:_MOST_IDS]]
        if any(map(p.context.stored_texts, ids)):
            return {"They are details to add to the project's tasks": {"expect": "changes"}}
    return dict(AS_TASKS)


def _question(p: Proposal, cause: str, answers: list[str], people: list[str]) -> FormatError:
    """Return the refusal that asks what the table holds, with each thing that it could be."""
    ways: dict[str, Way] = {}
    if people:
        ways[f"They are labels, given by {quoted(people[0])}"] = {"expect": "labels"}
    elif label_lists(p):
        ways["They are lists of several workers' labels"] = {"layout": "lists"}
    elif has_named_workers(p):
        ways |= TASKS_IN_ROWS
    if answers:
        as_gold = {"expect": "gold"}
        if len(answers) == 1 and p.content and not p.context.names:
            as_gold = {"expect": "tasks", "gold_column": p.called(answers[0])}
        ways["They are gold"] = as_gold
        ways |= AS_PREDICTIONS if p.context.asked is not None else {}
    if answers and not people:
        ways["They are existing labels to check"] = {"source_worker": ONE_SOURCE}
        if FILE_NAME in p.table.stated:
            ways["Each file is one worker's labels"] = {"worker_column": FILE_NAME}
    return p.refusal(cause, ways | _as_details(p), ["worker_column"] if p.unexplained[1:] else [])
