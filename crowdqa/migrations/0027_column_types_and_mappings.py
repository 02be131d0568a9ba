import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0026_certification_samples"),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="extra_types",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="advice",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="upload",
            name="mapping",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="ClassLabel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("column", models.TextField()),
                ("names", models.JSONField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="class_labels",
                        to="crowdqa.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SavedMapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mapping", models.JSONField()),
                ("questions", models.JSONField(default=dict)),
                ("file_name", models.CharField(max_length=255)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="saved_mappings",
                        to="crowdqa.project",
                    ),
                ),
            ],
        ),
    ]
