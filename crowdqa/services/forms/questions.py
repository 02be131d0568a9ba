"""Making a project's form from a list of questions, and refusing one that could not work."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, TypeAlias

from django.core.exceptions import ValidationError
from pydantic import ValidationError as SettingsError

from ...kinds import Form, Question, kind_of, not_a_choice
from ...kinds.learning import is_learnable
from ...models import Project
from ...models.validation import (
    MAX_GUIDE_LENGTH,
    validate_choices,
    validate_descriptions,
    validate_examples,
    validate_line,
    validate_storable,
)
from ..errors import InvalidError, QuestionError
from . import stored_cells

# A question as a program gives it: its `name`, its `kind` and that kind's settings.
Spec: TypeAlias = Mapping[str, Any]
# New names for choices, by their question's id.
Renames: TypeAlias = Mapping[int, Mapping[str, str]]
# A spec that leaves these settings out keeps them, since the project's shorthand sets them too.
_LASTING = ("descriptions", "examples", "text_model")
_IN_WORDS = {1: ("one", "choice"), 2: ("two", "choices")}
MOST_QUESTIONS, _LONGEST_NAME = 50, 100


def specs_of(form: Form) -> list[dict[str, Any]]:
    """Return a form's questions as the specs that `revise` takes."""
    specs = [{"kind": question.kind, **question.model_dump()} for question in form]
    for condition in filter(None, (spec["shown_if"] for spec in specs)):
        condition["question"] = form.by_id[condition["question"]].name
    return specs


def revise(*, project: Project, specs: Sequence[Spec]) -> dict[int, Mapping[str, str]]:
    """Give the project these questions without saving it, and return their `rename_choices`.

    A spec refers to the stored question that has its `id`, or else its name. A spec without a
    `kind` changes only the settings that it gives. A stored question that is left out is retired if
    it has answers, and is otherwise removed.
    """
    if not 1 <= len(specs) <= MOST_QUESTIONS:
        raise InvalidError("questions", f"Give from 1 to {MOST_QUESTIONS} questions.")
    old = {spec["id"]: spec for spec in specs_of(project.form)}
    ids = _identify(project, specs)
    whole = [
        {**_kept(old.get(pk, {}), spec), **spec, "id": pk}
        for pk, spec in zip(ids, specs, strict=True)
    ]
    has_work = stored_cells.has_any(project)
    whole += [
        {**old[question.id], "retired": True}
        for question in project.form
        if question.id not in ids
        and has_work
        and (question.main or stored_cells.has_any(project, question))
    ]
    # A condition may use the name that its question had until now.
    kept = {spec["id"] for spec in whole}
    named = {spec["name"]: pk for pk, spec in old.items() if pk in kept}
    for spec in whole[len(ids) :]:
        if spec["shown_if"] and spec["shown_if"]["question"] not in named:
            spec["shown_if"] = None
    named |= {spec.get("name"): spec["id"] for spec in whole}
    renames = {spec["id"]: spec.pop("rename_choices", None) or {} for spec in whole}
    built = [_build(spec, named) for spec in whole]
    first = min(built, key=lambda question: (question.retired, not question.inferred))
    # Once there is work, programs may rely on what `label` stands for.
    main = project.form.main.id if has_work else first.id
    project.form = Form([q.model_copy(update={"main": q.id == main}) for q in built])
    return renames


def _kept(stored: Spec, spec: Spec) -> Spec:
    """Return the stored settings that a spec starts from."""
    if not spec.get("kind"):
        return stored
    with suppress(ValueError):  # An unknown kind is refused later.
        settings = kind_of(spec).model_fields
        return {name: stored[name] for name in _LASTING if name in stored and name in settings}
    return {}


def _identify(project: Project, specs: Sequence[Spec]) -> list[int]:
    stored = project.form.by_id if project.pk else {}
    given = [spec.get("id") if project.pk else None for spec in specs]
    by_name = {question.name: pk for pk, question in stored.items() if pk not in given}
    fresh, ids = count(project.last_question_id + 1 if project.pk else 0), []
    for spec, pk in zip(specs, given, strict=True):
        name = str(spec.get("name", ""))
        if pk is not None and (pk not in stored or pk in ids):
            raise QuestionError(name, "id", f"{pk!r} is no question's id, or is given twice.")
        ids.append(pk if pk is not None else by_name.pop(name) if name in by_name else next(fresh))
    return ids


def _build(spec: Spec, ids: Mapping[Any, int]) -> Question:
    settings = {name: value for name, value in spec.items() if value is not None}
    name = str(settings.get("name", ""))
    if isinstance(condition := settings.get("shown_if"), Mapping):
        if (parent := condition.get("question")) not in ids:
            cause = not_a_choice(str(parent), list(map(str, ids)), "questions")
            raise QuestionError(name, "shown_if", cause)
        settings["shown_if"] = {**condition, "question": ids[parent]}
    return _validated(settings)


def _validated(settings: Spec) -> Question:
    name = str(settings.get("name", ""))
    try:
        kind = kind_of(settings)
    except ValueError as error:
        raise QuestionError(name, "kind", str(error)) from None
    # An empty list is how many programs say "none".
    given = {key: value for key, value in settings.items() if key != "kind" and value != []}

    try:
        return kind(**given)
    except SettingsError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = f"A {kind.kind} question of this sort has no such setting."
        raise QuestionError(name, str(next(iter(problem["loc"]), "kind")), cause) from None


def check(*, project: Project) -> None:
    """Refuse a form that could not work, and normalise the settings of one that could."""
    form = Form(
        [_validated({"kind": q.kind, **q.model_dump(warnings=False)}) for q in project.form]
    )
    earlier: dict[int, Question] = {}
    for question in form:
        _check_texts(question)
        if question.name.casefold() in (other.name.casefold() for other in earlier.values()):
            raise QuestionError(question.name, "name", "Another question has this name.")
        _check_choices(question)
        _check_condition(question, earlier)
        _check_text_model(project, question)
        earlier[question.id] = question
    if not form.asked:
        raise InvalidError("questions", "At least one question must still be asked.")
    if len(form.sides) > 2:
        raise InvalidError("questions", "Every pair question must compare the same two columns.")
    if project.traits.scores_people and not (
        len(form) == 1 and form.questions[0].takes_own_choices
    ):
        raise InvalidError("questions", "In a test, each task is one question with one choice.")
    project.form = form


def _check_texts(question: Question) -> None:
    for setting, value in question.model_dump().items():
        try:
            if setting == "name":
                validate_line(value, _LONGEST_NAME)
            elif setting == "choices":
                validate_choices(value, _fewest_choices(question))
            elif setting == "descriptions":
                validate_descriptions(value)
            elif setting == "examples":
                validate_examples(value)
            elif isinstance(value, str) and value:
                validate_storable(value)
                validate_line(" ".join(value.splitlines()), MAX_GUIDE_LENGTH)
        except ValidationError as error:
            raise QuestionError(question.name, setting, " ".join(error.messages)) from None


def _fewest_choices(question: Question) -> int:
    return int(getattr(question, "fewest_choices", 2))


def _check_choices(question: Question) -> None:
    retired = getattr(question, "retired_choices", None)
    if retired is None:
        return
    fewest = _fewest_choices(question)
    if not (question.allowed or question.takes_own_choices):
        raise QuestionError(question.name, "choices", f"Give at least {_IN_WORDS[fewest][0]}.")
    if strays := [choice for choice in retired if choice not in question.allowed]:
        cause = not_a_choice(strays[0], question.allowed)
        raise QuestionError(question.name, "retired_choices", cause)
    if retired and len(question.offered) < fewest:
        cause = f"At least {' '.join(_IN_WORDS[fewest])} must stay on offer."
        raise QuestionError(question.name, "retired_choices", cause)


def _check_text_model(project: Project, question: Question) -> None:
    if question.has_text_model and not (project.traits.closes_tasks and is_learnable(question)):
        cause = "It needs a labelling project whose tasks share the question's choices."
        raise QuestionError(question.name, "text_model", cause)


def _check_condition(question: Question, earlier: Mapping[int, Question]) -> None:
    if not (condition := question.shown_if) or question.retired:
        return
    parent = earlier.get(condition.question)
    if parent is None or parent.retired or not parent.allowed:
        cause = "It must follow an earlier question that has choices, and is still asked."
        raise QuestionError(question.name, "shown_if", cause)
    if strays := [answer for answer in condition.answers if answer not in parent.allowed]:
        raise QuestionError(question.name, "shown_if", not_a_choice(strays[0], parent.allowed))
