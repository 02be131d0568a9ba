from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

# With these, a filter finds a rare value without reading a whole project. They are for PostgreSQL
# alone, since a project that needs them has outgrown SQLite. See IsAmong in db/lookups.py.
_SOON_MERGED = "WITH (gin_pending_list_limit = 256)"  # The insert that merges the list has to wait.
_FOR_FILTERS = {
    "estimate_result": "estimate (project_id, question, left(label, 60), task_id)",
    "prediction_cell": "prediction (left(cell, 60))",
    "label_answers": f"label USING gin (answers jsonb_path_ops) {_SOON_MERGED}",
    "label_time": "label (updated_at)",
    "task_extra": f"task USING gin (extra jsonb_path_ops) {_SOON_MERGED}",
    "task_import": "task (imported_from)",
    "task_time": "task (added_at)",
}


def add_indexes(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        for name, definition in _FOR_FILTERS.items():
            schema_editor.execute(f"CREATE INDEX crowdqa_{name} ON crowdqa_{definition}")


def drop_indexes(apps: Any, schema_editor: Any) -> None:
    for name in _FOR_FILTERS:
        schema_editor.execute(f"DROP INDEX IF EXISTS crowdqa_{name}")


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0029_batches_of_predictions"),
    ]

    operations = [
        migrations.AddField(
            model_name="estimate",
            name="agreement",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="models_differ",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="task",
            name="added_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name="consensus",
            index=models.Index(
                models.F("project"),
                models.F("confidence"),
                models.F("task"),
                condition=models.Q(("confidence__isnull", False)),
                name="crowdqa_consensus_sure",
            ),
        ),
        migrations.AlterField(
            model_name="sample",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("accuracy", "Accuracy"),
                    ("audit", "Audit"),
                    ("certification", "Certification"),
                    ("models", "Models"),
                    ("filter", "Filter"),
                ],
                default="audit",
                max_length=13,
            ),
        ),
        migrations.CreateModel(
            name="ReviewRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="review_requests",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="review_request",
                        to="crowdqa.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="View",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("filter", models.TextField(blank=True)),
                ("sort", models.TextField(blank=True)),
                ("columns", models.JSONField(default=list)),
                ("layout", models.CharField(blank=True, max_length=5)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="views",
                        to="crowdqa.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("name"), name="crowdqa_view_name"
                    )
                ],
            },
        ),
        migrations.RunPython(add_indexes, drop_indexes),
    ]
