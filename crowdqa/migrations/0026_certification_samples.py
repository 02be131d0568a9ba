"""Move each certification's frozen results into a sample."""

from typing import Any

import django.db.models.deletion
from django.contrib.auth import get_user_model
from django.core.management.color import no_style
from django.db import migrations, models
from django.db.models import Avg, Exists, Max, OuterRef, Q

# The items get ids that no frozen result had, so a page from before can't answer the wrong task.
_COPY = """
    INSERT INTO crowdqa_sampleitem (
        id, sample_id, task_id, "key", label, confidence, gold, edited,
        drawn, answered, answer, reviewer, answered_at
    )
    SELECT id + %s, %s, task_id, "key", label, confidence, gold, edited,
        answered, answered, answer, auditor, answered_at
    FROM crowdqa_frozenresult WHERE certification_id = %s
"""


def move_to_samples(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection

    def rows(name: str) -> Any:
        return apps.get_model("crowdqa", name).objects.using(connection.alias)

    tables = rows("SampleItem"), rows("FrozenResult")
    offset = max(table.aggregate(last=Max("pk", default=0))["last"] for table in tables)
    for one in rows("Certification").defer("certificate", "card").order_by("pk"):
        frozen = rows("FrozenResult").filter(certification=one)
        sample = rows("Sample").create(
            project_id=one.project_id,
            question=one.question,
            purpose="certification",
            population=one.size,
            size=frozen.filter(answered=True).count(),
            claimed=frozen.aggregate(mean=Avg("confidence", default=0.0))["mean"],
            gold=0,
            finished=one.state != "under way",
            created_at=one.created_at,
        )
        rows("Certification").filter(pk=one.pk).update(sample=sample)
        schema_editor.execute(_COPY, [offset, sample.pk, one.pk])
        if sample.finished:
            continue
        # Decisions in Review, and answers to one's own tasks, no longer count as checks.
        items, task = rows("SampleItem").filter(sample=sample), Q(task=OuterRef("task"))
        decided = rows("Gold").filter(task, question=one.question, source="review")
        items.filter(Exists(decided)).update(gold=False)
        for name in set(items.exclude(reviewer="").values_list("reviewer", flat=True)):
            named = {f"worker__user__{get_user_model().USERNAME_FIELD}": name}
            own = rows("Label").filter(task, Q(worker__name=name) | Q(**named))
            items.filter(Exists(own), reviewer=name).update(
                answered=False, answer="", reviewer="", answered_at=None
            )
    for statement in connection.ops.sequence_reset_sql(no_style(), [rows("SampleItem").model]):
        schema_editor.execute(statement)
    if connection.vendor == "postgresql":
        connection.check_constraints()  # A table can't be altered while checks on it are pending.


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0025_recalibration"),
    ]

    operations = [
        migrations.AddField(
            model_name="certification",
            name="sample",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="certification",
                to="crowdqa.sample",
            ),
        ),
        migrations.AddField(
            model_name="certification",
            name="amendments",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="certification",
            name="checked",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="certification",
            name="set_aside",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.RemoveIndex("sampleitem", "crowdqa_item_settled"),
        migrations.RunPython(move_to_samples),
        migrations.DeleteModel("FrozenResult"),
        migrations.RemoveField("certification", "created_at"),
        migrations.RemoveField("certification", "question"),
        migrations.RemoveField("certification", "size"),
        migrations.AlterField(
            model_name="certification",
            name="sample",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="certification",
                to="crowdqa.sample",
            ),
        ),
        migrations.AddIndex(
            model_name="sampleitem",
            index=models.Index(
                models.F("sample"),
                condition=models.Q(
                    ("answered", True),
                    ("task", None),
                    ("gold", True),
                    ("edited", True),
                    _connector="OR",
                ),
                name="crowdqa_item_settled",
            ),
        ),
    ]
