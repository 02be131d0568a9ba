"""Decide what a table holds, and pass it to the reader for that layout."""

from collections.abc import Callable

from ...kinds.spelling import normalise
from ..errors import FormatError, Notes, Ways, listed, quoted
from ..options import Expect, Options
from ..records import Labels
from ..table import Table
from ..vocabulary import FORM_COLUMNS, NAME_PARTS, ROLES, names_a_task, names_a_worker, role_of
from .answer_key import is_key_row, is_key_to, is_wide_key, reshape_key
from .columns import Columns, named_columns
from .draft import Draft
from .exports import argilla, export_columns
from .exports.suggestions import take_suggestions
from .first_row import check_first_row
from .gold_columns import keep_only_gold, take_golds
from .label_marks import recognise_marks
from .lists import refuse_unnamed_lists, refuse_worker_lists, split_lists
from .long import read_long
from .numbered import split_numbered_rows
from .one_hot import combine_one_hot
from .plain_answers import answers_reserved, expand_objects, guess_answers, take_plain_answers
from .predictions import AS_PREDICTIONS, has_content, may_hold_predictions, read_predictions_table
from .question_names import match_name, wanted_names
from .task_list import read_gold, read_tasks
from .wide import read_tasks_in_rows, read_workers_in_rows, sharing_answers

_READERS = {
    "long": read_long,
    "tasks-in-rows": read_tasks_in_rows,
    "workers-in-rows": read_workers_in_rows,
}
_SOURCE_WORKER = "existing labels"


def read_table(table: Table, expect: Expect | None, options: Options, draft: Draft) -> None:
    table.worker = options.source_worker or table.worker
    table.asked, table.shown = draft.asked, draft.shown
    draft.classes |= table.classes
    maybe = expect is None and draft.asked is not None and may_hold_predictions(table, options)
    is_export = table.suggestions or argilla.matches(table)
    if (expect == "predictions" and not is_export) or (maybe and not has_content(table)):
        columns = read_predictions_table(table, options, draft)
        draft.headers, draft.mapping = table.headers, columns.mapping()
        draft.description = table.description
        return
    advice = "If it holds a model's predictions, import it --as predictions."
    try:
        _read_work(table, expect, options, draft)
    except FormatError as error:
        if maybe:
            error.args, error.ways = (f"{error} {advice}",), {**error.ways, **AS_PREDICTIONS}
        raise
    if maybe:
        draft.notes.ask(f"The file was read as tasks. {advice}", AS_PREDICTIONS)


def _read_work(table: Table, expect: Expect | None, options: Options, draft: Draft) -> None:
    """Read tasks, gold or labels, and any predictions that a tool's export has beside them."""
    takes_suggestions = expect in (None, "predictions") and draft.asked is not None
    expect = None if expect == "predictions" else expect
    if expect == "labels" and not table.peek(1):
        draft.headers = table.headers
        return
    if expect is None and not (options.layout or table.worker) and is_wide_key(table):
        expect = "gold"
        draft.notes.add("gold", "The only row has nobody's name, and was read as the answer key.")
    elif (
        expect is None
        and not (options.layout or table.worker)
        and is_key_to(table, draft.questions)
    ):
        expect = "gold"
        draft.notes.add("gold", "The file was read as the test's answer key.")
    if columns := export_columns(table, expect, options, draft.notes):
        columns.recognise_content()
        columns.recognise("choices", "gold")
    else:
        columns = _plain_columns(table, expect, options, draft)
    if options.source_worker:
        columns.roles.pop("worker", None)
    if "task" not in columns.roles and not columns.identity:
        columns.identity = columns.content()
    if columns.layout != "workers-in-rows":
        take_golds(columns, columns.others, expect)
    if columns.answer_columns and not columns.answers:
        raise table.refusal(
            "--answer-columns needs a row for each worker and task, or a file of gold. It can't "
            "be used on a list of tasks, or where each column is a worker or a task."
        )
    expect = expect or _detect_contents(columns, draft)
    if takes_suggestions:
        take_suggestions(columns, draft)
    _read_rows(columns, expect, options, draft)
    draft.headers, draft.mapping = table.headers, columns.mapping()
    draft.description = ", ".join(filter(None, [columns.tool, table.description]))
    draft.embedded |= table.media
    draft.hints |= columns.hints
    if draft.hints:
        draft.align_answers()


def _read_rows(columns: Columns, expect: Expect, options: Options, draft: Draft) -> None:
    if expect != "labels":
        keep_only_gold(columns, expect)
    if expect == "labels":
        _READERS[columns.layout or _layout(columns)](columns, draft)
    elif columns.tool and columns.layout and not options.layout:
        # A survey's tasks are its columns, even when only the tasks or the gold are wanted.
        _READERS[columns.layout](columns, draft)
        draft.labels = Labels()
    elif expect == "gold":
        read_gold(columns, draft)
    else:
        read_tasks(columns, draft)


def _plain_columns(table: Table, expect: Expect | None, options: Options, draft: Draft) -> Columns:
    """Assign the columns of a table that no known tool wrote."""
    may_hold_labels = expect in ("labels", None)
    if expect == "labels" and len(table.headers) == 1 and not options.layout:
        raise table.refusal(
            "The file has one column, so it can't hold labels. If something other than a comma, "
            "tab, semicolon or bar is between its cells, give that with --delimiter."
        )
    check_first_row(table, expect, options, draft.notes)
    expand_objects(table, draft.notes)
    wanted = wanted_names(table, options.answer_entries())
    if expect == "gold" and not any(match_name(header, wanted) for header in table.headers):
        reshape_key(table, options, draft)
    if may_hold_labels:
        split_numbered_rows(table, options, draft.notes)
    columns = _recognised(table, expect, options, draft.notes)
    if may_hold_labels and options.layout in (None, "long"):
        return _with_labels(columns, expect, options, draft)
    return columns


def _with_labels(
    columns: Columns, expect: Expect | None, options: Options, draft: Draft
) -> Columns:
    """Look for labels that are in lists, in check-box columns, or under several headers."""
    table = columns.table
    if columns.answers and "label" not in columns.given:
        refuse_worker_lists(columns)
        return columns
    if columns.answers:  # A list of workers is paired with the one column that the user chose.
        [columns.roles["label"]] = columns.answers.values()
        split_lists(columns, draft.notes)
        del columns.roles["label"]
        return columns
    split_lists(columns, draft.notes)
    roles = columns.roles
    if "worker" not in roles and (expect or table.worker or "label" in roles) and not draft.is_raw:
        refuse_unnamed_lists(columns)
    has_task = columns.content() or ("task" in roles and not columns.has_vague_id())
    is_long = has_task and ("worker" in roles or table.worker)
    if is_long and "label" not in roles and combine_one_hot(columns, draft.notes):
        return _recognised(table, expect, options, draft.notes)
    if "label" not in roles and guess_answers(columns, expect, draft.notes):
        refuse_worker_lists(columns)
    return columns


def _recognised(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    columns = named_columns(table, options)
    with answers_reserved(columns):
        _recognise_key(columns, expect)
        columns.recognise("task")
        columns.recognise_content()
        columns.recognise("choices", "gold")
        if expect in ("labels", None) and not options.source_worker:
            columns.recognise("worker")
            recognise_marks(columns)
    if take_plain_answers(columns, expect, notes):
        columns.recognise("seconds")
        return columns
    if expect != "tasks" and (stated := table.roles.get("label")) in columns.others:
        columns.choose("label", [columns.others[stated]])
    if expect in ("labels", None) and options.layout in (None, "long"):
        columns.recognise("label", "seconds")
    return columns


def _recognise_key(columns: Columns, expect: Expect | None) -> None:
    """Decide whether a column with a header such as "key" holds gold.

    It usually holds ids, but when it follows a test's questions it holds their right answers.
    """
    table, roles = columns.table, list(map(role_of, columns.table.headers))
    if expect == "gold" and "gold" not in roles:
        # In an answer key, these headers win over one such as "category", which could hold labels
        # in another file.
        named = [
            at
            for name, at in columns.others.items()
            if at and is_key_row([name]) and roles[at] != "label"
        ]
        plain = any(normalise(header) in ROLES["label"][0] for header in table.headers)
        columns.choose("gold", [] if plain else named[:1])
    at = next((at for name, at in columns.others.items() if normalise(name) == "key"), 0)
    if not at or {"gold", "label", "worker"} & set(roles):
        return
    keys = table.sample(at)
    answers = {cell for _, cells in table.peek() for cell in cells[at + 1 :]}
    if expect == "gold" or len(set(keys)) < len(keys) or (keys and answers.issuperset(keys)):
        columns.choose("gold", [at])


def _detect_contents(columns: Columns, draft: Draft) -> Expect:
    roles, table = columns.roles, columns.table
    if columns.layout or table.worker or ("worker" in roles and not columns.has_bare_name()):
        return "labels"
    if columns.answers:
        return "labels" if "worker" in roles else _contents_of_answer_columns(columns)
    if _is_answer_sheet(columns):
        return "labels"
    if "label" in roles:
        return "labels" if "worker" in roles else _contents_without_workers(columns, draft)
    if columns.tool or not (_is_form(columns) or len(sharing_answers(columns)) > 1):
        return "tasks"
    if columns.content() and not _mostly(names_a_worker, columns):
        raise table.refusal(
            "The other columns may be workers' labels or details of the tasks. "
            "Give --layout tasks-in-rows for the first, or import the file --as tasks.",
            {
                "Each column is a worker": {"layout": "tasks-in-rows"},
                "They are details of the tasks": {"expect": "tasks"},
            },
        )
    return "labels"


def _contents_of_answer_columns(columns: Columns) -> Expect:
    """Decide what a table holds when it has columns for named questions, but none for workers.

    It holds tasks if those columns are empty. Otherwise FormatError asks the user.
    """
    table, positions = columns.table, columns.answers.values()
    if not any(cells[at].strip() for _, cells in table.load() for at in positions):
        return "tasks"
    raise table.refusal(
        f"{listed(table.headers[at] for at in positions)} may hold gold, or existing labels to "
        "check. Import the file --as gold for the first, or give --source-worker NAME for the "
        "second. If a column names their workers, give --worker-column.",
        {
            "They are gold": {"expect": "gold"},
            "They are existing labels to check": {
                "expect": "labels",
                "source_worker": _SOURCE_WORKER,
            },
        },
    )


def _contents_without_workers(columns: Columns, draft: Draft) -> Expect:
    """Decide what a table holds when it has a column of labels, but none for workers."""
    table, label = columns.table, columns.roles["label"]
    content = columns.content() or any(name in draft.shown for name in columns.others)
    if content and not any(cells[label].strip() for _, cells in table.load()):
        return "tasks"
    header = table.headers[label]
    as_tasks = content or "task" not in columns.roles
    ways: Ways = {
        "They are gold": {"expect": "tasks" if as_tasks else "gold", "gold_column": header},
        "They are existing labels to check": {"expect": "labels", "source_worker": _SOURCE_WORKER},
    }
    if columns.unexplained() or (columns.content() and "gold" not in columns.roles):
        workers = " If a column names their workers, give --worker-column."
        raise table.refusal(
            f"{quoted(header)} may hold gold, or existing labels to check. Give --gold-column "
            f"{quoted(header)} for the first, or --source-worker NAME for the second."
            + (workers if columns.unexplained() else ""),
            ways,
        )
    if "gold" not in columns.roles:
        advice = "If it holds existing labels to check, give --source-worker NAME."
        draft.notes.ask(f"{quoted(header)} was read as gold. {advice}", ways)
    return "tasks" if columns.content() else "gold"


def _layout(columns: Columns) -> str:
    roles = columns.roles
    if columns.answers:
        return "long"
    if _is_answer_sheet(columns):
        return "workers-in-rows"
    if columns.tool or columns.table.worker or "label" in roles or len(columns.unexplained()) < 2:
        return "long"
    has_task = bool(columns.content()) or ("task" in roles and not columns.has_vague_id())
    if "worker" in roles and (has_task or ("task" in roles and not _is_form(columns))):
        return "long"
    if has_task:
        return "tasks-in-rows"
    if "worker" in roles and not columns.has_bare_name():
        return "workers-in-rows"
    if _mostly(names_a_worker, columns):
        return "tasks-in-rows"
    if _is_form(columns) or _mostly(names_a_task, columns):
        return "workers-in-rows"
    raise columns.table.refusal(
        "The headers don't say what a row is. For one label in each row, give --task-column, "
        "--worker-column and --label-column. For a column for each worker, give --layout "
        "tasks-in-rows; for a column for each task, --layout workers-in-rows.",
        {
            "Each column is a worker": {"layout": "tasks-in-rows"},
            "Each column is a task": {"layout": "workers-in-rows"},
        },
    )


def _is_answer_sheet(columns: Columns) -> bool:
    """Return whether each row is a person.

    The signs are a row for the answer key, or a column for the school class beside the questions.
    """
    table, label = columns.table, columns.roles.get("label")
    has_task = columns.content() or ("task" in columns.roles and not columns.has_vague_id())
    if columns.tool or table.worker or has_task or len(columns.unexplained()) < 2:
        return False
    if label is None:
        names = [0, *(at for at, h in enumerate(table.headers) if normalise(h) in NAME_PARTS)]
        return any(is_key_row([cells[at] for at in names]) for _, cells in table.peek())
    is_class = "label" not in columns.given and normalise(table.headers[label]) == "class"
    return is_class and sum(map(names_a_task, columns.others)) > 1


def _mostly(test: Callable[[str], bool], columns: Columns) -> bool:
    names = columns.unexplained()
    return 2 * sum(map(test, names)) > len(names)


def _is_form(columns: Columns) -> bool:
    stamped = any(normalise(header) in FORM_COLUMNS for header in columns.table.headers[:3])
    return stamped and not columns.content()
