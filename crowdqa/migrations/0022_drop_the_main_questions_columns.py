"""Drop the columns and tables that only the main question had. Their data has been moved."""


import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('crowdqa', '0021_move_the_main_question'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='hint',
            name='task',
        ),
        migrations.RemoveField(
            model_name='skill',
            name='worker',
        ),
        migrations.RemoveIndex(
            model_name='task',
            name='crowdqa_task_gold',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='basis',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='difficulty',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='difficulty_sd',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='label',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='partly_gold',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='posterior',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='state',
        ),
        migrations.RemoveField(
            model_name='consensus',
            name='suggested',
        ),
        migrations.RemoveField(
            model_name='formerlabel',
            name='choice',
        ),
        migrations.RemoveField(
            model_name='guidelines',
            name='choice_descriptions',
        ),
        migrations.RemoveField(
            model_name='guidelines',
            name='choice_examples',
        ),
        migrations.RemoveField(
            model_name='label',
            name='choice',
        ),
        migrations.RemoveField(
            model_name='modelstate',
            name='crowd',
        ),
        migrations.RemoveField(
            model_name='practiceanswer',
            name='choice',
        ),
        migrations.RemoveField(
            model_name='project',
            name='choice_descriptions',
        ),
        migrations.RemoveField(
            model_name='project',
            name='choice_examples',
        ),
        migrations.RemoveField(
            model_name='project',
            name='choices',
        ),
        migrations.RemoveField(
            model_name='project',
            name='retired_choices',
        ),
        migrations.RemoveField(
            model_name='project',
            name='text_model',
        ),
        migrations.RemoveField(
            model_name='summary',
            name='alpha',
        ),
        migrations.RemoveField(
            model_name='summary',
            name='confidence',
        ),
        migrations.RemoveField(
            model_name='summary',
            name='confusion',
        ),
        migrations.RemoveField(
            model_name='summary',
            name='difficulty',
        ),
        migrations.RemoveField(
            model_name='task',
            name='gold',
        ),
        migrations.RemoveField(
            model_name='task',
            name='gold_source',
        ),
        migrations.RemoveField(
            model_name='training',
            name='gap',
        ),
        migrations.RemoveField(
            model_name='training',
            name='quality',
        ),
        migrations.RemoveField(
            model_name='training',
            name='refusal',
        ),
        migrations.AlterField(
            model_name='formerlabel',
            name='answers',
            field=models.JSONField(editable=False),
        ),
        migrations.AlterField(
            model_name='gold',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='crowdqa.project'),
        ),
        migrations.AlterField(
            model_name='gold',
            name='task',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='crowdqa.task'),
        ),
        migrations.AlterField(
            model_name='guidelines',
            name='questions',
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name='label',
            name='answers',
            field=models.JSONField(editable=False),
        ),
        migrations.AlterField(
            model_name='sourceskill',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='skills', to='crowdqa.source'),
        ),
        migrations.AlterField(
            model_name='task',
            name='choices',
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AlterField(
            model_name='worker',
            name='owed_for_deleted',
            field=models.DecimalField(decimal_places=8, default=0, editable=False, max_digits=24),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(models.F('project'), models.F('id'), condition=models.Q(('gold_count__gt', 0)), name='crowdqa_task_with_gold'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.CheckConstraint(condition=models.Q(('answers', {}), _negated=True), name='crowdqa_label_has_answers'),
        ),
        migrations.AddConstraint(
            model_name='prediction',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(models.Q(('cell', ''), _negated=True), ('notes__isnull', False), _connector='OR'), models.Q(('confidence', None), ('confidence__range', (0, 1)), _connector='OR')), name='crowdqa_prediction_valid'),
        ),
        migrations.DeleteModel(
            name='Hint',
        ),
        migrations.DeleteModel(
            name='Skill',
        ),
    ]
