from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0034_branches"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="consensus",
            index=models.Index(
                models.F("project"),
                models.OrderBy(models.F("priority"), descending=True),
                models.OrderBy(models.F("need"), descending=True),
                condition=models.Q(("audience__lt", 1), ("closed", "")),
                name="crowdqa_consensus_unassigned",
            ),
        ),
    ]
