from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def count_incomplete_labels(apps: Any, schema_editor: Any) -> None:
    """Add the labels that lack a required answer to their tasks' counts."""
    incomplete = apps.get_model("crowdqa", "Label").objects.filter(
        complete=False, worker__excluded=False
    )
    own = incomplete.filter(task=models.OuterRef("pk")).values("task")
    count = models.Subquery(own.annotate(n=models.Count("*")).values("n"))
    results = apps.get_model("crowdqa", "Consensus").objects.using(schema_editor.connection.alias)
    results.filter(pk__in=incomplete.values("task")).update(
        labels=models.F("labels") + count, incomplete_labels=count
    )


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0017_wordings_and_cache_writes"),
    ]

    operations = [
        migrations.AddField(
            model_name="consensus",
            name="incomplete_labels",
            field=models.PositiveIntegerField(db_default=0),
        ),
        migrations.CreateModel(
            name="DeletedPair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=500)),
                ("left_item", models.TextField()),
                ("right_item", models.TextField()),
                ("prompt_digest", models.CharField(max_length=16)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deleted_pairs",
                        to="crowdqa.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("key"), name="crowdqa_deleted_pair_once"
                    )
                ],
            },
        ),
        migrations.RunPython(count_incomplete_labels, migrations.RunPython.noop),
    ]
