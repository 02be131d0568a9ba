import json
from decimal import Decimal
from typing import Any, cast

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q

from inference.routing.policy import DEFAULT_STOPPING, DEFAULTS

from ..db.amounts import PLACES, MoneyField
from ..kinds import FIRST_FORM, Form
from .aptitude import AptitudeSettings
from .kinds import TRAITS, Kind, Traits
from .validation import (
    MAX_NAME_LENGTH,
    validate_columns,
    validate_line,
    validate_storable,
)

MOST_LABELS_A_TASK = 10_000


class UnescapedJSON(json.JSONEncoder):
    """Writes letters beyond ASCII as they are, since escapes are several times slower to parse."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "ensure_ascii": False})


def _first_form() -> list[dict[str, Any]]:
    return list(map(dict, FIRST_FORM))


class Project(AptitudeSettings):
    class TextFormat(models.TextChoices):
        AUTO = "auto", "Markdown where there is a code block or a table, and in chats"
        PLAIN = "plain", "Plain text"
        MARKDOWN = "markdown", "Markdown"

    class Stopping(models.TextChoices):
        CHEAPER = "cheaper", "Cheaper"
        BALANCED = "balanced", "Balanced"
        SURER = "surer", "Surer"
        CONFIDENCE = "confidence", "Only at the target confidence"

    class Routing(models.TextChoices):
        ENTROPY = "entropy", "Adaptive: buy each label where it teaches most"
        FIXED = "fixed", "Fixed overlap: every task gets the maximum"

    class Access(models.TextChoices):
        ANYONE = "anyone", "Anyone with an invitation link"
        LINKS = "links", "Only people with a personal link"
        USERS = "users", "Only signed-in users"

    name = models.CharField(max_length=MAX_NAME_LENGTH, validators=[validate_line])
    slug = models.SlugField(max_length=80, unique=True, help_text="Its name in links and the API.")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.LABELLING)
    instructions = models.TextField(
        blank=True, validators=[validate_storable], help_text="For workers, in Markdown."
    )
    # Read this through `form`. The questions are not a table of their own, so that a request needs
    # no further query for them.
    questions = models.JSONField(default=_first_form, encoder=UnescapedJSON, editable=False)
    # No id is used twice, or an old page could answer a question that it never showed.
    last_question_id = models.PositiveIntegerField(default=0, editable=False)
    access = models.CharField(
        "who may label",
        max_length=6,
        choices=Access,
        default=Access.ANYONE,
        help_text="A change applies at once, to those who have joined too.",
    )
    practice_after_miss = models.BooleanField(
        "practice after a miss",
        default=False,
        help_text="Soon after a wrong answer on hidden gold, give a practice task again.",
    )
    shown_columns = models.JSONField(
        default=list,
        blank=True,
        validators=[validate_columns],
        help_text="Tasks' extra columns that workers see, side by side under these names.",
    )
    text_format = models.CharField(
        max_length=8,
        choices=TextFormat,
        default=TextFormat.AUTO,
        help_text="Of tasks' texts and shown columns. HTML in them always stays text.",
    )
    show_suggestions = models.BooleanField(
        "show models' suggestions",
        default=False,
        db_default=False,
        help_text="Workers are quicker, but tend to agree, so their labels check the models less.",
    )
    consent = models.TextField(
        blank=True,
        validators=[validate_storable],
        help_text="In Markdown. If given, workers must agree to it before they go on. "
        "If you change it, everyone is asked again.",
    )
    # When the consent text got its present wording, or None if there is no text.
    consent_since = models.DateTimeField(null=True, editable=False)
    stopping = models.CharField(
        "when to stop buying",
        max_length=10,
        choices=Stopping,
        default=DEFAULT_STOPPING,
        help_text="A task closes once more labels are unlikely to change its answer. "
        "This says how unlikely.",
    )
    min_labels = models.PositiveIntegerField(
        "minimum labels",
        default=DEFAULTS.min_labels,
        validators=[MinValueValidator(1)],
        help_text="No task closes with fewer, unless you finish or nobody else comes.",
    )
    max_labels = models.PositiveIntegerField(
        "maximum labels",
        default=DEFAULTS.max_labels,
        validators=[MinValueValidator(1), MaxValueValidator(MOST_LABELS_A_TASK)],
        help_text="No task gets more, except gold tasks.",
    )
    confidence = models.FloatField(
        "target confidence",
        default=DEFAULTS.confidence,
        validators=[MinValueValidator(0.0), MaxValueValidator(1.0)],
        help_text="A task closes once its answer is this likely to be right. "
        "If you change it, labels are bought until it is reached.",
    )
    wait_minutes = models.PositiveIntegerField(
        "wait for newcomers",
        null=True,
        blank=True,
        default=30,
        validators=[MaxValueValidator(525_600)],
        help_text="In minutes. Once everyone has seen every open task, and nobody new has come for "
        "this long, the tasks close as they are. Empty means never.",
    )
    budget = models.PositiveIntegerField(
        null=True, blank=True, help_text="The most labels to buy. Empty means no limit."
    )
    price = MoneyField(
        "price of a label",
        max_digits=14,
        decimal_places=PLACES,
        default=Decimal(0),
        validators=[MinValueValidator(Decimal(0))],
        help_text="In your own currency. A change applies to later labels.",
    )
    worker_cap = models.PositiveIntegerField(
        "cap for each worker", null=True, blank=True, help_text="In labels. Empty means no limit."
    )
    compared_overlap = models.PositiveIntegerField(
        "compare with",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MOST_LABELS_A_TASK)],
        help_text="The labels a task that you would otherwise buy. If you give it, the overview "
        "shows what you have saved.",
    )
    routing = models.CharField(max_length=10, choices=Routing, default=Routing.ENTROPY)
    selectivity = models.FloatField(
        default=0.0,
        validators=[MinValueValidator(0.0), MaxValueValidator(0.95)],
        help_text="The share of active workers asked to wait while better ones are at work. "
        "With workers to spare, 0.6 buys better answers for the same money.",
    )
    gold_share = models.FloatField(
        default=DEFAULTS.gold_share,
        validators=[MinValueValidator(0.0), MaxValueValidator(1.0)],
        help_text="Of a proven worker's tasks. New workers get four times as much gold.",
    )
    auto_pause = models.BooleanField(
        "pause useless workers",
        default=True,
        help_text="Pause workers who answer at random or always alike.",
    )
    lease_seconds = models.PositiveIntegerField(
        default=600,
        validators=[MinValueValidator(1), MaxValueValidator(30 * 86_400)],
        help_text="How long a task is held for a worker.",
    )
    qualification = models.ForeignKey(
        "self",
        models.RESTRICT,
        null=True,
        blank=True,
        related_name="qualifies_for",
        help_text="A test with a pass mark, which workers must pass before they get any task.",
    )
    running = models.BooleanField(default=True, help_text="Untick to stop handing out work.")
    requesters = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="crowdqa_projects",
        help_text="Who can see and manage this project, besides superusers.",
    )
    reviewers = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="crowdqa_reviewed_projects",
        help_text="Who can see its progress and tasks, review and audit, but change nothing else.",
    )
    # The latest edits of choices, each as [when, renames, question]. They are needed to read
    # answers from pages that were open at the time.
    choice_edits = models.JSONField(default=list, editable=False)
    former_slugs = models.JSONField(default=list, editable=False)
    guidelines_version = models.PositiveIntegerField(default=1, editable=False)
    # When a requester finished the project.
    finished_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="crowdqa_project_label_range",
                condition=Q(min_labels__gte=1, min_labels__lte=F("max_labels")),
                violation_error_message="min_labels must be from 1 up to max_labels.",
            ),
            models.CheckConstraint(
                name="crowdqa_project_confidence", condition=Q(confidence__range=(0, 1))
            ),
            models.CheckConstraint(name="crowdqa_project_price", condition=Q(price__gte=0)),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def traits(self) -> Traits:
        return TRAITS[self.kind]

    @property
    def form(self) -> Form:
        kept = vars(self).get("_form")
        if kept is None or kept[0] != self.questions:
            kept = vars(self)["_form"] = list(self.questions), Form.load(self.questions)
        return cast(Form, kept[1])

    @form.setter
    def form(self, form: Form) -> None:
        self.questions = form.dump()
        self.last_question_id = max(self.last_question_id, *form.by_id)

    @property
    def seen_columns(self) -> list[str]:
        """The extra columns that workers see."""
        return list(dict.fromkeys([*self.shown_columns, *self.form.sides]))


class Ledger(models.Model):
    """A project's counters.

    They are kept apart from its settings, so that saving a form can't turn them back. Whoever
    changes any counter locks this row first, which rules out deadlocks.
    """

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="ledger")
    tasks = models.PositiveIntegerField(default=0)
    # The names of all its tasks' extra columns, kept here so that an export can start at once.
    extra_columns = models.JSONField(default=list)
    # Whether any task was ever given a priority. Until then, routing needn't look for one.
    prioritised = models.BooleanField(default=False)
    # Whether a language model has ever been started. Until then, routing needn't check whether
    # people must wait for one.
    uses_language_models = models.BooleanField(db_default=False)
    spent = models.PositiveIntegerField(default=0, help_text="Labels bought, plus live leases.")
