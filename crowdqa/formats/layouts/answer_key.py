"""Read a test's answer key, in the various shapes in which teachers keep one."""

import re
from collections import Counter
from collections.abc import Sequence

from ...kinds.spelling import folded, normalise, trim
from ..errors import FormatError, listed, quoted
from ..options import Options
from ..table import Row, Table
from ..vocabulary import KEY_NAMES, is_bookkeeping, names_a_task, role_of
from .columns import Columns
from .draft import Draft

_NUMBERED_LINE = re.compile(r"(\w*[0-9]+)(?:[.):=-]\s+|[.):=-](?=[^\W\d])|\s+)(?:[-=:]\s+)?(\S.*)")


def is_key_row(cells: Sequence[str]) -> bool:
    """Return whether these cells, which would usually name a person, mark the row as the key."""
    return any(normalise(cell.partition("(")[0]) in KEY_NAMES for cell in cells)


def is_wide_key(table: Table) -> bool:
    """Return whether the table is one row of answers under questions' names, and names nobody."""
    return (
        len(table.peek(2)) == 1 and len(table.headers) > 1 and all(map(names_a_task, table.headers))
    )


def is_key_to(table: Table, questions: Sequence[str]) -> bool:
    """Return whether the table can only be the key of a test that has these questions."""
    firsts = [trim(cells[0]) for _, cells in table.peek()]
    if not (questions and firsts):
        return False
    if len(table.headers) == 1:
        return all(len(cell) == 1 for cell in firsts) and len(questions) - len(table.load()) in (
            0,
            1,
        )
    return (
        len(table.headers) == 2 and is_key_row(table.headers[1:]) and set(firsts) <= set(questions)
    )


def reshape_key(table: Table, options: Options, draft: Draft) -> None:
    """Reshape a key that is a single row or column, so that it has a row for each question."""
    if options.task_column:
        return
    remarks = [at for at, header in enumerate(table.headers) if is_bookkeeping(header)]
    if len(remarks) == len(table.headers) - 1 and 0 not in remarks and is_key_row(table.headers):
        table.replace_columns(remarks, [{}] * len(table.load()))
    if len(table.headers) == 1 or (table.header_row and not table.peek(1)):
        rows = _from_sequence(table, draft)
    else:
        rows = [] if options.gold_column else _from_row(table, draft)
    if rows:
        table.headers, table.rows = ["task", options.gold_column or "gold"], rows
        table.header_row, table.headless = 0, False


def _from_row(table: Table, draft: Draft) -> list[Row]:
    known = set(draft.questions)
    asked = [
        at
        for at, header in enumerate(table.headers)
        if header in known or names_a_task(header) or header.isdigit()
    ]
    others = [h for at, h in enumerate(table.headers) if at not in asked and not is_bookkeeping(h)]
    if len(asked) <= len(others) or len(asked) < 2 or "gold" in map(role_of, others):
        return []
    rows = table.load()
    if len(rows) > 1:
        beside = [at for at in range(len(table.headers)) if at not in asked]
        rows = [row for row in rows if is_key_row([row[1][at] for at in beside])]
    return [(row, [table.headers[at], cells[at]]) for row, cells in rows for at in asked]


def _from_sequence(table: Table, draft: Draft) -> list[Row]:
    """Read a key that lists its answers in the order of the questions, or as lines like "1. B"."""
    answers = [(row, trim(cell)) for row, cells in table.load() for cell in cells]
    first = [(table.header_row, cell) for cell in table.headers] if table.header_row else []
    if first and not answers and any(role_of(h) or names_a_task(h) for h in table.headers[1:]):
        return []  # The table is only a header.
    if len(first) == 2 and first[0][1] in draft.questions:
        return [(table.header_row, table.headers)]
    if first and answers and not _is_like(first[0][1], [answer for _, answer in answers]):
        first = []
    answers = first + answers
    if answers and (is_key_row([answers[0][1]]) or role_of(answers[0][1])):
        del answers[0]
    lines = [(row, match) for row, answer in answers if (match := _NUMBERED_LINE.fullmatch(answer))]
    if lines and len(lines) == len(answers) == len({match[1] for _, match in lines}):
        return [(row, [match[1], match[2]]) for row, match in lines]
    # All the answers are in one cell, such as "BDA" or "B D A".
    if len(answers) == 1 and len(draft.questions) > 1:
        [(row, line)] = answers
        parts = list(line) if re.fullmatch("[A-Z]+|[0-9]+", line) else re.split(r"[\s,;]+", line)
        answers = [(row, part) for part in parts]
    return _in_order(answers, draft) if answers else []


def _is_like(first: str, answers: list[str]) -> bool:
    return len(first) <= max(map(len, answers)) or bool(_NUMBERED_LINE.fullmatch(first))


def _in_order(answers: list[tuple[int, str]], draft: Draft) -> list[Row]:
    if len(answers) != len(draft.questions):
        count = f", but there are {len(draft.questions)} questions" if draft.questions else ""
        raise FormatError(
            f"The file has {len(answers)} answers with no task beside them{count}. "
            "Add a column headed 'task' that says which each is for."
        )
    pairs = list(zip(draft.questions, answers, strict=True))
    examples = ", ".join(f"{quoted(key)} is {quoted(answer)}" for key, (_, answer) in pairs[:3])
    draft.notes.add("columns", f"The answers were taken in the order of the questions: {examples}.")
    return [(row, [key, answer]) for key, (row, answer) in pairs]


def find_questions(columns: Columns, draft: Draft) -> None:
    """Find the column that names a key's questions from its cells, if no header identifies it."""
    if columns.tool or "task" in columns.roles:
        return
    table, known = columns.table, set(map(folded, draft.questions))
    if any(folded(cell) in known for at in columns.identity for cell in table.sample(at)):
        return
    samples = {at: table.sample(at) for at in columns.others.values()}
    distinct = {at: cells for at, cells in samples.items() if 0 < len(set(cells)) == len(cells)}
    found = [
        at
        for at, cells in distinct.items()
        if 2 * len(known.intersection(map(folded, cells))) > len(cells)
    ]
    # If no column holds the questions' names, the first column may hold their numbers.
    numbers = set(map(_number, distinct.get(0, [""])))
    if "" not in numbers and (not columns.identity or numbers <= set(map(_number, known))):
        found.append(0)
    if found:
        columns.assign("task", min(found))
        columns.identity = []
        draft.notes.add("columns", f"{quoted(table.headers[min(found)])} was read as the task.")


def match_questions(draft: Draft) -> None:
    """Rename a key's tasks to match the test's questions, such as 1 or q1 to Q1."""
    known = set(draft.questions)
    for form in (folded, _number):
        forms = Counter(map(form, known))
        names = {form(key): key for key in known if form(key) and forms[form(key)] == 1}
        renames = {key: names[form(key)] for key in draft.tasks if form(key) in names}
        whole = len(set(renames.values())) == len(draft.tasks)
        if whole and any(key not in known for key in renames):
            for task in draft.tasks.values():
                task.key, task.text = renames[task.key], "" if task.text == task.key else task.text
            draft.tasks = {task.key: task for task in draft.tasks.values()}
            message = f"The tasks {listed(renames, 3)} were read as {listed(renames.values(), 3)}."
            draft.notes.add("task spellings", message)
            return


def _number(key: str) -> str:
    match = re.fullmatch(r"(?:q|question|item|no)?\W*0*([0-9]+)\W?", folded(key))
    return match[1] if match else ""
