"""Language models that a project pays by the token, and the replies that it has bought."""

from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from ..db.amounts import PLACES, MoneyField
from .prediction import Source
from .project import Project
from .task import Task
from .validation import validate_line, validate_storable


def _money(name: str, help_text: str) -> Any:
    return MoneyField(
        name,
        max_digits=15,  # SQLite keeps no more digits than this.
        decimal_places=PLACES,
        validators=[MinValueValidator(Decimal(0))],
        help_text=help_text,
    )


def _between(least: int, most: int) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class LanguageModels(models.QuerySet):
    def leading(self) -> "LanguageModels":
        """Filter to the models that are answering now, and so are worth waiting for."""
        return self.filter(state=LanguageModel.State.RUNNING, leads_until__gt=timezone.now())


class LanguageModel(models.Model):
    class State(models.TextChoices):
        STOPPED = "stopped"
        TRYING = "trying", "Trying it"
        RUNNING = "running"
        SPENT = "spent", "Limit reached"
        FAILED = "failed", "Stopped by a fault"

    AT_WORK = (State.TRYING, State.RUNNING)
    # These are the fields that a requester sets, besides the key.
    SETTINGS = (
        *("name", "endpoint", "model", "input_price", "output_price", "limit", "prompt"),
        *("every_task", "goes_first", "max_tokens", "concurrency", "timeout_seconds"),
        "gives_reason",
    )

    project = models.ForeignKey(Project, models.CASCADE, "language_models", db_index=False)
    name = models.CharField(
        max_length=180,
        validators=[validate_line],
        help_text="In reports and exports. It can't be changed.",
    )
    endpoint = models.CharField(
        max_length=2000,
        help_text="The base URL of an OpenAI-compatible API, such as https://api.openai.com/v1",
    )
    model = models.CharField(
        max_length=180, validators=[validate_line], help_text="As the server names it."
    )
    # The encrypted API key. See services/language_models/keys.py.
    sealed_key = models.TextField(blank=True, editable=False)
    input_price = _money("price of input", "For a million tokens, in the currency of your labels.")
    output_price = _money("price of output", "For a million tokens.")
    limit = _money("limit", "The most that it may cost in all, with its trials.")
    prompt = models.TextField(
        blank=True,
        validators=[validate_storable],
        help_text="If empty, it is made from the project's guidelines, and follows their changes.",
    )
    every_task = models.BooleanField(
        "ask about every task",
        default=False,
        help_text="Closed ones too. Otherwise it is asked only where that is worth its price.",
    )
    goes_first = models.BooleanField(
        "ask it before people",
        default=True,
        help_text="While it is answering, people get only tasks that it is done with.",
    )
    gives_reason = models.BooleanField(
        "ask for a short reason",
        default=False,
        db_default=False,
        help_text="Reviewers see it in Review. Workers never do, and no blind check shows it. "
        "It adds about 40 tokens to each reply.",
    )
    max_tokens = models.PositiveIntegerField(
        "longest reply",
        default=1000,
        validators=_between(1, 32_000),
        help_text="In tokens. A model that reasons first may need several thousand.",
    )
    concurrency = models.PositiveSmallIntegerField(
        "calls at once", default=4, validators=_between(1, 32)
    )
    timeout_seconds = models.PositiveSmallIntegerField(
        "time-out", default=120, validators=_between(1, 600), help_text="In seconds, for one call."
    )

    state = models.CharField(max_length=7, choices=State, default=State.STOPPED)
    problem = models.TextField(blank=True)  # Why it has stopped, or why it is waiting.
    # These three are in the units of db/amounts.py. `spent` is what its calls have cost, `reserved`
    # is the worst case of the calls in flight, and `charged` is the part of `spent` that has been
    # added to its sources' costs.
    spent = models.BigIntegerField(default=0)
    reserved = models.BigIntegerField(default=0)
    charged = models.BigIntegerField(default=0)
    # `versions` has the number of each version that has been tried or run, by its fingerprint.
    # `version` is the latest of them.
    versions = models.JSONField(default=dict)
    version = models.PositiveIntegerField(default=0)
    # The earlier forms that it was asked in. See services/forms/wordings.py.
    wordings = models.JSONField(default=list)
    # The features of the protocol that its server refuses. It is None until a call of this run
    # succeeds.
    unsupported = models.JSONField(null=True)
    # The number of calls in a row that have failed.
    failures = models.PositiveIntegerField(default=0)
    unusable = models.PositiveIntegerField(default=0)  # The number of unusable replies in a row.
    rests_until = models.DateTimeField(null=True)  # No call is made before this time.
    # People wait for its answers until this time, which each reply puts back.
    leads_until = models.DateTimeField(null=True)
    # A job may claim the model from `due_at` on. A claim raises the fencing token, as does any
    # change by a requester, and a job that holds an older token can start no call.
    due_at = models.DateTimeField(null=True)
    fence = models.PositiveBigIntegerField(default=0)

    objects = LanguageModels.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "project",
                "name",
                name="crowdqa_language_model_name",
                violation_error_message="This project already has a language model of this name.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def source_name(self, version: int | None = None) -> str:
        return f"{self.name} v{version or self.version}"

    @property
    def source(self) -> Source | None:
        """The source of the latest version's predictions, or None until that is started."""
        return Source.objects.filter(project=self.project_id, name=self.source_name()).first()

    @property
    def present_calls(self) -> "models.QuerySet[Call]":
        return self.calls.filter(version=self.version)


class Call(models.Model):
    """One task put to one version of a language model.

    The row outlives the task, because the call was paid for.
    """

    class State(models.TextChoices):
        QUEUED = "queued", "To be asked"
        PENDING = "pending", "In flight"
        VALID = "valid"
        INVALID = "invalid"
        CUT_OFF = "cut_off", "Cut off"
        REFUSED = "refused"
        FAILED = "failed"
        UNSENDABLE = "unsendable", "Can't be sent"
        PASSED = "passed", "Not worth its price"

    # In these states a reply came, and asking again would bring the same one.
    REPLIED = (State.VALID, State.INVALID, State.CUT_OFF, State.REFUSED)
    UNDONE = (State.QUEUED, State.PENDING)
    # This matches the calls that need no further work.
    DONE = ~Q(state__in=UNDONE) & ~Q(state=State.VALID, published=False)
    FAULTY = (State.INVALID, State.CUT_OFF, State.REFUSED, State.FAILED, State.UNSENDABLE)

    language_model = models.ForeignKey(LanguageModel, models.CASCADE, "calls", db_index=False)
    version = models.PositiveIntegerField()
    task = models.ForeignKey(Task, models.SET_NULL, "calls", null=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    trial = models.BooleanField(default=False)
    published = models.BooleanField(default=False)  # Whether its answers have become predictions.
    digest = models.CharField(max_length=32, blank=True)  # A hash of the whole prompt.
    size = models.PositiveIntegerField(default=0)  # The size of the prompt in bytes.
    wording = models.PositiveIntegerField(default=0)  # A position in its model's `wordings`.
    attempts = models.PositiveIntegerField(default=0)
    # The number of failed attempts that the task itself may have caused.
    faults = models.PositiveSmallIntegerField(default=0)
    expires_at = models.DateTimeField(null=True)  # When the attempt in flight is given up as lost.
    # These are the amount held for the attempt in flight and the amount paid for those that ended,
    # in the units of db/amounts.py.
    reserved = models.BigIntegerField(default=0)
    cost = models.BigIntegerField(default=0)
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    # These are counted in `input_tokens` too.
    cache_write_tokens = models.PositiveIntegerField(default=0)
    reply = models.TextField(blank=True)
    # The probability of each answer that it could have given, by question. These come from the
    # reply's log probabilities.
    chances = models.JSONField(default=dict)
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("language_model", "version", "task", name="crowdqa_call_once")
        ]
        indexes = [
            models.Index("expires_at", name="crowdqa_call_pending", condition=Q(state="pending")),
            models.Index("digest", name="crowdqa_call_digest"),
            models.Index("language_model", "state", "version", name="crowdqa_call_tally"),
            models.Index(
                "language_model",
                name="crowdqa_call_unpublished",
                condition=Q(state="valid", published=False),
            ),
        ]
