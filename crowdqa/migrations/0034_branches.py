from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0033_vectors"),
    ]

    operations = [
        migrations.AddField(
            model_name="questionsummary",
            name="branches",
            field=models.JSONField(default=dict),
        ),
    ]
