"""Choose the answers that are read, and decide which question each of them answers."""

import csv
import io
from collections.abc import Sequence

from ...kinds import KINDS
from ...kinds.spelling import normalise
from ..cells import parse_answer
from ..errors import listed, quoted
from ..options import mapping_way
from ..records import QuestionRecord
from ..table import PICKED
from ..vocabulary import HEADERS, match_name, question_in
from .candidates import (
    Answer,
    is_remark,
    is_sparse,
    label_ways,
    likely_answers,
    may_answer,
    own_answers,
    possible_answers,
    single,
)
from .proposal import Proposal

# In crowdqa's own export of labels, these columns are neither answers nor details of the task.
_OWN_COLUMNS = ("label", "price", "excluded", "guidelines", "assisted")


def reserve_named_answers(p: Proposal) -> None:
    """Keep the columns that the user listed as answers from getting any other role."""
    if p.options.answer_columns and p.context.asked is None:
        cause = "Only an import into a project reads several questions. Choose one."
        raise p.refusal(cause, see=["label_column"])
    for entry in p.options.answer_entries():
        if answer := _named(p, entry, [single(p, name) for name in p.free]):
            p.reserved.add(answer.column)


def find_answers(p: Proposal, among: Sequence[str] = ()) -> None:
    """Assign the columns of answers, if there are any. `among` limits them to those columns."""
    given = p.having("label", "tick")
    if wanted := p.options.label_column:
        pool = [single(p, name) for name in given] or possible_answers(p)
        answer = pool[0] if given else _named(p, wanted.removesuffix(".responses"), pool)
        if not answer:
            raise p.unknown(wanted, "label", "label_column")
        _take(p, answer, _question_for(p, answer))
    elif given:
        _follow_mapping(p, given)
    else:
        pool = [single(p, name) for name in among] or possible_answers(p)
        usual, optional = (pool, []) if among else likely_answers(p, pool)
        if p.options.answer_columns:
            _take_each(p, _listed_answers(p, pool), usual)
        else:
            _take_likely(p, pool, usual, optional)
    if own_answers(p):
        for name in set(p.free) & set(_OWN_COLUMNS):
            p.assign(name, "ignore")


def _follow_mapping(p: Proposal, given: list[str]) -> None:
    """Keep a mapping's answers. Where only one question is read, they must all be for that."""
    answers = {}
    for name in given:
        column = p.columns[name]
        answer = single(p, name)
        if column.role == "tick":
            answer = Answer(column.question or "label", name, boxes=((name, ""),))
        answers[column.question] = answer
        if p.context.asked is None:
            p.change(name, question="", kind="")
        p.called_in_file[column.question or answer.name] = p.columns[name].question
    if p.context.asked is None and len(answers) > 1:
        cause = f"The mapping has the questions {listed(answers)}, but only one is read here."
        raise p.refusal(cause, label_ways(p, list(answers.values())))


def _question_for(p: Proposal, answer: Answer) -> str:
    """Return the project's question that a lone answer is named after, or "" for the main one."""
    question = p.context.question(answer.name)
    return question.name if question and question is not p.context.main else ""


def _take_likely(
    p: Proposal, pool: list[Answer], usual: list[Answer], optional: list[Answer]
) -> None:
    main, asked, is_own = p.context.main, p.context.asked, bool(own_answers(p))
    matched = [answer for answer in pool if match_name(answer.name, p.context.names)]
    if matched and not (p.table.tool or is_own):
        # A column headed "label" beside other questions' answers the main one.
        has_main = any(p.context.question(answer.name) is main for answer in matched)
        is_plain = len(usual) == 1 and normalise(usual[0].name) in HEADERS["label"][0]
        usual = usual if is_plain and not has_main else []
    if len(usual) > 1 and (asked is None or (p.layout == "lists" and not matched)):
        cause = f"Any of {listed(answer.name for answer in usual)} could be the label column."
        raise p.refusal(cause, label_ways(p, usual))
    wanted = {*matched, *usual, *(optional if len(usual) > 1 and not matched else ())}
    chosen = [answer for answer in pool if answer in wanted]
    if len(chosen) == 1 and not _question_for(p, only := chosen[0]):
        is_other = not (only.could_be_a_label or only.fits(main))
        if is_other and asked is None:
            cause = f"The answers in {quoted(only.name)} are of the kind {only.kind}."
            if only.has_regions:
                raise p.refusal(f"{cause} Give --kind {only.kind}.")
            raise p.refusal(cause, label_ways(p, chosen))
        is_new = is_own and (p.context.names or not asked) and only.name != main.name
        if not (is_other or is_new or _needs_own_question(p, only)):
            if not (matched or p.table.tool or is_own or only.boxes or p.layout == "lists"):
                _note_if_unheaded(p, only)
            _take(p, only, "")
            return
    _take_each(p, chosen, usual)
    is_clear = is_own or (len(chosen) == 1 and chosen[0].has_regions)
    if not is_clear and any(not p.context.question(answer.name) for answer in chosen):
        message = f"The file was read as answers to {listed(answer.name for answer in chosen)}."
        p.notes.add("open questions", message, label_ways(p, usual), ["answer_columns"])


def _needs_own_question(p: Proposal, answer: Answer) -> bool:
    """Return whether these are a tool's lists of several picks, for a project with no choices."""
    if p.context.asked is None or p.context.main.choices:
        return False
    cells = set(p.table.columns[answer.column]) if answer.kind == PICKED else ()
    return any(isinstance(picks := parse_answer(cell), list) and picks[1:] for cell in cells)


def _note_if_unheaded(p: Proposal, answer: Answer) -> None:
    if answer.column not in p.candidates("label") and not p.stated_role(answer.column):
        message = f"{quoted(answer.name)}, the only column of answers, is the label."
        p.notes.add("columns", message)


def _take_each(p: Proposal, chosen: list[Answer], usual: list[Answer]) -> None:
    """Make each of these the answers to a question of its own."""
    main, taken = p.context.main, dict[str, Answer]()
    questions = [p.context.question(answer.name) for answer in chosen]
    is_main_open = p.context.asked and main not in questions and not own_answers(p)
    for answer, question in zip(chosen, questions, strict=True):
        is_label = [one.column for one in usual] == [answer.column] and answer.fits(main)
        if is_main_open and is_label and not (question or _needs_own_question(p, answer)):
            question = main
            p.notes.add("columns", f"{quoted(answer.name)} was read as {quoted(main.name)}.")
        name = question.name if question else answer.name
        if answer.has_regions and not (question and answer.fits(question)):
            name, question = _for_regions(p, answer, chosen)
        if answer.has_regions and name != answer.name and not (is_label and question is main):
            p.notes.add("columns", f"{quoted(answer.name)} was read as the question {name!r}.")
        if question and p.options.answer_columns and not answer.fits(question):
            raise p.refusal(
                f"{quoted(answer.name)} is given the kind {answer.kind}, but the project's "
                f"{quoted(name)} has the kind {question.kind}. Leave out the kind.",
                see=["answer_columns"],
            )
        if (twin := taken.setdefault(name, answer)) is not answer:
            cause = f"{listed([twin.column, answer.column])} both answer {quoted(name)}."
            raise p.refusal(cause, label_ways(p, [twin, answer]), ["answer_columns"])
    for name, answer in taken.items():
        _take(p, answer, name)


def _for_regions(
    p: Proposal, answer: Answer, chosen: list[Answer]
) -> tuple[str, QuestionRecord | None]:
    """Return the name and any stored question for regions that name none of their kind."""
    is_alone = sum(other.kind == answer.kind for other in chosen) == 1
    is_named = own_answers(p) or p.options.answer_columns
    if is_alone and not is_named and (question := p.question_of_kind(answer.column, answer.kind)):
        return question.name, question
    # Tools call their regions "label", and so a project may call quite another question.
    name = answer.kind if p.context.question(answer.name) else answer.name
    return name, p.context.question(name)


def _take(p: Proposal, answer: Answer, question: str) -> None:
    p.called_in_file[answer.name] = question
    kind = answer.kind if question else ""
    missing = p.table.stated[answer.column].missing if p.stated_role(answer.column) else ()
    p.assign(answer.column, "label", question=question, kind=kind, missing=missing)
    if missing:
        message = (
            f"A row whose {quoted(answer.name)} is empty was taken for one that nobody reached."
        )
        way = mapping_way({answer.column: {"role": "label", "question": question, "kind": kind}})
        p.notes.add("gaps", message, {"It says that there is nothing to mark": way})
    for column, choice in answer.boxes:
        p.assign(column, "tick", question=question, kind=kind, name=choice)
    if choices := listed((choice for _, choice in answer.boxes), 10):
        message = f"The columns for {choices} were read as the choices of {quoted(answer.name)}."
        p.notes.add("columns", message)


def _named(p: Proposal, entry: str, pool: list[Answer]) -> Answer | None:
    """Return the answer that an option names, with any kind that follows a colon.

    Headers may contain colons too, so the whole entry is tried as a header first.
    """
    start, _, kind = (part.strip() for part in entry.rpartition(":"))
    names = {answer.name: answer for answer in pool}
    for name, given in [(entry, ""), *([(start, kind.lower())] if kind.lower() in KINDS else [])]:
        found = names.get(match_name(question_in(name), names) or "")
        if (column := p.find(name)) and column not in p.columns:
            found = single(p, column)
        if found:
            return found._replace(kind=given or found.kind)
    return None


def _listed_answers(p: Proposal, pool: list[Answer]) -> list[Answer]:
    found: dict[str, Answer] = {}
    for entry in p.options.answer_entries():
        if not (answer := _named(p, entry, pool)):
            kinds = f" After a colon, a kind is one of {listed(KINDS)}." if ":" in entry else ""
            cause = f"{quoted(entry)} does not name one column that can hold answers.{kinds}"
            raise p.refusal(cause, see=["answer_columns"])
        if found.setdefault(answer.column, answer) is not answer:
            raise p.refusal(f"{quoted(answer.name)} is named twice.", see=["answer_columns"])
    return list(found.values())


def offer_further_answers(p: Proposal) -> None:
    """Add a note about columns that seem to hold answers but were not read."""
    taken = p.having("label", "tick")
    if p.context.asked is None or p.options.answer_columns or p.given.intersection(taken):
        return
    left = [
        answer
        for answer in possible_answers(p)
        if answer.column not in _OWN_COLUMNS[1:] and set(p.table.sample(answer.column)) - {"[]"}
        if p.stated_role(answer.column)
        or is_remark(answer)
        or (may_answer(p, answer) and (p.varies(answer.column) or is_sparse(p, answer)))
    ]
    if left:
        ticked = {p.columns[name].question for name in p.having("tick")}
        read = [name for name, question in p.called_in_file.items() if question in ticked]
        read += [p.called(name) for name in p.having("label")]
        csv.writer(entries := io.StringIO()).writerow([*read, *(a.called(p) for a in left)])
        p.notes.add(
            "open questions",
            f"{listed(a.name for a in left)} may hold further answers, which were not read.",
            {"Read each as a question": {"answer_columns": entries.getvalue().rstrip("\r\n")}},
        )
