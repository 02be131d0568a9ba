"""Propose the layout and the roles in a table of labels."""

from itertools import permutations

from ...kinds.spelling import folded, normalise, trim
from ..cells import parse_list
from ..errors import Way, Ways, quoted
from ..table import FILE_NAME
from ..vocabulary import names_a_task, names_a_worker
from .answers import find_answers, offer_further_answers
from .candidates import headed_answers
from .contents import ONE_SOURCE
from .gold import take_question_gold
from .lists import find_lists
from .proposal import Proposal, option_names
from .wide import (
    TASKS_IN_ROWS,
    find_key,
    has_named_workers,
    is_answer_sheet,
    is_form,
    mostly,
    propose_tasks_in_rows,
    propose_workers_in_rows,
    sharing_answers,
)

# An export of crowdqa's own labels has all of these.
_OWN_HEADERS = {"task", "worker", "label", "excluded", "guidelines"}


def propose_labels(p: Proposal) -> None:
    if not p.table.rows:
        raise p.refusal("The file has a header but no rows.")
    if len(p.table.columns) == 1 and not p.layout:
        raise p.refusal(
            "The file has one column, so it can't hold labels. Perhaps something other than a "
            "comma, tab, semicolon or bar is between its cells.",
            see=["delimiter"],
        )
    if not (p.table.tool or p.options.source_worker or p.layout == "tasks-in-rows"):
        _recognise_worker(p)
    if p.layout in (None, "lists"):
        find_lists(p)
    if p.layout == "long" or not (p.layout or is_answer_sheet(p) or _only_sums_up(p)):
        find_answers(p)
    is_stated, p.layout = bool(p.layout), p.layout or _layout(p)
    if p.layout == "tasks-in-rows":
        propose_tasks_in_rows(p, is_stated, _long_ways(p))
    elif p.layout == "workers-in-rows":
        propose_workers_in_rows(p, is_stated, _long_ways(p))
    else:
        _complete_long(p)


def _recognise_worker(p: Proposal) -> None:
    p.recognise("worker")
    if not p.having("worker") and FILE_NAME in p.table.stated and headed_answers(p):
        if FILE_NAME not in p.given:
            p.assign(FILE_NAME, "worker", "No column names the workers.")
            p.notes.add("columns", "Each file was read as one worker's labels.")
        return
    # These columns say how a label's task was shown, in files where they can't mean anything else.
    has_sides = any(question.cell_format.has_sides for question in p.context.asked or ())
    is_own = p.table.columns.keys() >= _OWN_HEADERS
    for mark in ("swapped", "assisted") if is_own else ["swapped"] * has_sides:
        if p.having("worker") and not p.context.question(mark):
            p.choose(mark, [name for name in p.free if folded(name) == mark])


def _only_sums_up(p: Proposal) -> bool:
    """Return whether a column such as "label" stands beside a column for each worker."""
    is_long = p.table.tool or p.options.source_worker or p.having("worker", "label", "tick")
    is_open = not (is_long or p.reserved or p.options.label_column or p.siblings)
    return bool(is_open and p.names_tasks and p.candidates("label")) and has_named_workers(p)


def _layout(p: Proposal) -> str:
    workers, left = p.having("worker"), p.unexplained
    if is_answer_sheet(p):
        return "workers-in-rows"
    if p.table.tool or p.options.source_worker or p.having("label", "tick") or len(left) < 2:
        return "long"
    if workers and (p.names_tasks or (p.having("task") and not is_form(p))):
        return "long"
    if p.names_tasks:
        return "tasks-in-rows"
    if workers and (workers[0] in p.given or normalise(workers[0]) != "name"):
        return "workers-in-rows"
    sharing = sharing_answers(p)
    if mostly(lambda name: names_a_worker(name, or_a_label=bool(sharing)), sharing or left):
        return "tasks-in-rows"
    if is_form(p) or mostly(names_a_task, left):
        return "workers-in-rows"
    wide = TASKS_IN_ROWS | {"Each column is a task": {"layout": "workers-in-rows"}}
    ways = {**wide, **_long_ways(p)} if sharing else {**_long_ways(p), **wide}
    see = option_names(["task", "worker", "label"])
    raise p.refusal("The headers don't say what a row is.", ways, see)


def _missing(p: Proposal) -> list[str]:
    has = {
        "task": p.having("task") or p.key or p.content,
        "worker": p.having("worker") or p.options.source_worker or p.layout == "lists",
        "label": p.having("label", "tick"),
    }
    return [role for role, found in has.items() if not found]


def _long_ways(p: Proposal) -> Ways:
    """Offer the likelier ways to give the missing roles of a long table to the unknown columns."""
    roles, left = _missing(p), p.unexplained
    if len(roles) == 1:
        return p.ways(roles[0], left)
    ways: dict[str, Way] = {}
    sizes = {name: len(set(p.table.sample(name))) for name in left[:4]}
    for names in permutations(sizes, len(roles)) if roles and len(left) <= len(sizes) else ():
        # Labels have fewer different values than workers or tasks have.
        if roles[-1] != "label" or sizes[names[-1]] == min(map(sizes.__getitem__, names)):
            pairs = list(zip(roles, names, strict=True))
            caption = ", ".join(f"{quoted(name)} is the {role}" for role, name in pairs)
            ways[caption] = {f"{role}_column": p.called(name) for role, name in pairs}
    return ways


def _complete_long(p: Proposal) -> None:
    if not p.table.tool and p.layout == "long":
        p.recognise("seconds")
    missing = _missing(p)
    if p.table.tool and "label" in missing:
        unread = [p.columns[name].reason for name in p.having("ignore") if p.columns[name].reason]
        why = f" {unread[0]}." if unread else ""
        raise p.refusal(f"There are no answers in the {p.table.tool}.{why}", see=["label_column"])
    # The worker is never guessed, because a lone unknown column beside a task and its label could
    # just as well be a score or a source.
    if "worker" in missing or len(missing) > 1:
        ways = {} if p.table.tool else dict(_long_ways(p))
        if missing == ["worker"]:
            ways["All the labels have one source"] = {"source_worker": ONE_SOURCE}
        if any(map(parse_list, (c for name in p.unexplained for c in p.table.sample(name)))):
            ways["A row lists several workers' labels"] = {"layout": "lists"}
        ways |= TASKS_IN_ROWS if sharing_answers(p) else {}
        cause = f"No {' or '.join(missing)} column was found."
        raise p.refusal(cause, ways, [*option_names(missing), "layout"])
    if missing == ["task"] and p.layout == "lists":
        find_key(p, "task")
    elif missing:
        p.require(missing[0])
    p.key = p.key or tuple(p.content)
    take_question_gold(p)
    if p.layout == "long":
        _find_key_worker(p)
        _check_id_is_no_row_number(p)
        offer_further_answers(p)


def _find_key_worker(p: Proposal) -> None:
    """Propose that a worker called KEY is a test's answer key, if it answered every task."""
    if p.options.no_gold or p.key_rows or p.having("gold") or len(p.having("worker")) != 1:
        return
    workers = p.table.columns[p.having("worker")[0]]
    for name in [name for name in set(workers) if len(name) < 20 and "key" in name.lower()]:
        tasks = p.task_of_rows()
        own = {task for task, worker in zip(tasks, workers, strict=True) if worker == name}
        if normalise(name) in ("key", "answerkey") and own == set(tasks):
            p.key_rows = (trim(name),)
            message = f"The worker {quoted(name)} was read as the answer key."
            p.notes.add("gold", message, {"It is a person": {"no_gold": "true"}})


def _check_id_is_no_row_number(p: Proposal) -> None:
    is_split = p.siblings or p.options.source_worker or FILE_NAME in p.having("worker")
    if is_split or not p.has_vague_id:
        return
    [name] = p.having("task")
    if not 1 < len(p.table.rows) == len(set(p.table.columns[name])):
        return
    doubt = f"No {quoted(name)} has two labels, so it may number the rows rather than the tasks."
    contents = set(zip(*(p.table.columns[column] for column in p.content), strict=True))
    if 0 < len(contents) <= 0.75 * len(p.table.rows):
        raise p.refusal(doubt, p.ways("task", [*p.content, name]))
    if p.unexplained:
        p.notes.add("columns", doubt, see=["task_column"])
