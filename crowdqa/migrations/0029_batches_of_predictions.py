import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0028_savings_and_reasons"),
    ]

    operations = [
        # These two tables are caches, which the refit after the upgrade fills again.
        migrations.DeleteModel("SourceSkill"),
        migrations.DeleteModel("SourceSummary"),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="batch",
                        serialize=False,
                        to="crowdqa.sample",
                    ),
                ),
                ("until", models.DateTimeField()),
                ("census", models.BooleanField(default=False)),
                (
                    "support",
                    models.CharField(
                        choices=[
                            ("none", "The models are sure of none"),
                            ("waiting", "Being checked"),
                            ("supported", "May close on models"),
                            ("refuted", "Refuted"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("failed_at", models.DateTimeField(null=True)),
                ("reopened", models.PositiveIntegerField(default=0)),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.AddField(
            model_name="modelstate",
            name="judge_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.CreateModel(
            name="SourceSkill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("accuracy", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("confusions", models.JSONField(default=list)),
                ("checks", models.PositiveIntegerField(db_default=0)),
                ("population", models.PositiveIntegerField(db_default=0)),
                ("by_requester", models.BooleanField(db_default=False)),
                ("weight", models.FloatField()),
                ("useful", models.BooleanField()),
                ("copies", models.FloatField()),
                ("checked", models.PositiveIntegerField()),
                ("changed", models.BooleanField(db_default=False)),
                ("predicted", models.PositiveIntegerField(db_default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skills",
                        to="crowdqa.source",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("project"), models.F("question"), name="crowdqa_source_skill_order"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="SourceSummary",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("accuracy", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("confusions", models.JSONField(default=list)),
                ("checks", models.PositiveIntegerField(db_default=0)),
                ("population", models.PositiveIntegerField(db_default=0)),
                ("by_requester", models.BooleanField(db_default=False)),
                (
                    "support",
                    models.CharField(
                        choices=[
                            ("none", "The models are sure of none"),
                            ("waiting", "Being checked"),
                            ("supported", "May close on models"),
                            ("refuted", "Refuted"),
                        ],
                        max_length=10,
                    ),
                ),
                ("batches", models.JSONField(default=list)),
                ("disagree", models.BooleanField()),
                ("leaning", models.CharField(blank=True)),
                ("state", models.BinaryField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="crowdqa.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"),
                        models.F("question"),
                        name="crowdqa_source_summary_once",
                    )
                ],
            },
        ),
    ]
