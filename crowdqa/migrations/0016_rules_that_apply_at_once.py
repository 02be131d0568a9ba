"""Record when invitations end, when a consent text was set, and the questions' wording."""

from typing import Any

from django.db import migrations, models

import crowdqa.models.validation


def date_consent(apps: Any, schema_editor: Any) -> None:
    """Count every recorded consent as given to the project's present text."""
    projects = apps.get_model("crowdqa", "Project").objects.using(schema_editor.connection.alias)
    for project in projects.exclude(consent=""):
        if project.consent.strip():
            first = project.workers.aggregate(at=models.Min("consented_at"))["at"]
            projects.filter(pk=project.pk).update(consent_since=first or project.created_at)
            # Having read guidelines is what marks a worker as one who uses the site's pages, but
            # an earlier migration gave that mark to workers whom only a program speaks for, too.
            project.workers.filter(consented_at=None, guidelines_read=1).update(
                guidelines_read=None
            )


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0015_eight_decimals"),
    ]

    operations = [
        migrations.AddField(
            model_name="guidelines",
            name="questions",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="project",
            name="consent_since",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="invited_until",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="joined_in",
            field=models.CharField(blank=True, editable=False, max_length=64),
        ),
        migrations.AlterField(
            model_name="project",
            name="consent",
            field=models.TextField(
                blank=True,
                help_text="In Markdown. If given, workers must agree to it before they go on. "
                "If you change it, everyone is asked again.",
                validators=[crowdqa.models.validation.validate_storable],
            ),
        ),
        migrations.RunPython(date_consent, migrations.RunPython.noop),
    ]
