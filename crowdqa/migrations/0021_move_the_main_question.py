"""Move the main question's answers, gold, results and settings to where every question has them.

The large tables are moved in SQL, a project at a time. Results are carried over so that exports
are whole at once, and so that no closed task is announced again. Each project is then refitted.
"""

from itertools import chain, count
from math import exp
from typing import Any

from django.db import migrations
from django.utils import timezone

# These reasons for closing are a model's judgement, which a newer model must not take back.
_JUDGED = ("confident", "stable", "exhausted", "models")
_MOST_LISTED, _LEAST_LISTED_SHARE = 30, 0.005
_PAGE = 2000


class _Mover:
    def __init__(self, apps: Any, connection: Any, project: Any) -> None:
        self._apps, self._connection, self.project = apps, connection, project
        self.main = next(question for question in project.questions if question.get("main"))
        self.id = int(self.main["id"])

    def rows(self, table: str, path: str = "project") -> Any:
        rows = self._apps.get_model("crowdqa", table).objects.using(self._connection.alias)
        return rows.filter(**{path: self.project})

    def run(self, sql: str) -> None:
        """Run a statement, in which {answers} and {own} build JSON objects with the id as key."""
        is_postgres = self._connection.vendor == "postgresql"
        if is_postgres:
            answers = f"coalesce(answers, '{{}}') || jsonb_build_object('{self.id}', choice)"
            own = f"jsonb_build_object('{self.id}', choices)"
        else:
            answers = f"json_set(coalesce(answers, '{{}}'), '$.\"{self.id}\"', choice)"
            own = f"json_object('{self.id}', json(choices))"
        with self._connection.cursor() as cursor:
            cursor.execute(
                sql.format(answers=answers, own=own, question=self.id, project=self.project.pk)
            )

    def answers(self) -> None:
        for table in ("label", "formerlabel"):
            self.run(
                f"UPDATE crowdqa_{table} SET answers = {{answers}} "
                "WHERE project_id = {project} AND choice <> ''"
            )
        self.run(
            "UPDATE crowdqa_practiceanswer SET answers = {answers} WHERE choice <> '' "
            "AND worker_id IN (SELECT id FROM crowdqa_worker WHERE project_id = {project})"
        )

    def tasks(self) -> None:
        self.run(
            "INSERT INTO crowdqa_gold (task_id, project_id, question, cell, source) "
            "SELECT id, project_id, {question}, gold, gold_source FROM crowdqa_task "
            "WHERE project_id = {project} AND gold <> '' ORDER BY id"
        )
        self.run(
            "UPDATE crowdqa_task SET "
            "gold_count = (SELECT count(*) FROM crowdqa_gold WHERE task_id = crowdqa_task.id), "
            "choices = CASE WHEN choices = '[]' THEN '{{}}' ELSE {own} END "
            "WHERE project_id = {project}"
        )

    def results(self) -> None:
        self._main_estimates()
        estimates = self.rows("Estimate").exclude(label="")
        estimates.filter(closed="gold").update(basis="gold")
        estimates.filter(basis="").update(basis="people")
        self.rows("Consensus").exclude(beliefs=b"").update(beliefs=b"")
        judged = ", ".join(f"'{reason}'" for reason in _JUDGED)
        self.run(
            f"UPDATE crowdqa_consensus SET keep_closed = closed IN ({judged}), "
            "confidence = (SELECT min(confidence) FROM crowdqa_estimate "
            "WHERE task_id = crowdqa_consensus.task_id AND applies), "
            "gold_count = (SELECT count(*) FROM crowdqa_estimate "
            "WHERE task_id = crowdqa_consensus.task_id AND closed = 'gold') "
            "WHERE project_id = {project}"
        )

    def _main_estimates(self) -> None:
        """Give the main question an Estimate wherever only the Consensus has its result."""
        table, last = self.rows("Estimate"), 0
        done = table.filter(question=self.id).values("task")
        rows = self.rows("Consensus").exclude(label="").order_by("pk")
        fields = ("label", "confidence", "labels", "review_reason", "suggested", "basis")
        more = ("pk", "closed", "partly_gold", "posterior", "difficulty", "difficulty_sd")
        while page := list(
            rows.filter(pk__gt=last).values(*fields, *more, "task__choices")[:_PAGE]
        ):
            within = {"task__gt": last, "task__lte": (last := page[-1]["pk"])}
            present = {row["task"] for row in done.filter(**within)}
            table.bulk_create(
                table.model(
                    project_id=self.project.pk,
                    task_id=row["pk"],
                    question=self.id,
                    closed="gold" if row["partly_gold"] else row["closed"],
                    details=self._details(row),
                    **{name: row[name] for name in fields},
                )
                for row in page
                if row["pk"] not in present
            )

    def _details(self, row: dict[str, Any]) -> dict[str, Any]:
        posterior = row["posterior"]
        if isinstance(posterior, list):  # The first release stored it in the order of the choices.
            choices = row["task__choices"].get(str(self.id)) or self.project.choices
            fits = len(posterior) == len(choices)
            posterior = dict(zip(choices, posterior, strict=True)) if fits else {}
        if len(posterior) > _MOST_LISTED:
            least = min(_LEAST_LISTED_SHARE, max(posterior.values()))
            posterior = {choice: share for choice, share in posterior.items() if share >= least}
        return {"posterior": posterior, **{n: row[n] for n in ("difficulty", "difficulty_sd")}}

    def skills_and_summary(self) -> None:
        table = self.rows("QuestionSkill", "worker__project")
        present = table.filter(question=self.id).values("worker")
        fields = ("worker_id", "labels", "accuracy", "ability", "ability_sd", "state")
        skills = self.rows("Skill", "worker__project").exclude(worker__in=present)
        table.bulk_create(
            [table.model(question=self.id, merit=0.0, **row) for row in skills.values(*fields)],
            batch_size=_PAGE,
        )
        figures = ("alpha", "confusion", "confidence", "difficulty")
        for row in self.rows("Summary").values(*figures):
            where = {"project": self.project, "question": self.id}
            if crowd := self.rows("ModelState").values_list("crowd", flat=True).first():
                row["crowd"] = crowd
            self.rows("QuestionSummary").update_or_create(**where, defaults=row)

    def text_model(self) -> None:
        """Make the text model a source, and its hints that source's predictions."""
        skills = self.rows("SourceSkill").filter(source=None)
        if self.project.text_model == "off":
            skills.delete()
            return
        taken = set(self.rows("Source").values_list("name", flat=True))
        names = chain(["Text model"], (f"Text model {number}" for number in count(2)))
        name = next(name for name in names if name not in taken)
        source = self.rows("Source").create(project=self.project, name=name, is_text_model=True)
        skills.update(source=source)
        table, others = self.rows("Prediction"), max(len(self.project.choices) - 1, 1)
        hints = self.rows("Hint", "task__project").order_by("pk")
        notes, last = ("weight", "grade", "rank", "oddities"), 0
        while page := list(hints.filter(pk__gt=last).values("pk", "choice", *notes)[:_PAGE]):
            last = page[-1]["pk"]
            table.bulk_create(
                table.model(
                    project_id=self.project.pk,
                    source=source,
                    task_id=row["pk"],
                    question=self.id,
                    cell=row["choice"] if row["weight"] else "",
                    confidence=1 / (1 + others * exp(-row["weight"])) if row["weight"] else None,
                    notes={name: row[name] for name in notes},
                )
                for row in page
                if any(row[name] for name in notes)
            )
        for training in self.rows("Training"):
            learned = {name: getattr(training, name) for name in ("quality", "refusal", "gap")}
            training.questions = {str(self.id): learned}
            training.save(update_fields=["questions"])

    def settings(self) -> None:
        project = self.project
        wording = {
            str(one["id"]): {name: one.get(name, "") for name in ("name", "prompt", "help")}
            for one in project.questions
            if not one.get("retired") and (one.get("prompt") or one.get("help"))
        }
        for version in self.rows("Guidelines"):
            asked = wording if version.questions is None else version.questions
            own = {pk: {**one, "descriptions": {}, "examples": {}} for pk, one in asked.items()}
            if version.choice_descriptions or version.choice_examples:
                blank = {"name": self.main["name"], "prompt": "", "help": ""}
                own[str(self.id)] = own.get(str(self.id), blank) | {
                    "descriptions": version.choice_descriptions,
                    "examples": version.choice_examples,
                }
            version.questions = own
            version.save(update_fields=["questions"])
        if project.choices or self.main["kind"] == "choice":
            self.main.update(
                choices=project.choices,
                retired_choices=project.retired_choices,
                descriptions=project.choice_descriptions,
                examples=project.choice_examples,
            )
        if self.main["kind"] == "choice":
            self.main["text_model"] = project.text_model
        project.save(update_fields=["questions"])

    def ask_for_refit(self) -> None:
        self.rows("ModelState").update(consistent=False, updated_at=timezone.now())
        self.rows("Change").create(project=self.project, task_id=None)


def move(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    for project in apps.get_model("crowdqa", "Project").objects.using(connection.alias):
        mover = _Mover(apps, connection, project)
        mover.answers()
        mover.tasks()
        mover.results()
        mover.skills_and_summary()
        mover.text_model()
        mover.settings()
        mover.ask_for_refit()


class Migration(migrations.Migration):
    dependencies = [("crowdqa", "0020_room_for_every_question")]

    operations = [migrations.RunPython(move)]
