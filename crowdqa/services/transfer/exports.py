"""A project's results as tables."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple

from django.db.models import OuterRef, Prefetch, Q, QuerySet, Subquery, Sum, TextField
from django.db.models.functions import Cast

from inference.kinds.ranking import Standing

from ...db.lookups import count_of
from ...db.paging import PAGE, paged, pages
from ...formats.column_types import values_of
from ...formats.write.aptitude_tables import DISTRACTOR_COLUMNS, QUESTION_COLUMNS
from ...formats.write.tables import CONSENSUS_COLUMNS, WORKER_COLUMNS, rounded, worker_estimate
from ...kinds import cells_from_json
from ...models import Consensus, Label, Project, QuestionSkill, Task, Visit, Worker
from .. import branch_results, results
from ..aptitude import scores
from ..errors import ConditionError, InvalidError
from ..ledger import money
from ..people import visit_records
from ..tasks import marked_content, media
from ..tasks.filters.terms import CONSENSUS, Path, Term, Test
from ..tasks.task_filter import EVERY_TASK, TaskFilter
from . import answer_columns

_CONTENT = ("text", *Task.URLS)
_Notes = dict[tuple[int, int], results.TextNotes]


@dataclass(frozen=True)
class Filters:
    closed_only: bool = False
    changed_since: datetime | None = None
    tasks: TaskFilter = EVERY_TASK
    # If this is set, the consensus has each task's content, with this before a file's name.
    files_at: str | None = None
    # Whether several questions' answers go in one object, and not in a column or group for each.
    nested: bool = False
    # If this is set, the consensus is rolled up to this depth of each question's tree.
    depth: int | None = None

    def given(self) -> list[str]:
        """Return the names of the options that are set, as the API spells them."""
        is_set = {
            "closed_only": self.closed_only,
            "changed_since": self.changed_since,
            "filter": self.tasks,
            "content": self.files_at is not None,
            "depth": self.depth is not None,
        }
        return [name for name, value in is_set.items() if value]

    def of_tasks(self, project: Project, path: str | Path = "task__") -> Q:
        """Return the filters on tasks as a condition on rows that have a `task`."""
        closed = TaskFilter.of(project, [("closed_only", str(self.closed_only))])
        return self.tasks.condition(path) & closed.condition(path)


class Table(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


def consensus_records(
    project: Project, filters: Filters, *, after: int = 0, limit: int = PAGE, answers: bool = True
) -> list[tuple[int, dict[str, Any]]]:
    """Return one page of results, each with the position that the next page starts after."""
    branch_results.check_depth(project.form, filters.depth)
    if not filters.depth:
        return _records(project, filters, after, limit, answers=answers)
    # Only the choices' own confidence is stored, so the database can't test the rolled-up one.
    terms = filters.tasks.terms
    least = [one for one in terms if one.subject.name == "confidence" and one.test is Test.MIN]
    loose = tuple(replace(one, values=("0",)) if one in least else one for one in terms)
    filters = replace(filters, tasks=replace(filters.tasks, terms=loose))
    found: list[tuple[int, dict[str, Any]]] = []
    while len(found) < limit and (page := _records(project, filters, after, max(limit, PAGE))):
        after = page[-1][0]
        found += [row for row in page if all(_is_sure(project, row[1], term) for term in least)]
    return found[:limit]


def _is_sure(project: Project, record: dict[str, Any], term: Term) -> bool:
    """Return whether a task's results reach a filter's minimum confidence."""
    questions = [term.question] if term.question else project.form.asked
    stated = (record["answers"][question.name]["confidence"] for question in questions)
    return all(one is None or one >= min(map(float, term.values)) for one in stated)


def _records(
    project: Project, filters: Filters, after: int, limit: int, *, answers: bool = True
) -> list[tuple[int, dict[str, Any]]]:
    rows = Consensus.objects.filter(project=project, pk__gt=after, task__id__gt=after)
    rows = rows.filter(filters.of_tasks(project, CONSENSUS))
    if filters.changed_since:
        rows = rows.filter(updated_at__gte=filters.changed_since)
    form = project.form
    content = () if filters.files_at is None else (f"task__{name}" for name in (*_CONTENT, "file"))
    own = ("task__key", "task__extra", "task__extra_types", "updated_at")
    fields = {*results.fields(form), *own, *content}
    page = list(rows.order_by("pk").values(*fields)[:limit])
    has_text_model = any(question.has_text_model for question in form)
    notes = results.text_notes([row["pk"] for row in page]) if has_text_model else {}
    records = []
    stored = dict(zip((row["pk"] for row in page), results.of_rows(project, page), strict=True))
    if filters.depth:
        stored = branch_results.of_tasks(project, filters.depth, stored)
    for row, found in zip(page, stored.values(), strict=True):
        record = _shorthand(row, found, notes) | _content(row, filters.files_at)
        if answers:
            record["answers"] = {
                one.question.name: one.record() | _text_record(row, one, notes) for one in found
            }
        records.append((row["pk"], record))
    return records


def _content(row: dict[str, Any], files_at: str | None) -> dict[str, str | None]:
    if files_at is None:
        return {}
    content = {name: row[f"task__{name}"] or None for name in _CONTENT}
    if name := PurePath(row["task__file"]).name:
        content[media.kind(name)] = files_at + name
    return content


def all_consensus(
    project: Project, filters: Filters, *, answers: bool = True
) -> Iterator[dict[str, Any]]:
    after = 0
    while page := consensus_records(project, filters, after=after, answers=answers):
        after = page[-1][0]
        yield from (record for _, record in page)


def _shorthand(
    row: dict[str, Any], found: list[results.QuestionResult], notes: _Notes
) -> dict[str, Any]:
    """Return a task's own fields, with the main question's result under names of its own."""
    main = next(result for result in found if result.question.main)
    return {
        "task": row["task__key"],
        "label": main.value,
        "confidence": rounded(main.confidence),
        "labels": row["labels"],
        "difficulty": rounded(main.details.get("difficulty")),
        "difficulty_sd": rounded(main.details.get("difficulty_sd")),
        "posterior": main.details.get("posterior"),
        "closed": row["closed"] or None,
        "rests_on": main.rests_on or None,
        "confidence_checked": main.confidence_checked,
        "updated_at": row["updated_at"],
        "extra": values_of(row["task__extra"], row["task__extra_types"]),
        **_text_record(row, main, notes),
    }


def _text_record(
    row: dict[str, Any], result: results.QuestionResult, notes: _Notes
) -> dict[str, Any]:
    """Return what the question's text model says, if it has one.

    The weight is 0 where the text model took no part in the label.
    """
    if not result.question.has_text_model:
        return {}
    said = notes.get((row["pk"], result.question.id), results.TextNotes())
    took_part = said.weight and result.label and result.rests_on != Consensus.Basis.GOLD
    weight = rounded(said.weight) if took_part else 0.0
    values = said.label or None, weight, said.grade or None, said.rank, said.oddities or None
    return dict(zip(answer_columns.TEXT_COLUMNS, values, strict=True))


def consensus(project: Project, filters: Filters) -> Table:
    """List each task's results.

    Its extra columns come last, with "extra." in front of any name that is taken.
    """
    extras, form, has_models = project.ledger.extra_columns, project.form, project.sources.exists()
    own = [*CONSENSUS_COLUMNS, "closed", "updated_at"]
    own += answer_columns.TEXT_COLUMNS if form.main.has_text_model else ()
    own += ["rests_on"] if has_models else []
    own += () if filters.files_at is None else _CONTENT
    groups = answer_columns.of_results(form, nested=filters.nested, has_models=has_models)

    def row(record: dict[str, Any]) -> tuple[Any, ...]:
        if not filters.nested:
            record["label"] = answer_columns.flat(form.main, record["label"])
        answers = groups.read(record.get("answers", {}))
        rest = record["confidence_checked"], *map(record["extra"].get, extras)
        return (*(record[name] for name in own), *answers, *rest)

    columns = [*own, *groups.names, "confidence_checked"]
    return Table(
        [*columns, *(f"extra.{name}" if name in columns else name for name in extras)],
        map(row, all_consensus(project, filters, answers=not form.is_plain)),
    )


def labels(project: Project, filters: Filters) -> Table:
    rows = project.labels.filter(filters.of_tasks(project))
    if since := filters.changed_since:
        rows = rows.filter(Q(updated_at__gte=since) | Q(worker__changed_at__gte=since))
    return _label_table(project, rows, filters, ("worker__excluded", "updated_at", "guidelines"))


def former_labels(project: Project, filters: Filters) -> Table:
    """List the labels that were set aside. `changed_since` applies to when that happened."""
    rows = project.former_labels.filter(filters.of_tasks(project))
    if filters.changed_since:
        rows = rows.filter(set_aside_at__gte=filters.changed_since)
    rest: tuple[str, ...] = ("updated_at", "guidelines", "reason", "set_aside_at")
    if project.form.reads_text:
        rows, rest = marked_content.with_text(rows), (*rest, "text")
    return _label_table(project, rows, filters, rest)


def _label_table(
    project: Project, rows: QuerySet, filters: Filters, rest: tuple[str, ...]
) -> Table:
    if _has_given_models(project) or rows.filter(assisted=True).exists():
        rest = (*rest, "assisted")
    form, groups = project.form, answer_columns.of_labels(project.form, nested=filters.nested)
    rest = (*rest, "swapped") if form.ranking else rest

    # Most labels repeat a few answers, so each is decoded only once.
    @lru_cache(PAGE)
    def shown(stored: str) -> tuple[Any, Sequence[Any]]:
        values = form.values(cells_from_json(json.loads(stored)))
        label = values.get(form.main.name)
        label = label if filters.nested else answer_columns.flat(form.main, label)
        return label, groups.read(values)

    def row(found: tuple[Any, ...]) -> tuple[Any, ...]:
        task, worker, stored, seconds, price, *more = found
        label, answers = shown(stored)
        return (task, worker, label, rounded(seconds), _money(price), *more, *answers)

    rows = rows.annotate(stored=Cast("answers", TextField()))
    fields = ("task__key", "worker__name", "stored", "seconds", "price", *rest)
    columns = ["task", "worker", "label", *(name.removeprefix("worker__") for name in fields[3:])]
    return Table([*columns, *groups.names], map(row, paged(rows, fields)))


def _has_given_models(project: Project) -> bool:
    return project.sources.filter(is_text_model=False).exists()


def predictions(project: Project, filters: Filters) -> Table:
    """List the predictions, including those of retired models, in a form that can be imported."""
    rows = project.predictions.given().filter(filters.of_tasks(project))
    if filters.changed_since:
        rows = rows.filter(updated_at__gte=filters.changed_since)
    questions, rest = project.form.by_id, ("confidence", "probabilities", "updated_at")

    def row(found: tuple[Any, ...]) -> tuple[Any, ...]:
        task, model, pk, cell, *more = found
        question, value = questions[pk], questions[pk].value(cell)
        label = value if filters.nested else answer_columns.flat(question, value)
        return task, model, question.name, label, *more

    fields = ("task__key", "source__name", "question", "cell", *rest, "source__retired")
    columns = ["task", "model", "question", "label", *rest, "retired"]
    return Table(columns, map(row, paged(rows, fields)))


def leaderboard(project: Project, filters: Filters) -> Table:
    """List the items that each pair question ranks, the best first."""
    rows = (
        (question.name, one.item, *map(rounded, one[1:4]), *one[4:])
        for question, standings in results.leaderboards(project)
        for one in standings
    )
    return Table(["question", *Standing._fields], rows)


def skills(project: Project, filters: Filters) -> Table:
    """List each worker's accuracy and bias on each inferred question."""
    rows = (
        (worker.name, question.name, skill.labels, rounded(skill.accuracy), rounded(skill.bias))
        for page in pages(project.workers.prefetch_related(_skills()))
        for worker in page
        for question, skill in results.skills(project, worker)
    )
    return Table(["worker", "question", "labels", "accuracy", "bias"], rows)


def _skills() -> Prefetch:
    return Prefetch("skills", QuestionSkill.objects.defer("state"))


def flags(project: Project, filters: Filters) -> Table:
    """List the flags. `changed_since` applies to when they were raised."""
    rows = project.flags.filter(filters.of_tasks(project))
    if filters.changed_since:
        rows = rows.filter(created_at__gte=filters.changed_since)
    fields = ("reason", "note", "resolved", "created_at")
    return Table(["task", "worker", *fields], paged(rows, ("task__key", "worker__name", *fields)))


def worker_record(worker: Worker) -> dict[str, Any]:
    """Return the row of the workers' table for a worker that comes from `with_totals`.

    Its ability and accuracy are those on the main question. The table `skills` has every question.
    """
    main, totals = worker.project.form.main, vars(worker)
    skill = next((one for one in worker.skills.all() if one.question == main.id), None)
    estimate: tuple[float | None, ...] = (None,) * 5
    if skill and skill.labels:
        estimate = (*estimate[:-1], rounded(skill.accuracy))
        if skill.ability is not None and skill.ability_sd is not None:
            estimate = worker_estimate(skill.ability, skill.ability_sd, skill.accuracy)
    return {
        **dict(zip(WORKER_COLUMNS, (worker.name, totals["label_count"], *estimate), strict=True)),
        "bought": totals["bought"],
        "seconds": rounded(totals["seconds"]),
        "owed": _money(totals["owed"]),
        "paused": worker.paused or None,
        "excluded": worker.excluded,
    }


def with_totals(workers: QuerySet[Worker]) -> QuerySet[Worker]:
    """Add each worker's `label_count`, `seconds`, `bought` and `owed`."""
    # A join with the labels would make the database repeat every subquery for each label.
    labels = Label.objects.filter(worker=OuterRef("pk"))
    seconds = labels.values("worker").annotate(sum=Sum("seconds")).values("sum")
    counted = workers.annotate(label_count=count_of(labels), seconds=Subquery(seconds))
    return money.with_earnings(counted.prefetch_related(_skills()))


def workers(project: Project, filters: Filters) -> Table:
    """List the workers. `changed_since` keeps those who joined, labelled or changed since."""
    rows = project.workers.all()
    if since := filters.changed_since:
        labelled = project.labels.filter(updated_at__gte=since).values("worker")
        rows = rows.filter(Q(pk__in=labelled) | Q(changed_at__gte=since) | Q(joined_at__gte=since))
    columns = [*WORKER_COLUMNS, "bought", "seconds", "owed", "paused", "excluded"]
    records = (worker_record(worker) for page in pages(with_totals(rows)) for worker in page)
    return Table(columns, (tuple(record.values()) for record in records))


def visits(project: Project, filters: Filters) -> Table:
    """List the submissions from Prolific. `changed_since` applies to when they began."""
    rows = Visit.objects.filter(worker__project=project).select_related("worker")
    if filters.changed_since:
        rows = rows.filter(started_at__gte=filters.changed_since)
    fields = ("participant", "study", "session", "outcome", "labels", "started_at")
    found = (
        (visit.worker.name, *(getattr(visit, name) for name in fields), *_plain_record(record))
        for page in pages(rows, 200)
        for visit, record in zip(page, visit_records.of(project, page), strict=True)
    )
    return Table(["worker", *fields, *visit_records.VisitRecord._fields], found)


def _plain_record(record: visit_records.VisitRecord) -> tuple[Any, ...]:
    plain = {
        "agreement": rounded(record.agreement),
        "seconds": rounded(record.seconds),
        "earned": _money(record.earned),
    }
    return tuple((record._asdict() | plain).values())


def score_table(project: Project, filters: Filters) -> Table:
    """List each person's score. `closed_only` leaves out tests that are under way."""
    people = scores.people(project, filters.changed_since)
    people = people.exclude(sitting__ended="") if filters.closed_only else people
    return Table(list(scores.SCORE_COLUMNS), scores.score_rows(project, people))


def question_table(project: Project, filters: Filters) -> Table:
    records = scores.questions(project, scores.question_ids(project))
    return Table(list(QUESTION_COLUMNS), (tuple(record.values()) for _, record in records))


def distractor_table(project: Project, filters: Filters) -> Table:
    records = scores.distractors(project, scores.question_ids(project))
    return Table(list(DISTRACTOR_COLUMNS), (tuple(record.values()) for record in records))


TEST_TABLES = ("scores", "questions", "distractors")
TABLES: dict[str, Callable[[Project, Filters], Table]] = {
    "consensus": consensus,
    "labels": labels,
    "predictions": predictions,
    "workers": workers,
    "flags": flags,
    "former_labels": former_labels,
    "visits": visits,
    "skills": skills,
    "leaderboard": leaderboard,
    "scores": score_table,
    "questions": question_table,
    "distractors": distractor_table,
}

_OF_TASKS = ("closed_only", "changed_since", "filter")
# The options that each table applies. A table that is not listed takes none.
_OPTIONS: dict[str, tuple[str, ...]] = {
    "consensus": (*_OF_TASKS, "content", "depth"),
    "labels": _OF_TASKS,
    "predictions": _OF_TASKS,
    "flags": _OF_TASKS,
    "former_labels": _OF_TASKS,
    "workers": ("changed_since",),
    "visits": ("changed_since",),
    "scores": ("closed_only", "changed_since"),
}


def check(project: Project, name: str, filters: Filters) -> None:
    """Raise an InvalidError unless every filter that is set can be applied to this table."""
    for option in filters.given():
        if option not in _OPTIONS.get(name, ()):
            takers = [table for table in tables_of(project) if option in _OPTIONS.get(table, ())]
            cause = (
                f"can't be applied to the table {name!r}. "
                f"Leave it out, or export one of these: {', '.join(takers)}."
            )
            if option == "filter":
                condition = filters.tasks.terms[0].name
                raise ConditionError(condition, f"{condition} {cause}")
            raise InvalidError(option, f"This {cause}")
    branch_results.check_depth(project.form, filters.depth)


def table(project: Project, name: str, extension: str, filters: Filters) -> Table:
    """Return the named table, in the shape that suits a file with this extension."""
    check(project, name, filters)
    return TABLES[name](project, replace(filters, nested=extension == "jsonl"))


def tables_of(project: Project) -> list[str]:
    """Return the names of the tables that the project has, with the most used first."""
    lacks = {"skills": project.form.is_plain, "leaderboard": not project.form.ranking}
    lacks["predictions"] = not _has_given_models(project)
    shared = [name for name in TABLES if name not in TEST_TABLES and not lacks.get(name)]
    return [*TEST_TABLES, *shared] if project.traits.scores_people else shared


def _money(amount: Decimal | None) -> float | None:
    return None if amount is None else float(amount)
