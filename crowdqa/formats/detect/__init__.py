"""Propose a mapping for a table, from its headers and its values.

All the guessing is here, and none of it changes a cell. Where a guess could make gold, a worker
or a task's new text, or where two readings are as likely, FormatError asks the user instead.
"""

from collections import defaultdict

from ...kinds.spelling import as_whole_number, normalise, trim
from ..apply.tasks import PRIORITY
from ..errors import FormatError, listed, quoted
from ..mapping import CONTENT_ROLES, roles_for
from ..media import SUFFIXES
from ..tools import label_studio
from ..vocabulary import is_bookkeeping, names_an_id, role_of
from .answers import reserve_named_answers
from .candidates import single
from .contents import AS_TASKS, what_it_holds
from .first_row import check_first_row
from .gold import propose_gold, propose_key_shape, recognise_gold, take_question_gold
from .kinds import propose_kinds
from .labels import propose_labels
from .lists import find_numbered
from .predictions import holds_predictions, predicted_columns, propose_predictions
from .proposal import Proposal as Proposal
from .proposal import option_names
from .review import review as review

# Several columns may have each of these roles.
_MANY = ("extra", "ignore", "tick", "probability", "worker")
# Any file may be long. These are the other layouts that each may have.
_LAYOUTS = {
    "labels": ("tasks-in-rows", "workers-in-rows", "lists"),
    "gold": ("workers-in-rows", "in-order"),
    "tasks": ("workers-in-rows",),
}


def detect(p: Proposal) -> None:
    """Complete the proposal, or raise FormatError."""
    p.holds = p.holds or ("gold" if p.layout == "in-order" else None)
    if not p.table.columns:  # There are only media files, and each is a task.
        p.holds, p.layout = p.holds or "tasks", "long"
        return
    if p.holds and p.layout not in (None, "long", *_LAYOUTS.get(p.holds, ())):
        raise p.refusal(f"A file of {p.holds} can't have the layout {p.layout}.", see=["layout"])
    if not p.table.tool:
        check_first_row(p)
    is_key = p.holds == "gold" and propose_key_shape(p)
    p.take_given(label_may_be_group=True)
    _take_stated(p)
    if not p.holds and holds_predictions(p):
        p.holds = "predictions"
    if p.holds == "predictions" and not p.having("suggestions"):
        propose_predictions(p)
    elif not is_key and p.layout != "in-order":
        _propose_work(p)
    p.layout = p.layout or "long"
    if p.options.label_column and not (p.find(p.options.label_column) or p.having("label", "tick")):
        raise p.unknown(p.options.label_column, "label", "label_column")
    _check_roles(p)
    if p.holds != "predictions":
        propose_kinds(p)
    _settle_the_rest(p)


def _take_stated(p: Proposal) -> None:
    """Assign the roles that the file's format states, except to answers, gold and tasks' data."""
    closed = {"", "label", "gold", "extra", "ignore", *(c.role for c in p.columns.values())}
    closed |= {"worker"} if p.options.source_worker else set()
    if p.told not in (None, "predictions") or p.context.asked is None:
        closed.add("suggestions")
    for name in p.free:
        if (role := p.stated_role(name)) not in closed:
            p.assign(name, role)
        elif role not in ("", "label", "gold", "extra") and (p.table.tool or role == "ignore"):
            p.assign(name, "ignore", p.table.stated[name].reason)


def _propose_work(p: Proposal) -> None:
    """Propose the roles in a table of tasks, gold or labels."""
    reserve_named_answers(p)
    if p.holds in (None, "labels") and p.layout in (None, "long"):
        find_numbered(p)
    if p.layout != "workers-in-rows" or not p.table.tool:
        _recognise_task(p)
    p.holds = p.holds or what_it_holds(p)
    if p.holds == "labels" or p.layout == "workers-in-rows":
        try:
            propose_labels(p)
        except FormatError as error:
            is_open = not (p.told or p.given or p.reserved or p.table.tool)
            if is_open and len(set(p.task_of_rows())) == len(p.table.rows):
                error.ways = {**error.ways, **AS_TASKS}
            raise
    elif p.holds == "gold":
        propose_gold(p)
    else:
        take_question_gold(p)
        _propose_task_list(p)
    if p.options.answer_columns and not any(c.question for c in p.columns.values()):
        raise p.refusal(
            "Columns of answers to several questions need a row for each worker and task, or a "
            "file of gold. They can't be in a list of tasks, or each be a worker or a task.",
            see=["answer_columns"],
        )
    if p.table.tool not in ("", label_studio.TOOL) and not (p.content or p.shown):
        inputs = [n for n in p.unexplained if p.stated_role(n) in ("", "extra") and not p.varies(n)]
        if len(inputs) == 1 and p.holds != "changes":
            p.require("text", inputs)


def _recognise_task(p: Proposal) -> None:
    """Assign the columns that name or describe the task."""
    asked, headers = p.context.asked or (), {name.casefold(): name for name in p.free}
    # A project of one question takes plain "choices". Some public sets have a "choices.label" that
    # holds only the options' letters, which must not be mistaken for the choices of its "label".
    for question in asked if len(asked) > 1 else ():
        if name := headers.get(f"choices.{question.name}".casefold()):
            p.assign(name, "choices", question=question.name)
    recognise_gold(p)
    if not (p.table.tool or p.key):
        p.recognise("task")
    p.recognise(*CONTENT_ROLES)
    if not any(c.role == "choices" and not c.question for c in p.columns.values()):
        for name in p.candidates("choices")[:1]:
            p.assign(name, "choices")
    # A column headed "video" often holds a title, an id or a web page, instead of a video file.
    links = [link for name in p.having("video") for link in p.table.sample(name)]
    paths = (link.lower().partition("?")[0] for link in links)
    if not all(path.endswith(SUFFIXES) or (len(p.content) == 1 and "/" in path) for path in paths):
        p.release("video")


def _propose_task_list(p: Proposal) -> None:
    if p.holds == "changes":
        p.require("task", p.candidates("task") or p.unexplained)
        return
    answers = [] if p.table.tool else p.candidates("label")
    if answers and not p.having("gold") and any(map(p.table.sample, answers)):
        message = f"{listed(answers)} is kept as an extra."
        p.notes.add("columns", message, p.ways("gold", answers))
    if not (p.content or p.shown or p.table.loose or p.table.tool):
        if ids := [name for name in p.free if name.lower() == "id"]:
            # Beside an id and nothing else, a column headed "task" or "item" is the content.
            p.release("task")
            p.choose("task", ids)
        others = ("priority", *map(normalise, predicted_columns(p)))
        left = [n for n in p.unexplained if role_of(n) != "label" and normalise(n) not in others]
        if left:
            try:
                p.require("text", left)
            except FormatError as error:
                error.cause += " To show several columns, name them in the project's settings."
                if p.context.stored_texts:
                    error.ways = {**error.ways, "They are changes to tasks": {"expect": "changes"}}
                raise
    if not (p.key or p.having("task")) and (p.content or p.shown):
        _point_out_ids(p)
    p.key = p.key or (*p.content, *p.shown)
    if not p.key:
        p.require("task")


def _point_out_ids(p: Proposal) -> None:
    """Offer the columns that could name the tasks, though they may be ids of something else."""
    rows = len(p.table.rows)
    if ids := [n for n in p.free if names_an_id(n) and len(set(p.table.columns[n])) == rows]:
        message = f"The tasks go by their content, and {listed(ids)} is kept as an extra."
        p.notes.add("columns", message, p.ways("task", ids))


def _check_roles(p: Proposal) -> None:
    """Drop the roles that make no sense in such a file, and refuse one that two columns have."""
    is_wide = p.layout in ("tasks-in-rows", "workers-in-rows")
    allowed = {*roles_for(p.holds), *(("label", "worker") if p.layout == "workers-in-rows" else ())}
    slots = defaultdict(list)
    for name, column in list(p.columns.items()):
        role = column.role
        is_named = is_wide and role == "label" and column.question
        if p.layout != "long" and (is_named or role == "tick" or column.number is not None):
            cause = f"{quoted(name)} is mapped in a way that needs one record in each row."
            raise p.refusal(cause, see=["layout"])
        if role not in allowed:
            if name in p.given:
                message = f"A file of {p.holds} has no {role}, so {quoted(name)} is unused."
                p.notes.add("columns", message)
            p.assign(name, "ignore")
        elif role not in _MANY and not (role == "label" and is_wide) and p.layout != "in-order":
            slots[role, column.question, column.number].append(name)
    for (role, *_), names in slots.items():
        if len(names) > 1:
            cause = f"{listed(names)} can't all be the {role}."
            raise p.refusal(cause, p.ways(role, names), option_names([role]))


def _settle_the_rest(p: Proposal) -> None:
    """Keep the columns that describe the task as extras, and ignore the others."""
    repeats_tasks = p.layout in ("long", "lists") and (p.holds == "labels" or p.table.tool)
    for name in p.free:
        title = p.title(name) if name in p.titles or p.stated_role(name) else name
        if p.layout in ("workers-in-rows", "in-order"):
            p.assign(name, "ignore")
        elif p.table.tool and p.stated_role(name) not in ("", "extra"):
            p.assign(name, "ignore", "It is about answers that are not read.")
        elif (repeats_tasks or p.holds == "labels") and is_bookkeeping(p.table.header_of(name)):
            p.assign(name, "ignore", "It describes the row, and not the task.")
        elif repeats_tasks and p.varies(name):
            p.assign(name, "ignore", "It differs between the rows of one task.")
        else:
            cells = (as_whole_number(trim(cell)) for cell in p.table.columns[name] if cell.strip())
            is_priority = normalise(title) == "priority" and not p.having("priority")
            role = "priority" if is_priority and all(map(PRIORITY.fullmatch, cells)) else "extra"
            p.assign(name, role, name="" if title == name else title)
    for name in p.having("ignore"):
        if p.stated_role(name) == "ignore" and (reason := p.table.stated[name].reason):
            p.notes.add("questions", f"{reason}, so {quoted(name)} was left out.")
        elif (
            p.stated_role(name) == "label"
            and single(p, name).has_regions
            and p.holds != "predictions"
        ):
            message = f"{quoted(name)} was left out, with the regions that it marks."
            p.notes.add("questions", message)
