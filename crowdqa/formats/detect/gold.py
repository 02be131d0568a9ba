"""Find the columns that hold gold, and the shapes in which teachers keep a test's answer key."""

from ...kinds.spelling import folded, normalise, trim
from ..apply.layouts import NUMBERED_LINE
from ..apply.tasks import number_in
from ..cleaning.draft import NOT_GOLD
from ..errors import listed, quoted
from ..vocabulary import (
    HEADERS,
    gold_for,
    is_bookkeeping,
    match_name,
    names_a_task,
    names_the_key,
    question_in,
    role_of,
)
from .answers import find_answers
from .candidates import headed_answers
from .proposal import Proposal


def recognise_gold(p: Proposal) -> None:
    """Assign a column whose header says that it has the main question's gold."""
    free, roles = p.free, set(map(role_of, p.table.columns))
    is_named = p.context.asked is not None
    p.choose("gold", [n for n in p.candidates("gold") if not (is_named and n.startswith("gold."))])
    if p.table.tool or "gold" in roles:
        return
    later = [name for name in free if name != p.table.headers[0] and name not in p.reserved]
    if p.holds == "gold" and HEADERS["label"][0].isdisjoint(map(normalise, free)):
        # In an answer key, these headers win over one such as "category".
        p.choose("gold", [n for n in later if names_the_key(n) and role_of(n) != "label"][:1])
    # A column headed "key" usually holds ids, but after a test's questions it holds their answers.
    for name in [] if roles & {"label", "worker"} else [n for n in later if normalise(n) == "key"]:
        keys, after = p.table.sample(name), p.table.headers[p.table.headers.index(name) + 1 :]
        answers = {cell for other in after for cell in p.table.sample(other)}
        firsts = set(p.table.sample(p.table.headers[0]))
        is_keyed = firsts <= set(p.context.questions) or answers.issuperset(keys)
        if p.holds == "gold" or len(set(keys)) < len(keys) or (keys and is_keyed):
            p.choose("gold", [name])


def take_question_gold(p: Proposal) -> None:
    """Assign the columns that hold gold for a named question, such as "gold.tone"."""
    asked, read = p.context.asked, p.called_in_file
    offers = {name: q for name in p.free if (q := _offer(p, name))}
    if asked is None:  # Only one question is read, so the gold of any other is of no use.
        offers |= {n: q for n in p.having("gold") if (q := p.columns[n].question)}
        p.columns = {name: column for name, column in p.columns.items() if name not in offers}
    if p.options.no_gold or not offers:
        return
    known = {name: name for name in p.context.names} | read
    if asked and "" in read.values():
        known[asked[0].name] = ""
    found = {n: known[match] for n, q in offers.items() if (match := match_name(q, known))}
    found |= _gold_for_new_questions(p, {n: q for n, q in offers.items() if n not in found})
    if not found and not read:
        p.choose(
            "gold",
            [name for name in offers if p.stated_role(name) == "gold"]
            or [n for n in offers if role_of(n) == "gold"],
        )
    taken = {p.columns[name].question: name for name in p.having("gold")}
    for name, question in found.items():
        if (twin := taken.setdefault(question, name)) == name:
            p.assign(name, "gold", question=question)
        elif question and twin not in p.given:
            cause = f"{listed([twin, name])} are both gold for {quoted(question)}. Delete one."
            raise p.refusal(cause, NOT_GOLD)


def _offer(p: Proposal, name: str) -> str:
    """Return the question that a column offers gold for, or "" if it offers none."""
    if p.stated_role(name) == "gold":
        return p.table.stated[name].question
    is_possible = p.context.asked is not None and p.stated_role(name) in ("", "extra", "label")
    return gold_for(question_in(p.title(name))) if is_possible else ""


def _gold_for_new_questions(p: Proposal, offers: dict[str, str]) -> dict[str, str]:
    """Return the gold columns that introduce a question of their own.

    A lone column such as "gold_source" doesn't, and stays an extra.
    """
    asked, read = p.context.asked, p.called_in_file
    if asked is None or "" in read.values():
        return {}
    is_key = not read and len(offers) > 1 and (p.holds == "gold" or p.table.tool or not asked)
    if asked and not p.context.names and not read:
        # A project with one unnamed question takes them only if it can't tell which is its gold.
        return offers if is_key and not p.having("gold") else {}
    dotted = {n: q for n, q in offers.items() if n.lower().startswith("gold.") and not p.table.tool}
    return offers if is_key else dotted


def propose_gold(p: Proposal) -> None:
    """Assign the columns of a file that is given as gold, where plain answers are gold too."""
    if not p.having("label", "tick"):
        take_question_gold(p)
    has_workers = p.table.tool or "worker" in map(role_of, p.table.columns)
    is_named = any(match_name(question_in(n), p.context.names) for n in p.free) or p.reserved
    if not p.having("gold") or (is_named and not has_workers):
        if headed_answers(p) or p.table.tool or p.options.label_column:
            find_answers(p)
        known = {p.columns[name].question for name in p.having("gold")}
        for name in p.having("label"):
            p.change(name, role="ignore" if p.columns[name].question in known else "gold")
    if not p.having("task") and not p.table.tool:
        _find_questions(p)
    if not p.having("tick"):
        p.require("gold")
    p.key = p.key or tuple(p.content)
    if not p.key:
        p.require("task")


def _find_questions(p: Proposal) -> None:
    """Find the column that names a key's questions from its cells, if no header identifies it."""
    known = set(map(folded, p.context.questions))
    if any(folded(cell) in known for name in p.content for cell in p.table.sample(name)):
        return
    samples = {name: p.table.sample(name) for name in p.free}
    distinct = {name: cells for name, cells in samples.items() if 0 < len(set(cells)) == len(cells)}
    found = [
        n for n, cells in distinct.items() if 2 * len(known & {*map(folded, cells)}) > len(cells)
    ]
    # If no column holds the questions' names, the first column may hold their numbers.
    numbers = set(map(number_in, distinct.get(first := p.table.headers[0], [""])))
    if "" not in numbers and (not p.content or numbers <= set(map(number_in, known))):
        found.insert(0, first)
    for name in found[:1]:
        p.assign(name, "task", "It names the test's questions.")
        p.notes.add("columns", f"{quoted(name)} was read as the task.")


def looks_like_a_key(p: Proposal) -> bool:
    """Return whether the table is one row of answers under questions' names, or one column."""
    headers, count = p.table.headers, len(p.table.rows)
    if len(headers) > 1:
        return count == 1 and all(map(names_a_task, headers))
    are_letters = all(len(cell) == 1 for cell in p.table.sample(headers[0]))
    return are_letters and count > 0 and len(p.context.questions) - count in (0, 1)


def propose_key_shape(p: Proposal) -> bool:
    """Assign the columns of a key that is a single row or column, and return whether it is one."""
    table, headers = p.table, p.table.headers
    is_named = p.options.task_column or p.options.answer_columns or p.wanted.columns
    if table.tool or is_named or any(match_name(name, p.context.names) for name in headers):
        return False
    real = [name for name in headers if not is_bookkeeping(table.header_of(name))]
    if table.header_row and not table.rows:
        if any(role_of(name) or names_a_task(name) for name in headers[1:]):
            return False  # The table is only a header.
        p.use_header_as_data()
        answers = p.table.headers
        if len(headers) == 2 and headers[0] in p.context.questions:
            return False
    elif len(headers) == 1 or (real == headers[:1] and names_the_key(real[0])):
        longest = max(map(len, table.columns[headers[0]]), default=0)
        if table.header_row and (len(headers[0]) <= longest or NUMBERED_LINE.fullmatch(headers[0])):
            p.use_header_as_data()
        answers = p.table.headers[:1]
    elif p.layout == "in-order":
        answers = real
    else:
        return not p.options.gold_column and _propose_key_row(p, real)
    p.layout = "in-order"
    for name in answers:
        p.assign(name, "gold")
    return True


def _propose_key_row(p: Proposal, real: list[str]) -> bool:
    """Assign the columns of a key that has a column for each question."""
    known = set(p.context.questions)
    asked = [
        name for name in p.table.columns if name in known or names_a_task(name) or name.isdigit()
    ]
    others = [name for name in real if name not in asked]
    if len(asked) <= max(len(others), 1) or "gold" in map(role_of, others):
        return False
    if len(p.table.rows) > 1:
        beside = (cell for n in p.table.columns if n not in asked for cell in p.table.columns[n])
        p.key_rows = tuple(dict.fromkeys(trim(cell) for cell in beside if names_the_key(cell)))
        if not p.key_rows:
            return False
    p.layout = "workers-in-rows"
    for name in asked:
        p.assign(name, "label")
    return True
