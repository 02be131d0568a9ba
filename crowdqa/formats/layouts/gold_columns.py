"""Find the columns that hold gold for a named question."""

import re

from ..errors import listed, quoted
from ..options import Expect
from ..vocabulary import role_of
from .columns import Columns
from .question_names import has_default_question, match_name

_GOLD = re.compile(
    r"(?:input[.:])?(?:(?:gold|golden|ground_truth)[._: ]\s*(.+)|(.+)[._ ]gold)", re.IGNORECASE
)
# These are not questions' names. A header such as "is_gold" only flags the gold tasks.
_NO_QUESTIONS = ("is", "has")


def gold_for(header: str) -> str:
    """Return the name of the question that a header offers gold for, or "" if there is none."""
    match = _GOLD.fullmatch(header)
    return (match[1] or match[2]) if match else ""


def take_golds(columns: Columns, pool: dict[str, int], expect: Expect | None) -> None:
    """Assign the columns that hold gold for a question. `pool` maps headers to positions."""
    table, asked = columns.table, columns.table.asked
    if asked is None or columns.no_gold:
        return
    taken = columns.taken()
    offers = {at: name for h, at in pool.items() if at not in taken and (name := gold_for(h))}
    known = [*columns.answers, *(question.name for question in asked)]
    if has_default_question(asked) and not columns.answers:
        known = []
    found = {at: question for at, name in offers.items() if (question := match_name(name, known))}
    found |= _gold_for_new_questions(
        columns, {at: n for at, n in offers.items() if at not in found}, expect
    )
    # A header such as "gold_label" may already have been recognised as plain gold.
    header = table.headers[columns.roles["gold"]] if "gold" in columns.roles else ""
    if (found or columns.answers) and (question := match_name(gold_for(header), known)):
        found[columns.roles.pop("gold")] = question
    is_main = bool(asked) and list(found.values()) == [asked[0].name]
    if is_main and "label" in columns.roles and "gold" not in columns.roles:
        columns.assign("gold", *found)
        return
    for at, name in sorted(found.items()):
        if name in columns.golds:
            twins = listed([table.headers[columns.golds[name]], table.headers[at]])
            raise table.refusal(
                f"{twins} are both gold for {quoted(name)}. Delete one, or give --no-gold.",
                {"It is not gold": {"no_gold": "true"}},
            )
        columns.golds[name] = at
        columns.hints.setdefault(name, table.kinds.get(table.headers[at], ""))
    columns.set_aside(found)


def _gold_for_new_questions(
    columns: Columns, offers: dict[int, str], expect: Expect | None
) -> dict[int, str]:
    """Return the gold columns that introduce a question of their own.

    A lone column such as "gold_source" doesn't, and stays an extra.
    """
    table, asked = columns.table, columns.table.asked or ()
    headers = table.headers
    offers = {at: name for at, name in offers.items() if name.lower() not in _NO_QUESTIONS}
    dotted = {at: name for at, name in offers.items() if headers[at].lower().startswith("gold.")}
    if "label" in columns.roles and not columns.hints:
        return {}
    if has_default_question(asked) and not columns.answers:
        # A project with one unnamed question takes these columns only if it could not tell which of
        # them is its gold.
        is_toloka = all(headers[at].lower().startswith("golden:") for at in offers)
        undecided = "gold" not in columns.roles and (expect == "gold" or is_toloka)
        return offers if undecided and len(offers) > 1 else {}
    plain = {at: name for at, name in offers.items() if role_of(headers[at]) != "gold"}
    is_key = not columns.answers and (not asked or expect == "gold" or bool(columns.tool))
    return dotted | (plain if is_key and len(offers) > 1 else {})


def keep_only_gold(columns: Columns, expect: Expect) -> None:
    """Drop the answer columns of a table that is not being read for labels.

    If it is being read as an answer key, those columns become the gold.
    """
    has_workers = columns.tool or "worker" in map(role_of, columns.table.headers)
    has_gold = columns.golds or "gold" in columns.roles
    if expect == "gold" and not (has_workers and has_gold):
        columns.golds = columns.answers | columns.golds
    columns.answers = {}
    columns.hints = {name: hint for name, hint in columns.hints.items() if name in columns.golds}
