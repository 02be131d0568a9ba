"""What the model has worked out. Only the job writes these, and it can rebuild them all."""

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from .project import Project
from .task import Task
from .worker import Worker


class Consensus(models.Model):
    """One for every task, with no label until there is something to go on.

    The label and what goes with it are the main question's. `labels`, `closed` and `review_reason`
    are of the task as a whole.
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

    # For queries: the labels that take a place under the task's maximum.
    COMPLETE_LABELS = F("labels") - F("incomplete_labels")

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="consensus")
    project = models.ForeignKey(Project, models.CASCADE, related_name="consensuses", db_index=False)
    label = models.CharField(blank=True)
    confidence = models.FloatField(null=True)
    posterior = models.JSONField(default=dict)  # by choice; read it through `in_order`
    labels = models.PositiveIntegerField(default=0)
    # Those of the labels that lack an answer which is required now. Routing leaves them out.
    incomplete_labels = models.PositiveIntegerField(db_default=0)
    difficulty = models.FloatField(null=True)
    difficulty_sd = models.FloatField(null=True)
    closed = models.CharField(max_length=10, choices=Closed, blank=True)
    review_reason = models.CharField(max_length=10, choices=ReviewReason, blank=True)
    # The answer that the review reason points to, if it points to one.
    suggested = models.CharField(blank=True)
    # The main question has gold, and yet the task is open for the sake of the others.
    partly_gold = models.BooleanField(db_default=False)
    # An earlier release closed it. Today's model may be less sure, which is no reason to pay again.
    closed_before_upgrade = models.BooleanField(db_default=False)
    # Set only where models count towards the label. Read it through `rests_on`.
    basis = models.CharField(max_length=6, choices=Basis, blank=True, db_default="")
    # Drawn by lot to check the models, so people answer it without a suggestion.
    is_check = models.BooleanField(db_default=False)
    need = models.FloatField(default=1.0)  # see Policy.need
    # A copy of the task's, so that one index orders the open tasks. The job leaves it alone.
    priority = models.IntegerField(db_default=0)
    belief = models.BinaryField(default=b"")  # for routing
    state = models.BinaryField(default=b"")  # for the next job
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "consensuses"
        constraints = [
            models.CheckConstraint(
                name="crowdqa_consensus_has_grounds",
                condition=Q(label="", confidence=None)
                | (~Q(label="") & Q(confidence__isnull=False, confidence__range=(0, 1))),
            )
        ]
        indexes = [
            models.Index("project", "task", name="crowdqa_consensus_order"),
            models.Index("project", "closed", "labels", name="crowdqa_consensus_tally"),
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
        ]

    @staticmethod
    def rests_on(label: str, basis: str, *, gold: bool) -> str:
        """A Basis, or "" without a label. The first two are fields of a Consensus or Estimate."""
        if gold:
            return Consensus.Basis.GOLD.value
        return label and (basis or Consensus.Basis.PEOPLE.value)

    @staticmethod
    def in_order(posterior: dict[str, float] | list[float], choices: list[str]) -> dict[str, float]:
        """Empty if there is none, or if choices have been renamed or removed since the fit."""
        if isinstance(posterior, list):  # as the first release stored it, until the next fit
            return (
                dict(zip(choices, posterior, strict=True)) if len(posterior) == len(choices) else {}
            )
        known = posterior and posterior.keys() <= set(choices)
        return {choice: posterior.get(choice, 0.0) for choice in choices} if known else {}


class Estimate(models.Model):
    """The result of one question of a task, once it has an answer. A plain form has none."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="estimates", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="estimates", db_index=False)
    question = models.PositiveIntegerField()
    label = models.CharField(blank=True)
    confidence = models.FloatField(null=True)
    labels = models.PositiveIntegerField()
    details = models.JSONField(default=dict)  # the kind's own
    # False where the consensus on an earlier question says that this one is not to be asked.
    applies = models.BooleanField(default=True)
    basis = models.CharField(max_length=6, choices=Consensus.Basis, blank=True, db_default="")
    closed = models.CharField(max_length=10, choices=Consensus.Closed, blank=True)
    review_reason = models.CharField(max_length=10, choices=Consensus.ReviewReason, blank=True)
    suggested = models.CharField(blank=True)
    belief = models.BinaryField(default=b"")
    state = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint("task", "question", name="crowdqa_estimate_once")]
        indexes = [models.Index("project", "question", "closed", name="crowdqa_estimate_tally")]


class Skill(models.Model):
    """On the main question. Only the engine measures an ability."""

    worker = models.OneToOneField(Worker, models.CASCADE, primary_key=True, related_name="skill")
    ability = models.FloatField(null=True)
    ability_sd = models.FloatField(null=True)
    accuracy = models.FloatField()  # expected, on a typical task
    labels = models.PositiveIntegerField()
    state = models.BinaryField()


class QuestionSkill(models.Model):
    """On one question that the engine doesn't fit itself."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="skills", db_index=False)
    question = models.PositiveIntegerField()
    labels = models.PositiveIntegerField()
    accuracy = models.FloatField()
    bias = models.FloatField(null=True)
    merit = models.FloatField()
    state = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint("worker", "question", name="crowdqa_skill_once")]


class QuestionSummary(models.Model):
    """Of one question as a whole, as of the last full fit. A plain form has none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="summaries", db_index=False)
    question = models.PositiveIntegerField()
    crowd = models.BinaryField(default=b"")
    alpha = models.FloatField(null=True)
    standings = models.JSONField(default=list)  # each is an inference.kinds.ranking.Standing

    class Meta:
        constraints = [models.UniqueConstraint("project", "question", name="crowdqa_summary_once")]


class Queue(models.Model):
    """Tasks chosen in advance for a worker, best first. Requests only read it."""

    worker = models.OneToOneField(Worker, models.CASCADE, primary_key=True, related_name="queue")
    entries = models.JSONField(default=list)  # of [task id, its `taken` at the time, value]
    spent = models.PositiveIntegerField()  # the worker's, at the time
    filled_at = models.DateTimeField()


def with_caches(worker: Worker, skill: Skill | None, queue: Queue | None) -> Worker:
    """For routing. Blank ones stand in for those that are missing, so that no query looks again."""
    worker.skill, worker.queue = skill or Skill(labels=0, state=b""), queue or Queue()
    return worker


class Change(models.Model):
    """A note, written with the change itself, that the model is behind on a task.

    The job deletes exactly the notes that it has read. An id watermark would lose some, since
    PostgreSQL commits ids out of order.
    """

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="changes", db_constraint=False
    )
    task_id = models.BigIntegerField(null=True)  # None for the whole project
    created_at = models.DateTimeField(default=timezone.now)


class ModelState(models.Model):
    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="model_state"
    )
    # One job at a time holds the lock. Taking it raises the fence, which shuts out the last.
    fence = models.PositiveBigIntegerField(default=0)
    locked_until = models.DateTimeField(null=True)
    crowd = models.BinaryField(default=b"")
    consistent = models.BooleanField(default=False)  # False while a refit is half written
    fitted_labels = models.PositiveIntegerField(default=0)
    changes_since_fit = models.PositiveIntegerField(default=0)
    refit_at = models.DateTimeField(null=True)
    rested_at = models.DateTimeField(null=True)  # no refit for growth comes before this
    closed_tasks = models.IntegerField(default=0)
    labelled_tasks = models.IntegerField(default=0)
    finished = models.BooleanField(default=False)
    # See services/ledger/ending.py for these two.
    wait_ends_at = models.DateTimeField(null=True)
    team_complete = models.BooleanField(default=False)
    updated_at = models.DateTimeField(null=True)


class Summary(models.Model):
    """For the overview: what takes a pass over every label, as of the last full fit."""

    # Between the bins of the two histograms, whose outer bins have no end.
    CONFIDENCE_EDGES = (0.6, 0.7, 0.8, 0.9, 0.95, 0.98)
    DIFFICULTY_EDGES = (-0.45, -0.25, -0.08, 0.08, 0.25, 0.45)

    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="summary"
    )
    alpha = models.FloatField(null=True)
    confusion = models.JSONField(default=dict)  # "choices", and "counts" by consensus, then label
    confidence = models.JSONField(default=list)
    difficulty = models.JSONField(default=list)
    history = models.JSONField(default=list)  # of [labels, tasks closed]

    @property
    def label_shares(self) -> dict[str, float]:
        said = [sum(column) for column in zip(*self.confusion.get("counts", []), strict=True)]
        names = self.confusion.get("choices", [])
        return {name: count / max(sum(said), 1) for name, count in zip(names, said, strict=True)}
