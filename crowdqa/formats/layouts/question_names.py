"""Work out which question a header, or an entry of --answer-columns, names."""

import re
from collections.abc import Collection, Sequence

from ...kinds import KINDS
from ...kinds.spelling import normalise, trim
from ..errors import listed, quoted
from ..options import is_position
from ..records import QuestionRecord
from ..table import Table
from .columns import Columns

# Tools add a prefix to a question's name, and MTurk's widgets also add a suffix.
_WRAPPED = re.compile(r"answer\.(.+?)(?:\.(?:labels?|on))?|(?:answers\.|output:)(.+)", re.I | re.S)


def question_name_in(header: str) -> str:
    """Return a header without the prefix and suffix that a tool puts around a question's name."""
    match = _WRAPPED.fullmatch(header)
    return trim(match[1] or match[2]) if match else header


def name_at(table: Table, at: int) -> str:
    return question_name_in(table.headers[at]) or f"column {at + 1}"


def match_name(name: str, names: Collection[str]) -> str | None:
    """Return the one of `names` that matches `name`, ignoring case and punctuation, or None."""
    if name in names:
        return name
    found = [other for other in names if normalise(other) == normalise(name) != ""]
    return found[0] if len(found) == 1 else None


def question_for(name: str, asked: Sequence[QuestionRecord]) -> QuestionRecord | None:
    questions = {question.name: question for question in asked}
    return questions.get(match_name(name, questions) or "")


def has_default_question(asked: Sequence[QuestionRecord]) -> bool:
    """Return whether the project has only the default question, a single choice called "label".

    No header is then looked for by that question's name.
    """
    return [(question.name, question.kind) for question in asked] == [("label", "choice")]


def wanted_names(table: Table, entries: Sequence[str]) -> list[str]:
    """Return the questions to look for, from --answer-columns or else from the project."""
    if entries:
        return [question_name_in(_without_kind(entry)[0]) for entry in entries]
    asked = table.asked or ()
    return [] if has_default_question(asked) else [question.name for question in asked]


def find_entry(table: Table, entry: str, pool: Collection[int]) -> tuple[int, str] | None:
    """Return the column that an entry names, and the kind that follows its colon, if any.

    Headers may contain colons too, so the whole entry is tried as a header first.
    """
    for name, kind in ((entry, ""), _without_kind(entry)):
        for form in (str, normalise):
            found = [
                at
                for at in pool
                if form(name) and form(name) in (form(table.headers[at]), form(name_at(table, at)))
            ]
            if len(found) == 1:
                return found[0], kind
        if is_position(name) and int(name) - 1 in pool:
            return int(name) - 1, kind
    return None


def named_answers(columns: Columns, pool: Collection[int]) -> dict[int, str]:
    """Return the columns that --answer-columns names, each with its kind or ""."""
    table, named = columns.table, {}
    for entry in columns.answer_columns:
        if not (found := find_entry(table, entry, pool)):
            kinds = f" After a colon, a kind is one of {listed(KINDS)}." if ":" in entry else ""
            raise table.refusal(
                f"--answer-columns has {quoted(entry)}, which does not name one column that can "
                f"hold answers.{kinds}"
            )
        if found[0] in named:
            raise table.refusal(f"--answer-columns names {quoted(table.headers[found[0]])} twice.")
        named[found[0]] = found[1]
    return named


def as_entries(table: Table, positions: Sequence[int]) -> str:
    """Return the value of --answer-columns that would name these columns."""
    headers = table.headers
    names = [
        headers[at] if headers[at] and headers.count(headers[at]) == 1 else str(at + 1)
        for at in positions
    ]
    return ",".join('"' + n.replace('"', '""') + '"' if {",", '"'} & set(n) else n for n in names)


def _without_kind(entry: str) -> tuple[str, str]:
    name, _, kind = entry.rpartition(":")
    kind = kind.strip().lower()
    return (name.strip(), kind) if name and kind in KINDS else (entry, "")
