import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowdqa", "0031_task_edits"),
    ]

    operations = [
        migrations.CreateModel(
            name="AllocatedTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Allocation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("by_filter", models.BooleanField()),
                ("filter", models.TextField(blank=True)),
                ("view", models.CharField(blank=True, max_length=200)),
                ("nothing_else", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Assignee",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Audience",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("allocations", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "about",
                    models.CharField(
                        choices=[("flag", "Flag"), ("answer", "Answer")], max_length=6
                    ),
                ),
                ("author", models.CharField(max_length=320)),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("read_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="consensus",
            name="audience",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="worker",
            name="audiences",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="has_comments",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddIndex(
            model_name="consensus",
            index=models.Index(
                models.F("project"),
                models.F("audience"),
                models.F("closed"),
                models.OrderBy(models.F("priority"), descending=True),
                models.OrderBy(models.F("need"), descending=True),
                condition=models.Q(("audience__gt", 0)),
                name="crowdqa_consensus_assigned",
            ),
        ),
        migrations.AddField(
            model_name="allocatedtask",
            name="task",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="allocated",
                to="crowdqa.task",
            ),
        ),
        migrations.AddField(
            model_name="allocation",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="allocations",
                to="crowdqa.project",
            ),
        ),
        migrations.AddField(
            model_name="allocatedtask",
            name="allocation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="listed",
                to="crowdqa.allocation",
            ),
        ),
        migrations.AddField(
            model_name="assignee",
            name="allocation",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignees",
                to="crowdqa.allocation",
            ),
        ),
        migrations.AddField(
            model_name="assignee",
            name="worker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignees",
                to="crowdqa.worker",
            ),
        ),
        migrations.AddField(
            model_name="audience",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="audiences",
                to="crowdqa.project",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="decision",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="crowdqa.decision",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="crowdqa.project",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="task",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="crowdqa.task",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="worker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="crowdqa.worker",
            ),
        ),
        migrations.AddConstraint(
            model_name="allocatedtask",
            constraint=models.UniqueConstraint(
                models.F("task"), models.F("allocation"), name="crowdqa_allocated_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignee",
            constraint=models.UniqueConstraint(
                models.F("allocation"), models.F("worker"), name="crowdqa_assignee_once"
            ),
        ),
    ]
