"""Propose the roles in a table of models' predictions.

A row holds a task, a model, and either a label with an optional confidence, or the probability of
each choice.
"""

import re
from collections.abc import Sequence

from ...kinds.spelling import match_choice, normalise, trim
from ..cells import count_ticks, parse_share, region_kind_of
from ..errors import Way, listed
from ..mapping import CONTENT_ROLES
from ..table import FILE_NAME, SAMPLE_ROWS
from ..tools.model_outputs import scores_in
from ..vocabulary import role_of
from .kinds import name_regions
from .proposal import Proposal

# Each role's headers are listed from the best match to the worst.
_HEADERS = {
    "model": "model modelname modelversion modelid source predictor classifier system agent",
    "label": "prediction predictedlabel predicted predlabel pred predictedclass ypred",
    "confidence": "confidence conf probability prob proba score",
    "probabilities": "probabilities probs posterior",
}
_MODELS = _HEADERS["model"].split()[:4]  # The others may well mean something else.
_PROBABILITY_OF = re.compile(r"(?:p|probs?|proba|probability|probabilities|score)[ _.:(]+(.+?)\)?")
_CONFIDENCE = re.compile("conf|prob|score|certain", re.IGNORECASE)
_MOST_QUESTIONS = 50
AS_PREDICTIONS: dict[str, Way] = {"They are a model's predictions": {"expect": "predictions"}}


def predicted_columns(p: Proposal) -> list[str]:
    """Return the columns that look like predictions, if a project can take those."""
    named = [*_HEADERS["label"].split(), "probabilities", "probs"]
    found = [n for n in p.free if normalise(n) in named or _holds_scores(p, n)]
    return found if p.context.asked is not None else []


def may_hold_predictions(p: Proposal, answers: list[str]) -> bool:
    """Return whether a table seems to have a model's answers to tasks that the project has."""
    has_models = p.context.asked is not None and any(normalise(n) in _MODELS for n in p.free)
    stored, ids = p.context.stored_texts, map(p.table.sample, p.having("task"))
    is_said = predicted_columns(p) or (answers and has_models and not p.content)
    return bool(is_said and stored and any(map(stored, ids)))


def _holds_scores(p: Proposal, name: str) -> bool:
    """Return whether a column holds a Hugging Face pipeline's labels and scores."""
    cells = p.table.sample(name)
    return bool(cells) and all(map(scores_in, cells))


def holds_predictions(p: Proposal) -> bool:
    """Return whether the table can only hold predictions.

    Beside tasks' content, a column of models may just say which model wrote each task's text.
    """
    if p.having("model", "confidence", "probability", "probabilities"):
        return True
    roles = {role_of(name) for name in p.table.columns if normalise(name) != "question"}
    is_other = p.table.tool or p.options.layout or p.options.answer_columns or p.shown
    if is_other or p.context.asked is None or p.given or roles & {"worker", "gold"}:
        return False
    if roles & set(CONTENT_ROLES):
        is_output = p.table.is_model_output or any(_holds_scores(p, name) for name in p.free)
        return is_output and "label" not in roles
    shares = [name for name in p.free if _holds_probabilities(p, name)]
    if set(map(normalise, p.free)).isdisjoint(_MODELS):
        choices = p.context.main.choices
        by_choice = [n for n in shares if match_choice(n, choices) or _is_prefixed(n, choices)]
        are_ticks = count_ticks(p.table.columns[name] for name in by_choice)
        is_named = predicted_columns(p) or (len(by_choice) > 1 and not are_ticks)
        return bool(is_named) and "label" not in roles
    return not p.options.source_worker and bool(
        "label" in roles or predicted_columns(p) or len(shares) > 1
    )


def _is_prefixed(name: str, choices: Sequence[str]) -> bool:
    """Return whether a header is like "p_spam", where spam is one of the choices."""
    prefixed = _PROBABILITY_OF.fullmatch(name.lower())
    return bool(prefixed and match_choice(prefixed[1], choices))


def propose_predictions(p: Proposal) -> None:
    asked, is_one_model = p.context.asked or (), bool(p.options.source_worker)
    choices = [choice for question in asked for choice in question.choices]
    for name in p.having("worker"):  # The option that names the workers' column names the models'.
        p.change(name, role="model")
    p.choose("probabilities", [name for name in p.free if _holds_scores(p, name)])
    for role, headers in _HEADERS.items():
        for header in () if role == "model" and is_one_model else headers.split():
            p.choose(role, [n for n in p.free if normalise(n) == header and n not in choices])
    stated = (name for name in p.free if p.stated_role(name) == "label")
    p.choose("label", [name for name in stated if region_kind_of(p.table.columns[name])][:1])
    p.recognise("task", "label")
    if not is_one_model:
        files = [FILE_NAME] if FILE_NAME in p.table.stated.keys() - p.given else []
        p.choose("model", p.candidates("worker") or files)
    if not (p.having("task") or p.key):
        raise p.refusal("No column names the tasks.", p.ways("task", p.free), ["task_column"])
    p.choose(
        "question", [n for n in p.free if normalise(n) == "question" and _names_questions(p, n)]
    )
    for choice, name in _probability_columns(p, choices).items():
        p.assign(name, "probability", name="" if choice == name else choice)
    p.recognise(*CONTENT_ROLES)
    sure = [name for name in p.free if _CONFIDENCE.search(name) and _holds_probabilities(p, name)]
    p.choose("confidence", sure if len(sure) == 1 else [])
    if not p.having("probability", "probabilities"):
        p.require("label")
    for name in () if p.having("question") else p.having("label"):
        name_regions(p, name)
    if unused := [name for name in p.free if name not in p.context.shown]:
        p.notes.add("columns", f"These columns were not read: {listed(unused)}.")
    for name in unused:
        p.assign(name, "ignore")


def _names_questions(p: Proposal, name: str) -> bool:
    """Return whether a "question" column names questions, rather than holding each task's text."""
    said = set(map(trim, p.table.columns[name]))
    is_few = len(said) <= _MOST_QUESTIONS and len(said) != len(set(p.task_of_rows()))
    names = [question.name for question in p.context.asked or ()]
    return is_few or any(match_choice(text, names) for text in said)


def _probability_columns(p: Proposal, choices: list[str]) -> dict[str, str]:
    """Return the column of each choice's probability, headed like "spam" or "p_spam"."""
    labels = (cell for name in p.having("label") for cell in p.table.columns[name])
    choices = choices or list(set(map(trim, labels)))
    known: dict[str, str] = {}
    numeric: dict[str, str] = {}
    for name in p.free:
        prefixed = _PROBABILITY_OF.fullmatch(name.lower())
        choice = name[slice(*prefixed.span(1))] if prefixed else name
        if found := match_choice(name, choices) or match_choice(choice, choices):
            known[found] = name
        elif p.table.header_of(name) and _holds_probabilities(p, name):
            (known if prefixed else numeric)[choice] = name
    # If the known columns only add up to 1 together with the other numeric ones, those are choices
    # too.
    whole = known | numeric
    rows = zip(*(p.table.columns[name][:SAMPLE_ROWS] for name in whole.values()), strict=True)
    sums = [sum(parse_share(trim(cell) or "0") for cell in row) for row in rows]
    return whole if len(whole) > 1 and all(not s or abs(s - 1) < 0.05 for s in sums) else known


def _holds_probabilities(p: Proposal, name: str) -> bool:
    numbers = [parse_share(cell) for cell in p.table.sample(name)]
    return bool(numbers) and all(0 <= number <= 1 for number in numbers)
