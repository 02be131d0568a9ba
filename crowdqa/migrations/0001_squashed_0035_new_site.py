"""Create the tables of a new site in one step, which is several times quicker.

A site that has applied any of the replaced migrations goes on through them, so they must stay.
"""

import uuid
from decimal import Decimal
from importlib import import_module

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import crowdqa.models.aptitude
import crowdqa.models.project
import crowdqa.models.recruiting
import crowdqa.models.task
import crowdqa.models.upload
import crowdqa.models.validation
import crowdqa.models.webhook

_filters = import_module("crowdqa.migrations.0030_views_and_agreement")


class Migration(migrations.Migration):
    replaces = [
        ("crowdqa", "0001_initial"),
        ("crowdqa", "0002_stopping_and_finishing"),
        ("crowdqa", "0003_plain_names"),
        ("crowdqa", "0004_editing_a_running_project"),
        ("crowdqa", "0005_refit_and_stray_labels"),
        ("crowdqa", "0006_workers_who_come_back"),
        ("crowdqa", "0007_first_guidelines"),
        ("crowdqa", "0008_several_questions"),
        ("crowdqa", "0009_batches"),
        ("crowdqa", "0010_keep_tasks_closed"),
        ("crowdqa", "0011_predictions"),
        ("crowdqa", "0012_source_skills"),
        ("crowdqa", "0013_language_models"),
        ("crowdqa", "0014_certifications"),
        ("crowdqa", "0015_eight_decimals"),
        ("crowdqa", "0016_rules_that_apply_at_once"),
        ("crowdqa", "0017_wordings_and_cache_writes"),
        ("crowdqa", "0018_deleted_pairs_and_label_counts"),
        ("crowdqa", "0019_doubts_and_origins_of_sittings"),
        ("crowdqa", "0020_room_for_every_question"),
        ("crowdqa", "0021_move_the_main_question"),
        ("crowdqa", "0022_drop_the_main_questions_columns"),
        ("crowdqa", "0023_results_have_a_confidence"),
        ("crowdqa", "0024_samples"),
        ("crowdqa", "0025_recalibration"),
        ("crowdqa", "0026_certification_samples"),
        ("crowdqa", "0027_column_types_and_mappings"),
        ("crowdqa", "0028_savings_and_reasons"),
        ("crowdqa", "0029_batches_of_predictions"),
        ("crowdqa", "0030_views_and_agreement"),
        ("crowdqa", "0031_task_edits"),
        ("crowdqa", "0032_allocations_and_comments"),
        ("crowdqa", "0033_vectors"),
        ("crowdqa", "0034_branches"),
        ("crowdqa", "0035_unassigned_index"),
    ]

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Counter",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("count", models.BigIntegerField()),
                ("ends_at", models.DateTimeField(db_index=True, null=True)),
            ],
            options={
                "permissions": [("view_metrics", "Can read the site's metrics")],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "most_questions",
                    models.PositiveIntegerField(
                        default=20,
                        help_text="Nobody is asked more.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "precision",
                    models.FloatField(
                        blank=True,
                        help_text="Stop sooner, once the ability's standard deviation is this small. Try 0.4.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0.01)],
                        verbose_name="target precision",
                    ),
                ),
                (
                    "pass_mark",
                    models.FloatField(
                        blank=True,
                        help_text="A share of all the questions, such as 0.7. The test stops once pass or fail is clear.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                (
                    "exposure",
                    models.FloatField(
                        default=1.0,
                        help_text="About the largest share of people who see any one question.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                (
                    "time_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(525600),
                        ],
                        verbose_name="time limit, in minutes",
                    ),
                ),
                (
                    "shown_result",
                    models.CharField(
                        choices=[
                            ("nothing", "Only that it is over"),
                            ("verdict", "Pass or fail"),
                            ("score", "Pass or fail, and the estimated score"),
                            ("everything", "Also the ability and the percentile"),
                        ],
                        default="everything",
                        max_length=10,
                        verbose_name="what the candidate sees",
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=200, validators=[crowdqa.models.validation.validate_line]
                    ),
                ),
                (
                    "slug",
                    models.SlugField(
                        help_text="Its name in links and the API.", max_length=80, unique=True
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("labelling", "Labelling: find each task's answer"),
                            ("test", "Test: measure each person's ability"),
                        ],
                        default="labelling",
                        max_length=10,
                    ),
                ),
                (
                    "instructions",
                    models.TextField(
                        blank=True,
                        help_text="For workers, in Markdown.",
                        validators=[crowdqa.models.validation.validate_storable],
                    ),
                ),
                (
                    "questions",
                    models.JSONField(
                        default=crowdqa.models.project._first_form,
                        editable=False,
                        encoder=crowdqa.models.project.UnescapedJSON,
                    ),
                ),
                ("last_question_id", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "access",
                    models.CharField(
                        choices=[
                            ("anyone", "Anyone with an invitation link"),
                            ("links", "Only people with a personal link"),
                            ("users", "Only signed-in users"),
                        ],
                        default="anyone",
                        help_text="A change applies at once, to those who have joined too.",
                        max_length=6,
                        verbose_name="who may label",
                    ),
                ),
                (
                    "practice_after_miss",
                    models.BooleanField(
                        default=False,
                        help_text="Soon after a wrong answer on hidden gold, give a practice task again.",
                        verbose_name="practice after a miss",
                    ),
                ),
                (
                    "shown_columns",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Tasks' extra columns that workers see, side by side under these names.",
                        validators=[crowdqa.models.validation.validate_columns],
                    ),
                ),
                (
                    "text_format",
                    models.CharField(
                        choices=[
                            (
                                "auto",
                                "Markdown where there is a code block or a table, and in chats",
                            ),
                            ("plain", "Plain text"),
                            ("markdown", "Markdown"),
                        ],
                        default="auto",
                        help_text="Of tasks' texts and shown columns. HTML in them always stays text.",
                        max_length=8,
                    ),
                ),
                (
                    "show_suggestions",
                    models.BooleanField(
                        db_default=False,
                        default=False,
                        help_text="Workers are quicker, but tend to agree, so their labels check the models less.",
                        verbose_name="show models' suggestions",
                    ),
                ),
                (
                    "consent",
                    models.TextField(
                        blank=True,
                        help_text="In Markdown. If given, workers must agree to it before they go on. If you change it, everyone is asked again.",
                        validators=[crowdqa.models.validation.validate_storable],
                    ),
                ),
                ("consent_since", models.DateTimeField(editable=False, null=True)),
                (
                    "stopping",
                    models.CharField(
                        choices=[
                            ("cheaper", "Cheaper"),
                            ("balanced", "Balanced"),
                            ("surer", "Surer"),
                            ("confidence", "Only at the target confidence"),
                        ],
                        default="balanced",
                        help_text="A task closes once more labels are unlikely to change its answer. This says how unlikely.",
                        max_length=10,
                        verbose_name="when to stop buying",
                    ),
                ),
                (
                    "min_labels",
                    models.PositiveIntegerField(
                        default=2,
                        help_text="No task closes with fewer, unless you finish or nobody else comes.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="minimum labels",
                    ),
                ),
                (
                    "max_labels",
                    models.PositiveIntegerField(
                        default=7,
                        help_text="No task gets more, except gold tasks.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="maximum labels",
                    ),
                ),
                (
                    "confidence",
                    models.FloatField(
                        default=0.95,
                        help_text="A task closes once its answer is this likely to be right. If you change it, labels are bought until it is reached.",
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                        verbose_name="target confidence",
                    ),
                ),
                (
                    "wait_minutes",
                    models.PositiveIntegerField(
                        blank=True,
                        default=30,
                        help_text="In minutes. Once everyone has seen every open task, and nobody new has come for this long, the tasks close as they are. Empty means never.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(525600)],
                        verbose_name="wait for newcomers",
                    ),
                ),
                (
                    "budget",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The most labels to buy. Empty means no limit.",
                        null=True,
                    ),
                ),
                (
                    "price",
                    models.DecimalField(
                        decimal_places=8,
                        default=Decimal("0"),
                        help_text="In your own currency. A change applies to later labels.",
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                        verbose_name="price of a label",
                    ),
                ),
                (
                    "worker_cap",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="In labels. Empty means no limit.",
                        null=True,
                        verbose_name="cap for each worker",
                    ),
                ),
                (
                    "compared_overlap",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The labels a task that you would otherwise buy. If you give it, the overview shows what you have saved.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="compare with",
                    ),
                ),
                (
                    "routing",
                    models.CharField(
                        choices=[
                            ("entropy", "Adaptive: buy each label where it teaches most"),
                            ("fixed", "Fixed overlap: every task gets the maximum"),
                        ],
                        default="entropy",
                        max_length=10,
                    ),
                ),
                (
                    "selectivity",
                    models.FloatField(
                        default=0.0,
                        help_text="The share of active workers asked to wait while better ones are at work. With workers to spare, 0.6 buys better answers for the same money.",
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(0.95),
                        ],
                    ),
                ),
                (
                    "gold_share",
                    models.FloatField(
                        default=0.05,
                        help_text="Of a proven worker's tasks. New workers get four times as much gold.",
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                (
                    "auto_pause",
                    models.BooleanField(
                        default=True,
                        help_text="Pause workers who answer at random or always alike.",
                        verbose_name="pause useless workers",
                    ),
                ),
                (
                    "lease_seconds",
                    models.PositiveIntegerField(
                        default=600,
                        help_text="How long a task is held for a worker.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2592000),
                        ],
                    ),
                ),
                (
                    "qualification",
                    models.ForeignKey(
                        blank=True,
                        help_text="A test with a pass mark, which workers must pass before they get any task.",
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="qualifies_for",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "running",
                    models.BooleanField(default=True, help_text="Untick to stop handing out work."),
                ),
                ("choice_edits", models.JSONField(default=list, editable=False)),
                ("former_slugs", models.JSONField(default=list, editable=False)),
                ("guidelines_version", models.PositiveIntegerField(default=1, editable=False)),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "requesters",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Who can see and manage this project, besides superusers.",
                        related_name="crowdqa_projects",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reviewers",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Who can see its progress and tasks, review and audit, but change nothing else.",
                        related_name="crowdqa_reviewed_projects",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("min_labels__gte", 1), ("min_labels__lte", models.F("max_labels"))
                        ),
                        name="crowdqa_project_label_range",
                        violation_error_message="min_labels must be from 1 up to max_labels.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("confidence__range", (0, 1))),
                        name="crowdqa_project_confidence",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("price__gte", 0)), name="crowdqa_project_price"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="crowdqa.project",
                    ),
                ),
                ("task_id", models.BigIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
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
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="class_labels",
                        to="crowdqa.project",
                    ),
                ),
                ("column", models.TextField()),
                ("names", models.JSONField()),
            ],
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
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deleted_pairs",
                        to="crowdqa.project",
                    ),
                ),
                ("key", models.CharField(max_length=500)),
                ("left_item", models.TextField()),
                ("right_item", models.TextField()),
                ("prompt_digest", models.CharField(max_length=16)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("key"), name="crowdqa_deleted_pair_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Guidelines",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guidelines",
                        to="crowdqa.project",
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("instructions", models.TextField(blank=True)),
                ("questions", models.JSONField(default=dict)),
                ("author", models.CharField(blank=True, max_length=320)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name_plural": "guidelines",
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("version"), name="crowdqa_guidelines_version"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        default=crowdqa.models.recruiting._new_code,
                        editable=False,
                        max_length=40,
                        unique=True,
                    ),
                ),
                (
                    "note",
                    models.CharField(
                        blank=True, help_text="Whom it is for. Only you see this.", max_length=200
                    ),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="ends at")),
                ("revoked", models.BooleanField(default=False)),
                (
                    "completion_code",
                    models.CharField(
                        blank=True,
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[\\w-]+\\Z",
                                "Give only the code, such as C1A2B3C4, and not its URL.",
                            )
                        ],
                    ),
                ),
                (
                    "screen_out_code",
                    models.CharField(
                        blank=True,
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[\\w-]+\\Z",
                                "Give only the code, such as C1A2B3C4, and not its URL.",
                            )
                        ],
                        verbose_name="screen-out code",
                    ),
                ),
                (
                    "review_code",
                    models.CharField(
                        blank=True,
                        help_text="Optional: a second completion code, for visits that you should look at.",
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[\\w-]+\\Z",
                                "Give only the code, such as C1A2B3C4, and not its URL.",
                            )
                        ],
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="labels for each visit",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("completion_code", ""), ("quota", None), ("screen_out_code", "")
                            ),
                            models.Q(
                                models.Q(("completion_code", ""), _negated=True),
                                models.Q(("screen_out_code", ""), _negated=True),
                                ("quota__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="crowdqa_invitation_study_is_whole",
                        violation_error_message="A Prolific study needs both codes and a number of labels.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="LanguageModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="language_models",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="In reports and exports. It can't be changed.",
                        max_length=180,
                        validators=[crowdqa.models.validation.validate_line],
                    ),
                ),
                (
                    "endpoint",
                    models.CharField(
                        help_text="The base URL of an OpenAI-compatible API, such as https://api.openai.com/v1",
                        max_length=2000,
                    ),
                ),
                (
                    "model",
                    models.CharField(
                        help_text="As the server names it.",
                        max_length=180,
                        validators=[crowdqa.models.validation.validate_line],
                    ),
                ),
                ("sealed_key", models.TextField(blank=True, editable=False)),
                (
                    "input_price",
                    models.DecimalField(
                        decimal_places=8,
                        help_text="For a million tokens, in the currency of your labels.",
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                        verbose_name="price of input",
                    ),
                ),
                (
                    "output_price",
                    models.DecimalField(
                        decimal_places=8,
                        help_text="For a million tokens.",
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                        verbose_name="price of output",
                    ),
                ),
                (
                    "limit",
                    models.DecimalField(
                        decimal_places=8,
                        help_text="The most that it may cost in all, with its trials.",
                        max_digits=15,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                        verbose_name="limit",
                    ),
                ),
                (
                    "prompt",
                    models.TextField(
                        blank=True,
                        help_text="If empty, it is made from the project's guidelines, and follows their changes.",
                        validators=[crowdqa.models.validation.validate_storable],
                    ),
                ),
                (
                    "every_task",
                    models.BooleanField(
                        default=False,
                        help_text="Closed ones too. Otherwise it is asked only where that is worth its price.",
                        verbose_name="ask about every task",
                    ),
                ),
                (
                    "goes_first",
                    models.BooleanField(
                        default=True,
                        help_text="While it is answering, people get only tasks that it is done with.",
                        verbose_name="ask it before people",
                    ),
                ),
                (
                    "gives_reason",
                    models.BooleanField(
                        db_default=False,
                        default=False,
                        help_text="Reviewers see it in Review. Workers never do, and no blind check shows it. It adds about 40 tokens to each reply.",
                        verbose_name="ask for a short reason",
                    ),
                ),
                (
                    "max_tokens",
                    models.PositiveIntegerField(
                        default=1000,
                        help_text="In tokens. A model that reasons first may need several thousand.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(32000),
                        ],
                        verbose_name="longest reply",
                    ),
                ),
                (
                    "concurrency",
                    models.PositiveSmallIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(32),
                        ],
                        verbose_name="calls at once",
                    ),
                ),
                (
                    "timeout_seconds",
                    models.PositiveSmallIntegerField(
                        default=120,
                        help_text="In seconds, for one call.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="time-out",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("stopped", "Stopped"),
                            ("trying", "Trying it"),
                            ("running", "Running"),
                            ("spent", "Limit reached"),
                            ("failed", "Stopped by a fault"),
                        ],
                        default="stopped",
                        max_length=7,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("spent", models.BigIntegerField(default=0)),
                ("reserved", models.BigIntegerField(default=0)),
                ("charged", models.BigIntegerField(default=0)),
                ("versions", models.JSONField(default=dict)),
                ("version", models.PositiveIntegerField(default=0)),
                ("wordings", models.JSONField(default=list)),
                ("unsupported", models.JSONField(null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("unusable", models.PositiveIntegerField(default=0)),
                ("rests_until", models.DateTimeField(null=True)),
                ("leads_until", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("fence", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"),
                        models.F("name"),
                        name="crowdqa_language_model_name",
                        violation_error_message="This project already has a language model of this name.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Ledger",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="ledger",
                        serialize=False,
                        to="crowdqa.project",
                    ),
                ),
                ("tasks", models.PositiveIntegerField(default=0)),
                ("extra_columns", models.JSONField(default=list)),
                ("prioritised", models.BooleanField(default=False)),
                ("uses_language_models", models.BooleanField(db_default=False)),
                (
                    "spent",
                    models.PositiveIntegerField(
                        default=0, help_text="Labels bought, plus live leases."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelState",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="model_state",
                        serialize=False,
                        to="crowdqa.project",
                    ),
                ),
                ("fence", models.PositiveBigIntegerField(default=0)),
                ("locked_until", models.DateTimeField(null=True)),
                ("consistent", models.BooleanField(default=False)),
                ("fitted_labels", models.PositiveIntegerField(default=0)),
                ("changes_since_fit", models.PositiveIntegerField(default=0)),
                ("refit_at", models.DateTimeField(null=True)),
                ("judge_at", models.DateTimeField(null=True)),
                ("rested_at", models.DateTimeField(null=True)),
                ("closed_tasks", models.IntegerField(default=0)),
                ("labelled_tasks", models.IntegerField(default=0)),
                ("finished", models.BooleanField(default=False)),
                ("wait_ends_at", models.DateTimeField(null=True)),
                ("team_complete", models.BooleanField(default=False)),
                ("updated_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Output",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outputs",
                        to="crowdqa.project",
                    ),
                ),
                ("item", models.CharField(max_length=200)),
                ("prompt", models.TextField(blank=True)),
                ("prompt_digest", models.CharField(max_length=16)),
                ("text", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"),
                        models.F("item"),
                        models.F("prompt_digest"),
                        name="crowdqa_output_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="QuestionSummary",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="summaries",
                        to="crowdqa.project",
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("crowd", models.BinaryField(default=b"")),
                ("recalibrations", models.JSONField(default=list)),
                ("alpha", models.FloatField(null=True)),
                ("confusion", models.JSONField(default=dict)),
                ("confidence", models.JSONField(default=list)),
                ("difficulty", models.JSONField(default=list)),
                ("branches", models.JSONField(default=dict)),
                ("standings", models.JSONField(default=list)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("question"), name="crowdqa_summary_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="crowdqa.project",
                    ),
                ),
                ("question", models.PositiveIntegerField(default=0)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("accuracy", "Accuracy"),
                            ("audit", "Audit"),
                            ("certification", "Certification"),
                            ("models", "Models"),
                            ("filter", "Filter"),
                        ],
                        default="audit",
                        max_length=13,
                    ),
                ),
                ("filter", models.TextField(blank=True)),
                ("population", models.PositiveIntegerField()),
                ("size", models.PositiveIntegerField(default=0)),
                ("claimed", models.FloatField()),
                ("gold", models.PositiveIntegerField()),
                ("drawn_by", models.CharField(blank=True, max_length=320)),
                ("finished", models.BooleanField(default=False)),
                ("superseded", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"),
                        condition=models.Q(("finished", False), ("purpose", "audit")),
                        name="crowdqa_audit_one_at_a_time",
                    )
                ],
            },
        ),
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
        migrations.CreateModel(
            name="Certification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="certifications",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "sample",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="certification",
                        to="crowdqa.sample",
                    ),
                ),
                ("accuracy", models.FloatField()),
                ("risk", models.FloatField()),
                ("seed", models.PositiveBigIntegerField()),
                ("left_out", models.PositiveIntegerField()),
                ("set_aside", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("under way", "Under Way"),
                            ("issued", "Issued"),
                            ("abandoned", "Abandoned"),
                        ],
                        default="under way",
                        max_length=9,
                    ),
                ),
                ("checked", models.PositiveIntegerField(null=True)),
                ("amendments", models.JSONField(default=dict)),
                ("certificate", models.TextField(blank=True)),
                ("card", models.TextField(blank=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"),
                        condition=models.Q(("state", "under way")),
                        name="crowdqa_certification_one_at_a_time",
                    )
                ],
            },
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
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="saved_mappings",
                        to="crowdqa.project",
                    ),
                ),
                ("mapping", models.JSONField()),
                ("questions", models.JSONField(default=dict)),
                ("file_name", models.CharField(max_length=255)),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="crowdqa.project",
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("retired", models.BooleanField(default=False)),
                ("simulated", models.BooleanField(default=False)),
                ("is_text_model", models.BooleanField(db_default=False)),
                (
                    "cost",
                    models.DecimalField(decimal_places=8, default=Decimal("0"), max_digits=15),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("name"), name="crowdqa_source_name"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("cost__gte", 0)), name="crowdqa_source_cost"
                    ),
                ],
            },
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
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="crowdqa.project",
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
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skills",
                        to="crowdqa.source",
                    ),
                ),
                ("weight", models.FloatField()),
                ("useful", models.BooleanField()),
                ("copies", models.FloatField()),
                ("checked", models.PositiveIntegerField()),
                ("changed", models.BooleanField(db_default=False)),
                ("predicted", models.PositiveIntegerField(db_default=0)),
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
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="crowdqa.project",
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
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="crowdqa.project",
                    ),
                ),
                ("history", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="Your own name for this task.", max_length=500, verbose_name="id"
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("image", models.CharField(blank=True, max_length=2000, verbose_name="image URL")),
                ("audio", models.CharField(blank=True, max_length=2000, verbose_name="audio URL")),
                ("video", models.CharField(blank=True, max_length=2000, verbose_name="video URL")),
                (
                    "file",
                    models.FileField(
                        blank=True,
                        upload_to=crowdqa.models.task._unguessable_path,
                        verbose_name="image, audio or video file",
                    ),
                ),
                ("choices", models.JSONField(default=dict, editable=False)),
                ("gold_count", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "extra",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="Columns that come back in the export. Workers see only the shown columns.",
                    ),
                ),
                ("extra_types", models.JSONField(editable=False, null=True)),
                ("priority", models.IntegerField(default=0, help_text="Higher is labelled first.")),
                (
                    "practice",
                    models.BooleanField(
                        default=False,
                        help_text="Workers try it before real work, and are told its gold. It checks nobody.",
                    ),
                ),
                (
                    "explanation",
                    models.TextField(
                        blank=True,
                        help_text="Why the gold is right, in Markdown. It is shown after practice.",
                    ),
                ),
                (
                    "imported_from",
                    models.CharField(blank=True, db_default="", editable=False, max_length=300),
                ),
                ("added_at", models.DateTimeField(editable=False, null=True)),
                ("taken", models.PositiveIntegerField(default=0, editable=False)),
            ],
            options={
                "indexes": [
                    models.Index(models.F("project"), models.F("id"), name="crowdqa_task_order"),
                    models.Index(
                        models.F("project"),
                        models.F("id"),
                        condition=models.Q(("gold_count__gt", 0)),
                        name="crowdqa_task_with_gold",
                    ),
                    models.Index(
                        models.F("file"),
                        condition=models.Q(("file", ""), _negated=True),
                        name="crowdqa_task_file",
                    ),
                    models.Index(
                        models.F("project"),
                        models.F("id"),
                        condition=models.Q(("practice", True)),
                        name="crowdqa_task_practice",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"),
                        models.F("key"),
                        name="crowdqa_task_key",
                        violation_error_message="This project already has a task with this id.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("key", ""), _negated=True), name="crowdqa_task_has_key"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "language_model",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="crowdqa.languagemodel",
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="calls",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "To be asked"),
                            ("pending", "In flight"),
                            ("valid", "Valid"),
                            ("invalid", "Invalid"),
                            ("cut_off", "Cut off"),
                            ("refused", "Refused"),
                            ("failed", "Failed"),
                            ("unsendable", "Can't be sent"),
                            ("passed", "Not worth its price"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("trial", models.BooleanField(default=False)),
                ("published", models.BooleanField(default=False)),
                ("digest", models.CharField(blank=True, max_length=32)),
                ("size", models.PositiveIntegerField(default=0)),
                ("wording", models.PositiveIntegerField(default=0)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("faults", models.PositiveSmallIntegerField(default=0)),
                ("expires_at", models.DateTimeField(null=True)),
                ("reserved", models.BigIntegerField(default=0)),
                ("cost", models.BigIntegerField(default=0)),
                ("input_tokens", models.PositiveIntegerField(null=True)),
                ("output_tokens", models.PositiveIntegerField(null=True)),
                ("cache_write_tokens", models.PositiveIntegerField(default=0)),
                ("reply", models.TextField(blank=True)),
                ("chances", models.JSONField(default=dict)),
                ("problem", models.TextField(blank=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("expires_at"),
                        condition=models.Q(("state", "pending")),
                        name="crowdqa_call_pending",
                    ),
                    models.Index(models.F("digest"), name="crowdqa_call_digest"),
                    models.Index(
                        models.F("language_model"),
                        models.F("state"),
                        models.F("version"),
                        name="crowdqa_call_tally",
                    ),
                    models.Index(
                        models.F("language_model"),
                        condition=models.Q(("published", False), ("state", "valid")),
                        name="crowdqa_call_unpublished",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("language_model"),
                        models.F("version"),
                        models.F("task"),
                        name="crowdqa_call_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="claim",
                        serialize=False,
                        to="crowdqa.task",
                    ),
                ),
                ("reviewer", models.CharField(max_length=320)),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Consensus",
            fields=[
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="consensus",
                        serialize=False,
                        to="crowdqa.task",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consensuses",
                        to="crowdqa.project",
                    ),
                ),
                ("labels", models.PositiveIntegerField(default=0)),
                ("incomplete_labels", models.PositiveIntegerField(db_default=0)),
                ("confidence", models.FloatField(null=True)),
                (
                    "closed",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("confident", "Reached the target confidence"),
                            ("models", "Settled by models alone"),
                            ("stable", "More labels are unlikely to change it"),
                            ("max_labels", "Reached the maximum of labels"),
                            ("exhausted", "Nobody left can teach enough"),
                            ("finished", "Closed when the project was finished"),
                            ("gold", "Gold"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "review_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("gold", "Gold looks wrong"),
                            ("dissent", "The best worker dissents"),
                            ("gamed", "The text looks odd"),
                            ("marker", "The second marker disagrees"),
                            ("disputed", "Disputed, with nobody left to ask"),
                            ("unsure", "Ended unsure"),
                        ],
                        max_length=10,
                    ),
                ),
                ("gold_count", models.PositiveSmallIntegerField(db_default=0)),
                ("keep_closed", models.BooleanField(db_default=False)),
                ("is_check", models.BooleanField(db_default=False)),
                ("need", models.FloatField(default=1.0)),
                ("priority", models.IntegerField(db_default=0)),
                ("audience", models.BigIntegerField(db_default=0)),
                ("beliefs", models.BinaryField(default=b"")),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name_plural": "consensuses",
                "indexes": [
                    models.Index(
                        models.F("project"), models.F("task"), name="crowdqa_consensus_order"
                    ),
                    models.Index(
                        models.F("project"),
                        models.F("closed"),
                        models.F("labels"),
                        name="crowdqa_consensus_tally",
                    ),
                    models.Index(
                        models.F("project"),
                        models.F("confidence"),
                        models.F("task"),
                        condition=models.Q(("confidence__isnull", False)),
                        name="crowdqa_consensus_sure",
                    ),
                    models.Index(
                        models.F("project"),
                        models.F("review_reason"),
                        models.F("confidence"),
                        condition=models.Q(("review_reason", ""), _negated=True),
                        name="crowdqa_consensus_review",
                    ),
                    models.Index(
                        models.F("project"),
                        models.OrderBy(models.F("priority"), descending=True),
                        models.OrderBy(models.F("need"), descending=True),
                        condition=models.Q(("closed", "")),
                        name="crowdqa_consensus_open",
                    ),
                    models.Index(
                        models.F("project"),
                        models.OrderBy(models.F("priority"), descending=True),
                        models.OrderBy(models.F("need"), descending=True),
                        condition=models.Q(("audience__lt", 1), ("closed", "")),
                        name="crowdqa_consensus_unassigned",
                    ),
                    models.Index(
                        models.F("project"),
                        models.F("audience"),
                        models.F("closed"),
                        models.OrderBy(models.F("priority"), descending=True),
                        models.OrderBy(models.F("need"), descending=True),
                        condition=models.Q(("audience__gt", 0)),
                        name="crowdqa_consensus_assigned",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="crowdqa.task",
                    ),
                ),
                ("question", models.PositiveIntegerField(default=0)),
                ("reviewer", models.CharField(max_length=320)),
                ("choice", models.CharField(blank=True)),
                ("replaced", models.CharField(blank=True)),
                ("blind", models.BooleanField(db_default=False)),
                (
                    "undoable_in",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Given by a requester"),
                            ("consensus", "Taken from the consensus"),
                            ("review", "Decided in review"),
                            ("audit", "Given in a random check"),
                            ("certify", "Decided in a certification"),
                        ],
                        max_length=9,
                    ),
                ),
                ("gold_before", models.CharField(blank=True)),
                (
                    "source_before",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Given by a requester"),
                            ("consensus", "Taken from the consensus"),
                            ("review", "Decided in review"),
                            ("audit", "Given in a random check"),
                            ("certify", "Decided in a certification"),
                        ],
                        max_length=9,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Estimate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="estimates",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="estimates",
                        to="crowdqa.project",
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("label", models.CharField(blank=True)),
                ("confidence", models.FloatField(null=True)),
                ("labels", models.PositiveIntegerField()),
                ("details", models.JSONField(default=dict)),
                ("applies", models.BooleanField(default=True)),
                (
                    "basis",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("models", "Models"),
                            ("people", "People"),
                            ("both", "Models and people"),
                            ("gold", "Gold"),
                        ],
                        db_default="",
                        max_length=6,
                    ),
                ),
                ("confidence_checked", models.BooleanField(db_default=False)),
                (
                    "closed",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("confident", "Reached the target confidence"),
                            ("models", "Settled by models alone"),
                            ("stable", "More labels are unlikely to change it"),
                            ("max_labels", "Reached the maximum of labels"),
                            ("exhausted", "Nobody left can teach enough"),
                            ("finished", "Closed when the project was finished"),
                            ("gold", "Gold"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "review_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("gold", "Gold looks wrong"),
                            ("dissent", "The best worker dissents"),
                            ("gamed", "The text looks odd"),
                            ("marker", "The second marker disagrees"),
                            ("disputed", "Disputed, with nobody left to ask"),
                            ("unsure", "Ended unsure"),
                        ],
                        max_length=10,
                    ),
                ),
                ("suggested", models.CharField(blank=True)),
                ("agreement", models.FloatField(null=True)),
                ("models_differ", models.BooleanField(db_default=False)),
                ("state", models.BinaryField(default=b"")),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("project"),
                        models.F("question"),
                        models.F("closed"),
                        name="crowdqa_estimate_tally",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"), models.F("question"), name="crowdqa_estimate_once"
                    ),
                    models.CheckConstraint(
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
                ],
            },
        ),
        migrations.CreateModel(
            name="Gold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold",
                        to="crowdqa.project",
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("cell", models.CharField()),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Given by a requester"),
                            ("consensus", "Taken from the consensus"),
                            ("review", "Decided in review"),
                            ("audit", "Given in a random check"),
                            ("certify", "Decided in a certification"),
                        ],
                        max_length=9,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"), models.F("question"), name="crowdqa_gold_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ItemAnalysis",
            fields=[
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="item_analysis",
                        serialize=False,
                        to="crowdqa.task",
                    ),
                ),
                ("discrimination", models.FloatField()),
                ("luck", models.FloatField()),
                ("choices", models.JSONField()),
                ("suggested_confidence", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="crowdqa.source",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="crowdqa.task",
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("cell", models.CharField(blank=True)),
                ("confidence", models.FloatField(null=True)),
                ("probabilities", models.JSONField(null=True)),
                ("notes", models.JSONField(null=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("project"), models.F("id"), name="crowdqa_prediction_by_project"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"),
                        models.F("question"),
                        models.F("source"),
                        name="crowdqa_prediction_once",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                models.Q(("cell", ""), _negated=True),
                                ("notes__isnull", False),
                                _connector="OR",
                            ),
                            models.Q(
                                ("confidence", None), ("confidence__range", (0, 1)), _connector="OR"
                            ),
                        ),
                        name="crowdqa_prediction_valid",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SampleItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="crowdqa.sample",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="crowdqa.task",
                    ),
                ),
                ("key", models.CharField(blank=True, db_default="", max_length=500)),
                ("lot", models.FloatField(db_default=0.0)),
                ("drawn", models.BooleanField(db_default=False)),
                ("label", models.CharField()),
                ("confidence", models.FloatField(null=True)),
                ("basis", models.CharField(blank=True, db_default="", max_length=6)),
                ("gold", models.BooleanField(db_default=False)),
                ("edited", models.BooleanField(db_default=False)),
                ("answered", models.BooleanField(db_default=False)),
                ("answer", models.CharField(blank=True, db_default="")),
                ("reviewer", models.CharField(blank=True, db_default="", max_length=320)),
                ("answered_at", models.DateTimeField(null=True)),
                ("passed", models.BooleanField(db_default=False)),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("sample"),
                        models.F("lot"),
                        models.F("id"),
                        name="crowdqa_item_order",
                    ),
                    models.Index(
                        models.F("sample"),
                        condition=models.Q(("answered", False), ("drawn", True)),
                        name="crowdqa_item_waiting",
                    ),
                    models.Index(
                        models.F("sample"),
                        condition=models.Q(
                            ("answered", True),
                            ("task", None),
                            ("gold", True),
                            ("edited", True),
                            _connector="OR",
                        ),
                        name="crowdqa_item_settled",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="crowdqa_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "prefix",
                    models.CharField(editable=False, max_length=12, verbose_name="starts with"),
                ),
                ("note", models.CharField(blank=True, help_text="What it is for.", max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        help_text="The only project that it opens. Empty means all of its user's.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "read_only",
                    models.BooleanField(default=False, help_text="It can change nothing."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name": "API token",
            },
        ),
        migrations.CreateModel(
            name="Training",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="training",
                        to="crowdqa.project",
                    ),
                ),
                ("fence", models.PositiveBigIntegerField(default=0)),
                ("locked_until", models.DateTimeField(null=True)),
                ("trained_at", models.DateTimeField(null=True)),
                ("labels", models.PositiveIntegerField(default=0)),
                ("stamp", models.CharField(blank=True, db_default="")),
                ("questions", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="crowdqa.project",
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("file", models.FileField(blank=True, upload_to=crowdqa.models.upload._path)),
                ("options", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("preview", "Preview"),
                            ("queued", "Queued"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="preview",
                        max_length=8,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("notes", models.JSONField(default=list)),
                ("mapping", models.JSONField(null=True)),
                ("advice", models.JSONField(default=dict)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("locked_until", models.DateTimeField(null=True)),
                ("committed", models.BooleanField(default=False)),
                ("progress", models.FloatField(default=0.0)),
                ("counts", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="StagedBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="crowdqa.upload",
                    ),
                ),
                ("rows", models.JSONField()),
                ("files", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="crowdqa.project",
                    ),
                ),
                ("url", models.CharField(max_length=2000, verbose_name="URL")),
                (
                    "secret",
                    models.CharField(
                        default=crowdqa.models.webhook._new_secret, editable=False, max_length=60
                    ),
                ),
                (
                    "disabled",
                    models.BooleanField(
                        default=False,
                        help_text="It gets no events. A receiver that answers 410 Gone is disabled.",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="crowdqa.webhook",
                    ),
                ),
                ("message_id", models.UUIDField(db_column="key", default=uuid.uuid4)),
                ("event", models.CharField(max_length=30)),
                ("body", models.TextField()),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("delivered", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(blank=True, max_length=300, verbose_name="last outcome"),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "webhook delivery",
                "verbose_name_plural": "webhook deliveries",
                "indexes": [
                    models.Index(
                        models.F("due_at"),
                        condition=models.Q(("due_at__isnull", False)),
                        name="crowdqa_delivery_due",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="workers",
                        to="crowdqa.project",
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "user",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="crowdqa_workers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("revoked", models.BooleanField(default=False, editable=False)),
                ("ever_revoked", models.BooleanField(default=False, editable=False)),
                ("invited_until", models.DateTimeField(editable=False, null=True)),
                ("joined_in", models.CharField(blank=True, editable=False, max_length=64)),
                (
                    "paused",
                    models.CharField(blank=True, max_length=300, verbose_name="paused because"),
                ),
                (
                    "trusted",
                    models.BooleanField(
                        default=False, help_text="Resumed by hand, so never paused by the model."
                    ),
                ),
                (
                    "excluded",
                    models.BooleanField(
                        default=False, help_text="Labels are kept but not counted."
                    ),
                ),
                ("erased", models.BooleanField(default=False, editable=False)),
                ("spent", models.PositiveIntegerField(default=0, editable=False)),
                ("allowance", models.PositiveIntegerField(editable=False, null=True)),
                ("upcoming", models.BigIntegerField(editable=False, null=True)),
                ("audiences", models.JSONField(editable=False, null=True)),
                (
                    "has_comments",
                    models.BooleanField(db_default=False, default=False, editable=False),
                ),
                ("tested_by", models.BigIntegerField(editable=False, null=True)),
                ("tested_ability", models.FloatField(editable=False, null=True)),
                ("tested_ability_sd", models.FloatField(editable=False, null=True)),
                ("guidelines_read", models.PositiveIntegerField(editable=False, null=True)),
                ("practice_due", models.PositiveIntegerField(editable=False, null=True)),
                (
                    "owed_for_deleted",
                    models.DecimalField(decimal_places=8, default=0, editable=False, max_digits=24),
                ),
                ("offer", models.FloatField(default=0.0, editable=False)),
                ("last_seen", models.DateTimeField(editable=False, null=True)),
                ("consented_at", models.DateTimeField(editable=False, null=True)),
                ("changed_at", models.DateTimeField(editable=False, null=True)),
                ("joined_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("name"), name="crowdqa_worker_name"
                    ),
                    models.UniqueConstraint(
                        models.F("project"), models.F("user"), name="crowdqa_worker_user"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("name", ""), _negated=True),
                        name="crowdqa_worker_has_name",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("excluded", False),
                            models.Q(("paused", ""), _negated=True),
                            _connector="OR",
                        ),
                        name="crowdqa_worker_excluded_is_paused",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="crowdqa.worker",
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("former_id", models.IntegerField(db_index=True, null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("name"), name="crowdqa_alias_name"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="crowdqa.worker",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("leased", "Leased"),
                            ("answered", "Answered"),
                            ("skipped", "Skipped"),
                            ("expired", "Expired"),
                        ],
                        default="leased",
                        max_length=8,
                    ),
                ),
                ("leased_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("started_at", models.DateTimeField(null=True)),
                ("assisted", models.BooleanField(db_default=False, default=False)),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("expires_at"),
                        condition=models.Q(("state", "leased")),
                        name="crowdqa_assignment_expiry",
                    ),
                    models.Index(
                        models.F("worker"),
                        condition=models.Q(("state", "leased")),
                        name="crowdqa_assignment_held",
                    ),
                    models.Index(
                        models.F("worker"),
                        models.F("leased_at"),
                        name="crowdqa_assignment_by_worker",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"), models.F("worker"), name="crowdqa_assignment_once"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("state__in", ["leased", "answered", "skipped", "expired"])
                        ),
                        name="crowdqa_assignment_state",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="crowdqa.worker",
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("broken", "It does not load, or can't be read"),
                            ("no_fit", "No choice fits"),
                            ("unclear", "More than one choice fits"),
                            ("offensive", "It is offensive"),
                            ("other", "Something else"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=500)),
                ("resolved", models.BooleanField(default=False)),
                (
                    "resolved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="flags",
                        to="crowdqa.decision",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"), models.F("worker"), name="crowdqa_flag_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="FormerLabel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", models.JSONField(editable=False)),
                ("swapped", models.BooleanField(db_default=False)),
                ("assisted", models.BooleanField(db_default=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_labels",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_labels",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_labels",
                        to="crowdqa.worker",
                    ),
                ),
                ("price", models.DecimalField(decimal_places=8, max_digits=14, null=True)),
                ("seconds", models.FloatField(null=True)),
                ("guidelines", models.PositiveIntegerField(null=True)),
                ("updated_at", models.DateTimeField()),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("relabelled", "The task was labelled again"),
                            (
                                "merged",
                                "Its worker was merged with one who had labelled the task too",
                            ),
                            ("completed", "Its worker answered again, with a new question"),
                        ],
                        max_length=10,
                    ),
                ),
                ("set_aside_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", models.JSONField(editable=False)),
                ("swapped", models.BooleanField(db_default=False)),
                ("assisted", models.BooleanField(db_default=False)),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="crowdqa.worker",
                    ),
                ),
                ("complete", models.BooleanField(db_default=True)),
                (
                    "price",
                    models.DecimalField(
                        decimal_places=8,
                        help_text="Empty if it was imported, not bought.",
                        max_digits=14,
                        null=True,
                    ),
                ),
                ("seconds", models.FloatField(null=True)),
                ("guidelines", models.PositiveIntegerField(null=True)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("project"),
                        models.F("id"),
                        models.F("price"),
                        name="crowdqa_label_by_project",
                    ),
                    models.Index(
                        models.F("worker"),
                        models.F("id"),
                        models.F("price"),
                        name="crowdqa_label_by_worker",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"), models.F("worker"), name="crowdqa_label_once"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("answers", {}), _negated=True),
                        name="crowdqa_label_has_answers",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PersonalLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="crowdqa.worker",
                    ),
                ),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("own", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="PracticeAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="practice_answers",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="practice_answers",
                        to="crowdqa.worker",
                    ),
                ),
                ("answers", models.JSONField(default=dict)),
                ("answered_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"), models.F("worker"), name="crowdqa_practice_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="QuestionSkill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skills",
                        to="crowdqa.worker",
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("labels", models.PositiveIntegerField()),
                ("accuracy", models.FloatField()),
                ("bias", models.FloatField(null=True)),
                ("merit", models.FloatField()),
                ("ability", models.FloatField(null=True)),
                ("ability_sd", models.FloatField(null=True)),
                ("state", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("worker"), models.F("question"), name="crowdqa_skill_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Queue",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="queue",
                        serialize=False,
                        to="crowdqa.worker",
                    ),
                ),
                ("entries", models.JSONField(default=list)),
                ("spent", models.PositiveIntegerField()),
                ("filled_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Sitting",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="sitting",
                        serialize=False,
                        to="crowdqa.worker",
                    ),
                ),
                (
                    "applicant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="attempts",
                        to="crowdqa.worker",
                    ),
                ),
                ("seed", models.BigIntegerField(default=crowdqa.models.aptitude._new_seed)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("deadline", models.DateTimeField(null=True)),
                (
                    "ended",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("clear", "Pass or fail was clear"),
                            ("precision", "Precise enough"),
                            ("questions", "Asked the most"),
                            ("exhausted", "No questions left"),
                            ("time", "Out of time"),
                        ],
                        max_length=10,
                    ),
                ),
                ("passed", models.BooleanField(null=True)),
                (
                    "doubt",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("guessing", "The mark was reached, but guessing could explain that"),
                            ("retake", "It may be a second try by someone who failed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("browser", models.CharField(blank=True, max_length=64)),
                ("network", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("deadline"),
                        condition=models.Q(("ended", "")),
                        name="crowdqa_sitting_due",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="crowdqa.worker",
                    ),
                ),
                (
                    "invitation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="visits",
                        to="crowdqa.invitation",
                    ),
                ),
                ("participant", models.CharField(max_length=64)),
                ("study", models.CharField(max_length=64)),
                ("session", models.CharField(max_length=64)),
                ("browser", models.CharField(blank=True, max_length=64)),
                ("spent_before", models.PositiveIntegerField()),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("review", "Completed, with the review code"),
                            ("screened_out", "Screened Out"),
                        ],
                        max_length=12,
                    ),
                ),
                ("labels", models.PositiveIntegerField(null=True)),
                ("earned", models.DecimalField(decimal_places=8, max_digits=24, null=True)),
                ("paused", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(models.F("participant"), name="crowdqa_visit_participant")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("invitation"),
                        models.F("participant"),
                        models.F("session"),
                        condition=models.Q(("participant", ""), _negated=True),
                        name="crowdqa_visit_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="TaskEdit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edits",
                        to="crowdqa.task",
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("image", models.CharField(blank=True, max_length=2000)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["created_at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="ReviewRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="review_requests",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="review_request",
                        to="crowdqa.task",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="allocations",
                        to="crowdqa.project",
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
                (
                    "allocation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignees",
                        to="crowdqa.allocation",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignees",
                        to="crowdqa.worker",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("allocation"), models.F("worker"), name="crowdqa_assignee_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="AllocatedTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "allocation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listed",
                        to="crowdqa.allocation",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="allocated",
                        to="crowdqa.task",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("task"), models.F("allocation"), name="crowdqa_allocated_once"
                    )
                ],
            },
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
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audiences",
                        to="crowdqa.project",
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
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="crowdqa.worker",
                    ),
                ),
                (
                    "about",
                    models.CharField(
                        choices=[("flag", "Flag"), ("answer", "Answer")], max_length=6
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="crowdqa.decision",
                    ),
                ),
                ("author", models.CharField(max_length=320)),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("read_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="TrainedClassifier",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifiers",
                        to="crowdqa.project",
                    ),
                ),
                ("question", models.PositiveIntegerField()),
                ("file", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("question"), name="crowdqa_classifier_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="VectorSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vector_set",
                        to="crowdqa.project",
                    ),
                ),
                ("fence", models.PositiveBigIntegerField(default=0)),
                ("locked_until", models.DateTimeField(null=True)),
                ("own", models.BooleanField(default=False)),
                ("encoder", models.CharField(blank=True)),
                ("max_tokens", models.PositiveIntegerField(default=0)),
                ("dimensions", models.PositiveIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                ("retry_at", models.DateTimeField(null=True)),
                ("done", models.PositiveIntegerField(default=0)),
                ("wanted", models.PositiveIntegerField(default=0)),
                ("cut", models.PositiveIntegerField(default=0)),
                ("edits", models.PositiveBigIntegerField(default=0)),
                ("stamp", models.CharField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="vector",
                        serialize=False,
                        to="crowdqa.task",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vectors",
                        to="crowdqa.project",
                    ),
                ),
                ("numbers", models.BinaryField()),
                ("scale", models.FloatField()),
                ("cut", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(models.F("project"), models.F("task"), name="crowdqa_vector_order")
                ],
            },
        ),
        migrations.CreateModel(
            name="NearDuplicate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="crowdqa.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="near_duplicates",
                        to="crowdqa.task",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="crowdqa.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="View",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="views",
                        to="crowdqa.project",
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("filter", models.TextField(blank=True)),
                ("sort", models.TextField(blank=True)),
                ("columns", models.JSONField(default=list)),
                ("layout", models.CharField(blank=True, max_length=5)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("project"), models.F("name"), name="crowdqa_view_name"
                    )
                ],
            },
        ),
        migrations.RunPython(_filters.add_indexes, _filters.drop_indexes),
    ]
