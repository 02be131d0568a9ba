"""Require that a result has a confidence exactly when it has a label."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0022_drop_the_main_questions_columns"),
    ]

    operations = [
        migrations.AddConstraint(
            model_name="estimate",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("confidence", None), ("label", "")),
                    models.Q(
                        models.Q(("label", ""), _negated=True),
                        ("confidence__isnull", False),
                        ("confidence__range", (0, 1)),
                    ),
                    _connector="OR",
                ),
                name="crowdqa_estimate_has_grounds",
            ),
        ),
    ]
