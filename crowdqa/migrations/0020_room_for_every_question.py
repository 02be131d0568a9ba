"""Add the fields in which every question is stored alike. The next migration fills them."""

from django.db import migrations, models

from crowdqa.models.project import UnescapedJSON, _first_form


class Migration(migrations.Migration):
    dependencies = [("crowdqa", "0019_doubts_and_origins_of_sittings")]

    operations = [
        migrations.RemoveConstraint("label", "crowdqa_label_has_choice"),
        migrations.RenameField("label", "other_answers", "answers"),
        migrations.RenameField("formerlabel", "other_answers", "answers"),
        migrations.AddField("practiceanswer", "answers", models.JSONField(default=dict)),
        migrations.AddField(
            "task", "gold_count", models.PositiveSmallIntegerField(default=0, editable=False)
        ),
        migrations.AddField(
            "consensus", "gold_count", models.PositiveSmallIntegerField(db_default=0)
        ),
        migrations.RenameField("consensus", "closed_before_upgrade", "keep_closed"),
        migrations.RenameField("consensus", "belief", "beliefs"),
        migrations.RemoveConstraint("consensus", "crowdqa_consensus_has_grounds"),
        migrations.RemoveField("estimate", "belief"),
        migrations.AddField("questionskill", "ability", models.FloatField(null=True)),
        migrations.AddField("questionskill", "ability_sd", models.FloatField(null=True)),
        migrations.AddField("questionsummary", "confusion", models.JSONField(default=dict)),
        migrations.AddField("questionsummary", "confidence", models.JSONField(default=list)),
        migrations.AddField("questionsummary", "difficulty", models.JSONField(default=list)),
        migrations.AddField("source", "is_text_model", models.BooleanField(db_default=False)),
        migrations.AddField("prediction", "notes", models.JSONField(null=True)),
        migrations.AlterField("prediction", "cell", models.CharField(blank=True)),
        migrations.RemoveConstraint("prediction", "crowdqa_prediction_valid"),
        migrations.AddField("training", "questions", models.JSONField(default=dict)),
        # The column stays as it is, so SQLite need not rebuild the table.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    "project",
                    "questions",
                    models.JSONField(default=_first_form, editable=False, encoder=UnescapedJSON),
                )
            ]
        ),
    ]
