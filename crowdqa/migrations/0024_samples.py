"""Turn audits into samples, which every kind of random check uses. Their ids stay the same."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models.functions import Coalesce

GOLD_SOURCES = [
    ("", "Given by a requester"),
    ("consensus", "Taken from the consensus"),
    ("review", "Decided in review"),
    ("audit", "Given in a random check"),
    ("certify", "Decided in a certification"),
]


def describe_audits(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("crowdqa", name).objects.using(schema_editor.connection.alias)

    items = rows("SampleItem").filter(sample=models.OuterRef("pk"))
    counted = items.values("sample").annotate(count=models.Count("pk")).values("count")
    rows("Sample").update(size=Coalesce(models.Subquery(counted), 0))
    rows("SampleItem").update(drawn=True)
    rows("Decision").filter(undoable_in__in=["audit", "certify"]).update(blind=True)


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0023_results_have_a_confidence"),
    ]

    operations = [
        migrations.RemoveConstraint("audit", "crowdqa_audit_one_at_a_time"),
        migrations.RenameModel("Audit", "Sample"),
        migrations.RenameModel("AuditItem", "SampleItem"),
        migrations.RenameField("sampleitem", "audit", "sample"),
        migrations.RenameField("sampleitem", "auditor", "reviewer"),
        migrations.AddField(
            model_name="decision",
            name="blind",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="estimate",
            name="confidence_checked",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="sample",
            name="drawn_by",
            field=models.CharField(blank=True, max_length=320),
        ),
        migrations.AddField(
            model_name="sample",
            name="filter",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="sample",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("accuracy", "Accuracy"),
                    ("audit", "Audit"),
                    ("certification", "Certification"),
                    ("models", "Models"),
                ],
                default="audit",
                max_length=13,
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="size",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="sample",
            name="superseded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="answered_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="basis",
            field=models.CharField(blank=True, db_default="", max_length=6),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="confidence",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="drawn",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="edited",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="gold",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="key",
            field=models.CharField(blank=True, db_default="", max_length=500),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="lot",
            field=models.FloatField(db_default=0.0),
        ),
        migrations.AddField(
            model_name="sampleitem",
            name="passed",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="task",
            name="imported_from",
            field=models.CharField(blank=True, db_default="", editable=False, max_length=300),
        ),
        migrations.AlterField(
            model_name="sample",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="samples",
                to="crowdqa.project",
            ),
        ),
        migrations.AlterField(
            model_name="sampleitem",
            name="answer",
            field=models.CharField(blank=True, db_default=""),
        ),
        migrations.AlterField(
            model_name="sampleitem",
            name="answered",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AlterField(
            model_name="sampleitem",
            name="reviewer",
            field=models.CharField(blank=True, db_default="", max_length=320),
        ),
        migrations.AlterField(
            model_name="sampleitem",
            name="sample",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="crowdqa.sample",
            ),
        ),
        migrations.AddIndex(
            model_name="sampleitem",
            index=models.Index(
                models.F("sample"), models.F("lot"), models.F("id"), name="crowdqa_item_order"
            ),
        ),
        migrations.AddIndex(
            model_name="sampleitem",
            index=models.Index(
                models.F("sample"),
                condition=models.Q(("answered", False), ("drawn", True)),
                name="crowdqa_item_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="sampleitem",
            index=models.Index(
                models.F("sample"),
                condition=models.Q(("answered", True), ("task", None), _connector="OR"),
                name="crowdqa_item_settled",
            ),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.UniqueConstraint(
                models.F("project"),
                condition=models.Q(("finished", False), ("purpose", "audit")),
                name="crowdqa_audit_one_at_a_time",
            ),
        ),
        *(
            migrations.AlterField(
                model, name, models.CharField(blank=True, choices=GOLD_SOURCES, max_length=9)
            )
            for model, name in (
                ("gold", "source"),
                ("decision", "undoable_in"),
                ("decision", "source_before"),
            )
        ),
        migrations.RunPython(describe_audits, migrations.RunPython.noop),
    ]
