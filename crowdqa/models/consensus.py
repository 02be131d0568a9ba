"""What the model has worked out.

The job writes these tables, and can rebuild all of them but `Consensus.keep_closed`. Finishing,
relabelling and restoring also change them.
"""

from datetime import timedelta

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from .project import Project
from .task import Task
from .worker import Worker


class Consensus(models.Model):
    """Where one task stands as a whole: what routing and closing need. Every task has one.

    The answer to each of its questions is an `Estimate`.
    """

    class Closed(models.TextChoices):
        CONFIDENT = "confident", "Reached the target confidence"
        MODELS = "models", "Settled by models alone"
        STABLE = "stable", "More labels are unlikely to change it"
        MAX_LABELS = "max_labels", "Reached the maximum of labels"
        EXHAUSTED = "exhausted", "Nobody left can teach enough"
        FINISHED = "finished", "Closed when the project was finished"
        GOLD = "gold", "Gold"

    class Basis(models.TextChoices):
        MODELS = "models", "Models"
        PEOPLE = "people", "People"
        BOTH = "both", "Models and people"
        GOLD = "gold", "Gold"

    class ReviewReason(models.TextChoices):
        GOLD = "gold", "Gold looks wrong"
        DISSENT = "dissent", "The best worker dissents"
        GAMED = "gamed", "The text looks odd"
        MARKER = "marker", "The second marker disagrees"
        DISPUTED = "disputed", "Disputed, with nobody left to ask"
        UNSURE = "unsure", "Ended unsure"

    # An expression for the number of labels that count towards the task's maximum.
    COMPLETE_LABELS = F("labels") - F("incomplete_labels")

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="consensus")
    project = models.ForeignKey(Project, models.CASCADE, related_name="consensuses", db_index=False)
    labels = models.PositiveIntegerField(default=0)
    # How many of those labels lack an answer that is required now. Routing leaves them out.
    incomplete_labels = models.PositiveIntegerField(db_default=0)
    # The lowest confidence among the task's results, or None while it has no result.
    confidence = models.FloatField(null=True)
    closed = models.CharField(max_length=10, choices=Closed, blank=True)
    # The most urgent reason that any of its questions has.
    review_reason = models.CharField(max_length=10, choices=ReviewReason, blank=True)
    # The task's `gold_count` when the job last saw it. A task that has gained gold since then is
    # not handed out, as it may need no more labels.
    gold_count = models.PositiveSmallIntegerField(db_default=0)
    # Whether the task was closed before the model's state was lost, as happens in a restore or an
    # upgrade, or was closed because checks raised its confidence. A new fit may be less sure of it,
    # which is no reason to pay for it again.
    keep_closed = models.BooleanField(db_default=False)
    # It was drawn at random to check the models, so people answer it without a suggestion.
    is_check = models.BooleanField(db_default=False)
    need = models.FloatField(default=1.0)  # See Finding.need.
    # A copy of the task's priority, so that one index orders the open tasks.
    priority = models.IntegerField(db_default=0)
    # The id of the Audience that may have the task, or 0 if it is assigned to nobody.
    audience = models.BigIntegerField(db_default=0)
    # What is believed of each question, as services/routing/beliefs.py packs it.
    beliefs = models.BinaryField(default=b"")
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "consensuses"
        indexes = [
            models.Index("project", "task", name="crowdqa_consensus_order"),
            models.Index("project", "closed", "labels", name="crowdqa_consensus_tally"),
            # The data browser lists the least sure tasks by this.
            models.Index(
                "project",
                "confidence",
                "task",
                name="crowdqa_consensus_sure",
                condition=Q(confidence__isnull=False),
            ),
            models.Index(
                "project",
                "review_reason",
                "confidence",
                name="crowdqa_consensus_review",
                condition=~Q(review_reason=""),
            ),
            models.Index(
                "project",
                F("priority").desc(),
                F("need").desc(),
                name="crowdqa_consensus_open",
                condition=Q(closed=""),
            ),
            # Without this, routing would read past every task that is assigned to other people.
            models.Index(
                *("project", F("priority").desc(), F("need").desc()),
                name="crowdqa_consensus_unassigned",
                condition=Q(closed="", audience__lt=1),
            ),
            models.Index(
                *("project", "audience", "closed", F("priority").desc(), F("need").desc()),
                name="crowdqa_consensus_assigned",
                condition=Q(audience__gt=0),
            ),
        ]


class Estimate(models.Model):
    """The result of one question of one task. There is none until there is something to say."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="estimates", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="estimates", db_index=False)
    question = models.PositiveIntegerField()
    label = models.CharField(blank=True)
    confidence = models.FloatField(null=True)
    labels = models.PositiveIntegerField()
    details = models.JSONField(default=dict)  # The kind's own fields, such as `posterior`.
    # It is False where the result of an earlier question says that this one is not to be asked.
    applies = models.BooleanField(default=True)
    # What the label rests on. It is blank while there is no label.
    basis = models.CharField(max_length=6, choices=Consensus.Basis, blank=True, db_default="")
    # Whether random checks have tested the confidence. If not, it is only the model's claim.
    confidence_checked = models.BooleanField(db_default=False)
    # Why this question needs no more answers. Its task may still be open for other questions.
    closed = models.CharField(max_length=10, choices=Consensus.Closed, blank=True)
    review_reason = models.CharField(max_length=10, choices=Consensus.ReviewReason, blank=True)
    # The answer that the review reason points to, if it points to one.
    suggested = models.CharField(blank=True)
    # The share of the pairs of its workers who agree, or None if fewer than two answered.
    agreement = models.FloatField(null=True)
    # Whether any model that counts has predicted something that disagrees with the label.
    models_differ = models.BooleanField(db_default=False)
    # What the estimator needs in order to revisit the task without a full fit.
    state = models.BinaryField(default=b"")

    class Meta:
        constraints = [
            models.UniqueConstraint("task", "question", name="crowdqa_estimate_once"),
            models.CheckConstraint(
                name="crowdqa_estimate_has_grounds",
                condition=Q(label="", confidence=None)
                | (~Q(label="") & Q(confidence__isnull=False, confidence__range=(0, 1))),
            ),
        ]
        indexes = [models.Index("project", "question", "closed", name="crowdqa_estimate_tally")]


class QuestionSkill(models.Model):
    """A worker's estimated skill on one question. See inference.kinds.protocol.Skill."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="skills", db_index=False)
    question = models.PositiveIntegerField()
    labels = models.PositiveIntegerField()
    accuracy = models.FloatField()
    bias = models.FloatField(null=True)
    merit = models.FloatField()
    ability = models.FloatField(null=True)
    ability_sd = models.FloatField(null=True)
    state = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint("worker", "question", name="crowdqa_skill_once")]


class QuestionSummary(models.Model):
    """What the last full fit learned about one question as a whole."""

    # These are the edges between the bins of the two histograms. The outer bins have no end.
    CONFIDENCE_EDGES = (0.6, 0.7, 0.8, 0.9, 0.95, 0.98)
    DIFFICULTY_EDGES = (-0.45, -0.25, -0.08, 0.08, 0.25, 0.45)

    project = models.ForeignKey(Project, models.CASCADE, related_name="summaries", db_index=False)
    question = models.PositiveIntegerField()
    crowd = models.BinaryField(default=b"")  # The estimator's state for the whole crowd.
    # What random checks have shown of its confidence. See services/fitting/recalibration.py.
    recalibrations = models.JSONField(default=list)
    alpha = models.FloatField(null=True)
    # It holds the commonest "choices", and the "counts" of labels by result and then by answer.
    confusion = models.JSONField(default=dict)
    # These two count the tasks in each bin. They are empty where the kind has no such figure.
    confidence = models.JSONField(default=list)
    difficulty = models.JSONField(default=list)
    # For a tree of choices, this has an inference.analysis.branches.Habits by each depth.
    branches = models.JSONField(default=dict)
    standings = models.JSONField(default=list)  # Each is an inference.kinds.ranking.Standing.

    class Meta:
        constraints = [models.UniqueConstraint("project", "question", name="crowdqa_summary_once")]

    @property
    def label_shares(self) -> dict[str, float]:
        """The share of all labels that gave each of the commonest choices."""
        totals = [sum(column) for column in zip(*self.confusion.get("counts", []), strict=True)]
        names = self.confusion.get("choices", [])
        return {
            name: count / max(sum(totals), 1) for name, count in zip(names, totals, strict=True)
        }


class Queue(models.Model):
    """Tasks chosen in advance for a worker, best first. Requests only read it."""

    worker = models.OneToOneField(Worker, models.CASCADE, primary_key=True, related_name="queue")
    # Each entry is [task id, the task's `taken` when the queue was filled, value].
    entries = models.JSONField(default=list)
    spent = models.PositiveIntegerField()  # The worker's `spent` when the queue was filled.
    filled_at = models.DateTimeField()


def with_queue(worker: Worker, queue: Queue | None) -> Worker:
    """Attach the queue that was read with a worker, or a blank one, to save a later query."""
    worker.queue = queue or Queue()
    return worker


class Change(models.Model):
    """A record that a task has changed and the model has not yet caught up.

    It is written in the same transaction as the change. The job deletes exactly the records that it
    has read. Remembering the highest id instead would lose some, since PostgreSQL commits ids out
    of order.
    """

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="changes", db_constraint=False
    )
    task_id = models.BigIntegerField(null=True)  # It is None if the whole project changed.
    created_at = models.DateTimeField(default=timezone.now)


class ModelState(models.Model):
    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="model_state"
    )
    # One job at a time holds the lock. Taking it raises this fencing token, which stops the
    # previous holder from writing.
    fence = models.PositiveBigIntegerField(default=0)
    locked_until = models.DateTimeField(null=True)
    consistent = models.BooleanField(default=False)  # It is False while a refit is half written.
    fitted_labels = models.PositiveIntegerField(default=0)
    changes_since_fit = models.PositiveIntegerField(default=0)
    refit_at = models.DateTimeField(null=True)
    # When a refit is to put new predictions in a batch, or judge the models by new checks.
    judge_at = models.DateTimeField(null=True)
    # Neither that nor growth in the number of labels causes a refit before this time.
    rested_at = models.DateTimeField(null=True)
    closed_tasks = models.IntegerField(default=0)
    labelled_tasks = models.IntegerField(default=0)
    finished = models.BooleanField(default=False)
    # See services/ledger/ending.py for these two.
    wait_ends_at = models.DateTimeField(null=True)
    team_complete = models.BooleanField(default=False)
    updated_at = models.DateTimeField(null=True)

    @property
    def lull(self) -> timedelta:
        """How long the project must be quiet for a refit. A larger one's refit takes longer."""
        return timedelta(seconds=2 + self.fitted_labels / 10_000)

    @property
    def is_refit_coming(self) -> bool:
        """Whether a refit is under way, or waits only for a lull.

        That leaves out the refit which gathers a trickle of predictions, many minutes from now.
        """
        to_judge = self.judge_at is not None and self.judge_at <= timezone.now() + self.lull
        return to_judge or self.refit_at is not None or not self.consistent


class Summary(models.Model):
    """How a project has grown, for the chart on its overview."""

    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="summary"
    )
    history = models.JSONField(default=list)  # After each full fit: [labels, tasks closed].
